"""Types of player: fit them, name them, and assign people to them."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd

from latent_intentions.clustering.choice import LARGEST_K, ChoiceOfK, choose_k, sweep
from latent_intentions.clustering.names import Clusters, name_clusters
from latent_intentions.clustering.neighbours import CHUNK, Voters
from latent_intentions.clustering.partition import Partition, partitions
from latent_intentions.clustering.spectral import Spectrum, decompose
from latent_intentions.clustering.trajectories import (
    DEFAULT_METRIC,
    LANDMARKS,
    Metric,
    Trajectories,
    comparable,
    count_distinct,
    trajectories,
)

MAX_LANDMARKS = 10_000
MAX_K = 50


@dataclass(frozen=True, eq=False)
class Classifier:
    """The people on whom the types were fitted, and where the types lie among them."""

    voters: Voters
    metric: Metric
    spectrum: Spectrum | None
    partition: Partition

    def assign(self, play: Trajectories) -> pd.DataFrame:
        """Each person's `label` and its `confidence`."""
        labels, confidence = np.zeros(len(play), int), np.ones(len(play))
        if self.spectrum is not None:
            whole = play.has_series
            for start in range(0, whole.sum(), CHUNK):
                rows = np.flatnonzero(whole)[start : start + CHUNK]
                distances = self.metric.distances(play.take(rows), self.voters.play)
                labels[rows] = self.partition.labels(self.spectrum.place(distances))
                votes = self.voters.vote(distances, play.people.index[rows])
                confidence[rows] = votes[np.arange(len(rows)), labels[rows]]
            if not whole.all():
                # With no two rounds in a row there is no series, but there is still a history.
                rest = play.take(~whole)
                last = rest.own.shape[1] - np.argmax(~np.isnan(rest.own[:, ::-1]), axis=1)
                votes = self.voters.vote_so_far(rest, last, self.metric)
                labels[~whole], confidence[~whole] = votes.argmax(axis=1), votes.max(axis=1)
        return pd.DataFrame({"label": labels, "confidence": confidence}, index=play.people.index)

    def renumbered(self, numbers: np.ndarray) -> "Classifier":
        voters = replace(self.voters, labels=numbers[self.voters.labels])
        partition = replace(self.partition, clusters=numbers[self.partition.clusters])
        return replace(self, voters=voters, partition=partition)


@dataclass(frozen=True, eq=False)
class Typology(Clusters):
    """Fitted types: named `Clusters`, to which new people can be assigned.

    `confidence` is the share of the most similar people who have the same type. `choice` says why
    `k` was chosen, and is None if it was given.
    """

    confidence: pd.Series
    choice: ChoiceOfK | None
    seed: int
    classifier: Classifier

    def assign(self, panel: pd.DataFrame) -> pd.DataFrame:
        """The `label`, `type` and `confidence` of each participant in another panel."""
        assigned = self.classifier.assign(trajectories(panel))
        assigned.insert(1, "type", np.array(self.names)[assigned["label"]])
        return assigned.sort_index()

    def probabilities_so_far(self, panel: pd.DataFrame) -> pd.DataFrame:
        """The panel's rows x types: what each person's *earlier* rounds say about their type.

        Nothing from the row's own round or later is used, so it can feed a one-step-ahead
        prediction. In round 1 it is the types' shares.
        """
        play, voters = trajectories(panel), self.classifier.voters
        person = play.people.index.get_indexer(panel["participant"].astype(str))
        before = pd.to_numeric(panel["round"]).to_numpy(int) - 1
        probabilities = np.tile(voters.shares, (len(panel), 1))
        for rounds in np.unique(before[before > 0]) if self.k > 1 else []:
            rows = np.flatnonzero(before == rounds)
            people = play.take(person[rows])
            probabilities[rows] = voters.vote_so_far(people, before[rows], self.classifier.metric)
        return pd.DataFrame(probabilities, index=panel.index, columns=self.names)


def cluster_players(
    panel: pd.DataFrame,
    k: int | None = None,
    *,
    seed: int = 0,
    metric: Metric = DEFAULT_METRIC,
    landmarks: int = LANDMARKS,
) -> Typology:
    """Sort participants into types, by spectral clustering on the DTW distances of their play.

    With `k=None` the rule in `clustering.choice` chooses from 1 to 8 types. With more people than
    `landmarks`, the types are fitted on that many, drawn at random, and the rest are assigned.

    >>> from latent_intentions.clustering.planted import planted_panel
    >>> panel = planted_panel(["free rider", "threshold switcher", "consistent cooperator"], 60)
    >>> cluster_players(panel).profiles["people"].to_dict()
    {'free rider': 20, 'threshold switcher': 20, 'consistent cooperator': 20}
    """
    if k is not None and not (isinstance(k, Integral) and 1 <= k <= MAX_K):
        raise ValueError(f"k is {k!r}. Give a whole number from 1 to {MAX_K}, or None to choose.")
    if not (isinstance(landmarks, Integral) and 2 <= landmarks <= MAX_LANDMARKS):
        raise ValueError(f"landmarks is {landmarks!r}. Give a number from 2 to {MAX_LANDMARKS:,}.")
    play = trajectories(panel)
    fitted = comparable(play).sample(landmarks, np.random.default_rng(seed))
    classifier, choice = _fit(fitted, k, metric, seed)
    assigned = classifier.assign(play)
    clusters = name_clusters(play, assigned["label"].to_numpy())
    classifier = classifier.renumbered(
        clusters.labels.groupby(assigned["label"]).first().to_numpy()
    )
    return Typology(
        clusters.labels,
        clusters.profiles,
        assigned["confidence"].sort_index(),
        choice,
        seed,
        classifier,
    )


def _fit(
    play: Trajectories, k: int | None, metric: Metric, seed: int
) -> tuple[Classifier, ChoiceOfK | None]:
    distances = metric.distances(play)
    distinct, choice = count_distinct(distances), None
    if k is not None and k > distinct:
        raise ValueError(
            f"k is {k}, but the {len(play):,} people have only {distinct} distinct series from "
            f"round 2 on. Give a k of at most {distinct}, or None to choose."
        )
    spectrum = decompose(distances, k or 0) if distinct > 1 else None
    del distances
    if k is None:
        choice = ChoiceOfK(1, "everyone has the same series", pd.DataFrame())
        if spectrum is not None:
            swept = sweep(play, spectrum, min(distinct, LARGEST_K), seed)
            choice = choose_k(play, spectrum, swept, metric, seed)
        k = choice.k
    if k == 1 or spectrum is None:
        voters = Voters(play, np.zeros(len(play), int), 1)
        return Classifier(
            voters, metric, None, Partition(np.zeros((1, 0)), np.zeros(1, int))
        ), choice
    partition = partitions(play, spectrum, [k], seed)[k]
    labels = partition.labels(spectrum.coordinates)
    if (found := len(np.unique(labels))) < k:
        raise ValueError(f"k is {k}, but only {found} kinds of series can be told apart. Lower k.")
    return Classifier(Voters(play, labels, int(k)), metric, spectrum, partition), choice
