# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # All models on the same data
#
# Every method in this book finds types, and every one fits the data it was given. Which of them
# would you trust to say what a new person, in a new group, does next? Published fits cannot answer,
# because each comes from its own experiment and is judged by its own measure. Here all the models
# face the same decisions under the same rules.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 400  # people with planted intentions or types
max_intentions = 6  # the largest number of intentions that the forecaster tries
n_folds = 3  # folds of whole units on which the models are compared
left_out = None  # the study to predict from the others; None is the largest
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

import latent_intentions as li
from latent_intentions.baselines.bayesian.fit import fit_best_mode
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.drawing.colours import model_colour
from latent_intentions.drawing.theme import GREY, WIDTH
from latent_intentions.economy.engine import Game, play
from latent_intentions.evaluation.comparison import forecast
from latent_intentions.evaluation.entrants import (
    BASELINES,
    BAYESIAN,
    BLACK_BOXES,
    CLASSO,
    DTW,
    FIXED,
    FORECASTER,
    HIQL,
    LAST_CHOICE,
    MIXTURE,
    PUBLISHED,
    entrant,
)
from latent_intentions.evaluation.forecasts import Forecasts
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.comparison import describe_gap
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, number, plain, with_interval
from latent_intentions.report.typology import too_few_groups
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.scores import mean_log_score

chapter = Chapter("all_models", output)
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
settings = {"max_intentions": max_intentions, "seed": seed}

# %% [markdown]
# ## The rules
#
# A *unit* is a set of people who are linked by ever sharing a group. The units are dealt into
# folds, and each fold is predicted by models fitted to the others. Before each decision, round 1
# included, a model gives a probability to each of the five levels of giving. It may use the rules
# of the game and the earlier rounds of that person and their group, and nothing else. Its *log
# score* {cite:p}`gneiting2007` is the mean natural logarithm of the probability that it gave to the
# level chosen, in *nats* a decision. Zero is perfect, and a blind guess among five levels scores
# $-\log 5 \approx -1.61$.
#
# | Entrant | What it predicts from | Chosen on the training folds |
# | --- | --- | --- |
# | Overall frequencies | How often each level is chosen | |
# | Own last choice | What people choose after the level that this person chose last | |
# | Finite mixture | Four fixed rules, and a chance of choosing at random | |
# | Bayesian types | Each type's value of giving, at the best posterior mode | The number of types |
# | C-Lasso | Regression slopes that groups of people share | The number of groups, the penalty |
# | DTW types | How six types, assigned from play so far, answer the others | |
# | Published HIQL | Two intentions that respond to the others' last level | |
# | Default HIQL | Three motives, keep, match and give, which can change | |
# | HIQL without switching | The same, but each person keeps one | |
# | HIQL forecaster | Intentions with free weights, and a longer memory | The number of intentions |
# | Gradient boosting | Decision trees on dozens of summaries of the past | The number of trees |
# | GRU | A gated recurrent network that reads those summaries | The length of training |
#
# The finite mixture, the Bayesian types and C-Lasso are the *economists' baselines*, in our
# adaptations, as their chapters explain. To save time, the forecaster's number of intentions is
# here the one among 1, 2, 3, 4 and the largest allowed that best predicts a third of the training
# units, so it can differ from that of Part II. The motives start from the library's reference only
# on data that it has never seen. On the public studies each fold fits them from nothing.
#
# The last two entrants are black boxes. They offer no account of anyone, but they show how much can
# be predicted at all, and we take the better of them as the *ceiling*. Following the idea of
# {cite:t}`fudenberg2022`, a model's *completeness* is how far its log score has come from that of
# own last choice to that of the ceiling:
#
# $$
# \text{completeness} = \frac{\text{model} - \text{own last choice}}
# {\text{ceiling} - \text{own last choice}}.
# $$

# %% [markdown] tags=["not-own-data"]
# ## A contest with a known winner
#
# A fair contest is won, or tied, by the model that made the data. We simulate people from the
# finite mixture, and other people from the default HIQL, and let both models compete on each.
# The guide reports the same test for eight families against all the entrants.


# %% tags=["remove-input", "not-own-data"]
def simulate_family(
    family: str, n_people: int, *, n_rounds: int = 10, max_intentions: int = 6, seed: int = 0
) -> pd.DataFrame:
    """Fit a family to a simulated corpus, and let new people drawn from that fit play a game.

    Every family's parameters so come from one source, and none is picked to suit it.
    """
    fit = entrant(family, max_intentions)(li.simulate_panel(240, seed, lengths=[10]), seed=seed)
    return play(fit, n_people, Game(n_rounds=n_rounds), seed=seed + 1)


# %% tags=["not-own-data"]
rivals, contests = [MIXTURE, HIQL], {}
for family in rivals:
    people = chapter.cached(simulate_family, family, planted_people, **settings)
    contests[family] = chapter.cached(
        li.compare_models, people, models=rivals, n_folds=2, **settings
    )

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    pd.DataFrame({f"Data from: {name}": rows["log_score"] for name, rows in contests.items()})
    .loc[[*rivals, LAST_CHOICE]]
    .rename_axis("Model"),
    "planted",
    caption=f"Held-out log scores, with {planted_people:,} simulated people in each column. Higher "
    "is better.",
    formats=".3f",
    simulated=True,
)
beaten = [
    family
    for family, rows in contests.items()
    if rows.loc[family, "behind"] > 2 * rows.loc[family, "paired_error"]
]
chapter.say(
    f"Beaten on its own data, by more than two paired standard errors: {listed(beaten)}."
    if beaten
    else "Each model wins on its own data, or comes within two paired standard errors of winning."
)

# %% [markdown]
# ## The contest
#
# `li.compare_models(panel)` returns the table below. We ask for the predictions behind it, because
# the later sections need them.

# %%
forecasts = chapter.cached(forecast, panel, n_folds=n_folds, **settings)
table = forecasts.table()

# %% tags=["remove-input"]
HEADINGS = {
    "log_score": "Log score",
    "standard_error": "Standard error",
    "behind": "Behind the best",
    "paired_error": "Paired error",
    "completeness": "Completeness",
    "calibration_error": "Calibration error",
    "parameters": "Parameters",
    "seconds": "Seconds a fit (varies)",
}
FORMATS = dict.fromkeys(HEADINGS.values(), ".3f") | {
    HEADINGS["completeness"]: ".2f",
    HEADINGS["seconds"]: ".1f",
}


def headed(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Some columns of `compare_models`' table, under headings for a reader."""
    return table[list(columns)].rename(columns=HEADINGS).rename_axis("Model")


chapter.table(
    headed(table, "log_score", "standard_error", "behind", "paired_error", "completeness"),
    "scores",
    caption=f"All {len(panel):,} decisions, in nats a decision. Errors are clustered by unit. "
    "The paired error is the standard error of the gap to the best model. It is the one to judge a "
    "gap by, because a unit that is hard to predict tends to be hard for every model.",
    formats=FORMATS,
)

# %% tags=["remove-input"]
ceiling = forecasts.best_black_box
best_baseline = table.index[table.index.isin(BASELINES)][0]
best_account = table.index[~table.index.isin(BLACK_BOXES)][0]
complete = forecasts.completeness(HIQL)


def gap(model: str, rival: str, words: str) -> str:
    return describe_gap(forecasts.gain(model, rival), words)


chapter.say(f"""
    In nats a decision, the default HIQL
    {gap(HIQL, best_baseline, f"the best of the three baselines ({best_baseline})")}. It
    {gap(HIQL, ceiling, f"the ceiling ({ceiling})")}, and it
    {gap(HIQL, FIXED, "the same model without switching")}. That last comparison is the only one
    that isolates switching: the others also differ in what the models are told about the past.
    The forecaster, which gives up named motives, {gap(FORECASTER, HIQL, "the default")}.
    HIQL in its published form {gap(PUBLISHED, LAST_CHOICE, "own last choice")}.
""")
if np.isfinite(complete.value):
    blend = np.mean([forecasts.probabilities[name] for name in BLACK_BOXES], axis=0)
    blended = mean_log_score(blend, forecasts.panel)
    chapter.say(f"""
        The default HIQL's completeness is {with_interval(complete)}. Our ceiling is only the best
        that we could build: averaging the two black boxes scores {number(blended, ".3f")},
        against {number(table.loc[ceiling, "log_score"], ".3f")} for the better one.
    """)
else:
    chapter.say("Neither black box beats own last choice here, so completeness is undefined.")
if corpus.kind == "studies":
    chapter.say("""
        The motives and the forecaster were designed on four fifths of these units, which these
        folds cannot undo. The chapter on intentions in the public goods game gives their
        completeness on the fifth that was set aside.
    """)


# %% tags=["remove-input"]
def plot_accuracy_against_complexity(table: pd.DataFrame) -> Axes:
    """Each model's log score against its parameters, with a bar of two paired standard errors."""
    _, axes = plt.subplots(figsize=(WIDTH, 4.2))
    height, spacing = np.inf, 0.06 * np.ptp(table["log_score"])
    for model, row in table.sort_values("log_score", ascending=False).iterrows():
        colour, point = model_colour(str(model)), (row["parameters"], row["log_score"])
        error = 2 * row["paired_error"] if np.isfinite(row["paired_error"]) else None
        axes.errorbar(*point, error, fmt="o", color=colour, markersize=5, linewidth=1.2)
        # Names stand in a column, in the order of the scores, so that none can cover another.
        height = min(row["log_score"], height - spacing)
        axes.annotate(
            str(model),
            point,
            (1.03, height),
            textcoords=("axes fraction", "data"),
            color=colour,
            va="center",
            arrowprops={"arrowstyle": "-", "color": colour, "alpha": 0.25, "relpos": (0, 0.5)},
        )
    axes.set(
        xscale="log",
        xlabel="Parameters (leaves, for boosting)",
        ylabel="Held-out log score (nats a decision)",
    )
    return axes


chapter.figure(
    plot_accuracy_against_complexity(table),
    "complexity",
    caption=f"{best_account} scores best among the models that are not black boxes, with "
    f"{table.loc[best_account, 'parameters']:,} parameters against the ceiling's "
    f"{table.loc[ceiling, 'parameters']:,}. Bars reach two paired standard errors "
    "either way.",
    alt="A scatter plot of each model's held-out log score against its number of parameters.",
)

# %% [markdown]
# ## Can the probabilities be believed?
#
# A model is *calibrated* if the levels to which it gives 30% are chosen 30% of the time. We sort
# all its probabilities into ten bins. The *calibration error* is the mean gap between what it said
# and what happened, each bin counting by its size. Calibration alone is not enough: a model can be
# well calibrated and still tell nobody apart.


# %% tags=["remove-input"]
def plot_calibration(forecasts: Forecasts, models: list[str]) -> Figure:
    """For each model, how often a level was chosen against the probability it was given."""
    n_rows = math.ceil(len(models) / 4)
    figure, grid = plt.subplots(n_rows, 4, figsize=(WIDTH, 2 * n_rows), sharex=True, sharey=True)
    for axes, model in zip(grid.flat, models, strict=False):
        bins, colour = forecasts.reliability(model), model_colour(model)
        axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=0.8)
        axes.plot(bins["stated"], bins["happened"], color=colour, linewidth=1)
        axes.scatter(bins["stated"], bins["happened"], 3 + 120 * bins["weight"], color=colour)
        axes.set(title=model, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    for axes in grid.flat[len(models) :]:
        axes.set_visible(False)
    figure.supxlabel("Probability given to a level", size=9)
    figure.supylabel("How often it was chosen", size=9)
    return figure


miscalibration = table["calibration_error"]
chapter.figure(
    plot_calibration(forecasts, list(table.index)),
    "calibration",
    caption=f"The largest calibration error is {miscalibration.max():.3f}, for "
    f"{miscalibration.idxmax()}. A calibrated model follows the dashed "
    "line. Larger dots hold more predictions, and the smallest may hold only a few.",
    alt="One small chart a model, of how often a level was chosen against its stated probability.",
)

# %% tags=["remove-input"]
chapter.table(
    headed(table, "calibration_error", "parameters", "seconds"),
    "costs",
    caption="Calibration and cost. Parameters and seconds are medians over the folds, and the DTW "
    "types also store their training series. The seconds are processor time, with the choice of "
    "settings. They depend on the machine, and are the only figures that vary between builds.",
    formats=FORMATS,
)

# %% [markdown] tags=["not-own-data"]
# ## A study that no model has seen
#
# New groups from a familiar experiment are the easy case. A harder one is a new experiment, with
# its own people and design. We leave one study out, and fit every model to the rest.

# %% tags=["remove-input", "not-own-data"]
if panel["study"].nunique() < 2:
    chapter.say("These data come from one study, so none can be left out.")
else:
    study = left_out or panel["study"].value_counts().idxmax()
    abroad = chapter.cached(forecast, panel, left_out=study, **settings)
    away, at_home = abroad.table(), forecasts.scores.loc[abroad.panel.index].mean()
    shown = headed(away, "log_score", "behind", "paired_error", "completeness")
    chapter.table(
        shown.assign(**{"Log score in the folds": at_home}),
        "left-out",
        caption=f"The {len(abroad.panel):,} decisions of {study_name(study)}, predicted from the "
        "other studies. The last column is what the same decisions scored in the main contest.",
        formats=FORMATS | {"Log score in the folds": ".3f"},
    )
    change = away["log_score"] - at_home
    chapter.say(f"""
        On the study left out ({plain(study_name(study))}), the default HIQL
        {describe_gap(abroad.gain(HIQL, best_baseline), best_baseline)}, and
        {describe_gap(abroad.gain(HIQL, abroad.best_black_box), "the ceiling")}. Never having
        seen the study changes its score by {number(change[HIQL], ".3f")}, and the ceiling's by
        {number(change[abroad.best_black_box], ".3f")}. This is only one study. Set the parameter
        `left_out` to try another.
    """)
    chapter.record(left_out=study, left_out_completeness=away.loc[HIQL, "completeness"])

# %% [markdown]
# ## Who is left unexplained?
#
# In a talk, {cite:t}`hausladen2025` say that earlier methods leave 16.5% to 32% of behaviour
# random, confused or "other", and that HIQL explains it. Those figures come from different tasks,
# and measure different things: a chance of trembling, the share of a type, the people outside a
# cluster. And a model with no such category has not thereby explained anyone. So we use one
# definition for every model. A person is **unexplained** if the model's held-out predictions of
# their decisions score no better than a blind guess among the levels that their game allows.
#
# To ask whether intentions do better on those people takes care. If we pick people because a model
# predicted them badly, we partly pick that model's bad luck, and on the same decisions any rival
# will look better than it is. So we say that a baseline *gives up* on the people whom it leaves
# unexplained in the *first* half of their game, and we score only the *second* half.

# %% tags=["remove-input"]
leftover = Claim(
    key="baselines_leave_unexplained",
    statement="Earlier methods leave a sixth to a third of behaviour unexplained",
    source="Hausladen et al.",
    theirs="16.5% to 32%",
    measure="The share of people predicted no better than by a blind guess, averaged over our "
    "three baselines",
    above=0.165,
    below=0.32,
    spec=".1%",
)
follow_up_claims = {
    model: Claim(
        key=f"{key}_hiql_explains_the_rest",
        statement=f"HIQL, in {form}, predicts the people whom earlier methods give up on better",
        source="Hausladen et al.",
        theirs="explains them; no figure given",
        measure="Its gain over each baseline, in nats a decision, in the second half of the games "
        "of people whom that baseline left unexplained in the first",
        above=0,
        spec=".3f",
    )
    for model, key, form in [
        (PUBLISHED, "published", "its published form"),
        (HIQL, "default", "this book's form"),
    ]
}


# %% tags=["remove-input"]
def second_half(panel: pd.DataFrame) -> pd.Series:
    return panel["round"] > panel["n_rounds"] / 2


def after_giving_up(forecasts: Forecasts, model: str) -> pd.Series:
    """Mark the second half of the game of those whose first half the model left unexplained."""
    late = second_half(forecasts.panel)
    lost = forecasts.is_unexplained(~late)[model]
    return late & forecasts.panel["participant"].isin(lost.index[lost])


def follow_up_gain(forecasts: Forecasts, model: str, baselines: tuple[str, ...]) -> Estimate:
    """The model's gain over each baseline after that baseline gives up, pooled over them."""
    scores = forecasts.scores
    gains = pd.concat(
        (scores[model] - scores[name])[after_giving_up(forecasts, name)] for name in baselines
    )
    return clustered_mean(gains, forecasts.panel["unit"].loc[gains.index])


# %%
unexplained = {model: forecasts.unexplained(model) for model in table.index}
follow_ups = {
    model: follow_up_gain(forecasts, model, BASELINES)
    for model in (PUBLISHED, HIQL, FIXED, LAST_CHOICE)
}

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame({"People unexplained": unexplained}).rename_axis("Model"),
    "unexplained",
    caption="The share of people whom each model predicts no better than a blind guess.",
    formats=".1%",
)

# %% tags=["remove-input"]
ELSEWHERE = f"{HIQL}, on all other people"


def follow_up_table(forecasts: Forecasts) -> pd.DataFrame:
    """For each baseline, the people it gives up on, and how their later decisions are predicted."""
    columns = {}
    for baseline in BASELINES:
        rows = after_giving_up(forecasts, baseline)
        rivals = [LAST_CHOICE, PUBLISHED, FIXED, HIQL, forecasts.best_black_box]
        columns[baseline] = {
            "People followed": forecasts.panel.loc[rows, "participant"].nunique(),
            "The baseline, over a blind guess": forecasts.gain_over_blind(baseline, rows),
            **{rival: forecasts.gain(rival, baseline, rows) for rival in rivals},
            ELSEWHERE: forecasts.gain(HIQL, baseline, second_half(forecasts.panel) & ~rows),
        }
    return pd.DataFrame(columns, dtype=object)


chapter.claim(leftover, forecasts.unexplained(*BASELINES))
followed = follow_up_table(forecasts)
chapter.table(
    followed,
    "followed",
    caption="The second half of the games of the people whom each baseline (column) gave up on, in "
    "nats a decision. A row that names a model gives its gain over that baseline. For "
    "contrast, the last row scores the second halves of everyone else.",
)

# %% tags=["remove-input"]
for model, claim in follow_up_claims.items():
    chapter.claim(claim, follow_ups[model] if np.isfinite(follow_ups[model].value) else None)
if np.isfinite(follow_ups[HIQL].value):
    gains = followed.loc[[HIQL, ELSEWHERE]].map(lambda gain: gain.value)
    larger = gains.columns[gains.loc[HIQL] > gains.loc[ELSEWHERE]]
    chapter.say(f"""
        A model that predicts everyone better would also pass this test. One that had a special
        account of these people would gain more on them than on the rest. The default HIQL's
        estimated gain is larger on them for {len(larger) or "none"} of the {gains.shape[1]}
        baselines (compare the table's two rows for it, with their intervals).

        Predicting better need not be the work of changing intentions. On these same people, HIQL
        without switching {describe_gap(follow_ups[FIXED], "the baselines")}, and own last
        choice {describe_gap(follow_ups[LAST_CHOICE], "them")}.
    """)
else:
    chapter.say("No baseline gives up on anyone here, so there is nobody to follow.")
chapter.say(f"""
    Over whole games the default HIQL leaves {with_interval(unexplained[HIQL], ".1%")} of people
    unexplained, and the ceiling {with_interval(unexplained[ceiling], ".1%")}.
""")

# %% [markdown]
# ## Do the typologies agree?
#
# Each method, fitted now to all the data, gives each person a type. For DTW we take the six
# clusters of the published recipe, where the data allow six. For HIQL we take the motive that a
# person holds for longest. The adjusted Rand index {cite:p}`hubert1985` is 1 when two methods sort
# people alike, and 0 when they agree no more than chance would have it. Whether any of them agrees
# with people's own strategy tables is a claim of the chapter on strategy-method types.

# %% tags=["remove-input"]
intentions = chapter.cached(li.fit_intentions, panel)
clusters = chapter.cached(authors_clusters, panel, seed=seed)
if clusters is None:
    clusters = chapter.cached(li.cluster_players, panel, seed=seed)
bayesian = chapter.cached(fit_best_mode, panel, n_starts=24, seed=seed)
typologies = pd.DataFrame(
    {
        DTW: clusters.types,
        MIXTURE: chapter.cached(li.fit_mixture, panel, seed=seed).types,
        BAYESIAN: bayesian.types,
        CLASSO: (chapter.cached(li.fit_classo, panel, seed=seed).labels + 1).astype(str),
        HIQL: intentions.types,
    }
)


# %% tags=["remove-input"]
def agreement_table(typologies: pd.DataFrame) -> pd.DataFrame:
    """The adjusted Rand index of each pair of columns, each of which gives people a type."""
    codes = typologies.dropna().apply(lambda labels: pd.factorize(labels)[0])
    return codes.corr(adjusted_rand_score)


def cross_table(typologies: pd.DataFrame, by: str) -> pd.DataFrame:
    """People by their type under each method (rows) and under the method `by` (columns)."""
    others = typologies.columns.drop(by)
    tables = {method: pd.crosstab(typologies[method], typologies[by]) for method in others}
    return pd.concat(tables, names=["Method", "Type"])


several = typologies.loc[:, typologies.nunique() > 1]
if withheld := too_few_groups(trajectories(panel)):
    chapter.say(f"{withheld} We therefore do not cross the typologies.")
elif several.shape[1] < 2:
    chapter.say("Fewer than two methods find more than one type, so there is nothing to cross.")
else:
    agreement = agreement_table(several)
    chapter.table(
        agreement,
        "agreement",
        caption="The adjusted Rand index of each pair of the methods that find several types.",
    )
    pairs = agreement.stack()
    pairs = pairs[[first < second for first, second in pairs.index]]
    if pairs.max() < 0.5:
        rest = (
            "No two come halfway to agreeing, so a person's type depends on the method that asks."
        )
    else:
        rest = f"The least alike are {listed(pairs.idxmin())}, at {number(pairs.min())}."
    chapter.say(f"The closest pair is {listed(pairs.idxmax())}, at {number(pairs.max())}. {rest}")
    chapter.table(
        cross_table(several, several.columns[0]),
        "crossed",
        caption=f"The number of people of each type under one method (rows) and under "
        f"{several.columns[0]} (columns). If two methods agreed, each row would fill one column.",
    )

# %% tags=["remove-input"]
confused = forecasts.panel["participant"].isin(bayesian.confused.index[bayesian.confused])
if confused.any() and not withheld:
    over_blind = {model: forecasts.gain_over_blind(model, confused) for model in (BAYESIAN, HIQL)}
    chapter.say(f"""
        The Bayesian model has its own way of giving up: a confused type, which holds
        {counted(int(bayesian.confused.sum()), "person", "people")}. On their held-out decisions it
        {describe_gap(over_blind[BAYESIAN], "a blind guess")}, and the default HIQL
        {describe_gap(over_blind[HIQL], "a blind guess")}. These people were picked for the very
        decisions that are scored, which counts against both models.
    """)

# %% [markdown]
# ## Where it breaks
#
# **A good forecast is not a true story.** Two models that tell different stories can give nearly
# the same probabilities, and the contest cannot then choose between the stories.
#
# **The scoring rule is not everybody's own.** The mixture and C-Lasso are fitted to tokens and
# scored on levels, whereas the others are fitted to the levels themselves. The log score also
# punishes a confident miss very hard.
#
# **Short games handicap C-Lasso.** It estimates slopes for each person, which takes many rounds.
# In short games it can lose even on data that it made itself, so a low place here need not mean
# that its account of people is wrong.
#
# **Few units blur the ranking.** The paired errors allow for the sample of units that is scored,
# but not for the luck of the training folds. To see what a small experiment would find, we score
# the same predictions on six units drawn at random, and leave out the black boxes.

# %% tags=["remove-input"]
by_unit = forecasts.scores.drop(columns=list(BLACK_BOXES)).groupby(forecasts.panel["unit"]).sum()
if len(by_unit) < 12:
    chapter.say(f"These data have {counted(len(by_unit), 'unit')}, too few to draw from.")
else:
    rng = np.random.default_rng(seed)
    leaders = pd.Series([by_unit.sample(6, random_state=rng).sum().idxmax() for _ in range(400)])
    chapter.say(f"""
        The leader on all units ({best_account}) comes first in
        {(leaders == best_account).mean():.0%} of {len(leaders)} draws.
    """)

# %% [markdown]
# ## Key ideas
#
# - Compare models on the same held-out decisions, and judge a gap by its paired error.
# - A score means little alone. Own last choice gives it a floor, and a black box a ceiling.
# - To credit one ingredient, such as switching, compare two models that differ only in it.
# - "Unexplained" needs one definition, and people must not be picked on the decisions that are
#   then scored.
#
# ## Exercises
#
# **1.** Pick the people whom the default HIQL leaves unexplained over their whole game, and score
# own last choice against it on those same decisions. Then pick on the first half and score the
# second. What does the first method get wrong?

# %% tags=["solution"]
lost = forecasts.is_unexplained()[HIQL]
same_decisions = forecasts.gain(LAST_CHOICE, HIQL, forecasts.panel["participant"].map(lost))
later_decisions = follow_up_gain(forecasts, LAST_CHOICE, (HIQL,))
chapter.say(f"""
    On the decisions that picked the people, own last choice
    {describe_gap(same_decisions, "HIQL")}. On later ones it
    {describe_gap(later_decisions, "HIQL")}. The first method counts against HIQL the bad
    luck that put these people on the list, and so tends to flatter its rival.
""")

# %% [markdown]
# **2.** In which round can a model know least about a person? Compare the default HIQL's gain over
# a blind guess in round 1 with its gain afterwards.

# %% tags=["solution"]
opens = forecasts.panel["round"] == 1
first, later = (forecasts.gain_over_blind(HIQL, rows) for rows in (opens, ~opens))
chapter.say(f"""
    In round 1 it has seen nothing of the person, and gains {with_interval(first)} nats a decision.
    In later rounds it gains {with_interval(later)}.
""")

# %% tags=["remove-cell"]
chapter.record(
    best=table.index[0],
    best_baseline=best_baseline,
    yardstick=ceiling,
    completeness=complete.value,
    unexplained=unexplained[HIQL].value,
    **{f"log_score.{model}": score for model, score in table["log_score"].items()},
)
lead = forecasts.gain(HIQL, best_baseline)
if lead.low > 0 or lead.high < 0:
    finding = (
        f"Our model of intentions predicts new groups {'better' if lead.low > 0 else 'worse'} than "
        "the best of three models from economics."
    )
    if complete.low > 0 and np.isfinite(complete.high):
        finding += (
            f" It gains {complete.value:.0%} as much as machine learning does over a guess from "
            "each person's last choice."
        )
else:
    finding = (
        "These data cannot tell our model of intentions from the best of three models from "
        "economics."
    )
chapter.finish(finding)
