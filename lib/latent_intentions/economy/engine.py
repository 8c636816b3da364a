"""Groups of agents who respond to one another, round by round.

A model takes part by being a `Population`: it makes `Agents`, who choose all at once, as arrays.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.panel.schema import complete_panel

Matching = Literal["partners", "strangers"]
Seed = int | np.random.SeedSequence | np.random.Generator

_GROUPS_PER_SESSION = 4


@dataclass(frozen=True)
class Game:
    """The rules of a linear public goods game.

    `choice_step` is in tokens, and 0 if choices are continuous. `mpcr` is the marginal per capita
    return: what each member earns from a token given.
    """

    n_rounds: int = 10
    group_size: int = 4
    endowment: float = 20.0
    choice_step: float = 1.0
    mpcr: float = 0.4
    length_known: bool = True

    def __post_init__(self) -> None:
        if self.n_rounds < 1 or self.group_size < 2:
            raise ValueError("A game needs at least 1 round, and groups of at least 2.")
        if self.endowment <= 0 or not 0 <= self.choice_step <= self.endowment:
            raise ValueError("The endowment must be positive, and the step from 0 up to it.")

    def rounds_left(self, round_number: int) -> float:
        """As far as the players know, with this round included; infinite if they were not told."""
        return self.n_rounds - round_number + 1 if self.length_known else np.inf

    def payoff(self, own: ArrayLike, others: ArrayLike) -> Floats:
        """A round's earnings in endowments, given one's own share and the others' mean share.

        >>> Game().payoff([0, 1], 1).round(2).tolist()
        [2.2, 1.6]
        """
        own = np.asarray(own, dtype=float)
        return 1 - own + self.mpcr * (own + (self.group_size - 1) * np.asarray(others))

    def nearest_feasible(self, shares: NDArray) -> Floats:
        """Move each share to the nearest one that the rules allow."""
        if not self.choice_step:
            return np.clip(shares, 0.0, 1.0)
        n_steps = self.endowment / self.choice_step
        return np.clip(np.rint(shares * n_steps), 0, np.floor(n_steps + 1e-9)) / n_steps


@dataclass(frozen=True)
class Situation:
    """What people know when they choose in `round`, which counts from 1.

    `own` and `others` hold each person's share and their group mates' mean share in the round
    before. Both are NaN in round 1.
    """

    game: Game
    round: int
    own: Floats
    others: Floats


class Agents(Protocol):
    """A fixed number of people, with whatever they remember."""

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        """Everyone's share in this round. The engine moves it to the nearest feasible one."""

    def hidden(self) -> Mapping[str, ArrayLike]:
        """What lay behind the latest choices, by column name, such as `true_type`."""


class Population(Protocol):
    """A model from which people can be drawn."""

    def agents(self, n_people: int, rng: np.random.Generator) -> Agents:
        """Draw people who are about to play round 1."""


class Economy:
    """One game in progress, for any number of groups. It keeps only the latest round."""

    def __init__(self, agents: Agents, n_people: int, game: Game, seed: Seed = 0) -> None:
        self.agents = agents
        self.rng = np.random.default_rng(seed)
        self.groups = seat_in_order(n_people, game.group_size)
        self.situation = Situation(game, 1, np.full(n_people, np.nan), np.full(n_people, np.nan))

    @property
    def finished(self) -> bool:
        """Whether the last round has been played."""
        return self.situation.round > self.situation.game.n_rounds

    def step(self, groups: Indices | None = None) -> Situation:
        """Play a round, and return what people then know.

        `groups` numbers each person's group, from 0, for this round and until it is next given.
        """
        now = self.situation
        if self.finished:
            raise ValueError(f"The game ended with round {now.game.n_rounds}.")
        groups = self.groups if groups is None else np.asarray(groups)
        mates = np.bincount(groups)[groups] - 1
        if groups.shape != now.own.shape or not mates.all():
            raise ValueError(f"Each of the {len(now.own)} people needs a group of at least 2.")
        shares = now.game.nearest_feasible(self.agents.act(now, self.rng))
        others = (np.bincount(groups, shares)[groups] - shares) / mates
        self.groups = groups
        self.situation = Situation(now.game, now.round + 1, shares, np.clip(others, 0.0, 1.0))
        return self.situation


def seat_in_order(n_people: int, group_size: int) -> Indices:
    """Put neighbours together. Anyone left over makes an early group one larger.

    >>> seat_in_order(7, 3).tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """
    if n_people < 2:
        raise ValueError(f"A game needs at least 2 people, not {n_people}.")
    return np.arange(n_people) * max(n_people // group_size, 1) // n_people


def play(
    population: Population,
    n_people: int,
    game: Game | None = None,
    *,
    seed: Seed = 0,
    matching: Matching = "partners",
    study: str = "simulated",
) -> pd.DataFrame:
    """Let `n_people` from the population play a whole game, and return the panel.

    Args:
        population: Where the people come from: a fit, or any other `Population`.
        n_people: How many play. Anyone left over makes an early group one larger.
        game: The rules. By default, ten rounds in groups of four.
        seed: Fixes every draw.
        matching: "partners", or "strangers" who are regrouped every round within sessions of four
            groups.
        study: The study's name. Panels with different names share no ids.

    Returns:
        A panel with a row for each person and round. What the agents report as hidden becomes
        extra columns.
    """
    if matching not in ("partners", "strangers"):
        raise ValueError(f"matching is {matching!r}; it must be 'partners' or 'strangers'.")
    game = Game() if game is None else game
    rng = np.random.default_rng(seed)
    seats = seat_in_order(n_people, game.group_size)
    economy = Economy(population.agents(n_people, rng), n_people, game, rng)
    sessions, n_groups = seats // _GROUPS_PER_SESSION, seats[-1] + 1
    rounds = []
    for index in range(game.n_rounds):
        groups = group_ids = seats
        if matching == "strangers":
            groups = seats[np.lexsort((rng.random(n_people), sessions))]
            group_ids = groups + index * n_groups
        shares = economy.step(groups).own
        hidden = {name: np.array(values) for name, values in economy.agents.hidden().items()}
        rounds.append({"group": group_ids, "share": shares, **hidden})

    columns = {name: np.stack([r[name] for r in rounds], axis=1).ravel() for name in rounds[0]}
    frame = pd.DataFrame(
        {
            "study": study,
            "group": _ids(f"{study}/g", columns.pop("group")),
            "participant": _ids(f"{study}/p", np.arange(n_people).repeat(game.n_rounds)),
            "round": np.tile(np.arange(1, game.n_rounds + 1), n_people),
            "contribution": (columns.pop("share") * game.endowment).round(10),
            "endowment": float(game.endowment),
            "n_rounds": game.n_rounds,
            "choice_step": float(game.choice_step),
            "treatment": "simulated",
            "mpcr": game.mpcr,
            "matching": matching,
            "length_known": game.length_known,
            "standard": True,
            **columns,
        }
    )
    return complete_panel(frame)


def _ids(prefix: str, numbers: Indices) -> pd.api.extensions.ExtensionArray:
    # Padding makes the ids sort in the order of the numbers.
    last = int(numbers.max())
    names = [f"{prefix}{number:0{len(str(last))}d}" for number in range(last + 1)]
    return pd.array(names, dtype="str").take(numbers)
