"""Finite cooperative inverse RL games (Hadfield-Menell et al. 2016), and the robot's plans."""

from dataclasses import dataclass, field

import numpy as np

from latent_intentions.core.arrays import Floats
from latent_intentions.core.mdp import check_distributions

Observation = tuple[int, int]
"""What the robot sees after a round: the human's action and the new state."""


class GameTooLargeError(ValueError):
    """An exact method would take too long on this game."""


@dataclass(frozen=True)
class CooperativeGame:
    """A human and a robot move at once, and share a reward whose parameter only she knows.

    Both players see every state and every past action (Hadfield-Menell et al. 2016).

    Args:
        transitions: States x human's actions x robot's actions x next states.
        rewards: States x human's actions x robot's actions x values of the parameter, theta.
        prior: The robot's probability for each theta.
        rounds: How many times each player moves.
        start: The first state.
        discount: What a reward is worth one round later.
        final_rewards: What is paid after the last round, states x thetas.

    >>> guess = np.eye(2)[None, None].repeat(2, axis=1)  # the robot must name theta
    >>> CooperativeGame(np.ones((1, 2, 2, 1)), guess, prior=np.full(2, 0.5), rounds=2).n_rules
    4
    """

    transitions: Floats
    rewards: Floats
    prior: Floats
    rounds: int
    start: int = 0
    discount: float = 1.0
    final_rewards: Floats | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "transitions", check_distributions(self.transitions))
        object.__setattr__(self, "prior", check_distributions(self.prior, "prior"))
        shape = self.transitions.shape
        if len(shape) != 4 or shape[0] != shape[3] or self.prior.ndim != 1:
            raise ValueError(
                "Give transitions as (states, human actions, robot actions, states) and the prior "
                f"as one row, not {shape} and {self.prior.shape}."
            )
        for name, leading in (("rewards", shape[:3]), ("final_rewards", shape[:1])):
            wanted, given = (*leading, len(self.prior)), getattr(self, name)
            table = np.zeros(wanted) if given is None else np.asarray(given, dtype=float)
            if table.shape != wanted or not np.isfinite(table).all():
                raise ValueError(f"{name} must be finite, with shape {wanted}, not {table.shape}.")
            object.__setattr__(self, name, table)
        if self.rounds < 1 or not 0 <= self.start < shape[0] or not 0 <= self.discount <= 1:
            raise ValueError(
                f"A game needs at least one round, a start from 0 to {shape[0] - 1} and a "
                "discount from 0 to 1."
            )

    @property
    def n_human(self) -> int:
        return self.transitions.shape[1]

    @property
    def n_robot(self) -> int:
        return self.transitions.shape[2]

    @property
    def n_rules(self) -> int:
        """The number of ways to give the human an action for each value of theta."""
        return self.n_human ** len(self.prior)

    def stage_rewards(self, step: int, state: int) -> Floats:
        """Rewards [h, r, theta] in round `step` (from 0), with the final ones in the last."""
        if step + 1 < self.rounds:
            return self.rewards[state]
        ending = self.transitions[state] @ np.asarray(self.final_rewards)
        return self.rewards[state] + self.discount * ending

    def observations(self, state: int, robot_action: int) -> list[Observation]:
        """All that the robot might see after taking this action."""
        human_actions, reached = self.transitions[state, :, robot_action].nonzero()
        return list(zip(human_actions.tolist(), reached.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Plan:
    """The robot's action now, and its plan after each observation, unless the game is over."""

    action: int
    replies: dict[Observation, "Plan"] = field(default_factory=dict, repr=False)
