# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Inverse Q-learning and HIQL
#
# A mouse runs to the water, drinks, and runs home. No single reward explains the whole trip. Can we
# recover both of its aims, and the moment at which one gave way to the other? This chapter builds
# the method in four steps, each checked against a known answer, before the next one turns it on
# people.

# %% tags=["parameters"]
studies = None  # the folder of public studies; None is data/raw
episodes = 1024  # walks in each simulated gridworld data set
gridworlds = 10  # how many such data sets
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import sample_episodes
from latent_intentions.core.mdp import greedy_policy, solve
from latent_intentions.intentions import two_goals
from latent_intentions.intentions.inverse import inverse_action_values
from latent_intentions.intentions.q_learning import inverse_q_learning, q_learning
from latent_intentions.intentions.scoring import fit_and_score
from latent_intentions.panel import mice
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.hiql import plot_errors, plot_maze, plot_two_goals
from latent_intentions.report.paths import STUDIES
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.clustered import clustered_mean

chapter = Chapter("hiql", output)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## From rewards to behaviour: Q-learning
#
# An agent in state $s$ takes action $a$, earns $r(s, a)$, and moves to $s'$ with probability
# $P(s' \mid s, a)$. The *action value* is the reward now, plus the discounted value of acting well
# afterwards:
#
# $$
# Q(s, a) = r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) \max_{a'} Q(s', a').
# $$
#
# Q-learning {cite:p}`watkins1992` solves this equation without knowing $P$. After each step it
# moves $Q(s, a)$ a fraction $h$ of the way to what it has just seen:
#
# $$
# Q(s, a) \leftarrow (1 - h)\, Q(s, a) + h \bigl[\, r + \gamma \max_{a'} Q(s', a') \bigr].
# $$
#
# Our test bed is a grid of five by five cells. The agent stays or moves to a neighbour, one move in
# ten is replaced by a random one, and each arrival at the far corner pays 1. We know $P$, so we can
# set the learner beside the exact answer.

# %%
moves, rewards, discount = two_goals.GRID.transitions, two_goals.true_rewards(0), 0.9
exact = solve(moves, rewards, discount)
lengths = [1_000, 10_000, 100_000, 1_000_000]
learnt = [q_learning(moves, rewards, discount, n_steps=n, seed=seed) for n in lengths]

# %% tags=["remove-input"]
errors = pd.DataFrame({"Q-learning": [np.abs(q - exact.q).mean() for q in learnt]}, lengths)
chapter.figure(
    plot_errors(errors, "Mean error of Q"),
    "q-learning",
    caption=f"With experience, Q-learning approaches the exact action values, which run from "
    f"{exact.q.min():.1f} to {exact.q.max():.1f}.",
    alt="A line of error against steps of experience, on logarithmic axes.",
    simulated=True,
)

# %% [markdown]
# ## From behaviour to rewards: inverse action-value iteration
#
# Now turn the problem round. Suppose that the agent knows $Q$ and chooses better actions more
# often, with $\pi(a \mid s) \propto e^{Q(s, a)}$. Then its choices reveal the differences between
# the action values of a state:
#
# $$
# Q(s, a) - Q(s, b) = \log \pi(a \mid s) - \log \pi(b \mid s).
# $$
#
# {cite:t}`kalweit2020` recover rewards from this by iteration. The fixed point can also be had in
# one step. Write $d(s, a) = \log \pi(a \mid s) - \max_b \log \pi(b \mid s)$, and
# $V(s) = \max_a Q(s, a)$. Let a bar stand for the mean over actions, and ask that rewards average
# zero in each state. Then
#
# $$
# (I - \gamma \bar P)\, V = -\bar d, \qquad Q = d + V, \qquad r = Q - \gamma P V.
# $$

# %%
policy = softmax(exact.q, axis=1)
recovered = inverse_action_values(moves, policy, discount)
replayed = softmax(solve(moves, recovered, discount).q, axis=1)

# %% tags=["remove-input"]
chapter.say(f"""
    An agent with the recovered rewards has the original policy, to within
    {number(np.abs(replayed - policy).max(), ".0e")}. Yet
    the rewards themselves differ from the true ones by
    up to {np.abs(recovered - rewards).max():.2f}. A policy says nothing about how good it is to
    *be* in a state, only about which action is better there. So we compare recovered rewards
    within a state, and judge a method by the behaviour that they produce.
""")

# %% [markdown]
# ## With no model of the world: inverse Q-learning
#
# That calculation needs $P$. Inverse Q-learning {cite:p}`kalweit2020` does without, as Q-learning
# did. It goes through the observed steps one by one, and nudges three tables: the value of where an
# action leads, the reward that then explains how often the action is taken, and $Q$.

# %%
states, actions = sample_episodes(moves, policy, rng.integers(25, size=50_000), 20, rng)
model_free, with_model = [], []
for n in lengths:
    seen = Episodes.from_pairs(zip(states[: n // 20], actions, strict=False), 25, 5)
    model_free.append(inverse_q_learning(seen, discount).policy)
    counts = np.bincount(5 * seen.states + seen.actions, minlength=125).reshape(25, 5) + 0.5
    implied = inverse_action_values(moves, counts / counts.sum(axis=1, keepdims=True), discount)
    with_model.append(softmax(solve(moves, implied, discount).q, axis=1))

# %% tags=["remove-input"]
estimates = {"Inverse Q-learning": model_free, "Inverse action-value iteration": with_model}
errors = pd.DataFrame(
    {name: [np.abs(p - policy).mean() for p in found] for name, found in estimates.items()}, lengths
)
chapter.figure(
    plot_errors(errors, "Mean error of the policy"),
    "inverse",
    caption="With more steps, both methods approach the demonstrator's policy. Inverse "
    "action-value iteration reproduces the counted frequencies, so its error is that of counting.",
    alt="Two lines of policy error against observed steps, on logarithmic axes.",
    simulated=True,
)
free, counted_out = errors.iloc[-1]
chapter.say(f"""
    After {lengths[-1]:,} steps the probabilities are off by {free:.3f} on average without the
    model, and by {counted_out:.3f} with it. A constant step size keeps some noise in the model-free
    tables for good. Where states are few enough to count, as in the rest of this book, we count.
""")

# %% [markdown]
# ## Several intentions: HIQL
#
# Hierarchical inverse Q-learning {cite:p}`zhu2024` gives the agent $K$ reward functions, the
# *intentions*. The one in force at step $t$, $z_t$, is hidden, and follows a Markov chain with
# switching matrix $\Lambda$. We fit the model by expectation-maximisation {cite:p}`dempster1977`:
#
# 1. Given the policies and $\Lambda$, find the probability of each intention at each step, by
#    passing messages forward and back along each episode.
# 2. Count each intention's actions with those probabilities as weights, and count the switches.
#
# Any policy has rewards that reproduce it, so rewards need not enter this loop. We compute them
# once, at the end. It follows that tabular HIQL is a hidden Markov model {cite:p}`rabiner1989`, and
# that the data cannot tell us $\gamma$.
#
# Our grid is the one on which {cite:t}`zhu2024` test the method. A walker sets out from home for
# the far corner. On each of five barrier cells it changes its mind with probability 0.3, between
# heading for the goal and abandoning the trip. It may also tire once, at its ninth step. Because
# its switching depends on where it is, we also fit a form with one $\Lambda$ for each state, an
# idea from {cite:t}`ke2025`.
#
# We judge a fit by its *expected value difference*: the mean, over the cells, of the squared value
# that the recovered policy loses under the true reward. That is our reading of the paper's measure.

# %% tags=["remove-input"]
better_than_one = Claim(
    key="gridworld",
    statement="HIQL recovers a switching agent's rewards better than one intention does",
    source="Zhu et al.",
    theirs="59.5 falls to 12.0",
    measure="The change in the summed expected value difference, with constant switching",
    below=0,
    spec=".1f",
)
published = {"goal": 5.58, "abandon": 6.39}

# %%
walks = two_goals.simulate_walks(episodes, seed)
fits = {model: two_goals.fit_walks(walks, model, seed) for model in two_goals.MODELS}
recovery = chapter.cached(two_goals.recovery, episodes, gridworlds, seed)

# %% tags=["remove-input"]
chapter.figure(
    plot_two_goals(fits),
    "two-goals",
    caption=f"The walker's two policies, and what each model recovers from {episodes:,} walks. "
    "Home is bottom left, the goal top right, and the barrier is outlined. An arrow is the mean "
    "move, and is short where the data say little.",
    alt="Eight grids of arrows: true and recovered policies for reaching the goal and going home.",
    simulated=True,
)
by_model = pd.DataFrame(
    {
        model: {part: clustered_mean(rows[part], rows["unit"]) for part in (*published, "decoded")}
        for model, rows in recovery.groupby("model", sort=False)
    }
).T
chapter.table(
    by_model.set_axis(["Goal", "Abandon", "Steps decoded"], axis=1).rename_axis("Intentions"),
    "two-goals",
    caption=f"The expected value difference for each reward (lower is better), and the share of "
    f"steps given the right intention. Means over {counted(gridworlds, 'data set')}.",
    formats={"Steps decoded": ".1%"},
    simulated=True,
)
total = recovery.set_index(["model", "unit"])[list(published)].sum(axis=1).unstack("model")
change = total["Two, constant switching"] - total["One intention"]
chapter.claim(better_than_one, clustered_mean(change, change.index), simulated=True)


def against_published(model: str) -> str:
    under = [part for part, figure in published.items() if by_model.loc[model, part].high < figure]
    return ["neither figure", f"the figure for *{listed(under)}* only", "both"][len(under)]


chapter.say(f"""
    {{cite:t}}`zhu2024` report {published["goal"]} for the goal and {published["abandon"]} for
    abandoning, with two intentions.
    Constant switching is clearly under {against_published("Two, constant switching")},
    and switching by state under {against_published("Two, switching by state")}. Even a perfect fit
    would not score zero, since no walk shows what happens at the goal itself.
""")

# %% [markdown]
# ## Real mice
#
# {cite:t}`rosenberg2021` let mice explore a labyrinth of 127 junctions and dead ends, with a water
# port in one of them. Some of the mice were thirsty and some were not. We use the paths, and the
# split into training and test paths, that {cite:t}`ashwood2022` prepared. We score a model by the
# natural logarithm of the probability that it gave to each move. The unit of such a score is the
# *nat*, and a gain of 0.1 nats makes a move about a tenth likelier.

# %% tags=["remove-input"]
mice_switch = Claim(
    key="mice",
    statement="Thirsty mice in a labyrinth follow more than one intention",
    source="Zhu et al.",
    theirs="none on our scale",
    measure="The held-out gain of two intentions over one, in nats a step",
    above=0,
)

# %%
folder = Path(studies or STUDIES).expanduser()
models = two_goals.MODELS | {"Three, constant switching": (3, "constant")}
paths, mouse_fits, scores = {}, {}, {}
for cohort in mice.COHORTS if mice.has_mice(folder) else ():
    table = mice.load_mice(folder, cohort).groupby("path")
    pairs = [(path["state"], path["action"]) for _, path in table]
    paths[cohort] = Episodes.from_pairs(pairs, mice.N_NODES, mice.N_ACTIONS)
    mouse_fits[cohort], scores[cohort] = fit_and_score(
        paths[cohort], table["held_out"].first().to_numpy(), models, smoothing=0.1, seed=seed
    )

# %% tags=["remove-input"]
if not scores:
    gain = None
    chapter.say("The mice's data are absent from this build. `make data` brings them.")
else:
    held_out = {
        heading: {m: clustered_mean(s["forecast"], s["unit"]) for m, s in scores[cohort].items()}
        for cohort, heading in zip(mice.COHORTS, ("Thirsty", "Not thirsty"), strict=True)
    }
    chapter.table(
        pd.DataFrame(held_out).rename_axis("Intentions"),
        "mice",
        caption="The mean log-probability of a held-out move, given only the earlier ones. The "
        "files do not say which mouse ran which path, so the intervals treat paths as independent "
        "and may be too narrow.",
        formats=".3f",
    )
    chapter.figure(
        plot_maze(mouse_fits["restricted"]["Two, constant switching"], paths["restricted"]),
        "maze",
        caption=f"Two intentions in {len(paths['restricted'].bounds) - 1} paths of thirsty mice. "
        "A disc grows with the time spent at a node, and an arrow is the favoured move. The fit "
        "was not told where the water is.",
        alt="Two drawings of the labyrinth, each with the route that one intention follows.",
    )
    pairs = [(s["One intention"], s["Two, constant switching"]) for s in scores.values()]
    gain, sated = (clustered_mean(b["forecast"] - a["forecast"], a["unit"]) for a, b in pairs)
    chapter.say(f"""
        A second intention gains {with_interval(gain)} nats a step among the thirsty mice, and
        {with_interval(sated)} among the others.
        {"So thirst is not needed for the gain. " * (sated.low > 0)}A mouse that goes out and comes
        back takes opposite turns at one junction, and no single policy over junctions can do that.
    """)
    for heading, column in held_out.items():
        for position, estimate in enumerate(column.values(), start=1):
            name = f"mice_{heading.lower().replace(' ', '_')}_model_{position}"
            chapter.record(**{name: estimate.value})
_ = chapter.claim(mice_switch, gain)

# %% [markdown]
# ## Where it breaks: scoring with hindsight
#
# To score a held-out action we need the probability of each intention at that step. The *smoothed*
# posterior, which uses the whole episode, is close to hand because fitting needs it. But it has
# seen the very action that we are about to "predict". An honest forecast uses earlier steps only.
#
# Here is an agent with no intentions at all. In a single state it draws one of five actions at
# random, so that no model can beat a score of $\log(1/5)$.

# %%
noise = Episodes.from_pairs([([0] * 10, rng.integers(5, size=10)) for _ in range(400)], 1, 5)
sizes = {k: (k, "constant") for k in (1, 2, 3, 5)}
_, on_noise = fit_and_score(noise, np.arange(400) % 2 == 0, sizes, seed=seed)

# %% tags=["remove-input"]
gains = pd.DataFrame(
    {
        heading: {k: clustered_mean(s[way] + np.log(5), s["unit"]) for k, s in on_noise.items()}
        for way, heading in {"forecast": "Forecast", "hindsight": "With hindsight"}.items()
    }
)
chapter.table(
    gains.rename_axis("Intentions"),
    "hindsight",
    caption="The apparent gain over blind guessing on held-out noise, in nats a step.",
    formats=".3f",
    simulated=True,
)
honest, flattered = gains.iloc[-1]
chapter.say(f"""
    With {gains.index[-1]} intentions, hindsight claims a gain of {with_interval(flattered, ".3f")}
    on pure noise, and the forecast {with_interval(honest, ".3f")}. Holding data out is no
    protection, because the leak is within each held-out episode. Every score in this book is a
    forecast.
""")

# %% [markdown]
# ## Key ideas
#
# - Choices reveal differences between action values in a state, and nothing else about rewards.
# - Tabular HIQL is a hidden Markov model whose policies we translate into rewards afterwards.
# - If switches have a cause that the model leaves out, the rewards absorb the error.
# - Describe the past with the smoothed posterior, but score with the forecast.
#
# ## Exercises
#
# **1.** Recover rewards from the grid's policy with a discount of 0.5 instead of 0.9. Do the
# rewards change? Does the behaviour?

# %% tags=["solution"]
impatient = inverse_action_values(moves, policy, 0.5)
same = softmax(solve(moves, impatient, 0.5).q, axis=1)
chapter.say(
    f"The rewards change by up to {np.abs(impatient - recovered).max():.2f}, "
    f"and the policy by at most {number(np.abs(same - policy).max(), '.0e')}."
)

# %% [markdown]
# **2.** Must $Q$ be accurate for the agent to act well? Find how much value the greedy policy loses
# at each stage of Q-learning, and compare with the errors in the first figure.

# %% tags=["solution"]
lost = [two_goals.value_difference(greedy_policy(q), 0) for q in learnt]
chapter.table(
    pd.DataFrame({"Steps": lengths, "Expected value difference": lost}),
    "greedy",
    caption="Acting well needs only the right order of the actions in each state.",
    formats=".3f",
    index=False,
    simulated=True,
)

# %% tags=["remove-cell"]
best = by_model.loc["Two, switching by state"]
chapter.record(
    gridworld_evd_goal=best["goal"].value,
    gridworld_evd_abandon=best["abandon"].value,
    gridworld_decoded=best["decoded"].value,
    hindsight_gain_on_noise=flattered.value,
)
chapter.finish(
    f"HIQL names a simulated walker's intention at {best['decoded'].value:.1%} of its steps, once "
    "switching may depend on where it is."
)
