"""Maximum causal entropy inverse RL (Ziebart et al. 2010), for episodes that end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from latent_intentions.core.arrays import Floats
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.mdp import backward_induction, compact, occupancy
from latent_intentions.irl.problem import MDP, check_demonstrations, check_features


@dataclass(frozen=True)
class EntropyFit:
    """The fitted reward, and its soft-optimal `policy[t, s, a]` over the longest episode.

    `count_error` is the largest gap between expected and observed feature counts. A prior keeps
    it above zero. `converged` is false if the search stopped before reaching its tolerance.
    """

    weights: Floats
    rewards: Floats
    policy: Floats
    count_error: float
    converged: bool


def max_causal_entropy(
    mdp: MDP,
    demonstrations: Episodes,
    features: ArrayLike | None = None,
    *,
    prior_scale: float = 1.0,
    tolerance: float = 1e-5,
) -> EntropyFit:
    """The reward whose soft-optimal policy has the demonstrations' discounted feature counts.

    This is the method of Ziebart, Bagnell and Dey (2010), "Modeling interaction via the principle
    of maximum causal entropy".

    Args:
        mdp: The process in which the demonstrator acted.
        demonstrations: The episodes that were seen. They may differ in length.
        features: States x weights. By default each state has a weight of its own.
        prior_scale: The standard deviation of each weight's normal prior. Without one, a state
            that was never visited would get a reward of minus infinity.
        tolerance: The search stops once no part of the gradient is larger than this.

    Returns:
        The `weights`, the `rewards` by state that they give, and the policy.

    >>> stay_or_switch = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], discount=0.5)
    >>> seen = Episodes.from_pairs([([0, 1, 1], [1, 0, 0])], n_states=2, n_actions=2)
    >>> int(max_causal_entropy(stay_or_switch, seen).rewards.argmax())
    1
    """
    check_demonstrations(mdp, demonstrations)
    if not prior_scale > 0:
        raise ValueError(f"prior_scale must be above 0, not {prior_scale}.")
    table, lengths = check_features(mdp, features), demonstrations.lengths
    # A shorter episode joins late, so that all end together and share one backward pass.
    arrivals = np.zeros((lengths.max(), mdp.n_states))
    np.add.at(arrivals, (lengths.max() - lengths, demonstrations.first_states), 1 / len(lengths))
    return match_counts(
        mdp.transitions,
        table,
        demonstrations.discounted_visits(mdp.discount) @ table,
        arrivals,
        discount=mdp.discount,
        ridge=1 / (len(lengths) * prior_scale**2),
        tolerance=tolerance,
    )


def match_counts(
    transitions: Floats,
    features: Floats,
    counts: Floats,
    arrivals: Floats,
    *,
    discount: float = 1.0,
    ridge: float = 0.0,
    tolerance: float = 1e-5,
) -> EntropyFit:
    """Minimise the convex dual, whose gradient is expected less observed `counts`, by L-BFGS.

    `arrivals[t, s]` is the share of episodes that start in state s at step t.
    """
    moves, shape = compact(transitions), (len(arrivals), *transitions.shape[:2])

    def evaluate(weights: Floats) -> tuple[float, Floats, Floats]:
        rewards = np.broadcast_to((features @ weights)[:, None], shape)
        plan = backward_induction(moves, rewards, discount, soft=True)
        visits = occupancy(moves, plan.policy, arrivals, discount).sum(axis=(0, 2))
        return (arrivals * plan.v).sum() - weights @ counts, visits @ features - counts, plan.policy

    def dual(weights: Floats) -> tuple[float, Floats]:
        value, gap, _ = evaluate(weights)
        return value + ridge * float(weights @ weights) / 2, gap + ridge * weights

    options = {"gtol": tolerance, "ftol": 0, "maxiter": 2000, "maxcor": 30}
    found = minimize(dual, np.zeros(len(counts)), jac=True, method="L-BFGS-B", options=options)
    _, gap, policy = evaluate(found.x)
    converged = bool(np.abs(found.jac).max() <= tolerance)
    return EntropyFit(found.x, features @ found.x, policy, float(np.abs(gap).max()), converged)
