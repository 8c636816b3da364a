"""Types from strategy tables, in which a person says what they would give for each others' mean."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr, rankdata

from latent_intentions.core.arrays import Floats
from latent_intentions.panel.studies.study import TABLE_COLUMNS

Rule = Literal["fischbacher", "thoeni_volk"]
Flags = NDArray[np.bool_]

TABLE_TYPES = (
    "conditional cooperator",
    "free rider",
    "hump-shaped",
    "unconditional cooperator",
    "other",
)
CONDITIONAL, FREE_RIDER, HUMP, UNCONDITIONAL, OTHER = TABLE_TYPES

_MOST_CLUSTERED = 20_000


def classify_tables(tables: pd.DataFrame, rule: Rule = "fischbacher") -> pd.Series:
    """Give each strategy table its type, by published rules.

    A table is conditional if it never falls and is not constant, or if it correlates with the
    others' mean. For "fischbacher" that means a positive Spearman correlation with p < 0.01, and
    for "thoeni_volk" a Pearson correlation of at least 0.5. Failing that, it is hump-shaped if it
    passes the same test up to a peak, and in mirror image after it.

    Args:
        tables: People x replies, in the order of the others' mean, in tokens or in shares.
        rule: That of Fischbacher, Gächter and Fehr (2001), or of Thöni and Volk (2018).

    Returns:
        The name of each row's type.

    >>> tables = pd.DataFrame([[0, 0, 0, 0], [0, 1, 1, 3], [0, 2, 1, 0], [2, 2, 2, 2]])
    >>> classify_tables(tables).tolist()
    ['free rider', 'conditional cooperator', 'hump-shaped', 'other']
    """
    tests = {"fischbacher": _spearman_test, "thoeni_volk": _pearson_test}
    if rule not in tests:
        raise ValueError(f"There is no rule {rule!r}. Choose from {list(tests)}.")
    replies, test = _replies(tables), tests[rule]
    highest, hump = replies.max(axis=1), np.zeros(len(replies), dtype=bool)
    for peak in range(1, replies.shape[1] - 1):
        up, down = _rises(replies[:, : peak + 1], test), _rises(-replies[:, peak:], test)
        hump |= (replies[:, peak] == highest) & up & down
    type_if_constant = UNCONDITIONAL if rule == "thoeni_volk" else OTHER
    in_order = {
        FREE_RIDER: highest == 0,
        type_if_constant: highest == replies.min(axis=1),
        CONDITIONAL: _rises(replies, test),
        HUMP: hump,
    }
    types = np.select(list(in_order.values()), list(in_order), OTHER)
    return pd.Series(types, tables.index, name="type")


def cluster_tables(tables: pd.DataFrame, k: int = 4) -> pd.Series:
    """Cluster rows by Manhattan distance and Ward's linkage, numbered from 0 by their mean.

    Ward's rule assumes Euclidean distances, so here it is a heuristic. Ties are settled by the
    replies themselves. Identical rows are never split, so there may be fewer than `k` clusters.
    The method is that of Fallucchi, Luccasen and Turocy (2019).

    Args:
        tables: People x replies, as for `classify_tables`.
        k: The number of clusters.

    Returns:
        The number of each row's cluster.

    >>> cluster_tables(pd.DataFrame([[9, 9, 9], [0, 0, 1], [0, 0, 0], [8, 9, 9]]), 2).tolist()
    [1, 0, 0, 1]
    """
    if not 1 <= k <= len(tables) <= _MOST_CLUSTERED:
        raise ValueError(
            f"k is {k} for {len(tables):,} rows. Give a k from 1 to the number of rows, and at "
            f"most {_MOST_CLUSTERED:,} rows."
        )
    replies = _replies(tables)
    order = np.lexsort(replies.T)
    replies = replies[order]
    k = min(k, len(np.unique(replies, axis=0)))
    clusters = np.zeros(len(replies), dtype=int)
    if k > 1:
        # Rounding keeps equal distances equal, whether replies are in tokens or in shares.
        clusters = cut_tree(linkage(pdist(replies, "cityblock").round(9), "ward"), k)[:, 0]
    means = pd.Series(replies.mean(axis=1)).groupby(clusters).mean().sort_values(kind="stable")
    by_mean = means.index.get_indexer(clusters)
    return pd.Series(by_mean[order.argsort()], tables.index, name="cluster")


def _replies(tables: pd.DataFrame) -> Floats:
    if set(TABLE_COLUMNS) <= set(tables):
        tables = tables[TABLE_COLUMNS]
    if tables.shape[1] < 3:
        raise ValueError("A strategy table needs at least 3 columns of replies.")
    replies = tables.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float)
    if len(wrong := np.argwhere(~(np.isfinite(replies) & (replies >= 0)))):
        row, column = wrong[0]
        raise ValueError(
            f"Row {tables.index[row]}, column {tables.columns[column]} is blank, negative or not "
            "a number. Pass complete tables, and only their columns of replies."
        )
    return replies


def _rises(replies: Floats, test: Callable[[Floats], Flags]) -> Flags:
    steps = np.diff(replies, axis=1)
    rises = np.count_nonzero(steps, axis=1) > 0
    uneven = rises & (steps < 0).any(axis=1)
    if uneven.any():
        rises[uneven] = test(replies[uneven])
    return rises


def _pearson_test(replies: Floats) -> Flags:
    return pearsonr(replies, np.arange(replies.shape[1]), axis=1).statistic >= 0.5 - 1e-12


def _spearman_test(replies: Floats) -> Flags:
    trend = pearsonr(rankdata(replies, axis=1), np.arange(replies.shape[1]), axis=1)
    return (trend.statistic > 0) & (trend.pvalue < 0.01)
