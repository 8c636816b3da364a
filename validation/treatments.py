"""The treatment test's false positives and power, with both models refitted every time."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.tables import write_table

import latent_intentions as li
from latent_intentions.core.parallel import map_tasks
from latent_intentions.economy.corpus import planted_population
from latent_intentions.economy.engine import Game, play
from latent_intentions.panel.schema import complete_panel
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report.text import with_interval
from latent_intentions.stats.clustered import clustered_share

REPLICATIONS = 300
LEVEL = 0.05


@dataclass(frozen=True)
class SamePeople:
    """A population that is drawn alike in every game, while its choices are drawn afresh."""

    seed: int

    def agents(self, n_people: int, _: np.random.Generator) -> Any:
        return planted_population().agents(n_people, np.random.default_rng(self.seed))


def between(control: int, treated: int, seed: int) -> pd.DataFrame:
    panel = li.simulate_panel(4 * (control + treated), seed, lengths=[10])
    is_treated = pd.factorize(panel["unit"])[0] < treated
    return panel.assign(treatment=np.where(is_treated, "treated", "control"))


def within(groups: int, seed: int) -> pd.DataFrame:
    games = []
    for number, name in enumerate(("control", "treated")):
        game = play(SamePeople(seed), 4 * groups, Game(10, 4), seed=10**6 + 2 * seed + number)
        ids = {column: f"{name}/" + game[column] for column in ("participant", "group")}
        games.append(game.assign(treatment=name, **ids).drop(columns="unit"))
    return complete_panel(pd.concat(games))


def more_free_riders(groups: int, seed: int) -> pd.DataFrame:
    control = {"free rider": 0.2, "conditional cooperator": 0.5, "cooperator": 0.3}
    treated = {"free rider": 0.5, "conditional cooperator": 0.3, "cooperator": 0.2}
    return load_definitions("treatments").simulate_treatments(
        4 * groups, seed, control=control, treated=treated
    )


DESIGNS = {
    "No effect, 6 groups against 6": partial(between, 6, 6),
    "No effect, 5 groups against 20": partial(between, 20, 5),
    "No effect, the same 12 groups in both": partial(within, 12),
    "Free riders from 20% to 50%, 12 groups against 12": partial(more_free_riders, 12),
}


def replicate(design: str, seed: int) -> tuple[bool, bool]:
    panel = DESIGNS[design](seed)
    typology = li.cluster_players(panel, 3, seed=seed)
    fit = li.fit_intentions(panel)
    table = li.compare_treatments(panel, typology, fit, n_permutations=399, seed=seed)[
        "treated"
    ].table
    mean = table["difference"].iloc[0]
    return table["p_adjusted"].min() <= LEVEL, mean.low <= 0 <= mean.high


def main() -> None:
    rows = []
    for design in DESIGNS:
        results = np.array(map_tasks(partial(replicate, design), range(REPLICATIONS), label=design))
        rejects, covers = (
            with_interval(clustered_share(flags, range(REPLICATIONS)), ".1%") for flags in results.T
        )
        rows.append(
            {
                "Truth and design": design,
                "Some outcome differs": rejects,
                "Interval holds 0": covers,
            }
        )
    write_table(
        "validate-treatments",
        rows,
        method=f"""`make validate ONLY=treatments`: {REPLICATIONS} simulated experiments a row, in
        groups of four for ten rounds, with three types and the motives fitted afresh to each.
        With no effect, some outcome should pass the adjusted test in 5% of them, and the interval
        for the difference in mean contribution should hold 0 in 95%.""",
    )


if __name__ == "__main__":
    main()
