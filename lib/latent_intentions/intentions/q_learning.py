"""Learning from single steps, with no model of the world: Q-learning and its inverse."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy.special import softmax

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.mdp import check_transitions

_UNSEEN = 1e-6
_END = -1


def q_learning(
    transitions: ArrayLike,
    rewards: ArrayLike,
    discount: float,
    *,
    n_steps: int = 100_000,
    exploration: float = 0.3,
    episode_length: int = 20,
    seed: int = 0,
) -> Floats:
    """Action values learnt by acting (Watkins and Dayan 1992, "Q-learning").

    The learner only ever samples the two tables. The step size of a state and action falls with
    the number of visits to them.

    Args:
        transitions: The probability of each next state, states x actions x states. Where a row
            sums to less than 1, the rest is the chance that the episode ends.
        rewards: States x actions.
        discount: What a reward is worth one step later, from 0 to just under 1.
        n_steps: How many actions to take in all.
        exploration: The probability of acting at random.
        episode_length: The learner starts afresh in a random state after this many steps.
        seed: Seeds every draw.

    Returns:
        Q, states x actions.

    >>> q_learning([[[1.0], [1.0]]], [[0.0, 1.0]], discount=0.5).round(2).tolist()
    [[1.0, 2.0]]
    """
    table, reward_table = check_transitions(transitions), np.asarray(rewards, dtype=float)
    if reward_table.shape != table.shape[:2]:
        raise ValueError(f"Rewards must have shape {table.shape[:2]}, not {reward_table.shape}.")
    if not (0 <= discount < 1 and 0 < exploration <= 1 and episode_length >= 1):
        raise ValueError("Give a discount in [0, 1), exploration in (0, 1] and episodes of a step.")
    rng = np.random.default_rng(seed)
    return _learn(
        table.cumsum(axis=2), reward_table, discount, n_steps, exploration, episode_length, rng
    )


@dataclass(frozen=True)
class InverseQ:
    """Rewards and action values, both [s, a]. Only the policy is identified."""

    rewards: Floats
    q: Floats

    @property
    def policy(self) -> Floats:
        return softmax(self.q, axis=1)


def inverse_q_learning(
    steps: Episodes,
    discount: float = 0.9,
    *,
    rate: float = 0.01,
    episodes_end: bool = False,
) -> InverseQ:
    """Rewards that explain `steps`, with no transition model.

    This is the method of Kalweit et al. (2020), "Deep inverse Q-learning with constraints". An
    action that was never taken in a state is never updated: use `inverse_action_values` where the
    data are that thin.

    Args:
        steps: The states and actions that were seen, which are gone through once, in order.
        discount: What a reward is worth one step later.
        rate: The step size of every update.
        episodes_end: Whether nothing follows an episode's last step. Otherwise the record merely
            stops there, and that step is skipped because its successor is unknown.

    Returns:
        The `rewards`, `q` and `policy`, each states x actions.

    >>> steps = Episodes.from_pairs([([0] * 4000, [0, 1, 1, 1] * 1000)], 1, 2)
    >>> inverse_q_learning(steps, 0.5).policy.round(2).tolist()
    [[0.25, 0.75]]
    """
    if steps.n_actions < 2 or not (0 <= discount <= 1 and 0 < rate <= 1):
        raise ValueError("Give two actions or more, a discount in [0, 1] and a rate in (0, 1].")
    following = np.roll(steps.states, -1).astype(np.intp)
    following[steps.bounds[1:] - 1] = _END
    record = np.column_stack([steps.states, steps.actions, following]).astype(np.intp)
    if not episodes_end:
        record = record[following != _END]
    if not len(record):
        raise ValueError("Every episode has one step. If nothing follows, pass episodes_end=True.")
    return InverseQ(*_invert(record, steps.n_states, steps.n_actions, discount, rate))


@njit(cache=True, nogil=True)
def _learn(
    cumulative: Floats,
    rewards: Floats,
    discount: float,
    n_steps: int,
    exploration: float,
    episode_length: int,
    rng: np.random.Generator,
) -> Floats:
    n_states, n_actions = rewards.shape
    q, visits = np.zeros(rewards.shape), np.zeros(rewards.shape)
    state = n_states
    for step in range(n_steps):
        # A draw beyond a row's total probability, `n_states`, ends the episode.
        if step % episode_length == 0 or state == n_states:
            state = int(rng.random() * n_states)
        explores = rng.random() < exploration
        action = int(rng.random() * n_actions) if explores else int(q[state].argmax())
        following = int((cumulative[state, action] <= rng.random()).sum())
        future = q[following].max() if following < n_states else 0.0
        visits[state, action] += 1
        error = rewards[state, action] + discount * future - q[state, action]
        q[state, action] += error / visits[state, action] ** 0.6
        state = following
    return q


@njit(cache=True, nogil=True)
def _invert(
    record: Indices, n_states: int, n_actions: int, discount: float, rate: float
) -> tuple[Floats, Floats]:
    shape = (n_states, n_actions)
    counts, shifted, rewards, q = np.zeros(shape), np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for row in range(len(record)):
        s, a, following = record[row, 0], record[row, 1], record[row, 2]
        future = 0.0 if following == _END else discount * q[following].max()
        counts[s, a] += 1
        # The paper's shifted Q: the value of where an action leads, without its reward.
        shifted[s, a] += rate * (future - shifted[s, a])
        target, visits = 0.0, counts[s].sum()
        for b in range(n_actions):
            unexplained = np.log(counts[s, b] / visits + _UNSEEN) - shifted[s, b]
            if b == a:
                target += unexplained
            else:
                target += (rewards[s, b] - unexplained) / (n_actions - 1)
        rewards[s, a] += rate * (target - rewards[s, a])
        q[s, a] += rate * (rewards[s, a] + future - q[s, a])
    return rewards, q
