"""How common each type is."""

from collections.abc import Sequence

import pandas as pd

from latent_intentions.stats.clustered import clustered_share


def type_shares(types: pd.Series, units: pd.Series, names: Sequence[str]) -> pd.Series:
    """Each name's share of the people in `types`, as an `Estimate` that takes the types as given.

    `types` and `units` are indexed by participant.
    """
    units = units[types.index]
    shares = [clustered_share(types == name, units) for name in names]
    return pd.Series(shares, pd.Index(names, name="type"), name="share")
