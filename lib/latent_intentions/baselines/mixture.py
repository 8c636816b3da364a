"""Fit the finite mixture of four rules, and say which of its types deserve their names."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from latent_intentions.baselines.mixture_em import (
    BOUNDS,
    MixtureLikelihood,
    from_working,
    starting_values,
    to_working,
)
from latent_intentions.baselines.mixture_model import (
    N_LINES,
    PARAMETERS,
    RULES,
    SHARES,
    Mixture,
    MixtureAgents,
)
from latent_intentions.baselines.openings import openings_of
from latent_intentions.core.arrays import Floats
from latent_intentions.core.em import EMResult, run_em
from latent_intentions.core.fit import Fit, summary_table
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.panel.history import history_of
from latent_intentions.stats.estimate import critical_value
from latent_intentions.stats.sandwich import clustered_errors
from latent_intentions.stats.scores import mean_log_score

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# With an sd of more than the whole endowment, most choices are censored wherever the aim is.
WIDE_SD = 1.0
SAME_LOG_LIKELIHOOD = 0.01
_TOLERANCE_PER_DECISION = 1e-9
_ON_A_BOUND = 1e-3
_COLUMNS_READ = [
    *("participant", "unit", "round", "share", "others_share"),
    *("endowment", "choice_step", "n_rounds", "length_known"),
]


@dataclass(frozen=True, eq=False, repr=False)
class MixtureFit(Fit):
    """A fitted mixture of four rules.

    Attributes:
        model: The population: each rule's share and line, and the tremble.
        posterior: Participants x rules: the probability of each rule, from round 2 on.
        search: The log-likelihood at each iteration of the best start, where every start ended,
            and why the best one stopped.
        seed: The seed of the starts.
        panel: The columns of the fitted panel from which `estimates` are worked out.
    """

    model: Mixture
    posterior: pd.DataFrame
    search: EMResult
    seed: int
    panel: pd.DataFrame

    @property
    def k(self) -> int:
        """The number of rules, some of which may have no followers."""
        return len(RULES)

    @property
    def log_likelihood(self) -> float:
        return self.search.objective

    @property
    def n_parameters(self) -> int:
        """The mixture's free parameters, and those of its opening tables."""
        return len(PARAMETERS) - 1 + len(RULES) * (len(self.model.grid) - 1)

    @property
    def on_bound(self) -> pd.Series:
        """Whether each parameter ended on a bound. For a share, that is under one person."""
        reached = np.abs(self.model.values[:, None] - BOUNDS).min(axis=1) < _ON_A_BOUND
        reached[SHARES] = self.model.shares * len(self.posterior) < 1
        return pd.Series(reached, PARAMETERS, name="on_bound")

    @property
    def names(self) -> dict[str, str]:
        """What to call each rule's type. One held by a bound may not be following that rule."""
        bound = self.on_bound
        return {
            rule: f"unnamed ({rule} on a bound)" if bound[rule].any() else rule for rule in RULES
        }

    @property
    def rules(self) -> pd.Series:
        """Each participant's likeliest rule, whatever the bounds."""
        return self.posterior.idxmax(axis=1).rename("rule")

    @property
    def labels(self) -> pd.Series:
        """Each participant's likeliest type, by its entry in `names`."""
        return self.rules.map(self.names).rename("type")

    @property
    def types(self) -> pd.Series:
        """The same as `labels`, which are names already."""
        return self.labels

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """Each parameter's `value`, `standard_error`, `low`, `high` and `on_bound`.

        Errors are clustered by unit, and intervals are at 95%. Parameters on a bound, and those of
        an empty type, are held fixed and have neither.
        """
        values, bound = self.model.values, self.on_bound
        absent = [rule for rule in RULES if bound[rule, "share"]]
        if bound["tremble", "start"]:
            absent.append("tremble")
        free = ~(bound.to_numpy() | PARAMETERS.get_level_values("rule").isin(absent))
        # Shares sum to 1, so the largest takes up any change in the others.
        directions, largest = np.eye(len(values)), np.argmax(self.model.shares)
        directions[SHARES, largest] -= 1

        history = history_of(self.panel)
        likelihood = MixtureLikelihood.of(history)

        def by_unit(point: Floats) -> Floats:
            by_person = likelihood.expect(to_working(point))[0]
            return np.bincount(history.units, by_person).astype(float)

        errors = clustered_errors(by_unit, values, directions[free & directions.any(axis=1)])
        errors = np.where(free, errors, np.nan)
        margin = errors * critical_value(np.bincount(history.units))
        ends = np.clip([values - margin, values + margin], *BOUNDS.T)
        columns = {"value": values, "standard_error": errors, "low": ends[0], "high": ends[1]}
        return pd.DataFrame({**columns, "on_bound": bound}, PARAMETERS)

    def summary(self) -> pd.DataFrame:
        """The `estimates` by rule and parameter. One without a standard error has no interval."""
        errors = self.estimates[["standard_error", "low", "high"]]
        errors = errors.where(np.isfinite(errors["standard_error"]), axis="index")
        return summary_table(PARAMETERS, self.model.values, *errors.to_numpy().T)

    def _draw(self) -> "Figure":
        """Each rule's line, with one sd either side, and the chance of a tremble by round."""
        from latent_intentions.drawing.baselines import plot_rules

        lines = pd.DataFrame(self.model.lines, RULES[:N_LINES], ["intercept", "slope", "sd"])
        lines["on_bound"] = self.on_bound.groupby("rule").any()
        rounds = np.arange(2, self.panel["n_rounds"].max() + 1)
        return plot_rules(lines, pd.Series(self.model.tremble(rounds), rounds))

    def predict(self, panel: pd.DataFrame) -> Floats:
        """One-step-ahead probabilities of the levels, a row for each of the panel's."""
        return self.model.predict(panel)

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.model.grid)

    def agents(self, n_people: int, rng: np.random.Generator) -> MixtureAgents:
        """Draw people for the engine."""
        return self.model.agents(n_people, rng)

    def _headline(self) -> str:
        search = self.search
        ended = "converged" if search.converged else f"did not converge ({search.stop_reason})"
        return f"A finite mixture of four rules, fitted to {len(self.labels):,} people. EM {ended}."

    def _cautions(self) -> list[str]:
        cautions = []
        if self.on_bound.any():
            where = ", ".join(f"the {rule}'s {part}" for rule, part in PARAMETERS[self.on_bound])
            cautions.append(f"On a bound, and so without an interval: {where}.")
        for rule, (_, _, sd) in zip(RULES[:N_LINES], self.model.lines, strict=True):
            if sd > WIDE_SD:
                cautions.append(f"The {rule}'s sd of {sd:.2f} is wider than the whole endowment.")
        behind = self.log_likelihood - np.array(self.search.start_objectives)
        if np.sum(behind <= SAME_LOG_LIKELIHOOD) == 1:
            cautions.append("Only one start reached this likelihood. More may find a higher one.")
        if np.isinf(self.estimates["standard_error"]).any():
            cautions.append("These data do not pin down every parameter, so none has an interval.")
        return cautions


def fit_mixture(
    panel: pd.DataFrame, *, n_starts: int = 12, grid: Grid = FIVE_LEVELS, seed: int = 0
) -> MixtureFit:
    """Sort participants into reciprocators, strategists, altruists and free riders, by EM.

    Choices are censored at nothing and everything, and any may be a tremble, whose chance fades.
    The rules are fitted to the tokens given from round 2 on; `grid` is only for prediction. Read
    `.estimates` before `.labels`: a type whose parameters end on a bound is left unnamed. The
    model is our adaptation of Bardsley and Moffatt (2007).

    Args:
        panel: The decisions of a repeated game.
        n_starts: The number of starts, of which the likeliest end is kept.
        grid: The levels to predict.
        seed: Draws the starts.

    Returns:
        The fit, with a row of `posterior` and an entry of `labels` for each participant.

    >>> from latent_intentions.baselines.mixture_model import planted_mixture
    >>> from latent_intentions.economy.engine import play
    >>> fit_mixture(play(planted_mixture(), 200), n_starts=2).labels.mode()[0]
    'reciprocator'
    """
    if n_starts < 1:
        raise ValueError(f"n_starts is {n_starts}; a fit needs at least one start.")
    history = history_of(panel)
    likelihood = MixtureLikelihood.of(history)
    search = run_em(
        likelihood.squarem_step,
        [to_working(start) for start in starting_values(n_starts, seed)],
        tolerance=_TOLERANCE_PER_DECISION * len(likelihood.cell),
    )
    posterior = likelihood.expect(search.parameters)[1]
    openings = openings_of(history, ~np.isnan(history.others), posterior, grid)
    values = np.clip(from_working(search.parameters), *BOUNDS.T)
    values.flags.writeable = openings.flags.writeable = False
    return MixtureFit(
        model=Mixture(values, openings, grid),
        posterior=pd.DataFrame(posterior, history.participants, list(RULES)).sort_index(),
        search=replace(search, parameters=values),
        seed=seed,
        panel=history.panel.filter(_COLUMNS_READ).reset_index(drop=True),
    )
