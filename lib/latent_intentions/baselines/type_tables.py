"""A predictor made from the DTW types, which by themselves only describe."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latent_intentions.baselines.openings import fit_openings, opening_levels
from latent_intentions.clustering.recipe import AUTHORS_K
from latent_intentions.clustering.typology import Typology, cluster_players
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.panel.history import History, history_of
from latent_intentions.stats.scores import mean_log_score


@dataclass(frozen=True, eq=False)
class TypeTables:
    """What each type does in each state (states x types x levels).

    The state is the level of the others' last mean, with one more for when it was not seen.
    """

    typology: Typology
    tables: Floats
    grid: Grid

    @property
    def n_parameters(self) -> int:
        """The tables' free entries. The stored series that assign a type are not counted."""
        return self.tables[..., 1:].size

    def predict(self, panel: pd.DataFrame) -> Floats:
        """Level probabilities for each row, with the type assigned from earlier rounds alone."""
        history = history_of(panel)
        beliefs = self.typology.probabilities_so_far(history.panel).to_numpy()
        tables = self.tables[_states(history, self.grid)]
        levels = opening_levels(tables, self.grid.feasible(history.panel))
        return history.as_given(np.einsum("nk,nkl->nl", beliefs, levels))

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.grid)


def fit_type_tables(panel: pd.DataFrame, *, grid: Grid = FIVE_LEVELS, seed: int = 0) -> TypeTables:
    """Find six DTW types, as Hausladen et al. do, and learn how each responds to the others.

    Where six cannot be told apart, the number is chosen by `cluster_players`.

    >>> import latent_intentions as li
    >>> fit_type_tables(li.simulate_panel(40, lengths=[10])).tables.shape
    (6, 6, 5)
    """
    history = history_of(panel)
    try:
        typology = cluster_players(history.panel, AUTHORS_K, seed=seed)
    except ValueError:
        typology = cluster_players(history.panel, seed=seed)
    beliefs = typology.probabilities_so_far(history.panel).to_numpy()
    levels, feasible = grid.level_of(history.column("share")), grid.feasible(history.panel)
    in_state = _states(history, grid) == np.arange(len(grid) + 1)[:, None]
    tables = [fit_openings(levels[rows], feasible[rows], beliefs[rows]) for rows in in_state]
    return TypeTables(typology, np.array(tables), grid)


def _states(history: History, grid: Grid) -> Indices:
    seen = history.others
    return np.where(np.isnan(seen), len(grid), grid.level_of(np.nan_to_num(seen)))
