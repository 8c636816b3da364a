"""Gradients, recovery and false alarms of the inverse games, over more draws than the book has."""

import numpy as np
from benchmarks.tables import write_table
from numpy.typing import ArrayLike

from latent_intentions.games.equilibrium import solve_game
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.stats.clustered import clustered_share

CARS, PEOPLE = load_definitions("level_two"), load_definitions("level_two_people")
SEED = 1  # the chapter uses 0


def out_of(flags: ArrayLike) -> str:
    return f"{np.count_nonzero(flags):,} of {np.size(flags):,}"


def solver(count: int = 1000) -> dict[str, str]:
    rng, game = np.random.default_rng(SEED), CARS.lane_change_game()
    starts = rng.normal(CARS.START, np.tile([0.03, 0.5, 0.1, 0.3], 2), (count, 8))
    targets = rng.uniform(0, 4, (count, 2))
    found = solve_game(game, starts, targets, gradients=True)
    step = 1e-5 * np.eye(2)[:, None]
    up, down = (
        solve_game(game, starts, targets + s, tolerance=1e-11).controls for s in (step, -step)
    )
    errors = np.abs(np.moveaxis((up - down) / 2e-5, 0, -1) - found.by_parameters).max(
        axis=(1, 2, 3)
    )
    return {
        f"Lane changes solved to 1e-8, of {count:,} random ones": f"{found.solved.sum():,}",
        "Of these, gradients within 1e-5 of finite differences": f"{(errors < 1e-5).sum():,} "
        f"(median gap {np.nanmedian(errors):.0e}, largest {np.nanmax(errors):.0e})",
    }


def deadlock(draws: int = 40) -> dict[str, str]:
    exact = CARS.deadlock_fits(draws // 2, 0.0, SEED)["error"].groupby("draw").max()
    fits = CARS.deadlock_fits(draws, 0.1, SEED)
    worst = fits["error"].groupby("draw").max()
    spread = f"{worst.median():.3f} m (nine in ten under {worst.quantile(0.9):.2f} m)"
    return {
        "Deadlock without noise: searches that end within 1e-4 m": out_of(exact < 1e-4),
        f"Deadlock at noise 0.1: largest error, median of {draws} draws": spread,
        "Estimates called identified that are within 0.5 m": out_of(
            fits.loc[fits["identified"], "error"] < 0.5
        ),
    }


def mismatches() -> dict[str, str]:
    results = {}
    for error, noise, draws in ((0, 0.1, 100), (0, 0, 20), (0.25, 0.1, 30), (1, 0.1, 30)):
        claims = CARS.mismatch_claims(draws, error, noise, SEED)
        beliefs = f"beliefs {error:g} m out" if error else "correct beliefs"
        share = clustered_share(claims, np.arange(draws))
        results[f"Mismatch claimed: {beliefs}, noise {noise:g}, {draws} drives"] = f"{share:.0%}"
    return results


def people(worlds: int = 4) -> dict[str, str]:
    results = {}
    for truth in (1, 2):
        wins = 0
        for world in range(worlds):
            panel = PEOPLE.simulate_believers(40, truth, seed=SEED + world)[0]
            inferred = {str(level): PEOPLE.infer_held_out(panel, level)[0] for level in (1, 2)}
            errors = PEOPLE.belief_errors(panel, inferred)
            wins += PEOPLE.error_table(errors, panel["unit"], "1").loc["2", "gain"].low > 0
        name = f"Level 2 reads beliefs better than level 1, among 160 level-{truth} people"
        results[name] = f"{wins} of {worlds} populations"
    return results


if __name__ == "__main__":
    results = solver() | deadlock() | mismatches() | people()
    write_table(
        "validate-games",
        [{"Check": name, "Result": result} for name, result in results.items()],
        method="""
            All data are simulated. Each fit sees ten windows of three noisy controls, with the
            windows' starts known, and has its own random starts. Drives for the mismatch test draw
            their targets at random, so some cars never meet. A finite
            difference is itself wrong where a constraint starts to bind within its step.
            Brackets on shares hold 95% intervals.
        """,
    )
