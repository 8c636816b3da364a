"""Inverse action-value iteration: the rewards under which a given policy is Boltzmann-rational."""

import numpy as np
from numpy.typing import ArrayLike

from latent_intentions.core.arrays import Floats
from latent_intentions.core.mdp import check_transitions, policy_values


def inverse_action_values(transitions: ArrayLike, policy: ArrayLike, discount: float) -> Floats:
    """Rewards r[s, a] whose optimal action values have `policy` as their softmax.

    This is the fixed point of inverse action-value iteration, in closed form (Kalweit et al. 2020,
    "Deep inverse Q-learning with constraints").

    Args:
        transitions: The probability of each next state, states x actions x states.
        policy: The probability of each action, states x actions. All must be above 0.
        discount: What a reward is worth one step later, from 0 to just under 1.

    Returns:
        The rewards, states x actions. A policy fixes them only up to a constant in each state, so
        they have mean zero there.

    >>> moves = [[[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]]]
    >>> inverse_action_values(moves, [[0.8, 0.2], [0.3, 0.7]], 0.9).round(3).tolist()
    [[0.595, -0.595], [-0.508, 0.508]]
    """
    transitions, policy = check_transitions(transitions), np.asarray(policy, dtype=float)
    if policy.shape != transitions.shape[:2]:
        raise ValueError(f"The policy must have shape {transitions.shape[:2]}, not {policy.shape}.")
    if not (policy > 0).all():
        raise ValueError("No finite reward explains a probability of 0. Smooth the policy first.")
    shortfall = np.log(policy.max(axis=1, keepdims=True) / policy)
    uniform = np.full(policy.shape, 1 / policy.shape[1])
    values = policy_values(transitions, shortfall, uniform, discount)
    return values[:, None] - shortfall - discount * transitions @ values
