"""Tables and sentences for the chapter on the simulated economy."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from latent_intentions.clustering.typology import Typology
from latent_intentions.economy.realism import path_error, play_statistics, with_shares
from latent_intentions.economy.sorted_groups import (
    NO_TYPES,
    WITH_TYPES,
    gain_from_types,
    group_error,
)
from latent_intentions.economy.trial import Trial
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate

OBSERVED = "Observed"
POOLED, UNWEIGHTED = "All games", "Every round counting alike"
OUTCOME_NAMES = {
    "welfare": "Welfare",
    "worst_off": "Poorest tenth",
    "afterwards": "Share given afterwards",
}

_COPIES_DESCRIBED = 5


def error_table(panel: pd.DataFrame, simulated: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Each model's (row's) error in the mean path, measured in three ways."""
    usual = panel.drop_duplicates("participant")["n_rounds"].mode()[0]
    rows = (panel["n_rounds"] == usual).to_numpy()
    errors = {
        name: {
            POOLED: path_error(panel, shares),
            f"Games of {usual} rounds": path_error(panel[rows], shares[:, rows]),
            UNWEIGHTED: path_error(panel, shares, weighted=False),
        }
        for name, shares in simulated.items()
    }
    return pd.DataFrame.from_dict(errors, orient="index").rename_axis("Model")


def errors_by(panel: pd.DataFrame, simulated: np.ndarray, column: str) -> pd.DataFrame:
    """One model's path error (`value`, `low`, `high`), with a row for each value of a column."""
    parts = panel.groupby(column).indices
    errors = {s: path_error(panel.iloc[i], simulated[:, i]) for s, i in parts.items()}
    return pd.DataFrame(list(errors.values()), list(errors))


def likeness_table(
    panel: pd.DataFrame, simulated: Mapping[str, np.ndarray], typology: Typology
) -> pd.DataFrame:
    """The `OBSERVED` statistics and shares of types, with intervals, beside each model's."""
    columns: dict[str, Mapping] = {OBSERVED: play_statistics(panel)}
    people = with_shares(panel, panel["share"].to_numpy()).drop_duplicates("participant")
    types = typology.types.loc[panel.loc[people.index, "participant"]].to_numpy()
    labels = {name: f"Type: {name}" for name in typology.names}
    columns[OBSERVED] = {
        **columns[OBSERVED],
        **{labels[name]: clustered_share(types == name, people["unit"]) for name in labels},
    }
    for model, shares in simulated.items():
        copies = [play_statistics(panel.assign(share=s)) for s in shares[:_COPIES_DESCRIBED]]
        assigned = typology.assign(with_shares(panel, shares[0]))["type"]
        columns[model] = {
            **{name: np.mean([copy[name].value for copy in copies]) for name in copies[0]},
            **{labels[name]: (assigned == name).mean() for name in labels},
        }
    return pd.DataFrame(columns)


def misses(likeness: pd.DataFrame, model: str) -> list[str]:
    """The statistics on which a model lies outside the observed interval, and on which side."""
    return [
        f"“{name}” (too {'low' if value < real.low else 'high'})"
        for name, real, value in likeness[[OBSERVED, model]].itertuples()
        if value < real.low or value > real.high
    ]


def sorted_groups_table(paths: pd.DataFrame) -> pd.DataFrame:
    """For each treatment: the error with and without types, for single groups and mean paths."""
    rows = {}
    for treatment, part in paths.groupby("treatment"):
        means = part.groupby(["members", "round"])[["real", WITH_TYPES, NO_TYPES]].transform("mean")
        for model in WITH_TYPES, NO_TYPES:
            rows[treatment.capitalize(), model] = {
                "Single groups": group_error(part, model),
                "Mean path by majority type": np.sqrt(((means[model] - means["real"]) ** 2).mean()),
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Treatment", "Model"])


def gains_by_treatment(paths: pd.DataFrame) -> dict[str, Estimate]:
    return {treatment: gain_from_types(part) for treatment, part in paths.groupby("treatment")}


def favourite_rules(trial: Trial, world: str, planner: str) -> pd.Series:
    """How often a planner chooses each rule, the commonest first."""
    games = trial.games[(trial.games["world"] == world) & (trial.games["planner"] == planner)]
    return games["rules"].explode().map(str).value_counts(normalize=True)
