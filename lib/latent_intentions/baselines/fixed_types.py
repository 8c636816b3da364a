"""Prediction for people who keep one type, which their earlier rounds gradually reveal."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from latent_intentions.baselines.openings import opening_levels
from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import Grid
from latent_intentions.panel.history import History


class Types(Protocol):
    """Each type's share of people, and its table of levels where no round comes before."""

    @property
    def shares(self) -> Floats: ...

    @property
    def openings(self) -> Floats: ...

    @property
    def grid(self) -> Grid: ...


def mix_types(
    types: Types, history: History, follows: NDArray, levels: Floats, chosen: Floats | None = None
) -> Floats:
    """Average the types' `levels` (rows x types x levels) by Bayes' rule, in the panel's order.

    Rows outside `follows` take the opening tables. `chosen` (rows x types) is the probability of
    each actual choice, for a model that sees more of it than its level.
    """
    follows, grid = follows[:, None], types.grid
    openings = opening_levels(types.openings, grid.feasible(history.panel))
    levels = np.where(follows[:, :, None], levels, openings)
    of_level = levels[np.arange(len(levels)), :, grid.level_of(history.column("share"))]
    chosen = of_level if chosen is None else np.where(follows, chosen, of_level)
    log_likelihoods = history.sum_before(np.log(chosen + 1e-300))
    with np.errstate(divide="ignore"):
        beliefs = softmax(np.log(types.shares) + log_likelihoods, axis=1)
    return history.as_given(np.einsum("nk,nkl->nl", beliefs, levels))
