"""A table as its file holds it, and the limits on its size."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from latent_intentions.panel.reading.cells import tidy
from latent_intentions.panel.reading.request import Request
from latent_intentions.panel.reading.roles import is_called, usual_roles

MAX_DECISIONS = 10_000_000
MAX_BYTES = 2_000_000_000
MAX_ROUNDS = 1_000
#: The header is looked for among this many rows.
HEADER_SEARCH = 50


@dataclass(frozen=True)
class Table:
    """Unparsed cells, indexed by the row numbers that a spreadsheet would show.

    `labels` holds Stata's value labels by column and code. `offered` names every column, of which
    `cells` may hold only those that are needed.
    """

    name: str
    cells: pd.DataFrame
    thousands_mark: str = ","
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    offered: Sequence[str] = ()


def refuse_beyond_limit(name: str, rows: int = 0, size: int = 0) -> None:
    if rows > MAX_DECISIONS or size > MAX_BYTES:
        raise ValueError(
            f"{name} is beyond the limit of {MAX_DECISIONS:,} decisions or "
            f"{MAX_BYTES / 1e9:g} GB. Split it, and read one part at a time."
        )


def column_names(header: Iterable[object]) -> list[str]:
    """Tidy names. A repeated one gains trailing spaces, so it still shows up as a rival."""
    names = []
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header, start=1):
        name = tidy(cell) or f"(unnamed {position})"
        names.append(name + " " * seen[name])
        seen[name] += 1
    return names


def header_score(row: Sequence[object], request: Request) -> tuple[int, int]:
    """How much a row looks like the header: by the roles that it names, then by its words."""
    words = [text for text in map(tidy, row) if any(map(str.isalpha, text))]
    roles = {min(usual_roles(word)) for word in words if usual_roles(word)}
    named = {name for name in request.names if any(is_called(word, name) for word in words)}
    known = len(roles | named)
    return (known if known > 1 else 0), len(words)
