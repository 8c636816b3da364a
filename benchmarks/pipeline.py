"""Every public-goods analysis, from a file to the comparison, at the paper's size and ten times."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import in_fresh_process, peak_gibibytes
from benchmarks.tables import duration, write_table

import latent_intentions as li

PAPER_PEOPLE = 2938
STEPS: dict[str, Callable[..., Any]] = {
    "`cluster_players`": li.cluster_players,
    "`fit_intentions`, with intervals": lambda panel: li.fit_intentions(panel).intervals,
    "`fit_mixture`": li.fit_mixture,
    "`fit_bayesian_types`": li.fit_bayesian_types,
    "`fit_classo`": li.fit_classo,
    "`compare_models`": li.compare_models,
}


def measure(file: Path) -> dict[str, tuple[float, float]]:
    """Each step's seconds, and the process's peak memory by the end of it."""
    costs = {}

    def run(name: str, step: Callable[..., Any], given: Any) -> Any:
        started = time.process_time()
        result = step(given)
        costs[name] = time.process_time() - started, peak_gibibytes()
        print(f"{name}: {duration(costs[name][0])}, {costs[name][1]:.2f} GiB", flush=True)
        return result

    panel = run("`read_panel`", li.read_panel, file)
    for name, step in STEPS.items():
        run(name, step, panel)
    return costs | {"All of it": (sum(seconds for seconds, _ in costs.values()), peak_gibibytes())}


def main() -> None:
    columns = ["group", "participant", "round", "contribution", "endowment"]
    with tempfile.TemporaryDirectory() as folder:
        file, runs = Path(folder) / "game.csv", {}
        # The smallest run only compiles the kernels.
        for people in 200, PAPER_PEOPLE, 10 * PAPER_PEOPLE:
            panel = li.simulate_panel(people)
            panel[columns].to_csv(file, index=False)
            runs[people] = len(panel), in_fresh_process(measure, file)
    _, (few, small), (many, large) = runs.values()
    rows = [
        {
            "Step": name,
            f"{PAPER_PEOPLE:,} people": duration(small[name][0]),
            f"{10 * PAPER_PEOPLE:,} people": duration(large[name][0]),
            "Growth": f"{large[name][0] / small[name][0]:.1f}×",
            "Peak memory so far": f"{small[name][1]:.1f} and {large[name][1]:.1f} GiB",
        }
        for name in small
    ]
    write_table(
        "bench-pipeline",
        rows,
        method=f"""The simulated corpus ({few:,} and {many:,} decisions) as a CSV file, through
        each function with its defaults, so that each model of types chooses its own number.
        Processor time on one thread, compilation apart, in a fresh process for each size.""",
    )


if __name__ == "__main__":
    main()
