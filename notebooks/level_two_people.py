# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Back to people: selfish, or just pessimistic?
#
# Someone gives nothing, round after round. They may be a free rider. Or they may be a conditional
# cooperator who expects free riders. The first would never give, and the second would give in
# better company. Can contributions alone tell them apart?
#
# This is the previous chapter's question, asked of people, and this time we can check the answer.
# {cite:t}`fischbacher2010` and {cite:t}`gaechter2017` asked their participants in every round what
# they expected the others to give. They also had each fill in a *strategy table*: what they would
# give for each mean contribution of the others. We hide the beliefs and the tables, and fit two
# models, or *accounts*, to the contributions. Then we compare what each account infers with what
# people said.

# %% tags=["parameters"]
studies = None  # the folder of public studies; None is data/raw
believer_groups = 40  # groups of four in each simulated population
believer_rounds = 10  # rounds in each simulated game
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import pandas as pd

from latent_intentions.games import elicited
from latent_intentions.games.elicited import LAST_MEAN, LOW_GIVING, OWN_MEAN, SMOOTHED_MEAN
from latent_intentions.games.equilibrium import solve_game
from latent_intentions.games.people import infer_held_out
from latent_intentions.games.public_goods import public_goods_game, simulate_believers
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.elicited_corpus import load_elicited
from latent_intentions.report.figures.games import plot_beliefs, plot_tables, plot_twins
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("level_two_people", output)
planted = {
    level: simulate_believers(believer_groups, level, rounds=believer_rounds, seed=seed)
    for level in (1, 2)
}
panel, tables = load_elicited(chapter, studies, otherwise=planted[2])
CONTEST = "beats", "trails", "cannot clearly beat"


def by_sign(gain: Estimate, better: str, worse: str, unclear: str) -> str:
    return better if gain.low > 0 else worse if gain.high < 0 else unclear


def show(table: pd.DataFrame, name: str, headings: list[str], caption: str) -> None:
    labelled = table.rename_axis(headings[0]).set_axis(headings[1:], axis=1)
    chapter.table(labelled, name, caption=caption, formats=".3f")


# %% [markdown]
# ## Two accounts
#
# Suppose that person $i$ expects the others to give a mean share $m$, and then gives the share
# $c_i = g_i + b_i m$, kept between nothing and everything. The *generosity* $g_i$ is what they wish
# to give when they expect nothing, and can be negative for someone who needs much encouragement.
# The *slope* $b_i$ is their wish to match the others. This rule is the best reply in a game with
# the cost $\tfrac12 (c_i - g_i - b_i m)^2$, so the previous chapter's solver applies.

# %% tags=["remove-input"]
chapter.figure(
    plot_twins(),
    "twins",
    caption="Two different people, who act alike for as long as they expect little.",
    alt="A rising line and a flat line that meet at zero.",
    simulated=False,
)

# %% [markdown]
# The two accounts differ in where the expectation $m$ comes from.
#
# - At **level 1** everybody knows their group's true preferences, and expects its equilibrium.
# - At **level 2** each person imagines a game against "the rest", treated as one player, and
#   expects the equilibrium of that game. Everybody imagines the rest to have the same slope, but
#   each makes their own guess at its generosity. After each round they move the guess part of the
#   way towards the generosity that would explain what they saw.
#
# A few noisy rounds cannot fix a person's parameters. So our estimate for each person starts from a
# prior that is common to the population, and each contribution updates it. The update is that of a
# *Kalman filter*: it moves the estimate in proportion to the surprise, in the direction that the
# equilibrium's derivative gives. In both accounts generosity may drift, so level 1 too can describe
# a decline.
#
# The prior and the other common settings are fitted on half of the independent units and used on
# the other half, and then the halves swap. The belief inferred for a round uses earlier rounds
# only.
#
# ## A known truth
#
# We simulate one population of each kind, with free riders, conditional cooperators and
# cooperators. Their stated beliefs are their true ones plus noise. The baseline guess at a belief
# is *last round's mean*, what the others gave in the round before. An account's *gain* is how much
# nearer to the stated beliefs it comes than the baseline does, on average.


# %%
def read(panel: pd.DataFrame) -> dict:
    contributions = panel.drop(columns="belief")
    return {
        f"Level {level}": chapter.cached(infer_held_out, contributions, level, seed=seed)
        for level in (1, 2)
    }


rehearsal = {level: read(rows) for level, (rows, _) in planted.items()}

# %% tags=["remove-input"]
gains = {}
for level, (rows, _) in planted.items():
    errors = elicited.belief_errors(rows, {name: fit[0] for name, fit in rehearsal[level].items()})
    scored = elicited.error_table(errors, rows["unit"], LAST_MEAN)
    gains[f"People at level {level}"] = scored["gain"]
gains = pd.DataFrame(gains).loc[["Level 1", "Level 2"]]
chapter.table(
    gains.rename_axis("Account"),
    "planted",
    caption="Each account's gain on last round's mean, in shares of the endowment, with 95% "
    f"intervals. Each population has {4 * believer_groups:,} people.",
    formats=".3f",
    simulated=True,
)
winners = gains.map(lambda gain: gain.value).idxmax()
chapter.say(f"""
    The account that comes nearest is {winners.iloc[0].lower()} for people at level 1, and
    {winners.iloc[1].lower()} for people at level 2. The gains are limited by the noise in the
    statements themselves.
""")

# %% [markdown]
# ## What people expect
#
# Level-2 inference was proposed on simulated games, so the two claims tested on this page are our
# own conjectures. Besides last round's mean, we try a second guess that needs no model. The
# *smoothed mean* averages what the others gave in all earlier rounds, and halves a round's weight
# with each round that passes.

# %% tags=["remove-input"]
reads_beliefs = Claim(
    key="level_two_reads_beliefs",
    statement="A level-2 account guesses people's beliefs better than last round's mean does",
    source="our conjecture, after Khan, Li and Fridovich-Keil",
    theirs="not tested on people",
    measure="How much nearer to stated beliefs it comes than last round's mean, in shares",
    above=0,
    spec=".3f",
)
finds_pessimists = Claim(
    key="level_two_finds_pessimists",
    statement="A level-2 account tells discouraged conditional cooperators from free riders "
    "better than their mean contribution does",
    source="our conjecture, after Khan, Li and Fridovich-Keil",
    theirs="not tested on people",
    measure="Its gain on the mean contribution in the chance of ranking such a pair of low givers",
    above=0,
    spec=".3f",
)

# %%
fits = read(panel)
inferred = {name: inference for name, (inference, _) in fits.items()}
belief_errors = elicited.belief_errors(panel, inferred)
beliefs = elicited.error_table(belief_errors, panel["unit"], LAST_MEAN)

# %% tags=["remove-input"]
scores = {name: inference.decisions["log_score"] for name, inference in inferred.items()}
score_gain = clustered_mean(scores["Level 2"] - scores["Level 1"], panel["unit"])
rates = [account.settings["learning rate"] for account in fits["Level 2"][1]]
stalled = sum(not account.converged for _, accounts in fits.values() for account in accounts)
caveat = f"{stalled} of the 4 searches stopped before converging." if stalled else ""
chapter.say(f"""
    First, how well do the accounts predict the contributions themselves? The held-out log score,
    one step ahead, is {number(scores["Level 1"].mean(), ".3f")} nats a decision at level 1 and
    {number(scores["Level 2"].mean(), ".3f")} at level 2. The difference is
    {with_interval(score_gain, ".3f")}, which
    {by_sign(score_gain, "favours level 2", "favours level 1", "favours neither clearly")}. As
    fitted on the two halves, level 2's people move their guess
    {listed(f"{rate:.0%}" for rate in rates)} of the way each round. {caveat}
""")
chapter.figure(
    plot_beliefs(panel, elicited.belief_guesses(panel, inferred)),
    "beliefs",
    caption="The nearer a line is to the dashed one, the better that guess follows the mean stated "
    "belief, which no account has seen. The table below scores the guesses person by person.",
    alt="Stated and inferred beliefs by round, in a chart for each study.",
)
show(
    beliefs,
    "beliefs",
    ["Guess", "Mean distance from the stated belief", "Gain on last round's mean"],
    "Guesses at each stated belief from round 2 on, in shares of the endowment, with 95% "
    "intervals. A positive gain beats last round's mean.",
)
chapter.claim(reads_beliefs, beliefs.loc["Level 2", "gain"])
over_smoothing = clustered_mean(
    belief_errors[SMOOTHED_MEAN] - belief_errors["Level 2"], panel["unit"]
)
nearer = belief_errors[LAST_MEAN] - belief_errors["Level 2"]
by_study = listed(
    f"{with_interval(clustered_mean(nearer[rows.index], rows['unit']), '.3f')} in {study_name(key)}"
    for key, rows in panel.groupby("study")
)
each_study = f"Level 2's gain is {by_study}." if panel["study"].nunique() > 1 else ""
beyond_averaging = by_sign(
    over_smoothing,
    "the account adds something to averaging",
    "plain averaging does better than the account",
    "we cannot say that the account adds to averaging",
)
chapter.say(f"""
    {each_study}
    Any gain on last round's mean could come from mere averaging over past rounds,
    which needs no game. Against the smoothed mean, level 2's gain is
    {with_interval(over_smoothing, ".3f")}, so {beyond_averaging}.
""")

# %% [markdown]
# ## What people want
#
# Each person's inferred generosity and slope imply a whole strategy table. The baseline is a flat
# table at their own mean contribution.

# %%
guessed = elicited.guessed_tables(panel, inferred)
units = panel.groupby("participant")["unit"].first()
preferences = elicited.error_table(elicited.table_errors(guessed, tables), units, OWN_MEAN)

# %% tags=["remove-input"]
chapter.figure(
    plot_tables(tables, guessed),
    "tables",
    caption="The nearer a line is to the dashed one, the better that account recovers the mean "
    "stated table. People are sorted into types by their stated tables.",
    alt="A small chart for each type, of its stated reply and two inferred replies.",
)
show(
    preferences,
    "tables",
    ["Guess", "Mean distance from the stated table", "Gain on the flat table"],
    f"Guesses at the tables of {counted(len(tables), 'person', 'people')}, in shares of the "
    "endowment. A positive gain beats the flat table.",
)
alike = guessed["Level 2"] * 0 + guessed["Level 2"].mean()
apart = elicited.table_errors({"alike": alike, "own": guessed["Level 2"]}, tables)
personal = clustered_mean(apart["alike"] - apart["own"], units)
reading = by_sign(
    personal,
    "the account reads differences between people, if only in how much they give",
    "the account misreads the differences between people",
    "we cannot say that the account reads differences between people",
)
chapter.say(f"""
    If most tables rise, almost any rising line will beat a flat one. So we also try giving
    everybody the same table, the average of those that level 2 infers. Each person's own inferred
    table gains {with_interval(personal, ".3f")} on that, so {reading}.
""")

# %% [markdown]
# Now the opening question. Take the *low givers*: the people who gave less than a fifth of their
# endowment on average, and whose tables call them a conditional cooperator or a free rider. Rank
# them by what an account says that they would give if the others gave everything. Then draw one
# person of each type. How often does the conditional cooperator rank higher? Guessing gives one
# half. The baseline ranks people by their own mean contribution.

# %%
in_good_company = pd.DataFrame({name: table["reply_20"] for name, table in guessed.items()})
kinds = tables["authors_type"].reindex(in_good_company.index)
low = kinds.isin(["conditional cooperator", "free rider"]) & (
    in_good_company[OWN_MEAN] < LOW_GIVING
)
conditional = kinds[low] == "conditional cooperator"
ranking = elicited.separation(in_good_company[low], conditional, units[low], OWN_MEAN, seed=seed)

# %% tags=["remove-input"]
show(
    ranking,
    "ranking",
    ["Ranked by", "Chance of the right order", "Gain on the mean contribution"],
    f"Low givers: {counted(conditional.sum(), 'conditional cooperator')} and "
    f"{counted((~conditional).sum(), 'free rider')}.",
)
table_gain, ranking_gain = preferences.loc["Level 2", "gain"], ranking.loc["Level 2", "gain"]
plain_chance = ranking.loc[OWN_MEAN, "chance"].value
# A perfect baseline cannot be beaten, and with only one type there is no pair to rank.
testable = plain_chance < 1
chapter.claim(finds_pessimists, ranking_gain if testable else None)
against_baseline = by_sign(
    ranking_gain, "better than that", "worse than that", "neither clearly better nor clearly worse"
)
if testable:
    chapter.say(f"""
        By their own tables, {conditional.mean():.0%} of these low givers would cooperate in better
        company. The mean contribution alone puts {plain_chance:.0%} of the pairs in the right
        order, and level 2 does {against_baseline}.
    """)
else:
    chapter.say("""
        Among these low givers there is no pair that the mean contribution puts in the wrong order.
        No account could do better, so these data cannot test the claim.
    """)

# %% [markdown]
# ## Where it breaks
#
# **A slope shows only when beliefs move.** In a group that has stopped giving, nothing in the
# record says what anyone would do in better company, and the estimate falls back on the prior. This
# is the case of the two cars that never meet.

# %% tags=["remove-input"]
quiet = panel[panel["participant"].map(panel.groupby("participant")["share"].max()) == 0]
silent = kinds[quiet["participant"].unique()]
chapter.say(
    f"Here {counted(len(silent), 'person', 'people')} never gave anything, and "
    f"{(silent == 'conditional cooperator').sum() or 'none'} of them filled in the table of a "
    "conditional cooperator. People expected the others to give a half or more in "
    f"{(panel['belief'].dropna() >= 0.5).mean():.0%} of all decisions, so the upper half of an "
    "inferred table rests on that part of the record."
)

# %% [markdown]
# **The accounts are simple.** Their people think only of the present round, and reply along a
# straight line, so no inferred table can rise and then fall. Someone who gives in order to keep
# others giving is read as generous, although their table, filled in for a single game, may be all
# zeros. Level 2 here also learns while level 1 does not, so neither account contains the other, and
# a better score may be owed to the learning. And a stated belief is a report, which may be careless
# or may excuse a choice.
#
# ## Key ideas
#
# - A low contribution may come from a preference or from a belief, and the two call for different
#   remedies.
# - Fitting contributions does not show that a model has the right beliefs. Test it on something
#   that it never saw, against a baseline that needs no model.
# - To separate goals from beliefs, measure the beliefs or make them vary.
#
# ## Exercises
#
# **1.** A conditional cooperator has a generosity of 0.02 and a slope of 0.9. What do they give if
# they imagine the rest to be free riders, or to be like themselves, or to give 0.8 regardless?

# %% tags=["solution"]
imagined = [[0.02, 0.9, *rest] for rest in ([0, 0], [0.02, 0.9], [0.8, 0])]
given = solve_game(public_goods_game(2), [], imagined).controls[:, 0, 0]
chapter.say(f"They give {listed(map(number, given))}, with no change in what they want.")

# %% [markdown]
# **2.** The mean distance rewards a guess that is often exact, as last round's mean is for anyone
# who simply repeats it. Score the beliefs by squared distance, which punishes large misses. Does
# the verdict on level 2 change?

# %% tags=["solution"]
squared = elicited.error_table(100 * belief_errors**2, panel["unit"], LAST_MEAN)
show(
    squared,
    "squared",
    ["Guess", "Mean squared distance", "Gain on last round's mean"],
    "Guesses at each stated belief, scored in squared shares times 100.",
)
chapter.say(f"""
    By squared distance, level 2 {by_sign(squared.loc["Level 2", "gain"], *CONTEST)} last round's
    mean. By plain distance it {by_sign(beliefs.loc["Level 2", "gain"], *CONTEST)} that mean. The
    claim above keeps the measure that was stated with it.
""")

# %% tags=["remove-cell"]
belief_gain = beliefs.loc["Level 2", "gain"]
chapter.record(
    people=len(units),
    log_score_gain=score_gain.value,
    belief_gain=belief_gain.value,
    belief_gain_over_smoothing=over_smoothing.value,
    table_gain=table_gain.value,
    table_gain_over_average=personal.value,
    ranking_gain=ranking_gain.value,
)
spotting = (
    f" It {by_sign(ranking_gain, *CONTEST)} a person's mean contribution at telling discouraged "
    "cooperators from free riders."
)
chapter.finish(
    f"At guessing what people expect of their group, a model of mistaken beliefs "
    f"{by_sign(belief_gain, *CONTEST)} the simple guess of what the group gave last round."
    + (spotting if testable else "")
)
