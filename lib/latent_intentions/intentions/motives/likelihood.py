"""The likelihood of a population of styles, with a prior, and the search for its peak."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy.special import logsumexp, softmax

from latent_intentions.core.arrays import Floats
from latent_intentions.core.em import StopReason
from latent_intentions.core.messages import Chain, smooth_chain
from latent_intentions.core.optimise import maximise
from latent_intentions.intentions.choices import ChoiceLikelihood
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.model import chain_of
from latent_intentions.intentions.motives.model import N_FITTED_STYLES, MotiveModel, Parameters
from latent_intentions.intentions.motives.rewards import MOTIVE_FEATURES, cue_table

_MAX_STEPS = 1000
# No peak lies this far out, but a trial step along a flat direction can.
_FURTHEST = 20.0
# The search ends when no slope is steeper than this, in nats for a step of one standard error.
_FLAT = 0.05
# About how much one decision says about each part. It only steers the search.
_INFORMATION = {
    "wants": 0.01,
    "scales": 0.02,
    "habits": 0.005,
    "style_logits": 0.01,
    "start_logits": 0.002,
    "switch_logits": 0.001,
    "cue_weights": 0.0005,
}


class Prior(NamedTuple):
    """For each packed parameter, a normal curve whose tails are those of Student's t."""

    mean: Floats
    sd: Floats
    degrees: Floats

    def log_density(self, point: Floats) -> tuple[float, Floats]:
        """Up to a constant, and its gradient."""
        squares = ((point - self.mean) / self.sd) ** 2
        value = -self.degrees @ np.log1p(squares / self.degrees) / 2
        return float(value), (self.mean - point) * self.precision(point)

    def precision(self, point: Floats) -> Floats:
        """That of the normal prior which would pull as hard at this point."""
        return 1 / (self.sd**2 + (point - self.mean) ** 2 / self.degrees)


@dataclass(frozen=True)
class Evaluation:
    """The log-likelihood plus the log prior, its gradient, and the E-step behind them.

    `by_person` holds the log-likelihoods, and `by_style` those within each style. `held` and
    `switches` are the expected counts of each motive and of each move between two, in all.
    """

    objective: float
    gradient: Floats
    by_person: Floats
    by_style: Floats
    held: Floats
    switches: Floats

    @property
    def switching(self) -> Floats:
        """The chance of each move. A motive that nobody held is taken to last."""
        counts = self.switches + 1e-9 * np.eye(len(self.switches))
        return counts / counts.sum(axis=1, keepdims=True)


class MotiveLikelihood:
    """One set of decisions, laid out for evaluating many models shaped like `model`."""

    def __init__(
        self, decisions: Decisions, model: MotiveModel, prior: Prior, dtype: DTypeLike
    ) -> None:
        self.history, self.prior = decisions.history, prior
        self.choices = ChoiceLikelihood(
            decisions, MOTIVE_FEATURES, model.reactions, model.discount, dtype
        )
        self.cues, self.steps = cue_table(decisions.view), np.arange(len(decisions))
        # The fixed styles have no parameters, so each person's figures under them are found once.
        fixed = [smooth_chain(chain_of(s, decisions)) for s in model.styles[N_FITTED_STYLES:]]
        self.fixed_scores = [self._by_person(np.log(each.step_likelihood)) for each in fixed]
        self.fixed_held = np.array([self._by_person(each.posterior) for each in fixed])
        self.fixed_switches = np.array([self._by_person(each.switch_counts) for each in fixed])

    def evaluate(self, model: MotiveModel) -> Evaluation:
        """By Fisher's identity, the gradient is that of EM's expected log-likelihood."""
        styles, k = model.fitted_styles(self.choices.planner), len(model.motives)
        odds = self.choices.odds(np.vstack([style.weights for style in styles]))

        # E-step: the motives within each style, and then each person's style.
        reconsidered = [style.reconsidered(self.cues) for style in styles]
        switching = [style.switching(q) for style, q in zip(styles, reconsidered, strict=True)]
        smoothed = []
        for style, chances, chosen in zip(
            styles, switching, np.split(odds.chosen, len(styles)), strict=True
        ):
            steps = self.steps, chosen.T, self.choices.column, self.history.bounds
            smoothed.append(smooth_chain(Chain(style.start, chances.transpose(2, 0, 1), *steps)))
        scores = [self._by_person(np.log(each.step_likelihood)) for each in smoothed]
        by_style = np.array([*scores, *self.fixed_scores])
        joint = by_style + np.log(model.style_shares)[:, None]
        by_person = logsumexp(joint, axis=0)
        membership = np.exp(joint - by_person)

        # Each slope is an expected count less the count that the model implies.
        fixed = membership[len(styles) :]
        held = np.tensordot(fixed, self.fixed_held, 2)
        switches = np.tensordot(fixed, self.fixed_switches, 2)
        posteriors, starts, moves, pulled = [], [], [], np.zeros((k, len(self.steps)))
        for s, (style, expected) in enumerate(zip(styles, smoothed, strict=True)):
            weight = membership[s, self.history.person]
            posteriors.append(expected.observation_counts.T * weight[self.choices.order])
            first = membership[s] @ expected.posterior[self.history.bounds[:-1]]
            starts.append(first - style.start * first.sum())
            counts = np.ascontiguousarray(expected.switch_counts.transpose(1, 2, 0)) * weight
            held += weight @ expected.posterior
            switches += counts.sum(axis=2)
            # Only those who reconsidered say anything about the log odds.
            stays = np.diag_indices(k)
            counts[stays] *= style.reconsiders * reconsidered[s][stays] / switching[s][stays]
            counts -= counts.sum(axis=1, keepdims=True) * reconsidered[s]
            counts[stays] = 0
            moves.append(counts.sum(axis=2)[~np.eye(k, dtype=bool)])
            pulled += counts.sum(axis=0)
        in_weights = self.choices.gradient(odds, np.vstack(posteriors))[0]
        gradient = Parameters(
            **model.reward_gradient(in_weights.reshape(len(styles), k, -1)),
            style_logits=model.share_gradient(membership.sum(axis=1)),
            start_logits=np.array(starts),
            switch_logits=np.array(moves),
            cue_weights=self.cues @ (pulled if model.switching == "state" else 0 * pulled).T,
        )
        log_prior, pull = self.prior.log_density(model.pack())
        objective = float(by_person.sum()) + log_prior
        return Evaluation(objective, gradient.pack() + pull, by_person, by_style, held, switches)

    def _by_person(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.history.bounds[:-1])


def with_likeliest_shares(
    likelihood: MotiveLikelihood, model: MotiveModel, by_style: Floats
) -> MotiveModel:
    """The model with its styles' shares alone fitted.

    A search from the reference's shares would bend a common style to fit people who are better
    described by a rare one, such as the aimless.
    """
    prior = Prior(*(model.parameters.unpack(part).style_logits for part in likelihood.prior))

    def at(logits: Floats) -> MotiveModel:
        return replace(model, parameters=replace(model.parameters, style_logits=logits))

    def objective(logits: Floats) -> tuple[float, Floats]:
        joint = by_style + np.log(at(logits).style_shares)[:, None]
        slopes = at(logits).share_gradient(softmax(joint, axis=0).sum(axis=1))
        log_prior, pull = prior.log_density(logits)
        return logsumexp(joint, axis=0).sum() + log_prior, slopes + pull

    return at(maximise(objective, 0 * prior.mean, np.eye(len(prior.mean)), ftol=1e-6).point)


def within_reach(
    likelihood: MotiveLikelihood, model: MotiveModel, point: Floats
) -> tuple[float, Floats]:
    """The objective and its gradient. Beyond `_FURTHEST` it falls away, and cannot overflow."""
    inside = point.clip(-_FURTHEST, _FURTHEST)
    there, excess = likelihood.evaluate(model.unpack(inside)), point - inside
    return there.objective - excess @ excess, np.where(excess, -2 * excess, there.gradient)


def find_peak(likelihood: MotiveLikelihood, start: MotiveModel) -> tuple[MotiveModel, StopReason]:
    """The model at the peak of the posterior that lies uphill of `start`."""
    information = len(likelihood.steps) * Parameters.filled(start.motives, _INFORMATION).pack()
    scale = np.diag((information + likelihood.prior.sd**-2) ** -0.5)

    options = {"maxiter": _MAX_STEPS, "maxcor": 40, "gtol": _FLAT, "ftol": 1e-7}
    peak = maximise(partial(within_reach, likelihood, start), start.pack(), scale, **options)
    reason: StopReason = "converged" if peak.n_steps < _MAX_STEPS else "iteration limit"
    return start.unpack(peak.point), reason
