"""Simulated people who share one Q, and differ only in how closely they follow it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from latent_intentions.core.arrays import Floats
from latent_intentions.peg.board import ActionValues, Board, Integers, get_board
from latent_intentions.peg.moves import PlayedMoves


class _Log(NamedTuple):
    """An entry for each move, in order of game. Games count from 0, and steps from 1."""

    game: Integers
    step: Integers
    position: Integers
    action: Integers


def draw_betas(
    people: int, *, mean_log_beta: float = 0.0, sd_log_beta: float = 1.0, seed: int = 0
) -> pd.Series:
    """A lognormal ability, beta, for each participant.

    Args:
        people: How many participants.
        mean_log_beta: The mean of log beta.
        sd_log_beta: Its standard deviation. With 0, all have the same beta.
        seed: Seeds the draws.

    Returns:
        Beta by participant, numbered from 0.

    >>> draw_betas(2, sd_log_beta=0).tolist()
    [1.0, 1.0]
    """
    log_beta = np.random.default_rng(seed).normal(mean_log_beta, sd_log_beta, people)
    return pd.Series(np.exp(log_beta), pd.RangeIndex(people, name="participant"), name="beta")


def simulate_moves(
    values: ActionValues, board: str | Board, betas: ArrayLike, games: int, *, seed: int = 0
) -> pd.DataFrame:
    """Let each person play, choosing legal jumps with probability proportional to exp(beta * Q).

    Args:
        values: Q, as a function from positions to a table of positions x jumps.
        board: "4x4" or "english".
        betas: Each person's ability. The index of a Series gives their ids.
        games: How many games each plays, from starts drawn at random.
        seed: Seeds the starts and the choices.

    Returns:
        A row for each move, with the columns `participant, game, step, source, target`.

    >>> from latent_intentions.peg.solver import optimal_values
    >>> len(simulate_moves(optimal_values(), "4x4", [10.0], games=3))
    42
    """
    board, people = get_board(board), pd.Series(betas, dtype=float)
    if not (len(people) and games >= 1 and (np.isfinite(people) & (people >= 0)).all()):
        raise ValueError("Give at least one game and one beta; betas must be finite and 0 or more.")
    rng = np.random.default_rng([seed, 1])
    starts = board.start(rng.choice(board.start_holes, len(people) * games))
    log = _play(values, board, starts, np.repeat(people.to_numpy(), games), rng)
    moves = {
        "participant": people.index[log.game // games],
        "game": log.game % games + 1,
        "step": log.step,
        "source": board.jumps[log.action, 0],
        "target": board.jumps[log.action, 2],
    }
    return pd.DataFrame(moves)


def play_again(
    played: PlayedMoves, values: ActionValues, betas: Floats, rng: np.random.Generator
) -> PlayedMoves:
    """The same people playing from the same starts. A game left unfinished is cut as short."""
    board, first = played.board, np.flatnonzero(played.opens)
    last, person = np.r_[first[1:], len(played.opens)] - 1, played.person[first]
    unfinished = board.legal(board.play(played.position[last], played.action[last])).any(axis=1)
    longest = np.where(unfinished, last - first + 1, board.n_holes)
    log = _play(values, board, played.position[first], betas[person], rng)
    kept = log.step <= longest[log.game]
    game, step, position, action = (column[kept] for column in log)
    return PlayedMoves(board, played.participants, person[game], position, action, step == 1)


def greedy_games(values: ActionValues, board: str | Board, starts: ArrayLike) -> Integers:
    """Play from each start, always taking the jump with the highest value.

    Args:
        values: Q, as a function from positions to a table of positions x jumps.
        board: "4x4" or "english".
        starts: Positions, such as `Board.start` gives.

    Returns:
        The positions, games x steps. A game that ends early repeats its last one.

    >>> from latent_intentions.peg.solver import optimal_values
    >>> board = get_board("4x4")
    >>> board.won(greedy_games(optimal_values(), board, board.start([1]))[:, -1]).tolist()
    [True]
    """
    board, starts = get_board(board), np.asarray(starts, dtype=np.int64)
    log = _play(values, board, starts)
    changes = np.zeros((len(starts), log.step.max(initial=0) + 1), np.int64)
    changes[:, 0] = starts
    changes[log.game, log.step] = board.flips[log.action]
    return np.bitwise_xor.accumulate(changes, axis=1)


def _play(
    values: ActionValues,
    board: Board,
    positions: Integers,
    betas: Floats | None = None,
    rng: np.random.Generator | None = None,
) -> _Log:
    """Play from each position to the end: by the softmax if `betas` are given, or else greedily."""
    games, steps = np.arange(len(positions)), [np.empty((4, 0), np.int64)]
    for step in range(1, board.n_holes):
        legal = board.legal(positions)
        going = legal.any(axis=1)
        if not going.any():
            break
        games, positions, legal = games[going], positions[going], legal[going]
        distinct, inverse = np.unique(positions, return_inverse=True)
        row, jump = np.nonzero(legal)
        logits = values(distinct)[inverse[row], jump].astype(float)
        if betas is not None and rng is not None:
            # The largest of the scaled values, each with Gumbel noise, is a draw from the softmax.
            logits = betas[games[row]] * logits + rng.gumbel(size=len(logits))
        table = np.full(legal.shape, -np.inf)
        table[row, jump] = logits
        actions = table.argmax(axis=1)
        steps.append(np.array([games, np.full(len(games), step), positions, actions]))
        positions = board.play(positions, actions)
    log = _Log(*np.concatenate(steps, axis=1))
    order = np.argsort(log.game, kind="stable")
    return _Log(*(column[order] for column in log))
