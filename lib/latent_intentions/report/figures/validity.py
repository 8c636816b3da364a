"""Pictures that bear on the number of types."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from latent_intentions.clustering.stability import DISSOLVED, STABLE
from latent_intentions.clustering.validity import NullComparison
from latent_intentions.drawing.colours import type_colour
from latent_intentions.drawing.theme import BLUE, GREY, INK, ORANGE, RED, WIDTH

# Each index's title, and whether a higher value is better.
INDICES = {
    "silhouette": ("Silhouette", True),
    "calinski_harabasz": ("Calinski–Harabasz", True),
    "davies_bouldin": ("Davies–Bouldin", False),
    "dunn": ("Dunn", True),
    "within_distance": ("Within-cluster distance", False),
    "eigengap": ("Eigengap", True),
    "authors": ("The authors' average", True),
}


def favoured_k(indices: pd.DataFrame) -> pd.Series:
    """The k at which each index is best, by its title."""
    return pd.Series(
        {
            title: indices[name].idxmax() if higher else indices[name].idxmin()
            for name, (title, higher) in INDICES.items()
        }
    )


def plot_indices(indices: pd.DataFrame) -> Figure:
    """Each index against k, with its best value marked."""
    figure, grid = plt.subplots(2, 4, figsize=(WIDTH, 3.9))
    best = favoured_k(indices)
    for axes, (name, (title, higher)) in zip(grid.flat, INDICES.items(), strict=False):
        axes.plot(indices.index, indices[name], "o-", color=BLUE, ms=3, lw=1.2)
        axes.plot(best[title], indices.loc[best[title], name], "o", color=RED, ms=7)
        axes.set_title(f"{title}\n({'higher' if higher else 'lower'} is better)", size=9)
        axes.set(xlabel="$k$", xticks=indices.index[::2])
    grid[-1, -1].remove()
    return figure


def plot_nulls(comparison: NullComparison, axes: Axes | None = None, label: str = "Data") -> Axes:
    """The silhouette by k: a line for the median of each source, and a band for all its draws."""
    axes = axes or plt.subplots()[1]
    sources = {
        label: (comparison.data, INK),
        "A continuum (simulated)": (comparison.continuum, ORANGE),
        "All alike (simulated)": (comparison.alike, BLUE),
    }
    for name, (draws, colour) in sources.items():
        axes.fill_between(draws.columns, draws.min(), draws.max(), color=colour, alpha=0.15, lw=0)
        axes.plot(draws.median(), "o-", color=colour, ms=4, label=name)
    axes.set(xlabel="Number of clusters $k$", ylabel="Silhouette, spectral coordinates")
    axes.set(ylim=(0, axes.get_ylim()[1] + 0.08), xticks=comparison.data.columns)
    axes.legend(loc="upper right", ncols=3)
    return axes


def plot_overlaps(overlaps: dict[str, pd.DataFrame]) -> Figure:
    """For each clustering, a row a cluster: its Jaccard overlap in each refit, and their mean."""
    sizes = [table.shape[1] for table in overlaps.values()]
    figure, grid = plt.subplots(
        len(sizes),
        figsize=(WIDTH, 0.6 + 0.45 * len(sizes) + 0.27 * sum(sizes)),
        height_ratios=sizes,
        sharex=True,
        squeeze=False,
    )
    for axes, (title, table) in zip(grid.flat, overlaps.items(), strict=True):
        for row, (name, values) in enumerate(table.items()):
            spread = row + np.linspace(-0.25, 0.25, len(values))
            axes.plot(values, spread, "o", color=type_colour(name), ms=3, alpha=0.5, mew=0)
            axes.plot(values.mean(), row, "|", color=INK, ms=13, mew=2)
        for threshold in DISSOLVED, STABLE:
            axes.axvline(threshold, color=GREY, ls=":", lw=1)
        axes.set_yticks(range(table.shape[1]), table.columns.str.capitalize())
        axes.set(xlim=(0, 1.01), ylim=(-0.5, table.shape[1] - 0.5))
        axes.set_title(title, loc="left")
    axes.set_xlabel("Jaccard overlap with the most similar refitted cluster")
    return figure
