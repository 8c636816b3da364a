"""A population: what the motives want, and the styles in which people follow them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import Grid
from latent_intentions.intentions.motives.rewards import (
    CUES,
    INERTIA,
    MATCH,
    MOTIVE_FEATURES,
    NOT_FOR_MATCHERS,
    PULL,
    STYLE_FEATURES,
    WANT_FEATURES,
    WANTS,
    Want,
)
from latent_intentions.intentions.motives.style import FIXED_STYLES, Style, fixed_styles
from latent_intentions.intentions.planning import HORIZON, Planner
from latent_intentions.intentions.tabular import Switching

N_FITTED_STYLES = 3
STYLES = (*(f"style {number + 1}" for number in range(N_FITTED_STYLES)), *FIXED_STYLES)
# However noisy a fitted style is, its motives keep this much of their pull.
LEAST_SCALE = 0.6
# A fixed style that one sample lacks must still be recognised in the next.
_LEAST_SHARES = np.array([0.01 if name in FIXED_STYLES else 0.0 for name in STYLES])
# A motive lasts. If it could change in most rounds, a fit would use it to soak up noise.
RECONSIDERS = 0.3


@dataclass(frozen=True)
class Parameters:
    """The fitted numbers, in a form that has no bounds. Rows are the fitted styles.

    `wants` holds the log of each weight's excess over its anchor, or the weight itself if it has
    no sign. `scales` holds the log of each style's excess over `LEAST_SCALE`. `habits` holds the
    styles' weights, and for `INERTIA` the log odds of its part of the most that is allowed.
    `style_logits` covers all the `STYLES`, and `switch_logits` the moves to each other motive.
    """

    wants: Floats
    scales: Floats
    habits: Floats
    style_logits: Floats
    start_logits: Floats
    switch_logits: Floats
    cue_weights: Floats

    @classmethod
    def filled(cls, motives: tuple[str, ...], values: Mapping[str, Any]) -> "Parameters":
        """Each part from its entry in `values`, which may be one number for the whole part."""
        styles, k = N_FITTED_STYLES, len(motives)
        shapes = {
            "wants": (len(wants_of(motives)),),
            "scales": (styles,),
            "habits": (styles, len(habits_of(motives))),
            "style_logits": (len(STYLES),),
            "start_logits": (styles, k),
            "switch_logits": (styles, k, k - 1),
            "cue_weights": (len(CUES), k),
        }
        return cls(**{name: np.full(shape, values[name], float) for name, shape in shapes.items()})

    def pack(self) -> Floats:
        return np.concatenate([getattr(self, part.name).ravel() for part in fields(self)])

    def unpack(self, vector: Floats) -> "Parameters":
        """Parameters of the same shape, with these values."""
        parts: dict[str, Any] = {}
        for part in fields(self):
            old = getattr(self, part.name)
            parts[part.name], vector = vector[: old.size].reshape(old.shape), vector[old.size :]
        return Parameters(**parts)


@dataclass(frozen=True)
class MotiveModel:
    """In style s, motive m's reward is `scales[s]` times its wants, plus the style's own habits.

    `reactions` is how players expect the others to respond, as in `planning.Planner`.
    """

    motives: tuple[str, ...]
    parameters: Parameters
    reactions: Floats
    switching: Switching
    discount: float
    grid: Grid

    def __getstate__(self) -> dict[str, Any]:
        # What is cached holds the features' formulas, which cannot be pickled.
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @property
    def scales(self) -> Floats:
        return LEAST_SCALE + np.exp(self.parameters.scales)

    @property
    def style_shares(self) -> Floats:
        return _LEAST_SHARES + (1 - _LEAST_SHARES.sum()) * softmax(self.parameters.style_logits)

    def share_gradient(self, members: Floats) -> Floats:
        """The slope of the log-likelihood in `style_logits`, given each style's members."""
        above_the_least = members * (1 - _LEAST_SHARES / self.style_shares)
        return above_the_least - softmax(self.parameters.style_logits) * above_the_least.sum()

    @property
    def start(self) -> Floats:
        """The chance of each first motive, in the whole population."""
        return self.style_shares @ np.array([style.start for style in self.styles])

    @property
    def n_parameters(self) -> int:
        given = self.parameters
        # Adding a constant to the log odds of the styles, or of a style's starts, changes nothing.
        count = len(given.pack()) - 1 - N_FITTED_STYLES
        if self.switching != "state":
            count -= given.cue_weights.size
        return count - given.switch_logits.size if self.switching == "none" else count

    @cached_property
    def want_weights(self) -> Floats:
        """Motives x `WANT_FEATURES`."""
        weights = np.zeros((len(self.motives), len(WANT_FEATURES)))
        for want, value in zip(wants_of(self.motives), self.parameters.wants, strict=True):
            weight = want.sign * (want.anchor + np.exp(value)) if want.sign else value
            weights[self._place_of(want)] = weight
        return weights

    @property
    def habit_weights(self) -> Floats:
        """Fitted styles x `habits_of` the motives."""
        weights, inertia = self.parameters.habits.copy(), self._inertia_column
        weights[:, inertia] = -PULL * self.scales * expit(weights[:, inertia])
        return weights

    @property
    def weights(self) -> Floats:
        """Fitted styles x motives x `MOTIVE_FEATURES`."""
        weights = np.zeros((N_FITTED_STYLES, len(self.motives), len(MOTIVE_FEATURES)))
        weights[:, :, : len(WANT_FEATURES)] = self.scales[:, None, None] * self.want_weights
        weights[:, :, self._habit_columns] = self.habit_weights[:, None]
        return weights

    def reward_gradient(self, slopes: Floats) -> dict[str, Floats]:
        """Carry the `slopes` of a function in the `weights` back to the parameters behind them."""
        given, in_wants = self.parameters, slopes[:, :, : len(WANT_FEATURES)]
        unscaled = np.tensordot(self.scales, in_wants, 1)
        wants = [
            unscaled[self._place_of(want)] * (want.sign * np.exp(value) if want.sign else 1)
            for want, value in zip(wants_of(self.motives), given.wants, strict=True)
        ]
        in_scales = (in_wants * self.want_weights).sum(axis=(1, 2))
        habits, inertia = slopes[:, :, self._habit_columns].sum(axis=1), self._inertia_column
        in_log_inertia = habits[:, inertia] * self.habit_weights[:, inertia]
        habits[:, inertia] = in_log_inertia * expit(-given.habits[:, inertia])
        scales = (in_scales + in_log_inertia / self.scales) * np.exp(given.scales)
        return {"wants": np.array(wants), "scales": scales, "habits": habits}

    @cached_property
    def planner(self) -> Planner:
        return Planner.of(self.reactions, MOTIVE_FEATURES, self.discount, self.grid, HORIZON)

    @cached_property
    def styles(self) -> list[Style]:
        """A model for each of the `STYLES`."""
        fixed = fixed_styles(self.motives, self.planner, switches=self.switching != "none")
        return [*self.fitted_styles(self.planner), *fixed]

    def fitted_styles(self, planner: Planner) -> list[Style]:
        given = self.parameters
        reconsiders = 0.0 if self.switching == "none" else RECONSIDERS
        cue_weights = given.cue_weights if self.switching == "state" else 0 * given.cue_weights
        k = len(self.motives)
        moves = np.zeros((N_FITTED_STYLES, k, k))
        moves[:, ~np.eye(k, dtype=bool)] = given.switch_logits.reshape(N_FITTED_STYLES, -1)
        rows = zip(self.weights, softmax(given.start_logits, 1), moves, strict=True)
        return [
            Style(weights, start, reconsiders, switch_logits, cue_weights, planner)
            for weights, start, switch_logits in rows
        ]

    def rewards(self) -> pd.DataFrame:
        """What each motive (row) wants: its weight on each feature, before a style scales it."""
        table = pd.DataFrame(self.want_weights, columns=list(WANT_FEATURES))
        return table.loc[:, table.any()].rename_axis("intention")

    def pack(self) -> Floats:
        return self.parameters.pack()

    def unpack(self, vector: Floats) -> "MotiveModel":
        return replace(self, parameters=self.parameters.unpack(vector))

    @property
    def _habit_columns(self) -> list[int]:
        return [list(MOTIVE_FEATURES).index(name) for name in habits_of(self.motives)]

    @property
    def _inertia_column(self) -> int:
        return habits_of(self.motives).index(INERTIA)

    def _place_of(self, want: Want) -> tuple[int, int]:
        return self.motives.index(want.motive), list(WANT_FEATURES).index(want.feature)


def wants_of(motives: tuple[str, ...]) -> list[Want]:
    return [want for want in WANTS if want.motive in motives]


def habits_of(motives: tuple[str, ...]) -> list[str]:
    """The features on which a fitted style has a weight."""
    return [name for name in STYLE_FEATURES if MATCH not in motives or name not in NOT_FOR_MATCHERS]
