"""C-Lasso beside its CVXPY formulation, and the whole default fit on 3,000 people."""

import numpy as np
from benchmarks.harness import time_peer
from benchmarks.tables import duration, race_row, write_table
from benchmarks.timing import best_time

import latent_intentions as li
from latent_intentions.baselines.classo.groups import Regression, classify
from latent_intentions.baselines.classo.solver import own_slopes
from latent_intentions.economy.engine import Game, play
from latent_intentions.panel.studies.catalogue import STUDIES, missing_studies
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report import paths


def race(n_people: int, n_rounds: int) -> dict[str, str]:
    y, x, person, _ = load_definitions("classo").planted_slopes(n_people, n_rounds)
    ours = best_time(lambda: classify(Regression.of(y, x, person), [3], [0.5])[0].labels)
    products = Regression.of(y, x, person).whole
    peer = time_peer(
        "classo_cvxpy",
        ["cvxpy"],
        y=y.reshape(n_people, n_rounds),
        x=x.reshape(n_people, n_rounds, -1),
        start=own_slopes(products[:, :-1, :-1], products[:, :-1, -1]),
        k=3,
        c=0.5,
    )
    if differ := np.sum(ours.result != peer.result):
        raise AssertionError(f"{differ} of {n_people} labels differ from CVXPY's.")
    work = f"3 groups, {n_people:,} people × {n_rounds} rounds"
    return race_row(work, ours.seconds, {"CVXPY (Clarabel)": peer.seconds}, "10×")


def whole_fits() -> list[dict[str, str]]:
    corpus = li.simulate_panel(3000)
    panels = {
        "3,000 people of the simulated corpus": corpus,
        "3,000 people of one kind": play(li.fit_classo(corpus, 1), 3000, Game(17)),
    }
    if len(missing_studies(paths.STUDIES)) < len(STUDIES):
        studies = li.load_studies(paths.STUDIES)
        panels[f"{studies['participant'].nunique():,} people of the studies"] = studies
    return [
        {
            "Work": f"`li.fit_classo`, {name}",
            "Ours": duration(best_time(lambda panel=panel: li.fit_classo(panel)).seconds),
            "Target": "10 s",
        }
        for name, panel in panels.items()
    ]


if __name__ == "__main__":
    write_table(
        "bench-classo",
        [race(100, 15), race(500, 25), *whole_fits()],
        method="""Processor time on one thread, compilation apart. The races use Su, Shi and
        Phillips's first design, from the same start, and every label is the same. The whole fits
        choose the number of groups and the penalty, test them on held-out units, and fit the
        predictor.""",
    )
