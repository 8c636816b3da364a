"""C-Lasso on any panel regression: classify, refit, choose by the criterion, correct the bias."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from latent_intentions.baselines.classo.solver import Solver
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.parallel import map_tasks

GROUP_COUNTS = (1, 2, 3, 4, 5)
PENALTIES = tuple(np.geomspace(0.2, 2, 5).tolist())


@dataclass(frozen=True, eq=False)
class Regression:
    """Each person's sums of products of the demeaned regressors and, last, the outcome.

    `whole` is people x (p + 1) x (p + 1). `halves` holds the same for the first and the second
    half of each person's rows, demeaned afresh.
    """

    whole: Floats
    halves: Floats
    n_rows: int

    @classmethod
    def of(cls, y: ArrayLike, x: ArrayLike, person: ArrayLike) -> "Regression":
        """From rows that are sorted by person, and then by time."""
        columns = np.column_stack([np.asarray(x, dtype=float), np.asarray(y, dtype=float)])
        if not np.isfinite(columns).all():
            raise ValueError("The outcome or a regressor is missing. Leave those rows out.")
        codes = pd.factorize(np.asarray(person))[0]
        if (np.diff(codes) < 0).any():
            raise ValueError("A person's rows are not together. Sort by person, and then by time.")
        sizes = np.bincount(codes)
        midpoints = np.cumsum(sizes) - sizes + sizes // 2
        late = np.arange(len(codes)) >= midpoints[codes]
        halves = _products(columns, np.where(late, codes + len(sizes), codes), 2 * len(sizes))
        whole = _products(columns, codes, len(sizes))
        return cls(whole, halves.reshape(2, *whole.shape), len(codes))

    def slopes(self, members: NDArray[np.bool_], *, corrected: bool = False) -> Floats:
        """The members' pooled slopes.

        With a lagged outcome, demeaning biases them by an amount that doubles when the rounds are
        halved. `corrected` uses that to remove it (the half-panel jackknife).
        """
        return _pooled(self._stacked(members).sum(axis=1), corrected)

    def standard_errors(
        self, members: NDArray[np.bool_], units: NDArray, *, corrected: bool = False
    ) -> Floats:
        """Leave-one-unit-out errors of `slopes`, which take the membership as known."""
        products, unit = self._stacked(members), pd.factorize(units[members])[0]
        n_units = unit.max() + 1
        if n_units < 2:
            return np.full(products.shape[-1] - 1, np.inf)
        by_unit = np.zeros((3, n_units, *products.shape[2:]))
        np.add.at(by_unit.swapaxes(0, 1), unit, products.swapaxes(0, 1))
        without_one = _pooled(by_unit.sum(axis=1, keepdims=True) - by_unit, corrected)
        return np.sqrt((n_units - 1) * without_one.var(axis=0))

    def criterion(self, labels: Indices, k: int) -> float:
        """The log mean squared post-Lasso residual, plus a price for each of `k` groups."""
        squares = 0.0
        for group in np.unique(labels):
            products = self.whole[labels == group].sum(axis=0)
            squares += products[-1, -1] - _least_squares(products) @ products[:-1, -1]
        price = 2 / 3 * (self.whole.shape[1] - 1) * k / np.sqrt(self.n_rows)
        return float(np.log(max(squares / self.n_rows, 1e-14)) + price)

    def _stacked(self, members: NDArray[np.bool_]) -> Floats:
        return np.concatenate([self.whole[None, members], self.halves[:, members]])


@dataclass(frozen=True, eq=False)
class Classification:
    """People's groups, from 0, at `k` groups and penalty constant `c`. A group may be empty."""

    labels: Indices
    k: int
    c: float
    criterion: float
    converged: bool


def classify(
    regression: Regression,
    group_counts: Sequence[int] = GROUP_COUNTS,
    penalties: Sequence[float] = PENALTIES,
) -> list[Classification]:
    """Run C-Lasso for each number of groups and penalty constant, best criterion first.

    The penalty is c var(y) T^(-1/3), where T is the mean number of rows a person.

    >>> person = np.arange(40).repeat(20)
    >>> x, noise = np.random.default_rng(0).standard_normal((2, len(person)))
    >>> y = np.where(person < 30, x, -x) + noise / 4
    >>> sorted(np.bincount(classify(Regression.of(y, x, person), [2])[0].labels).tolist())
    [10, 30]
    """
    solver = Solver(regression.whole[:, :-1, :-1], regression.whole[:, :-1, -1])
    # The penalty plays no part with one group.
    settings = [(k, c) for k in group_counts for c in penalties if k > 1 or c == penalties[0]]
    runs = map_tasks(partial(_classify, regression, solver), settings, label="C-Lasso")
    return sorted(runs, key=lambda run: run.criterion)


def _classify(regression: Regression, solver: Solver, setting: tuple[int, float]) -> Classification:
    k, c = setting
    labels, converged = np.zeros(len(regression.whole), dtype=np.intp), True
    if k > 1:
        n_rounds = regression.n_rows / len(labels)
        variance = regression.whole[:, -1, -1].sum() / max(regression.n_rows - 1, 1)
        penalty = c * variance * n_rounds ** (-1 / 3)
        labels, converged = solver.solve(k, penalty * n_rounds / 2)
    return Classification(labels, k, c, regression.criterion(labels, k), converged)


def _products(columns: Floats, block: Indices, n_blocks: int) -> Floats:
    means = pd.DataFrame(columns).groupby(block).transform("mean").to_numpy()
    centred = columns - means
    # Rounding must not make a constant column look as if it varied.
    centred[np.abs(centred) <= 1e-12 * np.abs(means)] = 0
    sums = [[np.bincount(block, a * b, n_blocks) for a in centred.T] for b in centred.T]
    return np.ascontiguousarray(np.transpose(sums))


def _least_squares(products: Floats) -> Floats:
    inverse = np.linalg.pinv(products[..., :-1, :-1], rcond=1e-10, hermitian=True)
    return (inverse @ products[..., :-1, -1:])[..., 0]


def _pooled(stacked: Floats, corrected: bool) -> Floats:
    whole, first, second = _least_squares(stacked)
    return 2 * whole - (first + second) / 2 if corrected else whole
