"""Inference and simulation when each person keeps one of several styles, each its own model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.messages import filter_chain
from latent_intentions.economy.engine import Game, Situation
from latent_intentions.intentions.agents import IntentionAgents, Observer, replay, starting_beliefs
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.model import (
    Decoding,
    IntentionModel,
    chain_of,
    decode,
    policies_of,
)
from latent_intentions.panel.history import history_of


@dataclass(frozen=True)
class StyleMixture:
    """The `styles`, and the `shares` of people who have each."""

    styles: Sequence[IntentionModel]
    shares: Floats

    def predict(self, decisions: Decisions) -> Floats:
        """One-step-ahead probabilities of the levels, learning the style from the past."""
        forecasts = []
        for style in self.styles:
            policies = policies_of(style, decisions.view, decisions.feasible)
            beliefs = filter_chain(chain_of(style, decisions, policies)).predicted
            forecasts.append(np.einsum("nk,kan->na", beliefs, policies))
        scores = np.log(np.array(forecasts)[:, np.arange(len(decisions)), decisions.actions]).T
        beliefs = self._beliefs(decisions.history.sum_before(scores))
        return decisions.history.as_given(np.einsum("ns,sna->na", beliefs, np.array(forecasts)))

    def membership(self, decisions: Decisions) -> Floats:
        """P(style | the whole game), people x styles, in the order of the history."""
        return self._beliefs(np.add.reduceat(self._scores(decisions), decisions.bounds[:-1]))

    def decode(self, decisions: Decisions) -> Decoding:
        """The intentions, with the style summed out. The path is that of the likeliest style."""
        history, scores = decisions.history, self._scores(decisions)
        earlier = history.sum_before(scores)
        whole = np.add.reduceat(scores, history.bounds[:-1])[history.person]
        before, after, at_the_end = (
            history.as_given(self._beliefs(seen)) for seen in (earlier, earlier + scores, whole)
        )
        each = [decode(style, decisions) for style in self.styles]
        paths = np.column_stack([one.path for one in each])
        return Decoding(
            predicted=np.einsum("ns,snk->nk", before, [one.predicted for one in each]),
            filtered=np.einsum("ns,snk->nk", after, [one.filtered for one in each]),
            posterior=np.einsum("ns,snk->nk", at_the_end, [one.posterior for one in each]),
            path=paths[np.arange(len(paths)), at_the_end.argmax(axis=1)],
            pairs=np.einsum("ns,snjk->njk", at_the_end, [one.pairs for one in each]),
        )

    def replay(self, panel: pd.DataFrame, seed: int) -> pd.DataFrame:
        """`agents.replay`, with a style drawn for each participant."""
        history, rng = history_of(panel), np.random.default_rng(seed)
        drawn = rng.choice(len(self.styles), len(history.participants), p=self.shares)
        style_of_row = history.as_given(drawn[history.person])
        rows = panel.reset_index(drop=True)
        parts = [
            replay(self.styles[s], rows[style_of_row == s], int(rng.integers(2**32)))
            for s in np.unique(drawn)
        ]
        return pd.concat(parts).sort_index().set_axis(panel.index)

    def _scores(self, decisions: Decisions) -> Floats:
        """The one-step-ahead log-probability of each decision (row) in each style (column)."""
        passes = [filter_chain(chain_of(style, decisions)) for style in self.styles]
        return np.log(np.column_stack([forward.step_likelihood for forward in passes]))

    def _beliefs(self, log_likelihoods: Floats) -> Floats:
        return softmax(np.log(self.shares) + log_likelihoods, axis=1)


class StyledAgents:
    """`IntentionAgents`, each of whom keeps a `style`."""

    def __init__(
        self,
        mixture: StyleMixture,
        n_people: int,
        rng: np.random.Generator,
        start: ArrayLike | None = None,
    ) -> None:
        self.style = rng.choice(len(mixture.styles), n_people, p=mixture.shares)
        self._parts = []
        for s in np.unique(self.style):
            people = np.flatnonzero(self.style == s)
            theirs = (
                None
                if start is None
                else starting_beliefs(mixture.styles[s], n_people, start)[people]
            )
            self._parts.append(
                (people, IntentionAgents(mixture.styles[s], len(people), rng, theirs))
            )

    @property
    def intention(self) -> Indices:
        held = np.empty(len(self.style), dtype=np.intp)
        for people, agents in self._parts:
            held[people] = agents.intention
        return held

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        shares = np.empty(len(self.style))
        for people, agents in self._parts:
            theirs = replace(situation, own=situation.own[people], others=situation.others[people])
            shares[people] = agents.act(theirs, rng)
        return shares

    def hidden(self) -> dict[str, NDArray]:
        return {"true_intention": self.intention, "true_style": self.style}


class StyledObserver:
    """An `Observer` who learns each player's style as well. `styles` is people x styles."""

    def __init__(
        self, mixture: StyleMixture, n_people: int, game: Game, start: ArrayLike | None = None
    ) -> None:
        self._observers = [Observer(style, n_people, game, start) for style in mixture.styles]
        self.styles = np.tile(mixture.shares, (n_people, 1))

    @property
    def beliefs(self) -> Floats:
        return self._average([observer.beliefs for observer in self._observers])

    @property
    def filtered(self) -> Floats:
        return self._average([observer.filtered for observer in self._observers])

    def forecast(self) -> Floats:
        """Each person's chance of each level in the coming round."""
        return self._average([observer.forecast() for observer in self._observers])

    def observe(self, own: Floats, others: Floats) -> Floats:
        """Take in a round: each person's share and their group mates' mean. Returns `beliefs`."""
        for s, observer in enumerate(self._observers):
            levels = observer.model.grid.level_of(own)
            self.styles[:, s] *= observer.forecast()[np.arange(len(own)), levels]
            observer.observe(own, others)
        self.styles /= self.styles.sum(axis=1, keepdims=True)
        return self.beliefs

    def _average(self, by_style: list[Floats]) -> Floats:
        return np.einsum("ns,snk->nk", self.styles, by_style)
