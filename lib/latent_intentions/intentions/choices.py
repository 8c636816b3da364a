"""The likelihood of recorded choices under rewards that are linear in features."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.core.mdp import Solution
from latent_intentions.intentions.features import Feature, feature_table
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.planning import Planner

_LARGEST_GAP = 60.0


@dataclass(frozen=True)
class Odds:
    """Each level's odds against the chosen one (K x levels x decisions), and the plan behind them.

    `chosen` (K x decisions) is the probability of the level that was chosen.
    """

    levels: NDArray
    chosen: NDArray
    solution: Solution | None


class ChoiceLikelihood:
    """Decisions laid out for trying many reward weights. Decision n is in column `column[n]`.

    Single precision is twice as fast and serves for a search; derivatives by differences need
    double.
    """

    def __init__(
        self,
        decisions: Decisions,
        features: Mapping[str, Feature],
        reactions: Floats,
        discount: float,
        dtype: DTypeLike,
    ) -> None:
        view, grid = decisions.view, decisions.view.grid
        self.planner = Planner.of(reactions, features, discount, grid, view.rounds_left.max())
        # Decisions with the same future and the same choice lie together, so that one value can
        # be repeated over them and their residuals summed in runs.
        kind = self.planner.cells(view) * len(grid) + decisions.actions
        order = np.argsort(kind, kind="stable")
        kinds, self.run_starts, self.run_lengths = np.unique(
            kind[order], return_index=True, return_counts=True
        )
        self.cell, self.action = np.divmod(kinds, len(grid))
        # Measured from the chosen level, its own odds are 1 and its probability 1 / (sum of odds).
        # The difference is taken in double precision, so that a constant in a feature cancels.
        table = feature_table(list(features), view.take(order), features=features)
        table -= table[:, None, decisions.actions[order], np.arange(len(order))]
        self.table = table.astype(dtype, copy=False)
        self.feasible = np.ascontiguousarray(decisions.feasible[order].T, dtype=dtype)
        self.order, self.column = order, np.argsort(order)

    def odds(self, weights: Floats) -> Odds:
        """The odds under each row of `weights` (K x features)."""
        dtype, solution = self.table.dtype, None
        odds = np.tensordot(weights.astype(dtype), self.table, 1)
        if self.planner.discount:
            future, solution = self.planner.future_values(weights)
            ahead = future.take(self.cell, axis=2)
            ahead -= ahead[:, None, self.action, np.arange(len(self.cell))]
            odds += ahead.astype(dtype).repeat(self.run_lengths, axis=2)
        np.exp(np.clip(odds, -_LARGEST_GAP, _LARGEST_GAP, out=odds), out=odds)
        odds *= self.feasible
        return Odds(odds, 1 / odds.sum(axis=1), solution)

    def gradient(self, odds: Odds, posterior: Floats) -> tuple[Floats, NDArray]:
        """The slope in the weights, if row k is behind each decision with the chance `posterior`.

        Also returns each level's expected count under each row. `odds` is overwritten.
        """
        # Tiny numbers would slow the processor.
        counts = odds.levels
        counts *= (np.maximum(posterior, 1e-11, dtype=counts.dtype) * odds.chosen)[:, None]
        features = self.table.reshape(len(self.table), -1)
        slopes = -(counts.reshape(len(counts), -1) @ features.T).astype(float)
        if odds.solution is not None:
            residuals = -np.add.reduceat(counts, self.run_starts, axis=2).astype(float)
            residuals[:, self.action, np.arange(len(self.cell))] -= residuals.sum(axis=1)
            cells, firsts = np.unique(self.cell, return_index=True)
            in_future = np.zeros((*counts.shape[:2], self.planner.n_cells))
            in_future[:, :, cells] = np.add.reduceat(residuals, firsts, axis=2)
            slopes += self.planner.gradient(in_future, odds.solution)
        return slopes, counts
