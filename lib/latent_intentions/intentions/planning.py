"""What a choice is worth in the rounds that are left.

A player plans over their own last level, the others' last level and the rounds left. They foresee
how the group reacts and what changing will cost, but not that their habits and averages will move.
A feature that reads a column of the panel counts in the present round alone.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.core.mdp import Solution, backward_induction, occupancy
from latent_intentions.intentions.features import Feature, feature_table
from latent_intentions.intentions.history import Decisions, View, n_states
from latent_intentions.intentions.state_action import NoPanelError

# An end that is further off than this, or was not announced, is planned for as if it were this far.
HORIZON = 30


@dataclass(frozen=True)
class Planner:
    """`transitions[s, a, s']` and `features[f, t, s, a]`, where step t has `horizon - t` left."""

    transitions: Floats
    features: Floats
    discount: float
    grid: Grid

    @property
    def horizon(self) -> int:
        return self.features.shape[1]

    @property
    def n_cells(self) -> int:
        return self.horizon * len(self.transitions)

    @classmethod
    def of(
        cls,
        reactions: Floats,
        features: Mapping[str, Feature],
        discount: float,
        grid: Grid,
        horizon: float,
    ) -> "Planner":
        """Set out the problem, given `reactions[s, m]`, the chance of the others' next level m."""
        size, count = len(grid), len(reactions)
        # The others choose at the same time, so they respond to one's last choice, not this one.
        transitions = np.zeros((count, size, count))
        transitions[:, :, :-1] = np.einsum("sm,ac->samc", reactions, np.eye(size)).reshape(
            count, size, -1
        )
        horizon = int(min(horizon, HORIZON)) if discount else 1
        view = replace(
            View.opening(horizon * count, 0, grid),
            round=np.full(horizon * count, 2),
            rounds_left=np.arange(horizon, 0.0, -1).repeat(count),
            own=np.tile([*np.tile(grid.values, size), np.nan], horizon),
            others=np.tile([*grid.values.repeat(size), np.nan], horizon),
        )
        table = np.zeros((len(features), size, horizon, count))
        for values, name in zip(table, features, strict=True):
            with suppress(NoPanelError):
                values[:] = feature_table([name], view, features=features).reshape(values.shape)
        return cls(transitions, np.ascontiguousarray(table.transpose(0, 2, 3, 1)), discount, grid)

    def cells(self, view: View) -> Indices:
        """Each player's step and state, as one index into the table of `future_values`."""
        step = self.horizon - np.minimum(view.rounds_left, self.horizon).astype(np.intp)
        return step * len(self.transitions) + view.state

    def future_values(self, weights: Floats) -> tuple[Floats, Solution]:
        """Q less this round's reward (K x levels x cells), and the solution behind it."""
        rewards = np.tensordot(weights, self.features, 1).swapaxes(0, 1)
        solution = backward_induction(self.transitions, rewards, self.discount, soft=True)
        future = (solution.q - rewards).transpose(1, 3, 0, 2)
        return future.reshape(len(weights), len(self.grid), -1), solution

    def gradient(self, slopes: Floats, solution: Solution) -> Floats:
        """Carry the `slopes` of a function in the future values back to the weights.

        A soft value's slope in a weight is the discounted feature total that its policy expects.
        """
        count = len(self.transitions)
        slopes = slopes.reshape(*slopes.shape[:2], -1, count).transpose(2, 0, 3, 1)
        arrivals = np.zeros(solution.v.shape)
        arrivals[1:] = self.discount * np.tensordot(slopes[:-1], self.transitions, 2)
        visits = occupancy(self.transitions, solution.policy, arrivals, self.discount)
        return np.tensordot(visits.swapaxes(0, 1), self.features, ((1, 2, 3), (1, 2, 3)))


class PlannedValues:
    """Action values from reward `weights` (K x features): this round's reward, and the plan's."""

    def __init__(self, weights: Floats, features: Mapping[str, Feature], planner: Planner) -> None:
        self.features, self.planner = features, planner
        self.future = np.ascontiguousarray(planner.future_values(weights)[0])
        used = np.flatnonzero(weights.any(axis=0))
        self.names, self.weights = np.array(list(features))[used].tolist(), weights[:, used]

    def at(self, view: View, dtype: DTypeLike = np.float64) -> NDArray:
        """Q for each row of weights, level and player."""
        table = feature_table(self.names, view, dtype, self.features)
        values = np.tensordot(self.weights.astype(dtype), table, 1)
        if self.planner.discount:
            values += self.future.astype(dtype).take(self.planner.cells(view), axis=2)
        return values


def estimate_reactions(decisions: Decisions, grid: Grid) -> Floats:
    """The chance of each level of the others' mean in each state, from smoothed counts."""
    states, count = decisions.view.state, n_states(grid)
    seen = np.flatnonzero(states < count - 1)
    counts = np.full((count, len(grid)), 0.5)
    np.add.at(counts, (states[seen - 1], states[seen] // len(grid)), 1)
    return counts / counts.sum(axis=1, keepdims=True)
