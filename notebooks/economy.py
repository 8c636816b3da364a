# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A simulated economy
#
# If we know how people play, can we keep them cooperating? A fitted model lets us try a policy
# thousands of times before anyone enters a laboratory. {cite:t}`hausladen2025` end a talk by
# proposing such an economy, with policies tailored to its types. This chapter builds it. We set
# *fitted people*, drawn from a fitted model, playing one another, check the result against observed
# groups, and then let a planner loose on them.
#
# **The results on tipping and planning are simulations.** They say what the fitted models imply,
# and at best which experiment is worth running.

# %% tags=["parameters"]
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
max_intentions = 6  # the largest number of intentions that the forecaster tries
simulated_groups = 1000  # groups behind each point of the tipping study
planner_refits = 6  # times that the models are refitted and the planners trained afresh
planner_lessons = 120  # games from which a planner learns
planner_games = 16  # games on which a planner is tried, for each refit and model
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import gymnasium
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy.special import softmax

import latent_intentions as li
from latent_intentions.baselines.naive import fit_last_choice
from latent_intentions.baselines.strategy_tables import (
    CONDITIONAL,
    FREE_RIDER,
    OTHER,
    classify_tables,
)
from latent_intentions.clustering.typology import Typology
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.extras import require
from latent_intentions.core.levels import Grid
from latent_intentions.core.messages import smooth_chain
from latent_intentions.core.optimise import maximise
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour
from latent_intentions.economy.corpus import planted_population
from latent_intentions.economy.engine import Agents, Economy, Game, Population, Situation, play
from latent_intentions.economy.restaging import restage
from latent_intentions.evaluation.decline import fall, mean_path
from latent_intentions.evaluation.entrants import CLASSO, FORECASTER, LAST_CHOICE, MIXTURE
from latent_intentions.intentions.agents import IntentionAgents, Observer
from latent_intentions.intentions.features import feature_table
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.history import Decisions, View
from latent_intentions.intentions.model import IntentionModel, chain_of, policies_of
from latent_intentions.panel.studies.catalogue import load_strategy_tables, study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.comparison import describe_gap, standing
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.bootstrap import (
    interval_for_distance,
    resample_units,
    resample_weights,
)
from latent_intentions.stats.clustered import (
    clustered_mean,
    clustered_root_mean_square,
    clustered_share,
)
from latent_intentions.stats.cross_validation import join_folds, map_folds
from latent_intentions.stats.estimate import Estimate, critical_value
from latent_intentions.stats.folds import Fold, reserved_units, split_units

chapter = Chapter("economy", output)
corpus = load_corpus(chapter, studies=studies, participants=participants, seed=seed)
panel = corpus.panel

# %% [markdown]
# ## Closing the loop
#
# So far a model has predicted one round ahead, from what really happened. Now it gets no such help.
# Each simulated person draws an intention and then a contribution, sees the mean of their simulated
# group mates, and goes on from there. A small error in one round is the input to the next, so a
# model that predicts well can still drift. The engine is the one behind `li.simulate_panel`, and it
# takes HIQL or a baseline alike. In this chapter HIQL always means the *forecaster*,
# because a simulation needs the best prediction, and not names for what people want.

# %%
fit = chapter.cached(
    li.fit_intentions, panel, form="features", max_intentions=max_intentions, seed=seed
)
group = play(fit, n_people=4, game=Game(n_rounds=10), seed=seed)

# %% tags=["remove-input"]
chapter.table(
    group.pivot(index="participant", columns="round", values="contribution")
    .set_axis(pd.RangeIndex(1, 5, name="Person"))
    .add_prefix("t = "),
    "group",
    caption="The tokens given by one group of fitted people. HIQL chooses among five levels.",
    formats=".0f",
    simulated=True,
)

# %% [markdown]
# To judge such play we *restage* an experiment: the same game lengths, feasible choices and
# seating, with simulated people in every seat. The *path error* is the root mean squared gap
# between the real and the simulated mean share, round by round, each round counting by its number
# of decisions. Our bar is 0.05 of the endowment, one token in twenty.
#
# The observed path is itself noisy, so even the true model's error is above zero. The 95% interval
# is for the error that would remain with endless groups, and it errs on the wide side.
#
# First we try the check where the truth is known. It should pass the population that made the data,
# and fail an impostor that merely starts at a similar level.


# %% tags=["remove-input"]
def path_error(panel: pd.DataFrame, simulated: Floats, *, weighted: bool = True) -> Estimate:
    """The root mean squared gap between the real and the simulated mean share by round.

    `simulated` is copies x rows. Each round counts by its number of decisions, or equally if not
    `weighted`. The interval is for the gap without the real path's own sampling error.
    """
    gaps = (panel["share"] - simulated.mean(axis=0)).groupby([panel["unit"], panel["round"]])
    sums, counts = gaps.sum().unstack(fill_value=0), gaps.size().unstack(fill_value=0)
    # The first row is the sample itself, and the others are bootstrap draws of its units.
    times_drawn = np.vstack([np.ones(len(sums)), resample_weights(sums.index)])
    decisions = times_drawn @ counts.to_numpy()
    by_round = times_drawn @ sums.to_numpy() / np.maximum(decisions, 1)
    weights = decisions if weighted else decisions > 0
    error = np.sqrt(np.average(by_round[0] ** 2, weights=weights[0]))
    shifts = np.sqrt(np.average((by_round[1:] - by_round[0]) ** 2, axis=1, weights=weights[1:]))
    return interval_for_distance(error, shifts, panel["unit"])


# %%
truth = planted_population(["quitter", "conditional cooperator"])
impostor = planted_population(["cooperator", "conditional cooperator"])
experiment = play(truth, 400, seed=seed)
right, wrong = (
    path_error(experiment, restage(population, experiment, copies=20, seed=seed + 1))
    for population in (truth, impostor)
)

# %% tags=["remove-input"]
chapter.say(f"""
    In this simulation the true population's error is {with_interval(right, ".3f")}, and the
    impostor's is {with_interval(wrong, ".3f")}.
""")

# %% [markdown]
# ## Does it look like real play?
#
# We split the units into three folds, and restage each fold with models fitted to the other two.
# The number of intentions, and C-Lasso's groups and penalty, are those that were chosen on all the
# data. No model is told which study it is restaging.


# %%
def quick_fitters(n_intentions: int, k: int, c: float, seed: int = 0) -> dict[str, Callable]:
    """The models that can play, with their sizes given and few starts, for refitting."""
    return {
        FORECASTER: partial(
            li.fit_intentions, n_intentions=n_intentions, form="features", n_starts=2, seed=seed
        ),
        CLASSO: partial(li.fit_classo, k=k, c=c, seed=seed),
        MIXTURE: partial(li.fit_mixture, n_starts=2, seed=seed),
        LAST_CHOICE: fit_last_choice,
    }


classo = chapter.cached(li.fit_classo, panel, seed=seed)
fitters = quick_fitters(fit.n_intentions, classo.k, classo.c, seed)


# %%
def restage_held_out(
    fitters: Mapping[str, Callable], panel: pd.DataFrame, seed: int = 0
) -> dict[str, Floats]:
    """Each model's simulated shares (copies x rows), from fits that never saw the row's unit."""

    def restage_fold(fitter: Callable, fold: Fold) -> Floats:
        population = fitter(panel[fold.train])
        return restage(population, panel[fold.test], copies=20, seed=seed + fold.number).T

    folds = split_units(panel, 3, seed)
    played = map_folds({name: partial(restage_fold, fitters[name]) for name in fitters}, folds)
    return {name: join_folds(parts, folds).T for name, parts in played.items()}


simulated = chapter.cached(restage_held_out, fitters, panel, seed)

# %% tags=["remove-input"]
POOLED, UNWEIGHTED = "All games", "Every round counting alike"


def error_table(panel: pd.DataFrame, simulated: Mapping[str, Floats]) -> pd.DataFrame:
    """Each model's (row's) error in the mean path, measured in three ways."""
    usual = panel.drop_duplicates("participant")["n_rounds"].mode()[0]
    rows = (panel["n_rounds"] == usual).to_numpy()
    errors = {
        name: {
            POOLED: path_error(panel, shares),
            f"Games of {usual} rounds": path_error(panel[rows], shares[:, rows]),
            UNWEIGHTED: path_error(panel, shares, weighted=False),
        }
        for name, shares in simulated.items()
    }
    return pd.DataFrame.from_dict(errors, orient="index").rename_axis("Model")


def errors_by(panel: pd.DataFrame, simulated: Floats, column: str) -> pd.DataFrame:
    """One model's path error (`value`, `low`, `high`), with a row for each value of a column."""
    parts = panel.groupby(column).indices
    errors = [path_error(panel.iloc[rows], simulated[:, rows]) for rows in parts.values()]
    return pd.DataFrame(errors, index=list(parts))


errors = chapter.cached(error_table, panel, simulated)
error, unweighted = errors.loc[FORECASTER, [POOLED, UNWEIGHTED]]
by_study = chapter.cached(errors_by, panel, simulated[FORECASTER], "study")["value"]
common = sorted(panel["n_rounds"].value_counts().index[:4])
lengths = chapter.cached(errors_by, panel, simulated[FORECASTER], "n_rounds").loc[common]
by_length = lengths["value"]


# %% tags=["remove-input"]
def row_of_axes(count: int) -> np.ndarray:
    return plt.subplots(1, count, figsize=(theme.WIDTH, 3), sharey=True, squeeze=False)[1][0]


def with_legend_below(row: np.ndarray) -> Figure:
    handles, labels = row[0].get_legend_handles_labels()
    columns = 3 if len(labels) > 4 else len(labels)
    row[0].figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    return row[0].figure


def plot_observed(axes: Axes, panel: pd.DataFrame) -> None:
    path = mean_path(panel)
    band = path["low"].clip(0, 1), path["high"].clip(0, 1)
    axes.fill_between(path.index, *band, color=theme.GREY, alpha=0.25, linewidth=0)
    axes.plot(path["value"], "--", color=theme.INK, label="Observed", zorder=4)
    theme.round_axis(axes)


# %% tags=["remove-input"]
row = row_of_axes(len(common))
for axes, length in zip(row, common, strict=True):
    among = (panel["n_rounds"] == length).to_numpy()
    games = panel[among]
    plot_observed(axes, games)
    for name, shares in simulated.items():
        path = games.assign(share=shares.mean(axis=0)[among]).groupby("round")["share"].mean()
        width = 2 if name == FORECASTER else 1
        axes.plot(path, color=model_colour(name), linewidth=width, label=f"{name}, simulated")
    axes.set_title(f"{length} rounds, {games['person'].nunique():,} people")
theme.share_axis(row[0], "Share given")
chapter.figure(
    with_legend_below(row),
    "restaged",
    caption=f"Left alone, HIQL comes closest to observed play in games of {by_length.idxmin()} "
    f"rounds (error {by_length.min():.2f}), and strays furthest in those of {by_length.idxmax()} "
    f"({by_length.max():.2f}). These are the game lengths with most decisions, and the bands are "
    "95% intervals.",
    alt="For several game lengths, the observed mean share by round and four simulated paths.",
)

# %% tags=["remove-input"]
chapter.table(
    errors,
    "errors",
    caption="Path errors, as shares of the endowment. The bar applies to the first column.",
    formats=".3f",
)
verdict = "meets the bar" if error.value <= 0.05 else "misses the bar"
if error.low <= 0.05 < error.high:
    verdict += ", though its interval lies on both sides of it"
people_left = panel.groupby("round").size()
chapter.say(f"""
    HIQL's path error is {with_interval(error, ".3f")}, which {verdict}. That is a statement about
    the path of all games pooled. If every round counts alike, the error is {unweighted.value:.3f}:
    round {people_left.index[-1]}, with {people_left.iloc[-1]:,} people, then weighs as much as
    round 1, with {people_left.iloc[0]:,}. For single studies it runs from {by_study.min():.3f}
    ({study_name(by_study.idxmin())}) to {by_study.max():.3f} ({study_name(by_study.idxmax())}).
""")
reserved = reserved_units(panel)
if corpus.kind == "studies" and reserved.any():
    unseen = path_error(panel[reserved], simulated[FORECASTER][:, reserved])
    chapter.say(f"""
        On the fifth of the units that played no part in designing HIQL, the error is
        {with_interval(unseen, ".3f")}. A fifth of the data gives a noisier path, which by itself
        raises the figure.
    """)
far_off = by_length[lengths["low"] > 0.05]
if len(far_off):
    chapter.say(f"""
        **It fails on the games of {listed(far_off.index)} rounds**,
        where the whole interval lies above
        the bar and the error is {listed(f"{gap:.2f}" for gap in far_off)}. The pooled path can hide
        this, because errors of opposite sign cancel there. The simulation stands for an average
        game, and not for each study, so what follows on such lengths rests on the model alone.
    """)

# %% [markdown]
# A mean path is easy to match for the wrong reasons, so we compare more. The *spread* is the
# standard deviation of mean shares among groups that stay together. The *drop* is the fall in the
# mean share from the last round but one to the last. The remaining rows are shares: of decisions
# that give nothing or everything, and of people in each of Part I's types. Simulated people are
# assigned to a type as any newcomer would be.


# %% tags=["remove-input"]
def play_statistics(panel: pd.DataFrame) -> dict[str, Estimate]:
    """What a simulation should reproduce besides the mean path, with intervals by unit."""
    share, units = panel["share"], panel["unit"]
    partners = panel[panel.groupby("participant")["group"].transform("nunique") == 1]
    groups = partners.groupby("group").agg(share=("share", "mean"), unit=("unit", "first"))
    spread = clustered_root_mean_square(groups["share"] - groups["share"].mean(), groups["unit"])
    ending = panel[panel["round"] >= panel["n_rounds"] - 1]
    last_two = ending.assign(round=ending["round"] - ending["n_rounds"] + 2, n_rounds=2)
    return {
        "Mean share": clustered_mean(share, units),
        "Spread between groups": spread,
        "Giving nothing": clustered_mean(share == 0, units),
        "Giving everything": clustered_mean(share == 1, units),
        "Last-round drop": fall(last_two),
    }


def has_mates(panel: pd.DataFrame) -> pd.Series:
    """Marks the decisions made with a group mate who is also in the panel."""
    return panel.groupby(["group", "round"])["share"].transform("size") > 1


def with_shares(panel: pd.DataFrame, shares: Floats) -> pd.DataFrame:
    """The panel with one copy of restaged play in place of the real, and under new names.

    Someone who has no group mate in the panel is left out, as nobody's mean can be given for them.
    """
    by_group = pd.Series(shares, panel.index).groupby([panel["group"], panel["round"]])
    others = (by_group.transform("sum") - shares) / (by_group.transform("size") - 1)
    return panel.assign(
        participant="restaged/" + panel["participant"],
        share=shares,
        contribution=shares * panel["endowment"],
        others_share=others.clip(0, 1),
    )[has_mates(panel)]


# %% tags=["remove-input"]
OBSERVED = "Observed"


def statistics_table(
    panel: pd.DataFrame, simulated: Mapping[str, Floats], typology: Typology
) -> pd.DataFrame:
    """The observed statistics and shares of types, with intervals, beside each model's."""
    people = panel[has_mates(panel)].drop_duplicates("participant")
    types = people["participant"].map(typology.types)
    columns = {OBSERVED: play_statistics(panel)}
    for name in typology.names:
        columns[OBSERVED][f"Type: {name}"] = clustered_share(types == name, people["unit"])
    for model, shares in simulated.items():
        copies = [play_statistics(panel.assign(share=copy)) for copy in shares[:5]]
        columns[model] = {key: np.mean([copy[key].value for copy in copies]) for key in copies[0]}
        assigned = typology.assign(with_shares(panel, shares[0]))["type"]
        for name in typology.names:
            columns[model][f"Type: {name}"] = (assigned == name).mean()
    return pd.DataFrame(columns)


# %%
typology = chapter.cached(li.cluster_players, panel, seed=seed)
statistics = chapter.cached(statistics_table, panel, simulated, typology)

# %% tags=["remove-input"]
chapter.table(
    statistics,
    "likeness",
    caption="Held-out play, with 95% intervals, beside each model's simulation of it.",
    formats=".3f",
)
missed = {model: [] for model in simulated}
for model in simulated:
    for name, observed, value in statistics[[OBSERVED, model]].itertuples():
        if value < observed.low:
            missed[model].append(f"“{name}” (too low)")
        elif value > observed.high:
            missed[model].append(f"“{name}” (too high)")
chapter.say(f"""
    Of these {len(statistics)} statistics, HIQL misses the observed interval on
    {len(missed[FORECASTER]) or "none"}, C-Lasso on {len(missed[CLASSO]) or "none"}, the mixture on
    {len(missed[MIXTURE]) or "none"} and own last choice on {len(missed[LAST_CHOICE]) or "none"}.
""")
if missed[FORECASTER]:
    chapter.say(f"HIQL's misses are {listed(missed[FORECASTER])}.")

# %% [markdown]
# ## A real test of a policy
#
# {cite:t}`grandjean2022` did what a planner would do. They collected each person's *strategy
# table*, which says what that person would give for each mean gift of the others. They then formed
# some groups at random, some by the type of the table, and some by strategic ability. Can we
# predict the sorted groups from their members' tables alone?
#
# We class each table as a free rider's, a conditional cooperator's or other. Each type, and each
# study, then gets a *leaning*: extra reward weights on giving, on the opening gift and on distance
# from the others, added to all of HIQL's intentions. Leanings are fitted to people with tables who
# played in random groups. The rival, with no types, has the study's leaning alone. Neither the
# leanings nor HIQL are fitted to the play of the sorted groups.


# %% tags=["remove-input"]
@dataclass(frozen=True, eq=False)
class MixedAgents:
    """Several sets of agents in one economy. Each of the `parts` pairs seats with their agents."""

    parts: list[tuple[Indices, Agents]]
    roles: Indices

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        shares = np.empty(len(self.roles))
        for people, agents in self.parts:
            theirs = replace(situation, own=situation.own[people], others=situation.others[people])
            shares[people] = agents.act(theirs, rng)
        return shares

    def hidden(self) -> dict[str, NDArray]:
        return {"role": self.roles}


@dataclass(frozen=True, eq=False)
class MixedPopulation:
    """A population in which person i comes from `populations[roles[i]]`. The roles repeat."""

    populations: Sequence[Population]
    roles: ArrayLike

    def agents(self, n_people: int, rng: np.random.Generator) -> MixedAgents:
        if not np.size(self.roles) or not np.isin(self.roles, range(len(self.populations))).all():
            raise ValueError(f"Each role must be a number from 0 to {len(self.populations) - 1}.")
        roles = np.resize(self.roles, n_people)
        parts = []
        for role in np.unique(roles):
            people = np.flatnonzero(roles == role)
            parts.append((people, self.populations[role].agents(len(people), rng)))
        return MixedAgents(parts, roles)


def shares_played(population: Population, n_people: int, game: Game, seed: int = 0) -> Floats:
    """A game among partners, as rounds x people. Unlike `play`, it builds no panel."""
    rng = np.random.default_rng(seed)
    economy = Economy(population.agents(n_people, rng), n_people, game, rng)
    return np.array([economy.step().own for _ in range(game.n_rounds)])


# %% tags=["remove-input"]
LEANINGS = ("giving", "opening gift", "distance from the others")
LEANING_PRIOR_SD = 2.0


@dataclass(frozen=True, eq=False)
class Leaning:
    """People from `model` who, whatever their intention, put extra `weights` on the `LEANINGS`."""

    model: IntentionModel
    weights: Floats

    @property
    def grid(self) -> Grid:
        return self.model.grid

    @property
    def start(self) -> Floats:
        return self.model.start

    def switching_at(self, view: View) -> tuple[Floats, Indices]:
        return self.model.switching_at(view)

    def action_values(self, view: View, dtype: DTypeLike = np.float64) -> NDArray:
        extra = np.tensordot(self.weights, feature_table(LEANINGS, view), 1)
        return self.model.action_values(view, dtype) + extra.astype(dtype)

    def agents(self, n_people: int, rng: np.random.Generator) -> IntentionAgents:
        return IntentionAgents(self, n_people, rng)


def fit_leanings(model: IntentionModel, panel: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
    """What each trait adds to the weights on the `LEANINGS`, with `model` otherwise held fixed.

    `traits` has a row for each of the panel's, and a column of zeros and ones for each trait.
    """
    decisions = Decisions.of(panel, model.grid)
    has_trait = traits.to_numpy(dtype=float)[decisions.history.order]
    features = feature_table(LEANINGS, decisions.view)
    chosen = features[:, decisions.actions, np.arange(len(decisions))]
    values = np.where(decisions.feasible.T, model.action_values(decisions.view), -np.inf)
    shape = traits.shape[1], len(LEANINGS)

    def log_posterior(flat: Floats) -> tuple[float, Floats]:
        weights = has_trait @ flat.reshape(shape)
        policies = softmax(values + np.einsum("nf,fan->an", weights, features), axis=1)
        smoothed = smooth_chain(chain_of(model, decisions, policies))
        chances = np.einsum("nk,kan->an", smoothed.posterior, policies)
        expected = (features * chances).sum(axis=1)
        gradient = ((chosen - expected) @ has_trait).T.ravel()
        penalty = flat @ flat / (2 * LEANING_PRIOR_SD**2)
        return smoothed.log_likelihood - penalty, gradient - flat / LEANING_PRIOR_SD**2

    start = np.zeros(shape).ravel()
    found = maximise(log_posterior, start, scale=np.eye(len(start)))
    return pd.DataFrame(found.point.reshape(shape), traits.columns, list(LEANINGS))


# %% tags=["remove-input"]
TABLE_TYPES = (FREE_RIDER, CONDITIONAL, OTHER)
WITH_TYPES, NO_TYPES = "With types", "No types"


def leanings_by_type(
    model: IntentionModel, training: pd.DataFrame, types: pd.Series, study: str
) -> dict[str, list[Floats]]:
    """The leaning of each of the `TABLE_TYPES` in one study, `WITH_TYPES` and with `NO_TYPES`.

    Both learn from the people in `training` who have a type, and both let each study lean its own
    way. They differ only in whether the type adds a leaning too.
    """
    training = training[training["participant"].isin(types.index)]
    if study not in set(training["study"]):
        raise ValueError(f"Nobody from the study {study!r} has both training play and a type.")
    in_study = pd.get_dummies(training["study"])
    of_type = pd.DataFrame({t: training["participant"].map(types) == t for t in TABLE_TYPES})
    typed = fit_leanings(model, training, in_study.join(of_type))
    untyped = fit_leanings(model, training, in_study)
    return {
        WITH_TYPES: [(typed.loc[study] + typed.loc[name]).to_numpy() for name in TABLE_TYPES],
        NO_TYPES: [untyped.loc[study].to_numpy()] * len(TABLE_TYPES),
    }


# %% tags=["remove-input"]
NO_MAJORITY = "mixed"


def majority_type(types: pd.Series) -> str:
    counts = types.value_counts()
    return counts.index[0] if 2 * counts.iloc[0] > len(types) else NO_MAJORITY


def predict_paths(
    populations: Mapping[str, Sequence[Population]],
    panel: pd.DataFrame,
    types: pd.Series,
    *,
    copies: int = 200,
    seed: int = 0,
) -> pd.DataFrame:
    """Each group's mean share by round: the `real` one, and a column for each model's prediction.

    A model has a population for each of the `TABLE_TYPES`. The panel's groups are partners who all
    play one game. Predictions read only who is in a group, and `members` names its majority type.
    """
    people = panel.drop_duplicates("participant").sort_values(["group", "participant"])
    rules = people[["n_rounds", "group_size", "endowment", "choice_step"]].drop_duplicates()
    n_rounds, size, endowment, step = rules.iloc[0]
    if len(rules) > 1 or (people.groupby("group").size() != size).any():
        raise ValueError("The groups must be complete, and share one size, length and endowment.")
    game = Game(int(n_rounds), int(size), endowment, step)
    their_types = people["participant"].map(types)
    roles = their_types.map(TABLE_TYPES.index).to_numpy()
    index = pd.MultiIndex.from_product([people["group"].unique(), range(1, game.n_rounds + 1)])
    paths = panel.groupby(["group", "round"]).agg(
        treatment=("treatment", "first"), real=("share", "mean")
    )
    for name, by_type in populations.items():
        shares = shares_played(MixedPopulation(by_type, roles), copies * len(people), game, seed)
        means = shares.reshape(game.n_rounds, copies, -1, game.group_size).mean(axis=(1, 3))
        paths[name] = pd.Series(means.T.ravel(), index).reindex(paths.index)
    members = their_types.groupby(people["group"]).agg(majority_type).rename("members")
    return paths.reset_index().join(members, on="group")


def group_error(paths: pd.DataFrame, model: str) -> Estimate:
    """The root mean squared error of a model's predictions for single groups."""
    return clustered_root_mean_square(paths[model] - paths["real"], paths["group"])


def gain_from_types(paths: pd.DataFrame) -> Estimate:
    """How much lower the mean squared error is `WITH_TYPES` than with `NO_TYPES`."""
    typed, untyped = ((paths[model] - paths["real"]) ** 2 for model in (WITH_TYPES, NO_TYPES))
    return clustered_mean(untyped - typed, paths["group"])


# %% tags=["remove-input"]
types_help = Claim(
    key="types-help-simulation",
    statement="Grounding a simulation in behavioural types improves it",
    source="Hausladen et al.",
    theirs="a proposal; no figure given",
    measure="The fall in squared error from knowing types, in predicting groups sorted by type",
    above=0,
    spec=".3f",
)
everything = corpus.everything
sorted_play = everything[(everything["study"] == "grandjean_2022") & ~everything["standard"]]

# %%
if len(sorted_play):
    types = classify_tables(load_strategy_tables(corpus.folder, standard_only=False))
    types = types.where(types.isin(TABLE_TYPES), OTHER)
    leanings = chapter.cached(leanings_by_type, fit.model, panel, types, "grandjean_2022")
    populations = {
        name: [Leaning(fit.model, weights) for weights in by_type]
        for name, by_type in leanings.items()
    }
    paths = chapter.cached(predict_paths, populations, sorted_play, types, seed=seed)


# %% tags=["remove-input"]
def plot_sorted_groups(paths: pd.DataFrame) -> Figure:
    """Real and predicted paths, for each treatment and majority type with at least five groups."""
    kinds = paths.groupby(["treatment", "members"])
    parts = {key: part for key, part in kinds if part["group"].nunique() >= 5}
    row = row_of_axes(len(parts))
    for axes, ((treatment, members), part) in zip(row, parts.items(), strict=True):
        plot_observed(axes, part.assign(share=part["real"], unit=part["group"]))
        for model, colour in (WITH_TYPES, theme.BLUE), (NO_TYPES, theme.GREEN):
            path = part.groupby("round")[model].mean()
            axes.plot(path, color=colour, label=f"{model}, simulated")
        groups = counted(part["group"].nunique(), "group")
        who = "with no majority type" if members == NO_MAJORITY else f"mostly {members}s"
        axes.set_title(f"{treatment.capitalize()}: {groups},\n{who}")
    theme.share_axis(row[0], "Share given")
    return with_legend_below(row)


def sorted_groups_table(paths: pd.DataFrame) -> pd.DataFrame:
    """For each treatment: the error with and without types, for single groups and mean paths."""
    rows = {}
    for treatment, part in paths.groupby("treatment"):
        means = part.groupby(["members", "round"])[["real", WITH_TYPES, NO_TYPES]].transform("mean")
        for model in WITH_TYPES, NO_TYPES:
            rows[treatment.capitalize(), model] = {
                "Single groups": group_error(part, model),
                "Mean path by majority type": np.sqrt(((means[model] - means["real"]) ** 2).mean()),
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Treatment", "Model"])


# %% tags=["remove-input"]
if len(sorted_play):
    by_type = paths[paths["treatment"] == "sorted by type"]
    levels = by_type.groupby("members")[["real", WITH_TYPES, NO_TYPES]].mean()
    riders, matchers = levels.loc[FREE_RIDER], levels.loc[CONDITIONAL]
    apart = matchers - riders
    chapter.figure(
        plot_sorted_groups(paths),
        "sorted",
        caption=f"Among groups sorted by type, mostly conditional cooperators gave "
        f"{apart['real']:.2f} more than mostly free riders. With types we predict a gap of "
        f"{apart[WITH_TYPES]:.2f}, and without them {number(apart[NO_TYPES])}. Bands are 95% "
        "intervals, and kinds with fewer than five groups are not drawn.",
        alt="Observed paths of sorted groups beside predictions with and without types.",
    )
    chapter.table(
        sorted_groups_table(paths),
        "sorted",
        caption="Root mean squared errors, as shares of the endowment: for each group's own path, "
        "and for the mean path of groups with the same majority type.",
        formats=".3f",
    )
    gains = {treatment: gain_from_types(part) for treatment, part in paths.groupby("treatment")}
    chapter.claim(types_help, gains["sorted by type"])
    chapter.say(f"""
        Sorted by type, groups of mostly conditional cooperators gave {matchers["real"]:.2f} and
        groups of mostly free riders {riders["real"]:.2f}. With types we predicted
        {matchers[WITH_TYPES]:.2f} and {riders[WITH_TYPES]:.2f}; without, {matchers[NO_TYPES]:.2f}
        and {riders[NO_TYPES]:.2f}. The claim is judged on the {by_type["group"].nunique()} single
        groups, each of which also goes its own way. There the model with types
        {standing(gains["sorted by type"])} the one without. On the groups sorted by ability, which
        a table does not measure, it {standing(gains["sorted by ability"])} the one without.
    """)
    chapter.record(
        sorted_rmse_with_types=group_error(by_type, WITH_TYPES).value,
        sorted_rmse_no_types=group_error(by_type, NO_TYPES).value,
    )
else:
    chapter.say("Grandjean's data are absent from this build, so this test cannot be run.")
    chapter.claim(types_help, None)

# %% [markdown]
# ## How many free riders tip a group?
#
# Now for experiments inside the model. We replace members of a group, one by one, with people who
# never give. A *committed contributor* is their opposite, and always gives everything. We say that
# a group *collapses* if its remaining fitted members give little in the last third of the game.


# %%
@dataclass(frozen=True)
class Committed:
    """People who give the same share whatever happens: 0 for free riders, 1 for contributors."""

    share: float

    def agents(self, n_people: int, rng: np.random.Generator) -> Agents:
        return self

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        return np.full(len(situation.own), self.share)

    def hidden(self) -> dict[str, NDArray]:
        return {}


# %% tags=["remove-input"]
COLLAPSE = 0.2


class Composition(NamedTuple):
    """Whom the free riders join: people from a model, and some who always give everything."""

    population: Population
    group_size: int = 4
    committed: int = 0


def tipping_study(
    compositions: Mapping[str, Composition], lengths: Sequence[int], *, groups: int, seed: int = 0
) -> pd.DataFrame:
    """Replace ever more members of a group by people who never give.

    There is a row for each `composition`, number of `rounds` and of `free_riders`. `collapsed` is
    the part of the groups in which the model's people give under `COLLAPSE` in the last third.
    """
    rows = []
    for name, n_rounds in product(compositions, lengths):
        population, size, committed = compositions[name]
        if not 0 <= committed < size:
            raise ValueError(f"{name}: a group of {size} has room for 0 to {size - 1} committed.")
        for riders in range(size - committed):
            roles = np.repeat([0, 1, 2], [size - committed - riders, riders, committed])
            mixed = MixedPopulation([population, Committed(0.0), Committed(1.0)], roles)
            shares = shares_played(mixed, groups * size, Game(n_rounds, size), seed)
            late = shares[2 * n_rounds // 3 :].mean(axis=0).reshape(groups, size)
            # Rounding error must not decide a group that gives exactly `COLLAPSE`.
            given = late[:, roles == 0].mean(axis=1).round(9)
            rows.append((name, n_rounds, riders, (given < COLLAPSE).mean()))
    return pd.DataFrame(rows, columns=["composition", "rounds", "free_riders", "collapsed"])


def tipping_points(study: pd.DataFrame) -> pd.DataFrame:
    """The fewest free riders with whom most groups collapse, by composition and length, or NaN."""
    tipped = study["free_riders"].where(study["collapsed"] > 0.5)
    fewest = tipped.groupby([study["composition"], study["rounds"]], sort=False).min()
    return fewest.unstack(sort=False)


# %%
compositions = {
    "HIQL, groups of four": Composition(fit),
    "HIQL, four, one committed": Composition(fit, committed=1),
    "HIQL, groups of eight": Composition(fit, group_size=8),
    "C-Lasso, groups of four": Composition(classo),
}
tipping = chapter.cached(
    tipping_study, compositions, lengths=(5, 10, 20, 30), groups=simulated_groups, seed=seed
)

# %% tags=["remove-input"]
row = row_of_axes(len(compositions))
colours = plt.get_cmap(theme.SHARE_COLOURMAP)(np.linspace(0.85, 0, tipping["rounds"].nunique()))
for axes, (name, part) in zip(row, tipping.groupby("composition", sort=False), strict=True):
    axes.axhline(0.5, color=theme.GREY, linewidth=0.8, linestyle=":")
    for (rounds, line), colour in zip(part.groupby("rounds"), colours, strict=True):
        look = {"color": colour, "markersize": 3, "label": f"{rounds} rounds"}
        axes.plot(line["free_riders"], line["collapsed"], "o-", **look)
    axes.set(title=name.replace(", ", ",\n", 1), xlabel="Free riders added", ylim=(-0.03, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
row[0].set_ylabel("Groups that collapse")
row[0].yaxis.set_major_formatter(PercentFormatter(1))
collapsed = tipping.set_index(["composition", "rounds", "free_riders"])["collapsed"].to_dict()
plain, helped, large, _ = compositions
chapter.figure(
    with_legend_below(row),
    "tipping",
    caption=f"In ten rounds, one free rider takes the share of HIQL's groups of four that collapse "
    f"from {collapsed[plain, 10, 0]:.0%} to {collapsed[plain, 10, 1]:.0%}. Collapse means giving "
    f"under {COLLAPSE:.0%} of the endowment. Each point is {simulated_groups:,} groups, so its "
    f"standard error is at most {50 / simulated_groups**0.5:.1f} percentage points.",
    alt="Four charts of the part of groups that collapse against the number of free riders.",
    simulated=True,
)

# %% tags=["remove-input"]
points = tipping_points(tipping)
chapter.table(
    points.add_suffix(" rounds").rename_axis("Group"),
    "tipping",
    caption="The fewest free riders with whom most groups collapse. Zero means that they collapse "
    "unaided, and a dash that no number is enough. Where a point in the figure lies near one half, "
    "the count can be out by one.",
    formats=".0f",
    simulated=True,
)
chapter.say(f"""
    Take HIQL's groups of four with one free rider. In five rounds {collapsed[plain, 5, 1]:.0%} of
    them collapse, in ten {collapsed[plain, 10, 1]:.0%} and in thirty {collapsed[plain, 30, 1]:.0%}.
    Back at ten rounds, the figure is {collapsed[helped, 10, 1]:.0%} if another member is a
    committed contributor, and {collapsed[large, 10, 1]:.0%} in a group of eight.
    These models see only the others' mean, so
    the size of a group matters only through the weight of one member in it.
""")

# %% [markdown]
# ## A planner
#
# The models know nothing of fines or rewards, so a planner cannot use those. They do say how people
# respond to what their group mates gave, and so they can speak to two levers: who is grouped with
# whom, and where a few committed contributors sit.
#
# The planner runs a *matching pool* of many groups, and every few rounds it has a turn, in which it
# picks a rule. A rule puts people in order, say by their last gift, and seats like with like. It
# also says whether the committed contributors, one to a group, join the lowest, the middling or the
# highest people in that order. We compare two planners who learn which rule to pick.
#
# - A **type-blind** planner sees a summary of past contributions. It may keep the groups, draw
#   lots, or sort by the last gift or by the mean gift so far.
# - An **intention-aware** planner also sees how likely HIQL finds each intention, given the play so
#   far. It may also sort by *promise*: how much someone is expected to give, plus how much more
#   they would give among generous mates than among stingy ones, each in standard deviations. This
#   seats the givers with those who will follow them.
#
# Neither sees anybody's true intention. The problem is a Gymnasium environment, `Planning` in this
# notebook, and both planners learn by trial and error, with the deep Q-network {cite:p}`mnih2015`
# that Part IV explains. Their reward is *welfare*: mean earnings a round, in endowments, the
# committed contributors' included.


# %% tags=["remove-input"]
@dataclass(frozen=True)
class Pool:
    """`people` from a model play beside a few `committed` contributors, who always give all.

    Round 1 is played in random groups. The planner then has `turns` turns. In each it chooses a
    rule, which seats everyone afresh in each of `turn_rounds` rounds. Then it leaves, and the
    groups stay as they are until the game ends. No group has two committed contributors.
    """

    game: Game
    people: int = 400
    committed: int = 20
    turns: int = 3
    turn_rounds: int = 3

    def __post_init__(self) -> None:
        size = self.game.group_size
        if self.people < size or (self.people + self.committed) % size:
            raise ValueError(f"The people and the committed together must fill groups of {size}.")
        if not 0 <= self.committed * (size - 1) <= self.people:
            raise ValueError("There can be from no committed contributor up to one a group.")
        if min(self.turns, self.turn_rounds) < 1 or self.last_planned >= self.game.n_rounds:
            raise ValueError("The planner needs a turn, and must leave before the last round.")

    @property
    def last_planned(self) -> int:
        """The last round for which the planner seats people."""
        return 1 + self.turns * self.turn_rounds


# %% tags=["remove-input"]
class Rule(NamedTuple):
    """A way of seating: what people are sorted by, and whom the committed contributors join."""

    order: str
    committed_join: str

    def __str__(self) -> str:
        if self == KEEP:
            return "keep the groups"
        seating = f"seat the committed contributors with the {self.committed_join}"
        return f"sort by {self.order}, and {seating}"


KEEP = Rule("nothing", "the same")
SHUFFLE = Rule("chance", "middling")
RANKS = ("lowest", "middling", "highest")
SORTING_RULES = tuple(Rule("last gift", rank) for rank in RANKS)
BLIND_RULES = (KEEP, SHUFFLE, *SORTING_RULES, *(Rule("mean gift", rank) for rank in RANKS))
AWARE_RULES = (*BLIND_RULES, *(Rule("promise", rank) for rank in RANKS))


def seat(rule: Rule, scores: Mapping[str, Floats], pool: Pool, rng: np.random.Generator) -> Indices:
    """Each person's group, the committed last. Like sits with like, and lots settle ties."""
    size, lots = pool.game.group_size, rng.random(pool.people)
    order = np.lexsort((lots, lots if rule.order == "chance" else scores[rule.order]))
    n_joined = pool.committed * (size - 1)
    n_rest = pool.people - n_joined
    first_joined = {"lowest": 0, "middling": n_rest // size // 2 * size, "highest": n_rest}
    joined = first_joined[rule.committed_join] + np.arange(n_joined)
    groups = np.empty(pool.people + pool.committed, dtype=np.intp)
    groups[order[joined]] = np.arange(n_joined) // (size - 1)
    groups[np.delete(order, joined)] = pool.committed + np.arange(n_rest) // size
    groups[pool.people :] = np.arange(pool.committed)
    return groups


# %% tags=["remove-input"]
STINGY, GENEROUS = 0.2, 0.8


class PlannerInformation:
    """Past contributions and, given a `model`, the beliefs about intentions filtered from them.

    It never meets the agents, so it cannot read their true intentions.

    Attributes:
        scores: For each person, the numbers by which a rule may sort. With a model they include the
            "forecast" share, its "response" to generous rather than stingy group mates, and the
            "promise" that adds the two.
        forecast_errors: With a model, each round's mean share less what was forecast for it.
    """

    def __init__(self, pool: Pool, model: IntentionModel | None) -> None:
        self.rounds_seen = 0
        self.forecast_errors: list[float] = []
        self.scores = {"mean gift": np.zeros(pool.people)}
        self.observer = None
        if model is not None:
            self.observer = Observer(model, pool.people, pool.game)
            self.scores["forecast"] = self.observer.forecast() @ model.grid.values
            step = pool.game.choice_step / pool.game.endowment
            self.feasible = model.grid.reachable(np.array([step]))

    def update(self, own: Floats, others: Floats) -> None:
        self.rounds_seen += 1
        mean = self.scores["mean gift"]
        self.scores |= {"last gift": own, "mean gift": mean + (own - mean) / self.rounds_seen}
        if self.observer is None:
            return
        self.forecast_errors.append(float((own - self.scores["forecast"]).mean()))
        self.observer.observe(own, others)
        supposed = np.array(np.broadcast_arrays(others, STINGY, GENEROUS))
        forecast, low, high = self.forecasts_had_they_seen(supposed)
        response = high - low
        # A group gains about (its gifts) x (its responses), so both count towards a good seat.
        promise = forecast / (forecast.std() + 1e-9) + response / (response.std() + 1e-9)
        self.scores |= {"forecast": forecast, "response": response, "promise": promise}

    def forecasts_had_they_seen(self, others: Floats) -> Floats:
        """Each person's expected share, for each row of what their group mates might have given."""
        model, people = self.observer.model, np.tile(np.arange(others.shape[1]), len(others))
        view = replace(self.observer.view.take(people), others=others.ravel())
        switching, context = model.switching_at(view)
        beliefs = np.einsum("nj,njk->kn", self.observer.filtered[people], switching[context])
        gifts = model.grid.values @ policies_of(model, view, self.feasible)
        return (beliefs * gifts).sum(axis=0).reshape(others.shape)


# %% tags=["remove-input"]
class PlannedGame:
    """One game in a pool. With one seed, the players draw the same numbers under every policy."""

    def __init__(
        self, population: Population, pool: Pool, model: IntentionModel | None, seed: int
    ) -> None:
        players_rng, self.seating_rng = np.random.default_rng(seed).spawn(2)
        roles = np.repeat([0, 1], [pool.people, pool.committed])
        everyone = MixedPopulation([population, Committed(1.0)], roles)
        agents = everyone.agents(len(roles), players_rng)
        self.economy = Economy(agents, len(roles), pool.game, players_rng)
        self.pool, self.information = pool, PlannerInformation(pool, model)
        self.shares: list[Floats] = []
        self.earnings: list[Floats] = []
        self.rules: list[Rule] = []
        self.play_round(SHUFFLE)

    def play_round(self, rule: Rule) -> None:
        pool, scores = self.pool, self.information.scores
        groups = None if rule == KEEP else seat(rule, scores, pool, self.seating_rng)
        after = self.economy.step(groups)
        own, others = after.own[: pool.people], after.others[: pool.people]
        self.shares.append(own)
        self.earnings.append(pool.game.payoff(after.own, after.others))
        if len(self.shares) <= pool.last_planned:
            self.information.update(own, others)

    def take_turn(self, rule: Rule) -> None:
        """Play a turn's rounds under the rule. After the last turn, play on to the end."""
        self.rules.append(rule)
        for _ in range(self.pool.turn_rounds):
            self.play_round(rule)
        if len(self.rules) == self.pool.turns:
            while not self.economy.finished:
                self.play_round(KEEP)

    def outcomes(self) -> dict[str, float]:
        """How the pool fared. Earnings are in endowments a round, over the whole game.

        Only `welfare` counts the committed contributors, so that exploiting them gains nothing.
        """
        earned, people = np.mean(self.earnings, axis=0), self.pool.people
        poorest_tenth = np.sort(earned[:people])[: int(np.ceil(people / 10))]
        return {
            "welfare": float(earned.mean()),
            "worst_off": float(poorest_tenth.mean()),
            "afterwards": float(np.mean(self.shares[self.pool.last_planned :])),
        }


# %% tags=["remove-input"]
# About this much of a chance rise in the mean share is still there in later rounds.
CARRY_OVER = 0.5


class Planning(gymnasium.Env):
    """A planner chooses one of `rules` in each turn of a `Pool`, to raise total earnings.

    It sees the turn and a summary of past contributions. If `aware`, it also sees the mean beliefs
    about intentions that `model` filters from them, and has more rules, which sort by those
    beliefs. The players come from `population`, which need not be that model.

    The reward is the pool's mean earnings less those of giving half, summed over the turn's rounds;
    the last turn's includes the rounds after the planner leaves. `control_variate` subtracts the
    effect of the model's forecast errors. Where it is the players' own model these average zero
    under every policy, so only noise is lost. The last `info` holds the game's outcomes.
    """

    def __init__(
        self,
        population: Population,
        pool: Pool,
        model: IntentionModel | None = None,
        *,
        aware: bool = False,
        control_variate: bool = False,
        reward_scale: float = 1.0,
    ) -> None:
        if model is None and (aware or control_variate):
            raise ValueError("`aware` and `control_variate` need a model, such as `fit.model`.")
        self.population, self.pool, self.model = population, pool, model
        self.aware, self.control_variate, self.reward_scale = aware, control_variate, reward_scale
        self.rules = AWARE_RULES if aware else BLIND_RULES
        self.action_space = gymnasium.spaces.Discrete(len(self.rules))
        size = pool.turns + 4 + (len(model.start) if aware else 0)
        self.observation_space = gymnasium.spaces.Box(0, 1, (size,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict | None = None
    ) -> tuple[NDArray, dict]:
        super().reset(seed=seed)
        game_seed = int(self.np_random.integers(2**63))
        self.game = PlannedGame(self.population, self.pool, self.model, game_seed)
        return self.observe(), {}

    def step(self, action: int) -> tuple[NDArray, float, bool, bool, dict]:
        if not self.action_space.contains(action):
            raise ValueError(f"Actions run from 0 to {len(self.rules) - 1}; {action} is not one.")
        played = len(self.game.shares)
        self.game.take_turn(self.rules[action])
        gains = np.mean(self.game.earnings, axis=1) - self.pool.game.payoff(0.5, 0.5)
        if self.control_variate:
            errors = self.game.information.forecast_errors
            errors = np.pad(errors, (0, len(gains) - len(errors)))
            noise = errors + CARRY_OVER * (errors.cumsum() - errors)
            gains -= (self.pool.game.group_size * self.pool.game.mpcr - 1) * noise
        reward = self.reward_scale * float(gains[played:].sum())
        finished = self.game.economy.finished
        return self.observe(), reward, finished, False, self.game.outcomes() if finished else {}

    def action_masks(self) -> NDArray[np.bool_]:
        """Every rule is always allowed."""
        return np.ones(len(self.rules), dtype=bool)

    def observe(self) -> NDArray[np.float32]:
        information = self.game.information
        last, mean = information.scores["last gift"], information.scores["mean gift"]
        turn = np.arange(self.pool.turns) == len(self.game.rules)
        seen = [turn, [last.mean(), (last == 0).mean(), (last == 1).mean(), 2 * mean.std()]]
        if self.aware:
            seen.append(information.observer.beliefs.mean(axis=0))
        return np.concatenate(seen, dtype=np.float32).clip(0, 1)


# %% tags=["remove-input"]
@dataclass(frozen=True)
class FixedPlanner:
    """The same one of `BLIND_RULES` in every turn."""

    rule: Rule
    model: None = None

    def choose(self, observation: NDArray) -> int:
        return BLIND_RULES.index(self.rule)


@dataclass(frozen=True)
class LearnedPlanner:
    """The rule with the highest learned value. It is type-blind if it has no `model`."""

    action_values: Callable[[NDArray], NDArray]
    model: IntentionModel | None

    def choose(self, observation: NDArray) -> int:
        return int(self.action_values(observation[None]).argmax())


def learn_planner(
    fit: IntentionFit, pool: Pool, *, aware: bool, games: int, seed: int = 0
) -> LearnedPlanner:
    """Train the book's DQN for so many games among people drawn from `fit`."""
    # Imported on use, as torch is slow to load and a cached trial does not need it.
    from latent_intentions.peg.dqn import DQNSettings, train_dqn

    updates = games * pool.turns
    settings = DQNSettings(
        updates=updates,
        environments=1,
        hidden=(32,),
        batch=128,
        discount=1.0,
        explore_for=updates,
        final_epsilon=0.3,
        evaluate_every=updates,
    )
    # Rules differ by hundredths of an endowment, which an untrained network's noise would hide.
    make = partial(
        Planning, fit, pool, fit.model, aware=aware, control_variate=True, reward_scale=10.0
    )
    training = train_dqn(make, [{"seed": seed}], settings, seed=seed)
    return LearnedPlanner(training.network.values, fit.model if aware else None)


def run_planner(
    planner: FixedPlanner | LearnedPlanner, population: Population, pool: Pool, seeds: Sequence[int]
) -> pd.DataFrame:
    """A row a game: its `seed`, its outcomes, the `rules` chosen and the mean `path`."""
    planning = Planning(population, pool, planner.model, aware=planner.model is not None)
    rows = []
    for seed in seeds:
        observation, _ = planning.reset(seed=seed)
        for _ in range(pool.turns):
            observation, *_, outcomes = planning.step(planner.choose(observation))
        rules = [str(rule) for rule in planning.game.rules]
        path = np.mean(planning.game.shares, axis=1)
        rows.append({"seed": seed, **outcomes, "rules": rules, "path": path})
    return pd.DataFrame(rows)


# %% tags=["remove-input"]
pool = Pool(Game(n_rounds=15))
chapter.say(f"""
    The pool has {pool.people} fitted people and {pool.committed} committed contributors, in groups
    of {pool.game.group_size}. After a first round in random groups the planner has {pool.turns}
    turns of {pool.turn_rounds} rounds, and reseats people in every round. It then leaves, and the
    groups stay as they are until round {pool.game.n_rounds}. Welfare is 1 if nobody gives, and
    {pool.game.payoff(1, 1):.1f} if everybody gives everything.
""")
tailoring = Claim(
    key="tailored-policies",
    statement="Policies tailored to behavioural types lead to better outcomes",
    source="Hausladen et al.",
    theirs="a proposal; no figure given",
    measure="The intention-aware planner's welfare less the type-blind one's, among people from "
    "a model that neither was trained on",
    above=0,
    spec=".3f",
)

# %% [markdown]
# A planner can learn a model's quirks as easily as people's habits. So it trains among HIQL's
# people, and is **judged among C-Lasso's**, whom it still watches through HIQL. The mixture gives a
# second opinion. The benchmark is sorting by last gift, with the committed contributors wherever
# that does best in training. We repeat the whole trial several times. Each *refit* redraws the
# units with replacement, fits every model again, trains both planners afresh and plays new games,
# and the intervals allow for all of that.

# %% tags=["remove-input"]
NOTHING, RANDOM = "No intervention", "Random regrouping"
SORTING, BLIND, AWARE = "Sorting by last gift", "Learned, type-blind", "Learned, intention-aware"
PLANNERS = (NOTHING, RANDOM, SORTING, BLIND, AWARE)
POPULATIONS = (FORECASTER, CLASSO, MIXTURE)


def planner_trial(
    fitters: Mapping[str, Callable],
    panel: pd.DataFrame,
    pool: Pool,
    *,
    refits: int,
    training_games: int,
    games: int,
    seed: int,
) -> pd.DataFrame:
    """`run_planner`'s rows for each `refit`, `population` and `planner`.

    Each refit redraws the panel's units with replacement, fits every model again, trains both
    learners afresh among HIQL's people, and plays `games` new games among each model's.
    """
    if min(refits, training_games, games) < 1:
        raise ValueError("The trial needs at least one refit, training game and test game.")
    require("torch")  # before the tasks start, so that they can limit its threads

    def refit(rng: np.random.Generator) -> pd.DataFrame:
        redrawn = resample_units(panel, rng)
        populations = {name: fitters[name](redrawn) for name in POPULATIONS}
        fit = populations[FORECASTER]
        practice_seeds, test_seeds = rng.integers(2**31, size=(2, games)).tolist()
        best_sorting = max(
            map(FixedPlanner, SORTING_RULES),
            key=lambda planner: run_planner(planner, fit, pool, practice_seeds)["welfare"].mean(),
        )
        learn = partial(learn_planner, games=training_games, seed=int(rng.integers(2**31)))
        planners = {
            NOTHING: FixedPlanner(KEEP),
            RANDOM: FixedPlanner(SHUFFLE),
            SORTING: best_sorting,
            BLIND: learn(fit, pool, aware=False),
            AWARE: learn(fit, pool, aware=True),
        }
        played = {
            (population, planner): run_planner(
                planners[planner], populations[population], pool, test_seeds
            )
            for population, planner in product(populations, planners)
        }
        return pd.concat(played, names=["population", "planner"])

    parts = map_tasks(refit, np.random.default_rng(seed).spawn(refits), label="refits")
    return pd.concat(dict(enumerate(parts)), names=["refit"]).droplevel(-1).reset_index()


# %% tags=["remove-input"]
OUTCOMES = {
    "welfare": "Welfare",
    "worst_off": "Poorest tenth",
    "afterwards": "Share given afterwards",
}


def outcome_by_game(
    games: pd.DataFrame, planner: str, outcome: str = "welfare", *, over: str | None = None
) -> pd.Series:
    """A planner's outcome, or its lead `over` another, by `refit` and `seed`."""
    values = games.set_index(["planner", "refit", "seed"])[outcome]
    return values[planner] if over is None else values[planner] - values[over]


def mean_outcome(
    games: pd.DataFrame, planner: str, outcome: str = "welfare", *, over: str | None = None
) -> Estimate:
    """The mean of `outcome_by_game`, with an interval for one planner trained on one sample.

    Refits are bootstrap draws, so their spread is a standard error as it stands, and is not
    divided by their number. It holds the luck of the sample and of learning. The luck of the
    games is taken out of it, and counted only as the error of the mean.
    """
    by_refit = outcome_by_game(games, planner, outcome, over=over).groupby("refit")
    draws = by_refit.mean()
    mean = float(draws.mean())
    if len(draws) < 2:
        return Estimate.unbounded(mean)
    variance_from_games = (by_refit.sem() ** 2).fillna(0).mean()
    error = float(np.sqrt(max(draws.var() - variance_from_games, 0) + draws.var() / len(draws)))
    margin = critical_value(np.ones(len(draws))) * error
    return Estimate(mean, mean - margin, mean + margin, error)


def outcome_table(games: pd.DataFrame, *, over: str | None = None) -> pd.DataFrame:
    """`mean_outcome` for each planner (rows) and each of the `OUTCOMES`."""
    planners = [planner for planner in PLANNERS if planner != over]
    columns = {
        outcome: [mean_outcome(games, planner, outcome, over=over) for planner in planners]
        for outcome in OUTCOMES
    }
    return pd.DataFrame(columns, index=planners)


# %%
trial = chapter.cached(
    planner_trial,
    fitters,
    panel,
    pool,
    refits=planner_refits,
    training_games=planner_lessons,
    games=planner_games,
    seed=seed,
)
among = {name: trial[trial["population"] == name] for name in POPULATIONS}
leads = {name: mean_outcome(games, AWARE, over=SORTING) for name, games in among.items()}

# %% tags=["remove-input"]
PLANNER_COLOURS = dict(
    zip(PLANNERS, (theme.GREY, theme.PURPLE, theme.INK, theme.GREEN, theme.BLUE), strict=True)
)
TITLES = {FORECASTER: f"{FORECASTER} (trained on)", CLASSO: CLASSO, MIXTURE: MIXTURE}

row = row_of_axes(len(among))
for axes, (name, games) in zip(row, among.items(), strict=True):
    axes.axvspan(pool.last_planned + 0.5, pool.game.n_rounds, color=theme.GREY, alpha=0.12, lw=0)
    for planner, colour in PLANNER_COLOURS.items():
        path = np.mean(games.loc[games["planner"] == planner, "path"].tolist(), axis=0)
        axes.plot(np.arange(len(path)) + 1, path, color=colour, label=planner)
    theme.round_axis(axes).set_title(TITLES[name])
row[0].set_ylabel("Share given")
judged = among[CLASSO]
lasting = outcome_table(judged)["afterwards"].map(lambda share: share.value)
chapter.figure(
    with_legend_below(row),
    "planned",
    caption=f"Once the planner has left (shaded), C-Lasso's people give from {lasting.min():.2f} "
    f"to {lasting.max():.2f}, depending on who planned. Each panel has one model's people, over "
    f"{counted(planner_refits, 'refit')} of {counted(planner_games, 'game')}. The vertical axis "
    "does not start at zero.",
    alt="Mean contributions by round under five planners, in three simulated populations.",
    simulated=True,
)

# %% tags=["remove-input"]
for name, over, caption in (
    ("outcomes", None, "The five planners among C-Lasso's people, with 95% intervals."),
    ("leads", SORTING, "Each planner's lead over sorting by last gift, in the same games."),
):
    chapter.table(
        outcome_table(judged, over=over).rename(columns=OUTCOMES).rename_axis("Planner"),
        name,
        caption=f"{caption} The last two columns are the poorest tenth's earnings a round, and "
        "the share given once the planner has left.",
        formats=".3f",
        simulated=True,
    )

# %% tags=["remove-input"]
rules = judged.loc[judged["planner"] == AWARE, "rules"].explode().value_counts(normalize=True)
poorest, afterwards = (
    mean_outcome(judged, AWARE, outcome, over=SORTING) for outcome in ("worst_off", "afterwards")
)
sorting_gain, sorting_poorest = (
    mean_outcome(judged, SORTING, outcome, over=NOTHING) for outcome in ("welfare", "worst_off")
)
chapter.say(f"""
    Against no intervention, sorting by last gift changes welfare by
    {with_interval(sorting_gain, "+.3f")} and the earnings of the poorest tenth by
    {with_interval(sorting_poorest, "+.3f")}. On welfare, the intention-aware planner
    **{standing(leads[CLASSO])} sorting**: the difference is {with_interval(leads[CLASSO], "+.4f")}.
    For the poorest tenth it {standing(poorest)} sorting, and on what is given after it has left it
    {standing(afterwards)} sorting. Its commonest rule, in {rules.iloc[0]:.0%} of turns, is to
    {rules.index[0]}.
""")
by_refit = outcome_by_game(judged, AWARE, over=SORTING).groupby("refit").mean()
average_lead = clustered_mean(by_refit, by_refit.index)
chapter.say(f"""
    The interval for welfare is a demanding one. It is for a single planner, trained once on a
    single sample, so more refits do not shrink it to nothing. The planner is ahead in
    {(by_refit > 0).sum()} of the {len(by_refit)} refits, and the usual interval
    for their *average* is
    {with_interval(average_lead, "+.4f")}. That one takes our sample as given, and we do not judge
    by it.
""")
over_blind = mean_outcome(judged, AWARE, over=BLIND)
_ = chapter.claim(tailoring, over_blind, simulated=True)

# %% [markdown]
# ## Where it breaks
#
# **The verdict belongs to a model.** Here are the same planners among all three populations.

# %% tags=["remove-input"]
figure, row = plt.subplots(1, len(among), figsize=(theme.WIDTH, 2), sharex=True, sharey=True)
rivals = [planner for planner in PLANNERS if planner != SORTING]
for axes, (name, games) in zip(row, among.items(), strict=True):
    axes.axvline(0, color=theme.INK, linewidth=0.8)
    for place, planner in enumerate(rivals):
        lead = mean_outcome(games, planner, over=SORTING)
        axes.plot([lead.low, lead.high], [place, place], color=PLANNER_COLOURS[planner])
        axes.plot(lead.value, place, "o", color=PLANNER_COLOURS[planner])
    axes.set(title=TITLES[name], xlabel="Lead in welfare over sorting")
    axes.set_yticks(range(len(rivals)), rivals)
    axes.set_ylim(len(rivals) - 0.5, -0.5)
chapter.figure(
    figure,
    "leads",
    caption="The intention-aware planner's lead in welfare over sorting by last gift has an "
    f"interval above zero under {sum(lead.low > 0 for lead in leads.values())} of the {len(leads)} "
    "models. Bars are 95% intervals.",
    alt="Points with intervals for four planners, in three simulated populations.",
    simulated=True,
)
chapter.say(f"""
    Among the people it trained on, the intention-aware planner
    {describe_gap(leads[FORECASTER], "sorting", ".4f")}. Among the mixture's people it
    {describe_gap(leads[MIXTURE], "sorting", ".4f")}. The
    intervals allow for the sample and for luck, but not for the choice of model.
""")

# %% [markdown]
# **Simulated people do not know that they are being sorted.** Real people who learn that giving
# buys better company may give for that reason. No model here can show this, nor resentment at being
# moved. Each also treats last round's group mates as a guide to the next, whoever they are.
#
# **The planner has a short menu.** We drew up its rules by trying them among HIQL's people, and it
# learns from few games. Any finding is about these rules. Promise uses all of HIQL, habits
# included, so a lead for the aware planner is not a lead for intentions alone.
#
# **All three models come from the same data.** Changing the model guards against one model's
# quirks, and not against what they all miss.

# %% [markdown]
# ## Key ideas
#
# - Predicting the next round and generating a whole game are different tests. Run the second before
#   trusting a simulation.
# - The best check on a simulated policy is an experiment that applied it and was kept out of the
#   fit.
# - Earnings are linear in contributions, so regrouping raises welfare only by changing what people
#   give. It can move money to or from the worst-off even when it changes nothing else.
# - Judge a learned policy under a model that it was not trained on, and against a simple rule.

# %% [markdown]
# ## Exercises
#
# **1.** Take away the committed contributors. Among HIQL's people, does sorting by last gift beat
# drawing lots?

# %% tags=["solution"]
unaided, seeds = replace(pool, committed=0), range(20)
by_gift, by_lot = (
    chapter.cached(run_planner, FixedPlanner(rule), fit, unaided, seeds)["welfare"]
    for rule in (SORTING_RULES[0], SHUFFLE)
)
gap = clustered_mean(by_gift - by_lot, seeds)
chapter.say(f"""
    In this simulation, on welfare, sorting {describe_gap(gap, "drawing lots")}.
    This interval covers the luck of the games alone.
""")

# %% [markdown]
# **2.** How many free riders tip a group of conditional cooperators, who aim at a little less than
# the others gave? Guess first: does the answer depend on the length of the game?

# %% tags=["solution"]
matching = {"Conditional cooperators": Composition(planted_population(["conditional cooperator"]))}
chapter.table(
    tipping_points(tipping_study(matching, (3, 5, 10, 30), groups=200, seed=seed))
    .add_suffix(" rounds")
    .rename_axis("Group"),
    "matchers",
    caption="The fewest free riders with whom most groups collapse. Every shortfall is copied, so "
    "time does the work of numbers.",
    formats=".0f",
    simulated=True,
)

# %% tags=["remove-cell"]
chapter.record(
    path_rmse_true_population=right.value,
    path_rmse_impostor=wrong.value,
    path_rmse=error.value,
    path_rmse_every_round_alike=unweighted.value,
    path_rmse_worst_study=by_study.max(),
    collapsed_with_no_free_rider=collapsed[plain, 10, 0],
    collapsed_with_three_free_riders=collapsed[plain, 10, 3],
    welfare_over_sorting=leads[CLASSO].value,
    welfare_over_sorting_low=leads[CLASSO].low,
    welfare_over_sorting_high=leads[CLASSO].high,
    welfare_over_sorting_average_low=average_lead.low,
    welfare_over_blind=over_blind.value,
)
caveat = ", and by more in games of some lengths" if len(far_off) else ""
chapter.finish(f"""
    Simulated groups miss a round's mean gift by about {error.value:.0%} of the endowment{caveat}.
    In simulation, sorting people by the forecaster's intentions {standing(leads[CLASSO])} sorting
    them by their last gift.
""")
