from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import latent_intentions as li
from latent_intentions.evaluation.comparison import forecast
from latent_intentions.evaluation.entrants import HIQL
from latent_intentions.intentions.fitting import held_out_scores, unseen_reference
from latent_intentions.intentions.motives.reference import published_parameters
from latent_intentions.panel.anonymous import anonymised
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report.corpus import public_corpus
from latent_intentions.stats.cross_validation import cross_validate


@pytest.fixture(scope="module")
def studies(studies_folder):
    corpus = public_corpus(studies_folder)
    if corpus.missing:
        pytest.skip("the reference is fitted to all the studies")
    return corpus.panel


@pytest.mark.parametrize("count", [2, 3])
def test_the_shipped_reference_equals_a_refit(studies, count):
    # The likelihood is nearly flat in some directions, so we compare what the two say of people.
    refit = li.fit_intentions(studies, count, reference=None)
    model = replace(refit.model, parameters=published_parameters(refit.model.motives))
    shipped = replace(refit, model=model)
    assert shipped.score(studies) == pytest.approx(refit.score(studies), abs=0.001), (
        "make reference"
    )
    assert np.abs(shipped.decode().posterior - refit.posterior).mean() < 0.02, "make reference"


def test_constant_players_hold_the_motive_of_their_name(studies):
    posterior = li.fit_intentions(studies).posterior
    checks = load_definitions("intentions").meaning_checks(studies, posterior)
    assert checks["never"].value >= 0.85
    assert checks["always"].value >= 0.8
    assert checks["changes"].value < 0.03


def test_no_held_out_score_uses_a_reference_that_saw_its_units(studies):
    lab = anonymised(studies.query("study == 'grandjean_2022'")).assign(study="mine")
    alone = cross_validate(partial(li.fit_intentions, reference=None), lab, n_folds=2)
    np.testing.assert_array_equal(held_out_scores(lab, n_folds=2), alone)
    np.testing.assert_array_equal(forecast(lab, n_folds=2, models=[HIQL]).scores[HIQL], alone)


def test_nor_does_one_of_a_trimmed_study_or_of_a_users_model(studies):
    lab = studies.query("study == 'grandjean_2022' and round < 15")
    assert unseen_reference(lab) is None
    with pytest.raises(ValueError, match=r"'mine' uses the motives' reference.*reference=None"):
        forecast(lab, n_folds=2, models={"mine": li.fit_intentions})


def test_new_people_are_scored_with_the_reference():
    assert unseen_reference(li.simulate_panel(200)) == "studies"


def test_a_small_panel_stays_near_its_reference_and_a_large_one_leaves_it():
    reference = published_parameters(("keep", "match", "give")).pack()
    near, far = (
        np.abs(
            li.fit_intentions(li.simulate_panel(n, lengths=[10])).model.pack() - reference
        ).mean()
        for n in (12, 400)
    )
    assert near < far / 3


def test_a_fit_can_be_the_reference():
    first = li.fit_intentions(li.simulate_panel(200, lengths=[10]))
    second = li.fit_intentions(li.simulate_panel(24, 1, lengths=[10]), reference=first)
    np.testing.assert_array_equal(second.prior[0], first.model.pack())
