"""The rule that chooses the number of types.

1. A k is a *candidate* if each cluster holds 2% of the people (and three at least), and any two
   clusters differ by 0.15 of the endowment in what their members give early, midway or late,
   or in volatility. A split by game length, group mates or tipping round alone fails here.
2. There are *gaps* if, in those four features, some candidate's clusters are better separated than
   slices of a line can be. Then the candidate with the highest sum of that separation and of its
   silhouette in the spectral coordinates is chosen.
3. With no gaps, the candidate with the highest silhouette stands if that is well above what one
   common rule gives when it plays in everybody's seat.

Otherwise there is one type.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from latent_intentions.clustering.nulls import CommonRule, fit_common_rule
from latent_intentions.clustering.partition import LEAST_CONTRAST, PlayFeatures, partitions
from latent_intentions.clustering.spectral import Spectrum, decompose
from latent_intentions.clustering.trajectories import Metric, Trajectories
from latent_intentions.core.parallel import map_tasks

LARGEST_K = 8
LEAST_SHARE = 0.02
# With fewer independent units than this, another sample could well give other types.
ENOUGH_UNITS = 20
# Silhouettes and separations that differ by less than this are a close call.
CLOSE_CALL = 0.03
_NULL_DRAWS = 19
_NULL_PEOPLE = 300


@dataclass(frozen=True, eq=False)
class ChoiceOfK:
    """The number of types and the `reason` for it.

    `table` has a row for each k tried: its `silhouette` in the spectral coordinates, its
    `separation` in the features of play, the `contrast` between its two most similar clusters,
    the size of its `smallest`, and whether it is a `candidate`. `null_silhouettes` are those of
    people who are all alike, where the rule needed them.
    """

    k: int
    reason: str
    table: pd.DataFrame
    null_silhouettes: tuple[float, ...] = ()

    def cautions(self, n_people: int) -> list[str]:
        """A sentence for each way in which this choice, made on `n_people`, is fragile."""
        cautions = []
        if self.k == 1 and not self.table.empty:
            cautions.append("One type is no proof that people are alike. Give k to sort them.")
        elif self.null_silhouettes:
            cautions.append("No gaps separate the types, so they may be slices of a continuum.")
        if self.null_silhouettes:
            index, bar = "silhouette", null_bar(self.null_silhouettes, n_people)
        elif self.k > 1:
            index, bar = "separation", gap_separation(n_people)
        else:
            return cautions
        best = self.table.loc[self.table["candidate"], index].max()
        if abs(best - bar) < CLOSE_CALL:
            cautions.append(
                f"The best {index}, {best:.3f}, is close to its bar of {bar:.3f}: another seed or "
                "sample may give another number."
            )
        return cautions


def gap_separation(n_people: int) -> float:
    """The separation that means gaps. Slices of a line reach about 0.62, and more by chance."""
    return 0.62 + 1 / np.sqrt(n_people)


def null_bar(null: tuple[float, ...], n_people: int) -> float:
    """The silhouette to beat: every replay, and their mean by a margin for the null's misfit."""
    # Replays hold fewer people than a large panel, and so vary more than it would.
    chance = (max(null) - np.mean(null)) * np.sqrt(min(_NULL_PEOPLE / n_people, 1))
    return float(np.mean(null) + max(chance, 0.15 + 0.5 / np.sqrt(n_people)))


def sweep(
    play: Trajectories, spectrum: Spectrum, largest_k: int, seed: int = 0
) -> dict[int, np.ndarray]:
    """The labels that `cluster_players` would give at each k from 2."""
    found = partitions(play, spectrum, range(2, largest_k + 1), seed)
    return {k: partition.labels(spectrum.coordinates) for k, partition in found.items()}


def choose_k(
    play: Trajectories, spectrum: Spectrum, labels: dict[int, np.ndarray], metric: Metric, seed: int
) -> ChoiceOfK:
    """Apply the rule in this module's docstring to the `labels` of a `sweep`."""
    table = _candidates(play, spectrum, labels)
    candidates = table[table["candidate"]]
    if candidates.empty:
        return ChoiceOfK(1, "no split gives clusters whose members play differently", table)
    if candidates["separation"].max() >= gap_separation(len(play)):
        k = int((candidates["silhouette"] + candidates["separation"]).idxmax())
        return ChoiceOfK(k, "the clusters are separated by gaps", table)
    k, silhouette = int(candidates["silhouette"].idxmax()), candidates["silhouette"].max()
    replay = partial(_null_silhouette, fit_common_rule(play), play, metric, k)
    seeds = np.random.SeedSequence(seed).spawn(_NULL_DRAWS)
    null = tuple(draw for draw in map_tasks(replay, seeds, label="null") if not np.isnan(draw))
    if null and silhouette > null_bar(null, len(play)):
        reason = "the clusters are more distinct than those of people who are all alike"
    else:
        k, reason = 1, "the clusters are not clearly more distinct than those of people all alike"
    return ChoiceOfK(k, reason, table, null)


def silhouettes(distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each person, how much nearer their own cluster is than the next, from -1 to 1.

    It is 0 where there is a single cluster, or nobody shares one.

    >>> points = np.array([0.0, 1.0, 4.0])
    >>> silhouettes(np.abs(points - points[:, None]), np.array([0, 0, 1])).round(2).tolist()
    [0.75, 0.67, 0.0]
    """
    if not 1 < len(np.unique(labels)) < len(labels):
        return np.zeros(len(labels))
    return silhouette_samples(distances, labels, metric="precomputed")


def spectral_silhouettes(spectrum: Spectrum, labels: dict[int, np.ndarray]) -> dict[int, float]:
    """The mean silhouette of each k's labels, in the spectral coordinates."""
    distances = cdist(spectrum.coordinates, spectrum.coordinates)
    return {k: float(silhouettes(distances, one).mean()) for k, one in labels.items()}


def accepted_silhouettes(spectrum: Spectrum, labels: dict[int, np.ndarray]) -> dict[int, float]:
    """The same, but NaN where a split sets a few odd people apart, as the rule would not allow."""
    least = _least_size(len(spectrum.eigenvectors))
    return {
        k: value if np.bincount(labels[k], minlength=k).min() >= least else np.nan
        for k, value in spectral_silhouettes(spectrum, labels).items()
    }


def _candidates(
    play: Trajectories, spectrum: Spectrum, labels: dict[int, np.ndarray]
) -> pd.DataFrame:
    features, silhouette = PlayFeatures(play), spectral_silhouettes(spectrum, labels)
    distances = cdist(features.course, features.course)
    rows = [
        {
            "silhouette": silhouette[k],
            # Each cluster counts alike, or one large tight cluster would vouch for a loose tail.
            "separation": pd.Series(silhouettes(distances, one)).groupby(one).mean().mean(),
            "contrast": features.contrast(one, k),
            "smallest": np.bincount(one, minlength=k).min(),
        }
        for k, one in labels.items()
    ]
    table = pd.DataFrame(rows, pd.Index(list(labels), name="k"))
    large_enough = table["smallest"] >= _least_size(len(play))
    return table.assign(candidate=large_enough & (table["contrast"] >= LEAST_CONTRAST))


def _least_size(n_people: int) -> float:
    return max(3, LEAST_SHARE * n_people)


def _null_silhouette(
    rule: CommonRule, play: Trajectories, metric: Metric, k: int, seed: np.random.SeedSequence
) -> float:
    rng = np.random.default_rng(seed)
    distances = metric.distances(rule.replay(play.sample(_NULL_PEOPLE, rng), rng))
    if not distances.any():
        return np.nan
    spectrum = decompose(distances)
    return accepted_silhouettes(spectrum, {k: spectrum.labels(k)})[k]
