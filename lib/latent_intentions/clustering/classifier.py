"""Where the types lie among the people on whom they were fitted, and how others are assigned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from latent_intentions.clustering.choice import LARGEST_K, ChoiceOfK, choose_k, sweep
from latent_intentions.clustering.neighbours import CHUNK, Voters
from latent_intentions.clustering.partition import Partition, partitions
from latent_intentions.clustering.spectral import Spectrum, decompose
from latent_intentions.clustering.trajectories import Metric, Trajectories, count_distinct


@dataclass(frozen=True, eq=False)
class Classifier:
    """The fitted people's `play`, their embedding and its partition. One type needs neither."""

    play: Trajectories
    metric: Metric
    spectrum: Spectrum | None = None
    partition: Partition | None = None

    @cached_property
    def voters(self) -> Voters:
        if self.spectrum is None or self.partition is None:
            return Voters(self.play, np.zeros(len(self.play), int), 1)
        labels = self.partition.labels(self.spectrum.coordinates)
        return Voters(self.play, labels, len(np.unique(labels)))

    def assign(self, play: Trajectories) -> pd.DataFrame:
        """Each person's `label` and its `confidence`."""
        labels, confidence = np.zeros(len(play), int), np.ones(len(play))
        if self.spectrum is not None and self.partition is not None:
            whole = play.has_series
            for start in range(0, whole.sum(), CHUNK):
                rows = np.flatnonzero(whole)[start : start + CHUNK]
                distances = self.metric.distances(play.take(rows), self.play)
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


def fit_classifier(
    play: Trajectories, k: int | None, metric: Metric, seed: int
) -> tuple[Classifier, ChoiceOfK | None]:
    """Cut people who all have a series into `k` clusters, or into as many as the rule chooses."""
    distances = metric.distances(play)
    distinct = count_distinct(distances)
    if k is not None and k > distinct:
        raise ValueError(
            f"k is {k}, but the {len(play):,} people have only {distinct} distinct series from "
            f"round 2 on. Give a k of at most {distinct}, or None to choose."
        )
    if k == 1:
        return Classifier(play, metric), None
    if distinct == 1:
        return Classifier(play, metric), ChoiceOfK(
            1, "everyone has the same series", pd.DataFrame()
        )
    spectrum = decompose(distances, LARGEST_K if k is None else k)
    del distances
    choice = None
    if k is None:
        labels = sweep(play, spectrum, min(distinct, LARGEST_K), seed)
        choice = choose_k(play, spectrum, labels, metric, seed)
        k = choice.k
    if k == 1:
        return Classifier(play, metric), choice
    classifier = Classifier(play, metric, spectrum, partitions(play, spectrum, [k], seed)[k])
    if (found := classifier.voters.k) < k:
        raise ValueError(f"k is {k}, but only {found} kinds of series can be told apart. Lower k.")
    return classifier, choice
