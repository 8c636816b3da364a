import numpy as np
import pandas as pd
import pytest
from scipy import stats

from latent_intentions.stats.bootstrap import (
    bootstrap_units,
    interval_from_draws,
    resample_units,
    resample_weights,
)
from latent_intentions.stats.clustered import clustered_mean, clustered_ratio, clustered_share


def test_equal_units_give_the_t_interval_of_their_means():
    values = np.random.default_rng(0).normal(size=(6, 4))
    expected = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    estimate = clustered_mean(values.ravel(), np.arange(24) // 4)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("sizes", [[4] * 4, [4] * 30, [60, 4, 4, 4, 4, 4]])
def test_intervals_cover_the_truth_with_few_or_uneven_units(sizes):
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(len(sizes)), sizes)
    weights = resample_weights(units, 300)
    covered = []
    for _ in range(300):
        values = rng.normal(size=len(sizes))[units] + rng.normal(size=len(units))
        draws = weights @ values / weights.sum(axis=1)
        both = clustered_mean(values, units), interval_from_draws(values.mean(), draws, units)
        covered.append([estimate.low < 0 < estimate.high for estimate in both])
    assert np.mean(covered, axis=0).min() > 0.91


def test_one_unit_bounds_nothing():
    frame = pd.DataFrame({"unit": "a", "share": [0.1, 0.3]})
    for estimate in (
        clustered_mean(frame["share"], frame["unit"]),
        bootstrap_units(lambda rows: rows["share"].mean(), frame),
    ):
        assert (estimate.value, estimate.low, estimate.high) == (0.2, -np.inf, np.inf)


def test_a_ratios_interval_ends_where_the_paired_comparison_changes_its_verdict():
    rng, units = np.random.default_rng(0), np.repeat(np.arange(6), [9, 4, 4, 4, 4, 5])
    bottom = rng.normal(1, 1, 30)
    top = 0.5 * bottom + rng.normal(0, 0.5, 30)
    ratio = clustered_ratio(top, bottom, units)
    assert ratio.value == pytest.approx(top.sum() / bottom.sum())
    assert clustered_mean(top - ratio.low * bottom, units).low == pytest.approx(0, abs=1e-9)
    assert clustered_mean(top - ratio.high * bottom, units).high == pytest.approx(0, abs=1e-9)
    assert clustered_ratio(top, bottom - 0.95 * bottom.mean(), units).high == np.inf


def test_missing_values_are_left_out():
    assert clustered_mean([1, np.nan, 3], list("abc")) == clustered_mean([1, 3], list("ac"))


def test_a_share_of_independent_people_has_about_wilsons_interval():
    estimate = clustered_share(np.arange(500) < 50, np.arange(500))
    expected = stats.binomtest(50, 500).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected), abs=1e-3)


def test_a_unit_drawn_twice_is_two_whole_units():
    frame = pd.DataFrame({"unit": list("abcabcaa"), "participant": list("pqrpqrss")})
    frame["origin"] = frame["unit"]
    drawn = resample_units(frame, np.random.default_rng(0))
    units = drawn.groupby("unit")["origin"].agg(["first", "nunique", "size"])
    assert len(units) == 3
    assert units["first"].duplicated().any()
    assert (units["nunique"] == 1).all()
    assert (units["size"] == units["first"].map({"a": 4, "b": 2, "c": 2})).all()
    assert (drawn["participant"].value_counts() == 2).all()


def test_the_bootstrap_of_a_mean_agrees_with_the_jackknife():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"unit": np.arange(200) // 4, "share": rng.random(50).repeat(4)})
    drawn = bootstrap_units(lambda rows: rows["share"].mean(), frame)
    exact = clustered_mean(frame["share"], frame["unit"])
    assert drawn.standard_error == pytest.approx(exact.standard_error, rel=0.15)
