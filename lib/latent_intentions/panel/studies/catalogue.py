"""The eight public studies, and the one panel that they make."""

import re
from pathlib import Path

import pandas as pd

from latent_intentions.panel.exclusions import Exclusion
from latent_intentions.panel.schema import complete_panel, ensure_panel
from latent_intentions.panel.studies import (
    alsobay,
    fischbacher,
    fraser,
    gaechter,
    grandjean,
    hausladen,
    herrmann,
    jonsson,
)
from latent_intentions.panel.studies.study import TABLE_COLUMNS, Study

STUDIES: dict[str, Study] = {
    module.STUDY.id: module.STUDY
    for module in (hausladen, jonsson, herrmann, gaechter, alsobay, fraser, fischbacher, grandjean)
}
OPTIONAL_FACTS = ["mpcr", "matching", "length_known", "belief", "game_order", "lab_session"]


def study_name(study: str) -> str:
    """A short name for figures and tables; any other id stays as it is.

    >>> study_name("gaechter_2017")
    'Gächter 2017'
    >>> study_name("simulated_07_rounds")
    'Simulated, 7 rounds'
    """
    if simulated := re.fullmatch(r"simulated_(\d+)_rounds", study):
        return f"Simulated, {int(simulated[1])} rounds"
    if study == "own":
        return "Your data"
    return STUDIES[study].name if study in STUDIES else study


def missing_studies(folder: str | Path) -> tuple[str, ...]:
    """The ids of the studies that lack a file in `folder`.

    >>> len(missing_studies("no such folder"))
    8
    """
    return tuple(study.id for study in STUDIES.values() if not study.is_in(folder))


def load_studies(folder: str | Path, *, standard_only: bool = True) -> pd.DataFrame:
    """Read the public studies that `make data` put in `folder` as one panel.

    Args:
        folder: Usually `data/raw`. Absent studies are skipped; `missing_studies` names them.
        standard_only: Keep only the game without punishment, reward, chat, framing, risk or
            sorting. Units are found first, so they are the same either way.

    Returns:
        The panel, sorted by participant and round. `data/README.md` gives each study's source.

    >>> load_studies("data/raw")["person"].nunique()  # doctest: +SKIP
    2592
    """
    parts = [_load(study, folder) for study in STUDIES.values() if study.is_in(folder)]
    if not parts:
        raise ValueError(
            f"No public study is in {folder}. Run `make data`, and pass the folder data/raw."
        )
    panel = pd.concat(parts, ignore_index=True)
    panel = panel.reindex(columns=panel.columns.union(OPTIONAL_FACTS, sort=False))
    return complete_panel(panel[panel["standard"]] if standard_only else panel)


def load_strategy_tables(folder: str | Path, *, standard_only: bool = True) -> pd.DataFrame:
    """Read the strategy tables of the three studies that have them: a row a participant.

    Args:
        folder: Usually `data/raw`. With no such study there, the table is empty.
        standard_only: Keep only the people who played the standard game.

    Returns:
        A table indexed by the panel's `participant`, with `study`, `person`, `standard`,
        `authors_type`, and `reply_0` to `reply_20`: the share given when the others' mean is so
        many twentieths.

    >>> load_strategy_tables("no such folder").empty
    True
    """
    columns = ["study", "person", "standard", "authors_type", *TABLE_COLUMNS]
    parts = [
        study.read_tables(study.folder_in(folder)).assign(study=study.id)
        for study in STUDIES.values()
        if study.read_tables and study.is_in(folder)
    ]
    if not parts:
        return pd.DataFrame(columns=columns, index=pd.Index([], name="participant", dtype=str))
    tables = pd.concat(parts, ignore_index=True)[columns]
    tables["person"] = tables["study"] + "/" + tables["person"]
    tables = tables.set_axis(tables["person"].rename("participant")).sort_index()
    return tables[tables["standard"]] if standard_only else tables


def unread_rows(folder: str | Path) -> pd.DataFrame:
    """Count what the files hold but the loaders leave out: `study, reason, people, decisions`.

    >>> unread_rows("no such folder").empty
    True
    """
    counts = [
        (study.id, *study.count_unread(study.folder_in(folder)))
        for study in STUDIES.values()
        if study.count_unread and study.is_in(folder)
    ]
    return pd.DataFrame(counts, columns=["study", *Exclusion._fields])


def _load(study: Study, folder: str | Path) -> pd.DataFrame:
    try:
        rows = study.read_decisions(study.folder_in(folder)).assign(study=study.id)
    except Exception as error:  # each file format fails in its own way
        raise ValueError(
            f"The files in {study.folder_in(folder)} cannot be read ({error!r}). "
            "Run `make data` to restore them."
        ) from error
    if "participant" not in rows:
        rows["participant"] = rows["person"]
    for column in ("person", "participant", "group"):
        rows[column] = f"{study.id}/" + rows[column]
    return ensure_panel(rows).drop(columns="matching_group", errors="ignore")
