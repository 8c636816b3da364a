"""The censored normal: a latent share, rounded to the nearest choice from nothing to everything.

A choice stands for an interval of latent shares, which is open-ended at the two extremes.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit, vectorize
from numpy.typing import ArrayLike, NDArray

from latent_intentions.baselines.ascent import newton_step
from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import Grid

SD_RANGE = (0.02, 2.0)

# Continuous choices are treated as whole hundredths of the endowment.
_CONTINUOUS_STEP = 0.01
_NEGLIGIBLE_WEIGHT = 1e-13
_NEWTON_STEPS = 15


@dataclass(frozen=True)
class Menu:
    """The choices open to each decision: shares 0, `step`, 2 `step` and so on, up to 1."""

    step: Floats

    @classmethod
    def of(cls, choice_step: ArrayLike, endowment: ArrayLike) -> "Menu":
        step = np.atleast_1d(np.divide(choice_step, endowment))
        return cls(np.where(step > 0, np.minimum(step, 1), _CONTINUOUS_STEP))

    @property
    def size(self) -> Floats:
        """The number of choices."""
        return np.ceil(1 / self.step - 1e-9) + 1

    def interval(self, shares: Floats) -> tuple[Floats, Floats]:
        """The lower and upper ends of the latent shares that lead to each choice.

        >>> [ends.round(3).tolist() for ends in Menu.of(1, 20).interval(np.array([0, 0.5, 1]))]
        [[-inf, 0.475, 0.975], [0.025, 0.525, inf]]
        """
        last = self.size - 1
        # Only exactly nothing and exactly everything are censored, however near a share comes.
        inside = np.clip(np.rint(shares / self.step), 1, last - 1)
        choice = np.select([shares >= 1, shares <= 0], [last, 0], inside)
        return (
            np.where(choice == 0, -np.inf, (choice - 0.5) * self.step),
            np.where(choice == last, np.inf, (choice + 0.5) * self.step),
        )

    def normal_levels(self, mean: Floats, sd: ArrayLike, grid: Grid) -> Floats:
        """The level probabilities (rows x levels) of a normal latent share."""
        edges = self._edges(grid)
        edges[:, 0], edges[:, -1] = -np.inf, np.inf
        z = (edges - mean[:, None]) / np.reshape(sd, (-1, 1))
        return normal_mass(z[:, :-1], z[:, 1:])

    def uniform_levels(self, grid: Grid) -> Floats:
        """The level probabilities (rows x levels) of a choice made blindly."""
        return np.diff(self._edges(grid)) / (self.size * self.step)[:, None]

    def draw_within(self, levels: NDArray, grid: Grid, rng: np.random.Generator) -> Floats:
        """Latent shares that round to any choice in each level alike, on a menu common to all."""
        edges = self._edges(grid)[0]
        return rng.uniform(edges[levels], edges[levels + 1])

    def trembled(self, shares: Floats, chance: float | Floats, rng: np.random.Generator) -> Floats:
        """The shares, each replaced with this chance by a blind choice, on a menu common to all."""
        blind = np.flatnonzero(rng.random(len(shares)) < chance)
        shares = shares.copy()
        shares[blind] = rng.integers(int(self.size[0]), size=len(blind)) * self.step
        return shares

    def _edges(self, grid: Grid) -> Floats:
        step = self.step[:, None]
        first_inside = np.ceil(np.array([0, *grid.cuts]) / step)
        return (np.column_stack([first_inside, self.size]) - 0.5) * step


# With its signature given, threads cannot race to compile it.
@vectorize(["float64(float64, float64)"], cache=True)
def normal_mass(lower: float, upper: float) -> float:
    """The standard normal probability of an interval, accurate in both tails."""
    if lower > 0:
        lower, upper = -upper, -lower
    return 0.5 * (math.erfc(-upper / math.sqrt(2)) - math.erfc(-lower / math.sqrt(2)))


@njit(cache=True, nogil=True, error_model="numpy")
def regression_terms(
    lower: Floats, upper: Floats, x: Floats, weights: Floats, scaled: Floats
) -> tuple[float, Floats, Floats]:
    """The weighted log-likelihood of a censored regression on `x`, its gradient and its Hessian.

    `scaled` is (intercept, slope, 1) / sd, in which the log-likelihood is concave (Olsen 1978).
    """
    value, gradient, hessian = 0.0, np.zeros(3), np.zeros((3, 3))
    score, dz = np.empty(3), np.empty(3)
    for row in range(len(x)):
        weight = weights[row]
        if weight < _NEGLIGIBLE_WEIGHT:
            continue
        centre = scaled[0] + scaled[1] * x[row]
        mass = normal_mass(scaled[2] * lower[row] - centre, scaled[2] * upper[row] - centre)
        if mass < 1e-300:
            return -np.inf, gradient, hessian
        value += weight * math.log(mass)
        score[:] = 0.0
        for edge, sign in ((lower[row], -1.0), (upper[row], 1.0)):
            if math.isfinite(edge):
                z = scaled[2] * edge - centre
                ratio = sign * math.exp(-z * z / 2) / (math.sqrt(2 * math.pi) * mass)
                dz[0], dz[1], dz[2] = -1.0, -x[row], edge
                for i in range(3):
                    score[i] += ratio * dz[i]
                    for j in range(3):
                        hessian[i, j] -= weight * ratio * z * dz[i] * dz[j]
        for i in range(3):
            gradient[i] += weight * score[i]
            for j in range(3):
                hessian[i, j] -= weight * score[i] * score[j]
    return value, gradient, hessian


def fit_censored(lower: Floats, upper: Floats, x: Floats) -> Floats:
    """The intercept, slope and sd of a censored regression on a forecast `x` of the share.

    A weak prior holds them near 0, 1 and 0.3, so that they stay finite when all choices are alike.
    """
    weights, prior = np.ones(len(x)), np.array([0, 1, 1]) / 0.3
    low = np.array([-np.inf, -np.inf, 1 / SD_RANGE[1]])
    high = np.array([np.inf, np.inf, 1 / SD_RANGE[0]])
    precision = 0.1

    def objective(scaled: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, hessian = regression_terms(lower, upper, x, weights, scaled)
        gap = scaled - prior
        value -= precision * gap @ gap / 2
        return value, gradient - precision * gap, hessian - precision * np.eye(3)

    scaled = np.array([0.0, 0.0, 1.0])
    for _ in range(_NEWTON_STEPS):
        before, scaled = scaled, newton_step(objective, scaled, low, high)
        if np.abs(scaled - before).max() < 1e-6:
            break
    return np.array([scaled[0], scaled[1], 1.0]) / scaled[2]
