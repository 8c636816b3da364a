import re
from dataclasses import replace

import numpy as np
import pytest

from latent_intentions.games.inverse import fit_game
from latent_intentions.games.misfit import Misfit
from latent_intentions.games.mismatch import compare_levels
from latent_intentions.games.play import play_game
from latent_intentions.games.record import Record, observe
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("level_two")
MISMATCHED = np.array([[1, 3], [0.5, 2]])
DEADLOCK = chapter.both_want_lane_one(3, 3)


def test_the_api_pages_example_recovers_its_beliefs(root):
    section = (root / "book" / "guide" / "api.md").read_text().partition("## Dynamic games")[2]
    example = {}
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], example)
    np.testing.assert_allclose(example["fit"].beliefs, example["beliefs"], atol=1e-4)


def test_each_player_carries_out_their_part_of_their_own_game():
    game = chapter.shared_state(horizon=1).game
    play = play_game(game, [1], MISMATCHED)
    np.testing.assert_allclose(play.controls, [[-1 / 5, -2 / 3.5]])
    np.testing.assert_allclose(observe(play, controls=[0]).controls, [[-1 / 5, np.nan]])


def test_one_step_lets_level_one_fit_and_be_wrong_and_leaves_level_two_unidentified():
    game = chapter.shared_state(1).game
    record = observe(play_game(game, [1], [[1, 3], [3, 1]]))
    np.testing.assert_allclose(fit_game(game, record, 1, starts=2).beliefs, 1 / 3, atol=1e-6)
    assert len(fit_game(game, record, 2, starts=2).unidentified) == 4


def test_five_steps_identify_level_two_and_refute_level_one():
    game = chapter.shared_state().game
    record = observe(play_game(game, [1], MISMATCHED))
    one, two = (fit_game(game, record, level, starts=3) for level in (1, 2))
    np.testing.assert_allclose(one.beliefs[0], [0.750318, 2.351069], atol=1e-4)
    assert one.loss == pytest.approx(4.05665e-4, rel=1e-5)
    np.testing.assert_allclose(two.beliefs, MISMATCHED, atol=1e-6)
    assert two.converged and two.unidentified == []


def test_level_two_recovers_the_deadlock_and_level_one_blames_the_wrong_target():
    game, record = chapter.lane_change_game(), observe(chapter.drive(DEADLOCK))
    np.testing.assert_allclose(fit_game(game, record).beliefs, DEADLOCK, atol=1e-4)
    one = fit_game(game, record, 1, starts=3)
    np.testing.assert_allclose([*one.beliefs[0], one.loss], [1.29, 2.65, 0.87], atol=0.01)


def test_beliefs_of_cars_that_never_meet_are_unidentified():
    apart = chapter.START + np.eye(8)[5] * 30
    play = play_game(chapter.lane_change_game(), apart, DEADLOCK, windows=2, replan=3)
    fit = fit_game(chapter.lane_change_game(), observe(play, control_noise=0.05), starts=2)
    assert fit.table["identified"].tolist() == [True, False, False, True]
    assert np.isinf(fit.table["standard_error"].iloc[1:3]).all()
    assert fit.singular_values[2] < 1e-6


def test_the_jacobian_of_a_whole_drive_matches_finite_differences():
    play = chapter.drive(chapter.both_want_lane_one(1.5, 1.2), 3)
    record = observe(play, state_noise=0.1, control_noise=0.3, states=[0, 5], controls=[2])
    misfit, point = Misfit(chapter.lane_change_game(), record), np.r_[chapter.START, 1, 1.5, 1.2, 1]
    moved = point + 1e-5 * np.array([np.eye(12), -np.eye(12)])
    up, down = misfit(moved[..., 8:].reshape(2, 12, 2, 2), moved[..., :8]).values
    jacobian = misfit(point[8:].reshape(2, 2), chapter.START, gradients=True).jacobian
    np.testing.assert_allclose(jacobian.T, (up - down) / 2e-5, atol=1e-4)


def test_a_partly_seen_path_gives_back_the_beliefs_and_the_hidden_speeds():
    truth = chapter.both_want_lane_one(1.5, 1.2)
    record = observe(chapter.drive(truth, 4), states=[0, 1, 4, 5], controls=[])
    fit = fit_game(chapter.lane_change_game(), record)
    np.testing.assert_allclose(fit.first_state, chapter.START, atol=1e-4)
    np.testing.assert_allclose(fit.beliefs, truth, atol=1e-3)


def test_an_unseen_player_is_unidentified():
    game = chapter.shared_state().game
    fit = fit_game(game, observe(play_game(game, [1], MISMATCHED), controls=[0]), starts=2)
    assert fit.table["identified"].tolist() == [True, True, False, False]


def test_a_fit_ignores_the_windows_that_are_held_out():
    game = chapter.shared_state().game
    record = observe(play_game(game, [1], MISMATCHED, windows=2, replan=3))
    spoilt = replace(record, controls=record.controls + (np.arange(6) >= 3)[:, None])
    fit = fit_game(game, spoilt, windows=[0], starts=2)
    np.testing.assert_allclose(fit.beliefs, MISMATCHED, atol=1e-5)


def test_a_mismatch_is_claimed_for_the_deadlock_and_not_for_correct_beliefs():
    record = observe(chapter.drive(DEADLOCK), control_noise=0.1)
    assert compare_levels(chapter.lane_change_game(), record).mismatch
    assert not chapter.mismatch_claims(draws=3).any()
    assert not chapter.mismatch_claims(draws=1, noise=0).any()


def test_a_mismatch_is_claimed_without_noise_too():
    game = chapter.shared_state().game
    play = play_game(game, [1], MISMATCHED, windows=2, replan=3)
    assert compare_levels(game, observe(play)).mismatch


def test_bad_records_name_their_cause():
    game, blank = chapter.shared_state().game, np.full((2, 2), np.nan)
    for problem, attempt in [
        ("start first", lambda: Record(np.ones((2, 1)), blank, 1)),
        ("fill windows", lambda: Record(np.ones((3, 1)), blank, 3)),
        ("columns", lambda: fit_game(game, Record(np.ones((3, 2)), blank, 1))),
        ("Nothing was seen", lambda: fit_game(game, Record([[1], [np.nan], [np.nan]], blank, 2))),
        ("level", lambda: fit_game(game, Record(np.ones((3, 1)), blank, 1), 3)),
        ("2 windows", lambda: compare_levels(game, Record(np.ones((3, 1)), blank, 2))),
    ]:
        with pytest.raises(ValueError, match=problem):
            attempt()
