"""Figures for the simulated economy: real against simulated play, tipping, and planners."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour
from latent_intentions.economy.sorted_groups import MIXED, NO_TYPES, WITH_TYPES
from latent_intentions.economy.trial import PLANNERS, SORTING, WORLDS, Trial
from latent_intentions.evaluation.decline import mean_path
from latent_intentions.evaluation.entrants import HIQL
from latent_intentions.report.text import counted

_PLANNER_COLOURS = dict(
    zip(PLANNERS, (theme.GREY, theme.PURPLE, theme.INK, theme.GREEN, theme.BLUE), strict=True)
)
_FEWEST_GROUPS = 5


def plot_restaged(
    panel: pd.DataFrame, simulated: Mapping[str, np.ndarray], lengths: Sequence[int]
) -> np.ndarray:
    """The real mean path and each model's, in games of each of the `lengths`."""
    row = _row(len(lengths))
    for axes, length in zip(row, lengths, strict=True):
        among = (panel["n_rounds"] == length).to_numpy()
        games = panel[among]
        _plot_observed(axes, games)
        for name, shares in simulated.items():
            path = pd.Series(shares.mean(axis=0)[among]).groupby(games["round"].to_numpy()).mean()
            width = 2 if name == HIQL else 1
            axes.plot(path, color=model_colour(name), linewidth=width, label=f"{name}, simulated")
        axes.set_title(f"{length} rounds, {games['person'].nunique():,} people")
    return _finish(row)


def plot_sorted_groups(paths: pd.DataFrame) -> np.ndarray:
    """Real and predicted paths, for each treatment and majority type with enough groups."""
    kinds = paths.groupby(["treatment", "members"])
    parts = {key: part for key, part in kinds if part["group"].nunique() >= _FEWEST_GROUPS}
    row = _row(len(parts))
    for axes, ((treatment, members), part) in zip(row, parts.items(), strict=True):
        _plot_observed(axes, part.assign(share=part["real"], unit=part["group"]))
        for model, colour in (WITH_TYPES, theme.BLUE), (NO_TYPES, theme.GREEN):
            axes.plot(
                part.groupby("round")[model].mean(), color=colour, label=f"{model}, simulated"
            )
        groups = counted(part["group"].nunique(), "group")
        who = "with no majority type" if members == MIXED else f"mostly {members}s"
        axes.set_title(f"{treatment.capitalize()}: {groups},\n{who}")
    return _finish(row)


def plot_tipping(study: pd.DataFrame) -> np.ndarray:
    """The part of groups that collapse, by free riders, game length and company."""
    row = _row(study["company"].nunique())
    colours = plt.get_cmap(theme.SHARE_COLOURMAP)(np.linspace(0.85, 0, study["rounds"].nunique()))
    for axes, (company, part) in zip(row, study.groupby("company", sort=False), strict=True):
        axes.axhline(0.5, color=theme.GREY, linewidth=0.8, linestyle=":")
        for (rounds, line), colour in zip(part.groupby("rounds"), colours, strict=True):
            look = {"color": colour, "markersize": 3, "label": f"{rounds} rounds"}
            axes.plot(line["free_riders"], line["collapsed"], "o-", **look)
        axes.set(
            title=company.replace(", ", ",\n", 1), xlabel="Free riders added", ylim=(-0.03, 1.03)
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    row[0].set_ylabel("Groups that collapse")
    row[0].yaxis.set_major_formatter(PercentFormatter(1))
    return _with_legend(row)


def plot_planned_paths(trial: Trial) -> np.ndarray:
    """The mean share by round under each planner, in each world."""
    row, town = _row(len(WORLDS)), trial.town
    for axes, world in zip(row, WORLDS, strict=True):
        games = trial.games[trial.games["world"] == world]
        axes.axvspan(
            town.last_planned + 0.5, town.game.n_rounds, color=theme.GREY, alpha=0.12, lw=0
        )
        for planner, colour in _PLANNER_COLOURS.items():
            path = np.mean(games.loc[games["planner"] == planner, "path"].tolist(), axis=0)
            axes.plot(np.arange(len(path)) + 1, path, color=colour, label=planner)
        theme.round_axis(axes).set_title(_world_title(world))
    row[0].set_ylabel("Share given")
    return _with_legend(row)


def plot_leads(trial: Trial) -> np.ndarray:
    """Each planner's lead in welfare over sorting, with its interval, in each world."""
    row = plt.subplots(1, len(WORLDS), figsize=(theme.WIDTH, 2), sharex=True, sharey=True)[1]
    for axes, world in zip(row, WORLDS, strict=True):
        leads = trial.table(world, over=SORTING)["welfare"]
        axes.axvline(0, color=theme.INK, linewidth=0.8)
        for place, (planner, lead) in enumerate(leads.items()):
            axes.plot([lead.low, lead.high], [place, place], color=_PLANNER_COLOURS[planner])
            axes.plot(lead.value, place, "o", color=_PLANNER_COLOURS[planner])
        axes.set(title=_world_title(world), xlabel="Lead in welfare over sorting")
        axes.set_yticks(range(len(leads)), leads.index)
        axes.set_ylim(len(leads) - 0.5, -0.5)
    return row


def _world_title(world: str) -> str:
    return f"{world}" + " (trained on)" * (world == HIQL)


def _plot_observed(axes: Axes, panel: pd.DataFrame) -> None:
    path = mean_path(panel)
    band = path["low"].clip(0, 1), path["high"].clip(0, 1)
    axes.fill_between(path.index, *band, color=theme.GREY, alpha=0.25, linewidth=0)
    axes.plot(path["value"], "--", color=theme.INK, label="Observed", zorder=4)
    theme.round_axis(axes)


def _row(count: int) -> np.ndarray:
    return plt.subplots(1, count, figsize=(theme.WIDTH, 3), sharey=True, squeeze=False)[1][0]


def _finish(row: np.ndarray) -> np.ndarray:
    theme.share_axis(row[0], "Share given")
    return _with_legend(row)


def _with_legend(row: np.ndarray) -> np.ndarray:
    handles, labels = row[0].get_legend_handles_labels()
    columns = 3 if len(labels) > 4 else len(labels)
    row[0].figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    return row
