"""What the held-out predictions of several models say about them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.evaluation.entrants import BLACK_BOXES, LAST_CHOICE
from latent_intentions.stats.clustered import clustered_mean, clustered_ratio, clustered_share
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.scores import completeness, log_scores

_BINS = 10
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Forecasts:
    """Each model's held-out `probabilities` for the rows of `panel`, and the `costs` of one fit."""

    panel: pd.DataFrame
    probabilities: dict[str, Floats]
    costs: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The log score of each decision (row) under each model (column)."""
        columns = {name: log_scores(p, self.panel) for name, p in self.probabilities.items()}
        return pd.DataFrame(columns, self.panel.index)

    @cached_property
    def over_blind(self) -> pd.DataFrame:
        """`scores` less the score of a blind guess among the feasible levels."""
        return self.scores.add(np.log(FIVE_LEVELS.feasible(self.panel).sum(axis=1)), axis=0)

    @property
    def best_black_box(self) -> str | None:
        """The better black box, if any took part."""
        entered = self.scores.mean().filter(BLACK_BOXES)
        return None if entered.empty else str(entered.idxmax())

    def gain(self, model: str, over: str, rows: pd.Series | None = None) -> Estimate:
        """The paired difference in log score, on all decisions or on the marked `rows`."""
        difference = self.scores[model] - self.scores[over]
        marked = difference if rows is None else difference.where(rows)
        return clustered_mean(marked, self.panel["unit"])

    def gain_over_blind(self, model: str, rows: pd.Series) -> Estimate:
        """The model's lead over a blind guess, on the marked `rows`."""
        return clustered_mean(self.over_blind[model].where(rows), self.panel["unit"])

    def completeness(self, model: str) -> Estimate:
        """How far the model has come from own last choice to the `best_black_box`."""
        gains = self.scores.sub(self.scores[LAST_CHOICE], axis=0)
        if self.best_black_box is None or not gains[self.best_black_box].mean() > 0:
            return Estimate(np.nan, -np.inf, np.inf)
        return clustered_ratio(gains[model], gains[self.best_black_box], self.panel["unit"])

    def is_unexplained(self, rows: pd.Series | None = None) -> pd.DataFrame:
        """Participants x models: whether the model predicts them no better than a blind guess.

        It is judged on all their decisions, or on the marked `rows`.
        """
        gains = self.over_blind if rows is None else self.over_blind[rows]
        return gains.groupby(self.panel["participant"]).mean() <= _ROUNDING

    def unexplained(self, *models: str) -> Estimate:
        """The share of people whom a model leaves unexplained, or its mean over several models."""
        flags = self.is_unexplained()[list(models)].mean(axis=1)
        return clustered_share(flags, self.panel.groupby("participant")["unit"].first())

    def reliability(self, model: str) -> pd.DataFrame:
        """The feasible levels in ten bins of probability: `stated`, `happened` and `weight`."""
        feasible = FIVE_LEVELS.feasible(self.panel)
        chosen = np.eye(len(FIVE_LEVELS))[FIVE_LEVELS.level_of(self.panel["share"])]
        stated = self.probabilities[model][feasible]
        offers = pd.DataFrame({"stated": stated, "happened": chosen[feasible]})
        bins = offers.groupby(np.minimum(np.floor(stated * _BINS), _BINS - 1))
        return bins.mean().assign(weight=bins.size() / len(offers))

    def table(self) -> pd.DataFrame:
        """A row a model, best first, as `compare_models` describes it."""
        means = self.scores.mean().sort_values(ascending=False, kind="stable")
        ceiling = means.get(self.best_black_box, np.nan)
        rows = {}
        for model, score in means.items():
            behind, bins = self.gain(means.index[0], model), self.reliability(model)
            error = clustered_mean(self.scores[model], self.panel["unit"]).standard_error
            parameters = self.costs.loc[model, "parameters"]
            rows[model] = {
                "log_score": score,
                "standard_error": error,
                "behind": behind.value,
                "paired_error": behind.standard_error,
                "completeness": completeness(score, means[LAST_CHOICE], ceiling),
                "unexplained": self.unexplained(model).value,
                "calibration_error": (bins["stated"] - bins["happened"]).abs() @ bins["weight"],
                "parameters": np.nan if np.isnan(parameters) else round(parameters),
                "seconds": self.costs.loc[model, "seconds"],
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
