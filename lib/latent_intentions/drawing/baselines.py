"""The figures of the finite mixture, the Bayesian types and C-Lasso."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour

_REGRESSOR_NAMES = {
    "own_last": "Own last share",
    "others_last": "Others' last share",
    "rounds_left": "Time left",
}
_MOST_IN_A_ROW = 5


def panel_row(count: int, height: float, **options: Any) -> Figure:
    """A row of panels as wide as the page, with one vertical axis. A long row wraps."""
    rows = math.ceil(count / _MOST_IN_A_ROW)
    size = theme.WIDTH, rows * height
    figure = plt.subplots(rows, math.ceil(count / rows), figsize=size, sharey=True, **options)[0]
    for spare in figure.axes[count:]:
        spare.remove()
    # Otherwise Jupyter would show it twice: as a cell's value, and as a figure left open.
    plt.close(figure)
    return figure


def plot_intervals(estimates: pd.DataFrame, colours: Sequence[str], axes: Axes) -> None:
    """A dot at each row's `estimate`, and a bar from its `low` to its `high`, from the top down."""
    for position, (row, colour) in enumerate(zip(estimates.itertuples(), colours, strict=True)):
        axes.plot([row.low, row.high], [position, position], color=colour)
        axes.plot(row.estimate, position, "o", color=colour, markersize=5)
    axes.set_yticks(range(len(estimates)), estimates.index)
    axes.set_ylim(len(estimates) - 0.5, -0.5)


@theme.themed()
def plot_rules(lines: pd.DataFrame, tremble: pd.Series) -> Figure:
    """Each rule's line and one sd around it, cut off at the limits, and the tremble by round.

    `lines` has a row a rule: its `intercept`, `slope` and `sd`, and whether it is `on_bound`.
    """
    figure = panel_row(len(lines) + 1, 2.5)
    x, colour = np.linspace(0, 1, 101), model_colour("Finite mixture")
    for axes, (rule, line) in zip(figure.axes[:-1], lines.iterrows(), strict=True):
        aim = line["intercept"] + line["slope"] * x
        band = (aim - line["sd"]).clip(0, 1), (aim + line["sd"]).clip(0, 1)
        axes.fill_between(x, *band, color=colour, alpha=0.2, linewidth=0)
        axes.plot(x, aim.clip(0, 1), color=colour, linewidth=2)
        title = f"{rule.capitalize()}'s rule"
        axes.set_title(f"{title}\n(on a bound)" if line["on_bound"] else title)
        axes.set_xlabel("Time left" if rule == "strategist" else "Others' last share")
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    figure.axes[-1].plot(tremble, color=colour, linewidth=2)
    theme.round_axis(figure.axes[-1]).set_title("Chance of a tremble")
    theme.share_axis(figure.axes[0], "Share given")
    return figure


@theme.themed()
def plot_responses(responses: pd.DataFrame, shares: pd.Series) -> Figure:
    """A panel for each type in `shares`, with a line for each draw of its mean contribution.

    `responses` has a column a type, and is indexed by `draw`, `own` last share and `others`.
    """
    figure = panel_row(len(shares), 2.7)
    for axes, (name, share) in zip(figure.axes, shares.items(), strict=True):
        curves = responses[name].unstack("draw")
        alpha = 0.12 if curves.shape[1] > 1 else 1
        for own, colour, label in (0.0, theme.RED, "nothing"), (1.0, theme.BLUE, "everything"):
            axes.plot(curves.loc[own], color=colour, alpha=alpha, linewidth=1)
            axes.plot([], [], color=colour, label=f"After giving {label}")
        axes.set(title=f"{name}\n{share:.0%} of people", xticks=[0, 0.5, 1])
    theme.share_axis(figure.axes[0], "Mean share given")
    figure.supxlabel("The others' mean share in the round before", size=9)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper left", ncols=2)
    return figure


@theme.themed()
def plot_slopes(summary: pd.DataFrame, uncorrected: pd.DataFrame) -> Figure:
    """Slopes with their intervals, by group and regressor, and hollow before the correction."""
    k = len(uncorrected)
    figure = panel_row(uncorrected.shape[1], 1.2 + 0.3 * k, sharex=True)
    for axes, name in zip(figure.axes, uncorrected, strict=True):
        axes.axvline(0, color=theme.GREY, linewidth=0.8)
        axes.plot(uncorrected[name], range(k), "o", color=theme.GREY, fillstyle="none")
        plot_intervals(summary.xs(name, level="parameter"), [model_colour("C-Lasso")] * k, axes)
        axes.set_title(_REGRESSOR_NAMES.get(name, name), parse_math=False)
        axes.set_xlabel("Slope")
    return figure
