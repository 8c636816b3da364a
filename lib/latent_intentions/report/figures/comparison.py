"""Figures that set all models side by side."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from latent_intentions.drawing.colours import model_colour
from latent_intentions.drawing.theme import GREY, WIDTH
from latent_intentions.evaluation.forecasts import Forecasts

_LABEL_GAP = 0.06


def plot_accuracy_against_complexity(table: pd.DataFrame) -> Axes:
    """Each model's log score against its parameters, with a bar of two paired standard errors."""
    _, axes = plt.subplots(figsize=(WIDTH, 4.2))
    scores = table["log_score"]
    height, gap = np.inf, _LABEL_GAP * np.ptp(scores)
    for model, row in table.sort_values("log_score", ascending=False).iterrows():
        colour, point = model_colour(str(model)), (row["parameters"], row["log_score"])
        error = 2 * row["paired_error"] if np.isfinite(row["paired_error"]) else None
        axes.errorbar(*point, error, fmt="o", color=colour, markersize=5, linewidth=1.2)
        # Names stand in a column, in the order of the scores, so that none can cover another.
        height = min(row["log_score"], height - gap)
        axes.annotate(
            str(model),
            point,
            (1.03, height),
            textcoords=("axes fraction", "data"),
            color=colour,
            va="center",
            arrowprops={"arrowstyle": "-", "color": colour, "alpha": 0.25, "relpos": (0, 0.5)},
        )
    axes.set(
        xscale="log",
        xlabel="Parameters (leaves, for boosting)",
        ylabel="Held-out log score (nats a decision)",
    )
    return axes


def plot_calibration(forecasts: Forecasts, models: list[str]) -> Figure:
    """For each model, how often a level was chosen against the probability it was given."""
    n_rows = -(-len(models) // 4)
    figure, grid = plt.subplots(n_rows, 4, figsize=(WIDTH, 2 * n_rows), sharex=True, sharey=True)
    for axes, model in zip(grid.flat, models, strict=False):
        bins, colour = forecasts.reliability(model), model_colour(model)
        axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=0.8)
        axes.plot(bins["stated"], bins["happened"], color=colour, linewidth=1)
        axes.scatter(bins["stated"], bins["happened"], 3 + 120 * bins["weight"], color=colour)
        axes.set(title=model, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    for axes in grid.flat[len(models) :]:
        axes.set_visible(False)
    figure.supxlabel("Probability given to a level", size=9)
    figure.supylabel("How often it was chosen", size=9)
    return figure
