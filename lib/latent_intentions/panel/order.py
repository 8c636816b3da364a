"""The one order of people, which follows from their play and not from their ids.

Folds, starts and resamples are drawn in this order, so a result depends on the play and the seed
alone. Ids decide only among people whose rows are the same in every other way, and so could trade
places unnoticed.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.arrays import Indices

_PLAY = ["round", "share", "others_share"]


def order_by_play(panel: pd.DataFrame, *levels: str) -> list[Indices]:
    """For each id column of `levels`, each row's rank from 0. Give the widest level first.

    Ids are ranked by the wider ones that hold them, then by a hash of their play, and then by a
    hash of the other columns.

    >>> pair = pd.DataFrame({"participant": ["a", "b"], "round": 1, "share": [0.0, 1.0]})
    >>> respelt = pair.assign(participant=["z", "y"])
    >>> bool((order_by_play(pair, "participant")[0] == order_by_play(respelt, "participant")).all())
    True
    """
    play = play_hashes(panel)
    rest = _hashes(panel.select_dtypes(["number", "bool"]))
    if "treatment" in panel:
        rest += _hashes(panel[["treatment"]])
    if "study" in panel:
        study = pd.factorize(panel["study"])[0]
        rest += total_hash(play, study)[study]

    ranks: list[Indices] = []
    for level in levels:
        codes = pd.factorize(panel[level], sort=True)[0]
        holders = [pd.Series(wider).groupby(codes).min().to_numpy() for wider in ranks]
        keys = [*holders, total_hash(play, codes), total_hash(rest, codes)]
        ranks.append(np.argsort(np.lexsort(keys[::-1]))[codes])
    return ranks


def play_hashes(panel: pd.DataFrame) -> NDArray[np.uint64]:
    """A hash of each row's round, share and others' share."""
    # Rounding hides the order in which means were added up, and adding zero turns -0.0 into 0.0.
    return _hashes(panel.filter(_PLAY).astype(float).round(9) + 0.0)


def total_hash(hashes: NDArray[np.uint64], codes: Indices) -> NDArray[np.uint64]:
    """One hash for each code, which does not depend on the order of its rows."""
    totals = np.zeros(codes.max() + 1, dtype=np.uint64)
    np.add.at(totals, codes, hashes)
    return totals


def _hashes(columns: pd.DataFrame) -> NDArray[np.uint64]:
    if columns.empty:
        return np.zeros(len(columns), dtype=np.uint64)
    return pd.util.hash_pandas_object(columns, index=False).to_numpy(copy=True)
