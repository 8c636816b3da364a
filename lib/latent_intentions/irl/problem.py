"""What inverse RL is given: a decision process without its reward, and features of its states."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latent_intentions.core.arrays import Floats
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.mdp import (
    Solution,
    check_distributions,
    check_transitions,
    evenly_greedy_policy,
    solve,
)


@dataclass(frozen=True)
class MDP:
    """A Markov decision process whose reward is left open.

    Args:
        transitions: The probability of each next state, states x actions x states.
        discount: What a reward is worth one step later, from 0 to just under 1.

    >>> stay_or_switch = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], discount=0.5)
    >>> stay_or_switch.solve([0, 1]).v.tolist()
    [1.0, 2.0]
    """

    transitions: Floats
    discount: float = 0.9

    def __post_init__(self) -> None:
        table = check_transitions(check_distributions(self.transitions))
        object.__setattr__(self, "transitions", table)
        if not 0 <= self.discount < 1:
            raise ValueError(f"The discount must lie in [0, 1), not be {self.discount}.")

    @property
    def n_states(self) -> int:
        return self.transitions.shape[0]

    @property
    def n_actions(self) -> int:
        return self.transitions.shape[1]

    def solve(self, rewards: ArrayLike) -> Solution:
        """The optimal `q`, `v` and `policy` for rewards by state, or by state and action."""
        table = np.asarray(rewards, dtype=float)
        if table.ndim == 1:
            table = table[:, None].repeat(self.n_actions, axis=1)
        return solve(self.transitions, table, self.discount)

    def policy(self, rewards: ArrayLike) -> Floats:
        """The optimal policy that shares ties evenly, so that a flat reward acts at random."""
        return evenly_greedy_policy(self.solve(rewards).q)


def check_demonstrations(mdp: MDP, episodes: Episodes) -> None:
    """Refuse episodes that this process could not have produced."""
    if (episodes.n_states, episodes.n_actions) != (mdp.n_states, mdp.n_actions):
        raise ValueError(
            f"The demonstrations have {episodes.n_states} states and {episodes.n_actions} actions, "
            f"but the MDP has {mdp.n_states} and {mdp.n_actions}."
        )
    if episodes.feasible is not None and not episodes.feasible.all():
        raise ValueError("These methods need every action to be on offer at every step.")
    states, actions, steps = episodes.states, episodes.actions, episodes.continuing_steps
    impossible = steps[mdp.transitions[states[steps], actions[steps], states[steps + 1]] == 0]
    if len(impossible):
        step = impossible[0]
        episode = np.searchsorted(episodes.bounds, step, side="right") - 1
        raise ValueError(
            f"Episode {episode} is impossible at step {step - episodes.bounds[episode]}: action "
            f"{actions[step]} never leads from state {states[step]} to state {states[step + 1]}. "
            "Check the numbering of states and actions, or allow for slips in the transitions."
        )


def check_features(mdp: MDP, features: ArrayLike | None) -> Floats:
    """Features as states x weights. None gives each state a weight of its own."""
    table = np.eye(mdp.n_states) if features is None else np.asarray(features, dtype=float)
    if table.ndim != 2 or len(table) != mdp.n_states or not np.isfinite(table).all():
        raise ValueError(f"Features must be finite, in a row for each of {mdp.n_states} states.")
    return table
