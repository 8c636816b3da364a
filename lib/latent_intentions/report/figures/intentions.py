"""Figures of fitted intentions: what they want, what they do, and who holds them when."""

from collections.abc import Mapping, Sequence
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from latent_intentions.core.arrays import Floats
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import intention_colours, model_colour
from latent_intentions.drawing.theme import panels
from latent_intentions.intentions.describe import response_curves
from latent_intentions.intentions.fit import IntentionFit

_STAGES = 10


def stage_of_game(panel: pd.DataFrame) -> pd.Series:
    """Each row's place in its game, from 0 to 1, in so few steps that every game fills them all.

    The first and the last round have the two ends to themselves.

    >>> games = pd.DataFrame({"round": [1, 2, 29, 30, 3], "n_rounds": [30, 30, 30, 30, 5]})
    >>> stage_of_game(games).tolist()
    [0.0, 0.25, 0.75, 1.0, 0.5]
    """
    progress = (panel["round"] - 1) / (panel["n_rounds"] - 1).clip(lower=1)
    steps = max(min(_STAGES, panel["n_rounds"].min()) - 1, 2)
    between = (progress * steps).round().clip(1, steps - 1) / steps
    return progress.where(progress.isin([0, 1]), between)


def stage_axis(axes: Axes) -> None:
    """Name the ends of the game, inside the panel so that neighbours' names cannot touch."""
    axes.set_xticks([0, 1], ["first", "last"])
    first, last = axes.xaxis.get_major_ticks()
    first.label1.set_horizontalalignment("left")
    last.label1.set_horizontalalignment("right")


def plot_state_tables(table: pd.DataFrame, names: Sequence[str], *, rewards: bool) -> list[Axes]:
    """A heat map an intention of its rewards or its policy: the state against the level given."""
    limit = max(float(np.abs(table.to_numpy()).max()), 1e-9)
    look = (
        {"cmap": "RdBu", "vmin": -limit, "vmax": limit, "fmt": "z.1f"}
        if rewards
        else {"cmap": "Greys", "vmin": 0, "vmax": 1, "fmt": ".0%"}
    )
    grid = panels(len(names), 2.1, sharex=True, sharey=True)
    for k, axes in enumerate(grid):
        cells = table.loc[k].T.iloc[::-1]
        sns.heatmap(cells, ax=axes, annot=True, annot_kws={"size": 7}, cbar=False, **look)
        axes.set(title=names[k], xlabel="", ylabel="")
        axes.tick_params(length=0)
        plt.setp(axes.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
        plt.setp(axes.get_yticklabels(), rotation=0)
    grid[0].figure.supxlabel("What the others gave in the round before", size=9)
    grid[0].figure.supylabel("Own contribution", size=9)
    return grid


def plot_intention_paths(
    panel: pd.DataFrame, posterior: Floats, names: Sequence[str], kinds: pd.Series
) -> list[Axes]:
    """For each kind of player, the mix of intentions from the first round to the last.

    `kinds` is indexed by participant. Games of every length are stretched to the same span.
    """
    stage = stage_of_game(panel).to_numpy()
    kind = kinds.reindex(panel["participant"]).to_numpy()
    counts = kinds.value_counts(sort=False).sort_index().loc[lambda count: count > 0]
    grid = panels(len(counts), 2.0, sharex=True, sharey=True)
    for axes, (label, count) in zip(grid, counts.items(), strict=True):
        mix = pd.DataFrame(posterior[kind == label]).groupby(stage[kind == label]).mean()
        axes.stackplot(mix.index, mix.T, colors=intention_colours(names), labels=names, lw=0)
        axes.set(title=f"{fill(str(label), 18)}\nn = {count:,}", xlim=(0, 1), ylim=(0, 1))
        stage_axis(axes)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure = grid[0].figure
    figure.supxlabel("Round of the game", size=9)
    figure.supylabel("Probability of each intention", size=9)
    handles, labels = grid[0].get_legend_handles_labels()
    figure.legend(handles[::-1], labels[::-1], loc="outside right center", title="Intention")
    return grid


def plot_people(
    panel: pd.DataFrame, posterior: Floats, names: Sequence[str], people: Mapping[str, str]
) -> list[Axes]:
    """Single people's play over the probability of each intention. `people` maps title to id."""
    grid = panels(len(people), 1.9, sharey=True)
    for axes, (title, participant) in zip(grid, people.items(), strict=True):
        mine = np.flatnonzero(panel["participant"] == participant)
        rows, tops = panel.iloc[mine], posterior[mine].cumsum(axis=1)
        for k, colour in enumerate(intention_colours(names)):
            height = posterior[mine, k]
            look = {"color": colour, "alpha": 0.45, "lw": 0, "label": names[k]}
            axes.bar(rows["round"], height, 1, tops[:, k] - height, **look)
        axes.plot(rows["round"], rows["share"], "o-", color=theme.INK, ms=3, lw=1.2, label="Own")
        axes.plot(rows["round"], rows["others_share"], ":", color=theme.INK, lw=1, label="Others")
        axes.set(title=title, ylim=(-0.03, 1.03), xlim=(0.5, rows["round"].max() + 0.5))
        theme.round_axis(axes).set_xlabel("")
    figure = grid[0].figure
    figure.supxlabel("Round", size=9)
    figure.supylabel("Share given; probability", size=9)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center")
    return grid


def plot_scores(scores: pd.DataFrame, lines: Mapping[str, float], axes: Axes | None = None) -> Axes:
    """Held-out scores by number of intentions, a column a model, against reference `lines`."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3.4))[1]
    for name, column in scores.items():
        # Fixed types often score the same as their switching twin, which must still show.
        look = {"ls": "--", "mfc": "none", "ms": 7} if "fixed" in str(name).lower() else {"ms": 4}
        axes.plot(column.dropna(), marker="o", color=model_colour(str(name)), label=name, **look)
    for name, level in lines.items():
        axes.axhline(level, color=model_colour(name), ls="--", lw=1, label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Number of intentions", ylabel="Held-out log score (nats a decision)")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


def plot_weights(
    weights: pd.DataFrame, names: Sequence[str], truth: pd.DataFrame | None = None
) -> list[Axes]:
    """A panel an intention: each feature's weight (an `Estimate`), and a cross for any `truth`."""
    features = list(weights.columns)
    height = 0.35 + 0.19 * len(features)
    grid = panels(len(names), height, sharex=True, sharey=True)
    reach = max(abs(cell.value) for cell in weights.to_numpy().ravel()) * 1.35 + 0.5
    for k, (axes, colour) in enumerate(zip(grid, intention_colours(names), strict=True)):
        axes.axvline(0, color=theme.GREY, lw=0.7)
        for row, cell in enumerate(weights.loc[k]):
            ends = np.clip([cell.low, cell.high], -2 * reach, 2 * reach)
            clear = cell.low > 0 or cell.high < 0
            axes.plot(ends, [row, row], color=colour, lw=1.6)
            axes.plot(cell.value, row, "o", color=colour, mfc=colour if clear else "white", ms=5)
        if truth is not None:
            axes.plot(truth.loc[k, features], range(len(features)), "x", color=theme.INK, ms=5)
        axes.set(title=names[k], xlim=(-reach, reach), ylim=(len(features) - 0.5, -0.5))
        axes.set_yticks(range(len(features)), features)
        axes.grid(axis="y", color="#EEEEEE")
        axes.tick_params(axis="y", length=0)
    grid[0].figure.supxlabel("Weight (log odds for each unit of the feature)", size=9)
    return grid


def plot_responses(fit: IntentionFit) -> list[Axes]:
    """What each intention gives, by the others' last mean, after settling at three shares."""
    count = fit.n_intentions
    grid = panels(count, 2.1, sharex=True, sharey=True)
    pasts = {0.0: ("nothing", theme.RED), 0.5: ("half", theme.GREY), 1.0: ("all", theme.BLUE)}
    for settled, (word, colour) in pasts.items():
        middle, last = (response_curves(fit.model, settled, left) for left in (10, 1))
        for k, axes in enumerate(grid):
            axes.plot(middle[k], color=colour, label=f"Has been giving {word}")
            axes.plot(last[k], color=colour, ls=":", lw=1.2)
    for axes, name in zip(grid, fit.names, strict=True):
        axes.plot([0, 1], [0, 1], color="#DDDDDD", lw=0.8, zorder=0)
        axes.set(title=name, ylim=(-0.03, 1.03))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    grid[0].plot([], [], ":", color=theme.INK, label="The same, in the last round")
    figure = grid[0].figure
    figure.supxlabel("The others' mean share in the round before", size=9)
    figure.supylabel("Expected share given", size=9)
    handles = grid[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=4 if count > 1 else 2)
    return grid
