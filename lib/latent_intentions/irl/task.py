"""A decision process whose reward is unknown, and how a guess at that reward is scored."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import sample_episodes
from latent_intentions.core.mdp import (
    Solution,
    check_distributions,
    check_transitions,
    evenly_greedy_policy,
    policy_values,
    solve,
)


@dataclass(frozen=True)
class Task:
    """`transitions[s, a, s']` and a discount. Rewards are by state, or by state and action.

    >>> task = Task(np.eye(2)[[[0, 1], [1, 0]]], discount=0.5)  # stay or switch
    >>> task.plan([0, 1]).v.tolist(), task.regret([0, 1], task.policy([0, 5]))
    ([1.0, 2.0], 0.0)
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

    def plan(self, rewards: ArrayLike) -> Solution:
        return solve(self.transitions, self._by_action(rewards), self.discount)

    def policy(self, rewards: ArrayLike) -> Floats:
        """The optimal policy that shares ties evenly, so that a flat reward acts at random."""
        return evenly_greedy_policy(self.plan(rewards).q)

    def regret(self, rewards: ArrayLike, policy: Floats) -> float:
        """The true reward that `policy` forgoes, as a share of what acting at random forgoes.

        Every state is equally likely as the start.
        """
        table, best = self._by_action(rewards), self.plan(rewards).v.mean()
        attained, blind = (
            policy_values(self.transitions, table, acting, self.discount).mean()
            for acting in (policy, np.full(policy.shape, 1 / self.n_actions))
        )
        return float(max(best - attained, 0) / (best - blind)) if best - blind > 1e-9 else 0.0

    def demonstrate(
        self, policy: Floats, episodes: int, length: int, rng: np.random.Generator
    ) -> Episodes:
        """Episodes of `policy`, each from a state drawn uniformly."""
        starts = rng.integers(self.n_states, size=episodes)
        states, actions = sample_episodes(self.transitions, policy, starts, length, rng)
        bounds = length * np.arange(episodes + 1)
        return Episodes(states.ravel(), actions.ravel(), bounds, self.n_states, self.n_actions)

    def check_demonstrations(self, shown: Episodes) -> None:
        """Refuse episodes that this task could not have produced."""
        if (shown.n_states, shown.n_actions) != (self.n_states, self.n_actions):
            raise ValueError(
                f"The demonstrations have {shown.n_states} states and {shown.n_actions} actions, "
                f"but the task has {self.n_states} and {self.n_actions}."
            )
        if shown.feasible is not None and not shown.feasible.all():
            raise ValueError("These methods need every action to be on offer at every step.")
        later = np.flatnonzero(step_numbers(shown))
        moves = shown.states[later - 1], shown.actions[later - 1], shown.states[later]
        impossible = np.flatnonzero(self.transitions[moves] == 0)
        if len(impossible):
            state, action, reached = (part[impossible[0]] for part in moves)
            step = later[impossible[0]] - 1
            episode = np.searchsorted(shown.bounds, step, side="right") - 1
            raise ValueError(
                f"Episode {episode} is impossible at step {step - shown.bounds[episode]}: action "
                f"{action} never leads from state {state} to state {reached}. Check the numbering "
                "of states and actions, or allow for slips in the transitions."
            )

    def check_features(self, features: ArrayLike | None) -> Floats:
        """Features as states x weights. None gives each state a weight of its own."""
        table = np.eye(self.n_states) if features is None else np.asarray(features, dtype=float)
        if table.ndim != 2 or len(table) != self.n_states or not np.isfinite(table).all():
            raise ValueError(
                f"Features must be finite, in a row for each of {self.n_states} states."
            )
        return table

    def _by_action(self, rewards: ArrayLike) -> Floats:
        table = np.asarray(rewards, dtype=float)
        return table[:, None].repeat(self.n_actions, axis=1) if table.ndim == 1 else table


@dataclass(frozen=True)
class RewardFit:
    """Feature `weights`, the `rewards` by state that they give, and the `objective` attained."""

    weights: Floats
    rewards: Floats
    objective: float


def radial_features(cells: ArrayLike, centres: ArrayLike, width: float) -> Floats:
    """A Gaussian bump of height 1 around each centre, cells x centres."""
    return np.exp(-cdist(cells, centres, "sqeuclidean") / (2 * width**2))


def step_numbers(shown: Episodes) -> Indices:
    """Each step's place in its episode, from 0."""
    return np.arange(len(shown)) - np.repeat(shown.bounds[:-1], np.diff(shown.bounds))


def action_counts(shown: Episodes) -> Floats:
    """How often each action was taken in each state."""
    shape = shown.n_states, shown.n_actions
    flat = np.ravel_multi_index((shown.states, shown.actions), shape)
    return np.bincount(flat, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def discounted_visits(shown: Episodes, discount: float) -> Floats:
    """The discounted number of visits to each state in a mean episode."""
    visits = np.bincount(shown.states, discount ** step_numbers(shown), shown.n_states)
    return visits / (len(shown.bounds) - 1)
