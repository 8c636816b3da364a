"""Figures of the Bayesian types."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import PercentFormatter

from latent_intentions.baselines.bayesian.fit import BayesianFit
from latent_intentions.baselines.bayesian.model import (
    LogitTypes,
    choice_probabilities,
    situations,
    terms,
)
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour
from latent_intentions.report.figures.baselines import panel_row

_OTHERS = np.linspace(0, 1, 21)


def plot_responses(fit: BayesianFit, truth: LogitTypes | None = None) -> np.ndarray:
    """Each type's mean contribution midway through the game, a faint line for each draw."""
    grid = panel_row(fit.n_types, 2.7)
    for own, colour, label in (0.0, theme.RED, "nothing"), (1.0, theme.BLUE, "everything"):
        drawn = np.array([_response(model, own) for model in fit.populations(30)])
        for k, axes in enumerate(grid):
            axes.plot(_OTHERS, drawn[:, :, k].T, color=colour, alpha=0.12, lw=1)
            axes.plot([], [], color=colour, label=f"After giving {label}")
            if truth is not None:
                axes.plot(_OTHERS, _response(truth, own)[:, k], "--", color=theme.INK, lw=1)
            axes.set(
                title=f"{fit.names[k]}\n{fit.model.shares[k]:.0%} of people", xticks=[0, 0.5, 1]
            )
    theme.share_axis(grid[0], "Mean share given")
    figure = grid[0].figure
    figure.supxlabel("The others' mean share in the round before", size=9)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper left", ncols=2)
    return grid


def plot_predictive(checks: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """The central 95% of the prior and posterior replications, and the observed shares."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 2.9))[1]
    rows = np.arange(checks.shape[1])
    colours = {"prior": to_rgba(theme.GREY, 0.4), "posterior": model_colour("Bayesian types")}
    for source, colour in colours.items():
        low, high = checks.loc[[source]].quantile([0.025, 0.975]).to_numpy()
        axes.barh(rows, high - low, 0.6, low, color=colour, ec=colour, label=source.capitalize())
    axes.plot(checks.loc["observed"], rows, "o", color=theme.INK, ms=4, label="Observed")
    axes.set(xlim=(0, 1), xlabel="Share of decisions")
    axes.set_yticks(rows, checks.columns.str.capitalize())
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


def _response(model: LogitTypes, own: float) -> np.ndarray:
    design = terms(situations(_OTHERS, 0.5, [own], model.grid), model.grid)
    anything = np.ones(design.shape[:2], dtype=bool)
    return choice_probabilities(design, anything, model.theta) @ model.grid.values
