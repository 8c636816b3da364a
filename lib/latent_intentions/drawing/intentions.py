"""Figures of intentions: what people give under each, and who holds which when."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import intention_colours

# A point of a response curve needs this many decisions behind it.
_FEWEST_DECISIONS = 5
_STAGES = 10
_STRIP_HEIGHT = 0.3


def stage_of_game(panel: pd.DataFrame) -> pd.Series:
    """Each row's place in its game, from 0 to 1, in so few steps that every game fills them all.

    The first and the last round have the two ends to themselves."""
    progress = (panel["round"] - 1) / (panel["n_rounds"] - 1).clip(lower=1)
    steps = max(min(_STAGES, panel["n_rounds"].min()) - 1, 2)
    between = (progress * steps).round().clip(1, steps - 1) / steps
    return progress.where(progress.isin([0, 1]), between)


def stage_axis(axes: Axes) -> None:
    """Name the ends of the game, inside the panel so that neighbours' names cannot touch."""
    axes.set_xticks([0, 1], ["first", "last"])
    first, last = axes.xaxis.get_major_ticks()
    first.label1.set_horizontalalignment("left")
    last.label1.set_horizontalalignment("right")


def plot_mix(axes: Axes, stage: pd.Series, posterior: np.ndarray, names: Sequence[str]) -> None:
    """Stack each intention's mean probability, from the first round to the last."""
    mix = pd.DataFrame(posterior).groupby(stage.to_numpy()).mean()
    axes.stackplot(mix.index, mix.T, colors=intention_colours(names), labels=names, lw=0)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    stage_axis(axes)


def plot_person(
    axes: Axes, rows: pd.DataFrame, posterior: np.ndarray, names: Sequence[str]
) -> None:
    """One person's `rows`, with each round's mix of intentions as a strip under their play."""
    order = np.argsort(rows["round"].to_numpy())
    rows, posterior = rows.iloc[order], posterior[order]
    axes.plot(rows["round"], rows["others_share"], color=theme.GREY, lw=1, label="The others")
    axes.plot(rows["round"], rows["share"], "o-", color=theme.INK, lw=1, ms=2.5, label="Own")
    bottom = np.full(len(rows), -0.08 - _STRIP_HEIGHT)
    for chances, name, colour in zip(posterior.T, names, intention_colours(names), strict=True):
        heights = _STRIP_HEIGHT * chances
        axes.bar(rows["round"], heights, 1, bottom, color=colour, lw=0, label=name)
        bottom = bottom + heights
    last = rows["round"].max()
    axes.set(xlim=(0.5, last + 0.5), ylim=(-0.08 - _STRIP_HEIGHT, 1.08), xticks=[1, last])
    axes.set_yticks([0, 1])


@theme.themed()
def plot_intentions(panel: pd.DataFrame, posterior: np.ndarray, names: Sequence[str]) -> Figure:
    """The mean `share` under each intention by `others_last`, beside their mix through the game."""
    figure, (responses, mix) = plt.subplots(1, 2)
    seen = (panel["others_last"] * 5).round().to_numpy() / 5
    for weights, colour in zip(posterior.T, intention_colours(names), strict=True):
        given = pd.DataFrame({"weight": weights, "total": weights * panel["share"].to_numpy()})
        sums = given.groupby(seen).sum().query(f"weight >= {_FEWEST_DECISIONS}")
        responses.plot(sums["total"] / sums["weight"], "o-", color=colour, ms=4)
    responses.plot([0, 1], [0, 1], color="#DDDDDD", lw=0.8, zorder=0)
    theme.share_axis(responses).set_xlabel("The others' mean share in the round before")
    plot_mix(mix, stage_of_game(panel), posterior, names)
    mix.set(xlabel="Round of the game", ylabel="Mix of intentions")
    handles, labels = mix.get_legend_handles_labels()
    figure.legend(handles[::-1], labels[::-1], loc="outside right center", title="Intention")
    plt.close(figure)  # or Jupyter would show it twice
    return figure
