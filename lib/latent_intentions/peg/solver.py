"""Every position that can arise from a start, and what is exactly true of each."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.peg.board import DISCOUNT, Board, Flags, Integers, count_pegs, get_board

# A child and the index of its parent share one integer, so that a plain sort groups the children.
_PARENT_BITS = 30
_PARENT_MASK = 2**_PARENT_BITS - 1
# The columns of `flows`: a position's chance under random play, and its paths as a float.
_CHANCE, _ROUGH_PATHS = 0, 1


@dataclass(frozen=True)
class Enumeration:
    """`reachable[d]` holds the sorted positions after d jumps, `winnable[d]` those that can be won.

    `solutions` and `games` count sequences of jumps. `random_win` and `random_pegs` are the chance
    of winning, and the mean number of pegs left, when every legal jump is equally likely.
    """

    reachable: tuple[Integers, ...]
    winnable: tuple[Integers, ...]
    solutions: int
    games: int
    random_win: float
    random_pegs: float
    fewest_pegs: int

    @property
    def n_reachable(self) -> int:
        return sum(map(len, self.reachable))

    @property
    def n_winnable(self) -> int:
        return sum(map(len, self.winnable))

    def can_win(self, positions: ArrayLike) -> Flags:
        """Whether each position is winnable. Give canonical ones if symmetry was used."""
        return _is_among(np.asarray(positions), np.sort(np.concatenate(self.winnable)))


def solve(board: str | Board, holes: ArrayLike, *, up_to_symmetry: bool = False) -> Enumeration:
    """Enumerate the game that starts with one of `holes` empty.

    Args:
        board: "4x4" or "english".
        holes: A hole or several, numbered row by row from 0.
        up_to_symmetry: Let the least of a position's eight images stand for them all, which the
            English board needs to fit in memory. The counts of games are the same either way.

    Returns:
        The positions that can arise and those that can be won, and counts of games.

    >>> solution = solve("4x4", 1)
    >>> solution.n_reachable, solution.solutions
    (1871, 210422)
    """
    board = get_board(board)
    if board.n_holes > 25 and not up_to_symmetry:
        raise ValueError(f"The {board.name} board is too large without `up_to_symmetry=True`.")
    images = board.hole_bits[board.symmetries[: 8 if up_to_symmetry else 1].T]
    flips = images[board.jumps].sum(axis=1)
    starts = board.start(np.atleast_1d(holes))
    starts = board.canonical(starts) if up_to_symmetry else starts
    layer, paths = np.unique(starts, return_counts=True)
    # Paths are counted twice: exactly but modulo 2**64, and roughly, beside the chances.
    paths, flows = paths.astype(np.uint64), np.column_stack([paths / paths.sum(), paths])

    reachable, games, solutions, random_win, random_pegs = [], 0, 0, 0.0, 0.0
    while len(layer):
        reachable.append(layer)
        n_jumps, children = _expand(layer, board.needs, flips, images)
        ends = np.flatnonzero(n_jumps == 0)
        wins = ends[board.won(layer[ends])]
        games += _unwrapped(int(paths[ends].sum()), flows[ends, _ROUGH_PATHS].sum())
        solutions += _unwrapped(int(paths[wins].sum()), flows[wins, _ROUGH_PATHS].sum())
        random_win += flows[wins, _CHANCE].sum()
        random_pegs += flows[ends, _CHANCE] @ count_pegs(layer[ends])
        children.sort()
        flows[:, _CHANCE] /= np.maximum(n_jumps, 1)
        layer, paths, flows = _merge(children, paths, flows)

    winnable = [reachable[-1][board.won(reachable[-1])]]
    for earlier in reversed(reachable[:-1]):
        # Undoing a jump changes the same three holes, and needs its target alone to be full.
        parents = _expand(winnable[0], board.flips ^ board.needs, flips, images)[1] >> _PARENT_BITS
        parents.sort()
        winnable.insert(0, np.unique(parents[_is_among(parents, earlier)]))

    fewest = int(count_pegs(reachable[-1][0]))
    summary = solutions, games, float(random_win), float(random_pegs), fewest
    return Enumeration(tuple(reachable), tuple(winnable), *summary)


def _is_among(positions: Integers, ordered: Integers) -> Flags:
    """`np.isin` for an array that is already sorted, which is far faster."""
    if not len(ordered):
        return np.zeros(positions.shape, dtype=bool)
    return ordered.take(np.searchsorted(ordered, positions), mode="clip") == positions


def _unwrapped(remainder: int, roughly: float) -> int:
    """The count that has this remainder modulo 2**64, and is nearest to the rough one."""
    return remainder + round((roughly - remainder) / 2**64) * 2**64


@njit(cache=True, nogil=True)
def _expand(
    layer: Integers, needs: Integers, flips: Integers, images: Integers
) -> tuple[Integers, Integers]:
    """Each position's number of jumps, and each child in its least image, beside its parent.

    The loops have no `if`, which would make them about a third slower.
    """
    changed = flips[:, 0].copy()
    n_jumps = np.zeros(len(layer), np.int64)
    for parent, position in enumerate(layer):
        for jump in range(len(needs)):
            n_jumps[parent] += int((position & changed[jump]) == needs[jump])
    children, written = np.empty(n_jumps.sum(), np.int64), 0
    position_images, legal = np.empty(images.shape[1], np.int64), np.empty(len(needs) + 1, np.int64)
    for parent, position in enumerate(layer):
        for image in range(len(position_images)):
            bits = 0
            for hole in range(len(images)):
                mask = -((position >> hole) & 1)  # all ones if the hole has a peg, or else 0
                bits |= images[hole, image] & mask
            position_images[image] = bits
        count = 0
        for jump in range(len(needs)):
            legal[count] = jump  # overwritten next, unless it is legal
            count += int((position & changed[jump]) == needs[jump])
        for slot in range(count):
            least = position_images[0] ^ flips[legal[slot], 0]
            for image in range(1, len(position_images)):
                least = min(least, position_images[image] ^ flips[legal[slot], image])
            children[written] = (least << _PARENT_BITS) | parent
            written += 1
    return n_jumps, children


@njit(cache=True, nogil=True)
def _merge(children: Integers, paths: NDArray, flows: Floats) -> tuple[Integers, NDArray, Floats]:
    """The distinct children, with the paths and chances that their parents hand on."""
    size, previous = 0, -1
    for entry in children:
        child = entry >> _PARENT_BITS
        if child != previous:
            size += 1
        previous = child
    layer, total, flow = np.empty(size, np.int64), np.zeros(size, np.uint64), np.zeros((size, 2))
    row, previous = -1, -1
    for entry in children:
        child, parent = entry >> _PARENT_BITS, entry & _PARENT_MASK
        if child != previous:
            row += 1
        layer[row] = previous = child
        total[row] += paths[parent]
        flow[row, _CHANCE] += flows[parent, _CHANCE]
        flow[row, _ROUGH_PATHS] += flows[parent, _ROUGH_PATHS]
    return layer, total, flow


@dataclass(frozen=True)
class TableValues:
    """Action values looked up in a table with a row for each of the sorted `positions`."""

    positions: Integers
    q: Floats

    def __call__(self, positions: Integers) -> Floats:
        if not _is_among(positions, self.positions).all():
            raise ValueError("The table holds only positions that can arise from its starts.")
        return self.q[np.searchsorted(self.positions, positions)]


def optimal_values(board: str | Board = "4x4", holes: ArrayLike | None = None) -> TableValues:
    """The exactly optimal Q of a small board.

    Args:
        board: "4x4". The English board is too large.
        holes: Those that may start empty; by default the board's usual starts.

    Returns:
        Q, as a function from positions to a table of positions x jumps.

    >>> round(float(optimal_values()(get_board("4x4").start([1])).max()), 4)
    74.6267
    """
    board = get_board(board)
    layers = solve(board, board.start_holes if holes is None else holes).reachable
    positions = np.sort(np.concatenate(layers))
    q, value = np.full((len(positions), board.n_actions), -np.inf), np.zeros(len(positions))
    for layer in reversed(layers):
        parents, actions = np.nonzero(board.legal(layer))
        rows = np.searchsorted(positions, layer[parents])
        after = board.play(layer[parents], actions)
        future = value[np.searchsorted(positions, after)]
        q[rows, actions] = board.rewards(after) + DISCOUNT * future
        value[rows] = q[rows].max(axis=1)
    return TableValues(positions, q)
