"""Sort participants by their regression slopes, with the classifier-Lasso."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from latent_intentions.baselines.classo.groups import GROUP_COUNTS, PENALTIES, Regression, classify
from latent_intentions.baselines.classo.model import (
    DEFAULT_REGRESSORS,
    SlopeAgents,
    SlopeGroups,
    fit_slope_groups,
    regressor_rows,
)
from latent_intentions.core.arrays import Floats
from latent_intentions.core.fit import Fit, summary_table
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.panel.history import History, history_of
from latent_intentions.stats.clustered import clustered_mean, clustered_share
from latent_intentions.stats.cross_validation import out_of_fold
from latent_intentions.stats.estimate import Estimate, critical_value
from latent_intentions.stats.folds import Fold, split_units
from latent_intentions.stats.scores import log_scores, mean_log_score

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_K = 20


@dataclass(frozen=True, eq=False, repr=False)
class ClassoFit(Fit):
    """Groups of participants with common slopes, labelled from 0 by mean contribution.

    Attributes:
        labels: Each participant's group.
        units: Each participant's independent unit.
        constant: Who never changed their contribution. Their slopes are all 0 whether they gave
            nothing or everything, so their group says little about them.
        slopes: Groups x regressors, after post-Lasso and any bias correction.
        uncorrected: The same before the correction.
        standard_errors: Those of `slopes`, clustered by unit, taking the groups as known.
        c: The penalty constant.
        converged: Whether the sweeps settled before their limit.
        criteria: `k`, `c`, `criterion` and `converged` for each setting tried, best first.
        model: The groups as a population, which predicts new people.
        held_out_gain: What the criterion's groups gain over a single one on held-out units, in
            nats a decision. It is None if that was not tested.
    """

    labels: pd.Series
    units: pd.Series
    constant: pd.Series
    slopes: pd.DataFrame
    uncorrected: pd.DataFrame
    standard_errors: pd.DataFrame
    c: float
    converged: bool
    criteria: pd.DataFrame
    model: SlopeGroups
    held_out_gain: Estimate | None = None

    @property
    def k(self) -> int:
        """The number of groups that have members."""
        return len(self.slopes)

    @property
    def names(self) -> list[str]:
        """What a page calls each group. Label 0 is "Group 1"."""
        return [f"Group {group + 1}" for group in range(self.k)]

    @property
    def n_parameters(self) -> int:
        """The parameters that predict a new person; people's own intercepts are not among them."""
        return self.model.n_parameters

    def summary(self) -> pd.DataFrame:
        """Each group's slopes and its share of people. The intervals take the groups as known."""
        tables = {}
        for group, name in enumerate(self.names):
            members = self.labels == group
            slopes, errors = self.slopes.loc[group], self.standard_errors.loc[group]
            margin = errors * critical_value(self.units[members].value_counts().to_numpy())
            table = summary_table(slopes.index, slopes, errors, slopes - margin, slopes + margin)
            if self.k > 1:
                share = clustered_share(members, self.units)
                table.loc["share"] = share.value, share.standard_error, share.low, share.high
            tables[name] = table
        return pd.concat(tables, names=["group", "parameter"]).replace(np.inf, np.nan)

    def _draw(self) -> "Figure":
        """Each group's slopes with their 95% intervals, and hollow before the bias correction."""
        from latent_intentions.drawing.baselines import plot_slopes

        return plot_slopes(self.summary(), self.uncorrected.set_axis(self.names))

    def predict(self, panel: pd.DataFrame) -> Floats:
        """One-step-ahead probabilities of the levels, a row for each of the panel's."""
        return self.model.predict(panel)

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.model.grid)

    def agents(self, n_people: int, rng: np.random.Generator) -> SlopeAgents:
        """Draw people for the engine."""
        return self.model.agents(n_people, rng)

    def _headline(self) -> str:
        groups = "one group" if self.k == 1 else f"{self.k} groups"
        ended = "converged" if self.converged else "stopped at their limit without converging"
        return f"C-Lasso with {groups}, fitted to {len(self.labels):,} people. The sweeps {ended}."

    def _cautions(self) -> list[str]:
        if self.k == 1 and self.held_out_gain is not None:
            return ["The criterion chose more groups, but held-out units did not confirm them."]
        if self.k == 1:
            return []
        cautions = ["The intervals take the groups as known, so they understate the uncertainty."]
        if self.held_out_gain is None:
            cautions.append("The number of groups was given, and not tested on held-out units.")
        if self.constant.any():
            cautions.append(
                f"The group says little about those who never change ({self.constant.sum():,} of "
                f"{len(self.constant):,}): their slopes are 0 whatever they give."
            )
        return cautions


def fit_classo(
    panel: pd.DataFrame,
    k: int | None = None,
    *,
    c: float | None = None,
    regressors: Sequence[str] = DEFAULT_REGRESSORS,
    grid: Grid = FIVE_LEVELS,
    seed: int = 0,
) -> ClassoFit:
    """Regress each person's share on `regressors`, and sort people into groups by their slopes.

    This is the classifier-Lasso of Su, Shi and Phillips (2016).

    Args:
        panel: The decisions.
        k: The number of groups. With None, the information criterion chooses from 1 to 5. In short
            games it takes noise for groups, so its choice stands only if it also predicts held-out
            units better than one group does.
        c: The penalty constant. With None, the criterion chooses it from 0.2 to 2.
        regressors: "own_last" and "others_last" (shares in the round before), "rounds_left" (as a
            fraction of the game), or numeric columns of the panel. A column is read in the
            decision's own row, so it must be something known before the choice. Slopes are
            corrected for bias when "own_last" is among them.
        grid: The levels to predict.
        seed: Splits the units for the held-out test.

    Returns:
        The fit, with an entry of `labels` for each participant and a row of `slopes` a group.

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(80, types=["quitter", "conditional cooperator"], lengths=[30])
    >>> fit_classo(panel, 2).slopes.shape
    (2, 3)
    """
    if k is not None and not (isinstance(k, Integral) and 1 <= k <= MAX_K):
        raise ValueError(f"k is {k!r}. Give a whole number from 1 to {MAX_K}, or None to choose.")
    if c is not None and not 0 < c < np.inf:
        raise ValueError(f"c is {c!r}. Give a positive number, or None to choose.")
    names = (regressors,) if isinstance(regressors, str) else tuple(regressors)
    history = history_of(panel)
    if k is not None and k > len(history.participants):
        raise ValueError(f"k is {k}, but there are only {len(history.participants)} people.")
    counts, penalties = GROUP_COUNTS if k is None else [k], PENALTIES if c is None else [c]
    fit = _fit(history, names, counts, penalties, grid)
    if k is not None or fit.k == 1:
        return fit
    gain = _held_out_gain(history.panel, fit, seed)
    if not gain.low > 0:
        fit = replace(_fit(history, names, [1], [fit.c], grid), criteria=fit.criteria)
    return replace(fit, held_out_gain=gain)


def _fit(
    history: History,
    regressors: tuple[str, ...],
    group_counts: Sequence[int],
    penalties: Sequence[float],
    grid: Grid,
) -> ClassoFit:
    x, known = regressor_rows(history, regressors)
    usable = _has_slopes(history, known)
    if not usable.any():
        raise ValueError(
            f"Nobody has two decisions for which {list(regressors)} are known, so there are no "
            "slopes to compare. With lagged regressors, that takes three rounds in a row."
        )
    rows, shares = known & usable[history.person], history.column("share")
    regression = Regression.of(shares[rows], x[rows], history.person[rows])
    runs = classify(regression, group_counts, penalties)
    best = runs[0]

    by_person = pd.Series(shares).groupby(history.person)
    means = by_person.mean()[usable].groupby(best.labels).mean()
    found = means.sort_values(kind="stable").index.get_indexer(best.labels)
    # Those with too few rounds for a slope join the largest group, as the likeliest guess.
    labels = np.full(len(usable), np.bincount(found).argmax())
    labels[usable] = found

    corrected, units = "own_last" in regressors, history.units[usable]
    groups = [found == group for group in range(len(means))]
    slopes, uncorrected, errors = (
        pd.DataFrame(values, columns=list(regressors)).rename_axis("group")
        for values in (
            [regression.slopes(members, corrected=corrected) for members in groups],
            [regression.slopes(members) for members in groups],
            [regression.standard_errors(members, units, corrected=corrected) for members in groups],
        )
    )
    participants = history.participants
    return ClassoFit(
        labels=pd.Series(labels, participants, name="group").sort_index(),
        units=history.panel.groupby("participant")["unit"].first(),
        constant=(by_person.nunique() == 1).set_axis(participants).rename("constant").sort_index(),
        slopes=slopes,
        uncorrected=uncorrected,
        standard_errors=errors,
        c=best.c,
        converged=best.converged,
        criteria=pd.DataFrame([vars(run) for run in runs]).drop(columns="labels"),
        model=fit_slope_groups(history, regressors, labels, slopes.to_numpy(), grid),
    )


def _has_slopes(history: History, known: np.ndarray) -> np.ndarray:
    return np.bincount(history.person, known) >= 2


def _held_out_gain(panel: pd.DataFrame, fit: ClassoFit, seed: int) -> Estimate:
    """Refit the chosen setting, and a single group, on half of the units; score the other half."""
    names, grid = fit.model.regressors, fit.model.grid

    def gain(fold: Fold) -> Floats:
        training, test = history_of(panel[fold.train]), panel[fold.test]
        if not _has_slopes(training, regressor_rows(training, names)[1]).any():
            return np.full(len(test), np.nan)
        grouped, pooled = (
            log_scores(_fit(training, names, [k], [fit.c], grid).predict(test), test, grid)
            for k in (int(fit.criteria["k"].iloc[0]), 1)
        )
        return grouped - pooled

    if panel["unit"].nunique() > 1:
        gains = out_of_fold(gain, split_units(panel, 2, seed))
        if not np.isnan(gains).any():
            return clustered_mean(gains, panel["unit"])
    return Estimate.unbounded(np.nan)
