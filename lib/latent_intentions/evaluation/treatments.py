"""Do types and intentions differ between treatments?"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from latent_intentions.core.fit import Fit
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.motives.fit import MotiveFit
from latent_intentions.intentions.paths import path_summary
from latent_intentions.panel.history import history_of
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.stats.permutation import Contrast, permutation_test

Rates = dict[str, tuple[pd.Series, pd.Series]]

LEVEL = 0.05
MAX_TREATMENTS = 20
MEAN = "Mean contribution"
_RAREST = 0.01
_CONTROL_WORDS = {"control", "baseline", "base", "standard", "no", "none", "without"}


def compare_treatments(
    panel: pd.DataFrame,
    typology: Fit,
    fit: Fit | None = None,
    *more: Fit,
    control: str | None = None,
    strata: str | None = None,
    n_permutations: int = 1999,
    seed: int = 0,
) -> dict[str, Contrast]:
    """Compare each treatment with the control: contributions, types, intentions and switching.

    Args:
        panel: The decisions, with a `treatment` column.
        typology: Any fit that has `labels`, made on this whole panel. Types are compared by their
            shares of people, and intentions by their shares of decisions and by switching. Motives
            add the share of Switchers.
        fit: Another such fit.
        *more: Any others. No fit may read the treatment: relabelling units then leaves each as it
            is, and the tests hold however well the models describe people.
        control: The treatment to compare with; by default, one whose name suggests it.
        strata: A column within whose values treatments were assigned.
        n_permutations: The relabellings behind each p-value.
        seed: Fixes them, and the resamples behind the intervals.

    Returns:
        A `Contrast` for each treatment but the control. Its `table` has a row an outcome, and
        `p_adjusted` allows for every outcome and every treatment (Westfall and Young 1993).
        Switches and Switchers count as none if they are under 1% in the whole panel.

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(40, types=["free rider", "cooperator"], lengths=[6])
    >>> panel["treatment"] = (panel["unit"].rank(method="dense") % 2).map({0: "base", 1: "sham"})
    >>> fits = li.cluster_players(panel, 2), li.fit_intentions(panel)
    >>> compare_treatments(panel, *fits)["sham"].treated_units
    5
    """
    panel = ensure_panel(panel)
    names = sorted(panel["treatment"].unique())
    if not 2 <= len(names) <= MAX_TREATMENTS:
        raise ValueError(f"The panel has {len(names)} treatments; give 2 to {MAX_TREATMENTS}.")
    control = control_among(names) if control is None else str(control)
    if control not in names:
        raise ValueError(f"There is no treatment {control!r}. Choose from: {', '.join(names)}.")
    if panel.groupby("participant")["treatment"].nunique().max() > 1:
        raise ValueError("A participant has two treatments. Make them two, with one `person`.")

    totals, counts = treatment_outcomes(panel, [typology, *filter(None, [fit]), *more])
    history = history_of(panel)
    people = history.panel.iloc[history.bounds[:-1]].set_index("participant")
    totals, counts = totals.loc[people.index], counts.loc[people.index]
    people["stratum"] = pd.factorize(people[strata])[0] if strata else 0
    contrasts = {}
    for name in (name for name in names if name != control):
        rows = people["treatment"].isin([control, name])
        contrast = permutation_test(
            totals[rows],
            counts[rows],
            people.loc[rows, "treatment"] == name,
            history.units[rows],
            strata=people.loc[rows, "stratum"],
            n_permutations=n_permutations,
            seed=seed,
        )
        n_tests = len(names) - 1
        adjusted = (contrast.table["p_adjusted"] * n_tests).clip(upper=1)
        contrasts[name] = replace(
            contrast,
            table=contrast.table.assign(p_adjusted=adjusted),
            smallest_p=min(contrast.smallest_p * n_tests, 1.0),
        )
    return contrasts


def control_among(names: Iterable[str]) -> str:
    """The treatment whose name suggests a control, or else the first in alphabetical order.

    >>> control_among(["chat", "No chat"])
    'No chat'
    """
    return min(names, key=lambda name: (_CONTROL_WORDS.isdisjoint(name.lower().split()[:1]), name))


def treatment_outcomes(
    panel: pd.DataFrame, fits: Sequence[Fit]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each participant (row) and outcome (column), a total and what it is out of."""
    shares = panel.groupby("participant")["share"]
    rates = {MEAN: (shares.sum(), shares.size())}
    for position, fit in enumerate(fits, start=1):
        if isinstance(fit, IntentionFit):
            found = _intention_rates(panel, fit)
        else:
            found = _type_rates(panel, fit)
        suffix = "" if rates.keys().isdisjoint(found) else f" (fit {position})"
        rates |= {name + suffix: pair for name, pair in found.items()}
    totals = pd.DataFrame({name: total for name, (total, _) in rates.items()}, dtype=float)
    counts = pd.DataFrame({name: count for name, (_, count) in rates.items()}, dtype=float)
    return totals, counts


def _type_rates(panel: pd.DataFrame, fit: Fit) -> Rates:
    if not isinstance(getattr(fit, "labels", None), pd.Series):
        raise ValueError(f"A {type(fit).__name__} has no `labels`: a Series, by participant.")
    people = pd.Index(panel["participant"].unique()).sort_values()
    types = _of_everybody(getattr(fit, "types", fit.labels), people)
    # In the order of the labels, which is that of mean contribution in most fits.
    names = types.groupby(fit.labels.rename(index=str)).first()
    everybody = pd.Series(1, people)
    if len(names) < 2:
        return {}
    return {f"Type: {name}": (types == name, everybody) for name in names}


def _intention_rates(panel: pd.DataFrame, fit: IntentionFit) -> Rates:
    if fit.k == 1:
        return {}
    decoding = fit.decode(panel)
    held = pd.DataFrame(decoding.posterior).groupby(panel["participant"].to_numpy())
    rates = {f"Intention {name}": (held[k].sum(), held.size()) for k, name in enumerate(fit.names)}
    paths = path_summary(panel, decoding)
    switches = {
        "All switches": paths["up"] + paths["down"],
        "Switches up": paths["up"],
        "Switches down": paths["down"],
    }
    for name, expected in switches.items():
        rates[name] = _expected_rate(expected, paths["transitions"])
    if isinstance(fit, MotiveFit):
        switcher = _of_everybody(fit.people["switcher"], paths.index)
        rates["Switchers"] = _expected_rate(switcher, pd.Series(1, paths.index))
    return rates


def _expected_rate(expected: pd.Series, chances: pd.Series) -> tuple[pd.Series, pd.Series]:
    # Less than this is the model's doubt and not events, and a t statistic would magnify it.
    least = max(1, _RAREST * chances.sum())
    return expected if expected.sum() >= least else 0 * expected, chances


def _of_everybody(values: pd.Series, people: pd.Index) -> pd.Series:
    values = values.rename(index=str).reindex(people)
    if values.isna().any():
        raise ValueError(
            f"The fit has no label for participant {values.isna().idxmax()}. Fit it to this panel."
        )
    return values
