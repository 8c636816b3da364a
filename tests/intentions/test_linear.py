from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import latent_intentions as li
from latent_intentions.core.levels import FIVE_LEVELS, bins_with_extremes
from latent_intentions.economy.engine import Economy, Game, play
from latent_intentions.intentions import search
from latent_intentions.intentions.features import FEATURES, feature_table
from latent_intentions.intentions.history import MEMORY, Decisions, View
from latent_intentions.intentions.likelihood import Likelihood
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.publish.definitions import load_definitions

forecaster = partial(li.fit_intentions, form="features")


@pytest.fixture(scope="module")
def planted():
    return load_definitions("intentions").planted_intentions(800)


@pytest.fixture(scope="module")
def fit(planted):
    return forecaster(planted[0], 3, n_starts=3)


def test_features_of_a_third_round_worked_by_hand():
    rows = {"participant": "a", "round": [1, 2, 3], "share": [1, 0.5, 0], "n_rounds": 4}
    panel = ensure_panel(pd.DataFrame(rows).assign(others_share=[0.75, 0.6, 0.1]))
    table = feature_table(list(FEATURES), Decisions.of(panel, FIVE_LEVELS).view)
    everything = dict(zip(FEATURES, table[:, 4, 2], strict=True))
    assert everything == pytest.approx(
        {
            "giving": 1,
            "giving more than the others": 0.4,
            "distance from the others": 0.16,
            "changing": 1,
            "size of change": 0.5,
            "all or nothing": 1,
            "giving near the end": 0.5,
            "opening gift": 0,
            "leaving one's average": (1 - (MEMORY + 0.5) / (MEMORY + 1)) ** 2,
            "leaving one's margin": 1 - (0.6 - 0.25),
            "habit": np.log(3),
            "habit of extremes": 0.5,
            "round numbers": 1,
            "jumping to an extreme": np.sqrt(0.5),
            "everything": 1,
            "bold opening": 0,
            "opening with half": 0,
        }
    )


def test_action_values_equal_a_recursion_over_the_rounds_left(planted):
    model, values = replace(planted[1], discount=0.8), FIVE_LEVELS.values

    def view(others, own, left):
        blank = View.opening(1, left, FIVE_LEVELS)
        return replace(blank, round=np.array([2]), own=values[[own]], others=values[[others]])

    @cache
    def q(others, own, left):
        now = model.weights @ feature_table(model.features, view(others, own, left))[:, :, 0]
        if left == 1:
            return now
        later = [[logsumexp(q(m, a, left - 1), axis=1) for m in range(5)] for a in range(5)]
        return now + 0.8 * np.einsum("m,amk->ka", model.reactions[5 * others + own], later)

    np.testing.assert_allclose(model.action_values(view(3, 1, 4))[:, :, 0], q(3, 1, 4))


def test_the_gradient_equals_finite_differences(planted):
    panel = planted[0].head(400).query("round != 5").copy()
    panel.loc[:39, ["share", "contribution", "choice_step"]] = 1.0, 20.0, 20.0
    model = replace(planted[1], discount=0.8)
    likelihood = Likelihood(Decisions.of(panel, FIVE_LEVELS), model, float)
    point = model.pack() + np.random.default_rng(0).normal(0, 0.3, len(model.pack()))

    def objective(vector):
        return likelihood.evaluate(model.unpack(vector)).objective

    slopes = [
        (objective(point + h) - objective(point - h)) / 2e-6 for h in 1e-6 * np.eye(len(point))
    ]
    here = likelihood.evaluate(model.unpack(point))
    np.testing.assert_allclose(here.gradient, slopes, atol=1e-5)


def test_the_fitted_likelihood_is_the_predictive_one(fit, planted):
    evaluated = Likelihood(fit.decisions, fit.model, float).evaluate(fit.model)
    assert evaluated.expected.log_likelihood / len(planted[0]) == pytest.approx(
        fit.score(planted[0])
    )
    assert fit.n_parameters == 3 * 10 + 7 + 2 + 6 + 6


def test_planted_weights_and_stay_probabilities_come_back(fit, planted):
    assert fit.stop_reason == "converged"
    assert fit.intervals.unidentified == ()
    cells, truth = fit.intervals.rewards.to_numpy().ravel(), planted[1].weights.ravel()
    assert np.mean([c.low < t < c.high for c, t in zip(cells, truth, strict=True)]) > 0.85
    assert np.median([cell.high - cell.low for cell in cells]) < 1.5
    np.testing.assert_allclose(
        fit.switching.diagonal(), load_definitions("intentions").STAY, atol=0.03
    )
    stays = fit.intervals.switching.to_numpy().diagonal()
    assert [cell.value for cell in stays] == pytest.approx(fit.switching.diagonal())
    assert max(cell.high - cell.low for cell in stays) < 0.08


def test_a_search_on_a_pilot_sample_ends_at_the_whole_panels_peak(fit, planted, monkeypatch):
    monkeypatch.setattr(search, "_PILOT", 4000)
    piloted = forecaster(planted[0], 3, n_starts=3)
    assert piloted.log_likelihood == pytest.approx(fit.log_likelihood, abs=1)
    assert piloted.log_likelihood != fit.log_likelihood


def test_copies_of_a_unit_do_not_narrow_the_intervals(planted):
    panel = planted[0].head(4000)
    copies = pd.concat(panel.assign(participant=panel["participant"] + c) for c in "abcd")
    once, again = (forecaster(p, 1).intervals.rewards.loc[0, "habit"] for p in (panel, copies))
    assert again.high - again.low == pytest.approx(once.high - once.low, rel=0.2)


def test_all_or_nothing_games_leave_features_unidentified(planted):
    panel = planted[0].head(1600)
    binary = panel.assign(share=panel["share"].round(), choice_step=20.0)
    intervals = forecaster(binary.assign(contribution=20 * binary["share"]), 1).intervals
    assert {"all or nothing", "giving", "everything"} <= set(intervals.unidentified)
    assert intervals.rewards.loc[0, "giving"].high == np.inf
    assert np.isfinite(intervals.rewards.loc[0, "habit"].high)


def test_another_grid_and_a_subset_of_features(planted):
    panel, names = planted[0].head(1600), ("giving", "changing")
    fit = forecaster(panel, 2, grid=bins_with_extremes(3), features=names, n_starts=1)
    assert fit.predict(panel).shape == (1600, 3)
    assert tuple(fit.rewards) == names


def test_an_observer_believes_what_the_filter_does(fit, planted):
    panel = planted[0].head(160)
    decoding, predicted, observer = fit.decode(panel), fit.predict(panel), fit.observer(8, Game(20))
    for _, rows in panel.groupby("round"):
        np.testing.assert_allclose(observer.beliefs, decoding.predicted[rows.index])
        np.testing.assert_allclose(observer.forecast(), predicted[rows.index])
        observer.observe(rows["share"].to_numpy(), rows["others_share"].to_numpy())
        np.testing.assert_allclose(observer.filtered, decoding.filtered[rows.index])


@pytest.mark.parametrize("form", ["features", "published"])
def test_simulated_choices_are_as_likely_as_the_model_says(fit, planted, form):
    fit = fit if form == "features" else li.fit_intentions(planted[0], 2, form=form, n_starts=1)
    gappy = planted[0].query("round != 4").sample(frac=1, random_state=0)
    for panel in play(fit, 1500, Game(10)), fit.replay(gappy):
        predicted = fit.predict(panel)
        chosen = np.eye(5)[FIVE_LEVELS.level_of(panel["share"])]
        np.testing.assert_allclose(chosen.mean(axis=0), predicted.mean(axis=0), atol=0.012)
        expected = (predicted * np.log(predicted)).sum(axis=1).mean()
        assert fit.score(panel) == pytest.approx(expected, abs=0.025)


def test_agents_keep_to_the_menu_and_to_a_given_start(fit):
    agents = fit.agents(17_000, np.random.default_rng(0), start=[0, 0, 1])
    first = Economy(agents, 17_000, Game(choice_step=20)).situation
    assert set(agents.act(first, np.random.default_rng(0))) == {0, 1}
    assert set(agents.intention) == {2}
