"""Clusters, numbered and named by what their members did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.trajectories import DEFAULT_METRIC, Trajectories
from latent_intentions.stats.clustered import clustered_share

# The first rule that a cluster's mean features meet gives its name.
RULES: dict[str, tuple[str, Callable[[pd.Series], bool]]] = {
    "free rider": ("mean share at most 0.15", lambda f: f["mean"] <= 0.15),
    "threshold switcher": ("at least half of the members tip", lambda f: f["tips"] >= 0.5),
    "consistent cooperator": ("mean share at least 0.8", lambda f: f["mean"] >= 0.8),
    "frequent switcher": (
        "a jump is reversed in at least one round in five",
        lambda f: f["reversals"] >= 0.2,
    ),
    "rising contributor": (
        "late share at least 0.2 above early share",
        lambda f: f["late"] - f["early"] >= 0.2,
    ),
    "conditional cooperator": ("reciprocity at least 0.3", lambda f: f["reciprocity"] >= 0.3),
    "fading cooperator": (
        "late share at least 0.2 below early share",
        lambda f: f["early"] - f["late"] >= 0.2,
    ),
    "low contributor": ("mean share under 0.35", lambda f: f["mean"] < 0.35),
    "high contributor": ("mean share over 0.65", lambda f: f["mean"] > 0.65),
    "moderate contributor": ("any other", lambda f: True),
}
QUALIFIERS = {
    "mean": ("lower", "higher"),
    "volatility": ("steadier", "jumpier"),
    "fall": ("flatter", "steeper"),
    "company": ("mates give less", "mates give more"),
}


@dataclass(frozen=True, eq=False)
class Clusters:
    """A partition of people.

    `labels` numbers each participant's cluster from 0, in order of mean contribution. `profiles`
    has a row for each cluster, by name: its number of `people` and their mean features.
    """

    labels: pd.Series
    profiles: pd.DataFrame

    @property
    def k(self) -> int:
        return len(self.profiles)

    @property
    def names(self) -> list[str]:
        """The name of each cluster, in the order of the labels."""
        return self.profiles.index.tolist()

    @property
    def types(self) -> pd.Series:
        """The name of each participant's cluster."""
        return self.labels.map(dict(enumerate(self.names))).rename("type")


def name_clusters(play: Trajectories, labels: np.ndarray) -> Clusters:
    """Renumber and name the clusters that any method found. `labels` follows `play`'s order."""
    clusters = person_features(play).groupby(labels)
    profiles = clusters.mean().sort_values("mean", kind="stable")
    profiles.insert(0, "people", clusters.size())
    numbers = pd.Series(profiles.index.get_indexer(labels), play.people.index, name="label")
    names = pd.Index(_names(profiles), name="type")
    return Clusters(numbers.sort_index(), profiles.set_axis(names))


def type_shares(types: pd.Series, units: pd.Series, names: Sequence[str]) -> pd.Series:
    """Each name's share of the people in `types`, as an `Estimate` that takes the types as given.

    `types` and `units` are indexed by participant.
    """
    units = units[types.index]
    shares = [clustered_share(types == name, units) for name in names]
    return pd.Series(shares, pd.Index(names, name="type"), name="share")


def _names(profiles: pd.DataFrame) -> list[str]:
    """A distinct name for each row of mean features.

    Clusters that meet the same rule are told apart, in brackets, by the feature on which they
    differ most. That may be what their group mates gave, which counts as it does in the distance.
    """
    profiles = profiles.assign(
        fall=(profiles["early"] - profiles["late"]).abs(),
        company=DEFAULT_METRIC.others_weight * profiles["others"],
    )
    families = profiles.apply(_first_rule_met, axis=1)
    names = families.copy()
    for name, namesakes in profiles.groupby(families):
        if len(namesakes) > 1:
            for label, qualifier in _qualifiers(namesakes).items():
                names[label] = f"{name} ({qualifier})"
    return names.tolist()


def _first_rule_met(features: pd.Series) -> str:
    return next(name for name, (_, rule) in RULES.items() if rule(features))


def _qualifiers(namesakes: pd.DataFrame) -> pd.Series:
    measured = namesakes[list(QUALIFIERS)]
    feature = (measured.max() - measured.min()).idxmax()
    least, most = QUALIFIERS[feature]
    between = (
        ["middle"] if len(namesakes) == 3 else [f"middle {i}" for i in range(1, len(namesakes) - 1)]
    )
    return pd.Series(
        [least, *between, most], index=namesakes[feature].sort_values(kind="stable").index
    )
