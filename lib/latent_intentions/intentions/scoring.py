"""Scores of tabular HIQL on episodes that it was not fitted to."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.messages import filter_chain
from latent_intentions.intentions.tabular import Switching, TabularHIQL, fit_hiql

Name = TypeVar("Name")


def step_scores(model: TabularHIQL, steps: Episodes) -> pd.DataFrame:
    """A row a step, with its episode as `unit`, and two log-probabilities of its action.

    `forecast` uses only what came before. `hindsight` weights the intentions by the smoothed
    posterior, which has seen the action, and so is no prediction.
    """
    chain = model.chain(steps)
    explained = (model.posterior(steps) * chain.likelihood[chain.observation]).sum(axis=1)
    return pd.DataFrame(
        {
            "unit": np.repeat(np.arange(len(steps.bounds) - 1), np.diff(steps.bounds)),
            "forecast": np.log(filter_chain(chain).step_likelihood),
            "hindsight": np.log(explained),
        }
    )


def fit_and_score(
    steps: Episodes,
    held_out: NDArray[np.bool_],
    models: Mapping[Name, tuple[int, Switching]],
    *,
    smoothing: float = 0.5,
    seed: int = 0,
) -> tuple[dict[Name, TabularHIQL], dict[Name, pd.DataFrame]]:
    """Each model fitted to the other episodes, and its `step_scores` on the `held_out` ones."""
    training, test = steps.take(~held_out), steps.take(held_out)
    fits = {
        name: fit_hiql(training, k, switching=switching, smoothing=smoothing, seed=seed).parameters
        for name, (k, switching) in models.items()
    }
    return fits, {name: step_scores(fit, test) for name, fit in fits.items()}
