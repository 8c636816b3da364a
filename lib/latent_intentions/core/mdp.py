"""Tabular Markov decision processes, solved with a hard or a soft maximum.

`transitions[s, a, s']` is the probability of reaching s', and `rewards[s, a]` the expected reward.
A row of `transitions` may sum to less than 1: the rest is the chance that the episode ends.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import entr

from latent_intentions.core.arrays import Floats

_TIE = 1e-9
_MAX_IMPROVEMENTS = 1000
_ROUNDING = 1e-6
_SPARSE_FROM = 200_000


@dataclass(frozen=True)
class Solution:
    """Action values `q[..., s, a]`, state values `v[..., s]` and the policy that attains them."""

    q: Floats
    v: Floats
    policy: Floats


def solve(
    transitions: ArrayLike, rewards: ArrayLike, discount: float, *, soft: bool = False
) -> Solution:
    """Solve a process with no last step exactly, by policy iteration.

    With the hard maximum the policy is greedy, and ties go to the lowest action. With `soft`, a
    state's value is the log-sum-exp of its action values, and the policy is their softmax.

    >>> solve([[[1.0], [1.0]]], [[0.0, 1.0]], discount=0.5).q.tolist()
    [[1.0, 2.0]]
    """
    transitions, rewards = check_transitions(transitions), np.asarray(rewards, dtype=float)
    if rewards.shape != transitions.shape[:2]:
        raise ValueError(f"Rewards must have shape {transitions.shape[:2]}, not {rewards.shape}.")
    values, policy = _values_and_policy(rewards, soft)
    for _ in range(_MAX_IMPROVEMENTS):
        entropy = entr(policy).sum(axis=1, keepdims=True)
        attained = policy_values(transitions, rewards + entropy, policy, discount)
        q = rewards + discount * transitions @ attained
        values, policy = _values_and_policy(q, soft)
        if np.abs(values - attained).max() <= 2 * _TIE * max(1.0, np.abs(values).max()):
            return Solution(q, values, policy)
    raise ValueError("Policy iteration did not settle. Check that every reward is finite.")


def backward_induction(
    transitions: Floats, rewards: Floats, discount: float = 1.0, *, soft: bool = False
) -> Solution:
    """Solve a process that ends, from its last step to its first.

    `rewards[t, ..., s, a]` has a leading axis of steps, as has the solution. Axes in between hold
    separate problems that share the transitions. A reward of -inf rules an action out.

    >>> backward_induction(np.ones((1, 2, 1)), np.tile([0.0, 1.0], (3, 1, 1))).v.ravel().tolist()
    [3.0, 2.0, 1.0]
    """
    q = np.array(rewards, dtype=float)
    values, policy = np.empty(q.shape[:-1]), np.empty(q.shape)
    discounted = discount * transitions.reshape(-1, transitions.shape[-1]).T
    for step in reversed(range(len(q))):
        if step + 1 < len(q):
            q[step] += (values[step + 1] @ discounted).reshape(q.shape[1:])
        values[step], policy[step] = _values_and_policy(q[step], soft)
    return Solution(q, values, policy)


def occupancy(
    transitions: Floats, policy: Floats, arrivals: Floats, discount: float = 1.0
) -> Floats:
    """The discounted chance of each step, state and action under `policy[t, ..., s, a]`.

    `arrivals[t, ..., s]` is the mass that enters at each step; often all of it does at the first.

    >>> occupancy(np.ones((1, 1, 1)), np.ones((3, 1, 1)), np.eye(3)[0, :, None], 0.5).ravel()
    array([1.  , 0.5 , 0.25])
    """
    discounted = discount * transitions.reshape(-1, transitions.shape[-1])
    visits, carried = np.empty(policy.shape), np.zeros(arrivals.shape[1:])
    for step in range(len(policy)):
        visits[step] = (arrivals[step] + carried)[..., None] * policy[step]
        carried = visits[step].reshape(*carried.shape[:-1], -1) @ discounted
    return visits


def policy_values(transitions: Floats, rewards: Floats, policy: Floats, discount: float) -> Floats:
    """The discounted reward that `policy[s, a]` can expect from each state."""
    if not 0 <= discount < 1:
        raise ValueError(f"With no last step the discount must lie in [0, 1), not be {discount}.")
    moves = np.einsum("sa,sat->st", policy, transitions)
    return np.linalg.solve(np.eye(len(moves)) - discount * moves, (policy * rewards).sum(axis=1))


def greedy_policy(q: Floats) -> Floats:
    """Probability 1 on the best action, and on the lowest of those that tie."""
    best = (q >= q.max(axis=-1, keepdims=True) - _TIE).argmax(axis=-1)
    return np.eye(q.shape[-1])[best]


def evenly_greedy_policy(q: Floats) -> Floats:
    """Equal probability on each of the actions that tie for best."""
    best = q >= q.max(axis=-1, keepdims=True) - _TIE
    return best / best.sum(axis=-1, keepdims=True)


def tremble(policy: Floats, noise: float) -> Floats:
    """`policy[..., a]` for someone who, with probability `noise`, acts at random instead."""
    check_noise(noise)
    return (1 - noise) * policy + noise / policy.shape[-1]


def compact(transitions: Floats) -> Floats | sparse.csr_array:
    """Large, mostly empty transitions in a faster form for `backward_induction` and `occupancy`."""
    if transitions.size < _SPARSE_FROM:
        return transitions
    rows = transitions.reshape(-1, transitions.shape[-1])
    entries = np.flatnonzero(rows > 0)  # far faster than letting SciPy find them
    if len(entries) > 0.1 * rows.size:
        return transitions
    return sparse.csr_array((rows.flat[entries], np.divmod(entries, rows.shape[1])), rows.shape)


def check_distributions(rows: ArrayLike, name: str = "transitions") -> Floats:
    """Return `rows` as an array, or name one that is not a distribution over the last axis."""
    table = np.atleast_1d(np.asarray(rows, dtype=float))
    totals = table.sum(axis=-1)
    wrong = ~np.isclose(totals, 1, rtol=0, atol=_ROUNDING) | (table < 0).any(axis=-1)
    if wrong.any():
        row = tuple(np.argwhere(wrong)[0].tolist())
        fault = "has a negative entry" if (table[row] < 0).any() else f"sums to {totals[row]:.7g}"
        place = f"{name}{list(row)}" if row else name
        raise ValueError(f"{place} {fault}. The last axis must hold probabilities that sum to 1.")
    return table


def check_noise(noise: float) -> None:
    if not 0 <= noise <= 1:
        raise ValueError(f"noise is a probability, so it must lie from 0 to 1, not be {noise}.")


def check_transitions(transitions: ArrayLike) -> Floats:
    """Return `transitions` as an array, or say why it is not a table of probabilities."""
    table = np.asarray(transitions, dtype=float)
    if table.ndim != 3 or table.shape[0] != table.shape[2]:
        raise ValueError(
            f"Transitions must have shape (states, actions, states), not {table.shape}."
        )
    if not ((table >= 0).all() and (table.sum(axis=2) <= 1 + _ROUNDING).all()):
        raise ValueError(
            "Transitions must be probabilities that sum to at most 1 over the last axis."
        )
    return table


def _values_and_policy(q: Floats, soft: bool) -> tuple[Floats, Floats]:
    top = q.max(axis=-1)
    if not soft:
        return top, greedy_policy(q)
    weights = np.exp(q - top[..., None])
    total = weights.sum(axis=-1)
    return top + np.log(total), weights / total[..., None]
