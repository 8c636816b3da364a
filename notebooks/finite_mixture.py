# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Finite mixture
#
# Suppose that everybody follows one of a few rules that theory has written down in advance, and
# now and then slips. How many people follow each rule, and how often do they slip? This is the
# theory-first way to find types in play, and the first rival to a story about changing intentions.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 400  # people in each simulation with a known truth
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

import latent_intentions as li
from latent_intentions.baselines.mixture import SAME_LOG_LIKELIHOOD, WIDE_SD, MixtureFit
from latent_intentions.baselines.mixture_model import RULES, planted_mixture
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.drawing.theme import INK
from latent_intentions.economy.engine import Game, play
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.report.typology import too_few_groups
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("finite_mixture", output)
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

# %% [markdown]
# ## Four rules and a tremble
#
# The model is **our adaptation** of {cite:t}`bardsley2007`. Their players moved one after another,
# and a strategist gave more when many were still to move. Ours move together, so we put the time
# left in the place of the position in the queue. In round $t$ of $T$, the *time left* is
# $\tau = (T - t)/(T - 1)$, which falls from 1 to 0. Write $m_{t-1}$ for the others' mean share in
# the round before. Each person keeps one rule for the whole game.
#
# | Rule | Aims at | What sets it apart |
# | --- | --- | --- |
# | Reciprocator | intercept + slope × $m_{t-1}$ | The slope is at least 0. |
# | Strategist | intercept + slope × $\tau$ | The slope is at least 0. |
# | Altruist | intercept + slope × $m_{t-1}$ | The intercept is at least ½, the slope at most 0. |
# | Free rider | exactly nothing | |
#
# The first three miss their aim by a normal error, whose standard deviation (sd) is held between
# 0.02 and 2. The result is rounded to a feasible choice and *censored*: anything below zero is
# seen as zero, and anything above the endowment as the endowment. Write $q_g(c)$ for the
# resulting probability that a follower of rule $g$ gives the share $c$.
#
# With chance $w_t = w\,e^{-\delta (t-2)}$ a person *trembles*, and picks any of the $J$ feasible
# choices blindly. The chance starts at $w$ in round 2, and fades at the rate $\delta$. Without it,
# one stray token would rule out a free rider for good. If $p_g$ is the share of people who follow
# rule $g$, person $i$'s likelihood is
#
# $$
# L_i = \sum_g p_g \prod_{t \ge 2} \Bigl[(1 - w_t)\,q_g(c_{it}) + \frac{w_t}{J}\Bigr].
# $$
#
# We maximise the product of these by expectation-maximisation, or EM {cite:p}`dempster1977`. One
# step works out how likely each person is to follow each rule, and each choice to be a tremble. The
# next improves the shares, the lines and the tremble with those weights. Such a pair of steps
# cannot lower the likelihood. To save time we also leap along the path of the steps
# {cite:p}`varadhan2008`, and keep the leap only if it loses nothing. The likelihood can have
# several peaks, so we climb from several starts and keep the highest.

# %% [markdown] tags=["not-own-data"]
# ## A known truth
#
# People drawn from the model play one another in groups of four, for ten rounds. The fit sees
# their contributions alone.

# %% tags=["not-own-data"]
truth = planted_mixture()
planted = play(truth, planted_people, seed=seed)
recovered = chapter.cached(li.fit_mixture, planted, seed=seed)
right = recovered.rules == planted.groupby("participant")["true_type"].first()

# %% tags=["remove-input", "not-own-data"]
figure, x, rounds = recovered.plot(), np.linspace(0, 1, 101), np.arange(2, 11)
for axes, (intercept, slope, _) in zip(figure.axes[:-1], truth.lines, strict=True):
    axes.plot(x, np.clip(intercept + slope * x, 0, 1), "--", color=INK, linewidth=1)
figure.axes[-1].plot(rounds, truth.tremble(rounds), "--", color=INK, linewidth=1)
chapter.figure(
    figure,
    "planted",
    caption=f"How closely the rules fitted to {planted_people:,} people (solid) follow the truth "
    "(dashed). A band is one sd either side of the aim.",
    alt="Three fitted lines and a fading tremble, each drawn with its true counterpart.",
    simulated=True,
)
ends = recovered.estimates
covered = (ends["low"] <= truth.values) & (truth.values <= ends["high"])
chapter.say(f"""
    The fit gives {right.mean():.1%} of people their true rule. Its intervals, clustered by group,
    hold the true value of {covered.sum()} of the {len(covered)} parameters.
""")
chapter.record(planted_recovered=right.mean())

# %% [markdown]
# ## The fit to the data
#
# The limits in the table above are all that ties a rule to its name. If the data would rather cross
# one of them, or the limits on the sd, the parameter ends *on its bound*, and the rule may have
# been put to some other use. So we read the bounds first, and leave any such type unnamed.

# %%
fit = chapter.cached(li.fit_mixture, panel, seed=seed)


# %% tags=["remove-input"]
def estimate_of(fit: MixtureFit, rule: str, parameter: str) -> Estimate:
    """One parameter and its interval, which is unbounded if it has no standard error."""
    row = fit.estimates.loc[rule, parameter]
    if not np.isfinite(row["standard_error"]):
        return Estimate.unbounded(row["value"])
    return Estimate(row["value"], row["low"], row["high"])


def parameter_table(fit: MixtureFit) -> pd.DataFrame:
    """A row a rule, with each parameter's interval, or the remark that it is on a bound."""
    specs = {"share": ".0%", "intercept": ".2f", "slope": ".2f", "sd": ".2f"}
    cells = {}
    for (rule, parameter), row in fit.estimates.loc[list(RULES)].iterrows():
        spec = specs[parameter]
        if row["on_bound"]:
            cells[rule, parameter] = f"{number(row['value'], spec)} (on a bound)"
        else:
            cells[rule, parameter] = with_interval(estimate_of(fit, rule, parameter), spec)
    table = pd.Series(cells).unstack().loc[list(RULES), list(specs)]
    table = table.fillna("–").set_axis(["Share of people", "Intercept", "Slope", "sd"], axis=1)
    return table.rename(index=str.capitalize).rename_axis("Rule")


def describe_bounds(fit: MixtureFit) -> str:
    """Which parameters ended on a bound, and which types therefore go unnamed."""
    reached = fit.estimates.loc[fit.on_bound, "value"]
    if reached.empty:
        return "No parameter is on a bound, so all four types keep their names."
    where = listed(f"the {rule}'s {part} (at {number(x)})" for (rule, part), x in reached.items())
    text = f"**The fit has {counted(len(reached), 'parameter')} on a bound:** {where}."
    if unnamed := [rule for rule, name in fit.names.items() if name != rule]:
        whose = listed(f"the {rule}'s" for rule in unnamed)
        return f"{text} We therefore withhold {whose} name."
    return f"{text} All four types keep their names."


chapter.say(describe_bounds(fit))
chapter.table(
    parameter_table(fit),
    "parameters",
    caption="The rules, in shares of the endowment, with 95% intervals clustered by unit. They "
    "describe the aim before censoring, which may lie outside 0 to 1.",
)


# %% tags=["remove-input"]
def describe_search(fit: MixtureFit) -> str:
    """How the starts fared, and whether the intervals can be had."""
    behind = fit.log_likelihood - np.array(fit.search.start_objectives)
    others = behind[behind > SAME_LOG_LIKELIHOOD]
    text = (
        f"Of {len(behind)} starts, {len(behind) - len(others)} reached the best log-likelihood, "
        f"{number(fit.log_likelihood, ',.1f')}."
    )
    if len(others):
        text += (
            f" The nearest other peak is {others.min():,.2f} lower. The intervals describe the "
            "best peak alone."
        )
    if not fit.search.converged:
        text += f" **The best start did not converge** ({fit.search.stop_reason})."
    if np.isinf(fit.estimates["standard_error"]).any():
        text += " These data do not pin down every parameter, so we cannot give intervals."
    return text


commonest = fit.posterior.mean().idxmax()
chapter.figure(
    fit.plot(),
    "rules",
    caption=f"Of {len(fit.labels):,} people, the largest share follows the {commonest}'s rule. A "
    "line is a rule's aim and a band is one sd either side, both cut off at nothing and "
    "everything. The free rider has no line to fit.",
    alt="Three fitted lines with bands around them, and the chance of a tremble by round.",
)
chapter.say(describe_search(fit))

# %% [markdown]
# ## Who ends up in each type
#
# A name is a hypothesis about the people who receive it. The table checks it against what they
# did.


# %% tags=["remove-input"]
def type_table(fit: MixtureFit, panel: pd.DataFrame) -> pd.DataFrame:
    """A row a type: its size, how sure the assignments are, and what its members did."""
    shares = panel["share"].set_axis(panel["participant"].map(fit.labels))
    table = pd.DataFrame(
        {
            "People": fit.labels.value_counts(),
            "Confidence": fit.posterior.max(axis=1).groupby(fit.labels).mean(),
            "Mean share": shares.groupby(level=0).mean(),
            "Gave nothing": (shares == 0).groupby(level=0).mean(),
            "Gave everything": (shares == 1).groupby(level=0).mean(),
        }
    )
    table = table.sort_values("People", ascending=False)
    return table.rename(index=str.capitalize).rename_axis("Type")


def describe_doubtful(fit: MixtureFit, panel: pd.DataFrame) -> str:
    """What people do whose rule is on a bound, or so noisy that its name may mislead."""
    sentences, rules = [], panel["participant"].map(fit.rules)
    for rule in RULES:
        shares = panel.loc[rules == rule, "share"]
        sd = fit.estimates["value"].get((rule, "sd"), 0)  # the free rider has none
        if fit.names[rule] != rule:
            doubt = "is on a bound"
        elif sd > WIDE_SD:
            doubt = f"keeps its name, but its sd of {sd:.2f} is wider than the whole endowment"
        else:
            continue
        if len(shares):
            sentences.append(
                f"The {rule}'s rule {doubt}. The people assigned to it give nothing in "
                f"{(shares == 0).mean():.0%} of their decisions, and everything in "
                f"{(shares == 1).mean():.0%}."
            )
    return " ".join(sentences) or "Nobody is assigned to a rule that is on a bound or very noisy."


chapter.table(
    type_table(fit, panel),
    "types",
    caption="People by their likeliest type. Confidence is the mean probability of that type. The "
    "last three columns describe the members' decisions.",
    formats=".0%",
)
chapter.say(describe_doubtful(fit, panel))

# %% tags=["remove-input"]
tremble = estimate_of(fit, "tremble", "start")
overall_tremble = fit.model.tremble(panel.loc[panel["round"] > 1, "round"]).mean()
unnamed = fit.labels != fit.rules
chapter.say(f"""
    The chance of a tremble is {with_interval(tremble, ".1%")} in round 2, and averages
    {overall_tremble:.1%} over all decisions from then on. In a talk, {{cite:t}}`hausladen2025`
    quote 18.5% from Bardsley and Moffatt as behaviour left unexplained. That figure too is the
    tremble at the start: a chance for one early decision, and not a share of people.
""")

# %% [markdown] tags=["not-own-data"]
# ## Where it breaks
#
# We try two populations. In one, everybody is a reciprocator, and the fit should leave the other
# rules empty. In the other, everybody switches at random between giving and keeping, which none of
# the four rules allows.

# %% tags=["not-own-data"]
reciprocators = play(planted_mixture((1, 0, 0, 0)), planted_people, seed=seed)
alike = chapter.cached(li.fit_mixture, reciprocators, seed=seed)
switchers = li.simulate_panel(planted_people, seed, types=["switcher"], lengths=[10])
misfit = chapter.cached(li.fit_mixture, switchers, seed=seed)

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    pd.DataFrame(
        {
            "All reciprocators": alike.labels.value_counts(normalize=True),
            "All switchers": misfit.labels.value_counts(normalize=True),
        }
    )
    .fillna(0.0)
    .rename(index=str.capitalize)
    .rename_axis("Label given"),
    "breaks",
    caption="The labels given in two populations of one kind each.",
    formats=".0%",
    simulated=True,
)
on_bound = counted(int(misfit.on_bound.sum()), "parameter")
warning = (
    f"The warning comes from elsewhere: that fit has {on_bound} on a bound."
    if misfit.on_bound.any()
    else "No parameter is on a bound either, so nothing in that fit gives a warning."
)
chapter.say(f"""
    Among the reciprocators, {(alike.rules == "reciprocator").mean():.0%} are assigned to their own
    rule. The switchers must be put somewhere, and are assigned with a mean confidence of
    {misfit.posterior.max(axis=1).mean():.0%}. Confidence compares the four rules with one another,
    and cannot say that all four are wrong. {warning}
""")

# %% [markdown]
# ## Key ideas
#
# - Theory supplies the rules, and the data say how common each is. Nobody can fall outside them.
# - Censoring lets a line explain the piles at nothing and everything. The tremble keeps a single
#   slip from deciding a type.
# - A parameter on a bound is a warning: look at what the members do before using the name.
# - The tremble is a share of decisions, and not of people.

# %% [markdown] tags=["not-own-data"]
# ## Exercises
#
# **1.** Someone gives nothing in rounds 2 to 10, except for 7 tokens of 20 in round 3. How likely
# is that for a free rider of the planted model, and how much less likely if the slip comes in
# round 10?

# %% tags=["solution", "not-own-data"]
rounds = np.arange(2, 11)
blind = truth.tremble(rounds) / 21
nothing = 1 - truth.tremble(rounds) + blind
early, late = (np.where(rounds == slip, blind, nothing).prod() for slip in (3, 10))
chapter.say(
    f"The probability is {early:.4f}. A slip in round 10 is {early / late:.1f} times less likely, "
    "because by then the tremble has faded."
)

# %% [markdown] tags=["not-own-data"]
# **2.** How long must a game be for types to be told apart? Repeat the recovery study with games
# of 3, 5 and 20 rounds.

# %% tags=["solution", "not-own-data"]
by_length = {}
for n_rounds in (3, 5, 20):
    game = play(truth, planted_people, Game(n_rounds), seed=seed)
    rules = chapter.cached(li.fit_mixture, game, n_starts=4, seed=seed).rules
    by_length[n_rounds] = (rules == game.groupby("participant")["true_type"].first()).mean()
chapter.table(
    pd.Series(by_length).rename_axis("Rounds").to_frame("Given their true rule"),
    "lengths",
    caption="Recovery by the length of the game.",
    formats=".0%",
    simulated=True,
)

# %% tags=["remove-cell"]
chapter.record(
    log_likelihood=fit.log_likelihood,
    tremble=tremble.value,
    unnamed=unnamed.mean(),
    parameters_on_bound=fit.on_bound.sum(),
    **{
        f"share_{rule.replace(' ', '_')}": share
        for rule, share in zip(fit.names, fit.model.shares, strict=True)
    },
)
chapter.finish(
    "There are too few independent units to tell how common each of four fixed rules is."
    if too_few_groups(trajectories(panel))
    else f"If everybody keeps one of four fixed rules, the commonest is the {commonest}'s, with "
    f"{with_interval(estimate_of(fit, commonest, 'share'), '.0%')} of people, and "
    f"{overall_tremble:.0%} of decisions are random slips."
)
