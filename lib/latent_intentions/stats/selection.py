"""How many types or intentions the scores on held-out units support."""

import pandas as pd
from numpy.typing import ArrayLike

from latent_intentions.stats.clustered import clustered_mean


def choose_count(scores: pd.DataFrame, units: ArrayLike, negligible: float = 0.0) -> pd.DataFrame:
    """Apply the one-standard-error rule to held-out `scores`, which have a column for each count.

    The count that is `chosen` is the smallest whose `shortfall` from the best is within one
    standard error of that paired difference, clustered by unit, or is `negligible`.

    >>> scores = pd.DataFrame({1: [-3, -3, -3], 2: [-1, -2, -1], 3: [-2, -0.5, -1]})
    >>> int(choose_count(scores, units=["a", "b", "c"])["chosen"].idxmax())
    2
    """
    scores = scores.sort_index(axis="columns")
    best = scores[scores.mean().idxmax()]
    shortfalls = [clustered_mean(best - scores[count], units) for count in scores]
    table = pd.DataFrame(
        {
            "held_out": scores.mean(),
            "shortfall": [shortfall.value for shortfall in shortfalls],
            "standard_error": [shortfall.standard_error for shortfall in shortfalls],
        }
    )
    close = table["shortfall"] <= table["standard_error"].clip(lower=negligible)
    table["chosen"] = table.index == close.idxmax()
    return table
