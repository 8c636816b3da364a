"""Ng and Russell's (2000) method for when the policy is seen only through sampled episodes."""

import numpy as np
from numpy.typing import ArrayLike

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import sample_episodes
from latent_intentions.irl.margin import maximise_soft_margins
from latent_intentions.irl.task import RewardFit, Task, discounted_visits


def max_margin_sampled(
    task: Task,
    shown: Episodes,
    features: ArrayLike | None = None,
    *,
    iterations: int = 15,
    runs: int = 200,
    seed: int = 0,
) -> list[RewardFit]:
    """The reward after each iteration; the last is the method's answer.

    An iteration finds the weights under which the demonstrations most outscore all rival policies
    so far, and adds the policy that is optimal for them as a rival. The first rival is random.
    Each is valued by at least `runs` simulated episodes with the demonstrations' starts and
    lengths. The actions shown are never used.

    >>> task = Task(np.eye(2)[[[0, 1], [1, 0]]], discount=0.5)  # stay or switch
    >>> shown = Episodes.from_pairs([([0, 1, 1], [1, 0, 0])], n_states=2, n_actions=2)
    >>> max_margin_sampled(task, shown, iterations=2)[-1].rewards.tolist()
    [-1.0, 1.0]
    """
    task.check_demonstrations(shown)
    if iterations < 1 or runs < 1:
        raise ValueError("Ask for at least one iteration and one run.")
    table, rng = task.check_features(features), np.random.default_rng(seed)
    repeats = -(-runs // (len(shown.bounds) - 1))
    starts = np.tile(shown.states[shown.bounds[:-1]], repeats)
    lengths = np.tile(np.diff(shown.bounds), repeats)
    steps = np.arange(lengths.max())
    worth = task.discount**steps * (steps < lengths[:, None]) / len(starts)

    observed = discounted_visits(shown, task.discount)
    rival = np.full((task.n_states, task.n_actions), 1 / task.n_actions)
    leads, fits = [], []
    for _ in range(iterations):
        states, _ = sample_episodes(task.transitions, rival, starts, len(steps), rng)
        leads.append((observed - np.bincount(states.ravel(), worth.ravel(), len(table))) @ table)
        weights, objective = maximise_soft_margins(np.array(leads), np.arange(len(leads)))
        fits.append(RewardFit(weights, table @ weights, objective))
        rival = task.policy(fits[-1].rewards)
    return fits
