"""Types of player: fit them, name them, and assign people to them."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from latent_intentions.clustering.choice import ENOUGH_UNITS, ChoiceOfK
from latent_intentions.clustering.classifier import Classifier, fit_classifier
from latent_intentions.clustering.names import Clusters, name_clusters, type_shares
from latent_intentions.clustering.partition import Partition
from latent_intentions.clustering.spectral import Spectrum
from latent_intentions.clustering.trajectories import (
    DEFAULT_METRIC,
    LANDMARKS,
    Metric,
    Trajectories,
    comparable,
    on_common_clock,
    trajectories,
)
from latent_intentions.core.arrays import Indices
from latent_intentions.core.fit import Fit, summary_table
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LANDMARKS = 10_000
MAX_K = 50


@dataclass(frozen=True, eq=False, repr=False)
class Typology(Clusters, Fit):
    """Fitted types, to which new people can be assigned.

    Attributes:
        labels: Each participant's type, numbered from 0 in order of mean contribution.
        profiles: A row for each type, by name: its number of `people` and their mean features.
        confidence: For each participant, the share of the most similar people who have their type.
        choice: Why `k` was chosen: its `reason`, and a `table` by k. None if `k` was given.
        metric: How two people's play was compared.
    """

    confidence: pd.Series
    choice: ChoiceOfK | None
    seed: int
    metric: Metric
    play: Trajectories
    # The rows of `play` that were fitted. `spectrum` has a row for each, and with one type is None.
    landmarks: Indices
    spectrum: Spectrum | None
    partition: Partition | None

    __repr__ = Fit.__repr__

    def summary(self) -> pd.DataFrame:
        """Each type's share of the people, and the mean share of the endowment that they give.

        The 95% intervals are clustered by unit, and take the types as given.
        """
        people = self.play.people.assign(type=self.types, mean=np.nanmean(self.play.own, axis=1))
        shares = type_shares(people["type"], people["unit"], self.names)
        rows = {}
        for name in self.names:
            members = people[people["type"] == name]
            mean = clustered_mean(members["mean"], members["unit"])
            rows[name, "share of people"] = shares[name] if self.k > 1 else Estimate.exact(1)
            rows[name, "mean contribution"] = mean.clipped(0, 1)
        parts = [(row.value, row.standard_error, row.low, row.high) for row in rows.values()]
        index = pd.MultiIndex.from_tuples(rows, names=["type", "quantity"])
        return summary_table(index, *np.transpose(parts))

    def _draw(self) -> "Figure":
        """What each type gives through the game, beside what their group mates give."""
        from latent_intentions.drawing.types import plot_types

        play = self.play
        length = int(np.median(play.n_rounds))
        types = self.types[play.people.index].to_numpy()
        own = pd.DataFrame(on_common_clock(play.own, play.n_rounds, length), types)
        others = pd.DataFrame(on_common_clock(play.others, play.n_rounds, length), types)
        return plot_types(own, others, self.names, stretched=bool((play.n_rounds != length).any()))

    def assign(self, panel: pd.DataFrame) -> pd.DataFrame:
        """Give the people of another panel the fitted types, from their whole games.

        Args:
            panel: Any panel. Its games may be of other lengths.

        Returns:
            A row a participant, with their `label`, `type` and `confidence`.
        """
        assigned = self._classifier().assign(trajectories(panel))
        assigned.insert(1, "type", np.array(self.names)[assigned["label"]])
        return assigned.sort_index()

    def probabilities_so_far(self, panel: pd.DataFrame) -> pd.DataFrame:
        """What each person's *earlier* rounds say about their type.

        Nothing from a row's own round or later is used, so it can feed a one-step-ahead prediction.

        Args:
            panel: Any panel, the fitted one included.

        Returns:
            The panel's rows x types. In round 1 a row holds the types' shares.
        """
        play, voters = trajectories(panel), self._classifier().voters
        person = play.people.index.get_indexer(panel["participant"].astype(str))
        before = pd.to_numeric(panel["round"]).to_numpy(int) - 1
        probabilities = np.tile(voters.shares, (len(panel), 1))
        if self.k > 1:
            for rounds in np.unique(before[before > 0]):
                rows = np.flatnonzero(before == rounds)
                people = play.take(person[rows])
                probabilities[rows] = voters.vote_so_far(people, before[rows], self.metric)
        return pd.DataFrame(probabilities, index=panel.index, columns=self.names)

    def _classifier(self) -> Classifier:
        fitted = self.play.take(self.landmarks)
        return Classifier(fitted, self.metric, self.spectrum, self.partition)

    def _headline(self) -> str:
        count = "One type" if self.k == 1 else f"{self.k} types"
        fitted = f"{count} among {len(self.labels):,} participants, by DTW and spectral clustering"
        if self.choice is None:
            return f"{fitted}. The number was given."
        return f"{fitted}: {self.choice.reason}."

    def _cautions(self) -> list[str]:
        cautions = [] if self.choice is None else self.choice.cautions(len(self.landmarks))
        if (units := self.play.people["unit"].nunique()) < ENOUGH_UNITS:
            cautions.append(
                f"Independent units: {units}. With under {ENOUGH_UNITS}, another sample could well "
                "give other types."
            )
        if (unsure := (self.confidence < 0.5).mean()) >= 0.05:
            cautions.append(f"Confidence in the type is under 0.5 for {unsure:.0%} of people.")
        if len(self.landmarks) < self.play.has_series.sum():
            cautions.append(
                f"The types were fitted on a random {len(self.landmarks):,} people, and the rest "
                "were assigned."
            )
        return cautions


def cluster_players(
    panel: pd.DataFrame,
    k: int | None = None,
    *,
    seed: int = 0,
    metric: Metric = DEFAULT_METRIC,
    landmarks: int = LANDMARKS,
) -> Typology:
    """Sort participants into types, by spectral clustering on the DTW distances of their play.

    The method follows Hausladen, Schubert and Engel (2026), with a band on the warping and the
    diffusion map of Coifman and Lafon (2006).

    Args:
        panel: A row a decision, from repeated games.
        k: The number of types, up to 50. With None, the rule in `clustering.choice` chooses from
            1 to 8.
        seed: Seeds the starts of k-means, the rule's null and the draw of landmarks.
        metric: The band, the correction for game length, and the weight of the others' mean.
        landmarks: With more people than this, the types are fitted on so many, drawn at random,
            and the rest are assigned.

    Returns:
        The `Typology`, with a label for every participant.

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
    classifier, choice = fit_classifier(fitted, k, metric, seed)
    assigned = classifier.assign(play)
    clusters = name_clusters(play, assigned["label"].to_numpy())
    partition = classifier.partition
    if partition is not None:
        renumbered = clusters.labels.groupby(assigned["label"]).first().to_numpy()
        partition = replace(partition, clusters=renumbered[partition.clusters])
    return Typology(
        labels=clusters.labels,
        profiles=clusters.profiles,
        confidence=assigned["confidence"].sort_index(),
        choice=choice,
        seed=seed,
        metric=metric,
        play=play,
        landmarks=play.people.index.get_indexer(fitted.people.index),
        spectrum=classifier.spectrum,
        partition=partition,
    )
