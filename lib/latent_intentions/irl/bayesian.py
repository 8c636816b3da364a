"""Bayesian inverse RL (Ramachandran and Amir 2007): a posterior over rewards."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.parallel import map_tasks
from latent_intentions.irl.problem import MDP, check_demonstrations, check_features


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
    mdp: MDP,
    demonstrations: Episodes,
    features: ArrayLike | None = None,
    *,
    rationality: float = 5.0,
    sweeps: int = 4000,
    chains: int = 4,
    seed: int = 0,
) -> RewardPosterior:
    """Sample weights, uniform on [-1, 1] a priori, given actions drawn from softmax(beta Q*).

    This is the method of Ramachandran and Amir (2007), "Bayesian inverse reinforcement learning".

    Args:
        mdp: The process in which the demonstrator acted.
        demonstrations: The states and actions that were seen.
        features: States x weights. By default each state has a weight of its own.
        rationality: Beta, which is taken as known.
        sweeps: The length of a chain, whose first quarter is dropped as warm-up. A sweep proposes
            a Metropolis step along each direction in turn.
        chains: How many independent chains to run.
        seed: Seeds all the chains.

    Returns:
        The draws, with the mean `rewards` by state, their `interval` and `r_hat`.

    >>> stay_or_switch = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], discount=0.5)
    >>> seen = Episodes.from_pairs([([0, 1, 1], [1, 0, 0])], n_states=2, n_actions=2)
    >>> int(bayesian_irl(stay_or_switch, seen, sweeps=200).rewards.argmax())
    1
    """
    check_demonstrations(mdp, demonstrations)
    if sweeps < 8 or chains < 1 or not 0 <= rationality < np.inf:
        raise ValueError("Ask for 8 or more sweeps, a chain or more and a rationality from 0 up.")
    table, counts = check_features(mdp, features), demonstrations.action_counts()
    chain = partial(_chain, mdp, table, counts, float(rationality), sweeps)
    draws = map_tasks(chain, np.random.SeedSequence(seed).spawn(chains), label="chains")
    return RewardPosterior(np.array(draws), table)


def _chain(
    mdp: MDP,
    features: Floats,
    counts: Floats,
    rationality: float,
    sweeps: int,
    seed: np.random.SeedSequence,
) -> Floats:
    rng, discounted = np.random.default_rng(seed), mdp.discount * mdp.transitions

    def sample(weights: Floats, directions: Floats, length: int) -> Floats:
        shape = length, len(directions)
        # Steps of many sizes suit both the weights that the data pin down and those they do not.
        steps = rng.normal(size=shape) * 10 ** rng.uniform(-1.5, 0, shape)
        log_uniforms = -rng.exponential(size=shape)
        visits = np.linalg.inv(np.eye(mdp.n_states) - discounted[:, 0]).astype(np.float64)
        model = discounted, visits, counts, rationality
        proposals = directions, directions @ features.T, steps, log_uniforms
        return _metropolis(*model, weights, features @ weights, *proposals)

    axes = np.eye(features.shape[1])
    warm_up = sample(rng.uniform(-1, 1, len(axes)), axes, sweeps // 4)
    # Some combinations, such as adding a constant, hardly change the policy. Moving one weight
    # at a time explores them slowly, so we also step along the warm-up's principal axes.
    principal = np.linalg.svd(warm_up - warm_up.mean(axis=0), full_matrices=False).Vh
    return sample(warm_up[-1], np.vstack([axes, 2 * principal]), sweeps - sweeps // 4)


@njit(cache=True, nogil=True)
def _metropolis(
    discounted: Floats,
    visits: Floats,
    counts: Floats,
    rationality: float,
    weights: Floats,
    rewards: Floats,
    directions: Floats,
    reward_directions: Floats,
    steps: Floats,
    log_uniforms: Floats,
) -> Floats:
    """The weights after each sweep. `visits` starts as those of always taking action 0."""
    policy, draws = np.zeros(len(rewards), dtype=np.intp), np.empty((len(steps), len(weights)))
    q = _improve_policy(discounted, rewards, policy, visits)
    current = _log_likelihood(rationality * q, counts)
    for sweep in range(len(steps)):
        for i in range(len(directions)):
            new_weights = weights + steps[sweep, i] * directions[i]
            if new_weights.min() < -1 or new_weights.max() > 1:
                continue
            new_rewards = rewards + steps[sweep, i] * reward_directions[i]
            q = _improve_policy(discounted, new_rewards, policy, visits)
            proposed = _log_likelihood(rationality * q, counts)
            if proposed > current + log_uniforms[sweep, i]:
                weights, rewards, current = new_weights, new_rewards, proposed
        for j in range(len(weights)):  # assigning the whole row takes numba seconds to compile
            draws[sweep, j] = weights[j]
    return draws


@njit(cache=True, nogil=True)
def _improve_policy(discounted: Floats, rewards: Floats, policy: Indices, visits: Floats) -> Floats:
    """Q* less the state's own reward. Repairs `policy` and its discounted `visits` in place.

    A small step changes few actions, and each change is a rank-one update of `visits`. That is
    far cheaper than solving afresh.
    """
    n_states, n_actions, _ = discounted.shape
    while True:
        q = (discounted.reshape(-1, n_states) @ (visits @ rewards)).reshape(n_states, n_actions)
        gain, state, action = 1e-9 * max(1.0, abs(q[0, 0])), -1, -1
        for s in range(n_states):
            for a in range(n_actions):
                if q[s, a] - q[s, policy[s]] > gain:
                    gain, state, action = q[s, a] - q[s, policy[s]], s, a
        if state < 0:
            return q
        change = (discounted[state, action] - discounted[state, policy[state]]) @ visits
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
        n_seen, top, normaliser = 0.0, -np.inf, 0.0
        for a in range(logits.shape[1]):
            n_seen += counts[s, a]
            top = max(top, logits[s, a])
        if n_seen > 0:
            for a in range(logits.shape[1]):
                total += counts[s, a] * (logits[s, a] - top)
                normaliser += np.exp(logits[s, a] - top)
            total -= n_seen * np.log(normaliser)
    return total
