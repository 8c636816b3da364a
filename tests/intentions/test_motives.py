from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import latent_intentions as li
from latent_intentions.baselines.naive import NaiveFit
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.economy.engine import Game, play
from latent_intentions.intentions.features import feature_table
from latent_intentions.intentions.history import Decisions, View
from latent_intentions.intentions.model import policies_of
from latent_intentions.intentions.motives.likelihood import MotiveLikelihood, Prior, within_reach
from latent_intentions.intentions.motives.rewards import STYLE_FEATURES


@pytest.fixture(scope="module")
def panel():
    return li.simulate_panel(200, lengths=[20])


@pytest.fixture(scope="module")
def fit(panel):
    return li.fit_intentions(panel)


def aimless_people(repeats, n_people, seed=0):
    table = np.vstack([repeats * np.eye(5) + (1 - repeats) / 5, np.full(5, 0.2)])
    return play(NaiveFit(table, FIVE_LEVELS), n_people, Game(20), seed=seed)


def test_aims_planted_by_another_generator_come_back_under_their_names(fit, panel):
    assert fit.names == ["1 keep", "2 match", "3 give"]
    found = np.take(fit.model.motives, fit.posterior.argmax(axis=1))
    assert (found == panel["true_intention"]).groupby(panel["true_intention"]).mean().min() > 0.95
    assert (fit.stop_reason, fit.unlike_reference) == ("converged", None)
    truth = panel["true_intention"].value_counts(normalize=True)
    for motive, share in zip(fit.model.motives, fit.intervals.shares, strict=True):
        assert share.low < truth[motive] < share.high < share.low + 0.3


@pytest.mark.parametrize("n_people", [48, 240])
def test_steady_givers_who_often_fall_a_token_short_do_not_switch(n_people):
    panel = li.simulate_panel(n_people, types={"free rider": 2, "cooperator": 3}, lengths=[10])
    fit = li.fit_intentions(panel)
    assert fit.posterior[panel["true_type"] == "cooperator", 2].mean() > 0.9
    assert 1 - fit.profile["share"] @ fit.switching.diagonal() < 0.02


def test_two_motives_are_keep_and_give(panel):
    assert li.fit_intentions(panel, 2).names == ["1 keep", "2 give"]


@pytest.mark.parametrize("options", [{"n_intentions": 4}, {"features": ["giving"]}])
def test_a_call_that_motives_cannot_answer_gets_the_forecaster_and_is_told(panel, options):
    with pytest.warns(UserWarning, match="this is the forecaster"):
        fit = li.fit_intentions(panel.head(400), **{"n_intentions": 2, "n_starts": 1} | options)
    assert "forecaster" in repr(fit)


@pytest.mark.parametrize("switching", ["state", "constant", "none"])
def test_the_gradient_equals_finite_differences(fit, panel, switching):
    rows = panel.head(400).query("round != 5").copy()
    rows.loc[:39, ["share", "contribution", "choice_step"]] = 1.0, 20.0, 20.0
    rows.loc[200:, "length_known"] = False
    model = replace(fit.model, switching=switching)
    likelihood = MotiveLikelihood(Decisions.of(rows, FIVE_LEVELS), model, Prior(*fit.prior), float)
    point = model.pack() + np.random.default_rng(0).normal(0, 0.3, len(model.pack()))

    def objective(vector):
        return likelihood.evaluate(model.unpack(vector)).objective

    steps = 1e-5 * np.eye(len(point))
    slopes = [(objective(point + h) - objective(point - h)) / 2e-5 for h in steps]
    np.testing.assert_allclose(likelihood.evaluate(model.unpack(point)).gradient, slopes, atol=1e-4)


@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.5, 1.0]))
def test_whatever_the_parameters_keep_gives_less_than_give(fit, seed, own):
    rng = np.random.default_rng(seed)
    model = fit.model.unpack(rng.normal(0, 2, len(fit.model.pack())))
    assert model.rewards().loc[0, "giving"] <= -4 <= 4 <= model.rewards().loc[2, "giving"]
    view = View.opening(1, 10, FIVE_LEVELS).after(np.array([own]), rng.random(1))
    for style in model.fitted_styles(model.planner):
        keep, _, give = FIVE_LEVELS.values @ policies_of(style, view, np.ones((1, 5), bool))
        assert keep < give


@pytest.mark.parametrize("switching", ["state", "none"])
@given(seed=st.integers(0, 10**6))
def test_a_wild_trial_step_is_only_a_bad_one(fit, panel, switching, seed):
    model, decisions = (
        replace(fit.model, switching=switching),
        Decisions.of(panel.head(80), FIVE_LEVELS),
    )
    likelihood = MotiveLikelihood(decisions, model, Prior(*fit.prior), np.float32)
    wild = np.random.default_rng(seed).normal(0, 300, len(model.pack()))
    value, gradient = within_reach(likelihood, model, wild)
    assert -np.inf < value < within_reach(likelihood, model, model.pack())[0]
    assert np.isfinite(gradient).all()


def test_no_habit_tells_giving_from_keeping():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"participant": np.arange(200) // 10, "round": np.arange(200) % 10 + 1})
    own, others = rng.choice([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], (2, 200))
    tables = []
    for share, seen in (own, others), (1 - own, 1 - others):
        decisions = Decisions.of(rows.assign(share=share, others_share=seen), FIVE_LEVELS)
        table = feature_table(list(STYLE_FEATURES), decisions.view, features=STYLE_FEATURES)
        tables.append(decisions.history.as_given(table.T))
    np.testing.assert_allclose(tables[0], tables[1][:, ::-1], atol=1e-9)


@pytest.mark.parametrize(
    ("own", "others", "motive"),
    [
        (0, 0.5, "keep"),
        (0.05, 0.9, "keep"),
        (0.1, 0.5, "keep"),
        (0.5, 0.5, "match"),
        (0.25, 0.3, "match"),
        (0.9, 0.5, "give"),
        (0.95, 0.1, "give"),
        (1, 0.5, "give"),
    ],
)
def test_one_steady_person_alone_gets_the_plain_motive(own, others, motive):
    rows = {"participant": "a", "round": range(1, 11), "share": own, "others_share": others}
    assert li.fit_intentions(pd.DataFrame(rows)).people.loc["a", motive] > 0.7


@pytest.mark.parametrize("n_people", [4, 12, 48])
@pytest.mark.parametrize(("share", "motive"), [(0, "keep"), (1, "give")])
def test_a_panel_in_which_all_do_the_same_is_read_alike_at_any_size(
    panel_of, n_people, share, motive
):
    fit = li.fit_intentions(panel_of(np.full((n_people, 10), share)))
    assert fit.people[motive].min() > 0.75
    assert fit.unlike_reference is None


@pytest.mark.parametrize("chance", [0.3, 0.5, 0.7])
def test_a_coin_in_an_all_or_nothing_game_is_no_switcher(panel_of, chance):
    tosses = panel_of(np.random.default_rng(0).random((48, 20)) < chance)
    fit = li.fit_intentions(tosses.assign(endowment=1, contribution=tosses["share"]))
    assert fit.people["switcher"].mean() < 0.05


def test_the_seed_plays_no_part(fit, panel):
    np.testing.assert_array_equal(li.fit_intentions(panel, seed=5).posterior, fit.posterior)


@pytest.mark.parametrize(
    ("repeats", "n_people"), [(0, 4), (0, 48), (0, 200), (0.7, 48), (0.7, 200)]
)
def test_people_who_want_nothing_do_not_switch_and_are_flagged(repeats, n_people):
    fit = li.fit_intentions(aimless_people(repeats, n_people))
    assert 1 - fit.profile["share"] @ fit.switching.diagonal() < 0.08
    assert fit.people["switcher"].mean() < 0.05
    assert "unlike the reference" in repr(fit)


def test_a_loaded_fit_is_whole(fit, panel, tmp_path):
    fit.save(tmp_path / "fit")
    loaded = li.load_fit(tmp_path / "fit")
    assert repr(loaded) == repr(fit)
    np.testing.assert_array_equal(loaded.predict(panel), fit.predict(panel))
    pd.testing.assert_frame_equal(loaded.people, fit.people, check_exact=True)
    pd.testing.assert_frame_equal(loaded.summary(), fit.summary(), check_exact=True)


def test_an_observer_believes_what_the_filter_does(fit, panel):
    panel = panel.head(160)
    decoding, predicted, observer = fit.decode(panel), fit.predict(panel), fit.observer(8, Game(20))
    for _, rows in panel.groupby("round"):
        np.testing.assert_allclose(observer.beliefs, decoding.predicted[rows.index], atol=1e-12)
        np.testing.assert_allclose(observer.forecast(), predicted[rows.index])
        observer.observe(rows["share"].to_numpy(), rows["others_share"].to_numpy())


def test_simulated_choices_are_as_likely_as_the_model_says(fit, panel):
    for simulated in play(fit, 1500, Game(10)), fit.replay(panel.query("round != 4")):
        predicted = fit.predict(simulated)
        expected = (predicted * np.log(predicted)).sum(axis=1).mean()
        assert fit.score(simulated) == pytest.approx(expected, abs=0.03)
