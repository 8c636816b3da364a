"""A panel as arrays in playing order, with what each person knew when choosing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.panel.order import order_by_play
from latent_intentions.panel.schema import ensure_panel


@dataclass(frozen=True)
class History:
    """Decisions sorted by participant and round. Person i has rows `bounds[i]:bounds[i + 1]`.

    The `participants` are in the order of their play, which no spelling of ids can change, and
    `units` numbers their independent units in the same way. `order` holds each row's position in
    the panel as it was given, and `person` the number of the participant who made it.
    """

    panel: pd.DataFrame
    order: Indices
    participants: pd.Index
    person: Indices
    bounds: Indices
    units: Indices

    def __len__(self) -> int:
        return len(self.order)

    def column(self, name: str) -> Floats:
        return self.panel[name].to_numpy(dtype=float, na_value=np.nan)

    @cached_property
    def follows(self) -> NDArray[np.bool_]:
        """Marks the decisions whose maker also played the round before."""
        same_person = np.diff(self.person, prepend=-1) == 0
        return same_person & (np.diff(self.column("round"), prepend=0) == 1)

    @cached_property
    def own(self) -> Floats:
        """One's share in the round before, and NaN if that round is absent."""
        return self.lag(self.column("share"))

    @cached_property
    def others(self) -> Floats:
        """The others' mean share in the round before, and NaN if that round is absent."""
        return self.lag(self.column("others_share"))

    @property
    def rounds_left(self) -> Floats:
        """The rounds left, this one included. It is infinite for those who were not told."""
        left = np.maximum(self.column("n_rounds") - self.column("round") + 1, 1)
        if "length_known" in self.panel:
            left[self.column("length_known") == 0] = np.inf
        return left

    @property
    def time_left(self) -> Floats:
        return time_left(self.column("round"), self.rounds_left)

    def lag(self, values: NDArray, rounds: int = 1) -> NDArray:
        """Each decision's entry of `values` so many `rounds` before, and NaN if that is absent."""
        # Times rise along the rows, and the gap between two people is too long to reach across.
        numbers = self.column("round")
        time = self.person * (numbers.max() + rounds) + numbers
        earlier = np.searchsorted(time, time - rounds)
        lagged = values[earlier].astype(object if values.dtype == object else float)
        lagged[time[earlier] != time - rounds] = np.nan
        return lagged

    def later_decisions(self) -> Iterator[Indices]:
        """The rows of everybody's second decision, then those of their third, and so on."""
        starts, ends = self.bounds[:-1], self.bounds[1:]
        for offset in range(1, int((ends - starts).max())):
            yield starts[starts + offset < ends] + offset

    def sum_before(self, values: NDArray, fading: float = 1.0) -> Floats:
        """For each decision, the sum of `values` over that person's earlier decisions.

        Each term weighs `fading` times the one after it.
        """
        # A cumulative sum over everybody would let other people's rounding errors leak in.
        totals = np.zeros(values.shape)
        for now in self.later_decisions():
            totals[now] = fading * totals[now - 1] + values[now - 1]
        return totals

    def mean_before(self, values: Floats, fading: float = 1.0) -> Floats:
        """The mean of a person's earlier `values` that are not NaN, faded as in `sum_before`."""
        known = ~np.isnan(values)
        totals = self.sum_before(np.stack([np.where(known, values, 0), known], axis=-1), fading)
        with np.errstate(invalid="ignore"):
            return totals[..., 0] / totals[..., 1]

    def as_given(self, values: NDArray) -> NDArray:
        """Put an array with an entry a decision back into the panel's own order."""
        restored = np.empty(values.shape, values.dtype)
        restored[self.order] = values
        return restored


def history_of(panel: pd.DataFrame) -> History:
    """Check a panel, and sort it. Every estimator reads a panel through this.

    >>> rows = {"participant": "a", "round": [4, 1, 2], "share": [1, 0.5, 0], "others_share": 0}
    >>> history_of(pd.DataFrame(rows)).own.tolist()
    [nan, 0.5, nan]
    """
    panel = ensure_panel(panel)
    unit, _, person = order_by_play(panel, "unit", "person", "participant")
    order = np.lexsort((panel["round"].to_numpy(), person))
    bounds = np.append(0, np.cumsum(np.bincount(person)))
    first_rows = order[bounds[:-1]]
    return History(
        panel=panel.take(order),
        order=order,
        participants=pd.Index(panel["participant"].take(first_rows), name="participant"),
        person=person[order],
        bounds=bounds,
        units=unit[first_rows],
    )


def time_left(round_number: ArrayLike, rounds_left: ArrayLike) -> Floats:
    """The fraction of the game still to come: 1 in round 1, and 0 in the last.

    Someone who was not told the length takes every round to be the middle one.

    >>> time_left([1, 3, 5, 5], [5, 3, 1, np.inf]).tolist()
    [1.0, 0.5, 0.0, 0.5]
    """
    told = np.isfinite(rounds_left)
    after, before = np.where(told, rounds_left, 1) - 1, np.subtract(round_number, 1)
    return np.where(told, after / np.maximum(before + after, 1), 0.5)
