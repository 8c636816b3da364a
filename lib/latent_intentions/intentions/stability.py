"""Statistics about time: who switches, how that depends on length, and how people adjust.

Each is a function of a panel alone, given a fit that serves as the instrument. It can therefore be
computed alike on real play and on play simulated from a rival model.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.names import RULES
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.core.arrays import Floats
from latent_intentions.core.parallel import map_tasks
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.paths import path_summary
from latent_intentions.stats.bootstrap import interval_from_draws, resample_weights
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate

KINDS = ("free rider", "frequent switcher", "consistent cooperator")
_UNCHANGED = 1e-9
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
    rate = _from_totals(np.divide, people["unit"], people[column], people["transitions"])
    return rate and rate.clipped(0, 1)


def length_slope(people: pd.DataFrame, column: str, per: str | None = None) -> Estimate | None:
    """The least-squares change in `column` (over `per`) when the game's length doubles.

    None if there is only one length, or nothing varies.

    >>> people = pd.DataFrame({"unit": range(4), "n_rounds": [5, 5, 20, 20], "mean": [0, 0, 1, 1]})
    >>> round(length_slope(people, "mean").value, 3)
    0.5
    """
    if people["n_rounds"].nunique() < 2 or people[column].nunique() < 2:
        return None
    x, y = np.log2(people["n_rounds"]), people[column].astype(float)
    w = people[per] if per else np.ones(len(people))

    def slope(w: Floats, wx: Floats, wxx: Floats, y: Floats, xy: Floats) -> Floats:
        spread = wxx / w - (wx / w) ** 2
        return (xy / w - wx * y / w**2) / np.where(spread > 1e-9, spread, np.nan)

    return _from_totals(slope, people["unit"], w, w * x, w * x * x, y, x * y)


def length_effects(people: pd.DataFrame) -> dict[str, Estimate | None]:
    """The four slopes on length that the claims concern."""
    return {
        "free riders' switching": length_slope(
            people[people["free rider"]], "switches", "transitions"
        ),
        "consistent cooperators": length_slope(people, "consistent cooperator"),
        "switching": length_slope(people, "switches", "transitions"),
        "giving": length_slope(people, "mean"),
    }


def adjustments(panel: pd.DataFrame) -> pd.DataFrame:
    """A row for each `change` of own share, with the `news` before it: the others' own change."""
    rows = panel.set_index(["participant", "round"])

    def earlier(column: str, lag: int) -> np.ndarray:
        when = pd.MultiIndex.from_arrays([panel["participant"], panel["round"] - lag])
        return rows[column].reindex(when).to_numpy()

    change = panel["share"].to_numpy() - earlier("share", 1)
    news = earlier("others_share", 1) - earlier("others_share", 2)
    return pd.DataFrame({"unit": panel["unit"].to_numpy(), "news": news, "change": change}).dropna()


def asymmetries(panel: pd.DataFrame) -> dict[str, Estimate | None]:
    """How much likelier no change is after a rise, and how much wider changes are after a fall."""
    rows = adjustments(panel).loc[lambda rows: rows["news"].abs() > _UNCHANGED]
    rose, change = rows["news"] > 0, rows["change"]
    same = change.abs() < _UNCHANGED

    def spread(n: Floats, total: Floats, squares: Floats) -> Floats:
        return np.sqrt(np.maximum(squares / n - (total / n) ** 2, 0))

    def contrast(first: pd.Series, measure: Callable, *columns: pd.Series) -> Estimate | None:
        parts = [side * column for side in (first, ~first) for column in columns]
        half = len(columns)
        return _from_totals(
            lambda *t: measure(*t[:half]) - measure(*t[half:]), rows["unit"], *parts
        )

    one = pd.Series(1.0, rows.index)
    return {
        "inertia": contrast(rose, np.divide, same * one, one),
        "variability": contrast(~rose, spread, one, change, change**2),
    }


def time_statistics(
    panel: pd.DataFrame, fit: IntentionFit, threshold: float = 0.5
) -> dict[str, Estimate | None]:
    """Every statistic of this module, with `fit` as the instrument. None is for "not measurable".

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(80, types=["free rider", "cooperator"], lengths=[10])
    >>> fit = li.fit_intentions(panel, 2, form="published")
    >>> time_statistics(panel, fit)["free riders who adopt a rival"].value
    0.0
    """
    people = describe_people(panel, fit, threshold)
    free, frequent = people[people["free rider"]], people[people["frequent switcher"]]
    adopting = clustered_share(free["rival_adopted"], free["unit"]) if len(free) else None
    return {
        "free riders who adopt a rival": adopting,
        "free riders' switch rate": switch_rate(free),
        "frequent switchers": clustered_share(people["frequent switcher"], people["unit"]),
        "frequent switchers' switch rate": switch_rate(frequent),
        "rate down": switch_rate(people, "down"),
        "rate up": switch_rate(people, "up"),
        **length_effects(people),
        **asymmetries(panel),
    }


def implied_statistics(
    rival: IntentionFit,
    panel: pd.DataFrame,
    fit: IntentionFit,
    threshold: float = 0.5,
    *,
    n_replays: int = 5,
    seed: int = 0,
) -> pd.Series:
    """The mean of `time_statistics` over panels in which `rival`'s people face the same others."""
    seeds = np.random.default_rng(seed).integers(2**32, size=n_replays).tolist()
    values = map_tasks(partial(_replayed, rival, panel, fit, threshold), seeds, label="replays")
    return pd.DataFrame(values).mean()


def _replayed(
    rival: IntentionFit, panel: pd.DataFrame, fit: IntentionFit, threshold: float, seed: int
) -> dict[str, float]:
    statistics = time_statistics(rival.replay(panel, seed), fit, threshold)
    return {name: np.nan if each is None else each.value for name, each in statistics.items()}


def _from_totals(function: Callable, units: pd.Series, *columns: pd.Series) -> Estimate | None:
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
