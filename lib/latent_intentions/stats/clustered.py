"""Means, ratios and shares, with intervals that treat whole units as independent."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from latent_intentions.stats.estimate import Estimate, critical_value


def clustered_mean(values: ArrayLike, units: ArrayLike) -> Estimate:
    """The mean of `values`, with an interval that allows for any dependence within a unit.

    The standard error is the leave-one-unit-out jackknife. Student's t has fewer degrees of
    freedom when a few large units dominate. Missing values are left out.

    >>> print(f"{clustered_mean([1, 1, 2, 2, 3, 3], list('aabbcc')):.2f}")
    2.00 (-0.48 to 4.48)
    """
    sums, sizes = _unit_totals(values, units)
    n_units = len(sizes)
    mean = float(sums.sum() / sizes.sum()) if n_units else np.nan
    if n_units < 2:
        return Estimate.unbounded(mean)
    without_one = (sums.sum() - sums) / (sizes.sum() - sizes)
    error = float(np.sqrt((n_units - 1) / n_units * np.sum((without_one - mean) ** 2)))
    margin = critical_value(sizes) * error
    return Estimate(mean, mean - margin, mean + margin, error)


def clustered_root_mean_square(values: ArrayLike, units: ArrayLike) -> Estimate:
    """The root of the `clustered_mean` of the squares, with the roots of its interval's ends.

    >>> clustered_root_mean_square([3, -3, 3, -3], list("aabb")).value
    3.0
    """
    squares = clustered_mean(np.square(values), units)
    return Estimate(*np.sqrt(np.maximum([squares.value, squares.low, squares.high], 0)).tolist())


def clustered_ratio(top: ArrayLike, bottom: ArrayLike, units: ArrayLike) -> Estimate:
    """The ratio of two means, with Fieller's interval.

    It holds each r for which the `clustered_mean` of `top - r * bottom` cannot be told from zero,
    so it never contradicts a paired comparison. There is none if `bottom` could average zero.
    """
    a, b, gap = (clustered_mean(x, units) for x in (top, bottom, np.subtract(top, bottom)))
    value = a.value / b.value if b.value else np.nan
    if b.low <= 0 <= b.high:
        return Estimate.unbounded(value)
    margin_a, margin_b, margin_gap = (mean.high - mean.value for mean in (a, b, gap))
    scale = b.value**2 - margin_b**2
    centre = (a.value * b.value - (margin_a**2 + margin_b**2 - margin_gap**2) / 2) / scale
    margin = float(np.sqrt(max(centre**2 - (a.value**2 - margin_a**2) / scale, 0)))
    return Estimate(value, centre - margin, centre + margin)


def clustered_share(flags: ArrayLike, units: ArrayLike) -> Estimate:
    """The share of true `flags`, with a Wilson interval on the effective number of observations.

    The interval stays within 0 and 1, and has width even when no flag is set.

    >>> print(f"{clustered_share([0] * 24, np.arange(24) // 4):.2f}")
    0.00 (0.00 to 0.52)
    """
    _, sizes = _unit_totals(flags, units)
    mean = clustered_mean(flags, units)
    share, error = mean.value, mean.standard_error
    if len(sizes) < 2:
        return Estimate(share, 0.0, 1.0, error)
    spread = share * (1 - share)
    count = spread / max(error**2, spread / sizes.sum()) if spread else len(sizes)
    weight = critical_value(sizes) ** 2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = np.sqrt(weight * spread + weight**2 / 4) / (1 + weight)
    low, high = np.clip([centre - margin, centre + margin], [0, share], [share, 1])
    return Estimate(share, float(low), float(high), error)


def _unit_totals(values: ArrayLike, units: ArrayLike) -> tuple[NDArray, NDArray]:
    numbers, names = np.asarray(values, dtype=float), pd.Series(units)
    if numbers.shape != names.shape:
        raise ValueError(f"Each value needs a unit, but there are {numbers.size} and {names.size}.")
    present = ~np.isnan(numbers)
    unit_of_row = pd.factorize(names[present])[0]
    return np.bincount(unit_of_row, numbers[present]), np.bincount(unit_of_row)
