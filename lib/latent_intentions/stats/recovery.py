"""How well one description of people recovers labels that come from elsewhere."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from latent_intentions.core.parallel import map_tasks
from latent_intentions.stats.bootstrap import resample_weights
from latent_intentions.stats.estimate import Estimate, critical_value
from latent_intentions.stats.folds import unit_folds

_FOLDS = 5


def matched_share(found: ArrayLike, truth: ArrayLike) -> float:
    """The share of people in the right group, under the best one-to-one pairing of the groups.

    >>> matched_share([1, 1, 0, 0], ["a", "a", "b", "a"])
    0.75
    """
    counts = pd.crosstab(np.asarray(found), np.asarray(truth)).to_numpy()
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def balanced_recovery(
    description: pd.Series | pd.DataFrame,
    labels: pd.Series,
    units: pd.Series,
    *,
    refits: int = 60,
    seed: int = 0,
) -> Estimate:
    """The share of each label's people who are recognised from `description`, averaged over labels.

    All three are indexed by participant. A Series describes people by a type, and a DataFrame by
    numbers. A logistic regression learns the labels on other units, so a finer description gains
    nothing by being finer. Guessing scores one over the number of labels.

    The regression is learnt afresh on each of `refits` resamples of units. Resampling its guesses
    alone would give too narrow an interval, because each fold trains the others.
    """
    labels = labels[labels.index.isin(description.dropna().index)]
    units, description = units.loc[labels.index], description.loc[labels.index]
    if labels.nunique() < 2 or units.groupby(labels).nunique().min() < _FOLDS:
        return Estimate(np.nan, -np.inf, np.inf)
    if isinstance(description, pd.Series):
        description = pd.get_dummies(description)
    x, y = scale(description.to_numpy(dtype=float)), pd.factorize(labels, sort=True)[0]
    score = partial(_held_out_accuracy, x, y, unit_folds(units.to_frame("unit"), _FOLDS, seed))
    value = score(np.ones(len(y)))
    draws = map_tasks(score, resample_weights(units, refits, seed), label="recovery")
    error = float(pd.Series(draws).std())
    margin = error * critical_value(units.value_counts().to_numpy())
    return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0), error)


def _held_out_accuracy(x: NDArray, y: NDArray, folds: NDArray, weights: NDArray) -> float:
    right = np.zeros(len(y))
    for fold in range(_FOLDS):
        held_out, training = folds == fold, (folds != fold) & (weights > 0)
        totals = np.bincount(y[training], weights[training])
        if np.count_nonzero(totals) > 1:
            balanced = weights[training] * totals.mean() / totals[y[training]]
            model = LogisticRegression(max_iter=1000).fit(x[training], y[training], balanced)
            right[held_out] = model.predict(x[held_out]) == y[held_out]
    with np.errstate(invalid="ignore"):
        return float(np.mean(np.bincount(y, weights * right) / np.bincount(y, weights)))
