"""Every file's decisions as one table of rows."""

import pandas as pd

from latent_intentions.panel.links import key_codes
from latent_intentions.panel.reading.decisions import FLAGS, decisions_in, holds_decisions
from latent_intentions.panel.reading.files import SHEET, Source, tables_in
from latent_intentions.panel.reading.layout import to_long
from latent_intentions.panel.reading.page_times import is_page_times, timed_out
from latent_intentions.panel.reading.request import Request, type_where
from latent_intentions.panel.reading.rows import spans
from latent_intentions.panel.reading.selection import check_selection
from latent_intentions.panel.reading.table import Table, refuse_beyond_limit
from latent_intentions.panel.schema import DEFAULT_TREATMENT


def gather(source: Source, request: Request) -> tuple[pd.DataFrame, list[str]]:
    """The rows of all tables that hold decisions, and the names of the tables that do not."""
    games, page_times, others = _sort_tables(source, request)
    # With no game in sight, the likeliest table explains what it lacks.
    if not games:
        candidates = others if others else page_times
        games = sorted(candidates, key=lambda table: table.cells.shape[1])[-1:]
    parts = [decisions_in(table, request) for table in games]
    check_selection(games, request)
    rows = pd.concat(parts, ignore_index=True).rename(columns={"person": "named_person"})
    if not rows["contribution"].notna().any():
        raise ValueError(f"{games[0].name} holds no contribution. Check that the export is whole.")

    for scope in ("study", "session", "game"):
        # A scope that is blank in a whole file is merely absent from it.
        if scope in rows:
            absent = rows[scope].isna().groupby(rows["file"]).transform("all")
            rows[scope] = rows[scope].mask(absent, "")
        else:
            rows[scope] = ""
    rows["treatment"] = _treatments(rows)
    for flag in FLAGS:
        unusual = 0 if flag == "visited" else 1
        rows[flag] = (rows[flag] == unusual) if flag in rows else False
    for table in page_times:
        rows["timeout"] |= timed_out(rows, table, request)
    return rows.rename(columns={"visited": "unused"}), [table.name for table in others]


def _sort_tables(source: Source, request: Request) -> tuple[list[Table], list[Table], list[Table]]:
    games: list[Table] = []
    page_times: list[Table] = []
    others: list[Table] = []
    for tables in tables_in(source, request):
        page_times += filter(is_page_times, tables)
        long = [to_long(table, request) for table in tables if not is_page_times(table)]
        is_game = [holds_decisions(table, request) for table in long]
        found = [table for table, game in zip(long, is_game, strict=True) if game]
        others += [table for table, game in zip(long, is_game, strict=True) if not game]
        # One sheet often repeats or summarises another.
        if len(found) > 1 and SHEET not in request.where:
            file = found[0].name.rpartition(f", {SHEET} ")[0]
            sheets = [table.name.rpartition(f", {SHEET} ")[2] for table in found]
            raise ValueError(
                f"{file}: several sheets could hold the decisions: {', '.join(sheets)}. Choose "
                f"one or more. {type_where(SHEET, sheets[0])}"
            )
        games += found
        refuse_beyond_limit(tables[0].name, rows=sum(len(table.cells) for table in games))
    return games, page_times, others


def _treatments(rows: pd.DataFrame) -> pd.Series | str:
    if "treatment" not in rows or rows["treatment"][rows["contribution"].notna()].isna().all():
        return DEFAULT_TREATMENT
    treatment = rows["treatment"]
    first_spelling: dict[str, str] = {}
    spellings = {t: first_spelling.setdefault(t.casefold(), t) for t in treatment.dropna().unique()}
    if len(first_spelling) < len(spellings):
        treatment = treatment.map(spellings)
    if treatment.isna().any():
        # oTree apps often record the treatment in round 1 alone.
        player = ["batch", "session", "game", "id"]
        known = rows.assign(treatment=treatment).dropna(subset="treatment")
        if not spans(known, player, "treatment").any():
            treatment = treatment.groupby(key_codes(rows, player)).transform("first")
    return treatment
