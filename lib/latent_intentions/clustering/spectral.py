"""Spectral clustering on a distance matrix: one eigendecomposition serves every k."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackNoConvergence, eigsh

from latent_intentions.clustering.kmeans import kmeans, nearest_centre

_COMPONENTS = 12
_BANDWIDTH = 0.5
_BACKGROUND = 0.1
_DENSE_BELOW = 150
_LANCZOS_RESTARTS = 100


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The leading eigenpairs of a random walk that steps between similar people."""

    eigenvalues: np.ndarray
    eigenvectors: np.ndarray
    bandwidth: float
    background: float

    @property
    def coordinates(self) -> np.ndarray:
        """The diffusion map: each direction is scaled by its eigenvalue, so noise counts little."""
        return self.eigenvectors[:, 1:] * self.eigenvalues[1:]

    def centres(self, k: int, seed: int = 0) -> np.ndarray:
        return kmeans(self.coordinates, k, seed=seed)

    def labels(self, k: int, seed: int = 0) -> np.ndarray:
        return nearest_centre(self.coordinates, self.centres(k, seed))

    def place(self, distances: np.ndarray) -> np.ndarray:
        """Coordinates of new people, from their distances to these (the Nyström extension).

        A person who was in the fit gets exactly their own coordinates.
        """
        weights = affinity(distances, self.bandwidth)
        weights += self.background
        return weights @ self.eigenvectors[:, 1:] / weights.sum(axis=1, keepdims=True)


def affinity(distances: np.ndarray, bandwidth: float) -> np.ndarray:
    """exp(-D² / 2σ²), with σ the bandwidth."""
    exponent = np.square(distances)
    exponent *= -0.5 / bandwidth**2
    return np.exp(exponent, out=exponent)


def decompose(distances: np.ndarray, largest_k: int = _COMPONENTS) -> Spectrum:
    """Embed people by their affinities, with a bandwidth of half the mean distance.

    Every pair also gets a tenth of the mean affinity. Without that background, one odd person
    can take a whole eigenvector, and so a cluster, for themselves.

    >>> points = np.array([0.0, 0.1, 1.0, 1.1])
    >>> labels = decompose(np.abs(points - points[:, None])).labels(2)
    >>> bool(labels[0] == labels[1] != labels[2] == labels[3])
    True
    """
    bandwidth = _nonzero(_BANDWIDTH * distances.mean())
    weights = affinity(distances, bandwidth)
    background = float(_BACKGROUND * weights.mean())
    weights += background
    return Spectrum(*_random_walk(weights, max(largest_k, _COMPONENTS)), bandwidth, background)


def authors_affinity(distances: np.ndarray) -> np.ndarray:
    """The affinities of Hausladen, Schubert and Engel: σ is the spread of all the distances."""
    return affinity(distances, _nonzero(distances.std()))


def authors_sweep(
    distances: np.ndarray, ks: Iterable[int], *, seed: int = 0
) -> dict[int, np.ndarray]:
    """What scikit-learn's `SpectralClustering` does with the authors' affinities, at each k."""
    ks = list(ks)
    weights = authors_affinity(distances)
    np.fill_diagonal(weights, 0)
    vectors = _random_walk(weights, max(ks))[1]
    return {k: nearest_centre(vectors[:, :k], kmeans(vectors[:, :k], k, seed=seed)) for k in ks}


def _nonzero(bandwidth: float) -> float:
    if bandwidth == 0:
        raise ValueError("Everyone has the same series, so there is nothing to cluster.")
    return float(bandwidth)


def _random_walk(weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Leading eigenpairs of the weights divided by their row sums. `weights` is overwritten."""
    scale = np.maximum(weights.sum(axis=1), 1e-200) ** -0.5
    weights *= scale
    weights *= scale[:, None]
    values, vectors = _leading_eigenpairs(weights, min(count, len(weights)))
    return values, vectors * scale[:, None]


def _leading_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    n = len(matrix)
    if n >= max(_DENSE_BELOW, 4 * count):
        start = np.random.default_rng(0).uniform(-1, 1, n)
        try:
            values, vectors = eigsh(
                matrix, count, which="LA", v0=start, tol=1e-10, maxiter=_LANCZOS_RESTARTS
            )
            return values[::-1], vectors[:, ::-1]
        except ArpackNoConvergence:
            pass  # Lanczos stalls on a graph that falls into many pieces; LAPACK does not.
    values, vectors = eigh(matrix, subset_by_index=(n - count, n - 1))
    return values[::-1], vectors[:, ::-1]
