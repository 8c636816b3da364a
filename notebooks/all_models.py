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
max_intentions = 6  # the largest number of intentions tried
n_folds = 3  # folds of whole units on which the models are compared
left_out = None  # the study to predict from the others; None is the largest
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

import latent_intentions as li
from latent_intentions.baselines.bayesian.fit import fit_best_mode
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.evaluation.comparison import forecast
from latent_intentions.evaluation.entrants import (
    BASELINES,
    BAYESIAN,
    CLASSO,
    DTW,
    FIXED,
    HIQL,
    LAST_CHOICE,
    MIXTURE,
    PUBLISHED,
    YARDSTICKS,
)
from latent_intentions.evaluation.families import simulate_family
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report import comparison as results
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.figures.comparison import (
    plot_accuracy_against_complexity,
    plot_calibration,
)
from latent_intentions.report.text import counted, listed, number, plain, with_interval
from latent_intentions.report.typology import too_few_groups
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
# | Default HIQL | Intentions with feature rewards, which can switch | The number of intentions |
# | HIQL without switching | The same, but each person keeps one | The number of intentions |
# | Gradient boosting | Decision trees on dozens of summaries of the past | The number of trees |
# | GRU | A gated recurrent network that reads those summaries | The length of training |
#
# The finite mixture, the Bayesian types and C-Lasso are the *economists' baselines*, in our
# adaptations, as their chapters explain. To save time, HIQL's number of intentions is here the one
# among 1, 2, 3, 4 and the largest allowed that best predicts a third of the training units, so it
# can differ from that of Part II.
#
# The last two entrants are black boxes. They offer no account of anyone, but they show how much can
# be predicted at all, and we call the better of them the *yardstick*. Following the idea of
# {cite:t}`fudenberg2022`, a model's *completeness* is how far its log score has come from that of
# own last choice to that of the yardstick:
#
# $$
# \text{completeness} = \frac{\text{model} - \text{own last choice}}
# {\text{yardstick} - \text{own last choice}}.
# $$

# %% [markdown] tags=["not-own-data"]
# ## A contest with a known winner
#
# A fair contest is won, or tied, by the model that made the data. We simulate people from the
# finite mixture, and other people from the default HIQL, and let both models compete on each.
# The guide reports the same test for seven families against all the entrants.

# %% tags=["not-own-data"]
rivals = [MIXTURE, HIQL]
planted = {family: simulate_family(family, planted_people, **settings) for family in rivals}
contests = {
    family: li.compare_models(people, models=rivals, n_folds=2, **settings)
    for family, people in planted.items()
}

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
chapter.table(
    results.headed(table, "log_score", "standard_error", "behind", "paired_error", "completeness"),
    "scores",
    caption=f"All {len(panel):,} decisions, in nats a decision. Errors are clustered by unit. "
    "The paired error is the standard error of the gap to the best model. It is the one to judge a "
    "gap by, because a unit that is hard to predict tends to be hard for every model.",
    formats=results.FORMATS,
)
best_baseline = table.index[table.index.isin(BASELINES)][0]
best_account = table.index[~table.index.isin(YARDSTICKS)][0]
complete = forecasts.completeness(HIQL)


def gap(model: str, rival: str, words: str) -> str:
    return results.describe_gap(forecasts.gain(model, rival), words)


chapter.say(f"""
    In nats a decision, the default HIQL
    {gap(HIQL, best_baseline, f"the best of the three baselines ({best_baseline})")}. It
    {gap(HIQL, forecasts.yardstick, f"the yardstick ({forecasts.yardstick})")}, and it
    {gap(HIQL, FIXED, "the same model without switching")}. That last comparison is the only one
    that isolates switching: the others also differ in what the models are told about the past.
    HIQL in its published form {gap(PUBLISHED, LAST_CHOICE, "own last choice")}.
""")
if np.isfinite(complete.value):
    blend = np.mean([forecasts.probabilities[name] for name in YARDSTICKS], axis=0)
    blended = mean_log_score(blend, forecasts.panel)
    chapter.say(f"""
        The default HIQL's completeness is {with_interval(complete)}. A yardstick is only the best
        that we could build: averaging the two black boxes scores {number(blended, ".3f")},
        against {number(table.loc[forecasts.yardstick, "log_score"], ".3f")} for the better one.
    """)
else:
    chapter.say("Neither black box beats own last choice here, so completeness is undefined.")
if corpus.kind == "studies":
    chapter.say("""
        The default's features were designed on four fifths of these units, which these folds
        cannot undo. The chapter on intentions in the public goods game gives its completeness on
        the fifth that was set aside.
    """)
chapter.figure(
    plot_accuracy_against_complexity(table),
    "complexity",
    caption=f"{best_account} scores best among the models that are not black boxes, with "
    f"{table.loc[best_account, 'parameters']:,} parameters against the yardstick's "
    f"{table.loc[forecasts.yardstick, 'parameters']:,}. Bars reach two paired standard errors "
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
miscalibration = table["calibration_error"]
chapter.figure(
    plot_calibration(forecasts, list(table.index)),
    "calibration",
    caption=f"The largest calibration error is {miscalibration.max():.3f}, for "
    f"{miscalibration.idxmax()}. A calibrated model follows the dashed "
    "line. Larger dots hold more predictions, and the smallest may hold only a few.",
    alt="One small chart a model, of how often a level was chosen against its stated probability.",
)
chapter.table(
    results.headed(table, "calibration_error", "parameters", "seconds"),
    "costs",
    caption="Calibration and cost. Parameters and seconds are medians over the folds, and the DTW "
    "types also store their training series. The seconds are processor time, with the choice of "
    "settings. They depend on the machine, and are the only figures that vary between builds.",
    formats=results.FORMATS,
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
    shown = results.headed(away, "log_score", "behind", "paired_error", "completeness")
    chapter.table(
        shown.assign(**{"Log score in the folds": at_home}),
        "left-out",
        caption=f"The {len(abroad.panel):,} decisions of {study_name(study)}, predicted from the "
        "other studies. The last column is what the same decisions scored in the main contest.",
        formats=results.FORMATS | {"Log score in the folds": ".3f"},
    )
    change = away["log_score"] - at_home
    chapter.say(f"""
        On the study left out ({plain(study_name(study))}), the default HIQL
        {results.describe_gap(abroad.gain(HIQL, best_baseline), best_baseline)}, and
        {results.describe_gap(abroad.gain(HIQL, abroad.yardstick), "the yardstick")}. Never having
        seen the study changes its score by {number(change[HIQL], ".3f")}, and the yardstick's by
        {number(change[abroad.yardstick], ".3f")}. This is only one study. Set the parameter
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
rescues = {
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

# %%
unexplained = {model: forecasts.unexplained(model) for model in table.index}
rescued = {
    model: forecasts.rescue(model, BASELINES) for model in (PUBLISHED, HIQL, FIXED, LAST_CHOICE)
}

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame({"People unexplained": unexplained}).rename_axis("Model"),
    "unexplained",
    caption="The share of people whom each model predicts no better than a blind guess.",
    formats=".1%",
)
chapter.claim(leftover, forecasts.unexplained(*BASELINES))
followed = results.follow_up_table(forecasts)
chapter.table(
    followed,
    "followed",
    caption="The second half of the games of the people whom each baseline (column) gave up on, in "
    "nats a decision. A row that names a model gives its gain over that baseline. For "
    "contrast, the last row scores the second halves of everyone else.",
)
for model, claim in rescues.items():
    chapter.claim(claim, rescued[model] if np.isfinite(rescued[model].value) else None)
if np.isfinite(rescued[HIQL].value):
    gains = followed.loc[[HIQL, results.ELSEWHERE]].map(lambda gain: gain.value)
    larger = gains.columns[gains.loc[HIQL] > gains.loc[results.ELSEWHERE]]
    chapter.say(f"""
        A model that predicts everyone better would also pass this test. One that had a special
        account of these people would gain more on them than on the rest. The default HIQL's
        estimated gain is larger on them for {len(larger) or "none"} of the {gains.shape[1]}
        baselines (compare the table's two rows for it, with their intervals).

        Predicting better need not be the work of changing intentions. On these same people, HIQL
        without switching {results.describe_gap(rescued[FIXED], "the baselines")}, and own last
        choice {results.describe_gap(rescued[LAST_CHOICE], "them")}.
    """)
else:
    chapter.say("No baseline gives up on anyone here, so there is nobody to follow.")
chapter.say(f"""
    Over whole games the default HIQL leaves {with_interval(unexplained[HIQL], ".1%")} of people
    unexplained, and the yardstick {with_interval(unexplained[forecasts.yardstick], ".1%")}.
""")

# %% [markdown]
# ## Do the typologies agree?
#
# Each method, fitted now to all the data, gives each person a type. For DTW we take the six
# clusters of the published recipe, where the data allow six. For HIQL we take the intention that a
# person holds for longest. The adjusted Rand index {cite:p}`hubert1985` is 1 when two methods sort
# people alike, and 0 when they agree no more than chance would have it. Whether any of them agrees
# with people's own strategy tables is a claim of the chapter on strategy-method types.

# %% tags=["remove-input"]
intentions = chapter.cached(li.fit_intentions, panel, seed=seed, max_intentions=max_intentions)
clusters = chapter.cached(authors_clusters, panel, seed=seed)
clusters = clusters or chapter.cached(li.cluster_players, panel, seed=seed)
bayesian = chapter.cached(fit_best_mode, panel, n_starts=24, seed=seed)
typologies = pd.DataFrame(
    {
        DTW: clusters.types,
        MIXTURE: chapter.cached(li.fit_mixture, panel, seed=seed).labels,
        BAYESIAN: bayesian.labels.map(dict(enumerate(bayesian.names))),
        CLASSO: chapter.cached(li.fit_classo, panel, seed=seed).labels,
        HIQL: results.usual_intentions(panel, intentions.posterior, intentions.names),
    }
)
several = typologies.loc[:, typologies.nunique() > 1]
if withheld := too_few_groups(trajectories(panel)):
    chapter.say(f"{withheld} We therefore do not cross the typologies.")
elif several.shape[1] < 2:
    chapter.say("Fewer than two methods find more than one type, so there is nothing to cross.")
else:
    agreement = results.agreement_table(several)
    chapter.table(
        agreement,
        "agreement",
        caption="The adjusted Rand index of each pair of the methods that find several types.",
    )
    pairs = agreement.stack()[lambda pair: [a < b for a, b in pair.index]]
    chapter.say(
        f"The closest pair is {listed(pairs.idxmax())}, at {number(pairs.max())}. "
        + (
            "No two come halfway to agreeing, so a person's type depends on the method that asks."
            if pairs.max() < 0.5
            else f"The least alike are {listed(pairs.idxmin())}, at {number(pairs.min())}."
        )
    )
    chapter.table(
        results.cross_table(several, several.columns[0]),
        "crossed",
        caption=f"The number of people of each type under one method (rows) and under "
        f"{several.columns[0]} (columns). If two methods agreed, each row would fill one column.",
    )

confused = forecasts.panel["participant"].isin(bayesian.confused.index[bayesian.confused])
if confused.any() and not withheld:
    edge = {model: forecasts.gain_over_blind(model, confused) for model in (BAYESIAN, HIQL)}
    chapter.say(f"""
        The Bayesian model has its own way of giving up: a confused type, which holds
        {counted(int(bayesian.confused.sum()), "person", "people")}. On their held-out decisions it
        {results.describe_gap(edge[BAYESIAN], "a blind guess")}, and the default HIQL
        {results.describe_gap(edge[HIQL], "a blind guess")}. These people were picked for the very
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
by_unit = forecasts.scores.drop(columns=list(YARDSTICKS)).groupby(forecasts.panel["unit"]).sum()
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
later_decisions = forecasts.rescue(LAST_CHOICE, (HIQL,))
chapter.say(f"""
    On the decisions that picked the people, own last choice
    {results.describe_gap(same_decisions, "HIQL")}. On later ones it
    {results.describe_gap(later_decisions, "HIQL")}. The first method counts against HIQL the bad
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
    yardstick=forecasts.yardstick,
    completeness=complete.value,
    unexplained=unexplained[HIQL].value,
    **{f"log_score.{model}": score for model, score in table["log_score"].items()},
)
lead = forecasts.gain(HIQL, best_baseline)
standing = "better" if lead.low > 0 else "worse" if lead.high < 0 else None
chapter.finish(
    (
        f"Our model of intentions predicts new groups {standing} than the best of three models "
        "from economics."
        if standing
        else "These data cannot tell our model of intentions from the best of three models from "
        "economics."
    )
    + (
        f" It gains {complete.value:.0%} as much as machine learning does over a guess from each "
        "person's last choice."
        if standing and complete.low > 0 and np.isfinite(complete.high)
        else ""
    )
)
