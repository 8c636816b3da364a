"""Fit latent intentions to a public goods panel."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import Grid
from latent_intentions.core.messages import smooth_chain
from latent_intentions.core.progress import with_progress
from latent_intentions.core.threads import one_thread
from latent_intentions.intentions.describe import find_redundant, profile_intentions
from latent_intentions.intentions.features import columns_read
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.model import average_switching, chain_of, policies_of
from latent_intentions.intentions.motives.fit import MotiveFit, fit_motives
from latent_intentions.intentions.motives.model import Parameters
from latent_intentions.intentions.motives.reference import published_parameters, reference_has_seen
from latent_intentions.intentions.motives.rewards import MOTIVES
from latent_intentions.intentions.settings import Form, Settings, checked_count
from latent_intentions.intentions.tabular import Switching
from latent_intentions.panel.schema import ensure_panel, model_columns
from latent_intentions.stats.cross_validation import cross_validate
from latent_intentions.stats.folds import held_out_units
from latent_intentions.stats.selection import choose_count

Reference = Literal["studies"] | MotiveFit | None

MAX_INTENTIONS = 12
_SELECTION_FOLDS = 3
_SELECTION_STARTS = 4
_PATIENCE = 2
# Refits from other random starts move a held-out score by up to this, in nats a decision, which
# the standard error leaves out.
NEGLIGIBLE = 0.002


@overload
def fit_intentions(
    panel: pd.DataFrame,
    n_intentions: Literal[2, 3] | None = None,
    *,
    form: Literal["motives"] | None = None,
    reference: Reference = "studies",
    seed: int = 0,
    switching: Switching | None = None,
    discount: float | None = None,
    grid: Grid = ...,
) -> MotiveFit: ...
@overload
def fit_intentions(
    panel: pd.DataFrame,
    n_intentions: int | None = None,
    *,
    form: Form | None = None,
    reference: Reference = "studies",
    seed: int = 0,
    max_intentions: int = 6,
    **options: Any,
) -> IntentionFit: ...
def fit_intentions(
    panel: pd.DataFrame,
    n_intentions: int | None = None,
    *,
    form: Form | None = None,
    reference: Reference = "studies",
    seed: int = 0,
    max_intentions: int = 6,
    **options: Any,
) -> IntentionFit:
    """Fit hierarchical inverse Q-learning (HIQL): what people are after, round by round.

    By default the intentions are three named motives: keep, match and give.

    Args:
        panel: A row a decision, in any order.
        n_intentions: How many. With motives it is 3, or 2 for keep against give. In the other
            forms None chooses on held-out units (or people, if the panel is a single unit).
        form: "motives" is the default. "features" is the *forecaster*, whose free weights predict
            better and name nothing; a call with `features`, or with a number of intentions that
            the motives do not have, gets it, with a warning. "published" has a table of rewards
            over the others' last level, and "published with inertia" over one's own level too.
        reference: What the motives start from and are shrunk toward: their fit to the public
            "studies", a fit of your own, or None for this panel alone.
        seed: Fixes the starts and the folds of the other forms. The motives need no seed.
        max_intentions: The largest number that is tried when choosing. The search ends sooner
            if two more intentions bring no better score. At 2 it leaves two motives.
        **options: Any of the following.

    Keyword Args:
        switching: "state" lets it depend on what came before (the default, but for tables),
            "constant" does not (the default with tables), and "none" gives fixed types.
        discount: The weight of the next round: by default 0.3, and 0.9 with tables, where it
            changes the rewards and not the fit.
        features: For the forecaster, names in `intentions.features.FEATURES` (by default all) and
            functions of your own, or a mapping from name to function. A function is given a
            `StateAction`.
        grid: The contribution levels; by default `core.levels.FIVE_LEVELS`.
        n_starts: The number of random starts in the other forms; by default 10.

    Returns:
        An `IntentionFit`, which for motives is a `MotiveFit`. The method is that of Zhu et al.
        (2024).

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(80, types=["free rider", "cooperator"], lengths=[10])
    >>> fit = li.fit_intentions(panel)
    >>> fit.names, fit.posterior.shape
    (['1 keep', '2 match', '3 give'], (800, 3))
    """
    most = checked_count("max_intentions", max_intentions, MAX_INTENTIONS)
    if n_intentions is not None:
        most = n_intentions = checked_count("n_intentions", n_intentions, MAX_INTENTIONS)
    n_motives = n_intentions or min(most, max(MOTIVES))
    settings = Settings.of(form=_form(form, n_motives, options), seed=seed, **options)
    panel = ensure_panel(panel)
    if settings.form == "motives":
        with one_thread():
            return fit_motives(panel, settings, n_motives, _parameters(reference, n_motives))
    if n_intentions is not None:
        return _fit(panel, settings, n_intentions)
    return _choose_and_fit(panel, settings, most)


def held_out_scores(
    panel: pd.DataFrame, n_intentions: int | None = None, *, n_folds: int = 5, **options: Any
) -> Floats:
    """Each row's one-step-ahead log-probability, under a fit that never saw its unit.

    The `options` are those of `fit_intentions`, but the default `reference` is `unseen_reference`.
    """
    panel = ensure_panel(panel)
    options = {"reference": unseen_reference(panel), **options}
    fit = partial(fit_intentions, n_intentions=n_intentions, **options)
    folds = {name: options[name] for name in ("seed", "grid") if name in options}
    return cross_validate(fit, panel, n_folds=n_folds, **folds)


def unseen_reference(panel: pd.DataFrame) -> Reference:
    """The reference for scoring on part of this panel: none, if the shipped one has seen it."""
    return None if reference_has_seen(ensure_panel(panel)) else "studies"


def _form(form: Form | None, n_motives: int, options: dict[str, Any]) -> Form:
    if options.get("features") is not None:
        reason = "The motives have features of their own"
    elif n_motives not in MOTIVES:
        reason = f"There are 2 or 3 motives, not {n_motives}"
    else:
        return form or "motives"
    if form == "motives":
        raise ValueError(f"{reason}. Use form='features' for the forecaster.")
    if form is None:
        warnings.warn(
            f"{reason}, so this is the forecaster, whose intentions predict but are not wants. "
            "Pass form='features' to ask for it.",
            stacklevel=3,
        )
    return form or "features"


def _parameters(reference: Reference, n_motives: int) -> Parameters | None:
    if reference is None:
        return None
    if isinstance(reference, MotiveFit) and reference.k == n_motives:
        return reference.model.parameters
    if not (isinstance(reference, str) and reference == "studies"):
        raise ValueError(f"reference must be 'studies', None, or a fit of {n_motives} motives.")
    return published_parameters(MOTIVES[n_motives])


def _choose_and_fit(panel: pd.DataFrame, settings: Settings, most: int) -> IntentionFit:
    quick = replace(settings, n_starts=min(settings.n_starts, _SELECTION_STARTS))
    folds: dict[str, Any] = {"n_folds": _SELECTION_FOLDS, "seed": quick.seed, "grid": quick.grid}
    scores = pd.DataFrame()
    for k in with_progress(range(1, most + 1), "choosing how many intentions"):
        scores[k] = cross_validate(partial(_fit, settings=quick, n_intentions=k), panel, **folds)
        if k - scores.mean().idxmax() >= _PATIENCE:
            break
    selection = choose_count(scores, held_out_units(panel), NEGLIGIBLE).rename_axis("n_intentions")
    chosen = int(selection["chosen"].idxmax())
    counts = with_progress(list(scores), "fitting each number of intentions")
    fits = {k: _fit(panel, settings if k == chosen else quick, k) for k in counts}
    selection["bic"] = [fit.bic for fit in fits.values()]
    return replace(fits[chosen], selection=selection)


def _fit(panel: pd.DataFrame, settings: Settings, n_intentions: int) -> IntentionFit:
    decisions = Decisions.of(panel, settings.grid)
    run = settings.estimate(decisions, n_intentions)
    weights = smooth_chain(chain_of(run.parameters, decisions)).posterior + 1e-300
    gives = settings.grid.values[decisions.actions] @ weights / weights.sum(axis=0)
    model = run.parameters.reordered(np.argsort(gives))

    policies = policies_of(model, decisions.view, decisions.feasible)
    chain = chain_of(model, decisions, policies)
    expected = smooth_chain(chain)
    switching = average_switching(chain.switching, expected.switch_counts)
    posterior = decisions.history.as_given(expected.posterior)
    posterior.flags.writeable = switching.flags.writeable = False
    read = columns_read(settings.formulas.values(), decisions.view)
    return IntentionFit(
        model,
        settings,
        posterior,
        switching,
        profile_intentions(
            partial(policies_of, model, feasible=decisions.feasible), decisions, expected.posterior
        ),
        *find_redundant(policies, expected.posterior),
        expected.log_likelihood,
        run.stop_reason,
        run.start_objectives,
        model_columns(panel, read),
    )
