"""A trial of the planners, repeated over refits of every model."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from latent_intentions.core.parallel import map_tasks
from latent_intentions.economy.planners import (
    FixedPlanner,
    Planner,
    best_sorting,
    learn_planner,
    run_planners,
)
from latent_intentions.economy.restaging import Fitter, quick_fitters
from latent_intentions.economy.town import KEEP, SHUFFLE, Outcome, Town
from latent_intentions.evaluation.entrants import CLASSO, HIQL, MIXTURE
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.stats.bootstrap import resample_units
from latent_intentions.stats.estimate import Estimate, critical_value

NOTHING, RANDOM = "No intervention", "Random regrouping"
SORTING, BLIND, AWARE = "Sorting by last gift", "Learned, type-blind", "Learned, intention-aware"
PLANNERS = (NOTHING, RANDOM, SORTING, BLIND, AWARE)
WORLDS = (HIQL, CLASSO, MIXTURE)


@dataclass(frozen=True)
class Trial:
    """A row of `games` for each `refit`, `world`, `planner` and `seed` (see `run_planner`)."""

    games: pd.DataFrame
    town: Town

    def values(
        self, world: str, planner: str, outcome: str = "welfare", *, over: str | None = None
    ) -> pd.Series:
        """A planner's outcome, or its lead `over` another, by `refit` and `seed`."""
        games = self.games[self.games["world"] == world]
        values = games.set_index(["planner", "refit", "seed"])[outcome]
        return values[planner] - (0 if over is None else values[over])

    def estimate(
        self, world: str, planner: str, outcome: str = "welfare", *, over: str | None = None
    ) -> Estimate:
        """The mean of `values`, with an interval for one planner trained on one sample.

        Refits are bootstrap draws, so their spread is a standard error as it stands, and is not
        divided by their number. It holds the luck of the sample and of learning. The luck of the
        games is taken out of it, and counted only as the error of the mean.
        """
        by_refit = self.values(world, planner, outcome, over=over).groupby("refit")
        draws, luck = by_refit.mean(), (by_refit.sem() ** 2).fillna(0).mean()
        mean = float(draws.mean())
        if len(draws) < 2:
            return Estimate(mean, -np.inf, np.inf)
        error = float(np.sqrt(max(draws.var() - luck, 0) + draws.var() / len(draws)))
        margin = critical_value(np.ones(len(draws))) * error
        return Estimate(mean, mean - margin, mean + margin, error)

    def table(self, world: str, *, over: str | None = None) -> pd.DataFrame:
        """`estimate` for each planner (rows) and each field of `Outcome`."""
        names = [name for name in PLANNERS if name != over]
        cells = [[self.estimate(world, n, o, over=over) for o in Outcome._fields] for n in names]
        return pd.DataFrame(cells, names, list(Outcome._fields))


def planner_trial(
    panel: pd.DataFrame,
    n_intentions: int,
    k: int,
    c: float,
    *,
    town: Town | None = None,
    refits: int = 6,
    lessons: int = 120,
    games: int = 16,
    seed: int = 0,
) -> Trial:
    """Train planners among HIQL's people, and try them among those of each of the `WORLDS`.

    Each refit redraws the panel's units with replacement, fits every model again (C-Lasso with `k`
    and `c`), trains both learners afresh for `lessons` games, and plays `games` new ones.
    """
    if min(refits, lessons, games) < 1:
        raise ValueError("refits, lessons and games must each be at least 1.")
    town = town or Town()
    work = partial(_refit, panel, quick_fitters(n_intentions, k, c, seed), town, lessons, games)
    parts = map_tasks(work, np.random.SeedSequence(seed).spawn(refits), label="refits")
    return Trial(
        pd.concat([p.assign(refit=n) for n, p in enumerate(parts)], ignore_index=True), town
    )


def _refit(
    panel: pd.DataFrame,
    fitters: dict[str, Fitter],
    town: Town,
    lessons: int,
    games: int,
    seed: np.random.SeedSequence,
) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    redrawn = resample_units(panel, rng)
    worlds = {name: fitters[name](redrawn) for name in WORLDS}
    fit = cast(IntentionFit, worlds[HIQL])
    practice, test = rng.integers(2**31, size=(2, games)).tolist()
    learn = partial(learn_planner, fit, town, games=lessons, seed=int(rng.integers(2**31)))
    planners: dict[str, Planner] = {
        NOTHING: FixedPlanner(KEEP),
        RANDOM: FixedPlanner(SHUFFLE),
        SORTING: best_sorting(fit, town, practice),
        BLIND: learn(aware=False),
        AWARE: learn(aware=True),
    }
    return run_planners(planners, worlds, town, test)
