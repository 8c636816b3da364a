"""Fitted intentions set playing, and an observer who infers them as the game goes on."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.levels import Grid
from latent_intentions.economy.engine import Game, Situation
from latent_intentions.intentions.history import Decisions, View
from latent_intentions.intentions.model import IntentionModel, policies_of

# Players handled at once: few enough for their features to stay in the processor's cache.
_BLOCK = 16_384


class IntentionAgents:
    """People for `economy.engine`, each holding an intention that may change between rounds.

    `intention` holds the one behind each person's latest choice. `start` (people x K) replaces the
    model's chances of each first intention.
    """

    def __init__(
        self,
        model: IntentionModel,
        n_people: int,
        rng: np.random.Generator,
        start: ArrayLike | None = None,
    ) -> None:
        self.model = model
        self.intention = draw_rows(starting_beliefs(model, n_people, start), rng)
        self._blocks = [slice(first, first + _BLOCK) for first in range(0, n_people, _BLOCK)]
        self._views: list[View] = []

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        grid, game = self.model.grid, situation.game
        if not self._views:
            sizes = [len(self.intention[block]) for block in self._blocks]
            self._views = [View.opening(size, game.rounds_left(1), grid) for size in sizes]
        menu, levels = _menu(grid, game), []
        self.intention = self.intention.copy()
        for position, block in enumerate(self._blocks):
            view = self._views[position]
            if situation.round > 1:
                view = view.after(situation.own[block], situation.others[block])
            self._views[position] = view
            levels.append(
                _play(self.model, view, self.intention[block], menu, situation.round > 1, rng)
            )
        return grid.values[np.concatenate(levels)]

    def hidden(self) -> dict[str, NDArray]:
        return {"true_intention": self.intention}


class Observer:
    """Beliefs about each player's intention, updated round by round from contributions alone.

    `beliefs` (people x K) is for the coming round, and `filtered` for the one just seen.
    """

    def __init__(
        self, model: IntentionModel, n_people: int, game: Game, start: ArrayLike | None = None
    ) -> None:
        self.model = model
        self.beliefs = self.filtered = starting_beliefs(model, n_people, start)
        self.view = View.opening(n_people, game.rounds_left(1), model.grid)
        self._feasible = _menu(model.grid, game)

    def forecast(self) -> Floats:
        """Each person's chance of each level in the coming round."""
        return np.einsum("nk,kan->na", self.beliefs, self._policies())

    def observe(self, own: Floats, others: Floats) -> Floats:
        """Take in a round: each person's share and their group mates' mean. Returns `beliefs`."""
        levels = self.model.grid.level_of(own)
        joint = self.beliefs * self._policies()[:, levels, np.arange(len(levels))].T
        self.filtered = joint / joint.sum(axis=1, keepdims=True)
        self.view = self.view.after(own, others)
        switching, context = self.model.switching_at(self.view)
        self.beliefs = np.einsum("nj,njk->nk", self.filtered, switching[context])
        return self.beliefs

    def _policies(self) -> Floats:
        return policies_of(self.model, self.view, self._feasible)


def replay(model: IntentionModel, panel: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The panel with each person replaced by one from the model, who sees the same others.

    Lengths, gaps and feasible choices stay as they are, so a statistic can be set beside what the
    model implies for this very design. `true_intention` is added.
    """
    grid, rng = model.grid, np.random.default_rng(seed)
    decisions = Decisions.of(panel, grid)
    real, now, ends = decisions.view, decisions.bounds[:-1], decisions.bounds[1:]
    others = decisions.history.column("others_share")
    shares, intentions = np.empty(len(panel)), np.empty(len(panel), dtype=np.intp)
    view = replace(real.take(now), history=None, rows=None)
    held = draw_rows(starting_beliefs(model, len(now), None), rng)
    for position in range(np.diff(decisions.bounds).max()):
        if position:
            view = view.after(shares[now], others[now])
            playing = np.flatnonzero(now + 1 < ends)
            view, held, now, ends = (
                view.take(playing),
                held[playing],
                now[playing] + 1,
                ends[playing],
            )
            own = np.where(decisions.history.follows[now], view.own, np.nan)
            view = replace(
                view,
                round=real.round[now],
                rounds_left=real.rounds_left[now],
                own=own,
                others=real.others[now],
            )
        levels = _play(model, view, held, decisions.feasible[now], position > 0, rng)
        shares[now], intentions[now] = grid.values[levels], held
    shares = decisions.history.as_given(shares)
    return panel.assign(
        share=shares,
        contribution=shares * panel["endowment"],
        true_intention=decisions.history.as_given(intentions),
    )


def starting_beliefs(model: IntentionModel, n_people: int, start: ArrayLike | None) -> Floats:
    beliefs = model.start if start is None else np.asarray(start, dtype=float)
    if beliefs.shape[-1] != len(model.start) or not np.allclose(beliefs.sum(axis=-1), 1):
        raise ValueError(f"start needs {len(model.start)} probabilities a person, summing to 1.")
    return np.broadcast_to(beliefs, (n_people, len(model.start)))


@cache
def _menu(grid: Grid, game: Game) -> NDArray[np.bool_]:
    return grid.reachable(np.array([game.choice_step / game.endowment]))


def _play(
    model: IntentionModel,
    view: View,
    held: Indices,
    feasible: NDArray[np.bool_],
    switch: bool,
    rng: np.random.Generator,
) -> Indices:
    """Move the intentions `held` on by a round, in place, and draw each player's level."""
    if switch:
        _draw_switches(*model.switching_at(view), held, rng.random(len(view)))
    odds = _held_values(model.action_values(view, np.float32), held)
    if not feasible.all():
        odds[np.broadcast_to(~feasible.T, odds.shape)] = -np.inf
    odds = np.exp(odds - odds.max(axis=0))
    for level in range(1, len(odds)):
        odds[level] += odds[level - 1]
    point = rng.random(len(view), np.float32) * odds[-1]
    return (odds[:-1] <= point).sum(axis=0, dtype=np.int16).astype(np.intp)


@njit(cache=True, nogil=True)
def _draw_switches(switching: Floats, context: Indices, held: Indices, uniform: Floats) -> None:
    for n in range(len(held)):
        remaining, drawn = uniform[n], 0
        for k in range(switching.shape[2] - 1):
            remaining -= switching[context[n], held[n], k]
            drawn += remaining >= 0
        held[n] = drawn


@njit(cache=True, nogil=True)
def _held_values(values: NDArray[np.float32], held: Indices) -> NDArray[np.float32]:
    picked = np.empty(values.shape[1:], values.dtype)
    for a in range(len(picked)):
        for n in range(len(held)):
            picked[a, n] = values[np.uintp(held[n]), a, n]
    return picked
