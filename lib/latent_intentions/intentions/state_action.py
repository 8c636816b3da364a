"""What a feature's formula is given: each level that could be chosen, and all that came before."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from latent_intentions.intentions.history import View
from latent_intentions.panel.history import History


class NoPanelError(ValueError):
    """A formula asked for a column, and the players are simulated or imagined."""


class StateAction:
    """The terms of a feature's formula, as arrays that broadcast to levels x decisions.

    `share` is a column, and the other terms are rows. What a player has not seen is NaN.

    Attributes:
        share: The share of the endowment that each level stands for.
        own: One's share in the round before.
        others: The others' mean share in the round before.
        round: The round, from 1.
        rounds_left: The rounds that are left, this one included; infinite if people were not told.
    """

    def __init__(self, view: View, dtype: DTypeLike = np.float64) -> None:
        self._view, self._dtype = view, dtype
        self.columns_read: set[str] = set()
        self.share = view.grid.values[:, None].astype(dtype)
        self.own, self.others = view.own.astype(dtype), view.others.astype(dtype)
        self.round, self.rounds_left = view.round, view.rounds_left.astype(dtype)
        level = np.arange(len(view.grid))[:, None]
        self.is_change = (level != view.own_level) & ~np.isnan(view.own)
        self.is_extreme = (level == 0) | (level == len(view.grid) - 1)
        self.is_half = level == view.grid.level_of(0.5)
        self.times_chosen = view.level_counts.astype(dtype)
        self.recently_chosen = view.fading_counts.astype(dtype)
        self.own_mean = view.running_mean("own").astype(dtype)
        self.usual_margin = view.running_mean("margin").astype(dtype)
        self.quarters_part = view.running_mean("quarters").astype(dtype)

    @cached_property
    def others_mean(self) -> NDArray:
        """The others' running mean. A planner, who has no memory, takes their last share."""
        mean = self._view.running_mean("others").astype(self._dtype)
        return np.where(np.isnan(mean), self.others, mean)

    @cached_property
    def middling_mean(self) -> NDArray:
        """The running mean of one's gifts that were neither nothing nor everything."""
        return self._view.running_mean("middling").astype(self._dtype)

    @cached_property
    def middling_margin(self) -> NDArray:
        """By how much those gifts exceeded the others' running mean, shrunk toward 0."""
        return self._view.running_mean("middling margin", prior_rounds=0.5).astype(self._dtype)

    @cached_property
    def extremes_part(self) -> NDArray:
        """The part of one's earlier choices that were all or nothing."""
        return (self.times_chosen[0] + self.times_chosen[-1]) / self.times_chosen.sum(axis=0)

    def last(self, column: str, lag: int = 1) -> NDArray:
        """A column of the panel, `lag` rounds before. It is NaN if that round is absent."""
        if lag < 1:
            raise ValueError(f"lag is {lag}. A feature reads only the past, so give 1 or more.")
        history, values = self._read(column)
        return history.lag(values, lag)[self._view.rows]

    def mean_before(self, column: str, fading: float = 1.0) -> NDArray:
        """A column's mean over one's earlier rounds, each weighing `fading` times the next."""
        history, values = self._read(column)
        return history.mean_before(values.astype(float), fading)[self._view.rows]

    def fixed(self, column: str) -> NDArray:
        """A column that has one value for each participant, such as their treatment."""
        history, values = self._read(column)
        if pd.Series(values).groupby(history.person).nunique(dropna=False).max() > 1:
            raise ValueError(
                f"`{column}` changes during a participant's game, so its present value could give "
                "the choice away. Read it with `last` or `mean_before`."
            )
        return values[self._view.rows]

    def _read(self, column: str) -> tuple[History, NDArray]:
        history = self._view.history
        if history is None:
            raise NoPanelError(
                f"A feature reads the column `{column}`, which simulated people do not have. To "
                "simulate, fit without that feature."
            )
        if column not in history.panel:
            raise ValueError(f"A feature reads the column `{column}`, which the panel lacks.")
        self.columns_read.add(column)
        is_number = pd.api.types.is_numeric_dtype(history.panel[column])
        return history, history.column(column) if is_number else history.panel[column].to_numpy()
