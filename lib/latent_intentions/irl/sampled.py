"""Ng and Russell's (2000) method for when the policy is seen only through sampled episodes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import sample_episodes
from latent_intentions.irl.margin import MarginFit, maximise_soft_margins
from latent_intentions.irl.problem import MDP, check_demonstrations, check_features


def max_margin_sampled(
    mdp: MDP,
    demonstrations: Episodes,
    features: ArrayLike | None = None,
    *,
    iterations: int = 15,
    runs: int = 200,
    seed: int = 0,
) -> list[MarginFit]:
    """The reward under which episodes most outscore rival policies (Ng and Russell, section 5).

    Args:
        mdp: The process in which the demonstrator acted.
        demonstrations: The episodes that were seen. Their actions are never used.
        features: States x weights. By default each state has a weight of its own.
        iterations: Each finds the best weights against the rivals so far, and adds the policy that
            is optimal for them as a rival. The first rival acts at random.
        runs: The fewest simulated episodes that value a rival. They have the demonstrations'
            starts and lengths.
        seed: Seeds those episodes.

    Returns:
        The fit after each iteration. The last is the method's answer.

    >>> stay_or_switch = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], discount=0.5)
    >>> seen = Episodes.from_pairs([([0, 1, 1], [1, 0, 0])], n_states=2, n_actions=2)
    >>> max_margin_sampled(stay_or_switch, seen, iterations=2)[-1].rewards.tolist()
    [-1.0, 1.0]
    """
    check_demonstrations(mdp, demonstrations)
    if iterations < 1 or runs < 1:
        raise ValueError("Ask for at least one iteration and one run.")
    table, rng = check_features(mdp, features), np.random.default_rng(seed)
    repeats = math.ceil(runs / demonstrations.n_episodes)
    starts = np.tile(demonstrations.first_states, repeats)
    lengths = np.tile(demonstrations.lengths, repeats)
    steps = np.arange(lengths.max())
    step_weights = np.where(steps < lengths[:, None], mdp.discount**steps, 0) / len(starts)

    observed = demonstrations.discounted_visits(mdp.discount)
    rival = np.full((mdp.n_states, mdp.n_actions), 1 / mdp.n_actions)
    gaps, fits = [], []
    for _ in range(iterations):
        states, _ = sample_episodes(mdp.transitions, rival, starts, len(steps), rng)
        visits = np.bincount(states.ravel(), step_weights.ravel(), mdp.n_states)
        gaps.append((observed - visits) @ table)
        weights, objective = maximise_soft_margins(np.array(gaps), np.arange(len(gaps)))
        fits.append(MarginFit(weights, table @ weights, objective))
        rival = mdp.policy(fits[-1].rewards)
    return fits
