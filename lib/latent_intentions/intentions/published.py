"""The public goods game as a small table of states, for HIQL in its published form."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.em import EMResult
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.levels import Grid
from latent_intentions.intentions.history import Decisions, View, n_states
from latent_intentions.intentions.tabular import Switching, TabularHIQL, fit_hiql

UNSEEN = "not seen"


@dataclass(frozen=True)
class TabularModel:
    """Tabular HIQL on the level of the others' last mean and, with `inertia`, one's own last level.

    One more state stands for a round before which nothing was seen.
    """

    hiql: TabularHIQL
    transitions: Floats
    discount: float
    inertia: bool
    grid: Grid

    @property
    def start(self) -> Floats:
        return self.hiql.start

    @property
    def n_parameters(self) -> int:
        return self.hiql.n_parameters

    def action_values(self, view: View, dtype: DTypeLike = np.float64) -> NDArray:
        values = np.log(self.hiql.policies).transpose(0, 2, 1).astype(dtype)
        return values.take(_states(view, self.inertia), axis=2)

    def switching_at(self, view: View) -> tuple[Floats, Indices]:
        if len(self.hiql.switching) == 1:
            return self.hiql.switching, np.zeros(len(view), dtype=np.intp)
        return self.hiql.switching, _states(view, self.inertia)

    def rewards(self) -> pd.DataFrame:
        """A row for each intention and state, and a column a level. Each row has mean zero."""
        return self._table(self.hiql.rewards(self.transitions, self.discount))

    def policy_table(self) -> pd.DataFrame:
        """The probability of each level, laid out like `rewards`."""
        return self._table(self.hiql.policies)

    def reordered(self, order: Indices) -> "TabularModel":
        return replace(self, hiql=self.hiql.reordered(order))

    def _table(self, values: Floats) -> pd.DataFrame:
        states = list(self.grid.names)
        if self.inertia:
            states = [f"others {others}, own {own}" for others in states for own in states]
        index = pd.MultiIndex.from_product(
            [range(len(self.start)), [*states, UNSEEN]], names=["intention", "state"]
        )
        return pd.DataFrame(values.reshape(len(index), -1), index, list(self.grid.names))


def fit_tabular(
    decisions: Decisions,
    n_intentions: int,
    *,
    inertia: bool,
    switching: Switching,
    discount: float,
    grid: Grid,
    n_starts: int,
    seed: int,
) -> EMResult[TabularModel]:
    """Fit the tabular model to a panel's decisions."""
    states, count = _states(decisions.view, inertia), n_states(grid) if inertia else len(grid) + 1
    steps = Episodes(
        states, decisions.actions, decisions.bounds, count, len(grid), decisions.feasible
    )
    run = fit_hiql(steps, n_intentions, switching=switching, n_starts=n_starts, seed=seed)
    model = TabularModel(run.parameters, steps.estimate_transitions(), discount, inertia, grid)
    return EMResult(model, run.history, run.stop_reason, run.start_objectives)


def _states(view: View, inertia: bool) -> Indices:
    return view.state if inertia else view.state // len(view.grid)
