"""How often does the recovery score see a link between play and labels that are pure chance?"""

import numpy as np
from benchmarks.tables import write_table

import latent_intentions as li
from latent_intentions.core.parallel import map_tasks
from latent_intentions.publish.definitions import load_definitions

REPLICATIONS = 100

chapter = load_definitions("strategy_types")


def study(n_people: int, shuffled: bool) -> dict[str, str]:
    def replicate(seed: int) -> tuple[float, bool]:
        types = {"conditional cooperator": 3, "free rider": 1}
        panel = li.simulate_panel(n_people, seed, types=types, lengths=[10], noise=0.6)
        people = panel.groupby("participant")[["true_type", "unit"]].first()
        labels = people["true_type"]
        if shuffled:
            labels = labels.sample(frac=1, random_state=seed).set_axis(labels.index)
        score = chapter.balanced_recovery(
            chapter.summarise_play(panel), labels, people["unit"], refits=20, seed=seed
        )
        return score.value, score.low > 0.5

    scores, above = np.array(map_tasks(replicate, range(REPLICATIONS))).T
    return {
        "Labels": "Shuffled" if shuffled else "True",
        "People": str(n_people),
        "Mean balanced accuracy": f"{np.nanmean(scores):.1%}",
        "Interval above guessing": f"{above.mean():.0%}",
    }


if __name__ == "__main__":
    write_table(
        "validate-strategy-types",
        [study(320, shuffled=True), study(320, shuffled=False)],
        method=f"""Recovering two types from three summaries of noisy simulated play, in
        {REPLICATIONS} panels a row with 20 refits each. With shuffled labels, a 95% interval
        should lie above guessing in about 2.5% of them.""",
    )
