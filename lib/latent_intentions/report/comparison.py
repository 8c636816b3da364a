"""Tables and sentences for the comparison of all models."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from latent_intentions.evaluation.entrants import (
    BASELINES,
    FIXED,
    HIQL,
    LAST_CHOICE,
    PUBLISHED,
)
from latent_intentions.evaluation.forecasts import Forecasts
from latent_intentions.report.text import with_interval
from latent_intentions.stats.estimate import Estimate

ELSEWHERE = f"{HIQL}, on all other people"
HEADINGS = {
    "log_score": "Log score",
    "standard_error": "Standard error",
    "behind": "Behind the best",
    "paired_error": "Paired error",
    "completeness": "Completeness",
    "calibration_error": "Calibration error",
    "parameters": "Parameters",
    "seconds": "Seconds a fit (varies)",
}
FORMATS = dict.fromkeys(HEADINGS.values(), ".3f") | {
    HEADINGS["completeness"]: ".2f",
    HEADINGS["seconds"]: ".1f",
}


def headed(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Some columns of `compare_models`' table, under headings for a reader."""
    return table[list(columns)].rename(columns=HEADINGS).rename_axis("Model")


def standing(gain: Estimate) -> str:
    """What a paired gain's interval says, as a verb.

    >>> standing(Estimate(0.1, -0.1, 0.3))
    'cannot be told from'
    """
    return "beats" if gain.low > 0 else "trails" if gain.high < 0 else "cannot be told from"


def describe_gap(gain: Estimate, rival: str, spec: str = ".3f") -> str:
    """A paired gain as a predicate.

    >>> describe_gap(Estimate(-0.1, -0.12, -0.08), "C-Lasso", ".2f")
    'trails C-Lasso by 0.10 (0.08 to 0.12)'
    """
    if gain.high < 0:
        size = f" by {with_interval(Estimate(-gain.value, -gain.high, -gain.low), spec)}"
    elif gain.low > 0:
        size = f" by {with_interval(gain, spec)}"
    else:
        size = f", at a difference of {with_interval(gain, spec)}"
    return f"{standing(gain)} {rival}{size}"


def follow_up_table(forecasts: Forecasts) -> pd.DataFrame:
    """For each baseline, the people it gives up on, and how their later decisions are predicted."""
    columns = {}
    for baseline in BASELINES:
        rows = forecasts.after_giving_up(baseline)
        rivals = [LAST_CHOICE, PUBLISHED, FIXED, HIQL, *filter(None, [forecasts.yardstick])]
        columns[baseline] = {
            "People followed": forecasts.panel.loc[rows, "participant"].nunique(),
            "The baseline, over a blind guess": forecasts.gain_over_blind(baseline, rows),
            **{rival: forecasts.gain(rival, baseline, rows) for rival in rivals},
            ELSEWHERE: forecasts.gain(HIQL, baseline, forecasts.late & ~rows),
        }
    return pd.DataFrame(columns, dtype=object)


def usual_intentions(panel: pd.DataFrame, posterior: np.ndarray, names: list[str]) -> pd.Series:
    """The intention that each participant holds for most of their game."""
    return (
        pd.DataFrame(posterior, panel["participant"], names).groupby(level=0).sum().idxmax(axis=1)
    )


def agreement_table(typologies: pd.DataFrame) -> pd.DataFrame:
    """The adjusted Rand index of each pair of columns, each of which gives people a type.

    >>> agreement_table(pd.DataFrame({"a": [0, 0, 1, 1], "b": list("yyxx")})).loc["a", "b"].item()
    1.0
    """
    codes = typologies.dropna().apply(lambda labels: pd.factorize(labels)[0])
    return codes.corr(adjusted_rand_score)


def cross_table(typologies: pd.DataFrame, by: str) -> pd.DataFrame:
    """People by their type under each method (rows) and under the method `by` (columns)."""
    named = typologies.apply(_counted_from_one)
    tables = {method: pd.crosstab(named[method], named[by]) for method in named.columns.drop(by)}
    return pd.concat(tables, names=["Method", "Type"])


def _counted_from_one(labels: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(labels):
        return labels
    return labels.map(lambda label: f"{label + 1:.0f}", na_action="ignore")
