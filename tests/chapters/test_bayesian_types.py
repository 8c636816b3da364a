import pytest

from latent_intentions.baselines.bayesian.fit import fit_best_mode
from latent_intentions.baselines.bayesian.model import planted_types
from latent_intentions.economy.engine import play
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("bayesian_types")


def test_a_true_model_passes_its_checks_and_its_interval_holds_the_confused_share():
    planted = play(planted_types(), 400)
    fit = fit_best_mode(planted, 3)
    checks = chapter.predictive_checks(planted, fit, 30)
    replicated = checks.loc[["posterior"]].mean().to_numpy()
    assert replicated == pytest.approx(checks.loc["observed"], abs=0.02)
    share = chapter.confused_share(planted, fit, 30)
    assert share.low < (planted["true_type"] == 2).mean() < share.high


def test_a_small_sample_with_nobody_confused_leaves_room_for_some():
    panel = play(planted_types((0, 1, 0)), 24)
    share = chapter.confused_share(panel, fit_best_mode(panel, 1), 30)
    assert share.value == 0
    assert share.high > 0.24


def test_planted_types_come_back_from_chains_that_pass(run_chapter):
    results = run_chapter("bayesian_types")
    assert results["planted_recovered"] > 0.85
    assert results["n_types"] == 2
    assert results["r_hat"] <= 1.01
    assert results["bulk_ess"] >= 400
    assert (
        results["claim.confused.low"] < results["confused_share"] < results["claim.confused.high"]
    )
