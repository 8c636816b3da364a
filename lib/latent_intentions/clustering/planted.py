"""Small simulated games with a known answer, on which to try a clustering method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latent_intentions.panel.schema import ensure_panel

GAME_LENGTHS = (7, 10, 20, 30)
_GROUP_SIZE = 4
_ENDOWMENT = 20


@dataclass(frozen=True)
class RoundState:
    """What people know in one round. `trait` is a lasting draw of their own from 0 to 1."""

    round: int
    time: np.ndarray
    own: np.ndarray
    others: np.ndarray
    trait: np.ndarray
    luck: np.ndarray
    switch_time: np.ndarray


def _moody(now: RoundState) -> np.ndarray:
    """Long spells of all or nothing."""
    mood = np.round(now.own)
    chance_of_change = 0.5 if now.round == 1 else 0.2
    return np.where(now.luck < chance_of_change, 1 - mood, mood)


RULES_OF_PLAY: dict[str, Callable[[RoundState], np.ndarray | float]] = {
    "free rider": lambda now: 0.0,
    "consistent cooperator": lambda now: 1.0,
    "threshold switcher": lambda now: np.where(now.time < now.switch_time, 1, 0),
    "frequent switcher": lambda now: np.where(now.trait < 0.5, now.round + 1, now.round) % 2,
    "moderate contributor": lambda now: 0.5,
    "rising contributor": lambda now: np.where(now.time < now.switch_time, 0, 1),
    "conditional cooperator": lambda now: now.others if now.round > 1 else now.trait,
    "fading cooperator": lambda now: 0.8 - 0.6 * now.time,
    "random": lambda now: now.luck,
    "all or nothing": lambda now: np.where(now.luck < 0.5, 1, 0),
    "sluggish": lambda now: 0.7 * now.own + 0.2 * now.others if now.round > 1 else now.trait,
    "moody": _moody,
    "low contributor": lambda now: 0.25,
    "high contributor": lambda now: 0.75,
    "continuum": lambda now: now.trait,
}
SEPARATE_TYPES = tuple(RULES_OF_PLAY)[:6]


def planted_panel(
    rules: Sequence[str],
    participants: int = 240,
    *,
    lengths: Sequence[int] = GAME_LENGTHS,
    noise: float = 0.08,
    switching: tuple[float, float] = (0.35, 0.7),
    seed: int = 0,
) -> pd.DataFrame:
    """Groups of four whose members follow the named `RULES_OF_PLAY`, in equal numbers.

    Rules are dealt at random, so they are independent of group and of game length. People who
    switch once do so at a time of their own within `switching`, as a share of the game. The
    rule's name is in the column `true_type`.

    >>> planted_panel(["free rider"], 4, lengths=[3], noise=0)["contribution"].sum().item()
    0.0
    """
    rng = np.random.default_rng(seed)
    group = np.arange(participants - participants % _GROUP_SIZE) // _GROUP_SIZE
    n = len(group)
    n_rounds = np.resize(lengths, n)[group]
    rule = rng.permutation(np.resize(np.arange(len(rules)), n))
    trait, switch_time = rng.random(n), rng.uniform(*switching, n)
    shares, own, others = np.empty((n, max(lengths))), np.zeros(n), np.zeros(n)
    for t in range(max(lengths)):
        time = t / np.maximum(n_rounds - 1, 1)
        now = RoundState(t + 1, time, own, others, trait, rng.random(n), switch_time)
        aim = np.choose(rule, [RULES_OF_PLAY[name](now) for name in rules])
        own = np.rint(_ENDOWMENT * np.clip(rng.normal(aim, noise), 0, 1)) / _ENDOWMENT
        others = (np.bincount(group, own)[group] - own) / (_GROUP_SIZE - 1)
        shares[:, t] = own
    person, index = np.nonzero(np.arange(max(lengths)) < n_rounds[:, None])
    names = np.array([f"simulated/p{number:06d}" for number in range(n)])
    columns = {
        "study": "simulated",
        "group": group[person],
        "unit": group[person],
        "participant": names[person],
        "round": index + 1,
        "contribution": np.rint(_ENDOWMENT * shares[person, index]),
        "endowment": _ENDOWMENT,
        "true_type": np.array(rules)[rule[person]],
    }
    return ensure_panel(pd.DataFrame(columns))


def true_types(panel: pd.DataFrame) -> pd.Series:
    """The planted type of each participant, in the order of a typology's labels."""
    return panel.groupby("participant")["true_type"].first()
