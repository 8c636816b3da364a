import numpy as np
import pandas as pd
import pytest

from latent_intentions.economy.engine import play
from latent_intentions.publish.definitions import load_definitions

economy = load_definitions("economy")

LEANINGS = np.array([[-3.0, 0, 0], [2.0, 0, -2.0], [0, 0, 0]])


@pytest.fixture(scope="module")
def model():
    return load_definitions("intentions").planted_intentions(8)[1]


def experiment(model, roles, study, seed):
    mixed = economy.MixedPopulation(
        [economy.Leaning(model, weights) for weights in LEANINGS], roles
    )
    panel = play(mixed, len(roles), seed=seed, study=study)
    return panel, panel.groupby("participant")["role"].first().map(economy.TABLE_TYPES.__getitem__)


def test_planted_leanings_come_back(model):
    panel, _ = experiment(model, np.arange(900) % 3, "lab", 0)
    found = economy.fit_leanings(model, panel, pd.get_dummies(panel["role"]))
    assert found.to_numpy() == pytest.approx(LEANINGS, abs=0.8)


@pytest.mark.parametrize("informative", [True, False])
def test_types_help_only_if_they_bear_on_play(model, informative):
    training, types = experiment(model, np.arange(600) % 3, "lab", 1)
    sorted_play, more = experiment(model, np.arange(240) // 80, "sorted", 2)
    types = pd.concat([types, more])
    if not informative:
        types[:] = np.random.default_rng(0).permutation(types.to_numpy())
    leanings = economy.leanings_by_type(model, training, types, "lab")
    populations = {name: [economy.Leaning(model, w) for w in leanings[name]] for name in leanings}
    paths = economy.predict_paths(populations, sorted_play, types, copies=30)
    assert (economy.gain_from_types(paths).low > 0) == informative
    blank = economy.predict_paths(populations, sorted_play.assign(share=0.0), types, copies=30)
    assert blank[list(populations)].equals(paths[list(populations)])


def test_each_group_gets_its_own_members_prediction():
    by_type = [economy.Committed(share) for share in (0.0, 1.0, 0.5)]
    roles = [0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2, 2]
    panel = play(economy.MixedPopulation(by_type, roles), 12).sample(frac=1, random_state=0)
    types = panel.groupby("participant")["role"].first().map(economy.TABLE_TYPES.__getitem__)
    paths = economy.predict_paths({"truth": by_type}, panel, types, copies=2)
    assert economy.group_error(paths, "truth").value == 0
    assert paths["members"].unique().tolist() == ["free rider", "mixed", "other"]
    with pytest.raises(ValueError, match="complete"):
        economy.predict_paths({}, panel[panel["participant"] != types.index[0]], types)
