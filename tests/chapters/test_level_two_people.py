import numpy as np
import pandas as pd
import pytest
from scipy.stats import truncnorm
from sklearn.metrics import roc_auc_score

from latent_intentions.games.equilibrium import solve_game
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("level_two_people")


@pytest.fixture(scope="module")
def account():
    return chapter.fit_account(chapter.simulate_believers(20, rounds=8, seed=1)[0])


@pytest.fixture(scope="module")
def world():
    return chapter.simulate_believers(40, rounds=8)


def belief_gain(panel, account):
    errors = chapter.belief_errors(panel, {"ours": account.infer(panel)})
    return chapter.error_table(errors, panel["unit"], chapter.LAST_MEAN).loc["ours", "gain"]


def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("level_two_people")
    assert results["people"] == 24
    # The people who stand in for the studies are the planted ones of level 2.
    assert results["belief_gain"] == results["planted_gain_level_two"]
    assert results["planted_gain_level_two"] > results["planted_gain_level_one"]
    assert results["claim.level_two_reads_beliefs.simulated"]


def test_a_matcher_follows_someone_who_gives_half():
    found = solve_game(chapter.public_goods_game(2), [], [0, 0.9, 0.5, 0])
    np.testing.assert_allclose(found.controls, [[0.45, 0.5]], atol=1e-6)


def test_planted_beliefs_and_preferences_come_back(account, world):
    panel, tables = world
    assert account.settings["learning rate"] == pytest.approx(0.3, abs=0.15)
    assert belief_gain(panel, account).low > 0
    guesses = chapter.guessed_tables(panel, {"ours": account.infer(panel)})
    errors = chapter.table_errors(guesses, tables).mean()
    assert errors["ours"] < 0.8 * errors[chapter.OWN_MEAN]


def test_nothing_is_gained_where_people_just_repeat_the_last_mean(account, world):
    panel = world[0].assign(belief=world[0].groupby("participant")["others_share"].shift())
    assert belief_gain(panel, account).high < 0


@pytest.mark.parametrize("level", [1, 2])
def test_forecasts_use_neither_the_present_round_nor_stated_beliefs(account, world, level):
    panel = world[0].query("round <= 4")
    account = account if level == 2 else chapter.fit_account(panel.iloc[:128], 1)
    assert len(account.settings) == {1: 6, 2: 11}[level]
    late, chances = panel["round"] == 4, 0
    changed = panel.drop(columns="belief").sample(frac=1, random_state=0)
    before = account.infer(panel).decisions
    for share in (0, 0.2, 0.5, 0.8, 1):
        changed.loc[late, ["share", "others_share"]] = share
        after = account.infer(changed).decisions.loc[panel.index]
        np.testing.assert_allclose(after["belief"], before["belief"], atol=1e-7)
        np.testing.assert_allclose(after[~late], before[~late], atol=1e-5)
        chances += np.exp(after.loc[late, "log_score"])
    # A forecast that saw the choice would give the five levels more than 1 between them.
    np.testing.assert_allclose(chances, 1, atol=0.01)


def test_held_out_inference_follows_the_given_rows():
    panel, tables = chapter.simulate_believers(4, rounds=3)
    assert (len(panel), len(tables)) == (48, 16)
    shuffled = panel.sample(frac=1, random_state=0)
    straight, mixed = (chapter.infer_held_out(rows, 1)[0] for rows in (panel, shuffled))
    pd.testing.assert_frame_equal(mixed.decisions.sort_index(), straight.decisions, atol=1e-4)
    assert mixed.people.index.tolist() == tables.index.tolist()


def test_the_baselines_by_hand():
    panel = pd.DataFrame(
        {"participant": "a", "round": [3, 1, 2], "share": 0, "others_share": [0, 0.9, 0.3]}
    )
    guesses = chapter.belief_guesses(panel, {})
    np.testing.assert_allclose(guesses, [[0.3, 0.5], [np.nan, np.nan], [0.9, 0.9]])


def test_the_ranking_chance_is_the_area_under_the_curve():
    rng = np.random.default_rng(0)
    flags = pd.Series(rng.random(60) < 0.4)
    scores = pd.DataFrame({"score": rng.integers(4, size=60) + flags})
    chance = chapter.ranking_table(scores, flags, pd.Series(np.arange(60) // 3), "score")["chance"]
    assert chance["score"].value == pytest.approx(roc_auc_score(flags, scores["score"]))


def test_a_perfect_ranking_gains_a_half_on_a_blind_one():
    scores = pd.DataFrame({"blind": [0, 0, 0, 0], "sharp": [1, 0, 1, 0]})
    flags, units = pd.Series([True, False, True, False]), pd.Series(list("aabb"))
    assert chapter.ranking_table(scores, flags, units, "blind").loc["sharp", "gain"].value == 0.5


def test_truncated_moments_match_scipy_and_survive_absurd_choices():
    lower, upper = np.array([-np.inf, -0.2, 6]), np.array([-1, 0.1, np.inf])
    _, mean, shrink = chapter.truncated_normal(lower, upper)
    np.testing.assert_allclose([mean, 1 - shrink], truncnorm.stats(lower, upper), atol=1e-9)
    assert np.isfinite(chapter.truncated_normal(np.array([90, -np.inf]), np.array([91, -90]))).all()


def test_incomplete_groups_are_refused(world):
    with pytest.raises(ValueError, match="complete groups"):
        chapter.fit_account(world[0].iloc[1:])
