"""The gap between a record and the play that some beliefs predict, with its derivative."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.games.equilibrium import checked
from latent_intentions.games.game import DynamicGame
from latent_intentions.games.play import play_game
from latent_intentions.games.record import Record


class Residuals(NamedTuple):
    """Predicted less seen; its Jacobian in the first state and the beliefs; the failed solves."""

    values: Floats
    jacobian: Floats
    failures: NDArray[np.int64]

    @property
    def loss(self) -> Floats:
        return (self.values**2).sum(axis=-1) / 2


class Misfit:
    """Compares predictions with the chosen `windows` of a record.

    Windows whose starts are known are separate stretches of play, solved in one batch. Otherwise
    there is one stretch, from a first state that counts as an observation of window 0.
    """

    def __init__(self, game: DynamicGame, record: Record, windows: ArrayLike | None = None) -> None:
        if (record.states.shape[1], record.controls.shape[1]) != (game.n_states, game.n_controls):
            raise ValueError(
                f"The record needs {game.n_states} columns of states and {game.n_controls} of "
                "controls for this game. Fill those that were not seen with NaN."
            )
        self.game, self.record = game, record
        chosen = np.zeros(record.n_windows, dtype=bool)
        chosen[slice(None) if windows is None else np.asarray(windows, dtype=int)] = True
        seen = np.hstack([record.controls, record.states[1:]])
        seen = seen.reshape(record.n_windows, record.replan, -1)
        seen[~chosen] = np.nan
        first = np.full(game.n_states, np.nan)
        if chosen[0] and not record.starts_known:
            first = record.states[0]
        self._stretches = chosen & ~np.isnan(seen).all(axis=(1, 2))
        if record.starts_known:
            # The next window's start is a given, and is fitted only for want of controls.
            if not np.isnan(record.controls).all():
                seen[:, -1, game.n_controls :] = np.nan
            self._stretches &= ~np.isnan(seen).all(axis=(1, 2))
            seen = seen[self._stretches]
        both = record.state_noise > 0 and record.control_noise > 0
        ratio = record.control_noise / record.state_noise if both else 1.0
        weights = np.broadcast_to([1.0] * game.n_controls + [ratio] * game.n_states, seen.shape)
        everything = np.r_[first, seen.ravel()]
        self._present = ~np.isnan(everything)
        self._seen = everything[self._present]
        self._weights = np.r_[[ratio] * game.n_states, weights.ravel()][self._present]
        columns = np.r_[game.n_controls : seen.shape[-1], np.indices(seen.shape)[-1].ravel()]
        #: Which residuals each player can affect.
        self.influence = game.program.influence[:, columns[self._present]]
        if not self._stretches.any():
            raise ValueError("Nothing was seen in these windows, so there is nothing to fit.")

    def __len__(self) -> int:
        return len(self._seen)

    def __call__(
        self, beliefs: ArrayLike, first_state: NDArray, gradients: bool = False
    ) -> Residuals:
        """The residuals for each table in a batch of beliefs."""
        game, record, n = self.game, self.record, self.game.n_states
        tables = checked(beliefs, (game.n_players, len(game.parameters)), "beliefs")
        batch = np.broadcast_shapes(tables.shape[:-2], first_state.shape[:-1])
        if record.starts_known:
            starts, windows = record.window_starts[self._stretches], 1
        else:
            starts, windows = first_state[..., None, :], record.n_windows
        tables = np.broadcast_to(tables, batch + tables.shape[-2:])[..., None, :, :]
        play = play_game(
            game, starts, tables, windows=windows, replan=record.replan, gradients=gradients
        )
        steps = np.concatenate([play.controls, play.states], axis=-1).reshape(*batch, -1)
        predicted = np.concatenate([np.broadcast_to(first_state, (*batch, n)), steps], axis=-1)
        jacobian = np.empty((*batch, len(self), 0))
        if play.control_jacobian is not None and play.state_jacobian is not None:
            later = np.concatenate([play.control_jacobian, play.state_jacobian], axis=-2)
            width = later.shape[-1]
            first = np.broadcast_to(np.eye(n, width), (*batch, n, width))
            jacobian = np.concatenate([first, later.reshape(*batch, -1, width)], axis=-2)
            jacobian = jacobian[..., self._present, :] * self._weights[:, None]
        values = (predicted[..., self._present] - self._seen) * self._weights
        return Residuals(values, jacobian, (~play.solved).sum(axis=(-1, -2, -3)))
