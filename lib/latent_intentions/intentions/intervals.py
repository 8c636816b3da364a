"""Intervals for reward weights and switching rates, clustered by unit."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.intentions.choices import ChoiceLikelihood
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.likelihood import Likelihood
from latent_intentions.intentions.linear import CUES, LinearModel
from latent_intentions.intentions.model import average_switching
from latent_intentions.stats.delta import DeltaMethod, Point
from latent_intentions.stats.estimate import Estimate

_RANK_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Intervals:
    """Tables of estimates with 95% intervals. Each has a row an intention, numbered from 0.

    `switching` is the average matrix, and `cue_weights` the effect of each cue on the log odds of
    moving to the intention. `unidentified` names the features that, in these data, are constant
    over every menu or a combination of others. Their weights have no interval. Motives also have
    `shares` of the decisions.
    """

    rewards: pd.DataFrame
    switching: pd.DataFrame
    cue_weights: pd.DataFrame
    unidentified: tuple[str, ...]
    shares: tuple[Estimate, ...] = ()


def estimate_intervals(model: LinearModel, decisions: Decisions) -> Intervals:
    """The forecaster's intervals, by the delta method.

    They hold the number of intentions, the discount and the others' reactions fixed, and describe
    the mode that was found.
    """
    units = decisions.history.units[decisions.history.person]
    likelihood = Likelihood(decisions, model, np.float64)
    counts = likelihood.evaluate(model).expected.switch_counts

    def at(vector: Floats) -> Point:
        other = model.unpack(vector)
        there = likelihood.evaluate(other)
        switching = average_switching(other.switching_table, counts)
        figures = {
            "rewards": other.weights,
            "switching": logit(switching.clip(1e-300, 1 - 1e-16)),
            "cue_weights": other.cue_weights.T,
        }
        by_unit = np.bincount(units, np.log(there.expected.step_likelihood))
        return Point(there.gradient, by_unit, figures)

    delta = DeltaMethod(at, model.pack(), likelihood.prior_precision, np.bincount(units))
    rewards = by_intention(delta.estimates("rewards"), model.features)
    unidentified = tuple(np.array(model.features)[_dependent(likelihood.choices)].tolist())
    for name in unidentified:
        rewards[name] = [Estimate.unbounded(cell.value) for cell in rewards[name]]
    return Intervals(
        rewards=rewards,
        switching=by_intention(delta.estimates("switching", in_log_odds=True), rewards.index),
        cue_weights=by_intention(delta.estimates("cue_weights"), CUES),
        unidentified=unidentified,
    )


def by_intention(cells: NDArray, columns: Iterable) -> pd.DataFrame:
    return pd.DataFrame(cells, columns=list(columns)).rename_axis("intention")


def _dependent(choices: ChoiceLikelihood) -> Indices:
    """The features that take part in a combination which is the same for all feasible levels."""
    rows = (choices.table * choices.feasible).reshape(len(choices.table), -1)
    sizes, axes = np.linalg.eigh(rows @ rows.T)
    return np.flatnonzero((axes[:, sizes <= _RANK_TOLERANCE * sizes.max()] ** 2).sum(axis=1) > 1e-6)
