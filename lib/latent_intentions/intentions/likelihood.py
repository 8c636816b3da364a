"""The penalised likelihood of linear rewards, with its gradient and a guide to its curvature."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.linalg import block_diag

from latent_intentions.core.arrays import Floats
from latent_intentions.core.messages import Chain, Smoothed, smooth_chain
from latent_intentions.intentions.choices import ChoiceLikelihood
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.linear import LinearModel, cue_table

# Weak normal priors keep every parameter finite where the data are few or never show a switch.
_WEIGHT_SD, _ODDS_SD, _MOVE_MEAN = 3.0, 2.0, -3.0
# Where a wish to give and a habit of giving explain the same choices, the wish costs less.
_GIVING_SD = 10.0
_ROWS_FOR_CURVATURE = 6000


def prior_of(model: LinearModel) -> tuple[Floats, Floats]:
    """The prior mean and precision of each free parameter."""
    zero = model.unpack(np.zeros(len(model.pack())))
    mean = replace(zero, switch_logits=zero.switch_logits + _MOVE_MEAN).pack()
    spread = np.where(np.array(model.features) == "giving", _GIVING_SD, _WEIGHT_SD)
    odds = model.unpack(np.full(len(mean), _ODDS_SD))
    return mean, replace(odds, weights=zero.weights + spread).pack() ** -2


@dataclass(frozen=True)
class Evaluation:
    """The log-likelihood plus the log prior, its gradient, and the E-step behind them."""

    objective: float
    gradient: Floats
    expected: Smoothed
    choices: NDArray


class Likelihood:
    """One set of decisions, laid out for evaluating many models shaped like `model`."""

    def __init__(self, decisions: Decisions, model: LinearModel, dtype: DTypeLike) -> None:
        self.choices = ChoiceLikelihood(
            decisions, model.definitions, model.reactions, model.discount, dtype
        )
        self.bounds = decisions.bounds
        self.context, self.cues = model.switching_at(decisions.view)[1], cue_table(model.grid)
        self.prior_mean, self.prior_precision = prior_of(model)

    def evaluate(self, model: LinearModel) -> Evaluation:
        """By Fisher's identity, the gradient is that of EM's expected log-likelihood."""
        k, odds = len(model.weights), self.choices.odds(model.weights)
        start, switching = model.start, model.switching_table
        expected = smooth_chain(
            Chain(start, switching, self.context, odds.chosen.T, self.choices.column, self.bounds)
        )
        weights, choices = self.choices.gradient(odds, expected.observation_counts.T)

        counts = expected.switch_counts
        moves = (counts - counts.sum(axis=2, keepdims=True) * switching) * (1 - np.eye(k))
        gradient = replace(
            model,
            weights=weights,
            start_logits=expected.start_counts - start * expected.start_counts.sum(),
            switch_logits=moves.sum(axis=0),
            cue_weights=self.cues.T @ moves.sum(axis=1),
        ).flat()
        gap = model.pack() - self.prior_mean
        return Evaluation(
            expected.log_likelihood - float(self.prior_precision @ gap**2) / 2,
            gradient @ model.layout - self.prior_precision * gap,
            expected,
            choices,
        )

    def curvature(self, model: LinearModel, at: Evaluation) -> Floats:
        """Roughly minus the Hessian if the intentions were seen. It only steers the search."""
        stride = math.ceil(len(self.context) / _ROWS_FOR_CURVATURE)
        table, blocks = np.ascontiguousarray(self.choices.table[:, :, ::stride]), []
        for choices in at.choices[:, :, ::stride]:
            mean = np.einsum("fan,an->fn", table, choices) / choices.sum(axis=0)
            spread = ((table - mean[:, None]) * np.sqrt(choices)).reshape(len(table), -1)
            spread = spread.astype(float)
            blocks.append(stride * spread @ spread.T)
        moves = at.expected.switch_counts * (1 - model.switching_table)
        moves *= 1 - np.eye(len(blocks))
        # Switches are mostly hidden, so they are far less well measured than if they were seen.
        rest = replace(
            model,
            start_logits=at.expected.start_counts / 2,
            switch_logits=moves.sum(axis=0) / 4,
            cue_weights=self.cues.T**2 @ moves.sum(axis=1) / 4,
        ).flat()[model.weights.size :]
        whole = block_diag(*blocks, np.diag(rest))
        return model.layout.T @ whole @ model.layout + np.diag(self.prior_precision)
