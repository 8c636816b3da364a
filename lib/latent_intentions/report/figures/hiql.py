"""Figures for inverse Q-learning and HIQL outside the public goods game."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from latent_intentions.core.arrays import Floats
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.mdp import policy_values
from latent_intentions.drawing import theme
from latent_intentions.intentions import two_goals
from latent_intentions.intentions.tabular import TabularHIQL
from latent_intentions.panel.mice import HOME, N_NODES, WATER, maze_successors
from latent_intentions.report.figures.grids import plot_grid

_LEAST_VISITS = 10


def plot_errors(errors: pd.DataFrame, label: str, axes: Axes | None = None) -> Axes:
    """A line a column, against the number of steps, on logarithmic scales."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 2.8))[1]
    errors.plot(ax=axes, style="o-", ms=4, loglog=True, legend=errors.shape[1] > 1)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="Steps of experience", ylabel=label)
    return axes


def plot_two_goals(fits: Mapping[str, TabularHIQL]) -> Figure:
    """Each fit's policies beside the walker's own, shaded by their value under the true reward."""
    grid = two_goals.GRID
    policies = {"The walker": [two_goals.expert(z).policy for z in (0, 1)]}
    policies |= {name: [fit.policies[0], fit.policies[-1]] for name, fit in fits.items()}
    figure, panels = plt.subplots(2, len(policies), figsize=(theme.WIDTH, 3.9))
    for z, row in enumerate(panels):
        rewards = two_goals.true_rewards(z)
        for axes, (name, pair) in zip(row, policies.items(), strict=True):
            values = policy_values(grid.transitions, rewards, pair[z], two_goals.DISCOUNT)
            title = "" if z else name.replace(", ", ",\n")
            plot_grid(axes, grid, values, pair[z], title, vmin=0, vmax=10)
            barrier = grid.cells[two_goals.BARRIER].T
            axes.scatter(*barrier, s=300, marker="s", fc="none", ec=theme.ORANGE, lw=1)
        row[0].set_ylabel(f"Intention: {two_goals.INTENTIONS[z]}")
    figure.colorbar(panels[0, 0].images[0], ax=panels, shrink=0.8, label="True value of the policy")
    return figure


def plot_maze(model: TabularHIQL, steps: Episodes) -> Figure:
    """Where each intention is held, and the move that it favours at the busier nodes."""
    places, successors = _maze_layout(), maze_successors()
    corridors = np.stack([places, places[successors[:, 2]]], axis=1)
    posterior = model.posterior(steps)
    figure, panels = plt.subplots(1, len(model.start), figsize=(theme.WIDTH, 4), squeeze=False)
    for axes, z in zip(panels[0], np.argsort(-model.start), strict=True):
        visits = np.bincount(steps.states, posterior[:, z], N_NODES)
        busy = np.flatnonzero(visits >= _LEAST_VISITS)
        ahead = places[successors[busy, model.policies[z, busy].argmax(axis=1)]]
        axes.add_collection(LineCollection(list(corridors), color="#CCCCCC", lw=1.5, zorder=1))
        axes.scatter(*places.T, s=9 * np.sqrt(visits), color=theme.SKY, lw=0, zorder=2)
        look = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.006, "minlength": 0}
        moves = 0.75 * (ahead - places[busy])
        axes.quiver(*places[busy].T, *moves.T, color=theme.INK, zorder=3, headwidth=5, **look)
        for node, name, offset in (HOME, "home", (11, -3)), (WATER, "water", (-22, -15)):
            axes.annotate(name, places[node], offset, textcoords="offset points", color=theme.RED)
        axes.set(title=f"{model.start[z]:.0%} of paths start in this intention", aspect="equal")
        axes.set_axis_off()
    return figure


def _maze_layout() -> Floats:
    """The tree drawn as nested H shapes, with each level at right angles to the last."""
    places = np.zeros((N_NODES, 2))
    for node in range(1, N_NODES):
        depth = (node + 1).bit_length() - 2
        places[node] = places[(node - 1) // 2]
        places[node, 1 - depth % 2] += (-1) ** node / 2 ** (depth // 2)
    return places
