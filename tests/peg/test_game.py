import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from latent_intentions.peg.board import get_board
from latent_intentions.peg.environment import PegSolitaire
from latent_intentions.peg.solver import optimal_values, solve


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(["4x4", "english"]), st.integers(0, 2**33 - 1))
def test_bitboards_agree_with_moving_pegs_on_a_grid(name, bits):
    board = get_board(name)
    position = bits % 2**board.n_holes
    pegs = {cell for hole, cell in enumerate(board.cells) if position >> hole & 1}
    expected = {
        frozenset(pegs - {(r, c), (r + dr, c + dc)} | {(r + 2 * dr, c + 2 * dc)})
        for r, c in pegs
        for dr, dc in ((0, 1), (1, 0), (0, -1), (-1, 0))
        if (r + dr, c + dc) in pegs and (r + 2 * dr, c + 2 * dc) in set(board.cells) - pegs
    }
    after = board.observe(board.play(position, np.flatnonzero(board.legal(position))))
    assert {frozenset(board.cells[h] for h in np.flatnonzero(row)) for row in after} == expected


def test_the_eight_symmetries_differ_and_map_jumps_to_jumps(english):
    assert len(np.unique(english.symmetries, axis=0)) == 8
    for symmetry in english.symmetries:
        assert sorted(symmetry[english.jumps].tolist()) == sorted(english.jumps.tolist())


def test_one_peg_wins_the_english_board_only_in_the_centre(english):
    assert english.rewards([1 << 16, 1 << 1, 0b101, 0b011]).tolist() == [99, -1, -6, -1]


@pytest.mark.parametrize(
    ("hole", "counts", "random_win"),
    [
        (0, (1687, 0, 0, 530_288, 2), 0),
        (1, (1871, 945, 210_422, 911_969, 1), 0.0389759),
        (5, (2115, 0, 0, 1_814_366, 2), 0),
    ],
)
def test_the_solver_counts_the_small_board(hole, counts, random_win):
    s = solve("4x4", hole)
    assert (s.n_reachable, s.n_winnable, s.solutions, s.games, s.fewest_pegs) == counts
    assert s.can_win(s.reachable[0]).tolist() == [random_win > 0]
    assert s.random_win == pytest.approx(random_win, abs=1e-7)


def test_symmetry_merges_positions_and_changes_no_total(square):
    whole = solve(square, square.start_holes)
    folded = solve(square, square.start_holes, up_to_symmetry=True)
    assert (whole.n_reachable, whole.n_winnable) == (9336, 4772)
    assert (folded.solutions, folded.games) == (8 * 210_422, 8 * 911_969)
    assert folded.random_pegs == pytest.approx(whole.random_pegs)
    for all_of_them, least in zip(whole.winnable, folded.winnable, strict=True):
        assert np.unique(square.canonical(all_of_them)).tolist() == least.tolist()


def test_optimal_values_match_the_check_values_and_the_winnable_set(square, optimal):
    everywhere = optimal_values(square, range(16))(square.start([1, 0, 5])).max(axis=1)
    assert everywhere == pytest.approx([74.626684, -16.679822, -16.679822])
    assert np.isfinite(optimal.q).sum() == 31_896
    winning = (optimal.q.max(axis=1) > 0) | square.won(optimal.positions)
    assert (winning == solve(square, square.start_holes).can_win(optimal.positions)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: get_board("french"), "no board 'french'"),
        (lambda: solve("english", 16), "up_to_symmetry"),
        (lambda: optimal_values()(get_board("4x4").start([0])), "only positions that can arise"),
        (lambda: PegSolitaire().reset(options={"hole": -1}), "0 to 15"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["4x4", "english"])
def test_the_environment_passes_gymnasiums_checker(name):
    check_env(PegSolitaire(name), skip_render_check=True)


def test_optimal_play_earns_the_win_less_its_jumps(optimal):
    game, rewards, over = PegSolitaire(), [], False
    game.reset(seed=0)
    while not over:
        _, reward, over, _, info = game.step(optimal(np.array([game.position])).argmax())
        rewards.append(reward)
    assert rewards == [-1] * 13 + [99]
    assert info["is_success"]


def test_an_illegal_jump_forfeits_the_game():
    game = PegSolitaire()
    before, _ = game.reset(seed=0)
    after, reward, over, _, info = game.step(np.argmin(game.action_masks()))
    assert (after == before).all()
    assert (reward, over, info["illegal"], info["is_success"]) == (-71, True, True, False)
