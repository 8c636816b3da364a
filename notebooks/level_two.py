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
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.games.equilibrium import roll_out, solve_game
from latent_intentions.games.game import DynamicGame, Parameter, define_game
from latent_intentions.games.inverse import fit_game
from latent_intentions.games.misfit import Misfit
from latent_intentions.games.mismatch import compare_levels
from latent_intentions.games.play import Play, play_game
from latent_intentions.games.record import Record, observe
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.film import film
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.bootstrap import bootstrap_units
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("level_two", output)
chapter.announce("simulated", "Every game on this page is simulated, so that its truth is known.")
PAPER = "Khan, Li and Fridovich-Keil"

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
@dataclass(frozen=True, eq=False)
class LinearQuadratic:
    """The state moves as x' = A x + B u, and player i pays (q_i x'ᵀ Q_i x' + |u_i|²) / 2 a step.

    The weights q are the parameters. Effort has a weight of 1, since a cost's scale has no effect.
    `controls` counts each player's columns of B.
    """

    transition: Floats
    inputs: Floats
    state_costs: Floats
    controls: Sequence[int]
    horizon: int

    @cached_property
    def game(self) -> DynamicGame:
        """The same game, for the general solver."""

        def costs(x: NDArray, u: NDArray, weights: NDArray) -> list:
            own = np.split(u, np.cumsum(self.controls)[:-1])
            parts = zip(weights, self.state_costs, own, strict=True)
            return [(weight * (x @ form @ x) + a @ a) / 2 for weight, form, a in parts]

        players = range(len(self.controls))
        return define_game(
            lambda x, u: self.transition @ x + self.inputs @ u,
            costs,
            n_states=len(self.transition),
            controls=self.controls,
            parameters=[Parameter(f"weight of player {i + 1}", i, 0.05, 8) for i in players],
            horizon=self.horizon,
        )

    def equilibrium(self, start: ArrayLike, weights: ArrayLike) -> Floats:
        """The controls by linear algebra alone, a row a step."""
        matrix, right = self.linear_system(start, weights)
        return np.linalg.solve(matrix, right).reshape(self.horizon, -1)

    def level_one_bound(self, start: ArrayLike, beliefs: ArrayLike, common: ArrayLike) -> float:
        """A ceiling on level 1's least loss on one noiseless plan, from any `common` weights.

        With M(q) u = b(q), player i's plan u_i differs from the common one by
        M(common)⁻¹ [(M(q_i) - M(common)) u_i - (b(q_i) - b(common))], which is linear in the
        mismatch. The ceiling is half the squared length of each player's own part, summed.
        """
        common_matrix, common_right = self.linear_system(start, common)
        total = 0.0
        for player, weights in enumerate(np.asarray(beliefs)):
            matrix, right = self.linear_system(start, weights)
            plan = np.linalg.solve(matrix, right)
            bracket = (matrix - common_matrix) @ plan - right + common_right
            total += (np.linalg.solve(common_matrix, bracket)[self.owners == player] ** 2).sum()
        return float(total / 2)

    @property
    def owners(self) -> Indices:
        return np.tile(np.repeat(np.arange(len(self.controls)), self.controls), self.horizon)

    def linear_system(self, start: ArrayLike, weights: ArrayLike) -> tuple[Floats, Floats]:
        """M and b. The states of all steps are `drift` + `response` @ the controls of all steps."""
        steps, zero = range(self.horizon), np.zeros(self.inputs.shape)
        powers = [np.linalg.matrix_power(self.transition, k) for k in range(self.horizon + 1)]
        response = np.block(
            [[powers[t - s] @ self.inputs if s <= t else zero for s in steps] for t in steps]
        )
        drift = np.concatenate([power @ np.asarray(start) for power in powers[1:]])
        # How the slope of each control's owner's cost, in that control, depends on the states.
        by_state = np.zeros(response.T.shape)
        for player, weight in enumerate(np.asarray(weights)):
            form, own = self.state_costs[player], self.owners == player
            every_step = np.kron(np.eye(self.horizon), (form + form.T) / 2)
            by_state[own] = weight * response.T[own] @ every_step
        return np.eye(len(by_state)) + by_state @ response, -by_state @ drift


@cache
def shared_state(horizon: int = 5) -> LinearQuadratic:
    """Two players push one number towards zero, and each would rather the other did the work."""
    return LinearQuadratic(np.eye(1), np.ones((1, 2)), np.ones((2, 1, 1)), (1, 1), horizon)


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
def loss_at(game: DynamicGame, record: Record, beliefs: ArrayLike) -> Floats:
    """The loss of each table of beliefs, on a record in which each window's start is known."""
    return Misfit(game, record)(beliefs, record.states[0]).loss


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
surface = chapter.cached(loss_at, chores, record, tables)

# %% tags=["remove-input"]
figure, (line, area) = plt.subplots(1, 2, figsize=(theme.WIDTH, 3.1))
line.plot(curve, color=theme.BLUE)
line.plot(curve[[3.0, 7.0]], "o:", color=theme.RED, markersize=4, label="A chord below the curve")
line.set(xlabel="Belief about the other's weight", ylabel="Loss", title="One step")
line.legend(loc="lower right")
heights = np.log10(surface.clip(min=1e-5))
filled = area.contourf(guesses, own_weights, heights, np.arange(-5, 0.1, 0.5))
area.plot(beliefs[0, 1], beliefs[0, 0], "x", color="white")
area.set(xlabel="Belief about the other's weight", ylabel="Own weight", title="Five steps")
figure.colorbar(filled, ax=area, label="log₁₀ of the loss", ticks=range(-5, 1))
chapter.figure(
    figure,
    "loss",
    caption="The loss is awkward to search. In the one-step game it rises above a chord. In the "
    "five-step game the truth (×) lies in a long valley, because minding more and expecting more "
    "help nearly cancel.",
    alt="A curve that bends above a straight chord, and a contour plot with a narrow valley.",
)
verdict = chapter.claim(not_convex, Estimate.exact(curve[5.0] - (curve[3.0] + curve[7.0]) / 2))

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


# %% tags=["remove-input"]
def seeds_from(seed: int, count: int) -> list[int]:
    return np.random.SeedSequence(seed).generate_state(count).tolist()


def error_growth(
    mismatches: Sequence[float], noise: float = 0.002, draws: int = 5, seed: int = 0
) -> pd.DataFrame:
    """Both levels' mean loss on a linear-quadratic game, as beliefs move away from the truth.

    At a mismatch of 1 the players take each other's weights of 1 and 2 to be 0.1 and 6. `bound`
    is the ceiling on the `noiseless` level-1 loss, and `floor` the expected loss of the truth.
    """
    exact, weights, errors = shared_state(), np.array([1.0, 2.0]), np.array([[0, 4.0], [-0.9, 0]])

    def losses_at(mismatch: float) -> dict[str, float]:
        beliefs = weights + mismatch * errors
        play = play_game(exact.game, [1], beliefs)
        records = [observe(play, control_noise=noise, seed=s) for s in seeds_from(seed, draws)]
        losses = {
            "noiseless": fit_game(exact.game, observe(play), 1, starts=2).loss,
            "bound": exact.level_one_bound([1], beliefs, weights),
            "floor": play.controls.size * noise**2 / 2,
        }
        for level in 1, 2:
            fits = [fit_game(exact.game, record, level, starts=2) for record in records]
            losses[f"level {level}"] = np.mean([fit.loss for fit in fits])
        return losses

    rows = map_tasks(losses_at, mismatches, label="fits")
    return pd.DataFrame(rows, pd.Index(mismatches, name="mismatch"))


# %%
losses = chapter.cached(error_growth, np.linspace(0, 1, 11), noise=0.002, seed=seed)

# %% tags=["remove-input"]
mismatched = losses[losses.index > 0]
figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.2))
axes.plot(mismatched["bound"], color=theme.RED, linestyle=":", label="Bound, without noise")
axes.plot(mismatched["noiseless"], color=theme.ORANGE, lw=0.8, label="Level 1, without noise")
axes.plot(losses["level 1"], "o-", color=theme.ORANGE, markersize=4, label="Level 1")
axes.plot(losses["level 2"], "o-", color=theme.BLUE, markersize=4, label="Level 2")
axes.plot(losses["floor"], color=theme.INK, linestyle="--", label="Noise floor")
axes.set(xlabel="Size of the mismatch", ylabel="Least loss", yscale="log")
axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
chapter.figure(
    figure,
    "growth",
    caption="Wrong beliefs raise level 1's loss, and not level 2's. From left to right, the "
    "beliefs about weights of 1 and 2 move from the truth to 0.1 and 6. Dots are means over the "
    "same five draws of noise.",
    alt="Level 1's loss climbs beneath a bound, and level 2's stays flat near the noise floor.",
)
in_floors = losses[["level 1", "level 2"]].div(losses["floor"], axis=0)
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

# %% tags=["remove-input"]
STEP_SECONDS = 0.1
REPLAN = 3
LANE_WIDTH = 2.0
SAFE_DISTANCE = 2.0
CRUISING_SPEED = 2.0
BRAKING, ACCELERATION = -5.0, 3.0
# Each car's place across and along the road, then its speed in those directions.
START = np.array([1.0, 1.0, 0.0, 1.0, 3.2, 0.9, 0.0, 1.0])
POSITIONS = [0, 1, 4, 5]


@cache
def lane_change_game(n_cars: int = 2, horizon: int = 15) -> DynamicGame:
    """A two-lane road. A car's controls are its accelerations, and its parameter its target."""
    road = 2 * LANE_WIDTH

    def dynamics(x: NDArray, u: NDArray) -> NDArray:
        cars, acceleration = x.reshape(-1, 4), u.reshape(-1, 2)
        place, speed = cars[:, :2], cars[:, 2:]
        moved = place + STEP_SECONDS * speed + STEP_SECONDS**2 / 2 * acceleration
        return np.hstack([moved, speed + STEP_SECONDS * acceleration])

    def costs(x: NDArray, u: NDArray, target: NDArray) -> NDArray:
        across, _, drift, speed = x.reshape(-1, 4).T
        effort = (u.reshape(-1, 2) ** 2).sum(axis=1)
        return (across - target) ** 2 + (drift**2 + (speed - CRUISING_SPEED) ** 2) / 2 + effort / 10

    def constraints(x: NDArray, u: NDArray, target: NDArray) -> list:
        cars = x.reshape(-1, 4)
        apart = [((a - b) ** 2).sum() - SAFE_DISTANCE**2 for a, b in combinations(cars[:, :2], 2)]
        across, speed = cars[:, 0], cars[:, 3]
        return [*apart, *across, *(road - across), *speed, *(u - BRAKING), *(ACCELERATION - u)]

    return define_game(
        dynamics,
        costs,
        constraints,
        n_states=4 * n_cars,
        controls=[2] * n_cars,
        parameters=[Parameter(f"target of car {car + 1}", car, 0, road) for car in range(n_cars)],
        horizon=horizon,
    )


# %% tags=["remove-input"]
def separation(states: NDArray) -> Floats:
    """The distance between two cars in each state."""
    return np.hypot(states[..., 0] - states[..., 4], states[..., 1] - states[..., 5])


def outcome(states: NDArray) -> NDArray[np.str_]:
    """Name the end of a drive by two cars that both want lane 1.

    It is unsafe if they ever came 5 cm too close, and a deadlock if car 2 is not near the middle
    of lane 1 when the drive ends.
    """
    unsafe = separation(states).min(axis=-1) < SAFE_DISTANCE - 0.05
    merged = states[..., -1, 4] < 0.75 * LANE_WIDTH
    return np.select([unsafe, merged], ["unsafe", "smooth merge"], "deadlock")


def both_want_lane_one(first: ArrayLike, second: ArrayLike) -> Floats:
    """Tables of beliefs, from what each driver takes to be the other's target."""
    tables = np.ones((*np.broadcast_shapes(np.shape(first), np.shape(second)), 2, 2))
    tables[..., 0, 1], tables[..., 1, 0] = first, second
    return tables


def drive(beliefs: ArrayLike, windows: int = 10) -> Play:
    """The lane change from its usual start. Ten windows are three seconds."""
    return play_game(lane_change_game(), START, beliefs, windows=windows, replan=REPLAN)


# %%
drives = {
    pair: drive(both_want_lane_one(*pair), drive_windows) for pair in [(1, 1), (3, 3), (3, 1)]
}

# %% tags=["remove-input"]
MARKS_APART = 2.0
STEPS_A_FRAME = 2


def draw_road(axes: Axes, title: str, play: Play) -> Callable[[int], None]:
    """Draw a road whose view follows the cars, and return the function that shows a step."""
    axes.set(xlim=(-0.8, 4.8), ylim=(-2.8, 5.2), aspect="equal", title=title)
    axes.set_axis_off()
    axes.axvspan(0, 2 * LANE_WIDTH, color=theme.GREY, alpha=0.15, linewidth=0, zorder=0)
    marks = axes.plot([], [], "|", color=theme.GREY, markersize=14, zorder=1)[0]
    clock = axes.text(0.5, -0.02, "", transform=axes.transAxes, ha="center", va="top")
    cars = []
    for car, colour in enumerate((theme.BLUE, theme.ORANGE)):
        body = Circle((0, 0), SAFE_DISTANCE / 2, color=colour, alpha=0.25, linewidth=0)
        axes.add_patch(body)
        label = axes.text(0, 0, str(car + 1), ha="center", va="top", weight="bold")
        own = axes.plot([], [], color=colour, linewidth=2)[0]
        other = axes.plot([], [], ":", color=colour, linewidth=2, zorder=3)[0]
        cars.append((body, label, own, other))
    imagined = roll_out(lane_change_game(), play.path[: -1 : play.replan, None], play.plans)

    def draw(step: int) -> None:
        window, done = divmod(step, play.replan)
        places = play.path[step].reshape(2, 4)[:, :2]
        camera = np.array([0, places[:, 1].mean()])
        marks.set_data([LANE_WIDTH] * 6, np.arange(-2, 4) * MARKS_APART - camera[1] % MARKS_APART)
        for car, (body, label, own, other) in enumerate(cars):
            body.set_center(tuple(places[car] - camera))
            label.set_position(tuple(places[car] - camera - [0, 0.1]))
            ahead = imagined[window, car, done:].reshape(-1, 2, 4)[..., :2] - camera
            own.set_data(*ahead[:, car].T)
            other.set_data(*ahead[:, 1 - car].T)
        failed = "" if play.solved[window].all() else ", no safe plan"
        gap = separation(play.path[step])
        clock.set_text(f"{step * STEP_SECONDS:.1f} s, {gap:.1f} m apart{failed}")

    return draw


def animate_drives(drives: Mapping[str, Play]) -> bytes:
    """A GIF of drives side by side."""
    figure = Figure(figsize=(theme.WIDTH, 4.6), dpi=100, layout="none")
    grid = figure.subplots(1, len(drives), squeeze=False)[0]
    figure.subplots_adjust(left=0.01, right=0.99, top=0.87, bottom=0.12)
    draws = [draw_road(axes, *drive) for axes, drive in zip(grid, drives.items(), strict=True)]
    figure.legend(
        [Line2D([], [], color=theme.INK, linestyle=style) for style in ("-", ":")],
        ["A driver's own plan", "What the driver of this colour imagines that the other will do"],
        loc="lower center",
        ncols=2,
    )
    figure.text(
        0.99, 0.99, "SIMULATED DATA", ha="right", va="top", size=7.5, weight="bold", c=theme.RED
    )

    def draw_all(step: int) -> None:
        for draw in draws:
            draw(step)

    steps = range(0, min(len(play.controls) for play in drives.values()), STEPS_A_FRAME)
    return film(figure, draw_all, steps, round(1000 * STEP_SECONDS * STEPS_A_FRAME))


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

# %% tags=["remove-input"]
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
def outcome_map(points: int) -> pd.DataFrame:
    """How the drive ends, for car 1's belief (rows) and car 2's (columns) between the lanes."""
    beliefs = np.linspace(1, 3, points)

    def row(first: float) -> NDArray[np.str_]:
        return outcome(drive(both_want_lane_one(first, beliefs), windows=15).states)

    return pd.DataFrame(map_tasks(row, beliefs, label="drives"), beliefs, beliefs)


outcomes = chapter.cached(outcome_map, map_points)

# %% tags=["remove-input"]
figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.6))
for name, colour, marker in (
    ("smooth merge", theme.GREEN, "o"),
    ("deadlock", theme.PURPLE, "s"),
    ("unsafe", theme.RED, "X"),
):
    rows, columns = np.nonzero(outcomes.to_numpy() == name)
    places = outcomes.index[rows], outcomes.columns[columns]
    axes.scatter(*places, 110, colour, marker=marker, linewidth=0, label=name.capitalize())
axes.set_xlabel("Car 2's target, as driver 1 sees it (m)")
axes.set_ylabel("Car 1's target, as driver 2 sees it (m)")
axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1)
counts = outcomes.stack().value_counts()
chapter.figure(
    figure,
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


# %% tags=["remove-input"]
def deadlock_fits(draws: int, noise: float, seed: int = 0, starts: int = 8) -> pd.DataFrame:
    """Fit level 2 to the deadlock under fresh noise on the controls, and fresh starts, each draw.

    The result stacks the fits' tables, with each estimate's absolute `error`.
    """
    truth = both_want_lane_one(3, 3)
    deadlock = drive(truth)

    def refit(seed: int) -> pd.DataFrame:
        record = observe(deadlock, control_noise=noise, seed=seed)
        table = fit_game(lane_change_game(), record, starts=starts, seed=seed + 1).table
        return table.assign(error=abs(table["estimate"] - truth.ravel()))

    tables = map_tasks(refit, seeds_from(seed, draws), label="fits")
    return pd.concat(tables, keys=range(draws), names=["draw"])


# %%
road, truth = lane_change_game(), both_want_lane_one(3, 3)
deadlock = drive(truth)
one, two = (
    chapter.cached(fit_game, road, observe(deadlock), level, starts=search_starts, seed=seed)
    for level in (1, 2)
)
noisy = chapter.cached(deadlock_fits, deadlock_draws, 0.1, seed, search_starts // 2)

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

# %% tags=["remove-input"]
figure, axes = plt.subplots(figsize=(theme.WIDTH, 2.7))
estimates = noisy["estimate"].unstack(sort=False)
rows = np.arange(estimates.shape[1])
spread = rows + np.linspace(-0.2, 0.2, len(estimates))[:, None]
axes.scatter(estimates, spread, 10, theme.BLUE, alpha=0.7, linewidth=0, label="Level 2")
axes.scatter(one.beliefs.ravel(), rows, 30, theme.ORANGE, marker="D", label="Level 1")
axes.vlines(truth.ravel(), rows - 0.4, rows + 0.4, theme.INK, "--", linewidth=1, label="Truth")
axes.set_yticks(rows, [name.capitalize() for name in estimates.columns])
axes.set(xlim=(0, 4.05), ylim=(len(rows) - 0.5, -0.5), xlabel="Metres across the road")
axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
chapter.figure(
    figure,
    "estimates",
    caption="Level 1 must give a target and the belief about it one value, and level 2 can place "
    f"them apart. Level 2 is fitted to {counted(deadlock_draws, 'record')} with noise of 0.1 m/s² "
    "on every acceleration, and level 1 to the record without noise.",
    alt="Dots for four estimated quantities, beside their true values and level 1's estimates.",
)
chapter.claim(recovers, noisy_error)
verdict = chapter.claim(misattributes, Estimate.exact(abs(one.beliefs[0, 1] - truth[1, 1])))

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


# %% tags=["remove-input"]
def mismatch_claims(
    draws: int, error: float = 0.0, noise: float = 0.1, seed: int = 0
) -> NDArray[np.bool_]:
    """Whether a mismatch is claimed on each of many drives, with targets drawn across the road.

    Car 1 aims at lane 1 or near it. Each driver places the other's target `error` metres too far
    to the right.
    """

    def claimed(seed: int) -> bool:
        targets = np.random.default_rng(seed).uniform(0.5, [1.5, 3.5])
        play = drive(targets + np.array([[0, error], [error, 0]]))
        record = observe(play, control_noise=noise, seed=seed + 1)
        return compare_levels(lane_change_game(), record, seed=seed + 2).mismatch

    return np.array(map_tasks(claimed, seeds_from(seed, draws), label="tests"))


# %%
noisy_record = observe(deadlock, control_noise=0.1, seed=seed)
test = chapter.cached(compare_levels, road, noisy_record, seed=seed)
false_alarms = chapter.cached(mismatch_claims, null_drives, seed=seed)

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
claimed = "claimed" if test.mismatch else "not claimed"
uneven = np.less(test.level_two_errors, test.level_one_errors).sum() == 1
price = "Level 2 wins on only one half: its freedom has a price when telling windows are withheld."
chapter.say(f"""
    For the deadlock the log of the likelihood ratio is {number(test.log_likelihood_ratio, ".1f")},
    against the {np.log(10):.1f} required, so a mismatch is {claimed}.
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
def track_game(
    game: DynamicGame, record: Record, length: int, level: int = 2, starts: int = 6, seed: int = 0
) -> pd.DataFrame:
    """After each window, refit on the last `length`, starting also from the last estimate."""
    tables, guess, state = {}, None, None
    for stop in range(length, record.n_windows + 1):
        recent = record.between(stop - length, stop)
        fit = fit_game(
            game, recent, level, starts=starts, seed=seed, guess=guess, first_state=state
        )
        tables[stop], guess = fit.table, fit.beliefs
        state = play_game(game, fit.first_state, guess, replan=record.replan).states[-1]
    return pd.concat(tables, names=["window"])


# %%
half = drive_windows * 2 // 5
before, after = both_want_lane_one(2, 2), both_want_lane_one(1, 1)
learning = play_game(road, START, before, windows=2 * half, replan=REPLAN, revised={half: after})
watched = observe(learning, control_noise=0.02, seed=seed)
tracked = chapter.cached(
    track_game, road, watched, length=3, starts=search_starts // 2 + 1, seed=seed
)

# %% tags=["remove-input"]
names, seconds = tracked.index.unique("unknown"), REPLAN * STEP_SECONDS
true_by_window = np.repeat([before.ravel(), after.ravel()], half, axis=0)
figure, grid = plt.subplots(1, len(names), figsize=(theme.WIDTH, 2.7), sharey=True)
for axes, name, values in zip(grid, names, true_by_window.T, strict=True):
    rows = tracked.xs(name, level="unknown")
    edges = np.arange(len(values) + 1) * seconds
    axes.stairs(values, edges, baseline=None, color=theme.INK, linestyle="--")
    fill = np.where(rows["identified"], theme.BLUE, "white")
    axes.scatter(rows.index * seconds, rows["estimate"], 22, fill, edgecolors=theme.BLUE)
    axes.set(title=name.capitalize().replace(", ", ",\n"), xlabel="Seconds", ylim=(-0.2, 4.2))
grid[0].set_ylabel("Metres across the road")
chapter.figure(
    figure,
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
far_apart = START + np.array([0, 0, 0, 0, 0, 30, 0, 0])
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
    name: chapter.cached(fit_game, road, seen, starts=search_starts, seed=seed)
    for name, seen in records.items()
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
    deadlock_log_evidence=test.log_likelihood_ratio,
    level_one_target=one.beliefs[0, 1],
    solver_error=solution_gap,
    gradient_error=gradient_gap,
)
chapter.finish(
    "From a noisy record of two simulated cars that block each other, allowing for mistaken "
    "beliefs recovers where each driver aims, and thinks that the other aims, typically to "
    f"{noisy_error.value:.2f} m. Assuming correct beliefs misplaces one aim by "
    f"{abs(one.beliefs[0, 1] - truth[1, 1]):.2f} m, even without noise."
)
