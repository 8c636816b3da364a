"""Our extension of C-Lasso's groups into a model that predicts new people.

Within a group, a person's intercept is drawn from a normal, and their past residuals update it.
The linear forecast that results sets the mean of a censored normal. How well each group has
foretold the person so far weights the groups.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.baselines.censored import Menu, fit_censored, normal_mass
from latent_intentions.baselines.fixed_types import mix_types
from latent_intentions.baselines.openings import draw_openings, openings_of
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.economy.engine import Situation
from latent_intentions.panel.history import History, history_of, time_left

DEFAULT_REGRESSORS = ("own_last", "others_last", "rounds_left")

# A normal's tails are so thin that one wild choice would otherwise decide a whole score.
_BLIND_CHANCE = 0.01


def regressor_rows(history: History, regressors: tuple[str, ...]) -> tuple[Floats, NDArray]:
    """The regressors of each decision (0 where unknown), and whether all of them are known."""
    lagged = history.own, history.others, history.time_left
    built = dict(zip(DEFAULT_REGRESSORS, lagged, strict=True))
    numeric = history.panel.select_dtypes(["number", "bool"]).columns
    if not regressors or not set(regressors) <= {*built, *numeric}:
        raise ValueError(
            f"The regressors are {list(regressors)}. Each must be one of {list(built)}, or a "
            "numeric column of the panel."
        )
    x = np.column_stack([built[r] if r in built else history.column(r) for r in regressors])
    return np.where(np.isfinite(x), x, 0), np.isfinite(x.sum(axis=1))


@dataclass(frozen=True, eq=False)
class SlopeGroups:
    """A population of groups. Each array has a row a group.

    A group's mean `intercepts` count for as much as `prior_rounds` of a person's own.
    `calibrations` holds the intercept, slope and sd that turn a forecast into a latent share.
    """

    regressors: tuple[str, ...]
    shares: Floats
    slopes: Floats
    intercepts: Floats
    prior_rounds: Floats
    calibrations: Floats
    openings: Floats
    grid: Grid

    @property
    def n_parameters(self) -> int:
        per_group = self.slopes.shape[1] + 2 + self.calibrations.shape[1] + len(self.grid) - 1
        return len(self.shares) * (per_group + 1) - 1

    def predict(self, panel: pd.DataFrame) -> Floats:
        """Level probabilities for each row, with group and intercept from earlier rounds alone."""
        history = history_of(panel)
        x, known = regressor_rows(history, self.regressors)
        menu = Menu.of(history.column("choice_step"), history.column("endowment"))
        shares = history.column("share")
        offset, scale, sd = self.calibrations.T
        means = offset + scale * self.forecasts(history, x, known)

        by_group = [menu.normal_levels(means[:, g], sd[g], self.grid) for g in range(len(sd))]
        blind = _BLIND_CHANCE * menu.uniform_levels(self.grid)[:, None]
        levels = (1 - _BLIND_CHANCE) * np.stack(by_group, axis=1) + blind
        lower, upper = ((end[:, None] - means) / sd for end in menu.interval(shares))
        meant = (1 - _BLIND_CHANCE) * normal_mass(lower, upper)
        return mix_types(self, history, known, levels, meant + _BLIND_CHANCE / menu.size[:, None])

    def forecasts(self, history: History, x: Floats, known: NDArray) -> Floats:
        """Each group's linear forecast of each decision (rows x groups)."""
        explained = x @ self.slopes.T
        residuals = history.column("share")[:, None] - explained - self.intercepts
        effective_rounds = history.sum_before(known)[:, None] + self.prior_rounds
        updates = history.sum_before(np.where(known[:, None], residuals, 0)) / effective_rounds
        return explained + self.intercepts + updates

    def agents(self, n_people: int, rng: np.random.Generator) -> "SlopeAgents":
        """Draw people for the engine."""
        if not set(self.regressors) <= set(DEFAULT_REGRESSORS):
            raise ValueError(
                f"Only a fit on regressors from {DEFAULT_REGRESSORS} can be simulated."
            )
        return SlopeAgents(self, rng.choice(len(self.shares), n_people, p=self.shares))


class SlopeAgents:
    """People of the given `groups`, who choose as the model predicts."""

    def __init__(self, model: SlopeGroups, groups: Indices) -> None:
        self.model, self.groups = model, groups
        self.slopes, self.calibrations = (
            model.slopes[groups].T.copy(),
            model.calibrations[groups].T.copy(),
        )
        self.intercept, self.effective_rounds = model.intercepts[groups], model.prior_rounds[groups]
        self.forecast: Floats | None = None

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        game, model = situation.game, self.model
        if situation.round == 1:
            return draw_openings(model.openings, self.groups, game, model.grid, rng)
        if self.forecast is not None:
            self.effective_rounds += 1
            self.intercept += (situation.own - self.forecast) / self.effective_rounds
        left = time_left(situation.round, game.rounds_left(situation.round))
        seen = situation.own, situation.others, left
        self.forecast = self.intercept + sum(
            slope * seen[DEFAULT_REGRESSORS.index(name)]
            for name, slope in zip(model.regressors, self.slopes, strict=True)
        )
        offset, scale, sd = self.calibrations
        shares = offset + scale * self.forecast + sd * rng.standard_normal(len(sd))
        return Menu.of(game.choice_step, game.endowment).trembled(shares, _BLIND_CHANCE, rng)

    def hidden(self) -> dict[str, NDArray]:
        return {"true_type": self.groups}


def fit_slope_groups(
    history: History, regressors: tuple[str, ...], labels: NDArray, slopes: Floats, grid: Grid
) -> SlopeGroups:
    """Complete the model, given each person's group and each group's slopes."""
    x, known = regressor_rows(history, regressors)
    shares, group, k = history.column("share"), labels[history.person], len(slopes)
    residuals = pd.Series(shares - (x * slopes[group]).sum(axis=1))[known]
    people = residuals.groupby(history.person[known]).agg(["mean", "var", "size"])
    people["noise"] = people["var"] / people["size"]
    by_group = people.groupby(labels[people.index])
    between = (by_group["mean"].var() - by_group["noise"].mean()).fillna(0).clip(lower=1e-6)
    model = SlopeGroups(
        regressors=regressors,
        shares=np.bincount(labels) / len(labels),
        slopes=slopes,
        intercepts=by_group["mean"].mean().to_numpy(),
        prior_rounds=(by_group["var"].mean().fillna(0) / between).clip(lower=0.01).to_numpy(),
        calibrations=np.empty((k, 3)),
        openings=openings_of(history, known, np.eye(k)[labels], grid),
        grid=grid,
    )
    forecasts = model.forecasts(history, x, known)
    menu = Menu.of(history.column("choice_step"), history.column("endowment"))
    lower, upper = menu.interval(shares)
    members = [known & (group == g) for g in range(k)]
    calibrations = [
        fit_censored(lower[m], upper[m], forecasts[m, g]) for g, m in enumerate(members)
    ]
    return replace(model, calibrations=np.array(calibrations))
