"""Pictures of peg solitaire positions and games."""

import math

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure

from latent_intentions.drawing import theme
from latent_intentions.peg.board import Board, Integers, count_pegs
from latent_intentions.report.figures.film import film
from latent_intentions.report.text import counted

_FRAME_MILLISECONDS, _LAST_FRAME_MILLISECONDS = 700, 2500


def plot_position(board: Board, position: int, axes: Axes, *, after: int | None = None) -> Axes:
    """Pegs as discs and holes as rings, with an arrow for the jump that leads to `after`."""
    places = np.array(board.cells)[:, ::-1]
    empty = board.observe(position) == 0
    colours = np.where(empty, "white", theme.BLUE).astype(object)
    if after is not None:
        jump = np.argmax(board.legal(position) & (board.flips == (position ^ after)))
        source, _, target = board.jumps[jump]
        colours[source] = theme.ORANGE
        arrow = {"arrowstyle": "-|>", "color": theme.ORANGE, "lw": 1.6, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", places[target], places[source], arrowprops=arrow)
    discs = [plt.Circle(place, 0.38) for place in places]
    edges = np.where(empty, theme.GREY, colours).tolist()
    axes.add_collection(PatchCollection(discs, fc=colours.tolist(), ec=edges, linewidth=0.6))
    low, high = -0.75, places.max() + 0.75
    axes.set(xlim=(low, high), ylim=(high, low), aspect="equal")
    axes.set_axis_off()
    return axes


def plot_game(board: Board, positions: Integers) -> np.ndarray:
    """A game's positions from left to right, each with the jump that is made from it."""
    rows = math.ceil(len(positions) / 8)
    _, panels = plt.subplots(rows, 8, figsize=(theme.WIDTH, 1.15 * rows), squeeze=False)
    for axes in panels.flat:
        axes.set_axis_off()
    for step, axes in enumerate(panels.flat[: len(positions)]):
        _plot_step(board, positions, step, axes)
    return panels


def animate_game(board: Board, positions: Integers) -> bytes:
    """A game as a GIF that repeats."""
    figure = Figure((2.6, 2.8), dpi=100)
    axes = figure.add_axes((0.02, 0.02, 0.96, 0.88))

    def draw(step: int) -> None:
        for artist in [*axes.collections, *axes.texts]:
            artist.remove()
        _plot_step(board, positions, step, axes)

    pauses = [_FRAME_MILLISECONDS] * (len(positions) - 1) + [_LAST_FRAME_MILLISECONDS]
    return film(figure, draw, range(len(positions)), pauses)


def _plot_step(board: Board, positions: Integers, step: int, axes: Axes) -> None:
    after = positions[step + 1] if step + 1 < len(positions) else None
    plot_position(board, positions[step], axes, after=after)
    axes.set_title(counted(int(count_pegs(positions[step])), "peg"), size=8.5, pad=2)
