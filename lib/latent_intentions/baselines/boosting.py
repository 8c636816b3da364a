"""Gradient-boosted trees on a summary of the whole history."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

from latent_intentions.baselines.past import Past, past_of
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.core.threads import one_thread
from latent_intentions.stats.scores import mean_log_score

_TREES = {
    "learning_rate": 0.15,
    "max_iter": 400,
    "max_leaf_nodes": 16,
    "min_samples_leaf": 40,
    "l2_regularization": 20.0,
    "max_features": 0.3,
    "max_bins": 63,
    "n_iter_no_change": 15,
}


@dataclass(frozen=True)
class BoostingFit:
    """Trees that say, of each level on offer, how likely it is to be the one chosen."""

    trees: HistGradientBoostingClassifier
    grid: Grid

    @property
    def n_parameters(self) -> int:
        """The number of leaves."""
        return int(sum(tree.get_n_leaf_nodes() for (tree,) in self.trees._predictors))

    def predict(self, panel: pd.DataFrame) -> Floats:
        """One-step-ahead probabilities of the levels, a row for each of the panel's."""
        past = past_of(panel, self.grid)
        weights = np.zeros(past.feasible.shape)
        with one_thread():
            weights[past.feasible] = self.trees.predict_proba(_offers(past)[0])[:, 1]
        return past.history.as_given(weights / weights.sum(axis=1, keepdims=True))

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.grid)


def fit_boosting(panel: pd.DataFrame, *, seed: int = 0, grid: Grid = FIVE_LEVELS) -> BoostingFit:
    """Grow trees until they stop helping on a part of the panel's own units.

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(40, lengths=[10])
    >>> fit_boosting(panel).predict(panel).shape
    (400, 5)
    """
    past = past_of(panel, grid)
    offers, decision, level = _offers(past)
    taken, tuning = past.chosen[decision] == level, past.tuning_rows(seed)[decision]
    trees = HistGradientBoostingClassifier(**_TREES, early_stopping=True, random_state=seed)
    with one_thread():
        trees.fit(offers[~tuning], taken[~tuning], X_val=offers[tuning], y_val=taken[tuning])
    return BoostingFit(trees, grid)


def _offers(past: Past) -> tuple[Floats, Indices, Indices]:
    """A row for each feasible level of each decision, so that the levels share what is learnt."""
    decision, level = np.nonzero(past.feasible)
    n_feasible = past.feasible.sum(axis=1)[decision]
    features = np.column_stack(
        [level, n_feasible, past.by_level[decision, level], past.general[decision]]
    )
    # Every feature lies above -2, which so marks what was never seen.
    return np.nan_to_num(features, nan=-2.0), decision, level
