"""Who is called a Switcher, among people whose gifts come from rules that are not the model's."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from benchmarks.tables import write_table
from numpy.random import Generator

import latent_intentions as li
from latent_intentions.core.arrays import Floats
from latent_intentions.core.parallel import map_tasks

ROUNDS = 20
PEOPLE = 2400
PANEL_SIZES = (48, 400)
SWITCHER_SHARE = 0.2

Rule = Callable[[Floats, Generator], Floats]


def spells(rng: Generator, shortest: int, longest: int) -> np.ndarray:
    """On and off by turns, in spells of random length."""
    lengths = rng.integers(shortest, longest + 1, ROUNDS)
    return (np.arange(ROUNDS) + rng.integers(2)).repeat(lengths)[:ROUNDS] % 2 == 1


def last_seen(others: Floats) -> Floats:
    return np.r_[0.5, others[:-1]]


def noise(rng: Generator, sd: float) -> Floats:
    return rng.normal(0, sd, ROUNDS)


def retaliates(others: Floats, rng: Generator) -> Floats:
    """Gives everything, but nothing for two rounds after each of the others' three worst."""
    shares = np.ones(ROUNDS + 2)
    for worst in others[:18].reshape(3, 6)[:, :3].argmin(axis=1) + np.array([0, 6, 12]):
        shares[worst + 1 : worst + 3] = 0
    return shares[:ROUNDS]


def wanders(others: Floats, rng: Generator) -> Floats:
    shares = [rng.random()]
    for step in noise(rng, 0.15)[1:]:
        shares.append(np.clip(shares[-1] + step, 0, 1))
    return np.array(shares)


def sticks(others: Floats, rng: Generator) -> Floats:
    return rng.random(ROUNDS)[np.cumsum(rng.random(ROUNDS) < 0.3) % ROUNDS]


SWITCHERS: dict[str, Rule] = {
    "All or nothing, in spells of 1 or 2 rounds": lambda _, rng: spells(rng, 1, 2) * 1.0,
    "All or nothing, in spells of 2 to 6": lambda _, rng: spells(rng, 2, 6) * 1.0,
    "Retaliates three times, and returns": retaliates,
    "Matching or nothing, in spells of 2 to 6": lambda others, rng: (
        spells(rng, 2, 6) * (last_seen(others) + noise(rng, 0.05))
    ),
    "About 0.85 or about 0.05, in spells of 2 to 6": lambda _, rng: (
        0.05 + 0.8 * spells(rng, 2, 6) + noise(rng, 0.1)
    ),
}
SWINGING = "Matches a group that swings"
OTHERS: dict[str, Rule] = {
    "Quits once": lambda _, rng: (np.arange(ROUNDS) < rng.integers(4, 17)) + noise(rng, 0.05),
    SWINGING: lambda others, rng: last_seen(others) + noise(rng, 0.08),
    "Matches, with much noise": lambda others, rng: last_seen(others) + noise(rng, 0.25),
    "Any number of tokens, at random": lambda _, rng: rng.random(ROUNDS),
    "Repeats a random gift 70% of the time": sticks,
    "Wanders by small steps": wanders,
    "Gives nothing, but slips one round in ten": lambda _, rng: (
        (rng.random(ROUNDS) < 0.1) * rng.random(ROUNDS)
    ),
}


# These choose independently, but only between nothing and everything.
COINS = {
    "A coin that shows everything 30% of the time, in an all-or-nothing game": (0.3, 20),
    "A fair coin, in an all-or-nothing game": (0.5, 20),
    "A fair coin, though any number of tokens is allowed": (0.5, 1),
}


def person(number: int, kind: str, rng: Generator) -> pd.DataFrame:
    others = rng.uniform(0.4, 0.7) + noise(rng, 0.1)
    if kind == SWINGING:
        others = 0.05 + 0.9 * spells(rng, 2, 5)
    others = others.clip(0, 1)
    tokens = np.rint(20 * (SWITCHERS | OTHERS)[kind](others, rng).clip(0, 1))
    rows = {"round": range(1, ROUNDS + 1), "contribution": tokens, "others_share": others}
    return pd.DataFrame(rows).assign(participant=f"simulated {number}", endowment=20, kind=kind)


def one_lab(size: int, seed: int) -> pd.DataFrame:
    """Each person's `kind`, and whether they are `called` a Switcher."""
    rng = np.random.default_rng([size, seed])
    rules = [SWITCHERS if rng.random() < SWITCHER_SHARE else OTHERS for _ in range(size)]
    panel = pd.concat(person(n, str(rng.choice(list(kinds))), rng) for n, kinds in enumerate(rules))
    called = li.fit_intentions(panel).people["switcher"] > 0.5
    return pd.DataFrame({"kind": panel.groupby("participant")["kind"].first(), "called": called})


def coin_lab(kind: str, size: int, seed: int) -> float:
    """The share called Switchers, in a panel where everybody tosses that coin."""
    chance, step = COINS[kind]
    tosses = np.random.default_rng([size, seed]).random(size * ROUNDS) < chance
    seat, index = np.divmod(np.arange(len(tosses)), ROUNDS)
    rows = {
        "participant": seat,
        "group": seat // 4,
        "round": index + 1,
        "contribution": 20 * tosses,
    }
    panel = pd.DataFrame(rows).assign(endowment=20, choice_step=step)
    return (li.fit_intentions(panel).people["switcher"] > 0.5).mean()


def main() -> None:
    columns = {}
    for size in PANEL_SIZES:
        people = pd.concat(map_tasks(partial(one_lab, size), range(PEOPLE // size)))
        rates = people.groupby("kind")["called"].mean()
        accuracy = (rates[list(SWITCHERS)].mean() + 1 - rates[list(OTHERS)].mean()) / 2
        rates = rates[[*SWITCHERS, *OTHERS]].to_dict() | {"**Balanced accuracy**": accuracy}
        for kind in COINS:
            rates[kind] = np.mean(map_tasks(partial(coin_lab, kind, size), range(5)))
        columns[f"In panels of {size}"] = rates
    table = pd.DataFrame(columns).map("{:.0%}".format)
    truth = ["yes"] * len(SWITCHERS) + ["no"] * len(OTHERS) + [""] + ["no"] * len(COINS)
    table.insert(0, "Switches", truth)
    write_table(
        "validate-switchers",
        table.reset_index(names="Planted kind").to_dict("records"),
        method=f"""The share of each kind whose probability of being a Switcher is over a half, in
        {ROUNDS} rounds. Each column has {PEOPLE:,} people, of whom {SWITCHER_SHARE:.0%} switch,
        and each panel is fitted with the defaults. The targets are a balanced accuracy of 90%, and
        at most 5% for each kind that does not switch. The rule and the fixed styles were tuned on
        kinds like most of these. In the last three rows everybody in five panels tosses the coin.
        The last kind acts just as a fast Switcher does, and cannot be told from one:
        `make validate ONLY=switchers`.""",
    )


if __name__ == "__main__":
    main()
