"""The panel: one row a decision, and the columns that follow from the recorded ones.

A missed decision is an absent row. `others_share` is the mean share of the other members who
decided in the same round, and is NaN only where there was none.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from latent_intentions.panel.links import independent_units, key_codes

TEXT_COLUMNS = ["study", "group", "participant", "person", "unit", "treatment"]
COLUMNS = [
    *("study", "group", "participant", "person", "unit", "round"),
    *("contribution", "endowment", "share", "others_share"),
    *("n_rounds", "group_size", "choice_step", "treatment"),
]
DEFAULT_STUDY = "study"
DEFAULT_TREATMENT = "control"
ROUNDING = 1e-9


def ensure_panel(frame: pd.DataFrame) -> pd.DataFrame:
    """Check a table of decisions and fill in the derived columns that it lacks.

    Row order and index are kept, and `frame` is not changed. It needs `participant`, `round`,
    `contribution` with `endowment` (or `share`), and `group` (or `others_share`).

    >>> pair = pd.DataFrame(
    ...     {"participant": ["b", "a"], "group": 1, "round": 1, "contribution": [5, 20],
    ...      "endowment": 20}
    ... )
    >>> ensure_panel(pair)["others_share"].tolist()
    [1.0, 0.25]
    """
    _require_columns(frame)
    panel = frame.reset_index(drop=True)
    for column in TEXT_COLUMNS:
        if column in panel:
            _refuse(panel, panel[column].isna(), f"`{column}` is blank", "Fill it in")
            panel[column] = panel[column].astype(str)
    _check_decisions(panel)
    _derive(panel)
    return panel.set_axis(frame.index)


def complete_panel(frame: pd.DataFrame) -> pd.DataFrame:
    """Derive every column, sort by participant and round, and validate the whole.

    >>> pair = pd.DataFrame(
    ...     {"participant": ["b", "a"], "group": 1, "round": 1, "contribution": [5, 20],
    ...      "endowment": 20}
    ... )
    >>> complete_panel(pair)[["participant", "share", "group_size"]]
      participant  share  group_size
    0           a   1.00           2
    1           b   0.25           2
    """
    # pandera takes a second to import, which estimators calling `ensure_panel` need not pay.
    from pandera.errors import SchemaError, SchemaErrors

    panel = ensure_panel(frame).sort_values(["participant", "round"], ignore_index=True)
    panel = panel[COLUMNS + [column for column in panel if column not in COLUMNS]]
    try:
        return _schema().validate(panel)
    except (SchemaError, SchemaErrors) as error:
        raise ValueError(f"The panel is not valid: {str(error)[:400]}") from error


def model_columns(panel: pd.DataFrame, extra: Iterable[str] = ()) -> pd.DataFrame:
    """What a fit keeps of its panel: the columns that models read, and any `extra` ones."""
    return panel.filter(list(dict.fromkeys([*COLUMNS, "length_known", *sorted(extra)])))


@cache
def _schema() -> Any:
    from pandera.pandas import Check, Column, DataFrameSchema

    share = Check.in_range(0, 1)
    optional: dict[str, Any] = {"required": False, "nullable": True, "coerce": True}
    return DataFrameSchema(
        {
            "round": Column(int, Check.ge(1)),
            "contribution": Column(float, Check.ge(0)),
            "endowment": Column(float, Check.gt(0)),
            "share": Column(float, share),
            "others_share": Column(float, share, nullable=True),
            "n_rounds": Column(int, Check.ge(1), coerce=True),
            "group_size": Column(int, Check.ge(1), coerce=True),
            "choice_step": Column(float, Check.ge(0), coerce=True),
            "mpcr": Column(float, Check.gt(0), **optional),
            "belief": Column(float, share, **optional),
            "matching": Column(None, Check.isin(["partners", "strangers"]), **optional),
            "length_known": Column("boolean", **optional),
            "standard": Column(bool, required=False),
        },
        checks=Check(
            lambda panel: panel["round"] <= panel["n_rounds"], error="round exceeds n_rounds"
        ),
    )


def _require_columns(frame: pd.DataFrame) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(
            f"A panel is a DataFrame, not a {type(frame).__name__}. Make one with li.read_panel."
        )
    needs = {
        "`participant`": "participant" in frame,
        "`round`": "round" in frame,
        "`contribution` and `endowment` (or `share`)": "share" in frame
        or {"contribution", "endowment"} <= set(frame),
        "`group` (or `others_share`)": "group" in frame or "others_share" in frame,
    }
    if lacking := [name for name, present in needs.items() if not present]:
        raise ValueError(
            f"The panel lacks {'; '.join(lacking)}. Add them, or make it with li.read_panel."
        )
    if frame.empty:
        raise ValueError("The panel has no rows. Check the selection that made it.")


def _refuse(panel: pd.DataFrame, wrong: pd.Series, problem: str, cure: str) -> None:
    if wrong.any():
        row = panel.loc[wrong.idxmax()]
        raise ValueError(
            f"{problem} for participant {row['participant']} in round {row['round']} "
            f"({wrong.sum():,} of {len(panel):,} rows). {cure}."
        )


def _check_decisions(panel: pd.DataFrame) -> None:
    for column in ("round", "contribution", "endowment", "share"):
        if column in panel:
            numbers = pd.to_numeric(panel[column], errors="coerce").astype(float)
            problem = f"`{column}` is blank or not a number"
            _refuse(panel, ~np.isfinite(numbers), problem, "Leave missed decisions out")
            if column == "round":
                wrong = (numbers < 1) | (numbers % 1 != 0)
                _refuse(panel, wrong, "`round` is not a whole number from 1", "Renumber the rounds")
            panel[column] = numbers.astype(int if column == "round" else float)

    if "endowment" in panel:
        _refuse(panel, panel["endowment"] <= 0, "`endowment` is not above 0", "Correct it")
    if "contribution" in panel and "endowment" in panel:
        share = panel["contribution"] / panel["endowment"]
        _refuse(
            panel, _outside(share), "`contribution` is outside 0 to the endowment", "Correct it"
        )
        if "share" not in panel:
            panel["share"] = share
    for column in ("share", "others_share"):
        if column in panel:
            shares = panel[column].astype(float)
            cure = "Give it as a fraction of the endowment"
            _refuse(panel, _outside(shares), f"`{column}` is outside 0 to 1", cure)
            panel[column] = shares.clip(0, 1)

    cure = "Give each person a different participant id in each game and lab session"
    _refuse(panel, panel.duplicated(["participant", "round"]), "There are two decisions", cure)


def _outside(shares: pd.Series) -> pd.Series:
    return (shares < -ROUNDING) | (shares > 1 + ROUNDING)


def _derive(panel: pd.DataFrame) -> None:
    if "endowment" not in panel:
        panel["endowment"] = 1.0
        panel["contribution"] = panel["share"]
        panel["choice_step"] = 0.0
    defaults = {
        "study": DEFAULT_STUDY,
        "treatment": DEFAULT_TREATMENT,
        "person": panel["participant"],
        "group": panel["participant"],
        "contribution": panel["share"] * panel["endowment"],
    }
    for column, default in defaults.items():
        if column not in panel:
            panel[column] = default
    if "choice_step" not in panel:
        whole = (panel["contribution"] % 1 == 0) & (panel["endowment"] % 1 == 0)
        panel["choice_step"] = whole.groupby(panel["study"]).transform("all").astype(float)
    if "unit" not in panel:
        panel["unit"] = independent_units(panel)
    if {"others_share", "group_size", "n_rounds"} <= set(panel):
        return

    meeting = key_codes(panel, ["study", "group", "round"])
    present = pd.Series(np.bincount(meeting)[meeting])
    if "others_share" not in panel:
        others = np.bincount(meeting, panel["share"])[meeting] - panel["share"]
        # Rounding keeps a mean of exactly 0, 1/2 or 1 from landing a hair to one side.
        panel["others_share"] = (others / (present - 1).where(present > 1)).round(12).clip(0, 1)
    if "group_size" not in panel:
        panel["group_size"] = present
    if "n_rounds" not in panel:
        # Someone who drops out was still in a game as long as that of the people they met.
        participant = key_codes(panel, ["participant"])
        last = panel["round"].groupby(participant).transform("max")
        longest_met = last.groupby(meeting).transform("max")
        panel["n_rounds"] = longest_met.groupby(participant).transform("max")
