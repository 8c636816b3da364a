"""The time that one estimation of ability takes, on small and large logs."""

import time

from benchmarks.tables import duration, write_table

from latent_intentions.peg.abilities import estimate_abilities
from latent_intentions.peg.participants import draw_betas, simulate_moves
from latent_intentions.publish.definitions import load_definitions

SIZES = ((20, 10, "–"), (100, 50, "10 s"), (1000, 50, "–"))

if __name__ == "__main__":
    agent, rows = load_definitions("peg_ability").generating_agent(), []
    estimate_abilities(simulate_moves(agent, "4x4", [1, 2], 1), "4x4", rounds=2)
    for people, games, target in SIZES:
        moves = simulate_moves(agent, "4x4", draw_betas(people, mean_log_beta=-0.5), games)
        started = time.process_time()
        estimate_abilities(moves, "4x4")
        taken = duration(time.process_time() - started)
        size = {"People": f"{people:,}", "Games each": games, "Moves": f"{len(moves):,}"}
        rows.append(size | {"Time": taken, "Target": target})
    method = """Processor time of `estimate_abilities` on simulated 4×4 logs, with its defaults,
        from checking the log to the intervals."""
    write_table("bench-peg-abilities", rows, method=method)
