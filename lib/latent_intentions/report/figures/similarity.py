"""Pictures of distances between series, and of how clustering methods compare."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure

from latent_intentions.clustering.dtw import Window, band_mask, dtw_matrix
from latent_intentions.clustering.warping import warping_path
from latent_intentions.drawing.theme import BLUE, GREY, INK, ORANGE, WIDTH, round_axis

_LIFT = 1.5


def plot_alignments(x: np.ndarray, y: np.ndarray, windows: Mapping[str, Window]) -> Figure:
    """For each window, the rounds that are matched, and below them the path through the table."""
    figure, grid = plt.subplots(2, len(windows), figsize=(WIDTH, 4.9), squeeze=False)
    for (lines, table), (title, window) in zip(grid.T, windows.items(), strict=True):
        i, j = warping_path(x, y, window).T
        ends = np.stack([np.column_stack([i + 1, x[i] + _LIFT]), np.column_stack([j + 1, y[j]])], 1)
        mismatched = np.abs(x[i] - y[j]) > 0.25
        colours = [to_rgba(INK, 1 if differs else 0.25) for differs in mismatched]
        lines.add_collection(LineCollection(list(ends), colors=colours, linewidths=0.9))
        lines.plot(np.arange(len(x)) + 1, x + _LIFT, "o-", color=BLUE, ms=4)
        lines.plot(np.arange(len(y)) + 1, y, "o-", color=ORANGE, ms=4)
        for name, path, colour in ("A", x + _LIFT, BLUE), ("B", y, ORANGE):
            lines.text(len(path) + 0.4, path[-1], name, color=colour, va="center", weight="bold")
        distance = dtw_matrix([x, y], window=window)[0, 1]
        round_axis(lines).set_title(f"{title}\n$D$ = {distance:.2f}")
        lines.set_yticks([0, 1, _LIFT, _LIFT + 1], ["0", "1", "0", "1"])

        extent = (0.5, len(y) + 0.5, 0.5, len(x) + 0.5)
        cost = np.where(band_mask(len(x), len(y), window), np.subtract.outer(x, y) ** 2, np.nan)
        shades = ListedColormap(plt.get_cmap("Reds")(np.linspace(0, 0.55, 32)))
        shades.set_bad(GREY, alpha=0.35)
        table.imshow(cost, origin="lower", extent=extent, cmap=shades, vmin=0, vmax=1)
        table.plot(j + 1, i + 1, "o-", color=INK, ms=3, lw=1.2)
        round_axis(table).set(xlabel="Round of B", yticks=[1, len(x) // 2, len(x)])
    grid[0, 0].set_ylabel("Share given")
    grid[1, 0].set_ylabel("Round of A")
    return figure


def plot_paths(paths: Mapping[str, np.ndarray], marked_round: int | None = None) -> Figure:
    """A small panel for each named series, with one round marked."""
    figure, grid = plt.subplots(1, len(paths), figsize=(WIDTH, 2.0), sharey=True, squeeze=False)
    for axes, (name, path) in zip(grid.flat, paths.items(), strict=True):
        if marked_round is not None:
            axes.axvline(marked_round, color=GREY, ls="--", lw=1)
        axes.plot(np.arange(len(path)) + 1, path, "o-", color=BLUE, ms=4)
        round_axis(axes).set(title=name, ylim=(-0.08, 1.08))
    grid[0, 0].set_ylabel("Share given")
    return figure


def plot_agreement(agreement: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """Adjusted Rand indices between methods, in a block for each distance."""
    if axes is None:
        axes = plt.subplots(figsize=(WIDTH, 6.9))[1]
    distances, algorithms = (agreement.index.get_level_values(level) for level in (0, 1))
    sns.heatmap(
        agreement.to_numpy(),
        ax=axes,
        vmin=0,
        vmax=1,
        cmap="Blues",
        square=True,
        xticklabels=list(algorithms),
        yticklabels=list(algorithms),
        cbar_kws={"label": "Adjusted Rand index", "shrink": 0.6, "pad": 0.07},
    )
    size = len(agreement) // distances.nunique()
    for block, name in enumerate(distances.unique()):
        middle = (block + 0.5) * size
        axes.axhline(block * size, color="white", lw=3)
        axes.axvline(block * size, color="white", lw=3)
        axes.text(middle, -0.3, name, ha="center", va="bottom", weight="bold")
        axes.text(len(agreement) + 0.3, middle, name, va="center", rotation=-90, weight="bold")
    axes.tick_params(length=0)
    return axes
