"""Standard errors of a maximum-likelihood fit, clustered by unit."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from latent_intentions.core.arrays import Floats

_STEP = 1e-4
_FLAT = 1e-4
# A unit's own likelihood need not be concave, so its leverage can pass 1 (Fay and Graubard 2001).
_MOST_LEVERAGE = 0.75


def sandwich(bread: Floats, scores: Floats) -> Floats:
    """The covariance of estimates that each unit (row) shifts by `bread @ scores[unit]`.

    The bread is usually the inverse of the information matrix.

    >>> sandwich(np.array([[0.5]]), np.array([[1.0], [-1.0]])).tolist()
    [[0.5]]
    """
    shifts = scores @ bread.T
    return shifts.T @ shifts


def clustered_errors(
    by_unit: Callable[[Floats], Floats], maximum: Floats, directions: Floats
) -> Floats:
    """The standard error of each parameter, given each unit's log-likelihood as a function.

    The parameters are free to move only along the rows of `directions`. This is the sandwich,
    with each unit's score scaled up for its leverage, without which few units give errors that
    are too small. The errors are infinite if some parameter is not identified.

    >>> data = np.array([1.0, 2.0, 3.0, 6.0])
    >>> errors = clustered_errors(lambda mean: -((data - mean) ** 2), np.array([3.0]), np.eye(1))
    >>> bool(np.isclose(errors[0], data.std(ddof=1) / 2))
    True
    """
    steps, centre = _STEP * directions, by_unit(maximum)
    n_units, n_free = len(centre), len(directions)
    if n_units < 2 or not n_free:
        return np.full(len(maximum), np.inf)
    ahead = np.column_stack([by_unit(maximum + step) for step in steps])
    behind = np.column_stack([by_unit(maximum - step) for step in steps])
    second_differences = ahead + behind - 2 * centre[:, None]
    hessians = second_differences[:, :, None] * np.eye(n_free)
    for i, j in combinations(range(n_free), 2):
        step = steps[i] + steps[j]
        both = by_unit(maximum + step) + by_unit(maximum - step) - 2 * centre
        hessians[:, i, j] = hessians[:, j, i] = (
            both - second_differences[:, i] - second_differences[:, j]
        ) / 2

    information = -hessians / _STEP**2
    curvature, axes = np.linalg.eigh(np.nan_to_num(information.sum(axis=0)))
    if curvature.min() < _FLAT:
        return np.full(len(maximum), np.inf)
    whiten = axes / np.sqrt(curvature)
    leverage, leverage_axes = np.linalg.eigh(whiten.T @ information @ whiten)
    scores = np.einsum("ui,uij->uj", (ahead - behind) / (2 * _STEP) @ whiten, leverage_axes)
    scores /= np.sqrt(1 - leverage.clip(0, _MOST_LEVERAGE))
    covariance = sandwich(whiten, np.einsum("uij,uj->ui", leverage_axes, scores))
    return np.sqrt(np.diag(directions.T @ covariance @ directions).clip(min=0))
