"""What an instructive demonstration is worth, over random layouts of the grid."""

from functools import partial

import numpy as np
import pandas as pd

from latent_intentions.core.parallel import map_tasks
from latent_intentions.irl.classroom import Classroom
from latent_intentions.stats.bootstrap import bootstrap_units
from latent_intentions.stats.estimate import Estimate

ETAS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)


def teaching_study(
    n_features: int, *, layouts: int = 20, draws: int = 150, seed: int = 0
) -> pd.DataFrame:
    """Mean regret by `layout` and `eta`, on `tuning` draws of theta and on as many `test` draws.

    `chosen` marks each layout's best eta on the tuning draws.
    """
    lesson = partial(_one_layout, n_features, draws, seed)
    return pd.concat(map_tasks(lesson, range(layouts), label="layouts"), ignore_index=True)


def paired_regrets(study: pd.DataFrame) -> pd.DataFrame:
    """Each layout's test regret after the `expert`'s path and after the tuned `teacher`'s."""
    rows = study.set_index("layout")
    tuned = rows[rows["chosen"]]
    expert = rows.loc[rows["eta"] == 0, "test"]
    return pd.DataFrame({"expert": expert, "teacher": tuned["test"], "eta": tuned["eta"]})


def regret_cut(study: pd.DataFrame, seed: int = 0) -> Estimate:
    """The share of the expert's regret that teaching removes, with layouts as the units."""
    pairs = paired_regrets(study).rename_axis("unit").reset_index()
    return bootstrap_units(_cut, pairs, n_resamples=500, seed=seed)


def _cut(pairs: pd.DataFrame) -> float:
    return 1 - pairs["teacher"].sum() / pairs["expert"].sum()


def _one_layout(n_features: int, draws: int, seed: int, layout: int) -> pd.DataFrame:
    room = Classroom.random(n_features, (seed, n_features, layout))
    rng = np.random.default_rng((seed, n_features, layout, 1))
    tuning, test = (room.regrets(room.draw_thetas(draws, rng), ETAS).mean(axis=1) for _ in range(2))
    chosen = np.arange(len(ETAS)) == tuning.argmin()
    return pd.DataFrame(
        {"layout": layout, "eta": ETAS, "tuning": tuning, "test": test, "chosen": chosen}
    )
