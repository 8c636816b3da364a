"""Values and policies drawn on a gridworld."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from latent_intentions.core.arrays import Floats
from latent_intentions.core.gridworld import Gridworld
from latent_intentions.drawing.theme import INK

# Rewards have a sign, so their colours part at zero.
REWARD_COLOURMAP = "RdBu"


def plot_grid(
    axes: Axes,
    grid: Gridworld,
    values: Floats,
    policy: Floats | None = None,
    title: str = "",
    **colours: Any,
) -> Axes:
    """Shade each cell by `values[s]`, with an arrow for the mean move under `policy[s, a]`.

    Cell (x, y) is drawn at (x, y), so a path can be plotted on top. `colours` go to `imshow`.
    """
    shades = np.reshape(values, (grid.size, grid.size)).T
    colours.setdefault("cmap", "Blues")
    colours.setdefault("alpha", 0.75)
    axes.imshow(shades, origin="lower", **colours)
    if policy is not None:
        moves = 0.6 * policy @ np.array(grid.moves)
        look: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "middle"}
        axes.quiver(*grid.cells.T, *moves.T, color=INK, width=0.014, **look)
    axes.set(title=title, xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    return axes
