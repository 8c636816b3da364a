from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax, softmax

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import Gridworld
from latent_intentions.core.mdp import backward_induction, compact, occupancy
from latent_intentions.irl.bayesian import bayesian_irl
from latent_intentions.irl.comparison import HIQL, compare_methods, compare_on_changing_goal
from latent_intentions.irl.entropy import match_counts, max_causal_entropy
from latent_intentions.irl.task import Task, action_counts, discounted_visits
from latent_intentions.irl.worlds import random_world


def soft_visits(task, rewards, length, start):
    every_step = np.tile(rewards[:, None], (length, 1, task.n_actions))
    policy = backward_induction(task.transitions, every_step, task.discount, soft=True).policy
    visits, now = np.zeros(task.n_states), start
    for step in range(length):
        visits += task.discount**step * now
        now = np.einsum("s,sa,sat->t", now, policy[step], task.transitions)
    return visits


@pytest.mark.parametrize("size", [4, 16])
def test_exact_counts_give_back_the_weights(size):
    rng, task = np.random.default_rng(0), Task(Gridworld(size, slip=0.2).transitions)
    features, weights = rng.normal(size=(size**2, 3)), np.array([1, -0.5, 0.2])
    arrivals = np.zeros((6, size**2))
    arrivals[0] = 1 / size**2
    counts = soft_visits(task, features @ weights, 6, arrivals[0]) @ features
    fit = match_counts(task.transitions, features, counts, arrivals, discount=0.9, tolerance=1e-6)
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
    task = Task(Gridworld(2, slip=0.5).transitions)
    shown = Episodes.from_pairs([([0, 1], [3, 0]), ([2, 3, 3, 1], [3, 0, 2, 0])], 4, 5)
    fit = max_causal_entropy(task, shown, prior_scale=2)
    expected = sum(soft_visits(task, fit.rewards, n, np.eye(4)[s]) for s, n in [(0, 2), (2, 4)])
    surplus = 2 * discounted_visits(shown, 0.9) - expected
    np.testing.assert_allclose(surplus, fit.weights / 2**2, atol=1e-4)


def test_the_posterior_matches_quadrature():
    rng = np.random.default_rng(1)
    task, features = Task(rng.dirichlet(np.full(4, 0.3), (4, 3))), rng.normal(size=(4, 2))
    shown = task.demonstrate(softmax(2 * task.plan(features @ [0.6, -0.3]).q, axis=1), 3, 8, rng)
    points = np.array(list(product(np.linspace(-0.96, 0.96, 25), repeat=2)))
    policies = [log_softmax(2 * task.plan(features @ point).q, axis=1) for point in points]
    chances = softmax((action_counts(shown) * policies).sum(axis=(1, 2)))
    posterior = bayesian_irl(task, shown, features, rationality=2, sweeps=6000)
    draws, mean = np.concatenate(posterior.weights), chances @ points
    np.testing.assert_allclose(draws.mean(axis=0), mean, atol=0.02)
    np.testing.assert_allclose(draws.var(axis=0), chances @ (points - mean) ** 2, rtol=0.15)
    assert posterior.r_hat < 1.02


def test_random_behaviour_gives_a_flat_reward_and_an_expert_does_not():
    rng = np.random.default_rng(0)
    world = random_world(rng)
    expert, aimless = (world.demonstrate(300, rng, noise=noise) for noise in (0, 1))
    spreads = [max_causal_entropy(world.task, shown).rewards.std() for shown in (expert, aimless)]
    assert spreads[1] < spreads[0] / 4
    assert bayesian_irl(world.task, aimless, sweeps=400, chains=1).rewards.std() < 0.1


@pytest.mark.parametrize("fit", [max_causal_entropy, bayesian_irl])
def test_impossible_demonstrations_are_refused(fit):
    with pytest.raises(ValueError, match="never leads from state 0 to state 3"):
        fit(Task(Gridworld(2).transitions), Episodes.from_pairs([([0, 3], [1, 0])], 4, 5))


def test_every_method_learns_from_enough_demonstrations():
    regrets = compare_methods([1, 128], [0], worlds=3).pivot_table("regret", "method", "episodes")
    assert (regrets[128].drop("Max-margin, sampled") < 0.05).all()
    assert (regrets[128] < regrets[1]).all()


def test_only_hiql_follows_a_changing_goal():
    scores = compare_on_changing_goal(runs=1).set_index("method")
    others = scores.drop(HIQL)
    assert scores.loc[HIQL, "regret"] < 0.1 < 0.3 < others["regret"].min()
    assert scores.loc[HIQL, "predicted"] > others["predicted"].max()
