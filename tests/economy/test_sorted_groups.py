import numpy as np
import pandas as pd
import pytest

from latent_intentions.economy.casts import Cast, Committed
from latent_intentions.economy.engine import play
from latent_intentions.economy.sorted_groups import (
    KINDS,
    NO_TYPES,
    WITH_TYPES,
    Leaning,
    fit_leanings,
    gain_from_types,
    group_error,
    predict_paths,
    typed_populations,
)
from latent_intentions.publish.definitions import load_definitions

LEANINGS = np.array([[-3.0, 0, 0], [2.0, 0, -2.0], [0, 0, 0]])


@pytest.fixture(scope="module")
def model():
    return load_definitions("intentions").planted_intentions(8)[1]


def experiment(model, roles, study, seed):
    cast = Cast([Leaning(model, weights) for weights in LEANINGS], roles)
    panel = play(cast, len(roles), seed=seed, study=study)
    return panel, panel.groupby("participant")["role"].first().map(KINDS.__getitem__)


def test_planted_leanings_come_back(model):
    panel, _ = experiment(model, np.arange(900) % 3, "lab", 0)
    found = fit_leanings(model, panel, pd.get_dummies(panel["role"]))
    assert found.to_numpy() == pytest.approx(LEANINGS, abs=0.8)


@pytest.mark.parametrize("informative", [True, False])
def test_types_help_only_if_they_bear_on_play(model, informative):
    training, kinds = experiment(model, np.arange(600) % 3, "lab", 1)
    sorted_play, more = experiment(model, np.arange(240) // 80, "sorted", 2)
    kinds = pd.concat([kinds, more])
    if not informative:
        kinds[:] = np.random.default_rng(0).permutation(kinds.to_numpy())
    populations = typed_populations(model, training, kinds, "lab")
    paths = predict_paths(populations, sorted_play, kinds, copies=30)
    assert (gain_from_types(paths).low > 0) == informative
    blank = predict_paths(populations, sorted_play.assign(share=0.0), kinds, copies=30)
    assert blank[[WITH_TYPES, NO_TYPES]].equals(paths[[WITH_TYPES, NO_TYPES]])


def test_each_group_gets_its_own_members_prediction():
    by_kind = dict(zip(KINDS, map(Committed, (0.0, 1.0, 0.5)), strict=True))
    roles = [0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2, 2]
    panel = play(Cast(list(by_kind.values()), roles), 12).sample(frac=1, random_state=0)
    kinds = panel.groupby("participant")["role"].first().map(KINDS.__getitem__)
    paths = predict_paths({"truth": by_kind}, panel, kinds, copies=2)
    assert group_error(paths, "truth").value == 0
    assert paths["members"].unique().tolist() == ["free rider", "mixed", "other"]
    with pytest.raises(ValueError, match="complete"):
        predict_paths({}, panel[panel["participant"] != kinds.index[0]], kinds)
