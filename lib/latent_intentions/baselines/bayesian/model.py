"""A population of logit types, each with its own polynomial value of a contribution."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from latent_intentions.baselines.censored import Menu
from latent_intentions.baselines.fixed_types import mix_types
from latent_intentions.baselines.openings import draw_openings
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.economy.engine import Situation
from latent_intentions.panel.history import History, time_left

TERMS = ("c", "c²", "c × others", "c × time left", "c × own last")
PRIOR_SD = 10.0
# Rounding leaves few distinct situations, and the likelihood's cost grows with their number.
_OTHERS_STEP, _TIME_STEP = 0.05, 0.1


def situations(others: ArrayLike, left: ArrayLike, own: ArrayLike, grid: Grid) -> Floats:
    """What a choice responds to, as rows x 3: the others' last share, time left, own last level."""
    others = np.rint(np.nan_to_num(others) / _OTHERS_STEP) * _OTHERS_STEP
    left = np.rint(np.divide(left, _TIME_STEP)) * _TIME_STEP
    own = grid.values[grid.level_of(np.nan_to_num(own))]
    return np.column_stack(np.broadcast_arrays(others, left, own))


def terms(situation: Floats, grid: Grid) -> Floats:
    """The polynomial's `TERMS` for each level, rows x levels x terms."""
    level = np.broadcast_to(grid.values[:, None], (len(situation), len(grid), 1))
    return np.concatenate([level, level**2, level * situation[:, None]], axis=2)


def choice_probabilities(design: Floats, feasible: NDArray[np.bool_], theta: Floats) -> Floats:
    """Rows x types x levels."""
    values = (design @ theta.T).transpose(0, 2, 1)
    return softmax(np.where(feasible[:, None], values, -np.inf), axis=2)


@dataclass(frozen=True, eq=False)
class LogitTypes:
    """Each type's weights `theta[k]` on the `TERMS`, its share, and its table for round 1."""

    theta: Floats
    shares: Floats
    openings: Floats
    grid: Grid = FIVE_LEVELS

    def forecast(self, history: History) -> Floats:
        """Level probabilities for each row, with the type inferred from earlier rounds alone."""
        seen = situations(history.others, history.time_left, history.own, self.grid)
        feasible = self.grid.feasible(history.panel)
        levels = choice_probabilities(terms(seen, self.grid), feasible, self.theta)
        return mix_types(self, history, ~np.isnan(history.others), levels)

    def responses(self) -> pd.DataFrame:
        """Each type's mean share midway through a game, by `own` and the `others`' last share."""
        last = pd.MultiIndex.from_product([[0, 1], np.linspace(0, 1, 21)], names=["own", "others"])
        own, others = last.to_frame().to_numpy().T
        design = terms(situations(others, 0.5, own, self.grid), self.grid)
        every_level = np.ones(design.shape[:2], dtype=bool)
        chances = choice_probabilities(design, every_level, self.theta)
        return pd.DataFrame(chances @ self.grid.values, last)

    def agents(self, n_people: int, rng: np.random.Generator) -> "LogitAgents":
        """Draw people for the engine."""
        return LogitAgents(self, rng.choice(len(self.shares), n_people, p=self.shares))


@dataclass(frozen=True)
class LogitAgents:
    """People of the given types."""

    model: LogitTypes
    types: Indices

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        game, grid = situation.game, self.model.grid
        if situation.round == 1:
            return draw_openings(self.model.openings, self.types, game, grid, rng)
        menu = Menu.of(game.choice_step, game.endowment)
        left = time_left(situation.round, game.rounds_left(situation.round))
        design = terms(situations(situation.others, left, situation.own, grid), grid)
        every_type = choice_probabilities(design, menu.uniform_levels(grid) > 0, self.model.theta)
        levels = draw_rows(every_type[np.arange(len(self.types)), self.types], rng)
        return menu.draw_within(levels, grid, rng)

    def hidden(self) -> dict[str, NDArray]:
        return {"true_type": self.types}


def planted_types(shares: ArrayLike = (0.30, 0.46, 0.24)) -> LogitTypes:
    """A known population: low givers, conditional cooperators and the confused."""
    theta = np.array([[-6.0, 0, 0, 2, 0], [0, -8, 12, 1, 3], [0, 0, 0, 0, 0]])
    return LogitTypes(theta, np.asarray(shares, dtype=float), np.full((3, 5), 0.2))
