"""How far contributions fall over a game."""

from dataclasses import asdict

import pandas as pd

from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate


def fall(panel: pd.DataFrame, *, before_end: int = 0) -> Estimate:
    """Each person's share in round 1 less their share in the last round, averaged over people.

    `before_end` stops that many rounds short. Anyone who missed either round is left out.

    >>> import latent_intentions as li
    >>> fall(li.simulate_panel(40, types=["quitter"], noise=0)).value
    1.0
    """
    first = panel[panel["round"] == 1].set_index("participant")
    last = panel[panel["round"] == panel["n_rounds"] - before_end].set_index("participant")
    return clustered_mean(first["share"] - last["share"].reindex(first.index), first["unit"])


def mean_path(panel: pd.DataFrame) -> pd.DataFrame:
    """The mean share in each round (`value`), with its interval (`low`, `high`)."""
    rows = {
        number: asdict(clustered_mean(part["share"], part["unit"]))
        for number, part in panel.groupby("round")
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("round")
