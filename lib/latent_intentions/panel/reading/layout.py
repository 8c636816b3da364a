"""Bring a table to one row a decision, keeping only the columns that can be of use."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from latent_intentions.panel.reading.request import Request
from latent_intentions.panel.reading.roles import (
    EACH_ROUND,
    OTREE_APP,
    canonical,
    is_called,
    usual_roles,
)
from latent_intentions.panel.reading.table import MAX_ROUNDS, Table, refuse_beyond_limit

_OTREE_WIDE = re.compile(r"(.+)\.(\d+)\.((?:player|group|subsession)\..+)", re.I)
_ROUND = "(?:round|period|r|t|p)"
# On canonical names: "contribution3", "contributionround3" or "round3", "round3contribution".
_NUMBERED = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<stem>){_ROUND}?(?P<round>\d+)",
        r"(?P<stem>\D+)(?P<round>\d+)",
        rf"(?P<stem>\D+?){_ROUND}(?P<round>\d+)",
        rf"{_ROUND}?(?P<round>\d+)(?P<stem>\D+)",
    )
]

#: (game, round) -> the file's column for each field
Blocks = dict[tuple[str, int], dict[str, str]]


def to_long(table: Table, request: Request) -> Table:
    """A table with a round column as it is; otherwise its numbered columns, stacked."""
    columns = list(table.cells)
    named_round = request.columns.get("round", request.columns.get("round_from_0"))
    if named_round or (named_round is None and any("round" in usual_roles(c) for c in columns)):
        cells = table.cells[[column for column in columns if _is_wanted(column, request)]]
        if any(canonical(column) == "subsessionroundnumber" for column in columns):
            # oTree names a per-app export after the app and the day.
            app = re.sub(r"[_-]\d{4}-\d\d-\d\d.*", "", PurePosixPath(table.name).stem)
            cells = cells.assign(**{OTREE_APP: app})
        return replace(table, cells=cells, offered=columns)

    blocks = _otree_blocks(columns) or _numbered_blocks(table, request)
    numbered = {column for fields in blocks.values() for column in fields.values()}
    fields = dict.fromkeys(field for block in blocks.values() for field in block)
    # A column named in full, such as a treatment drawn in another app, belongs to the person.
    fixed = [
        column
        for column in columns
        if (column in request.names or column not in numbered)
        and _is_wanted(column, request)
        and canonical(column) not in fields
    ]
    wanted = {field for field in fields if _is_wanted(field, request)}
    refuse_beyond_limit(table.name, rows=len(table.cells) * len({number for _, number in blocks}))
    stacked = [
        table.cells[fixed]
        .assign(**{field: table.cells[block[field]] for field in wanted.intersection(block)})
        .assign(round=number, **({OTREE_APP: app} if app else {}))
        for (app, number), block in sorted(blocks.items())
    ]
    cells = pd.concat(stacked) if stacked else table.cells[fixed]
    offered = [*fields, *(column for column in columns if column not in numbered)]
    return replace(table, cells=cells[sorted(cells)], offered=offered)


def field_of(column: str) -> str:
    """The field behind one of oTree's wide columns; any other name as it is."""
    match = _OTREE_WIDE.fullmatch(column)
    return match[3] if match else column


def _is_wanted(column: str, request: Request) -> bool:
    names = [*request.names, *map(field_of, request.names)]
    return bool(usual_roles(column)) or any(is_called(column, name) for name in names)


def _otree_blocks(columns: list[str]) -> Blocks:
    blocks: Blocks = defaultdict(dict)
    for match in filter(None, map(_OTREE_WIDE.fullmatch, columns)):
        if canonical(match[3]) != "subsessionroundnumber":
            blocks[match[1], int(match[2])][match[3]] = match[0]
    return blocks


def _numbered_blocks(table: Table, request: Request) -> Blocks:
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for column in table.cells:
        matches = filter(None, (pattern.fullmatch(canonical(column)) for pattern in _NUMBERED))
        found = ((match["stem"] or EACH_ROUND, int(match["round"])) for match in matches)
        stem, number = next((pair for pair in found if _is_wanted(pair[0], request)), ("", 0))
        if stem and number in series[stem]:
            raise ValueError(
                f"{table.name}: the columns {series[stem][number]!r} and {column.strip()!r} both "
                f"look like round {number}. Rename or remove one."
            )
        if stem:
            series[stem][number] = column
    blocks: Blocks = defaultdict(dict)
    for stem, columns in series.items():
        if len(columns) > MAX_ROUNDS:
            raise ValueError(f"{table.name} is beyond the limit of {MAX_ROUNDS:,} rounds a game.")
        if len(columns) > 1:
            for number, column in columns.items():
                blocks["", number][stem] = column
    return blocks
