"""What a player knows when choosing, for a recorded panel and for a game in progress alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.panel.history import History, history_of

# What a round still weighs in a running mean after one more.
MEMORY = 0.85
# The running means that a player keeps. The others' mean follows the news more closely.
MEANS = {
    "own": MEMORY,
    "margin": MEMORY,
    "quarters": MEMORY,
    "middling": MEMORY,
    "middling margin": MEMORY,
    "others": 0.4,
}
_FADING = np.array(list(MEANS.values()))[:, None]
_MEMORIES = ("level_counts", "fading_counts", "fading_sums", "fading_weights")
_ARRAYS = ("round", "rounds_left", "own", "others", *_MEMORIES)


@dataclass(frozen=True)
class View:
    """The past as each of many players sees it. Players run along every array's last axis.

    `rounds_left` counts the present round, and is infinite if the length was not told. `own` and
    `others` are the shares of the round before, and are NaN where that round was not played or not
    seen. `level_counts` counts the past choices of each level, and `fading_counts` the recent ones.
    `fading_sums` and `fading_weights` give the running `MEANS`: of one's own share, of the margin
    by which one exceeded the others, of whether one gave whole quarters, of the first two again
    for *middling* gifts alone (neither nothing nor everything), and of the others' share.
    Recorded players are the `rows` of a `history`; simulated ones have neither.
    """

    round: Indices
    rounds_left: Floats
    own: Floats
    others: Floats
    level_counts: Floats
    fading_counts: Floats
    fading_sums: Floats
    fading_weights: Floats
    grid: Grid
    history: History | None = None
    rows: Indices | None = None

    def __len__(self) -> int:
        return len(self.own)

    @classmethod
    def opening(cls, n_players: int, n_rounds: float, grid: Grid) -> "View":
        """Players who have seen nothing yet. `n_rounds` is infinite if they are not told it."""
        return cls(
            round=np.ones(n_players, dtype=np.intp),
            rounds_left=np.full(n_players, n_rounds, dtype=float),
            own=np.full(n_players, np.nan),
            others=np.full(n_players, np.nan),
            level_counts=np.zeros((len(grid), n_players)),
            fading_counts=np.zeros((len(grid), n_players)),
            fading_sums=np.zeros((len(MEANS), n_players)),
            fading_weights=np.zeros((len(MEANS), n_players)),
            grid=grid,
        )

    def after(self, own: Floats, others: Floats) -> "View":
        """The view one round later, once these shares have been given and seen."""
        in_quarters = abs(4 * own - np.rint(4 * own)) < 1e-9
        level = self.grid.level_of(own)
        middling = np.where((level > 0) & (level < len(self.grid) - 1), own, np.nan)
        margins = own - self.others, middling - self.running_mean("others")
        terms = np.array([own, margins[0], in_quarters, middling, margins[1], others])
        unseen = np.isnan(terms)
        terms[unseen] = 0
        chosen = np.arange(len(self.grid))[:, None] == level
        return View(
            round=self.round + 1,
            rounds_left=self.rounds_left - 1,
            own=own,
            others=others,
            level_counts=self.level_counts + chosen,
            fading_counts=MEMORY * self.fading_counts + chosen,
            fading_sums=_FADING * self.fading_sums + terms,
            fading_weights=_FADING * self.fading_weights + ~unseen,
            grid=self.grid,
        )

    def running_mean(self, name: str, prior_rounds: float = 0.0) -> Floats:
        """One of the `MEANS`, as if `prior_rounds` of zeros had been seen too. NaN if none was."""
        row = list(MEANS).index(name)
        with np.errstate(invalid="ignore"):
            return self.fading_sums[row] / (self.fading_weights[row] + prior_rounds)

    def with_others(self, others: Floats) -> "View":
        """The view if the others had given this in the round before."""
        sums = self.fading_sums.copy()
        sums[list(MEANS).index("others")] += np.nan_to_num(others - self.others)
        return replace(self, others=others, fading_sums=sums)

    def take(self, players: Indices) -> "View":
        rows = None if self.rows is None else self.rows[players]
        arrays = {name: getattr(self, name)[..., players] for name in _ARRAYS}
        return replace(self, rows=rows, **arrays)

    @cached_property
    def own_level(self) -> Indices:
        """The level of `own`, and 0 where there is none."""
        return self.grid.level_of(np.fmax(self.own, 0))

    @cached_property
    def state(self) -> Indices:
        """The levels of the others' last share and of one's own, as one number.

        One more state, the last, is for a round before which the others were not seen.
        """
        state = self.grid.level_of(np.fmax(self.others, 0)) * len(self.grid) + self.own_level
        state[np.isnan(self.others)] = n_states(self.grid) - 1
        return state


def n_states(grid: Grid) -> int:
    """How many values `View.state` can take."""
    return len(grid) ** 2 + 1


@dataclass(frozen=True)
class Decisions:
    """A panel's decisions in the order of its `history`: what was seen, offered and chosen."""

    history: History
    view: View
    actions: Indices
    feasible: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def bounds(self) -> Indices:
        """Participant i made the decisions from `bounds[i]` to `bounds[i + 1]`."""
        return self.history.bounds

    @classmethod
    def of(cls, panel: pd.DataFrame, grid: Grid) -> "Decisions":
        history = history_of(panel)
        view = replace(
            View.opening(len(history), 0, grid),
            round=history.column("round").astype(np.intp),
            rounds_left=history.rounds_left,
            own=history.own,
            others=history.others,
            history=history,
            rows=np.arange(len(history)),
        )
        _remember(view, history)

        actions, feasible = grid.level_of(history.column("share")), grid.feasible(history.panel)
        allowed = feasible[np.arange(len(history)), actions]
        if not allowed.all():
            row = history.panel.iloc[allowed.argmin()]
            raise ValueError(
                f"Participant {row['participant']} gave {row['contribution']:g} in round "
                f"{row['round']}, which a `choice_step` of {row['choice_step']:g} rules out. "
                "Correct one of them."
            )
        return cls(history, view, actions, feasible)


def _remember(view: View, history: History) -> None:
    """Fill in the memories of `view`, for everybody's second decision, then their third, ..."""
    own, others = history.column("share"), history.column("others_share")
    for now in history.later_decisions():
        later = view.take(now - 1).after(own[now - 1], others[now - 1])
        for memory in _MEMORIES:
            getattr(view, memory)[:, now] = getattr(later, memory)
