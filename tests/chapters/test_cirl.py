from fractions import Fraction
from itertools import accumulate, product

import numpy as np
import pytest
from scipy.special import softmax

from latent_intentions.irl.exact import solve_cirl
from latent_intentions.publish.definitions import load_definitions

cirl = load_definitions("cirl")


def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("cirl")
    assert results["paperclip_expert_value"] == 69
    assert results["paperclip_value"] == pytest.approx(6373 / 92)
    assert results["claim.malik_update.verdict"] == "holds"
    assert results["cooking_success"] == pytest.approx(1)
    assert results["cooking_expert_success"] == pytest.approx(7 / 16)
    assert results["cooking_other_code_success"] < 0.75
    assert results["regret_cut_3_features"] > 0
    assert results["regret_cut_10_features"] > 0


def test_the_paperclip_teacher_departs_from_the_expert():
    game = cirl.Paperclips()
    replies = game.robot_response(game.expert())
    taught = game.human_response(replies)
    assert game.expert()[1, 1] == (Fraction(1, 2), Fraction(1, 2))
    assert taught[1, 1] == (Fraction(41, 92), Fraction(51, 92))
    assert game.value(game.expert(), replies) == 69
    assert game.value(taught, replies) == game.optimum() == Fraction(6373, 92)
    assert solve_cirl(game.as_game(92)).value == pytest.approx(6373 / 92, abs=1e-9)


def test_without_a_bundle_worth_asking_for_the_expert_is_optimal():
    game = cirl.Paperclips(robot=((0, 90), (45, 45), (90, 0)))
    assert game.optimum() == game.value(game.expert(), game.robot_response(game.expert()))


@pytest.mark.parametrize(
    ("recipes", "untaught"), [(cirl.RECIPES, 7 / 16), ([(1, 2, 0), (1, 1, 2)], 5 / 12)]
)
def test_cooking(recipes, untaught):
    game = cirl.cooking_game(recipes)
    assert solve_cirl(game).value == pytest.approx(1)
    assert cirl.play(
        game, cirl.expert(game), cirl.best_reply(game, cirl.expert(game))
    ) == pytest.approx(untaught)


def test_no_pairing_beats_the_optimum_and_noise_erodes_it():
    worth = cirl.worth_of_teaching(cirl.cooking_game(), [0, 0.5])
    others = worth.drop(columns=["teacher", "codes"]).max(axis=1)
    assert (others < worth["teacher"]).all()
    assert worth.loc[0.5, "teacher"] < worth.loc[0, "teacher"]


def test_two_recipes_by_hand():
    assert cirl.cooking_game([(1, 0), (0, 1)]).transitions.shape == (5, 3, 3, 5)
    game = cirl.cooking_game([(1, 2, 0), (1, 1, 2)])
    assert (game.n_rules * game.n_robot, cirl.search_beliefs(game)) == (64, 1)


@pytest.fixture(scope="module")
def layout():
    return cirl.random_layout(2, seed=0, size=5, steps=3)


@pytest.fixture(scope="module")
def paths(layout):
    successors = layout.grid.successors
    walks = product(range(5), repeat=3)
    return np.array(
        [list(accumulate(w, lambda s, a: successors[s, a], initial=layout.start)) for w in walks]
    )


@pytest.mark.parametrize("eta", [0, 0.5])
def test_the_demonstration_is_the_best_of_all_paths(layout, paths, eta):
    thetas = layout.draw_thetas(10, np.random.default_rng(0))
    counts = layout.features[paths[:, 1:]].sum(axis=1)
    for theta, path in zip(thetas, cirl.demonstrate(layout, thetas, [eta]), strict=True):
        typical = softmax(counts @ theta) @ counts
        scores = counts @ theta - eta * ((counts - typical) ** 2).sum(axis=1)
        assert scores[(paths == path).all(axis=1)][0] == pytest.approx(scores.max())


def test_the_posterior_mean_matches_a_sum_over_all_paths(layout, paths):
    points = np.array(list(product(np.linspace(-0.99, 0.99, 100), repeat=2)))
    likelihood = softmax(points @ layout.features[paths[:, 1:]].sum(axis=1).T, axis=1)
    expected = likelihood.T @ points / likelihood.sum(axis=0)[:, None]
    np.testing.assert_allclose(cirl.posterior_mean(layout, paths), expected, atol=1e-3)


def test_no_plan_beats_that_for_the_mean(layout):
    belief = layout.draw_thetas(30, np.random.default_rng(1)) + np.array([0.3, -0.2])
    values = [
        cirl.deployed_value(layout, belief, np.tile(estimate, (30, 1))).mean()
        for estimate in [belief.mean(axis=0), *belief]
    ]
    assert values[0] == pytest.approx(max(values))
    assert values[0] > min(values)


def test_eta_is_chosen_on_the_tuning_draws_and_scored_on_the_others():
    study = cirl.teaching_study(3, layouts=3, draws=30)
    best = study.loc[study.groupby("layout")["tuning"].idxmin()]
    assert cirl.paired_regrets(study)["teacher"].tolist() == best["test"].tolist()
    assert (study["tuning"] != study["test"]).all()
    assert cirl.regret_cut(study).value > 0
    assert cirl.regret_cut(study.assign(test=1.0)).value == 0


def test_a_grid_with_too_many_paths_is_refused():
    with pytest.raises(ValueError, match="fewer steps"):
        cirl.demonstrate(cirl.random_layout(2, seed=0, steps=10), np.ones((1, 2)), [0])
