"""How each type of player gives through the game."""

from matplotlib.axes import Axes


def game_axis(axes: Axes) -> Axes:
    """Label a horizontal axis that runs through the game, whatever its length."""
    axes.set_xticks([0, 0.5, 1], ["First\nround", "Midway", "Last\nround"])
    first, _, last = axes.get_xticklabels()
    first.set_horizontalalignment("left")
    last.set_horizontalalignment("right")
    return axes
