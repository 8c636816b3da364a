"""Intervals for reward weights and switching rates, clustered by unit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.parallel import map_tasks
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.likelihood import Likelihood
from latent_intentions.intentions.linear import CUES, LinearModel
from latent_intentions.intentions.model import average_switching
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.sandwich import sandwich

_STEP = 1e-5
_RANK_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Intervals:
    """Tables of `Estimate`s with 95% intervals, a row an intention.

    `switching` is the average matrix, and `cue_weights` the effect of each cue on the log odds of
    moving to the intention. `unidentified` names the features that, in these data, are constant
    over every menu or a combination of others. Their weights have no interval.
    """

    rewards: pd.DataFrame
    switching: pd.DataFrame
    cue_weights: pd.DataFrame
    unidentified: tuple[str, ...]


def estimate_intervals(model: LinearModel, decisions: Decisions) -> Intervals:
    """Intervals by the delta method.

    Each is the wider of the sandwich interval, clustered by unit, and the one from the curvature
    alone, because the sandwich is too narrow when units are few. They hold the number of
    intentions, the discount and the others' reactions fixed, and describe the mode that was found.
    """
    units = decisions.history.units[decisions.history.person]
    likelihood, origin = Likelihood(decisions, model, np.float64), model.pack()
    nudged = [model.unpack(vector) for vector in origin + _STEP * np.eye(len(origin))]
    slopes = map_tasks(partial(_slopes, likelihood, units), [model, *nudged], label="intervals")
    hessian, scores = ((np.array(part[1:]) - part[0]) / _STEP for part in zip(*slopes, strict=True))
    sizes, axes = np.linalg.eigh(-(hessian + hessian.T) / 2)
    plain = axes / np.maximum(sizes, likelihood.prior_precision.min()) @ axes.T
    n_units = scores.shape[1]
    scores -= scores.mean(axis=1, keepdims=True)
    scores *= np.sqrt(n_units / max(n_units - 1, 1))
    # The prior counts as one more observation of each parameter.
    prior = np.diag(np.sqrt(likelihood.prior_precision))
    covariances = plain, sandwich(plain, np.vstack([scores.T, prior]))
    critical = stdtrit(n_units - 1, 0.975) if n_units > 1 else np.inf

    def table(measure: Callable[[LinearModel], Floats], in_log_odds: bool = False) -> pd.DataFrame:
        value = measure(model)
        change = np.array([(measure(other) - value).ravel() / _STEP for other in nudged])
        errors = np.sqrt(np.max([(c @ change * change).sum(axis=0) for c in covariances], axis=0))
        cells = []
        for centre, error in zip(value.ravel().tolist(), errors.tolist(), strict=True):
            margin = critical * error if error else 0.0
            ends = np.array([centre, centre - margin, centre + margin])
            if in_log_odds:
                ends = expit(ends)
                error *= ends[0] * (1 - ends[0])
            cells.append(Estimate(*np.append(ends, error).tolist()))
        return pd.DataFrame(np.reshape(np.array(cells), value.shape)).rename_axis("intention")

    counts = likelihood.evaluate(model).expected.switch_counts

    def log_odds(other: LinearModel) -> Floats:
        return logit(average_switching(other.switching_table, counts).clip(1e-300, 1 - 1e-16))

    rewards = table(lambda other: other.weights).set_axis(list(model.features), axis=1)
    unidentified = tuple(np.array(model.features)[_dependent(likelihood)].tolist())
    for name in unidentified:
        rewards[name] = [Estimate.unbounded(cell.value) for cell in rewards[name]]
    cue_weights = table(lambda other: other.cue_weights.T).set_axis(list(CUES), axis=1)
    return Intervals(rewards, table(log_odds, in_log_odds=True), cue_weights, unidentified)


def _slopes(likelihood: Likelihood, units: Indices, model: LinearModel) -> tuple[Floats, Floats]:
    """The gradient, and each unit's log-likelihood. Their changes give curvature and scores."""
    result = likelihood.evaluate(model)
    return result.gradient, np.bincount(units, np.log(result.expected.step_likelihood)).astype(
        float
    )


def _dependent(likelihood: Likelihood) -> Indices:
    """The features that take part in a combination which is the same for all feasible levels."""
    rows = (likelihood.table * likelihood.feasible).reshape(len(likelihood.table), -1)
    sizes, axes = np.linalg.eigh(rows @ rows.T)
    return np.flatnonzero((axes[:, sizes <= _RANK_TOLERANCE * sizes.max()] ** 2).sum(axis=1) > 1e-6)
