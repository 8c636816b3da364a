"""The HIQL forecaster on planted intentions: recovery, coverage and false findings of switching."""

from functools import partial

import numpy as np
from benchmarks.tables import write_table

import latent_intentions as li
from latent_intentions.core.parallel import map_tasks
from latent_intentions.intentions.features import FEATURES
from latent_intentions.intentions.fitting import NEGLIGIBLE, held_out_scores
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.stats.clustered import clustered_mean

RECOVERIES, RECOVERY_PEOPLE = 40, 2000
NULLS, ALTERNATIVES, TEST_PEOPLE = 40, 10, 400
STARTS = 2


def recovery(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The error in each stay probability, and which weights and rates are covered."""
    panel, truth = load_definitions("intentions").planted_intentions(RECOVERY_PEOPLE, seed)
    fit = li.fit_intentions(panel, 3, form="features", n_starts=STARTS, seed=seed)
    covers = np.vectorize(lambda cell, value: cell.low <= value <= cell.high)
    # A shared weight counts once.
    distinct = np.array([[not f.shared or k == 0 for f in FEATURES.values()] for k in range(3)])
    return (
        np.diag(fit.switching - truth.switching_table[0]),
        covers(fit.intervals.rewards, truth.weights)[distinct],
        covers(fit.intervals.switching, truth.switching_table[0]).ravel(),
    )


def finds_switching(switches: bool, seed: int) -> bool:
    """The book's test: does switching beat fixed types on held-out groups, by a whole interval?"""
    panel, _ = load_definitions("intentions").planted_intentions(
        TEST_PEOPLE, 1000 + seed, switches=switches, n_rounds=10
    )
    scores = partial(
        held_out_scores, panel, 3, form="features", n_folds=3, n_starts=STARTS, seed=seed
    )
    return clustered_mean(scores() - scores(switching="none"), panel["unit"]).low > NEGLIGIBLE


def main() -> None:
    errors, weights, rates = map(
        np.array, zip(*map_tasks(recovery, range(RECOVERIES)), strict=True)
    )
    false = map_tasks(partial(finds_switching, False), range(NULLS))
    true = map_tasks(partial(finds_switching, True), range(ALTERNATIVES))
    within = int((np.abs(errors) <= 0.02).all(axis=1).sum())
    rows = [
        ("Largest error in a stay probability", f"{np.abs(errors).max():.3f}", "0.02"),
        ("Panels with all three within 0.02", f"{within} of {RECOVERIES}", ""),
        ("Coverage of 95% intervals for weights", f"{weights.mean():.1%}", "90% to 98%"),
        ("Coverage of 95% intervals for switching rates", f"{rates.mean():.1%}", "90% to 98%"),
        ("Switching found where there is none", f"{sum(false)} of {NULLS}", "at most 10%"),
        ("Switching found where it was planted", f"{sum(true)} of {ALTERNATIVES}", ""),
    ]
    write_table(
        "validate-forecaster",
        [dict(zip(("Check", "Result", "Target"), row, strict=True)) for row in rows],
        method=f"""Three planted intentions with stay probabilities 0.95, 0.9 and 0.85, in simulated
        groups that interact, fitted from {STARTS} starts. Errors and coverage are over {RECOVERIES}
        panels of {RECOVERY_PEOPLE:,} people and 20 rounds. Switching is tested on panels of
        {TEST_PEOPLE} people and 10 rounds, and is found when its held-out gain over fixed types has
        an interval above {NEGLIGIBLE}: `make validate ONLY=forecaster`.""",
    )


if __name__ == "__main__":
    main()
