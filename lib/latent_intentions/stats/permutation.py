"""Permutation tests of a difference between two treatments, over independent units."""

from dataclasses import dataclass
from math import comb, prod

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from latent_intentions.stats.bootstrap import interval_from_draws, resample_weights

_CELLS_AT_ONCE = 2_000_000
_RESAMPLES = 1000
_TINY = 1e-9


@dataclass(frozen=True)
class Contrast:
    """Treated less control.

    `table` has a row an outcome: `control`, `treated`, `difference` (an `Estimate`), `p`, and
    `p_adjusted`, which allows for testing every row. `paired_units` had both treatments.
    `smallest_p` is the least `p_adjusted` that the design can give, however large the effect.
    """

    table: pd.DataFrame
    control_units: int
    treated_units: int
    paired_units: int
    smallest_p: float


def permutation_test(
    totals: pd.DataFrame,
    counts: pd.DataFrame,
    treated: ArrayLike,
    units: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    n_permutations: int = 1999,
    seed: int = 0,
) -> Contrast:
    """Test each column's rate, the sum of `totals` over that of `counts`, for a difference.

    Units that had one treatment trade labels within their stratum. A unit that had both keeps its
    people, and has its two labels swapped at random. The statistic is the difference over its
    clustered standard error, and p-values are adjusted by the largest one (Westfall and Young).

    >>> totals = pd.DataFrame({"gave": [1, 2, 1, 2, 1, 8, 9, 8, 9, 9]})
    >>> test = permutation_test(totals, totals * 0 + 10, np.arange(10) > 4, range(10))
    >>> bool(test.table.loc["gave", "p"] < 0.02), round(test.smallest_p, 3)
    (True, 0.008)
    """
    unit, arm = pd.factorize(pd.Series(units), sort=True)[0], np.asarray(treated).astype(int)
    if set(arm) != {0, 1}:
        raise ValueError("A test needs rows from both treatments.")
    n_units = unit.max() + 1
    sums = np.zeros((2, 2, n_units, totals.shape[1]))  # totals or counts, arm, unit, outcome
    np.add.at(sums[0], (arm, unit), totals.to_numpy(float))
    np.add.at(sums[1], (arm, unit), counts.to_numpy(float))
    had = np.zeros((2, n_units), dtype=bool)
    had[arm, unit] = True
    paired = had.all(axis=0)
    stratum = np.zeros(n_units, dtype=int)
    if strata is not None:
        stratum[unit] = pd.factorize(pd.Series(strata), sort=True)[0]
    blocks = [np.flatnonzero(~paired & (stratum == s)) for s in np.unique(stratum[~paired])]

    rng = np.random.default_rng(seed)
    observed = _studentised(sums, np.zeros((1, n_units), dtype=bool))[0]
    batch = max(1, _CELLS_AT_ONCE // sums[0, 0].size)
    sizes = np.diff([*range(0, n_permutations, batch), n_permutations])
    null = np.concatenate([_studentised(sums, _swaps(had, blocks, size, rng)) for size in sizes])

    control, treated_rate = _rates(sums.sum(axis=2))
    weights = resample_weights(np.arange(n_units), _RESAMPLES, seed)
    draws = np.diff(_rates(weights @ sums), axis=0)[0]
    differences = zip(treated_rate - control, draws.T, strict=True)
    smallest = max(_smallest_p(had, blocks), 1 / (1 + n_permutations))
    table = pd.DataFrame(
        {
            "control": control,
            "treated": treated_rate,
            "difference": [interval_from_draws(value, d, unit) for value, d in differences],
            "p": _p_values(null, observed, smallest),
            "p_adjusted": _p_values(null.max(axis=1, keepdims=True), observed, smallest),
        },
        index=totals.columns,
    )
    return Contrast(table, int(had[0].sum()), int(had[1].sum()), int(paired.sum()), smallest)


def _p_values(null: NDArray, observed: NDArray, smallest: float) -> NDArray:
    as_large = (null >= observed * (1 - _TINY)).sum(axis=0)
    # A lucky set of relabellings must not claim more than the design can show.
    return np.maximum((1 + as_large) / (1 + len(null)), smallest)


def _rates(sums: NDArray) -> NDArray:
    totals, counts = sums
    return np.divide(totals, counts, out=np.full(totals.shape, np.nan), where=counts > 0)


def _swaps(had: NDArray, blocks: list[NDArray], size: int, rng: np.random.Generator) -> NDArray:
    """Permutations x units: whether the unit's labels are exchanged."""
    swaps = rng.random((size, had.shape[1])) < 0.5
    for block in blocks:
        swaps[:, block] = rng.permuted(np.tile(had[1, block], (size, 1)), axis=1) != had[1, block]
    return swaps


def _studentised(sums: NDArray, swaps: NDArray) -> NDArray:
    """Permutations x outcomes: the size of the difference, in standard errors."""
    totals, counts = np.where(swaps[:, :, None], sums[:, ::-1, None], sums[:, :, None])
    size = counts.sum(axis=2, keepdims=True)
    rates = _rates(np.stack([totals.sum(axis=2, keepdims=True), size]))
    influence = (totals - rates * counts) / np.maximum(size, _TINY)
    error = np.sqrt(((influence[1] - influence[0]) ** 2).sum(axis=1))
    difference = np.abs(rates[1] - rates[0])[:, 0].round(12)
    return np.nan_to_num(difference / np.maximum(error, _TINY))


def _smallest_p(had: NDArray, blocks: list[NDArray]) -> float:
    treated = [int(had[1, block].sum()) for block in blocks]
    ways = prod(map(comb, map(len, blocks), treated)) * 2 ** int(had.all(axis=0).sum())
    # In a balanced design the mirror image of an assignment is just as extreme.
    mirrored = all(2 * count == len(block) for count, block in zip(treated, blocks, strict=True))
    return (1 + mirrored) / ways
