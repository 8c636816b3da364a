"""Peg solitaire's solver and learners, with the DQN beside sb3-contrib's MaskablePPO."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from benchmarks.harness import time_peer
from benchmarks.tables import duration, race_row, write_table

from latent_intentions.peg.agents import train_agent
from latent_intentions.peg.board import get_board
from latent_intentions.peg.participants import greedy_games
from latent_intentions.peg.solver import solve
from latent_intentions.peg.tuples import train_tuples
from latent_intentions.publish.definitions import load_definitions

SEEDS, SLOW_SEEDS, LIMIT = range(10), range(3), 15.0
LONG_TRAINING = 1_000_000
QUICK_SETTINGS = load_definitions("peg_agent").QUICK_SETTINGS
TUNED_PPO = {
    "environments": 16,
    "n_steps": 64,
    "batch_size": 256,
    "n_epochs": 4,
    "learning_rate": 3e-3,
    "ent_coef": 0.01,
    "policy_kwargs": {"net_arch": [128, 128]},
}


def once(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def small_board() -> None:
    train_agent(updates=2)
    runs = [{"seed": seed, "environments": 1} for seed in SLOW_SEEDS]
    runs += [TUNED_PPO | {"seed": seed} for seed in SEEDS]
    peer = time_peer("maskable_ppo", ["sb3-contrib==2.9.2"], runs=runs, limit=LIMIT).result
    as_shipped, tuned = peer[: len(SLOW_SEEDS)], peer[len(SLOW_SEEDS) :]
    rows = []
    for name, settings, theirs in (("Default", {}, as_shipped), ("Tuned", QUICK_SETTINGS, tuned)):
        train = partial(train_agent, stop_when_solved=True, **settings)
        seconds, agents = zip(*(once(partial(train, seed=seed)) for seed in SEEDS), strict=True)
        row = race_row(f"{name} settings", median(seconds), {"MaskablePPO": median(theirs)}, "3×")
        row["Ratio"] = ("over " if median(theirs) == LIMIT else "") + row["Ratio"]
        solved = sum(agent.best["success_rate"] == 1 for agent in agents)
        row["Our seeds that solved"] = f"{solved} of {len(agents)}"
        row["Theirs"] = f"{sum(taken < LIMIT for taken in theirs)} of {len(theirs)}"
        rows.append(row)
    method = f"""Median processor time until greedy play solves all eight 4×4 starts, evaluations
        included, on the same Gymnasium environment. MaskablePPO is given normalised rewards, and
        is stopped after {LIMIT:g} s. Tuned settings are `QUICK_SETTINGS` for our DQN, the best of
        about a dozen tried, and for MaskablePPO the one alternative tried."""
    write_table("bench-peg-dqn", rows, method=method)


def english_board() -> None:
    board = get_board("english")
    solve("4x4", 1), train_tuples(games=1)
    solving, solution = once(partial(solve, board, 16, up_to_symmetry=True))
    counts = solution.n_reachable, solution.n_winnable, solution.solutions, solution.games
    assert counts == (23_475_688, 1_679_072, 40_861_647_040_079_968, 577_116_156_815_309_849_672)

    finishes, slowest = 0, 0.0
    for seed in SEEDS:
        seconds, agent = once(partial(train_tuples, seed=seed))
        finishes, slowest = finishes + agent.history["won"].iloc[-1], max(slowest, seconds)
    training, agent = once(partial(train_tuples, games=LONG_TRAINING))
    positions = solution.winnable[32 - 22]
    wins = board.won(greedy_games(agent, board, positions)[:, -1]).mean()

    rows = [
        (
            "List every position",
            f"{counts[0]:,}, of which {counts[1]:,} can be won",
            solving,
            "30 s",
        ),
        ("Learn to finish in the centre", f"{finishes} of {len(SEEDS)} seeds", slowest, "10 s"),
        (
            "Learn to win from 22 pegs",
            f"{wins:.1%} of all {len(positions):,} winnable positions",
            training,
            "80% in 5 minutes",
        ),
    ]
    method = f"""The English board, in processor time. Positions are counted up to symmetry. The
        n-tuple learner's time is the slowest seed's at its default length, and then that of
        {LONG_TRAINING:,} games from seed 0. It sees no solver labels, but its games pass through
        positions that it is tested on, and its settings were chosen by its wins from 1,000 of
        them."""
    table = [
        {"Work": work, "Result": result, "Time": duration(seconds), "Target": target}
        for work, result, seconds, target in rows
    ]
    write_table("bench-peg-english", table, method=method)


if __name__ == "__main__":
    small_board()
    english_board()
