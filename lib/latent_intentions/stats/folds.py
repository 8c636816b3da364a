"""Splits that keep every independent unit whole."""

from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.panel.order import order_by_play

_RESERVED_ONE_IN = 5


class Fold(NamedTuple):
    """A fold's `number`, from 0, and a mark on each row that it holds out to `test` on."""

    number: int
    test: NDArray[np.bool_]

    @property
    def train(self) -> NDArray[np.bool_]:
        return ~self.test


def unit_folds(panel: pd.DataFrame, n_folds: int = 5, seed: int = 0) -> NDArray[np.int64]:
    """Give each row a fold, from 0, so that no unit is split and the folds are of like size.

    Each study is spread over the folds. The order of the rows and the spelling of ids play no part.

    >>> panel = pd.DataFrame({"unit": list("aabbccdd")})
    >>> np.bincount(unit_folds(panel, n_folds=2)).tolist()
    [4, 4]
    """
    # scikit-learn takes a second to import, which a fit that needs no folds should not pay.
    from sklearn.model_selection import StratifiedGroupKFold

    [unit_of_row] = order_by_play(panel, "unit")
    n_units = unit_of_row.max() + 1
    if n_folds < 2:
        raise ValueError(f"n_folds is {n_folds}; holding data out needs at least 2 folds.")
    if n_units < n_folds:
        raise ValueError(
            f"{n_folds} folds need {n_folds} independent units (groups that never share a "
            f"member), and the panel has {n_units}. Ask for fewer folds, or add groups."
        )
    shuffled = np.random.default_rng(seed).permutation(n_units)[unit_of_row]
    studies = np.zeros(len(panel), dtype=np.intp)
    if "study" in panel:
        studies = order_by_play(panel, "study")[0]
        # scikit-learn objects to a study with fewer rows than folds, which cannot be spread anyway.
        sizes = np.bincount(studies)
        studies[sizes[studies] < n_folds] = sizes.argmax()
    fold_of_row = np.empty(len(panel), dtype=np.int64)
    splits = StratifiedGroupKFold(n_folds).split(studies, studies, groups=shuffled)
    for fold, (_, test) in enumerate(splits):
        fold_of_row[test] = fold
    return fold_of_row


def held_out_units(panel: pd.DataFrame) -> pd.Series:
    """What is held out whole: units, or people if all are one unit, as strangers can be."""
    for column in "unit", "participant":
        if panel[column].nunique() > 1:
            return panel[column]
    raise ValueError(
        "Holding data out needs at least 2 participants. If it is only to choose a model's size, "
        "give that size (such as n_intentions) instead."
    )


def split_units(panel: pd.DataFrame, n_folds: int, seed: int = 0) -> list[Fold]:
    """Folds of `held_out_units`. With fewer of those than `n_folds`, each is a fold.

    >>> panel = pd.DataFrame({"unit": "one", "participant": list("aabb")})
    >>> [int(fold.test.sum()) for fold in split_units(panel, n_folds=5)]
    [2, 2]
    """
    units = held_out_units(panel)
    fold_of_row = unit_folds(panel.assign(unit=units), min(n_folds, units.nunique()), seed)
    return [Fold(int(number), fold_of_row == number) for number in np.unique(fold_of_row)]


def reserved_units(panel: pd.DataFrame) -> NDArray[np.bool_]:
    """Mark the rows of the fixed fifth of units that is kept out of model design.

    The mark depends on the unit's id alone, so adding or removing data never moves a unit.

    >>> panel = pd.DataFrame({"unit": [f"unit {number}" for number in range(1000)]})
    >>> round(float(reserved_units(panel).mean()), 1)
    0.2
    """
    unit_of_row, units = pd.factorize(panel["unit"])
    digests = [int.from_bytes(sha256(str(unit).encode()).digest()[:8]) for unit in units]
    reserved = np.array([digest % _RESERVED_ONE_IN == 0 for digest in digests], dtype=bool)
    return reserved[unit_of_row]
