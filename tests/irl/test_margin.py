import numpy as np
import pytest

from latent_intentions.core.episodes import Episodes
from latent_intentions.irl.margin import (
    UNSEEN,
    max_margin,
    max_margin_features,
    optimality_constraints,
    penalty_threshold,
)
from latent_intentions.irl.problem import MDP, check_demonstrations
from latent_intentions.irl.sampled import max_margin_sampled
from latent_intentions.publish.definitions import load_definitions

corner_world = load_definitions("inverse_rl").corner_world
STAY_OR_SWITCH = MDP(np.eye(2)[[[0, 1], [1, 0]]], 0.5)


def test_the_constraints_hold_for_exactly_the_rewards_that_make_the_policy_optimal():
    rng = np.random.default_rng(0)
    mdp = MDP(rng.dirichlet(np.full(3, 0.3), (3, 2)))
    policy = mdp.solve([1, 0, -1]).policy.argmax(axis=1)
    rewards = rng.normal(size=(200, 3))
    inside = (optimality_constraints(mdp, policy) @ rewards.T >= 0).all(axis=(0, 1))
    optimal = [(mdp.solve(r).policy.argmax(axis=1) == policy).all() for r in rewards]
    assert inside.tolist() == optimal
    assert 0 < inside.sum() < 200


@pytest.mark.parametrize(("discount", "expected"), [(0.9, 7.03278), (0.5, 2.77322)])
def test_the_reward_vanishes_at_the_threshold_and_is_the_goal_just_below_it(discount, expected):
    world = corner_world(discount=discount)
    threshold = penalty_threshold(world.mdp, world.actions)
    assert threshold == pytest.approx(expected, abs=5e-6)
    assert not max_margin(world.mdp, world.actions, 1.001 * threshold).rewards.any()
    np.testing.assert_allclose(max_margin(world.mdp, world.actions).rewards, world.rewards)


@pytest.mark.parametrize(("penalty", "objective"), [(0, 23.03402), (1.05, 9.48944)])
def test_objectives_on_the_grid(penalty, objective):
    world = corner_world()
    fit = max_margin(world.mdp, world.actions, penalty)
    assert fit.objective == pytest.approx(objective, abs=5e-6)
    assert (optimality_constraints(world.mdp, world.actions) @ fit.rewards).min() > -1e-7


def test_a_policy_that_no_reward_favours_gets_none():
    assert not max_margin(STAY_OR_SWITCH, [1, 1], penalty=0.1).rewards.any()


def test_known_rewards_are_kept_or_make_the_programme_infeasible():
    assert max_margin(STAY_OR_SWITCH, [1, 0], 0, known={0: -0.5}).rewards.tolist() == [-0.5, 1]
    with pytest.raises(ValueError, match="infeasible"):
        max_margin(STAY_OR_SWITCH, [1, 0], known={0: 1, 1: -1})


def test_a_violated_margin_counts_double():
    forced = max_margin_features(STAY_OR_SWITCH, [1, 1], [[0], [1]])
    assert forced.objective == pytest.approx(0)
    assert forced.weights == pytest.approx([0])


def test_features_and_samples_each_recover_a_near_optimal_policy():
    world, rng = corner_world(9, patch=2), np.random.default_rng(0)
    features = world.grid.radial_features(world.grid.cells[::4], width=1.5)
    states = rng.choice(81, 40, replace=False)
    from_policy = max_margin_features(world.mdp, world.actions, features, states=states)
    from_samples = max_margin_sampled(world.mdp, world.demonstrate(200, rng, length=30), features)
    assert world.regret(from_policy.rewards) < 0.1
    assert world.regret(from_samples[-1].rewards) < 0.1


@pytest.mark.parametrize("policy", [[0], [0, 2], [0.0, 1.0], [UNSEEN, UNSEEN]])
def test_bad_policies_are_refused(policy):
    with pytest.raises(ValueError, match=r"policy must|Nothing can be learnt"):
        max_margin(STAY_OR_SWITCH, policy)


@pytest.mark.parametrize(
    ("row", "fault"),
    [([0.5, 0.4], "sums to 0.9"), ([1, 1], "sums to 2"), ([2, -1], "neg"), ([np.nan, 1], "nan")],
)
def test_a_row_that_is_no_distribution_is_named(row, fault):
    transitions = STAY_OR_SWITCH.transitions.copy()
    transitions[1, 0] = row
    with pytest.raises(ValueError, match=rf"transitions\[1, 0\].*{fault}"):
        MDP(transitions)


def test_a_jump_between_episodes_is_possible_but_not_one_within():
    apart = Episodes.from_pairs([([0], [0]), ([1], [0])], 2, 2)
    check_demonstrations(STAY_OR_SWITCH, apart)
    within = Episodes.from_pairs([([0], [0]), ([1, 1, 0], [0, 0, 0])], 2, 2)
    with pytest.raises(ValueError, match="Episode 1 is impossible at step 1"):
        max_margin_sampled(STAY_OR_SWITCH, within)
