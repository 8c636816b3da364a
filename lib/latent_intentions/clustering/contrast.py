"""Does the choice of distance matter? Scores on planted types, and agreement on data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.methods import (
    ALGORITHMS,
    DISTANCES,
    agreement,
    all_partitions,
    distance_matrix,
)
from latent_intentions.clustering.planted import planted_panel, true_types
from latent_intentions.clustering.recipe import AUTHORS_K, six_labels
from latent_intentions.clustering.resampling import among, refitted_estimate
from latent_intentions.clustering.trajectories import (
    AUTHORS_METRIC,
    DEFAULT_METRIC,
    comparable_sample,
    count_distinct,
    trajectories,
)
from latent_intentions.core.parallel import map_tasks
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

_LEAST_TIPPERS = 5


@dataclass(frozen=True, eq=False)
class DistanceEffect:
    """The authors' six clusters under DTW, against the same recipe under Euclidean distance.

    `agreement` is their adjusted Rand index. `gathering` is, for each distance, how much likelier
    two people who tip are to share a cluster than any two people; `gain` is DTW's lead in that.
    `largest` is, for each distance, the cluster with most of those who tip: its share of them, and
    its share of everyone.
    """

    agreement: Estimate
    gain: Estimate
    gathering: dict[str, float]
    largest: dict[str, tuple[float, float]]
    tippers: int


def planted_scores(
    rules: Sequence[str], *, replications: int = 5, participants: int = 120, seed: int = 0
) -> pd.DataFrame:
    """Distances x algorithms: the mean adjusted Rand index with the truth, given the true k.

    Those who switch do so anywhere from a fifth to nine tenths of the way through their game.
    """
    seeds = np.random.default_rng(seed).integers(2**31, size=replications).tolist()
    runs = pd.DataFrame(map_tasks(partial(_score, rules, participants), seeds, label="contrast"))
    means = pd.Series(
        {method: clustered_mean(runs[method], runs.index).clipped(-1, 1) for method in runs}
    )
    return means.unstack().loc[list(DISTANCES), list(ALGORITHMS)]


def method_agreement(
    panel: pd.DataFrame, *, people: int = 400, seed: int = 0
) -> pd.DataFrame | None:
    """The `agreement` of all methods at six clusters. None if there are too few distinct series."""
    play = comparable_sample(panel, people, seed)
    series = DEFAULT_METRIC.series(play)
    if min(count_distinct(distance_matrix(series, name)) for name in DISTANCES) < 2 * AUTHORS_K:
        return None
    return agreement(all_partitions(play, AUTHORS_K, seed))


def distance_effect(
    panel: pd.DataFrame, *, refits: int = 40, seed: int = 0
) -> DistanceEffect | None:
    """Change only the distance in the authors' recipe. None with too few distinct series."""
    play = comparable_sample(panel, seed=seed)
    tips = person_features(play)["tips"].to_numpy()
    matrices = {
        "DTW": AUTHORS_METRIC.distances(play),
        "Euclidean": distance_matrix(AUTHORS_METRIC.series(play), "Euclidean"),
    }
    labels = _both_partitions(matrices, seed, np.arange(len(play)))
    if labels is None:
        return None
    same, gain = refitted_estimate(partial(_effects, matrices, tips, seed), play, refits, seed)
    return DistanceEffect(
        agreement=same.clipped(-1, 1),
        gain=gain,
        gathering={name: _gathering(one, tips) for name, one in labels.items()},
        largest={name: _fullest(one, tips) for name, one in labels.items()},
        tippers=int(tips.sum()),
    )


def _score(rules: Sequence[str], participants: int, seed: int) -> pd.Series:
    panel = planted_panel(rules, participants, noise=0.1, switching=(0.2, 0.9), seed=seed)
    partitions = all_partitions(trajectories(panel), len(rules), seed)
    return partitions.apply(partial(adjusted_rand_score, true_types(panel)))


def _both_partitions(
    matrices: dict[str, np.ndarray], seed: int, rows: np.ndarray
) -> dict[str, np.ndarray] | None:
    partitions = {}
    for name, distances in matrices.items():
        if (labels := six_labels(among(distances, rows), seed)) is None:
            return None
        partitions[name] = labels
    return partitions


def _effects(
    matrices: dict[str, np.ndarray], tips: np.ndarray, seed: int, rows: np.ndarray
) -> tuple[float, float]:
    labels = _both_partitions(matrices, seed, rows)
    if labels is None:
        return np.nan, np.nan
    warped, local = labels["DTW"], labels["Euclidean"]
    gain = _gathering(warped, tips[rows]) - _gathering(local, tips[rows])
    return adjusted_rand_score(warped, local), gain


def _fullest(labels: np.ndarray, tips: np.ndarray) -> tuple[float, float]:
    inside = labels == np.bincount(labels, tips).argmax()
    return float(tips[inside].sum() / max(tips.sum(), 1)), float(inside.mean())


def _gathering(labels: np.ndarray, tips: np.ndarray) -> float:
    return _together(labels[tips]) - _together(labels) if tips.sum() >= _LEAST_TIPPERS else np.nan


def _together(labels: np.ndarray) -> float:
    """The chance that two of these people share a cluster."""
    sizes = np.bincount(labels)
    return float(sizes @ (sizes - 1) / (len(labels) * (len(labels) - 1)))
