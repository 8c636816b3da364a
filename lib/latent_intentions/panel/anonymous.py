"""Replace a user's ids with numbers that say nothing about anyone."""

import numpy as np
import pandas as pd

from latent_intentions.panel.order import order_by_play


def anonymised(panel: pd.DataFrame) -> pd.DataFrame:
    """The same rows, with new `participant`, `person`, `group` and `unit` ids.

    People are numbered in the order of their play, so the numbers keep no trace of the old ids.

    >>> import latent_intentions as li
    >>> sorted(set(anonymised(li.simulate_panel(8, lengths=[5]))["unit"]))
    ['unit 1', 'unit 2']
    """
    unit, person, participant = order_by_play(panel, "unit", "person", "participant")
    group = order_by_play(panel, "unit", "group")[1]
    ranks = {"unit": unit, "group": group, "person": person, "participant": participant}
    return panel.assign(**{name: _numbered(name, codes) for name, codes in ranks.items()})


def _numbered(name: str, codes: np.ndarray) -> pd.api.extensions.ExtensionArray:
    count = codes.max() + 1
    names = [f"{name} {number:0{len(str(count))}}" for number in range(1, count + 1)]
    return pd.array(names, dtype="str").take(codes)
