"""Test what was inferred from contributions against what people said."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from latent_intentions.games.people import Inference
from latent_intentions.games.public_goods import reply_tables
from latent_intentions.panel.history import history_of
from latent_intentions.panel.studies.study import TABLE_COLUMNS
from latent_intentions.stats.bootstrap import interval_from_draws, resample_weights
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

LAST_MEAN, SMOOTHED_MEAN, OWN_MEAN = "Last round's mean", "Smoothed mean", "Own mean contribution"
#: People who give less than this share on average look like free riders.
LOW_GIVING = 0.2


def belief_guesses(panel: pd.DataFrame, inferred: Mapping[str, Inference]) -> pd.DataFrame:
    """A column for each way to guess a belief. Rows with no round before them are NaN.

    The smoothed mean halves the weight of the others' mean with each round that passes.
    """
    history = history_of(panel)
    last = pd.Series(history.others)
    smoothed = last.groupby(history.person).ewm(alpha=0.5).mean().droplevel(0).sort_index()
    guesses = {LAST_MEAN: last, SMOOTHED_MEAN: smoothed}
    columns = {name: history.as_given(guess.to_numpy()) for name, guess in guesses.items()}
    columns |= {name: found.decisions["belief"].to_numpy() for name, found in inferred.items()}
    table = pd.DataFrame(columns, panel.index)
    return table.where(table[LAST_MEAN].notna(), axis=0)


def belief_errors(panel: pd.DataFrame, inferred: Mapping[str, Inference]) -> pd.DataFrame:
    """How far each guess is from each stated belief, in shares."""
    return belief_guesses(panel, inferred).sub(panel["belief"], axis=0).abs()


def guessed_tables(
    panel: pd.DataFrame, inferred: Mapping[str, Inference]
) -> dict[str, pd.DataFrame]:
    """The tables that each account implies, after a baseline: one's usual amount, always."""
    usual = panel.groupby("participant")["share"].mean().to_frame("generosity").assign(slope=0.0)
    preferences = {OWN_MEAN: usual} | {name: found.people for name, found in inferred.items()}
    return {name: reply_tables(people) for name, people in preferences.items()}


def table_errors(guesses: Mapping[str, pd.DataFrame], tables: pd.DataFrame) -> pd.DataFrame:
    """Each person's mean distance from guessed to stated replies; NaN if they filled in none."""
    return pd.DataFrame(
        {
            name: (guess - tables[TABLE_COLUMNS].reindex(guess.index)).abs().mean(axis=1)
            for name, guess in guesses.items()
        }
    )


def error_table(errors: pd.DataFrame, units: pd.Series, baseline: str) -> pd.DataFrame:
    """Each column's mean `error`, and its paired `gain` on the baseline, with unit intervals."""
    return pd.DataFrame(
        {
            "error": {name: clustered_mean(errors[name], units) for name in errors},
            "gain": {
                name: clustered_mean(errors[baseline] - errors[name], units) for name in errors
            },
        }
    )


def separation(
    scores: pd.DataFrame, flags: pd.Series, units: pd.Series, baseline: str, *, seed: int = 0
) -> pd.DataFrame:
    """The `chance` that a flagged person outscores an unflagged one, and its `gain` on a baseline.

    This is the area under the ROC curve: a half is guessing. Intervals resample units.

    >>> scores = pd.DataFrame({"blind": [0, 0, 0, 0], "sharp": [1, 0, 1, 0]})
    >>> flags, units = pd.Series([True, False, True, False]), pd.Series(list("aabb"))
    >>> separation(scores, flags, units, "blind").loc["sharp", "gain"].value
    0.5
    """
    weights = np.vstack([np.ones(len(units)), resample_weights(units, seed=seed)])
    flagged = flags.to_numpy(dtype=bool)
    yes, no = weights[:, flagged], weights[:, ~flagged]
    pairs = yes.sum(axis=1) * no.sum(axis=1)

    def chances(score: pd.Series) -> np.ndarray:
        values = score.to_numpy().round(9)
        wins = (np.sign(values[flagged, None] - values[~flagged]) + 1) / 2
        return ((yes @ wins) * no).sum(axis=1) / np.where(pairs > 0, pairs, np.nan)

    def interval(draws: np.ndarray) -> Estimate:
        return interval_from_draws(draws[0], draws[1:], units)

    found = {name: chances(scores[name]) for name in scores}
    return pd.DataFrame(
        {
            "chance": {name: interval(draws) for name, draws in found.items()},
            "gain": {name: interval(draws - found[baseline]) for name, draws in found.items()},
        }
    )
