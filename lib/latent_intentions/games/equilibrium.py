"""Open-loop Nash equilibria of a batch of games, and their derivatives."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.games import kernels
from latent_intentions.games.game import DynamicGame

_STATUS = np.array(["solved", "did not converge", "saddle point", "not isolated"])


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """Each array begins with the batch's axes. A failed solve has NaN for plans and derivatives.

    `controls` and `multipliers` have a row a step. `residual` is the largest violation of the
    complementarity problem. `by_start` and `by_parameters` add a last axis to `controls`.
    """

    game: DynamicGame = field(repr=False)
    start: Floats
    controls: Floats
    multipliers: Floats
    solved: NDArray[np.bool_]
    status: NDArray[np.str_]
    residual: Floats
    iterations: NDArray[np.int64]
    by_start: Floats
    by_parameters: Floats

    @property
    def states(self) -> Floats:
        """The state after each step."""
        return roll_out(self.game, self.start, self.controls)


def solve_game(
    game: DynamicGame,
    start: ArrayLike,
    parameters: ArrayLike,
    *,
    gradients: bool = False,
    guess: ArrayLike = 0.0,
    tolerance: float = 1e-8,
) -> Equilibrium:
    """Find plans from which no player gains by a small change of their own.

    A primal-dual interior-point method solves the players' stacked first-order conditions, and the
    implicit function theorem gives the derivatives (Khan, Li and Fridovich-Keil 2025).

    Args:
        game: From `define_game`.
        start: The first state (... x states). Leading axes broadcast with those of `parameters`.
        parameters: Theta (... x parameters).
        gradients: Whether to differentiate the plans. If not, the derivatives have no columns.
        guess: Controls to start from. Of several equilibria, the one reached from here is returned,
            so the choice never depends on the batch or on earlier calls.
        tolerance: The largest residual that counts as solved.

    Returns:
        The open-loop Nash equilibria, with `controls` as ... x horizon x controls.
    """
    start = checked(start, (game.n_states,), "start")
    parameters = checked(parameters, (len(game.parameters),), "parameters")
    batch = np.broadcast_shapes(start.shape[:-1], parameters.shape[:-1])
    plan = game.horizon, game.n_controls
    controls = _flat(guess, batch, plan)
    multipliers = np.empty((len(controls), game.horizon, game.program.n_constraints))
    n_sources = game.n_states + len(game.parameters) if gradients else 0
    jacobians = np.empty((len(controls), *plan, n_sources))
    report = np.empty((len(controls), 3))
    kernels.solve_batch(
        game.program,
        _flat(start, batch, start.shape[-1:]),
        _flat(parameters, batch, parameters.shape[-1:]),
        float(tolerance),
        game.selection == "downhill",
        controls,
        multipliers,
        jacobians if gradients else jacobians[:0],
        report,
    )
    status, residual, iterations = report.T
    failed = status != kernels.SOLVED
    controls[failed] = multipliers[failed] = jacobians[failed] = np.nan
    jacobians = jacobians.reshape(*batch, *plan, n_sources)
    return Equilibrium(
        game=game,
        start=start,
        controls=controls.reshape(*batch, *plan),
        multipliers=multipliers.reshape(batch + multipliers.shape[1:]),
        solved=~failed.reshape(batch),
        status=_STATUS[status.astype(int)].reshape(batch),
        residual=residual.reshape(batch),
        iterations=iterations.astype(np.int64).reshape(batch),
        by_start=jacobians[..., : game.n_states],
        by_parameters=jacobians[..., game.n_states :],
    )


def roll_out(game: DynamicGame, start: ArrayLike, controls: ArrayLike) -> Floats:
    """The state after each row of `controls`."""
    return _roll(game, np.asarray(start), np.asarray(controls), gradients=False)[0]


def roll_out_jacobians(
    game: DynamicGame, start: NDArray, controls: NDArray, of_start: NDArray, of_controls: NDArray
) -> Floats:
    """The derivatives of the rolled-out states, given those of the start and of the controls."""
    jacobians, m = _roll(game, start, controls, gradients=True)[1], game.n_controls
    steps = [of_start]
    for t in range(controls.shape[-2]):
        by_control, by_state = jacobians[..., t, :, :m], jacobians[..., t, :, m:]
        steps.append(by_control @ of_controls[..., t, :, :] + by_state @ steps[-1])
    return np.stack(steps[1:], axis=-3)


def checked(values: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    """`values` as finite floats whose last axes have the given shape."""
    array = np.asarray(values, dtype=float)
    if array.shape[-len(shape) :] != shape:
        raise ValueError(f"`{name}` has shape {array.shape}; for this game it must end in {shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"`{name}` holds NaN or infinity; give finite numbers.")
    return array


def _roll(
    game: DynamicGame, start: NDArray, controls: NDArray, gradients: bool
) -> tuple[NDArray, NDArray]:
    n, m = game.n_states, game.n_controls
    if start.shape[-1:] != (n,) or controls.ndim < 2 or controls.shape[-1] != m:
        raise ValueError(f"This game needs a start of {n} numbers and rows of {m} controls.")
    batch, steps = np.broadcast_shapes(start.shape[:-1], controls.shape[:-2]), controls.shape[-2]
    states = np.empty((math.prod(batch), steps, n))
    jacobians = np.zeros((len(states), steps, n, m + n if gradients else 0))
    if states.size:
        flat = _flat(start, batch, (n,)), _flat(controls, batch, (steps, m))
        kernels.roll_batch(game.program, *flat, states, jacobians if gradients else jacobians[:0])
    return states.reshape(*batch, steps, n), jacobians.reshape(batch + jacobians.shape[1:])


def _flat(values: ArrayLike, batch: tuple[int, ...], shape: tuple[int, ...]) -> NDArray:
    """A fresh array with one batch axis: any other layout would make numba compile again."""
    flat = np.empty(batch + shape)
    flat[...] = values
    return flat.reshape(math.prod(batch), *shape)
