import numpy as np
import pytest

import latent_intentions as li
from latent_intentions.baselines.classo.groups import Regression, classify
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("classo")


def test_bordts_groups_are_reproduced(studies_folder):
    panel, tables = li.load_studies(studies_folder), li.load_strategy_tables(studies_folder)
    fit = chapter.fit_bordt(panel, tables)
    ours = chapter.bordt_table(fit).xs("Ours", level="Source").to_numpy()
    assert ours == pytest.approx(np.array([[90, 1.041, 0.004], [50, 0.070, 0.118]]), abs=5e-4)
    assert fit.criteria["criterion"][0] + np.log(20**2) == pytest.approx(2.324286, abs=1e-6)


def test_the_savings_groups_are_reproduced(studies_folder):
    ours = chapter.savings_table(studies_folder).xs("Ours", level="Source").to_numpy()
    assert ours == pytest.approx(np.array(chapter.SAVINGS_REFERENCE), abs=1e-3)


@pytest.mark.parametrize(("n_rounds", "published"), chapter.PUBLISHED_RATES.items())
def test_the_published_classification_rates_are_reproduced(n_rounds, published):
    rate = chapter.classification_rate(n_rounds, replications=25)
    assert abs(rate.value - published) < 3 * rate.standard_error


def test_the_criterion_finds_the_three_planted_groups():
    y, x, person, _ = chapter.planted_slopes(n_rounds=50)
    best = classify(Regression.of(y, x, person), penalties=[0.5])[0]
    assert (best.k, sorted(np.bincount(best.labels).round(-1))) == (3, [30, 30, 40])


def test_groups_are_paired_before_they_are_counted():
    assert chapter.matched_share(np.array([1, 1, 0, 0]), np.array(list("aaba"))) == 0.75


def test_longer_games_classify_better_and_identical_people_are_one_group(run_chapter):
    results = run_chapter("classo")
    assert 0.8 < results["rate_15"] < results["rate_25"] < results["rate_50"]
    assert results["null_k"] == 1
    assert results["k"] <= results["k_by_criterion"]
