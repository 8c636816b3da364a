import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.baselines.mixture_model import planted_mixture
from latent_intentions.baselines.naive import fit_frequencies
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.economy.engine import play
from latent_intentions.evaluation import entrants
from latent_intentions.evaluation.comparison import forecast
from latent_intentions.evaluation.entrants import (
    BOOSTING,
    ENTRANTS,
    FORECASTER,
    FREQUENCIES,
    LAST_CHOICE,
    MIXTURE,
    PUBLISHED,
    entrant,
)
from latent_intentions.evaluation.forecasts import Forecasts
from latent_intentions.panel.schema import ensure_panel

RECORDED = ["study", "group", "participant", "round", "contribution", "endowment", "choice_step"]


@pytest.fixture(scope="module")
def panel():
    return li.simulate_panel(48, seed=1, lengths=[8])


@pytest.fixture(scope="module", params=ENTRANTS)
def fit(request):
    return entrant(request.param, max_intentions=2)(
        li.simulate_panel(80, seed=2, lengths=[8]), seed=0
    )


@pytest.mark.parametrize("changed", [1, 2, 5, 8])
def test_changing_a_decision_changes_no_prediction_up_to_its_round(fit, panel, changed):
    recorded = panel[RECORDED].drop(index=[3, 16])
    later = recorded["round"] >= changed
    redrawn = np.random.default_rng(0).integers(0, 21, len(recorded))
    altered = recorded.assign(contribution=recorded["contribution"].mask(later, redrawn))
    before, after = fit.predict(recorded), fit.predict(altered)
    known = recorded["round"] <= changed
    np.testing.assert_allclose(after[known], before[known], atol=1e-7)
    if changed < 8 and fit.n_parameters > 4:
        assert np.abs(after - before).max() > 0.01


def test_predictions_follow_the_rows_and_keep_to_feasible_levels(fit, panel):
    all_or_nothing = ensure_panel(
        panel[RECORDED].assign(contribution=20 * panel["share"].round(), choice_step=20)
    )
    predicted, order = fit.predict(all_or_nothing), np.random.default_rng(0).permutation(len(panel))
    np.testing.assert_allclose(predicted[:, [0, 4]].sum(axis=1), 1)
    np.testing.assert_allclose(fit.predict(all_or_nothing.iloc[order]), predicted[order], atol=1e-6)


def test_no_model_is_scored_on_a_unit_that_it_learnt_from(panel, monkeypatch):
    scored = []

    class Spy:
        n_parameters = 0

        def __init__(self, training, seed):
            self.units, self.fit = set(training["unit"]), fit_frequencies(training)

        def predict(self, rows):
            assert self.units.isdisjoint(rows["unit"])
            scored.extend(rows.index)
            return self.fit.predict(rows)

    monkeypatch.setitem(entrants.ENTRANTS, "Spy", Spy)
    li.compare_models(panel, models=["Spy"])
    assert sorted(scored) == list(panel.index)


def test_the_true_family_wins_and_completeness_has_its_two_ends():
    models = [MIXTURE, PUBLISHED, BOOSTING]
    table = li.compare_models(play(planted_mixture(), 160), models=models, n_folds=2)
    assert table.index[0] == MIXTURE
    assert table.loc[[LAST_CHOICE, BOOSTING], "completeness"].tolist() == [0, 1]
    assert table.loc[LAST_CHOICE, "behind"] > 3 * table.loc[LAST_CHOICE, "paired_error"]


def test_the_forecaster_chooses_no_more_intentions_than_it_is_allowed():
    people = li.simulate_panel(48, types=["free rider", "cooperator", "switcher"], lengths=[8])
    assert [entrant(FORECASTER, most)(people, seed=0).n_intentions for most in (1, 2)] == [1, 2]


def test_a_study_is_predicted_from_the_others_alone():
    panel = li.simulate_panel(80, lengths=[7, 10])
    inside = panel["study"] == (study := panel["study"].iloc[0])
    table = li.compare_models(panel, models=[FREQUENCIES], left_out=study)
    expected = fit_frequencies(panel[~inside]).score(panel[inside])
    assert table.loc[FREQUENCIES, "log_score"] == pytest.approx(expected)
    assert table["completeness"].isna().all()


def test_the_measures_by_hand():
    shares = {"share": [0, 0, 1, 0], "round": [1, 2, 1, 2], "others_share": 0.5}
    panel = ensure_panel(pd.DataFrame({"participant": list("aabb"), **shares}))
    keeps = np.tile([0.85, 0.05, 0.05, 0.04, 0.01], (4, 1))
    blind = np.full((4, len(FIVE_LEVELS)), 0.2)
    costs = pd.DataFrame({"parameters": 1, "seconds": 0.0}, ["keeps", LAST_CHOICE])
    forecasts = Forecasts(panel, {"keeps": keeps, LAST_CHOICE: blind}, costs)
    table = forecasts.table()
    assert table.loc[["keeps", LAST_CHOICE], "unexplained"].tolist() == [0.5, 1]
    # Four offers at 0.85 come true three times, and sixteen that sum to 0.6 come true once.
    assert table.loc["keeps", "calibration_error"] == pytest.approx((0.4 + 0.4) / 20)
    late = panel["round"] == 2
    assert forecasts.gain_over_blind("keeps", late).value == pytest.approx(np.log(4.25))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["Oracle"]}, "no model 'Oracle'"),
        ({"models": [], "left_out": "absent"}, "left_out is 'absent'"),
        ({"models": [], "max_intentions": 0}, "at least 1"),
        ({"models": [], "n_folds": 1}, "at least 2 folds"),
    ],
)
def test_bad_options_name_their_cause(panel, options, message):
    with pytest.raises(ValueError, match=message):
        forecast(panel, **options)
