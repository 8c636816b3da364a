"""Intervals from redrawing whole units."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from latent_intentions.core.parallel import map_tasks
from latent_intentions.stats.estimate import CONFIDENCE, Estimate, critical_value

_ID_COLUMNS = ("unit", "group", "participant", "person")
# Fewer units than this can agree by chance, and then give a falsely narrow interval.
_FEWEST_UNITS = 5


def bootstrap_units(
    statistic: Callable[[pd.DataFrame], float],
    frame: pd.DataFrame,
    *,
    n_resamples: int = 200,
    seed: int = 0,
) -> Estimate:
    """`statistic(frame)`, with an interval from redrawing the frame's units with replacement.

    Pass only the columns that the statistic reads: copying them is most of the cost.

    >>> frame = pd.DataFrame({"unit": np.arange(100) // 2, "share": np.linspace(0, 1, 100)})
    >>> median = bootstrap_units(lambda rows: rows["share"].median(), frame)
    >>> median.low < 0.45 < median.value < 0.55 < median.high
    True
    """
    value = float(statistic(frame))
    if frame["unit"].nunique() < 2:
        return Estimate.unbounded(value)
    codes = _id_codes(frame)
    seeds = np.random.SeedSequence(seed).spawn(n_resamples)
    draws = map_tasks(partial(_redrawn, statistic, frame, codes), seeds, label="bootstrap")
    return interval_from_draws(value, draws, frame["unit"])


def resample_units(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Draw as many units as the frame has, with replacement.

    Units, groups and people get new ids, so that a unit drawn twice is two units.
    """
    return _resample(frame, _id_codes(frame), rng)


def resample_weights(units: ArrayLike, n_resamples: int = 1000, seed: int = 0) -> NDArray[np.int64]:
    """How often each row's unit is drawn, as resamples x rows, for statistics that take weights."""
    unit_of_row, names = pd.factorize(pd.Series(units), sort=True)
    chances = np.full(len(names), 1 / len(names))
    return np.random.default_rng(seed).multinomial(len(names), chances, n_resamples)[:, unit_of_row]


def from_totals(function: Callable, units: pd.Series, *columns: ArrayLike) -> Estimate | None:
    """A function of the columns' totals, with an interval from redrawing the units.

    It is None where the function has no value.
    """
    if units.empty:
        return None
    table = pd.DataFrame(np.column_stack([np.asarray(column, dtype=float) for column in columns]))
    totals = table.groupby(units.to_numpy()).sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(function(*totals.sum().to_numpy()))
        draws = function(*(resample_weights(totals.index) @ totals.to_numpy()).T)
    if not np.isfinite(value):
        return None
    if len(totals) < _FEWEST_UNITS:
        return Estimate.unbounded(value)
    return interval_from_draws(value, draws, units)


def interval_from_draws(value: float, draws: ArrayLike, units: ArrayLike) -> Estimate:
    """The percentile interval of bootstrap `draws`, widened for the number of `units`.

    Plain percentiles are too narrow with few units, by the ratio of Student's t to the normal
    quantile and by a variance that divides by n. Both are undone here. If the statistic is
    undefined in over 5% of the resamples, there is no interval.
    """
    sizes = _unit_sizes(units)
    every_draw = np.asarray(draws, dtype=float)
    defined = every_draw[np.isfinite(every_draw)]
    if len(sizes) < 2 or len(defined) < max(2, CONFIDENCE * len(every_draw)):
        return Estimate.unbounded(value)
    tail = (1 - CONFIDENCE) / 2
    low, middle, high = np.quantile(defined, [tail, 0.5, 1 - tail])
    unbias, widen = _few_unit_factors(sizes)
    return Estimate(
        float(value),
        float(min(value, middle - widen * (middle - low))),
        float(max(value, middle + widen * (high - middle))),
        float(unbias * defined.std(ddof=1)),
    )


def interval_for_distance(value: float, shifts: ArrayLike, units: ArrayLike) -> Estimate:
    """An interval for the distance from an estimated curve to a fixed one.

    `shifts` holds the distance from each resample's curve to the estimated one. By the triangle
    inequality, `value` is wrong by no more than the estimated curve is, so the interval is on the
    safe side. Percentiles of resampled distances would hold the noise twice, and never reach zero.
    """
    sizes = _unit_sizes(units)
    if len(sizes) < 2:
        return Estimate.unbounded(value)
    reach = _few_unit_factors(sizes)[1] * float(np.quantile(np.asarray(shifts, float), CONFIDENCE))
    return Estimate(float(value), float(max(value - reach, 0)), float(value + reach))


def _unit_sizes(units: ArrayLike) -> NDArray:
    sizes = pd.Series(units).value_counts().to_numpy()
    return sizes[sizes > 0]


def _few_unit_factors(sizes: NDArray) -> tuple[float, float]:
    """By how much a bootstrap's standard error, and its interval, are too small."""
    unbias = np.sqrt(len(sizes) / (len(sizes) - 1))
    return unbias, unbias * critical_value(sizes) / ndtri((1 + CONFIDENCE) / 2)


def _id_codes(frame: pd.DataFrame) -> dict[str, NDArray]:
    return {name: pd.factorize(frame[name], sort=True)[0] for name in _ID_COLUMNS if name in frame}


def _redrawn(
    statistic: Callable[[pd.DataFrame], float],
    frame: pd.DataFrame,
    codes: dict[str, NDArray],
    seed: np.random.SeedSequence,
) -> float:
    return float(statistic(_resample(frame, codes, np.random.default_rng(seed))))


def _resample(
    frame: pd.DataFrame, codes: dict[str, NDArray], rng: np.random.Generator
) -> pd.DataFrame:
    sizes = np.bincount(codes["unit"])
    drawn = rng.integers(len(sizes), size=len(sizes))
    copy_of_row = np.repeat(np.arange(len(drawn)), sizes[drawn])
    shift = np.cumsum(sizes)[drawn] - np.cumsum(sizes[drawn])
    rows = np.argsort(codes["unit"], kind="stable")[
        np.arange(len(copy_of_row)) + shift[copy_of_row]
    ]
    new_ids = {
        name: pd.Series(copy_of_row * (code.max() + 1) + code[rows], dtype="int64[pyarrow]")
        .astype("string[pyarrow]")
        .astype("str")
        for name, code in codes.items()
    }
    return frame.take(rows).reset_index(drop=True).assign(**new_ids)
