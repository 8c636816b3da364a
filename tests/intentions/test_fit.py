import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import latent_intentions as li
from latent_intentions.economy.corpus import PlayerType
from latent_intentions.intentions.describe import find_redundant
from latent_intentions.intentions.fitting import NEGLIGIBLE, held_out_scores
from latent_intentions.stats.selection import choose_count

FLIPPERS = [PlayerType("a", "keep", "give", flip=0.1), PlayerType("b", "give", "keep", flip=0.1)]
FORMS = ["motives", "features", "published", "published with inertia"]


@pytest.fixture(scope="module")
def panel():
    return li.simulate_panel(240, types=FLIPPERS, lengths=[7, 15])


@pytest.fixture(scope="module", params=FORMS)
def fit(request, panel):
    return li.fit_intentions(panel, 2, form=request.param, n_starts=3)


def test_planted_intentions_come_back_in_the_order_of_what_they_give(panel):
    fit = li.fit_intentions(panel, 2, form="published", n_starts=3)
    assert fit.names == ["1 keep", "2 give"]
    assert adjusted_rand_score(panel["true_intention"], fit.posterior.argmax(axis=1)) > 0.97
    assert (fit.stop_reason, fit.empty, fit.duplicates) == ("converged", (), ())
    before = panel.groupby("participant")["true_intention"].shift()
    stays = (panel["true_intention"] == before).groupby(before).mean()[["keep", "give"]]
    np.testing.assert_allclose(np.diag(fit.switching), stays, atol=0.02)


def test_the_score_is_the_likelihood_and_survives_pickling(fit, panel):
    fit.predict(panel), fit.summary()  # what they cache must not stand in the way
    assert pickle.loads(pickle.dumps(fit)).score(panel) == pytest.approx(
        fit.log_likelihood / len(panel)
    )


def test_row_order_and_derived_columns_change_nothing(fit, panel):
    order = np.random.default_rng(0).permutation(len(panel))
    bare = panel.iloc[order][["participant", "group", "round", "contribution", "endowment"]]
    refit = li.fit_intentions(bare, 2, form=fit.settings.form, n_starts=3)
    np.testing.assert_allclose(refit.posterior, fit.posterior[order])
    np.testing.assert_allclose(fit.predict(bare), fit.predict(panel)[order])
    np.testing.assert_allclose(fit.decode(bare).posterior, fit.posterior[order])


def test_no_prediction_sees_its_own_round_or_a_later_one(fit, panel):
    bare = panel[["participant", "group", "round", "contribution", "endowment"]]
    changed = bare.assign(contribution=bare["contribution"].where(bare["round"] < 5, 7))
    moved = np.abs(fit.predict(bare) - fit.predict(changed)).max(axis=1) > 1e-12
    assert panel["round"][moved].min() == 6


def test_only_feasible_levels_get_probability(fit, panel):
    binary = panel.assign(share=panel["share"].round(), choice_step=20.0)
    predicted = fit.predict(binary.assign(contribution=20 * binary["share"]))
    assert (predicted[:, 1:4] == 0).all()
    np.testing.assert_allclose(predicted.sum(axis=1), 1)


def test_a_gap_is_not_the_previous_round(fit, panel):
    gappy = panel[panel["round"] != 3]
    switches = fit.decode(gappy).pairs.sum(axis=(1, 2))
    np.testing.assert_allclose(switches, ~gappy["round"].isin([1, 4]), atol=1e-9)


@pytest.mark.parametrize("form", FORMS[1:3])
@pytest.mark.parametrize("types", [["free rider"], FLIPPERS])
def test_the_number_of_intentions_is_chosen_on_held_out_groups(form, types):
    people = li.simulate_panel(160, types=types, lengths=[10])
    fit = li.fit_intentions(people, max_intentions=3, form=form, n_starts=2)
    assert fit.n_intentions == len(types)
    assert fit.selection.loc[fit.n_intentions, "bic"] == fit.bic


@pytest.mark.parametrize(("gain", "noise", "chosen"), [(0.01, 0, 2), (0.001, 0, 1), (0.01, 1, 1)])
def test_an_intention_must_bring_a_clear_and_material_gain(gain, noise, chosen):
    scores = {1: np.zeros(10), 2: gain + noise * np.tile([1.0, -1.0], 5)}
    assert (
        choose_count(pd.DataFrame(scores), np.arange(10), NEGLIGIBLE)["chosen"].idxmax() == chosen
    )


def test_one_session_of_strangers_holds_out_people():
    session = li.simulate_panel(16, types=FLIPPERS, lengths=[20], matching="strangers")
    assert session["unit"].nunique() == 1
    assert li.fit_intentions(session, max_intentions=2, form="published").n_intentions == 2
    assert li.fit_intentions(session).intervals.shares[0].high == np.inf
    assert (
        li.fit_intentions(session, 1, form="features").intervals.rewards.loc[0, "habit"].high
        == np.inf
    )


def test_steady_types_are_read_as_wishes_and_not_as_habits():
    people = li.simulate_panel(160, types=["free rider", "cooperator"], lengths=[15])
    fit = li.fit_intentions(people, 2, form="features", n_starts=4)
    assert adjusted_rand_score(people["true_intention"], fit.posterior.argmax(axis=1)) > 0.97


def test_intentions_that_are_not_needed_are_reported():
    policies = np.array([[[0.9] * 4, [0.1] * 4], [[0.88] * 4, [0.12] * 4], [[0.1] * 4, [0.9] * 4]])
    assert find_redundant(policies, np.tile([0.5, 0.495, 0.005], (4, 1))) == ((2,), ((0, 1),))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rounds", [1, 4])
def test_a_panel_with_no_variation_still_fits(panel, form, rounds):
    flat = panel[panel["round"] <= rounds].head(16).assign(share=0.0, contribution=0.0)
    fit = li.fit_intentions(flat, 2, form=form, n_starts=1)
    assert np.isfinite(fit.profile.iloc[:, 1:].to_numpy()).all()
    assert fit.score(flat) > np.log(0.3)
    np.testing.assert_allclose(fit.switching.sum(axis=1), 1)


def test_held_out_scores_are_worse_than_scores_in_sample(fit, panel):
    scores = held_out_scores(panel, 2, form=fit.settings.form, n_starts=2, n_folds=2)
    assert 0 < fit.score(panel) - scores.mean() < 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_intentions": 0}, "whole number from 1"),
        ({"n_intentions": 2.5}, "whole number from 1"),
        ({"n_intentions": 500}, "whole number from 1"),
        ({"form": "neural"}, "choose from"),
        ({"features": ["giving", "own payoff"], "form": "features"}, "some of"),
        ({"features": ["giving"], "form": "published"}, "not features"),
        ({"n_intentions": 4, "form": "motives"}, "2 or 3 motives"),
        ({"reference": "mine"}, "reference must be"),
        ({"reference": pd.DataFrame({"share": [0, 1]})}, "reference must be"),
        ({"grid": 5}, "give a Grid"),
        ({"discount": 1}, "under 1"),
    ],
)
def test_bad_settings_are_refused(panel, options, message):
    with pytest.raises(ValueError, match=message):
        li.fit_intentions(panel, **options)
