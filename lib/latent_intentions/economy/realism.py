"""Does a model, left to play by itself, look like groups that it has never seen?"""

import numpy as np
import pandas as pd

from latent_intentions.evaluation.decline import fall
from latent_intentions.stats.bootstrap import interval_for_distance, resample_weights
from latent_intentions.stats.clustered import clustered_mean, clustered_root_mean_square
from latent_intentions.stats.estimate import Estimate


def path_error(
    panel: pd.DataFrame, simulated: np.ndarray, *, weighted: bool = True, seed: int = 0
) -> Estimate:
    """The root mean squared gap between the real and the simulated mean share by round.

    Each round counts by its number of decisions, or equally if not `weighted`. The real path's own
    sampling error is part of the gap, so even a true model's is above zero. The interval is for the
    gap without that error, and reaches zero for a true model.

    >>> panel = pd.DataFrame({"unit": list("aabb"), "round": [1, 2] * 2, "share": 0.5})
    >>> round(path_error(panel, np.array([[0.5, 0.7, 0.5, 0.7]])).value ** 2, 3)
    0.02
    """
    gaps = (panel["share"] - simulated.mean(axis=0)).groupby([panel["unit"], panel["round"]])
    sums, counts = gaps.sum().unstack(fill_value=0), gaps.size().unstack(fill_value=0)
    drawn = np.vstack([np.ones(len(sums)), resample_weights(sums.index, seed=seed)])
    decisions = drawn @ counts.to_numpy()
    by_round = drawn @ sums.to_numpy() / np.maximum(decisions, 1)
    by_round[1:] -= by_round[0]  # the first row is the gap, and the others how far it might be off
    weights = decisions if weighted else decisions > 0
    sizes = np.sqrt(np.average(by_round**2, axis=1, weights=weights))
    return interval_for_distance(sizes[0], sizes[1:], panel["unit"])


def play_statistics(panel: pd.DataFrame) -> dict[str, Estimate]:
    """What a simulation should reproduce besides the mean path, with intervals by unit."""
    share, units = panel["share"], panel["unit"]
    partners = panel[panel.groupby("participant")["group"].transform("nunique") == 1]
    groups = partners.groupby("group").agg(share=("share", "mean"), unit=("unit", "first"))
    spread = clustered_root_mean_square(groups["share"] - groups["share"].mean(), groups["unit"])
    ending = panel[panel["round"] >= panel["n_rounds"] - 1]
    last_two = ending.assign(round=ending["round"] - ending["n_rounds"] + 2, n_rounds=2)
    return {
        "Mean share": clustered_mean(share, units),
        "Spread between groups": spread,
        "Giving nothing": clustered_mean(share == 0, units),
        "Giving everything": clustered_mean(share == 1, units),
        "Last-round drop": fall(last_two),
    }


def with_shares(panel: pd.DataFrame, shares: np.ndarray) -> pd.DataFrame:
    """The panel with one copy of restaged play in place of the real, and under new names.

    Someone who has no group mate in the panel is left out, as nobody's mean can be given for them.
    """
    by_group = pd.Series(shares, panel.index).groupby([panel["group"], panel["round"]])
    mates = by_group.transform("size") - 1
    return panel.assign(
        participant="restaged/" + panel["participant"],
        share=shares,
        contribution=shares * panel["endowment"],
        others_share=((by_group.transform("sum") - shares) / mates).clip(0, 1),
    )[mates > 0]
