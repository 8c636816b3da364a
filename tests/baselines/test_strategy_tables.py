import numpy as np
import pandas as pd
import pytest
from scipy import stats

from latent_intentions.baselines.strategy_tables import (
    TABLE_TYPES,
    classify_tables,
    cluster_tables,
)
from latent_intentions.panel.studies.catalogue import load_strategy_tables
from latent_intentions.publish.definitions import load_definitions

simulate_tables = load_definitions("strategy_types").simulate_tables


@pytest.fixture(scope="module")
def fischbacher(studies_folder):
    return load_strategy_tables(studies_folder).query("study == 'fischbacher_gaechter_2010'")


def test_the_published_labels_are_matched(fischbacher):
    wrong = fischbacher.index[classify_tables(fischbacher) != fischbacher["authors_type"]]
    assert len(fischbacher) == 140
    assert [participant[-3:] for participant in wrong] == ["522", "601"]


def test_sizes_agree_with_an_independent_implementation(fischbacher):
    counts = classify_tables(fischbacher, "thoeni_volk").value_counts()
    assert counts[list(TABLE_TYPES)].tolist() == [79, 32, 18, 2, 9]
    assert sorted(cluster_tables(fischbacher).value_counts()) == [3, 29, 42, 66]


def test_the_correlation_tests_agree_with_scipy():
    rng = np.random.default_rng(0)
    tables = pd.DataFrame(np.rint(np.arange(21) / 3 + rng.uniform(0, 12, (100, 21))))
    spearman = [stats.spearmanr(range(21), row).pvalue < 0.01 for row in tables.to_numpy()]
    pearson = [stats.pearsonr(range(21), row).statistic >= 0.5 for row in tables.to_numpy()]
    assert 20 < sum(spearman) < sum(pearson) < 80
    assert (classify_tables(tables) == "conditional cooperator").tolist() == spearman
    assert (classify_tables(tables, "thoeni_volk") == "conditional cooperator").tolist() == pearson


def test_planted_tables_come_back_and_random_ones_are_other():
    truth = pd.Series(TABLE_TYPES).repeat(100).reset_index(drop=True)
    tables = simulate_tables(truth)
    right = (classify_tables(tables, "thoeni_volk") == truth).groupby(truth).mean()
    assert right.min() > 0.85
    assert (classify_tables(tables)[truth == "other"] == "other").mean() > 0.95


def test_tied_distances_are_not_settled_by_the_ids():
    tables = pd.DataFrame([[0, 0, 0], [1, 1, 1], [2, 2, 2]], list("abc"))
    assert (
        cluster_tables(tables, 2).tolist()
        == cluster_tables(tables.set_axis(list("cba")), 2).tolist()
    )


def test_clusters_ignore_row_order_and_never_split_identical_rows():
    tables = simulate_tables(pd.Series(TABLE_TYPES * 20))
    shuffled = tables.sample(frac=1, random_state=0)
    assert cluster_tables(shuffled).sort_index().equals(cluster_tables(tables))
    assert cluster_tables(pd.DataFrame(np.zeros((9, 21)))).nunique() == 1


@pytest.mark.parametrize("entry", [np.nan, -1, "five"])
def test_a_bad_entry_is_located(entry):
    tables = pd.DataFrame([[0, 1, 2], [0, entry, 2]], ["ann", "bo"], list("xyz"))
    with pytest.raises(ValueError, match="Row bo, column y"):
        classify_tables(tables)
