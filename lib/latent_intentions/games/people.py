"""Level-1 and level-2 accounts of public goods play, fitted to contributions alone.

Each person has a generosity, a slope and, at level 2, a guess at the others' generosity. A few
rounds cannot fix these, so they start from a population prior, whose settings are fitted here.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.games.filtering import N_SETTINGS, SETTINGS, Filter
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.stats.folds import unit_folds
from latent_intentions.stats.scores import log_scores


class Inference(NamedTuple):
    """`decisions` follows the panel's rows; `people` has each one's `generosity` and `slope`.

    A decision's `belief` and `log_score` use only earlier rounds. Preferences are the mean of the
    estimates after each of the person's rounds.
    """

    decisions: pd.DataFrame
    people: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Account:
    """The population settings of one level, and whether their search converged."""

    level: int
    settings: pd.Series
    converged: bool

    def infer(self, panel: pd.DataFrame) -> Inference:
        """Read beliefs and preferences from the panel's contributions."""
        reader = Filter(panel, self.level)
        rows = reader.filter(self.settings.to_numpy())
        probabilities = reader.menu.normal_levels(rows.mean, rows.spread, FIVE_LEVELS)
        decisions = {"belief": rows.belief, "log_score": log_scores(probabilities, reader.panel)}
        people = pd.DataFrame(rows.preferences, panel.index, ["generosity", "slope"])
        return Inference(
            pd.DataFrame(decisions, panel.index),
            people.groupby(reader.panel["participant"].to_numpy())
            .mean()
            .rename_axis("participant"),
        )


def fit_account(panel: pd.DataFrame, level: int = 2) -> Account:
    """Choose the settings that best foretell each contribution from the earlier rounds.

    At level 1 a person expects the equilibrium of their group's true preferences. At level 2 they
    expect that of a game against "the rest", whose generosity they guess and learn.

    >>> from latent_intentions.games.public_goods import simulate_believers
    >>> len(fit_account(simulate_believers(groups=5, rounds=4)[0], level=1).settings)
    6
    """
    reader = Filter(panel, level)
    names = list(SETTINGS)[: N_SETTINGS[level]]
    first, *limits = np.array([SETTINGS[name] for name in names]).T
    scale = 0.2  # the search's first step has length 1, which would span every range
    found = minimize(
        lambda scaled: -reader.filter(scaled * scale).log_likelihood.mean(),
        first / scale,
        method="L-BFGS-B",
        bounds=np.transpose(limits) / scale,
        options={"eps": 1e-3, "ftol": 1e-4, "maxiter": 40, "maxls": 6},
    )
    return Account(level, pd.Series(found.x * scale, names), bool(found.success))


def infer_held_out(
    panel: pd.DataFrame, level: int = 2, *, n_folds: int = 2, seed: int = 0
) -> tuple[Inference, list[Account]]:
    """Read each unit with settings fitted to other units; also returns each fold's account.

    >>> from latent_intentions.games.public_goods import simulate_believers
    >>> inference, accounts = infer_held_out(simulate_believers(groups=4, rounds=3)[0], level=1)
    >>> inference.people.shape
    (16, 2)
    """
    rows = ensure_panel(panel).reset_index(drop=True)
    folds = unit_folds(rows, n_folds, seed)
    accounts = [fit_account(rows[folds != fold], level) for fold in range(n_folds)]
    parts = [account.infer(rows[folds == fold]) for fold, account in enumerate(accounts)]
    decisions, people = (pd.concat(frames).sort_index() for frames in zip(*parts, strict=True))
    return Inference(decisions.set_axis(panel.index), people), accounts
