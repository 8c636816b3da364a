"""k-means for the many small problems of a sweep over k, a null or a resample.

With scikit-learn's, a lab's refits take three times as long (see `benchmarks/clustering.py`).
"""

import numpy as np
from numba import njit

_MAX_STEPS = 300


def kmeans(points: np.ndarray, k: int, *, seed: int = 0, restarts: int = 10) -> np.ndarray:
    """The centres with the least squared error over `restarts` greedy k-means++ starts.

    >>> sorted(kmeans(np.array([[0.0], [2.0], [10.0], [12.0]]), 2).ravel().tolist())
    [1.0, 11.0]
    """
    draws = np.random.default_rng(seed).random((restarts, k, 2 + int(np.log(k))))
    return _best_centres(np.array(points.T, dtype=float, order="C"), draws)


def nearest_centre(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.argmin(np.sum(centres**2, axis=1) - 2 * points @ centres.T, axis=1)


@njit(cache=True, nogil=True, fastmath=True)
def _squared_distances(columns: np.ndarray, centre: np.ndarray, out: np.ndarray) -> None:
    out[:] = 0.0
    for d in range(len(columns)):
        coordinate = centre[d]
        for i in range(len(out)):
            out[i] += (columns[d, i] - coordinate) ** 2


@njit(cache=True, nogil=True, fastmath=True)
def _kmeans_plus_plus(columns: np.ndarray, draws: np.ndarray) -> np.ndarray:
    dimensions, n = columns.shape
    centres, candidate = np.empty((len(draws), dimensions)), np.empty(dimensions)
    nearest, distances = np.full(n, 1e100), np.empty(n)
    for c in range(len(draws)):
        chances, least = np.cumsum(nearest), 1e300
        n_candidates = 1 if c == 0 else len(draws[c])
        for draw in draws[c, :n_candidates]:
            chosen = min(np.searchsorted(chances, draw * chances[-1]), n - 1)
            for d in range(dimensions):
                candidate[d] = columns[d, chosen]
            _squared_distances(columns, candidate, distances)
            error = 0.0
            for i in range(n):
                error += min(nearest[i], distances[i])
            if error < least:
                least = error
                for d in range(dimensions):
                    centres[c, d] = candidate[d]
        _squared_distances(columns, centres[c], distances)
        for i in range(n):
            nearest[i] = min(nearest[i], distances[i])
    return centres


@njit(cache=True, nogil=True, fastmath=True)
def _best_centres(columns: np.ndarray, draws: np.ndarray) -> np.ndarray:
    dimensions, n = columns.shape
    k = draws.shape[1]
    best, least = np.empty((k, dimensions)), 1e300
    distances, nearest = np.empty(n), np.empty(n)
    for restart in range(len(draws)):
        centres = _kmeans_plus_plus(columns, draws[restart])
        labels, previous = np.zeros(n, np.int64), np.full(n, -1)
        sums, sizes = np.zeros((k, dimensions)), np.zeros(k)
        for _ in range(_MAX_STEPS):
            nearest[:] = 1e300
            for c in range(k):
                _squared_distances(columns, centres[c], distances)
                for i in range(n):
                    labels[i] = c if distances[i] < nearest[i] else labels[i]
                    nearest[i] = distances[i] if distances[i] < nearest[i] else nearest[i]
            moved = False
            for i in range(n):
                new, old = labels[i], previous[i]
                if new != old:
                    moved, previous[i] = True, new
                    sizes[new] += 1
                    for d in range(dimensions):
                        sums[new, d] += columns[d, i]
                    if old >= 0:
                        sizes[old] -= 1
                        for d in range(dimensions):
                            sums[old, d] -= columns[d, i]
            if not moved:
                break
            for c in range(k):
                if sizes[c]:
                    for d in range(dimensions):
                        centres[c, d] = sums[c, d] / sizes[c]
        if nearest.sum() < least:
            best, least = centres, nearest.sum()
    return best
