"""Repeat an analysis on random subsets of whole units."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from latent_intentions.clustering.trajectories import Trajectories
from latent_intentions.core.parallel import map_tasks
from latent_intentions.stats.bootstrap import interval_from_draws
from latent_intentions.stats.estimate import Estimate

LEAST_UNITS = 10


def unit_subsets(play: Trajectories, share: float, count: int, seed: int) -> list[np.ndarray]:
    """The rows of the people in each of `count` draws of `share` of the units."""
    # Units are numbered as they appear, so that the spelling of their ids plays no part.
    unit, names = pd.factorize(play.people["unit"])
    rng, size = np.random.default_rng(seed), max(1, round(share * len(names)))
    return [np.flatnonzero(rng.permutation(len(names))[unit] < size) for _ in range(count)]


def refitted_estimate(
    statistic: Callable[[np.ndarray], ArrayLike], play: Trajectories, count: int, seed: int
) -> list[Estimate]:
    """Each value of `statistic(rows)`, with an interval from redoing it on halves of the units.

    Random halves vary about the whole as much as bootstrap samples do. They hold no duplicates,
    which would look like tight clusters, and they cost a quarter as much. Only their spread is
    used, because a clustering of half as many people is noisier, which shifts most statistics.
    """
    values, units = np.atleast_1d(statistic(np.arange(len(play)))), play.people["unit"]
    if units.nunique() < LEAST_UNITS:
        return [Estimate(float(value), -np.inf, np.inf) for value in values]
    draws = map_tasks(statistic, unit_subsets(play, 0.5, count, seed), label="halves")
    columns = np.reshape(np.array(draws), (count, len(values))).T
    columns = columns + (values - pd.DataFrame(columns).median(axis=1).to_numpy())[:, None]
    return [interval_from_draws(*pair, units) for pair in zip(values, columns, strict=True)]


def among(distances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The distances among some of the people."""
    return distances if len(rows) == len(distances) else distances[rows][:, rows]
