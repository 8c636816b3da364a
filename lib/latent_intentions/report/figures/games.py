"""Figures of inverse games: losses, estimates, and inferred beliefs beside stated ones."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import type_colour
from latent_intentions.games.elicited import LAST_MEAN
from latent_intentions.games.public_goods import STEEPEST, TABLE_SHARES
from latent_intentions.panel.studies.catalogue import STUDIES, study_name
from latent_intentions.panel.studies.study import TABLE_COLUMNS

LEVEL_COLOURS = {"Level 1": theme.ORANGE, "Level 2": theme.BLUE}
_STATED = {"color": theme.INK, "linestyle": "--", "label": "Stated"}


def plot_losses(curve: pd.Series, surface: pd.DataFrame, truth: NDArray) -> np.ndarray:
    """A loss against one belief with a chord, and over own weight (rows) and belief (columns)."""
    line, area = grid = plt.subplots(1, 2, figsize=(theme.WIDTH, 3.1))[1]
    line.plot(curve, color=theme.BLUE)
    chord = curve.iloc[[np.abs(curve.index - end).argmin() for end in (3, 7)]]
    line.plot(chord, "o:", color=theme.RED, markersize=4, label="A chord below the curve")
    line.set(xlabel="Belief about the other's weight", ylabel="Loss", title="One step")
    line.legend(loc="lower right")
    heights = np.log10(surface.clip(lower=1e-5))
    filled = area.contourf(surface.columns, surface.index, heights, np.arange(-5, 0.1, 0.5))
    area.plot(truth[1], truth[0], "x", color="white")
    area.set(xlabel="Belief about the other's weight", ylabel="Own weight", title="Five steps")
    area.figure.colorbar(filled, ax=area, label="log₁₀ of the loss", ticks=range(-5, 1))
    return grid


def plot_error_growth(losses: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """Each level's loss against the size of the mismatch, with the bound and the noise floor."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3.2))[1]
    exact = losses[losses.index > 0]
    axes.plot(exact["bound"], color=theme.RED, linestyle=":", label="Bound, without noise")
    axes.plot(exact["noiseless"], color=theme.ORANGE, linewidth=0.8, label="Level 1, without noise")
    for level, colour in LEVEL_COLOURS.items():
        axes.plot(losses[level.lower()], "o-", color=colour, markersize=4, label=level)
    axes.plot(losses["floor"], color=theme.INK, linestyle="--", label="Noise floor")
    axes.set(xlabel="Size of the mismatch", ylabel="Least loss", yscale="log")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


def plot_estimates(fits: pd.DataFrame, truth: NDArray, level_one: NDArray) -> Axes:
    """Level 2's estimates in each draw, beside the truth and level 1's one estimate."""
    axes = plt.subplots(figsize=(theme.WIDTH, 2.7))[1]
    estimates = fits["estimate"].unstack(sort=False)
    rows = np.arange(estimates.shape[1])
    spread = rows + np.linspace(-0.2, 0.2, len(estimates))[:, None]
    axes.scatter(estimates, spread, 10, theme.BLUE, alpha=0.7, linewidth=0, label="Level 2")
    axes.scatter(level_one.ravel(), rows, 30, theme.ORANGE, marker="D", label="Level 1")
    axes.vlines(truth.ravel(), rows - 0.4, rows + 0.4, theme.INK, "--", linewidth=1, label="Truth")
    axes.set_yticks(rows, [name.capitalize() for name in estimates.columns])
    axes.set(xlim=(0, 4.05), ylim=(len(rows) - 0.5, -0.5), xlabel="Metres across the road")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


def plot_tracking(tracked: pd.DataFrame, truth: NDArray, seconds: float) -> np.ndarray:
    """Moving-window estimates, hollow where unidentified. `truth` has a row for each window."""
    names = tracked.index.unique("unknown")
    grid = plt.subplots(1, len(names), figsize=(theme.WIDTH, 2.7), sharey=True)[1]
    for axes, name, values in zip(grid, names, truth.T, strict=True):
        rows = tracked.xs(name, level="unknown")
        edges = np.arange(len(values) + 1) * seconds
        axes.stairs(values, edges, baseline=None, color=theme.INK, linestyle="--")
        fill = np.where(rows["identified"], theme.BLUE, "white")
        axes.scatter(rows.index * seconds, rows["estimate"], 22, fill, edgecolors=theme.BLUE)
        axes.set(title=name.capitalize().replace(", ", ",\n"), xlabel="Seconds", ylim=(-0.2, 4.2))
    grid[0].set_ylabel("Metres across the road")
    return grid


def plot_twins(axes: Axes | None = None) -> Axes:
    """A free rider's and a conditional cooperator's replies, which meet at zero."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 2.8))[1]
    for kind, slope in {"conditional cooperator": STEEPEST, "free rider": 0}.items():
        axes.plot([0, 1], [0, slope], color=type_colour(kind), label=kind.capitalize())
    axes.axvspan(0, 0.1, color=theme.GREY, alpha=0.2, linewidth=0, label="Expects free riders")
    axes.set(xlabel="Share that the others are expected to give", xlim=(-0.01, 1))
    axes.legend(loc="upper left", bbox_to_anchor=(0.1, 1))
    return theme.share_axis(axes, "Own share")


def plot_beliefs(panel: pd.DataFrame, guesses: pd.DataFrame) -> np.ndarray:
    """The mean stated belief and the mean of each guess, by round, for each study."""
    studies = panel.groupby("study")
    size = theme.WIDTH, 2.9
    grid = plt.subplots(1, len(studies), figsize=size, sharey=True, squeeze=False)[1][0]
    for axes, (study, rows) in zip(grid, studies, strict=True):
        means = guesses.loc[rows.index].groupby(rows["round"]).mean()
        for name, colour in ({LAST_MEAN: theme.GREY} | LEVEL_COLOURS).items():
            axes.plot(means[name], color=colour, label=name)
        axes.plot(rows.groupby("round")["belief"].mean(), **_STATED)
        people = f"{rows['participant'].nunique():,} people"
        axes.set_title(f"{study_name(study)}, {people}" if study in STUDIES else people)
        theme.round_axis(axes).set_xlim(left=0.5)
    grid[0].set(ylim=(0, None), ylabel="Belief about the others' share")
    grid[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return grid


def plot_tables(tables: pd.DataFrame, guesses: Mapping[str, pd.DataFrame]) -> np.ndarray:
    """The mean stated and inferred strategy tables, for each of the tables' types."""
    kinds = tables.groupby("authors_type")
    grid = plt.subplots(1, len(kinds), figsize=(theme.WIDTH, 2.7), sharey=True, squeeze=False)[1][0]
    for axes, (kind, rows) in zip(grid, kinds, strict=True):
        for name, colour in LEVEL_COLOURS.items():
            axes.plot(TABLE_SHARES, guesses[name].loc[rows.index].mean(), color=colour, label=name)
        axes.plot(TABLE_SHARES, rows[TABLE_COLUMNS].mean(), **_STATED)
        axes.set(title=f"{kind.capitalize()}\n{len(rows):,} people", xlabel="Others' share")
    theme.share_axis(grid[0], "Own share").legend(loc="upper left")
    return grid
