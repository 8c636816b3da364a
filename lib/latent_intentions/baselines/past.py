"""Everything that was known before a decision, as numbers for a black box."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.panel.history import History, history_of
from latent_intentions.panel.links import key_codes
from latent_intentions.stats.folds import split_units

N_HABITS = 3
_FADING = 0.7
_TUNING_ONE_IN = 8


@dataclass(frozen=True)
class Past:
    """The decisions of a `History`, each with a summary of what came before it.

    `general` (decisions x features) describes the situation, and `by_level` (decisions x levels x
    features) each level: first `N_HABITS` measures of how often it was chosen, then its distance
    from several anchors. What was never seen is NaN.
    """

    history: History
    general: Floats
    by_level: Floats
    feasible: NDArray[np.bool_]
    chosen: Indices

    def tuning_rows(self, seed: int) -> NDArray[np.bool_]:
        """The rows of the units on which a black box decides when to stop learning."""
        return split_units(self.history.panel, _TUNING_ONE_IN, seed)[-1].test


def past_of(panel: pd.DataFrame, grid: Grid) -> Past:
    """Summarise each person's and their group's earlier rounds, and the rules of their game."""
    history = history_of(panel)
    share, others = history.column("share"), history.column("others_share")
    own, seen = history.own, history.others
    rounds, left = history.column("round"), history.rounds_left
    own_2, seen_2 = history.lag(own), history.lag(seen)
    lowest, highest = (history.lag(extreme) for extreme in _group_extremes(history))
    general = [
        *(rounds, np.where(np.isinf(left), np.nan, left - 1), history.time_left, left == 1),
        history.column("group_size"),
        history.column("choice_step") / history.column("endowment"),
        history.column("mpcr") if "mpcr" in history.panel else np.full(len(own), np.nan),
        *(own, own_2, history.lag(own_2), seen, seen_2, lowest, highest),
        *(own - seen, own - own_2, seen - seen_2),
        *(history.mean_before(x) for x in (share, others, share - seen, np.abs(share - seen))),
        *(history.mean_before(x, _FADING) for x in (share, others, share - seen)),
        history.mean_before(np.abs(share - own)),
        history.mean_before(np.where(np.isnan(own), np.nan, share == own), _FADING),
        history.mean_before((share - own) * (seen - own)),
        history.mean_before(np.where(rounds == 1, share, np.nan)),
    ]

    chosen, levels = grid.level_of(share), np.arange(len(grid))
    took = (chosen[:, None] == levels).astype(float)
    usual_gap = history.mean_before(share - seen, _FADING)
    anchors = (own, own_2, seen, highest, seen + usual_gap, history.mean_before(share, _FADING))
    by_level = [
        history.mean_before(took),
        history.mean_before(took, _FADING),
        history.lag(took),
        *(grid.values - anchor[:, None] for anchor in anchors),
    ]
    feasible = grid.feasible(history.panel)
    return Past(history, np.column_stack(general), np.stack(by_level, axis=2), feasible, chosen)


def _group_extremes(history: History) -> tuple[Floats, Floats]:
    """The least and the most that another member gave in the same round."""
    meeting, share = key_codes(history.panel, ["study", "group", "round"]), history.column("share")
    order = np.lexsort((share, meeting))
    ranked, sizes = share[order], np.bincount(meeting)
    last = np.cumsum(sizes)[meeting] - 1
    first = last + 1 - sizes[meeting]
    rank = np.argsort(order)
    # Whoever gave the least sees the second least, and likewise at the top.
    lowest = ranked[np.where(rank == first, np.minimum(first + 1, last), first)]
    highest = ranked[np.where(rank == last, np.maximum(last - 1, first), last)]
    alone = first == last
    return np.where(alone, np.nan, lowest), np.where(alone, np.nan, highest)
