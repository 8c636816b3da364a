"""The mixture's likelihood, and the EM step that raises it.

The hidden data are each person's rule and whether each choice was a tremble. Given their expected
values, the shares have a closed form, and each line and the tremble a concave problem of its own.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numba import njit

from latent_intentions.baselines.ascent import newton_step
from latent_intentions.baselines.censored import SD_RANGE, Menu, normal_mass, regression_terms
from latent_intentions.baselines.mixture_model import (
    LINES,
    LONGEST_FADE,
    N_LINES,
    RULES,
    SHARES,
    STRATEGIST,
    TREMBLE,
)
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.panel.history import History
from latent_intentions.panel.links import key_codes

# The signs of the slopes, and the altruist's high intercept, are what tell the rules apart.
BOUNDS = np.array(
    [
        *[(0, 1)] * len(RULES),
        *[(-np.inf, np.inf), (0, np.inf), SD_RANGE],
        *[(-np.inf, np.inf), (0, np.inf), SD_RANGE],
        *[(0.5, np.inf), (-np.inf, 0), SD_RANGE],
        *[(1e-4, 0.9), (0, 1)],
    ]
)
# Each line is measured from its intercept's bound, so that the bound survives division by the sd.
_ORIGIN = np.array([0, 0, 0.5])


def to_working(values: Floats) -> Floats:
    """The parameters in the form in which each M-step is concave."""
    intercept, slope, sd = values[LINES].reshape(N_LINES, 3).T
    lines = np.column_stack([(intercept - _ORIGIN) / sd, slope / sd, 1 / sd])
    return np.r_[values[SHARES], lines.ravel(), np.log(values[TREMBLE][0]), values[TREMBLE][1]]


def from_working(working: Floats) -> Floats:
    """The inverse of `to_working`."""
    intercept, slope, scale = working[LINES].reshape(N_LINES, 3).T
    lines = np.column_stack([intercept / scale + _ORIGIN, slope / scale, 1 / scale])
    return np.r_[working[SHARES], lines.ravel(), np.exp(working[TREMBLE][0]), working[TREMBLE][1]]


_LOW, _HIGH = np.sort([to_working(ends) for ends in BOUNDS.T], axis=0)


@dataclass(frozen=True, eq=False)
class MixtureLikelihood:
    """The decisions that follow a known round, by person: i has rows `bounds[i]:bounds[i + 1]`.

    Many share a choice and a regressor, so each line is evaluated only in its distinct cells.
    `cell` is rows x lines, and line j owns cells `cell_bounds[j]:cell_bounds[j + 1]`.
    """

    bounds: Indices
    experience: Indices
    uniform_probability: Floats
    gave_nothing: Floats
    cell: Indices
    cell_bounds: Indices
    lower: Floats
    upper: Floats
    x: Floats

    @classmethod
    def of(cls, history: History) -> "MixtureLikelihood":
        known = ~np.isnan(history.others)
        if not known.any():
            raise ValueError(
                "Nobody has two rounds in a row with the others' contributions, so there is no "
                "response to fit. The mixture needs a repeated game."
            )
        menu = Menu.of(history.column("choice_step")[known], history.column("endowment")[known])
        lower, upper = menu.interval(history.column("share")[known])
        choice = key_codes(pd.DataFrame({"lower": lower, "upper": upper}), ["lower", "upper"])
        cells, columns, ends = [], [], [0]
        for rule in range(N_LINES):
            x = (history.time_left if rule == STRATEGIST else history.others)[known]
            key = np.ravel_multi_index((pd.factorize(x)[0], choice), (len(x), len(x)))
            _, first, cell = np.unique(key, return_index=True, return_inverse=True)
            cells.append(cell + ends[-1])
            columns.append([lower[first] - _ORIGIN[rule], upper[first] - _ORIGIN[rule], x[first]])
            ends.append(ends[-1] + len(first))
        cell_lower, cell_upper, cell_x = np.hstack(columns)
        return cls(
            bounds=np.append(0, np.cumsum(known))[history.bounds],
            experience=np.minimum(history.column("round")[known] - 2, LONGEST_FADE).astype(np.intp),
            uniform_probability=1 / menu.size,
            gave_nothing=np.isinf(lower).astype(float),
            cell=np.column_stack(cells),
            cell_bounds=np.array(ends),
            lower=cell_lower,
            upper=cell_upper,
            x=cell_x,
        )

    def expect(self, working: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Each person's log-likelihood and posterior, each cell's weight, and tremble counts.

        The counts are of trembles and of intended choices (rows), by experience (columns).
        """
        lines = working[LINES].reshape(N_LINES, 3)
        intercept, slope, scale = np.repeat(lines.T, np.diff(self.cell_bounds), axis=1)
        centre = intercept + slope * self.x
        mass = normal_mass(scale * self.lower - centre, scale * self.upper - centre)
        log_start, fade = working[TREMBLE]
        tremble = np.exp(log_start - fade * np.arange(self.experience.max() + 1))
        rows = self.bounds, self.experience, self.uniform_probability, self.gave_nothing, self.cell
        return _expect(*rows, mass, tremble, working[SHARES])

    def em_step(self, working: Floats) -> tuple[float, Floats]:
        """The log-likelihood at `working`, and parameters that are at least as likely."""
        log_likelihoods, posterior, weights, counts = self.expect(working)
        improved = np.empty_like(working)
        improved[SHARES] = posterior.mean(axis=0)
        problems = [(TREMBLE, partial(_tremble_terms, counts))]
        for rule in range(N_LINES):
            own = slice(*self.cell_bounds[rule : rule + 2])
            cells = self.lower[own], self.upper[own], self.x[own], weights[own]
            first = LINES.start + 3 * rule
            problems.append((slice(first, first + 3), partial(regression_terms, *cells)))
        for part, objective in problems:
            improved[part] = newton_step(objective, working[part], _LOW[part], _HIGH[part])
        return float(log_likelihoods.sum()), improved

    def squarem_step(self, working: Floats) -> tuple[float, Floats]:
        """Two EM steps and an extrapolation along their path, kept only if it does not lose."""
        log_likelihood, once = self.em_step(working)
        after_one_step, twice = self.em_step(once)
        # The first and second differences, as Varadhan and Roland (2008) name them.
        r, v = once - working, twice - 2 * once + working
        step_length = math.sqrt(r @ r / (v @ v + 1e-300))
        while step_length > 1.5:
            extrapolated = np.clip(working + 2 * step_length * r + step_length**2 * v, _LOW, _HIGH)
            # EM cannot revive a rule whose share has reached zero.
            shares = np.maximum(extrapolated[SHARES], twice[SHARES] / 10)
            extrapolated[SHARES] = shares / shares.sum()
            reached, stabilised = self.em_step(extrapolated)
            if reached >= after_one_step:
                return log_likelihood, stabilised
            step_length = min(step_length / 4, 100)
        return log_likelihood, twice


def starting_values(n_starts: int, seed: int) -> list[Floats]:
    """One textbook start, and then dispersed ones."""
    rng = np.random.default_rng(seed)
    textbook = [0.25] * 4 + [0, 1, 0.3, 0, 0.7, 0.3, 0.9, -0.1, 0.3, 0.2, 0.1]
    low = [0.5] * 4 + [-0.5, 0.2, 0.1, -0.5, 0.1, 0.1, 0.5, -0.4, 0.1, 0.05, 0]
    high = [2.0] * 4 + [0.4, 1.8, 0.8, 0.5, 1.2, 0.8, 1.5, 0, 0.8, 0.4, 0.3]
    starts = np.vstack([textbook, rng.uniform(low, high, (n_starts - 1, len(low)))])
    starts[:, SHARES] /= starts[:, SHARES].sum(axis=1, keepdims=True)
    return list(starts)


@njit(cache=True, nogil=True, error_model="numpy")
def _expect(
    bounds: Indices,
    experience: Indices,
    uniform_probability: Floats,
    gave_nothing: Floats,
    cell: Indices,
    mass: Floats,
    tremble: Floats,
    shares: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    n_people = len(bounds) - 1
    log_likelihoods, posterior = np.zeros(n_people), np.empty((n_people, 4))
    weights, counts = np.zeros(len(mass)), np.zeros((2, len(tremble)))
    intended = np.empty((np.diff(bounds).max(), 4))
    for person in range(n_people):
        first, last, belief = bounds[person], bounds[person + 1], posterior[person]
        belief[:] = shares
        total = shares.sum()
        for row in range(first, last):
            chance, total = tremble[experience[row]], 0.0
            for rule in range(4):
                meant = (1 - chance) * (mass[cell[row, rule]] if rule < 3 else gave_nothing[row])
                likelihood = meant + chance * uniform_probability[row]
                intended[row - first, rule] = meant / likelihood
                belief[rule] *= likelihood
                total += belief[rule]
            if total < 1e-30:  # rescaled before it can underflow
                log_likelihoods[person] += math.log(total)
                belief /= total
                total = 1.0
        log_likelihoods[person] += math.log(total)
        belief /= total
        for row in range(first, last):
            meant = belief[3] * intended[row - first, 3]
            for rule in range(3):
                weight = belief[rule] * intended[row - first, rule]
                weights[cell[row, rule]] += weight
                meant += weight
            counts[0, experience[row]] += 1 - meant
            counts[1, experience[row]] += meant
    return log_likelihoods, posterior, weights, counts


@njit(cache=True, nogil=True, error_model="numpy")
def _tremble_terms(counts: Floats, working: Floats) -> tuple[float, Floats, Floats]:
    value, gradient, hessian = 0.0, np.zeros(2), np.zeros((2, 2))
    for experience in range(counts.shape[1]):
        trembles, intended = counts[0, experience], counts[1, experience]
        log_chance = working[0] - working[1] * experience
        chance = math.exp(log_chance)
        value += trembles * log_chance + intended * math.log1p(-chance)
        regressors = (1.0, -float(experience))
        for i in range(2):
            gradient[i] += (trembles - intended * chance / (1 - chance)) * regressors[i]
            for j in range(2):
                hessian[i, j] -= (
                    intended * chance / (1 - chance) ** 2 * regressors[i] * regressors[j]
                )
    return value, gradient, hessian
