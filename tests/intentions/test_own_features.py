import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.economy.engine import play
from latent_intentions.intentions.features import FEATURES, feature_table, named_features
from latent_intentions.intentions.history import Decisions


@pytest.fixture(scope="module")
def panel():
    """People who give everything in the round after a fine, and otherwise choose at random."""
    panel = li.simulate_panel(80, lengths=[8]).drop(columns=["share", "others_share"])
    rng = np.random.default_rng(0)
    panel["fined"] = rng.random(len(panel)) < 0.3
    obeys = panel.groupby("participant")["fined"].shift(fill_value=False)
    obeys &= rng.random(len(panel)) < 0.8
    return panel.assign(contribution=np.where(obeys, 20, rng.choice([0, 10, 20], len(panel))))


def giving_after_a_fine(x):
    return x.share * x.last("fined")


def fit_with(panel, formula, count=1):
    features = {"giving": FEATURES["giving"], "mine": formula}
    return li.fit_intentions(panel, count, form="features", features=features, n_starts=2)


def test_a_feature_reads_a_column_of_the_past_and_its_effect_is_found(panel):
    fit = li.fit_intentions(panel, 1, form="features", features=["giving", giving_after_a_fine])
    weights = fit.summary().loc[fit.names[0]]
    assert weights.loc["giving after a fine", "low"] > 2
    assert weights.loc["giving", "low"] < 0 < weights.loc["giving", "high"]


def test_the_terms_that_read_columns_worked_by_hand():
    rows = {"participant": "a", "round": [4, 2, 1], "fine": [7, 3, 1], "site": "Bonn"}
    view = Decisions.of(pd.DataFrame(rows).assign(share=0, others_share=0), FIVE_LEVELS).view
    features = named_features(
        {
            "last": lambda x: x.last("fine"),
            "two before": lambda x: x.last("fine", 2),
            "mean": lambda x: x.mean_before("fine"),
            "site": lambda x: x.fixed("site") == "Bonn",
        }
    )
    table = feature_table(list(features), view, features=features)
    assert table[:, 0].tolist() == [[0, 1, 0], [0, 0, 3], [0, 1, 2], [1, 1, 1]]


@pytest.mark.parametrize("constant", [-5, 0.5, 1000])
@pytest.mark.parametrize("formula", [giving_after_a_fine, lambda x: -abs(x.share - x.own)])
def test_adding_a_constant_to_a_feature_changes_nothing(panel, formula, constant):
    plain, shifted = fit_with(panel, formula), fit_with(panel, lambda x: formula(x) + constant)
    np.testing.assert_allclose(shifted.rewards, plain.rewards, atol=1e-3)
    np.testing.assert_allclose(shifted.predict(panel), plain.predict(panel), atol=1e-4)


def test_a_negated_feature_gets_the_opposite_weight(panel):
    plain = fit_with(panel, giving_after_a_fine)
    negated = fit_with(panel, lambda x: -giving_after_a_fine(x))
    np.testing.assert_allclose(negated.rewards["mine"], -plain.rewards["mine"], atol=0.02)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda x: x.share * x.fixed("share"), "changes during"),
        (lambda x: x.share * x.last("share", 0), "only the past"),
        (lambda x: x.share * x.last("absent"), "`absent`, which the panel lacks"),
        (lambda x: np.log(x.share), "'mine' is infinite"),
        (lambda x: np.zeros(3), "'mine' must give numbers"),
    ],
)
def test_a_feature_that_cannot_work_is_refused(panel, formula, message):
    with pytest.raises(ValueError, match=message):
        fit_with(panel, formula)


def test_a_feature_needs_a_name_of_its_own(panel):
    with pytest.raises(ValueError, match="built-in"):
        li.fit_intentions(panel, 1, form="features", features={"giving": giving_after_a_fine})
    with pytest.raises(ValueError, match="mapping from a name"):
        li.fit_intentions(panel, 1, form="features", features=[lambda x: x.share])


def test_simulated_people_have_no_columns_to_read(panel):
    assert len(play(fit_with(panel, lambda x: x.share * x.others), 8)) == 80
    with pytest.raises(ValueError, match="simulated people do not have"):
        play(fit_with(panel, giving_after_a_fine), 8)


def test_a_saved_fit_opens_without_its_formulas_and_predicts_with_them(panel, tmp_path):
    fit, path = fit_with(panel, giving_after_a_fine, 2), tmp_path / "fit"
    fit.save(path)
    bare = li.load_fit(path)
    pd.testing.assert_series_equal(bare.labels, fit.labels)
    assert "true_type" not in bare.panel
    with pytest.raises(ValueError, match=r"needs your features \['mine'\]"):
        bare.predict(panel)
    with pytest.raises(ValueError, match="not the features"):
        li.load_fit(path, features={"mine": lambda x: x.share})
    whole = li.load_fit(path, features={"mine": giving_after_a_fine})
    np.testing.assert_array_equal(whole.predict(panel), fit.predict(panel))
    pd.testing.assert_frame_equal(whole.summary(), fit.summary())
