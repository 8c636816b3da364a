"""What each fitted intention does, in figures and in a word, and whether it is needed at all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats
from latent_intentions.intentions.history import Decisions, View

_NUDGE = 0.25
EMPTY_SHARE = 0.01
_SAME_POLICY = 0.05

# The first rule that an intention's profile meets gives its name.
WORDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "keep": ("gives under 15%", lambda p: p.gives < 0.15),
    "give": ("gives over 85%", lambda p: p.gives > 0.85),
    "hold": ("repeats its last level over 80% of the time", lambda p: p.repeats > 0.8),
    "invest": ("gives over 0.1 less when the end is at hand", lambda p: p.ending < -0.1),
    "match": ("passes on over 0.4 of a rise in the others' mean", lambda p: p.responds > 0.4),
    "waver": ("scatters by over 0.3 of the endowment", lambda p: p.scatter > 0.3),
    "give little": ("gives under a third", lambda p: p.gives < 1 / 3),
    "give much": ("gives over two thirds", lambda p: p.gives > 2 / 3),
    "give half": ("gives from a third to two thirds", lambda p: True),
}


def profile_intentions(
    policies: Callable[[View], Floats],
    decisions: Decisions,
    posterior: Floats,
    words: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A row an intention, over the decisions that `posterior` gives it.

    `share` is its part of all decisions and `gives` the mean level chosen. `repeats` is how often
    the last level is chosen again. `responds` is the change in expected giving for each unit by
    which the others' last mean is raised, and `ending` its change if one round is left and not ten.
    `scatter` is the root mean squared miss of that expectation. Unless `words` are given, the
    `name` follows from those figures.
    """
    view, values = decisions.view, decisions.view.grid.values
    lower, higher = (np.clip(view.others + nudge, 0, 1) for nudge in (-_NUDGE, _NUDGE))
    same = values @ policies(view)
    less, more = (values @ policies(view.with_others(others)) for others in (lower, higher))
    early, last = (
        values @ policies(replace(view, rounds_left=np.full(len(view), left))) for left in (10, 1)
    )
    repeated = np.where(
        decisions.history.follows, np.diff(decisions.actions, prepend=0) == 0, np.nan
    )

    def mean(measure: Floats) -> Floats:
        weights = posterior.T * ~np.isnan(measure)
        return (weights * np.nan_to_num(measure)).sum(axis=1) / (weights.sum(axis=1) + 1e-300)

    profile = pd.DataFrame(
        {
            "share": posterior.mean(axis=0),
            "gives": mean(values[decisions.actions]),
            "responds": mean((more - less) / (higher - lower)),
            "ending": mean(last - early),
            "repeats": mean(repeated),
            "scatter": np.sqrt(mean((values[decisions.actions] - same) ** 2)),
        }
    )
    words = words or [
        next(word for word, (_, rule) in WORDS.items() if rule(row)) for row in profile.itertuples()
    ]
    profile.insert(0, "name", [f"{k + 1} {word}" for k, word in enumerate(words)])
    return profile.rename_axis("intention")


def find_redundant(
    policies: Floats, posterior: Floats
) -> tuple[tuple[int, ...], tuple[tuple, ...]]:
    """The empty intentions, and the pairs that duplicate one another.

    An empty one has under 1% of the decisions. Duplicates' policies differ by under 0.05 in total
    variation, on average over the decisions that either of them has.
    """
    empty = tuple(np.flatnonzero(posterior.mean(axis=0) < EMPTY_SHARE).tolist())
    duplicates = tuple(
        (j, k)
        for j, k in combinations(range(len(policies)), 2)
        if np.average(
            np.abs(policies[j] - policies[k]).sum(axis=0) / 2,
            weights=posterior[:, j] + posterior[:, k] + 1e-300,
        )
        < _SAME_POLICY
    )
    return empty, duplicates
