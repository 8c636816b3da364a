"""The recipe of Hausladen, Schubert and Engel, as their teaching version gives it."""

from functools import partial

import numpy as np
import pandas as pd

from latent_intentions.clustering.features import course_of_play
from latent_intentions.clustering.names import Clusters, name_clusters
from latent_intentions.clustering.resampling import among, refitted_estimate
from latent_intentions.clustering.spectral import authors_sweep
from latent_intentions.clustering.trajectories import (
    AUTHORS_METRIC,
    comparable_sample,
    count_distinct,
)
from latent_intentions.stats.estimate import Estimate

AUTHORS_K = 6


def authors_clusters(panel: pd.DataFrame, *, seed: int = 0) -> Clusters | None:
    """Six clusters from unbanded, unnormalised DTW. None if there are not more distinct series.

    Beyond 3,000 people, a random 3,000 are clustered.
    """
    play = comparable_sample(panel, seed=seed)
    labels = six_labels(AUTHORS_METRIC.distances(play), seed)
    return None if labels is None else name_clusters(play, labels)


def most_volatile_share(panel: pd.DataFrame, *, refits: int = 40, seed: int = 0) -> Estimate:
    """The share of people in the most volatile of the six clusters, found anew in each refit."""
    play = comparable_sample(panel, seed=seed)
    volatility = course_of_play(play)["volatility"].to_numpy()
    share = partial(_most_volatile_share, AUTHORS_METRIC.distances(play), volatility, seed)
    (estimate,) = refitted_estimate(share, play, refits, seed)
    return estimate.clipped(0, 1)


def six_labels(distances: np.ndarray, seed: int) -> np.ndarray | None:
    """The authors' spectral step, or None if there are not more than six distinct series."""
    if count_distinct(distances) <= AUTHORS_K:
        return None
    return authors_sweep(distances, [AUTHORS_K], seed=seed)[AUTHORS_K]


def _most_volatile_share(
    distances: np.ndarray, volatility: np.ndarray, seed: int, rows: np.ndarray
) -> float:
    labels = six_labels(among(distances, rows), seed)
    if labels is None:
        return np.nan
    return float(np.mean(labels == pd.Series(volatility[rows]).groupby(labels).mean().idxmax()))
