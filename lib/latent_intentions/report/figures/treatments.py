"""Differences between treatments."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from latent_intentions.drawing import theme


def plot_differences(
    differences: pd.Series, marked: pd.Series, label: str, axes: Axes | None = None
) -> Axes:
    """A row for each `Estimate`, with a filled point where it is `marked`."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 0.9 + 0.24 * len(differences)))[1]
    axes.axvline(0, color=theme.GREY, linewidth=0.8)
    for row, (estimate, is_marked) in enumerate(zip(differences, marked, strict=True)):
        colour = theme.BLUE if is_marked else theme.GREY
        axes.plot(np.clip([estimate.low, estimate.high], -1, 1), [row, row], color=colour)
        axes.plot(estimate.value, row, "o", color=colour, mfc=colour if is_marked else "white")
    axes.set_yticks(range(len(differences)), differences.index)
    axes.set_ylim(len(differences) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(label[:90], parse_math=False)
    return axes
