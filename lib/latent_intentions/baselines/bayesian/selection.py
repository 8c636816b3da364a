"""The number of types, chosen on held-out units."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.baselines.bayesian.density import Choices, evaluate, unpack
from latent_intentions.baselines.bayesian.modes import find_modes
from latent_intentions.core.arrays import Floats
from latent_intentions.core.parallel import map_tasks
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.folds import unit_folds

_FOLDS, _STARTS_IN_A_FOLD = 3, 2


def held_out_scores(choices: Choices, units: NDArray, max_types: int, seed: int) -> pd.DataFrame:
    """Each person's log-likelihood (rows) by number of types, at the peak for the other folds."""
    folds = unit_folds(pd.DataFrame({"unit": units}), _FOLDS, seed)
    tasks = [(k, fold) for k in range(1, max_types + 1) for fold in range(_FOLDS)]
    scores = map_tasks(partial(_score_fold, choices, folds, seed), tasks, label="folds")
    by_count = np.reshape(scores, (max_types, _FOLDS, -1)).sum(axis=1)
    return pd.DataFrame(by_count.T, columns=pd.RangeIndex(1, max_types + 1, name="types"))


def fewest_types(scores: pd.DataFrame, units: NDArray) -> int:
    """The fewest types whose score is within one standard error of the best."""
    best = scores[scores.sum().idxmax()]
    gaps = {count: clustered_mean(best - column, units) for count, column in scores.items()}
    return min(count for count, gap in gaps.items() if gap.value <= gap.standard_error)


def _score_fold(choices: Choices, folds: NDArray, seed: int, task: tuple[int, int]) -> Floats:
    n_types, fold = task
    modes = find_modes(choices, n_types, _STARTS_IN_A_FOLD, seed, (folds != fold).astype(float))
    return evaluate(choices, *unpack(modes.point, n_types))[0] * (folds == fold)
