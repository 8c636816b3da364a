"""The forecaster: intentions with free weights on named features."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray
from scipy.special import softmax

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.intentions.features import FEATURES, Feature
from latent_intentions.intentions.history import View
from latent_intentions.intentions.planning import HORIZON, PlannedValues, Planner
from latent_intentions.intentions.tabular import Switching

CUES = ("the others' last level", "one's own last level")
_PARTS = ("weights", "start_logits", "switch_logits", "cue_weights")


@dataclass(frozen=True)
class LinearModel:
    """Reward weights, and the log odds of starting with and switching to each intention.

    Intention k's reward is `weights[k]` times the `features`. The log odds of moving from j to k,
    against staying, are `switch_logits[j, k]` plus `cue_weights[q, k]` times cue q: the others' and
    one's own last level, less one half. `reactions[s, m]` is how players expect the others to
    respond. `shared` marks the features with one weight for all, and `formulas` defines any that
    are a user's own.
    """

    weights: Floats
    start_logits: Floats
    switch_logits: Floats
    cue_weights: Floats
    reactions: Floats
    features: tuple[str, ...]
    switching: Switching
    discount: float
    grid: Grid
    shared: tuple[bool, ...]
    formulas: Mapping[str, Feature] = field(default_factory=dict, metadata={"stored": False})

    def __getstate__(self) -> dict[str, Any]:
        # What is cached holds the features' formulas, which cannot be pickled.
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @property
    def start(self) -> Floats:
        return softmax(self.start_logits)

    @property
    def n_parameters(self) -> int:
        # Adding a constant to the opening log odds changes nothing.
        return len(self.pack()) - 1

    @cached_property
    def switching_table(self) -> Floats:
        """A K x K matrix for each state that `View.state` numbers."""
        stay = np.eye(len(self.weights), dtype=bool)
        cues = cue_table(self.grid)
        if self.switching == "none":
            return np.tile(stay.astype(float), (len(cues), 1, 1))
        return softmax(
            np.where(stay, 0, self.switch_logits + (cues @ self.cue_weights)[:, None]), axis=2
        )

    def switching_at(self, view: View) -> tuple[Floats, Indices]:
        return self.switching_table, view.state

    def action_values(self, view: View, dtype: DTypeLike = np.float64) -> NDArray:
        """Q for each intention, level and player."""
        return self._values.at(view, dtype)

    def rewards(self) -> pd.DataFrame:
        """The weights: a row an intention, and a column a feature."""
        return pd.DataFrame(self.weights, columns=list(self.features)).rename_axis("intention")

    def reordered(self, order: Indices) -> "LinearModel":
        return replace(
            self,
            weights=self.weights[order],
            start_logits=self.start_logits[order],
            switch_logits=self.switch_logits[order][:, order],
            cue_weights=self.cue_weights[:, order],
        )

    def flat(self) -> Floats:
        """Every weight and log odds, in one row."""
        return np.concatenate([getattr(self, part).ravel() for part in _PARTS])

    def pack(self) -> Floats:
        """The free parameters as one vector."""
        return self.flat()[self.layout.argmax(axis=0)]

    def unpack(self, vector: Floats) -> "LinearModel":
        """A model of the same shape with these free parameters."""
        flat = self.layout @ vector
        parts: dict[str, Any] = {}
        for part in _PARTS:
            old = getattr(self, part)
            parts[part], flat = flat[: old.size].reshape(old.shape), flat[old.size :]
        return replace(self, **parts)

    @property
    def layout(self) -> Floats:
        """The matrix of zeros and ones that spreads the free parameters over `flat`."""
        return _layout(len(self.weights), self.shared, self.switching)

    @property
    def definitions(self) -> dict[str, Feature]:
        """The formula of each of the `features`."""
        known = {**FEATURES, **self.formulas}
        if lacking := [name for name in self.features if name not in known]:
            raise ValueError(
                f"A saved fit holds no code, and this one needs your features {lacking}. Open it "
                "with li.load_fit(path, features=...), giving those that it was fitted with."
            )
        return {name: known[name] for name in self.features}

    @cached_property
    def _values(self) -> PlannedValues:
        planner = Planner.of(self.reactions, self.definitions, self.discount, self.grid, HORIZON)
        return PlannedValues(self.weights, self.definitions, planner)


def cue_table(grid: Grid) -> Floats:
    """The cues in each state that `View.state` numbers. Both are 0 where nothing was seen."""
    others, own = np.meshgrid(grid.values - 0.5, grid.values - 0.5, indexing="ij")
    return np.column_stack([[*others.ravel(), 0], [*own.ravel(), 0]])


@cache
def _layout(k: int, shared: tuple[bool, ...], switching: Switching) -> Floats:
    weights = np.arange(k * len(shared)).reshape(k, -1)
    free = np.concatenate(
        [
            np.ones(k, dtype=bool),
            ~np.eye(k, dtype=bool).ravel() & (switching != "none"),
            np.full(len(CUES) * k, switching == "state" and k > 1),
        ]
    )
    source = np.concatenate(
        [
            np.where(shared, weights[0], weights).ravel(),
            np.where(free, weights.size + np.arange(len(free)), -1),
        ]
    )
    return (source[:, None] == np.unique(source[source >= 0])).astype(float)
