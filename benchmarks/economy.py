"""Simulated decisions a second, for each kind of fitted agent."""

from collections.abc import Callable

from benchmarks.tables import write_table
from benchmarks.timing import best_time

import latent_intentions as li
from latent_intentions.economy.engine import Game, Population, play
from latent_intentions.evaluation.entrants import HIQL
from latent_intentions.publish.definitions import load_definitions

CHAPTER = load_definitions("economy")
GAME = Game(n_rounds=10)


def rates(name: str, population: Population) -> dict[str, str]:
    def millions(run: Callable, people: int) -> str:
        seconds = best_time(lambda: run(population, people, GAME)).seconds
        return f"{people * GAME.n_rounds / seconds / 1e6:.1f}"

    row = {f"{n:,} people": millions(CHAPTER.shares_played, n) for n in (400, 20_000, 200_000)}
    return {"Agents": name, **row, "20,000 people, as a panel": millions(play, 20_000)}


if __name__ == "__main__":
    panel = li.simulate_panel(400)
    fitters = {HIQL: li.fit_intentions} | CHAPTER.quick_fitters(n_intentions=4, k=4, c=0.2)
    write_table(
        "bench-economy",
        [rates(name, fit(panel)) for name, fit in fitters.items()],
        method="""Millions of simulated decisions in a second of processor time on one thread,
        compilation apart; the target is 5. Groups of four play ten rounds, and drawing the people
        is included. The forecaster has four intentions. The last column also builds
        and checks a panel. Small economies are slower, because each round has a fixed cost.""",
    )
