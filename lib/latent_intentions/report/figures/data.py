"""Figures that describe the game and the panel, before any model is fitted."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.drawing import theme
from latent_intentions.economy.engine import Game
from latent_intentions.evaluation.decline import mean_path

_MOST_FAINT_LINES = 30
_MOST_COLUMNS = 4
_STAGES = ("First round", "Early", "Middle", "Late", "Last round")


def plot_payoffs(game: Game, axes: Axes | None = None) -> Axes:
    """One player's earnings against their contribution, for three things the others might do."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3))[1]
    own = np.array([0, game.endowment])
    for others, label, colour in (
        (1, "everything", theme.BLUE),
        (0.5, "half", theme.GREY),
        (0, "nothing", theme.RED),
    ):
        earned = game.endowment * game.payoff(own / game.endowment, others)
        axes.plot(own, earned, color=colour)
        axes.annotate(
            f"The others give {label}",
            (own[1], earned[1]),
            (8, 0),
            textcoords="offset points",
            va="center",
            color=colour,
        )
    for share, label in ((0, "Nobody gives"), (1, "Everybody gives")):
        point = share * game.endowment, game.endowment * float(game.payoff(share, share))
        axes.plot(*point, "o", color=theme.INK)
        offset, side = ((0, -15), "right") if share else ((0, 7), "left")
        axes.annotate(f"{label}: {point[1]:g}", point, offset, textcoords="offset points", ha=side)
    axes.set(xlabel="Own contribution (tokens)", ylabel="Own earnings (tokens)", ylim=(0, None))
    axes.set_xticks(np.linspace(0, game.endowment, 5))
    return axes


def plot_mean_path(panel: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """The mean share by round with its 95% band, over the paths of some single units."""
    axes = axes or plt.subplots()[1]
    by_unit = panel.pivot_table("share", "round", "unit")
    step = -(-by_unit.shape[1] // _MOST_FAINT_LINES)
    axes.plot(by_unit.iloc[:, ::step], color=theme.GREY, alpha=0.25, linewidth=0.6)
    path = mean_path(panel)
    band = path["low"].clip(0, 1), path["high"].clip(0, 1)
    axes.fill_between(path.index, *band, color=theme.BLUE, alpha=0.25, linewidth=0, zorder=3)
    axes.plot(path["value"], color=theme.BLUE, linewidth=2, zorder=4)
    axes.set_xlim(0.7, path.index.max() + 0.3)
    return theme.share_axis(theme.round_axis(axes), "Share given")


def plot_mean_paths(panels: Mapping[str, pd.DataFrame]) -> np.ndarray:
    """`plot_mean_path` for each named panel, side by side."""
    n_columns = min(len(panels), _MOST_COLUMNS)
    n_rows = -(-len(panels) // n_columns)
    size = theme.WIDTH, 0.4 + 2.1 * n_rows
    grid = plt.subplots(n_rows, n_columns, figsize=size, sharey=True, squeeze=False)[1]
    for axes, (name, panel) in zip(grid.flat, panels.items(), strict=False):
        plot_mean_path(panel, axes)
        axes.set_title(f"{name}\n{panel['person'].nunique():,} people", parse_math=False)
    for axes in grid[:, 1:].flat:
        axes.set_ylabel("")
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    return grid


def plot_level_shares(panel: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """How decisions divide among the five levels, from the first round to the last."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 2.8))[1]
    played = (panel["round"] - 1) / (panel["n_rounds"] - 1).clip(lower=1)
    stage = np.where(played == 0, 0, 1 + np.floor(3 * played)).astype(int)
    shares = pd.crosstab(stage, FIVE_LEVELS.level_of(panel["share"]), normalize="index")
    shares = shares.reindex(columns=range(len(FIVE_LEVELS)), fill_value=0.0)
    names = [_STAGES[index] for index in shares.index]
    colours = plt.get_cmap(theme.SHARE_COLOURMAP)(FIVE_LEVELS.values)
    starts = shares.cumsum(axis=1) - shares
    for level, name in enumerate(FIVE_LEVELS.names):
        bars = axes.barh(names, shares[level], left=starts[level], color=colours[level], label=name)
        labels = [f"{share:.0%}" if share >= 0.05 else "" for share in shares[level]]
        ink = "white" if FIVE_LEVELS.values[level] <= 0.5 else theme.INK
        axes.bar_label(bars, labels, label_type="center", color=ink, size=8)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(0, 1), xlabel="Decisions")
    axes.legend(title="Share given", loc="center left", bbox_to_anchor=(1, 0.5))
    return axes
