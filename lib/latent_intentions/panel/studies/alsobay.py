"""Alsobay, Rand, Watts and Almaatouq (2025): online games over a wide range of designs."""

from pathlib import Path

import pandas as pd

from latent_intentions.panel.exclusions import Exclusion
from latent_intentions.panel.studies.study import Study

DECISION_FILES = {
    "learning": ("player-rounds_all_or_nothing.csv", "player-rounds_variable.csv"),
    "validation": ("player-rounds.csv",),
}
DESIGN_FILES = ("rounds.csv", "game-lobbies.csv", "treatments.csv", "config.csv")
FILES = tuple(
    f"{wave}/{name}" for wave, names in DECISION_FILES.items() for name in names + DESIGN_FILES
)
INTERVENTIONS = {"chat": "chat", "punishmentExists": "punishment", "rewardExists": "reward"}


def _read_rows(folder: Path) -> pd.DataFrame:
    wanted = ["playerId", "gameId", "roundId", "data.contribution"]
    return pd.concat(
        pd.read_csv(folder / name, usecols=wanted) for name in DECISION_FILES[folder.name]
    )


def _treatment(design: pd.Series) -> str:
    used = [name for column, name in INTERVENTIONS.items() if design[column]]
    return " + ".join(used) if used else "control"


def _read_wave(folder: Path) -> pd.DataFrame:
    decisions = _read_rows(folder).dropna(subset="data.contribution")
    rounds, lobbies, treatments, config = (pd.read_csv(folder / name) for name in DESIGN_FILES)
    config["treatment"] = config.apply(_treatment, axis=1)
    return (
        decisions.merge(rounds[["_id", "index"]], left_on="roundId", right_on="_id")
        .merge(lobbies[["gameId", "treatmentId"]], on="gameId")
        .merge(treatments[["_id", "name"]], left_on="treatmentId", right_on="_id")
        .merge(config, left_on="name", right_on="treatmentName")
    )


def read_decisions(folder: Path) -> pd.DataFrame:
    raw = pd.concat((_read_wave(folder / wave) for wave in DECISION_FILES), ignore_index=True)
    present = raw.groupby("roundId")["playerId"].transform("size")
    return pd.DataFrame(
        {
            "person": raw["playerId"],
            "group": raw["gameId"],
            "round": raw["index"] + 1,
            "contribution": raw["data.contribution"],
            "endowment": raw["endowment"],
            "choice_step": raw["endowment"].where(raw["allOrNothing"], 1),
            "n_rounds": raw["numRounds"],
            "mpcr": raw["multiplier"] / present,
            "matching": "partners",
            "length_known": raw["showNRounds"],
            "treatment": raw["treatment"],
            "standard": raw["treatment"] == "control",
        }
    )


def count_unread(folder: Path) -> Exclusion:
    rows = pd.concat(_read_rows(folder / wave) for wave in DECISION_FILES)
    blank = rows["data.contribution"].isna()
    people = rows["playerId"].nunique() - rows.loc[~blank, "playerId"].nunique()
    return Exclusion("Rows with no contribution", people, int(blank.sum()))


STUDY = Study(
    "alsobay_2025",
    "Alsobay 2025",
    "none stated",
    False,
    FILES,
    read_decisions,
    count_unread=count_unread,
)
