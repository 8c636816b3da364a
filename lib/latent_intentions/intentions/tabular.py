"""Hierarchical inverse Q-learning (Zhu et al. 2024) for any tabular decision process.

Inverse action-value iteration reproduces any positive policy exactly, so the likelihood depends on
the policies alone. We fit those by exact EM, and turn them into rewards once, at the end.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.em import EMResult, run_em
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.messages import Chain, filter_chain, smooth_chain
from latent_intentions.intentions.inverse import inverse_action_values

Switching = Literal["constant", "state", "none"]

_FIRST_STAY = 0.9


@dataclass(frozen=True)
class TabularHIQL:
    """K intentions: `start[k]`, `switching[c, j, k]` and `policies[k, s, a]`.

    `switching` holds one matrix, or one for each state in which the next action is chosen.
    """

    start: Floats
    switching: Floats
    policies: Floats

    @property
    def n_parameters(self) -> int:
        k, n_states, n_actions = self.policies.shape
        rates = len(self.switching) * k * (k - 1) if self.switches else 0
        return k * n_states * (n_actions - 1) + k - 1 + rates

    @property
    def switches(self) -> bool:
        return bool((self.switching != np.eye(len(self.start))).any())

    def rewards(self, transitions: ArrayLike, discount: float = 0.9) -> Floats:
        """Each intention's rewards r[k, s, a], with mean zero over the actions of a state."""
        return np.array([inverse_action_values(transitions, p, discount) for p in self.policies])

    def chain(self, steps: Episodes) -> Chain:
        """The hidden chain of intentions behind `steps`, for `core.messages`."""
        return _chain(self, _Situations.of(steps))

    def step_policies(self, steps: Episodes) -> Floats:
        """What each intention would do at each step (steps x K x actions)."""
        situations = _Situations.of(steps)
        return _offered_policies(self, situations)[situations.index].transpose(0, 2, 1)

    def posterior(self, steps: Episodes) -> Floats:
        """P(intention | the whole episode), steps x K."""
        return smooth_chain(self.chain(steps)).posterior

    def score(self, steps: Episodes) -> float:
        """The mean log-probability of an action, given only what came before it."""
        return float(np.log(filter_chain(self.chain(steps)).step_likelihood).mean())

    def reordered(self, order: Indices) -> "TabularHIQL":
        """The same model, with intention `order[k]` now called k."""
        switching = self.switching[:, order][:, :, order]
        return TabularHIQL(self.start[order], switching, self.policies[order])


def fit_hiql(
    steps: Episodes,
    n_intentions: int,
    *,
    switching: Switching = "constant",
    smoothing: float = 0.5,
    stickiness: float = 0.0,
    n_starts: int = 10,
    tolerance: float = 1e-6,
    max_iterations: int = 300,
    seed: int = 0,
) -> EMResult[TabularHIQL]:
    """Fit tabular HIQL by EM (Zhu et al. 2024).

    Args:
        steps: The states and actions that were seen.
        n_intentions: How many intentions.
        switching: "constant" as published, "state" for a matrix in each state, or "none" for
            fixed types.
        smoothing: Added to every expected count.
        stickiness: Added to the counts of staying, which settles a tie against a switch.
        n_starts: The number of random starts. The best is chosen on the training objective.
        tolerance: The gain at which a run has converged, in nats a step.
        max_iterations: The most iterations from each start.
        seed: Fixes the starts.

    Returns:
        The best run. Its `.parameters` are a `TabularHIQL`, with the intentions in the order of
        their mean action.

    >>> episodes = [([0] * 8, [0] * 8), ([0] * 8, [1] * 8)] * 10
    >>> steps = Episodes.from_pairs(episodes, n_states=1, n_actions=2)
    >>> fit_hiql(steps, 2).parameters.policies.round(1).tolist()
    [[[1.0, 0.0]], [[0.0, 1.0]]]
    """
    if switching not in get_args(Switching):
        raise ValueError(f"switching must be one of {get_args(Switching)}, not {switching!r}.")
    if n_intentions < 1 or not smoothing > 0 or stickiness < 0:
        raise ValueError("HIQL needs at least one intention, smoothing > 0 and stickiness >= 0.")
    rng = np.random.default_rng(seed)
    starts = [
        _random_start(steps, n_intentions, switching, rng)
        for _ in range(n_starts if n_intentions > 1 else 1)
    ]
    result = run_em(
        partial(_em_step, _Situations.of(steps), smoothing, stickiness, switching != "none"),
        starts,
        tolerance=tolerance * len(steps),
        max_iterations=max_iterations,
    )
    visits = np.bincount(steps.states, minlength=steps.n_states)
    mean_action = result.parameters.policies @ np.arange(steps.n_actions) @ visits
    model = result.parameters.reordered(np.argsort(mean_action))
    return EMResult(model, result.history, result.stop_reason, result.start_objectives)


@dataclass(frozen=True)
class _Situations:
    """The distinct pairs of a state and a set of feasible actions, and each step's pair."""

    steps: Episodes
    state: Indices
    offered: NDArray[np.bool_]
    index: Indices
    observation: Indices
    single_context: Indices

    @classmethod
    def of(cls, steps: Episodes) -> "_Situations":
        feasible = steps.feasible
        if feasible is None:
            index, state = steps.states.astype(np.intp), np.arange(steps.n_states)
            offered = np.ones((steps.n_states, steps.n_actions), dtype=bool)
        else:
            frame = pd.DataFrame(feasible).assign(state=steps.states)
            index = frame.groupby(list(frame.columns)).ngroup().to_numpy(copy=True)
            example = np.unique(index, return_index=True)[1]
            state, offered = steps.states[example], feasible[example]
        observation = index * steps.n_actions + steps.actions
        return cls(steps, state, offered, index, observation, np.zeros_like(index))


def _offered_policies(model: TabularHIQL, situations: _Situations) -> Floats:
    """Situations x actions x K, with the infeasible actions' probability shared out."""
    weights = model.policies.transpose(1, 2, 0)[situations.state] * situations.offered[:, :, None]
    return weights / weights.sum(axis=1, keepdims=True)


def _chain(model: TabularHIQL, situations: _Situations) -> Chain:
    steps = situations.steps
    if model.policies.shape[1:] != (steps.n_states, steps.n_actions):
        raise ValueError("These trajectories have other states or actions than the model.")
    return Chain(
        start=model.start,
        switching=model.switching,
        context=steps.states if len(model.switching) > 1 else situations.single_context,
        likelihood=_offered_policies(model, situations).reshape(-1, len(model.start)),
        observation=situations.observation,
        bounds=steps.bounds,
    )


def _em_step(
    situations: _Situations, smoothing: float, stickiness: float, switches: bool, model: TabularHIQL
) -> tuple[float, TabularHIQL]:
    expected = smooth_chain(_chain(model, situations))
    chosen = expected.observation_counts.reshape(*situations.offered.shape, -1)
    # Choosing among the feasible actions is drawing until one is feasible. Counting the expected
    # rejected draws keeps the M-step exact.
    wanted = model.policies.transpose(1, 2, 0)[situations.state]
    offered = situations.offered[:, :, None]
    draws = chosen.sum(axis=1, keepdims=True) / (wanted * offered).sum(axis=1, keepdims=True)
    counts = np.zeros((*model.policies.shape[1:], len(model.start)))
    np.add.at(counts, situations.state, np.where(offered, chosen, draws * wanted))

    free = [model.start, model.policies, *([model.switching] if switches else [])]
    objective = expected.log_likelihood + smoothing * sum(np.log(part).sum() for part in free)
    stays = stickiness * np.eye(len(model.start))
    objective += stickiness * np.log(model.switching.diagonal(axis1=1, axis2=2)).sum()
    return objective, TabularHIQL(
        _normalise(expected.start_counts + smoothing),
        _normalise(expected.switch_counts + smoothing + stays) if switches else model.switching,
        _normalise(counts.transpose(2, 0, 1) + smoothing),
    )


def _normalise(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def _random_start(
    steps: Episodes, k: int, switching: Switching, rng: np.random.Generator
) -> TabularHIQL:
    stay = 1.0 if switching == "none" else _FIRST_STAY
    n_matrices = steps.n_states if switching == "state" else 1
    return TabularHIQL(
        start=np.full(k, 1 / k),
        switching=np.tile(stay * np.eye(k) + (1 - stay) / k, (n_matrices, 1, 1)),
        policies=rng.dirichlet(np.ones(steps.n_actions), size=(k, steps.n_states)),
    )
