"""The equilibrium as a torch operation, differentiated by the implicit function theorem."""

from typing import TYPE_CHECKING, Any

import numpy as np

from latent_intentions.core.extras import require
from latent_intentions.games.equilibrium import roll_out_jacobians, solve_game
from latent_intentions.games.game import DynamicGame

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch")


def torch_equilibrium(
    game: DynamicGame, start: Any, parameters: Any
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """`solve_game` as a layer of a torch model. It needs the `torch` extra.

    Gradients flow to `start` and `parameters`. A failed solve's plans are NaN, and a backward pass
    that reaches them raises an error: select `controls[solved]` first.

    Args:
        game: From `define_game`.
        start: The first state (... x states).
        parameters: Theta (... x parameters).

    Returns:
        The controls (... x horizon x controls), the states that follow them, and `solved` (...).
    """
    start, parameters = (torch.as_tensor(x, dtype=torch.float64) for x in (start, parameters))
    batch = torch.broadcast_shapes(start.shape[:-1], parameters.shape[:-1])
    return _Solve.apply(game, start.expand(*batch, -1), parameters.expand(*batch, -1))


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, game: DynamicGame, start: torch.Tensor, parameters: torch.Tensor) -> Any:
        inputs = (x.numpy(force=True).copy() for x in (start, parameters))
        ctx.found = found = solve_game(game, *inputs, gradients=any(ctx.needs_input_grad))
        outputs = found.controls, found.states, found.solved
        controls, states, solved = (torch.tensor(x, device=parameters.device) for x in outputs)
        ctx.mark_non_differentiable(solved)
        return controls, states, solved

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, by_controls: torch.Tensor, by_states: torch.Tensor, _: Any) -> Any:
        found, n = ctx.found, ctx.found.game.n_states
        upstream = torch.cat([by_controls, by_states], dim=-1).numpy(force=True)
        if (upstream[~found.solved] != 0).any():
            raise ValueError(
                "The loss depends on a failed solve, which has no derivative. Index the plans by "
                "`solved` before using them."
            )
        of_controls = np.concatenate([found.by_start, found.by_parameters], axis=-1)
        of_start = np.eye(n, of_controls.shape[-1])
        of_states = roll_out_jacobians(
            found.game, found.start, found.controls, of_start, of_controls
        )
        jacobians = np.concatenate([of_controls, of_states], axis=-2)
        jacobians[~found.solved] = 0
        total = by_controls.new_tensor(np.einsum("...tk,...tks->...s", upstream, jacobians))
        return None, total[..., :n], total[..., n:]
