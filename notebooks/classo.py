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
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.io import loadmat
from scipy.optimize import linear_sum_assignment

import latent_intentions as li
from latent_intentions.baselines.classo import ClassoFit
from latent_intentions.baselines.classo.groups import Regression, classify
from latent_intentions.drawing import theme
from latent_intentions.panel.studies.study import TABLE_COLUMNS
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, number, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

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

# %% tags=["remove-input", "not-own-data"]
PUBLISHED_RATES = {15: 0.8987, 25: 0.9645, 50: 0.9965}


def planted_slopes(
    n_people: int = 100, n_rounds: int = 25, seed: int = 0
) -> tuple[np.ndarray, ...]:
    """Su, Shi and Phillips's first design: the outcome, regressors, person and true groups."""
    rng = np.random.default_rng(seed)
    groups = np.searchsorted([0.3, 0.6], (np.arange(n_people) + 0.5) / n_people)
    person = np.arange(n_people).repeat(n_rounds)
    level = rng.standard_normal(n_people)[person]
    x = 0.2 * level[:, None] + rng.standard_normal((len(person), 2))
    slopes = np.array([[0.4, 1.6], [1.0, 1.0], [1.6, 0.4]])[groups[person]]
    return (x * slopes).sum(axis=1) + level + rng.standard_normal(len(person)), x, person, groups


def matched_share(found: np.ndarray, truth: np.ndarray) -> float:
    """The share of people in the right group, under the best one-to-one pairing of the groups."""
    counts = pd.crosstab(found, truth).to_numpy()
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


# %% tags=["not-own-data"]
def classification_rate(n_rounds: int, replications: int, seed: int = 0) -> Estimate:
    """The share of people who are classified correctly, over many simulated panels."""
    rates = []
    for draw in np.random.SeedSequence([seed, n_rounds]).generate_state(replications):
        y, x, person, truth = planted_slopes(100, n_rounds, int(draw))
        found = classify(Regression.of(y, x, person), group_counts=[3], penalties=[0.5])[0]
        rates.append(matched_share(found.labels, truth))
    return clustered_mean(rates, np.arange(replications))


rates = {
    n_rounds: chapter.cached(classification_rate, n_rounds, classo_replications, seed)
    for n_rounds in PUBLISHED_RATES
}

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    pd.DataFrame({"Ours": rates, "Published": PUBLISHED_RATES}).rename_axis("Rounds"),
    "rates",
    caption=f"People classified correctly, over {classo_replications} simulated panels.",
    formats=".1%",
    simulated=True,
)
inside = sum(rates[n].low <= rate <= rates[n].high for n, rate in PUBLISHED_RATES.items())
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
def beside_reference(ours: np.ndarray, reference: list, columns: list[str]) -> pd.DataFrame:
    """Two groups, each a row of its size and then its slopes, beside the reference values."""
    sources = {"Ours": ours[np.argsort(-ours[:, 0])], "Reference": np.array(reference)}
    frames = {
        name: pd.DataFrame(rows, ["Larger", "Smaller"], columns) for name, rows in sources.items()
    }
    table = pd.concat(frames, names=["Source", "Group"]).swaplevel().sort_index()
    return table.astype({columns[0]: int})


def describe_match(table: pd.DataFrame) -> str:
    """How far `bordt_table` or `savings_table` is from its reference."""
    gaps = (table.xs("Ours", level="Source") - table.xs("Reference", level="Source")).abs()
    sizes = "differ" if gaps.iloc[:, 0].any() else "are the same"
    return (
        f"The sizes {sizes}, and the largest gap in a slope is {gaps.iloc[:, 1:].max().max():.5f}."
    )


# %% tags=["remove-input", "not-own-data"]
BORDT_STUDY = "fischbacher_gaechter_2010"
BORDT_REFERENCE = [[90, 1.041, 0.004], [50, 0.070, 0.118]]


def fit_bordt(panel: pd.DataFrame, tables: pd.DataFrame) -> ClassoFit:
    """Regress contributions on the stated belief, and on the table's reply to that belief."""
    rows = panel[panel["study"] == BORDT_STUDY]
    replies = tables.loc[rows["participant"], TABLE_COLUMNS].to_numpy()
    entry = np.rint(rows["belief"].to_numpy() * (len(TABLE_COLUMNS) - 1)).astype(int)
    rows = rows.assign(table_reply=replies[np.arange(len(rows)), entry])
    return li.fit_classo(rows, 2, c=0.4446, regressors=["belief", "table_reply"])


def bordt_table(fit: ClassoFit) -> pd.DataFrame:
    """The groups of `fit_bordt` beside Bordt's."""
    ours = np.column_stack([np.bincount(fit.labels), fit.slopes])
    return beside_reference(ours, BORDT_REFERENCE, ["People", "Belief", "Table's reply"])


if BORDT_STUDY in set(panel["study"]):
    bordt = bordt_table(fit_bordt(panel, li.load_strategy_tables(corpus.folder)))
    chapter.table(
        bordt,
        "bordt",
        caption="Bordt's published groups, and ours at the same settings.",
        formats=".3f",
    )
    chapter.say(describe_match(bordt))
else:
    chapter.say("Bordt's result needs Fischbacher and Gächter's data, which `make data` brings.")

# %% tags=["remove-input", "not-own-data"]
SAVINGS_FILE = Path("reference/classo_savings/balancedPanelX1995.mat")
SAVINGS_REGRESSORS = ["lagsaving", "cpi", "interest", "gdp"]
SAVINGS_REFERENCE = [[31, 0.6952, -0.1602, -0.1490, 0.2892], [25, 0.6939, 0.1967, 0.1225, 0.1127]]


def load_savings(folder: Path) -> pd.DataFrame:
    """A row a country and year, with each variable standardised within country, as they do."""
    raw = loadmat(folder / SAVINGS_FILE)
    names = ["code", "year", "saving", *SAVINGS_REGRESSORS]
    rows = pd.DataFrame({name: raw[name].ravel().astype(float) for name in names})
    rows = rows.set_index(["code", "year"]).sort_index()
    by_country = rows.groupby("code")
    scaled = (rows - by_country.transform("mean")) / by_country.transform("std", ddof=0)
    return scaled.reset_index()


def savings_table(folder: Path) -> pd.DataFrame:
    """The savings panel's groups and corrected slopes, beside the reference values."""
    rows = load_savings(folder)
    regression = Regression.of(rows["saving"], rows[SAVINGS_REGRESSORS], rows["code"])
    labels = classify(regression, [2], [1.5485])[0].labels
    slopes = [regression.slopes(labels == group, corrected=True) for group in (0, 1)]
    columns = ["Countries", "Last year's saving", "Inflation", "Interest", "Growth"]
    return beside_reference(
        np.column_stack([np.bincount(labels), slopes]), SAVINGS_REFERENCE, columns
    )


if (corpus.folder / SAVINGS_FILE).is_file():
    savings = savings_table(corpus.folder)
    chapter.table(
        savings,
        "savings",
        caption="The savings panel at the authors' settings, with corrected slopes. The reference "
        "values come from a separate implementation of their algorithm.",
        formats=".4f",
        simulated=False,
    )
    chapter.say(describe_match(savings))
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
def plot_criteria(table: pd.DataFrame) -> Axes:
    """The information criterion by number of groups (rows), a line for each penalty constant."""
    _, axes = plt.subplots(figsize=(theme.WIDTH, 2.8))
    colours = plt.get_cmap(theme.SHARE_COLOURMAP)(np.linspace(0, 0.85, table.shape[1]))
    for c, colour in zip(table, colours, strict=True):
        axes.plot(table[c], "o-", color=colour, markersize=4, label=f"{c:.2f}")
    axes.set(xlabel="Number of groups", ylabel="Criterion (lower is better)", xticks=table.index)
    axes.legend(title="Penalty constant", loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


# The penalty plays no part with one group, so that criterion holds for every constant.
criteria = fit.criteria.pivot(index="k", columns="c", values="criterion").ffill(axis=1)
fewest, most = criteria.idxmin().agg(["min", "max"])
chapter.figure(
    plot_criteria(criteria),
    "criterion",
    caption=f"At every penalty, the criterion is lowest with {counted(most, 'group')}."
    if fewest == most
    else f"The criterion is lowest with {fewest} to {most} groups, depending on the penalty.",
    alt="Lines of the information criterion against the number of groups, one for each penalty.",
)


# %% tags=["remove-input"]
def describe_choice(fit: ClassoFit) -> str:
    """What the criterion chose, and what the held-out test made of it."""
    best, gain = fit.criteria.iloc[0], fit.held_out_gain
    text = f"The criterion is lowest with {counted(int(best['k']), 'group')}"
    if gain is None:
        return f"{text}, so there is nothing to test."
    text += f" and a penalty constant of {best['c']:.2f}."
    if best["k"] == fit.criteria["k"].max():
        text += " That is the most groups that we try."
    if best["c"] in fit.criteria["c"].agg(["min", "max"]).tolist():
        text += " That constant is at one end of the range that we try."
    if not best["converged"]:
        text += " The sweeps at that setting stopped at their limit without settling."
    if np.isnan(gain.value):
        return f"{text} There are too few units to test the groups, so we keep one."
    if fit.k > 1:
        verdict = f"They predict better, so we keep {counted(fit.k, 'group')}."
    elif gain.high < 0:
        verdict = "They predict worse, so we keep one group."
    else:
        verdict = "We cannot tell whether they are real, so we keep one group."
    return (
        f"{text} On held-out units, these groups change the log score of a single group by "
        f"{with_interval(gain, '+.3f')} nats a decision. {verdict}"
    )


chapter.say(describe_choice(fit))

# %% tags=["remove-input"]
chapter.figure(
    fit.plot(),
    "slopes",
    caption=f"A group is a set of slopes, here for {len(fit.labels):,} people. Solid points are "
    "corrected for bias, and hollow ones are not. The 95% intervals are clustered by unit, but "
    "take the groups as known, so they understate the uncertainty.",
    alt="Dot charts of each group's slope on own last share, others' last share and time left.",
)


# %% tags=["remove-input"]
def group_table(fit: ClassoFit, panel: pd.DataFrame) -> pd.DataFrame:
    """A row a group: its size, what it gives, and how many of its people never change."""
    means = panel.groupby("participant")["share"].mean()
    table = pd.DataFrame(
        {
            "People": fit.labels.value_counts().sort_index(),
            "Mean share": means.groupby(fit.labels).mean(),
            "Always nothing": (means == 0).groupby(fit.labels).sum(),
            "Always everything": (means == 1).groupby(fit.labels).sum(),
        }
    )
    return table.set_axis(table.index + 1).rename_axis("Group")


def describe_constant(fit: ClassoFit, panel: pd.DataFrame) -> str:
    """The people whom demeaning makes identical, and where they were put."""
    text = "Once a person's mean is subtracted, always giving nothing looks like always giving all."
    if not fit.constant.any():
        return f"{text} Here everybody changes their contribution at least once."
    constant = counted(int(fit.constant.sum()), "person", "people")
    text += f" The fit flags {constant} whose contribution never changes, at whatever level."
    groups = group_table(fit, panel)
    together = groups[["Always nothing", "Always everything"]].min(axis=1)
    if fit.k > 1 and together.max() > 0:
        text += (
            f" Group {together.idxmax()} holds both kinds, so it must not be read as a kind of "
            "motive."
        )
    return text


chapter.table(
    group_table(fit, panel),
    "groups",
    caption="The groups, in order of their mean share. The last two columns count people.",
    formats=".0%",
)
chapter.say(describe_constant(fit, panel))

# %% [markdown] tags=["not-own-data"]
# ## Where it breaks
#
# The criterion is proved to work when there are many people *and* many rounds. An experiment has
# many people and few rounds. Sorting people by their noisy slopes then lowers the residuals even if
# nobody differs, while the price of a group shrinks as people are added. To see it, we simulate
# people who all follow one rule.

# %% tags=["not-own-data"]
alike = li.simulate_panel(planted_people, seed, types=["conditional cooperator"], lengths=[10])
null = chapter.cached(li.fit_classo, alike, seed=seed)
forced = chapter.cached(li.fit_classo, alike, 2, seed=seed)

# %% tags=["remove-input", "not-own-data"]
chapter.figure(
    forced.plot(),
    "null",
    caption=f"Two groups forced on {planted_people:,} identical people. Any gap between the rows "
    "comes from the sorting.",
    alt="Dot charts of the slopes of two groups found among identical people.",
    simulated=True,
)
chapter.say(describe_choice(null))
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
groups = li.fit_classo(opposites, 2, seed=seed).types
chapter.table(
    pd.crosstab(true_type.rename("True type"), groups),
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
    held_out_gain=None if fit.held_out_gain is None else fit.held_out_gain.value,
)
chapter.finish(
    f"Sorted by how they respond to the last round, people fall into {counted(fit.k, 'group')}. "
    "These predict new people better than a single group does, by "
    f"{with_interval(fit.held_out_gain, '.3f')} nats a decision."
    if fit.k > 1
    else "Sorting people by how they respond to the last round does not clearly help to predict "
    "new people."
)
