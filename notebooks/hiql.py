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
import hashlib
import io
import pickle
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from scipy.special import softmax

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import Gridworld, sample_episodes
from latent_intentions.core.mdp import Solution, greedy_policy, policy_values, solve
from latent_intentions.core.messages import filter_chain, likeliest_path
from latent_intentions.drawing import theme
from latent_intentions.intentions.inverse import inverse_action_values
from latent_intentions.intentions.q_learning import inverse_q_learning, q_learning
from latent_intentions.intentions.tabular import TabularHIQL, fit_hiql
from latent_intentions.panel.manifest import read_manifest
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.grids import plot_grid
from latent_intentions.report.paths import STUDIES
from latent_intentions.report.text import counted, number, with_interval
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
GRID, DISCOUNT = Gridworld(5, slip=0.1), 0.9
HOME, GOAL = GRID.state(0, 0), GRID.state(4, 4)

transitions = GRID.transitions
rewards = transitions[:, :, GOAL]  # the chance of arriving there
exact = solve(transitions, rewards, DISCOUNT)
lengths = [1_000, 10_000, 100_000, 1_000_000]
learnt = [q_learning(transitions, rewards, DISCOUNT, n_steps=n, seed=seed) for n in lengths]


# %% tags=["remove-input"]
def plot_errors(errors: pd.DataFrame, label: str) -> Axes:
    """A line a column, against the number of steps, on logarithmic scales."""
    _, axes = plt.subplots(figsize=(theme.WIDTH, 2.8))
    errors.plot(ax=axes, style="o-", ms=4, loglog=True, legend=errors.shape[1] > 1)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="Steps of experience", ylabel=label)
    return axes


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
recovered = inverse_action_values(transitions, policy, DISCOUNT)
replayed = softmax(solve(transitions, recovered, DISCOUNT).q, axis=1)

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
states, actions = sample_episodes(transitions, policy, rng.integers(25, size=50_000), 20, rng)
model_free, with_model = [], []
for n in lengths:
    seen = Episodes.from_pairs(zip(states[: n // 20], actions[: n // 20], strict=True), 25, 5)
    model_free.append(inverse_q_learning(seen, DISCOUNT).policy)
    counts = seen.action_counts() + 0.5
    frequencies = counts / counts.sum(axis=1, keepdims=True)
    implied = inverse_action_values(transitions, frequencies, DISCOUNT)
    with_model.append(softmax(solve(transitions, implied, DISCOUNT).q, axis=1))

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

# %%
INTENTIONS = {"goal": GOAL, "abandon": HOME}  # the corner that each one heads for
BARRIER = [GRID.state(x, y) for x, y in [(2, 0), (2, 1), (2, 2), (1, 2), (0, 2)]]


def true_rewards(intention: str) -> Floats:
    """r[s, a] when each arrival at the intention's own corner pays 1."""
    return GRID.transitions[:, :, INTENTIONS[intention]]


def expert(intention: str) -> Solution:
    return solve(GRID.transitions, true_rewards(intention), DISCOUNT)


def value_difference(policy: Floats, intention: str) -> float:
    attained = policy_values(GRID.transitions, true_rewards(intention), policy, DISCOUNT)
    return float(np.mean((expert(intention).v - attained) ** 2))


# %% tags=["remove-input"]
def simulate_walks(episodes: int, seed: int = 0) -> tuple[Episodes, Indices]:
    """Walks that set out for the goal, and end there or back at home.

    With them comes the true intention at each step: 0 for the goal, and 1 for abandoning it.
    """
    rng, transitions = np.random.default_rng(seed), GRID.transitions
    best_action = np.array([expert(name).policy.argmax(axis=1) for name in INTENTIONS])
    walker, state, intention = np.arange(episodes), np.full(episodes, HOME), np.zeros(episodes, int)
    steps = []
    while len(walker):
        at_barrier, chance = np.isin(state, BARRIER), rng.random(len(walker))
        intention = np.where(at_barrier & (chance < 0.3), 1 - intention, intention)
        if len(steps) == 8:
            intention[~at_barrier & (chance < 0.5)] = 1
        action = best_action[intention, state]
        steps.append(np.array([walker, state, action, intention]))
        following = draw_rows(transitions[state, action], rng)
        ends = (following == GOAL) | ((following == HOME) & (state != HOME))
        walker, state, intention = walker[~ends], following[~ends], intention[~ends]
    table = np.concatenate(steps, axis=1)
    walkers, states, actions, intentions = table[:, table[0].argsort(kind="stable")]
    bounds = np.searchsorted(walkers, np.arange(episodes + 1))
    return Episodes(states, actions, bounds, *transitions.shape[:2]), intentions


# %%
MODELS = {
    "One intention": {"n_intentions": 1},
    "Two, constant switching": {"n_intentions": 2},
    "Two, switching by state": {"n_intentions": 2, "switching": "state"},
}


def fit_walks(walks: Episodes, model: dict[str, Any], seed: int = 0) -> TabularHIQL:
    fit = fit_hiql(
        walks,
        **model,
        smoothing=0.001,  # the walker never errs, so the usual count would blur exact policies
        stickiness=1.0,  # next to the goal a walk ends, so the data cannot show a switch there
        n_starts=30 if model.get("switching") == "state" else 10,  # it has more local optima
        seed=seed,
    ).parameters
    return fit.reordered(np.argsort(-fit.start))  # first the intention in which walks start


# %% tags=["remove-input"]
def recovery_study(episodes: int, replications: int, seed: int = 0) -> pd.DataFrame:
    """A row for each data set and model: both value differences, and the share of steps decoded."""
    rows = []
    for data_set, data_seed in enumerate(np.random.SeedSequence(seed).generate_state(replications)):
        walks, intentions = simulate_walks(episodes, data_seed)
        for name, model in MODELS.items():
            fit = fit_walks(walks, model, seed)
            rows.append(
                {
                    "unit": data_set,
                    "model": name,
                    "goal": value_difference(fit.policies[0], "goal"),
                    "abandon": value_difference(fit.policies[-1], "abandon"),
                    "decoded": np.mean(likeliest_path(fit.chain(walks)) == intentions),
                }
            )
    return pd.DataFrame(rows)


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
walks, _ = simulate_walks(episodes, seed)
fits = {name: chapter.cached(fit_walks, walks, model, seed) for name, model in MODELS.items()}
recovery = chapter.cached(recovery_study, episodes, gridworlds, seed)


# %% tags=["remove-input"]
def plot_two_goals(fits: dict[str, TabularHIQL]) -> Figure:
    """Each fit's policies beside the walker's own, shaded by their value under the true reward."""
    policies = {"The walker": [expert(intention).policy for intention in INTENTIONS]}
    policies |= {name: [fit.policies[0], fit.policies[-1]] for name, fit in fits.items()}
    figure, panels = plt.subplots(2, len(policies), figsize=(theme.WIDTH, 3.9))
    for row, intention in enumerate(INTENTIONS):
        for axes, (name, pair) in zip(panels[row], policies.items(), strict=True):
            values = policy_values(GRID.transitions, true_rewards(intention), pair[row], DISCOUNT)
            title = name.replace(", ", ",\n") if row == 0 else ""
            plot_grid(axes, GRID, values, pair[row], title, vmin=0, vmax=10)
            barrier = GRID.cells[BARRIER].T
            axes.scatter(*barrier, s=300, marker="s", fc="none", ec=theme.ORANGE, lw=1)
        panels[row, 0].set_ylabel(f"Intention: {intention}")
    figure.colorbar(panels[0, 0].images[0], ax=panels, shrink=0.8, label="True value of the policy")
    return figure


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
_ = chapter.claim(better_than_one, clustered_mean(change, change.index), simulated=True)


# %% tags=["remove-input"]
def against_published(model: str) -> str:
    under = [part for part, figure in published.items() if by_model.loc[model, part].high < figure]
    if len(under) == 1:
        return f"the figure for *{under[0]}* only"
    return "both" if under else "neither figure"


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
# The maze is a binary tree. From node s, actions 0 to 3 lead left to 2s + 1, right to 2s + 2,
# back, and nowhere.
N_NODES, N_ACTIONS, ENTRANCE, WATER = 127, 4, 0, 100
MICE_FOLDER = "reference/dirl_mice"
COHORTS = {"Thirsty": "restricted", "Not thirsty": "unrestricted"}


class ArraysOnlyUnpickler(pickle.Unpickler):
    """Builds plain values and NumPy arrays, and can call nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("numpy", "dtype"):
            return np.dtype
        if (module, name) == ("numpy.core.numeric", "_frombuffer"):
            return lambda buffer, dtype, shape, order: np.frombuffer(buffer, dtype).reshape(
                shape, order=order
            )
        raise pickle.UnpicklingError(f"{module}.{name} is not allowed in a data file.")


# %% tags=["remove-input"]
def mice_files(cohort: str) -> list[str]:
    names = f"water_{cohort}_mice_trajs.pickle", f"{cohort}_val_indices.npy"
    return [f"{MICE_FOLDER}/{name}" for name in names]


def has_mice(folder: Path) -> bool:
    names = [name for cohort in COHORTS.values() for name in mice_files(cohort)]
    return all((folder / name).is_file() for name in names)


def read_verified(folder: Path, name: str) -> io.BytesIO:
    content = (folder / name).read_bytes()
    expected = next(file.sha256 for file in read_manifest() if file.path == name)
    if hashlib.sha256(content).hexdigest() != expected:
        raise ValueError(f"{folder / name} does not match its checksum. Run `make data` again.")
    return io.BytesIO(content)


def load_mice(folder: Path, cohort: str) -> tuple[Episodes, np.ndarray]:
    """A cohort's paths, and a mark on each one that the source holds out."""
    paths_file, held_out_file = (read_verified(folder, name) for name in mice_files(cohort))
    pairs = [
        (np.asarray(path["states"], dtype=int), np.asarray(path["actions"], dtype=int))
        for path in ArraysOnlyUnpickler(paths_file).load()
    ]
    held_out = np.isin(np.arange(len(pairs)), np.load(held_out_file, allow_pickle=False))
    return Episodes.from_pairs(pairs, N_NODES, N_ACTIONS), held_out


# %% tags=["remove-input"]
def step_scores(model: TabularHIQL, steps: Episodes) -> pd.DataFrame:
    """A row a step, with its episode as `unit`, and two log-probabilities of its action.

    `forecast` uses only what came before. `hindsight` weights the intentions by the smoothed
    posterior, which has seen the action, and so is no prediction.
    """
    chain = model.chain(steps)
    explained = (model.posterior(steps) * chain.likelihood[chain.observation]).sum(axis=1)
    return pd.DataFrame(
        {
            "unit": np.repeat(np.arange(steps.n_episodes), steps.lengths),
            "forecast": np.log(filter_chain(chain).step_likelihood),
            "hindsight": np.log(explained),
        }
    )


def fit_and_score(
    steps: Episodes, held_out: np.ndarray, models: dict[Any, dict[str, Any]], **settings: Any
) -> tuple[dict[Any, TabularHIQL], dict[Any, pd.DataFrame]]:
    """Each model fitted to the other episodes, and its `step_scores` on the `held_out` ones."""
    training, test = steps.take(~held_out), steps.take(held_out)
    fits = {name: fit_hiql(training, **models[name], **settings).parameters for name in models}
    return fits, {name: step_scores(fit, test) for name, fit in fits.items()}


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
models = MODELS | {"Three, constant switching": {"n_intentions": 3}}
paths, mouse_fits, scores = {}, {}, {}
if has_mice(folder):
    for heading, cohort in COHORTS.items():
        paths[heading], test_paths = load_mice(folder, cohort)
        mouse_fits[heading], scores[heading] = chapter.cached(
            fit_and_score, paths[heading], test_paths, models, smoothing=0.1, seed=seed
        )


# %% tags=["remove-input"]
def maze_successors() -> Indices:
    """The node that each action leads to, nodes x actions. An impossible move stays put."""
    node = np.arange(N_NODES)
    reached = np.column_stack([2 * node + 1, 2 * node + 2, (node - 1) // 2, node])
    return np.where((reached >= 0) & (reached < N_NODES), reached, node[:, None])


def maze_layout() -> Floats:
    """The tree drawn as nested H shapes, with each level at right angles to the last."""
    places = np.zeros((N_NODES, 2))
    for node in range(1, N_NODES):
        depth = int(np.log2(node + 1)) - 1  # the parent's
        places[node] = places[(node - 1) // 2]
        places[node, 1 - depth % 2] += (-1) ** node / 2 ** (depth // 2)
    return places


def plot_maze(model: TabularHIQL, steps: Episodes) -> Figure:
    """Where each intention is held, and the move that it favours at the busier nodes."""
    places, successors = maze_layout(), maze_successors()
    corridors = np.stack([places, places[successors[:, 2]]], axis=1)
    posterior = model.posterior(steps)
    figure, panels = plt.subplots(1, len(model.start), figsize=(theme.WIDTH, 4), squeeze=False)
    for axes, z in zip(panels[0], np.argsort(-model.start), strict=True):
        visits = np.bincount(steps.states, posterior[:, z], N_NODES)
        busy = np.flatnonzero(visits >= 10)
        ahead = places[successors[busy, model.policies[z, busy].argmax(axis=1)]]
        axes.add_collection(LineCollection(list(corridors), color="#CCCCCC", lw=1.5, zorder=1))
        axes.scatter(*places.T, s=9 * np.sqrt(visits), color=theme.SKY, lw=0, zorder=2)
        look = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.006, "minlength": 0}
        moves = 0.75 * (ahead - places[busy])
        axes.quiver(*places[busy].T, *moves.T, color=theme.INK, zorder=3, headwidth=5, **look)
        for node, name, offset in (ENTRANCE, "home", (11, -3)), (WATER, "water", (-22, -15)):
            axes.annotate(name, places[node], offset, textcoords="offset points", color=theme.RED)
        axes.set(title=f"{model.start[z]:.0%} of paths start in this intention", aspect="equal")
        axes.set_axis_off()
    return figure


# %% tags=["remove-input"]
if not scores:
    gain = None
    chapter.say("The mice's data are absent from this build. `make data` brings them.")
else:
    held_out = {
        heading: {m: clustered_mean(s["forecast"], s["unit"]) for m, s in by_name.items()}
        for heading, by_name in scores.items()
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
        plot_maze(mouse_fits["Thirsty"]["Two, constant switching"], paths["Thirsty"]),
        "maze",
        caption=f"Two intentions in {paths['Thirsty'].n_episodes} paths of thirsty mice. "
        "A disc grows with the time spent at a node, and an arrow is the favoured move. The fit "
        "was not told where the water is.",
        alt="Two drawings of the labyrinth, each with the route that one intention follows.",
    )
    pairs = [(s["One intention"], s["Two, constant switching"]) for s in scores.values()]
    gain, sated = (clustered_mean(b["forecast"] - a["forecast"], a["unit"]) for a, b in pairs)
    about_thirst = "So thirst is not needed for the gain." if sated.low > 0 else ""
    chapter.say(f"""
        A second intention gains {with_interval(gain)} nats a step among the thirsty mice, and
        {with_interval(sated)} among the others. {about_thirst} A mouse that goes out and comes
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
sizes = {k: {"n_intentions": k} for k in (1, 2, 3, 5)}
_, on_noise = chapter.cached(fit_and_score, noise, np.arange(400) % 2 == 0, sizes, seed=seed)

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
impatient = inverse_action_values(transitions, policy, 0.5)
same = softmax(solve(transitions, impatient, 0.5).q, axis=1)
chapter.say(
    f"The rewards change by up to {np.abs(impatient - recovered).max():.2f}, "
    f"and the policy by at most {number(np.abs(same - policy).max(), '.0e')}."
)

# %% [markdown]
# **2.** Must $Q$ be accurate for the agent to act well? Find how much value the greedy policy loses
# at each stage of Q-learning, and compare with the errors in the first figure.

# %% tags=["solution"]
lost = [value_difference(greedy_policy(q), "goal") for q in learnt]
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
