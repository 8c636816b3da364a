"""A cold lane-change solve beside three peers, its growth with size, and a level-2 fit."""

import time
from dataclasses import replace

import numpy as np
from benchmarks.harness import time_peer
from benchmarks.peers import lane_slsqp
from benchmarks.tables import duration, race_row, write_table
from benchmarks.timing import Timed, best_time
from sympy.core.cache import clear_cache

from latent_intentions.games.equilibrium import solve_game
from latent_intentions.games.inverse import fit_game
from latent_intentions.games.record import observe
from latent_intentions.publish.definitions import load_definitions

CHAPTER = load_definitions("level_two")
AGREEMENT = 1e-4
# Cars 3 and 4 repeat the first pair, 5 m ahead.
FOUR_CARS = np.r_[CHAPTER.START, CHAPTER.START + np.tile([0, 5, 0, 0], 2)]


def problem(cars: int, horizon: int) -> dict:
    return {"start": FOUR_CARS[: 4 * cars], "targets": np.ones(cars), "horizon": horizon}


def ours(start: np.ndarray, targets: np.ndarray, horizon: int) -> Timed:
    game = replace(CHAPTER.lane_change_game(len(targets)), horizon=horizon)
    timed = best_time(lambda: solve_game(game, start, targets))
    assert timed.result.solved
    return timed


def race() -> None:
    task = problem(2, 15)
    peers = {
        "SciPy SLSQP": best_time(lane_slsqp.prepare(**task)),
        "CasADi with IPOPT": time_peer("lane_ipopt", ["casadi"], **task),
        "nashopt": time_peer("lane_nashopt", ["nashopt==1.3.9", "qpsolvers"], **task),
    }
    seconds, found = ours(**task)
    gaps = {name: np.abs(peer.result - found.controls).max() for name, peer in peers.items()}
    times = {name: peers[name].seconds for name, gap in gaps.items() if gap < AGREEMENT}
    each = "; ".join(
        f"{name} took {duration(peer.seconds)} and differed by {gaps[name]:.0e}"
        for name, peer in peers.items()
    )
    record = observe(CHAPTER.drive(CHAPTER.both_want_lane_one(3, 3)), control_noise=0.1)
    fit = best_time(lambda: fit_game(CHAPTER.lane_change_game(), record)).seconds
    write_table(
        "bench-games",
        [race_row("Cold lane-change solve, 2 cars, 15 steps", seconds, times, "5×")],
        method=f"""
            Processor time on one thread, from controls of zero, without compilation. Our residual
            is {float(found.residual):.0e}. A peer counts if its controls are within
            {AGREEMENT:g} of ours: {each}. A level-2 fit of the deadlock, from 8 starts, takes
            {duration(fit)}.
        """,
    )


def growth() -> None:
    rows = []
    for cars in (2, 3, 4):
        clear_cache()
        started = time.process_time()
        CHAPTER.lane_change_game.__wrapped__(cars)
        row = {"Cars": str(cars), "Defining the game": duration(time.process_time() - started)}
        for horizon in (15, 30, 60, 150):
            seconds, found = ours(**problem(cars, horizon))
            row[f"{horizon} steps"] = f"{duration(seconds)} ({found.iterations})"
        row["IPOPT, 60 steps"] = duration(
            time_peer("lane_ipopt", ["casadi"], **problem(cars, 60)).seconds
        )
        rows.append(row)
    write_table(
        "bench-games-growth",
        rows,
        method="""
            A cold lane-change solve by horizon, in processor time, with its iterations in brackets.
            All cars want lane 1. Long horizons take more iterations, because the first attempt
            often ends at a saddle. IPOPT may settle on another equilibrium.
        """,
    )


if __name__ == "__main__":
    race()
    growth()
