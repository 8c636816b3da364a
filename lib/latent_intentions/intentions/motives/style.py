"""A style: how one kind of person turns motives into choices, and how readily they change motive.

Each style is an ordinary HIQL model. Three are fitted. The three here are fixed, so that they mean
the same in every lab, and only their shares are fitted.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.intentions.history import View
from latent_intentions.intentions.motives.rewards import (
    CUES,
    GIVE,
    KEEP,
    MATCH,
    MOTIVE_FEATURES,
    cue_table,
)
from latent_intentions.intentions.planning import PlannedValues, Planner

FIXED_STYLES = ("restless", "blind", "drifting")
# These two want nothing. Without them, random play would be read as a change of motive each round.
AIMLESS = ("blind", "drifting")

# A restless person goes between keeping and giving in about three rounds of ten, and never matches.
_RESTLESS_WANTS = {KEEP: {"giving": -10}, MATCH: {}, GIVE: {"giving": 10}}
_RESTLESS_HABITS = {"all or nothing": -1.3, "habit of extremes": 3}
_RESTLESS_LOG_ODDS = -0.8
# Someone blind draws afresh in each round. In an all-or-nothing game their coin need not be fair.
_BLIND_HABITS = {"own odds": 1}
# A drifter repeats their last level about three times in four, and otherwise picks any.
_DRIFTING_HABITS = {"changing": -2.5}


@dataclass(frozen=True)
class Style:
    """Reward `weights` (motives x features), the chance of each first motive, and of switching.

    Between rounds a person reconsiders with the chance `reconsiders`. They then move from j to k,
    against staying, with log odds `switch_logits[j, k]` plus `cue_weights[q, k]` times each cue q.
    """

    weights: Floats
    start: Floats
    reconsiders: float
    switch_logits: Floats
    cue_weights: Floats
    planner: Planner

    @property
    def grid(self) -> Grid:
        return self.planner.grid

    def action_values(self, view: View, dtype: DTypeLike = np.float64) -> NDArray:
        """Q for each motive, level and player."""
        return self._values.at(view, dtype)

    def switching_at(self, view: View) -> tuple[Floats, Indices]:
        switching = self.switching(self.reconsidered(cue_table(view)))
        return switching.transpose(2, 0, 1), np.arange(len(view))

    def reconsidered(self, cues: Floats) -> Floats:
        """Where someone who reconsiders ends up (from x to x players)."""
        odds = np.exp(self.switch_logits)[:, :, None] * np.exp(self.cue_weights.T @ cues)
        odds[np.diag_indices(len(odds))] = 1
        return odds / odds.sum(axis=1, keepdims=True)

    def switching(self, reconsidered: Floats) -> Floats:
        """Where anyone ends up (from x to x players)."""
        chances = self.reconsiders * reconsidered
        chances[np.diag_indices(len(chances))] += 1 - self.reconsiders
        return chances

    @cached_property
    def _values(self) -> PlannedValues:
        return PlannedValues(self.weights, MOTIVE_FEATURES, self.planner)


def fixed_styles(motives: tuple[str, ...], planner: Planner, switches: bool) -> list[Style]:
    """The `FIXED_STYLES`. The aimless are counted under match, as matchers with endless noise."""

    is_match = np.array(motives) == MATCH
    switch_logits = np.tile(np.where(is_match, -np.inf, _RESTLESS_LOG_ODDS), (len(motives), 1))
    no_cues = np.zeros((len(CUES), len(motives)))

    def style(wants: list[dict], first: NDArray, reconsiders: float) -> Style:
        weights = np.array([[row.get(name, 0.0) for name in MOTIVE_FEATURES] for row in wants])
        return Style(weights, first / first.sum(), reconsiders, switch_logits, no_cues, planner)

    unmoved = is_match if is_match.any() else ~is_match
    restless = [_RESTLESS_WANTS[motive] | _RESTLESS_HABITS for motive in motives]
    return [
        style(restless, ~is_match, reconsiders=float(switches)),
        style([_BLIND_HABITS] * len(motives), unmoved, reconsiders=0.0),
        style([_DRIFTING_HABITS] * len(motives), unmoved, reconsiders=0.0),
    ]
