"""HIQL: an EM iteration beside hmmlearn's, whole fits, and growth with the number of decisions."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from benchmarks.harness import time_peer
from benchmarks.tables import duration, race_row, write_table
from benchmarks.timing import best_time

import latent_intentions as li
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.tabular import fit_hiql
from latent_intentions.report.corpus import public_corpus

PEOPLE = 3000
ITERATIONS = 20


def race(steps: Episodes, k: int) -> dict[str, str]:
    run = partial(fit_hiql, steps, k, n_starts=1, tolerance=-np.inf)
    first = run(max_iterations=1).parameters
    ours = best_time(lambda: run(max_iterations=ITERATIONS + 1))
    peers = {}
    for implementation in "scaling", "log":
        peer = time_peer(
            "hmmlearn_em",
            ["hmmlearn==0.3.3"],
            actions=steps.actions,
            lengths=np.diff(steps.bounds),
            start=first.start,
            switching=first.switching[0],
            policies=first.policies[:, 0],
            iterations=ITERATIONS,
            implementation=implementation,
        )
        switching = ours.result.parameters.switching
        np.testing.assert_allclose(np.sort(peer.result, None), np.sort(switching, None), atol=1e-8)
        peers[f"hmmlearn ({implementation})"] = peer.seconds / ITERATIONS
    work = f"An EM iteration, {k} intentions, {len(steps):,} decisions"
    return race_row(work, ours.seconds / len(ours.result.history), peers, "10×")


def whole_fit(work: str, people: int, k: int, target: str, **options: object) -> dict[str, str]:
    panel = li.simulate_panel(people)
    li.fit_intentions(panel.head(200), k, **options | {"n_starts": 1})
    seconds = best_time(lambda: li.fit_intentions(panel, k, **options)).seconds
    tracemalloc.start()
    li.fit_intentions(panel, k, **options | {"n_starts": 1})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "Work": work,
        "Decisions": f"{len(panel):,}",
        "Time": duration(seconds),
        "Peak memory of one start": f"{peak / 1e6:,.0f} MB",
        "Target": target,
    }


def motives(work: str, panel: pd.DataFrame, target: str) -> dict[str, str]:
    fitting = best_time(lambda: li.fit_intentions(panel))
    whole = best_time(lambda: li.fit_intentions(panel).intervals)
    # A copy has none of the fit's cached results.
    people = best_time(lambda: replace(fitting.result).people)
    return {
        "Panel": work,
        "Decisions": f"{len(panel):,}",
        "The fit": duration(fitting.seconds),
        "With intervals": duration(whole.seconds),
        "Target": target,
        "`.people`": duration(people.seconds),
    }


def time_motives() -> None:
    corpus = public_corpus()
    panels = {f"The corpus ({corpus.kind})": (corpus.panel, "10 s")}
    for people, rounds, target in (24, 10, ""), (200, 10, "1 s"), (200, 20, "1 s"):
        panel = li.simulate_panel(people, lengths=[rounds])
        panels[f"{people} simulated people, {rounds} rounds"] = panel, target
    if corpus.kind == "studies":
        lab = corpus.everything.query("study == 'herrmann_2008' and treatment == 'punishment'")
        lab = lab[lab["unit"].isin(lab["unit"].unique()[:50])]
        panels[f"{lab['person'].nunique()} real people, with punishment"] = lab, "1 s"
    write_table(
        "bench-intentions-motives",
        [motives(work, panel, target) for work, (panel, target) in panels.items()],
        method="""`li.fit_intentions` with its defaults, once compiled. Processor time on one
        core: `make bench ONLY=intentions`.""",
    )


def main() -> None:
    time_motives()
    decisions = Decisions.of(li.simulate_panel(PEOPLE), FIVE_LEVELS)
    steps = Episodes(np.zeros_like(decisions.actions), decisions.actions, decisions.bounds, 1, 5)
    write_table(
        "bench-intentions-em",
        [race(steps, k) for k in (2, 4, 6)],
        method=f"""Tabular HIQL with one state, which is the model that hmmlearn fits, on the
        simulated corpus. Both make {ITERATIONS} iterations from one start and reach the same
        switching matrix to 1e-8. Processor time on one core:
        `make bench ONLY=intentions`.""",
    )
    table, free = {"form": "published"}, {"form": "features"}
    one = free | {"n_starts": 1}
    write_table(
        "bench-intentions-fits",
        [
            whole_fit("Published form, 2 intentions, 10 starts", PEOPLE, 2, "3 s", **table),
            whole_fit("Published form, 4 intentions, 10 starts", PEOPLE, 4, "3 s", **table),
            whole_fit("Published form, 6 intentions, 10 starts", PEOPLE, 6, "3 s", **table),
            whole_fit("Published form, 2 intentions, 10 starts", 10 * PEOPLE, 2, "linear", **table),
            whole_fit("Forecaster, 4 intentions, 10 starts", PEOPLE, 4, "15 s", **free),
            whole_fit("Forecaster, 6 intentions, 10 starts", PEOPLE, 6, "15 s", **free),
            whole_fit("Forecaster, 4 intentions, 1 start", PEOPLE, 4, "", **one),
            whole_fit("Forecaster, 4 intentions, 1 start", 10 * PEOPLE, 4, "linear", **one),
        ],
        method="""`li.fit_intentions` from panel to result, on the simulated corpus. Processor
        time on one core: `make bench ONLY=intentions`.""",
    )


if __name__ == "__main__":
    main()
