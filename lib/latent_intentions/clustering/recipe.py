"""The recipe of Hausladen, Schubert and Engel, as their teaching version gives it."""

import numpy as np
import pandas as pd

from latent_intentions.clustering.names import Clusters, name_clusters
from latent_intentions.clustering.spectral import authors_sweep
from latent_intentions.clustering.trajectories import (
    AUTHORS_METRIC,
    comparable_sample,
    count_distinct,
)

AUTHORS_K = 6


def authors_clusters(panel: pd.DataFrame, *, seed: int = 0) -> Clusters | None:
    """Six spectral clusters on unbanded, unnormalised DTW (Hausladen, Schubert and Engel 2026).

    Args:
        panel: A row a decision. Beyond 3,000 people, a random 3,000 are clustered.
        seed: Seeds that draw, and the starts of k-means.

    Returns:
        The clusters' `labels`, `types` and `profiles`, or None with under seven distinct series.
    """
    play = comparable_sample(panel, seed=seed)
    labels = six_labels(AUTHORS_METRIC.distances(play), seed)
    return None if labels is None else name_clusters(play, labels)


def six_labels(distances: np.ndarray, seed: int) -> np.ndarray | None:
    """The authors' spectral step, or None if there are not more than six distinct series."""
    if count_distinct(distances) <= AUTHORS_K:
        return None
    return authors_sweep(distances, [AUTHORS_K], seed=seed)[AUTHORS_K]
