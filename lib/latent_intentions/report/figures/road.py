"""The lane change: its animation, and the map of how it ends."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from latent_intentions.drawing import theme
from latent_intentions.games.equilibrium import roll_out
from latent_intentions.games.lane_change import (
    LANE_WIDTH,
    SAFE_DISTANCE,
    STEP_SECONDS,
    lane_change_game,
    separation,
)
from latent_intentions.games.play import Play
from latent_intentions.report.figures.film import film

_CAR_COLOURS = theme.BLUE, theme.ORANGE
_OUTCOMES = {
    "smooth merge": (theme.GREEN, "o"),
    "deadlock": (theme.PURPLE, "s"),
    "unsafe": (theme.RED, "X"),
}
_MARKS_APART = 2.0
_STEPS_A_FRAME = 2


def animate_drives(drives: Mapping[str, Play]) -> bytes:
    """A GIF of drives side by side."""
    figure = Figure(figsize=(theme.WIDTH, 4.6), dpi=100, layout="none")  # type: ignore[arg-type]
    grid = figure.subplots(1, len(drives), squeeze=False)[0]
    figure.subplots_adjust(left=0.01, right=0.99, top=0.87, bottom=0.12)
    draws = [_road(axes, *drive) for axes, drive in zip(grid, drives.items(), strict=True)]
    figure.legend(
        [Line2D([], [], color=theme.INK, linestyle=style) for style in ("-", ":")],
        ["A driver's own plan", "What the driver of this colour imagines that the other will do"],
        loc="lower center",
        ncols=2,
    )
    figure.text(
        0.99, 0.99, "SIMULATED DATA", ha="right", va="top", size=7.5, weight="bold", c=theme.RED
    )

    def draw_all(step: int) -> None:
        for draw in draws:
            draw(step)

    steps = range(0, min(len(play.controls) for play in drives.values()), _STEPS_A_FRAME)
    return film(figure, draw_all, steps, round(1000 * STEP_SECONDS * _STEPS_A_FRAME))


def _road(axes: Axes, title: str, play: Play) -> Callable[[int], None]:
    """Draw a road whose view follows the cars, and return the function that shows a step."""
    axes.set(xlim=(-0.8, 4.8), ylim=(-2.8, 5.2), aspect="equal", title=title)
    axes.set_axis_off()
    axes.axvspan(0, 2 * LANE_WIDTH, color=theme.GREY, alpha=0.15, linewidth=0, zorder=0)
    marks = axes.plot([], [], "|", color=theme.GREY, markersize=14, zorder=1)[0]
    clock = axes.text(0.5, -0.02, "", transform=axes.transAxes, ha="center", va="top")
    cars = []
    for car, colour in enumerate(_CAR_COLOURS):
        body = Circle((0, 0), SAFE_DISTANCE / 2, color=colour, alpha=0.25, linewidth=0)
        axes.add_patch(body)
        label = axes.text(0, 0, str(car + 1), ha="center", va="top", weight="bold")
        own = axes.plot([], [], color=colour, linewidth=2)[0]
        other = axes.plot([], [], ":", color=colour, linewidth=2, zorder=3)[0]
        cars.append((body, label, own, other))
    imagined = roll_out(lane_change_game(), play.path[: -1 : play.replan, None], play.plans)

    def draw(step: int) -> None:
        window, done = divmod(step, play.replan)
        places = play.path[step].reshape(2, 4)[:, :2]
        camera = np.array([0, places[:, 1].mean()])
        marks.set_data([LANE_WIDTH] * 6, np.arange(-2, 4) * _MARKS_APART - camera[1] % _MARKS_APART)
        for car, (body, label, own, other) in enumerate(cars):
            body.set_center(tuple(places[car] - camera))
            label.set_position(tuple(places[car] - camera - [0, 0.1]))
            ahead = imagined[window, car, done:].reshape(-1, 2, 4)[..., :2] - camera
            own.set_data(*ahead[:, car].T)
            other.set_data(*ahead[:, 1 - car].T)
        failed = "" if play.solved[window].all() else ", no safe plan"
        gap = separation(play.path[step])
        clock.set_text(f"{step * STEP_SECONDS:.1f} s, {gap:.1f} m apart{failed}")

    return draw


def plot_outcomes(outcomes: pd.DataFrame, axes: Axes | None = None) -> Axes:
    """How the drive ends for car 1's belief (the table's rows) and car 2's (its columns)."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3.6))[1]
    for name, (colour, marker) in _OUTCOMES.items():
        rows, columns = np.nonzero(outcomes.to_numpy() == name)
        beliefs = outcomes.index[rows], outcomes.columns[columns]
        axes.scatter(*beliefs, 110, colour, marker=marker, linewidth=0, label=name.capitalize())
    axes.set(
        xlabel="Car 2's target, as driver 1 sees it (m)",
        ylabel="Car 1's target, as driver 2 sees it (m)",
    )
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1)
    return axes
