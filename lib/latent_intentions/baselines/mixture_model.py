"""Four fixed rules and a tremble: our adaptation of Bardsley and Moffatt (2007).

The reciprocator and the altruist aim at a line in the others' last mean share, and the strategist
at a line in the fraction of the game that is left. The free rider gives nothing.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from latent_intentions.baselines.censored import Menu, normal_mass
from latent_intentions.baselines.fixed_types import mix_types
from latent_intentions.baselines.openings import draw_openings
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.economy.engine import Situation
from latent_intentions.panel.history import history_of, time_left

RULES = ("reciprocator", "strategist", "altruist", "free rider")
STRATEGIST, FREE_RIDER = RULES.index("strategist"), RULES.index("free rider")
N_LINES = 3
# The tremble stops fading after this many rounds, before it can underflow.
LONGEST_FADE = 500

PARAMETERS = pd.MultiIndex.from_tuples(
    [
        *((rule, "share") for rule in RULES),
        *((rule, part) for rule in RULES[:N_LINES] for part in ("intercept", "slope", "sd")),
        *(("tremble", part) for part in ("start", "fade")),
    ],
    names=["rule", "parameter"],
)
SHARES, LINES, TREMBLE = slice(0, 4), slice(4, 13), slice(13, 15)


@dataclass(frozen=True, eq=False)
class Mixture:
    """A population: `values` in the order of `PARAMETERS`, and each rule's opening levels."""

    values: Floats
    openings: Floats
    grid: Grid = FIVE_LEVELS

    @property
    def shares(self) -> Floats:
        return self.values[SHARES]

    @property
    def lines(self) -> Floats:
        """The intercept, slope and sd of each rule but the free rider's."""
        return self.values[LINES].reshape(N_LINES, 3)

    def tremble(self, round_number: ArrayLike) -> Floats:
        """The chance that a choice in this round is made blindly."""
        start, fade = self.values[TREMBLE]
        return start * np.exp(-fade * np.clip(np.subtract(round_number, 2), 0, LONGEST_FADE))

    def predict(self, panel: pd.DataFrame) -> Floats:
        """Level probabilities for each row, with the type inferred from earlier rounds alone."""
        history = history_of(panel)
        menu = Menu.of(history.column("choice_step"), history.column("endowment"))
        shares = history.column("share")
        lower, upper = menu.interval(shares)
        others, left = np.nan_to_num(history.others), history.time_left

        levels = np.zeros((len(shares), len(RULES), len(self.grid)))
        chosen = np.zeros((len(shares), len(RULES)))
        for rule, (intercept, slope, sd) in enumerate(self.lines):
            aim = intercept + slope * (left if rule == STRATEGIST else others)
            levels[:, rule] = menu.normal_levels(aim, sd, self.grid)
            chosen[:, rule] = normal_mass((lower - aim) / sd, (upper - aim) / sd)
        levels[:, FREE_RIDER, 0] = 1
        chosen[:, FREE_RIDER] = np.isinf(lower)

        tremble = self.tremble(history.column("round"))[:, None]
        blind = tremble * menu.uniform_levels(self.grid)
        levels = (1 - tremble[:, None]) * levels + blind[:, None]
        chosen = (1 - tremble) * chosen + tremble / menu.size[:, None]
        return mix_types(self, history, ~np.isnan(history.others), levels, chosen)

    def agents(self, n_people: int, rng: np.random.Generator) -> "MixtureAgents":
        """Draw people for the engine."""
        return MixtureAgents(self, rng.choice(len(RULES), n_people, p=self.shares))


class MixtureAgents:
    """People who follow the given `rules`, each an index into `RULES`."""

    def __init__(self, model: Mixture, rules: Indices) -> None:
        self.model, self.rules = model, rules
        lines = np.vstack([model.lines, np.zeros(3)])  # the free rider's line is nothing, exactly
        self.intercept, self.slope, self.sd = lines[rules].T.copy()

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        game, model = situation.game, self.model
        if situation.round == 1:
            return draw_openings(model.openings, self.rules, game, model.grid, rng)
        left = time_left(situation.round, game.rounds_left(situation.round))
        x = np.where(self.rules == STRATEGIST, left, situation.others)
        shares = self.intercept + self.slope * x + self.sd * rng.standard_normal(len(x))
        menu = Menu.of(game.choice_step, game.endowment)
        return menu.trembled(shares, model.tremble(situation.round), rng)

    def hidden(self) -> dict[str, NDArray]:
        return {"true_type": np.array(RULES, dtype=object)[self.rules]}


def planted_mixture(shares: ArrayLike = (0.40, 0.25, 0.10, 0.25)) -> Mixture:
    """A known population for recovery studies, in which everybody opens blindly.

    >>> planted_mixture().lines[0].tolist()
    [0.05, 0.9, 0.15]
    """
    lines = [0.05, 0.9, 0.15, -0.1, 0.8, 0.2, 0.9, -0.2, 0.15]
    blind = Menu.of(1, 20).uniform_levels(FIVE_LEVELS)
    return Mixture(np.r_[np.asarray(shares), lines, 0.185, 0.15], blind.repeat(len(RULES), 0))
