"""What no estimator may depend on: the ids, the order of the rows, or a length that nobody knew."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import latent_intentions as li
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.economy.engine import Game, play
from latent_intentions.economy.restaging import restage
from latent_intentions.evaluation.entrants import DTW, ENTRANTS, GRU, entrant
from latent_intentions.peg.solver import optimal_values
from latent_intentions.report.corpus import own_corpus

COLUMNS = ["study", "group", "participant", "round", "contribution", "endowment"]
FITTERS = {
    "types": li.cluster_players,
    "types from landmarks": partial(li.cluster_players, k=3, landmarks=30),
    "motives": li.fit_intentions,
    "forecaster": partial(li.fit_intentions, form="features", max_intentions=2, n_starts=2),
    "published": partial(li.fit_intentions, form="published", max_intentions=2, n_starts=2),
    "mixture": partial(li.fit_mixture, n_starts=2),
    "Bayesian types": partial(li.fit_bayesian_types, n_types=1, n_starts=2, draws=250),
    "C-Lasso": partial(li.fit_classo, c=1.0),
}
SEEDS = st.integers(1, 2**32)
FEW = settings(max_examples=2)


@cache
def original():
    """Partners and strangers, with gaps, and with people who played exactly alike."""
    parts = [
        li.simulate_panel(32, 1, lengths=[6, 10], noise=0),
        li.simulate_panel(32, 2, lengths=[8], matching="strangers"),
    ]
    panel = pd.concat(parts, ignore_index=True)[COLUMNS].drop(index=[3, 300])
    return panel.assign(treatment=np.where(panel["study"].str.contains("10"), "chat", "control"))


def respelt(rows, seed, columns=("study", "group", "participant")):
    """The same rows under their old index, in another order and with other ids."""
    rng, ids = np.random.default_rng(seed), {}
    for column in columns:
        codes, names = pd.factorize(rows[column])
        ids[column] = [f"{column} {number}" for number in rng.permutation(len(names))[codes]]
    return rows.assign(**ids).sample(frac=1, random_state=rng)


def labels_by_row(fit, panel):
    return panel["participant"].map(fit.labels).sort_index()


@cache
def answer(name):
    fit = FITTERS[name](original())
    return labels_by_row(fit, original()), fit.summary()


@pytest.mark.filterwarnings("ignore:The recursion limit")  # PyTensor raises it
@pytest.mark.parametrize("name", FITTERS)
@FEW
@given(SEEDS)
def test_a_fit_depends_on_the_play_and_the_seed_alone(name, seed):
    panel = respelt(original(), seed)
    fit, (labels, summary) = FITTERS[name](panel), answer(name)
    pd.testing.assert_series_equal(labels_by_row(fit, panel), labels)
    pd.testing.assert_frame_equal(fit.summary(), summary, rtol=1e-6, atol=1e-9)


def other_answers(panel):
    """The authors' recipe, the contest and the treatment tests."""
    models = [name for name in ENTRANTS if "HIQL" not in name]
    contest = li.compare_models(panel, n_folds=2, models=models).drop(columns="seconds")
    fits = li.cluster_players(panel, 2), li.fit_intentions(panel)
    tests = li.compare_treatments(panel, *fits, n_permutations=99)["chat"].table
    six = labels_by_row(authors_clusters(panel), panel).to_frame()
    return six, contest, tests.map(lambda cell: f"{cell:.6f}")


def test_nor_do_the_other_analyses():
    for ours, theirs in zip(*map(other_answers, (original(), respelt(original(), 1))), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("name", ["types", "motives", "forecaster"])
def test_the_report_which_renames_people_agrees_with_the_functions(name):
    export = respelt(original(), 1).drop(columns="study")
    ours, reported = (FITTERS[name](p) for p in (li.read_panel(export), own_corpus(export).panel))
    pd.testing.assert_frame_equal(ours.summary(), reported.summary(), rtol=1e-6, atol=1e-9)


@FEW
@given(SEEDS)
def test_nor_do_abilities(seed):
    betas = pd.Series({"a": 0.01, "b": 0.1, "c": 0.1, "d": 1.0})
    moves = li.peg.simulate_moves(optimal_values(), "4x4", betas, 5)
    by_row = [
        log["participant"].map(li.peg.estimate_abilities(log, "4x4", rounds=2).high).sort_index()
        for log in (moves, respelt(moves, seed, ["participant", "game"]))
    ]
    pd.testing.assert_series_equal(*by_row)


# The DTW types model nobody's thinking, and use the length only to line games up. The GRU reads the
# same summaries as the boosted trees.
@pytest.mark.parametrize("name", [name for name in ENTRANTS if name not in (DTW, GRU)])
def test_no_model_uses_a_length_that_people_were_not_told(name):
    panel = li.simulate_panel(40, lengths=[10])
    fit, untold = entrant(name, max_intentions=1)(panel, seed=0), panel.assign(length_known=False)
    np.testing.assert_allclose(fit.predict(untold), fit.predict(untold.assign(n_rounds=30)))
    if hasattr(fit, "agents"):
        short, long = (play(fit, 8, Game(rounds, length_known=False)) for rounds in (10, 30))
        assert short["share"].tolist() == long.query("round <= 10")["share"].tolist()
        longer = restage(fit, untold.assign(n_rounds=30))
        np.testing.assert_array_equal(restage(fit, untold), longer)
