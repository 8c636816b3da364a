"""Message passing along hidden Markov chains: filter, smoother and likeliest path.

Many sequences lie end to end. Likelihoods and switching matrices are tables that each step points
into, so one kernel serves a model with a few distinct steps and one in which every step differs.
"""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats, Indices

_FAST = {"contract", "reassoc", "arcp"}
# The message to a state that is ruled out can grow without bound, and 0 x inf is NaN.
_LARGEST_MESSAGE = 1e280


@dataclass(frozen=True)
class Chain:
    """A hidden Markov model with K states, together with what was observed.

    Sequence i covers steps `bounds[i]` to `bounds[i + 1]`, and begins in a state drawn from
    `start`. Any later step t is entered by `switching[context[t]]` (row = from, column = to).
    What was seen at t has probability `likelihood[observation[t], k]` in state k.
    """

    start: Floats
    switching: Floats
    context: Indices
    likelihood: Floats
    observation: Indices
    bounds: Indices

    def __post_init__(self) -> None:
        # The kernels do not check their indices.
        k, steps = len(self.start), len(self.observation)
        if self.switching.shape[1:] != (k, k) or self.likelihood.shape[1:] != (k,):
            raise ValueError(f"Switching and likelihood tables must both have {k} hidden states.")
        if len(self.context) != steps or self.bounds[0] != 0 or self.bounds[-1] != steps:
            raise ValueError("Contexts, observations and bounds must cover the same steps.")
        if steps == 0 or (np.diff(self.bounds) <= 0).any():
            raise ValueError("Every sequence needs at least one step.")
        for index, table in (self.context, self.switching), (self.observation, self.likelihood):
            if index.min() < 0 or index.max() >= len(table):
                raise ValueError("A step points outside its table.")


@dataclass(frozen=True)
class Filtered:
    """Beliefs about each step's state before (`predicted`) and after seeing that step.

    `step_likelihood` is the probability of each observation, given only the earlier ones.
    """

    predicted: Floats
    filtered: Floats
    step_likelihood: Floats


@dataclass(frozen=True)
class Smoothed:
    """Beliefs given each whole sequence, and the expected counts that an M-step needs.

    The three count arrays are shaped like the chain's `start`, `switching` and `likelihood`.
    """

    posterior: Floats
    step_likelihood: Floats
    start_counts: Floats
    switch_counts: Floats
    observation_counts: Floats

    @property
    def log_likelihood(self) -> float:
        return float(np.log(self.step_likelihood).sum())


def filter_chain(chain: Chain) -> Filtered:
    """Run the forward pass, which never looks ahead."""
    predicted = np.empty((len(chain.observation), len(chain.start)))
    return Filtered(predicted, *_run_forward(chain, predicted))


def smooth_chain(chain: Chain, weights: Floats | None = None) -> Smoothed:
    """Run the forward and the backward pass. `weights` scales each sequence's counts."""
    beliefs, step_likelihood = _run_forward(chain, np.empty((0, len(chain.start))))
    weights = np.ones(len(chain.bounds) - 1) if weights is None else weights
    if len(weights) != len(chain.bounds) - 1:
        raise ValueError("Give one weight a sequence.")
    pairs, seen = np.zeros(chain.switching.shape), np.zeros(chain.likelihood.shape)
    _backward(*_arguments(chain), weights, beliefs, step_likelihood, pairs, seen)
    pairs *= chain.switching
    return Smoothed(beliefs, step_likelihood, weights @ beliefs[chain.bounds[:-1]], pairs, seen)


def pair_posteriors(chain: Chain) -> Floats:
    """P(state j at t - 1 and k at t | the sequence), steps x K x K; zero where one begins."""
    steps = np.arange(len(chain.context))
    unrolled = replace(chain, switching=chain.switching[chain.context], context=steps)
    return smooth_chain(unrolled).switch_counts


def likeliest_path(chain: Chain) -> Indices:
    """The single most probable sequence of states (Viterbi's algorithm)."""
    with np.errstate(divide="ignore"):
        start, switching, likelihood = map(np.log, (chain.start, chain.switching, chain.likelihood))
    return _viterbi(start, switching, chain.context, likelihood, chain.observation, chain.bounds)


def _arguments(chain: Chain) -> tuple[tuple[float, ...], Floats, NDArray, Floats, NDArray, Indices]:
    # A tuple's length is part of its type, so numba unrolls the loops over states. Unsigned
    # indices spare it the test for negative ones.
    def unsigned(index: Indices) -> NDArray[np.uintp]:
        return np.ascontiguousarray(index, dtype=np.intp).view(np.uintp)

    return (
        tuple(map(float, chain.start)),
        np.ascontiguousarray(chain.switching, dtype=float).reshape(-1),
        unsigned(chain.context),
        np.ascontiguousarray(chain.likelihood, dtype=float).reshape(-1),
        unsigned(chain.observation),
        np.ascontiguousarray(chain.bounds, dtype=np.intp),
    )


def _run_forward(chain: Chain, predicted: Floats) -> tuple[Floats, Floats]:
    filtered = np.empty((len(chain.observation), len(chain.start)))
    step_likelihood = np.empty(len(chain.observation))
    _forward(*_arguments(chain), predicted, filtered, step_likelihood)
    if not step_likelihood.min() > 0:
        step = int(np.argmin(step_likelihood > 0))
        raise ValueError(f"The observation at step {step} is impossible under this model.")
    return filtered, step_likelihood


@njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def _forward(
    start: tuple[float, ...],
    switching: Floats,
    context: Indices,
    likelihood: Floats,
    observation: Indices,
    bounds: Indices,
    predicted: Floats,
    filtered: Floats,
    step_likelihood: Floats,
) -> None:
    n = len(start)
    size = np.uintp(n)
    belief, prior = np.empty(n), np.empty(n)
    for sequence in range(len(bounds) - 1):
        first = np.uintp(bounds[sequence])
        for t in range(first, np.uintp(bounds[sequence + 1])):
            if t == first:
                for k in range(n):
                    prior[k] = start[k]
            else:
                matrix = context[t] * size * size
                for k in range(n):
                    total = 0.0
                    for j in range(n):
                        total += belief[j] * switching[matrix + np.uintp(j * n + k)]
                    prior[k] = total
            row, total = observation[t] * size, 0.0
            for k in range(n):
                belief[k] = prior[k] * likelihood[row + np.uintp(k)]
                total += belief[k]
            step_likelihood[t] = total
            for k in range(n):
                belief[k] /= total
                filtered[t, k] = belief[k]
            if len(predicted):
                for k in range(n):
                    predicted[t, k] = prior[k]


@njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def _backward(
    start: tuple[float, ...],
    switching: Floats,
    context: Indices,
    likelihood: Floats,
    observation: Indices,
    bounds: Indices,
    weights: Floats,
    beliefs: Floats,
    step_likelihood: Floats,
    pairs: Floats,
    seen: Floats,
) -> None:
    """Turn filtered `beliefs` into smoothed ones; `pairs` still lacks its switching factor."""
    n = len(start)
    size = np.uintp(n)
    future, message = np.empty(n), np.empty(n)
    for sequence in range(len(bounds) - 1):
        weight = weights[sequence]
        for k in range(n):
            future[k] = 1.0
        for step in range(bounds[sequence + 1] - 1, bounds[sequence] - 1, -1):
            t, before = np.uintp(step), np.uintp(step - 1)
            row, scale = observation[t], 1.0 / step_likelihood[t]
            for k in range(n):
                posterior = beliefs[t, k] * future[k]
                sent = likelihood[row * size + np.uintp(k)] * scale * future[k]
                message[k] = sent if sent < _LARGEST_MESSAGE else _LARGEST_MESSAGE
                beliefs[t, k] = posterior
                seen[row, k] += weight * posterior
            if step > bounds[sequence]:
                matrix = context[t]
                for j in range(n):
                    total, earlier = 0.0, weight * beliefs[before, j]
                    for k in range(n):
                        total += switching[matrix * size * size + np.uintp(j * n + k)] * message[k]
                        pairs[matrix, j, k] += earlier * message[k]
                    future[j] = total


@njit(cache=True, nogil=True)
def _viterbi(
    start: Floats,
    switching: Floats,
    context: Indices,
    likelihood: Floats,
    observation: Indices,
    bounds: Indices,
) -> Indices:
    n = len(start)
    best = np.full((len(observation), n), -np.inf)
    origin = np.zeros((len(observation), n), dtype=np.intp)
    path = np.empty(len(observation), dtype=np.intp)
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1] - 1
        for k in range(n):
            best[first, k] = start[k] + likelihood[observation[first], k]
        for t in range(first + 1, last + 1):
            for k in range(n):
                for j in range(n):
                    value = best[t - 1, j] + switching[context[t], j, k]
                    if value > best[t, k]:
                        best[t, k], origin[t, k] = value, j
                best[t, k] += likelihood[observation[t], k]
        path[last] = np.argmax(best[last])
        for t in range(last, first, -1):
            path[t - 1] = origin[t, path[t]]
    return path
