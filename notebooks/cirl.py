# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Are they teaching?
#
# Inverse RL assumes that people act as if nobody were watching. But someone who knows that a
# helper is learning from her has a reason to be *clear*, even at some cost. Would she then behave
# differently? What would that gain, and does the gain survive if she misjudges the learner?

# %% tags=["parameters"]
layouts = 20  # random layouts of the teaching grid, for each number of features
reward_draws = 150  # rewards drawn in each layout to tune the teacher, and as many to test her
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from fractions import Fraction

import numpy as np
import pandas as pd

from latent_intentions.irl.classroom import Classroom
from latent_intentions.irl.cooking import RECIPES, cooking_game, worth_of_teaching
from latent_intentions.irl.coordination import CoordinationPOMDP
from latent_intentions.irl.exact import solve_game
from latent_intentions.irl.game import all_plans
from latent_intentions.irl.paperclips import Paperclips
from latent_intentions.irl.players import best_reply, expert, plan_values, play, teacher
from latent_intentions.irl.teaching import paired_regrets, regret_cut, teaching_study
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.cirl import (
    plot_eta_curves,
    plot_lessons,
    plot_paperclips,
    plot_worth,
)
from latent_intentions.report.text import counted, listed, number
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("cirl", output)
chapter.announce("simulated", "Both players on this page are programs. No person was observed.")
rng = np.random.default_rng(seed)

# %% [markdown]
# ## One reward, two players
#
# *Cooperative inverse RL* (CIRL), from {cite:t}`hadfieldmenell2016`, makes learning a game. In
# each round a human and a robot see the state $s$ and take actions $a^H$ and $a^R$. Both earn the
# same reward, $r(s, a^H, a^R; \theta)$. The human knows its weights $\theta$. The robot has only a
# prior, and never observes the reward, so all that it learns comes from what she does.
#
# The simplest case is *apprenticeship*. In a learning phase the human acts while the robot watches.
# In deployment the robot acts alone. Suppose that the reward is linear, $r = \theta \cdot \phi$, in
# features $\phi$ of the state. A policy's *feature counts* $\mu$ are its expected sum of those
# features. The robot learns nothing more once deployed, so it values that policy at
# $\mathbb{E}[\theta \cdot \mu] = \mathbb{E}[\theta] \cdot \mu$. It therefore does best to *act on
# its posterior mean*, as if that were the truth.
#
# ## Paperclips and staples
#
# The paper's first example is small enough to solve by hand. A paperclip is worth $\theta$ and a
# staple $1 - \theta$, with $\theta$ uniform on $[0, 1]$. The human makes a bundle of (paperclips,
# staples): (2, 0), (1, 1) or (0, 2). Then the robot makes (90, 0), (50, 50) or (0, 90). An *expert*
# makes whatever she values most. We compute the robot's best response to her, and then her best
# response to that robot, in exact fractions.

# %% tags=["remove-input"]
paperclip_claim = Claim(
    key="expert_not_optimal",
    statement="Demonstrating like an expert is not the best response to a robot that learns",
    source="Hadfield-Menell et al.",
    theirs="she makes one of each for θ from 0.446 to 0.554",
    measure="The exact gain in the paperclip game from best responding to the expert's robot",
    above=0,
    spec=".3f",
)

# %%
clips = Paperclips()
replies = clips.robot_response(clips.expert())
taught = clips.human_response(replies)
before, after = clips.value(clips.expert(), replies), clips.value(taught, replies)

# %% tags=["remove-input"]
low, high = taught[1, 1]
chapter.figure(
    plot_paperclips(replies, taught),
    "paperclips",
    caption="In the shaded band she does best to make one of each, for the reply that it brings.",
    alt="A falling, a flat and a rising line. The flat one is highest in a band around one half.",
)
optimal = "That is the best" if after == clips.optimum() else "That falls short of the best"
chapter.say(f"""
    The expert makes (1, 1) only at $\\theta = {clips.expert()[1, 1][0]}$, so on seeing it the robot
    infers that she values both goods alike, and makes {replies[1, 1]}.
    Knowing this, the human makes (1, 1) for all $\\theta$ in
    $[{low}, {high}]$, or {float(low):.3f} to {float(high):.3f}. She gives up a little on her own
    bundle to tell the robot that she wants both. The value rises from ${before}$ to
    ${after} \\approx {float(after):.3f}$. {optimal} of all {len(clips.robot) ** len(clips.human)}
    policies that the robot could have. An observer who took her for an expert would be certain
    that $\\theta = 1/2$, and wrong.
""")
_ = chapter.claim(paperclip_claim, Estimate.exact(after - before))

# %% [markdown]
# ## Solving any small game
#
# Games in which players know different things are usually very hard. This one is easier, because
# the only secret is $\theta$. Imagine a coordinator who sees what the robot sees. In each round it
# picks the robot's action and a *rule* $\delta$, which tells the human what to do for each
# $\theta$. That is a single agent's partially observed decision process (POMDP), with hidden state
# $(s, \theta)$. The coordinator's *belief* $b(\theta)$ is its probability for each
# $\theta$. On seeing the human's action, it strikes out those that would have led to another:
#
# $$
# b'(\theta) \propto b(\theta)\, \mathbf{1}[\delta(\theta) = a^H].
# $$
#
# This is the robot's own belief. In a POMDP the belief is a *sufficient statistic*: given the
# round, $s$ and $b$, the rest of the history can be forgotten at no cost.
#
# A *plan* for the robot is an action now, and a further plan for whatever it may then see. Exact
# value iteration gives each plan a vector $\alpha$, with a value for each $\theta$. It works
# backwards from the last round, and drops plans that are nowhere better than another. The *plain
# update* tries every rule, and their number is exponential in the number of values of $\theta$.
# {cite:t}`malik2018` noticed that no search is needed. The human knows $\theta$, so against any
# plan she simply takes her best action:
#
# $$
# \alpha(s, \theta) = \max_{a^H} \Bigl[\, r(s, a^H, a^R; \theta)
# + \gamma \sum_{s'} P(s' \mid s, a^H, a^R)\, \alpha_{a^H, s'}(s', \theta) \Bigr],
# $$
#
# where $\gamma$ is the discount, $P$ gives the chance of each next state $s'$, and
# $\alpha_{a^H, s'}$ belongs to the plan that the robot follows after seeing $a^H$ and $s'$.
#
# We try both on their cooking game. The human wants one of four equally likely recipes. In each of
# two rounds, both players at once add one of three ingredients to a pot, or wait. They succeed if
# the pot ends up holding exactly her recipe.

# %% tags=["remove-input"]
update_claim = Claim(
    key="malik_update",
    statement="Maximising over the human's action inside the update loses no value",
    source="Malik et al.",
    theirs="optimality is preserved",
    measure="The largest gap from three other exact methods in two cooking games",
    below=1e-9,
    spec=".0e",
)

# %%
kitchen = cooking_game(RECIPES, rounds=2)
solution = solve_game(kitchen)
untaught = play(kitchen, expert(kitchen), best_reply(kitchen, expert(kitchen)))

# %% tags=["remove-input"]
pomdp, plans = CoordinationPOMDP(kitchen), all_plans(kitchen)
cases = {"Four recipes": (kitchen, 0), "Three recipes, 30% noise": (cooking_game(RECIPES[:3]), 0.3)}
values = pd.DataFrame(
    {
        case: {
            "Malik's update": solve_game(game, noise=noise).value,
            "The plain update": solve_game(game, update="plain", noise=noise).value,
            "A search that remembers only the belief": CoordinationPOMDP(game, noise).value(),
            "Brute force over the robot's plans": plan_values(game, all_plans(game), noise).max(),
        }
        for case, (game, noise) in cases.items()
    }
)
chapter.table(
    values.rename_axis("Method"),
    "solvers",
    caption="The best chance of success, found in four ways. With four recipes the robot has "
    f"{len(plans):,} plans. At each step the plain update weighs {pomdp.n_actions:,} actions, and "
    f"Malik's {kitchen.n_robot}. Noise is the chance that the human acts at random.",
    formats=".9f",
)
chapter.claim(update_claim, Estimate.exact((values - values.iloc[0]).abs().max(axis=None)))
names = ["add A", "add B", "add C", "wait"]


def opening(rule: np.ndarray) -> list[str]:
    return [" or ".join(names[action] for action in np.flatnonzero(row)) for row in rule]


chapter.table(
    pd.DataFrame(
        {
            "Recipe (A, B, C)": [str(recipe) for recipe in RECIPES],
            "The expert": opening(expert(kitchen)(())),
            "The teacher": opening(teacher(kitchen, solution.plan)(())),
        }
    ),
    "code",
    caption="The moves with which the human may open, for each recipe. A recipe lists how much it "
    "needs of ingredients A, B and C.",
    index=False,
)
used = teacher(kitchen, solution.plan)(()).any(axis=0)
answers = [
    f"“{names[move]}” with “{names[reply.action]}”"
    for (move, _), reply in solution.plan.replies.items()
    if used[move]
]
chapter.say(f"""
    The expert picks at random among the moves that keep her recipe within reach, so one move can
    mean several things. Even the robot that is best for her succeeds with probability
    {Fraction(untaught).limit_denominator(1000)}.

    The teacher's first move is a *code*, which tells the robot what to do next. Her robot opens
    with “{names[solution.plan.action]}”, and in the second round it answers her {listed(answers)}.
    She supplies whatever is still missing, and the pair succeeds with probability
    {solution.value:g}.
""")

# %% [markdown]
# ## Instructive demonstrations
#
# Exact solutions stop at toy sizes. For larger apprenticeships, {cite:t}`hadfieldmenell2016` fix a
# robot that does ordinary inverse RL, and ask how to teach *it*. Write $\phi(\tau)$ for the sum of
# the features along a path $\tau$. This robot supposes that a path has probability proportional to
# $e^{\theta \cdot \phi(\tau)}$ {cite:p}`ziebart2008`. In effect it looks for the $\theta$ whose
# typical feature counts $\phi_\theta$ match those that it saw. The teacher therefore trades reward
# against being typical, at a rate $\eta$:
#
# $$
# \tau^H = \arg\max_\tau\; \theta \cdot \phi(\tau)
# - \eta\, \lVert \phi(\tau) - \phi_\theta \rVert^2 .
# $$
#
# With $\eta = 0$ she is the expert, who hurries to the best cell and stays there. The robot is apt
# to read whatever she skips as bad, and a detour can put that right.
#
# Our human walks seven steps from the centre of a 9 × 9 grid, and searches all paths for her best.
# The reward is a sum of 3 or 10 Gaussian bumps, with weights uniform on $[-1, 1]$, and a *layout*
# is a random placing of the bumps. The robot then acts on its posterior mean for seven steps from a
# random cell. Its *regret* is the true reward that it forgoes, which we do not rescale here. In
# each layout we choose $\eta$ on one set of weights, and compare teacher and expert on another.

# %% tags=["remove-input"]
grid_claims = {
    n: Claim(
        key=f"teaching_{n}_features",
        statement=f"With {n} features, an instructive demonstration teaches more than an expert's",
        source="Hadfield-Menell et al.",
        theirs="no figure compared",
        measure="The share of the robot's regret that teaching removes, over random layouts",
        above=0,
        spec=".0%",
    )
    for n in (3, 10)
}

# %%
lessons = {
    n: chapter.cached(teaching_study, n, layouts=layouts, draws=reward_draws, seed=seed)
    for n in (3, 10)
}
cuts = {n: regret_cut(study, seed) for n, study in lessons.items()}

# %% tags=["remove-input"]
pairs = {n: paired_regrets(study) for n, study in lessons.items()}
room, eta = Classroom.random(3, seed), pairs[3]["eta"].mode()[0]
thetas = room.draw_thetas(reward_draws, rng)
regrets = room.regrets(thetas, [0, eta])
example = (regrets[0] - regrets[1]).argmax()
chapter.figure(
    plot_lessons(room, thetas[example], eta),
    "paths",
    caption=f"Two paths, from circle to square, and the robot's posterior mean after each. Regret "
    f"is {number(regrets[0, example])} after the expert's and {number(regrets[1, example])} after "
    f"the teacher's (η = {eta:g}). Chosen to show the effect: this is the largest gain among "
    f"{reward_draws} rewards in a fresh layout.",
    alt="Three grids: the true reward with two paths, and the reward inferred from each path.",
)
chapter.table(
    pd.DataFrame(
        {
            "Features": n,
            "Expert's regret": rows["expert"].mean(),
            "Teacher's regret": rows["teacher"].mean(),
            "Regret removed": cuts[n],
            "Layouts improved": f"{(rows['teacher'] < rows['expert']).sum()} of {layouts}",
            "Median η": rows["eta"].median(),
        }
        for n, rows in pairs.items()
    ),
    "cuts",
    caption=f"Teacher and expert on the same {reward_draws} test rewards in each layout. The 95% "
    "interval comes from resampling layouts.",
    formats={
        "Expert's regret": ".3f",
        "Teacher's regret": ".3f",
        "Regret removed": ".0%",
        "Median η": "g",
    },
    index=False,
)
for n, claim in grid_claims.items():
    chapter.claim(claim, cuts[n])
best_etas = [
    f"η = {study.groupby('eta')['test'].mean().idxmin():g} with {n} features"
    for n, study in lessons.items()
]
chapter.figure(
    plot_eta_curves(lessons),
    "eta",
    caption=f"η must be tuned: regret is lowest at {listed(best_etas)}. The heavy line is mean "
    "test regret, with its 95% band, and faint lines are single layouts.",
    alt="Two U-shaped curves of regret against eta.",
)

# %% [markdown]
# ## Where it breaks
#
# All of this assumes that the human knows how the robot learns, and that she does what she means
# to. Neither is likely. The cooking game is small enough to price both doubts exactly.
#
# We let her act at random with some probability, which both players know. We also let them be
# wrong about each other. She may teach a robot that takes her for an expert. She may be an expert
# whom the robot takes for a teacher. Or both may be trying, but with different codes, since several
# plans are equally good. A teacher who sees the robot depart from the plan that she expected goes
# on as an expert. Results are averaged over all optimal plans.

# %% tags=["remove-input"]
code_claim = Claim(
    key="teaching_needs_a_shared_code",
    statement="The gain from teaching depends on the human knowing how the robot learns",
    source="a doubt about cooperative inverse RL",
    theirs="no figure given",
    measure="The share of the cooking game's gain that is lost when the two follow different "
    "optimal plans, without noise",
    above=0.5,
    spec=".0%",
)

# %%
worth = worth_of_teaching(kitchen, noises=[0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75])

# %% tags=["remove-input"]
chapter.figure(
    plot_worth(worth),
    "worth",
    caption="Teaching is worth most when the robot knows the code. The chances are exact. Solid "
    "lines are pairs who are right about each other, and dashed lines pairs who are wrong.",
    alt="Five curves of success against noise. The teacher with a shared code is highest.",
)
gain = worth.drop(columns="codes").sub(worth["expert"], axis=0)
lost = 1 - gain["another_code"] / gain["teacher"]
chapter.claim(code_claim, Estimate.exact(lost[0]))
chapter.say(f"""
    **Noise.** A shared code adds {gain.loc[0, "teacher"]:.2f} to the chance of success without
    noise, and {gain.loc[0.3, "teacher"]:.2f} when 30% of her moves are random.

    **The wrong robot.** Without noise, a teacher whose robot expects an expert succeeds
    {worth.loc[0, "unheard_teacher"]:.0%} of the time, against the expert's
    {worth.loc[0, "expert"]:.0%}, so she keeps
    {gain.loc[0, "unheard_teacher"] / gain.loc[0, "teacher"]:.0%} of the gain. With different codes
    they succeed {worth.loc[0, "another_code"]:.0%} of the time, and {lost[0]:.0%} of the gain is
    lost. A loss of over 100% is worse than not teaching at all.

    **The wrong human.** A robot that reads a code into an expert's moves succeeds
    {worth.loc[0, "misread_expert"]:.0%} of the time.

    **Why the dashed lines jump.** Without noise, {counted(worth.loc[0, "codes"], "plan")} tie for
    best. With 5% noise only {worth.loc[0.05, "codes"]} do, because a plan must now also make the
    most of a slip. Those that remain are more alike, and different codes then lose
    {lost[0.05]:.0%} of the gain.
""")

# %% [markdown]
# The lesson carries back to the public goods game. A high contribution in round 1 may be what a
# person wants, or it may be a message to the group. A reward fitted by inverse RL cannot tell the
# two apart.
#
# ## Key ideas
#
# - When the observer's learning affects her payoff, an action is also a message.
# - The robot's belief about $\theta$ is all that either player needs from the past.
# - The human knows $\theta$, so her choice can be maximised inside the update.
# - Teaching is a convention. Its full value needs both sides to hold the same one.
#
# ## Exercises
#
# **1.** Shrink the robot's mixed bundle from (50, 50). At what size does teaching stop paying?

# %% tags=["solution"]
gains = {}
for n in range(43, 51):
    variant = Paperclips(robot=((0, 90), (n, n), (90, 0)))
    shown = variant.expert()
    gains[n] = variant.optimum() - variant.value(shown, variant.robot_response(shown))
chapter.say(f"""
    Teaching pays at {listed(n for n in gains if gains[n] > 0)}, and not at
    {listed(n for n in gains if gains[n] == 0)}. Unless the mixed bundle beats both pure ones at
    $\\theta = 1/2$, there is nothing to ask for.
""")

# %% [markdown]
# **2.** Give the paperclip game to the general solver, with 100 values of $\theta$. How many
# actions would the plain update have to weigh?

# %% tags=["solution"]
finite = clips.as_game(100)
chapter.say(f"""
    About {number(float(CoordinationPOMDP(finite).n_actions), ".1e")}, so it refuses.
    Malik's update weighs
    {finite.n_robot} and finds {solve_game(finite).value:.4f}, against {float(after):.4f} for a
    continuous $\\theta$.
""")

# %% [markdown]
# **3.** Check that the deployed robot should act on its mean. Take 50 equally likely values of
# $\theta$ as its belief, and compare the plan for their mean with the plan for each of them.

# %% tags=["solution"]
belief = room.draw_thetas(50, rng) + np.array([0.3, -0.3, 0])
for_mean, *for_each = (
    room.deployed_value(belief, np.tile(guess, (50, 1))).mean()
    for guess in [belief.mean(axis=0), *belief]
)
chapter.say(f"""
    The plan for the mean expects {number(for_mean, ".3f")}. The best of the others expects
    {number(max(for_each), ".3f")}, and a random one of them {number(np.mean(for_each), ".3f")}.
    Another plan can tie with the plan for the mean, but none can beat it.
""")

# %% tags=["remove-cell"]
chapter.record(
    paperclip_value=float(after),
    paperclip_expert_value=float(before),
    regret_cut_3_features=cuts[3].value,
    regret_cut_10_features=cuts[10].value,
    cooking_success=solution.value,
    cooking_expert_success=untaught,
    cooking_other_code_success=worth.loc[0, "another_code"],
)
chapter.finish(
    f"In simulation, a demonstration chosen to teach removes {cuts[3].value:.0%} of the loss "
    "that a learner suffers after watching an expert, and "
    f"{cuts[10].value:.0%} in a more complex task."
)
