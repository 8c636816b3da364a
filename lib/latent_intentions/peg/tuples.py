"""An agent that learns the value of the position after a jump, from its own games alone.

The value of an afterstate is a sum of look-ups (an n-tuple network): each window of the board has
a table with an entry for each pattern of pegs, which the window's eight images share.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from latent_intentions.core.progress import with_progress
from latent_intentions.peg.board import (
    SPARE_PEG_REWARD,
    Board,
    Integers,
    count_pegs,
    get_board,
)
from latent_intentions.peg.participants import greedy_games

_WINDOW_SHAPES, _FEWEST_HOLES = ((3, 7), (4, 5), (3, 6), (4, 6)), 17
_EPSILON, _STEP, _TRACE = 0.06, 0.2, 0.8
_STEADY_SHARE = 0.4  # of the games; after that epsilon and the step fall towards 0
_MOST_OPENING_JUMPS = 10  # at random, so that the learner meets more than its favourite line


@dataclass(frozen=True)
class TupleAgent:
    """Called on positions, it gives Q: for each jump, the score that it expects to end with.

    A win scores 0, and any other ending -5 for each peg. `history` has a row for each check of
    greedy play from the start: the `games` trained on, the `pegs_left`, and whether it `won`.
    """

    board: Board
    weights: NDArray[np.float32]
    history: pd.DataFrame
    seed: int

    def __call__(self, positions: Integers) -> NDArray[np.float32]:
        return _action_values(np.asarray(positions, np.int64), self.weights, _rules(self.board))


class _Rules(NamedTuple):
    """The board as the kernels take it. A look-up's index is its offset XOR its pegs' codes."""

    needs: Integers
    flips: Integers
    offsets: NDArray[np.uint32]  # by look-up: where its window's table starts
    codes: NDArray[np.uint32]  # holes x look-ups
    changes: NDArray[np.uint32]  # jumps x look-ups: what a jump does to the index


def train_tuples(
    board: str | Board = "english", *, games: int = 50_000, seed: int = 0
) -> TupleAgent:
    """Learn by TD(lambda) from the agent's own games. All values start at 0, as if all were won.

    The learner follows Szubert and Jaśkowski (2014), "Temporal difference learning of n-tuple
    networks for the game 2048".

    Args:
        board: "4x4" or "english".
        games: How many games to train on.
        seed: Seeds its play.

    Returns:
        The agent, which is a player's Q, with the `history` of its training.

    >>> bool(train_tuples("4x4", games=5000).history["won"].iloc[-1])
    True
    """
    if games < 1:
        raise ValueError(f"Training needs at least one game, not {games}.")
    board, rng = get_board(board), np.random.default_rng(seed)
    weights = np.zeros(sum(1 << len(holes) for holes in _windows(board)), np.float32)
    learner = TupleAgent(board, weights, pd.DataFrame(), seed)
    goals, starts = board.hole_bits[list(board.goal_holes)].sum(), board.start(board.start_holes)
    checks = np.union1d(np.geomspace(1, games, 30).round(), np.linspace(0, games, 21).round())
    history = []
    for played, until in with_progress(list(pairwise(checks.astype(int))), "training"):
        decay = min(1.0, (1 - played / games) / (1 - _STEADY_SHARE))
        batch = rng.choice(starts, until - played)
        _train(weights, _rules(board), batch, goals, rng, decay * _EPSILON, decay * _STEP)
        ends = greedy_games(learner, board, starts)[:, -1]
        history.append((until, count_pegs(ends).mean(), board.won(ends).all()))
    table = pd.DataFrame(history, columns=["games", "pegs_left", "won"])
    return TupleAgent(board, weights, table, seed)


def _windows(board: Board) -> list[Integers]:
    """The holes of each large rectangle, without repeating an image, and the largest first."""
    rows, columns = np.transpose(board.cells)
    windows = {}
    for height, width in _WINDOW_SHAPES:
        for top, left in np.ndindex(rows.max() + 1, columns.max() + 1):
            inside = (top <= rows) & (rows < top + height) & (left <= columns)
            holes = np.flatnonzero(inside & (columns < left + width))
            if len(holes) >= min(_FEWEST_HOLES, board.n_holes):
                windows[int(board.canonical(board.hole_bits[holes].sum()))] = holes
    return sorted(windows.values(), key=len, reverse=True)


@cache
def _rules(board: Board) -> _Rules:
    windows = _windows(board)
    codes = np.zeros((board.n_holes, len(windows), 8), np.uint32)
    for number, holes in enumerate(windows):
        for image, symmetry in enumerate(board.symmetries):
            codes[symmetry[holes], number, image] = 1 << np.arange(len(holes))
    by_lookup = codes.reshape(board.n_holes, -1)
    offsets = np.cumsum([0, *(1 << len(holes) for holes in windows[:-1])]).repeat(8)
    changes = np.bitwise_xor.reduce(by_lookup[board.jumps], axis=1)
    return _Rules(board.needs, board.flips, offsets.astype(np.uint32), by_lookup, changes)


@njit(cache=True, nogil=True)
def _locate(position: int, indices: NDArray, rules: _Rules) -> None:
    indices[:] = rules.offsets
    for hole in range(len(rules.codes)):
        if (position >> hole) & 1:
            for lookup in range(len(indices)):
                indices[lookup] ^= rules.codes[hole, lookup]


@njit(cache=True, nogil=True)
def _list_jumps(position: int, legal: Integers, needs: Integers, flips: Integers) -> int:
    count = 0
    for jump in range(len(needs)):
        # Each jump is written, and kept only if legal: a branch here is often mispredicted.
        legal[count] = jump
        count += int((position & flips[jump]) == needs[jump])
    return count


@njit(cache=True, nogil=True)
def _afterstate_value(
    weights: NDArray, indices: NDArray, changes: NDArray, jump: int
) -> np.floating:
    # Four sums, so that an addition need not wait for the one before it.
    a = b = c = d = np.float32(0)
    for lookup in range(0, len(indices), 4):
        a += weights[indices[lookup] ^ changes[jump, lookup]]
        b += weights[indices[lookup + 1] ^ changes[jump, lookup + 1]]
        c += weights[indices[lookup + 2] ^ changes[jump, lookup + 2]]
        d += weights[indices[lookup + 3] ^ changes[jump, lookup + 3]]
    return a + b + c + d


@njit(cache=True, nogil=True)
def _action_values(positions: Integers, weights: NDArray, rules: _Rules) -> NDArray[np.float32]:
    q = np.full((len(positions), len(rules.needs)), -np.inf, np.float32)
    indices, legal = rules.offsets.copy(), np.empty(len(rules.needs) + 1, np.int64)
    for row, position in enumerate(positions):
        _locate(position, indices, rules)
        for jump in legal[: _list_jumps(position, legal, rules.needs, rules.flips)]:
            q[row, jump] = _afterstate_value(weights, indices, rules.changes, jump)
    return q


@njit(cache=True, nogil=True)
def _train(
    weights: NDArray,
    rules: _Rules,
    starts: Integers,
    goals: int,
    rng: np.random.Generator,
    epsilon: float,
    step: float,
) -> None:
    """Play a game from each start, and after each move the values towards its lambda-returns."""
    needs, flips, offsets, codes, changes = rules
    indices, legal = offsets.copy(), np.empty(len(flips) + 1, np.int64)
    visited = np.empty((len(codes), len(offsets)), np.uint32)
    best_values, explored = np.empty(len(codes)), np.empty(len(codes), np.bool_)
    for position in starts:
        for _ in range(int(rng.random() * (_MOST_OPENING_JUMPS + 1))):
            count = _list_jumps(position, legal, needs, flips)
            if count:
                position ^= flips[legal[int(rng.random() * count)]]
        _locate(position, indices, rules)
        moves = 0
        visited[0] = indices
        while True:
            count = _list_jumps(position, legal, needs, flips)
            if count == 0:
                break
            best, choice = -math.inf, legal[0]
            for slot in range(count):
                value = _afterstate_value(weights, indices, changes, legal[slot])
                if value > best:
                    best, choice = float(value), legal[slot]
            best_values[moves], explored[moves] = best, rng.random() < epsilon
            if explored[moves]:
                choice = legal[int(rng.random() * count)]
            position ^= flips[choice]
            moves += 1
            for lookup in range(len(indices)):
                indices[lookup] ^= changes[choice, lookup]
                visited[moves, lookup] = indices[lookup]

        pegs, rest = 0, position
        while rest:
            pegs, rest = pegs + 1, rest & (rest - 1)  # removes the lowest peg
        target = 0.0 if pegs == 1 and (position & goals) != 0 else SPARE_PEG_REWARD * pegs
        for move in range(moves, -1, -1):
            if move < moves:
                # What follows a random jump says nothing about greedy play.
                trace = 0.0 if explored[move] else _TRACE
                target = trace * target + (1 - trace) * best_values[move]
            value = np.float32(0)
            for lookup in range(len(indices)):
                value += weights[visited[move, lookup]]
            change = np.float32(step * (target - value) / len(indices))
            for lookup in range(len(indices)):
                weights[visited[move, lookup]] += change
