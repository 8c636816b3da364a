"""What any model of intentions in the public goods game offers, and what follows from it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.special import softmax

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.core.messages import (
    Chain,
    filter_chain,
    likeliest_path,
    pair_posteriors,
    smooth_chain,
)
from latent_intentions.intentions.history import Decisions, View


class IntentionModel(Protocol):
    """K intentions, each with a policy, and a Markov chain that moves between them."""

    @property
    def grid(self) -> Grid: ...

    @property
    def start(self) -> Floats: ...

    def action_values(self, view: View, dtype: DTypeLike = np.float64) -> NDArray:
        """Q, up to a constant for each intention and player (K x levels x players)."""

    def switching_at(self, view: View) -> tuple[Floats, Indices]:
        """A table of K x K matrices, and which of them leads each player into this round."""


@dataclass(frozen=True)
class Decoding:
    """Beliefs about the intention behind each row of a panel, in the panel's order.

    `predicted` uses the person's earlier rounds, `filtered` this round too, and `posterior` the
    whole game. `path` is the likeliest sequence of intentions. `pairs[n, j, k]` is the probability
    of intention j in the round before and k now, and is zero where that round was not played.
    """

    predicted: Floats
    filtered: Floats
    posterior: Floats
    path: Indices
    pairs: Floats


def policies_of(model: IntentionModel, view: View, feasible: NDArray[np.bool_]) -> Floats:
    """What each intention would do (K x levels x players), among the `feasible` levels."""
    return softmax(np.where(feasible.T, model.action_values(view), -np.inf), axis=1)


def average_switching(switching: Floats, switch_counts: Floats) -> Floats:
    """One K x K matrix: each row of each matrix in the table, weighted by how often it is used."""
    use = switch_counts.sum(axis=2, keepdims=True) + 1e-12
    return (use * switching).sum(axis=0) / use.sum(axis=0)


def chain_of(model: IntentionModel, decisions: Decisions, policies: Floats | None = None) -> Chain:
    """The hidden chain behind `decisions`. Pass the model's `policies` if they are at hand."""
    if policies is None:
        policies = policies_of(model, decisions.view, decisions.feasible)
    steps = np.arange(len(decisions))
    switching, context = model.switching_at(decisions.view)
    likelihood = policies[:, decisions.actions, steps].T
    return Chain(model.start, switching, context, likelihood, steps, decisions.bounds)


def predict_levels(model: IntentionModel, decisions: Decisions) -> Floats:
    """One-step-ahead probabilities of the levels, in the panel's order."""
    policies = policies_of(model, decisions.view, decisions.feasible)
    beliefs = filter_chain(chain_of(model, decisions, policies)).predicted
    return decisions.history.as_given(np.einsum("nk,kan->na", beliefs, policies))


def decode(model: IntentionModel, decisions: Decisions) -> Decoding:
    """Infer the intention behind every decision."""
    chain = chain_of(model, decisions)
    forward = filter_chain(chain)
    parts = (
        forward.predicted,
        forward.filtered,
        smooth_chain(chain).posterior,
        likeliest_path(chain),
        pair_posteriors(chain) * decisions.history.follows[:, None, None],
    )
    return Decoding(*map(decisions.history.as_given, parts))
