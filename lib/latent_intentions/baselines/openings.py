"""Choices made with no previous round to go on: round 1, and the round after a gap.

Models that respond to the round before say nothing about these, so each type gets a table.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from latent_intentions.baselines.censored import Menu
from latent_intentions.core.arrays import Floats
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.levels import Grid
from latent_intentions.economy.engine import Game
from latent_intentions.panel.history import History

_PSEUDO_COUNT = 0.5
_STEPS = 50


def opening_levels(table: Floats, feasible: NDArray[np.bool_]) -> Floats:
    """Level probabilities as rows x types x levels, from a table of types x levels."""
    weights = table * feasible[:, None, :]
    return weights / weights.sum(axis=2, keepdims=True)


def fit_openings(
    levels: NDArray, feasible: NDArray[np.bool_], beliefs: Floats, repeats: ArrayLike = 1
) -> Floats:
    """The likeliest table, given `beliefs` about each chooser's type. A row stands for `repeats`.

    A level that was not on offer was not refused. Iterative scaling allows for that, and gives
    the plain frequencies when all levels were on offer.
    """
    chosen = np.eye(feasible.shape[1])[levels]
    table = np.full((beliefs.shape[1], feasible.shape[1]), 1 / feasible.shape[1])
    for _ in range(_STEPS):
        on_offer = feasible @ table.T
        weights = beliefs * table.T[levels] / on_offer
        weights *= np.reshape(repeats, (-1, 1)) / weights.sum(axis=1, keepdims=True)
        exposure = (weights / on_offer).T @ feasible + _PSEUDO_COUNT * feasible.shape[1]
        table = (weights.T @ chosen + _PSEUDO_COUNT) / exposure
        table /= table.sum(axis=1, keepdims=True)
    return table


def openings_of(history: History, follows: NDArray, memberships: Floats, grid: Grid) -> Floats:
    """The table for the decisions outside `follows`, from `memberships` (people x types)."""
    levels, feasible = grid.level_of(history.column("share")), grid.feasible(history.panel)
    return fit_openings(levels[~follows], feasible[~follows], memberships[history.person[~follows]])


def draw_openings(
    table: Floats, types: NDArray, game: Game, grid: Grid, rng: np.random.Generator
) -> Floats:
    """First-round shares for people of the given types."""
    menu = Menu.of(game.choice_step, game.endowment)
    probabilities = opening_levels(table, menu.uniform_levels(grid) > 0)[0]
    return menu.draw_within(draw_rows(probabilities[types], rng), grid, rng)
