"""Peg solitaire as a Gymnasium environment."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from latent_intentions.core.extras import require
from latent_intentions.peg.board import JUMP_REWARD, Board, Flags, get_board

if TYPE_CHECKING:
    import gymnasium
else:
    gymnasium = require("gymnasium")


class PegSolitaire(gymnasium.Env):
    """Observations are flattened boards, and `action_masks()` says which jumps are legal.

    `reset` empties one of the board's start holes at random, or `options={"hole": h}`. An illegal
    jump forfeits the game: it ends there, scored as it stands, and `info["illegal"]` is true.

    Args:
        board: "4x4" or "english".

    >>> game = PegSolitaire("4x4")
    >>> pegs, info = game.reset(options={"hole": 1})
    >>> int(pegs.sum()), int(game.action_masks().sum())
    (15, 2)
    """

    def __init__(self, board: str | Board = "4x4") -> None:
        self.board = get_board(board)
        self.observation_space = gymnasium.spaces.Box(0, 1, (self.board.n_holes,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(self.board.n_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        super().reset(seed=seed)
        holes = self.board.start_holes
        hole = (options or {}).get("hole", holes[self.np_random.integers(len(holes))])
        if hole not in range(self.board.n_holes):
            raise ValueError(f"Holes run from 0 to {self.board.n_holes - 1}, so {hole} is not one.")
        self.position = self.board.start(hole)
        self._legal = self.board.legal(self.position)
        return self.board.observe(self.position), {"action_mask": self.action_masks()}

    def step(self, action: int) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        illegal = not (0 <= action < len(self._legal) and self._legal[action])
        if not illegal:
            self.position = self.board.play(self.position, action)
            self._legal = self.board.legal(self.position)
        over = illegal or not np.count_nonzero(self._legal)
        reward = JUMP_REWARD
        if over:
            reward += float(self.board.final_reward(self.position))
        info = {
            "action_mask": self.action_masks(),
            "illegal": illegal,
            "is_success": over and bool(self.board.won(self.position)),
        }
        return self.board.observe(self.position), reward, over, False, info

    def action_masks(self) -> Flags:
        return self._legal.copy()
