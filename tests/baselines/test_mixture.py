import numpy as np
import pytest
from benchmarks.peers.mixture_scipy import PlainMixture
from scipy import optimize

import latent_intentions as li
from latent_intentions.baselines.mixture_em import MixtureLikelihood, starting_values, to_working
from latent_intentions.baselines.mixture_model import planted_mixture
from latent_intentions.economy.engine import play
from latent_intentions.panel.history import history_of


@pytest.fixture(scope="module")
def panel():
    return play(planted_mixture(), 400)


@pytest.fixture(scope="module")
def fit(panel):
    return li.fit_mixture(panel, n_starts=3)


@pytest.mark.parametrize("step", ["em_step", "squarem_step"])
def test_no_step_lowers_the_likelihood(step):
    likelihood = MixtureLikelihood.of(history_of(li.simulate_panel(60)))
    for start in starting_values(4, seed=0):
        working, history = to_working(start), []
        for _ in range(25):
            log_likelihood, working = getattr(likelihood, step)(working)
            history.append(log_likelihood)
        assert np.diff(history).min() > -1e-8
        assert history[-1] > history[0] + 10


def test_em_agrees_with_direct_maximisation():
    small = play(planted_mixture(), 60)
    fit, plain = li.fit_mixture(small, n_starts=1), PlainMixture(small)
    direct = plain.maximise(starting_values(1, seed=0)[0])
    assert fit.search.converged
    assert plain.log_likelihoods(fit.model.values).sum() == pytest.approx(fit.log_likelihood)
    assert plain.log_likelihoods(direct).sum() == pytest.approx(fit.log_likelihood, abs=1e-3)
    assert direct == pytest.approx(fit.model.values, abs=5e-3)


def test_planted_types_and_parameters_come_back(panel, fit):
    assert (fit.labels == panel.groupby("participant")["true_type"].first()).mean() >= 0.93
    misses = (fit.estimates["value"] - planted_mixture().values) / fit.estimates["standard_error"]
    assert misses.abs().max() < 3


def test_errors_match_a_plain_sandwich(panel, fit):
    plain, values = PlainMixture(panel), fit.model.values

    def by_group(free):
        return plain.log_likelihoods(np.r_[1 - free[:3].sum(), free]).reshape(-1, 4).sum(axis=1)

    def gradient(free):
        return optimize.approx_fprime(free, lambda point: by_group(point).sum(), 1e-5)

    scores = optimize.approx_fprime(values[1:], by_group)
    bread = np.linalg.inv(optimize.approx_fprime(values[1:], gradient, 1e-5))
    expected = np.sqrt(np.diag(bread @ scores.T @ scores @ bread))
    assert fit.estimates["standard_error"].to_numpy()[1:] == pytest.approx(expected, rel=0.06)


def test_one_rule_is_not_split_into_four():
    fit = li.fit_mixture(play(planted_mixture((1, 0, 0, 0)), 200), n_starts=3)
    assert (fit.labels == "reciprocator").mean() > 0.97
    assert fit.on_bound["free rider", "share"]


def test_a_type_on_a_bound_is_not_named(studies_folder):
    panel = li.load_studies(studies_folder).query("study == 'fischbacher_gaechter_2010'")
    # The reference values use the others' mean as players saw it, in whole tokens.
    fit = li.fit_mixture(panel.assign(others_share=(20 * panel["others_share"]).round() / 20))
    assert fit.log_likelihood == pytest.approx(-2509.70, abs=0.01)
    assert fit.model.shares == pytest.approx([0.204, 0.440, 0.132, 0.224], abs=1e-3)
    assert fit.on_bound["altruist"].tolist() == [False, True, True, False]
    assert fit.estimates.loc[fit.on_bound, "standard_error"].isna().all()
    assert "altruist" not in set(fit.labels)
    assert "altruist" in set(fit.rules)
