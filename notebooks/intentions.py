# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Intentions in the public goods game
#
# Two people give nothing in round 6. One has never given anything. The other began generously, and
# has followed a stingy group all the way down. They did the same thing, and want different things.
# This chapter infers what people want in each round, and then asks whether the answer deserves its
# name.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 1000  # people with planted intentions
max_intentions = 6  # the largest number of intentions that the forecaster tries
rival_starts = 4  # random starts in each fit of a rival or variant of HIQL
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from dataclasses import replace
from functools import partial
from itertools import combinations
from textwrap import fill
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import rand_score

import latent_intentions as li
from latent_intentions.baselines.bayesian.fit import fit_best_mode
from latent_intentions.baselines.naive import NaiveFit, fit_last_choice
from latent_intentions.baselines.strategy_tables import CONDITIONAL, FREE_RIDER, classify_tables
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.drawing import theme
from latent_intentions.drawing.intentions import plot_mix, plot_person, stage_of_game
from latent_intentions.economy.engine import Game, play
from latent_intentions.evaluation.entrants import BLACK_BOXES, ENTRANTS
from latent_intentions.evaluation.forecasts import Forecasts
from latent_intentions.intentions.agents import IntentionAgents
from latent_intentions.intentions.features import FEATURES
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.fitting import NEGLIGIBLE, held_out_scores
from latent_intentions.intentions.history import Decisions, n_states
from latent_intentions.intentions.intervals import Intervals
from latent_intentions.intentions.linear import CUES, LinearModel
from latent_intentions.intentions.motives.fit import MotiveFit
from latent_intentions.intentions.motives.rewards import (
    MEANINGS,
    STYLE_FEATURES,
    WANT_FEATURES,
    WANTS,
)
from latent_intentions.intentions.planning import estimate_reactions
from latent_intentions.intentions.settings import DISCOUNT
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.comparison import describe_gap
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, number, plain, with_interval
from latent_intentions.stats.bootstrap import from_totals, interval_from_draws, resample_weights
from latent_intentions.stats.clustered import clustered_mean, clustered_ratio, clustered_share
from latent_intentions.stats.cross_validation import cross_validate, out_of_fold
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import Fold, reserved_units, split_units

chapter = Chapter("intentions", output)
corpus = load_corpus(
    chapter,
    data=data,
    endowment=endowment,
    columns=columns,
    where=where,
    studies=studies,
    participants=participants,
    seed=seed,
)
panel = corpus.panel
quick = {"n_starts": rival_starts, "seed": seed}

# %% [markdown]
# ## Three motives
#
# An *intention* is a reward function: it says what a person wants. Hierarchical inverse Q-learning,
# or HIQL {cite:p}`zhu2024`, lets people hold different intentions in different rounds, and
# {cite:t}`hausladen2026` brought it to this game. We give it three intentions whose meaning is
# fixed in advance, and call them *motives*.

# %% tags=["remove-input"]
chapter.say("\n".join(f"- **{name.capitalize()}** {wish}." for name, wish in MEANINGS.items()))

# %%
fit = chapter.cached(li.fit_intentions, panel)


# %% tags=["remove-input"]
def intervals_and_people(fit: MotiveFit) -> tuple[Intervals, pd.DataFrame]:
    return fit.intervals, fit.people


def typical_people(panel: pd.DataFrame, members: pd.Index) -> list[str]:
    """The members at the three quartiles of mean giving, so that nobody is picked by eye."""
    ranked = panel.groupby("participant")["share"].mean()[members].sort_values(kind="stable").index
    return list(dict.fromkeys(ranked[len(ranked) * np.array([3, 2, 1]) // 4]))


def plot_clusters(panel: pd.DataFrame, fit: IntentionFit, types: pd.Series) -> Figure:
    """A column a cluster: its mix of motives through the game, and three of its people."""
    type_of_row, stage = panel["participant"].map(types), stage_of_game(panel)
    order = panel["share"].groupby(type_of_row).mean().sort_values().index
    layout = {"sharey": "row", "height_ratios": [1.7, 1, 1, 1], "squeeze": False}
    figure, grid = plt.subplots(4, len(order), figsize=(theme.WIDTH, 6), **layout)
    for (top, *below), name in zip(grid.T, order, strict=True):
        inside, members = type_of_row == name, types.index[types == name]
        plot_mix(top, stage[inside], fit.posterior[inside], fit.names)
        top.set_title(f"{fill(name.capitalize(), 88 // len(order))}\nn = {len(members):,}", size=8)
        people = typical_people(panel, members)
        for axes, participant in zip(below, people, strict=False):
            rows = panel["participant"] == participant
            plot_person(axes, panel[rows], fit.posterior[rows], fit.names)
        for axes in below[len(people) :]:
            axes.set_visible(False)
    grid[0, 0].set_ylabel("Mix of motives")
    grid[2, 0].set_ylabel("Share given by single people")
    figure.legend(*grid[1, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.supxlabel("Round", size=9)
    return figure


clusters = chapter.cached(authors_clusters, panel, seed=seed)
if clusters is None:
    clusters = chapter.cached(li.cluster_players, panel, seed=seed)
first_round, last_round = (
    fit.posterior[panel["round"] == when].mean(axis=0) for when in (1, panel["n_rounds"])
)
chapter.figure(
    plot_clusters(panel, fit, clusters.types),
    "clusters",
    caption=f"Keep holds {first_round[0]:.0%} of people in the first round and "
    f"{last_round[0]:.0%} in the last. Top: the motives through the game, in each of "
    f"{counted(clusters.k, 'cluster')} of Part I. Below: the cluster's members at the quartiles of "
    "giving. The strip under a person's play shows the probability of each motive in each round.",
    alt="For each cluster, stacked areas of three motives through the game, above three people's "
    "contributions with a coloured strip of their motives.",
)
intervals, by_person = chapter.cached(intervals_and_people, fit)
shares = intervals.shares
chapter.table(
    pd.DataFrame(
        {
            "Decisions": shares,
            "Mean given": fit.profile["gives"].tolist(),
            "Response to the others": fit.profile["responds"].tolist(),
            "Lasts another round": np.diag(intervals.switching),
        },
        pd.Index(fit.model.motives, name="Motive"),
    ),
    "profile",
    caption="What each motive does. The response is the change in giving for each unit by which "
    "the others' last mean is raised.",
    formats={"Decisions": ".0%", "Lasts another round": ".0%"},
)
if fit.stop_reason != "converged":
    chapter.say("**The fit stopped at its iteration limit, and has not converged.**")
if fit.unlike_reference:
    chapter.say(f"**Read these motives with care**: {fit.unlike_reference}.")

# %% [markdown]
# ## The model
#
# In round $t$ a person sees a state $s_t$, which is the game so far, and takes an action $a_t$, one
# of five levels of contribution. We separate *what they want* from *how they decide*.
#
# What they want is their motive $z_t$. We never see it. It is a Markov chain: between rounds it may
# change, with chances that depend on what just happened. How they decide is their *style* $y$,
# which lasts the whole game: how exactly they follow their motive, how much they dislike changing
# their gift, and how readily they change motive. The reward has a part for each:
#
# $$
# r_{zy}(s, a) = \underbrace{c_y\, \theta_z \cdot \phi(s, a)}_{\text{wants}}
# + \underbrace{\eta_y \cdot \psi(s, a)}_{\text{habits}}.
# $$
#
# A person values an action by its reward and by where it leads. These values are worked out
# backwards from the last round, or with no last round for people who were not told the length:
#
# $$
# Q_t(s, a) = r(s, a) + \gamma\, \mathbb{E}\Bigl[\log \sum_{a'} e^{Q_{t+1}(s', a')}\Bigr].
# $$
#
# They then choose $a$ with a probability proportional to $e^{Q_t(s,a)}$ {cite:p}`ziebart2010`.
# Fitting finds the weights under which the recorded choices are likeliest. Two rules hold each name
# in place.
#
# 1. **The wants are anchored.** Each main weight in $\theta_z$ has a fixed sign and a least size.
#    A fit cannot turn *keep* into something else, or let it fade away.
# 2. **No habit takes sides.** No feature in $\psi$ favours keeping over giving, or remembers which
#    of the two someone has done. Only the motive can carry that. The one exception is the style
#    that chooses at random: it follows no motive, and its coin need not be fair.


# %% tags=["remove-input"]
def wants_table(fit: MotiveFit, intervals: Intervals) -> pd.DataFrame:
    """Each motive's weights, beside the bounds that anchor them."""
    rows = []
    for want in WANTS:
        side = {1: "above", -1: "below"}.get(want.sign)
        weight = intervals.rewards.loc[fit.model.motives.index(want.motive), want.feature]
        bound = want.sign * want.anchor
        limits = {1: (bound, np.inf), -1: (-np.inf, bound)}.get(want.sign, (-np.inf, np.inf))
        rows.append(
            {
                "Motive": want.motive,
                "Feature": want.feature,
                "Its value for a contribution": WANT_FEATURES[want.feature].meaning,
                "Anchor": side and f"{side} {number(bound, 'g')}",
                "Weight": weight.clipped(*limits),
            }
        )
    return pd.DataFrame(rows).fillna({"Anchor": "free"})


chapter.table(
    wants_table(fit, intervals),
    "wants",
    caption="What each motive wants, in log odds for each unit of the feature. A matcher's aim is "
    "the others' running mean, plus a small margin of their own.",
    formats=".1f",
    index=False,
)
chapter.say("""
    A weight that lies close to its anchor is held there by the anchor, and is no estimate: the data
    alone would make it weaker, and leave more of the work to habit.
""")
habits = "\n".join(f"- *{name}*: {feature.meaning}" for name, feature in STYLE_FEATURES.items())
chapter.say(f":::{{dropdown}} The features of a style\n{habits}\n:::")
aimless = clustered_share(by_person["aimless"], panel.groupby("participant")["unit"].first())
chapter.say(f"""
    Three styles are fitted. Three more are fixed, so that they mean the same in every lab: a
    *restless* one that goes back and forth between keep and give, and two *aimless* ones that want
    nothing, and choose at random or mostly repeat themselves. Without those two, noise would be
    read as a change of heart in every round. Here {with_interval(aimless, ".0%")} of people are
    aimless. Their rounds are counted under match.
""")

# %% [markdown]
# **What cannot be identified.** An economist would like separate weights on own earnings, on the
# group's earnings, on giving more than the others and on giving less, as in the inequity aversion
# of {cite:t}`fehr1999`. Only differences between actions affect a choice, so we centre each of
# those over the actions, and count how many are left.

# %%
own, others = np.meshgrid(FIVE_LEVELS.values, np.linspace(0, 1, 11))
wishes = np.array(
    [
        Game().payoff(own, others),
        Game().payoff((own + 3 * others) / 4, (own + 3 * others) / 4),
        np.maximum(own - others, 0),
        np.maximum(others - own, 0),
    ]
)
rank = np.linalg.matrix_rank((wishes - wishes.mean(axis=2, keepdims=True)).reshape(4, -1))

# %% tags=["remove-input"]
chapter.say(f"""
    Of the four, only {rank} vary independently.
    Own earnings, the group's earnings and the difference between the two
    kinds of inequity are all linear in the contribution. The weight on *giving* is their net
    effect, and no data from one game can split it into selfishness, altruism and guilt. Nor can
    choices tell strong wishes from little noise: doubling every weight is the same as halving the
    noise.
""")

# %% [markdown] tags=["not-own-data"]
# ## A known truth
#
# These simulated people do not come from our model. Each aims at nothing, at the others' last mean
# or at everything, and misses by normal noise. Some hold one aim throughout, some quit, and some
# go back and forth.

# %% tags=["not-own-data"]
planted = li.simulate_panel(planted_people, seed, lengths=[20])
recovered = chapter.cached(li.fit_intentions, planted)
found = np.take(recovered.model.motives, recovered.posterior.argmax(axis=1))

# %% tags=["remove-input", "not-own-data"]
right = clustered_share(found == planted["true_intention"], planted["unit"])
chapter.table(
    pd.crosstab(planted["true_intention"].rename("Planted aim"), found, normalize="index").reindex(
        index=list(MEANINGS), columns=list(MEANINGS), fill_value=0.0
    ),
    "planted",
    caption=f"The likeliest motive (columns) is the planted aim in {with_interval(right, '.1%')} "
    f"of the rounds of {planted_people:,} people.",
    formats=".1%",
    simulated=True,
)
chapter.record(planted_recovered=right.value)

# %% [markdown]
# ## Do the names hold?
#
# Real people have no planted aim, but some leave little doubt. Someone who never gives anything
# should mostly be *keep*, someone who always gives everything should mostly be *give*, and neither
# should keep changing label. We do not expect 100%: a person who gives nothing among others who
# give nothing may be matching them.


# %%
def meaning_checks(panel: pd.DataFrame, posterior: Floats) -> dict[str, Estimate]:
    """How the constant players are read. Intentions are in the order of what they give."""
    own = panel.groupby("participant")["share"]
    never, always = own.transform("max") == 0, own.transform("min") == 1
    label = pd.Series(posterior.argmax(axis=1), panel.index)[panel.sort_values("round").index]
    step = label.groupby(panel["participant"]).diff()[never | always].dropna()
    return {
        "never": clustered_mean(posterior[never, 0], panel["unit"][never]).clipped(0, 1),
        "always": clustered_mean(posterior[always, -1], panel["unit"][always]).clipped(0, 1),
        "changes": clustered_mean(step != 0, panel["unit"][step.index]).clipped(0, 1),
    }


checks = meaning_checks(panel, fit.posterior)

# %% tags=["remove-input"]
extremes = panel.groupby("participant")["share"].agg(["min", "max"])
chapter.table(
    pd.DataFrame(
        {
            "People": [(extremes["max"] == 0).sum(), (extremes["min"] == 1).sum()],
            "Probability of that motive": [checks["never"], checks["always"]],
        },
        pd.Index(["Nothing (keep)", "Everything (give)"], name="Always gives"),
    ),
    "constant",
    caption="People who make the same extreme choice in every round.",
)
if np.isfinite(checks["changes"].value):
    chapter.say(f"They change label in {with_interval(checks['changes'], '.1%')} of their steps.")
means = panel.groupby("participant")[["share", "others_share"]].mean()
for motive, words, against_the_group in (
    ("keep", "at most a tenth", (means["share"] <= 0.1) & (means["others_share"] >= 0.35)),
    ("give", "at least nine tenths", (means["share"] >= 0.9) & (means["others_share"] <= 0.65)),
):
    if against_the_group.any():
        mostly = by_person.loc[against_the_group, motive] > 0.5
        chapter.say(f"""
            Of the {counted(len(mostly), "person", "people")} who give {words} while their group is
            a quarter of the endowment or more from that, {mostly.sum()} mostly hold {motive}.
        """)
chapter.record(**{f"constant.{name}": check.value for name, check in checks.items()})

# %% [markdown]
# ## Does it predict?
#
# A story should say something about people whom it has not seen. The *log score*
# {cite:p}`gneiting2007` is the mean log-probability given to a decision, using earlier rounds only.
# Its unit is the nat: a gain of 0.01 makes each choice 1% likelier, on average. A blind guess among
# five levels scores $\log(1/5) = -1.61$. We score three folds of whole units, against four rivals.
#
# - **Own last choice** predicts a person's level from the one before.
# - **Published HIQL** is our reading of {cite:t}`hausladen2026`, whose details we do not all know.
#   The state is the level of the others' last mean, and each of two intentions has a free table of
#   rewards.
# - **Two motives** is their story in our form: cooperating against free riding, with no matching.
# - **Fixed motives** lets people differ, and never lets them change.

# %%
held_out = partial(chapter.cached, held_out_scores, panel, n_folds=3, seed=seed)
scores = pd.DataFrame(
    {
        "Own last choice": cross_validate(fit_last_choice, panel, n_folds=3, seed=seed),
        "Published HIQL": held_out(2, form="published", n_starts=rival_starts),
        "Two motives": held_out(2),
        "Fixed motives": held_out(switching="none"),
        "Three motives": held_out(),
    }
)

# %% tags=["remove-input"]
two_explain = Claim(
    "two_intentions",
    "Two competing intentions explain play",
    "Hausladen et al.",
    "no figure given",
    "Held-out gain of two tabular intentions, in our reading, over own last choice, in nats a "
    "decision",
    above=0,
    spec=".3f",
)
people_switch = Claim(
    "people_switch",
    "People switch between intentions",
    "Hausladen et al.",
    "no figure given",
    "Gain of motives that can change over fixed motives, in nats a decision, on held-out units "
    "(in the public studies, the reserved fifth)",
    above=NEGLIGIBLE,
    spec=".3f",
)
beyond_habit = replace(
    people_switch,
    key="people_switch_beyond_habit",
    statement="People switch between intentions, beyond what habit explains",
    measure="The same gain in the forecaster, which remembers how much each person gives",
)


def gain(model: str, rival: str) -> Estimate:
    return clustered_mean(scores[model] - scores[rival], panel["unit"])


chapter.table(
    pd.DataFrame(
        {
            "Log score": scores.mean(),
            "Gain over own last choice": {name: gain(name, "Own last choice") for name in scores},
        }
    ).rename_axis("Model"),
    "scores",
    caption=f"All {len(panel):,} decisions, each predicted by fits to other units.",
    formats=".3f",
)
if panel["unit"].nunique() < 2:
    chapter.say("""
        Everybody here is linked to everybody else, so there is no second group to hold out. The
        folds hold out people instead, which flatters every model a little and gives no intervals.
    """)
chapter.say(f"""
    In nats a decision, the model with three motives
    {describe_gap(gain("Three motives", "Two motives"), "the one with two")}, and
    {describe_gap(gain("Three motives", "Fixed motives"), "fixed motives")}. The published form is
    not told what a person did last, so own last choice is a hard rival for it.
""")
chapter.claim(two_explain, gain("Published HIQL", "Own last choice"))
if corpus.kind == "own":
    chapter.claim(people_switch, gain("Three motives", "Fixed motives"))
    chapter.say("""
        No habit in this model remembers whether a person keeps or gives, so any lasting change
        between the two counts in favour of switching. The next chapter asks whether people with
        nothing but a habit would look the same.
    """)
chapter.record(
    n_intentions=fit.k,
    held_out=scores["Three motives"].mean(),
    held_out_fixed_types=scores["Fixed motives"].mean(),
    held_out_last_choice=scores["Own last choice"].mean(),
)

# %% [markdown] tags=["not-own-data"]
# ## Meaning against prediction
#
# Why tie the model's hands? To see what the two rules cost, we drop both. The **forecaster** is
# HIQL with free weights on features that do remember how much a person gives. It chooses its number
# of intentions by held-out score, and they are named afterwards from what they do.
#
# Nobody can predict a coin toss, so a score needs a ceiling. Ours is the better of two black boxes
# that read each person's whole history: boosted trees and a recurrent network (GRU). *Completeness*
# {cite:p}`fudenberg2022` is the share of the way from own last choice to that ceiling.
#
# Our models were designed by looking at scores, which flatters those scores. So a fixed fifth of
# the units is reserved. Every model below is fitted to the other four fifths alone, and scored on
# that fifth. It is not quite untouched: the outline of the motives, though none of their details,
# was chosen among prototypes that were scored on it.

# %% tags=["not-own-data"]
reserved = reserved_units(panel)
if min(panel["unit"][reserved].nunique(), panel["unit"][~reserved].nunique()) < 2:
    reserved = split_units(panel, 3, seed)[0].test
design, test = panel[~reserved], panel[reserved]

refit = partial(chapter.cached, li.fit_intentions, design, reference=None)
forecaster = refit(form="features", max_intentions=max_intentions, seed=seed)
accounts = {
    "Two motives": refit(2),
    "Fixed motives": refit(switching="none"),
    "Three motives": refit(),
    "Forecaster, no switching": refit(forecaster.k, form="features", switching="none", **quick),
    "Forecaster": forecaster,
}


# %% tags=["remove-input", "not-own-data"]
def black_box_predictions(design: pd.DataFrame, test: pd.DataFrame, seed: int) -> dict[str, Floats]:
    return {name: ENTRANTS[name](design, seed=seed).predict(test) for name in BLACK_BOXES}


def try_out(model: IntentionFit, panel: pd.DataFrame, test: pd.DataFrame) -> tuple[Floats, dict]:
    return model.predict(test), meaning_checks(panel, model.decode(panel).posterior)


entrants, readings = {"Own last choice": fit_last_choice(design).predict(test)}, {}
for name, model in accounts.items():
    entrants[name], readings[name] = chapter.cached(try_out, model, panel, test)
entrants |= chapter.cached(black_box_predictions, design, test, seed)
final = Forecasts(test, entrants)
chapter.table(
    pd.DataFrame(
        {
            "Log score": final.scores.mean(),
            "Completeness": {name: final.completeness(name) for name in entrants},
            "Never gives: lowest intention": {n: r["never"].value for n, r in readings.items()},
            "Gives all: highest intention": {n: r["always"].value for n, r in readings.items()},
        },
        pd.Index(entrants, name="Model"),
    ),
    "completeness",
    caption=f"Left: prediction, on the {len(test):,} reserved decisions. Right: meaning, as the "
    "probability with which constant players hold the intention that gives least, or most.",
    formats={"Log score": ".3f"},
)
complete = final.completeness("Three motives")
main = forecaster.decode(panel).posterior
commonest = {
    words: forecaster.names[main[panel["participant"].isin(people)].sum(axis=0).argmax()]
    for words, people in {
        "never give": extremes.index[extremes["max"] == 0],
        "always give everything": extremes.index[extremes["min"] == 1],
    }.items()
    if len(people)
}
chapter.say(f"""
    The forecaster {describe_gap(final.gain("Forecaster", "Three motives"), "the motives")} nats a
    decision. It has {counted(forecaster.k, "intention")}:
    {listed(f"*{name}*" for name in forecaster.names)}.
    {" ".join(f"People who {who} mostly hold *{name}*." for who, name in commonest.items())}
""")
if len(commonest) == 2 and len(set(commonest.values())) == 1:
    chapter.say("**So the forecaster gives one intention to people who want opposite things.**")
chapter.record(
    completeness=complete.value,
    completeness_low=complete.low,
    completeness_forecaster=final.completeness("Forecaster").value,
)

# %% [markdown] tags=["not-own-data"]
# A hidden state takes on whatever the visible state leaves out. Once features remember how much a
# person gives, the hidden state is no longer needed for that, and is free to describe something
# else, such as how noisily they give it. A better score is then no sign of a better account of what
# people want. Use the forecaster to forecast, and the motives to interpret.
#
# The same trade bears on whether people switch at all. The motives cannot remember whether a
# person keeps or gives, so a lasting change between those counts in favour of switching. The
# forecaster can put it down to habit instead. We test both, on the reserved fifth.

# %% tags=["remove-input", "not-own-data"]
switching_gain = final.gain("Three motives", "Fixed motives")
chapter.claim(people_switch, switching_gain)
beyond_habit_gain = final.gain("Forecaster", "Forecaster, no switching")
_ = chapter.claim(beyond_habit, beyond_habit_gain if forecaster.k > 1 else None)

# %% [markdown] tags=["not-own-data"]
# ## Evidence from outside
#
# If motives are wants, they should show in things that the model never saw. The three tests below
# were fixed once the model was frozen, and before their results were known. They are no longer a
# first look. We have since changed the model where it mislabelled plain cases: people who steadily
# give a token or two from an extreme, and people who toss a coin. We also added one rival, our own
# six clusters. None of that was chosen by these results.
#
# ### What people say that they would do
#
# In a *strategy table* a person says what they would give for each amount
# that the others might give. Can play tell those whose table is all zeros from those whose table
# rises? The score is the area under the ROC curve (AUC): the chance that a free rider by their
# table ranks above a conditional cooperator. Guessing scores 0.5.
#
# The tables of people in the standard game were seen while motives were being designed. Those of
# two other groups were not: people who played a taking frame {cite:p}`gaechter2017`, and people in
# sorted groups {cite:p}`grandjean2022`. The motives rank people by their share of *keep*, with
# nothing learnt from any table. Each rival is fitted to the same play, and a logistic regression
# learns on the standard game's people how to rank from its types.


# %% tags=["remove-input", "not-own-data"]
def auc_draws(rank: pd.Series, is_case: pd.Series, weights: np.ndarray) -> Floats:
    """The chance that a case outranks a non-case, for each row of `weights` on the people."""
    cases, rest = rank[is_case].to_numpy(), rank[~is_case].to_numpy()
    wins = (np.sign(cases[:, None] - rest) + 1) / 2
    on_cases, on_rest = weights[:, is_case], weights[:, ~is_case]
    with np.errstate(invalid="ignore"):
        return (on_cases @ wins * on_rest).sum(axis=1) / on_cases.sum(axis=1) / on_rest.sum(axis=1)


def auc(
    rank: pd.Series, is_case: pd.Series, units: pd.Series, less: pd.Series | None = None
) -> Estimate:
    """The AUC of a ranking, or by how much it exceeds that of the ranking `less`."""
    people = is_case.index
    weights = np.vstack([np.ones(len(people)), resample_weights(units[people])])
    draws = auc_draws(rank[people], is_case, weights)
    if less is not None:
        draws -= auc_draws(less[people], is_case, weights)
    return interval_from_draws(draws[0], draws[1:], units[people])


def time_in_each(fit: IntentionFit) -> pd.DataFrame:
    """Each participant's share of rounds in each intention."""
    return pd.DataFrame(fit.posterior).groupby(fit.panel["participant"].to_numpy()).mean()


def rival_descriptions(play: pd.DataFrame, k: int, seed: int) -> dict[str, pd.DataFrame]:
    """What each rival says about each participant. The forecaster has `k` intentions."""
    return {
        "Forecaster": time_in_each(li.fit_intentions(play, k, form="features", seed=seed)),
        "DTW, the authors' six": pd.get_dummies(authors_clusters(play, seed=seed).labels),
        "DTW, our six": pd.get_dummies(li.cluster_players(play, 6, seed=seed).labels),
        "Finite mixture": li.fit_mixture(play, seed=seed).posterior,
        "Bayesian types": fit_best_mode(play, seed=seed).posterior,
        "C-Lasso": pd.get_dummies(li.fit_classo(play, seed=seed).labels),
    }


def learnt_rank(description: pd.DataFrame, is_case: pd.Series) -> pd.Series:
    """Everyone's log odds of being a case, learnt from the people in `is_case`."""
    x = description.astype(float).set_axis(range(description.shape[1]), axis=1)
    model = LogisticRegression().fit(x.loc[is_case.index], is_case)
    return pd.Series(model.decision_function(x), x.index)


# %% tags=["remove-input", "not-own-data"]
ABSENT = "This build lacks the studies for that test. `make data` brings them."
everything = corpus.everything
asked = {"gaechter_2017", "grandjean_2022", "fischbacher_gaechter_2010"}
if asked <= set(everything["study"]):
    with_tables = everything[
        everything["study"].isin(asked) & ~everything["treatment"].str.contains("punishment")
    ]
    facts = with_tables.groupby("participant")[["unit", "standard", "treatment"]].first()
    stated = classify_tables(li.load_strategy_tables(corpus.folder, standard_only=False))
    stated = stated[stated.isin([FREE_RIDER, CONDITIONAL]) & stated.index.isin(facts.index)]
    rides, seen = stated == FREE_RIDER, facts["standard"][stated.index]

    read = chapter.cached(li.fit_intentions, with_tables)
    ranks = {
        "Share of keep": time_in_each(read)[0],
        "Mean contribution": -with_tables.groupby("participant")["share"].mean(),
    }
    rivals = chapter.cached(rival_descriptions, with_tables, forecaster.k, seed)
    ranks |= {name: learnt_rank(rival, rides[seen]) for name, rival in rivals.items()}
    taking = facts["treatment"][stated.index] == "taking"
    samples = {"Taking frame": taking, "Sorted groups": ~seen & ~taking, "Both": ~seen}
    areas = pd.DataFrame(
        {
            f"{sample} (n = {rows.sum()})": {
                name: auc(rank, rides[rows], facts["unit"]).clipped(0, 1)
                for name, rank in ranks.items()
            }
            for sample, rows in samples.items()
        }
    )
    chapter.table(
        areas.rename_axis("Ranked by"),
        "tables",
        caption="The AUC with which each reading of play tells free riders from conditional "
        "cooperators by their tables, among people who played no part in the design.",
    )
    lead = auc(ranks["Share of keep"], rides[~seen], facts["unit"], ranks["Mean contribution"])
    chapter.say(f"""
        On both groups together, the share of keep {describe_gap(lead, "mean contribution")}.
        In the sorted groups some people were seated with their own kind, which helps any method
        that looks at levels, and leaves a matcher among free riders with nothing to match.
    """)
    chapter.record(
        **{f"tables_auc.{name}": area.value for name, area in areas.iloc[:, -1].items()},
        tables_auc_over_mean=lead.value,
    )
else:
    chapter.say(ABSENT)

# %% [markdown] tags=["not-own-data"]
# ### The same person's second game
#
# Some people played the standard game, and then a second one with punishment
# {cite:p}`herrmann2008,fraser2020`. We predict three things about their second game from their
# first, by linear regression on held-out units. The score is the share of variance explained.


# %% tags=["remove-input", "not-own-data"]
def held_out_errors(x: pd.DataFrame, y: pd.Series, folds: list[Fold]) -> Floats:
    """Each person's squared error, under a regression on the other folds."""

    def predict(fold: Fold) -> Floats:
        return LinearRegression().fit(x[fold.train], y[fold.train]).predict(x[fold.test])

    return (y.to_numpy() - out_of_fold(predict, folds)) ** 2


def second_game_outcomes(games: pd.DataFrame) -> pd.DataFrame:
    """For each person: their opening gift, their mean share, and its excess over the others'."""
    people = games.sort_values("round").groupby("person")
    mean = people["share"].mean()
    return pd.DataFrame(
        {
            "Opening gift": people["share"].first(),
            "Mean share": mean,
            "Mean share, less the others'": mean - people["others_share"].mean(),
        }
    )


# %% tags=["remove-input", "not-own-data"]
later = everything.iloc[:0]
if "game_order" in everything:
    later = everything[(everything["game_order"] == 2) & ~everything["standard"]]
earlier = panel[panel["person"].isin(later["person"])]
if earlier["unit"].nunique() >= 5:
    people = earlier.groupby("participant").agg(
        person=("person", "first"), unit=("unit", "first"), mean=("share", "mean")
    )
    people = people.join(by_person[["keep", "give"]])
    outcomes = second_game_outcomes(later).loc[people["person"]]
    predictors = {
        "Mean contribution": ["mean"],
        "Shares of the motives": ["keep", "give"],
        "Both": ["mean", "keep", "give"],
    }
    folds, explained = split_units(people, 5, seed), {}
    for outcome, y in outcomes.items():
        spread = (y - y.mean()).to_numpy() ** 2
        errors = {name: held_out_errors(people[x], y, folds) for name, x in predictors.items()}
        saved = {name: spread - error for name, error in errors.items()}
        saved["Added by the motives"] = errors["Mean contribution"] - errors["Both"]
        explained[outcome] = {
            name: clustered_ratio(part, spread, people["unit"]) for name, part in saved.items()
        }
    explained = pd.DataFrame(explained)
    chapter.table(
        explained.rename_axis("From the first game"),
        "second-game",
        caption=f"The share of variance in the second game of {len(people):,} people that their "
        "first game explains. The last row is “both” less “mean contribution”.",
        formats=".1%",
    )
    added = explained.loc["Added by the motives"]
    clear = [outcome.lower() for outcome, more in added.items() if more.low > 0]
    chapter.say(f"""
        Beyond a person's mean contribution, their motives clearly add to
        {len(clear) or "none"} of the {len(added)} predictions{": " if clear else ""}{
        listed(clear, "")
    }.
    """)
    chapter.record(**{f"second_game.{outcome}": more.value for outcome, more in added.items()})
else:
    chapter.say(ABSENT)

# %% [markdown] tags=["not-own-data"]
# ### Stated beliefs
#
# In two studies people said in each round what they expected the others to give
# {cite:p}`fischbacher2010,gaechter2017`. The model never reads those beliefs. A matcher's gift
# should follow their belief, and a keeper's or a giver's should not. We sort rounds by the motive
# that was likeliest *before* the choice, so that the choice itself cannot do the sorting.


# %% tags=["remove-input", "not-own-data"]
def slope(x: pd.Series, y: pd.Series, units: pd.Series) -> Estimate | None:
    """The least-squares slope of y on x."""

    def from_sums(n: Floats, x: Floats, y: Floats, xx: Floats, xy: Floats) -> Floats:
        return (n * xy - x * y) / (n * xx - x**2)

    return from_totals(from_sums, units, np.ones(len(x)), x, y, x * x, x * y)


# %% tags=["remove-input", "not-own-data"]
if asked <= set(everything["study"]):
    decoded = read.decode(with_tables)
    rounds = with_tables.assign(
        before=np.take(read.model.motives, decoded.predicted.argmax(axis=1)),
        after=np.take(read.model.motives, decoded.posterior.argmax(axis=1)),
    ).dropna(subset="belief")
    by_motive = {
        motive: {
            "Rounds": len(rows),
            "Mean belief": rows["belief"].mean(),
            "Mean gift": rows["share"].mean(),
            "Slope of gift on belief": slope(rows["belief"], rows["share"], rows["unit"]),
        }
        for motive, rows in rounds[rounds["round"] > 1].groupby("before")
    }
    beliefs = pd.DataFrame(by_motive).T.reindex(list(MEANINGS)).rename_axis("Motive")
    chapter.table(
        beliefs,
        "beliefs",
        caption=f"Beliefs and gifts after round 1, for {rounds['participant'].nunique()} people.",
    )
    nothing = rounds[rounds["share"] == 0]
    expected = {
        motive: clustered_mean(rows["belief"], rows["unit"]).clipped(0, 1)
        for motive, rows in nothing.groupby("after")
    }
    higher = expected["keep"].low > expected["match"].high
    chapter.say(f"""
        Beliefs follow what the others did, which the model does see, so that test is easier to
        pass than the other two. A harder one takes the two people with whom the chapter began.
        Among rounds in which someone gives nothing, those read as keep expect the others to give
        {with_interval(expected["keep"])}, and those read as match
        {with_interval(expected["match"])}. A keeper can give nothing while expecting much, and a
        matcher cannot, so the first should be the higher.
        {"It is." if higher else "The data do not bear that out."}
    """)
    slopes = beliefs["Slope of gift on belief"]
    chapter.record(**{f"belief_slope.{motive}": each.value for motive, each in slopes.items()})
else:
    chapter.say(ABSENT)

# %% [markdown]
# ## The same motives in every lab
#
# A lab's few dozen people cannot pin down the whole model, and if each lab fitted its own, “keep”
# would mean something different in each. So the library ships a *reference*: the parameters fitted
# to the public studies. Every fit is drawn toward it, and leaves it only as far as the data insist.
# What the motives want is held closest. Who holds them, and for how long, may differ more. No
# held-out score in this book uses a reference that has seen the test units.

# %% [markdown] tags=["not-own-data"]
# To see what that gives a small lab, we take the smallest study, and make the reference from all
# the others.

# %% tags=["not-own-data"]
smallest = panel.groupby("study")["participant"].nunique().idxmin()
in_lab = (panel["study"] == smallest).to_numpy()
lab = panel[in_lab]
elsewhere = (
    None if in_lab.all() else chapter.cached(li.fit_intentions, panel[~in_lab], reference=None)
)
lab_fits = {
    "Motives": [
        chapter.cached(li.fit_intentions, lab, reference=elsewhere, seed=seed + s) for s in range(5)
    ],
    "Forecaster": [
        chapter.cached(li.fit_intentions, lab, 3, form="features", **quick | {"seed": seed + s})
        for s in range(5)
    ],
}

# %% tags=["remove-input", "not-own-data"]
agreement = {
    name: min(rand_score(a.labels, b.labels) for a, b in combinations(fits, 2))
    for name, fits in lab_fits.items()
}
small = lab_fits["Motives"][0]
same = np.mean(small.posterior.argmax(axis=1) == fit.posterior[in_lab].argmax(axis=1))
lab_shares = zip(small.model.motives, small.intervals.shares, strict=True)
chapter.say(f"""
    The {len(small.labels)} people of {plain(study_name(smallest))} get the same motive as in the
    fit to everybody in {same:.0%} of their rounds. Their shares are
    {listed(f"{with_interval(share, '.0%')} for {motive}" for motive, share in lab_shares)}. The
    motives use no random start, so across five seeds the lowest Rand index between two sets of
    labels is {agreement["Motives"]:.2f}, where 1 is perfect agreement. For a forecaster with three
    intentions it is {agreement["Forecaster"]:.2f}.
""")
chapter.record(lab_rand=agreement["Motives"], lab_same_motive=same)

# %% [markdown]
# ## Where it breaks

# %% [markdown] tags=["not-own-data"]
# **People who want nothing.** The model must put every round under some motive. Here it is given
# people who choose at random, and people who repeat their last level 70% of the time and otherwise
# choose at random. It should find hardly any switching, and should say that something is wrong.

# %% tags=["not-own-data"]
blind = np.full((6, 5), 0.2)
sticky = np.vstack([0.7 * np.eye(5) + 0.06, np.full(5, 0.2)])
aimless_fits = {
    name: li.fit_intentions(play(NaiveFit(table, FIVE_LEVELS), planted_people // 5, seed=seed))
    for name, table in {"Random": blind, "Sticky": sticky}.items()
}

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    pd.DataFrame(
        {
            name: {
                "Read as aimless": each.people["aimless"].mean(),
                "Changes of motive": 1 - each.profile["share"] @ np.diag(each.switching),
                "Read as Switchers": each.people["switcher"].mean(),
                "Flagged as unlike the reference": each.unlike_reference is not None,
            }
            for name, each in aimless_fits.items()
        }
    ).T.rename_axis("People"),
    "aimless",
    caption="What the motives make of people who have none. The next chapter defines Switchers.",
    formats=".1%",
    simulated=True,
)
chapter.record(random_switchers=aimless_fits["Random"].people["switcher"].mean())

# %% [markdown]
# **Groups that agree.** Where everybody gives everything, giving and matching are the same act, and
# so are keeping and matching where nobody gives. The model then divides its probability between the
# two. Only a group that tests a person can show which they are.
#
# **Match is the widest motive.** It takes in whoever gives middling amounts, including someone who
# gives a quarter, or half, whatever the others do. And a motive is a want within this game: someone
# who gives now in order to earn more later is read as wanting to give.
#
# ## Key ideas
#
# - An intention is a reward function. HIQL lets a person hold different ones in different rounds.
# - A name stays true only if the model is built so that it must. Check it on people whose motive is
#   plain.
# - What the visible state omits, the hidden one absorbs. A model can predict better and mean less.
# - Test an interpretation on evidence that the model never saw.
#
# ## Exercises
#
# **1.** Someone gives nothing for ten rounds. How sure is the model that they want to keep, if the
# others give half? And if the others give nothing too?

# %% tags=["solution"]
for others in 0.5, 0.0:
    person = pd.DataFrame({"participant": "a", "round": range(1, 11), "share": 0.0})
    keeps = fit.decode(person.assign(others_share=others)).posterior[:, 0].mean()
    chapter.say(f"If the others give {others:g}, the mean probability of keep is {keeps:.2f}.")

# %% [markdown] tags=["not-own-data"]
# **2.** Do people plan? Refit with a discount of 0, so that only the present round counts, and with
# 0.9. Compare the scores on the reserved fifth.

# %% tags=["solution", "not-own-data"]
sights = {f"{discount:g}": refit(discount=discount) for discount in (0.0, DISCOUNT, 0.9)}
plans = Forecasts(test, {name: model.predict(test) for name, model in sights.items()})
for other in "0", "0.9":
    words = describe_gap(plans.gain(f"{DISCOUNT:g}", other), f"a discount of {other}", ".4f")
    chapter.say(f"The default discount of {DISCOUNT} {words}.")

# %% [markdown] tags=["not-own-data"]
# **3.** The forecaster's names may mislead, but does it estimate its own weights correctly? Plant
# three intentions in a forecaster, let such people play, and fit them.


# %% tags=["solution", "not-own-data"]
# Columns: keep, match, give. Every other feature has weight 0.
_WEIGHTS = {
    "giving": (-4.0, 1.0, 4.0),
    "giving more than the others": (-1.0, -2.0, 0.0),
    "distance from the others": (0.0, -8.0, 0.0),
    "changing": (-0.5, -0.3, -0.7),
    "all or nothing": (0.5, -1.0, 0.5),
    "giving near the end": (0.0, -2.0, -1.0),
    "habit": (0.3, 0.3, 0.3),
}
STAY = (0.95, 0.9, 0.85)


def planted_intentions(
    n_people: int, seed: int = 0, *, switches: bool = True, n_rounds: int = 20
) -> tuple[pd.DataFrame, LinearModel]:
    """Groups of people who keep, match or give, and the model that made them.

    They hold on to those intentions with the chances in `STAY`, or for good without `switches`."""
    stay, size = np.array(STAY), len(FIVE_LEVELS)
    model = LinearModel(
        weights=np.array([_WEIGHTS.get(name, (0.0,) * 3) for name in FEATURES]).T,
        start_logits=np.log([0.25, 0.4, 0.35]),
        switch_logits=np.log((1 - stay) / 2 / stay)[:, None] * (1 - np.eye(3)),
        cue_weights=np.zeros((len(CUES), 3)),
        reactions=np.full((n_states(FIVE_LEVELS), size), 1 / size),
        features=tuple(FEATURES),
        switching="state" if switches else "none",
        discount=DISCOUNT,
        grid=FIVE_LEVELS,
        shared=tuple(feature.shared for feature in FEATURES.values()),
    )
    # A first game shows the players how others react, so that they expect about what happens.
    rng, game = np.random.default_rng(seed), Game(n_rounds)
    rehearsal = Decisions.of(play(_People(model), n_people, game, seed=rng), FIVE_LEVELS)
    model = replace(model, reactions=estimate_reactions(rehearsal, FIVE_LEVELS))
    return play(_People(model), n_people, game, seed=rng), model


class _People(NamedTuple):
    model: LinearModel

    def agents(self, n_people: int, rng: np.random.Generator) -> IntentionAgents:
        return IntentionAgents(self.model, n_people, rng)


played, truth = planted_intentions(planted_people // 2, seed)
estimates = chapter.cached(li.fit_intentions, played, 3, form="features", **quick).intervals.rewards
pairs = zip(np.ravel(estimates), np.ravel(truth.rewards()), strict=True)
covered = [cell.low <= weight <= cell.high for cell, weight in pairs]
chapter.say(f"In this simulation, {sum(covered)} of {len(covered)} weights lie in their intervals.")

# %% tags=["remove-cell"]
chapter.record(**{f"share.{m}": s.value for m, s in zip(fit.model.motives, shares, strict=True)})
keep, match, give = (f"{share.value:.0%}" for share in shares)
chapter.finish(
    f"These data are unlike the public studies, so their motives may mean little: "
    f"{fit.unlike_reference}."
    if fit.unlike_reference
    else f"People want to match the others in {match} of their decisions, to keep their tokens in "
    f"{keep}, and to give everything in {give}. Keeping goes from {first_round[0]:.0%} in the "
    f"first round to {last_round[0]:.0%} in the last."
)
