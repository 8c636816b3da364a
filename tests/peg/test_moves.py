import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from latent_intentions.peg.moves import replay
from latent_intentions.peg.participants import draw_betas, play_again, simulate_moves


@pytest.fixture
def log():
    rows = [["b", 1, 1, 3, 1], ["b", 1, 2, 10, 2], ["a", 1, 1, 6, 4], ["a", 1, 2, 13, 5]]
    return pd.DataFrame(rows, [10, 11, 12, 13], ["participant", "game", "step", "source", "target"])


def test_positions_are_replayed_from_the_first_moves_target(log):
    played = replay(log, "4x4")
    empty = [[hole for hole in range(16) if not p >> hole & 1] for p in played.position]
    by_person = pd.Series(empty).groupby(played.participants[played.person]).agg(list)
    assert by_person.to_dict() == {"a": [[4], [5, 6]], "b": [[1], [2, 3]]}


@pytest.mark.parametrize(
    "resave",
    [
        lambda log: log.iloc[::-1],
        lambda log: log.astype(str),
        lambda log: log.rename(columns=lambda name: f" {name.title()}"),
        lambda log: log.reindex([10, 11, 99, 12, 13]),
        lambda log: log.assign(step=log["step"] - 1, note="extra"),
    ],
)
def test_a_log_saved_another_way_gives_the_same_decisions(log, resave):
    assert replay(resave(log), "4x4").position.tolist() == replay(log, "4x4").position.tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": 2, "target": 0}, "hole 2 has no peg to move"),
        ({"source": 1, "target": 3}, "hole 2 has no peg to jump over"),
        ({"source": 4, "target": 6}, "hole 6 is full"),
        ({"source": 3, "target": 5}, "no jump from 3 to 5"),
        ({"source": 99}, "no jump from 99"),
        ({"source": -6}, "no jump from -6"),
        ({"step": 3}, "step 2 should come here"),
        ({"step": 1}, "step 2 should come here"),
        ({"target": None}, "target is missing"),
        ({"target": "c3"}, "target is 'c3'"),
        ({"target": 2.5}, "whole number"),
    ],
)
def test_a_bad_move_is_an_error_that_names_its_row(log, change, message):
    log = log.astype(object)
    log.loc[11, list(change)] = list(change.values())
    with pytest.raises(ValueError, match=rf"^Row 11 \(participant b, game 1.*{message}"):
        replay(log, "4x4")


def test_a_table_that_is_no_log_is_refused(log):
    cases = (log.drop(columns="game"), "'game'"), (log[:0], "no rows"), ("a.csv", "read_csv")
    for table, message in cases:
        with pytest.raises(ValueError, match=message):
            replay(table, "4x4")


def test_people_choose_by_the_masked_softmax(square, graded):
    played = replay(simulate_moves(graded, square, [0.3], 8000), square)
    for start in square.start(square.start_holes):
        legal, chosen = square.legal(start), played.action[played.position == start]
        shares = np.bincount(chosen, minlength=32)[legal] / len(chosen)
        assert shares == pytest.approx(softmax(0.3 * graded(start[None])[0, legal]), abs=0.05)


def test_beta_zero_wins_as_often_as_the_solver_says_random_play_does(square, optimal):
    moves = simulate_moves(optimal, square, [0.0], 10_000)
    assert (moves["step"] == 14).sum() / 10_000 == pytest.approx(0.0389759, abs=0.006)


def test_betas_are_lognormal():
    z = np.log(draw_betas(5000, mean_log_beta=-0.5, sd_log_beta=2))
    assert (z.mean(), z.std()) == pytest.approx((-0.5, 2), abs=0.1)


def test_a_replicate_keeps_the_starts_and_cuts_unfinished_games(log, graded):
    played = replay(log, "4x4")
    again = play_again(played, graded, np.ones(2), np.random.default_rng(0))
    assert again.person.tolist() == [0, 0, 1, 1]
    assert (again.position[again.opens] == played.position[played.opens]).all()
