"""Does C-Lasso classify as published, and how often does it find groups that are not there?"""

import numpy as np
from benchmarks.tables import write_table

import latent_intentions as li
from latent_intentions.core.parallel import map_tasks
from latent_intentions.publish.definitions import load_definitions

RATE_REPLICATIONS = 500
CHOICE_REPLICATIONS = 30

chapter = load_definitions("classo")


def choices(types: list[str], n_people: int, n_rounds: int) -> dict[str, str]:
    def replicate(seed: int) -> tuple[bool, bool]:
        panel = li.simulate_panel(n_people, seed, types=types, lengths=[n_rounds])
        fit = li.fit_classo(panel, seed=seed)
        return fit.criteria["k"].iloc[0] > 1, fit.k > 1

    by_criterion, by_default = np.mean(map_tasks(replicate, range(CHOICE_REPLICATIONS)), axis=0)
    return {
        "Planted types": ", ".join(types),
        "People × rounds": f"{n_people} × {n_rounds}",
        "Criterion alone": f"{by_criterion:.0%}",
        "With the held-out test": f"{by_default:.0%}",
    }


if __name__ == "__main__":
    write_table(
        "validate-classo-rates",
        [
            {
                "Rounds": str(n_rounds),
                "Ours": f"{chapter.classification_rate(n_rounds, RATE_REPLICATIONS):.2%}",
                "Published": f"{published:.2%}",
            }
            for n_rounds, published in chapter.PUBLISHED_RATES.items()
        ],
        method=f"""People classified correctly in Su, Shi and Phillips's first design (100 people, 3
        groups, penalty constant 0.5), over {RATE_REPLICATIONS} panels, with 95% intervals. The
        published rates are Gao and Shi's, and have simulation error too.""",
    )
    write_table(
        "validate-classo-choice",
        [
            choices(["conditional cooperator"], 200, 10),
            choices(["switcher"], 200, 10),
            choices(["switcher"], 48, 10),
            choices(["conditional cooperator", "quitter"], 200, 10),
            choices(["conditional cooperator", "quitter"], 48, 10),
        ],
        method=f"""How often `li.fit_classo` finds more than one group, in {CHOICE_REPLICATIONS}
        simulated panels a row. With one planted type, that is a false discovery.""",
    )
