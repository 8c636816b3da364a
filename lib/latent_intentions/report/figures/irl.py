"""Figures for inverse reinforcement learning in small known worlds."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from latent_intentions.core.arrays import Floats
from latent_intentions.drawing import theme
from latent_intentions.irl.bayesian import RewardPosterior
from latent_intentions.irl.margin import optimality_constraints
from latent_intentions.irl.task import RewardFit, Task
from latent_intentions.irl.worlds import World
from latent_intentions.report.figures.grids import REWARD_COLOURMAP, plot_grid
from latent_intentions.stats.clustered import clustered_mean

_WEDGES = (theme.GREY, theme.RED, theme.GREEN, theme.YELLOW, theme.PURPLE, theme.SKY)


def plot_cones(
    task: Task, policies: Mapping[str, tuple[int, ...]], marks: Mapping[str, tuple[float, float]]
) -> Figure:
    """Where each policy of a three-state task is optimal, with the middle reward held at 0."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.9))
    left, right = np.meshgrid(*[np.linspace(-1.2, 1.2, 700)] * 2)
    rewards = np.array([left.ravel(), np.zeros(left.size), right.ravel()])
    region = np.full(left.size, np.nan)
    keys: list[Patch] = []
    for name, policy in policies.items():
        inside = (optimality_constraints(task, policy) @ rewards >= 0).all(axis=(0, 1))
        if inside.mean() > 1e-3:
            region[inside] = len(keys)
            keys.append(Patch(color=_WEDGES[len(keys)], alpha=0.45, label=name))
    colours = ListedColormap(_WEDGES[: len(keys)])
    image, extent = region.reshape(left.shape), (-1.2, 1.2, -1.2, 1.2)
    axes.imshow(image, colours, origin="lower", extent=extent, alpha=0.45, interpolation="nearest")
    for name, point in marks.items():
        axes.plot(*point, "o", color=theme.INK)
        axes.annotate(name, point, (7, -3), textcoords="offset points")
    axes.set(xlabel="Reward of the left room", ylabel="Reward of the right room")
    axes.legend(
        handles=keys, title="Optimal move in the left,\nmiddle and right rooms", loc=(1.04, 0.3)
    )
    return figure


def plot_rewards(world: World, rewards: Mapping[str, Floats], arrows: bool = True) -> Figure:
    """Each reward, scaled so that its largest size is 1, under the policy that it leads to."""
    size = theme.WIDTH, min(0.88 * theme.WIDTH / len(rewards), 2.6) + 0.35
    figure, panels = plt.subplots(1, len(rewards), figsize=size)
    for axes, (title, values) in zip(panels, rewards.items(), strict=True):
        policy = world.task.policy(values) if arrows else None
        scaled = values / (np.abs(values).max() or 1)
        plot_grid(axes, world.grid, scaled, policy, title, cmap=REWARD_COLOURMAP, vmin=-1, vmax=1)
    figure.colorbar(panels[0].images[0], ax=panels, shrink=0.75, ticks=[-1, 0, 1], label="Reward")
    return figure


def plot_penalty_path(path: Mapping[float, RewardFit], truth: Floats, threshold: float) -> Figure:
    """The size of the fitted reward, and its likeness to the truth, as the penalty grows."""
    figure, panels = plt.subplots(1, 2, figsize=(theme.WIDTH, 2.6))
    rewards = [fit.rewards for fit in path.values()]
    used = [np.count_nonzero(np.abs(r) > 1e-6) for r in rewards]
    likeness = [np.corrcoef(r, truth)[0, 1] if np.ptp(r) > 1e-6 else np.nan for r in rewards]
    labels = "Cells with a non-zero reward", "Correlation with the truth"
    for axes, values, label in zip(panels, (used, likeness), labels, strict=True):
        axes.plot(list(path), values, color=theme.BLUE)
        axes.axvline(threshold, color=theme.GREY, linestyle=":")
        axes.set(xlabel="Penalty λ (dotted: the threshold)", ylabel=label)
    panels[1].set_ylim(0, 1.05)
    return figure


def plot_posterior(posterior: RewardPosterior, truth: Floats, visits: Floats) -> Figure:
    """Each state's posterior mean and 95% interval beside its true reward, most visited first."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 2.9))
    order, places = np.argsort(-visits, kind="stable"), np.arange(len(truth))
    low, high = posterior.interval[:, order]
    axes.vlines(places, low, high, color=theme.SKY, linewidth=3, label="95% interval")
    axes.plot(places, posterior.rewards[order], "o", color=theme.BLUE, label="Posterior mean")
    axes.plot(places, truth[order], "_", color=theme.INK, ms=11, mew=1.5, label="Truth")
    axes.set_xticks(places, [f"{count:.0f}" for count in visits[order]])
    axes.set(xlabel="Cells, labelled by how often they were visited", ylabel="Reward")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def plot_regrets(results: pd.DataFrame) -> Figure:
    """Mean regret against the number of episodes, with 95% intervals over worlds."""
    noises, episodes = results["noise"].unique(), results["episodes"].unique()
    figure, panels = plt.subplots(1, len(noises), sharey=True, figsize=(theme.WIDTH, 3.6))
    for axes, noise in zip(panels, noises, strict=True):
        methods = results[results["noise"] == noise].groupby("method", sort=False)
        for place, (method, rows) in enumerate(methods):
            means = [clustered_mean(g["regret"], g["world"]) for _, g in rows.groupby("episodes")]
            value, low, high = np.array([(m.value, m.low, m.high) for m in means]).T
            shifted, colour = episodes * 1.09 ** (place - 2), theme.PALETTE[place]
            axes.plot(shifted, value, marker="osD^v"[place], ms=4, color=colour, label=method)
            axes.vlines(shifted, low.clip(0), high, color=colour, linewidth=0.8, alpha=0.7)
        axes.set(xscale="log", xlabel="Episodes shown", title=f"{noise:.0%} random actions")
        axes.set_xticks(episodes, episodes)
        axes.minorticks_off()
    panels[0].set(ylabel="Regret (1 = acting at random)", ylim=(-0.03, 1.2))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
