"""Fitted intentions, in any form of HIQL."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from latent_intentions.core.arrays import Floats
from latent_intentions.core.em import StopReason
from latent_intentions.core.fit import Fit, summary_table
from latent_intentions.core.messages import smooth_chain
from latent_intentions.economy.engine import Game
from latent_intentions.intentions.agents import IntentionAgents, Observer, replay
from latent_intentions.intentions.features import Features
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.intervals import Intervals, estimate_intervals
from latent_intentions.intentions.linear import LinearModel
from latent_intentions.intentions.model import (
    Decoding,
    chain_of,
    decode,
    predict_levels,
)
from latent_intentions.intentions.published import TabularModel
from latent_intentions.intentions.settings import Settings
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.scores import mean_log_score

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class IntentionFit(Fit):
    """Fitted intentions, numbered from 0 in the order of what they give.

    Attributes:
        posterior: P(intention | the person's whole game), the panel's rows x intentions.
        switching: The chance of moving from one intention (row) to another (column) between
            rounds, averaged over the panel.
        profile: What each intention does (see `describe.profile_intentions`).
        empty: Intentions that are hardly used.
        duplicates: Pairs of intentions that act alike.
        stop_reason: "converged", "iteration limit" or "objective fell".
        panel: The fitted rows, with the columns that the model reads.
        selection: The held-out score and BIC of each number of intentions, if it was chosen.
    """

    model: LinearModel | TabularModel
    settings: Settings
    posterior: Floats
    switching: Floats
    profile: pd.DataFrame
    empty: tuple[int, ...]
    duplicates: tuple[tuple[int, int], ...]
    log_likelihood: float
    stop_reason: StopReason
    start_objectives: tuple[float, ...]
    panel: pd.DataFrame
    selection: pd.DataFrame | None = None

    @property
    def n_intentions(self) -> int:
        return len(self.switching)

    @property
    def k(self) -> int:
        """The number of intentions."""
        return self.n_intentions

    @cached_property
    def labels(self) -> pd.Series:
        """The intention that each participant held most."""
        held = pd.DataFrame(self.posterior, pd.Index(self.panel["participant"]))
        return held.groupby("participant").sum().idxmax(axis=1).rename("label")

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions.of(self.panel, self.model.grid)

    @property
    def n_parameters(self) -> int:
        return self.model.n_parameters

    @property
    def names(self) -> list[str]:
        """A number from 1 and a word for each intention, such as "1 keep"."""
        return self.profile["name"].tolist()

    @property
    def rewards(self) -> pd.DataFrame:
        """A row an intention and a column a feature; or, in a tabular form, a table of states."""
        return self.model.rewards()

    @cached_property
    def intervals(self) -> Intervals:
        """95% intervals for the weights and the switching rates, worked out on first use."""
        if not isinstance(self.model, LinearModel):
            raise ValueError("The published forms have no intervals. Use the default form.")
        return estimate_intervals(self.model, self.decisions)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, counting decisions. Lower is better."""
        return float(self.n_parameters * np.log(len(self.posterior)) - 2 * self.log_likelihood)

    def summary(self) -> pd.DataFrame:
        """Each intention's share of decisions, its chance of lasting, and its reward weights."""
        rows = self._estimates()
        parts = [(cell.value, cell.standard_error, cell.low, cell.high) for cell in rows.values()]
        index = pd.MultiIndex.from_tuples(rows, names=["intention", "quantity"])
        return summary_table(index, *np.transpose(parts))

    def _draw(self) -> "Figure":
        """What people give under each intention, and the mix of intentions through the game."""
        from latent_intentions.drawing.intentions import plot_intentions

        history = self.decisions.history
        seen = self.panel.assign(others_last=history.as_given(history.others))
        return plot_intentions(seen, self.posterior, self.names)

    def predict(self, panel: pd.DataFrame) -> Floats:
        """Each row's probabilities of the levels, from earlier rounds alone."""
        return predict_levels(self.model, self._decisions(panel))

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.model.grid)

    def decode(self, panel: pd.DataFrame | None = None) -> Decoding:
        """Filtered and smoothed beliefs, the likeliest path and the switches.

        They are for the fitted panel, unless another is given.
        """
        return decode(self.model, self.decisions if panel is None else self._decisions(panel))

    def agents(
        self, n_people: int, rng: np.random.Generator, start: ArrayLike | None = None
    ) -> IntentionAgents:
        """Draw people, so that `economy.engine.play(fit, n_people)` lets them play one another."""
        return IntentionAgents(self.model, n_people, rng, start)

    def observer(self, n_people: int, game: Game, start: ArrayLike | None = None) -> Observer:
        """Follow a game in progress, with beliefs about each player's intention."""
        return Observer(self.model, n_people, game, start)

    def replay(self, panel: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """The panel with each person replaced by a simulated one who sees the same others."""
        return replay(self.model, ensure_panel(panel), seed)

    def _estimates(self) -> dict[tuple[str, str], Estimate]:
        rows = {}
        for k, name in enumerate(self.names):
            share = clustered_mean(self.posterior[:, k], self.panel["unit"])
            rows[name, "share of decisions"] = share.clipped(0, 1)
            if isinstance(self.model, LinearModel):
                rows[name, "chance of staying"] = self.intervals.switching.loc[k, k]
                rows |= {(name, term): cell for term, cell in self.intervals.rewards.loc[k].items()}
            else:
                rows[name, "chance of staying"] = Estimate.unbounded(self.switching[k, k])
        return rows

    def _headline(self) -> str:
        ending = "converged" if self.stop_reason == "converged" else f"stopped: {self.stop_reason}"
        what = "The HIQL forecaster" if self.settings.form == "features" else "Tabular HIQL"
        people = len(self.labels)
        return f"{what} with k = {self.k}, fitted to {people:,} people; {ending}. Main intentions:"

    def _cautions(self) -> list[str]:
        cautions = [f"{self.names[k]!r} is hardly used." for k in self.empty]
        cautions += [
            f"{self.names[j]!r} and {self.names[k]!r} act alike." for j, k in self.duplicates
        ]
        if self.k > 1:
            cautions.append("The names describe play, not wants, and another seed may change them.")
        return cautions

    def _decisions(self, panel: pd.DataFrame) -> Decisions:
        return Decisions.of(panel, self.model.grid)


def with_features(fit: IntentionFit, features: Features) -> IntentionFit:
    """A loaded fit, given back the formulas of the user's own features."""
    formulas = Settings.of(features, form="features").formulas
    if not isinstance(fit.model, LinearModel):
        raise ValueError("This fit has no features. Load it without `features`.")
    model = replace(fit.model, formulas=formulas)
    log_likelihood = smooth_chain(chain_of(model, fit.decisions)).log_likelihood
    if not np.isclose(log_likelihood, fit.log_likelihood, rtol=1e-7):
        raise ValueError("These are not the features that the fit was made with. Give those.")
    return replace(fit, model=model, settings=replace(fit.settings, formulas=formulas))
