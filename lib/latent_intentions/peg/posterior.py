"""The E-step: what a person's choices say about z = log beta, when Q is given."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.peg.board import Integers
from latent_intentions.peg.moves import PlayedMoves

_MOST_STEPS, _TOLERANCE = 50, 1e-3


@dataclass(frozen=True)
class Choices:
    """The moves that had more than one legal jump, with repeats merged.

    Rows `first[s]` to `first[s + 1]` of `jump` are the legal jumps in `positions[s]`. A choice is
    made `count` times by `person` in `positions[state]`, and `chosen` is its row of `jump`.
    """

    positions: Integers
    first: Integers
    jump: Integers
    state: Integers
    person: Integers
    chosen: Integers
    count: Integers
    n_people: int

    @classmethod
    def among(cls, played: PlayedMoves) -> "Choices":
        positions, state = np.unique(played.position, return_inverse=True)
        legal = played.board.legal(positions)
        state_of_jump, jump = np.nonzero(legal)
        first = np.searchsorted(state_of_jump, np.arange(len(positions) + 1))
        n_actions, n_people = legal.shape[1], len(played.participants)
        # Each pair is coded as one integer, which is far faster to search and count than rows are.
        chosen = np.searchsorted(np.flatnonzero(legal), state * n_actions + played.action)
        free = np.diff(first)[state] > 1
        keys, count = np.unique((chosen * n_people + played.person)[free], return_counts=True)
        chosen, person = np.divmod(keys, n_people)
        return cls(positions, first, jump, state_of_jump[chosen], person, chosen, count, n_people)

    def legal_values(self, q: NDArray[np.floating]) -> Floats:
        """From a row for each position and a column for each jump, to the layout of `jump`."""
        state_of_jump = np.repeat(np.arange(len(self.positions)), np.diff(self.first))
        return q[state_of_jump, self.jump].astype(float)


def log_likelihood(choices: Choices, values: Floats, z: Floats) -> tuple[Floats, Floats, Floats]:
    """Each person's log-likelihood, its slope in z, and its Fisher information about z."""
    rows = choices.first, choices.state, choices.person, choices.chosen, choices.count
    return tuple(_accumulate(values, np.exp(z), *rows))


@njit(cache=True, nogil=True)
def _accumulate(
    values: Floats,
    beta: Floats,
    first: Integers,
    state: Integers,
    person: Integers,
    chosen: Integers,
    count: Integers,
) -> Floats:
    sums = np.zeros((3, len(beta)))
    for row in range(len(state)):
        who, begin, end = person[row], first[state[row]], first[state[row] + 1]
        top = values[begin]
        for option in range(begin + 1, end):
            top = max(top, values[option])
        total = mean = square = 0.0
        for option in range(begin, end):
            logit = beta[who] * (values[option] - top)
            weight = np.exp(logit)
            total += weight
            mean += weight * logit
            square += weight * logit**2
        logit, mean = beta[who] * (values[chosen[row]] - top), mean / total
        sums[0, who] += count[row] * (logit - np.log(total))
        sums[1, who] += count[row] * (logit - mean)
        sums[2, who] += count[row] * (square / total - mean**2)
    return sums


def newton(
    choices: Choices, values: Floats, z: Floats, mean: float, sd: float, steps: int = _MOST_STEPS
) -> tuple[Floats, Floats, Floats]:
    """Step towards each posterior's mode: the new z, its spread, and the last log-likelihood.

    The exact curvature includes the slope, which is left out where it could flip the sign.
    """
    for _ in range(steps):
        log_lik, slope, information = log_likelihood(choices, values, z)
        curvature = information + np.maximum(-slope, 0) + sd**-2
        change = np.clip((slope - (z - mean) / sd**2) / curvature, -1, 1)
        z = z + change
        if np.abs(change).max() < _TOLERANCE:
            break
    return z, curvature**-0.5, log_lik


def posterior_moments(
    choices: Choices, values: Floats, z: Floats, mean: float, sd: float
) -> tuple[Floats, Floats]:
    """The posterior mean and standard deviation of z, by quadrature around the mode."""
    mode, spread, _ = newton(choices, values, z, mean, sd)
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    points = mode + spread * nodes[:, None]
    log_liks = np.array([log_likelihood(choices, values, point)[0] for point in points])
    density = log_liks - (points - mean) ** 2 / (2 * sd**2) + nodes[:, None] ** 2 / 2
    mass = weights[:, None] * np.exp(density - density.max(axis=0))
    centre = np.average(points, axis=0, weights=mass)
    return centre, np.sqrt(np.average((points - centre) ** 2, axis=0, weights=mass))
