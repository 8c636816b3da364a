"""The one look of every figure."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

# Inches. A figure of this width shows its text at the size of the page's small print.
WIDTH = 8.0

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, INK, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#222222", "#8C8C8C"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
SHARE_COLOURMAP = "viridis"
_STAMP = "SIMULATED DATA"
_STYLE = {
    "figure.figsize": (WIDTH, 3.4),
    "figure.constrained_layout.use": True,
    "savefig.dpi": 150,
    "font.size": 9,
    "axes.labelsize": 9,
    "axes.titlesize": 9.5,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.fontsize": 8.5,
    "legend.title_fontsize": 8.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.8,
    "image.cmap": SHARE_COLOURMAP,
    "pdf.fonttype": 42,
}


def use_theme() -> None:
    """Set the book's style for all later figures."""
    sns.set_theme(style="ticks", palette=list(PALETTE), font="DejaVu Sans", rc=_STYLE)


@contextmanager
def themed() -> Iterator[None]:
    """Draw a block, or a decorated function, in the book's style, and then restore the user's."""
    # Jupyter's backend turns the showing of figures on as it loads. Restoring must not undo that.
    plt.close(plt.figure())
    with mpl.rc_context():
        use_theme()
        yield


def panels(count: int, height: float, **shared: Any) -> list[Any]:
    """`count` axes in rows of like length: three at most, or four where that saves a row."""
    per_row = 4 if count in (4, 7, 8) else 3
    rows = math.ceil(count / per_row)
    columns = math.ceil(count / rows)
    size = WIDTH * min(1, 0.25 + columns / 3), rows * height + 0.4
    grid = plt.subplots(rows, columns, figsize=size, squeeze=False, **shared)[1].ravel()
    for position in range(count, len(grid)):
        grid[position].remove()
        grid[position - columns].tick_params(labelbottom=True)
    return list(grid[:count])


def round_axis(axes: Axes) -> Axes:
    """Label the horizontal axis with whole rounds."""
    axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Round")
    return axes


def share_axis(axes: Axes, label: str = "Share of endowment given") -> Axes:
    """Let the vertical axis run from nothing to the whole endowment."""
    axes.set(ylim=(-0.03, 1.03), ylabel=label)
    return axes


def stamp_simulated(figure: Figure, *, inside: bool = False) -> None:
    """Mark a figure, so that the mark travels with a copy of the image.

    It goes above the top edge, which saving with a tight box extends, or else `inside` as a title.
    """
    if any(text.get_text() == _STAMP for text in figure.texts):
        return
    look: dict[str, Any] = {"ha": "right", "size": 7.5, "weight": "bold", "color": RED}
    if inside:
        figure.suptitle(_STAMP, x=0.99, **look)
        return
    if figure.legends:
        # Saving extends the edge, and a legend that is tied to it would follow, onto the mark.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for legend in figure.legends:
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
    figure.text(1, 1, _STAMP, va="bottom", **look)
