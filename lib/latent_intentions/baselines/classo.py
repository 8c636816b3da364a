"""Sort participants by their regression slopes, with the classifier-Lasso."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd

from latent_intentions.baselines.classo_groups import GROUP_COUNTS, PENALTIES, Regression, classify
from latent_intentions.baselines.classo_model import (
    DEFAULT_REGRESSORS,
    SlopeAgents,
    SlopeGroups,
    fit_slope_groups,
    regressor_rows,
)
from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.panel.history import History, history_of
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import unit_folds
from latent_intentions.stats.scores import log_scores, mean_log_score

MAX_K = 20


@dataclass(frozen=True, eq=False)
class ClassoFit:
    """Groups of participants with common slopes, labelled from 0 by mean contribution.

    Attributes:
        labels: Each participant's group.
        constant: Who never changed their contribution. Their slopes are all 0 whether they gave
            nothing or everything, so their group says little about them.
        slopes: Groups x regressors, after post-Lasso and any bias correction.
        uncorrected: The same before the correction.
        standard_errors: Those of `slopes`, clustered by unit, taking the groups as known.
        c: The penalty constant.
        converged: Whether the sweeps settled before their limit.
        criteria: `k`, `c`, `criterion` and `converged` for each setting tried, best first.
        held_out_gain: What the criterion's groups gain over a single one on held-out units, in
            nats a decision. It is None if that was not tested.
    """

    labels: pd.Series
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
    def n_parameters(self) -> int:
        """The parameters that predict a new person; people's own intercepts are not among them."""
        return self.model.n_parameters

    def predict(self, panel: pd.DataFrame) -> Floats:
        """One-step-ahead probabilities of the levels, a row for each of the panel's."""
        return self.model.predict(panel)

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.model.grid)

    def agents(self, n_people: int, rng: np.random.Generator) -> SlopeAgents:
        """Draw people for the engine."""
        return self.model.agents(n_people, rng)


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

    means = pd.Series(shares).groupby(history.person).mean()[usable].groupby(best.labels).mean()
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
    constant = pd.Series(shares).groupby(history.person).nunique().to_numpy() == 1
    return ClassoFit(
        pd.Series(labels, history.participants, name="group"),
        pd.Series(constant, history.participants, name="constant"),
        slopes,
        uncorrected,
        errors,
        best.c,
        best.converged,
        pd.DataFrame([vars(run) for run in runs]).drop(columns="labels"),
        fit_slope_groups(history, regressors, labels, slopes.to_numpy(), grid),
    )


def _has_slopes(history: History, known: np.ndarray) -> np.ndarray:
    return np.bincount(history.person, known) >= 2


def _held_out_gain(panel: pd.DataFrame, fit: ClassoFit, seed: int) -> Estimate:
    """Refit the chosen setting, and a single group, on half of the units; score the other half."""
    names, grid = fit.model.regressors, fit.model.grid
    untestable = Estimate(np.nan, -np.inf, np.inf)
    if panel["unit"].nunique() < 2:
        return untestable
    folds, gains = unit_folds(panel, 2, seed), np.zeros(len(panel))
    for fold in (0, 1):
        training, held_out = history_of(panel[folds != fold]), panel[folds == fold]
        if not _has_slopes(training, regressor_rows(training, names)[1]).any():
            return untestable
        grouped, pooled = (
            log_scores(_fit(training, names, [k], [fit.c], grid).predict(held_out), held_out, grid)
            for k in (int(fit.criteria["k"].iloc[0]), 1)
        )
        gains[folds == fold] = grouped - pooled
    return clustered_mean(gains, panel["unit"])
