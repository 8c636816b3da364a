"""The classifier-Lasso's penalised least squares (Su, Shi and Phillips 2016).

Each step is a convex problem in one group's slopes `a` and everybody's own slopes `b_i`:

    minimise  sum_i  b_i' G_i b_i / 2 - h_i' b_i + penalty_i ||b_i - a||

Given `a`, a person's `b_i` either equals it or solves one scalar equation. What remains is a smooth
function of `a` alone, on which Newton's method needs a few passes over the people.
"""

import math

import numpy as np
from numba import njit

from latent_intentions.core.arrays import Floats, Indices

MAX_SWEEPS = 200
_SWEEP_TOLERANCE = 1e-4
_UNSTEADY_SWEEPS = 5
_RANK_TOLERANCE = 1e-10


def own_slopes(gram: Floats, cross: Floats) -> Floats:
    """Each person's least-squares slopes, with 0 for regressors that add nothing.

    Regressors enter by their remaining variation, and the first wins a tie, as in a pivoted QR.
    The search is not convex, and the published classifications depend on this start.
    """
    n_people, p = cross.shape
    people, rest = np.arange(n_people), gram.copy()
    floor = _RANK_TOLERANCE * gram.max(axis=(1, 2))
    kept = np.zeros((n_people, p), dtype=bool)
    tie_break = 1 - 1e-9 * np.arange(p)
    for _ in range(p):
        pivot = np.argmax(rest.diagonal(axis1=1, axis2=2) * tie_break, axis=1)
        column = rest[people, :, pivot]
        enters = column[people, pivot] > floor
        kept[people, pivot] |= enters
        size = np.where(enters, column[people, pivot], np.inf)
        rest -= column[:, :, None] * column[:, None, :] / size[:, None, None]
    square = np.where(kept[:, :, None] & kept[:, None, :], gram, np.eye(p))
    return np.linalg.solve(square, np.where(kept, cross, 0)[:, :, None])[:, :, 0].astype(float)


class Solver:
    """People's sums of squares `gram` and products `cross`, ready for any penalty."""

    def __init__(self, gram: Floats, cross: Floats) -> None:
        self.start = own_slopes(gram, cross)
        eigenvalues, eigenvectors = np.linalg.eigh(gram)
        varies = eigenvalues > _RANK_TOLERANCE * eigenvalues[:, -1:]
        self.eigenvalues = np.where(varies, eigenvalues, 0)
        self.eigenvectors = np.ascontiguousarray(eigenvectors.transpose(0, 2, 1))
        self.cross = np.where(varies, np.einsum("nji,ni->nj", self.eigenvectors, cross), 0)

    def solve(self, k: int, penalty: float) -> tuple[Indices, bool]:
        """Each person's group, and whether the sweeps converged."""
        n_people, p = self.start.shape
        # A tuple's length is part of its type, so numba unrolls the loops over regressors.
        people = (0,) * p, self.eigenvalues, self.eigenvectors, self.cross
        centres, last_moves, slopes = np.zeros((k, p)), np.zeros((k, p)), np.empty((n_people, p))
        distances = np.tile(np.linalg.norm(self.start, axis=1), (k, 1))
        old_centre, old_slopes = np.zeros(p), np.ones((n_people, p))
        for sweep in range(MAX_SWEEPS):
            for group, centre in enumerate(centres):
                others = (distances[other] for other in range(k) if other != group)
                penalties = math.prod(others, start=np.full(n_people, penalty))
                # Centres drift steadily, so repeating the last move is a close first guess.
                before = centre.copy()
                if sweep > _UNSTEADY_SWEEPS and penalties.any():
                    centre += last_moves[group]
                _solve_convex_step(*people, penalties, centre, slopes, distances[group])
                last_moves[group] = centre - before
            centre_moved = np.abs(centre - old_centre).sum() / (np.abs(old_centre).sum() + 1e-3)
            slopes_moved = np.abs(slopes - old_slopes).mean() / (np.abs(old_slopes).mean() + 1e-3)
            converged = bool(max(centre_moved, slopes_moved) < _SWEEP_TOLERANCE)
            if converged:
                break
            old_centre[:], old_slopes[:] = centre, slopes
        sizes = np.maximum(np.linalg.norm(centres, axis=1), 1e-12)
        return np.argmin(distances / sizes[:, None], axis=0), converged


@njit(cache=True, nogil=True, error_model="numpy")
def _solve_convex_step(
    shape: tuple[int, ...],
    eigenvalues: Floats,
    eigenvectors: Floats,
    cross: Floats,
    penalties: Floats,
    centre: Floats,
    slopes: Floats,
    distances: Floats,
) -> None:
    """Solve one convex step, in place. Damping carries Newton's method over flat stretches."""
    p = len(shape)
    people = (eigenvalues, eigenvectors, cross, penalties, slopes, distances)
    value, descent, hessian = _profile(shape, centre, *people)
    damping, accepted = 1e-12 * (penalties.sum() + 1e-200), True
    for _ in range(100):
        move = _solve(hessian + damping * np.eye(p), descent)
        if np.abs(move).max() < 5e-7:
            break
        trial = _profile(shape, centre + move, *people)
        accepted = trial[0] <= value + 1e-13 * abs(value)
        if accepted:
            centre += move
            value, descent, hessian = trial
            damping /= 4
        else:
            damping = max(4 * damping, math.sqrt((descent**2).sum() / (move**2).sum()))
    if not accepted:
        _profile(shape, centre, *people)


@njit(cache=True, nogil=True, error_model="numpy")
def _solve(matrix: Floats, vector: Floats) -> Floats:
    """Gauss-Jordan on a tiny positive matrix, which it overwrites; a zero pivot cannot raise."""
    solution = vector.copy()
    for i in range(len(vector)):
        matrix[i, i] = max(matrix[i, i], 1e-200)
        for j in range(len(vector)):
            if j != i:
                factor = matrix[j, i] / matrix[i, i]
                solution[j] -= factor * solution[i]
                for column in range(i, len(vector)):
                    matrix[j, column] -= factor * matrix[i, column]
    return solution / np.diag(matrix)


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "arcp"})
def _profile(
    shape: tuple[int, ...],
    centre: Floats,
    eigenvalues: Floats,
    eigenvectors: Floats,
    cross: Floats,
    penalties: Floats,
    slopes: Floats,
    distances: Floats,
) -> tuple[float, Floats, Floats]:
    """Give everyone their best slopes; return the objective, minus its gradient, and its Hessian.

    Work is in the basis of each person's eigenvectors, where G is diagonal. The objective is
    measured from each person's least-squares minimum.
    """
    p = len(shape)
    value, descent, hessian = 0.0, np.zeros(p), np.zeros((p, p))
    residual, inverse, tangent = np.empty(p), np.empty(p), np.empty(p)
    for person in range(len(penalties)):
        penalty, squared_norm = penalties[person], 0.0
        for j in range(p):
            projection = 0.0
            for i in range(p):
                projection += eigenvectors[person, j, i] * centre[i]
            residual[j] = cross[person, j] - eigenvalues[person, j] * projection
            squared_norm += residual[j] ** 2
            slopes[person, j] = centre[j]

        # The distance s solves sum_j (residual_j / (eigenvalue_j s + penalty))^2 = 1. The
        # reciprocal root of that sum is concave in s, so Newton's method rises to it from below.
        fused, distance, rate = squared_norm <= penalty * penalty, 0.0, 1.0
        if not fused:
            least = max((math.sqrt(squared_norm) - penalty) / eigenvalues[person, p - 1], 1e-100)
            distance = max(least, distances[person]) if penalty > 0 else least
            for _ in range(50):
                total, rate = 0.0, 0.0
                for j in range(p):
                    inverse[j] = 1 / max(eigenvalues[person, j] * distance + penalty, 1e-150)
                    term = (residual[j] * inverse[j]) ** 2
                    total += term
                    rate += term * eigenvalues[person, j] * inverse[j]
                if abs(total - 1) < 1e-9:
                    break
                distance = max(least, distance + total * (math.sqrt(total) - 1) / rate)
        distances[person] = distance
        value += penalty * distance

        tangent[:] = 0.0
        for j in range(p):
            shrinkage = 1.0 if fused else penalty * inverse[j]
            direction = 0.0 if fused else residual[j] * inverse[j]
            curvature = eigenvalues[person, j] * shrinkage
            if curvature > 0:
                value += (residual[j] * shrinkage) ** 2 / (2 * eigenvalues[person, j])
            for i in range(p):
                component = eigenvectors[person, j, i]
                slopes[person, i] += component * direction * distance
                descent[i] += component * residual[j] * shrinkage
                tangent[i] += component * curvature * direction
                for m in range(p):
                    hessian[i, m] += component * curvature * eigenvectors[person, j, m]
        if not fused and penalty > 0:
            for i in range(p):
                for m in range(p):
                    hessian[i, m] -= tangent[i] * tangent[m] / (penalty * rate)
    return value, descent, hessian
