"""How people move between intentions: adoption, switches, dwell times and entropy."""

import numpy as np
import pandas as pd
from scipy.special import entr

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.intentions.model import Decoding

UNDECIDED = -1


def adopted(posterior: Floats, threshold: float = 0.5) -> Indices:
    """The intention whose probability exceeds `threshold` in each row, or -1 if none does.

    >>> adopted(np.array([[0.9, 0.1], [0.4, 0.6]]), threshold=0.8).tolist()
    [0, -1]
    """
    if not 0.5 <= threshold < 1:
        raise ValueError(f"threshold is {threshold}; it must be at least 0.5 and under 1.")
    return np.where(posterior.max(axis=1) > threshold, posterior.argmax(axis=1), UNDECIDED)


def path_summary(panel: pd.DataFrame, decoding: Decoding, threshold: float = 0.5) -> pd.DataFrame:
    """A row a participant.

    `transitions` counts pairs of successive rounds, and `up` and `down` the expected switches among
    them to an intention that gives more or less. `main` is the intention held most, `rival_peak`
    the highest probability that any other reaches, and `rival_adopted` whether that exceeds
    `threshold`. `entropy` is the mean uncertainty about a round's intention, in bits.
    """
    person, names = pd.factorize(panel["participant"], sort=True)
    posterior, pairs = decoding.posterior, decoding.pairs
    main = pd.DataFrame(posterior).groupby(person).sum().to_numpy().argmax(axis=1)
    rivals = np.where(np.arange(posterior.shape[1]) == main[person, None], 0, posterior)
    rows = pd.DataFrame(
        {
            "transitions": pairs.sum(axis=(1, 2)).round().astype(int),
            "up": np.triu(pairs, 1).sum(axis=(1, 2)),
            "down": np.tril(pairs, -1).sum(axis=(1, 2)),
            "rival_peak": rivals.max(axis=1),
            "rival_adopted": adopted(rivals, threshold) != UNDECIDED,
            "entropy": entr(posterior).sum(axis=1) / np.log(2),
        }
    )
    how = {"rival_peak": "max", "rival_adopted": "max", "entropy": "mean"}
    summary = rows.groupby(person).agg({column: how.get(column, "sum") for column in rows})
    return summary.assign(main=main).set_axis(pd.Index(names, name="participant"))
