"""Two predictors with no theory in them, which any model of behaviour must beat."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.baselines.openings import fit_openings
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.economy.engine import Situation
from latent_intentions.panel.history import history_of
from latent_intentions.stats.scores import mean_log_score


@dataclass(frozen=True)
class NaiveFit:
    """A table of level probabilities.

    It has one row, or else a row for each own previous level and a last one for when there is
    none.
    """

    table: Floats
    grid: Grid

    @property
    def n_parameters(self) -> int:
        return len(self.table) * (len(self.grid) - 1)

    def predict(self, panel: pd.DataFrame) -> Floats:
        """One-step-ahead probabilities of the levels, a row for each of the panel's."""
        history = history_of(panel)
        rows = _table_rows(history.own, self.grid, len(self.table))
        weights = self.table[rows] * self.grid.feasible(history.panel)
        return history.as_given(weights / weights.sum(axis=1, keepdims=True))

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.grid)

    def agents(self, n_people: int, rng: np.random.Generator) -> "NaiveFit":
        """People for the engine. They are all alike and remember nothing, so the fit serves."""
        return self

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        rows = _table_rows(situation.own, self.grid, len(self.table))
        return self.grid.values[draw_rows(self.table[rows], rng)]

    def hidden(self) -> dict[str, NDArray]:
        return {}


def fit_frequencies(panel: pd.DataFrame, *, grid: Grid = FIVE_LEVELS) -> NaiveFit:
    """Predict each level by how often it is chosen overall.

    >>> import latent_intentions as li
    >>> fit_frequencies(li.simulate_panel(40)).n_parameters
    4
    """
    return _fit_table(panel, grid, n_rows=1)


def fit_last_choice(panel: pd.DataFrame, *, grid: Grid = FIVE_LEVELS) -> NaiveFit:
    """Predict each level by how often it follows the person's own previous level.

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(40)
    >>> fit_last_choice(panel).score(panel) > fit_frequencies(panel).score(panel)
    True
    """
    return _fit_table(panel, grid, n_rows=len(grid) + 1)


def _table_rows(own: NDArray, grid: Grid, n_rows: int) -> Indices:
    levels = np.where(np.isnan(own), len(grid), grid.level_of(np.nan_to_num(own)))
    return np.minimum(levels, n_rows - 1)


def _fit_table(panel: pd.DataFrame, grid: Grid, n_rows: int) -> NaiveFit:
    history = history_of(panel)
    rows = _table_rows(history.own, grid, n_rows)
    levels, feasible = grid.level_of(history.column("share")), grid.feasible(history.panel)
    alike = pd.DataFrame(np.column_stack([rows, levels, feasible])).value_counts().sort_index()
    cases = alike.index.to_frame().to_numpy()
    table = fit_openings(cases[:, 1], cases[:, 2:] > 0, np.eye(n_rows)[cases[:, 0]], alike)
    table.flags.writeable = False
    return NaiveFit(table, grid)
