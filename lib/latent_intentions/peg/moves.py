"""Replay a log of moves, and check it against the rules."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from latent_intentions.panel.order import order_by_play
from latent_intentions.peg.board import Board, Flags, Integers, get_board

COLUMNS = ("participant", "game", "step", "source", "target")


@dataclass(frozen=True)
class PlayedMoves:
    """For each move: who made it (a place in `participants`), in what position, and which jump.

    A game's moves are together and in order, and `opens` marks its first. People, and each one's
    games, are in the order of their play, which no spelling of ids can change.
    """

    board: Board
    participants: pd.Index
    person: Integers
    position: Integers
    action: Integers
    opens: Flags


def replay(moves: pd.DataFrame, board: str | Board) -> PlayedMoves:
    """Work out the position before each move. A game starts with its first move's target empty.

    Rows may come in any order, and a game may be unfinished. An error names the row by its label.

    >>> log = pd.DataFrame([["Ann", 1, 1, 3, 1], ["Ann", 1, 2, 1, 3]], columns=COLUMNS)
    >>> replay(log, "4x4")
    Traceback (most recent call last):
    ValueError: Row 1 (participant Ann, game 1, step 2): the jump from 1 to 3 is illegal, \
because hole 2 has no peg to jump over. Correct the move, or remove it and the rest of its game.
    """
    board, table = get_board(board), _checked(moves)
    person, participants = pd.factorize(table["participant"], sort=True)
    game = pd.factorize(table["game"], sort=True)[0]
    order = np.lexsort((table["step"], game, person))
    table, person, game = table.iloc[order], person[order], game[order]
    step, source, target = (table[name].to_numpy() for name in COLUMNS[2:])

    opens = np.r_[True, (np.diff(person) != 0) | (np.diff(game) != 0)]
    first_step = 0 if step.min() == 0 else 1
    expected = np.where(opens, first_step, np.roll(step, 1) + 1)
    if (row := _first(step != expected)) is not None:
        cure = "Each game needs each of its steps once, from its first move on."
        _refuse(table, row, f"step {expected[row]} should come here. {cure}")

    # The spare row and column catch holes that the board does not have.
    action_of = np.full((board.n_holes + 1,) * 2, -1)
    action_of[board.jumps[:, 0], board.jumps[:, 2]] = np.arange(board.n_actions)
    action = action_of[np.clip(source, -1, board.n_holes), np.clip(target, -1, board.n_holes)]
    if (row := _first(action < 0)) is not None:
        jump = f"the {board.name} board has no jump from {source[row]} to {target[row]}"
        _refuse(table, row, f"{jump}. Number its holes row by row, from 0 to {board.n_holes - 1}.")

    # A jump toggles three holes, so a running XOR replays all games at once.
    flips = board.flips[action]
    earlier_flips = np.bitwise_xor.accumulate(flips) ^ flips
    opening = np.flatnonzero(opens)[np.cumsum(opens) - 1]
    position = board.start(target[opening]) ^ earlier_flips ^ earlier_flips[opening]
    if (row := _first((position & flips) != board.needs[action])) is not None:
        jump = f"the jump from {source[row]} to {target[row]} is illegal"
        reason = _obstacle(board, position[row], action[row])
        cure = "Correct the move, or remove it and the rest of its game."
        _refuse(table, row, f"{jump}, because {reason}. {cure}")
    played = PlayedMoves(board, participants.rename("participant"), person, position, action, opens)
    return _in_order_of_play(played)


def _in_order_of_play(played: PlayedMoves) -> PlayedMoves:
    ids = {"participant": played.person, "game": np.cumsum(played.opens)}
    play = pd.DataFrame(ids, dtype="category").assign(position=played.position, jump=played.action)
    person, game = order_by_play(play, "participant", "game")
    rows = np.argsort(game, kind="stable")
    participants = played.participants[pd.unique(played.person[rows])]
    position, action, opens = played.position[rows], played.action[rows], played.opens[rows]
    return PlayedMoves(played.board, participants, person[rows], position, action, opens)


def _checked(moves: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(moves, pd.DataFrame):
        raise ValueError("The moves must be a DataFrame. Read a file with pandas.read_csv first.")
    table = moves.rename(columns=lambda name: str(name).strip().lower())
    for name in COLUMNS:
        if (count := list(table.columns).count(name)) != 1:
            raise ValueError(
                f"The moves have {count} columns named {name!r}. "
                f"They need one each of {', '.join(COLUMNS)}."
            )
    table = table[list(COLUMNS)].dropna(how="all")
    if table.empty:
        raise ValueError("The table of moves has no rows.")
    for name in COLUMNS:
        if (row := _first(table[name].isna().to_numpy())) is not None:
            _refuse(table, row, f"the {name} is missing. Fill it in, or remove the game.")
    for name in COLUMNS[2:]:
        numbers = pd.to_numeric(table[name], errors="coerce").astype(float)
        if (row := _first((numbers % 1 != 0).to_numpy())) is not None:
            _refuse(table, row, f"the {name} is '{table[name].iloc[row]}'. Give a whole number.")
        table[name] = numbers.clip(-(2**31), 2**31).astype(np.int64)
    return table


def _obstacle(board: Board, position: int, action: int) -> str:
    source, passed, target = board.jumps[action]
    if not position & board.hole_bits[source]:
        return f"hole {source} has no peg to move"
    if not position & board.hole_bits[passed]:
        return f"hole {passed} has no peg to jump over"
    return f"hole {target} is full"


def _first(faulty: Flags) -> int | None:
    return int(faulty.argmax()) if faulty.any() else None


def _refuse(table: pd.DataFrame, row: int, problem: str) -> NoReturn:
    place = ", ".join(f"{name} {table[name].iloc[row]}" for name in COLUMNS[:3])
    raise ValueError(f"Row {table.index[row]} ({place}): {problem}")
