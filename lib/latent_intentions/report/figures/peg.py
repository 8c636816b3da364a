"""Charts of learning peg solitaire, and of estimating ability from it."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from latent_intentions.drawing import theme
from latent_intentions.peg.dqn import Training
from latent_intentions.peg.solver import Solution

_PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def plot_training(runs: Sequence[Training], full_game: int) -> np.ndarray:
    """Greedy success and steps by update. The first run is bold; a dot marks each one's best."""
    _, panels = plt.subplots(1, 2, figsize=(theme.WIDTH, 3))
    for axes, score in zip(panels, ("success_rate", "average_steps"), strict=True):
        for number, (run, colour) in enumerate(zip(runs, theme.PALETTE * len(runs), strict=False)):
            style = {"color": colour, "lw": 1 if number else 1.8, "alpha": 0.7 if number else 1}
            axes.plot(run.history["update"], run.history[score], label=f"Seed {run.seed}", **style)
            axes.plot(run.best_update, run.best[score], "o", color=colour, mec="white", zorder=3)
        axes.set_xlabel("Updates")
    panels[0].set(ylabel="Starts solved", ylim=(-0.03, 1.05))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[1].set_ylabel("Average jumps")
    panels[1].axhline(full_game, color=theme.INK, linestyle="--", linewidth=0.8)
    panels[1].legend(loc="lower right")
    return panels


def plot_layers(solution: Solution, axes: Axes | None = None) -> Axes:
    """How many positions can arise after each number of jumps, and how many can still be won."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3))[1]
    axes.plot([len(layer) for layer in solution.reachable], color=theme.GREY, label="Can arise")
    axes.plot([len(layer) for layer in solution.winnable], color=theme.BLUE, label="Can be won")
    axes.set(xlabel="Jumps made", ylabel="Positions", yscale="log")
    axes.yaxis.set_major_formatter(_PLAIN)
    axes.legend()
    return axes


def plot_pegs_left(curves: Mapping[str, pd.Series], axes: Axes | None = None) -> Axes:
    """The pegs that greedy play leaves, by the number of training games, which is the index."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3))[1]
    for label, pegs in curves.items():
        axes.plot(pegs[pegs.index > 0], label=label)
    axes.axhline(1, color=theme.INK, linestyle="--", linewidth=0.8)
    axes.set(xlabel="Training games", ylabel="Pegs left", xscale="log", ylim=(0, None))
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.legend()
    return axes


def plot_win_rates(rates: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """The share of games won at each beta, which is the index, with a line for each column."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3))[1]
    for label, rate in rates.items():
        axes.plot(rate, marker="o", markersize=3, label=label)
    axes.set(xlabel="Ability, β", ylabel="Games won", xscale="log", ylim=(-0.03, 1.03))
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
    return axes


def plot_recovery(study: pd.DataFrame, estimators: Sequence[str]) -> np.ndarray:
    """Estimated against true beta in a study's first replication, with any intervals given."""
    first = study[study["replication"] == study["replication"].iloc[0]]
    size = theme.WIDTH, min(3.4, 0.4 + theme.WIDTH / len(estimators))
    panels = plt.subplots(1, len(estimators), figsize=size, sharey=True, squeeze=False)[1][0]
    shown = first.loc[first["estimator"].isin(estimators), ["truth", "beta"]].to_numpy()
    ends = shown.min() / 1.6, shown.max() * 1.6
    for axes, name in zip(panels, estimators, strict=True):
        rows = first[first["estimator"] == name]
        axes.plot(ends, ends, color=theme.INK, linestyle="--", linewidth=0.8)
        axes.vlines(rows["truth"], rows["low"], rows["high"], color=theme.SKY, linewidth=0.7)
        axes.plot(rows["truth"], rows["beta"], "o", color=theme.BLUE, markersize=2.5)
        axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, title=name, xlabel="True β")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(_PLAIN)
            axis.set_minor_formatter(NullFormatter())
    panels[0].set_ylabel("Estimated β")
    return panels


def plot_reliability(curves: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """Reliability by the number of games, which is the index, with a line for each column."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3))[1]
    for label, curve in curves.items():
        axes.plot(curve, marker="o", markersize=3, label=label)
    axes.set(xlabel="Games played by each person", ylabel="Reliability", xscale="log")
    axes.set_xticks(curves.index, labels=curves.index)
    axes.minorticks_off()
    axes.grid(axis="y", linewidth=0.4)
    axes.legend(loc="lower right")
    return axes
