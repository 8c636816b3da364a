"""The search for the highest mode: dispersed starts, and then moves that split and drop types."""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from latent_intentions.baselines.bayesian.density import (
    Choices,
    evaluate,
    free_types,
    log_posterior,
    pack,
    unpack,
)
from latent_intentions.baselines.bayesian.model import PRIOR_SD, TERMS, choice_probabilities
from latent_intentions.core.arrays import Floats
from latent_intentions.core.optimise import Maximum, maximise
from latent_intentions.core.parallel import map_tasks

_START_SD = 3.0
_SAME_LOG_DENSITY = 0.1
# Gradients at which a search ends, in nats a posterior sd. Trial moves need only be ranked.
_TOLERANCE, _TRIAL_TOLERANCE = 0.02, 0.3
# People change type quickly at first, so the sds are measured afresh before each run of steps.
_STEPS = (5, 15, 30, 30, 1000)
_DROPS_TRIED = 3


@dataclass(frozen=True, eq=False)
class ModeSearch:
    """The highest mode found, its log density, and that at which each start ended."""

    theta: Floats
    shares: Floats
    log_density: float
    start_log_densities: Floats

    @property
    def point(self) -> Floats:
        return pack(self.theta, self.shares)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each distinct mode: how far `below` the best it is, and its `starts`.

        The best has no starts if only a split led to it.
        """
        below = np.sort(np.append(0, self.log_density - self.start_log_densities))
        mode = np.cumsum(np.append(0, np.diff(below) > _SAME_LOG_DENSITY))
        table = pd.Series(below).groupby(mode).agg(below="min", starts="size")
        table.loc[0, "starts"] -= 1  # the best mode itself was counted as one
        return table


def find_modes(
    choices: Choices, n_types: int, n_starts: int, seed: int, weights: Floats | None = None
) -> ModeSearch:
    """Start from random weights and equal shares, and improve the best mode while a move gains."""
    weights = np.ones(choices.n_people) if weights is None else weights
    if n_types == 1:
        n_starts = 1  # a single type has a single mode
    size = n_starts, free_types(n_types) * len(TERMS)
    draws = np.random.default_rng(seed).normal(0, _START_SD, size)
    starts = np.column_stack([draws, np.zeros((n_starts, n_types - 1))])
    ends = map_tasks(partial(local_mode, choices, n_types, weights), starts, label="modes")
    best = max(ends, key=attrgetter("objective"))
    while n_types > 2:
        moved = _split_and_drop(choices, n_types, weights, best.point)
        if moved.objective < best.objective + _SAME_LOG_DENSITY:
            break
        best = local_mode(choices, n_types, weights, moved.point)
    theta, shares = unpack(best.point, n_types)
    return ModeSearch(theta, shares, best.objective, np.array([end.objective for end in ends]))


def local_mode(
    choices: Choices, n_types: int, weights: Floats, start: Floats, tolerance: float = _TOLERANCE
) -> Maximum:
    """The mode that L-BFGS reaches from `start`, with each person counted `weights[i]` times.

    The terms are nearly collinear, and types differ greatly in how tightly they are determined.
    Steps measured in posterior sds halve the work, and end on a poor mode less often.
    """
    density = partial(log_posterior, choices=choices, n_types=n_types, weights=weights)
    for steps in _STEPS:
        members, _, scales = _type_scales(choices, n_types, weights, start)
        log_odds_scale = np.diag((members.sum(axis=0)[:-1] + 1) ** -0.5)
        scale = block_diag(*scales[: free_types(n_types)], log_odds_scale)
        end = maximise(density, start, scale, maxcor=20, maxiter=steps, ftol=1e-12, gtol=tolerance)
        if end.n_steps < steps:
            break
        start = end.point
    return end


def _type_scales(
    choices: Choices, n_types: int, weights: Floats, point: Floats
) -> tuple[Floats, Floats, Floats]:
    """How tightly each type's weights would be determined, if its members were known.

    Returns the weighted memberships (people x types), the terms that each type is expected to
    choose (cells x types x terms), and a square root of each type's covariance.
    """
    theta, shares = unpack(point, n_types)
    members = weights[:, None] * evaluate(choices, theta, shares)[1]
    chances = choice_probabilities(choices.design, choices.feasible, theta)
    expected = chances @ choices.design
    information = np.tile(np.eye(len(TERMS)) / PRIOR_SD**2, (n_types, 1, 1))
    for k in range(n_types):
        visits = np.bincount(choices.cell, members[choices.person, k])[:, None] * chances[:, k]
        gaps = (choices.design - expected[:, k, None]).reshape(-1, len(TERMS))
        information[k] += (gaps.T * visits.ravel()) @ gaps
    return members, expected, np.linalg.inv(np.linalg.cholesky(information)).transpose(0, 2, 1)


def _split_and_drop(choices: Choices, n_types: int, weights: Floats, point: Floats) -> Maximum:
    """Add a type by the best split, and then drop the one that is missed least."""

    def highest(count: int, starts: list[Floats]) -> Maximum:
        trial = partial(local_mode, choices, count, weights, tolerance=_TRIAL_TOLERANCE)
        return max(map_tasks(trial, starts, label="moves"), key=attrgetter("objective"))

    grown = highest(n_types + 1, _splits(choices, n_types, weights, point))
    return highest(n_types, _drops(choices, n_types + 1, weights, grown.point)[:_DROPS_TRIED])


def _splits(choices: Choices, n_types: int, weights: Floats, point: Floats) -> list[Floats]:
    """Each type cut in two, along the direction in which its members' own gradients differ most."""
    theta, shares = unpack(point, n_types)
    members, expected, scales = _type_scales(choices, n_types, weights, point)
    starts = []
    for k, (belongs, scale) in enumerate(zip(members.T, scales, strict=True)):
        gradients = choices.chosen.copy()
        np.subtract.at(gradients, choices.person, expected[choices.cell, k])
        gradients = gradients @ scale
        direction = np.linalg.eigh((gradients.T * belongs) @ gradients)[1][:, -1]
        # The confused type cannot move, so the new type goes towards the longer tail.
        direction *= np.sign(belongs @ (gradients @ direction) ** 3)
        step = np.sqrt(belongs.sum()) * scale @ direction
        moved, halved = theta.copy(), shares.copy()
        moved[k] -= step
        halved[k] /= 2
        starts.append(pack(np.vstack([theta[k] + step, moved]), np.append(halved[k], halved)))
    return starts


def _drops(choices: Choices, n_types: int, weights: Floats, point: Floats) -> list[Floats]:
    """The point without each of its free types in turn, highest first."""
    theta, shares = unpack(point, n_types)
    rests = [
        (np.delete(theta, k, axis=0), np.delete(shares, k) / (1 - shares[k]))
        for k in range(n_types - 1)
    ]
    rests.sort(key=lambda rest: -weights @ evaluate(choices, *rest)[0])
    return [pack(*rest) for rest in rests]
