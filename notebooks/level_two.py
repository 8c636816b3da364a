# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What do they think others want?
#
# Two cars run side by side, and neither changes lane. Perhaps both drivers are content. Or perhaps
# one badly wants to move over, and each has misread the other. Can an onlooker tell which?
#
# So far we have asked what a person wants. Among other people, what someone does also depends on
# what they think that the *others* want. {cite:t}`khan2025` infer both from behaviour, and call
# this a *level-2 inverse game*. This chapter builds their method from its description, and tests
# it on games whose truth we know. The lane change follows an example in their lab's solver,
# MixedComplementarityProblems.jl. The other settings are ours, and no result here reproduces a
# figure of theirs.

# %% tags=["parameters"]
deadlock_draws = 20  # noisy records of the deadlock to fit
null_drives = 40  # drives with correct beliefs on which to count false alarms
map_points = 7  # beliefs along each side of the map of outcomes
drive_windows = 15  # windows of 0.3 s in an animated drive; a merge needs about 10
search_starts = 8  # descents in each single fit; the repeated fits have half as many
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from dataclasses import replace

import numpy as np
import pandas as pd

from latent_intentions.games import experiments
from latent_intentions.games.equilibrium import solve_game
from latent_intentions.games.experiments import both_want_lane_one, drive
from latent_intentions.games.game import Parameter, define_game
from latent_intentions.games.inverse import fit_game, track_game
from latent_intentions.games.lane_change import (
    POSITIONS,
    REPLAN,
    START,
    STEP_SECONDS,
    lane_change_game,
    outcome,
    separation,
)
from latent_intentions.games.linear_quadratic import shared_state
from latent_intentions.games.misfit import loss_at
from latent_intentions.games.mismatch import compare_levels
from latent_intentions.games.play import play_game
from latent_intentions.games.record import observe
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.games import (
    plot_error_growth,
    plot_estimates,
    plot_losses,
    plot_tracking,
)
from latent_intentions.report.figures.road import animate_drives, plot_outcomes
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.bootstrap import bootstrap_units
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("level_two", output)
chapter.announce("simulated", "Every game on this page is simulated, so that its truth is known.")
PAPER = "Khan, Li and Fridovich-Keil"


def exactly(value: float) -> Estimate:
    return Estimate(value, value, value)


# %% [markdown]
# ## A game, and its equilibrium
#
# A *dynamic game* has a state $s_t$, which the players' actions $a_t$ move: $s_{t+1} = f(s_t,
# a_t)$. The actions are real numbers, such as accelerations, and are also called *controls*. Player
# $i$ chooses a *plan*, their own actions for $T$ steps, to minimise a cost $J_i$ within constraints
# $h \ge 0$. A cost is a reward with its sign reversed, and depends on parameters $\theta$. In an
# *open-loop Nash equilibrium* everybody fixes their plan at the start, and nobody can lower their
# cost by changing their own plan alone.
#
# Here is about the smallest example. Two players push one number towards zero. Each minds its
# distance from zero with a weight $\theta_i$, and would rather the other did the work:
#
# $$
# s_{t+1} = s_t + a_{1t} + a_{2t}, \qquad
# J_i = \tfrac12 \sum_t \bigl(\theta_i\, s_{t+1}^2 + a_{it}^2\bigr).
# $$
#
# To define the game, we write down just that. Then we solve it from $s = 1$, with weights of 1 and
# 3.

# %%
chores = define_game(
    dynamics=lambda s, a: s + a[0] + a[1],
    costs=lambda s, a, theta: (theta * s[0] ** 2 + a**2) / 2,
    n_states=1,
    controls=[1, 1],
    parameters=[Parameter(f"weight of player {i + 1}", i, low=0.05, high=8) for i in (0, 1)],
    horizon=5,
)
found = solve_game(chores, start=[1], parameters=[1, 3], gradients=True)

# %% [markdown]
# At an equilibrium, the slope of each player's cost in their own actions is zero, unless a
# constraint pushes back. Give each constraint a multiplier $y$, which is the price of keeping to
# it, and stack all the players' first-order conditions as $G$. With $a$ for all the plans,
#
# $$
# G(a, y; \theta) = 0, \qquad y \ge 0, \quad h(a) \ge 0, \quad y\,h(a) = 0.
# $$
#
# This is a *mixed complementarity problem*: a constraint either binds or has no price. The solver
# takes Newton steps while it tightens $y\,h$ towards zero, and then checks that each player is at a
# minimum and not merely on level ground.
#
# To fit $\theta$ to behaviour, we need to know how the equilibrium moves when $\theta$ does.
# Collect the unknowns as $v = (a, y)$, and write $F(v; \theta) = 0$ for $G$ together with the
# constraints that bind. This holds at every $\theta$ nearby, so we can differentiate it, which
# gives
#
# $$
# \frac{\partial v}{\partial \theta} =
# -\Bigl(\frac{\partial F}{\partial v}\Bigr)^{-1} \frac{\partial F}{\partial \theta}.
# $$
#
# So the derivative costs one more linear solve. Our example has linear dynamics and quadratic
# costs. In such a *linear-quadratic game* the conditions are a linear system, $M(\theta)\,a =
# b(\theta)$ for a matrix $M$ and a vector $b$, so we can check the solver by plain linear algebra.

# %% tags=["remove-input"]
analytic = shared_state(horizon=5)
solution_gap = np.abs(found.controls - analytic.equilibrium([1], [1, 3])).max()
up, down = (analytic.equilibrium([1], [1, 3 + step]) for step in (1e-5, -1e-5))
gradient_gap = np.abs(found.by_parameters[..., 1] - (up - down) / 2e-5).max()
chapter.say(f"""
    The players' first moves are {listed(number(u, ".3f") for u in found.controls[0])}: the one who
    minds more does more. The plans differ from the linear system's by at most
    {number(solution_gap, ".0e")}, and their derivatives from finite differences by
    {number(gradient_gap, ".0e")}.
""")

# %% [markdown]
# ## Two levels of inference
#
# Now drop the assumption that the players know one another. Player $i$ has their own version of all
# the parameters, $\theta^{(i)}$: their own true parameter, and a belief about everyone else's. They
# solve the game that *they* believe in, whose equilibrium is $a(\theta^{(i)})$, and carry out their
# own part of it, $a_i(\theta^{(i)})$. An onlooker who saw the actions $\hat a_i$ looks for the
# parameters with the least *loss*,
#
# $$
# L = \tfrac12 \sum_i \bigl\lVert a_i(\theta^{(i)}) - \hat a_i \bigr\rVert^2.
# $$
#
# *Level 1* forces all the $\theta^{(i)}$ to be equal, as most inverse game theory does. *Level 2*
# sets them free. Both are fitted by the same Gauss–Newton descent, a least-squares search that uses
# the derivative above. Below, the true weights are 1 and 2, but player 1 takes the other's weight
# to be 3, and player 2 takes the other's to be 0.5.

# %%
beliefs = np.array([[1, 3], [0.5, 2]])  # a row for each player
record = observe(play_game(chores, [1], beliefs))
small = {level: fit_game(chores, record, level, seed=seed) for level in (1, 2)}

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {"Truth": beliefs.ravel()}
        | {f"Level {level}": fit.beliefs.ravel() for level, fit in small.items()},
        small[2].table.index.str.capitalize().rename("Unknown"),
    ),
    "chores",
    caption="Level 1 has no place for a wrong belief, so it bends the players' own weights.",
    formats=".3f",
)

# %% [markdown]
# ### The loss is not convex
#
# A convex loss has no false bottom for a search to stop in. The mark of a convex function is that
# it never rises above a *chord*, the straight line between two of its points. Take a game of one
# step, in which $a_i = -\theta_i / (1 + \theta_1 + \theta_2)$, and play it with both weights at 1.
# Then compute the loss as we vary what player 1 is supposed to believe.

# %% tags=["remove-input"]
not_convex = Claim(
    key="level_two_not_convex",
    statement="Level-2 inference is not convex, even in linear-quadratic games",
    source=PAPER,
    theirs="a proof",
    measure="The loss at a belief of 5, less the mean of the losses at 3 and 7",
    above=0,
    spec=".4f",
)
one_step, guesses = replace(chores, horizon=1), np.linspace(0, 8, 81)
tables = np.ones((len(guesses), 2, 2))
tables[:, 0, 1] = guesses
curve = pd.Series(
    loss_at(one_step, observe(play_game(one_step, [1], np.ones((2, 2)))), tables), guesses.round(1)
)
own_weights = np.linspace(0.05, 4, 60)
tables = np.tile(beliefs, (len(own_weights), len(guesses), 1, 1))
tables[..., 0, 0], tables[..., 0, 1] = own_weights[:, None], guesses
chapter.figure(
    plot_losses(
        curve, pd.DataFrame(loss_at(chores, record, tables), own_weights, guesses), beliefs[0]
    ),
    "loss",
    caption="The loss is awkward to search. In the one-step game it rises above a chord. In the "
    "five-step game the truth (×) lies in a long valley, because minding more and expecting more "
    "help nearly cancel.",
    alt="A curve that bends above a straight chord, and a contour plot with a narrow valley.",
)
verdict = chapter.claim(not_convex, exactly(curve[5.0] - (curve[3.0] + curve[7.0]) / 2))
# %% [markdown]
# A descent may therefore stop at the wrong place, and every fit here descends from several starts.
#
# ### What ignoring beliefs costs
#
# How badly can level 1 fit? For any common parameters $\theta$, subtracting the two linear systems
# gives
#
# $$
# a(\theta) - a(\theta^{(i)}) = M(\theta)^{-1}\Bigl[\bigl(M(\theta^{(i)}) - M(\theta)\bigr)\,
# a(\theta^{(i)}) - \bigl(b(\theta^{(i)}) - b(\theta)\bigr)\Bigr].
# $$
#
# The bracket shrinks to zero as player $i$'s version of the game approaches $\theta$. Take each
# player's own part of this difference, square it, sum and halve. The result is level 1's loss at
# $\theta$ without noise, so it is a bound on level 1's least loss.
#
# We take $\theta$ to be the true weights, and move the beliefs steadily away from them. We also add
# normal noise, with a standard deviation of 0.002, to the actions seen. Even the true parameters
# then have some loss, and we call its expected value the *noise floor*.

# %%
losses = chapter.cached(experiments.error_growth, np.linspace(0, 1, 11), noise=0.002, seed=seed)

# %% tags=["remove-input"]
chapter.figure(
    plot_error_growth(losses),
    "growth",
    caption="Wrong beliefs raise level 1's loss, and not level 2's. From left to right, the "
    "beliefs about weights of 1 and 2 move from the truth to 0.1 and 6. Dots are means over the "
    "same five draws of noise.",
    alt="Level 1's loss climbs beneath a bound, and level 2's stays flat near the noise floor.",
)
in_floors = losses[["level 1", "level 2"]].div(losses["floor"], axis=0)
mismatched = losses[losses.index > 0]
chapter.say(f"""
    Level 1's loss goes from {in_floors["level 1"].iloc[0]:.1f} to
    {in_floors["level 1"].iloc[-1]:.0f} times the noise floor. Without noise it is under the bound
    at {(mismatched["noiseless"] <= mismatched["bound"]).sum()} of {len(mismatched)} mismatches.
    Level 2's loss never exceeds {in_floors["level 2"].max():.1f} times the floor; a fit can dip
    below the floor because its free parameters absorb some noise.
""")

# %% [markdown]
# ## A lane change
#
# A road has two lanes, centred 1 m and 3 m from its left edge. Car 1 starts in the left lane and
# car 2 beside it, and **both want the left lane**. At each step of 0.1 s a driver pays
#
# $$
# (\text{place across the road} - \theta_i)^2
# + \tfrac12 \lVert \text{velocity} - (0, 2) \rVert^2
# + \tfrac1{10} \lVert \text{acceleration} \rVert^2,
# $$
#
# where $\theta_i$ is their target. The cars must stay on the road and 2 m apart, may not reverse,
# and have limited acceleration. Each driver plans 15 steps, carries out 3, and plans again: we call
# those 3 steps a *window*. Only their beliefs about each other's target differ between these
# drives.

# %%
drives = {
    pair: drive(both_want_lane_one(*pair), drive_windows) for pair in [(1, 1), (3, 3), (3, 1)]
}

# %% tags=["remove-input"]
story = {(1, 1): "Both are right", (3, 3): "Both are wrong", (3, 1): "Driver 1 is wrong"}
chapter.image(
    animate_drives({f"{story[k]}:\n{outcome(play.states)}": play for k, play in drives.items()}),
    "drives",
    "gif",
    caption="The same wishes end differently under three sets of beliefs. A driver who is wrong "
    "thinks that the other wants the right-hand lane. The view follows the cars, and the discs "
    "touch at 2 m.",
    alt="An animation of three roads with two cars each, and the drivers' own and imagined plans.",
)
chapter.table(
    pd.DataFrame(
        {
            "Beliefs": story[pair],
            "Outcome": str(outcome(play.states)),
            "Car 2 ends at (m)": play.states[-1, 4],
            "Closest (m)": separation(play.states).min(),
            "Failed solves": f"{(~play.solved).sum()} of {play.solved.size}",
        }
        for pair, play in drives.items()
    ),
    "drives",
    caption="Each plan is safe only in its owner's imagined game. Once the cars are too close no "
    "safe plan exists; the solve is reported as failed, and the driver keeps to their last plan.",
    index=False,
)

# %% [markdown]
# When both are wrong, driver 1 sees no reason to make room for a car that seems content. Driver 2
# presses left, but imagines car 1 pressing right just as hard, and expects to gain no ground. Each
# then sees what they expected, so nothing corrects them. When only driver 1 is wrong, driver 2
# counts on room that is not given. The map repeats the drive for other beliefs.

# %% tags=["remove-input"]
outcomes = chapter.cached(experiments.outcome_map, map_points)
counts = outcomes.stack().value_counts()
chapter.figure(
    plot_outcomes(outcomes),
    "outcomes",
    caption="Beliefs alone decide the outcome; they are correct at the bottom left. Unsafe means "
    "closer than 1.95 m, and deadlock that car 2 has not passed 1.5 m after 4.5 s. Of these "
    f"drives, {listed(f'{count} are marked {name}' for name, count in counts.items())}.",
    alt="A grid of markers for smooth merges, deadlocks and unsafe drives over both beliefs.",
)

# %% [markdown]
# ## Reading the deadlock
#
# The onlooker sees the first three seconds of the deadlock: the state at the start of each window,
# and the accelerations. We call this the *record*, and fit it both as it is and with noise added.
# We count an estimate as right if it is within half a metre, a quarter of the way from one lane to
# the other. We count a target as misplaced if it is over a metre out, and so nearer to the other
# lane.

# %% tags=["remove-input"]
recovers = Claim(
    key="level_two_recovers",
    statement="Level-2 inference recovers the mistaken beliefs behind a deadlock",
    source=PAPER,
    theirs="shown on a simulated lane change",
    measure="The largest error in metres over targets and beliefs, as a median of noisy records",
    below=0.5,
)
misattributes = Claim(
    key="level_one_misattributes",
    statement="Level-1 inference blames a deadlock on the wrong objective",
    source=PAPER,
    theirs="shown on a simulated lane change",
    measure="Level 1's error in metres in the merging car's target, without noise",
    above=1,
)

# %%
road, truth = lane_change_game(), both_want_lane_one(3, 3)
deadlock = drive(truth)
one, two = (
    fit_game(road, observe(deadlock), level, starts=search_starts, seed=seed) for level in (1, 2)
)
noisy = chapter.cached(experiments.deadlock_fits, deadlock_draws, 0.1, seed, search_starts // 2)

# %% tags=["remove-input"]
noiseless_error = np.abs(two.beliefs - truth).max()
worst = noisy["error"].groupby("draw").max().rename_axis("unit").reset_index()
noisy_error = bootstrap_units(lambda rows: rows["error"].median(), worst, seed=seed)
blame = ": it concludes that car 2 prefers the right-hand lane" if one.beliefs[0, 1] > 2 else ""
chapter.say(f"""
    Without noise, level 2's largest error is {number(noiseless_error, ".0e")} m. Of its
    {len(two.end_losses)} descents, {(two.end_losses < two.loss + 1e-3).sum()} reached that fit.
    Level 1 puts the targets at {listed(number(target) for target in one.beliefs[0])} m, with a loss
    of {one.loss:.2f}{blame}. With noise, level 2 has all four estimates right in
    {(worst["error"] < recovers.below).sum()} of {counted(deadlock_draws, "record")}.
""")
chapter.figure(
    plot_estimates(noisy, truth, one.beliefs),
    "estimates",
    caption="Level 1 must give a target and the belief about it one value, and level 2 can place "
    f"them apart. Level 2 is fitted to {counted(deadlock_draws, 'record')} with noise of 0.1 m/s² "
    "on every acceleration, and level 1 to the record without noise.",
    alt="Dots for four estimated quantities, beside their true values and level 1's estimates.",
)
chapter.claim(recovers, noisy_error)
verdict = chapter.claim(misattributes, exactly(abs(one.beliefs[0, 1] - truth[1, 1])))
# %% [markdown]
# ### Is the mismatch real?
#
# Level 2 contains level 1, so its best fit is never worse, and a better fit proves nothing. We
# therefore fit level 2 on every second window and let it predict the others. Level 1 gets an easier
# task: it is fitted to those held-out windows themselves. We divide the likelihood of level 2's
# *prediction* by that of level 1's fit *in hindsight*, swap the two halves, and average the two
# ratios. A mismatch of beliefs is claimed only if the average is 10 or more.
#
# When beliefs are correct, this test {cite:p}`wasserman2020` raises a false alarm at most one time
# in ten. That needs independent normal noise and a search that finds level 1's best fit, but it
# holds even when some beliefs have no effect on play. We apply the test to the deadlock, and then
# to drives with random targets and correct beliefs.

# %%
test = compare_levels(road, observe(deadlock, control_noise=0.1, seed=seed), seed=seed)
false_alarms = chapter.cached(experiments.mismatch_claims, null_drives, seed=seed)

# %% tags=["remove-input"]
false_rate = clustered_share(false_alarms, np.arange(null_drives))
chapter.table(
    pd.DataFrame(
        {"Level 1": test.level_one_errors, "Level 2": test.level_two_errors},
        pd.Index(["Windows 2, 4, 6, …", "Windows 1, 3, 5, …"], name="Held out"),
    ),
    "held-out",
    caption="Root mean squared error, in m/s², when each level is fitted to half of the deadlock "
    "and predicts the other half. The noise alone would give about 0.10.",
)
uneven = np.less(test.level_two_errors, test.level_one_errors).sum() == 1
price = "Level 2 wins on only one half: its freedom has a price when telling windows are withheld."
chapter.say(f"""
    For the deadlock the log of the likelihood ratio is {number(test.log_evidence, ".1f")}, against
    the {np.log(10):.1f} required, so a mismatch is {"" if test.mismatch else "not "}claimed.
    {price if uneven else ""}
    With correct beliefs, a mismatch is claimed on {false_alarms.sum()} of
    {counted(null_drives, "drive")}, a rate of {with_interval(false_rate, ".0%")}.
""")

# %% [markdown]
# ### Following a change of mind
#
# An onlooker in a third car cannot wait for the end. After each window we refit on the last three.
# In this drive each driver at first takes the other's target to be the lane line, at 2 m. Half way
# through, both learn the truth.

# %%
half = drive_windows * 2 // 5
before, after = both_want_lane_one(2, 2), both_want_lane_one(1, 1)
learning = play_game(road, START, before, windows=2 * half, replan=REPLAN, revised={half: after})
watched = observe(learning, control_noise=0.02, seed=seed)
tracked = track_game(road, watched, length=3, starts=search_starts // 2 + 1, seed=seed)

# %% tags=["remove-input"]
chapter.figure(
    plot_tracking(
        tracked, np.repeat([before, after], half, 0).reshape(-1, 4), REPLAN * STEP_SECONDS
    ),
    "tracking",
    caption="Estimates from the last 0.9 s follow the change of mind with a lag, since no fixed "
    "belief fits a record that straddles it. The truth is dashed, and hollow dots are estimates "
    "that the record does not pin down. The noise is 0.02 m/s².",
    alt="Four small charts of estimates over time, each beside a dashed true value.",
)

# %% [markdown]
# ## Where it breaks
#
# **Some records cannot answer.** A belief shows only while it changes its owner's plan. So each fit
# marks an unknown as *unidentified* if moving it by an eighth of its range, here half a metre, fits
# about as well. We judge that from the derivatives at the estimate, from where the other descents
# ended, and by trying the move.
#
# Here are four onlookers with poorer records. The first watches cars that never come near each
# other. The second sees only car 2's accelerations. The last two see only noisy positions, so they
# must estimate the first state too, and predict the whole path from it.

# %%
far_apart = START + 30 * np.eye(8)[5]
records = {
    "Cars 30 m apart": observe(
        play_game(road, far_apart, truth, windows=3, replan=REPLAN), control_noise=0.1, seed=seed
    ),
    "Only car 2's accelerations": observe(deadlock, control_noise=0.1, controls=[2, 3], seed=seed),
} | {
    f"Positions to {noise * 100:g}\N{NO-BREAK SPACE}cm": observe(
        drive(truth, half), state_noise=noise, states=POSITIONS, controls=[], seed=seed
    )
    for noise in (0.1, 0.01)
}
limited = {
    name: fit_game(road, seen, starts=search_starts, seed=seed) for name, seen in records.items()
}

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {"Truth": truth.ravel()}
        | {
            name: fit.table["estimate"].map(number).where(fit.table["identified"], "unidentified")
            for name, fit in limited.items()
        }
    )
    .rename(index=str.capitalize)
    .rename_axis("Unknown"),
    "identified",
    caption="A poor record leaves some goals and beliefs unidentified. Estimates are in metres, "
    "and any accelerations seen have noise of 0.1 m/s².",
)
flagged = (~noisy["identified"]).groupby("unknown", sort=False).sum()
chapter.say(f"""
    A full record can have the same trouble. Once driver 1 believes that car 2 will keep clear,
    believing it more strongly changes nothing, so the record may bound that belief on one side
    only. It is marked unidentified in {flagged["target of car 2, as player 1 sees it"]} of the
    {counted(deadlock_draws, "noisy record")} of the deadlock above.
""")

# %% [markdown]
# **A game can have several equilibria.** Two cars that want each other's lanes can pass in either
# order, or lean on one another with neither gaining by a small move of their own. The model must
# say which of these a driver expects. Ours takes the equilibrium that Newton's method reaches from
# plans of no acceleration. A second rule turns away from any point at which a small *joint* move
# would lower the drivers' combined cost.

# %%
passing = replace(road, selection="downhill")
other_rule = play_game(passing, START, truth, windows=drive_windows, replan=REPLAN)

# %% tags=["remove-input"]
endings = str(outcome(drives[3, 3].states)), str(outcome(other_rule.states))
slid = truth + np.multiply.outer([-0.05, 0.05], [[0, 0], [1, -1]])
lower, higher = loss_at(road, observe(deadlock), slid)
moral = "So the deadlock needs a rule of selection as well as wrong beliefs."
chapter.say(f"""
    With the same mistaken beliefs, the first rule gives “{endings[0]}” and the second
    “{endings[1]}”. {moral if endings[0] != endings[1] else ""}
    Every fit on this page was given the right rule, costs and horizon.
    An onlooker who has any of these wrong may read the error as a mismatch of beliefs.

    The loss also jumps wherever the selected equilibrium changes. Lower driver 2's belief by 5 cm
    and raise their target by as much, and the loss is {lower:.4f}. Go the other way, and it is
    {number(higher, ",.1f")}. A cliff so near the truth can hide it from the search. It also stops
    noisy estimates from straying to that side, so errors in other games may be larger than here.
""")

# %% [markdown]
# ## Key ideas
#
# - Behaviour in a game reflects goals *and* beliefs about the others' goals. Level 1 assumes the
#   beliefs to be right, and puts their errors into the goals.
# - An equilibrium is the root of a system of equations, so it can be differentiated, and fitted by
#   gradients. The loss is not convex: use several starts.
# - The richer model never fits worse. Judge it on windows that it has not seen.
# - Beliefs can be read only where players interact, and only given a rule that picks the
#   equilibrium.
#
# ## Exercises
#
# **1.** In the one-step game, let each player have a weight of 1 and take the other's to be 3. Can
# level 1 fit this play? What does it conclude?

# %% tags=["solution"]
fooled = fit_game(one_step, observe(play_game(one_step, [1], [[1, 3], [3, 1]])), level=1)
chapter.say(f"""
    Each plays −1/5, as they would with a common weight of 1/3. Level 1 finds
    {listed(number(weight, ".3f") for weight in fooled.beliefs[0])} with a loss of
    {fooled.loss:.6f}. A perfect fit is no proof of a right model.
""")

# %% [markdown]
# **2.** The equilibrium can be a layer in a torch model. With correct beliefs, how does car 1's
# first sideways acceleration respond to each target?

# %% tags=["solution"]
import torch

from latent_intentions.games.differentiable import torch_equilibrium

targets = torch.tensor([1.0, 1.0], requires_grad=True)
controls, states, solved = torch_equilibrium(road, START, targets)
controls[0, 0].backward()
chapter.say(f"""
    It changes by {number(targets.grad[0].item())} m/s² for each metre of its own target, and by
    {number(targets.grad[1].item())} for each metre of car 2's. The second number is what makes
    driver 1's belief visible.
""")

# %% tags=["remove-cell"]
chapter.record(
    deadlock_error_noiseless=noiseless_error,
    deadlock_error_noisy=noisy_error.value,
    false_mismatch_rate=false_rate.value,
    deadlock_log_evidence=test.log_evidence,
    level_one_target=one.beliefs[0, 1],
)
chapter.finish(
    "From a noisy record of two simulated cars that block each other, allowing for mistaken "
    "beliefs recovers where each driver aims, and thinks that the other aims, typically to "
    f"{noisy_error.value:.2f} m. Assuming correct beliefs misplaces one aim by "
    f"{abs(one.beliefs[0, 1] - truth[1, 1]):.2f} m, even without noise."
)
