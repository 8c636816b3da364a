"""The teaching sample that accompanies Hausladen, Schubert and Engel (2026)."""

from pathlib import Path

import numpy as np
import pandas as pd

from latent_intentions.panel.studies.study import Study, label

FILE = "1_pgg_10rounds.csv"
FIRST_IN_FULL_GROUP = 66


def read_decisions(folder: Path) -> pd.DataFrame:
    raw = pd.read_csv(folder / FILE)
    # The file divides the three others' sum by four.
    others_sum = 4 * raw["contr_oth_nrmd"]
    in_full_group = raw["uid"] >= FIRST_IN_FULL_GROUP
    # It has no group column. Full groups are consecutive; before them, partners are those who
    # saw the same total in every round.
    totals = (raw["contr_nrmd"] + others_sum).round(6).set_axis([raw["uid"], raw["period"]])
    seen = totals.unstack().apply(tuple, axis=1)
    first_partner = seen.index.to_series().groupby(seen).transform("min")
    first_of_four = raw["uid"] - (raw["uid"] - FIRST_IN_FULL_GROUP) % 4
    return pd.DataFrame(
        {
            "person": label(raw["uid"]),
            "group": label(first_of_four.where(in_full_group, raw["uid"].map(first_partner))),
            "round": raw["period"],
            "contribution": raw["contr_nrmd"],
            "endowment": 1,
            "choice_step": np.where(in_full_group, 0.05, 0.5),
            "others_share": (others_sum / 3).round(12),
            "group_size": 4,
            "matching": "partners",
            "standard": True,
        }
    )


STUDY = Study("hausladen_sample", "Hausladen sample", "MIT", True, (FILE,), read_decisions)
