"""Who played with whom: from group ids, or else from the totals that people saw."""

import numpy as np
import pandas as pd

from latent_intentions.panel.links import independent_units, key_codes
from latent_intentions.panel.reading.request import Request, type_names
from latent_intentions.panel.reading.rows import joined, refuse, repeats, spans

_SESSION = ["batch", "study", "session"]
# People can only have met if they share all of these.
_POOL = [*_SESSION, "game", "treatment"]
_SIZES_TRIED = range(2, 21)
# Covers an others' mean that was saved with two decimals.
_TOLERANCE = 0.011


def add_groups(rows: pd.DataFrame, request: Request) -> tuple[pd.DataFrame, list[str]]:
    """Give `group` labels that are unique in the experiment, and say what had to be inferred."""
    if "matching_group" in rows:
        rows = rows.assign(matching_group=_qualified(rows, "matching_group", _SESSION))
    if "group" not in rows:
        return _from_totals(rows)
    cure = "Fill it in; merged cells count as blank."
    refuse(rows, rows["group"].isna(), "a decision has no group", cure)
    rows = rows.assign(group=_qualified(rows, "group", [*_SESSION, "game"]))
    if "mixed_group" not in request.columns and repeats(rows, ["group"], "treatment"):
        if not repeats(rows, [*_SESSION, "id"], "treatment"):
            group = request.columns.get("group") or ("group",)
            cure = (
                f"Is it numbered within treatments? {type_names('group', 'treatment', *group)} "
                f"Do groups mix treatments? {type_names('mixed_group', *group)}"
            )
            refuse(rows, spans(rows, ["group"], "treatment"), "this group has two treatments", cure)
        rows["group"] = joined([rows["treatment"], rows["group"]])
    return _with_matching(rows), []


def _qualified(rows: pd.DataFrame, label: str, scopes: list[str]) -> pd.Series:
    key = [label]
    for scope in scopes:
        if scope != "batch" and repeats(rows, key, scope):
            key.insert(-1, scope)
    # A group may go on in a second file.
    if repeats(rows, [*key, "round"], "batch"):
        key.insert(-1, "batch")
    return joined([rows[column] for column in key])


def _with_matching(rows: pd.DataFrame) -> pd.DataFrame:
    """Partners keep one label throughout; strangers get one for each round."""
    size = rows["round"].groupby(key_codes(rows, ["group", "round"])).transform("size")
    if size.max() == 1:
        cure = f"Is another column the group? {type_names('group', 'COLUMN')}"
        refuse(rows, size == 1, "nobody shares a group with anyone", cure)
    meetings = rows[["group", "round"]].assign(study="", person=rows["participant"])
    pool = independent_units(meetings)
    in_pool = meetings.assign(size=size).groupby(key_codes(pool.to_frame("pool"), ["pool"]))
    partners = (in_pool["group"].transform("nunique") == 1) | (
        in_pool["person"].transform("nunique") == in_pool["size"].transform("max")
    )
    by_round = pool if partners.all() else rows["group"] + "@" + rows["round"].astype(str)
    matching = pd.Series("partners", rows.index).where(partners, "strangers")
    return rows.assign(group=pool.where(partners, by_round), matching=matching)


def _from_totals(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    given = [role for role in ("others_share", "others_mean", "group_total") if role in rows]
    if len(given) > 1:
        raise ValueError("The files describe the others in different ways. Read them one by one.")
    role = given[0]
    stated = rows.get("group_size")
    sizes = [stated] if stated is not None or role == "group_total" else list(_SIZES_TRIED)
    for size in sizes:
        if (rebuilt := _rebuilt(rows, role, size)) is not None:
            return rebuilt, ["Groups were rebuilt from the totals, which add up in every round."]

    pool = key_codes(rows, [*_POOL, "matching_group"] if "matching_group" in rows else _POOL)
    if role != "others_share":
        uneven = spans(rows.assign(pool=pool), ["pool", "round"], "endowment")
        cure = f"Name the group column. {type_names('group', 'COLUMN')}"
        refuse(rows, uneven, "endowments differ, and it is not known whose the others had", cure)
    if role == "group_total":
        unknown = pd.Series(True, rows.index) if stated is None else ~(stated >= 2)
        cure = f"How many share it? {type_names('group_size', '4')}"
        refuse(rows, unknown, "there is a group total but no group size", cure)
        others = (rows[role] - rows["contribution"]) / (stated - 1) / rows["endowment"]
    else:
        others = rows[role] / (1 if role == "others_share" else rows["endowment"])
    cure = f"Is the column something else? {type_names('others_mean', 'COLUMN')}"
    outside = (others < -_TOLERANCE) | (others > 1 + _TOLERANCE)
    refuse(rows, outside, "the others' mean lies outside 0 to the endowment", cure)
    rows = rows.assign(
        others_share=others.clip(0, 1), group="pool " + pd.Series(pool + 1, rows.index).astype(str)
    )
    return rows, [
        "The groups are not known, so everyone in a lab session and treatment counts as one "
        f"independent unit. Are there smaller ones? {type_names('matching_group', 'COLUMN')}"
    ]


def _rebuilt(rows: pd.DataFrame, role: str, size: pd.Series | int | None) -> pd.DataFrame | None:
    """Partners saw the same totals throughout. Accept that only if their decisions add up."""
    total = rows[role]
    if role != "group_total" and size is not None:
        others = rows[role] * (rows["endowment"] if role == "others_share" else 1)
        total = rows["contribution"] + (size - 1) * others
    whole = (rows["contribution"] % 1 == 0).all()
    seen = pd.DataFrame({"round": rows["round"], "total": total.round(0 if whole else 6)})
    series = pd.util.hash_pandas_object(seen, index=False).groupby(rows["participant"])
    group = pd.Series(
        key_codes(rows.assign(seen=series.transform("sum")), [*_POOL, "seen"]), rows.index
    )
    meeting = rows["contribution"].groupby([group, rows["round"]])
    given, members = meeting.transform("sum"), meeting.transform("size")

    # Groups with identical totals merge, which errs towards fewer independent units.
    copies = given.groupby(group).transform("sum") / seen["total"].groupby(group).transform("sum")
    silent = given.groupby(group).transform("max") == 0
    copies = copies.round().mask(silent, 1)
    present = members / copies
    fits = np.isclose(given, copies * seen["total"]) & (present >= 2) & (present % 1 == 0)
    if size is not None:
        fits &= silent | (present == size)
    uneven = spans(rows.assign(group=group), ["group", "round"], "endowment")
    if not fits.all() or (uneven & (copies > 1)).any():
        return None
    share = rows["contribution"] / rows["endowment"]
    others = share.groupby([group, rows["round"]]).transform("sum") / copies - share
    return rows.assign(
        group="group " + (group + 1).astype(str),
        group_size=present.mask(silent, present[~silent].max() if not silent.all() else present),
        others_share=(others / (present - 1)).round(12).clip(0, 1),
        matching="partners",
    )
