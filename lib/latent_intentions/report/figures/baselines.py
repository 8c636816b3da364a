"""Figures for the economists' typologies: strategy tables, the finite mixture and C-Lasso."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from latent_intentions.baselines.classo import ClassoFit
from latent_intentions.baselines.mixture import MixtureFit
from latent_intentions.baselines.mixture_model import RULES, STRATEGIST, Mixture
from latent_intentions.baselines.strategy_tables import CONDITIONAL, FREE_RIDER
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour, type_colour
from latent_intentions.panel.studies.study import TABLE_COLUMNS
from latent_intentions.report.text import counted
from latent_intentions.stats.estimate import Estimate, critical_value

REGRESSOR_NAMES = {
    "own_last": "Own last share",
    "others_last": "Others' last share",
    "rounds_left": "Time left",
}
_MOST_FAINT_LINES = 40


def panel_row(count: int, height: float, **options: Any) -> np.ndarray:
    """A row of panels as wide as the page, with one vertical axis."""
    size = theme.WIDTH, height
    return plt.subplots(1, count, figsize=size, sharey=True, squeeze=False, **options)[1][0]


def plot_tables(tables: pd.DataFrame, labels: pd.Series) -> np.ndarray:
    """The mean table of each type, from the lowest to the highest, over some of its members'."""
    by_type = tables[TABLE_COLUMNS].astype(float).groupby(labels)
    names = by_type.mean().mean(axis=1).sort_values().index
    grid, others = panel_row(len(names), 2.4), np.linspace(0, 1, len(TABLE_COLUMNS))
    for axes, name in zip(grid, names, strict=True):
        replies = by_type.get_group(name).to_numpy()
        size = len(replies)
        some = replies[:: -(-size // _MOST_FAINT_LINES)]
        colour = type_colour(name) if name in (CONDITIONAL, FREE_RIDER) else theme.INK
        axes.plot(others, some.T, color=theme.GREY, alpha=0.3, linewidth=0.6)
        axes.plot(others, replies.mean(axis=0), color=colour, linewidth=2)
        title = str(name).capitalize().replace(" cooperator", "")
        axes.set(title=f"{title}\n{counted(size, 'person', 'people')}", xlabel="Others' share")
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    theme.share_axis(grid[0], "Own share")
    return grid


def plot_recovery(scores: Mapping[str, pd.Series], chance: Mapping[str, float]) -> np.ndarray:
    """For each task, every method's `Estimate` of balanced accuracy, with guessing dashed."""
    grid = panel_row(len(scores), 1.1 + 0.27 * len(next(iter(scores.values()))))
    for axes, (task, estimates) in zip(grid, scores.items(), strict=True):
        models = ["DTW types" if name.startswith("DTW") else name for name in estimates.index]
        _plot_intervals(estimates, list(map(model_colour, models)), axes)
        axes.axvline(chance[task], color=theme.GREY, linestyle="--", linewidth=1)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set(title=task, xlabel="Balanced accuracy", xlim=(0.15, 1.02))
    return grid


def plot_rules(fit: MixtureFit, n_rounds: int, truth: Mixture | None = None) -> np.ndarray:
    """Each rule's line and one sd around it, cut off at the limits, and the fading tremble."""
    grid, colour = panel_row(4, 2.5), model_colour("Finite mixture")
    x, rounds = np.linspace(0, 1, 101), np.arange(2, n_rounds + 1)
    for index, (intercept, slope, sd) in enumerate(fit.model.lines):
        axes, aim, rule = grid[index], intercept + slope * x, RULES[index]
        band = (aim - sd).clip(0, 1), (aim + sd).clip(0, 1)
        axes.fill_between(x, *band, color=colour, alpha=0.2, linewidth=0)
        axes.plot(x, aim.clip(0, 1), color=colour, linewidth=2)
        if truth is not None:
            true_aim = truth.lines[index, 0] + truth.lines[index, 1] * x
            axes.plot(x, true_aim.clip(0, 1), "--", color=theme.INK, linewidth=1)
        axes.set_title(f"{rule.capitalize()}'s rule" + "\n(on a bound)" * (fit.names[rule] != rule))
        axes.set_xlabel("Time left" if index == STRATEGIST else "Others' last share")
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    grid[-1].plot(rounds, fit.model.tremble(rounds), color=colour, linewidth=2)
    if truth is not None:
        grid[-1].plot(rounds, truth.tremble(rounds), "--", color=theme.INK, linewidth=1)
    theme.round_axis(grid[-1]).set_title("Chance of a tremble")
    theme.share_axis(grid[0], "Share given")
    return grid


def plot_criteria(table: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """The information criterion by number of groups (rows), a line for each penalty constant."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 2.8))[1]
    colours = plt.get_cmap(theme.SHARE_COLOURMAP)(np.linspace(0, 0.85, table.shape[1]))
    for c, colour in zip(table, colours, strict=True):
        axes.plot(table[c], "o-", color=colour, markersize=4, label=f"{c:.2f}")
    axes.set(xlabel="Number of groups", ylabel="Criterion (lower is better)", xticks=table.index)
    axes.legend(title="Penalty constant", loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


def plot_slopes(fit: ClassoFit, panel: pd.DataFrame) -> np.ndarray:
    """Each group's slopes with their 95% intervals, and hollow before the correction."""
    units = panel.groupby("participant")["unit"].first()
    reach = [critical_value(own.value_counts().to_numpy()) for _, own in units.groupby(fit.labels)]
    grid = panel_row(fit.slopes.shape[1], 1.2 + 0.3 * fit.k, sharex=True)
    groups, colours = [f"Group {g + 1}" for g in range(fit.k)], [model_colour("C-Lasso")] * fit.k
    for axes, name in zip(grid, fit.slopes, strict=True):
        pairs = zip(fit.slopes[name], fit.standard_errors[name] * reach, strict=True)
        estimates = [Estimate(slope, slope - margin, slope + margin) for slope, margin in pairs]
        axes.axvline(0, color=theme.GREY, linewidth=0.8)
        axes.plot(fit.uncorrected[name], range(fit.k), "o", color=theme.GREY, fillstyle="none")
        _plot_intervals(pd.Series(estimates, groups), colours, axes)
        axes.set(title=REGRESSOR_NAMES.get(name, name), xlabel="Slope")
    return grid


def _plot_intervals(estimates: pd.Series, colours: list[str], axes: Axes) -> None:
    for row, (estimate, colour) in enumerate(zip(estimates, colours, strict=True)):
        axes.plot([estimate.low, estimate.high], [row, row], color=colour)
        axes.plot(estimate.value, row, "o", color=colour, markersize=5)
    axes.set_yticks(range(len(estimates)), estimates.index)
    axes.set_ylim(len(estimates) - 0.5, -0.5)
