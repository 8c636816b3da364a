"""Maximum causal entropy IRL beside its peers, and Malik's update beside the plain one."""

from functools import partial

import numpy as np
from benchmarks.harness import time_peer
from benchmarks.tables import duration, race_row, write_table
from benchmarks.timing import best_time

from latent_intentions.core.gridworld import DOWN, LEFT, RIGHT, UP, Gridworld
from latent_intentions.core.mdp import backward_induction, occupancy
from latent_intentions.irl.entropy import match_counts
from latent_intentions.irl.exact import solve_cirl
from latent_intentions.publish.definitions import load_definitions

HORIZON, TOLERANCE, N_FEATURES = 10, 1e-3, 8
ADAM_RATES, ASCENT_RATES = (0.03, 0.1, 0.3), (0.1, 0.3, 1.0)


def entropy_row(size: int, adam_rates: tuple[float, ...]) -> tuple[dict[str, str], float]:
    """The table's row, and the best of `adam_rates`."""
    rng, grid = np.random.default_rng(0), Gridworld(size, (UP, RIGHT, DOWN, LEFT), slip=0.3)
    transitions = grid.transitions
    features = grid.radial_features(rng.uniform(0, size - 1, (N_FEATURES, 2)), size / 6)
    truth = rng.uniform(-1, 1, N_FEATURES)
    rewards = features @ truth
    arrivals = np.zeros((HORIZON, size**2))
    arrivals[0] = 1 / size**2
    every_step = np.tile(rewards[:, None], (HORIZON, 1, 4))
    policy = backward_induction(transitions, every_step, soft=True).policy
    counts = occupancy(transitions, policy, arrivals).sum(axis=(0, 2)) @ features

    # Our tolerance bounds each count, so this makes it at least as strict as the peers' norm.
    strict = TOLERANCE / np.sqrt(N_FEATURES)
    ours = best_time(
        lambda: match_counts(transitions, features, counts, arrivals, tolerance=strict)
    )
    assert ours.result.converged

    problem = {"transitions": transitions, "features": features, "rewards": rewards}
    problem |= {"horizon": HORIZON, "tolerance": TOLERANCE}
    runs = {
        rate: time_peer("imitation_mce", ["imitation==1.0.1"], **problem, rate=rate)
        for rate in adam_rates
    }
    rate = min(runs, key=lambda rate: (runs[rate].result[0] > 1.01 * TOLERANCE, runs[rate].seconds))
    error, weights = runs[rate].result
    assert error <= 1.01 * TOLERANCE
    assert np.abs([weights - truth, ours.result.weights - truth]).max() < 0.1
    peers = {"imitation": runs[rate].seconds}
    for step in ASCENT_RATES if size < 10 else ASCENT_RATES[1:2]:
        patience = min(peers.values())
        run = time_peer(
            "irl_maxent_causal", ["irl-maxent==0.1.0"], **problem, rate=step, patience=patience
        )
        print(f"irl-maxent at rate {step}: error {run.result:.2g} after {duration(run.seconds)}")
        if run.result <= TOLERANCE and run.seconds < patience:
            peers["irl-maxent"] = run.seconds
    return race_row(f"Maximum causal entropy, {size**2:,} states", ours.seconds, peers, "5×"), rate


def cooking_rows() -> list[dict[str, str]]:
    cirl, rows = load_definitions("cirl"), []
    for rounds in (2, 3):
        game = cirl.cooking_game(cirl.RECIPES[:3], rounds)
        ours, plain = (best_time(partial(solve_cirl, game, update=u)) for u in ("malik", "plain"))
        assert abs(ours.result.value - plain.result.value) < 1e-9
        work = f"Malik's update, 3 recipes, {rounds} rounds"
        rows.append(race_row(work, ours.seconds, {"plain update": plain.seconds}, "50×"))
    six = cirl.cooking_game([*cirl.RECIPES, (1, 2, 0), (1, 1, 2)], rounds=3)
    seconds = duration(best_time(lambda: solve_cirl(six)).seconds)
    cells = "Malik's update, 6 recipes, 3 rounds", seconds, "–", "–", "1 s"
    return [*rows, dict(zip(rows[0], cells, strict=True))]


if __name__ == "__main__":
    small, best_rate = entropy_row(5, ADAM_RATES)
    large, _ = entropy_row(32, (best_rate,))
    write_table(
        "bench-irl",
        [small, large, *cooking_rows()],
        method=f"""
        `python -m benchmarks.irl`, in processor time on one thread. Entropy: a slippery grid,
        {N_FEATURES} features and {HORIZON} steps. Each program starts from zero and matches, to a
        Euclidean error of {TOLERANCE}, the feature counts that its own model gives for the same
        true reward. imitation 1.0.1 has the best of three learning rates on the small grid.
        irl-maxent 0.1.0, whose episodes end at random, is stopped once it has taken longer than
        imitation. Cooking: both updates are ours, share their pruning and agree to 1e-9.
        """,
    )
