"""The models that are compared, each as a function from training data to a fit.

Whatever an entrant has to choose, it chooses on the training data that it is given.
"""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import pandas as pd

from latent_intentions.baselines.bayesian.fit import fit_best_mode
from latent_intentions.baselines.boosting import fit_boosting
from latent_intentions.baselines.classo import fit_classo
from latent_intentions.baselines.mixture import fit_mixture
from latent_intentions.baselines.naive import fit_frequencies, fit_last_choice
from latent_intentions.baselines.type_tables import fit_type_tables
from latent_intentions.core.arrays import Floats
from latent_intentions.intentions.fitting import Reference, fit_intentions
from latent_intentions.stats.folds import split_units
from latent_intentions.stats.scores import mean_log_score

FREQUENCIES, LAST_CHOICE = "Overall frequencies", "Own last choice"
MIXTURE, BAYESIAN, CLASSO, DTW = "Finite mixture", "Bayesian types", "C-Lasso", "DTW types"
PUBLISHED, FIXED, HIQL = "Published HIQL", "HIQL without switching", "Default HIQL"
FORECASTER = "HIQL forecaster"
BOOSTING, GRU = "Gradient boosting", "GRU"
BASELINES = (MIXTURE, BAYESIAN, CLASSO)
BLACK_BOXES = (BOOSTING, GRU)

_SMALL_COUNTS = (1, 2, 3, 4)
_STARTS = 4


class Predictor(Protocol):
    """A fit that gives each row's probabilities of the five levels, from earlier rounds alone."""

    @property
    def n_parameters(self) -> float: ...

    def predict(self, panel: pd.DataFrame) -> Floats: ...


Entrant = Callable[..., Predictor]


def _unseeded(fit: Entrant, panel: pd.DataFrame, *, seed: int) -> Predictor:
    return fit(panel)


def _forecaster(panel: pd.DataFrame, *, seed: int, most: int = 6) -> Predictor:
    """Fit with the number of intentions that best predicts a third of the units."""
    fit = partial(fit_intentions, form="features", seed=seed)
    fold = split_units(panel, 3, seed)[0]
    training, test = panel[fold.train], panel[fold.test]

    def held_out_score(count: int) -> float:
        return mean_log_score(fit(training, count, n_starts=1).predict(test), test)

    limit = min(most, training["participant"].nunique())
    counts = [count for count in sorted({*_SMALL_COUNTS, most}) if count <= limit]
    return fit(panel, max(counts, key=held_out_score), n_starts=_STARTS)


def _recurrent(panel: pd.DataFrame, *, seed: int) -> Predictor:
    # Imported on use, so that the other entrants need no torch.
    from latent_intentions.baselines.recurrent import fit_recurrent

    return fit_recurrent(panel, seed=seed)


ENTRANTS: dict[str, Entrant] = {
    FREQUENCIES: partial(_unseeded, fit_frequencies),
    LAST_CHOICE: partial(_unseeded, fit_last_choice),
    MIXTURE: fit_mixture,
    BAYESIAN: fit_best_mode,
    CLASSO: fit_classo,
    DTW: fit_type_tables,
    PUBLISHED: partial(fit_intentions, n_intentions=2, form="published"),
    FIXED: partial(fit_intentions, switching="none", reference=None),
    HIQL: partial(fit_intentions, reference=None),
    FORECASTER: _forecaster,
    BOOSTING: fit_boosting,
    GRU: _recurrent,
}


def entrant(name: str, max_intentions: int, reference: Reference = None) -> Entrant:
    """One of the `ENTRANTS`.

    The forecaster chooses no more intentions than `max_intentions`. The motives start from the
    `reference`, which must not have seen the rows that they will be scored on.
    """
    if max_intentions < 1:
        raise ValueError(f"max_intentions must be at least 1, not {max_intentions}.")
    if name == FORECASTER:
        return partial(ENTRANTS[name], most=max_intentions)
    if name in (FIXED, HIQL):
        return partial(ENTRANTS[name], reference=reference)
    return ENTRANTS[name]
