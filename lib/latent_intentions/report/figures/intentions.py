"""Figures of fitted intentions: what they want, what they do, and who holds them when."""

from collections.abc import Sequence
from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes

from latent_intentions.core.arrays import Floats
from latent_intentions.drawing.intentions import plot_mix, stage_of_game
from latent_intentions.drawing.theme import panels


def plot_intention_paths(
    panel: pd.DataFrame, posterior: Floats, names: Sequence[str], kinds: pd.Series
) -> list[Axes]:
    """For each kind of player, the mix of intentions from the first round to the last.

    `kinds` is indexed by participant. Games of every length are stretched to the same span.
    """
    stage = stage_of_game(panel)
    kind = kinds.reindex(panel["participant"]).to_numpy()
    counts = kinds.value_counts(sort=False).sort_index().loc[lambda count: count > 0]
    grid = panels(len(counts), 2.0, sharex=True, sharey=True)
    for axes, (label, count) in zip(grid, counts.items(), strict=True):
        plot_mix(axes, stage[kind == label], posterior[kind == label], names)
        axes.set_title(f"{fill(str(label), 18)}\nn = {count:,}")
    figure = grid[0].figure
    figure.supxlabel("Round of the game", size=9)
    figure.supylabel("Probability of each intention", size=9)
    handles, labels = grid[0].get_legend_handles_labels()
    figure.legend(handles[::-1], labels[::-1], loc="outside right center", title="Intention")
    return grid
