"""A primal-dual interior-point method for the players' stacked optimality conditions.

States and costates are eliminated, and each Newton step is a Riccati sweep, so the work is linear
in the horizon. The kernels are compiled once for all games, and are written as plain loops in one
file because that compiles fastest and keeps numba's cache honest. Throughout, `p` is the game's
`Program` and `r` its registers, a row a step; there are `m` controls, `n` states, `c` constraints.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from latent_intentions.games import program as op
from latent_intentions.games.program import Program

SOLVED, NOT_CONVERGED, SADDLE, SINGULAR = range(4)

_MAX_ITERATIONS = 60
_TO_BOUNDARY = 0.995
# A constraint's weight y / s is capped at the inverse of this, or the sweep would lose all digits.
_SOFTNESS = 1e-9
# Tried in turn: (nudge to the first guess, longest step, whether to turn away from saddles).
_ATTEMPTS = ((0.0, np.inf, False), (0.0, np.inf, True), (0.1, 0.5, True))
# Arguments of `_sweep`. Given Python's own constants, numba would compile it once for each.
_NEWTON_STEP, _DERIVATIVES, _ALL_PLAYERS = np.True_, np.False_, np.int64(-1)

_helper = njit(error_model="numpy", fastmath={"contract"})
_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@_helper
def _run(code: NDArray, first: int, stop: int, r: NDArray, t: int) -> None:
    for line in range(first, stop):
        operation, left, right = code[line, 1], r[t, code[line, 2]], r[t, code[line, 3]]
        if operation == op.MULTIPLY_ADD:
            value = left * right + r[t, code[line, 4]]
        elif operation == op.POWER:
            value = left**right
        elif operation == op.EXP:
            value = math.exp(left)
        elif operation == op.LOG:
            value = math.log(left)
        elif operation == op.SIN:
            value = math.sin(left)
        elif operation == op.COS:
            value = math.cos(left)
        elif operation == op.TAN:
            value = math.tan(left)
        elif operation == op.TANH:
            value = math.tanh(left)
        else:
            value = math.atan(left)
        r[t, code[line, 0]] = value


@_helper
def _load(p: Program, r: NDArray, start: NDArray, controls: NDArray) -> None:
    m = len(p.owners)
    for t in range(len(r)):
        for k in range(len(p.registers)):
            r[t, k] = p.registers[k]
        for k in range(m):
            r[t, k] = controls[t, k]
    for k in range(p.n_states):
        r[0, m + k] = start[k]


@_helper
def _forward(p: Program, r: NDArray) -> None:
    """Roll the controls out into states, with the constraints' margins and the dynamics' slopes."""
    code, entries, m = p.code, p.entries, len(p.owners)
    for t in range(len(r)):
        _run(code, p.starts[0, 0], p.starts[op.CONDITIONS, 0], r, t)
        if t + 1 < len(r):
            for k in range(p.n_states):
                r[t + 1, m + k] = r[t, entries[k, 2]]


@_helper
def _backward(p: Program, r: NDArray) -> float:
    """Pass the costates back, and return the residual of the complementarity problem."""
    code, entries, m, n = p.code, p.entries, len(p.owners), p.n_states
    multipliers = m + n + p.n_parameters + 1
    conditions, n_costates = p.starts[op.CONDITIONS, 1], p.n_costates
    worst, total = 0.0, 0.0
    for t in range(len(r) - 1, -1, -1):
        _run(code, p.starts[op.CONDITIONS, 0], len(code), r, t)
        if t > 0:
            for k in range(n_costates):
                r[t - 1, multipliers + p.n_constraints + k] = r[t, entries[conditions + k, 2]]
        for k in range(m):
            slope = r[t, entries[conditions + n_costates + k, 2]]
            worst, total = max(worst, abs(slope)), total + slope
        for k in range(p.n_constraints):
            margin = r[t, entries[n + k, 2]]
            worst, total = max(worst, abs(min(margin, r[t, multipliers + k]))), total + margin
    return worst if math.isfinite(total) else np.inf


@_helper
def _sweep(
    p: Program,
    r: NDArray,
    weight: NDArray,
    dy: NDArray,
    gains: NDArray,
    work: NDArray,
    newton: np.bool_,
    alone: int | np.int64,
    damping: float,
) -> float:
    """Eliminate the controls from the last step to the first, and return the least pivot.

    Control k then changes by -`gains[t, k]` times the changes in later controls, the state and
    the last columns: one for a Newton step, or else one for each parameter. With `alone` set to a
    player, the others are held still, and positive pivots show that this player is at a minimum.
    `damping` is added to each player's curvature in each of their controls. A multiplier changes by
    `dy` less `weight` times the change in its constraint.
    """
    entries, starts, m, n = p.entries, p.starts, len(p.owners), p.n_states
    width, n_costates = gains.shape[2], p.n_costates
    known = m + n if newton else width
    system, ahead, links = work[0], work[1], p.couplings
    for row in range(n_costates):
        for column in range(width):
            system[row, column] = 0.0
    least = np.inf
    for t in range(len(r) - 1, -1, -1):
        # How the next costates answer a change in this step's point.
        for row in range(n_costates):
            for column in range(width):
                ahead[row, column] = system[row, column] if column >= m + n else 0.0
        for e in range(starts[op.STATE_BY_POINT, 1], starts[op.STATE_BY_POINT + 1, 1]):
            via, place, value = m + entries[e, 0], entries[e, 1], r[t, entries[e, 2]]
            for row in range(n_costates):
                ahead[row, place] += system[row, via] * value

        for row in range(n_costates + m):
            for column in range(width):
                system[row, column] = 0.0
            if newton and row >= n_costates:
                system[row, m + n] = r[t, entries[starts[op.CONDITIONS, 1] + row, 2]]
        for e in range(starts[op.CONDITIONS_BY_POINT, 1], starts[op.CONDITIONS_BY_POINT + 1, 1]):
            if entries[e, 1] < known:
                system[entries[e, 0], entries[e, 1]] = r[t, entries[e, 2]]
        for e in range(len(links)):
            target, place, k, value = links[e, 0], links[e, 1], links[e, 2], r[t, links[e, 3]]
            if place < known:
                system[target, place] -= value * weight[t, k] * r[t, links[e, 4]]
            elif newton and place == m + n + p.n_parameters:
                system[target, m + n] += value * dy[t, k]
        for e in range(starts[op.CONDITIONS_BY_COSTATE, 1], len(entries)):
            target, via, value = entries[e, 0], entries[e, 1], r[t, entries[e, 2]]
            for column in range(width):
                system[target, column] += value * ahead[via, column]

        for k in range(m):
            if alone >= 0 and p.owners[k] != alone:
                continue
            pivot = system[n_costates + k, k] + damping
            least, scale = min(least, pivot), 1 / pivot
            for column in range(width):
                gains[t, k, column] = system[n_costates + k, column] * scale
            for row in range(n_costates + m):
                value = system[row, k]
                if value != 0:
                    for column in range(width):
                        system[row, column] -= value * gains[t, k, column]
    return least


@_helper
def _follow(p: Program, r: NDArray, gains: NDArray, change: NDArray, source: int) -> None:
    """Fill `change[t]`: the point's answer to a unit change in column `source` at the start."""
    entries, m, n, width = p.entries, len(p.owners), p.n_states, gains.shape[2]
    for t in range(len(change)):
        for column in range(width):
            change[t, column] = 1.0 if column == source and (t == 0 or source >= m + n) else 0.0
    for t in range(len(r)):
        for k in range(m - 1, -1, -1):
            total = 0.0
            for column in range(k + 1, width):
                total -= gains[t, k, column] * change[t, column]
            change[t, k] = total
        for e in range(p.starts[op.STATE_BY_POINT, 1], p.starts[op.STATE_BY_POINT + 1, 1]):
            change[t + 1, m + entries[e, 0]] += r[t, entries[e, 2]] * change[t, entries[e, 1]]


@_helper
def _converge(
    p: Program,
    r: NDArray,
    duals: NDArray,
    gains: NDArray,
    work: NDArray,
    change: NDArray,
    tolerance: float,
    max_step: float,
    downhill: bool,
) -> tuple[float, int]:
    """Follow the central path from the controls in `r`. Returns the residual and step count."""
    entries, m, n, c = p.entries, len(p.owners), p.n_states, p.n_constraints
    y = m + n + p.n_parameters + 1
    # `dy` and `ds` become the Newton steps of the multipliers and of the slacks.
    slack, weight, dy, ds = duals[0], duals[1], duals[2], duals[3]
    _forward(p, r)
    for t in range(len(r)):
        for k in range(c):
            slack[t, k] = max(r[t, entries[n + k, 2]], 1.0)
            r[t, y + k] = 1.0
    gap, length, damping, iteration = 1.0, 0.0, 0.0, 0
    while True:
        residual = _backward(p, r)
        if residual <= tolerance or residual == np.inf or iteration == _MAX_ITERATIONS:
            return residual, iteration
        iteration += 1
        # Once steps are full and the residual is small, the barrier can fall much faster.
        barrier = gap * min(0.15, max(residual, (1 - length) ** 2, 1e-3))
        for t in range(len(r)):
            for k in range(c):
                multiplier, margin = r[t, y + k], r[t, entries[n + k, 2]]
                scale = 1 / (slack[t, k] + _SOFTNESS * multiplier)
                weight[t, k] = multiplier * scale
                dy[t, k] = (barrier - multiplier * margin) * scale
                ds[t, k] = 0.0
        # Going downhill takes the least damping that makes every pivot positive.
        damping = damping / 4 if damping > 1e-3 else 0.0
        while True:
            least = _sweep(p, r, weight, dy, gains, work, _NEWTON_STEP, _ALL_PLAYERS, damping)
            if least > 0 or not downhill or damping > 1e9:
                break
            damping = max(3 * damping, 1e-2)
        _follow(p, r, gains, change, m + n)

        primal, dual, farthest = 0.0, 0.0, 0.0
        for t in range(len(r)):
            for e in range(p.starts[op.MARGINS_BY_POINT, 1], p.starts[op.MARGINS_BY_POINT + 1, 1]):
                if entries[e, 1] < m + n:
                    ds[t, entries[e, 0]] += r[t, entries[e, 2]] * change[t, entries[e, 1]]
            for k in range(c):
                dy[t, k] -= weight[t, k] * ds[t, k]
                ds[t, k] += r[t, entries[n + k, 2]] - slack[t, k] + _SOFTNESS * dy[t, k]
                primal = max(primal, -ds[t, k] / slack[t, k])
                dual = max(dual, -dy[t, k] / r[t, y + k])
            for k in range(m):
                farthest = max(farthest, abs(change[t, k]) / (1 + abs(r[t, k])))
        length = 1 / max(1.0, max(primal / _TO_BOUNDARY, farthest / max_step))
        dual_length = 1 / max(1.0, dual / _TO_BOUNDARY)
        if math.isnan(length) or length <= 1e-10:
            return residual, iteration
        gap = 0.0
        for t in range(len(r)):
            for k in range(m):
                r[t, k] += length * change[t, k]
            for k in range(c):
                slack[t, k] += length * ds[t, k]
                r[t, y + k] += dual_length * dy[t, k]
                gap += slack[t, k] * r[t, y + k] / (len(r) * c)
        _forward(p, r)


@_kernel
def solve_batch(
    p: Program,
    starts: NDArray,
    parameters: NDArray,
    tolerance: float,
    only_downhill: bool,
    controls: NDArray,
    multipliers: NDArray,
    jacobians: NDArray,
    report: NDArray,
) -> None:
    """Solve a game for each row, from the guess in `controls`.

    `report` receives the status, residual and iterations. A solved row's `jacobians`, unless that
    array is empty, receive the derivatives of its controls in the start and the parameters.
    """
    horizon, m, n, c = controls.shape[1], len(p.owners), p.n_states, p.n_constraints
    point = m + n + p.n_parameters
    r = np.empty((horizon, len(p.registers)))
    change = np.empty((horizon + 1, point + 1))
    duals = np.empty((4, horizon, c))
    work = np.empty((2, p.n_costates + m, point + 1))
    step_gains = np.empty((horizon, m, m + n + 1))
    jacobian_gains = np.empty((horizon, m, point))
    weight, dy = duals[1], duals[2]
    for b in range(len(starts)):
        status, residual, iterations = NOT_CONVERGED, np.inf, 0
        for nudge, max_step, downhill in _ATTEMPTS:
            if only_downhill and not downhill:
                continue
            _load(p, r, starts[b], controls[b])
            for t in range(horizon):
                for k in range(m):
                    # An irregular pattern breaks any symmetry between the players.
                    r[t, k] += nudge * math.cos(k * k)
                for k in range(p.n_parameters):
                    r[t, m + n + k] = parameters[b, k]
            r[horizon - 1, point] = 1.0  # the flag for the last step
            residual, steps = _converge(
                p, r, duals, step_gains, work, change, tolerance, max_step, downhill
            )
            iterations += steps
            if residual > tolerance:
                continue
            for t in range(horizon):
                for k in range(c):
                    binds = r[t, point + 1 + k] > max(r[t, p.entries[n + k, 2]], tolerance)
                    weight[t, k] = 1 / _SOFTNESS if binds else 0.0
            status = SOLVED
            for player in range(p.n_players):
                least = _sweep(p, r, weight, dy, step_gains, work, _NEWTON_STEP, player, 0.0)
                if math.isnan(least) or least <= 0:
                    status = SADDLE
            if status == SOLVED:
                break
        if status == SOLVED and len(jacobians) > 0:
            _sweep(p, r, weight, dy, jacobian_gains, work, _DERIVATIVES, _ALL_PLAYERS, 0.0)
            for source in range(m, point):
                _follow(p, r, jacobian_gains, change, source)
                for t in range(horizon):
                    for k in range(m):
                        jacobians[b, t, k, source - m] = change[t, k]
                        if not math.isfinite(change[t, k]):
                            status = SINGULAR
        for t in range(horizon):
            for k in range(m):
                controls[b, t, k] = r[t, k]
            for k in range(c):
                multipliers[b, t, k] = r[t, point + 1 + k]
        report[b, 0], report[b, 1], report[b, 2] = status, residual, iterations


@_kernel
def roll_batch(
    p: Program, starts: NDArray, controls: NDArray, states: NDArray, jacobians: NDArray
) -> None:
    """Fill in the state after each step, and its Jacobian in (u, x) unless that array is empty."""
    r = np.empty((controls.shape[1], len(p.registers)))
    for b in range(len(starts)):
        _load(p, r, starts[b], controls[b])
        _forward(p, r)
        for t in range(len(r)):
            for k in range(p.n_states):
                states[b, t, k] = r[t, p.entries[k, 2]]
            if len(jacobians) > 0:
                for e in range(p.starts[op.STATE_BY_POINT, 1], p.starts[op.STATE_BY_POINT + 1, 1]):
                    jacobians[b, t, p.entries[e, 0], p.entries[e, 1]] = r[t, p.entries[e, 2]]
