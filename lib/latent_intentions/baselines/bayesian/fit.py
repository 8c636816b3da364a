"""Fit Bayesian types to a panel."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import entr

from latent_intentions.baselines.bayesian.density import Choices, evaluate, free_types, pack, unpack
from latent_intentions.baselines.bayesian.model import (
    LogitAgents,
    LogitTypes,
    choice_probabilities,
)
from latent_intentions.baselines.bayesian.modes import Modes, find_modes
from latent_intentions.baselines.bayesian.sampling import Draws, SamplingError, sample
from latent_intentions.baselines.bayesian.selection import fewest_types, held_out_scores
from latent_intentions.baselines.openings import openings_of
from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.panel.history import History, history_of
from latent_intentions.stats.scores import mean_log_score

MAX_TYPES = 10
CONFUSED_ENTROPY = 0.9
_PREDICTIVE_DRAWS = 16
# A type of a few people has a posterior that is mostly prior, cut off by a cliff.
_PEOPLE_A_TYPE = 40


@dataclass(frozen=True, eq=False)
class BayesianFit:
    """Fitted types, labelled from 0 by mean contribution, with the confused type last.

    Attributes:
        model: The population at the posterior mean, or at the best mode if nothing was sampled.
        posterior: Each participant's probability of each type.
        entropy: How random each type's choices are in its members' situations; 1 is blind choice.
        modes: The search for the posterior's peaks. The draws describe the highest mode alone.
        draws: The draws and their diagnostics; None for `fit_best_mode`.
        held_out: The held-out log-likelihood of a person by number of types, if that was chosen.
        failed: The numbers of types that scored better, but whose chains failed their checks.
    """

    model: LogitTypes
    posterior: pd.DataFrame
    entropy: Floats
    modes: Modes
    draws: Draws | None
    seed: int
    held_out: pd.Series | None = None
    failed: tuple[int, ...] = ()

    @property
    def n_types(self) -> int:
        return len(self.model.shares)

    @property
    def n_parameters(self) -> int:
        return len(self.modes.point) + self.n_types * (len(self.model.grid) - 1)

    @property
    def labels(self) -> pd.Series:
        """Each participant's likeliest type."""
        return self.posterior.idxmax(axis=1).rename("label")

    @property
    def confused_types(self) -> NDArray[np.bool_]:
        """The types whose choices are close to blind, which are the pinned one and any like it."""
        return self.entropy >= CONFUSED_ENTROPY

    @property
    def names(self) -> list[str]:
        """What a page calls each type. Label 0 is "Type 1"."""
        confused = self.confused_types.tolist()
        return [f"Type {k + 1}" + ", confused" * blind for k, blind in enumerate(confused)]

    @property
    def confused(self) -> pd.Series:
        """Whether each participant's likeliest type is a confused one."""
        return self.labels.map(dict(enumerate(self.confused_types))).rename("confused")

    def populations(self, count: int) -> list[LogitTypes]:
        """Up to `count` populations, evenly spaced among the draws."""
        if self.draws is None:
            return [self.model]
        theta, shares = np.concatenate(self.draws.theta), np.concatenate(self.draws.shares)
        spaced = np.linspace(0, len(theta) - 1, count).astype(int)
        return [replace(self.model, theta=theta[i], shares=shares[i]) for i in spaced]

    def predict(self, panel: pd.DataFrame) -> Floats:
        """Level probabilities for each row given its past, averaged over the posterior."""
        history, populations = history_of(panel), self.populations(_PREDICTIVE_DRAWS)
        return np.mean([model.forecast(history) for model in populations], axis=0)

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.model.grid)

    def agents(self, n_people: int, rng: np.random.Generator) -> LogitAgents:
        """Draw people for the engine."""
        return self.model.agents(n_people, rng)


def fit_bayesian_types(
    panel: pd.DataFrame,
    n_types: int | None = None,
    *,
    max_types: int = 5,
    draws: int = 500,
    n_starts: int = 24,
    grid: Grid = FIVE_LEVELS,
    seed: int = 0,
) -> BayesianFit:
    """Sample the posterior of a mixture of logit types with PyMC. Needs the `bayes` extra.

    `n_types` counts the confused type, which is present from two types on. None chooses on
    held-out units: up to `max_types`, and beyond two at most one for every 40 people. Each of four
    chains keeps `draws` draws. If R-hat exceeds 1.01, the bulk ESS is under 400 or a chain
    diverges, a chosen number of types is lowered by one, and a given number raises
    `SamplingError`.

    >>> from latent_intentions.baselines.bayesian.model import planted_types
    >>> from latent_intentions.economy.engine import play
    >>> fit = fit_bayesian_types(play(planted_types((0.7, 0, 0.3)), 100), 2)
    >>> fit.draws.passed, fit.confused_types.tolist()
    (True, [False, True])
    """
    if draws < 100:
        raise ValueError(f"draws is {draws}, too few to pass the checks. Give at least 100.")
    history, choices, n_types, held_out = _prepare(panel, n_types, max_types, grid, seed)
    failed: list[int] = []
    while True:
        modes = _ordered(find_modes(choices, n_types, n_starts, seed), choices, n_types, grid)
        try:
            sampled = sample(choices, n_types, modes.point, draws, seed)
        except SamplingError:
            if held_out is None or n_types == 1:
                raise
            failed.append(n_types)
            n_types -= 1
        else:
            fit = _describe(history, choices, n_types, modes, sampled, grid, seed)
            return replace(fit, held_out=held_out, failed=tuple(failed))


def fit_best_mode(
    panel: pd.DataFrame,
    n_types: int | None = None,
    *,
    max_types: int = 5,
    n_starts: int = 4,
    grid: Grid = FIVE_LEVELS,
    seed: int = 0,
) -> BayesianFit:
    """The same model at its highest mode, with no sampling: for folds and replications."""
    history, choices, n_types, held_out = _prepare(panel, n_types, max_types, grid, seed)
    modes = _ordered(find_modes(choices, n_types, n_starts, seed), choices, n_types, grid)
    return replace(_describe(history, choices, n_types, modes, None, grid, seed), held_out=held_out)


def _prepare(
    panel: pd.DataFrame, n_types: int | None, max_types: int, grid: Grid, seed: int
) -> tuple[History, Choices, int, pd.Series | None]:
    asked = max_types if n_types is None else n_types
    if not (isinstance(asked, Integral) and 1 <= asked <= MAX_TYPES):
        raise ValueError(f"Give a whole number of types from 1 to {MAX_TYPES}, not {asked!r}.")
    history = history_of(panel)
    choices = Choices.of(history, grid)
    if n_types is not None:
        return history, choices, n_types, None
    if choices.n_people < 3:
        return history, choices, 1, None
    # With too few units to hold any out, people stand in for them.
    units = history.units if len(set(history.units)) >= 3 else np.arange(choices.n_people)
    most = min(max_types, max(2, choices.n_people // _PEOPLE_A_TYPE))
    scores = held_out_scores(choices, units, most, seed)
    return history, choices, fewest_types(scores, units), scores.mean()


def _ordered(modes: Modes, choices: Choices, n_types: int, grid: Grid) -> Modes:
    theta, shares = unpack(modes.point, n_types)
    memberships = evaluate(choices, theta, shares)[1][choices.person, : free_types(n_types)]
    order = np.argsort(grid.values[choices.level] @ memberships / memberships.sum(axis=0))
    order = np.r_[order, len(order) : n_types]
    return replace(modes, point=pack(theta[order], shares[order]))


def _describe(
    history: History,
    choices: Choices,
    n_types: int,
    modes: Modes,
    draws: Draws | None,
    grid: Grid,
    seed: int,
) -> BayesianFit:
    if draws is None:
        theta, shares = unpack(modes.point, n_types)
    else:
        theta, shares = draws.theta.mean(axis=(0, 1)), draws.shares.mean(axis=(0, 1))
    memberships = evaluate(choices, theta, shares)[1]
    openings = openings_of(history, ~np.isnan(history.others), memberships, grid)

    entropy = entr(choice_probabilities(choices.design, choices.feasible, theta)).sum(axis=2)
    blind, members = np.log(choices.feasible.sum(axis=1)), memberships[choices.person]
    return BayesianFit(
        LogitTypes(theta, shares, openings, grid),
        pd.DataFrame(memberships if draws is None else draws.memberships, history.participants),
        (entropy[choices.cell] * members).sum(axis=0) / (blind[choices.cell] @ members),
        modes,
        draws,
        seed,
    )
