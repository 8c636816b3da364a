"""The named features in which rewards are linear.

Own payoff, the group's gain, and the difference between giving more and giving less than the
others are all linear in the contribution. Choices cannot tell them apart, so one feature, "giving",
stands for all three.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from latent_intentions.intentions.history import View
from latent_intentions.intentions.state_action import StateAction

Formula = Callable[[StateAction], ArrayLike]


class Feature(NamedTuple):
    """A feature in words and as a formula. A `shared` one has one weight for all intentions."""

    meaning: str
    formula: Formula
    shared: bool = False


FEATURES = {
    "giving": Feature("the share given", lambda x: x.share),
    "giving more than the others": Feature(
        "how far it exceeds the others' last mean", lambda x: np.maximum(x.share - x.others, 0)
    ),
    "distance from the others": Feature(
        "its squared distance from the others' last mean", lambda x: (x.share - x.others) ** 2
    ),
    "changing": Feature("1 if the level differs from one's last", lambda x: x.is_change),
    "size of change": Feature("its distance from one's last share", lambda x: abs(x.share - x.own)),
    "all or nothing": Feature("1 for the lowest and the highest level", lambda x: x.is_extreme),
    "giving near the end": Feature(
        "the share over the rounds left, this one included", lambda x: x.share / x.rounds_left
    ),
    "opening gift": Feature("the share, in round 1", lambda x: x.share * (x.round == 1)),
    "leaving one's average": Feature(
        "its squared distance from one's running mean", lambda x: (x.share - x.own_mean) ** 2
    ),
    "leaving one's margin": Feature(
        "its distance from the others' last mean plus one's usual margin over that",
        lambda x: abs(x.share - (x.others + x.usual_margin).clip(0, 1)),
    ),
    "habit": Feature(
        "log(1 + 2n), after n earlier choices of this level",
        lambda x: np.log(1 + 2 * x.times_chosen),
        shared=True,
    ),
    "habit of extremes": Feature(
        "for all or nothing, their part of one's earlier choices",
        lambda x: x.is_extreme * x.extremes_part,
        shared=True,
    ),
    "round numbers": Feature(
        "for all or nothing, the part of one's recent gifts that were whole quarters",
        lambda x: x.is_extreme * x.quarters_part,
        shared=True,
    ),
    "jumping to an extreme": Feature(
        "for all or nothing, the root of the distance from one's last share",
        lambda x: x.is_extreme * np.sqrt(abs(x.share - x.own)),
        shared=True,
    ),
    "everything": Feature("1 for the highest level", lambda x: x.share == x.share[-1], shared=True),
    "bold opening": Feature(
        "its squared distance from half, in round 1",
        lambda x: (x.share - 0.5) ** 2 * (x.round == 1),
        shared=True,
    ),
    "opening with half": Feature(
        "1 for the level that holds half, in round 1",
        lambda x: x.is_half & (x.round == 1),
        shared=True,
    ),
}

Features = Sequence[str | Formula] | Mapping[str, Feature | Formula]


def named_features(given: Features) -> dict[str, Feature]:
    """The features that a user listed, by name. A function in a list goes by its own name."""
    pairs = given.items() if isinstance(given, Mapping) else [_with_name(item) for item in given]
    features = {
        name: item if isinstance(item, Feature) else Feature(name, item) for name, item in pairs
    }
    if not features or len(features) < len(given):
        raise ValueError("features must list one feature or more, each once under its own name.")
    for name, feature in features.items():
        if not (isinstance(name, str) and callable(feature.formula)):
            raise ValueError(f"The feature {name!r} needs a name in words, and a function.")
        if feature != FEATURES.get(name, feature):
            raise ValueError(f"{name!r} is the name of a built-in feature. Give yours another.")
    return features


def _with_name(item: str | Formula) -> tuple[str, Feature | Formula]:
    if isinstance(item, str) and item in FEATURES:
        return item, FEATURES[item]
    name = getattr(item, "__name__", "<lambda>")
    if name == "<lambda>":
        raise ValueError(
            f"features holds {item!r}. List some of {list(FEATURES)} and functions of your own, or "
            "give a mapping from a name to each function."
        )
    return name.replace("_", " "), item  # type: ignore[return-value]


def feature_table(
    names: Sequence[str],
    view: View,
    dtype: DTypeLike = np.float64,
    features: Mapping[str, Feature] = FEATURES,
) -> NDArray:
    """The value of each named feature, for each level and player (features x levels x players).

    A feature that needs something a player has not seen is 0 at all their levels, and so plays no
    part in that choice.

    >>> from latent_intentions.core.levels import FIVE_LEVELS
    >>> view = View.opening(1, 10, FIVE_LEVELS).after(np.ones(1), np.full(1, 0.5))
    >>> feature_table(["giving more than the others"], view).round(1).ravel().tolist()
    [0.0, 0.0, 0.0, 0.3, 0.5]
    """
    table = np.empty((len(names), len(view.grid), len(view)), dtype)
    with np.errstate(invalid="ignore", divide="ignore"):
        terms = StateAction(view, dtype)
        for values, name in zip(table, names, strict=True):
            _fill(values, name, features[name].formula(terms))
    return table


def columns_read(features: Iterable[Feature], view: View) -> set[str]:
    """The columns of the panel that these features read."""
    with np.errstate(invalid="ignore", divide="ignore"):
        terms = StateAction(view)
        for feature in features:
            feature.formula(terms)
    return terms.columns_read


def _fill(values: NDArray, name: str, computed: ArrayLike) -> None:
    try:
        values[:] = computed
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The feature {name!r} must give numbers for levels x decisions, as "
            f"`x.share * x.others` does: {error}"
        ) from error
    if np.isfinite(values.sum()):
        return
    if np.isinf(values).any():
        raise ValueError(f"The feature {name!r} is infinite somewhere. Bound it, or give NaN.")
    values[:, np.isnan(values).any(axis=0)] = 0
