from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.stats.permutation import permutation_test


def run(values, treated, units, **options):
    totals = pd.DataFrame(values)
    return permutation_test(totals, totals * 0 + 1, treated, units, **options)


def test_between_units_equals_the_full_enumeration():
    values = np.array([0.1, 0.5, 0.2, 0.45, 0.9, 0.4, 0.7])

    def statistic(treated):
        a, b = values[list(treated)], np.delete(values, treated)
        return abs(a.mean() - b.mean()) / np.sqrt(a.var() / len(a) + b.var() / len(b))

    exact = np.mean([statistic(c) >= statistic((4, 5, 6)) for c in combinations(range(7), 3)])
    test = run(values, np.arange(7) > 3, range(7), n_permutations=19_999)
    assert test.table.p[0] == pytest.approx(exact, abs=0.01)
    assert test.smallest_p == pytest.approx(1 / 35)
    assert test.table.difference[0].value == pytest.approx(values[4:].mean() - values[:4].mean())


def test_pairs_equal_the_sign_flip_test_and_beat_the_unpaired_one():
    level, gain = np.arange(7.0), np.array([0.3, 0.2, 0.4, -0.1, 0.25, 0.35, 0.15])
    values, treated = np.r_[level, level + gain], np.arange(14) > 6
    exact = np.mean([abs(gain @ s) >= gain.sum() - 1e-12 for s in product([-1, 1], repeat=7)])
    paired = run(values, treated, np.arange(14) % 7, n_permutations=19_999)
    assert (paired.paired_units, paired.table.p[0]) == (7, pytest.approx(exact, abs=0.005))
    assert run(values, treated, range(14)).table.p[0] > 0.5


def test_many_people_in_few_units_prove_nothing():
    units = np.arange(600) // 100
    test = run(1.0 * (units > 2), units > 2, units)
    assert test.smallest_p == 0.1
    few_relabellings = [
        run(1.0 * (units > 2), units > 2, units, n_permutations=19, seed=seed) for seed in range(20)
    ]
    assert min(test.table.p_adjusted[0] for test in few_relabellings) == 0.1


def test_labels_stay_within_their_stratum():
    stratum = np.arange(20) > 9
    assert run(1.0 * stratum, stratum, range(20)).table.p[0] < 0.01
    assert run(1.0 * stratum, stratum, range(20), strata=stratum).table.p[0] == 1


def test_adjustment_holds_the_rate_over_many_outcomes():
    rng, units = np.random.default_rng(0), np.arange(48) // 4
    smallest = [
        run(rng.normal(size=(12, 8))[units], units % 2, units, n_permutations=99, seed=seed)
        .table[["p", "p_adjusted"]]
        .min()
        for seed in range(150)
    ]
    raw, adjusted = (pd.DataFrame(smallest) <= 0.05).mean()
    assert adjusted < 0.1
    assert raw > 0.2


def test_a_planted_effect_is_found_and_a_sham_treatment_is_not():
    panel = load_definitions("treatments").simulate_treatments(
        80, control={"free rider": 1, "cooperator": 9}, treated=["free rider"]
    )
    sham = (panel.treatment == "control") & (pd.factorize(panel.unit)[0] % 2 == 0)
    panel["treatment"] = panel.treatment.mask(sham, "a sham")
    fits = li.cluster_players(panel, 2), li.fit_intentions(panel, 2, n_starts=2)
    tests = li.compare_treatments(panel.sample(frac=1, random_state=0), *fits)
    assert tests["a sham"].table.p_adjusted.min() > 0.05
    assert tests["treated"].smallest_p == tests["treated"].table.p_adjusted.min() == 2 / 2000
    for outcome in ("Type: free rider", "Intention 1 keep"):
        assert tests["treated"].table.p_adjusted[outcome] < 0.01
        assert tests["treated"].table.difference[outcome].value == pytest.approx(0.9, abs=0.1)
    with pytest.raises(ValueError, match="no treatment 'x'"):
        li.compare_treatments(panel, *fits, control="x")
