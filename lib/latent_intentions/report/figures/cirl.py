"""Figures for cooperative inverse reinforcement learning."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from latent_intentions.core.arrays import Floats
from latent_intentions.drawing import theme
from latent_intentions.irl.classroom import Classroom
from latent_intentions.irl.paperclips import Demonstration, Replies
from latent_intentions.report.figures.grids import REWARD_COLOURMAP, plot_grid
from latent_intentions.stats.clustered import clustered_mean

PAIRINGS = {
    "teacher": "Teacher, and the robot knows her code",
    "unheard_teacher": "Teacher, but the robot expects an expert",
    "another_code": "Teacher, but the robot has another code",
    "expert": "Expert, and the robot expects one",
    "misread_expert": "Expert, but the robot expects a teacher",
}


def plot_paperclips(replies: Replies, taught: Demonstration) -> Figure:
    """What each of the human's bundles leads to in all, and where the middle one is best."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.1))
    low, high = (float(end) for end in sorted(taught.values())[len(taught) // 2])
    theta = np.array([2 * low - high, 2 * high - low])
    for (made, reply), colour in zip(replies.items(), theme.PALETTE, strict=False):
        total = np.add(made, reply) @ np.array([theta, 1 - theta])
        axes.plot(theta, total, color=colour, label=f"She makes {made}, the robot {reply}")
    axes.axvspan(low, high, color=theme.ORANGE, alpha=0.15, linewidth=0)
    axes.set(xlabel="θ, the worth of a paperclip", ylabel="Worth of all that is made")
    axes.legend(loc=(1.02, 0.4))
    return figure


def plot_lessons(room: Classroom, theta: Floats, eta: float) -> Figure:
    """The true reward under both paths, and the reward that the robot infers from each."""
    figure, panels = plt.subplots(1, 3, figsize=(theme.WIDTH, 2.9))
    paths = np.concatenate([room.demonstrate(theta[None], weight) for weight in (0, eta)])
    rewards = np.vstack([theta, room.posterior_mean(paths)]) @ room.features.T
    limit, names = np.abs(rewards).max(), ("Expert", "Teacher")
    titles = "True reward", "Inferred from the expert", "Inferred from the teacher"
    for axes, values, title in zip(panels, rewards, titles, strict=True):
        plot_grid(
            axes, room.grid, values, title=title, cmap=REWARD_COLOURMAP, vmin=-limit, vmax=limit
        )
    for who, colour in enumerate((theme.INK, theme.GREEN)):
        cells = room.grid.cells[paths[who]] + 0.24 * who - 0.12
        for axes in panels[[0, who + 1]]:
            axes.plot(*cells.T, color=colour, linewidth=2, label=names[who])
            axes.plot(*cells[0], "o", color=colour, mfc="white", ms=5)
            axes.plot(*cells[-1], "s", color=colour, ms=6)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.colorbar(panels[0].images[0], ax=panels, shrink=0.8, label="Reward")
    return figure


def plot_eta_curves(studies: Mapping[int, pd.DataFrame]) -> Figure:
    """Test regret at each eta: single layouts, and their mean with its 95% band."""
    figure, panels = plt.subplots(1, len(studies), figsize=(theme.WIDTH, 2.9))
    for axes, (n_features, study) in zip(panels, studies.items(), strict=True):
        regrets = study.pivot_table("test", "eta", "layout")
        places = np.arange(len(regrets))
        means = [clustered_mean(row, regrets.columns) for row in regrets.to_numpy()]
        value, low, high = np.array([(m.value, m.low, m.high) for m in means]).T
        axes.plot(places, regrets, color=theme.GREY, alpha=0.3, linewidth=0.6)
        axes.fill_between(places, low, high, color=theme.BLUE, alpha=0.25, linewidth=0)
        axes.plot(places, value, "o-", color=theme.BLUE, ms=4)
        axes.set_xticks(places, [f"{eta:g}" for eta in regrets.index])
        axes.set(xlabel="η (0 is the expert)", title=f"{n_features} features", ylim=(0, None))
    panels[0].set_ylabel("Regret in deployment")
    return figure


def plot_worth(worth: pd.DataFrame) -> Figure:
    """The chance of success of each pairing, against the human's noise."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.3))
    for (column, label), colour in zip(PAIRINGS.items(), theme.PALETTE, strict=False):
        line = "-" if column in ("teacher", "expert") else "--"
        axes.plot(worth[column], line, marker="o", ms=3, color=colour, label=label)
    axes.set(xlabel="Chance that she acts at random", ylabel="Chance of success", ylim=(0, 1.03))
    axes.legend()
    return figure
