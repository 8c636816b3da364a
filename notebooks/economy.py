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
max_intentions = 6  # the largest number of intentions tried
simulated_groups = 1000  # groups behind each point of the tipping study
planner_refits = 6  # times that the models are refitted and the planners trained afresh
planner_lessons = 120  # games from which a planner learns
planner_games = 16  # games on which a planner is tried, for each refit and model
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import pandas as pd

import latent_intentions as li
from latent_intentions.baselines.strategy_tables import CONDITIONAL, FREE_RIDER, classify_tables
from latent_intentions.economy.corpus import planted_population
from latent_intentions.economy.engine import Game, play
from latent_intentions.economy.planners import FixedPlanner, run_planner
from latent_intentions.economy.realism import path_error
from latent_intentions.economy.restaging import held_out_play, restage
from latent_intentions.economy.sorted_groups import (
    NO_TYPES,
    WITH_TYPES,
    group_error,
    kinds_of,
    predict_paths,
    typed_populations,
)
from latent_intentions.economy.tipping import COLLAPSE, Company, tipping_points, tipping_study
from latent_intentions.economy.town import SHUFFLE, SORTING_RULES, Town
from latent_intentions.economy.trial import AWARE, BLIND, NOTHING, SORTING, WORLDS, planner_trial
from latent_intentions.evaluation.entrants import CLASSO, HIQL, LAST_CHOICE, MIXTURE
from latent_intentions.panel.studies.catalogue import load_strategy_tables, study_name
from latent_intentions.report import economy as report
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.comparison import describe_gap, standing
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.figures.economy import (
    plot_leads,
    plot_planned_paths,
    plot_restaged,
    plot_sorted_groups,
    plot_tipping,
)
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.folds import reserved_units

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
# takes HIQL or a baseline alike. In this chapter, HIQL always means the default form.

# %%
fit = chapter.cached(li.fit_intentions, panel, seed=seed, max_intentions=max_intentions)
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
# The number of intentions, and C-Lasso's groups and penalty, are those that earlier chapters chose
# on all the data. No model is told which study it is restaging.

# %%
classo = chapter.cached(li.fit_classo, panel, seed=seed)
sizes = fit.n_intentions, classo.k, classo.c
simulated = chapter.cached(held_out_play, panel, *sizes, seed=seed)
errors = report.error_table(panel, simulated)

# %% tags=["remove-input"]
error, unweighted = errors.loc[HIQL, [report.POOLED, report.UNWEIGHTED]]
by_study = report.errors_by(panel, simulated[HIQL], "study")["value"]
common = sorted(panel["n_rounds"].value_counts().index[:4])
lengths = report.errors_by(panel, simulated[HIQL], "n_rounds").loc[common]
by_length = lengths["value"]
chapter.figure(
    plot_restaged(panel, simulated, common),
    "restaged",
    caption=f"Left alone, HIQL comes closest to observed play in games of {by_length.idxmin()} "
    f"rounds (error {by_length.min():.2f}), and strays furthest in those of {by_length.idxmax()} "
    f"({by_length.max():.2f}). These are the game lengths with most decisions, and the bands are "
    "95% intervals.",
    alt="For several game lengths, the observed mean share by round and four simulated paths.",
)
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
if corpus.kind == "studies" and (reserved := reserved_units(panel)).any():
    unseen = path_error(panel[reserved], simulated[HIQL][:, reserved])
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

# %%
typology = chapter.cached(li.cluster_players, panel, seed=seed)
likeness = chapter.cached(report.likeness_table, panel, simulated, typology)

# %% tags=["remove-input"]
chapter.table(
    likeness,
    "likeness",
    caption="Held-out play, with 95% intervals, beside each model's simulation of it.",
    formats=".3f",
)
missed = {model: report.misses(likeness, model) for model in simulated}
chapter.say(f"""
    Of these {len(likeness)} statistics, HIQL misses the observed interval on
    {len(missed[HIQL]) or "none"}, C-Lasso on {len(missed[CLASSO]) or "none"}, the mixture on
    {len(missed[MIXTURE]) or "none"} and own last choice on {len(missed[LAST_CHOICE]) or "none"}.
""")
if missed[HIQL]:
    chapter.say(f"HIQL's misses are {listed(missed[HIQL])}.")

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
    kinds = kinds_of(classify_tables(load_strategy_tables(corpus.folder, standard_only=False)))
    populations = typed_populations(fit.model, panel, kinds, "grandjean_2022")
    paths = predict_paths(populations, sorted_play, kinds, seed=seed)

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
        report.sorted_groups_table(paths),
        "sorted",
        caption="Root mean squared errors, as shares of the endowment: for each group's own path, "
        "and for the mean path of groups with the same majority type.",
        formats=".3f",
    )
    gains = report.gains_by_treatment(paths)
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
companies = {
    "HIQL, groups of four": Company(fit),
    "HIQL, four, one committed": Company(fit, committed=1),
    "HIQL, groups of eight": Company(fit, group_size=8),
    "C-Lasso, groups of four": Company(classo),
}
tipping = tipping_study(companies, lengths=(5, 10, 20, 30), groups=simulated_groups, seed=seed)

# %% tags=["remove-input"]
collapsed = tipping.set_index(["company", "rounds", "free_riders"])["collapsed"].to_dict()
plain, helped, large, _ = companies
chapter.figure(
    plot_tipping(tipping),
    "tipping",
    caption=f"In ten rounds, one free rider takes the share of HIQL's groups of four that collapse "
    f"from {collapsed[plain, 10, 0]:.0%} to {collapsed[plain, 10, 1]:.0%}. Collapse means giving "
    f"under {COLLAPSE:.0%} of the endowment. Each point is {simulated_groups:,} groups, so its "
    f"standard error is at most {50 / simulated_groups**0.5:.1f} percentage points.",
    alt="Four charts of the part of groups that collapse against the number of free riders.",
    simulated=True,
)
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
# The planner runs a *town* of many groups, and every few rounds it has a turn, in which it picks a
# rule. A rule puts people in order, say by their last gift, and seats like with like. It also says
# whether the committed contributors, one to a group, join the lowest, the middling or the highest
# people in that order. We compare two planners who learn which rule to pick.
#
# - A **type-blind** planner sees a summary of past contributions. It may keep the groups, draw
#   lots, or sort by the last gift or by the mean gift so far.
# - An **intention-aware** planner also sees how likely HIQL finds each intention, given the play so
#   far. It may also sort by *promise*: how much someone is expected to give, plus how much more
#   they would give among generous mates than among stingy ones, each in standard deviations. This
#   seats the givers with those who will follow them.
#
# Neither sees anybody's true intention. The problem is the Gymnasium environment
# `economy.environment.Planning`, and both planners learn by trial and error, with the deep
# Q-network {cite:p}`mnih2015` that Part IV explains. Their reward is *welfare*: mean earnings a
# round, in endowments, the committed contributors' included.

# %% tags=["remove-input"]
town = Town()
chapter.say(f"""
    The town has {town.people} fitted people and {town.committed} committed contributors, in groups
    of {town.game.group_size}. After a first round in random groups the planner has {town.turns}
    turns of {town.turn_rounds} rounds, and reseats people in every round. It then leaves, and the
    groups stay as they are until round {town.game.n_rounds}. Welfare is 1 if nobody gives, and
    {town.game.payoff(1, 1):.1f} if everybody gives everything.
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

# %%
trial = chapter.cached(
    planner_trial,
    panel,
    *sizes,
    refits=planner_refits,
    lessons=planner_lessons,
    games=planner_games,
    seed=seed,
)
leads = {world: trial.estimate(world, AWARE, over=SORTING) for world in WORLDS}

# %% tags=["remove-input"]
lasting = trial.table(CLASSO)["afterwards"].map(lambda share: share.value)
chapter.figure(
    plot_planned_paths(trial),
    "planned",
    caption=f"Once the planner has left (shaded), C-Lasso's people give from {lasting.min():.2f} "
    f"to {lasting.max():.2f}, depending on who planned. Each panel has one model's people, over "
    f"{counted(planner_refits, 'refit')} of {counted(planner_games, 'game')}. The vertical axis "
    "does not start at zero.",
    alt="Mean contributions by round under five planners, in three simulated populations.",
    simulated=True,
)
for name, over, caption in (
    ("outcomes", None, "The five planners among C-Lasso's people, with 95% intervals."),
    ("leads", SORTING, "Each planner's lead over sorting by last gift, in the same games."),
):
    chapter.table(
        trial.table(CLASSO, over=over).rename(columns=report.OUTCOME_NAMES).rename_axis("Planner"),
        name,
        caption=f"{caption} The last two columns are the poorest tenth's earnings a round, and "
        "the share given once the planner has left.",
        formats=".3f",
        simulated=True,
    )
rules = report.favourite_rules(trial, CLASSO, AWARE)
poorest, afterwards = (
    trial.estimate(CLASSO, AWARE, outcome, over=SORTING) for outcome in ("worst_off", "afterwards")
)
sorting_gain, sorting_poorest = (
    trial.estimate(CLASSO, SORTING, outcome, over=NOTHING) for outcome in ("welfare", "worst_off")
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
by_refit = trial.values(CLASSO, AWARE, over=SORTING).groupby("refit").mean()
average_lead = clustered_mean(by_refit, by_refit.index)
chapter.say(f"""
    The interval for welfare is a demanding one. It is for a single planner, trained once on a
    single sample, so more refits do not shrink it to nothing. The planner is ahead in
    {(by_refit > 0).sum()} of the {len(by_refit)} refits, and the usual interval
    for their *average* is
    {with_interval(average_lead, "+.4f")}. That one takes our sample as given, and we do not judge
    by it.
""")
over_blind = trial.estimate(CLASSO, AWARE, over=BLIND)
_ = chapter.claim(tailoring, over_blind, simulated=True)

# %% [markdown]
# ## Where it breaks
#
# **The verdict belongs to a model.** Here are the same planners among all three populations.

# %% tags=["remove-input"]
chapter.figure(
    plot_leads(trial),
    "leads",
    caption="The intention-aware planner's lead in welfare over sorting by last gift has an "
    f"interval above zero under {sum(lead.low > 0 for lead in leads.values())} of the {len(leads)} "
    "models. Bars are 95% intervals.",
    alt="Points with intervals for four planners, in three simulated populations.",
    simulated=True,
)
chapter.say(f"""
    Among the people it trained on, the intention-aware planner
    {describe_gap(leads[HIQL], "sorting", ".4f")}. Among the mixture's people it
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
unaided, seeds = Town(committed=0), range(20)
by_gift, by_lot = (
    run_planner(FixedPlanner(rule), fit, unaided, seeds)["welfare"]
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
matching = {"Conditional cooperators": Company(planted_population(["conditional cooperator"]))}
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
    path_rmse=error.value,
    path_rmse_every_round_alike=unweighted.value,
    path_rmse_worst_study=by_study.max(),
    welfare_over_sorting=leads[CLASSO].value,
    welfare_over_sorting_low=leads[CLASSO].low,
    welfare_over_sorting_high=leads[CLASSO].high,
    welfare_over_sorting_average_low=average_lead.low,
    welfare_over_blind=over_blind.value,
)
chapter.finish(
    f"Simulated groups miss a round's mean gift by about {error.value:.0%} of the endowment"
    + (", and by more in games of some lengths" if len(far_off) else "")
    + f". In simulation, sorting people by their intentions {standing(leads[CLASSO])} sorting "
    "them by their last gift."
)
