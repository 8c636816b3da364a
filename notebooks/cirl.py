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
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import softmax
from scipy.stats import qmc

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.gridworld import Gridworld
from latent_intentions.core.mdp import (
    Solution,
    backward_induction,
    evenly_greedy_policy,
    greedy_policy,
    occupancy,
    tremble,
)
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.irl.exact import solve_cirl
from latent_intentions.irl.game import CooperativeGame, GameTooLargeError, Observation, Plan
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.grids import REWARD_COLOURMAP, plot_grid
from latent_intentions.report.text import counted, listed, number
from latent_intentions.stats.bootstrap import bootstrap_units
from latent_intentions.stats.clustered import clustered_mean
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
def bundle_worth(bundle: tuple[int, int], theta: Fraction) -> Fraction:
    return bundle[0] * theta + bundle[1] * (1 - theta)


def add_bundles(first: tuple[int, int], second: tuple[int, int]) -> tuple[int, int]:
    return first[0] + second[0], first[1] + second[1]


@dataclass(frozen=True)
class Paperclips:
    """The bundles of (paperclips, staples) that each player can make.

    The human's policy is `intervals`: for each bundle that she ever makes, the least and greatest
    theta for which she does. The robot's is `replies`: its bundle after each of hers.
    """

    human: tuple[tuple[int, int], ...] = ((0, 2), (1, 1), (2, 0))
    robot: tuple[tuple[int, int], ...] = ((0, 90), (50, 50), (90, 0))

    def expert(self) -> dict:
        """The human who makes what she values most, as if nobody were watching."""
        return self.human_response(dict.fromkeys(self.human, (0, 0)))

    def human_response(self, replies: dict) -> dict:
        """For each theta, the bundle that is best once the robot's reply is counted in."""
        bundle_with = {add_bundles(made, replies[made]): made for made in self.human}
        intervals = {}
        for total, made in bundle_with.items():
            low, high = Fraction(0), Fraction(1)
            for rival in bundle_with:
                # Her lead over the rival bundle is a line in theta, and must not fall below 0.
                intercept = total[1] - rival[1]
                slope = total[0] - rival[0] - intercept
                if slope > 0:
                    low = max(low, Fraction(-intercept, slope))
                elif slope < 0:
                    high = min(high, Fraction(-intercept, slope))
                elif intercept < 0:
                    high = Fraction(-1)  # worse for every theta
            if low <= high:
                intervals[made] = low, high
        return intervals

    def robot_response(self, intervals: dict) -> dict:
        """The best bundle for the posterior mean, or the prior mean after one never intervals."""
        replies = {}
        for made in self.human:
            low, high = intervals.get(made, (Fraction(0), Fraction(1)))
            values = {bundle: bundle_worth(bundle, (low + high) / 2) for bundle in self.robot}
            replies[made] = max(values, key=values.get)
        return replies

    def value(self, intervals: dict, replies: dict) -> Fraction:
        """The expected worth of all that the two make."""
        parts = (
            (high - low) * bundle_worth(add_bundles(made, replies[made]), (low + high) / 2)
            for made, (low, high) in intervals.items()
        )
        return sum(parts, Fraction(0))

    def optimum(self) -> Fraction:
        """The value of the best of all the robot's policies, each with her response to it."""
        every = product(self.robot, repeat=len(self.human))
        policies = (dict(zip(self.human, made, strict=True)) for made in every)
        return max(self.value(self.human_response(replies), replies) for replies in policies)

    def as_game(self, n_thetas: int) -> CooperativeGame:
        """The finite game with theta at the midpoints of `n_thetas` equal intervals.

        State 0 is the learning phase, in which only the human's action counts, and state 1 is
        deployment, in which only the robot's does.
        """
        theta = (np.arange(n_thetas) + 0.5) / n_thetas
        prices = np.array([theta, 1 - theta])
        rewards = np.empty((2, len(self.human), len(self.robot), n_thetas))
        rewards[0], rewards[1] = (self.human @ prices)[:, None], self.robot @ prices
        transitions = np.zeros((*rewards.shape[:3], 2))
        transitions[..., 1] = 1
        return CooperativeGame(transitions, rewards, np.full(n_thetas, 1 / n_thetas), rounds=2)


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
def plot_paperclips(replies: dict, taught: dict) -> Figure:
    """What each of the human's bundles leads to in all, and where (1, 1) is best."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.1))
    low, high = (float(end) for end in taught[1, 1])
    theta = np.array([2 * low - high, 2 * high - low])
    for (made, reply), colour in zip(replies.items(), theme.PALETTE, strict=False):
        total = np.add(made, reply) @ np.array([theta, 1 - theta])
        axes.plot(theta, total, color=colour, label=f"She makes {made}, the robot {reply}")
    axes.axvspan(low, high, color=theme.ORANGE, alpha=0.15, linewidth=0)
    axes.set(xlabel="θ, the worth of a paperclip", ylabel="Worth of all that is made")
    axes.legend(loc=(1.02, 0.4))
    return figure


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
RECIPES = ((0, 2, 1), (1, 0, 2), (2, 1, 1), (2, 0, 2))


def cooking_game(recipes: Sequence[Sequence[int]] = RECIPES, rounds: int = 2) -> CooperativeGame:
    """Each round, each player adds one ingredient to the pot or waits. The value is P(success).

    The pot must end with exactly the wanted recipe, and each is equally likely. Action i adds
    ingredient i, and the last action waits. The last state is a pot that no recipe can use.
    """
    wanted = np.array(recipes)
    shape, n_ingredients = tuple(wanted.max(axis=0) + 1), wanted.shape[1]
    if (np.prod(shape, dtype=float) * (n_ingredients + 1)) ** 2 > 20_000_000:
        raise GameTooLargeError("These recipes allow too many pots. Use fewer ingredients.")
    pots = np.array(list(np.ndindex(shape)))
    spoilt, added = len(pots), np.eye(n_ingredients + 1, n_ingredients, dtype=int)
    after = pots[:, None, None] + added[:, None] + added
    reached = np.ravel_multi_index(tuple(np.moveaxis(after, -1, 0)), shape, mode="clip")
    reached[(after >= shape).any(axis=-1)] = spoilt
    states = np.eye(spoilt + 1)
    transitions = states[np.concatenate([reached, np.full_like(reached[:1], spoilt)])]
    return CooperativeGame(
        transitions,
        rewards=np.zeros((*transitions.shape[:3], len(wanted))),
        prior=np.full(len(wanted), 1 / len(wanted)),
        rounds=rounds,
        final_rewards=states[:, np.ravel_multi_index(tuple(wanted.T), shape)],
    )


# %% tags=["remove-input"]
# A human is a function from the history of observations to her rule: the chance of each action
# under each theta.
def expert(game: CooperativeGame, noise: float = 0.0) -> Callable:
    """A human who picks evenly among the moves that would be best if the robot knew theta."""
    n_states, n_thetas = len(game.transitions), len(game.prior)
    rewards = np.array(
        [[game.stage_rewards(t, s) for s in range(n_states)] for t in range(game.rounds)]
    )
    # With theta known, the two players are one agent whose action is a pair.
    q = backward_induction(
        game.transitions.reshape(n_states, -1, n_states),
        np.moveaxis(rewards, -1, 1).reshape(game.rounds, n_thetas, n_states, -1),
        game.discount,
    ).q
    q = q.reshape(*q.shape[:3], game.n_human, game.n_robot).max(axis=-1)
    rules = tremble(evenly_greedy_policy(q), noise)

    def act(history: tuple[Observation, ...]) -> Floats:
        state = history[-1][1] if history else game.start
        return rules[len(history), :, state]

    return act


# %% tags=["remove-input"]
def best_response(game: CooperativeGame, noise: float) -> Callable:
    """A function from a plan, round and state to the human's rule and the values by theta."""

    @cache
    def respond(plan: Plan, step: int, state: int) -> tuple[Floats, Floats]:
        q = game.stage_rewards(step, state)[:, plan.action].T.copy()
        for (move, reached), reply in plan.replies.items():
            weight = game.discount * game.transitions[state, move, plan.action, reached]
            _, values = respond(reply, step + 1, reached)
            q[:, move] += weight * values
        rule = tremble(evenly_greedy_policy(q), noise)
        return rule, (rule * q).sum(axis=1)

    return respond


def teacher(game: CooperativeGame, believed: Plan, noise: float = 0.0) -> Callable:
    """A human who best responds to the plan that she believes the robot follows.

    Once she has seen something that this plan rules out, she acts as the `expert` does.
    """
    surprised, respond = expert(game, noise), best_response(game, noise)

    def act(history: tuple[Observation, ...]) -> Floats:
        plan, state = believed, game.start
        for observation in history:
            if observation not in plan.replies:
                return surprised(history)
            plan, state = plan.replies[observation], observation[1]
        rule, _ = respond(plan, len(history), state)
        return rule

    return act


# %% tags=["remove-input"]
def belief_step(
    game: CooperativeGame, step: int, state: int, belief: Floats, rule: Floats, action: int
) -> tuple[float, dict[Observation, tuple[float, Floats]]]:
    """The expected reward of a round, and each observation with its chance and the new belief."""
    joint = rule.T * belief  # the human's actions x thetas
    reward = float((joint * game.stage_rewards(step, state)[:, action]).sum())
    chances, transitions = joint.sum(axis=1), game.transitions[state, :, action]
    return reward, {
        (move, reached): (chances[move] * transitions[move, reached], joint[move] / chances[move])
        for move, reached in game.observations(state, action)
        if chances[move] > 0
    }


def check_histories(game: CooperativeGame, n_robot_actions: int) -> None:
    branches = n_robot_actions * int((game.transitions > 0).sum(axis=(1, 3)).max())
    if n_robot_actions * branches ** (game.rounds - 1) > 200_000:
        raise GameTooLargeError("This game has too many histories to visit. Use fewer rounds.")


# %% tags=["remove-input"]
def play(game: CooperativeGame, human: Callable, plan: Plan) -> float:
    """The exact expected reward when `human` meets a robot that follows `plan`."""
    check_histories(game, n_robot_actions=1)

    def value(history: tuple[Observation, ...], state: int, belief: Floats, plan: Plan) -> float:
        step = len(history)
        reward, outcomes = belief_step(game, step, state, belief, human(history), plan.action)
        if step + 1 == game.rounds:
            return reward
        return reward + game.discount * sum(
            chance * value((*history, seen), seen[1], after, plan.replies[seen])
            for seen, (chance, after) in outcomes.items()
        )

    return float(value((), game.start, game.prior, plan))


# %% tags=["remove-input"]
def best_reply(game: CooperativeGame, human: Callable) -> Plan:
    """The robot's best plan against `human`. An action she never takes leaves its belief as is."""
    check_histories(game, game.n_robot)

    def best(history: tuple[Observation, ...], state: int, belief: Floats) -> tuple[float, Plan]:
        step, rule, values, plans = len(history), human(history), [], []
        for action in range(game.n_robot):
            value, outcomes = belief_step(game, step, state, belief, rule, action)
            replies = {}
            if step + 1 < game.rounds:
                for seen in game.observations(state, action):
                    chance, after = outcomes.get(seen, (0.0, belief))
                    later, replies[seen] = best((*history, seen), seen[1], after)
                    value += game.discount * chance * later
            values.append(value)
            plans.append(Plan(action, replies))
        chosen = int(greedy_policy(np.array(values)).argmax())
        return values[chosen], plans[chosen]

    _, plan = best((), game.start, game.prior)
    return plan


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
cooking = cooking_game(RECIPES, rounds=2)
solution = solve_cirl(cooking)
untaught = play(cooking, expert(cooking), best_reply(cooking, expert(cooking)))


# %% tags=["remove-input"]
def search_beliefs(game: CooperativeGame, noise: float = 0.0) -> float:
    """The coordinator's value, from a search that remembers only the round, state and belief."""
    moves, known = tremble(np.eye(game.n_human), noise), {}

    def best(step: int, state: int, belief: Floats) -> float:
        if step == game.rounds:
            return 0.0
        key = step, state, belief.round(13).tobytes()
        if key not in known:
            if (len(known) + game.rounds) * game.n_rules * game.n_robot > 200_000:
                raise GameTooLargeError("There are too many beliefs to visit. Use solve_cirl.")
            # Under a theta that the belief excludes, it does not matter what the rule says.
            rules = product(*(moves if chance > 0 else moves[:1] for chance in belief))
            known[key] = max(
                value(step, state, belief, np.array(rule), action)
                for rule in rules
                for action in range(game.n_robot)
            )
        return known[key]

    def value(step: int, state: int, belief: Floats, rule: Floats, action: int) -> float:
        reward, outcomes = belief_step(game, step, state, belief, rule, action)
        return reward + game.discount * sum(
            chance * best(step + 1, reached, after)
            for (_, reached), (chance, after) in outcomes.items()
        )

    return float(best(0, game.start, game.prior))


# %% tags=["remove-input"]
def all_plans(game: CooperativeGame, limit: int = 100_000) -> list[Plan]:
    """Every plan that the robot could follow, for brute force on small games."""

    def plans_from(step: int, state: int) -> list[Plan]:
        plans = []
        for action in range(game.n_robot):
            seen = game.observations(state, action) if step + 1 < game.rounds else []
            for replies in product(*(plans_from(step + 1, reached) for _, reached in seen)):
                plans.append(Plan(action, dict(zip(seen, replies, strict=True))))
                if len(plans) > limit:
                    raise GameTooLargeError(f"The robot has over {limit:,} plans. Use solve_cirl.")
        return plans

    return plans_from(0, game.start)


def plan_values(game: CooperativeGame, plans: list[Plan], noise: float = 0.0) -> Floats:
    """What each plan earns with a human who knows it and best responds to it."""
    respond = best_response(game, noise)
    return np.array([respond(plan, 0, game.start)[1] @ game.prior for plan in plans])


# %% tags=["remove-input"]
def solve_four_ways(game: CooperativeGame, noise: float) -> dict[str, float]:
    return {
        "Malik's update": solve_cirl(game, noise=noise).value,
        "The plain update": solve_cirl(game, update="plain", noise=noise).value,
        "A search that remembers only the belief": search_beliefs(game, noise),
        "Brute force over the robot's plans": plan_values(game, all_plans(game), noise).max(),
    }


# %% tags=["remove-input"]
values = pd.DataFrame(
    {
        "Four recipes": chapter.cached(solve_four_ways, cooking, 0.0),
        "Three recipes, 30% noise": chapter.cached(solve_four_ways, cooking_game(RECIPES[:3]), 0.3),
    }
)
chapter.table(
    values.rename_axis("Method"),
    "solvers",
    caption="The best chance of success, found in four ways. With four recipes the robot has "
    f"{len(all_plans(cooking)):,} plans. At each step the plain update weighs "
    f"{cooking.n_rules * cooking.n_robot:,} actions, and Malik's {cooking.n_robot}. Noise is the "
    "chance that the human acts at random.",
    formats=".9f",
)
_ = chapter.claim(update_claim, Estimate.exact((values - values.iloc[0]).abs().max(axis=None)))

# %% tags=["remove-input"]
MOVES = "add A", "add B", "add C", "wait"


def opening(rule: np.ndarray) -> list[str]:
    return [" or ".join(MOVES[action] for action in np.flatnonzero(row)) for row in rule]


chapter.table(
    pd.DataFrame(
        {
            "Recipe (A, B, C)": [str(recipe) for recipe in RECIPES],
            "The expert": opening(expert(cooking)(())),
            "The teacher": opening(teacher(cooking, solution.plan)(())),
        }
    ),
    "code",
    caption="The moves with which the human may open, for each recipe. A recipe lists how much it "
    "needs of ingredients A, B and C.",
    index=False,
)
used = teacher(cooking, solution.plan)(()).any(axis=0)
answers = [
    f"“{MOVES[move]}” with “{MOVES[reply.action]}”"
    for (move, _), reply in solution.plan.replies.items()
    if used[move]
]
chapter.say(f"""
    The expert picks at random among the moves that keep her recipe within reach, so one move can
    mean several things. Even the robot that is best for her succeeds with probability
    {Fraction(untaught).limit_denominator(1000)}.

    The teacher's first move is a *code*, which tells the robot what to do next. Her robot opens
    with “{MOVES[solution.plan.action]}”, and in the second round it answers her {listed(answers)}.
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
@dataclass(frozen=True)
class Layout:
    """A grid with no slips, whose reward is `features[s] @ theta`.

    The human starts in the centre and takes `steps` steps. Methods take a row for each theta.
    """

    grid: Gridworld
    features: Floats
    steps: int

    @property
    def start(self) -> int:
        return self.grid.state(self.grid.size // 2, self.grid.size // 2)

    @cached_property
    def transitions(self) -> Floats:
        return self.grid.transitions

    @cached_property
    def paths(self) -> Indices:
        """One path for each distinct bag of cells. A path lists its cells, the start included."""
        if len(self.grid.moves) ** self.steps > 2_000_000:
            raise ValueError("There are over 2,000,000 paths to search. Use fewer steps.")
        successors, paths = self.grid.successors, np.array([[self.start]])
        for _ in range(self.steps):
            reached = successors[paths[:, -1]]
            paths = np.column_stack([paths.repeat(reached.shape[1], axis=0), reached.ravel()])
        return paths[~pd.DataFrame(np.sort(paths, axis=1)).duplicated().to_numpy()]

    @cached_property
    def prior(self) -> tuple[Floats, Floats]:
        """Evenly spread thetas, and the log of each one's sum of exp(reward) over all paths."""
        points = 2 * qmc.Sobol(self.features.shape[1], rng=0).random(8192) - 1
        # With certain moves the soft backup is linear in exp(value), which is far cheaper.
        gain, neighbours = np.exp(points @ self.features.T), self.transitions.sum(axis=1)
        total = np.ones_like(gain)
        for _ in range(self.steps):
            total = (gain * total) @ neighbours.T
        return points, np.log(total[:, self.start])

    def draw_thetas(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.uniform(-1, 1, (count, self.features.shape[1]))

    def solve(self, thetas: Floats, soft: bool = False) -> Solution:
        rewards = (thetas @ self.features.T)[:, self.grid.successors]
        every_step = np.broadcast_to(rewards, (self.steps, *rewards.shape))
        return backward_induction(self.transitions, every_step, soft=soft)

    def path_counts(self, paths: Indices) -> Floats:
        return self.features[paths[:, 1:]].sum(axis=1)

    def expected_counts(self, policy: Floats, starts: Floats) -> Floats:
        arrivals = np.zeros(policy.shape[:-1])
        arrivals[0] = starts
        moves = occupancy(self.transitions, policy, arrivals).sum(axis=0)
        return np.tensordot(moves, self.features[self.grid.successors], axes=2)


def random_layout(
    n_features: int, seed: int | Sequence[int], *, size: int = 9, steps: int = 7
) -> Layout:
    """Bumps two cells wide, with centres drawn uniformly over the grid."""
    grid = Gridworld(size)
    centres = np.random.default_rng(seed).uniform(0, size - 1, (n_features, 2))
    return Layout(grid, grid.radial_features(centres, width=2), steps)


# %% tags=["remove-input"]
def demonstrate(layout: Layout, thetas: Floats, etas: Sequence[float]) -> Indices:
    """The teacher's path for each theta at the first eta, then at the second, and so on."""
    centre = np.eye(len(layout.features))[layout.start]
    typical = layout.expected_counts(layout.solve(thetas, soft=True).policy, centre)
    # Expanding the square leaves one matrix product, and a term that no path changes.
    counts = layout.path_counts(layout.paths)
    terms = np.vstack([counts.T, (counts**2).sum(axis=1)])
    best = []
    for eta in etas:
        weights = np.column_stack([thetas + 2 * eta * typical, np.full(len(thetas), -eta)])
        best.extend((weights @ terms).argmax(axis=1))
    return layout.paths[best]


# %% tags=["remove-input"]
def posterior_mean(layout: Layout, paths: Indices) -> Floats:
    """The robot's estimate of theta from each path, by quadrature over its prior."""
    distinct, index = np.unique(paths, axis=0, return_inverse=True)
    points, log_partition = layout.prior
    log_likelihood = layout.path_counts(distinct) @ points.T - log_partition
    return (softmax(log_likelihood, axis=1) @ points)[index.ravel()]


def deployed_value(layout: Layout, thetas: Floats, estimates: Floats) -> Floats:
    """The true reward from planning for `estimates`, averaged over all starts."""
    distinct, index = np.unique(estimates, axis=0, return_inverse=True)
    anywhere = np.full(len(layout.features), 1 / len(layout.features))
    counts = layout.expected_counts(layout.solve(distinct).policy, anywhere)
    return (counts[index.ravel()] * thetas).sum(axis=1)


def deployed_regrets(layout: Layout, thetas: Floats, etas: Sequence[float]) -> Floats:
    """The reward lost in deployment after a demonstration, etas x thetas."""
    estimates = posterior_mean(layout, demonstrate(layout, thetas, etas))
    earned = deployed_value(layout, np.tile(thetas, (len(etas), 1)), estimates)
    return layout.solve(thetas).v[0].mean(axis=1) - earned.reshape(len(etas), -1)


# %% tags=["remove-input"]
ETAS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)


def teaching_study(n_features: int, *, layouts: int, draws: int, seed: int = 0) -> pd.DataFrame:
    """Mean regret by `layout` and `eta`, on `tuning` draws of theta and on as many `test` draws.

    `chosen` marks each layout's best eta on the tuning draws.
    """

    def teach(index: int) -> pd.DataFrame:
        layout = random_layout(n_features, (seed, n_features, index))
        rng = np.random.default_rng((seed, n_features, index, 1))
        tuning = deployed_regrets(layout, layout.draw_thetas(draws, rng), ETAS).mean(axis=1)
        test = deployed_regrets(layout, layout.draw_thetas(draws, rng), ETAS).mean(axis=1)
        chosen = np.arange(len(ETAS)) == tuning.argmin()
        return pd.DataFrame(
            {"layout": index, "eta": ETAS, "tuning": tuning, "test": test, "chosen": chosen}
        )

    return pd.concat(map_tasks(teach, range(layouts), label="layouts"), ignore_index=True)


# %% tags=["remove-input"]
def paired_regrets(study: pd.DataFrame) -> pd.DataFrame:
    """Each layout's test regret after the `expert`'s path and after the tuned `teacher`'s."""
    rows = study.set_index("layout")
    tuned = rows[rows["chosen"]]
    expert = rows.loc[rows["eta"] == 0, "test"]
    return pd.DataFrame({"expert": expert, "teacher": tuned["test"], "eta": tuned["eta"]})


def regret_cut(study: pd.DataFrame, seed: int = 0) -> Estimate:
    """The share of the expert's regret that teaching removes, with layouts as the units."""

    def cut(pairs: pd.DataFrame) -> float:
        return 1 - pairs["teacher"].sum() / pairs["expert"].sum()

    pairs = paired_regrets(study).rename_axis("unit").reset_index()
    return bootstrap_units(cut, pairs, n_resamples=500, seed=seed)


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
teaching = {
    n: chapter.cached(teaching_study, n, layouts=layouts, draws=reward_draws, seed=seed)
    for n in (3, 10)
}
cuts = {n: chapter.cached(regret_cut, study, seed) for n, study in teaching.items()}


# %% tags=["remove-input"]
def plot_paths(layout: Layout, theta: Floats, eta: float) -> Figure:
    """The true reward under both paths, and the reward that the robot infers from each."""
    figure, panels = plt.subplots(1, 3, figsize=(theme.WIDTH, 2.9))
    paths = demonstrate(layout, theta[None], [0, eta])
    rewards = np.vstack([theta, posterior_mean(layout, paths)]) @ layout.features.T
    limit, names = np.abs(rewards).max(), ("Expert", "Teacher")
    titles = "True reward", "Inferred from the expert", "Inferred from the teacher"
    for axes, values, title in zip(panels, rewards, titles, strict=True):
        plot_grid(
            axes, layout.grid, values, title=title, cmap=REWARD_COLOURMAP, vmin=-limit, vmax=limit
        )
    for who, colour in enumerate((theme.INK, theme.GREEN)):
        cells = layout.grid.cells[paths[who]] + 0.24 * who - 0.12  # side by side
        for axes in panels[[0, who + 1]]:
            axes.plot(*cells.T, color=colour, linewidth=2, label=names[who])
            axes.plot(*cells[0], "o", color=colour, mfc="white", ms=5)
            axes.plot(*cells[-1], "s", color=colour, ms=6)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.colorbar(panels[0].images[0], ax=panels, shrink=0.8, label="Reward")
    return figure


# %% tags=["remove-input"]
pairs = {n: paired_regrets(study) for n, study in teaching.items()}
layout, eta = random_layout(3, seed), pairs[3]["eta"].mode()[0]
thetas = layout.draw_thetas(reward_draws, rng)
regrets = deployed_regrets(layout, thetas, [0, eta])
example = (regrets[0] - regrets[1]).argmax()
chapter.figure(
    plot_paths(layout, thetas[example], eta),
    "paths",
    caption=f"Two paths, from circle to square, and the robot's posterior mean after each. Regret "
    f"is {number(regrets[0, example])} after the expert's and {number(regrets[1, example])} after "
    f"the teacher's (η = {eta:g}). Chosen to show the effect: this is the largest gain among "
    f"{reward_draws} rewards in a fresh layout.",
    alt="Three grids: the true reward with two paths, and the reward inferred from each path.",
)

# %% tags=["remove-input"]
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


# %% tags=["remove-input"]
def plot_eta_curves(teaching: dict[int, pd.DataFrame]) -> Figure:
    """Test regret at each eta: single layouts, and their mean with its 95% band."""
    figure, panels = plt.subplots(1, len(teaching), figsize=(theme.WIDTH, 2.9))
    for axes, (n_features, study) in zip(panels, teaching.items(), strict=True):
        regrets = study.pivot_table("test", "eta", "layout")
        places = np.arange(len(regrets))
        means = [clustered_mean(row, regrets.columns) for row in regrets.to_numpy()]
        value, low, high = np.array([(m.value, m.low, m.high) for m in means]).T
        axes.plot(places, regrets, color=theme.GREY, alpha=0.3, linewidth=0.6)
        axes.fill_between(places, low, high, color=theme.BLUE, alpha=0.25, linewidth=0)
        axes.plot(places, value, "o-", color=theme.BLUE, ms=4)
        axes.set_xticks(places, [f"{eta:g}" for eta in regrets.index])
        axes.set(xlabel="η (0 is the expert)", title=f"{n_features} features", ylim=(0, None))
    panels[0].set_ylabel("Regret in deployment")
    return figure


# %% tags=["remove-input"]
best_etas = [
    f"η = {study.groupby('eta')['test'].mean().idxmin():g} with {n} features"
    for n, study in teaching.items()
]
chapter.figure(
    plot_eta_curves(teaching),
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
def worth_of_teaching(game: CooperativeGame, noises: Sequence[float]) -> pd.DataFrame:
    """The exact value of five pairings, with a row for each level of the human's noise.

    `expert` and `teacher` each meet the robot that is best for them. An `unheard_teacher` meets
    the expert's robot, and a `misread_expert` the teacher's. With `another_code`, she follows
    one optimal plan and the robot another. Both players know the noise. Where several plans are
    optimal, each counts equally; `another_code` is missing if there is only one.
    """
    plans, rows = all_plans(game), {}
    for noise in noises:
        optimum = solve_cirl(game, noise=noise).value
        values = plan_values(game, plans, noise)
        codes = [plans[best] for best in np.flatnonzero(values > optimum - 1e-9)]
        if len(codes) > 100:
            raise GameTooLargeError(f"{len(codes):,} plans tie for best: too many to pair up.")
        untaught = expert(game, noise)
        literal_plan = best_reply(game, untaught)
        teachers = [teacher(game, code, noise) for code in codes]
        crossed = [
            play(game, human, code)
            for human, believed in zip(teachers, codes, strict=True)
            for code in codes
            if code is not believed
        ]
        rows[noise] = {
            "teacher": optimum,
            "expert": play(game, untaught, literal_plan),
            "unheard_teacher": np.mean([play(game, human, literal_plan) for human in teachers]),
            "misread_expert": np.mean([play(game, untaught, code) for code in codes]),
            "another_code": np.mean(crossed) if crossed else np.nan,
            "codes": len(codes),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("noise")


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
worth = chapter.cached(worth_of_teaching, cooking, noises=[0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75])

# %% tags=["remove-input"]
PAIRINGS = {
    "teacher": "Teacher, and the robot knows her code",
    "unheard_teacher": "Teacher, but the robot expects an expert",
    "another_code": "Teacher, but the robot has another code",
    "expert": "Expert, and the robot expects one",
    "misread_expert": "Expert, but the robot expects a teacher",
}


def plot_worth(worth: pd.DataFrame) -> Figure:
    """The chance of success of each pairing, against the human's noise."""
    figure, axes = plt.subplots(figsize=(theme.WIDTH, 3.3))
    for (column, label), colour in zip(PAIRINGS.items(), theme.PALETTE, strict=False):
        line = "-" if column in ("teacher", "expert") else "--"
        axes.plot(worth[column], line, marker="o", ms=3, color=colour, label=label)
    axes.set(xlabel="Chance that she acts at random", ylabel="Chance of success", ylim=(0, 1.03))
    axes.legend()
    return figure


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
    intervals = variant.expert()
    gains[n] = variant.optimum() - variant.value(intervals, variant.robot_response(intervals))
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
    About {number(float(finite.n_rules * finite.n_robot), ".1e")}, so it refuses.
    Malik's update weighs
    {finite.n_robot} and finds {solve_cirl(finite).value:.4f}, against {float(after):.4f} for a
    continuous $\\theta$.
""")

# %% [markdown]
# **3.** Check that the deployed robot should act on its mean. Take 50 equally likely values of
# $\theta$ as its belief, and compare the plan for their mean with the plan for each of them.

# %% tags=["solution"]
belief = layout.draw_thetas(50, rng) + np.array([0.3, -0.3, 0])
for_mean, *for_each = (
    deployed_value(layout, belief, np.tile(guess, (50, 1))).mean()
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
