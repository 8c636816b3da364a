"""The number of types, chosen on held-out units."""

from functools import partial

import numpy as np
import pandas as pd

from latent_intentions.baselines.bayesian.density import Choices, evaluate
from latent_intentions.baselines.bayesian.modes import find_modes
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.stats.cross_validation import join_folds, map_folds
from latent_intentions.stats.folds import Fold, split_units
from latent_intentions.stats.selection import choose_count

_FOLDS, _STARTS_IN_A_FOLD = 3, 2
# A type of a few people has a posterior that is mostly prior, cut off by a cliff.
_PEOPLE_A_TYPE = 40


def choose_n_types(
    choices: Choices, units: Indices, max_types: int, seed: int
) -> tuple[int, pd.Series | None]:
    """The number of types, and a person's mean held-out log-likelihood at each number tried."""
    if choices.n_people < _FOLDS:
        return 1, None
    if len(set(units)) < _FOLDS:
        units = np.arange(choices.n_people)  # too few to hold any out, so people stand in
    most = min(max_types, max(2, choices.n_people // _PEOPLE_A_TYPE))
    folds = split_units(pd.DataFrame({"unit": units}), _FOLDS, seed)
    trials = {k: partial(_held_out_scores, choices, k, seed) for k in range(1, most + 1)}
    by_count = {k: join_folds(parts, folds) for k, parts in map_folds(trials, folds).items()}
    scores = pd.DataFrame(by_count).rename_axis(columns="types")
    return int(choose_count(scores, units)["chosen"].idxmax()), scores.mean()


def _held_out_scores(choices: Choices, n_types: int, seed: int, fold: Fold) -> Floats:
    """The log-likelihood of each person in a fold, at the best mode for everybody else."""
    modes = find_modes(choices, n_types, _STARTS_IN_A_FOLD, seed, fold.train.astype(float))
    return evaluate(choices, modes.theta, modes.shares)[0][fold.test]
