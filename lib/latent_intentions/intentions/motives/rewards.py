"""What each motive wants, how a person decides, and what makes a motive change.

Two rules keep a motive's name true in any fit. Each of its main weights has a fixed sign and a
least size, its *anchor*. And no feature of a style favours keeping over giving, or remembers which
of the two someone has done: memory of that kind would take over the motives' work. The blind style,
which follows no motive, is the one exception.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.intentions.features import FEATURES, Feature
from latent_intentions.intentions.history import View
from latent_intentions.intentions.state_action import StateAction

KEEP, MATCH, GIVE = "keep", "match", "give"
MOTIVES = {2: (KEEP, GIVE), 3: (KEEP, MATCH, GIVE)}
MEANINGS = {
    KEEP: "wants to keep the tokens, whatever the others do",
    MATCH: "wants to give about as much as the others have been giving",
    GIVE: "wants to give everything, whatever the others do",
}
# A matcher may aim this far above or below the others, and no further.
WIDEST_MARGIN = 0.3
# Gifts within this of nothing or everything count as that extreme, and within twice this in part.
NEAR = 0.1


def aim(x: StateAction) -> NDArray:
    """What a matcher would like to give: the others' running mean, plus a margin of their own.

    The margin is learnt from middling gifts alone, so that giving nothing or everything cannot
    move it.
    """
    return (x.others_mean + x.middling_margin.clip(-WIDEST_MARGIN, WIDEST_MARGIN)).clip(0, 1)


def rounding(x: StateAction) -> NDArray:
    """For nothing and everything, 1 if the aim lies there, falling to 0 if it is half."""
    return x.is_extreme * np.maximum(1 - 2 * abs(x.share - aim(x)), 0)


def nearly(x: StateAction, extreme: int) -> NDArray:
    """For the level beside nothing (0) or everything (1), how nearly it has meant that extreme.

    A level is coarse: one token and six are both "under a third". The person's own middling gifts
    tell which it is for them.
    """
    beside = x.share[-2] if extreme else x.share[1]
    return (x.share == beside) * np.clip(2 - abs(x.middling_mean - extreme) / NEAR, 0, 1)


def ignoring(x: StateAction) -> NDArray:
    """A token gift among generous people, or the reverse. Habit alone would let a matcher do so."""
    above, below = (np.maximum(abs(x.others_mean - extreme) - 2 * NEAR, 0) for extreme in (0, 1))
    return nearly(x, 0) * above + nearly(x, 1) * below


def own_odds(x: StateAction) -> NDArray:
    """How one's earlier choices divide between nothing and everything, as log odds against even."""
    counts = x.times_chosen + 2
    return x.is_extreme * np.log(2 * counts / (counts[0] + counts[-1]))


WANT_FEATURES = {
    "giving": FEATURES["giving"],
    "nothing": Feature("1 for the lowest level", lambda x: x.share == x.share[0]),
    "next to nothing": Feature(
        "for the next level, how near one's middling gifts have been to nothing",
        lambda x: nearly(x, 0),
    ),
    "everything": FEATURES["everything"],
    "nearly everything": Feature(
        "for the level below, how near one's middling gifts have been to everything",
        lambda x: nearly(x, 1),
    ),
    "exceeding the aim": Feature(
        "how far it is above the aim", lambda x: np.maximum(x.share - aim(x), 0)
    ),
    "falling short of the aim": Feature(
        "how far it is below the aim", lambda x: np.maximum(aim(x) - x.share, 0)
    ),
    "missing the others": Feature(
        "its distance from the others' last mean", lambda x: abs(x.share - x.others)
    ),
    "ignoring the others": Feature(
        "for next to nothing or nearly everything, how far the others are from giving that",
        ignoring,
    ),
    "opening gift": FEATURES["opening gift"],
    "giving near the end": FEATURES["giving near the end"],
}
STYLE_FEATURES = {
    "changing": FEATURES["changing"],
    "size of change": FEATURES["size of change"],
    "middling habit": Feature(
        "for a middling level, the fading count of one's earlier choices of it",
        lambda x: ~x.is_extreme * x.recently_chosen,
    ),
    "leaving one's middling mean": Feature(
        "for a middling level, its squared distance from the running mean of one's middling gifts",
        lambda x: ~x.is_extreme * (x.share - x.middling_mean) ** 2,
    ),
    "rounding to an extreme": Feature("for all or nothing, how near it is to the aim", rounding),
    "rounding, by habit": Feature(
        "the same, times the part of one's recent gifts that were whole quarters",
        lambda x: rounding(x) * x.quarters_part,
    ),
    "opening with half": FEATURES["opening with half"],
    "opening with an extreme": Feature(
        "1 for all or nothing, in round 1", lambda x: x.is_extreme & (x.round == 1)
    ),
    "all or nothing": FEATURES["all or nothing"],
    "habit of extremes": Feature(
        "for all or nothing, their part of one's earlier choices, less a half",
        lambda x: x.is_extreme * (x.extremes_part - 0.5),
    ),
}
# With these a matcher could swing between nothing and everything and still be called a matcher.
NOT_FOR_MATCHERS = ("all or nothing", "habit of extremes")
# Keeping and giving pull at least this hard, for each unit of share. The weight on inertia is a
# cost, and a smaller one: or else someone could give everything while their motive was to keep.
PULL = 4.0
INERTIA = "size of change"
# Only someone who chooses blindly has this, so it takes no work from a motive.
BLIND_FEATURES = {"own odds": Feature("how one has divided all from nothing", own_odds)}
MOTIVE_FEATURES = WANT_FEATURES | STYLE_FEATURES | BLIND_FEATURES


class Want(NamedTuple):
    """A motive's weight on a feature. If it has a `sign`, its size is more than the `anchor`."""

    motive: str
    feature: str
    sign: int = 0
    anchor: float = 0.0


WANTS = (
    Want(KEEP, "giving", -1, PULL),
    Want(KEEP, "nothing", +1, 1.0),
    Want(KEEP, "next to nothing", +1, 3.0),
    Want(MATCH, "exceeding the aim", -1, 2.0),
    Want(MATCH, "falling short of the aim", -1, 2.0),
    Want(MATCH, "missing the others", -1),
    Want(MATCH, "ignoring the others", -1, 14.0),
    Want(MATCH, "opening gift"),
    Want(MATCH, "giving near the end"),
    Want(GIVE, "giving", +1, PULL),
    Want(GIVE, "everything", +1, 1.0),
    Want(GIVE, "nearly everything", +1, 3.0),
)

CUES = {
    "the others' last mean": lambda x: x.others - 0.5,
    "having given more than the others": lambda x: x.own - x.others,
    "the end being near": lambda x: 1 / np.maximum(x.rounds_left, 1),
    "one's running mean": lambda x: x.own_mean - 0.5,
    "one's part of extremes": lambda x: x.extremes_part,
}


def cue_table(view: View) -> Floats:
    """What may prompt a change of motive (cues x players). What was not seen is 0."""
    with np.errstate(invalid="ignore"):
        terms = StateAction(view)
        return np.nan_to_num([cue(terms) for cue in CUES.values()])
