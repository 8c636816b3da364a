from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import latent_intentions as li
from latent_intentions.baselines.naive import fit_last_choice
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.evaluation.entrants import ENTRANTS, FREQUENCIES, LAST_CHOICE

PANEL = li.simulate_panel(24, lengths=[8]).assign(payoff=lambda rows: 1 - rows["share"] / 2)
RNG = np.random.default_rng(0)


def model(predict):
    return lambda training: SimpleNamespace(predict=predict)


def guessing(guess):
    """A model that favours the level of a share, where `guess(panel)` gives one."""

    def predict(panel):
        shares = guess(panel)
        favoured = np.eye(5)[FIVE_LEVELS.level_of(shares.fillna(0))]
        return np.where(shares.isna().to_numpy()[:, None], 0.2, 0.1 + favoured / 2)

    return model(predict)


def last(panel, column="share", lag=1):
    return panel.groupby("participant")[column].shift(lag)


def blind(panel):
    return np.full((len(panel), 5), 0.2)


def test_a_copy_of_one_of_ours_scores_the_same_and_a_blind_guess_scores_log_five():
    models = [FREQUENCIES, {"copy": fit_last_choice, "blind": model(blind)}]
    table = li.compare_models(PANEL, models=models).drop(columns="seconds")
    assert set(table.index) == {LAST_CHOICE, FREQUENCIES, "copy", "blind"}
    assert table.loc["copy"].equals(table.loc[LAST_CHOICE])
    assert table.loc["blind", "log_score"] == pytest.approx(-np.log(5))
    assert np.isnan(table.loc["blind", "parameters"])


def test_a_dict_may_hold_our_own_entries():
    models = {FREQUENCIES: ENTRANTS[FREQUENCIES], "mine": model(blind)}
    assert set(li.compare_models(PANEL, models=models).index) == {LAST_CHOICE, *models}


def test_a_model_that_lags_with_shift_is_right_in_any_row_order():
    models = {"mine": guessing(last), "payoff": guessing(lambda rows: 2 - 2 * last(rows, "payoff"))}
    expected = np.log(
        guessing(last)(None).predict(PANEL)[PANEL.index, FIVE_LEVELS.level_of(PANEL["share"])]
    )
    scores = li.compare_models(PANEL.sample(frac=1, random_state=0), models=models)["log_score"]
    assert scores[list(models)].tolist() == pytest.approx([expected.mean()] * 2)


def test_the_seed_goes_to_a_function_that_asks_for_it():
    seen = set()

    def fit(training, seed=None):
        seen.add(seed)
        return fit_last_choice(training)

    li.compare_models(PANEL, models={"asks": fit, "fixed": partial(fit, seed=9)}, seed=4)
    assert seen == {4, 9}


@pytest.mark.parametrize(
    "guess",
    [
        lambda rows: rows["share"],
        lambda rows: rows["contribution"] / rows["endowment"],
        lambda rows: rows["others_share"],
        lambda rows: rows["payoff"],
        lambda rows: last(rows, lag=-1),
        lambda rows: last(rows).bfill(),
        lambda rows: rows["share"].shift(),
        lambda rows: rows["share"].where(rows["round"] == 8),
        lambda rows: rows.groupby("participant")["share"].transform("mean"),
    ],
)
def test_a_model_that_peeks_is_named(guess):
    with pytest.raises(ValueError, match="Model 'mine' peeks"):
        li.compare_models(PANEL, models={"mine": guessing(guess)})


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (model(lambda rows: blind(rows).T), "Model 'mine' predicts an array of shape"),
        (model(lambda rows: None), "Model 'mine' predicts an array of shape"),
        (model(lambda rows: 2 * blind(rows)), "Model 'mine' gives numbers that are not"),
        (model(lambda rows: np.nan * blind(rows)), "Model 'mine' gives numbers that are not"),
        (model(lambda rows: blind(rows) * [-1, 3, 1, 1, 1]), "'mine' gives numbers that are not"),
        (model(lambda rows: blind(rows) * [0, 2, 1, 1, 1]), "'mine' gives no probability"),
        (
            model(lambda rows: RNG.dirichlet([1] * 5, len(rows))),
            "asked again",
        ),
        (lambda training: None, "mine cannot be fitted: .* no `predict`"),
        (fit_last_choice(PANEL), "Model 'mine' is a NaiveFit"),
    ],
)
def test_a_broken_model_is_named(function, message):
    with pytest.raises(ValueError, match=message):
        li.compare_models(PANEL, models={"mine": function})


def test_probability_on_a_level_that_is_not_offered_is_refused():
    all_or_nothing = PANEL.assign(share=PANEL["share"].round(), choice_step=PANEL["endowment"])
    with pytest.raises(ValueError, match="'mine' gives probability to a level that the game"):
        li.compare_models(all_or_nothing, models={"mine": model(blind)})


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({LAST_CHOICE: model(blind)}, "already a model 'Own last choice'"),
        ([{"mine": model(blind)}, {"mine": fit_last_choice}], "already a model 'mine'"),
        (fit_last_choice, "give your own as"),
    ],
)
def test_each_model_needs_a_name_of_its_own(models, message):
    with pytest.raises(ValueError, match=message):
        li.compare_models(PANEL, models=models)
