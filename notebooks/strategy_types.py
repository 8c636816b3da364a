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
max_intentions = 6  # the largest number of intentions tried
recovery_refits = 40  # resamples of units behind the interval of each recovery score
max_types = 5  # the largest number of Bayesian types tried
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

from latent_intentions.baselines.strategy_tables import (
    TABLE_TYPES,
    classify_tables,
    cluster_tables,
    simulate_tables,
)
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report import strategy_types as results
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import CANNOT_TELL, Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.figures.baselines import plot_recovery, plot_tables
from latent_intentions.report.text import listed, with_interval
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.recovery import balanced_recovery

chapter = Chapter("strategy_types", output)
corpus = load_corpus(chapter, studies=studies, participants=participants, seed=seed)
panel, tables, simulated = results.people_with_tables(corpus, seed)
units = panel.groupby("participant")["unit"].first().loc[tables.index]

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

# %%
truth = pd.Series(np.resize(TABLE_TYPES, planted_people), name="Planted type")
planted = simulate_tables(truth, seed=seed)
found = classify_tables(planted, "thoeni_volk")

# %% tags=["remove-input"]
chapter.table(
    pd.crosstab(truth, found).rename(index=str.capitalize, columns=results.short_name),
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
chapter.figure(
    plot_tables(tables, refined),
    "tables",
    caption=f"Thöni and Volk's rules sort the {len(tables):,} tables by their shape. The thick "
    "line is a type's mean table, and the faint lines are some of its members' tables.",
    alt="One small chart a type, of own contribution against the others' mean contribution.",
    simulated=simulated,
)
shares = pd.DataFrame(
    {
        scheme: {kind: clustered_share(labels == kind, units) for kind in TABLE_TYPES}
        for scheme, labels in {"Fischbacher et al.": types, "Thöni and Volk": refined}.items()
    }
)
shares.loc["unconditional cooperator", "Fischbacher et al."] = None
shares["Meta-analysis"] = pd.Series(results.META_ANALYTIC_SHARES)
chapter.table(
    shares.rename(index=str.capitalize).rename_axis("Type"),
    "shares",
    caption="The share of each type under the two schemes, beside Thöni and Volk's meta-analysis "
    "as Hausladen et al. quote it in a talk.",
    formats=".1%",
    simulated=simulated,
)
if not simulated:
    chapter.say(results.describe_shares(shares["Thöni and Volk"]))
    agreement = results.authors_agreement(tables, types)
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
# The table types are labels from outside: no model in this book has seen them. From here on we use
# Fischbacher et al.'s. We learn to tell them from play on some independent units, and then guess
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

# %%
two_types = types[types.isin(["conditional cooperator", "free rider"])]
summaries = results.summarise_play(panel)
from_play = balanced_recovery(summaries, two_types, units, refits=10 * recovery_refits, seed=seed)

# %% tags=["remove-input"]
verdict = chapter.claim(agree, from_play, simulated=simulated)
if from_play.low > 0.5:
    chapter.say(
        "The whole interval lies above guessing, so tables and play are related."
        + (" What stays open is whether they agree *often*." if verdict == CANNOT_TELL else "")
    )
rows = panel.assign(type=panel["participant"].map(types)).dropna(subset="type")
chapter.table(
    results.play_by_type(rows),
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
# types and C-Lasso. HIQL describes a person by the share of rounds spent in each intention. We also
# apply Manhattan clustering to play; it needs series of one length, so it takes each study apart.
#
# The same held-out regression then tries to turn each description into the table type. Two
# references frame the results: the three summaries above, and knowing only which study a person
# took part in. A description with nothing in it can score a little below guessing, since the
# regression learns only noise from it.

# %% tags=["remove-input"]
descriptions = results.describe_by_every_method(
    chapter, panel, tables.index, max_intentions, max_types, seed
)
tasks = {
    "Conditional or free rider": two_types,
    "Conditional, free rider or neither": two_types.reindex(types.index, fill_value="neither"),
}
scores = {
    task: pd.Series(
        {
            name: balanced_recovery(rows, labels, units, refits=recovery_refits, seed=seed)
            for name, rows in descriptions.items()
        }
    )
    for task, labels in tasks.items()
}
two_way = scores["Conditional or free rider"]
two_way[results.SUMMARIES] = from_play
clear = results.above_guessing(two_way)
chapter.figure(
    plot_recovery(scores, {task: 1 / labels.nunique() for task, labels in tasks.items()}),
    "recovery",
    caption=f"Of {len(clear)} methods, {clear.sum()} clearly beat guessing (dashed) at telling "
    f"conditional cooperators from free riders (left, {len(two_types):,} people). The right panel "
    f"adds everybody else as a third type ({len(types):,} people). Bars are 95% intervals.",
    alt="Dot charts of each method's balanced accuracy in recovering the strategy-table types.",
    simulated=simulated,
)
chapter.say(results.describe_recovery(two_way))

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
by_luck = balanced_recovery(summaries, shuffled, units, refits=recovery_refits, seed=seed)
chapter.say(f"It should be near 50%, and is {with_interval(by_luck, '.0%')}.")

# %% tags=["remove-cell"]
chapter.record(
    people=len(tables),
    share_conditional=(refined == "conditional cooperator").mean(),
    share_free_rider=(refined == "free rider").mean(),
    **{f"recovery.{name}": estimate.value for name, estimate in two_way.items()},
)
chapter.finish(
    f"Among {'simulated ' * simulated}people who were asked beforehand, play tells those who said "
    "they would match the others from those who said they would give nothing with "
    f"{from_play.value:.0%} balanced accuracy, where guessing scores 50%."
    if np.isfinite(from_play.value)
    else "Too few people have strategy tables to compare them with play."
)
