"""What happens when each player solves the game that they believe in, and owns their part."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.games.equilibrium import checked, roll_out, roll_out_jacobians, solve_game
from latent_intentions.games.game import DynamicGame


@dataclass(frozen=True, eq=False)
class Play:
    """Play from `start`: a row a step of the `controls` used and the `states` that followed.

    `plans[window, i]` holds everybody's controls as player i imagined them, and `solved[window, i]`
    whether that solve succeeded. The Jacobians, if asked for, add a last axis: the start, then
    each player's parameters in turn. A batch's axes come before all of these.
    """

    start: Floats
    controls: Floats
    states: Floats
    replan: int
    plans: Floats
    solved: NDArray[np.bool_]
    control_jacobian: Floats | None = None
    state_jacobian: Floats | None = None

    @property
    def path(self) -> Floats:
        """The start, then every state."""
        return np.concatenate([self.start[..., None, :], self.states], axis=-2)


def play_game(
    game: DynamicGame,
    start: ArrayLike,
    beliefs: ArrayLike,
    *,
    windows: int = 1,
    replan: int | None = None,
    revised: Mapping[int, ArrayLike] | None = None,
    gradients: bool = False,
) -> Play:
    """Let each player solve the game that they believe in, and carry out their part of it.

    A player whose solve fails carries on with their last plan, and then with controls of zero.

    Args:
        game: From `define_game`.
        start: The first state (... x states). Leading axes broadcast with those of `beliefs`.
        beliefs: Row i holds all the parameters as player i sees them (... x players x parameters).
        windows: How many times the players plan.
        replan: The steps of each plan that are carried out; by default, all.
        revised: New beliefs, from the windows that it names.
        gradients: Whether to differentiate the play in the start and the beliefs.

    Returns:
        What was played, and what each player planned.
    """
    replan = game.horizon if replan is None else replan
    if windows < 1 or not 1 <= replan <= game.horizon:
        raise ValueError(f"Play needs a window or more, and `replan` from 1 to {game.horizon}.")
    n, table = game.n_states, (game.n_players, len(game.parameters))
    start, beliefs = checked(start, (n,), "start"), checked(beliefs, table, "beliefs")
    batch = np.broadcast_shapes(start.shape[:-1], beliefs.shape[:-2])
    state = start = np.broadcast_to(start, (*batch, n))
    n_sources = n + table[0] * table[1]
    # Each `of_x` is the Jacobian of x in the start and the beliefs.
    of_state = np.broadcast_to(np.eye(n, n_sources), (*batch, n, n_sources))
    of_beliefs = np.eye(n_sources)[n:].reshape(table[0], 1, table[1], n_sources)
    plan = np.zeros((*batch, game.n_players, game.horizon, game.n_controls))
    of_plan = np.zeros((*plan.shape, n_sources if gradients else 0))
    owns = game.owners == np.arange(game.n_players)[:, None, None]
    steps: list[tuple[NDArray, ...]] = []
    jacobians: list[tuple[NDArray, NDArray]] = []
    for window in range(windows):
        if revised is not None and window in revised:
            beliefs = checked(revised[window], table, "revised")
        # Players who all believe in the same game need only one solve.
        agreed = (beliefs == beliefs[..., :1, :]).all()
        imagined = beliefs[..., :1, :] if agreed else beliefs
        found = solve_game(game, state[..., None, :], imagined, gradients=gradients)
        solved = np.broadcast_to(found.solved, plan.shape[:-2])
        plan = np.where(solved[..., None, None], found.controls, _advanced(plan, replan, -2))
        controls = (plan[..., :replan, :] * owns).sum(axis=-3)
        states = roll_out(game, state, controls)
        steps.append((controls, states, plan, solved))
        if gradients:
            through_state = found.by_start @ of_state[..., None, None, :, :]
            new = through_state + found.by_parameters @ of_beliefs
            of_plan = np.where(solved[..., None, None, None], new, _advanced(of_plan, replan, -3))
            of_controls = (of_plan[..., :replan, :, :] * owns[..., None]).sum(axis=-4)
            of_states = roll_out_jacobians(game, state, controls, of_state, of_controls)
            jacobians.append((of_controls, of_states))
            of_state = of_states[..., -1, :, :]
        state = states[..., -1, :]
    all_controls, all_states, plans, outcomes = zip(*steps, strict=True)
    return Play(
        start,
        np.concatenate(all_controls, axis=-2),
        np.concatenate(all_states, axis=-2),
        replan,
        np.stack(plans, axis=-4),
        np.stack(outcomes, axis=-2),
        *(np.concatenate(part, axis=-3) for part in zip(*jacobians, strict=True)),
    )


def _advanced(plan: NDArray, steps: int, axis: int) -> NDArray:
    """What is left of a plan after some steps, with zeros to fill it up."""
    later = np.zeros_like(plan)
    later.swapaxes(0, axis)[:-steps] = plan.swapaxes(0, axis)[steps:]
    return later
