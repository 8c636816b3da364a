"""Fit Bayesian types to a panel."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import entr

from latent_intentions.baselines.bayesian.density import Choices, evaluate, free_types
from latent_intentions.baselines.bayesian.model import (
    TERMS,
    LogitAgents,
    LogitTypes,
    choice_probabilities,
)
from latent_intentions.baselines.bayesian.modes import ModeSearch, find_modes
from latent_intentions.baselines.bayesian.sampling import (
    PosteriorDraws,
    SamplingError,
    quiet,
    sample,
)
from latent_intentions.baselines.bayesian.selection import choose_n_types
from latent_intentions.baselines.openings import openings_of
from latent_intentions.core.arrays import Floats
from latent_intentions.core.extras import require
from latent_intentions.core.fit import Fit, summary_table
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.panel.history import History, history_of
from latent_intentions.stats.scores import mean_log_score

if TYPE_CHECKING:
    from arviz import InferenceData
    from matplotlib.figure import Figure

MAX_TYPES = 10
CONFUSED_ENTROPY = 0.9
_PREDICTIVE_DRAWS, _PLOTTED_DRAWS = 16, 30


@dataclass(frozen=True, eq=False, repr=False)
class BayesianFit(Fit):
    """Fitted types, labelled from 0 by mean contribution, with the confused type last.

    Attributes:
        model: The population at the posterior mean, or at the best mode if nothing was sampled.
        posterior: Each participant's probability of each type.
        entropy: How random each type's choices are in its members' situations; 1 is blind choice.
        modes: The search for the posterior's modes. The draws describe the highest mode alone.
        draws: The draws and their diagnostics; None for `fit_best_mode`.
        seed: The seed of the starts, the folds and the chains.
        held_out: The held-out log-likelihood of a person by number of types, if that was chosen.
        failed: The numbers of types that scored better, but whose chains failed their checks.
    """

    model: LogitTypes
    posterior: pd.DataFrame
    entropy: Floats
    modes: ModeSearch
    draws: PosteriorDraws | None
    seed: int
    held_out: pd.Series | None = None
    failed: tuple[int, ...] = ()

    @property
    def k(self) -> int:
        """The number of types, the confused one included."""
        return len(self.model.shares)

    n_types = k

    @property
    def n_parameters(self) -> int:
        return len(self.modes.point) + self.k * (len(self.model.grid) - 1)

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
        numbered = enumerate(self.confused_types, start=1)
        return [f"Type {n}, confused" if confused else f"Type {n}" for n, confused in numbered]

    @property
    def confused(self) -> pd.Series:
        """Whether each participant's likeliest type is a confused one."""
        return self.labels.map(dict(enumerate(self.confused_types))).rename("confused")

    @cached_property
    def inference_data(self) -> "InferenceData | None":
        """The draws and the sampler's statistics for ArviZ; None if nothing was sampled.

        Its posterior has `theta` (`free_type` x `term`) and `shares` (`type`). What the model
        fixes is left out: the last type's weights of zero, or else a single type's share of one.
        """
        if self.draws is None:
            return None
        free = free_types(self.k)
        posterior = {"theta": self.draws.theta[:, :, :free].copy()}
        if self.k > 1:
            posterior["shares"] = self.draws.shares.copy()
        with quiet():
            return require("arviz").from_dict(
                posterior,
                sample_stats=self.draws.sample_stats,
                coords={"type": self.names, "free_type": self.names[:free], "term": list(TERMS)},
                dims={"theta": ["free_type", "term"], "shares": ["type"]},
            )

    def summary(self) -> pd.DataFrame:
        """Each type's weights and share: the posterior's mean, sd and central 95%.

        These intervals take people as independent, and are not clustered by unit.
        """
        index = pd.MultiIndex.from_product([self.names, [*TERMS, "share"]])
        means = np.column_stack([self.model.theta, self.model.shares]).ravel()
        sd = low = high = np.full(len(index), np.nan)
        if self.draws is not None:
            draws = np.concatenate([self.draws.theta, self.draws.shares[..., None]], axis=3)
            draws = draws.reshape(-1, len(index))
            sd, (low, high) = draws.std(axis=0), np.quantile(draws, [0.025, 0.975], axis=0)
        return summary_table(index.set_names(["type", "parameter"]), means, sd, low, high)

    def _draw(self) -> "Figure":
        """How each type answers the others midway through a game, a faint line for each draw."""
        from latent_intentions.drawing.baselines import plot_responses

        drawn = [model.responses() for model in self.populations(_PLOTTED_DRAWS)]
        responses = pd.concat(dict(enumerate(drawn)), names=["draw"]).set_axis(self.names, axis=1)
        return plot_responses(responses, pd.Series(self.model.shares, self.names))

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

    def _headline(self) -> str:
        types = "One Bayesian type" if self.k == 1 else f"{self.k} Bayesian types"
        text = f"{types}, fitted to {len(self.labels):,} people"
        if self.draws is None:
            return f"{text} at the best mode, with no sampling."
        checks = f"R-hat {self.draws.r_hat:.3f}, bulk ESS {self.draws.bulk_ess:,.0f}"
        return f"{text}. The chains converged ({checks})."

    def _cautions(self) -> list[str]:
        cautions = [f"With {count} types the chains failed their checks." for count in self.failed]
        if self.held_out is not None and self.k == len(self.held_out):
            cautions.append("No more types were tried, so read them as a summary, not as a count.")
        if len(self.modes.table) > 1:
            cautions.append(f"This is the highest of {len(self.modes.table)} modes that were met.")
        if self.draws is not None:
            cautions.append("The intervals take people as independent, which group mates are not.")
        return cautions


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

    The model is our adaptation of Houser, Keane and McCabe (2004). If R-hat exceeds 1.01, the bulk
    ESS is under 400 or a chain diverges, a chosen number of types is lowered by one, and a given
    number raises `SamplingError`.

    Args:
        panel: The decisions of a repeated game.
        n_types: The number of types. From two on, the last is the confused type. None chooses on
            held-out units: up to `max_types`, and beyond two at most one for every 40 people.
        max_types: The most types that may be chosen.
        draws: The draws that each of four chains keeps.
        n_starts: The number of starts in the search for the highest mode.
        grid: The levels among which people choose.
        seed: Fixes the starts, the folds and the chains.

    Returns:
        The fit, with a row of `posterior` and an entry of `labels` for each participant.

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
        modes = _ordered(find_modes(choices, n_types, n_starts, seed), choices, grid)
        try:
            sampled = sample(choices, n_types, modes.point, draws, seed)
        except SamplingError:
            if held_out is None or n_types == 1:
                raise
            failed.append(n_types)
            n_types -= 1
        else:
            fit = _describe(history, choices, modes, sampled, grid, seed)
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
    modes = _ordered(find_modes(choices, n_types, n_starts, seed), choices, grid)
    return replace(_describe(history, choices, modes, None, grid, seed), held_out=held_out)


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
    return history, choices, *choose_n_types(choices, history.units, max_types, seed)


def _ordered(modes: ModeSearch, choices: Choices, grid: Grid) -> ModeSearch:
    """Number the free types by their members' mean contribution."""
    order, free = np.arange(len(modes.shares)), free_types(len(modes.shares))
    memberships = evaluate(choices, modes.theta, modes.shares)[1][choices.person, :free]
    order[:free] = np.argsort(grid.values[choices.level] @ memberships / memberships.sum(axis=0))
    return replace(modes, theta=modes.theta[order], shares=modes.shares[order])


def _describe(
    history: History,
    choices: Choices,
    modes: ModeSearch,
    draws: PosteriorDraws | None,
    grid: Grid,
    seed: int,
) -> BayesianFit:
    if draws is None:
        theta, shares = modes.theta, modes.shares
    else:
        theta, shares = draws.theta.mean(axis=(0, 1)), draws.shares.mean(axis=(0, 1))
    memberships = evaluate(choices, theta, shares)[1]
    openings = openings_of(history, ~np.isnan(history.others), memberships, grid)

    entropy = entr(choice_probabilities(choices.design, choices.feasible, theta)).sum(axis=2)
    blind, members = np.log(choices.feasible.sum(axis=1)), memberships[choices.person]
    at_mode = pd.DataFrame(memberships, choices.participants).sort_index()
    return BayesianFit(
        model=LogitTypes(theta, shares, openings, grid),
        posterior=at_mode if draws is None else draws.memberships,
        entropy=(entropy[choices.cell] * members).sum(axis=0) / (blind[choices.cell] @ members),
        modes=modes,
        draws=draws,
        seed=seed,
    )
