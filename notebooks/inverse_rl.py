# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Inverse RL from first principles
#
# We have watched someone choose, again and again. What were they trying to get? Reinforcement
# learning (RL) turns a reward into behaviour, and *inverse* RL runs the other way. This chapter
# builds the classic methods in worlds so small that we know the answer. It then finds the one
# assumption that they all share, and that people in a public goods game have no reason to meet.

# %% tags=["parameters"]
worlds = 12  # random gridworlds on which the inverse RL methods are compared
sweeps = 4000  # sweeps of each chain in Bayesian inverse RL
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from dataclasses import dataclass
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.optimize import linear_sum_assignment

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import DOWN, LEFT, RIGHT, UP, Gridworld, sample_episodes
from latent_intentions.core.mdp import policy_values, tremble
from latent_intentions.core.messages import filter_chain
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.intentions.inverse import inverse_action_values
from latent_intentions.intentions.tabular import fit_hiql
from latent_intentions.irl.bayesian import RewardPosterior, bayesian_irl
from latent_intentions.irl.entropy import max_causal_entropy
from latent_intentions.irl.margin import (
    UNSEEN,
    max_margin,
    max_margin_features,
    optimality_constraints,
    penalty_threshold,
)
from latent_intentions.irl.problem import MDP
from latent_intentions.irl.sampled import max_margin_sampled
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.grids import REWARD_COLOURMAP, plot_grid
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("inverse_rl", output)
chapter.announce("simulated", "Every demonstrator on this page is a program with a known reward.")
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Many rewards explain one policy
#
# In a *Markov decision process*, an agent in state $s$ takes an action $a$ and moves to $s'$ with
# probability $P_a(s, s')$. Each state pays a reward $r(s)$, and a reward one step later is worth
# $\gamma$ times as much, where the *discount* $\gamma$ is below 1. A *policy* $\pi$ gives an action
# for each state. Write $P_\pi$ for the transitions under it. The *value* $V(s)$ is all the
# discounted reward that the policy can expect from $s$ onwards, and the *action value* $Q(s, a)$ is
# the same when the first action is $a$. A star, as in $Q^*$, marks the values of the best policy.
# As vectors over the states, $V = r + \gamma P_\pi V$, and so $V = (I - \gamma P_\pi)^{-1} r$.
#
# The policy is optimal when no other action leads to a better next state. That is, for every $a$,
#
# $$
# D_a\, r \ge 0, \qquad D_a = (P_\pi - P_a)(I - \gamma P_\pi)^{-1}.
# $$
#
# These inequalities, due to {cite:t}`ng2000`, describe *every* reward that explains the policy.
# Take three rooms in a row, where the agent can move left or right and a wall holds it in place.
# Adding a constant to all rewards changes nothing, so we fix the middle room's at zero and draw
# the other two, $r_L$ and $r_R$.

# %%
reached = [[0, 1], [0, 2], [1, 2]]  # from each room, by going left or right
rooms = MDP(transitions=np.eye(3)[reached], discount=0.9)
constraints = optimality_constraints(rooms, policy=[1, 1, 1])  # always go right


# %% tags=["remove-input"]
def plot_cones(mdp: MDP, marks: dict[str, tuple[float, float]]) -> Figure:
    """Where each policy of the three rooms is optimal, with the middle reward held at 0."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.9))
    palette = theme.GREY, theme.RED, theme.GREEN, theme.YELLOW, theme.PURPLE, theme.SKY
    left, right = np.meshgrid(np.linspace(-1.2, 1.2, 700), np.linspace(-1.2, 1.2, 700))
    rewards = np.array([left.ravel(), np.zeros(left.size), right.ravel()])
    region, keys = np.full(left.size, np.nan), []
    for policy in product(range(2), repeat=3):
        inside = (optimality_constraints(mdp, policy) @ rewards >= 0).all(axis=(0, 1))
        if inside.mean() > 1e-3:
            region[inside] = len(keys)
            arrows = "  ".join("←→"[action] for action in policy)
            keys.append(Patch(color=palette[len(keys)], alpha=0.45, label=arrows))
    colours = ListedColormap(palette[: len(keys)])
    image, extent = region.reshape(left.shape), (-1.2, 1.2, -1.2, 1.2)
    axes.imshow(image, colours, origin="lower", extent=extent, alpha=0.45, interpolation="nearest")
    for name, point in marks.items():
        axes.plot(*point, "o", color=theme.INK)
        axes.annotate(name, point, (7, -3), textcoords="offset points")
    axes.set(xlabel="Reward of the left room", ylabel="Reward of the right room")
    axes.legend(
        handles=keys, title="Optimal move in the left,\nmiddle and right rooms", loc=(1.04, 0.3)
    )
    return figure


# %% tags=["remove-input"]
slopes = (-constraints[:, 0, 0] / constraints[:, 0, 2]).round(2)
inequalities = (f"$r_R \\ge {slope:.2f}\\, r_L$" if slope else "$r_R \\ge 0$" for slope in slopes)
chapter.say(f"""
    Always going right is optimal when {listed(inequalities)}: one inequality for each room.
""")
marks = {"Likes the right": (0, 1), "Dreads the left": (-1, 0.1), "Indifferent": (0, 0)}
chapter.figure(
    plot_cones(rooms, marks),
    "cones",
    caption="Six of the eight policies are each optimal on a whole wedge of rewards. Under all "
    "three marked rewards it is optimal to go right in every room.",
    alt="A square of rewards cut into coloured wedges that meet at the origin.",
)

# %% [markdown]
# Perfect knowledge of the policy leaves a wedge, and all the wedges meet at $r = 0$, which explains
# anything. More data cannot shrink a wedge. Every method below picks a point in it by adding an
# assumption. So we judge a recovered reward by its *regret*: plan for it, and count the true reward
# that is lost. We scale regret so that 0 is optimal and 1 is as bad as acting at random. A reward
# that misleads can score above 1.


# %%
def regret(mdp: MDP, truth: Floats, guess: Floats) -> float:
    """The true reward lost by planning for `guess`, with every state as likely as the start."""
    optimal = mdp.solve(truth).v.mean()
    planned, at_random = (
        policy_values(mdp.transitions, truth[:, None], mdp.policy(rewards), mdp.discount).mean()
        for rewards in (guess, np.zeros(mdp.n_states))  # a flat reward acts at random
    )
    return float(max(optimal - planned, 0) / (optimal - at_random))


# %% [markdown]
# ## The widest margin
#
# This section and the next give the three methods of {cite:t}`ng2000`. The first assumes that the
# demonstrator's choices were not close calls, and that few states matter. A state's *margin* is the
# lead of the chosen action over the next best. We want wide margins, and charge a *penalty*
# $\lambda$ for each unit of reward that we use:
#
# $$
# \max_r\; \sum_s \min_{a \ne \pi(s)} (D_a r)_s - \lambda \sum_s |r(s)|
# \quad\text{subject to}\quad D_a r \ge 0,\; |r(s)| \le 1.
# $$
#
# This is a linear programme. Both of its terms scale with $r$, so beyond some threshold
# $\lambda_0$ the answer is $r = 0$. The threshold is the greatest total margin that one unit of
# reward can buy. Our test is a 5 × 5 grid on which 30% of moves go in a random direction. The top
# right corner pays 1 a step, and is never left.


# %% tags=["remove-input"]
@dataclass(frozen=True)
class World:
    """A decision process on a grid, and its true rewards by state."""

    grid: Gridworld
    mdp: MDP
    rewards: Floats

    @property
    def actions(self) -> Indices:
        """An optimal action for each state. Ties go up, right, down, left, in that order."""
        return self.mdp.solve(self.rewards).policy.argmax(axis=1)

    def demonstrate(
        self, episodes: int, rng: np.random.Generator, *, noise: float = 0.0, length: int = 10
    ) -> Episodes:
        """Episodes from random starts, of an expert who acts at random with probability `noise`."""
        n_states, n_actions = self.mdp.n_states, self.mdp.n_actions
        policy = tremble(self.mdp.policy(self.rewards), noise)
        starts = rng.integers(n_states, size=episodes)
        states, actions = sample_episodes(self.mdp.transitions, policy, starts, length, rng)
        return Episodes.from_pairs(zip(states, actions, strict=True), n_states, n_actions)

    def regret(self, guess: Floats) -> float:
        return regret(self.mdp, self.rewards, guess)


# %% tags=["remove-input"]
def slippery_grid(size: int = 5) -> Gridworld:
    return Gridworld(size, moves=(UP, RIGHT, DOWN, LEFT), slip=0.3)


def corner_world(size: int = 5, discount: float = 0.9, patch: int = 1) -> World:
    """A reward of 1 a step in the top right `patch` x `patch` cells. The corner is never left."""
    grid = slippery_grid(size)
    transitions = grid.transitions
    transitions[-1] = np.eye(size**2)[-1]
    rewards = (grid.cells >= size - patch).all(axis=1).astype(float)
    return World(grid, MDP(transitions, discount), rewards)


# %% tags=["remove-input"]
sparse_claim = Claim(
    key="max_margin",
    statement="With a penalty just under the threshold, max-margin inverse RL recovers the reward",
    source="Ng and Russell",
    theirs="close to the truth, at a penalty of 1.05",
    measure="The correlation with the true reward on a 5 × 5 grid, at 99% of the threshold",
    above=0.9,
)

# %%
corner = corner_world()
threshold = penalty_threshold(corner.mdp, corner.actions)
penalties = [0, 1.05, 0.99 * threshold]
fits = [max_margin(corner.mdp, corner.actions, penalty) for penalty in penalties]


# %% tags=["remove-input"]
def plot_rewards(world: World, rewards: dict[str, Floats], arrows: bool = True) -> Figure:
    """Each reward, scaled so that its largest size is 1, under the policy that it leads to."""
    size = theme.WIDTH, min(0.88 * theme.WIDTH / len(rewards), 2.6) + 0.35
    figure, panels = plt.subplots(1, len(rewards), figsize=size)
    for axes, (title, values) in zip(panels, rewards.items(), strict=True):
        policy = world.mdp.policy(values) if arrows else None
        scaled = values / np.abs(values).max() if values.any() else values
        plot_grid(axes, world.grid, scaled, policy, title, cmap=REWARD_COLOURMAP, vmin=-1, vmax=1)
    figure.colorbar(panels[0].images[0], ax=panels, shrink=0.75, ticks=[-1, 0, 1], label="Reward")
    return figure


# %% tags=["remove-input"]
def penalty_path(world: World, penalties: Floats) -> pd.DataFrame:
    """The size of the fitted reward at each penalty, and its likeness to the truth."""
    rows = []
    for penalty in penalties:
        rewards = max_margin(world.mdp, world.actions, penalty).rewards
        flat = np.ptp(rewards) <= 1e-6
        likeness = np.nan if flat else np.corrcoef(rewards, world.rewards)[0, 1]
        rows.append((np.count_nonzero(np.abs(rewards) > 1e-6), likeness))
    columns = ["Cells with a non-zero reward", "Correlation with the truth"]
    return pd.DataFrame(rows, penalties, columns)


def plot_penalty_path(path: pd.DataFrame, threshold: float) -> Figure:
    figure, panels = plt.subplots(1, 2, figsize=(theme.WIDTH, 2.6))
    for axes, label in zip(panels, path, strict=True):
        axes.plot(path[label], color=theme.BLUE)
        axes.axvline(threshold, color=theme.GREY, linestyle=":")
        axes.set(xlabel="Penalty λ (dotted: the threshold)", ylabel=label)
    panels[1].set_ylim(0, 1.05)
    return figure


# %% tags=["remove-input"]
panels = {f"λ = {p:.3g}": fit.rewards for p, fit in zip(penalties, fits, strict=True)}
chapter.figure(
    plot_rewards(corner, {"Truth": corner.rewards} | panels),
    "margin",
    caption="The demonstrator's policy is optimal under all four rewards. Arrows show the "
    "optimal move, or the mean of those that tie. In all such maps, each reward is scaled so that "
    "its largest size is 1.",
    alt="Four grids: the true reward in one corner, and three estimates that grow sparser.",
)
path = chapter.cached(penalty_path, corner, np.linspace(0, 1.1 * threshold, 80))
chapter.figure(
    plot_penalty_path(path, threshold),
    "path",
    caption="The penalty strips away rewards until, at the threshold, none is left.",
    alt="Two step-like curves against the penalty: non-zero cells fall and correlation rises.",
)
likeness = [np.corrcoef(fit.rewards, corner.rewards)[0, 1] for fit in fits]
chapter.claim(sparse_claim, Estimate.exact(likeness[2]))
chapter.say(f"""
    The threshold is $\\lambda_0 = {threshold:.5f}$. With no penalty the correlation with the truth
    is {likeness[0]:.2f}, and at the paper's 1.05 it is {likeness[1]:.2f}. The threshold depends on
    the discount and on how the goal pays, so carry over the rule and not the number.
""")

# %% [markdown]
# ## Features, and samples in place of a policy
#
# A large world has too many states to give each its own reward. Write $r(s) = \theta \cdot \phi(s)$
# for a few *features* $\phi$, with weights $|\theta_j| \le 1$, and sum the margins over a sample of
# states. Perhaps no $\theta$ now makes the policy optimal, so a negative margin is allowed but
# counts double.
#
# We seldom see a whole policy, only episodes. A policy's value is $\theta$ times its discounted
# sum of features, its *feature counts*, and those can be estimated from episodes alone. So we keep
# a list of rival policies, find the $\theta$ under which the demonstrations beat them by most, add
# the policy that is optimal for that $\theta$ to the list, and repeat. Each such pass is an
# *iteration*. Here the grid is 15 × 15, and the features are 64 Gaussian bumps spread over it.

# %% tags=["remove-input"]
sampled_claim = Claim(
    key="sampled_irl",
    statement="Sampled episodes are enough to recover a near-optimal policy in 15 iterations",
    source="Ng and Russell",
    theirs="a value indistinguishable from the optimum, in a continuous square",
    measure="Mean regret after 15 iterations on a 15 × 15 grid, over samples of 1,000 episodes",
    below=0.05,
    spec=".3f",
)

# %%
large = corner_world(15, patch=3)
cells = large.grid.cells
bumps = large.grid.radial_features(cells[(cells % 2 == 0).all(axis=1)], width=2)
some_states = rng.choice(len(cells), 100, replace=False)
from_policy = max_margin_features(large.mdp, large.actions, bumps, states=some_states)

samples = [large.demonstrate(1000, rng, length=30) for _ in range(worlds)]
from_samples = [
    chapter.cached(max_margin_sampled, large.mdp, sample, bumps, seed=seed + i)
    for i, sample in enumerate(samples)
]

# %% tags=["remove-input"]
chapter.figure(
    plot_rewards(
        large,
        {
            "Truth": large.rewards,
            "From the policy in 100 states": from_policy.rewards,
            "From the first sample of episodes": from_samples[0][-1].rewards,
        },
        arrows=False,
    ),
    "features",
    caption="Smooth features cannot draw a square, and the margin does not ask them to.",
    alt="Three grids: a square patch of reward, and two smooth estimates of it.",
)
regrets = np.array([[large.regret(run[i].rewards) for run in from_samples] for i in (0, -1)])
first, last = (clustered_mean(row, range(worlds)).clipped(0, np.inf) for row in regrets)
chapter.claim(sampled_claim, last)
chapter.say(f"""
    From the policy in 100 states, regret is {large.regret(from_policy.rewards):.2f}. From episodes
    it is {with_interval(first)} after one iteration and {with_interval(last)} after the last, over
    {counted(worlds, "sample")}; the median is {np.median(regrets[1]):.2f} and the worst
    {regrets[1].max():.2f}. An iteration can be worse than the one before, since one new rival
    can swing many weights from one limit to the other. The paper's world was a continuous
    square, so this tests the method and does not repeat their experiment.
""")

# %% [markdown]
# ## Demonstrators who make mistakes
#
# The margin treats every choice as optimal. Two later methods give mistakes a probability.
#
# **Maximum causal entropy** {cite:p}`ziebart2010` asks for the most random policy that has the
# observed feature counts. *Causal* means that an action may depend on the past, but not on how
# later slips turn out. The answer is to plan from the last step $t$ backwards, with a *soft
# maximum* in place of the best action's value. The policy is then the *softmax* of $Q$:
#
# $$
# Q_t(s,a) = \theta \cdot \phi(s) + \gamma \sum_{s'} P_a(s,s')\, V_{t+1}(s'), \qquad
# V_t(s) = \log \sum_a e^{Q_t(s,a)}, \qquad \pi_t(a \mid s) = e^{Q_t(s,a) - V_t(s)}.
# $$
#
# Finding $\theta$ is a convex problem, whose gradient is the gap between expected and observed
# counts. We add a standard normal prior, which keeps the reward of an unvisited state finite.
#
# **Bayesian inverse RL** {cite:p}`ramachandran2007` keeps the ambiguity in view. It takes each
# action to have probability proportional to $e^{\beta Q^*(s,a)}$, where $Q^*$ depends on $r$, and
# samples the posterior over $r$ by a random walk. The larger the inverse temperature $\beta$, the
# fewer mistakes it expects. We use $\beta = 5$, and a uniform prior on $[-1, 1]$ for each reward.
#
# The next world has a goal and three pits, and its demonstrator acts at random one time in five.


# %% tags=["remove-input"]
def random_world(rng: np.random.Generator) -> World:
    """A goal worth 1 and three pits worth -1, in cells drawn at random."""
    grid = slippery_grid()
    rewards = np.zeros(grid.size**2)
    rewards[rng.choice(len(rewards), 4, replace=False)] = 1, -1, -1, -1
    return World(grid, MDP(grid.transitions), rewards)


# %%
world = random_world(rng)
demonstrations = world.demonstrate(20, rng, noise=0.2)
entropy = max_causal_entropy(world.mdp, demonstrations)
posterior = chapter.cached(bayesian_irl, world.mdp, demonstrations, sweeps=sweeps, seed=seed)


# %% tags=["remove-input"]
def plot_posterior(posterior: RewardPosterior, truth: Floats, visits: Floats) -> Figure:
    """Each state's posterior mean and 95% interval beside its true reward, most visited first."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 2.9))
    order, places = np.argsort(-visits, kind="stable"), np.arange(len(truth))
    low, high = posterior.interval[:, order]
    axes.vlines(places, low, high, color=theme.SKY, linewidth=3, label="95% interval")
    axes.plot(places, posterior.rewards[order], "o", color=theme.BLUE, label="Posterior mean")
    axes.plot(places, truth[order], "_", color=theme.INK, ms=11, mew=1.5, label="Truth")
    axes.set_xticks(places, [f"{count:.0f}" for count in visits[order]])
    axes.set(xlabel="Cells, labelled by how often they were visited", ylabel="Reward")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


# %% tags=["remove-input"]
estimates = {"Maximum causal entropy": entropy.rewards, "Posterior mean": posterior.rewards}
lost = {method: world.regret(rewards) for method, rewards in estimates.items()}
low, high = posterior.interval
chapter.figure(
    plot_rewards(world, {"Truth": world.rewards} | estimates),
    "probabilistic",
    caption="From 20 noisy episodes of 10 steps, the two estimates lead to policies with regrets "
    f"of {listed(f'{loss:.2f}' for loss in lost.values())}.",
    alt="Three grids with arrows: the true goal and pits, and two estimates.",
)
chapter.figure(
    plot_posterior(posterior, world.rewards, demonstrations.action_counts().sum(axis=1)),
    "posterior",
    caption="The episodes leave single cells uncertain: the intervals are "
    f"{np.mean(high - low):.1f} wide on average, against the prior's 1.9.",
    alt="Twenty-five vertical intervals, most of them wide, with the true rewards marked.",
)
covered = ((low <= world.rewards) & (world.rewards <= high)).sum()
mixing = "agree" if posterior.r_hat < 1.05 else "do not yet agree, so raise `sweeps`"
chapter.say(f"""
    We can know what to do long before we know why. The intervals cover the truth in {covered} of
    the {len(low)} cells. They would cover 95% only if the truth were drawn from the prior, and the
    mistakes from the model. Here the goal and the pits sit on the very edge of the prior, and the
    mistakes are blind. Nor can any data fix the common level of the rewards, which is left to the
    prior. The four chains of the random walk {mixing}: their largest $\\hat R$ is
    {posterior.r_hat:.2f}, where 1 is full agreement.
""")

# %% [markdown]
# ## All methods on the same episodes
#
# One more method joins the comparison. **Inverse action-value iteration** {cite:p}`kalweit2020`
# counts the actions taken in each state, and solves for a reward $r(s, a)$ under which those
# frequencies are the softmax of $Q^*$. It needs no search, which is why the next chapter builds on
# it.
#
# Each random world has a goal and three pits, and episodes have 10 steps. The noise is a share of
# uniformly random actions, which is no method's own model of mistakes. The max-margin programme is
# given the commonest action in each visited state, and a penalty just under its threshold. The
# Bayesian method gets one short chain, and plans for its posterior mean. No setting changes from
# one world or noise level to another.

# %%
SAMPLED, INVERSE_VALUES = "Max-margin, sampled", "Inverse action-value iteration"


def fit_every_method(mdp: MDP, episodes: Episodes, seed: int) -> dict[str, Floats]:
    counts = episodes.action_counts()
    commonest = np.where(counts.any(axis=1), counts.argmax(axis=1), UNSEEN)
    frequencies = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
    return {
        "Max-margin, policy": max_margin(mdp, commonest).rewards,
        SAMPLED: max_margin_sampled(mdp, episodes, seed=seed)[-1].rewards,
        "Maximum causal entropy": max_causal_entropy(mdp, episodes, tolerance=1e-4).rewards,
        "Bayesian inverse RL": bayesian_irl(mdp, episodes, sweeps=600, chains=1, seed=seed).rewards,
        INVERSE_VALUES: inverse_action_values(mdp.transitions, frequencies, mdp.discount),
    }


# %% tags=["remove-input"]
def compare_methods(
    episodes: list[int], noises: list[float], *, worlds: int, seed: int = 0
) -> pd.DataFrame:
    """`regret` by `world`, number of `episodes`, `noise` and `method`, in random worlds."""

    def compare(case: tuple[int, int, float]) -> pd.DataFrame:
        index, count, noise = case
        rng = np.random.default_rng((seed, index))
        world = random_world(rng)
        demonstrations = world.demonstrate(count, rng, noise=noise)
        fits = fit_every_method(world.mdp, demonstrations, seed=int(rng.integers(2**31)))
        rows = [(index, count, noise, method, world.regret(fits[method])) for method in fits]
        return pd.DataFrame(rows, columns=["world", "episodes", "noise", "method", "regret"])

    cases = product(range(worlds), episodes, noises)
    return pd.concat(map_tasks(compare, cases, label="worlds"), ignore_index=True)


# %%
results = chapter.cached(
    compare_methods, episodes=[2, 8, 32, 128], noises=[0.0, 0.3, 0.6], worlds=worlds, seed=seed
)


# %% tags=["remove-input"]
def plot_regrets(results: pd.DataFrame) -> Figure:
    """Mean regret against the number of episodes, with 95% intervals over worlds."""
    noises, episodes = results["noise"].unique(), results["episodes"].unique()
    figure, panels = plt.subplots(1, len(noises), sharey=True, figsize=(theme.WIDTH, 3.6))
    for axes, noise in zip(panels, noises, strict=True):
        methods = results[results["noise"] == noise].groupby("method", sort=False)
        for place, (method, rows) in enumerate(methods):
            means = [clustered_mean(g["regret"], g["world"]) for _, g in rows.groupby("episodes")]
            value, low, high = np.array([(m.value, m.low, m.high) for m in means]).T
            shifted, colour = episodes * 1.09 ** (place - 2), theme.PALETTE[place]
            axes.plot(shifted, value, marker="osD^v"[place], ms=4, color=colour, label=method)
            axes.vlines(shifted, low.clip(0), high, color=colour, linewidth=0.8, alpha=0.7)
        axes.set(xscale="log", xlabel="Episodes shown", title=f"{noise:.0%} random actions")
        axes.set_xticks(episodes, episodes)
        axes.minorticks_off()
    panels[0].set(ylabel="Regret (1 = acting at random)", ylim=(-0.03, 1.2))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


# %% tags=["remove-input"]
most = results["episodes"].max()
plenty = results[results["episodes"] == most].pivot_table("regret", "method", "noise")
learnt = plenty.max(axis=1)
chapter.figure(
    plot_regrets(results),
    "regret",
    caption=f"With {most} episodes, {(learnt < 0.05).sum()} of the {len(learnt)} methods have a "
    f"mean regret under 0.05 at every level of noise. Bars are 95% intervals over "
    f"{counted(worlds, 'world')}, in each of which all methods see the same episodes.",
    alt="Three panels of regret against the number of episodes, one for each level of noise.",
)
overall = {
    method: clustered_mean(rows["regret"], rows["world"])
    for method, rows in results.groupby("method")
}
best, *_, worst = sorted(overall, key=lambda method: overall[method].value)
copying = results[results["method"] == INVERSE_VALUES].groupby("episodes")["regret"].mean()
chapter.say(f"""
    Over all conditions, regret is lowest for “{best}”, at {with_interval(overall[best])}, and
    highest for “{worst}”, at {with_interval(overall[worst])}.

    Inverse action-value iteration goes
    from {copying.iloc[0]:.2f} with {copying.index[0]} episodes to {copying.iloc[-1]:.2f} with
    {copying.index[-1]}. Its best action is simply the commonest one, so it has nothing to say about
    a state that it has not seen. The others can generalise, because they assume that reward
    belongs to states, and in these worlds it does. The worlds also suit the margin's taste for
    sparse rewards.

    The sampled variant alone ignores the actions, and learns only from where the episodes went.
    With {most} episodes and no noise its regret is {plenty.loc[SAMPLED].iloc[0]:.2f}. It also
    assumes that the demonstrator beats every rival, which a noisy one does not: with
    {plenty.columns[-1]:.0%} random actions its regret is {plenty.loc[SAMPLED].iloc[-1]:.2f}.
""")

# %% [markdown]
# ## Where they all break
#
# Every method so far assumes *one* reward. Our last demonstrator has two goals, in opposite
# corners, and at each step turns from one to the other with probability 0.1. We never see which
# is current. There is plenty of data, 100 episodes of 40 steps, and only one action in ten is
# random.
#
# Hierarchical inverse Q-learning, or HIQL {cite:p}`zhu2024`, adds a hidden *intention* that
# switches between rewards. We tell it that there are two.


# %% tags=["remove-input"]
def changing_goal(goals: list[World], rng: np.random.Generator) -> Episodes:
    """100 episodes of 40 steps, by someone who now and then turns to the other world's goal."""
    mdp, switching = goals[0].mdp, np.array([[0.9, 0.1], [0.1, 0.9]])
    # The pair of a goal and a cell is the state of a larger process.
    n_pairs = 2 * mdp.n_states
    joint = np.einsum("jk,sat->jsakt", switching, mdp.transitions).reshape(n_pairs, -1, n_pairs)
    policy = tremble(np.concatenate([mdp.policy(goal.rewards) for goal in goals]), noise=0.1)
    pairs, actions = sample_episodes(joint, policy, rng.integers(n_pairs, size=100), 40, rng)
    cells = pairs % mdp.n_states
    return Episodes.from_pairs(zip(cells, actions, strict=True), mdp.n_states, mdp.n_actions)


# %% tags=["remove-input"]
HIQL = "HIQL, two intentions"


def compare_on_changing_goal(*, runs: int, seed: int = 0) -> pd.DataFrame:
    """Each `method` by `run`, with goals at the bottom left and the top right.

    `regret` is the mean over the two goals; HIQL's intentions are matched to them one to one.
    `predicted` is the share of actions in fresh episodes that are named one step ahead.
    """
    grid = slippery_grid()
    mdp = MDP(grid.transitions)
    goals = [World(grid, mdp, rewards) for rewards in np.eye(mdp.n_states)[[0, -1]]]

    def compare(run: int) -> pd.DataFrame:
        rng = np.random.default_rng((seed, run))
        training, test = changing_goal(goals, rng), changing_goal(goals, rng)
        fit_seed, rows = int(rng.integers(2**31)), []
        for method, rewards in fit_every_method(mdp, training, fit_seed).items():
            lost = np.mean([goal.regret(rewards) for goal in goals])
            rows.append((method, lost, mdp.policy(rewards)[test.states, test.actions].mean()))

        model = fit_hiql(training, 2, n_starts=4, seed=fit_seed).parameters
        intentions = model.rewards(mdp.transitions, mdp.discount)
        regrets = np.array([[goal.regret(rewards) for goal in goals] for rewards in intentions])
        matched = regrets[linear_sum_assignment(regrets)]
        expected = filter_chain(model.chain(test)).predicted
        named = np.einsum("nk,nka->na", expected, model.step_policies(test)).argmax(axis=1)
        rows.append((HIQL, matched.mean(), (named == test.actions).mean()))
        return pd.DataFrame(rows, columns=["method", "regret", "predicted"]).assign(run=run)

    return pd.concat(map_tasks(compare, range(runs), label="runs"), ignore_index=True)


# %%
changing = chapter.cached(compare_on_changing_goal, runs=worlds, seed=seed)

# %% tags=["remove-input"]
scores = pd.DataFrame(
    {
        method: {
            "Regret": clustered_mean(rows["regret"], rows["run"]),
            "Actions predicted": clustered_mean(rows["predicted"], rows["run"]),
        }
        for method, rows in changing.groupby("method", sort=False)
    }
).T.rename_axis("Method")
chapter.table(
    scores,
    "changing",
    caption=f"A goal that changes, over {counted(worlds, 'run')}. Regret is the mean over the two "
    "goals, with HIQL's two rewards matched to them. Actions are predicted one step ahead, in "
    "fresh episodes, where guessing gets 25%.",
    formats={"Regret": ".2f", "Actions predicted": ".1%"},
)
single = min(estimate.value for estimate in scores["Regret"].drop(HIQL))
hiql = scores.loc[HIQL, "Regret"].value
chapter.say(f"""
    The best of the single-reward methods has a regret of {single:.2f}, and HIQL's is
    {number(hiql)}. More episodes cannot close such a gap, because one policy cannot head for both
    corners. A person who cooperates for six rounds and then gives up poses the same problem, and
    the next chapter takes it on.
""")

# %% [markdown]
# ## Key ideas
#
# - A policy fixes a wedge of rewards, never one reward. Each method adds an assumption to choose.
# - Judge a recovered reward by its regret, and not by its looks.
# - A model of mistakes turns inverse RL into statistics, with a likelihood and a posterior.
# - If the goal changes, a single reward describes a compromise that nobody holds.
#
# ## Exercises
#
# **1.** *Shaping* {cite:p}`ng1999`. Take any function $\Phi$ of the state, and pay
# $r(s) + \gamma \sum_{s'} P_a(s, s')\Phi(s') - \Phi(s)$ for action $a$ in state $s$. What happens
# to the optimal action values, and to regret?

# %% tags=["solution"]
mdp, potential = corner.mdp, rng.normal(0, 10, 25)
shaped = (corner.rewards - potential)[:, None] + mdp.discount * mdp.transitions @ potential
shift = mdp.solve(shaped).q - mdp.solve(corner.rewards).q
chapter.say(f"""
    Along any path the added terms cancel in pairs, so every action value in $s$ falls by
    $\\Phi(s)$, here to within {number(np.abs(shift + potential[:, None]).max(), ".0e")}. The best
    action stays the best, and regret is {corner.regret(shaped):.2f}.
""")

# %% [markdown]
# **2.** Make the demonstrator on the 5 × 5 grid impatient, with $\gamma = 0.5$. Where is the
# threshold now?

# %% tags=["solution"]
impatient = corner_world(discount=0.5)
chapter.say(f"""
    It is {penalty_threshold(impatient.mdp, impatient.actions):.5f}, against {threshold:.5f}. A
    distant goal now makes less difference between actions, so a unit of reward buys less margin.
""")

# %% [markdown]
# **3.** What does maximum causal entropy find in a demonstrator who acts wholly at random?

# %% tags=["solution"]
aimless, able = (
    max_causal_entropy(world.mdp, world.demonstrate(500, rng, noise=noise)) for noise in (1, 0)
)
chapter.say(f"""
    From 500 episodes, the rewards have a standard deviation of {aimless.rewards.std():.2f} across
    cells, against {able.rewards.std():.2f} for an expert. What remains is sampling error, so read
    the scale before you read the map.
""")

# %% tags=["remove-cell"]
chapter.record(
    penalty_threshold=threshold,
    sampled_regret=last.value,
    best_method=best,
    best_regret=overall[best].value,
    changing_goal_regret=single,
    changing_goal_hiql_regret=hiql,
)
chapter.finish(
    f"When a simulated walker's goal changes, the best method that assumes one goal loses "
    f"{single:.0%} of what there is to gain over wandering. Two switching intentions lose "
    f"{hiql:.0%}."
)
