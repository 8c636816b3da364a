from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from latent_intentions.irl.exact import solve_cirl
from latent_intentions.irl.game import CooperativeGame, GameTooLargeError
from latent_intentions.publish.definitions import load_definitions

# The chapter's players and plainer solvers check the library's solver, and it checks them.
cirl = load_definitions("cirl")


def random_game(seed, rounds=2, states=2, actions=2, thetas=3):
    rng = np.random.default_rng(seed)
    return CooperativeGame(
        rng.dirichlet(np.ones(states), (states, actions, actions)),
        rng.normal(size=(states, actions, actions, thetas)),
        rng.dirichlet(np.full(thetas, 3)),
        rounds,
        discount=0.9,
        final_rewards=rng.normal(size=(states, thetas)),
    )


def best_pair_of_policies(game):
    """Two rounds, two states, two actions: every policy of the robot against every one of hers."""
    last = game.rewards + game.discount * game.transitions @ game.final_rewards

    def earned(robot, human):
        h, r = human[0], robot[0]
        later = [last[s, human[1 + s], robot[1 + 2 * h + s]] for s in range(2)]
        return game.rewards[0, h, r] + game.discount * game.transitions[0, h, r] @ later

    return max(
        np.max([earned(robot, human) for human in product(range(2), repeat=3)], axis=0) @ game.prior
        for robot in product(range(2), repeat=5)
    )


@pytest.mark.parametrize("seed", range(8))
def test_both_updates_equal_brute_force(seed):
    game = random_game(seed)
    for update in ("malik", "plain"):
        value = solve_cirl(game, update=update).value
        assert value == pytest.approx(best_pair_of_policies(game), abs=1e-9)


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_the_belief_is_sufficient_and_the_plan_earns_its_value(seed, noise):
    game = random_game(seed, rounds=3, thetas=2)
    solution = solve_cirl(game, noise=noise)
    human = cirl.teacher(game, solution.plan, noise)
    values = [
        solve_cirl(game, update="plain", noise=noise).value,
        cirl.search_beliefs(game, noise),
        cirl.play(game, human, solution.plan),
        cirl.play(game, human, cirl.best_reply(game, human)),
    ]
    np.testing.assert_allclose(values, solution.value, rtol=0, atol=1e-9)


def test_the_best_reply_is_the_best_of_all_plans():
    game = random_game(0)
    human, plans = cirl.expert(game, 0.2), cirl.all_plans(game)
    best = max(cirl.play(game, human, plan) for plan in plans)
    assert cirl.play(game, human, cirl.best_reply(game, human)) == pytest.approx(best)
    assert cirl.plan_values(game, plans, 0.2).max() == pytest.approx(
        solve_cirl(game, noise=0.2).value
    )


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: solve_cirl(cirl.Paperclips().as_game(100), update="plain"),
        lambda: solve_cirl(random_game(0, rounds=6, states=4, actions=4, thetas=8)),
        lambda: cirl.search_beliefs(cirl.Paperclips().as_game(100)),
        lambda: cirl.all_plans(random_game(0, rounds=4), limit=1000),
        lambda: cirl.best_reply(random_game(0, rounds=30), cirl.expert(random_game(0))),
        lambda: cirl.cooking_game([(9,) * 9]),
    ],
)
def test_a_game_too_large_is_refused(attempt):
    with pytest.raises(GameTooLargeError):
        attempt()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": np.full((2, 2, 2, 2), 0.4)}, r"transitions\[0, 0, 0\] sums to 0.8"),
        ({"prior": [0.5, 0.2, 0.2]}, "prior sums to 0.9"),
        ({"rewards": np.zeros((2, 2, 2))}, "rewards must"),
        ({"rounds": 0}, "at least one round"),
    ],
)
def test_a_malformed_game_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        replace(random_game(0), **change)


@pytest.mark.parametrize("settings", [{"noise": 1.5}, {"update": "fast"}])
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        solve_cirl(random_game(0), **settings)
