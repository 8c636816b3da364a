# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Strategy-method types
#
# Why infer what people want, when we could ask? In the *strategy method* each person fills in a
# table: for every amount that the others might give on average, what will you give? One member's
# table is then used to settle the payments, so there is reason to mean it. Do the types in these
# tables show in repeated play, and can any method in this book find them from play alone?

# %% tags=["parameters"]
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 400  # people in each simulation with a known truth
recovery_refits = 40  # resamples of units behind the interval of each recovery score
max_types = 5  # the largest number of Bayesian types tried
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import math
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import latent_intentions as li
from latent_intentions.baselines.strategy_tables import (
    CONDITIONAL,
    FREE_RIDER,
    HUMP,
    OTHER,
    TABLE_TYPES,
    UNCONDITIONAL,
    classify_tables,
    cluster_tables,
)
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.drawing.baselines import panel_row, plot_intervals
from latent_intentions.drawing.colours import model_colour, type_colour
from latent_intentions.panel.history import history_of
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.panel.studies.study import TABLE_COLUMNS
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import CANNOT_TELL, Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, with_interval
from latent_intentions.stats.bootstrap import resample_weights
from latent_intentions.stats.clustered import clustered_mean, clustered_share
from latent_intentions.stats.cross_validation import out_of_fold
from latent_intentions.stats.estimate import Estimate, critical_value
from latent_intentions.stats.folds import Fold, split_units

chapter = Chapter("strategy_types", output)
corpus = load_corpus(chapter, studies=studies, participants=participants, seed=seed)
panel = corpus.panel

# %% [markdown]
# ## Two sets of rules, and one without rules
#
# A table has 21 entries, one for each twentieth of the endowment that the others might give. Call
# it *rising* if it never falls and is not constant. Few tables are that tidy, so two published
# schemes also accept a table that correlates well enough with the others' mean. In each scheme, a
# table takes the first type whose rule it meets, from top to bottom.
#
# | Type | {cite:t}`fischbacher2001` | {cite:t}`thoeni2018` |
# | --- | --- | --- |
# | Free rider | All zero | All zero |
# | Unconditional | Counted as other | Constant, above zero |
# | Conditional | Rising, or rank correlation > 0 (p < 0.01) | Rising, or correlation ≥ 0.5 |
# | Hump-shaped | Passes that test up to a peak, and its mirror image after it | Likewise |
# | Other | The rest | The rest |
#
# The conditional and unconditional types are both called *cooperators*. This table is our reading
# of the two schemes: the exact test for a hump, and trying it after the test for a conditional
# cooperator, are our choices.
#
# {cite:t}`fallucchi2019` let the tables sort themselves, and find four types that cover about 90%
# of people. The *Manhattan distance* between two tables is the sum of the gaps between their
# entries. Hierarchical clustering starts with each table alone, and merges the nearest sets again
# and again. We stop when four are left, and judge nearness by Ward's rule {cite:p}`ward1963`, which
# was made for Euclidean distances and is a heuristic here.
#
# ## A known truth
#
# We simulate equal numbers of the five types. The conditional and hump-shaped tables have small
# slips in them, and the "other" tables are pure noise.


# %% tags=["remove-input"]
def simulate_tables(types: pd.Series, noise: float = 0.05, seed: int = 0) -> pd.DataFrame:
    """A table of shares for each of the four named `types`. Any other type answers at random."""
    rng = np.random.default_rng(seed)
    others, kind = np.linspace(0, 1, len(TABLE_COLUMNS)), types.to_numpy(dtype=str)[:, None]
    height = rng.uniform(0.6, 1, (len(types), 1))
    slips = noise * rng.standard_normal((len(types), len(others)))
    shapes = {
        FREE_RIDER: np.zeros(1),
        UNCONDITIONAL: height,
        CONDITIONAL: height * others + slips,
        HUMP: height * (1 - np.abs(2 * others - 1)) + slips,
    }
    replies = np.select(
        [kind == name for name in shapes], [*shapes.values()], rng.random(slips.shape)
    )
    return pd.DataFrame(np.rint(20 * replies.clip(0, 1)) / 20, types.index, TABLE_COLUMNS)


# %%
truth = pd.Series(np.resize(TABLE_TYPES, planted_people), name="Planted type")
planted = simulate_tables(truth, seed=seed)
found = classify_tables(planted, "thoeni_volk")


# %% tags=["remove-input"]
def short_name(kind: str) -> str:
    return kind.removesuffix(" cooperator").capitalize()


chapter.table(
    pd.crosstab(truth, found).rename(index=str.capitalize, columns=short_name),
    "planted",
    caption="Planted types (rows) and those that Thöni and Volk's rules find (columns).",
    simulated=True,
)
chapter.say(f"""
    The rules return {(found == truth).mean():.1%} of the planted types. Of the tables that are pure
    noise, they give a name to {(found[truth == "other"] != "other").mean():.0%}.
""")

# %% [markdown]
# ## The types in the tables

# %% tags=["remove-input"]
tables = li.load_strategy_tables(corpus.folder) if corpus.kind == "studies" else pd.DataFrame()
simulated = tables.empty
if simulated:
    if corpus.kind == "studies":  # those present have no tables, so the play is simulated too
        panel = li.simulate_panel(400, seed)
    true_types = panel.groupby("participant")["true_type"].first()
    tables = simulate_tables(true_types.replace({"cooperator": UNCONDITIONAL}), seed=seed)
tables = tables[tables.index.isin(panel["participant"])]
units = panel.groupby("participant")["unit"].first().loc[tables.index]

# %%
types = classify_tables(tables, "fischbacher")
refined = classify_tables(tables, "thoeni_volk")
clusters = cluster_tables(tables, k=4)

# %% tags=["remove-input"]
if simulated:
    chapter.say(f"""
        **This build has no real strategy tables, so the {len(tables):,} below are simulated**, as
        is their owners' play. Planted free riders, conditional cooperators and cooperators fill
        in a table to match, and the rest answer at random. So tables and play agree by
        construction, and the shares of the types are our own choice.
    """)
else:
    sizes = tables["study"].value_counts().sort_index()
    chapter.say(f"""
        We have both a table and play in the standard game for {len(tables):,} people:
        {listed(f"{size} from {study_name(study)}" for study, size in sizes.items())}.
    """)


# %% tags=["remove-input"]
def plot_tables(tables: pd.DataFrame, labels: pd.Series, most_lines: int = 40) -> Figure:
    """The mean table of each type, from the lowest to the highest, over some of its members'."""
    by_type = tables[TABLE_COLUMNS].astype(float).groupby(labels)
    names = by_type.mean().mean(axis=1).sort_values().index
    figure, others = panel_row(len(names), 2.4), np.linspace(0, 1, len(TABLE_COLUMNS))
    for axes, name in zip(figure.axes, names, strict=True):
        replies = by_type.get_group(name).to_numpy()
        some = replies[:: math.ceil(len(replies) / most_lines)]
        colour = type_colour(name) if name in (CONDITIONAL, FREE_RIDER) else theme.INK
        axes.plot(others, some.T, color=theme.GREY, alpha=0.3, linewidth=0.6)
        axes.plot(others, replies.mean(axis=0), color=colour, linewidth=2)
        axes.set_title(f"{short_name(name)}\n{counted(len(replies), 'person', 'people')}")
        axes.set_xlabel("Others' share")
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    theme.share_axis(figure.axes[0], "Own share")
    return figure


chapter.figure(
    plot_tables(tables, refined),
    "tables",
    caption=f"Thöni and Volk's rules sort the {len(tables):,} tables by their shape. The thick "
    "line is a type's mean table, and the faint lines are some of its members' tables.",
    alt="One small chart a type, of own contribution against the others' mean contribution.",
    simulated=simulated,
)

# %% tags=["remove-input"]
META_ANALYTIC_SHARES = {CONDITIONAL: 0.613, FREE_RIDER: 0.192, HUMP: 0.104}

shares = pd.DataFrame(
    {
        scheme: {kind: clustered_share(labels == kind, units) for kind in TABLE_TYPES}
        for scheme, labels in {"Fischbacher et al.": types, "Thöni and Volk": refined}.items()
    }
)
shares.loc["unconditional cooperator", "Fischbacher et al."] = None
shares["Meta-analysis"] = pd.Series(META_ANALYTIC_SHARES)
chapter.table(
    shares.rename(index=str.capitalize).rename_axis("Type"),
    "shares",
    caption="The share of each type under the two schemes, beside Thöni and Volk's meta-analysis "
    "as Hausladen et al. quote it in a talk.",
    formats=".1%",
    simulated=simulated,
)


# %% tags=["remove-input"]
def describe_shares(shares: pd.Series) -> str:
    """Whether the interval of each of the two main types holds the meta-analytic share."""
    parts = []
    for kind in (CONDITIONAL, FREE_RIDER):
        theirs, ours = META_ANALYTIC_SHARES[kind], shares[kind]
        if theirs < ours.low:
            side = "below"
        elif theirs > ours.high:
            side = "above"
        else:
            side = "inside"
        parts.append(f"{theirs:.1%} of {kind}s, which lies {side} our interval")
    return f"Under Thöni and Volk's rules, the meta-analysis has {parts[0]}, and {parts[1]}."


def authors_agreement(tables: pd.DataFrame, types: pd.Series) -> pd.DataFrame:
    """For each study, how many of `types` equal its authors', in the types that both use."""
    rows = {}
    for study, theirs in tables["authors_type"].groupby(tables["study"]):
        ours = types.loc[theirs.index]
        shared = set(ours) & set(theirs)
        same = ours.where(ours.isin(shared), OTHER) == theirs.where(theirs.isin(shared), OTHER)
        rows[study] = {"People": len(same), "Same label": int(same.sum())}
    return pd.DataFrame.from_dict(rows, orient="index")


if not simulated:
    chapter.say(describe_shares(shares["Thöni and Volk"]))
    agreement = authors_agreement(tables, types)
    chapter.table(
        agreement.rename(index=study_name).rename_axis("Study"),
        "authors",
        caption="Our labels by Fischbacher et al.'s rules, against those in each study's own file. "
        "A type that one side does not use counts as other.",
    )
    chapter.record(
        **{f"labels_matched_{study}": count for study, count in agreement["Same label"].items()}
    )

# %% [markdown]
# The rules look at a table's shape. Manhattan distance looks at its height as well, so the two
# need not draw the same lines.

# %% tags=["remove-input"]
cluster_names = clusters.map(lambda cluster: f"Cluster {cluster + 1}")
chapter.figure(
    plot_tables(tables, cluster_names),
    "clusters",
    caption="Manhattan clusters sort the same tables by height as well as by shape. They are "
    "numbered by how much they give.",
    alt="One small chart a cluster, of own contribution against the others' mean contribution.",
    simulated=simulated,
)
chapter.table(
    pd.crosstab(refined.str.capitalize().rename("Type"), cluster_names),
    "crossed",
    caption="People by Thöni and Volk's type (rows) and by Manhattan cluster (columns).",
    simulated=simulated,
)

# %% [markdown]
# ## Do table types show in play?
#
# The table types are labels from outside: no model in this book is fitted to them. From here on we
# use Fischbacher et al.'s. We learn to tell them from play on some independent units, then guess
# the types of the people in the other units. The score is *balanced accuracy*: the share of each
# type who are recognised, averaged over the types. On this score, calling everybody a conditional
# cooperator does no better than tossing a coin.
#
# We first test the agreement without any typology of play. A logistic regression sees three
# summaries of a person's play: their first share, their mean share, and their mean gap to what the
# others had just given. With two types guessing scores 50%, and we take "often" to mean over 60%.

# %% tags=["remove-input"]
agree = Claim(
    key="tables_agree_with_play",
    statement="Strategy-table types often agree with how people play",
    source="Hausladen et al.",
    theirs="often; no figure given",
    measure="The balanced accuracy with which play tells the tables' conditional cooperators from "
    "their free riders, on held-out units",
    above=0.6,
    spec=".1%",
)


# %% tags=["remove-input"]
def held_out_accuracy(
    x: np.ndarray, y: np.ndarray, folds: list[Fold], weights: np.ndarray
) -> float:
    """The balanced accuracy of a logistic regression, with person i counted `weights[i]` times."""

    def guessed_right(fold: Fold) -> np.ndarray:
        training = fold.train & (weights > 0)
        totals = np.bincount(y[training], weights[training])
        if np.count_nonzero(totals) < 2:
            return np.zeros(fold.test.sum(), dtype=bool)
        balanced = weights[training] * totals.mean() / totals[y[training]]
        model = LogisticRegression(max_iter=1000).fit(x[training], y[training], balanced)
        return model.predict(x[fold.test]) == y[fold.test]

    right = out_of_fold(guessed_right, folds)
    recognised = np.bincount(y, np.where(right, weights, 0))
    with np.errstate(invalid="ignore"):  # a resample may lack a type, and then has no score
        return float(np.mean(recognised / np.bincount(y, weights)))


def balanced_recovery(
    description: pd.Series | pd.DataFrame,
    labels: pd.Series,
    units: pd.Series,
    *,
    refits: int = 60,
    n_folds: int = 5,
    seed: int = 0,
) -> Estimate:
    """The share of each label's people who are recognised from `description`, averaged over labels.

    All three are indexed by participant. A Series describes people by a type, and a DataFrame by
    numbers. A logistic regression learns the labels on other units, so a finer description gains
    nothing by being finer. Guessing scores one over the number of labels.

    The regression is learnt afresh on each of `refits` resamples of units. Resampling its guesses
    alone would give too narrow an interval, because each fold trains the others.
    """
    labels = labels[labels.index.isin(description.dropna().index)]
    units, description = units.loc[labels.index], description.loc[labels.index]
    if labels.nunique() < 2 or units.groupby(labels).nunique().min() < n_folds:
        return Estimate.unbounded(np.nan)
    if isinstance(description, pd.Series):
        description = pd.get_dummies(description)
    x, y = scale(description.to_numpy(dtype=float)), pd.factorize(labels, sort=True)[0]
    score = partial(held_out_accuracy, x, y, split_units(units.to_frame("unit"), n_folds, seed))
    value = score(np.ones(len(y)))
    draws = map_tasks(score, resample_weights(units, refits, seed), label="recovery")
    error = float(pd.Series(draws).std())
    margin = error * critical_value(units.value_counts().to_numpy())
    return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0), error)


# %% tags=["remove-input"]
def summarise_play(panel: pd.DataFrame) -> pd.DataFrame:
    """Each participant's first share, mean share, and mean gap to the others' last share."""
    history = history_of(panel)
    gaps = history.column("share") - history.others
    people = history.panel.assign(gap=gaps).groupby("participant")
    return people["share"].agg(["first", "mean"]).assign(gap=people["gap"].mean())


# %%
two_types = types[types.isin(["conditional cooperator", "free rider"])]
summaries = summarise_play(panel)
from_play = chapter.cached(
    balanced_recovery, summaries, two_types, units, refits=10 * recovery_refits, seed=seed
)

# %% tags=["remove-input"]
verdict = chapter.claim(agree, from_play, simulated=simulated)
if from_play.low > 0.5:
    related = "The whole interval lies above guessing, so tables and play are related."
    if verdict == CANNOT_TELL:
        related += " What stays open is whether they agree *often*."
    chapter.say(related)


# %% tags=["remove-input"]
def play_by_type(rows: pd.DataFrame) -> pd.DataFrame:
    """Mean shares for each value of the panel's `type` column."""
    table = {}
    for kind, play in rows.groupby("type"):
        stages = {
            "First round": play[play["round"] == 1],
            "All rounds": play,
            "Last round": play[play["round"] == play["n_rounds"]],
        }
        means = {
            name: clustered_mean(part["share"], part["unit"]).clipped(0, 1)
            for name, part in stages.items()
        }
        table[str(kind).capitalize()] = {"People": play["participant"].nunique(), **means}
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("Table type")


rows = panel.assign(type=panel["participant"].map(types)).dropna(subset="type")
chapter.table(
    play_by_type(rows),
    "play",
    caption="The mean share of the endowment that each table type gives in the repeated game.",
    formats=".0%",
    simulated=simulated,
)

# %% [markdown]
# ## Which method recovers them?
#
# Each method of this book is fitted to the play of the whole corpus, with no sight of the tables,
# and describes each person by a type. The next three chapters explain the finite mixture, Bayesian
# types and C-Lasso. HIQL describes a person by their share of rounds in each motive. We also apply
# Manhattan clustering to play; it needs series of one length, so it takes each study apart.
#
# The same held-out regression then tries to turn each description into the table type. Two
# references frame the results: the three summaries above, and knowing only which study a person
# took part in. A description with nothing in it can score a little below guessing, since the
# regression learns only noise from it. These tables were seen while HIQL's motives were outlined,
# which may flatter it. The chapter on intentions repeats the test on people whose tables were not.


# %% tags=["remove-input"]
SUMMARIES, STUDY_ALONE = "Three summaries of play", "The study alone"


def manhattan_clusters(panel: pd.DataFrame) -> pd.Series:
    """Four clusters of the complete series of play in each study."""
    labels = []
    for study, play in panel.groupby("study"):
        series = play.pivot(index="participant", columns="round", values=["share", "others_share"])
        series = series.dropna()
        labels.append(f"{study}/" + cluster_tables(series, min(4, len(series))).astype(str))
    return pd.concat(labels)


# These fits are the other chapters' own, so the cache shares them.
intentions = chapter.cached(li.fit_intentions, panel)
typology = chapter.cached(li.cluster_players, panel, seed=seed)
six = chapter.cached(authors_clusters, panel, seed=seed)
bayesian = chapter.cached(li.fit_bayesian_types, panel, max_types=max_types, seed=seed)

descriptions = {f"DTW ({counted(typology.k, 'type')})": typology.labels}
if six is not None:
    descriptions["DTW (the authors' 6)"] = six.labels
descriptions |= {
    "Manhattan clusters": manhattan_clusters(panel[panel["participant"].isin(tables.index)]),
    "HIQL": intentions.people[list(intentions.model.motives)],
    "Finite mixture": chapter.cached(li.fit_mixture, panel, seed=seed).labels,
    "Bayesian types": bayesian.labels,
    "C-Lasso": chapter.cached(li.fit_classo, panel, seed=seed).labels,
    SUMMARIES: summaries,
    STUDY_ALONE: panel.groupby("participant")["study"].first(),
}

# %% tags=["remove-input"]
tasks = {
    "Conditional or free rider": two_types,
    "Conditional, free rider or neither": two_types.reindex(types.index, fill_value="neither"),
}
scores = {task: pd.Series(dtype=object) for task in tasks}
for task, labels in tasks.items():
    for name, description in descriptions.items():
        scores[task][name] = chapter.cached(
            balanced_recovery, description, labels, units, refits=recovery_refits, seed=seed
        )
two_way = scores["Conditional or free rider"]
two_way[SUMMARIES] = from_play
methods = two_way.drop([SUMMARIES, STUDY_ALONE])
clear = methods.map(lambda estimate: estimate.low > 0.5)


# %% tags=["remove-input"]
def plot_recovery(scores: dict[str, pd.Series], chance: dict[str, float]) -> Figure:
    """For each task, every method's `Estimate` of balanced accuracy, with guessing dashed."""
    figure = panel_row(len(scores), 1.1 + 0.27 * max(map(len, scores.values())))
    for axes, (task, estimates) in zip(figure.axes, scores.items(), strict=True):
        models = ["DTW types" if name.startswith("DTW") else name for name in estimates.index]
        table = pd.DataFrame(estimates.tolist(), estimates.index).rename(
            columns={"value": "estimate"}
        )
        plot_intervals(table, [model_colour(model) for model in models], axes)
        axes.axvline(chance[task], color=theme.GREY, linestyle="--", linewidth=1)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set(title=task, xlabel="Balanced accuracy", xlim=(0.15, 1.02))
    return figure


chapter.figure(
    plot_recovery(scores, {task: 1 / labels.nunique() for task, labels in tasks.items()}),
    "recovery",
    caption=f"Of {len(clear)} methods, {clear.sum()} clearly beat guessing (dashed) at telling "
    f"conditional cooperators from free riders (left, {len(two_types):,} people). The right panel "
    f"adds everybody else as a third type ({len(types):,} people). Bars are 95% intervals.",
    alt="Dot charts of each method's balanced accuracy in recovering the strategy-table types.",
    simulated=simulated,
)


# %% tags=["remove-input"]
def describe_recovery(methods: pd.Series, clear: pd.Series, from_play: Estimate) -> str:
    """Which methods tell two types apart better than guessing, and how the best compares."""
    values = methods.map(lambda estimate: estimate.value)
    if values.isna().all():
        return "There are too few people of each type to compare the methods."
    best = values.idxmax()
    if clear.all():
        which = "every method"
    elif clear.any():
        which = f"every method but {listed(clear.index[~clear])}"
    else:
        which = "no method"
    text = (
        f"On the left, the whole interval lies above guessing for {which}. The highest score "
        f"among the methods is {with_interval(methods[best], '.1%')}, for *{best}*, and the "
        f"three summaries score {with_interval(from_play, '.1%')}."
    )
    if close := sum(estimate.high >= values[best] for estimate in methods.drop(best)):
        within = counted(close, "other method's interval", "other methods' intervals")
        text += f" That highest score lies within {within}, so do not read much into the order."
    return text


chapter.say(describe_recovery(methods, clear, from_play))

# %% [markdown]
# ## Where it breaks
#
# **A table answers a one-shot question.** In a repeated game, a free rider may give in order to
# keep the others giving. **And play shows only part of a table.** A conditional cooperator whose
# group gives nothing gives nothing too. So no method should be expected to recover every label.

# %% tags=["remove-input"]
gave = rows.groupby(["type", "participant"])["share"].max() > 0
lean = rows[rows.groupby("participant")["others_share"].shift() <= 0.1]
lean = lean[lean["type"] == "conditional cooperator"]
if "free rider" in gave.index and not lean.empty:
    chapter.say(f"""
        Of the people whose table is all zeros, {gave["free rider"].mean():.0%} give something in
        the repeated game. After a round in which the others gave a tenth or less, conditional
        cooperators give nothing
        {with_interval(clustered_share(lean["share"] == 0, lean["unit"]), ".0%")} of the time.
    """)

# %% [markdown]
# ## Key ideas
#
# - A strategy table measures a preference directly, but only for a single round.
# - Rules sort tables by shape, and Manhattan clusters by height too.
# - Labels from outside the play are a test that no typology of play can be tuned to pass.
# - A typology that misses the table types need not be wrong. It may describe something else.
#
# ## Exercises
#
# **1.** Someone gives nothing unless the others give everything, and then gives one token. What
# type are they, and is the name deserved?

# %% tags=["solution"]
grudging = pd.DataFrame([[0] * 20 + [1]])
chapter.say(
    f"The table is rising, so the rules say *{classify_tables(grudging)[0]}*. The name is hardly "
    "deserved: the table is a single token from a free rider's, and Manhattan distance would put "
    "the two together."
)

# %% [markdown]
# **2.** Shuffle the table types among people, and try to recover them from play. What should the
# score be?

# %% tags=["solution"]
shuffled = two_types.sample(frac=1, random_state=seed).set_axis(two_types.index)
by_luck = chapter.cached(
    balanced_recovery, summaries, shuffled, units, refits=recovery_refits, seed=seed
)
chapter.say(f"It should be near 50%, and is {with_interval(by_luck, '.0%')}.")

# %% tags=["remove-cell"]
chapter.record(
    people=len(tables),
    share_conditional=(refined == "conditional cooperator").mean(),
    share_free_rider=(refined == "free rider").mean(),
    **{f"recovery.{name}": estimate.value for name, estimate in two_way.items()},
)
people = "simulated people" if simulated else "people"
chapter.finish(
    f"Among {people} who were asked beforehand, play tells those who said "
    "they would match the others from those who said they would give nothing with "
    f"{from_play.value:.0%} balanced accuracy, where guessing scores 50%."
    if np.isfinite(from_play.value)
    else "Too few people have strategy tables to compare them with play."
)
