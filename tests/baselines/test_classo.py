import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import latent_intentions as li
from latent_intentions.baselines.classo.groups import Regression
from latent_intentions.baselines.classo.solver import Solver, _solve_convex_step, own_slopes
from latent_intentions.panel.history import history_of
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("classo")


def test_a_convex_step_matches_a_general_optimiser():
    y, x, person, _ = chapter.planted_slopes(6, 8)
    x[person == 0, 1] = x[person == 0, 0]
    products = Regression.of(y, x, person).whole
    gram, cross, penalties = (
        products[:, :2, :2],
        products[:, :2, 2],
        np.array([1, 0, 2, 50, 1, 3.0]),
    )

    def objective(point):
        centre, slopes = point[:2], point[2:].reshape(6, 2)
        squares = np.einsum("ni,nij,nj", slopes, gram, slopes) / 2 - (slopes * cross).sum()
        return squares + penalties @ np.sqrt(((slopes - centre) ** 2).sum(axis=1) + 1e-12)

    solver = Solver(gram, cross)
    people = (0, 0), solver.eigenvalues, solver.eigenvectors, solver.cross
    centre, slopes, distances = np.zeros(2), np.ones((6, 2)), np.ones(6)
    _solve_convex_step(*people, penalties, centre, slopes, distances)
    general = optimize.minimize(objective, np.zeros(14))
    assert objective(np.r_[centre, slopes.ravel()]) == pytest.approx(general.fun, abs=1e-3)
    assert centre == pytest.approx(general.x[:2], abs=1e-2)
    assert distances[3] == 0


def test_the_start_drops_redundant_regressors():
    rising = np.arange(5.0)
    x = np.vstack([np.c_[rising, rising], np.c_[rising, 2 * rising], np.full((5, 2), 0.1)])
    products = Regression.of(np.tile(rising, 3), x, np.arange(15) // 5).whole
    start = own_slopes(products[:, :2, :2], products[:, :2, 2])
    assert start == pytest.approx(np.array([[1, 0], [0, 0.5], [0, 0]]))


def test_the_correction_removes_most_of_the_lag_bias():
    rng = np.random.default_rng(0)
    y = rng.standard_normal((2000, 30))
    for t in range(1, 30):
        y[:, t] += 0.5 * y[:, t - 1]
    regression = Regression.of(y[:, -12:].ravel(), y[:, -13:-1].ravel(), np.arange(24_000) // 12)
    everyone = np.ones(2000, dtype=bool)
    assert regression.slopes(everyone)[0] < 0.4
    assert regression.slopes(everyone, corrected=True)[0] == pytest.approx(0.5, abs=0.03)


def test_planted_groups_are_found_by_default():
    panel = li.simulate_panel(120, types=["switcher", "conditional cooperator"], lengths=[30])
    fit, truth = li.fit_classo(panel, 2), panel.groupby("participant")["true_type"].first()
    assert chapter.matched_share(fit.labels, truth) > 0.85
    assert li.fit_classo(panel).k > 1
    means = panel.groupby("participant")["share"].mean().groupby(fit.labels).mean()
    assert means.is_monotonic_increasing


def test_groups_that_are_only_noise_are_refused():
    fit = li.fit_classo(li.simulate_panel(300, types=["switcher"], lengths=[10]))
    assert fit.criteria["k"][0] > 1
    assert fit.k == 1


def test_people_who_never_change_are_flagged():
    panel = li.simulate_panel(40, types=["free rider", "cooperator", "quitter"], noise=0)
    quitters = panel.groupby("participant")["true_type"].first() == "quitter"
    assert (li.fit_classo(panel, 2).constant == ~quitters).all()


def test_errors_grow_when_people_are_copies_within_a_unit():
    y, x, person, _ = chapter.planted_slopes(50)
    copies = Regression.of(np.tile(y, 2), np.tile(x, (2, 1)), np.r_[person, person + 50])
    everyone, people = np.ones(100, dtype=bool), np.arange(100)
    ratio = copies.standard_errors(everyone, people % 50) / copies.standard_errors(everyone, people)
    assert ratio == pytest.approx(np.sqrt(2), rel=0.02)


def test_history_never_bridges_a_gap_or_two_people():
    rows = {"participant": list("aaab"), "round": [1, 2, 4, 5], "share": [0.1, 0.2, 0.3, 0.4]}
    history = history_of(pd.DataFrame(rows).assign(others_share=0.5))
    assert history.as_given(history.own) == pytest.approx(
        [np.nan, 0.1, np.nan, np.nan], nan_ok=True
    )
    sums = history.sum_before(history.column("share"))
    assert history.as_given(sums) == pytest.approx([0, 0.1, 0.3, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "whole number"),
        ({"k": 9}, "only 8 people"),
        ({"c": 0}, "positive"),
        ({"regressors": ["mood"]}, "numeric column"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        li.fit_classo(li.simulate_panel(8), **options)
