"""The posterior density with everybody's type summed out, and its gradient.

A point holds the weights of each free type, and then the log-odds of each type against the last.
With two types or more, the last is the confused one, whose weights are all zero.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray
from scipy.special import softmax

from latent_intentions.baselines.bayesian.model import PRIOR_SD, TERMS, situations, terms
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.panel.history import History


@dataclass(frozen=True, eq=False)
class Choices:
    """The decisions that follow a known round. Each points to its `cell`, a distinct situation.

    `design` is cells x levels x terms. Person i, who is `participants[i]`, made decisions
    `bounds[i]:bounds[i + 1]`, and `chosen[i]` sums the terms of the levels that they chose.
    """

    design: Floats
    feasible: NDArray[np.bool_]
    cell: Indices
    level: Indices
    person: Indices
    bounds: Indices
    chosen: Floats
    participants: pd.Index

    @classmethod
    def of(cls, history: History, grid: Grid) -> "Choices":
        follows = ~np.isnan(history.others)
        if not follows.any():
            raise ValueError("Bayesian types need somebody who played two rounds in a row.")
        seen = situations(history.others, history.time_left, history.own, grid)[follows]
        feasible = grid.feasible(history.panel)[follows]
        keys = pd.DataFrame(np.column_stack([seen, feasible]))
        cell = keys.groupby(list(keys.columns)).ngroup().to_numpy(copy=True)
        example = np.unique(cell, return_index=True)[1]
        design = terms(seen[example], grid)
        level, person = grid.level_of(history.column("share")[follows]), history.person[follows]
        chosen = np.zeros((len(history.participants), len(TERMS)))
        np.add.at(chosen, person, design[cell, level])
        bounds = np.searchsorted(person, np.arange(len(chosen) + 1))
        return cls(
            design, feasible[example], cell, level, person, bounds, chosen, history.participants
        )

    @property
    def n_people(self) -> int:
        return len(self.chosen)


def free_types(n_types: int) -> int:
    return max(n_types - 1, 1)


def unpack(point: Floats, n_types: int) -> tuple[Floats, Floats]:
    """The weights (types x terms) and the shares at a point."""
    theta, n_weights = np.zeros((n_types, len(TERMS))), free_types(n_types) * len(TERMS)
    theta.flat[:n_weights] = point[:n_weights]
    return theta, softmax(np.append(point[n_weights:], 0))


def pack(theta: Floats, shares: Floats) -> Floats:
    """The inverse of `unpack`."""
    return np.r_[theta[: free_types(len(theta))].ravel(), np.log(shares[:-1] / shares[-1])]


def log_posterior(
    point: Floats, choices: Choices, n_types: int, weights: Floats
) -> tuple[float, Floats]:
    """The log density and its gradient, with each person counted `weights[i]` times."""
    theta, shares = unpack(point, n_types)
    log_likelihoods, memberships, gradient = evaluate(choices, theta, shares, weights)
    # A flat Dirichlet prior on the shares is their product, as a density of the log-odds.
    prior = np.log(shares + 1e-300).sum() - (theta**2).sum() / (2 * PRIOR_SD**2)
    by_weight = (gradient - theta / PRIOR_SD**2)[: free_types(n_types)]
    by_odds = weights @ memberships + 1 - shares * (weights.sum() + n_types)
    return weights @ log_likelihoods + prior, np.concatenate([by_weight.ravel(), by_odds[:-1]])


def evaluate(
    choices: Choices, theta: Floats, shares: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Each person's log-likelihood, their P(type | their play), and the gradient by `theta`."""
    weights = np.ones(choices.n_people) if weights is None else weights
    data = choices.design, choices.feasible, choices.cell, choices.bounds, choices.chosen
    return _evaluate(*data, theta, np.log(shares + 1e-300), weights)


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "arcp"}, error_model="numpy")
def _evaluate(
    design: Floats,
    feasible: NDArray[np.bool_],
    cell: Indices,
    bounds: Indices,
    chosen: Floats,
    theta: Floats,
    log_shares: Floats,
    weights: Floats,
) -> tuple[Floats, Floats, Floats]:
    n_cells, n_levels, n_terms = design.shape
    n_types, n_people = len(theta), len(chosen)
    normaliser, chances = np.empty((n_types, n_cells)), np.zeros((n_types, n_cells, n_levels))
    for k in range(n_types):
        for c in range(n_cells):
            top, total = -1e300, 0.0
            for level in range(n_levels):
                value = 0.0
                for term in range(n_terms):
                    value += design[c, level, term] * theta[k, term]
                chances[k, c, level] = value if feasible[c, level] else -1e300
                top = max(top, chances[k, c, level])
            for level in range(n_levels):
                chances[k, c, level] = np.exp(max(chances[k, c, level] - top, -300.0))
                total += chances[k, c, level]
            for level in range(n_levels):
                chances[k, c, level] /= total
            normaliser[k, c] = top + np.log(total)

    log_likelihoods, memberships = np.empty(n_people), np.empty((n_people, n_types))
    gradient, visits = np.zeros(theta.shape), np.zeros((n_types, n_cells))
    for i in range(n_people):
        top, total = -1e300, 0.0
        for k in range(n_types):
            value = log_shares[k]
            for term in range(n_terms):
                value += chosen[i, term] * theta[k, term]
            for row in range(bounds[i], bounds[i + 1]):
                value -= normaliser[k, cell[row]]
            memberships[i, k], top = value, max(top, value)
        for k in range(n_types):
            memberships[i, k] = np.exp(max(memberships[i, k] - top, -300.0))
            total += memberships[i, k]
        log_likelihoods[i] = top + np.log(total)
        for k in range(n_types):
            memberships[i, k] /= total
            weight = weights[i] * memberships[i, k]
            for term in range(n_terms):
                gradient[k, term] += weight * chosen[i, term]
            for row in range(bounds[i], bounds[i + 1]):
                visits[k, cell[row]] += weight

    for k in range(n_types):
        for term in range(n_terms):
            expected = 0.0
            for c in range(n_cells):
                for level in range(n_levels):
                    expected += visits[k, c] * chances[k, c, level] * design[c, level, term]
            gradient[k, term] -= expected
    return log_likelihoods, memberships, gradient
