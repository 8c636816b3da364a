"""Pictures of clusters of players."""

import textwrap
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from latent_intentions.clustering.trajectories import Trajectories, on_common_clock
from latent_intentions.drawing.colours import type_colour
from latent_intentions.drawing.theme import GREY, INK, WIDTH, share_axis

_MOST_COLUMNS = 60
_FAINT_LINES = 8


def plot_heat_maps(members: Mapping[str, Trajectories]) -> Figure:
    """Own and others' shares: a row a person, a block a type, with the most generous on top."""
    total = sum(map(len, members.values()))
    heights = [max(len(people) / total, 0.1) for people in reversed(list(members.values()))]
    figure, grid = plt.subplots(
        len(members),
        3,
        figsize=(WIDTH, 3.6 + 0.3 * len(members)),
        squeeze=False,
        width_ratios=[1, 30, 30],
        height_ratios=heights,
    )
    lengths = np.unique(np.concatenate([people.n_rounds for people in members.values()]))
    points = lengths[0] if len(lengths) == 1 else _MOST_COLUMNS
    span = (0.5, points + 0.5) if len(lengths) == 1 else (0, 1)
    for (strip, *maps), (name, people) in zip(grid[::-1], members.items(), strict=True):
        order = np.argsort(-np.nanmean(people.own, axis=1), kind="stable")
        for axes, shares in zip(maps, (people.own, people.others), strict=True):
            cells = on_common_clock(shares, people.n_rounds, points)[order]
            options = {"aspect": "auto", "interpolation": "nearest", "vmin": 0, "vmax": 1}
            image = axes.imshow(cells, extent=(*span, 0, 1), **options)
        strip.set_facecolor(type_colour(name))
        label = f"{textwrap.fill(name.capitalize(), 22)}\n{len(people):,} people"
        strip.set_ylabel(label, rotation=0, ha="right", va="center", size=8.5)
    for axes in grid.flat:
        axes.spines[:].set_visible(False)
        axes.set(xticks=[], yticks=[])
    for top, bottom, title in zip(grid[0, 1:], grid[-1, 1:], ("Own", "Others' mean"), strict=True):
        top.set_title(f"{title} contribution")
        if len(lengths) == 1:
            bottom.set(xticks=sorted({1, (points + 1) // 2, points}), xlabel="Round")
        else:
            _game_axis(bottom)
    figure.colorbar(image, ax=grid, label="Share of endowment", shrink=0.6, aspect=25)
    return figure


def plot_barycentres(
    members: Mapping[str, Trajectories], barycentres: Mapping[str, np.ndarray]
) -> Figure:
    """Each type's barycentre, over its quartiles, a few members and the mean paths."""
    columns = len(members) if len(members) <= 4 else 3 if len(members) <= 6 else 4
    rows = -(-len(members) // columns)
    figure, grid = plt.subplots(
        rows, columns, figsize=(WIDTH, 0.9 + 1.9 * rows), squeeze=False, sharey=True
    )
    for axes, (name, people) in zip(grid.flat, members.items(), strict=False):
        colour, centre = type_colour(name), barycentres[name]
        time = np.linspace(0, 1, len(centre))
        own, others = (
            pd.DataFrame(on_common_clock(shares, people.n_rounds, len(centre)))
            for shares in (people.own, people.others)
        )
        few = own.sample(min(len(own), _FAINT_LINES), random_state=0)
        axes.plot(time, own.mean(), color=INK, lw=1, zorder=3)
        axes.plot(time, few.T, color=colour, alpha=0.25, lw=0.6)
        axes.fill_between(time, *own.quantile([0.25, 0.75]).values, color=colour, alpha=0.2, lw=0)
        axes.plot(time, others.mean(), color=INK, ls=":", lw=1.2)
        axes.plot(time, centre, color=colour, lw=2.4)
        axes.set_title(f"{textwrap.fill(name.capitalize(), 24)}\n{len(people):,} people")
        _game_axis(axes)
    for axes in grid[:, 0]:
        share_axis(axes, "Share given")
    for axes in grid.flat[len(members) :]:
        axes.remove()
    keys = [
        Line2D([], [], color=GREY, lw=2.4, label="Barycentre"),
        Patch(color=GREY, alpha=0.3, lw=0, label="Middle half"),
        Line2D([], [], color=GREY, lw=0.6, label="Single people"),
        Line2D([], [], color=INK, lw=1, label="Mean"),
        Line2D([], [], color=INK, ls=":", label="Their group mates"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=5)
    return figure


def plot_shares(shares: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """A row of `Estimate`s for each subset of people, as dots with their intervals."""
    if axes is None:
        height = 1.1 + len(shares) * (0.14 + 0.07 * shares.shape[1])
        axes = plt.subplots(figsize=(WIDTH, height))[1]
    offsets = np.linspace(-0.5, 0.5, shares.shape[1] + 4)[2:-2]
    for offset, (name, column) in zip(offsets, shares.items(), strict=True):
        value, low, high = np.array([(share.value, share.low, share.high) for share in column]).T
        place = np.arange(len(shares)) + offset
        axes.hlines(place, low, high, color=type_colour(name), lw=1.2)
        axes.plot(value, place, "o", ms=4, color=type_colour(name), label=name.capitalize())
    for row in range(0, len(shares), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.08, lw=0)
    axes.set_yticks(range(len(shares)), map(str, shares.index), parse_math=False)
    axes.set(
        xlim=(-0.01, max(share.high for share in shares.to_numpy().flat) + 0.01),
        ylim=(len(shares) - 0.5, -0.5),
        xlabel="Share of people",
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return axes


def _game_axis(axes: Axes) -> Axes:
    """Label a horizontal axis that runs through the game, whatever its length."""
    axes.set_xticks([0, 0.5, 1], ["First\nround", "Midway", "Last\nround"])
    first, _, last = axes.get_xticklabels()
    first.set_horizontalalignment("left")
    last.set_horizontalalignment("right")
    return axes


def plot_by_type(values: pd.Series, types: pd.Series, order: list[str], label: str) -> Axes:
    """A stacked histogram of a quantity that runs from 0 to 1, coloured by type."""
    axes = plt.subplots(figsize=(WIDTH, 2.7))[1]
    names = [name for name in order if (types.reindex(values.index) == name).any()]
    axes.hist(
        [values[types.reindex(values.index) == name] for name in names],
        # Edges fall between the tenths, so that a game of ten rounds fills each bar evenly.
        list(np.linspace(-0.05, 1.05, 12) - 1e-9),
        stacked=True,
        color=[type_colour(name) for name in names],
        label=[name.capitalize() for name in names],
        edgecolor="white",
    )
    axes.set(xlabel=label, ylabel="People")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
    return axes
