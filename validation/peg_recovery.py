"""Recovery of ability on the 4x4 board: three agents, the source's settings, and the ablation."""

import pandas as pd
from benchmarks.tables import write_table

from latent_intentions.peg.behaviour import SharedValues
from latent_intentions.peg.recovery import OURS, recover, summarise
from latent_intentions.peg.solver import optimal_values
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("peg_ability")
QUICK_SETTINGS = load_definitions("peg_agent").QUICK_SETTINGS
DESIGN = """100 simulated people play 50 games each, with log beta drawn from N(−0.5, 1). Our
    estimator is told that mean; the oracles know Q as well, and the recentred one is moved to that
    mean. Scores are medians over replications, and the coverage of 95% intervals is pooled."""


def rows(study: pd.DataFrame, generator: str) -> list[dict[str, str]]:
    replications = study.groupby("estimator")["replication"].nunique()
    return [
        {"People follow": generator, "Estimator": name, "Replications": str(replications[name])}
        | {score: "–" if pd.isna(value) else f"{value:.3f}" for score, value in row.items()}
        for name, row in summarise(study).iterrows()
    ]


def agents() -> None:
    table = []
    for seed in range(3):
        study = recover(chapter.generating_agent(seed), "4x4", {OURS: {}}, range(10))
        table += rows(study, f"DQN, seed {seed}")
    quick = recover(chapter.generating_agent(**QUICK_SETTINGS), "4x4", {OURS: {}}, range(3))
    table += rows(quick, "Quick DQN, seed 0")
    table += rows(recover(optimal_values(), "4x4", {}, range(10)), "Optimal Q")
    write_table("validate-peg-recovery", table, method=DESIGN)


def ablation() -> None:
    agent = chapter.generating_agent()
    estimators = {OURS: {}} | chapter.ABLATION | {"The source's settings": chapter.SOURCE_SETTINGS}
    table = rows(recover(agent, "4x4", estimators, range(3)), "Q")
    heads = {name: chapter.ABLATION[name] for name in ("Likelihood alone", "Advantage head")}
    normalised = SharedValues(agent.network, agent.board, "advantages")
    table += rows(recover(normalised, "4x4", heads, range(3)), "Advantages")
    method = f"""{DESIGN} People follow the DQN of seed 0, by its Q or its normalised advantages.
        "Our estimator" is the likelihood alone, calibrated. The source's settings are not told
        the mean: their prior is N(0, 0.5²)."""
    write_table("validate-peg-ablation", table, method=method)


if __name__ == "__main__":
    agents()
    ablation()
