"""All models on the same folds, the same levels and the same information."""

import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats
from latent_intentions.core.extras import require
from latent_intentions.evaluation.entrants import ENTRANTS, GRU, LAST_CHOICE, Entrant, entrant
from latent_intentions.evaluation.forecasts import Forecasts
from latent_intentions.evaluation.own_models import fit_own_model
from latent_intentions.intentions.fitting import Reference, unseen_reference
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.stats.cross_validation import join_folds, map_folds
from latent_intentions.stats.folds import Fold, split_units

Models = Mapping[str, Callable] | Iterable[str | Mapping[str, Callable]]

_FEWEST_PEOPLE = 6


def compare_models(
    panel: pd.DataFrame,
    *,
    seed: int = 0,
    n_folds: int = 3,
    models: Models | None = None,
    left_out: str | None = None,
    max_intentions: int = 6,
) -> pd.DataFrame:
    """Score every model on units that it never saw, one step ahead, on the five levels.

    "Default HIQL" is the three motives. It starts from the library's reference, unless that was
    fitted to any unit of this panel.

    Args:
        panel: A row a decision, in any order.
        seed: Fixes the folds and every fit.
        n_folds: The number of folds of whole units; fewer if there are fewer units.
        models: Who takes part, beside "Own last choice"; by default all the names in
            `evaluation.entrants.ENTRANTS`. Give a list of those names, a dict of your own models,
            or both, as in `["C-Lasso", {"mine": fit_mine}]`. Your function takes the training
            panel, and `seed` if it has that argument. It returns anything whose `.predict(panel)`
            gives rows x 5 probabilities from earlier rounds alone, which is checked, and that may
            have `n_parameters`. "GRU" needs the `torch` extra.
        left_out: A study to predict from the other studies, in place of the folds.
        max_intentions: The most intentions that the forecaster may choose. It tries 1 to 4, and
            this number.

    Returns:
        A row a model, best first. `log_score` is in nats a decision, with its `standard_error`
        clustered by unit. `behind` is the gap to the best model, with its `paired_error`.
        `completeness` runs from 0 at own last choice to 1 at the better black box, and is NaN if
        neither beats own last choice. `unexplained` is the share of people whom the model predicts
        no better than a blind guess, and `calibration_error` the mean gap between a probability
        and how often it comes true. `parameters` and `seconds` are those of one fit; only
        `seconds` can differ between two runs with one seed.

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(40, lengths=[10])
    >>> li.compare_models(panel, models=["Overall frequencies"]).index.tolist()
    ['Own last choice', 'Overall frequencies']
    """
    return forecast(
        panel,
        seed=seed,
        n_folds=n_folds,
        models=models,
        left_out=left_out,
        max_intentions=max_intentions,
    ).table()


def forecast(
    panel: pd.DataFrame,
    *,
    seed: int = 0,
    n_folds: int = 3,
    models: Models | None = None,
    left_out: str | None = None,
    max_intentions: int = 6,
) -> Forecasts:
    """The held-out predictions behind `compare_models`, which explains the arguments."""
    panel = ensure_panel(panel).reset_index(drop=True)
    entrants = _entrants(models, max_intentions, unseen_reference(panel))
    if (people := panel["participant"].nunique()) < _FEWEST_PEOPLE:
        raise ValueError(f"A comparison needs at least {_FEWEST_PEOPLE} people, not {people}.")
    folds = split_units(panel, n_folds, seed) if left_out is None else [_study(panel, left_out)]
    trials = {name: partial(_run, panel, seed, name, fit) for name, fit in entrants.items()}
    probabilities, costs = {}, {}
    for name, results in map_folds(trials, folds).items():
        predicted, parameters, seconds = zip(*results, strict=True)
        probabilities[name] = join_folds(predicted, folds)
        costs[name] = {"parameters": np.median(parameters), "seconds": np.median(seconds)}
    scored = np.any([fold.test for fold in folds], axis=0)
    return Forecasts(panel[scored], probabilities, pd.DataFrame(costs).T)


def _entrants(
    models: Models | None, max_intentions: int, reference: Reference
) -> dict[str, Entrant]:
    """The function that fits each model asked for: ours in their usual order, then the user's."""
    if models is None:
        models = ENTRANTS
    if isinstance(models, str | Mapping) or not isinstance(models, Iterable):
        models = [models]
    asked = {LAST_CHOICE: ENTRANTS[LAST_CHOICE]}
    for item in models:
        for name, function in _named_functions(item).items():
            taken = ENTRANTS | asked
            if name in taken and taken[name] is not function:
                raise ValueError(f"There is already a model {name!r}. Give yours another name.")
            asked[name] = function
    if GRU in asked:
        require("torch")  # before the other fits, and outside their times
    ours = {name: entrant(name, max_intentions, reference) for name in ENTRANTS if name in asked}
    own = {name: partial(fit_own_model, name, asked[name]) for name in asked if name not in ours}
    return ours | own


def _named_functions(item: object) -> Mapping[str, Callable]:
    if isinstance(item, str) and item in ENTRANTS:
        return {item: ENTRANTS[item]}
    if not isinstance(item, Mapping):
        raise ValueError(
            f"There is no model {item!r}. Choose from {list(ENTRANTS)}, or give your own as "
            '{"its name": fit_function}.'
        )
    for name, function in item.items():
        if not callable(function):
            raise ValueError(
                f"Model {name!r} is a {type(function).__name__}. Give the function that fits it, "
                "because it is fitted afresh in each fold."
            )
    return item


def _study(panel: pd.DataFrame, study: str) -> Fold:
    rows = (panel["study"] == study).to_numpy()
    if rows.all() or not rows.any():
        raise ValueError(
            f"left_out is {study!r}, and the panel's studies are {sorted(set(panel['study']))}. "
            "Name one of them, and keep at least one other to learn from."
        )
    return Fold(0, rows)


def _run(
    panel: pd.DataFrame, seed: int, name: str, fit_model: Entrant, fold: Fold
) -> tuple[Floats, float, float]:
    started = time.thread_time()
    try:
        fit = fit_model(panel[fold.train], seed=seed)
    except ValueError as error:
        raise ValueError(f"{name} cannot be fitted: {error} Or omit it from `models`.") from error
    seconds = time.thread_time() - started
    return fit.predict(panel[fold.test]), fit.n_parameters, seconds
