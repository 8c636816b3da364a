"""Fit latent intentions to a public goods panel."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from latent_intentions.core.arrays import Floats
from latent_intentions.core.em import StopReason
from latent_intentions.core.fit import Fit, summary_table
from latent_intentions.core.messages import smooth_chain
from latent_intentions.core.progress import with_progress
from latent_intentions.economy.engine import Game
from latent_intentions.intentions.agents import IntentionAgents, Observer, replay
from latent_intentions.intentions.describe import find_redundant, profile_intentions
from latent_intentions.intentions.features import Features, columns_read
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.intervals import Intervals, estimate_intervals
from latent_intentions.intentions.linear import LinearModel
from latent_intentions.intentions.model import (
    Decoding,
    IntentionModel,
    average_switching,
    chain_of,
    decode,
    policies_of,
    predict_levels,
)
from latent_intentions.intentions.settings import Settings, checked_count
from latent_intentions.panel.schema import COLUMNS, ensure_panel
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.cross_validation import cross_validate
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import held_out_units
from latent_intentions.stats.scores import mean_log_score
from latent_intentions.stats.selection import choose_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_INTENTIONS = 12
_SELECTION_FOLDS = 3
_SELECTION_STARTS = 4
_PATIENCE = 2
# Refits from other random starts move a held-out score by up to this, in nats a decision, which
# the standard error leaves out.
NEGLIGIBLE = 0.002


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

    model: IntentionModel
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
            raise ValueError("Only the default form, 'features', has intervals.")
        return estimate_intervals(self.model, self.decisions)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, counting decisions. Lower is better."""
        return float(self.n_parameters * np.log(len(self.posterior)) - 2 * self.log_likelihood)

    def summary(self) -> pd.DataFrame:
        """Each intention's share of decisions, its chance of lasting, and its reward weights."""
        rows: dict[tuple[str, str], Estimate] = {}
        for k, name in enumerate(self.names):
            rows[name, "share of decisions"] = clustered_mean(
                self.posterior[:, k], self.panel["unit"]
            ).clipped(0, 1)
            if isinstance(self.model, LinearModel):
                rows[name, "chance of staying"] = self.intervals.switching.loc[k, k]
                rows |= {(name, term): cell for term, cell in self.intervals.rewards.loc[k].items()}
            else:
                rows[name, "chance of staying"] = Estimate.unbounded(self.switching[k, k])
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

    def _headline(self) -> str:
        ending = "converged" if self.stop_reason == "converged" else f"stopped: {self.stop_reason}"
        return (
            f"HIQL with {self.k} intention{'s' if self.k > 1 else ''} (form {self.settings.form!r})"
            f", fitted to {len(self.labels):,} people; {ending}. Their main intentions:"
        )

    def _cautions(self) -> list[str]:
        cautions = [f"{self.names[k]!r} is hardly used." for k in self.empty]
        cautions += [
            f"{self.names[j]!r} and {self.names[k]!r} act alike." for j, k in self.duplicates
        ]
        if self.k > 1:
            cautions.append("Another seed may find other intentions.")
        return cautions

    def _decisions(self, panel: pd.DataFrame) -> Decisions:
        return Decisions.of(panel, self.model.grid)


def fit_intentions(
    panel: pd.DataFrame,
    n_intentions: int | None = None,
    *,
    seed: int = 0,
    max_intentions: int = 6,
    **options: Any,
) -> IntentionFit:
    """Fit hierarchical inverse Q-learning (HIQL): what people are after, round by round.

    Args:
        panel: A row a decision, in any order.
        n_intentions: How many. If None, the number is chosen on held-out units (or people, if the
            panel is a single unit).
        seed: Fixes the starts and the folds.
        max_intentions: The largest number that is tried when choosing. The search ends sooner
            if two more intentions bring no better score.
        **options: Any of the following.

    Keyword Args:
        form: "features" (the default) has rewards linear in named features, and plans over the
            rounds left. "published" has a table of rewards over the others' last level, and
            "published with inertia" over one's own last level too.
        switching: "state" lets it depend on the round before (the default with features),
            "constant" does not (the default with tables), and "none" gives fixed types.
        discount: The weight of the next round: by default 0.3 with features, and 0.9 with tables,
            where it changes the rewards and not the fit.
        features: Names in `intentions.features.FEATURES` (by default all of them) and functions of
            your own, or a mapping from name to function. A function is given a `StateAction`.
        grid: The contribution levels; by default `core.levels.FIVE_LEVELS`.
        n_starts: The number of random starts; by default 10.

    Returns:
        An `IntentionFit`. The method is that of Zhu et al. (2024).

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(80, types=["free rider", "cooperator"], lengths=[10])
    >>> fit = li.fit_intentions(panel, 2)
    >>> fit.names, fit.posterior.shape
    (['1 keep', '2 give'], (800, 2))
    """
    settings, panel = Settings.of(seed=seed, **options), ensure_panel(panel)
    if n_intentions is not None:
        return _fit(panel, settings, checked_count("n_intentions", n_intentions, MAX_INTENTIONS))
    most = checked_count("max_intentions", max_intentions, MAX_INTENTIONS)
    quick = replace(settings, n_starts=min(settings.n_starts, _SELECTION_STARTS))
    scores: dict[int, Floats] = {}
    for k in with_progress(range(1, most + 1), "choosing how many intentions"):
        scores[k] = _held_out(panel, quick, k, _SELECTION_FOLDS)
        if k - max(scores, key=lambda count: scores[count].mean()) >= _PATIENCE:
            break
    selection = choose_count(pd.DataFrame(scores), held_out_units(panel), NEGLIGIBLE)
    selection = selection.rename_axis("n_intentions")
    chosen = int(selection["chosen"].idxmax())
    counts = with_progress(scores, "fitting each number of intentions")
    fits = {k: _fit(panel, settings if k == chosen else quick, k) for k in counts}
    selection["bic"] = [fit.bic for fit in fits.values()]
    return replace(fits[chosen], selection=selection)


def held_out_scores(
    panel: pd.DataFrame, n_intentions: int, *, n_folds: int = 5, **options: Any
) -> Floats:
    """Each row's one-step-ahead log-probability, under a fit that never saw its unit."""
    n_intentions = checked_count("n_intentions", n_intentions, MAX_INTENTIONS)
    return _held_out(ensure_panel(panel), Settings.of(**options), n_intentions, n_folds)


def _fit(panel: pd.DataFrame, settings: Settings, n_intentions: int) -> IntentionFit:
    decisions = Decisions.of(panel, settings.grid)
    run = settings.estimate(decisions, n_intentions)
    weights = smooth_chain(chain_of(run.parameters, decisions)).posterior + 1e-300
    gives = settings.grid.values[decisions.actions] @ weights / weights.sum(axis=0)
    model = run.parameters.reordered(np.argsort(gives))

    policies = policies_of(model, decisions.view, decisions.feasible)
    chain = chain_of(model, decisions, policies)
    expected = smooth_chain(chain)
    switching = average_switching(chain.switching, expected.switch_counts)
    posterior = decisions.history.as_given(expected.posterior)
    posterior.flags.writeable = switching.flags.writeable = False
    read = columns_read(settings.formulas.values(), decisions.view)
    return IntentionFit(
        model,
        settings,
        posterior,
        switching,
        profile_intentions(model, decisions, expected.posterior),
        *find_redundant(policies, expected.posterior),
        expected.log_likelihood,
        run.stop_reason,
        run.start_objectives,
        panel[[*COLUMNS, *sorted(read.difference(COLUMNS))]],
    )


def _held_out(panel: pd.DataFrame, settings: Settings, n_intentions: int, n_folds: int) -> Floats:
    fit = partial(_fit, settings=settings, n_intentions=n_intentions)
    return cross_validate(fit, panel, n_folds=n_folds, seed=settings.seed, grid=settings.grid)


def with_features(fit: IntentionFit, features: Features) -> IntentionFit:
    """A loaded fit, given back the formulas of the user's own features."""
    formulas = Settings.of(features).formulas
    if not isinstance(fit.model, LinearModel):
        raise ValueError("This fit has no features. Load it without `features`.")
    model = replace(fit.model, formulas=formulas)
    log_likelihood = smooth_chain(chain_of(model, fit.decisions)).log_likelihood
    if not np.isclose(log_likelihood, fit.log_likelihood, rtol=1e-7):
        raise ValueError("These are not the features that the fit was made with. Give those.")
    return replace(fit, model=model, settings=replace(fit.settings, formulas=formulas))
