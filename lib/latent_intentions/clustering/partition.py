"""k clusters from a spectrum, with no kind of play split for a reason that is not play.

People who alternate every round look very different to DTW in games of 7 and of 30 rounds, and so
do people who tip early and late. k-means then spends two clusters on one kind, and merges two real
types to pay for it. So finer partitions are tried too, with their look-alike clusters joined.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from latent_intentions.clustering.features import course_of_play, tipping_rounds
from latent_intentions.clustering.kmeans import nearest_centre
from latent_intentions.clustering.spectral import Spectrum
from latent_intentions.clustering.trajectories import Trajectories

LEAST_CONTRAST = 0.15
_FINEST = 12
_ALIKE_WITHIN = 0.07
_LEAST_PAUSE = 0.25


@dataclass(frozen=True, eq=False)
class Partition:
    """Centres in the spectral coordinates, and the cluster that each belongs to."""

    centres: np.ndarray
    clusters: np.ndarray

    def labels(self, coordinates: np.ndarray) -> np.ndarray:
        return self.clusters[nearest_centre(coordinates, self.centres)]


class PlayFeatures:
    """What people did, for telling whether two clusters of them play differently."""

    def __init__(self, play: Trajectories) -> None:
        self.course = course_of_play(play).to_numpy()
        # A single step up is a step down in what is kept.
        self.switch_times = [
            tipping_rounds(replace(play, own=own))["time"].reindex(play.people.index).to_numpy()
            for own in (play.own, 1 - play.own)
        ]

    def differences(self, labels: np.ndarray, k: int) -> np.ndarray:
        """For each two clusters, the most that they differ in a feature of `course_of_play`.

        Two clusters of people who switch once, in the same direction, do not differ unless a
        quarter of the game passes between the late ones of one and the early ones of the other.
        """
        sizes, means = np.bincount(labels, minlength=k), self._means(labels, k)
        differences = cdist(means, means, "chebyshev")
        for times in self.switch_times:
            switches, spans = ~np.isnan(times), np.full((k, 2), np.nan)
            for label in np.flatnonzero(np.bincount(labels, switches, k) > sizes / 2):
                spans[label] = np.quantile(times[switches & (labels == label)], [0.1, 0.9])
            pause = spans[:, :1] - spans[:, 1]
            differences[np.maximum(pause, pause.T) < _LEAST_PAUSE] = 0
        return differences

    def contrast(self, labels: np.ndarray, k: int) -> float:
        """How far the two most similar clusters differ."""
        if len(np.unique(labels)) < k:
            return 0.0
        return float(self.differences(labels, k)[np.triu_indices(k, 1)].min())

    def squared_error(self, labels: np.ndarray, k: int) -> float:
        """The squared error around the clusters' means, or infinity if two of them are alike."""
        if self.contrast(labels, k) < LEAST_CONTRAST:
            return np.inf
        return float(np.sum((self.course - self._means(labels, k)[labels]) ** 2))

    def _means(self, labels: np.ndarray, k: int) -> np.ndarray:
        members = np.eye(k)[labels]
        return members.T @ self.course / np.maximum(members.sum(axis=0), 1)[:, None]


def partitions(
    play: Trajectories, spectrum: Spectrum, ks: Iterable[int], seed: int = 0
) -> dict[int, Partition]:
    """A partition for each k.

    It is plain k-means, unless joining the look-alike clusters of a finer partition leaves exactly
    k clusters that differ from each other, and whose members play more alike than the plain ones.
    """
    ks, coordinates, features = list(ks), spectrum.coordinates, PlayFeatures(play)
    plain = {
        k: Partition(spectrum.centres(k, seed), np.arange(k))
        for k in sorted({*ks, *range(min(ks), min(_FINEST, len(play)) + 1)})
    }
    best = {k: plain[k] for k in ks}
    least = {k: features.squared_error(best[k].labels(coordinates), k) for k in ks}
    for size, finer in plain.items():
        labels = finer.labels(coordinates)
        k, joined = connected_components(features.differences(labels, size) < _ALIKE_WITHIN)
        if k in best and k < size:
            error = features.squared_error(joined[labels], k)
            if error < least[k]:
                best[k], least[k] = Partition(finer.centres, joined), error
    return best
