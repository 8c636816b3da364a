"""Text files: CSV, TSV and z-Tree's output."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from latent_intentions.panel.reading.request import Request
from latent_intentions.panel.reading.table import (
    HEADER_SEARCH,
    Table,
    column_names,
    header_score,
    refuse_beyond_limit,
)
from latent_intentions.panel.reading.ztree import is_ztree, ztree_table

SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_BLOCK_BYTES = 1 << 24


def read_text(path: Path, name: str, request: Request) -> Table:
    content = path.read_bytes()
    refuse_beyond_limit(name, rows=max(content.count(b"\n"), content.count(b"\r")) - HEADER_SEARCH)
    decoded = from_bytes(content, cp_isolation=_ENCODINGS, threshold=np.inf).best()
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise ValueError(f"{name} is empty. Export it again.")

    lines = text.split("\n", HEADER_SEARCH)[:HEADER_SEARCH]
    splits = {mark: [_split(line, mark) for line in lines] for mark in SEPARATORS}
    for mark, rows in splits.items():
        if is_ztree(rows):
            # z-Tree quotes nothing, so a stray quotation mark in a chat table is just text.
            quoting: Any = csv.QUOTE_NONE if mark == "\t" else csv.QUOTE_MINIMAL
            return ztree_table(name, csv.reader(io.StringIO(text), delimiter=mark, quoting=quoting))

    places = [(line, mark) for line in range(len(lines)) for mark in SEPARATORS]
    line, mark = max(places, key=lambda place: header_score(splits[place[1]][place[0]], request))
    header = splits[mark][line]
    first = next((row for row in splits[mark][line + 1 :] if any(row)), header)
    if not any(first[len(header) :]):  # some programs end only the data rows with a separator
        header += first[len(header) :]
    body = text[sum(len(above) + 1 for above in lines[: line + 1]) :]
    cells = _parse(name, body, mark, column_names(header), first_row=line + 2)
    return Table(name, cells, thousands_mark="." if mark == ";" else ",")


def _split(line: str, mark: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
    except csv.Error:  # under the wrong mark, a wide table's whole line is one huge cell
        return []


def _parse(name: str, body: str, mark: str, names: list[str], first_row: int) -> pd.DataFrame:
    skipped: list[arrow_csv.InvalidRow] = []
    uneven: list[arrow_csv.InvalidRow] = []

    def skip_notes(row: arrow_csv.InvalidRow) -> str:
        is_prose = row.actual_columns == 1 and max(map(row.text.count, SEPARATORS)) < len(names) - 1
        is_note = is_prose or not row.text.replace(mark, "").strip()
        (skipped if is_note else uneven).append(row)
        return "skip" if is_note else "error"

    try:
        table = arrow_csv.read_csv(
            pa.BufferReader((body or "\n").encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=mark,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_notes,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        if not uneven:
            raise
        raise ValueError(
            f"{name}, row {first_row + uneven[0].number - 1}: {uneven[0].actual_columns} cells "
            f"under a header of {len(names)}. Look for a stray or missing {mark!r} or quotation "
            "mark, or export the file again."
        ) from None
    rows = np.delete(np.arange(len(table) + len(skipped)), [row.number - 1 for row in skipped])
    cells = table.to_pandas().set_axis(rows + first_row)
    n_lines = body.removesuffix("\n").count("\n") + 1
    if n_lines > len(table) + len(skipped):
        _refuse_swallowed_rows(name, cells, mark)
    return cells


def _refuse_swallowed_rows(name: str, cells: pd.DataFrame, mark: str) -> None:
    """Free text may span lines, but a quotation mark that is never closed swallows whole rows."""
    whole_row = re.compile(rf"\n(?:[^\n{mark}]*[{mark}]){{{cells.shape[1] - 1}}}")
    for _, column in cells.items():
        for row, text in column[column.str.contains("\n", regex=False)].items():
            if whole_row.search(text):
                raise ValueError(
                    f"{name}, row {row}: a quotation mark opens a cell that runs over the next "
                    "rows. Close it or remove it."
                )
