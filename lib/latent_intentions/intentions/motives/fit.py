"""Fitted motives, and what they say about each person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr

from latent_intentions.core.arrays import Floats
from latent_intentions.economy.engine import Game
from latent_intentions.intentions.describe import EMPTY_SHARE, profile_intentions
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.history import Decisions, View
from latent_intentions.intentions.intervals import Intervals
from latent_intentions.intentions.model import Decoding, policies_of
from latent_intentions.intentions.motives.intervals import motive_intervals
from latent_intentions.intentions.motives.likelihood import (
    MotiveLikelihood,
    Prior,
    find_peak,
    with_likeliest_shares,
)
from latent_intentions.intentions.motives.model import STYLES, MotiveModel, Parameters
from latent_intentions.intentions.motives.reference import (
    first_guess,
    prior_around,
    vague_prior,
)
from latent_intentions.intentions.motives.rewards import MOTIVES
from latent_intentions.intentions.motives.style import AIMLESS
from latent_intentions.intentions.motives.switchers import switcher_figures
from latent_intentions.intentions.planning import estimate_reactions
from latent_intentions.intentions.settings import Settings
from latent_intentions.intentions.styles import StyledAgents, StyledObserver, StyleMixture
from latent_intentions.panel.schema import ensure_panel, model_columns
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate

# A panel is unlike the reference if more than this share of its people are aimless,
MOST_AIMLESS = 0.25
# or its own fit beats the reference by more than this, in nats a decision,
MOST_GAIN = 0.15
# or the motives explain less than this part of the entropy of its levels.
LEAST_EXPLAINED = 0.05
# Under this entropy nearly everybody does the same, and there is nothing to explain.
_LEAST_SPREAD = 0.3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MotiveFit(IntentionFit):
    """Fitted motives: an `IntentionFit` whose intentions are keep, match and give.

    `posterior` and `switching` are over the motives, with each person's style summed out.

    Attributes:
        prior: Rows with each parameter's centre, scale and degrees of freedom before the fit.
        gain_over_reference: By how much the fit beats the reference on this panel, in nats a
            decision, less the cost of leaving it. It is None if there was no reference.
    """

    model: MotiveModel  # type: ignore[assignment]
    prior: Floats
    gain_over_reference: float | None

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row a participant.

        A column for each motive holds its share of their rounds. `reversals` is their expected
        number of moves back and forth between free riding and cooperating, and `switcher` the
        probability that they make two or more and spend a fifth of the rounds on each side.
        `aimless` is the probability that they choose without regard to any motive; such rounds
        are counted under match.
        """
        history = self.decisions.history
        held = pd.DataFrame(self.posterior[history.order], columns=list(self.model.motives))
        people = held.groupby(history.person).mean().set_axis(history.participants)
        membership = self.styles.loc[history.participants].to_numpy()
        figures = switcher_figures(self.model, self.decisions, membership)
        people["reversals"], people["switcher"] = figures
        return people.sort_index().assign(aimless=self.styles[list(AIMLESS)].sum(axis=1))

    @cached_property
    def styles(self) -> pd.DataFrame:
        """Each participant's probability of each style: how they decide, whatever they want."""
        membership = self._mixture.membership(self.decisions)
        return pd.DataFrame(membership, self.decisions.history.participants, STYLES).sort_index()

    @property
    def unlike_reference(self) -> str | None:
        """Why this panel is unlike the reference, so that its motives may mean little; or None."""
        aimless = self.styles[list(AIMLESS)].sum(axis=1).mean()
        if aimless > MOST_AIMLESS:
            return f"{aimless:.0%} of its people seem to choose at random, or only to repeat"
        spread = entr(np.bincount(self.decisions.actions) / len(self.panel)).sum()
        if spread < _LEAST_SPREAD:
            return None
        if -self.log_likelihood / len(self.panel) > (1 - LEAST_EXPLAINED) * spread:
            return "the motives predict it hardly better than the levels' overall frequencies do"
        if (self.gain_over_reference or 0) > MOST_GAIN:
            return f"its own fit is better by {self.gain_over_reference:.2f} nats a decision"
        return None

    @cached_property
    def intervals(self) -> Intervals:
        """95% intervals for shares, weights and switching rates, worked out on first use."""
        return motive_intervals(self.model, self.decisions, Prior(*self.prior), self.posterior)

    def predict(self, panel: pd.DataFrame) -> Floats:
        """Each row's probabilities of the levels, from earlier rounds alone."""
        return self._mixture.predict(self._decisions(panel))

    def decode(self, panel: pd.DataFrame | None = None) -> Decoding:
        """Beliefs about each row's motive, in the fitted panel unless another is given."""
        return self._mixture.decode(self.decisions if panel is None else self._decisions(panel))

    def agents(  # type: ignore[override]
        self, n_people: int, rng: np.random.Generator, start: ArrayLike | None = None
    ) -> StyledAgents:
        """Draw people, so that `economy.engine.play(fit, n_people)` lets them play one another."""
        return StyledAgents(self._mixture, n_people, rng, start)

    def observer(  # type: ignore[override]
        self, n_people: int, game: Game, start: ArrayLike | None = None
    ) -> StyledObserver:
        """Follow a game in progress, with beliefs about each player's motive."""
        return StyledObserver(self._mixture, n_people, game, start)

    def replay(self, panel: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """The panel with each person replaced by a simulated one who sees the same others."""
        return self._mixture.replay(ensure_panel(panel), seed)

    @property
    def _mixture(self) -> StyleMixture:
        return StyleMixture(self.model.styles, self.model.style_shares)

    def _estimates(self) -> dict[tuple[str, str], Estimate]:
        rows = {}
        for k, name in enumerate(self.names):
            rows[name, "share of decisions"] = self.intervals.shares[k]
            rows[name, "chance of staying"] = self.intervals.switching.loc[k, k]
            weights = self.intervals.rewards.loc[k]
            rows |= {(name, feature): cell for feature, cell in weights.items() if cell.value}
        history = self.decisions.history
        switcher = self.people["switcher"].loc[history.participants]
        rows["Switchers", "share of people"] = clustered_share(switcher, history.units)
        return rows

    def _headline(self) -> str:
        ending = "converged" if self.stop_reason == "converged" else f"stopped: {self.stop_reason}"
        people = len(self.labels)
        return f"HIQL with {self.k} motives, fitted to {people:,} people; {ending}. Main motives:"

    def _cautions(self) -> list[str]:
        cautions = [f"{self.names[k]!r} is hardly used." for k in self.empty]
        if self.unlike_reference:
            cautions.append(f"This panel is unlike the reference: {self.unlike_reference}.")
        if self.panel["unit"].nunique() < 2:
            cautions.append("There is one independent unit, and so there are no intervals.")
        return cautions


def fit_motives(
    panel: pd.DataFrame, settings: Settings, n_motives: int, reference: Parameters | None
) -> MotiveFit:
    """Start from the `reference` and shrink toward it, or with None fit the panel alone."""
    decisions, motives = Decisions.of(panel, settings.grid), MOTIVES[n_motives]
    prior = vague_prior(motives) if reference is None else prior_around(reference, motives)
    start = MotiveModel(
        motives,
        reference or first_guess(motives),
        estimate_reactions(decisions, settings.grid),
        settings.switching_in_use,
        settings.discount_in_use,
        settings.grid,
    )
    likelihood = MotiveLikelihood(decisions, start, prior, np.float32)
    at_start = likelihood.evaluate(start)
    if reference is not None:
        start = with_likeliest_shares(likelihood, start, at_start.by_style)
    model, stop_reason = find_peak(likelihood, start)
    there = likelihood.evaluate(model)
    gain = (there.objective - at_start.objective) / len(decisions)

    mixture = StyleMixture(model.styles, model.style_shares)
    posterior, switching = mixture.decode(decisions).posterior, there.switching
    posterior.flags.writeable = switching.flags.writeable = False
    membership = mixture.membership(decisions)[decisions.history.person]

    def policies(view: View) -> Floats:
        each = [policies_of(style, view, decisions.feasible) for style in model.styles]
        return np.einsum("ns,skan->kan", membership, each)

    profile = profile_intentions(policies, decisions, posterior[decisions.history.order], motives)
    return MotiveFit(
        model=model,
        settings=settings,
        posterior=posterior,
        switching=switching,
        profile=profile,
        empty=tuple(np.flatnonzero(profile["share"] < EMPTY_SHARE).tolist()),
        duplicates=(),
        log_likelihood=float(there.by_person.sum()),
        stop_reason=stop_reason,
        start_objectives=(there.objective,),
        panel=model_columns(panel),
        prior=np.array(prior),
        gain_over_reference=None if reference is None else gain,
    )
