"""A user's participants beside those of the public studies."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from latent_intentions.drawing import theme
from latent_intentions.stats.clustered import clustered_mean

_MOST_POINTS = 400


def plot_means_by_study(
    public: Mapping[str, pd.DataFrame], own: pd.DataFrame, axes: Axes | None = None
) -> Axes:
    """A row a study, ordered by mean: each person's mean, and the study's with its interval."""
    panels = {**public, "Your data": own}
    people = {
        name: panel.groupby("participant").agg(share=("share", "mean"), unit=("unit", "first"))
        for name, panel in panels.items()
    }
    order = sorted(people, key=lambda name: people[name]["share"].mean())
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 0.8 + 0.38 * len(order)))[1]
    for row, name in enumerate(order):
        colour = theme.RED if panels[name] is own else theme.GREY
        shown = people[name]["share"].iloc[:: -(-len(people[name]) // _MOST_POINTS)]
        jitter = np.random.default_rng(row).uniform(-0.28, 0.28, len(shown))
        axes.scatter(shown, row + jitter, s=7, color=colour, alpha=0.45, linewidths=0)
        mean = clustered_mean(people[name]["share"], people[name]["unit"])
        axes.plot(np.clip([mean.low, mean.high], 0, 1), [row, row], color=theme.INK)
        axes.plot(mean.value, row, "o", color=theme.INK, markersize=5)
    axes.set_yticks(range(len(order)), [f"{name} ({len(people[name]):,})" for name in order])
    axes.set(xlim=(-0.02, 1.02), xlabel="A person's mean share of the endowment given")
    return axes
