"""Predictive checks, and intervals for the Bayesian types."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.baselines.bayesian.climbing import climb
from latent_intentions.baselines.bayesian.density import Choices, evaluate, free_types, unpack
from latent_intentions.baselines.bayesian.fit import BayesianFit
from latent_intentions.baselines.bayesian.model import PRIOR_SD, TERMS, choice_probabilities
from latent_intentions.core.arrays import Floats
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.parallel import map_tasks
from latent_intentions.panel.history import history_of
from latent_intentions.stats.bootstrap import interval_from_draws, resample_weights
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate


def predictive_checks(panel: pd.DataFrame, fit: BayesianFit, count: int = 100) -> pd.DataFrame:
    """Shares of decisions at each level, and that repeat the last: observed, and replicated.

    A replication makes every decision again, in its real situation. Rows are indexed by "observed",
    "prior" or "posterior".
    """
    grid, rng = fit.model.grid, np.random.default_rng(fit.seed)
    choices = Choices.of(history_of(panel), grid)
    last_level = grid.level_of(choices.design[:, -1, -1] / grid.values[-1])[choices.cell]

    def summarise(levels: NDArray) -> list[float]:
        counts = np.bincount(levels, minlength=len(grid))
        return [*(counts / len(levels)), float(np.mean(levels == last_level))]

    def replicate(theta: Floats, memberships: Floats) -> list[float]:
        chances = choice_probabilities(choices.design, choices.feasible, theta)
        types = draw_rows(memberships, rng)[choices.person]
        return summarise(draw_rows(chances[choices.cell, types], rng))

    def from_prior() -> Iterable[list[float]]:
        for _ in range(count):
            theta = rng.normal(0, PRIOR_SD, (fit.n_types, len(TERMS)))
            theta[free_types(fit.n_types) :] = 0
            shares = rng.dirichlet(np.ones(fit.n_types))
            yield replicate(theta, np.tile(shares, (choices.n_people, 1)))

    fitted = [
        replicate(model.theta, evaluate(choices, model.theta, model.shares)[1])
        for model in fit.populations(count)
    ]
    return pd.DataFrame(
        [summarise(choices.level), *from_prior(), *fitted],
        index=["observed", *["prior"] * count, *["posterior"] * len(fitted)],
        columns=[*grid.names, "same level as before"],
    )


def credible(draws: Floats) -> Estimate:
    """The mean of some draws, and their central 95%."""
    low, high = np.quantile(draws, [0.025, 0.975])
    return Estimate(float(draws.mean()), float(low), float(high), float(draws.std()))


def confused_share(panel: pd.DataFrame, fit: BayesianFit, refits: int = 60) -> Estimate:
    """The share of confused people, with an interval that is clustered by unit.

    The posterior treats people as independent, so the mode is refitted on resampled units. Where
    hardly anyone is confused those refits all agree, so the interval also spans that of a count.
    """
    history = history_of(panel)
    refit = partial(climb, Choices.of(history, fit.model.grid), fit.n_types, start=fit.modes.point)
    weights = resample_weights(history.units, refits, fit.seed).astype(float)
    ends = map_tasks(refit, weights, label="bootstrap")
    draws = [unpack(point, fit.n_types)[1] @ fit.confused_types for _, point in ends]
    share = interval_from_draws(float(fit.model.shares @ fit.confused_types), draws, history.units)
    counted = clustered_share(fit.posterior.to_numpy() @ fit.confused_types, history.units)
    low, high = min(share.low, counted.low), max(share.high, counted.high)
    return Estimate(share.value, max(low, 0), min(high, 1), share.standard_error)
