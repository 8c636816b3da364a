"""The rules, for many positions at once. A position is an integer with bit h set if hole h is full.

Holes are numbered row by row from 0. An action is a row of `Board.jumps`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Positions in; a row for each, with a column for each jump, out. Illegal jumps may hold anything.
ActionValues = Callable[[Integers], NDArray[np.floating]]

JUMP_REWARD, WIN_REWARD, SPARE_PEG_REWARD = -1.0, 100.0, -5.0
DISCOUNT = 0.99


@dataclass(frozen=True)
class Board:
    """A board's holes as (row, column), those that may start empty, and those a win may end in.

    >>> board = get_board("4x4")
    >>> board.jumps[board.legal(board.start(1))].tolist()
    [[3, 2, 1], [9, 5, 1]]
    """

    name: str
    cells: tuple[tuple[int, int], ...]
    start_holes: tuple[int, ...]
    goal_holes: tuple[int, ...]

    @property
    def n_holes(self) -> int:
        return len(self.cells)

    @property
    def n_actions(self) -> int:
        return len(self.jumps)

    @cached_property
    def jumps(self) -> Integers:
        """Every jump that the board has room for, as its source, the hole passed and its target."""
        hole = {cell: number for number, cell in enumerate(self.cells)}
        lines = (
            [(row + reach * down, column + reach * right) for reach in range(3)]
            for row, column in self.cells
            for down, right in ((-1, 0), (0, -1), (0, 1), (1, 0))
        )
        return np.array([[hole[c] for c in line] for line in lines if set(line) <= set(hole)])

    @cached_property
    def hole_bits(self) -> Integers:
        return 1 << np.arange(self.n_holes, dtype=np.int64)

    @cached_property
    def flips(self) -> Integers:
        """The three holes that each jump changes."""
        return self.hole_bits[self.jumps].sum(axis=1)

    @cached_property
    def needs(self) -> Integers:
        """Which of those three must be full: a jump is legal if `position & flip == need`."""
        return self.hole_bits[self.jumps[:, :2]].sum(axis=1)

    @cached_property
    def symmetries(self) -> Integers:
        """Where each rotation and reflection, the identity first, sends each hole."""
        grid = np.full(np.max(self.cells, axis=0) + 1, -1)
        grid[tuple(np.transpose(self.cells))] = np.arange(self.n_holes)
        images = (np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4))
        return np.array([image[image >= 0] for image in images])

    def start(self, empty_holes: ArrayLike) -> Integers:
        """The full board less one peg."""
        return self.hole_bits.sum() ^ self.hole_bits[np.asarray(empty_holes)]

    def legal(self, positions: ArrayLike) -> Flags:
        """A last axis that says which jumps can be made."""
        return (np.asarray(positions)[..., None] & self.flips) == self.needs

    def play(self, positions: ArrayLike, actions: ArrayLike) -> Integers:
        """The positions after legal jumps."""
        return np.asarray(positions) ^ self.flips[np.asarray(actions)]

    def observe(self, positions: ArrayLike) -> NDArray[np.float32]:
        """Flattened boards: a last axis with 1 for a peg and 0 for an empty hole."""
        return ((np.asarray(positions)[..., None] & self.hole_bits) > 0).astype(np.float32)

    def canonical(self, positions: ArrayLike) -> Integers:
        """The least of each position's eight images."""
        pegs = self.observe(positions).astype(np.int64)
        return (pegs @ self.hole_bits[self.symmetries.T]).min(axis=-1)

    def won(self, positions: ArrayLike) -> Flags:
        """Whether a single peg is left, in a goal hole."""
        goals = self.hole_bits[list(self.goal_holes)]
        return (np.asarray(positions)[..., None] == goals).any(axis=-1)

    def final_reward(self, positions: ArrayLike) -> Floats:
        """What a game that ends here earns, besides the reward for each jump."""
        spare_pegs = count_pegs(positions) - 1
        return np.where(self.won(positions), WIN_REWARD, SPARE_PEG_REWARD * spare_pegs)

    def rewards(self, after: ArrayLike) -> Floats:
        """The reward for a jump that leads to each position."""
        return JUMP_REWARD + np.where(self.legal(after).any(axis=-1), 0, self.final_reward(after))


def count_pegs(positions: ArrayLike) -> Integers:
    return np.bitwise_count(np.asarray(positions)).astype(np.int64)


_SQUARE = tuple((row, column) for row in range(4) for column in range(4))
_CROSS = tuple((r, c) for r in range(7) for c in range(7) if 2 <= r <= 4 or 2 <= c <= 4)
_BOARDS = {
    "4x4": Board("4x4", _SQUARE, (1, 2, 4, 7, 8, 11, 13, 14), tuple(range(16))),
    "english": Board("english", _CROSS, (16,), (16,)),
}


def get_board(board: str | Board) -> Board:
    """The "4x4" board, won in any hole, or the 33-hole "english" board, won in the centre.

    Args:
        board: Its name. A `Board` is returned as it is.

    >>> get_board("english").n_actions
    76
    """
    if isinstance(board, Board):
        return board
    if (name := str(board).lower()) not in _BOARDS:
        raise ValueError(f"There is no board {board!r}. Choose '4x4' or 'english'.")
    return _BOARDS[name]
