import numpy as np
import pytest
from scipy.optimize import approx_fprime

import latent_intentions as li
from latent_intentions.baselines.bayesian import sampling
from latent_intentions.baselines.bayesian.density import Choices, evaluate, log_posterior, unpack
from latent_intentions.baselines.bayesian.fit import fit_best_mode
from latent_intentions.baselines.bayesian.model import planted_types
from latent_intentions.baselines.bayesian.modes import find_modes
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.economy.engine import Game, play
from latent_intentions.panel.history import history_of
from latent_intentions.publish.definitions import load_definitions

POINTS = np.random.default_rng(0).normal(0, 2, (2, 12))


@pytest.fixture(scope="module")
def planted():
    return play(planted_types(), 400)


@pytest.fixture(scope="module")
def small():
    panel = play(planted_types(), 12, Game(n_rounds=5, choice_step=10)).drop(index=[2, 7])
    return Choices.of(history_of(panel), FIVE_LEVELS)


def test_the_gradient_matches_finite_differences(small):
    weights = np.arange(12.0)
    numerical = approx_fprime(POINTS[0], lambda x: log_posterior(x, small, 3, weights)[0], 1e-7)
    assert log_posterior(POINTS[0], small, 3, weights)[1] == pytest.approx(numerical, abs=1e-4)


def test_the_kernel_is_the_plain_pymc_models_density(small):
    with sampling.quiet():
        model = load_definitions("bayesian_types").plain_model(small, 3, labels=False)
        plain = model.compile_logp(jacobian=False, mode="FAST_COMPILE")
    gaps = []
    for point in POINTS:
        theta, shares = unpack(point, 3)
        simplex = (np.log(shares) - np.log(shares).mean())[:-1]
        theirs = plain({"weights": theta[:2], "shares_simplex__": simplex}) + np.log(shares).sum()
        gaps.append(theirs - log_posterior(point, small, 3, np.ones(12))[0])
    assert gaps[0] == pytest.approx(gaps[1], abs=1e-8)


def test_planted_types_and_weights_come_back_from_chains_that_pass(planted):
    fit, truth = li.fit_bayesian_types(planted, 3), planted_types()
    assert (fit.labels == planted.groupby("participant")["true_type"].first()).mean() >= 0.9
    theta = fit.draws.theta[:, :, :2]
    assert (abs(theta.mean(axis=(0, 1)) - truth.theta[:2]) < 3 * theta.std(axis=(0, 1))).all()
    assert (fit.draws.r_hat <= 1.01, fit.draws.bulk_ess >= 400, fit.draws.divergences) == (1, 1, 0)
    assert fit.score(planted) == pytest.approx(fit_best_mode(planted, 3).score(planted), abs=0.002)


@pytest.mark.parametrize(("shares", "count"), [((0.3, 0.46, 0.24), 3), ((0, 1, 0), 1)])
def test_the_number_of_types_is_chosen_on_held_out_groups(shares, count):
    assert fit_best_mode(play(planted_types(shares), 200), max_types=4).n_types == count


def test_splitting_and_dropping_types_rescues_poor_starts():
    choices = Choices.of(history_of(li.simulate_panel(120, lengths=[10])), FIVE_LEVELS)
    searches = [find_modes(choices, 4, 1, seed) for seed in range(6)]
    assert np.ptp([search.start_log_densities[0] for search in searches]) > 5
    assert np.ptp([search.log_density for search in searches]) < 0.1
    assert {search.table["starts"][0] for search in searches} == {0, 1}


def test_pages_count_types_from_one(planted):
    assert fit_best_mode(planted.iloc[:1000], 3).names == ["Type 1", "Type 2", "Type 3, confused"]


def test_switched_labels_are_put_back(planted):
    choices, truth = Choices.of(history_of(planted), FIVE_LEVELS), planted_types()
    rng = np.random.default_rng(0)
    orders = np.array([[0, 1, 2], [1, 0, 2]] * 20)
    theta = truth.theta[orders] + rng.normal(0, 0.01, (40, 3, 5))
    shares = rng.dirichlet(1e5 * truth.shares, 40)[np.arange(40)[:, None], orders]
    stats = {"diverging": np.zeros((4, 10), dtype=bool)}
    draws = sampling.aligned_draws(choices, theta, shares, (truth.theta, truth.shares), stats, rng)
    assert np.abs(draws.theta - truth.theta).max() < 0.1
    exact = evaluate(choices, truth.theta, truth.shares)[1]
    assert np.abs(draws.memberships.loc[choices.participants].to_numpy() - exact).mean() < 0.02


def test_chains_that_diverge_give_no_result(planted, monkeypatch):
    def diverging(density, size, tune, draws, acceptance, rng):
        diverged = np.zeros((4, draws), dtype=bool)
        diverged[0, 0] = size > 6
        return rng.standard_normal((4, draws, size)), {"diverging": diverged}

    monkeypatch.setattr(sampling, "_nuts", diverging)
    some = planted.iloc[:2000]
    with pytest.raises(sampling.SamplingError, match="1 divergences"):
        li.fit_bayesian_types(some, 3, draws=200)
    lowered = li.fit_bayesian_types(some, max_types=3, draws=200)
    assert (lowered.n_types, lowered.failed) == (2, (3,))
    assert "With 3 types the chains failed" in repr(lowered)


def test_predictions_follow_the_rows_and_the_choices_on_offer(planted):
    fit = fit_best_mode(planted, 3)
    all_or_nothing = play(fit, 8, Game(choice_step=20))
    shuffled = all_or_nothing.sample(frac=1, random_state=0)
    predicted = fit.predict(all_or_nothing)
    assert predicted[:, [0, 4]].sum(axis=1) == pytest.approx(1)
    assert fit.predict(shuffled) == pytest.approx(predicted[shuffled.index])


def test_bad_input_is_named(planted):
    with pytest.raises(ValueError, match="from 1 to 10"):
        li.fit_bayesian_types(planted, 0)
    with pytest.raises(ValueError, match="two rounds in a row"):
        li.fit_bayesian_types(planted[planted["round"] == 1])


def test_people_who_all_give_nothing_are_one_type(monkeypatch):
    # The ordinary attempts diverge at the cliff, and would only cost time here.
    monkeypatch.setattr(sampling, "_ATTEMPTS", ())
    panel = li.simulate_panel(12, lengths=[6]).assign(contribution=0.0, share=0.0, others_share=0.0)
    fit = li.fit_bayesian_types(panel, draws=250)
    assert (fit.n_types, fit.draws.passed) == (1, True)
    assert fit.predict(panel)[panel["round"] > 1, 0].min() > 0.9
