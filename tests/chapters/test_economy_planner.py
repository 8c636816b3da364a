import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

import latent_intentions as li
from latent_intentions.economy.engine import Game
from latent_intentions.publish.definitions import load_definitions

economy = load_definitions("economy")

SMALL = economy.Pool(people=44, committed=4, turns=2, turn_rounds=2, game=Game(7))


@pytest.fixture(scope="module")
def fit():
    types = ["free rider", "conditional cooperator", "cooperator"]
    return li.fit_intentions(
        li.simulate_panel(240, types=types, lengths=[10]), 3, form="features", n_starts=2
    )


def test_seating_by_hand():
    gifts = {"last gift": np.array([0.9, 0.1, 0.5, 0.3, 0.8])}
    pool = economy.Pool(Game(15, group_size=2), people=5, committed=1)
    groups = economy.seat(
        economy.Rule("last gift", "middling"), gifts, pool, np.random.default_rng(0)
    )
    assert groups.tolist() == [2, 1, 0, 1, 2, 0]


def test_rewards_and_welfare_where_everybody_gives_everything():
    pool = economy.Pool(Game(15))
    planning = economy.Planning(economy.Committed(1.0), pool)
    planning.reset(seed=0)
    assert planning.step(0)[1] == pytest.approx(3 * (1.6 - 1.3))
    games = economy.run_planner(
        economy.FixedPlanner(economy.SHUFFLE), economy.Committed(1.0), pool, seeds=[0]
    )
    assert games["welfare"].tolist() == pytest.approx([1.6])


@pytest.mark.parametrize("rule", economy.AWARE_RULES[1:], ids=str)
def test_every_rule_fills_each_group_and_keeps_the_committed_apart(rule):
    rng = np.random.default_rng(0)
    groups = economy.seat(rule, {rule.order: rng.integers(3, size=44)}, SMALL, rng)
    assert np.bincount(groups).tolist() == [4] * 12
    assert len(set(groups[44:])) == 4


def test_the_environment_keeps_gymnasiums_rules(fit):
    check_env(economy.Planning(fit, SMALL, fit.model, aware=True), skip_render_check=True)


def test_rewards_add_up_to_welfare(fit):
    planning = economy.Planning(fit, SMALL)
    planning.reset(seed=0)
    steps = [planning.step(3), planning.step(1)]
    total = sum(step[1] for step in steps) + planning.game.earnings[0].mean() + 6 * 1.3
    assert [step[2] for step in steps] == [False, True]
    assert total / 7 == pytest.approx(steps[1][4]["welfare"])


def test_the_control_variate_keeps_the_mean_and_loses_noise(fit):
    def returns(control_variate):
        planning = economy.Planning(fit, SMALL, fit.model, control_variate=control_variate)
        for seed in range(40):
            planning.reset(seed=seed)
            yield planning.step(3)[1] + planning.step(3)[1]

    raw, steady = np.array(list(returns(False))), np.array(list(returns(True)))
    assert steady.std() < 0.7 * raw.std()
    assert abs((raw - steady).mean()) < 3 * (raw - steady).std() / 40**0.5


def test_seating_moves_money_but_makes_none_among_people_who_never_respond():
    stubborn = economy.MixedPopulation([economy.Committed(0.0), economy.Committed(1.0)], [0, 1])
    sorting, chance = (
        economy.run_planner(economy.FixedPlanner(rule), stubborn, SMALL, [0]).iloc[0]
        for rule in (economy.SORTING_RULES[2], economy.SHUFFLE)
    )
    assert sorting["welfare"] == pytest.approx(chance["welfare"]) == 1 + 0.6 * 26 / 48
    assert sorting["afterwards"] == 0.5
    assert sorting["worst_off"] != chance["worst_off"]


def test_nobody_moves_once_the_planner_has_left():
    game = economy.PlannedGame(
        economy.MixedPopulation([economy.Committed(0.0), economy.Committed(1.0)], [0, 1]),
        SMALL,
        None,
        0,
    )
    game.take_turn(economy.KEEP)
    game.take_turn(economy.SHUFFLE)
    moved = np.diff(game.earnings, axis=0).any(axis=1)
    assert moved.tolist() == [False, False, True, True, False, False]


def test_the_planners_model_sees_who_responds(fit):
    information = economy.PlannerInformation(economy.Pool(Game(15), 4, 0), fit.model)
    for before, others in (0.5, 0.8), (0.8, 0.2), (0.2, 0.5):
        information.update(np.array([0, 1, before, before]), np.full(4, others))
    response = information.scores["response"]
    assert response[2] > 0.3 > 0.15 > max(response[:2])


def test_a_planner_learns_to_keep_matchers_from_free_riders():
    panel = li.simulate_panel(160, types=["free rider", "conditional cooperator"], lengths=[7])
    fit = li.fit_intentions(panel, 2, form="features", n_starts=2)
    pool = economy.Pool(people=200, committed=0, turns=1, turn_rounds=2, game=Game(5))
    learned = economy.learn_planner(fit, pool, aware=True, games=60)
    ours, sorting, chance = (
        economy.run_planner(planner, fit, pool, range(8))["welfare"].mean()
        for planner in (
            learned,
            economy.FixedPlanner(economy.SORTING_RULES[0]),
            economy.FixedPlanner(economy.SHUFFLE),
        )
    )
    assert ours - chance > 0.75 * (sorting - chance) > 0


def test_the_interval_does_not_shrink_with_the_number_of_refits():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(400), range(4)], names=["refit", "seed"])
    base = pd.DataFrame({"planner": "a", "welfare": rng.normal(size=1600)}, index)
    lead = 1 + rng.normal(0, 0.1, 400).repeat(4) + rng.normal(0, 0.2, 1600)
    games = pd.concat([base, base.assign(planner="b", welfare=base["welfare"] + lead)])
    found = economy.mean_outcome(games.reset_index(), "b", over="a")
    assert (found.low, found.high) == pytest.approx((0.8, 1.2), abs=0.04)


@pytest.mark.parametrize(
    "options", [{"people": 401}, {"people": 4, "committed": 4}, {"turns": 5}, {"turns": 0}]
)
def test_an_impossible_pool_is_refused(options):
    with pytest.raises(ValueError, match=r"group|turn"):
        economy.Pool(Game(15), **options)


def test_bad_use_of_the_environment_is_explained():
    with pytest.raises(ValueError, match="need a model"):
        economy.Planning(economy.Committed(1.0), SMALL, aware=True)
    planning = economy.Planning(economy.Committed(1.0), SMALL)
    planning.reset(seed=0)
    with pytest.raises(ValueError, match="Actions run"):
        planning.step(-1)
