"""The one loop over folds: learn on some units, and try the result on the others."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.core.parallel import map_tasks
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.stats.folds import Fold, split_units
from latent_intentions.stats.scores import log_scores

Name = TypeVar("Name")
Result = TypeVar("Result")


def map_folds(
    trials: Mapping[Name, Callable[[Fold], Result]], folds: Sequence[Fold]
) -> dict[Name, list[Result]]:
    """Run every trial on every fold, in parallel. Each trial gets a list, in the folds' order."""
    tasks = [partial(trial, fold) for trial in trials.values() for fold in folds]
    results = iter(map_tasks(lambda task: task(), tasks, label="folds"))
    return {name: [next(results) for _ in folds] for name in trials}


def join_folds(parts: Sequence[NDArray], folds: Sequence[Fold]) -> NDArray:
    """Put each fold's values, one for each of its test rows, back in the order of all the rows."""
    rows = np.concatenate([np.flatnonzero(fold.test) for fold in folds])
    return np.concatenate(parts)[np.argsort(rows)]


def out_of_fold(trial: Callable[[Fold], NDArray], folds: Sequence[Fold]) -> NDArray:
    """A value for each row, from the fold in which it was a test row.

    >>> panel = pd.DataFrame({"participant": list("abc"), "unit": list("abc"), "share": [0, 1, 5]})
    >>> def mean_of_the_rest(fold):
    ...     return np.full(fold.test.sum(), panel["share"][fold.train].mean())
    >>> out_of_fold(mean_of_the_rest, split_units(panel, 3)).tolist()
    [3.0, 2.5, 0.5]
    """
    return join_folds(map_tasks(trial, folds, label="folds"), folds)


def cross_validate(
    fit: Callable[[pd.DataFrame], Any],
    panel: pd.DataFrame,
    *,
    n_folds: int = 5,
    seed: int = 0,
    grid: Grid = FIVE_LEVELS,
) -> Floats:
    """Each row's one-step-ahead log-probability, under a `fit` that never saw its unit."""
    panel = ensure_panel(panel)

    def score(fold: Fold) -> Floats:
        training, test = panel[fold.train], panel[fold.test]
        return log_scores(fit(training).predict(test), test, grid)

    return out_of_fold(score, split_units(panel, n_folds, seed))
