"""On data simulated from each family of models, does that family win or tie?"""

from benchmarks.tables import write_table

import latent_intentions as li
from latent_intentions.evaluation.entrants import (
    BASELINES,
    FIXED,
    FORECASTER,
    HIQL,
    LAST_CHOICE,
    PUBLISHED,
)
from latent_intentions.publish.definitions import load_definitions

FAMILIES = (LAST_CHOICE, *BASELINES, PUBLISHED, FIXED, HIQL, FORECASTER)
PEOPLE = 400

chapter = load_definitions("all_models")


def study(family: str, n_rounds: int = 10) -> dict[str, str]:
    table = li.compare_models(chapter.simulate_family(family, PEOPLE, n_rounds=n_rounds), n_folds=2)
    rival = table.index.drop(family)[0]
    behind, error = table.loc[family, ["behind", "paired_error"]]
    result = "ties" if behind <= 2 * error else "loses"
    return {
        "Simulated from": family,
        "Rounds": str(n_rounds),
        "Its log score": f"{table.loc[family, 'log_score']:.3f}",
        "Best rival": f"{rival}, {table.loc[rival, 'log_score']:.3f}",
        "Behind the best (paired error)": f"{behind:.3f} ({error:.3f})" if behind else "",
        "Result": result if behind else "wins",
    }


if __name__ == "__main__":
    write_table(
        "validate-comparison",
        [*map(study, FAMILIES), study("C-Lasso", 30)],
        method=f"""Each family is fitted to one simulated corpus, and {PEOPLE} people drawn from
        that fit play a game. All twelve models are then compared on two folds. A family ties if it
        is within two paired standard errors of the best. C-Lasso estimates slopes for each person,
        which takes many rounds, so it is also tried on a longer game.""",
    )
