# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # C-Lasso
#
# We could run a regression for each person, but ten rounds give noisy slopes. We could run one for
# everybody, but people differ. Is there a middle way, in which the data decide who shares slopes
# with whom, and no rule is named in advance?

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 400  # people in each simulation with a known truth
classo_replications = 100  # simulated panels behind each classification rate
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

import latent_intentions as li
from latent_intentions.baselines.classo_groups import Regression
from latent_intentions.panel.savings import SAVINGS_FILE
from latent_intentions.panel.studies.catalogue import load_strategy_tables
from latent_intentions.report import classo as results
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.figures.baselines import plot_criteria, plot_slopes
from latent_intentions.report.text import counted, number, with_interval
from latent_intentions.stats.recovery import matched_share

chapter = Chapter("classo", output)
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
# ## A penalty that sorts people
#
# The classifier-Lasso of {cite:t}`su2016` regresses person $i$'s share $c_{it}$ in round $t$ on
# some regressors $x_{it}$. Each of $N$ people, seen for $T$ rounds, has their own intercept and
# their own slopes $b_i$. Subtracting each person's means removes the intercepts. The method then
# chooses everybody's slopes, together with the slopes $a_g$ of $k$ *groups*, to minimise
#
# $$
# \frac{1}{NT} \sum_{i,t} \bigl(c_{it} - x_{it}' b_i\bigr)^2
# + \frac{\lambda}{N} \sum_i \prod_{g=1}^{k} \lVert b_i - a_g \rVert .
# $$
#
# The first term is the usual squared error, and the second is a penalty of strength $\lambda$. Its
# product is zero as soon as a person's slopes equal those of any one group, so it draws each person
# towards some group. A group in this chapter is a set of people with the same slopes, and has
# nothing to do with who played with whom.
#
# The problem can have many local minima. It is solved for one group at a time, in sweeps that start
# from each person's own regression. Each person then joins the group whose slopes are nearest to
# theirs, relative to the size of those slopes. Three steps follow.
#
# 1. **Post-Lasso.** The penalty has sorted the people, but it also shrinks the slopes. So each
#    group is fitted again by plain least squares.
# 2. **The information criterion** chooses $k$, and the *penalty constant* in
#    $\lambda = \text{constant} \times \operatorname{var}(c)\,T^{-1/3}$. With $d$ regressors, it is
#    the log of the mean squared residual, plus a price of $\tfrac23\,d/\sqrt{NT}$ for each group.
# 3. **Bias correction.** When one's own last contribution is a regressor, subtracting the means
#    biases the slopes, and about twice as much in a game half as long {cite:p}`nickell1981`. Twice
#    the full estimate, less the mean of the estimates from the two halves, removes most of that
#    {cite:p}`dhaene2015`.

# %% [markdown] tags=["not-own-data"]
# ## A known truth
#
# The authors' first simulation has 100 people in three groups, with slopes (0.4, 1.6), (1, 1) and
# (1.6, 0.4). {cite:t}`gao2021` report how many are classified correctly, which lets us check our
# solver against theirs.

# %% tags=["not-own-data"]
rates = {
    n_rounds: results.classification_rate(n_rounds, classo_replications, seed)
    for n_rounds in results.PUBLISHED_RATES
}

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    pd.DataFrame({"Ours": rates, "Published": results.PUBLISHED_RATES}).rename_axis("Rounds"),
    "rates",
    caption=f"People classified correctly, over {classo_replications} simulated panels.",
    formats=".1%",
    simulated=True,
)
inside = sum(rates[n].low <= rate <= rates[n].high for n, rate in results.PUBLISHED_RATES.items())
chapter.say(f"""
    Our interval holds the published rate at {inside} of the {len(rates)} lengths. The published
    rates have simulation error of their own.
""")
chapter.record(**{f"rate_{n_rounds}": rate.value for n_rounds, rate in rates.items()})

# %% [markdown] tags=["not-own-data"]
# ## Two earlier results
#
# {cite:t}`bordt2019` applied the method to the experiment of {cite:t}`fischbacher2010`. The
# regressors there are a person's stated belief about the others, and what their strategy table says
# they would give at that belief. The method's authors applied it to the savings rates of 56
# countries. Each table below gives the size and the slopes of two groups.

# %% tags=["remove-input", "not-own-data"]
if results.BORDT_STUDY in set(panel["study"]):
    bordt = results.bordt_table(results.fit_bordt(panel, load_strategy_tables(corpus.folder)))
    chapter.table(
        bordt,
        "bordt",
        caption="Bordt's published groups, and ours at the same settings.",
        formats=".3f",
    )
    chapter.say(results.describe_match(bordt))
else:
    chapter.say("Bordt's result needs Fischbacher and Gächter's data, which `make data` brings.")
if (corpus.folder / SAVINGS_FILE).is_file():
    savings = results.savings_table(corpus.folder)
    chapter.table(
        savings,
        "savings",
        caption="The savings panel at the authors' settings, with corrected slopes. The reference "
        "values come from a separate implementation of their algorithm.",
        formats=".4f",
        simulated=False,
    )
    chapter.say(results.describe_match(savings))
else:
    chapter.say("The savings panel is absent from this build; `make data` brings it.")

# %% [markdown]
# ## The fit to the data
#
# Most experiments record neither beliefs nor tables, so what follows is **our adaptation**. The
# regressors are a person's own last share, the others' last share, and the time left, as a fraction
# of the game. Where games differ in length, $T$ is the mean number of rounds fitted.
#
# C-Lasso labels only the people on whom it was fitted, and gives no probabilities. To predict
# someone new, we update their intercept and their probability of each group from their earlier
# rounds. Each group's regression then forecasts their share. As in the finite mixture, we add a
# normal error and censor the result at nothing and everything; a line and a standard deviation,
# fitted for each group, adapt the forecast to the censoring. One choice in a hundred is taken to be
# blind. The result is a probability for each of the five levels.
#
# Prediction also gives us a safeguard. In a short game the criterion can mistake noise for groups.
# So we refit its choice on each half of the units, and predict the other half. We accept the groups
# only if the whole interval of their gain over a single group lies above zero. Groups differ in
# their noise and their first choices too, so a gain need not come from the slopes alone.

# %%
fit = chapter.cached(li.fit_classo, panel, seed=seed)

# %% tags=["remove-input"]
chapter.figure(
    plot_criteria(results.criterion_table(fit)),
    "criterion",
    caption=results.criterion_caption(fit),
    alt="Lines of the information criterion against the number of groups, one for each penalty.",
)
chapter.say(results.describe_choice(fit))
chapter.figure(
    plot_slopes(fit, panel),
    "slopes",
    caption=f"A group is a set of slopes, here for {len(fit.labels):,} people. Solid points are "
    "corrected for bias, and hollow ones are not. The 95% intervals are clustered by unit, but "
    "take the groups as known, so they understate the uncertainty.",
    alt="Dot charts of each group's slope on own last share, others' last share and time left.",
)
chapter.table(
    results.group_table(fit, panel),
    "groups",
    caption="The groups, in order of their mean share. The last two columns count people.",
    formats=".0%",
)
chapter.say(results.describe_constant(fit, panel))

# %% [markdown] tags=["not-own-data"]
# ## Where it breaks
#
# The criterion is proved to work when there are many people *and* many rounds. An experiment has
# many people and few rounds. Sorting people by their noisy slopes then lowers the residuals even if
# nobody differs, while the price of a group shrinks as people are added. To see it, we simulate
# people who all follow one rule.

# %% tags=["not-own-data"]
alike = li.simulate_panel(planted_people, seed, types=["conditional cooperator"], lengths=[10])
null = li.fit_classo(alike, seed=seed)
forced = li.fit_classo(alike, 2, seed=seed)

# %% tags=["remove-input", "not-own-data"]
chapter.figure(
    plot_slopes(forced, alike),
    "null",
    caption=f"Two groups forced on {planted_people:,} identical people. Any gap between the rows "
    "comes from the sorting.",
    alt="Dot charts of the slopes of two groups found among identical people.",
    simulated=True,
)
chapter.say(results.describe_choice(null))
chapter.record(null_k_by_criterion=null.criteria["k"].iloc[0], null_k=null.k)

# %% [markdown]
# ## Key ideas
#
# - C-Lasso sorts people by how they respond, and not by how much they give.
# - The regressors are the theory: a group is only a set of slopes on them.
# - In short games the criterion alone is no evidence of types, and nor are narrow intervals
#   around the groups' slopes. Ask whether the groups predict new people.

# %% [markdown] tags=["not-own-data"]
# ## Exercises
#
# **1.** Simulate contributions that are pure noise, and regress each on the one before, within
# person, over ten rounds. What slope do you find, before and after the correction?

# %% tags=["solution", "not-own-data"]
noise = np.random.default_rng(seed).random((2000, 11))
lagged = Regression.of(noise[:, 1:].ravel(), noise[:, :-1].ravel(), np.arange(2000).repeat(10))
everyone = np.ones(2000, dtype=bool)
before, after = (lagged.slopes(everyone, corrected=fix)[0] for fix in (False, True))
chapter.say(
    f"The true slope is 0. The estimate is {number(before)}, where theory gives −1/10, and "
    f"{number(after)} once corrected."
)

# %% [markdown] tags=["not-own-data"]
# **2.** Free riders and unconditional cooperators could hardly differ more. Does C-Lasso tell them
# apart?

# %% tags=["solution", "not-own-data"]
opposites = li.simulate_panel(200, seed, types=["free rider", "cooperator"], lengths=[10])
true_type = opposites.groupby("participant")["true_type"].first().str.capitalize()
groups = li.fit_classo(opposites, 2, seed=seed).labels
chapter.table(
    pd.crosstab(true_type.rename("True type"), groups.map(lambda group: f"Group {group + 1}")),
    "opposites",
    caption="Both types have slopes of zero. They differ in their intercepts, which are removed.",
    simulated=True,
)
chapter.say(
    f"At best the groups match the types of {matched_share(groups, true_type):.0%} of people, "
    "where a coin would match about half."
)

# %% tags=["remove-cell"]
chapter.record(
    k=fit.k,
    k_by_criterion=fit.criteria["k"].iloc[0],
    penalty_constant=fit.c,
    constant_people=fit.constant.mean(),
    held_out_gain=fit.held_out_gain and fit.held_out_gain.value,
)
chapter.finish(
    f"Sorted by how they respond to the last round, people fall into {counted(fit.k, 'group')}. "
    "These predict new people better than a single group does, by "
    f"{with_interval(fit.held_out_gain, '.3f')} nats a decision."
    if fit.k > 1
    else "Sorting people by how they respond to the last round does not clearly help to predict "
    "new people."
)
