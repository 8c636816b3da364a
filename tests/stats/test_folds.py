import numpy as np
import pandas as pd
import pytest

from latent_intentions.stats.folds import reserved_units, unit_folds


@pytest.fixture
def panel():
    sizes = np.random.default_rng(0).integers(5, 60, 100)
    units = np.repeat(np.arange(100), sizes)
    return pd.DataFrame({"unit": units.astype(str), "study": np.where(units < 5, "small", "large")})


def test_folds_keep_units_whole_and_spread_each_study(panel):
    panel["fold"] = unit_folds(panel, 5)
    assert (panel.groupby("unit")["fold"].nunique() == 1).all()
    assert (panel.groupby("study")["fold"].nunique() == 5).all()
    sizes = panel["fold"].value_counts()
    assert sizes.max() < 1.1 * sizes.min()


def test_folds_follow_the_seed_and_not_the_row_order(panel):
    shuffled = panel.sample(frac=1, random_state=0)
    assert (unit_folds(shuffled, 5, 1) == unit_folds(panel, 5, 1)[shuffled.index]).all()
    assert (unit_folds(panel, 5, 1) != unit_folds(panel, 5, 2)).any()


def test_no_fold_is_empty_when_each_study_has_one_unit():
    panel = pd.DataFrame({"unit": list("abc"), "study": list("xyz")})
    assert sorted(unit_folds(panel, 3)) == [0, 1, 2]


def test_too_few_units_are_refused():
    with pytest.raises(ValueError, match="the panel has 2"):
        unit_folds(pd.DataFrame({"unit": list("aab")}), 3)


def test_a_unit_is_reserved_whatever_else_is_in_the_panel(panel):
    part = panel.sample(300, random_state=0)
    assert reserved_units(part).any()
    assert (reserved_units(part) == reserved_units(panel)[part.index]).all()
