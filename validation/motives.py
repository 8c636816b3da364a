"""The motives in a lab's sample: labels, the coverage of intervals, and findings of switching."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from benchmarks.tables import write_table

import latent_intentions as li
from latent_intentions.baselines.naive import NaiveFit
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.core.parallel import map_tasks
from latent_intentions.economy.corpus import INTENTIONS, planted_population
from latent_intentions.economy.engine import Population, play
from latent_intentions.intentions.fitting import NEGLIGIBLE, held_out_scores
from latent_intentions.stats.clustered import clustered_mean

LABS, SIZES = 60, (24, 48, 200)
TESTS, TEST_PEOPLE = 20, 200


def near_the_reference(seed: int) -> Population:
    """A lab whose parameters lie at the usual distance from the reference."""
    fit = li.fit_intentions(li.simulate_panel(8, lengths=[10]))
    centre, scale, _ = fit.prior
    return replace(fit, model=fit.model.unpack(np.random.default_rng(seed).normal(centre, scale)))


POPULATIONS: dict[str, Callable[[int], Population]] = {
    "The model, at a lab's distance from the reference": near_the_reference,
    "The simulated corpus": lambda _: planted_population(),
}


def true_motives(panel: pd.DataFrame) -> np.ndarray:
    numbers = {name: number for number, name in enumerate(INTENTIONS)}
    return panel["true_intention"].map(lambda motive: numbers.get(motive, motive)).to_numpy(int)


def one_lab(source: str, size: int, seed: int) -> dict[str, float]:
    population = POPULATIONS[source](seed)
    truth = np.bincount(true_motives(play(population, 4000, seed=10**6 + seed))) / 40_000
    panel = play(population, size, seed=seed)
    fit = li.fit_intentions(panel)
    pairs = list(zip(fit.intervals.shares, truth, strict=True))
    return {
        "Rounds labelled rightly": np.mean(fit.posterior.argmax(axis=1) == true_motives(panel)),
        "Mean error in a share": np.mean([abs(found.value - share) for found, share in pairs]),
        "Intervals that hold the share": np.mean([f.low < share < f.high for f, share in pairs]),
        "Flagged as unlike": fit.unlike_reference is not None,
    }


def aimless(repeats: float) -> Population:
    return NaiveFit(np.vstack([repeats * np.eye(5) + (1 - repeats) / 5, [0.2] * 5]), FIVE_LEVELS)


STEADY = ["free rider", "conditional cooperator", "cooperator"]
CASES = {
    "Keepers, matchers and givers who never change": planted_population(STEADY),
    "Random choices": aimless(0),
    "Random choices that are repeated 70% of the time": aimless(0.7),
    "The first, with a quarter of the people quitting": planted_population([*STEADY, "quitter"]),
}


def finds_switching(case: str, seed: int) -> bool:
    """The book's test: do motives that can change beat fixed ones, by a whole interval?"""
    panel = play(CASES[case], TEST_PEOPLE, seed=seed)
    scores = partial(held_out_scores, panel, n_folds=3, seed=seed)
    return clustered_mean(scores() - scores(switching="none"), panel["unit"]).low > NEGLIGIBLE


def main() -> None:
    rows = []
    for source in POPULATIONS:
        for size in SIZES:
            labs = pd.DataFrame(map_tasks(partial(one_lab, source, size), range(LABS)))
            rows.append({"People from": source, "People": size, **labs.mean().map("{:.1%}".format)})
    write_table(
        "validate-motives",
        rows,
        method=f"""{LABS} labs a row, in groups of four for ten rounds, each fitted with the
        defaults. A share is a motive's part of all decisions in the lab's population, and its
        intervals are at 95%. The simulated corpus is not made by the model: its givers often fall a
        token or two short of everything. `make validate ONLY=motives`.""",
    )
    found = {case: sum(map_tasks(partial(finds_switching, case), range(TESTS))) for case in CASES}
    write_table(
        "validate-motives-switching",
        [{"People": case, "Switching found": f"{n} of {TESTS}"} for case, n in found.items()],
        method=f"""Panels of {TEST_PEOPLE} people and ten rounds. Switching is found when its
        held-out gain over fixed motives has an interval above {NEGLIGIBLE}. Only the last row has
        any.""",
    )


if __name__ == "__main__":
    main()
