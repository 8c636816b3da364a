"""Fitted intentions in words."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.names import RULES
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.core.arrays import Floats
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.paths import path_summary
from latent_intentions.stats.bootstrap import interval_from_draws, resample_weights
from latent_intentions.stats.estimate import Estimate


def describe_drift(panel: pd.DataFrame, posterior: Floats, names: Sequence[str]) -> str:
    """Which intention gains most, and which loses most, between the first round and the last."""
    first, last = (posterior[panel["round"] == t].mean(axis=0) for t in (1, panel["n_rounds"]))
    up, down = (last - first).argmax(), (last - first).argmin()
    return (
        f"From the first round to the last, “{names[up]}” goes from {first[up]:.0%} of people to "
        f"{last[up]:.0%}, and “{names[down]}” from {first[down]:.0%} to {last[down]:.0%}."
    )


KINDS = ("free rider", "frequent switcher", "consistent cooperator")
# Fewer units than this can agree by chance, and then give a falsely narrow interval.
_FEWEST_UNITS = 5


def describe_people(panel: pd.DataFrame, fit: IntentionFit, threshold: float = 0.5) -> pd.DataFrame:
    """`paths.path_summary`, with each person's design, `mean` share, `switches` and kinds.

    A column for each of `KINDS` says whether the person meets the rule that names such a cluster.
    """
    play = trajectories(panel)
    features = person_features(play)
    people = play.people.join(path_summary(panel, fit.decode(panel), threshold))
    kinds = {kind: RULES[kind][1](features) for kind in KINDS}
    return people.assign(mean=features["mean"], switches=people["up"] + people["down"], **kinds)


def switch_rate(people: pd.DataFrame, column: str = "switches") -> Estimate | None:
    """Expected switches per transition."""
    rate = from_totals(np.divide, people["unit"], people[column], people["transitions"])
    return rate and rate.clipped(0, 1)


def from_totals(function: Callable, units: pd.Series, *columns: pd.Series) -> Estimate | None:
    """A function of the columns' totals, with an interval from redrawing the units."""
    if units.empty:
        return None
    totals = pd.DataFrame(np.column_stack(columns).astype(float)).groupby(units.to_numpy()).sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(function(*totals.sum().to_numpy()))
        draws = function(*(resample_weights(totals.index) @ totals.to_numpy()).T)
    if not np.isfinite(value):
        return None
    if len(totals) < _FEWEST_UNITS:
        return Estimate(value, -np.inf, np.inf)
    return interval_from_draws(value, draws, units)
