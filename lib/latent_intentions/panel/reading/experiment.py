"""`read_panel`: a lab's export as a panel, with a count of all that was dropped."""

from dataclasses import dataclass

import pandas as pd

from latent_intentions.panel.exclusions import Exclusion, exclude
from latent_intentions.panel.links import key_codes
from latent_intentions.panel.reading.files import Source
from latent_intentions.panel.reading.gathering import gather
from latent_intentions.panel.reading.groups import add_groups
from latent_intentions.panel.reading.people import (
    check_conflicts,
    check_copies,
    check_games,
    check_restarts,
    identify,
)
from latent_intentions.panel.reading.request import Pairs, make_request, type_names, type_where
from latent_intentions.panel.reading.rows import refuse
from latent_intentions.panel.reading.selection import group_mates_left_out
from latent_intentions.panel.reading.table import MAX_ROUNDS
from latent_intentions.panel.schema import COLUMNS, complete_panel

STUDY = "own"
_OPTIONAL = ["matching", "mpcr", "belief"]
_ORIGINAL = {
    "file": "file",
    "session": "session",
    "game": "game",
    "given_group": "group",
    "id": "participant",
    "given_round": "round",
}


@dataclass(frozen=True)
class Experiment:
    """A panel, each row's ids and round as its file gave them, and an account of the reading."""

    panel: pd.DataFrame
    original: pd.DataFrame
    exclusions: tuple[Exclusion, ...]
    notes: tuple[str, ...]
    skipped: tuple[str, ...]


def read_panel(
    source: Source, *, endowment: float | None = None, columns: Pairs = None, where: Pairs = None
) -> pd.DataFrame:
    """Read a panel from a file, a list of files, a folder of lab sessions or a DataFrame.

    oTree, z-Tree, Stata, Excel, CSV, TSV and Parquet are read, long or with one row a person.

    Args:
        source: What to read.
        endowment: Needed where the file has none.
        columns: Maps a role to the file's column, or to several that form a key.
        where: Maps a column to the value or values to keep.

    Returns:
        The panel. Its `attrs` say what was `dropped` and which files were `skipped`, and carry
        `notes` on the reading.

    >>> sheet = pd.DataFrame({"Subject": [1, 2], "Group": 1, "R1": [5, 20], "R2": [0, 10]})
    >>> read_panel(sheet, endowment=20)[["participant", "round", "share", "others_share"]]
      participant  round  share  others_share
    0           1      1   0.25          1.00
    1           1      2   0.00          0.50
    2           2      1   1.00          0.25
    3           2      2   0.50          0.00
    """
    experiment = read_experiment(source, endowment=endowment, columns=columns, where=where)
    experiment.panel.attrs = {
        "dropped": [exclusion._asdict() for exclusion in experiment.exclusions],
        "notes": list(experiment.notes),
        "skipped": list(experiment.skipped),
    }
    return experiment.panel


def read_experiment(
    source: Source, *, endowment: float | None = None, columns: Pairs = None, where: Pairs = None
) -> Experiment:
    """`read_panel`, keeping what a report needs in order to hand results back."""
    request = make_request(endowment, columns, where)
    rows, skipped = gather(source, request)
    rows["seen"] = rows["selected"] | group_mates_left_out(rows, request)
    log = _Log(rows["file"].iloc[0])

    rows, notes = identify(rows)
    if not rows["seen"].all():
        rows, notes = identify(log.drop(rows, ~rows["seen"], "Not selected"))
    rows = log.drop(rows, rows["demo"], "Demo sessions")
    rows = log.drop(rows, rows["unused"] & rows["contribution"].isna(), "Unused slots")
    played = rows["contribution"].notna().groupby(key_codes(rows, ["person"])).transform("any")
    rows = log.drop(rows, ~played & ~rows["bot"], "Unused slots")
    rows = log.drop(rows, rows["trial"] | (rows["round"] < 1), "Trial rounds")
    rows = _from_round_one(rows)
    rows = log.drop(rows, rows["contribution"].isna(), "Blank decisions")

    _check_values(rows)
    check_copies(rows)
    check_games(rows)
    check_restarts(rows)
    if rows.duplicated(["participant", "round"]).any():
        content = rows.columns.difference(["file", "row"])
        rows = log.drop(rows, rows.duplicated(content), "Exact duplicates")
        check_conflicts(rows)
    rows["given_group"] = rows.get("group", "")
    rows, group_notes = add_groups(rows.astype({"round": int, "given_round": int}), request)
    rows = _as_panel(rows)

    # These are not choices to analyse, but they went into the pot that the others saw.
    rows = log.drop(rows, ~rows["selected"], "Not selected")
    rows = log.drop(rows, rows["bot"], "Bots")
    rows = log.drop(rows, rows["timeout"], "Timeouts")
    panel = rows[COLUMNS + [column for column in _OPTIONAL if column in rows]]
    original = rows[list(_ORIGINAL)].rename(columns=_ORIGINAL)
    return Experiment(
        panel, original, tuple(log.counts.values()), (*notes, *group_notes), tuple(skipped)
    )


class _Log:
    def __init__(self, name: str) -> None:
        self.name = name
        self.counts: dict[str, Exclusion] = {}

    def drop(self, rows: pd.DataFrame, unwanted: pd.Series, reason: str) -> pd.DataFrame:
        kept, (_, people, decisions) = exclude(rows, unwanted, reason)
        if decisions:
            before = self.counts.get(reason, Exclusion(reason, 0, 0))
            self.counts[reason] = Exclusion(
                reason, before.people + people, before.decisions + decisions
            )
        if kept.empty:
            dropped = ", ".join(
                f"{c.reason.lower()} ({c.decisions:,})" for c in self.counts.values()
            )
            kept_if = {"Demo sessions": "demo", "Bots": "bot", "Timeouts": "timeout"}.get(reason)
            cure = f"Keep them? {type_names(kept_if)}" if kept_if else "Check the file and WHERE."
            raise ValueError(f"{self.name}: no decision is left after dropping {dropped}. {cure}")
        return kept


def _from_round_one(rows: pd.DataFrame) -> pd.DataFrame:
    """Start each game at 1, where practice or an earlier game used up the first numbers."""
    game = key_codes(rows, ["study", "session", "game", "treatment"])
    # Rounds in which nobody decided count only once the game has begun.
    first = rows["round"].where(rows["contribution"].notna()).groupby(game).transform("min")
    return rows.assign(given_round=rows["round"], round=rows["round"] - first + 1)


def _check_values(rows: pd.DataFrame) -> None:
    blanks = {"participant": rows["id"] == "", "round": rows["round"].isna()}
    blanks |= {role: rows[role].isna() for role in ("study", "session", "game", "treatment")}
    if "named_person" in rows:
        blanks["person"] = rows["named_person"].isna()
    for role, blank in blanks.items():
        cure = "Fill it in, or remove the row if it is a total or a note."
        refuse(rows, blank, f"a contribution has no {role}", cure)
    refuse(rows, rows["given_round"] % 1 != 0, "the round is not a whole number", "Correct it.")
    cure = f"Is another column the round? {type_names('round', 'COLUMN')}"
    refuse(rows, rows["round"] > MAX_ROUNDS, f"the limit is {MAX_ROUNDS:,} rounds a game", cure)

    unknown = rows["endowment"].isna()
    cure = "Add ENDOWMENT=20, with your own figure (in Python, endowment=20)."
    if unknown.all():
        raise ValueError(f"{rows['file'].iloc[0]} does not give the endowment. {cure}")
    refuse(
        rows, unknown, "the endowment is blank", f"Fill it in, or give one for all blanks. {cure}"
    )
    cure = f"Correct it, or leave such rows out. {type_where('endowment', '1..')}"
    refuse(rows, rows["endowment"] <= 0, "the endowment is {endowment:g}", cure)
    refuse(
        rows,
        ~rows["contribution"].between(0, rows["endowment"]),
        "the contribution {contribution:g} is outside 0 to the endowment of {endowment:g}",
        "Correct it or ENDOWMENT. If it is a code for a missing decision, leave the cell blank.",
    )
    if "belief" in rows:
        outside = (rows["belief"] < 0) | (rows["belief"] > rows["endowment"])
        cure = "A belief is about the others' mean, in tokens."
        refuse(rows, outside, "the belief {belief:g} is outside 0 to the endowment", cure)


def _as_panel(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(study=STUDY)
    if "belief" in rows:
        rows["belief"] = rows["belief"] / rows["endowment"]
    for role in ("group_size", "choice_step"):
        if role in rows:
            cure = f"Correct it, or ignore the column. {type_names(role)}"
            lowest = 1 if role == "group_size" else 0
            refuse(rows, ~(rows[role] >= lowest), f"the {role} is blank or too low", cure)
    # The return describes the design and no model needs it, so a senseless one is just unknown.
    returns = {role: rows.pop(role) for role in ("multiplier", "mpcr") if role in rows}
    for role, values in returns.items():
        rows[f"given_{role}"] = values.where(values > 0)
    rows = complete_panel(rows)
    if "mpcr" in returns:
        rows["mpcr"] = rows["given_mpcr"]
    elif "multiplier" in returns:
        rows["mpcr"] = rows["given_multiplier"] / rows["group_size"]
    return rows
