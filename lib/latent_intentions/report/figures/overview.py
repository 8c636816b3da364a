"""The book in one picture: how each type plays, and which intentions account for it."""

import textwrap
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import intention_colours, type_colour
from latent_intentions.drawing.intentions import stage_axis, stage_of_game


def plot_overview(
    panel: pd.DataFrame, types: pd.Series, posterior: ArrayLike, intentions: Sequence[str]
) -> Figure:
    """A column a type, from the least generous: contributions above, intentions below.

    `types` names each participant's type. Games of every length are stretched to the same span.
    """
    rows = pd.DataFrame(np.asarray(posterior), index=panel.index).assign(
        stage=stage_of_game(panel),
        kind=panel["participant"].map(types).astype(str),
        share=panel["share"],
    )
    order = rows.groupby("kind")["share"].mean().sort_values().index
    figure, grid = plt.subplots(
        2, len(order), figsize=(theme.WIDTH, 4.8), sharex=True, sharey="row", squeeze=False
    )
    for (above, below), name in zip(grid.T, order, strict=True):
        stages = rows[rows["kind"] == name].groupby("stage")
        quartiles = stages["share"].quantile(np.array([0.25, 0.75])).unstack()
        colour = type_colour(name)
        above.fill_between(quartiles.index, *quartiles.T.to_numpy(), color=colour, alpha=0.2, lw=0)
        above.plot(stages["share"].mean(), color=colour, lw=2)
        heading = textwrap.fill(name.capitalize(), 80 // len(order))
        above.set_title(f"{heading}\n{(types == name).mean():.0%}")
        mix = stages[list(range(len(intentions)))].mean()
        colours = intention_colours(intentions)
        below.stackplot(mix.index, mix.T, colors=colours, labels=intentions, lw=0)
        below.set(xlim=(0, 1), ylim=(0, 1))
        stage_axis(below)
        below.set_xlabel("Round")
    theme.share_axis(grid[0, 0], "Share given")
    grid[1, 0].set_ylabel("Mix of intentions")
    grid[1, 0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*grid[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure
