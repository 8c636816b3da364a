# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Bayesian types
#
# The finite mixture was told which rules to look for. Can the data write the rules themselves, and
# say how sure we should be of each? And how many people follow no rule at all?

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 400  # people in each simulation with a known truth
max_types = 5  # the largest number of Bayesian types tried
gibbs_draws = 1500  # draws in each chain of the Gibbs sampler; 0 leaves that check out
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import PercentFormatter

import latent_intentions as li
from latent_intentions.baselines.bayesian.density import Choices, evaluate, free_types, unpack
from latent_intentions.baselines.bayesian.fit import CONFUSED_ENTROPY, BayesianFit, fit_best_mode
from latent_intentions.baselines.bayesian.model import (
    PRIOR_SD,
    TERMS,
    choice_probabilities,
    planted_types,
)
from latent_intentions.baselines.bayesian.modes import ModeSearch, local_mode
from latent_intentions.baselines.bayesian.sampling import PosteriorDraws, aligned_draws, quiet
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.extras import require
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour
from latent_intentions.economy.engine import Game, play
from latent_intentions.panel.history import history_of
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, with_interval
from latent_intentions.stats.bootstrap import interval_from_draws, resample_weights
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("bayesian_types", output)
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
# ## A payoff now, and a guess about the future
#
# The model is **our adaptation** of {cite:t}`houser2004`, who studied a dynamic task for one
# person, and not a public goods game. Their idea is that people see today's payoff clearly but can
# only guess what a choice is worth later, and that types differ in the guess.
#
# Giving the share $c$ has a cost today, in proportion to $c$. For its value later, each of $k$
# types has a polynomial of its own. It depends on $c$, on the others' mean share $m_{t-1}$ and
# one's own level $c_{t-1}$ in the round before, and on the time left $\tau$, which falls from 1 in
# the first round to 0 in the last. For type $g$, the two parts together give a value $Q_g$, and the
# policy $\pi_g$ chooses a more valuable level more often:
#
# $$
# Q_g(c) = \theta_{g1}\,c + \theta_{g2}\,c^2 + \theta_{g3}\,c\,m_{t-1} + \theta_{g4}\,c\,\tau
#   + \theta_{g5}\,c\,c_{t-1}, \qquad \pi_g(c) \propto e^{Q_g(c)}.
# $$
#
# The choice is among those of the five levels that the game allows. Today's cost merges with the
# first weight, and cannot be told from it. From two types on, the last type is *confused*: its
# weights are all zero, so it chooses blindly. Round 1 has no round before it, and each type gets a
# plain table of its first choices.
#
# The *prior* says what we believe before seeing play. Each free weight is normal, with mean 0 and
# standard deviation 10, and every division of people among the types is equally likely. The
# *posterior* is what we believe afterwards, and we draw from it in three steps.
#
# 1. **Find the highest peak**, or *mode*. We climb from dispersed starts. From the best of them, we
#    split one type in two and drop another, for as long as that leads higher.
# 2. **Sample around it.** Averaging each person's likelihood over the types leaves a smooth
#    posterior, which PyMC's NUTS sampler {cite:p}`hoffman2014` explores by following its gradient.
#    Given each draw of the weights, we then draw everybody's type.
# 3. **Align the labels.** Swapping two types' numbers changes nothing, so each draw is renumbered
#    to agree with the mode before we average.


# %% tags=["remove-input"]
def credible(draws: np.ndarray) -> Estimate:
    """The mean of some draws, and their central 95%."""
    low, high = np.quantile(draws, [0.025, 0.975])
    return Estimate(float(draws.mean()), float(low), float(high), float(draws.std()))


def describe_chains(draws: PosteriorDraws) -> str:
    """The worst diagnostics."""
    chains, length = draws.shares.shape[:2]
    return (
        f"Over {chains} chains of {length:,} draws, the worst R-hat is {draws.r_hat:.3f} and the "
        f"least ESS is {draws.bulk_ess:,.0f}, with {counted(draws.divergences, 'divergence')}."
    )


# %% [markdown] tags=["not-own-data"]
# ## A known truth
#
# Low givers, conditional cooperators and confused people play in groups of four, for ten rounds.

# %% tags=["not-own-data"]
truth = planted_types()
planted = play(truth, planted_people, seed=seed)
recovered = chapter.cached(li.fit_bayesian_types, planted, 3, seed=seed)
right = recovered.labels == planted.groupby("participant")["true_type"].first()

# %% tags=["remove-input", "not-own-data"]
figure = recovered.plot()
for axes, (_, curves) in zip(figure.axes, truth.responses().items(), strict=True):
    axes.plot(curves.unstack("own"), "--", color=theme.INK, linewidth=1)
chapter.figure(
    figure,
    "planted",
    caption=f"How closely draws from the posterior of {planted_people:,} people (colour) follow "
    "the truth (dashed). The curves show the mean share given midway through the game.",
    alt="Three panels of fitted response curves, each with the true curves dashed.",
    simulated=True,
)
low, high = np.quantile(recovered.draws.theta[:, :, :2], [0.025, 0.975], axis=(0, 1))
covered = (low <= truth.theta[:2]) & (truth.theta[:2] <= high)
chapter.say(f"""
    The fit gives {right.mean():.1%} of people their true type, and its 95% intervals hold
    {covered.sum()} of the {covered.size} true weights.
""")
chapter.record(planted_recovered=right.mean())

# %% [markdown] tags=["not-own-data"]
# ### The same posterior by Gibbs sampling
#
# The original method keeps each person's type as an unknown, and redraws it in turn with the
# weights, which is called *Gibbs sampling*. That is slower, but it should give the same answer. On
# a small case we write the model that way in PyMC, which picks its Gibbs step for the types, and
# compare.


# %% tags=["remove-input", "not-own-data"]
def plain_model(choices: Choices, n_types: int, *, labels: bool) -> Any:
    """A PyMC model in which each person's type is a variable, or else is summed out."""
    pm = require("pymc")
    pt = require("pytensor").tensor
    free, rows = free_types(n_types), np.arange(len(choices.level))
    offered = np.where(choices.feasible[choices.cell], 0.0, -1e10)[:, :, None]
    with pm.Model(coords={"participant": choices.participants}) as model:
        weights = pm.Normal("weights", 0, PRIOR_SD, shape=(free, len(TERMS)))
        shares = pm.Dirichlet("shares", np.ones(n_types))
        theta = pt.concatenate([weights, np.zeros((n_types - free, len(TERMS)))])
        values = pt.tensordot(choices.design[choices.cell], theta.T, 1) + offered
        chosen = pt.special.log_softmax(values, axis=1)[rows, choices.level]
        if labels:
            label = pm.Categorical("label", shares, dims="participant")
            pm.Potential("choices", chosen[rows, label[choices.person]].sum())
        else:
            by_person = pt.zeros((choices.n_people, n_types))[choices.person].inc(chosen)
            pm.Potential("choices", pt.logsumexp(by_person + pt.log(shares), axis=1).sum())
    return model


# %% tags=["remove-input", "not-own-data"]
def sample_plainly(
    panel: pd.DataFrame, fit: BayesianFit, *, labels: bool, draws: int, chains: int = 2
) -> tuple[PosteriorDraws, Any]:
    """Run PyMC's default samplers from the fit's mode: NUTS, and Gibbs for any `labels`.

    Returns the aligned draws, and PyMC's own trace.
    """
    choices = Choices.of(history_of(panel), fit.model.grid)
    theta, shares = pivot = unpack(fit.modes.point, fit.k)
    free = free_types(fit.k)
    start = {"weights": theta[:free], "shares": shares}
    if labels:
        start["label"] = fit.labels.loc[choices.participants].to_numpy()
    with quiet(), plain_model(choices, fit.k, labels=labels):
        trace = require("pymc").sample(
            draws,
            tune=min(draws, 400),
            chains=chains,
            cores=1,
            initvals=start,
            # Redrawn labels move the weights' posterior under NUTS, which then needs small steps.
            nuts={"target_accept": 0.95 if labels else 0.8},
            random_seed=fit.seed,
            progressbar=False,
            compute_convergence_checks=False,
        )
    weights = np.concatenate(trace.posterior["weights"].to_numpy())
    theta = np.pad(weights, [(0, 0), (0, fit.k - free), (0, 0)])
    shares = np.concatenate(trace.posterior["shares"].to_numpy())
    stats = {"diverging": trace.sample_stats["diverging"].to_numpy()}
    rng = np.random.default_rng(fit.seed)
    return aligned_draws(choices, theta, shares, pivot, stats, rng), trace


def sample_by_gibbs(
    panel: pd.DataFrame, fit: BayesianFit, draws: int
) -> tuple[PosteriorDraws, pd.Series]:
    """With two types: the Gibbs sampler's draws, and how often it put each person in the second."""
    sampled, trace = sample_plainly(panel, fit, labels=True, draws=draws)
    return sampled, trace.posterior["label"].mean(["chain", "draw"]).to_series()


# %% tags=["not-own-data"]
small = play(planted_types((0.6, 0, 0.4)), 24, Game(n_rounds=6), seed=seed)
if gibbs_draws:
    summed_out = chapter.cached(li.fit_bayesian_types, small, 2, seed=seed)
    gibbs, in_second_type = chapter.cached(sample_by_gibbs, small, summed_out, gibbs_draws)

# %% tags=["remove-input", "not-own-data"]
if not gibbs_draws:
    chapter.say("This build leaves the check out, because `gibbs_draws` is 0.")
elif not gibbs.passed:
    chapter.say(f"""
        The Gibbs chains failed their checks, so we show no result. {describe_chains(gibbs)}
        Raise `gibbs_draws`.
    """)
else:
    both = {
        name: [*map(credible, draws.theta[:, :, 0].T), credible(draws.shares[:, :, 1])]
        for name, draws in {"Types summed out": summed_out.draws, "Gibbs step": gibbs}.items()
    }
    chapter.table(
        pd.DataFrame(both, pd.Index([*TERMS, "Confused share"], name="Parameter")),
        "gibbs",
        caption="Posterior means and 95% intervals for 24 people, by the two samplers.",
        simulated=True,
    )
    gap = np.abs(summed_out.posterior[1] - in_second_type).max()
    chapter.say(
        "Each sampler also gives each person a probability of being confused. The largest gap "
        f"between the two is {gap:.2f}."
    )
    chapter.record(gibbs_largest_gap=gap)

# %% [markdown]
# ## The fit to the data
#
# We take the fewest types that predict held-out units within one standard error of the best.
#
# The sampler runs four *chains* of draws, and ArviZ checks them in three ways. *R-hat* compares the
# chains, and is 1 when they agree. The bulk *effective sample size* (ESS) is the number of
# independent draws that they are worth. A *divergence* is a step on which the sampler lost its way.
# Chains count as a result only with no divergence, and with an R-hat of at most 1.01 and an ESS of
# at least 400 for every parameter {cite:p}`vehtari2021`.
#
# A type with free weights can be nearly blind too. So we measure each type by the *entropy* of its
# choices, scaled to be 1 for blind choice and 0 for a choice that is certain.

# %% tags=["remove-input"]
a_quarter_confused = Claim(
    key="confused",
    statement="About a quarter of people are confused, in a Bayesian model of types",
    source="Hausladen et al., quoting Houser et al.",
    theirs="24%, in another task",
    measure=f"The share of people in types with an entropy of at least {CONFUSED_ENTROPY}",
    above=0.19,
    below=0.29,
    spec=".1%",
)


# %% tags=["remove-input"]
def confused_share(panel: pd.DataFrame, fit: BayesianFit, refits: int = 60) -> Estimate:
    """The share of confused people, with an interval that is clustered by unit.

    The posterior treats people as independent, so the mode is refitted on resampled units. Where
    hardly anyone is confused those refits all agree, so the interval also spans that of a count.
    """
    history = history_of(panel)
    choices = Choices.of(history, fit.model.grid)
    refit = partial(local_mode, choices, fit.k, start=fit.modes.point)
    weights = resample_weights(history.units, refits, fit.seed).astype(float)
    ends = map_tasks(refit, weights, label="bootstrap")
    draws = [unpack(end.point, fit.k)[1] @ fit.confused_types for end in ends]
    share = interval_from_draws(float(fit.model.shares @ fit.confused_types), draws, history.units)
    chances = fit.posterior.loc[history.participants].to_numpy() @ fit.confused_types
    count = clustered_share(chances, history.units)
    low, high = min(share.low, count.low), max(share.high, count.high)
    return Estimate(share.value, max(low, 0), min(high, 1), share.standard_error)


# %%
fit = chapter.cached(li.fit_bayesian_types, panel, max_types=max_types, seed=seed)
confused = chapter.cached(confused_share, panel, fit)


# %% tags=["remove-input"]
def describe_count(fit: BayesianFit) -> str:
    """The number of types, and anything that held it down."""
    text = f"The fit has {counted(fit.k, 'type')}."
    if fit.failed:
        return f"{text} With {listed(fit.failed)} types the chains failed, and were discarded."
    if fit.held_out is not None and fit.k == len(fit.held_out):
        return f"{text} That is the most that we try, so read them as a summary, not as a count."
    return text


def describe_modes(modes: ModeSearch) -> str:
    """Whether the posterior has other peaks, and how the best was reached."""
    peaks, starts = modes.table, len(modes.start_log_densities)
    if len(peaks) == 1:
        return "The search found a single mode."
    reached = (
        f"{peaks['starts'][0]} reached it"
        if peaks["starts"][0]
        else "none reached it without the splitting of a type"
    )
    return (
        f"**This posterior describes one mode of several.** Of {starts} dispersed starts, "
        f"{reached}, and the search met {counted(len(peaks) - 1, 'other peak')}. The highest of "
        f"those has a log density lower by {peaks['below'][1]:,.1f}. All chains began at the best "
        "mode, so R-hat speaks of it alone."
    )


draws = fit.draws
chapter.say(f"{describe_count(fit)} {describe_chains(draws)}")
chapter.say(describe_modes(fit.modes))

# %% tags=["remove-input"]
chapter.figure(
    fit.plot(),
    "responses",
    caption="A type is a mix of following the others (the slope) and repeating oneself (the gap "
    f"between the colours). Each line is a draw from the posterior of {len(fit.labels):,} people, "
    "midway through the game.",
    alt="A panel for each type, with response curves after giving nothing and everything.",
)


# %% tags=["remove-input"]
def describe_prior(fit: BayesianFit) -> str:
    """Whether some weight lies so far out that the prior holds it back."""
    in_sds = np.abs(fit.model.theta).max(axis=1) / PRIOR_SD
    if in_sds.max() <= 3:
        return "Every weight lies within three standard deviations of the prior's mean."
    return (
        f"{fit.names[in_sds.argmax()]} has a weight {in_sds.max():.0f} standard deviations from "
        "the prior's mean. The prior holds such a weight back, so trust its sign more than its "
        "size."
    )


weights = pd.DataFrame(
    [list(map(credible, draws.theta[:, :, k].T)) for k in range(fit.k)], fit.names, TERMS
)
chapter.table(
    weights.assign(Entropy=fit.entropy).rename_axis("Type"),
    "weights",
    caption="Posterior means and 95% intervals of the weights, and each type's entropy. The "
    "intervals take people as independent, which members of one group are not.",
    formats=dict.fromkeys(TERMS, ".1f"),
)
chapter.say(describe_prior(fit))

# %% tags=["remove-input"]
chapter.claim(a_quarter_confused, confused)
as_in_houser = chapter.cached(fit_best_mode, panel, 3, seed=seed).model.shares[-1]
chapter.say(f"""
    That interval is clustered by unit: we refit the mode to resampled units. The share depends on
    the rest of the model, since each further type can give a rule to some people who would
    otherwise look blind. With three types in all, as Houser et al. had, the blind type holds
    {as_in_houser:.0%} of people.
""")

# %% [markdown]
# ## Where it breaks
#
# Healthy chains show that we have found the model's posterior, and not that the model is right. So
# we let the model make every decision again, in the real situation, first with parameters drawn
# from the prior and then from the posterior. These are the *predictive checks*. We count how often
# each level is chosen, and how often it is the same as in the round before.


# %% tags=["remove-input"]
def predictive_checks(panel: pd.DataFrame, fit: BayesianFit, count: int = 100) -> pd.DataFrame:
    """Shares of decisions at each level, and that repeat the last: observed, and replicated.

    A replication makes every decision again, in its real situation. Rows are indexed by "observed",
    "prior" or "posterior".
    """
    grid, rng = fit.model.grid, np.random.default_rng(fit.seed)
    history = history_of(panel)
    choices = Choices.of(history, grid)
    last_level = grid.level_of(history.own[~np.isnan(history.others)])

    def summarise(levels: np.ndarray) -> list[float]:
        counts = np.bincount(levels, minlength=len(grid))
        return [*(counts / len(levels)), float(np.mean(levels == last_level))]

    def replicate(theta: np.ndarray, memberships: np.ndarray) -> list[float]:
        chances = choice_probabilities(choices.design, choices.feasible, theta)
        types = draw_rows(memberships, rng)[choices.person]
        return summarise(draw_rows(chances[choices.cell, types], rng))

    def from_prior() -> list[float]:
        theta = rng.normal(0, PRIOR_SD, (fit.k, len(TERMS)))
        theta[free_types(fit.k) :] = 0
        shares = rng.dirichlet(np.ones(fit.k))
        return replicate(theta, np.tile(shares, (choices.n_people, 1)))

    posterior = [
        replicate(model.theta, evaluate(choices, model.theta, model.shares)[1])
        for model in fit.populations(count)
    ]
    prior = [from_prior() for _ in range(count)]
    return pd.DataFrame(
        [summarise(choices.level), *prior, *posterior],
        index=["observed", *["prior"] * count, *["posterior"] * len(posterior)],
        columns=[*grid.names, "same level as before"],
    )


checks = chapter.cached(predictive_checks, panel, fit)


# %% tags=["remove-input"]
def reproduced(checks: pd.DataFrame, source: str) -> pd.Series:
    """Whether each observed share lies in the central 95% of the "prior" or the "posterior"."""
    return checks.loc["observed"].between(*checks.loc[source].quantile([0.025, 0.975]).to_numpy())


def plot_predictive(checks: pd.DataFrame) -> Axes:
    """The central 95% of the prior and posterior replications, and the observed shares."""
    _, axes = plt.subplots(figsize=(theme.WIDTH, 2.9))
    rows = np.arange(checks.shape[1])
    colours = {"prior": to_rgba(theme.GREY, 0.4), "posterior": model_colour("Bayesian types")}
    for source, colour in colours.items():
        low, high = checks.loc[[source]].quantile([0.025, 0.975]).to_numpy()
        label = source.capitalize()
        axes.barh(rows, high - low, height=0.6, left=low, color=colour, ec=colour, label=label)
    axes.plot(checks.loc["observed"], rows, "o", color=theme.INK, ms=4, label="Observed")
    axes.set(xlim=(0, 1), xlabel="Share of decisions")
    axes.set_yticks(rows, checks.columns.str.capitalize())
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


chapter.figure(
    plot_predictive(checks),
    "predictive",
    caption=f"The fitted model reproduces {reproduced(checks, 'posterior').sum()} of "
    f"{checks.shape[1]} features of the data: those whose dot lies in the posterior's bar. A bar "
    "is the central 95% of the replications.",
    alt="For each level, a wide prior bar, a narrow posterior bar and a dot for the data.",
)


# %% tags=["remove-input"]
def describe_checks(checks: pd.DataFrame) -> str:
    """How many of the observed shares the model reproduces, and its largest miss."""
    observed, replicated = checks.loc["observed"], checks.loc["posterior"].mean()
    inside = reproduced(checks, "posterior")
    text = (
        f"Of these {len(observed)} shares, the prior's bars hold "
        f"{reproduced(checks, 'prior').sum()} and the posterior's hold {inside.sum()}."
    )
    if inside.all():
        return f"{text} These checks find no fault in the fitted model."
    worst = (replicated - observed)[~inside].abs().idxmax()
    return (
        f"{text} The largest miss is for *{worst}*: {observed[worst]:.1%} of decisions, against "
        f"{replicated[worst]:.1%} in the replications. One possible cause is that a polynomial is "
        "smooth, so it cannot make one level special, as round numbers and habits do."
    )


chapter.say(describe_checks(checks))

# %% [markdown]
# ## Key ideas
#
# - Summing the types out lets a gradient sampler do the work, and loses nothing.
# - R-hat compares chains with one another. It cannot see a mode that none of them visited.
# - *Confused* names what a model fails to describe, and its share moves with the model.

# %% [markdown] tags=["not-own-data"]
# ## Exercises
#
# **1.** Simulate conditional cooperators alone. How many types does the held-out rule find?

# %% tags=["solution", "not-own-data"]
cooperators = play(planted_types((0, 1, 0)), planted_people, seed=seed)
alike = chapter.cached(fit_best_mode, cooperators, max_types=max_types, seed=seed)
chapter.say(f"It finds {counted(alike.k, 'type')}.")

# %% [markdown] tags=["not-own-data"]
# **2.** How does the share of the blind type in the data change with the number of types?

# %% tags=["solution", "not-own-data"]
blind = {
    k: chapter.cached(fit_best_mode, panel, k, seed=seed).model.shares[-1]
    for k in range(2, max_types + 1)
}
chapter.table(
    pd.Series(blind, name="Blind share").rename_axis("Types").to_frame(),
    "blind",
    caption="The share of the type whose weights are zero, at the best of a few starts.",
    formats=".1%",
)

# %% tags=["remove-cell"]
chapter.record(
    n_types=fit.k,
    r_hat=draws.r_hat,
    bulk_ess=draws.bulk_ess,
    divergences=draws.divergences,
    modes_found=len(fit.modes.table),
    confused_share=confused.value,
)
chapter.finish(
    f"When the data sort people into {counted(fit.k, 'type')} of decision rule, "
    f"{with_interval(confused, '.1%')} of people seem to choose at random."
)
