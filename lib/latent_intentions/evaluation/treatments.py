"""Do types and intentions differ between treatments?"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from latent_intentions.clustering.typology import Typology
from latent_intentions.core.parallel import map_tasks
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.paths import path_summary
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.permutation import Contrast, permutation_test

LEVEL = 0.05
MAX_TREATMENTS = 20
MEAN = "Mean contribution"
_CONTROL_WORDS = {"control", "baseline", "base", "standard", "no", "none", "without"}


def compare_treatments(
    panel: pd.DataFrame,
    typology: Typology,
    fit: IntentionFit,
    *,
    control: str | None = None,
    strata: str | None = None,
    n_permutations: int = 1999,
    seed: int = 0,
) -> dict[str, Contrast]:
    """Compare each treatment with the control: contributions, types, intentions and switching.

    Fit `typology` and `fit` on this whole panel. Neither reads the treatment, so relabelling
    units leaves them as they are, and the tests hold however well the models describe people.
    `strata` names a column within whose values treatments were assigned. `p_adjusted` allows for
    every outcome and every treatment.

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(40, types=["free rider", "cooperator"], lengths=[6])
    >>> panel["treatment"] = (panel["unit"].rank(method="dense") % 2).map({0: "base", 1: "sham"})
    >>> fits = li.cluster_players(panel, 2), li.fit_intentions(panel, 2, n_starts=1)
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

    totals, counts = _outcomes(panel, typology, fit)
    people = panel.drop_duplicates("participant").set_index("participant").loc[totals.index]
    contrasts = {}
    for name in (name for name in names if name != control):
        rows = people["treatment"].isin([control, name])
        contrast = permutation_test(
            totals[rows],
            counts[rows],
            people.loc[rows, "treatment"] == name,
            people.loc[rows, "unit"],
            strata=people.loc[rows, strata] if strata else None,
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


def _outcomes(
    panel: pd.DataFrame, typology: Typology, fit: IntentionFit
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each participant and outcome, a total and what it is out of."""
    shares = panel.groupby("participant")["share"]
    decisions = shares.size()
    rates = {MEAN: (shares.sum(), decisions)}
    for name in typology.names if typology.k > 1 else []:
        rates[f"Type: {name}"] = (typology.types == name, decisions * 0 + 1)
    if fit.n_intentions > 1:
        decoding = fit.decode(panel)
        held = pd.DataFrame(decoding.posterior).groupby(panel["participant"].to_numpy()).sum()
        for position, name in enumerate(fit.names):
            rates[f"Intention {name}"] = (held[position], decisions)
        paths = path_summary(panel, decoding)
        switches = {
            "All switches": paths["up"] + paths["down"],
            "Switches up": paths["up"],
            "Switches down": paths["down"],
        }
        for name, expected in switches.items():
            # Under one switch in all is rounding, which a t statistic would magnify.
            rates[name] = (expected * (expected.sum() >= 1), paths["transitions"])
    totals, counts = (
        pd.DataFrame(
            {name: pair[part] for name, pair in rates.items()}, decisions.index, dtype=float
        )
        for part in (0, 1)
    )
    return totals, counts


def sham_rejections(
    panel: pd.DataFrame,
    typology: Typology,
    fit: IntentionFit,
    *,
    relabel: str = "unit",
    n_splits: int = 200,
    seed: int = 0,
) -> Estimate:
    """How often the adjusted test finds a difference between random halves of the units.

    `relabel` is the column whose values the test takes to be independent.
    """
    totals, counts = _outcomes(panel, typology, fit)
    people = (
        panel.drop_duplicates("participant").set_index("participant", drop=False).loc[totals.index]
    )
    unit = pd.factorize(people["unit"], sort=True)[0]

    def rejects(split: int) -> bool:
        rng = np.random.default_rng([seed, split])
        treated = rng.permutation(unit.max() + 1)[unit] % 2
        test = permutation_test(
            totals,
            counts,
            treated,
            people[relabel],
            n_permutations=199,
            seed=int(rng.integers(2**32)),
        )
        return test.table["p_adjusted"].min() <= LEVEL

    return clustered_share(
        map_tasks(rejects, range(n_splits), label="sham splits"), range(n_splits)
    )
