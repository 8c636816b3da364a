"""A user's own model in the comparison, held to the rules that ours keep."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.intentions.motives.fit import MotiveFit
from latent_intentions.intentions.motives.reference import published_parameters, reference_has_seen
from latent_intentions.panel.schema import TEXT_COLUMNS

# The rules of the game, which a player knows before choosing even if they change by round.
_KNOWN_AHEAD = [
    *TEXT_COLUMNS,
    *("round", "endowment", "n_rounds", "length_known"),
    *("group_size", "choice_step", "mpcr", "matching"),
]
_MOST_ROUNDS_ALTERED = 12
_ROUNDING = 1e-6


@dataclass(frozen=True)
class OwnFit:
    """What a user's function returned, with its predictions checked."""

    name: str
    fit: Any

    @property
    def n_parameters(self) -> float:
        count = getattr(self.fit, "n_parameters", None)
        return np.nan if count is None else count

    def predict(self, panel: pd.DataFrame) -> Floats:
        """The model's probabilities, if they keep the rules, in the order of the panel's rows."""
        rows = _in_playing_order(panel)
        self._check_reference(rows)
        predicted = self._predict(rows)
        self._check_probabilities(predicted, rows)
        self._check_no_peeking(predicted, rows)
        return pd.DataFrame(predicted, rows.index).loc[panel.index].to_numpy()

    def _predict(self, rows: pd.DataFrame) -> Floats:
        predicted = np.asarray(self.fit.predict(rows.reset_index(drop=True)))
        if predicted.shape != (len(rows), len(FIVE_LEVELS)):
            raise ValueError(
                f"Model {self.name!r} predicts an array of shape {predicted.shape}. It must be "
                f"{(len(rows), len(FIVE_LEVELS))}: a row a decision, and a column a level."
            )
        return predicted.astype(float)

    def _check_reference(self, rows: pd.DataFrame) -> None:
        if not isinstance(self.fit, MotiveFit):
            return
        shipped = published_parameters(self.fit.model.motives).pack()
        if np.array_equal(self.fit.prior[0], shipped) and reference_has_seen(rows):
            raise ValueError(
                f"Model {self.name!r} uses the motives' reference, which was fitted to the people "
                "that it is scored on. Give `fit_intentions` reference=None."
            )

    def _check_probabilities(self, predicted: Floats, rows: pd.DataFrame) -> None:
        sums_to_one = np.isclose(predicted.sum(axis=1), 1)
        self._refuse(
            rows[~sums_to_one | (predicted < 0).any(axis=1)],
            "gives numbers that are not probabilities",
            "Each row must sum to 1, with nothing negative or missing.",
        )
        self._refuse(
            rows[(~FIVE_LEVELS.feasible(rows) & (predicted > _ROUNDING)).any(axis=1)],
            "gives probability to a level that the game does not offer",
            "Multiply by FIVE_LEVELS.feasible(panel), and divide each row by its sum.",
        )
        self._refuse(
            rows[predicted[np.arange(len(rows)), FIVE_LEVELS.level_of(rows["share"])] == 0],
            "gives no probability to the level that was chosen, which scores minus infinity",
            "Leave a little on every feasible level.",
        )

    def _check_no_peeking(self, predicted: Floats, rows: pd.DataFrame) -> None:
        """Alter what happened from some round on. No prediction up to that round may change."""

        def changed(altered: pd.DataFrame) -> Any:
            return ~np.isclose(self._predict(altered), predicted, atol=_ROUNDING).all(axis=1)

        self._refuse(
            rows[changed(rows)],
            "predicts differently when it is asked again",
            "Seed any random draws inside `predict`, and keep nothing from one call to the next.",
        )
        rounds = np.unique(rows["round"])
        spaced = np.linspace(0, len(rounds) - 1, _MOST_ROUNDS_ALTERED).round().astype(int)
        for first in np.unique(rounds[spaced]):
            self._refuse(
                rows[changed(_altered_from(first, rows)) & (rows["round"] <= first)],
                f"peeks: altering the data from round {first} on changes what it predicts",
                "It may read only the rules of the game and earlier rounds. So lag every column "
                "inside `predict`, `others_share` too, and keep the rows in their order.",
            )

    def _refuse(self, wrong: pd.DataFrame, problem: str, cure: str) -> None:
        if not wrong.empty:
            participant, round_number = wrong[["participant", "round"]].iloc[0]
            place = f"participant {participant} in round {round_number}"
            raise ValueError(f"Model {self.name!r} {problem} ({place}). {cure}")


def fit_own_model(name: str, function: Callable, panel: pd.DataFrame, *, seed: int) -> OwnFit:
    """Call a user's function, with the seed if it takes one that a `partial` has not fixed."""
    training = _in_playing_order(panel).reset_index(drop=True)
    takes_seed = "seed" in inspect.signature(function).parameters
    if takes_seed and "seed" not in getattr(function, "keywords", {}):
        fit = function(training, seed=seed)
    else:
        fit = function(training)
    if not callable(getattr(fit, "predict", None)):
        raise ValueError(f"Its function returned a {type(fit).__name__}, with no `predict` method.")
    return OwnFit(name, fit)


def _in_playing_order(panel: pd.DataFrame) -> pd.DataFrame:
    # A model that sorts its rows, or lags them with `shift`, is then right whatever their order.
    return panel.sort_values(["participant", "round"])


def _altered_from(first_round: int, panel: pd.DataFrame) -> pd.DataFrame:
    """The panel with other choices from a round on, and all else that varies by round shuffled."""
    altered, past = panel.copy(), panel["round"] < first_round
    varies = panel.groupby("participant").nunique(dropna=False).max() > 1
    shuffled = panel.sample(frac=1, random_state=0).set_axis(panel.index)
    for column in varies.index[varies].difference(_KNOWN_AHEAD):
        altered[column] = panel[column].where(past, shuffled[column])
    # The farther extreme is always on offer, and always another level.
    for column in "share", "others_share":
        altered[column] = panel[column].where(past, 1 - panel[column].round())
    given = altered["share"] * panel["endowment"]
    return altered.assign(contribution=panel["contribution"].where(past, given))
