from dataclasses import replace

import numpy as np
import pytest

from latent_intentions.games.play import play_game
from latent_intentions.games.record import Record, observe
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("level_two")
MISMATCHED = np.array([[1, 3], [0.5, 2]])
DEADLOCK = chapter.both_want_lane_one(3, 3)


def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("level_two")
    assert results["solver_error"] < 1e-9 and results["gradient_error"] < 1e-7
    above_chord = 8 / 441 - (2 / 225 + 2 / 81) / 2
    assert results["claim.level_two_not_convex.value"] == pytest.approx(above_chord)
    assert results["level_one_target"] == pytest.approx(2.65, abs=0.01)
    assert results["deadlock_log_evidence"] > np.log(10)
    assert results["false_mismatch_rate"] == 0


def test_the_lane_change_by_hand():
    names = [parameter.name for parameter in chapter.lane_change_game().parameters]
    assert names == ["target of car 1", "target of car 2"]
    assert chapter.separation(chapter.START) == pytest.approx(np.hypot(2.2, 0.1))
    assert chapter.both_want_lane_one(3, 2).tolist() == [[1, 3], [2, 1]]


def test_beliefs_decide_how_the_lane_change_ends():
    play = chapter.drive(chapter.both_want_lane_one([1, 1, 3, 2, 3], [1, 3, 1, 2, 3]), windows=15)
    assert (
        chapter.outcome(play.states).tolist()
        == ["smooth merge"] * 2 + ["unsafe"] + ["deadlock"] * 2
    )
    assert play.solved.all(axis=(1, 2)).tolist() == [True, True, False, True, True]
    np.testing.assert_allclose(play.states[-1, -1, [0, 4]], [1, 3], atol=0.01)

    window, car = np.argwhere(~play.solved[2])[0]
    np.testing.assert_array_equal(
        play.plans[2, window, car, :-3], play.plans[2, window - 1, car, 3:]
    )


def test_the_deadlock_depends_on_which_equilibrium_is_played():
    game = replace(chapter.lane_change_game(), selection="downhill")
    assert (
        chapter.outcome(play_game(game, chapter.START, DEADLOCK, windows=15, replan=3).states)
        == "smooth merge"
    )


def test_the_one_step_loss_lies_above_its_chord():
    record = Record([[1], [np.nan]], [[-1 / 3, np.nan]], replan=1)
    losses = chapter.loss_at(
        chapter.shared_state(1).game, record, [[[1, r], [1, 1]] for r in (3, 5, 7)]
    )
    np.testing.assert_allclose(losses, [2 / 225, 8 / 441, 2 / 81])
    assert losses[1] > (losses[0] + losses[2]) / 2


def test_level_one_error_grows_under_its_bound_while_level_two_stays_at_the_floor():
    losses = chapter.error_growth([0.1, 0.5, 1], draws=2)
    assert losses["noiseless"].is_monotonic_increasing
    assert (losses["noiseless"] < losses["bound"]).all()
    assert (losses["level 2"] < 2 * losses["floor"]).all()
    assert losses["level 1"].iloc[-1] > 20 * losses["floor"].iloc[-1]


def test_a_moving_window_follows_a_change_of_mind():
    game, later = chapter.shared_state().game, np.array([[1, 2], [0.5, 2]])
    play = play_game(game, [1e3], MISMATCHED, windows=4, replan=2, revised={2: later})
    tracked = chapter.track_game(game, observe(play), 2)["estimate"]
    np.testing.assert_allclose(tracked[2], MISMATCHED.ravel(), atol=1e-4)
    np.testing.assert_allclose(tracked[4], later.ravel(), atol=1e-4)


def test_a_moving_window_can_fit_level_one():
    game = chapter.shared_state().game
    play = play_game(game, [1], [[1, 3], [1, 3]], windows=3, replan=2)
    tracked = chapter.track_game(game, observe(play), 2, level=1)
    np.testing.assert_allclose(tracked["estimate"], [1, 3, 1, 3], atol=1e-3)
