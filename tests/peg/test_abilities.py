import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import log_softmax, logsumexp, softmax

import latent_intentions as li
from latent_intentions.peg.behaviour import Fitter, normalised_advantages
from latent_intentions.peg.moves import replay
from latent_intentions.peg.posterior import Choices, log_likelihood, newton
from latent_intentions.peg.recovery import ORACLE, OURS, recover, summarise
from latent_intentions.peg.settings import EstimatorSettings

BRIEF = {"rounds": 5, "batch": 64, "hidden": (8,)}


@pytest.fixture(scope="module")
def moves(graded):
    return li.peg.simulate_moves(graded, "4x4", pd.Series({"a": 0.1, "b": 0.5, "c": 2.0}), 8)


def test_the_public_names_load_without_torch():
    script = (
        "import sys, latent_intentions as li\n"
        "li.peg.estimate_abilities, li.peg.simulate_moves, li.peg.solve, li.peg.train_tuples\n"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_the_e_step_agrees_with_brute_force_on_a_grid(square, graded, moves):
    played, grid = replay(moves, square), np.linspace(-6, 4, 501)
    logits = np.exp(grid)[:, None, None] * graded(played.position)
    each = log_softmax(np.where(square.legal(played.position), logits, -np.inf), axis=2)
    each = each[:, np.arange(len(moves)), played.action]
    fits = np.array([each[:, played.person == person].sum(axis=1) for person in range(3)])
    posterior = softmax(fits - (grid + 0.5) ** 2 / (2 * 0.7**2), axis=1)

    choices = Choices.among(played)
    q = choices.legal_values(graded(choices.positions))
    fit, slope, _ = log_likelihood(choices, q, np.full(3, grid[250]))
    assert fit == pytest.approx(fits[:, 250])
    assert slope == pytest.approx(np.gradient(fits, grid, axis=1)[:, 250], abs=0.02)
    mode = newton(choices, q, np.full(3, 5.0), -0.5, 0.7)[0]
    assert mode == pytest.approx(grid[posterior.argmax(axis=1)], abs=0.015)
    oracle = li.peg.abilities_given(graded, moves, square, mean_log_beta=-0.5, sd_log_beta=0.7)
    mean = posterior @ grid
    assert np.log(oracle.beta)[played.participants].tolist() == pytest.approx(mean, abs=0.003)
    errors = oracle.log_error[played.participants].tolist()
    assert errors == pytest.approx(np.sqrt(posterior @ grid**2 - mean**2), 0.02)


def test_the_m_steps_loss_is_the_sum_of_its_three_masked_terms(square, moves):
    played, beta = replay(moves, square), np.array([0.5, 1, 3])
    settings = EstimatorSettings(bellman_weight=0.001, cql_weight=0.1, tau=2)
    fitter, expected = Fitter(played, settings, 0, "cpu"), []
    fitter.values.gain = 5.0
    for row, (position, action) in enumerate(zip(played.position, played.action, strict=True)):
        after = square.play(position, action)
        now, later = fitter.values(np.array([position, after]))
        options, later = now[square.legal(position)], later[square.legal(after)]
        future = 2 * logsumexp(later / 2) if len(later) else 0
        expected.append(
            logsumexp(beta[played.person[row]] * (options - now[action]))
            + 0.001 * (now[action] - square.rewards(after) - 0.99 * future) ** 2
            + 0.1 * (logsumexp(options) - now[action])
        )
    assert fitter.loss(np.arange(len(moves)), beta).item() == pytest.approx(np.mean(expected), 1e-4)


def test_advantages_are_normalised_over_legal_jumps_alone():
    q = torch.tensor([[1.0, 5, -torch.inf], [7, 99, 99]])
    legal = torch.tensor([[True, True, False], [True, False, False]])
    expected = np.array([[-1, 1, 0], [0, 0, 0]])
    assert normalised_advantages(q, legal).numpy() == pytest.approx(expected, abs=1e-5)


def test_planted_abilities_come_back_nearly_as_well_as_with_the_true_q(graded):
    table = summarise(recover(graded, "4x4", {OURS: {}}, [0], people=50, games=25))
    assert table.loc[OURS, "Spearman"] > 0.97
    assert table.loc[OURS, "Log RMSE"] < 1.2 * table.loc["Oracle, recentred", "Log RMSE"]
    assert table.loc[[OURS, ORACLE], "Coverage"].min() > 0.85


def test_equal_people_are_not_told_apart(graded):
    same = li.peg.simulate_moves(graded, "4x4", li.peg.draw_betas(40, sd_log_beta=0), 15)
    fit = li.peg.estimate_abilities(same, "4x4")
    assert ((fit.low < 1) & (fit.high > 1)).mean() >= 0.9
    assert np.log(fit.beta).std() < 0.15


@pytest.mark.parametrize("head", ["q", "advantages"])
def test_the_stated_mean_changes_only_the_unit_and_row_order_nothing(moves, head):
    first = li.peg.estimate_abilities(moves, "4x4", head=head, **BRIEF)
    shuffled = moves.sample(frac=1, random_state=0)
    second = li.peg.estimate_abilities(shuffled, "4x4", mean_log_beta=np.log(4), head=head, **BRIEF)
    assert np.log(first.beta).mean() == pytest.approx(0, abs=1e-9)
    pd.testing.assert_frame_equal(second.table, 4 * first.table, rtol=1e-3)
    assert pickle.loads(pickle.dumps(first)).beta.equals(first.beta)


def test_one_person_alone_cannot_be_placed(moves):
    fit = li.peg.estimate_abilities(moves[moves["participant"] == "c"], "4x4", **BRIEF)
    assert fit.beta["c"] == pytest.approx(1)
    assert fit.high["c"] / fit.low["c"] > 50


def test_the_english_board_gives_betas_and_no_intervals(english):
    weights = np.random.default_rng(0).normal(0, 1, (english.n_holes, english.n_actions))
    log = li.peg.simulate_moves(lambda at: english.observe(at) @ weights, english, [0.1, 2.0], 3)
    fit = li.peg.estimate_abilities(log, "english", **BRIEF)
    assert np.isnan([*fit.low, *fit.high, *fit.log_error, fit.reliability]).all()
    forced = li.peg.estimate_abilities(log, "english", force_intervals=True, **BRIEF)
    assert forced.beta.equals(fit.beta)
    assert ((forced.low < fit.beta) & (fit.beta < forced.high)).all()


@pytest.mark.parametrize(
    "bad", [{"head": "v"}, {"rounds": 0}, {"cql_weight": -1}, {"mean_log_beta": np.nan}]
)
def test_a_bad_setting_is_named(moves, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        li.peg.estimate_abilities(moves, "4x4", **bad)
