"""What the C-Lasso chapter shows: a fit in words and tables, and earlier results beside ours."""

from pathlib import Path

import numpy as np
import pandas as pd

from latent_intentions.baselines.classo import ClassoFit, fit_classo
from latent_intentions.baselines.classo_groups import Regression, classify, planted_slopes
from latent_intentions.panel.savings import SAVINGS_REGRESSORS, load_savings
from latent_intentions.panel.studies.study import TABLE_COLUMNS
from latent_intentions.report.text import counted, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.recovery import matched_share

BORDT_STUDY = "fischbacher_gaechter_2010"
PUBLISHED_RATES = {15: 0.8987, 25: 0.9645, 50: 0.9965}
# For each group, largest first: its size, and then its slopes.
BORDT_REFERENCE = [[90, 1.041, 0.004], [50, 0.070, 0.118]]
SAVINGS_REFERENCE = [[31, 0.6952, -0.1602, -0.1490, 0.2892], [25, 0.6939, 0.1967, 0.1225, 0.1127]]


def describe_choice(fit: ClassoFit) -> str:
    """What the criterion chose, and what the held-out test made of it."""
    best, gain = fit.criteria.iloc[0], fit.held_out_gain
    text = f"The criterion is lowest with {counted(int(best['k']), 'group')}"
    if gain is None:
        return f"{text}, so there is nothing to test."
    text += f" and a penalty constant of {best['c']:.2f}."
    if best["k"] == fit.criteria["k"].max():
        text += " That is the most groups that we try."
    if best["c"] in fit.criteria["c"].agg(["min", "max"]).tolist():
        text += " That constant is at one end of the range that we try."
    if not best["converged"]:
        text += " The sweeps at that setting stopped at their limit without settling."
    if np.isnan(gain.value):
        return f"{text} There are too few units to test the groups, so we keep one."
    if fit.k > 1:
        verdict = f"They predict better, so we keep {counted(fit.k, 'group')}."
    elif gain.high < 0:
        verdict = "They predict worse, so we keep one group."
    else:
        verdict = "We cannot tell whether they are real, so we keep one group."
    return (
        f"{text} On held-out units, these groups change the log score of a single group by "
        f"{with_interval(gain, '+.3f')} nats a decision. {verdict}"
    )


def criterion_table(fit: ClassoFit) -> pd.DataFrame:
    """The criterion by number of groups (rows) and penalty, which plays no part with one group."""
    return fit.criteria.pivot(index="k", columns="c", values="criterion").ffill(axis=1)


def criterion_caption(fit: ClassoFit) -> str:
    """Whether the penalty constants agree on the number of groups."""
    fewest, most = criterion_table(fit).idxmin().agg(["min", "max"])
    if fewest == most:
        return f"At every penalty, the criterion is lowest with {counted(most, 'group')}."
    return f"The criterion is lowest with {fewest} to {most} groups, depending on the penalty."


def group_table(fit: ClassoFit, panel: pd.DataFrame) -> pd.DataFrame:
    """A row a group: its size, what it gives, and how many of its people never change."""
    means = panel.groupby("participant")["share"].mean()
    table = pd.DataFrame(
        {
            "People": fit.labels.value_counts().sort_index(),
            "Mean share": means.groupby(fit.labels).mean(),
            "Always nothing": (means == 0).groupby(fit.labels).sum(),
            "Always everything": (means == 1).groupby(fit.labels).sum(),
        }
    )
    return table.set_axis(table.index + 1).rename_axis("Group")


def describe_constant(fit: ClassoFit, panel: pd.DataFrame) -> str:
    """The people whom demeaning makes identical, and where they were put."""
    text = "Once a person's mean is subtracted, always giving nothing looks like always giving all."
    if not fit.constant.any():
        return f"{text} Here everybody changes their contribution at least once."
    constant = counted(int(fit.constant.sum()), "person", "people")
    text += f" The fit flags {constant} whose contribution never changes, at whatever level."
    groups = group_table(fit, panel)
    together = groups[["Always nothing", "Always everything"]].min(axis=1)
    if fit.k > 1 and together.max() > 0:
        text += (
            f" Group {together.idxmax()} holds both kinds, so it must not be read as a kind of "
            "motive."
        )
    return text


def describe_match(table: pd.DataFrame) -> str:
    """How far `bordt_table` or `savings_table` is from its reference."""
    gaps = (table.xs("Ours", level="Source") - table.xs("Reference", level="Source")).abs()
    sizes = "differ" if gaps.iloc[:, 0].any() else "are the same"
    return (
        f"The sizes {sizes}, and the largest gap in a slope is {gaps.iloc[:, 1:].max().max():.5f}."
    )


def classification_rate(n_rounds: int, replications: int, seed: int = 0) -> Estimate:
    """The share classified correctly in Su, Shi and Phillips's first design, at k = 3, c = 0.5."""
    rates = []
    for draw in np.random.SeedSequence([seed, n_rounds]).generate_state(replications):
        y, x, person, truth = planted_slopes(100, n_rounds, int(draw))
        rates.append(
            matched_share(classify(Regression.of(y, x, person), [3], [0.5])[0].labels, truth)
        )
    return clustered_mean(rates, np.arange(replications))


def fit_bordt(panel: pd.DataFrame, tables: pd.DataFrame) -> ClassoFit:
    """Regress contributions on the stated belief, and on the table's reply to that belief."""
    rows = panel[panel["study"] == BORDT_STUDY]
    replies = tables.loc[rows["participant"], TABLE_COLUMNS].to_numpy()
    entry = np.rint(rows["belief"].to_numpy() * (len(TABLE_COLUMNS) - 1)).astype(int)
    rows = rows.assign(table_reply=replies[np.arange(len(rows)), entry])
    return fit_classo(rows, 2, c=0.4446, regressors=["belief", "table_reply"])


def bordt_table(fit: ClassoFit) -> pd.DataFrame:
    """The groups of `fit_bordt` beside Bordt's."""
    ours = np.column_stack([np.bincount(fit.labels), fit.slopes])
    return _beside(ours, BORDT_REFERENCE, ["People", "Belief", "Table's reply"])


def savings_table(folder: str | Path) -> pd.DataFrame:
    """The savings panel's groups and corrected slopes, beside the reference values."""
    rows = load_savings(folder)
    regression = Regression.of(rows["saving"], rows[SAVINGS_REGRESSORS], rows["code"])
    labels = classify(regression, [2], [1.5485])[0].labels
    slopes = [regression.slopes(labels == group, corrected=True) for group in (0, 1)]
    columns = ["Countries", "Last year's saving", "Inflation", "Interest", "Growth"]
    return _beside(np.column_stack([np.bincount(labels), slopes]), SAVINGS_REFERENCE, columns)


def _beside(ours: np.ndarray, reference: list[list[float]], columns: list[str]) -> pd.DataFrame:
    sources = {"Ours": ours[np.argsort(-ours[:, 0])], "Reference": np.array(reference)}
    frames = {
        name: pd.DataFrame(rows, ["Larger", "Smaller"], columns) for name, rows in sources.items()
    }
    table = pd.concat(frames, names=["Source", "Group"]).swaplevel().sort_index()
    return table.astype({columns[0]: int})
