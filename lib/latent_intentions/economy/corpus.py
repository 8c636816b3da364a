"""The simulated corpus: people of known type, with known intentions, who play one another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.economy.engine import Game, Matching, Situation, play

INTENTIONS = ("keep", "match", "give")

# The share aimed at is a base plus a slope times the others' last mean. Aims beyond 0 and 1 pile
# choices up at the ends, and matching falls a little short, as in the laboratory.
_BASE = np.array([-0.1, -0.02, 1.05])
_SLOPE = np.array([0.0, 0.95, 0.0])
_FIRST_GUESS = 0.55
_TIPPING_RANGE = (0.3, 0.8)


@dataclass(frozen=True)
class PlayerType:
    """How someone moves between two intentions, each one of "keep", "match" and "give".

    They start with `first`, and change to the other with chance `flip` in each later round. If
    `tips`, they turn to `second` for good, between 30% and 80% of the way through the game.
    """

    name: str
    first: str
    second: str
    flip: float = 0.0
    tips: bool = False

    def __post_init__(self) -> None:
        if not {self.first, self.second} <= set(INTENTIONS) or not 0 <= self.flip <= 1:
            raise ValueError(f"A type needs two of {INTENTIONS}, and a flip chance from 0 to 1.")


DEFAULT_TYPES: Mapping[PlayerType, float] = {
    PlayerType("free rider", "keep", "keep"): 0.20,
    PlayerType("conditional cooperator", "match", "match"): 0.30,
    PlayerType("switcher", "give", "keep", flip=0.35): 0.15,
    PlayerType("quitter", "give", "keep", tips=True): 0.20,
    PlayerType("cooperator", "give", "give"): 0.15,
}

Types = Sequence[str | PlayerType] | Mapping[str, float] | Mapping[PlayerType, float]


@dataclass(frozen=True)
class PlantedPopulation:
    """People of the given types and shares, who miss their aim by normal `noise`."""

    types: tuple[PlayerType, ...]
    shares: tuple[float, ...]
    noise: float

    def agents(self, n_people: int, rng: np.random.Generator) -> "_PlantedAgents":
        """Draw people for the engine."""
        return _PlantedAgents(self, n_people, rng)


class _PlantedAgents:
    def __init__(
        self, population: PlantedPopulation, n_people: int, rng: np.random.Generator
    ) -> None:
        types = population.types
        drawn = rng.choice(len(types), n_people, p=population.shares)
        self.noise = population.noise
        self.names = np.array([kind.name for kind in types], dtype=object)[drawn]
        self.first = np.array([INTENTIONS.index(kind.first) for kind in types])[drawn]
        self.second = np.array([INTENTIONS.index(kind.second) for kind in types])[drawn]
        self.flip = np.array([kind.flip for kind in types])[drawn]
        tips = np.array([kind.tips for kind in types])[drawn]
        self.tipping_point = np.where(tips, rng.uniform(*_TIPPING_RANGE, n_people), np.inf)
        self.on_second = np.zeros(n_people, dtype=bool)
        self.intention = self.first

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        n_people = len(self.first)
        if situation.round == 1:
            others = np.full(n_people, _FIRST_GUESS)
        else:
            others = situation.others
            self.on_second ^= rng.random(n_people) < self.flip
            self.on_second |= (situation.round - 1) / situation.game.n_rounds >= self.tipping_point
        self.intention = np.where(self.on_second, self.second, self.first)
        aim = _BASE[self.intention] + _SLOPE[self.intention] * others
        return aim + self.noise * rng.standard_normal(n_people)

    def hidden(self) -> dict[str, NDArray]:
        intentions = np.array(INTENTIONS, dtype=object)[self.intention]
        return {"true_type": self.names, "true_intention": intentions}


def planted_population(types: Types | None = None, noise: float = 0.12) -> PlantedPopulation:
    """The population behind `simulate_panel`.

    Args:
        types: The types and their shares, as for `simulate_panel`.
        noise: Standard deviation of the miss, as a share of the endowment.

    Returns:
        A `Population` for `play` and `restage`.
    """
    types = DEFAULT_TYPES if types is None else types
    types = [types] if isinstance(types, str | PlayerType) else types
    weights = list(types.values()) if isinstance(types, Mapping) else [1.0] * len(types)
    known = {kind.name: kind for kind in DEFAULT_TYPES}
    if unknown := [kind for kind in types if isinstance(kind, str) and kind not in known]:
        raise ValueError(f"There is no type {unknown[0]!r}. Choose from {list(known)}.")
    if not sum(weights) > 0 or min(weights) < 0 or noise < 0:
        raise ValueError("Give at least one type; shares and noise cannot be negative.")
    return PlantedPopulation(
        tuple(known[kind] if isinstance(kind, str) else kind for kind in types),
        tuple(weight / sum(weights) for weight in weights),
        noise,
    )


def simulate_panel(
    participants: int = 2938,
    seed: int = 0,
    *,
    types: Types | None = None,
    lengths: Sequence[int] = (7, 10, 20, 30),
    group_size: int = 4,
    noise: float = 0.12,
    matching: Matching = "partners",
) -> pd.DataFrame:
    """Simulate a corpus of public goods games, with `true_type` and `true_intention` columns.

    In each round a person means to keep their tokens, to match the others' last mean, or to give
    everything. Their type says how that intention changes, and is drawn without regard to the
    length of their game.

    Args:
        participants: The exact number of people. Any left over join groups as extra members.
        seed: Fixes every draw.
        types: Names (in equal shares) or a mapping from name to share, out of "free rider",
            "conditional cooperator", "switcher", "quitter" and "cooperator". A `PlayerType` in
            place of a name plants a new one.
        lengths: Game lengths. Groups are dealt evenly among them, and each is its own `study`.
        group_size: People in a group.
        noise: Standard deviation of the miss, as a share of the endowment of 20.
        matching: "partners", or "strangers" who are regrouped every round.

    Returns:
        A panel, sorted by participant and round.

    >>> panel = simulate_panel(40, types=["free rider", "cooperator"], lengths=[10])
    >>> len(panel), sorted(set(panel["true_intention"]))
    (400, ['give', 'keep'])
    """
    population = planted_population(types, noise)
    games = [Game(n_rounds, group_size) for n_rounds in sorted(set(lengths))]
    if not games:
        raise ValueError("Give at least one game length.")
    n_groups = max(participants // group_size, 1)
    games = games[:n_groups]
    counts = [len(part) * group_size for part in np.array_split(range(n_groups), len(games))]
    counts[0] += participants - sum(counts)
    seeds = np.random.SeedSequence(seed).spawn(len(games))
    panels = [
        play(
            population,
            count,
            game,
            seed=game_seed,
            matching=matching,
            study=f"simulated_{game.n_rounds:02d}_rounds",
        )
        for game, count, game_seed in zip(games, counts, seeds, strict=True)
    ]
    return pd.concat(panels).sort_values(["participant", "round"], ignore_index=True)
