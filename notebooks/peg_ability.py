# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How able are they?
#
# A score says who solved the puzzle. The moves say more: a game of peg solitaire holds a dozen
# decisions, and even a lost game shows whether they were good ones. Can we measure each person's
# ability from the moves alone, when we do not know which moves they believe to be good?

# %% tags=["parameters"]
peg_people = 100  # simulated peg solitaire players
peg_games = 50  # games that each of them plays
peg_replications = 3  # times that the 4×4 study is repeated, with new people
estimator_rounds = None  # rounds of every ability estimator; None leaves each its own number
dqn_updates = 3000  # gradient steps that a deep Q-network is trained for
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

import latent_intentions as li
from latent_intentions.core.arrays import Floats
from latent_intentions.drawing import theme
from latent_intentions.peg.behaviour import SharedValues
from latent_intentions.peg.board import ActionValues
from latent_intentions.peg.recovery import (
    ORACLE,
    OURS,
    RECENTRED,
    recover,
    scores_by_replication,
    summarise,
)
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.peg import plot_recovery
from latent_intentions.report.text import counted, listed, number
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("peg_ability", output)
chapter.announce("simulated", "Every player on this page is simulated, so each ability is known.")
length = {} if estimator_rounds is None else {"rounds": estimator_rounds}
design = {"people": peg_people, "games": peg_games}
seeds = range(seed, seed + peg_replications)

# %% [markdown]
# ## People who differ in one number
#
# {cite:t}`lamar2018` measures ability as the precision with which a person follows the values of
# the moves. Following {cite:t}`xu2026`, everybody here shares one opinion of the moves, $Q(s,a)$,
# and person $i$ follows it with a precision, or inverse temperature, $\beta_i$. In position $s$
# they choose among the legal jumps by the policy
#
# $$
# \pi_i(a \mid s) \propto \exp\bigl(\beta_i\,Q(s,a)\bigr).
# $$
#
# At $\beta = 0$ they jump at random, and as $\beta$ grows they take the best jump ever more surely.
# We call $\beta$ *ability*.
#
# We simulate people as in the experiments of {cite:t}`xu2025`, which we call *the source* below.
# Their $Q$ is the checkpoint that a deep Q-network's training keeps, and $\log\beta$ is normal with
# mean $-0.5$ and standard deviation 1. The agent has the previous chapter's default settings, and
# is fixed before anything is estimated.


# %%
def generating_agent(seed: int = 0, **settings: Any) -> li.peg.NetworkValues:
    """The Q of the checkpoint that training keeps: the first to solve every start."""
    training = li.peg.train_agent("4x4", seed=seed, stop_when_solved=True, **settings)
    return li.peg.NetworkValues(training.network, li.peg.get_board("4x4"))


agent = chapter.cached(generating_agent, seed, updates=dqn_updates)
truth = li.peg.draw_betas(peg_people, mean_log_beta=-0.5, sd_log_beta=1, seed=seed)
moves = li.peg.simulate_moves(agent, "4x4", truth, peg_games, seed=seed)

# %% tags=["remove-input"]
chapter.table(
    moves.head(4),
    "log",
    caption=f"The first four of {len(moves):,} moves, from {peg_people} people who each play "
    f"{peg_games} games. A peg jumps from the source hole to the target hole. This log is all that "
    "the estimator sees.",
    index=False,
)

# %% [markdown]
# ## Estimating ability and $Q$ together
#
# If we knew $Q$, each ability would be a small problem of its own. If we knew the abilities, $Q$
# would be a regression. We know neither, so we alternate between the two problems, as the source
# does. The two steps take their names from the EM algorithm.
#
# **The E-step** improves each $\log\beta_i$ by a Newton step, under a normal prior with mean $\mu$
# and standard deviation $\sigma$. With $t$ running over the person's moves, the slope of the log
# posterior is
#
# $$
# \beta_i \sum_t \Bigl(Q(s_t,a_t) - \mathbb{E}_{\pi_i}\,Q(s_t,\cdot)\Bigr)
#   - \frac{\log\beta_i-\mu}{\sigma^2}.
# $$
#
# The first term compares the value of each jump made with the average that the person's policy
# would give. So the estimate rises while their jumps are better than their current $\beta_i$
# predicts, and a forced jump adds nothing. The second term pulls it towards the population's mean.
# We estimate $\sigma$ along the way.
#
# **The M-step** trains a network for $Q$ to make everybody's jumps likely. Averaged over moves, it
# minimises
#
# $$
# -\log\pi_i(a \mid s)
#   + w_B \bigl(Q(s,a) - r - \gamma V(s')\bigr)^2
#   + w_C \bigl(V(s) - Q(s,a)\bigr),
# $$
#
# where the jump earns $r$ and leads to $s'$. Here $V(s) = \log\sum_a \exp Q(s,a)$ over the legal
# jumps, and 0 once the game is over. The first term is the negative log-likelihood, and the other
# two are optional penalties with weights $w_B$ and $w_C$. The *soft Bellman* term asks $Q$ to agree
# with the rewards. Its errors are in squared points, so it easily outweighs the likelihood. The
# *CQL* term, from conservative Q-learning {cite:p}`kumar2020`, pushes down jumps that nobody made.
# Both weights are 0 by default, for reasons that we give below.
#
# **The scale.** Double every $\beta$ and halve $Q$, and no probability changes. Moves can show that
# one person has twice another's $\beta$, but never what either $\beta$ is. Something else must set
# the scale: a known $Q$, a person of known ability, the rewards through the Bellman term, or a
# convention. We use a convention, as an IQ test does. You state the mean of $\log\beta$, and after
# each E-step the estimates are *recentred* to have that mean. No true $\beta$ is ever used. A
# sample of $n$ people misses its population's mean by about $\sigma/\sqrt{n}$, so everybody shares
# an error of that size, and the intervals include it.
#
# **Calibration.** Only weak players make the worst jumps. So the fit can partly trade how bad those
# jumps are against how weak the players are, and it draws the abilities together. To measure this,
# the estimator simulates a second log from its own fit, and estimates again. It undoes the squeeze
# that it finds, and widens the intervals by the noise that remains.

# %%
fit = chapter.cached(
    li.peg.estimate_abilities, moves, "4x4", mean_log_beta=-0.5, seed=seed, **length
)

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame({"Estimated β": [Estimate(*row) for row in fit.table.to_numpy()], "True β": truth})
    .head(4)
    .rename_axis("Participant"),
    "abilities",
    caption="The first few estimates, with their 95% intervals.",
)

# %% [markdown]
# Your own log goes in the same way, as `li.peg.estimate_abilities(pd.read_csv(file), "4x4")`. A
# game starts with its first move's target empty. An illegal move is an error that names its row.
#
# ## Does it recover the truth?
#
# Two yardsticks show what is possible. The *oracle* is an estimator that knows $Q$ and the
# distribution of ability. The *recentred oracle* knows them too, but is moved to the stated mean as
# we must be. We also run our code with the source's settings: $w_B = 0.5$, $w_C = 0.1$, a prior
# with $\mu = 0$ and $\sigma = 0.5$, no recentring and no calibration. Each *replication* draws new
# people and new games.

# %% tags=["remove-input"]
THEIRS = "The source's settings"
SOURCE_SETTINGS = {
    "mean_log_beta": 0.0,
    "sd_log_beta": 0.5,
    "rounds": 100,
    "steps": 200,
    "batch": 256,
    "hidden": (128, 128),
    "learning_rate": 1e-3,
    "anneal": False,
    "bellman_weight": 0.5,
    "cql_weight": 0.1,
    "recentre": False,
    "calibrate": False,
}
# What the source reports for the 4×4 board.
SOURCE_SCORES = {
    "Pearson": 0.951,
    "Spearman": 0.989,
    "MAE": 0.447,
    "MAPE": 0.942,
    "Median AE": 0.389,
    "R²": 0.781,
}


# %% tags=["remove-input"]
# One change at a time from the likelihood alone, with no calibration to hide its effect.
CHANGES = {
    "Likelihood alone": {},
    "With the Bellman term": {"bellman_weight": 0.5},
    "With the CQL term": {"cql_weight": 0.1},
    "With both terms": {"bellman_weight": 0.5, "cql_weight": 0.1},
    "Advantage head": {"head": "advantages"},
    "Scale from the Bellman term": {"bellman_weight": 0.5, "recentre": False},
}
ABLATION = {name: change | {"calibrate": False} for name, change in CHANGES.items()}


# %% tags=["remove-input"]
ranks = Claim(
    key="peg_ranks",
    statement="Moves in 4×4 peg solitaire reveal who is more able",
    source="Xu",
    theirs=f"Spearman {SOURCE_SCORES['Spearman']}",
    measure="The rank correlation of estimated with true ability, averaged over replications",
    above=0.95,
    spec=".3f",
)

# %%
study = chapter.cached(recover, agent, "4x4", {OURS: length}, seeds, **design)
rivals = {name: change | length for name, change in ABLATION.items()}
once = chapter.cached(
    recover, agent, "4x4", rivals | {THEIRS: SOURCE_SETTINGS | length}, [seed], **design
)

# %% tags=["remove-input"]
chapter.figure(
    plot_recovery(pd.concat([study, once[once["estimator"] == THEIRS]]), [OURS, ORACLE, THEIRS]),
    "recovery",
    caption=f"The nearer to the dashed line, the better an estimator recovers ability. Each dot is "
    f"one of {peg_people} people, with a 95% interval, on logarithmic axes.",
    alt="Three scatter plots of estimated against true beta, each beside the line of equality.",
)
table, single = summarise(study), summarise(once)
table.loc[THEIRS] = single.loc[THEIRS]
table.loc["The source, as reported"] = pd.Series(SOURCE_SCORES)
chapter.table(
    table,
    "recovery",
    caption=f"Medians of {counted(peg_replications, 'replication')}, and one for the source's "
    "settings. Pearson and Spearman are the linear and the rank correlation with the truth. MAE "
    "and median AE are the mean and median absolute errors in β, and MAPE is the mean error as a "
    "fraction of β. R² is taken about the line of equality. Log RMSE is the root mean squared "
    "error in log β. Coverage is the share of all the intervals that hold the truth.",
    formats=".3f",
)
spearman = scores_by_replication(study).loc[OURS, "Spearman"]
chapter.claim(ranks, clustered_mean(spearman, spearman.index))
ours = table.loc[OURS]
errors = "MAE", "MAPE", "Median AE"  # lower is better
better = [
    measure
    for measure, theirs in SOURCE_SCORES.items()
    if (ours[measure] < theirs if measure in errors else ours[measure] > theirs)
]
chapter.say(f"""
    Our estimates improve on the source's reported figure for {listed(better, "no measure")}. That
    is not a fair contest, however. The source does not state its sample size, its agent is not
    ours, and our estimator is told the mean of $\\log\\beta$. Its settings on our data give a mean
    absolute error of {table.loc[THEIRS, "MAE"]:.2f}, which says little about how they did on the
    source's own data.

    The fairer yardstick is the recentred oracle, whose error in $\\log\\beta$ is
    {table.loc[RECENTRED, "Log RMSE"]:.3f} where ours is {ours["Log RMSE"]:.3f}. Pearson, MAE and R²
    hang on the few ablest people, and so vary between replications. The guide reports ten
    replications, and other seeds' agents.
""")

# %% [markdown]
# ## What each part does
#
# We start from the likelihood alone, without calibration, and change one thing at a time. One
# change needs explaining. By default the network's last layer, or *head*, hands $Q$ to the policy
# as it is. The *advantage head*, after the normalised advantages of {cite:t}`xu2026`, first
# subtracts the mean of $Q(s,\cdot)$ over the legal jumps and divides by its standard deviation.
# That is another model of people, in which every position matters equally. So we also simulate
# people who follow that model.

# %%
normalised = SharedValues(agent.network, agent.board, head="advantages")
heads = {name: rivals[name] for name in ("Likelihood alone", "Advantage head")}
other_people = chapter.cached(recover, normalised, "4x4", heads, [seed], **design)

# %% tags=["remove-input"]
default = summarise(study[study["replication"] == seed]).loc[[OURS]]
default.index = ["Likelihood, calibrated (the default)"]
ablation = pd.concat(
    {
        "Q": pd.concat([default, single.loc[list(ABLATION)]]),
        "Advantages": summarise(other_people).loc[list(heads)],
    },
    names=["People follow", "Estimator"],
)[["Spearman", "MAE", "Log RMSE", "Coverage"]]
chapter.table(
    ablation,
    "ablation",
    caption="Recovery under each change, on one log for each kind of people. Small differences may "
    "be chance; the guide repeats the comparison three times.",
    formats=".3f",
)
error, other_error = (ablation.loc[kind, "Log RMSE"] for kind in ("Q", "Advantages"))
alone = error["Likelihood alone"]
chapter.say(f"""
    The error in $\\log\\beta$ is {alone:.2f} with the likelihood alone, and {error.iloc[0]:.2f}
    once calibrated. With the Bellman term it is {error["With the Bellman term"]:.2f}, and if that
    term must also set the scale it is {error["Scale from the Bellman term"]:.2f}. The term can help
    only if people's $Q$ obeys that very equation, and nothing makes a briefly trained network do
    so. With the CQL term the error is {error["With the CQL term"]:.2f}. That term is the
    likelihood of a player with $\\beta = 1$, so it pulls towards treating everybody alike.

    The advantage head's error is {error["Advantage head"]:.2f} on people who follow $Q$. On people
    who follow advantages it is {other_error["Advantage head"]:.2f}, against
    {other_error["Likelihood alone"]:.2f} for the default head, which can express either kind of
    people. The advantage head is also hard to train: with two legal jumps the advantages are
    $\\pm 1$ whatever $Q$ is, so no gradient can correct their order.
""")

# %% [markdown]
# ## How many games does it take?
#
# *Reliability* is the share of the variance in true $\log\beta$ that the estimates account for.
# Testers commonly ask for 0.8 to compare groups, and 0.9 or more to judge one person.


# %%
def reliability(study: pd.DataFrame) -> pd.Series:
    """For each estimator, the mean squared correlation between estimated and true log beta."""
    logs = np.log(study[["beta", "truth"]]).groupby([study["estimator"], study["replication"]])
    squared = logs.apply(lambda rows: rows["beta"].corr(rows["truth"]) ** 2)
    return squared.groupby("estimator").mean()


lengths = [games for games in (1, 2, 5, 10, 20) if games < peg_games]
shorter = {
    games: chapter.cached(
        recover, agent, "4x4", {OURS: length}, seeds, people=peg_people, games=games
    )
    for games in lengths
}
curves = pd.DataFrame({g: reliability(rows) for g, rows in (shorter | {peg_games: study}).items()})


# %% tags=["remove-input"]
def plot_reliability(curves: pd.DataFrame) -> Axes:
    """Reliability by the number of games, which is the index, with a line for each column."""
    _, axes = plt.subplots(figsize=(theme.WIDTH, 3))
    axes.plot(curves, marker="o", markersize=3, label=curves.columns)
    axes.set(xlabel="Games played by each person", ylabel="Reliability", xscale="log")
    axes.set_xticks(curves.index, labels=curves.index)
    axes.minorticks_off()
    axes.grid(axis="y", linewidth=0.4)
    axes.legend(loc="lower right")
    return axes


# %% tags=["remove-input"]
chapter.figure(
    plot_reliability(curves.T[[OURS, ORACLE]]),
    "reliability",
    caption=f"More games give a more reliable estimate. Each point is the mean of "
    f"{counted(peg_replications, 'replication')} with {peg_people} people.",
    alt="Two curves of reliability against games played, for our estimator and the oracle.",
)
enough = {level: curves.columns[curves.loc[OURS] >= level].min() for level in (0.8, 0.9, 0.95)}
needs = [
    f"{level} with " + ("none of them" if pd.isna(games) else counted(int(games), "game"))
    for level, games in enough.items()
]
chapter.say(f"""
    Of the numbers of games tried, our estimator first reaches a reliability of {listed(needs)}.
    The distance to the oracle is the price of learning $Q$ from the same few games.
""")

# %% [markdown]
# ## Where it breaks
#
# **An exactly optimal $Q$ hides ability.** It seems natural to let people follow the true values.
# But then all winning jumps tie, and every losing jump is about 100 points worse. A tie says
# nothing about $\beta$, and neither does a blunder that nobody makes.

# %%
optimal = li.peg.optimal_values("4x4")
on_optimal = summarise(chapter.cached(recover, optimal, "4x4", {}, seeds, **design))


# %% tags=["remove-input"]
def win_rates(values: ActionValues, betas: Floats, games: int, seed: int = 0) -> pd.Series:
    """The share of simulated games that are won, which takes 14 jumps, at each beta."""
    log = li.peg.simulate_moves(values, "4x4", betas, games, seed=seed)
    wins = (log["step"] == 14).groupby(log["participant"]).sum()
    return wins.set_axis(betas) / games


def plot_win_rates(rates: pd.DataFrame) -> Axes:
    """The share of games won at each beta, which is the index, with a line for each column."""
    _, axes = plt.subplots(figsize=(theme.WIDTH, 3))
    axes.plot(rates, marker="o", markersize=3, label=rates.columns)
    axes.set(xlabel="Ability, β", ylabel="Games won", xscale="log", ylim=(-0.03, 1.03))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
    return axes


# %% tags=["remove-input"]
betas = np.geomspace(0.01, 10, 13)
rates = {
    name: chapter.cached(win_rates, values, betas, 10 * peg_games, seed)
    for name, values in {"The agent's Q": agent, "The optimal Q": optimal}.items()
}
chapter.figure(
    plot_win_rates(pd.DataFrame(rates)),
    "wins",
    caption="Under the optimal Q, all but the weakest people win nearly every game. Each point "
    f"counts {10 * peg_games} games. Nineteen in twenty simulated people have a β between "
    f"{np.exp(-0.5 - 1.96):.2f} and {np.exp(-0.5 + 1.96):.1f}.",
    alt="The share of games won against beta, under the agent's Q and under the optimal Q.",
)
chapter.say(f"""
    Under the optimal $Q$ even the oracle's rank correlation is
    {number(on_optimal.loc[ORACLE, "Spearman"])}, against {table.loc[ORACLE, "Spearman"]:.3f} under
    the agent's. Like any test, a puzzle measures people only through choices that are neither
    obvious nor indifferent to them. A figure for recovery describes the generating $Q$ as much as
    the estimator, which is why the oracle must stand beside it.
""")

# %% [markdown]
# **People may not share one $Q$.** Somebody who follows a good plan of their own looks careless by
# the majority's values. So $\beta$ measures consistency with the shared opinion. It is ability only
# as far as that opinion is sound.
#
# ## Key ideas
#
# - One precision for each person, and one $Q$ for all, turn moves into a measurement.
# - Choices give ratios of abilities. The scale is a convention, and should be stated as one.
# - A penalty is an assumption about people. Test it before you make it a default.
# - Judge an estimator against an oracle on the same data.
#
# ## Exercises
#
# **1.** Suppose that we had stated a mean $\log\beta$ of 0. What would happen to the ranks, and to
# the mean error as a fraction of $\beta$? There is no need to fit again.

# %% tags=["solution"]
restated = fit.beta * np.exp(0.5)
chapter.say(f"""
    Every estimate is multiplied by $e^{{0.5}}$, so no rank changes. The mean error goes from
    {(fit.beta / truth - 1).abs().mean():.2f} to {(restated / truth - 1).abs().mean():.2f}.
""")

# %% [markdown]
# **2.** Does the estimator find differences where there are none? Give everybody the same $\beta$.

# %% tags=["solution"]
equal = li.peg.draw_betas(peg_people, sd_log_beta=0)
log = li.peg.simulate_moves(agent, "4x4", equal, min(peg_games, 20), seed=seed)
null = chapter.cached(li.peg.estimate_abilities, log, "4x4", seed=seed, **length)
chapter.say(f"""
    The estimates of $\\log\\beta$ have a standard deviation of {np.log(null.beta).std():.2f},
    against {np.log(fit.beta).std():.2f} when people differ. Of the {peg_people} intervals,
    {((null.low > 1) | (null.high < 1)).sum()} miss the common value.
""")

# %% tags=["remove-cell"]
chapter.record(
    replications=peg_replications,
    pearson=ours["Pearson"],
    spearman=ours["Spearman"],
    mae=ours["MAE"],
    mape=ours["MAPE"],
    median_ae=ours["Median AE"],
    r2=ours["R²"],
    coverage=ours["Coverage"],
    oracle_spearman=table.loc[ORACLE, "Spearman"],
    optimal_q_spearman=on_optimal.loc[ORACLE, "Spearman"],
)
chapter.finish(
    f"From their moves alone, simulated peg solitaire players are ranked by ability with a "
    f"correlation of {ours['Spearman']:.3f}. Knowing how they value each move would give "
    f"{table.loc[ORACLE, 'Spearman']:.3f}."
)
