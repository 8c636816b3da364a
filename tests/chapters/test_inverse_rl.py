import numpy as np
import pytest

from latent_intentions.publish.definitions import load_definitions

inverse_rl = load_definitions("inverse_rl")


def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("inverse_rl")
    assert results["penalty_threshold"] == pytest.approx(7.03278, abs=5e-6)
    assert results["claim.max_margin.value"] == pytest.approx(1)
    assert results["sampled_regret"] < 0.5
    assert results["best_regret"] < 0.3
    assert results["changing_goal_hiql_regret"] < 0.1 < 0.3 < results["changing_goal_regret"]


def test_the_value_of_the_corner_farthest_from_the_goal():
    world = inverse_rl.corner_world()
    assert world.mdp.solve(world.rewards).v[0] == pytest.approx(3.283437, abs=1e-6)


def test_regret_runs_from_optimal_to_random():
    world = inverse_rl.corner_world()
    assert world.regret(3 * world.rewards + 2) == pytest.approx(0, abs=1e-9)
    assert world.regret(np.zeros(25)) == pytest.approx(1)


def test_every_method_learns_from_enough_demonstrations():
    regrets = inverse_rl.compare_methods([1, 128], [0], worlds=3).pivot_table(
        "regret", "method", "episodes"
    )
    assert (regrets[128].drop("Max-margin, sampled") < 0.05).all()
    assert (regrets[128] < regrets[1]).all()


def test_only_hiql_follows_a_changing_goal():
    scores = inverse_rl.compare_on_changing_goal(runs=1).set_index("method")
    others = scores.drop(inverse_rl.HIQL)
    assert scores.loc[inverse_rl.HIQL, "regret"] < 0.1 < 0.3 < others["regret"].min()
    assert scores.loc[inverse_rl.HIQL, "predicted"] > others["predicted"].max()
