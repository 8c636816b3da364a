from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax, softmax

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import Gridworld, sample_episodes
from latent_intentions.core.mdp import backward_induction, compact, occupancy
from latent_intentions.irl.bayesian import bayesian_irl
from latent_intentions.irl.entropy import match_counts, max_causal_entropy
from latent_intentions.irl.problem import MDP
from latent_intentions.publish.definitions import load_definitions


def soft_visits(mdp, rewards, length, start):
    every_step = np.tile(rewards[:, None], (length, 1, mdp.n_actions))
    policy = backward_induction(mdp.transitions, every_step, mdp.discount, soft=True).policy
    visits, now = np.zeros(mdp.n_states), start
    for step in range(length):
        visits += mdp.discount**step * now
        now = np.einsum("s,sa,sat->t", now, policy[step], mdp.transitions)
    return visits


@pytest.mark.parametrize("size", [4, 16])
def test_exact_counts_give_back_the_weights(size):
    rng, mdp = np.random.default_rng(0), MDP(Gridworld(size, slip=0.2).transitions)
    features, weights = rng.normal(size=(size**2, 3)), np.array([1, -0.5, 0.2])
    arrivals = np.zeros((6, size**2))
    arrivals[0] = 1 / size**2
    counts = soft_visits(mdp, features @ weights, 6, arrivals[0]) @ features
    fit = match_counts(mdp.transitions, features, counts, arrivals, discount=0.9, tolerance=1e-6)
    assert fit.converged
    assert fit.count_error <= 1e-6
    np.testing.assert_allclose(fit.weights, weights, atol=1e-4)


def test_compact_transitions_change_nothing():
    dense = Gridworld(16, slip=0.2).transitions
    assert sparse.issparse(compact(dense))
    rewards = np.random.default_rng(0).normal(size=(3, 256, 5))
    policy = backward_induction(dense, rewards, 0.9, soft=True).policy
    fast = backward_induction(compact(dense), rewards, 0.9, soft=True).policy
    np.testing.assert_allclose(fast, policy)
    arrivals = np.ones((3, 256))
    expected = occupancy(dense, policy, arrivals)
    np.testing.assert_allclose(occupancy(compact(dense), policy, arrivals), expected)


def test_episodes_of_different_lengths_each_have_their_own_horizon():
    mdp = MDP(Gridworld(2, slip=0.5).transitions)
    seen = Episodes.from_pairs([([0, 1], [3, 0]), ([2, 3, 3, 1], [3, 0, 2, 0])], 4, 5)
    fit = max_causal_entropy(mdp, seen, prior_scale=2)
    expected = sum(soft_visits(mdp, fit.rewards, n, np.eye(4)[s]) for s, n in [(0, 2), (2, 4)])
    surplus = 2 * seen.discounted_visits(0.9) - expected
    np.testing.assert_allclose(surplus, fit.weights / 2**2, atol=1e-4)


def test_the_posterior_matches_quadrature():
    rng = np.random.default_rng(1)
    mdp, features = MDP(rng.dirichlet(np.full(4, 0.3), (4, 3))), rng.normal(size=(4, 2))
    policy = softmax(2 * mdp.solve(features @ [0.6, -0.3]).q, axis=1)
    states, actions = sample_episodes(mdp.transitions, policy, rng.integers(4, size=3), 8, rng)
    seen = Episodes.from_pairs(zip(states, actions, strict=True), 4, 3)
    points = np.array(list(product(np.linspace(-0.96, 0.96, 25), repeat=2)))
    policies = [log_softmax(2 * mdp.solve(features @ point).q, axis=1) for point in points]
    chances = softmax((seen.action_counts() * policies).sum(axis=(1, 2)))
    posterior = bayesian_irl(mdp, seen, features, rationality=2, sweeps=6000)
    draws, mean = np.concatenate(posterior.weights), chances @ points
    np.testing.assert_allclose(draws.mean(axis=0), mean, atol=0.02)
    np.testing.assert_allclose(draws.var(axis=0), chances @ (points - mean) ** 2, rtol=0.15)
    assert posterior.r_hat < 1.02


def test_random_behaviour_gives_a_flat_reward_and_an_expert_does_not():
    rng = np.random.default_rng(0)
    world = load_definitions("inverse_rl").random_world(rng)
    expert, aimless = (world.demonstrate(300, rng, noise=noise) for noise in (0, 1))
    spreads = [max_causal_entropy(world.mdp, seen).rewards.std() for seen in (expert, aimless)]
    assert spreads[1] < spreads[0] / 4
    assert bayesian_irl(world.mdp, aimless, sweeps=400, chains=1).rewards.std() < 0.1


@pytest.mark.parametrize("fit", [max_causal_entropy, bayesian_irl])
def test_impossible_demonstrations_are_refused(fit):
    with pytest.raises(ValueError, match="never leads from state 0 to state 3"):
        fit(MDP(Gridworld(2).transitions), Episodes.from_pairs([([0, 3], [1, 0])], 4, 5))
