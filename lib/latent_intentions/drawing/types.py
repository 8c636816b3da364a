"""How each type of player gives through the game."""

import textwrap
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import type_colour

_FAINT_LINES = 6


@theme.themed()
def plot_types(
    own: pd.DataFrame, others: pd.DataFrame, names: Sequence[str], *, stretched: bool
) -> Figure:
    """A panel a type, from tables of shares that are people x rounds and indexed by type.

    `stretched` says that games of several lengths were brought to one, so rounds have no numbers.
    """
    time = np.linspace(0, 1, own.shape[1]) if stretched else np.arange(own.shape[1]) + 1
    grid = theme.panels(len(names), 2.3, sharey=True)
    for axes, name in zip(grid, names, strict=True):
        members, colour = own.loc[[name]], type_colour(name)
        few = members.sample(min(len(members), _FAINT_LINES), random_state=0)
        low, high = members.quantile(0.25), members.quantile(0.75)
        axes.plot(time, few.T, color=colour, alpha=0.3, lw=0.6)
        axes.fill_between(time, low, high, color=colour, alpha=0.2, lw=0)
        axes.plot(time, members.mean(), color=colour, lw=2.4)
        axes.plot(time, others.loc[[name]].mean(), color=theme.INK, ls=":", lw=1.2)
        people = "1 person" if len(members) == 1 else f"{len(members):,} people"
        axes.set_title(f"{textwrap.fill(name.capitalize(), 24)}\n{people}")
        if stretched:
            game_axis(axes)
        else:
            theme.round_axis(axes)
        if axes.get_subplotspec().is_first_col():
            theme.share_axis(axes, "Share given")
    keys = [
        Line2D([], [], color=theme.GREY, lw=2.4, label="Mean"),
        Patch(color=theme.GREY, alpha=0.3, lw=0, label="Middle half"),
        Line2D([], [], color=theme.GREY, lw=0.6, label="Single people"),
        Line2D([], [], color=theme.INK, ls=":", label="Their group mates"),
    ]
    figure = grid[0].figure
    figure.legend(handles=keys, loc="outside lower center", ncols=4)
    plt.close(figure)  # or Jupyter would show it twice
    return figure


def game_axis(axes: Axes) -> Axes:
    """Label a horizontal axis that runs through the game, whatever its length."""
    axes.set_xticks([0, 0.5, 1], ["First\nround", "Midway", "Last\nround"])
    first, _, last = axes.get_xticklabels()
    first.set_horizontalalignment("left")
    last.set_horizontalalignment("right")
    return axes
