"""Jonsson and Jonsson (2025): the standard game, and four with a risk of disaster."""

from pathlib import Path

import pandas as pd

from latent_intentions.panel.exclusions import Exclusion
from latent_intentions.panel.studies.study import Study, label

FILE = "Data_Main.xlsx"
TREATMENTS = {
    "Control": "control",
    "10Prob": "10% disaster risk",
    "40Prob": "40% disaster risk",
    "40Impact": "40% disaster risk, impact variant",
    "40Level": "40% disaster risk, level variant",
}


def read_decisions(folder: Path) -> pd.DataFrame:
    # The other sheet mostly repeats people from this one.
    raw = pd.read_excel(folder / FILE, sheet_name="DiffTreatments", engine="calamine")
    condition = label(raw["Country"], raw["Treatment"])
    return pd.DataFrame(
        {
            "person": label(condition, raw["Session/Player"]),
            "group": label(condition, raw["Group"]),
            "round": raw["Round"],
            "contribution": raw["Contribution"],
            "endowment": 20,
            "mpcr": 0.4,
            "matching": "partners",
            "treatment": raw["Treatment"].map(TREATMENTS),
            "standard": raw["Treatment"] == "Control",
        }
    )


def count_unread(folder: Path) -> Exclusion:
    raw = pd.read_excel(folder / FILE, sheet_name="DiffProb", engine="calamine")
    new = raw[~raw["Treatment"].isin(TREATMENTS)]
    # Two of these people share an id, so count first rounds.
    people = int((new["Round"] == 1).sum())
    return Exclusion("Two more disaster treatments, on a sheet with faulty ids", people, len(new))


STUDY = Study(
    "jonsson_2025",
    "Jonsson 2025",
    "CC BY 4.0",
    True,
    (FILE,),
    read_decisions,
    count_unread=count_unread,
)
