"""Bayesian inverse RL (Ramachandran and Amir 2007): a posterior over rewards."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.parallel import map_tasks
from latent_intentions.irl.task import Task, action_counts


@dataclass(frozen=True)
class RewardPosterior:
    """Draws of the weights (chains x draws x weights), and the features that they multiply."""

    weights: Floats
    features: Floats

    @property
    def draws(self) -> Floats:
        """The rewards of all chains, draws x states."""
        return np.concatenate(self.weights) @ self.features.T

    @property
    def rewards(self) -> Floats:
        """The posterior mean reward of each state."""
        return self.draws.mean(axis=0)

    @property
    def interval(self) -> Floats:
        """The two ends (rows) of each state's central 95% interval."""
        return np.quantile(self.draws, [0.025, 0.975], axis=0)

    @property
    def r_hat(self) -> float:
        """The largest split R-hat of any weight. Much above 1.05, ask for more sweeps."""
        half = self.weights.shape[1] // 2
        halves = np.concatenate([self.weights[:, :half], self.weights[:, -half:]])
        within = halves.var(axis=1, ddof=1).mean(axis=0)
        between = halves.mean(axis=1).var(axis=0, ddof=1)
        return float(np.sqrt((half - 1) / half + between / within).max())


def bayesian_irl(
    task: Task,
    shown: Episodes,
    features: ArrayLike | None = None,
    *,
    rationality: float = 5.0,
    sweeps: int = 4000,
    chains: int = 4,
    seed: int = 0,
) -> RewardPosterior:
    """Sample weights, uniform on [-1, 1] a priori, given actions drawn from softmax(beta Q*).

    `rationality` is beta. A sweep proposes a Metropolis step along each direction in turn, and
    each chain drops the first quarter of its sweeps as warm-up.

    >>> task = Task(np.eye(2)[[[0, 1], [1, 0]]], discount=0.5)  # stay or switch
    >>> shown = Episodes.from_pairs([([0, 1, 1], [1, 0, 0])], n_states=2, n_actions=2)
    >>> int(bayesian_irl(task, shown, sweeps=200).rewards.argmax())
    1
    """
    task.check_demonstrations(shown)
    if sweeps < 8 or chains < 1 or not 0 <= rationality < np.inf:
        raise ValueError("Ask for 8 or more sweeps, a chain or more and a rationality from 0 up.")
    table = task.check_features(features)
    chain = partial(_chain, task, table, action_counts(shown), float(rationality), sweeps)
    walks = map_tasks(chain, np.random.SeedSequence(seed).spawn(chains), label="chains")
    return RewardPosterior(np.array(walks), table)


def _chain(
    task: Task,
    features: Floats,
    counts: Floats,
    rationality: float,
    sweeps: int,
    seed: np.random.SeedSequence,
) -> Floats:
    rng, onward = np.random.default_rng(seed), task.discount * task.transitions

    def walk(weights: Floats, directions: Floats, length: int) -> Floats:
        shape = length, len(directions)
        # Steps of many sizes suit both the weights that the data pin down and those they do not.
        steps = rng.normal(size=shape) * 10 ** rng.uniform(-1.5, 0, shape)
        visits = np.linalg.inv(np.eye(len(onward)) - onward[:, 0]).astype(np.float64)
        model = onward, visits, counts, rationality, weights, features @ weights
        moves = directions, directions @ features.T, steps, rng.exponential(size=shape)
        return _walk(*model, *moves)

    axes = np.eye(features.shape[1])
    warm_up = walk(rng.uniform(-1, 1, len(axes)), axes, sweeps // 4)
    # Some combinations, such as adding a constant, hardly change the policy. Moving one weight
    # at a time explores them slowly, so we also step along the warm-up's principal axes.
    principal = np.linalg.svd(warm_up - warm_up.mean(axis=0), full_matrices=False)[2]
    return walk(warm_up[-1], np.vstack([axes, 2 * principal]), sweeps - sweeps // 4)


@njit(cache=True, nogil=True)
def _walk(
    onward: Floats,
    visits: Floats,
    counts: Floats,
    rationality: float,
    weights: Floats,
    rewards: Floats,
    directions: Floats,
    bumps: Floats,
    steps: Floats,
    slack: Floats,
) -> Floats:
    policy, draws = np.zeros(len(onward), dtype=np.intp), np.empty((len(steps), len(weights)))
    current = _log_likelihood(rationality * _replan(onward, rewards, policy, visits), counts)
    for sweep in range(len(steps)):
        for i in range(len(directions)):
            moved = weights + steps[sweep, i] * directions[i]
            if moved.min() < -1 or moved.max() > 1:
                continue
            proposed = rewards + steps[sweep, i] * bumps[i]
            fit = _log_likelihood(rationality * _replan(onward, proposed, policy, visits), counts)
            if fit > current - slack[sweep, i]:
                weights, rewards, current = moved, proposed, fit
        for j in range(len(weights)):  # assigning the whole row takes numba seconds to compile
            draws[sweep, j] = weights[j]
    return draws


@njit(cache=True, nogil=True)
def _replan(onward: Floats, rewards: Floats, policy: Indices, visits: Floats) -> Floats:
    """Q* less the state's own reward. Repairs `policy` and its discounted `visits` in place.

    A small step changes few actions, and each change is a rank-one update of `visits`. That is
    far cheaper than solving afresh.
    """
    n_states, n_actions, _ = onward.shape
    while True:
        q = (onward.reshape(-1, n_states) @ (visits @ rewards)).reshape(n_states, n_actions)
        gain, state, action = 1e-9 * max(1.0, abs(q[0, 0])), -1, -1
        for s in range(n_states):
            for a in range(n_actions):
                if q[s, a] - q[s, policy[s]] > gain:
                    gain, state, action = q[s, a] - q[s, policy[s]], s, a
        if state < 0:
            return q
        change = (onward[state, action] - onward[state, policy[state]]) @ visits
        change /= 1 - change[state]
        for s in range(n_states):
            reach = visits[s, state]
            for other in range(n_states):
                visits[s, other] += reach * change[other]
        policy[state] = action


@njit(cache=True, nogil=True)
def _log_likelihood(logits: Floats, counts: Floats) -> float:
    total = 0.0
    for s in range(len(logits)):
        seen, top, spread = 0.0, -np.inf, 0.0
        for a in range(logits.shape[1]):
            seen, top = seen + counts[s, a], max(top, logits[s, a])
        if seen:
            for a in range(logits.shape[1]):
                total += counts[s, a] * (logits[s, a] - top)
                spread += np.exp(logits[s, a] - top)
            total -= seen * np.log(spread)
    return total
