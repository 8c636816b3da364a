"""Figures about game length, and about how people adjust to news."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator, PercentFormatter

from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour

_NEWS_EDGES = (-1.01, -0.25, -0.1, -1e-9, 1e-9, 0.1, 0.25, 1.01)
_NEWS_NAMES = (
    "over\n.25",
    ".1 to\n.25",
    "under\n.1",
    "none",
    "under\n.1",
    ".1 to\n.25",
    "over\n.25",
)


def plot_by_length(people: pd.DataFrame, highlight: str | None, label: str) -> np.ndarray:
    """Four statistics by game length, a dot for each study and length, sized by its people.

    The study `highlight` is coloured, and named `label`.
    """
    grid = plt.subplots(2, 2, figsize=(theme.WIDTH, 4.8), sharex=True)[1]
    counted = people.assign(one=1)
    measures = {
        "Free riders' switches per transition": (counted["free rider"], "switches", "transitions"),
        "People who are consistent cooperators": (
            counted["one"] > 0,
            "consistent cooperator",
            "one",
        ),
        "Everyone's switches per transition": (counted["one"] > 0, "switches", "transitions"),
        "Mean share given": (counted["one"] > 0, "mean", "one"),
    }
    for axes, (title, (rows, top, bottom)) in zip(grid.ravel(), measures.items(), strict=True):
        cells = counted[rows].groupby(["study", "n_rounds"], as_index=False).sum(numeric_only=True)
        inside = cells["study"] == highlight
        for part, colour, name in (
            (~inside, theme.GREY, "Other studies"),
            (inside, theme.BLUE, label),
        ):
            dots = cells[part]
            area = 8 + 160 * np.sqrt(dots["one"] / len(people))
            rate = dots[top] / dots[bottom]
            axes.scatter(dots["n_rounds"], rate, area, colour, alpha=0.65, lw=0, label=name)
        axes.set(title=title, xscale="log")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    lengths = people["n_rounds"]
    ticks = np.unique(np.geomspace(lengths.min(), lengths.max(), 6).round().astype(int))
    grid[0, 0].set_xticks(ticks, map(str, ticks))
    grid[0, 0].xaxis.set_minor_locator(NullLocator())
    figure = grid[0, 0].figure
    figure.supxlabel("Rounds in the game (logarithmic)", size=9)
    if highlight is not None:
        figure.legend(*grid[1, 1].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return grid


def plot_adjustments(series: dict[str, pd.DataFrame]) -> np.ndarray:
    """The chance of no change and the spread of changes, by how the others had just moved.

    Each of `series` is a table from `intentions.stability.adjustments`; the first is the data.
    """
    grid = plt.subplots(1, 2, figsize=(theme.WIDTH, 3.2))[1]
    for position, (name, rows) in enumerate(series.items()):
        news = pd.cut(rows["news"], _NEWS_EDGES, labels=False)
        colour = model_colour(name.removeprefix("Simulated: ")) if position else theme.INK
        look = {"color": colour, "ls": "--" if position else "-", "marker": "o"}
        grid[0].plot((rows["change"].abs() < 1e-9).groupby(news).mean(), ms=4, label=name, **look)
        grid[1].plot(rows["change"].groupby(news).std(), ms=4, **look)
    for axes, title in zip(
        grid, ("Chance of no change", "Standard deviation of the change"), strict=True
    ):
        axes.set(title=title, xlabel="← The others fell by       The others rose by →")
        axes.set_xticks(range(len(_NEWS_NAMES)), _NEWS_NAMES)
    grid[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    grid[0].figure.legend(loc="outside upper center", ncols=len(series))
    return grid
