"""Intervals for the motives' shares, weights and switching rates."""

import numpy as np
from scipy.special import logit

from latent_intentions.core.arrays import Floats
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.intervals import Intervals, by_intention
from latent_intentions.intentions.motives.likelihood import MotiveLikelihood, Prior
from latent_intentions.intentions.motives.model import MotiveModel
from latent_intentions.intentions.motives.rewards import CUES
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.delta import DeltaMethod, Point


def motive_intervals(
    model: MotiveModel, decisions: Decisions, prior: Prior, posterior: Floats
) -> Intervals:
    """By the delta method, clustered by unit. They allow for a lab's distance from the reference.

    A share's interval also allows for which people happened to be sampled.
    """
    history = decisions.history
    units = history.units[history.person]
    likelihood = MotiveLikelihood(decisions, model, prior, np.float64)

    def at(vector: Floats) -> Point:
        other = model.unpack(vector)
        there = likelihood.evaluate(other)
        figures = {
            "shares": logit((there.held / len(decisions)).clip(1e-12, 1 - 1e-12)),
            "rewards": other.want_weights,
            "switching": logit(there.switching.clip(1e-300, 1 - 1e-16)),
            "cue_weights": other.parameters.cue_weights.T * (model.switching == "state"),
        }
        return Point(there.gradient, np.bincount(history.units, there.by_person), figures)

    delta = DeltaMethod(at, model.pack(), prior.precision(model.pack()), np.bincount(units))
    means = [clustered_mean(held, units) for held in posterior[history.order].T]
    sampling = [mean.standard_error / max(mean.value * (1 - mean.value), 1e-12) for mean in means]
    rewards = delta.estimates("rewards")
    columns = model.rewards().columns
    return Intervals(
        rewards=by_intention(rewards[:, model.want_weights.any(axis=0)], columns),
        switching=by_intention(delta.estimates("switching", in_log_odds=True), range(len(means))),
        cue_weights=by_intention(delta.estimates("cue_weights"), CUES),
        unidentified=(),
        shares=tuple(delta.estimates("shares", in_log_odds=True, other_error=np.array(sampling))),
    )
