"""Recovery studies: simulate people of known ability, estimate it, and score the estimates."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from latent_intentions.core.parallel import map_tasks
from latent_intentions.peg.abilities import abilities_given, estimate_abilities
from latent_intentions.peg.board import ActionValues, Board
from latent_intentions.peg.participants import draw_betas, simulate_moves

MEAN_LOG_BETA, SD_LOG_BETA = -0.5, 1.0
OURS, ORACLE, RECENTRED = "Our estimator", "Oracle", "Oracle, recentred"


def recover(
    values: ActionValues,
    board: str | Board,
    estimators: Mapping[str, Mapping[str, Any]],
    seeds: Iterable[int],
    *,
    people: int = 100,
    games: int = 50,
) -> pd.DataFrame:
    """A row for each replication, estimator and person: `truth, beta, low, high`.

    `estimators` maps a name to arguments of `estimate_abilities`, which is told the population's
    mean log beta unless they say otherwise. Two oracles, which know Q, are always added. The
    recentred one is moved to the stated mean, as any estimator that does not know Q must be.
    """
    study = partial(_replicate, values, board, estimators, people, games)
    return pd.concat(map_tasks(study, seeds, label="replications"), ignore_index=True)


def _replicate(
    values: ActionValues,
    board: str | Board,
    estimators: Mapping[str, Mapping[str, Any]],
    people: int,
    games: int,
    seed: int,
) -> pd.DataFrame:
    truth = draw_betas(people, mean_log_beta=MEAN_LOG_BETA, sd_log_beta=SD_LOG_BETA, seed=seed)
    moves = simulate_moves(values, board, truth, games, seed=seed)
    told = {"mean_log_beta": MEAN_LOG_BETA}
    tables = {
        name: estimate_abilities(moves, board, seed=seed, **{**told, **arguments}).table
        for name, arguments in estimators.items()
    }
    known = abilities_given(values, moves, board, sd_log_beta=SD_LOG_BETA, **told).table
    tables[ORACLE] = known
    tables[RECENTRED] = known[["beta"]] * np.exp(MEAN_LOG_BETA - np.log(known["beta"]).mean())
    rows = pd.concat(tables, names=["estimator"]).reset_index()
    return rows.assign(replication=seed, truth=rows["participant"].map(truth))


def scores(rows: pd.DataFrame) -> pd.Series:
    """How near `beta` is to `truth`. R² is about the line of equality, and MAPE is a fraction.

    >>> rows = pd.DataFrame({"truth": [1, 2, 3], "beta": [2, 3, 4], "low": 0, "high": 2.5})
    >>> scores(rows)[["Pearson", "MAE", "R²"]].round(2).tolist()
    [1.0, 1.0, -0.5]
    """
    truth, beta = rows["truth"], rows["beta"]
    error = (beta - truth).abs()
    covered = truth.between(rows["low"], rows["high"]).where(rows["low"].notna())
    return pd.Series(
        {
            "Pearson": beta.corr(truth),
            "Spearman": beta.rank().corr(truth.rank()),
            "MAE": error.mean(),
            "MAPE": (error / truth).mean(),
            "Median AE": error.median(),
            "R²": 1 - (error**2).mean() / truth.var(ddof=0),
            "Log RMSE": np.sqrt((np.log(beta / truth) ** 2).mean()),
            "Coverage": covered.astype(float).mean(),
        }
    )


def scores_by_replication(study: pd.DataFrame) -> pd.DataFrame:
    """The scores of each estimator in each replication."""
    return study.groupby(["estimator", "replication"], sort=False).apply(scores)


def summarise(study: pd.DataFrame) -> pd.DataFrame:
    """Each estimator's median scores. Coverage is pooled, because a replication misses together."""
    by_estimator = scores_by_replication(study).groupby("estimator", sort=False)
    medians = by_estimator.median().assign(Coverage=by_estimator["Coverage"].mean())
    return medians.rename_axis("Estimator")
