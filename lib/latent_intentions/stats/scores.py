"""How well probabilities over the contribution levels foretold what people did."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.panel.schema import ensure_panel


def log_scores(probabilities: NDArray, panel: pd.DataFrame, grid: Grid = FIVE_LEVELS) -> Floats:
    """The log-probability, in nats, that each row of `probabilities` gave to the level chosen.

    >>> log_scores(np.full((1, 5), 0.2), pd.DataFrame({"share": [0.5]})).round(3).tolist()
    [-1.609]
    """
    if probabilities.shape != (len(panel), len(grid)):
        raise ValueError(
            f"Predictions have shape {probabilities.shape}, not {len(panel)} x {len(grid)}."
        )
    if not (probabilities.min() >= 0 and np.allclose(probabilities.sum(axis=1), 1)):
        raise ValueError("Each row of predictions must hold probabilities that sum to 1.")
    shares = (panel if "share" in panel else ensure_panel(panel))["share"]
    with np.errstate(divide="ignore"):
        return np.log(probabilities[np.arange(len(panel)), grid.level_of(shares)])


def mean_log_score(probabilities: NDArray, panel: pd.DataFrame, grid: Grid = FIVE_LEVELS) -> float:
    """The mean of `log_scores`: what every fit's `.score` returns."""
    return float(log_scores(probabilities, panel, grid).mean())


def completeness(score: float, naive: float, best: float) -> float:
    """The share of the way from a naive score to the best one that `score` has come.

    It is undefined (NaN) when the best is no better than the naive one.

    >>> completeness(-1.25, naive=-1.5, best=-1.0)
    0.5
    """
    return (score - naive) / (best - naive) if best > naive else float("nan")
