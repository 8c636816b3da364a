# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Intentions in the public goods game
#
# Someone gives everything for five rounds and then nothing. Did they change their mind, or follow
# one rule all along? This chapter infers what people were after in each round. It then asks
# whether that story predicts new groups better than two plainer ones: that people repeat
# themselves, and that they differ but never change.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 1000  # people with planted intentions
max_intentions = 6  # the largest number of intentions tried
rival_starts = 4  # random starts in each fit of a rival or variant of HIQL
threshold = 0.5  # the probability above which an intention counts as adopted
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.special import logsumexp, softmax

import latent_intentions as li
from latent_intentions.baselines.boosting import fit_boosting
from latent_intentions.baselines.naive import NaiveFit, fit_last_choice
from latent_intentions.baselines.recurrent import fit_recurrent
from latent_intentions.clustering.choice import ENOUGH_UNITS
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.core.arrays import Floats
from latent_intentions.core.em import run_em
from latent_intentions.core.levels import FIVE_LEVELS, bins_with_extremes, equal_bins
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import intention_colours, model_colour
from latent_intentions.drawing.theme import panels
from latent_intentions.economy.corpus import PlayerType
from latent_intentions.economy.engine import Game, play
from latent_intentions.evaluation.forecasts import Forecasts
from latent_intentions.intentions.agents import IntentionAgents
from latent_intentions.intentions.describe import WORDS
from latent_intentions.intentions.features import FEATURES, feature_table
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.fitting import NEGLIGIBLE, fit_intentions, held_out_scores
from latent_intentions.intentions.history import MEMORY, Decisions, View, n_states
from latent_intentions.intentions.linear import CUES, LinearModel
from latent_intentions.intentions.model import Decoding, IntentionModel, policies_of, predict_levels
from latent_intentions.intentions.planning import estimate_reactions
from latent_intentions.intentions.settings import DISCOUNT
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.figures.intentions import plot_intention_paths
from latent_intentions.report.intentions import (
    describe_drift,
    describe_people,
    switch_rate,
)
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.cross_validation import cross_validate
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import reserved_units

chapter = Chapter("intentions", output)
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
quick = {"n_starts": rival_starts, "seed": seed}

# %% [markdown]
# ## The published form
#
# In round $t$ a person sees a state $s_t$ and takes an action $a_t$, one of five levels of
# contribution. An *intention* is a reward function $r_z(s, a)$. Someone who holds intention $z$
# values an action by its reward and by where it leads, $Q_z(s, a)$, and chooses it with a
# probability $\pi_z(a \mid s)$ proportional to $e^{Q_z(s,a)}$. We never see the intention $z_t$. It
# is one of $K$, and moves from $z$ to $z'$ between rounds with probability $\Lambda_{zz'}$.
#
# This is hierarchical inverse Q-learning, or HIQL {cite:p}`zhu2024`, which {cite:t}`hausladen2026`
# brought to this game. We do not know every detail of their version. In our reading the state is
# the level of the others' mean in the round before, each reward is a free entry in a table, and
# there are two intentions.

# %%
published = chapter.cached(li.fit_intentions, panel, 2, form="published", seed=seed)


# %% tags=["remove-input"]
def plot_state_tables(table: pd.DataFrame, names: Sequence[str], *, rewards: bool) -> list[Axes]:
    """A heat map an intention of its rewards or its policy: the state against the level given."""
    limit = max(float(np.abs(table.to_numpy()).max()), 1e-9)
    look = (
        {"cmap": "RdBu", "vmin": -limit, "vmax": limit, "fmt": "z.1f"}
        if rewards
        else {"cmap": "Greys", "vmin": 0, "vmax": 1, "fmt": ".0%"}
    )
    grid = panels(len(names), 2.1, sharex=True, sharey=True)
    for k, axes in enumerate(grid):
        cells = table.loc[k].T.iloc[::-1]
        sns.heatmap(cells, ax=axes, annot=True, annot_kws={"size": 7}, cbar=False, **look)
        axes.set(title=names[k], xlabel="", ylabel="")
        axes.tick_params(length=0)
        plt.setp(axes.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
        plt.setp(axes.get_yticklabels(), rotation=0)
    grid[0].figure.supxlabel("What the others gave in the round before", size=9)
    grid[0].figure.supylabel("Own contribution", size=9)
    return grid


def plot_scores(scores: pd.DataFrame, lines: Mapping[str, float], axes: Axes | None = None) -> Axes:
    """Held-out scores by number of intentions, a column a model, against reference `lines`."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 3.4))[1]
    for name, column in scores.items():
        # Fixed types often score the same as their switching twin, which must still show.
        look = {"ls": "--", "mfc": "none", "ms": 7} if "fixed" in str(name).lower() else {"ms": 4}
        axes.plot(column.dropna(), marker="o", color=model_colour(str(name)), label=name, **look)
    for name, level in lines.items():
        axes.axhline(level, color=model_colour(name), ls="--", lw=1, label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Number of intentions", ylabel="Held-out log score (nats a decision)")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


def plot_weights(
    weights: pd.DataFrame, names: Sequence[str], truth: pd.DataFrame | None = None
) -> list[Axes]:
    """A panel an intention: each feature's weight (an `Estimate`), and a cross for any `truth`."""
    features = list(weights.columns)
    height = 0.35 + 0.19 * len(features)
    grid = panels(len(names), height, sharex=True, sharey=True)
    reach = max(abs(cell.value) for cell in weights.to_numpy().ravel()) * 1.35 + 0.5
    for k, (axes, colour) in enumerate(zip(grid, intention_colours(names), strict=True)):
        axes.axvline(0, color=theme.GREY, lw=0.7)
        for row, cell in enumerate(weights.loc[k]):
            ends = np.clip([cell.low, cell.high], -2 * reach, 2 * reach)
            clear = cell.low > 0 or cell.high < 0
            axes.plot(ends, [row, row], color=colour, lw=1.6)
            axes.plot(cell.value, row, "o", color=colour, mfc=colour if clear else "white", ms=5)
        if truth is not None:
            axes.plot(truth.loc[k, features], range(len(features)), "x", color=theme.INK, ms=5)
        axes.set(title=names[k], xlim=(-reach, reach), ylim=(len(features) - 0.5, -0.5))
        axes.set_yticks(range(len(features)), features)
        axes.grid(axis="y", color="#EEEEEE")
        axes.tick_params(axis="y", length=0)
    grid[0].figure.supxlabel("Weight (log odds for each unit of the feature)", size=9)
    return grid


def plot_responses(fit: IntentionFit) -> list[Axes]:
    """What each intention gives, by the others' last mean, after settling at three shares."""
    count = fit.n_intentions
    grid = panels(count, 2.1, sharex=True, sharey=True)
    pasts = {0.0: ("nothing", theme.RED), 0.5: ("half", theme.GREY), 1.0: ("all", theme.BLUE)}
    for settled, (word, colour) in pasts.items():
        middle, last = (response_curves(fit.model, settled, left) for left in (10, 1))
        for k, axes in enumerate(grid):
            axes.plot(middle[k], color=colour, label=f"Has been giving {word}")
            axes.plot(last[k], color=colour, ls=":", lw=1.2)
    for axes, name in zip(grid, fit.names, strict=True):
        axes.plot([0, 1], [0, 1], color="#DDDDDD", lw=0.8, zorder=0)
        axes.set(title=name, ylim=(-0.03, 1.03))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    grid[0].plot([], [], ":", color=theme.INK, label="The same, in the last round")
    figure = grid[0].figure
    figure.supxlabel("The others' mean share in the round before", size=9)
    figure.supylabel("Expected share given", size=9)
    handles = grid[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=4 if count > 1 else 2)
    return grid


def response_curves(model: IntentionModel, settled: float, rounds_left: int) -> pd.DataFrame:
    """What each intention (column) expects to give, by the others' last mean (row).

    The player has given `settled` for five rounds, as did the others until the last of them.
    """
    others = np.linspace(0, 1, 41)
    own = np.full(len(others), settled)
    view = View.opening(len(others), rounds_left + 5, model.grid)
    for seen in own, own, own, own, others:
        view = view.after(own, seen)
    policies = policies_of(model, view, np.ones((1, len(model.grid)), dtype=bool))
    return pd.DataFrame((model.grid.values @ policies).T, index=others)


# %% tags=["remove-input"]
chapter.figure(
    plot_state_tables(published.model.policy_table(), published.names, rewards=False),
    "policies",
    caption="What each of two tabular intentions does: the chance of each level in each state. A "
    "dark row ignores the others, and a dark diagonal matches them.",
    alt="A heat map for each intention of the probability of each contribution in each state.",
)
chapter.figure(
    plot_state_tables(published.rewards, published.names, rewards=True),
    "rewards",
    caption="The rewards behind those policies, by inverse action-value iteration at a discount of "
    "0.9. Blue is wanted and red avoided. Compare within a column: each is centred on zero.",
    alt="A heat map for each intention of the reward of each contribution in each state.",
)
less, more = published.profile["gives"]
chapter.say(
    f"The two give {less:.0%} and {more:.0%} of the endowment on average"
    + (
        ", so the best division of play in two is not into free riding and cooperating."
        if more - less < 0.2
        else "."
    )
)

# %% [markdown]
# A table can produce any policy at any discount, so these rewards say little more than the policies
# do. The state also omits what the person did last. If people tend to repeat themselves, the model
# can express that only by spending intentions on it.
#
# ## Rewards that one can read
#
# The library's default writes each reward as a weighted sum of named features $\phi$, and works
# out $Q$ backwards from the last round:
#
# $$
# r_z(s, a) = \theta_z \cdot \phi(s, a), \qquad
# Q_{z,t}(s, a) = r_z(s, a) + \gamma\, \mathbb{E}\Bigl[\log \sum_{a'} e^{Q_{z,t+1}(s', a')}\Bigr].
# $$
#
# The state $s$ now holds the person's own past as well as the others', and $\gamma$ discounts the
# next round. The logarithm of a sum is the value of a choice that will itself be made with noise
# {cite:p}`ziebart2010`. Players foresee how the others will react and what changing will cost, but
# not that their own habits will move. Only feasible levels get probability. The chance of switching
# to an intention depends on one's own and the others' last level.

# %% tags=["remove-input"]
motives = [name for name, feature in FEATURES.items() if not feature.shared]
lines = [
    f"| {name} | {feature.meaning} | {'shared' if feature.shared else 'own'} |"
    for name, feature in FEATURES.items()
]
chapter.say(f"""
    Each intention has its own weight on {len(motives)} features. The other
    {len(FEATURES) - len(motives)} take out regularities common to all, and have one shared weight
    each. In a running mean, each round counts {MEMORY} times as much as the next.
""")
chapter.say(
    "\n".join(["| Feature | Its value for a contribution | Weight |", "|:-|:-|:-|", *lines])
)

# %% [markdown]
# **What cannot be identified.** An economist would like separate weights on own earnings, on the
# group's earnings, on giving more than the others and on giving less, as in the inequity aversion
# of {cite:t}`fehr1999`. Only differences between actions affect a choice, so we centre each of
# those over the actions, and count how many are left.

# %%
own, others = np.meshgrid(FIVE_LEVELS.values, np.linspace(0, 1, 11))
wishes = np.array(
    [
        Game().payoff(own, others),
        Game().payoff((own + 3 * others) / 4, (own + 3 * others) / 4),
        np.maximum(own - others, 0),
        np.maximum(others - own, 0),
    ]
)
rank = np.linalg.matrix_rank((wishes - wishes.mean(axis=2, keepdims=True)).reshape(4, -1))

# %% tags=["remove-input"]
chapter.say(f"""
    Of the four, only {rank} vary independently.
    Own earnings, the group's earnings and the difference between the two
    kinds of inequity are all linear in the contribution. The weight on *giving* is their net
    effect, and no data from one game can split it into selfishness, altruism and guilt. Nor can
    choices tell strong wishes from little noise: doubling every weight is the same as halving the
    noise.
""")

# %% [markdown] tags=["not-own-data"]
# ## A known truth
#
# We plant three intentions, which keep, match and give, let groups of such people play one another
# for 20 rounds, and fit the result. Fitting alternates between inferring each round's intention and
# improving the weights, from several random starts. Weak normal priors keep the weights finite.

# %% tags=["remove-input", "not-own-data"]
# Columns: keep, match, give. Every other feature has weight 0.
_WEIGHTS = {
    "giving": (-4.0, 1.0, 4.0),
    "giving more than the others": (-1.0, -2.0, 0.0),
    "distance from the others": (0.0, -8.0, 0.0),
    "changing": (-0.5, -0.3, -0.7),
    "all or nothing": (0.5, -1.0, 0.5),
    "giving near the end": (0.0, -2.0, -1.0),
    "habit": (0.3, 0.3, 0.3),
}
STAY = (0.95, 0.9, 0.85)


def planted_intentions(
    n_people: int, seed: int = 0, *, switches: bool = True, n_rounds: int = 20
) -> tuple[pd.DataFrame, LinearModel]:
    """Groups of people who keep, match or give, and the model that made them.

    They hold on to those intentions with the chances in `STAY`, or for good without `switches`."""
    stay, size = np.array(STAY), len(FIVE_LEVELS)
    model = LinearModel(
        weights=np.array([_WEIGHTS.get(name, (0.0,) * 3) for name in FEATURES]).T,
        start_logits=np.log([0.25, 0.4, 0.35]),
        switch_logits=np.log((1 - stay) / 2 / stay)[:, None] * (1 - np.eye(3)),
        cue_weights=np.zeros((len(CUES), 3)),
        reactions=np.full((n_states(FIVE_LEVELS), size), 1 / size),
        features=tuple(FEATURES),
        switching="state" if switches else "none",
        discount=DISCOUNT,
        grid=FIVE_LEVELS,
        shared=tuple(feature.shared for feature in FEATURES.values()),
    )
    # A first game shows the players how others react, so that they expect about what happens.
    rng, game = np.random.default_rng(seed), Game(n_rounds)
    rehearsal = Decisions.of(play(_People(model), n_people, game, seed=rng), FIVE_LEVELS)
    model = replace(model, reactions=estimate_reactions(rehearsal, FIVE_LEVELS))
    return play(_People(model), n_people, game, seed=rng), model


class _People(NamedTuple):
    model: LinearModel

    def agents(self, n_people: int, rng: np.random.Generator) -> IntentionAgents:
        return IntentionAgents(self.model, n_people, rng)


# %% tags=["not-own-data"]
planted, truth = planted_intentions(planted_people, seed)
recovered = chapter.cached(li.fit_intentions, planted, 3, **quick)

# %% tags=["remove-input", "not-own-data"]
found = recovered.intervals
pairs = zip(np.ravel(found.rewards[motives]), np.ravel(truth.rewards()[motives]), strict=True)
covered = [cell.low <= weight <= cell.high for cell, weight in pairs]
chapter.figure(
    plot_weights(found.rewards[motives], ["keep", "match", "give"], truth.rewards()),
    "planted",
    caption=f"Of {len(covered)} planted weights (crosses), {sum(covered)} lie inside their 95% "
    f"intervals, from {planted_people:,} people. A dot is filled where its interval excludes zero.",
    alt="Estimated weights with intervals for three intentions, and crosses at the true values.",
    simulated=True,
)
chapter.say(f"""
    In this simulation the
    chances of staying were {listed(STAY)}, and come back as
    {listed(map(with_interval, np.diag(found.switching)))}. The likeliest path names the true
    intention in {np.mean(recovered.decode().path == planted["true_intention"]):.0%} of rounds.
""")

# %% [markdown]
# ## How many intentions, and against what?
#
# More intentions always fit the past better, so we score each model on groups that it has not seen,
# in three folds. The *log score* {cite:p}`gneiting2007` is the mean log-probability given to a
# decision, using earlier rounds only. Its unit is the nat: a gain of 0.01 makes each choice 1%
# likelier, on average. Higher is better, and a blind guess among five levels scores
# $\log(1/5) = -1.61$.
#
# Two rivals get the same features as the default, inertia included. With **one intention**
# everybody is alike. With **fixed types** people differ, but nobody ever switches: it is HIQL
# without switching. The plainest rival of all predicts a person's level from their **own last
# choice**.
#
# Other random starts move a score a little, which its interval does not show. So a gain from
# switching counts only if it is larger than that luck.

# %% tags=["remove-input"]
two_explain = Claim(
    "two_intentions",
    "Two competing intentions explain play",
    "Hausladen et al.",
    "no figure given",
    "Held-out gain of two tabular intentions over own last choice, in nats a decision",
    above=0,
    spec=".3f",
)
people_switch = Claim(
    "people_switch",
    "People switch between intentions",
    "Hausladen et al.",
    "no figure given",
    "Held-out gain of switching over fixed types with the same features, in nats a decision",
    above=NEGLIGIBLE,
    spec=".3f",
)

# %%
fit = chapter.cached(li.fit_intentions, panel, seed=seed, max_intentions=max_intentions)


def held_out(count: int, **options: object) -> np.ndarray:
    return chapter.cached(held_out_scores, panel, count, n_folds=3, **options, **quick)


k = max(fit.n_intentions, 2)
default, fixed, single = held_out(k), held_out(k, switching="none"), held_out(1)
last_choice = cross_validate(fit_last_choice, panel, n_folds=3, seed=seed)

# %% tags=["remove-input"]
_MOST_FEATURES = 4
# Shared features also favour the extremes, so the sign of this weight alone would mislead.
_OVERLAPPED = "all or nothing"
_STOPPED = {
    "converged": "The fit converged.",
    "iteration limit": "The fit stopped at its iteration limit, and has not converged.",
    "objective fell": "The fit stopped because its objective fell, and has not converged.",
}
_PROFILE_COLUMNS = {
    "share": "Decisions",
    "gives": "Mean given",
    "responds": "Response",
    "ending": "Ending",
    "repeats": "Repeats",
    "scatter": "Scatter",
}


def profile_table(fit: IntentionFit) -> pd.DataFrame:
    """The fit's profile, headed for the page."""
    return fit.profile.set_index("name").rename_axis("Intention").rename(columns=_PROFILE_COLUMNS)


def describe_gain(gain: Estimate) -> str:
    """A change in log score, as the rest of a sentence."""
    figure = f"{with_interval(gain, '.3f')} nats a decision"
    if round(gain.value, 3) == 0:
        return "changes the score by under 0.001 nats a decision"
    if np.isinf(gain.low):
        return f"changes the score by {figure}"
    if gain.low > 0:
        return f"gains {figure}"
    return f"does worse, at {figure}" if gain.high < 0 else f"makes no clear difference: {figure}"


def describe_likelier(gain: Estimate) -> str:
    """A change in log score as a change in probability, for readers who have not met nats."""
    if gain.low > NEGLIGIBLE:
        ratio = Estimate(*np.expm1([gain.value, gain.low, gain.high]))
        return f"makes the choices seen {with_interval(ratio, '.1%')} likelier"
    return "predicts worse" if gain.high < -NEGLIGIBLE else "makes no clear difference"


def describe_fit(fit: IntentionFit) -> str:
    """Why the fit stopped, and whether any intention or weight is idle."""
    names = [f"*{name}*" for name in fit.names]
    sentences = [_STOPPED[fit.stop_reason]]
    if fit.empty:
        sentences.append(f"Almost empty: {listed(names[k] for k in fit.empty)}.")
    sentences += [f"{names[j]} and {names[k]} act almost alike." for j, k in fit.duplicates]
    if fit.duplicates:
        sentences.append("Such twins differ mainly in how long they last and what follows them.")
    if len(sentences) == 1 and fit.n_intentions > 1:
        sentences.append("No intention is empty, and none duplicates another.")
    if idle := fit.intervals.unidentified:
        sentences.append(f"These data cannot identify {listed(f'*{name}*' for name in idle)}.")
    return " ".join(sentences)


def describe_intention(fit: IntentionFit, k: int) -> str:
    """The rule behind an intention's name, and the clear weights that sway its choices most."""
    weights = fit.intervals.rewards.loc[k]
    table = feature_table(list(weights.index), fit.decisions.view)
    sway = pd.Series(table.std(axis=1).mean(axis=1), weights.index) * fit.rewards.loc[k].abs()
    clear = [
        name
        for name in sway.sort_values(ascending=False).index
        if not FEATURES[name].shared
        and name != _OVERLAPPED
        and (weights[name].low > 0 or weights[name].high < 0)
    ][:_MOST_FEATURES]
    parts = [
        f"{verb} {listed(f'*{name}*' for name in names)}"
        for verb, sign in (("favour", 1), ("oppose", -1))
        if (names := [name for name in clear if sign * weights[name].value > 0])
    ]
    wants = (
        f"Its main weights {'; they '.join(parts)}." if parts else "No weight of its own is clear."
    )
    return f"**{fit.names[k]}** {WORDS[fit.names[k].split(' ', 1)[1]][0]}. {wants}"


def describe_cues(fit: IntentionFit) -> str:
    """Which events clearly make a switch to which intention more likely."""
    sentences = [
        f"The {'higher' if sign > 0 else 'lower'} {cue}, the likelier a switch to {listed(names)}."
        for cue, effects in fit.intervals.cue_weights.items()
        for sign in (1, -1)
        if (
            names := [
                f"*{fit.names[k]}*"
                for k, effect in enumerate(effects)
                if min(sign * effect.low, sign * effect.high) > 0
            ]
        )
    ]
    return (
        " ".join(sentences) or "What happened in the round before has no clear effect on switching."
    )


# %% tags=["remove-input"]
gain = partial(clustered_mean, units=panel["unit"])
forms = {
    "Fixed types": {"switching": "none"},
    "Published HIQL": {"form": "published"},
    "Published HIQL with inertia": {"form": "published with inertia"},
}
curves = pd.DataFrame(
    {"Default HIQL": fit.selection["held_out"]}
    | {
        name: {count: held_out(count, **options).mean() for count in fit.selection.index}
        for name, options in forms.items()
    }
)
chapter.figure(
    plot_scores(curves, {"Own last choice": last_choice.mean()}),
    "scores",
    caption=f"The best score on held-out groups is that of {curves.max().idxmax()} "
    f"({panel['participant'].nunique():,} people). “With inertia” adds one's own last level to the "
    "published state.",
    alt="Held-out log score against the number of intentions, for four models.",
)
choice = fit.selection.assign(bic=fit.selection["bic"] - fit.selection["bic"].min())
choice.columns = [
    "Held-out score",
    "Short of the best",
    "Standard error",
    "Chosen",
    "BIC over best",
]
chapter.table(
    choice.rename_axis("Intentions"),
    "selection",
    caption="We choose the smallest number whose shortfall is within one standard error, or "
    f"within {NEGLIGIBLE}, which is what other random starts can change.",
    formats=dict.fromkeys(choice.columns[:3], ".4f") | {"BIC over best": ",.0f"},
)
if panel["unit"].nunique() < 2:
    chapter.say("""
        Everybody here is linked to everybody else, so there is no second group to hold out. The
        folds hold out people instead, which flatters every model a little and gives no intervals.
    """)
ahead = curves.index[curves["Published HIQL"] > last_choice.mean()]
passes = f"needs {counted(ahead[0], 'intention')} to pass" if len(ahead) else "never passes"
over_single, over_fixed = gain(default - single), gain(default - fixed)
chapter.say(f"""
    Held-out scores choose $K = {fit.n_intentions}${
    ", the most that we try" if fit.n_intentions == max_intentions else ""
}, and the Bayesian
    information criterion (BIC) chooses {choice["BIC over best"].idxmin()}. The published form
    {passes} own last choice. Its best score is {number(curves["Published HIQL"].max(), ".3f")}, and
    the default's with {k} intentions is {number(default.mean(), ".3f")}.

    Three steps lead from own last choice to the default. Giving one intention the features
    {describe_gain(gain(single - last_choice))}. Letting people differ, as {k} fixed types,
    {describe_gain(gain(fixed - single))}. Letting them switch {describe_gain(over_fixed)}.
""")
tabular_gain = gain(held_out(2, form="published") - last_choice)
chapter.claim(two_explain, tabular_gain)
chapter.claim(people_switch, over_fixed)
chapter.record(
    n_intentions=fit.n_intentions,
    held_out=default.mean(),
    held_out_fixed_types=fixed.mean(),
    held_out_one_intention=single.mean(),
    held_out_last_choice=last_choice.mean(),
)

# %% [markdown] tags=["not-own-data"]
# ## How much is left to explain?
#
# Nobody can predict a coin toss, so a log score needs a ceiling. Ours is the better of two black
# boxes that read each person's whole history: gradient-boosted trees and a recurrent network (GRU).
# *Completeness* {cite:p}`fudenberg2022` is the share of the way from own last choice to that
# ceiling.
#
# The features were designed by looking at held-out scores, which flatters those scores a little.
# A fixed fifth of the units played no part in that work. Here every model, with its number of
# intentions, is fitted to the other four fifths, and then scored on that fifth.

# %% tags=["remove-input", "not-own-data"]
reserved = reserved_units(panel)
design, test = panel[~reserved], panel[reserved]
if min(design["unit"].nunique(), test["unit"].nunique()) < 2:
    chapter.say("There are too few units to set a fifth aside.")
else:
    frozen = chapter.cached(li.fit_intentions, design, seed=seed, max_intentions=max_intentions)
    refit, count = partial(chapter.cached, li.fit_intentions, design), frozen.n_intentions
    boxes = {"Gradient boosting": fit_boosting, "GRU": fit_recurrent}
    entrants = {
        "Own last choice": fit_last_choice(design),
        "Published HIQL, 2 intentions": refit(2, form="published", seed=seed),
        "One intention": refit(1, **quick),
        "Fixed types": refit(max(count, 2), switching="none", **quick),
        "Default HIQL": frozen,
    } | {name: chapter.cached(box, design, seed=seed) for name, box in boxes.items()}
    final = Forecasts(test, {name: entrant.predict(test) for name, entrant in entrants.items()})
    shares = {name: final.completeness(name) for name in entrants}
    chapter.table(
        pd.DataFrame({"Log score": final.scores.mean(), "Completeness": shares}).rename_axis(
            "Model"
        ),
        "completeness",
        caption=f"The reserved fifth: {len(test):,} decisions in {test['unit'].nunique()} units.",
        formats={"Log score": ".3f"},
    )
    ours = shares["Default HIQL"]
    if np.isnan(ours.value):
        chapter.say("Neither black box beats own last choice here, so there is no ceiling.")
    else:
        behind = final.gain(final.best_black_box, "Default HIQL")
        switch = final.gain("Default HIQL", "Fixed types")
        chapter.say(f"""
            With {counted(count, "intention")} and {frozen.n_parameters} parameters, the default has
            a completeness of {with_interval(ours)}. Against fixed types it
            {describe_gain(switch)}. The better black box in turn {describe_gain(behind)}. The
            black boxes are also shown things that HIQL is not, such as the size of the group and
            the most that any one member gave.
        """)
        chapter.record(completeness=ours.value, completeness_low=ours.low)

# %% [markdown]
# ## What each intention wants
#
# Intentions are numbered by how much they give, and named by a fixed rule from what they do.

# %% tags=["remove-input"]
intervals = fit.intervals
chapter.table(
    profile_table(fit),
    "profile",
    caption="What each intention does. The response is the change in giving for each unit of the "
    "others' last mean, and the ending is the change when one round is left and not ten. Repeats "
    "are choices of one's last level, and scatter is the typical miss of the expected gift.",
    formats={"Decisions": ".0%", "Repeats": ".0%"},
)
chapter.say(describe_fit(fit))
chapter.figure(
    plot_weights(intervals.rewards[motives], fit.names),
    "weights",
    caption="What each intention wants: positive weights attract and negative ones repel. Bars are "
    "95% intervals, clustered by unit, and a dot is filled where its interval excludes zero.",
    alt="Reward weights with intervals, a panel for each intention.",
)
chapter.say("\n".join(f"- {describe_intention(fit, each)}" for each in range(fit.n_intentions)))

# %% [markdown]
# Features overlap. The weight on *all or nothing*, for one, comes on top of several shared features
# for the extremes, so read only its differences between intentions. It helps to see the behaviour
# that the weights add up to.

# %% tags=["remove-input"]
chapter.figure(
    plot_responses(fit),
    "responses",
    caption="What each intention gives with ten rounds left, after five rounds at one share. Lines "
    "far apart mean that one's own past decides; a steep line, that the others do.",
    alt="Expected contribution against the others' last mean, a panel for each intention.",
)
spread = np.ptp(fit.profile["gives"])
if fit.n_intentions > 1 and spread < 0.3:
    chapter.say(f"""
        The intentions' mean gifts lie within {spread:.2f} of one another. They are not a wish to
        keep and a wish to give: once inertia is in the model, how much someone gives is carried by
        their own past, and an intention is a *way of deciding*. A steady free rider and a steady
        cooperator can hold the same one.
    """)
chapter.table(
    intervals.rewards.drop(columns=motives)
    .iloc[0]
    .rename("Weight")
    .rename_axis("Feature")
    .to_frame(),
    "shared",
    caption="The weights that all intentions share.",
)

# %% [markdown]
# ## Who holds which, and when


# %% tags=["remove-input"]
def spells(panel: pd.DataFrame, decoding: Decoding) -> pd.DataFrame:
    """A row for each unbroken run of one intention on the likeliest path.

    `rounds` is its dwell time. It `ended` if a switch closed it, and not the game's end or a gap.
    """
    rows = panel[["participant", "round"]].assign(intention=decoding.path)
    rows = rows.sort_values(["participant", "round"], ignore_index=True)
    follows = rows["participant"].eq(rows["participant"].shift()) & rows["round"].diff().eq(1)
    switched = follows & rows["intention"].diff().ne(0)
    runs = rows.assign(ended=switched.shift(-1, fill_value=False)).groupby(
        (switched | ~follows).cumsum().to_numpy()
    )
    return runs.agg(
        participant=("participant", "first"),
        intention=("intention", "first"),
        first_round=("round", "first"),
        rounds=("round", "size"),
        ended=("ended", "last"),
    ).reset_index(drop=True)


# %% tags=["remove-input"]
if fit.n_intentions > 1:
    names = dict(enumerate(fit.names))
    chapter.table(
        intervals.switching.rename(index=names, columns=names).rename_axis("From"),
        "switching",
        caption="The chance of holding each intention in the next round, averaged over the panel.",
        formats=".0%",
    )
    runs = spells(panel, fit.decode()).groupby("intention")
    dwell = listed(
        f"{rounds:.1f} for *{names[each]}*" for each, rounds in runs["rounds"].mean().items()
    )
    chapter.say(f"""
        On the likeliest paths the mean spell, in rounds, is {dwell}. The end of the game or a gap
        cuts {1 - runs.obj["ended"].mean():.0%} of spells short. {describe_cues(fit)}

        The types of Part I were found from the shape of each person's play, with no model of
        motives. Here is the mix of intentions within each as the game goes on. Read the first
        round with care: nobody has a past yet, so it is judged by the opening gift and by what
        the person does next.
    """)
else:
    chapter.say("With one intention, everybody holds it throughout.")

# %% tags=["remove-input"]
if fit.n_intentions > 1:
    typology = chapter.cached(li.cluster_players, panel, seed=seed)
    views = {"types": ("the types that Part I chooses", typology)}
    if typology.k < 6 and (six := chapter.cached(authors_clusters, panel, seed=seed)):
        views["six"] = ("the six clusters of the authors' recipe", six)
    people, rows = describe_people(panel, fit, threshold), {}
    for key, (words, clusters) in views.items():
        kinds = clusters.types.astype(pd.CategoricalDtype(clusters.names))
        chapter.figure(
            plot_intention_paths(panel, fit.posterior, fit.names, kinds),
            f"paths-{key}",
            caption=f"Each intention's probability through the game, in {words}. "
            + (describe_drift(panel, fit.posterior, fit.names) if key == "types" else ""),
            alt="Stacked areas of the intentions from the first round to the last, for each type.",
        )
    for name, members in people.groupby(kinds, observed=True):
        rows[name] = {
            "Commonest": names[members["main"].mode()[0]],
            "Switches": switch_rate(members),
            "Down": getattr(switch_rate(members, "down"), "value", None),
            "Up": getattr(switch_rate(members, "up"), "value", None),
            "Adopt a second": members["rival_adopted"].mean(),
            "Entropy": members["entropy"].mean(),
        }
    chapter.table(
        pd.DataFrame(rows).T.rename_axis("Type"),
        "by-type",
        caption=f"How {words} move between intentions. "
        "Switches are per transition; down is to one that gives less. An intention "
        f"is adopted above probability {threshold:g}. Entropy is the doubt about a round's "
        f"intention, from 0 to {np.log2(fit.n_intentions):.1f} bits.",
        formats=dict.fromkeys(["Switches", "Down", "Up"], ".1%") | {"Adopt a second": ".0%"},
    )

# %% [markdown] tags=["not-own-data"]
# ## What earns its place
#
# We change one thing at a time, on the same folds. A *precision* multiplies all of one person's
# rewards, so that a confused person can follow the same wishes as others, only less exactly.

# %% tags=["remove-input", "not-own-data"]
# What a person's rewards are multiplied by. At 0 every feasible level is equally likely.
PRECISIONS = (0.0, 0.5, 1.0, 1.5)


@dataclass(frozen=True)
class PrecisionFit:
    """Fitted intentions, and the `shares` of people who follow them with each of `PRECISIONS`."""

    model: LinearModel
    shares: Floats

    def predict(self, panel: pd.DataFrame) -> Floats:
        """One-step-ahead probabilities, learning each person's precision from their past."""
        decisions = Decisions.of(ensure_panel(panel), self.model.grid)
        predicted, scores = _at_each_precision(self.model, decisions)
        earlier = decisions.history.sum_before(scores)
        beliefs = softmax(earlier + np.log(self.shares), axis=1)
        return decisions.history.as_given(np.einsum("nb,bna->na", beliefs, predicted))


def fit_precision(panel: pd.DataFrame, n_intentions: int, **options: Any) -> PrecisionFit:
    """Fit intentions and then, holding their weights fixed, the mix of precisions."""
    fit = fit_intentions(panel, n_intentions, **options)
    if not isinstance(fit.model, LinearModel):
        raise ValueError("A precision needs the default form, 'features'.")
    scores = _at_each_precision(fit.model, fit.decisions)[1]
    by_person = np.add.reduceat(scores, fit.decisions.bounds[:-1])

    def step(shares: Floats) -> tuple[float, Floats]:
        joint = by_person + np.log(shares)
        counts = softmax(joint, axis=1).sum(axis=0) + 0.5
        return logsumexp(joint, axis=1).sum() + 0.5 * np.log(shares).sum(), counts / counts.sum()

    even = np.full(len(PRECISIONS), 1 / len(PRECISIONS))
    return PrecisionFit(fit.model, run_em(step, [even], tolerance=1e-4).parameters)


def _at_each_precision(model: LinearModel, decisions: Decisions) -> tuple[Floats, Floats]:
    """Predictions (precisions x decisions x levels) and log scores (decisions x precisions)."""
    models = [replace(model, weights=precision * model.weights) for precision in PRECISIONS]
    predicted = np.array(
        [predict_levels(each, decisions)[decisions.history.order] for each in models]
    )
    return predicted, np.log(predicted[:, np.arange(len(decisions)), decisions.actions].T)


# %% tags=["remove-input", "not-own-data"]
LONG_MEMORY = (
    "leaving one's average",
    "leaving one's margin",
    "habit",
    "habit of extremes",
    "round numbers",
)
with_precision = partial(fit_precision, n_intentions=k, **quick)
variants = {
    "No memory beyond the last round": held_out(
        k, features=tuple(name for name in FEATURES if name not in LONG_MEMORY)
    ),
    "Switching that ignores what just happened": held_out(k, switching="constant"),
    "No planning (discount 0)": held_out(k, discount=0.0),
    "Far sight (discount 0.9)": held_out(k, discount=0.9),
    "A precision for each person": chapter.cached(
        cross_validate, with_precision, panel, n_folds=3, seed=seed
    ),
}
changes = {name: gain(scores - default) for name, scores in variants.items()}
chapter.table(
    pd.DataFrame({"Change in held-out score": changes}).rename_axis("Variant"),
    "variants",
    caption=f"Each variant against the default, with {k} intentions and a discount of {DISCOUNT}. "
    "The intervals leave out the luck of the random starts.",
    formats=".4f",
)
material = {name: change for name, change in changes.items() if abs(change.value) > NEGLIGIBLE}
worse = [f"*{name.lower()}*" for name, change in material.items() if change.high < 0]
better = [f"*{name.lower()}*" for name, change in material.items() if change.low > 0]
plans = "*no planning (discount 0)*" in worse
precisions = chapter.cached(fit_precision, panel, k, **quick).shares
chapter.say(f"""
    We count a change if its interval excludes zero and it exceeds {NEGLIGIBLE}. By that test,
    {listed(worse, "no variant")} {"do" if len(worse) > 1 else "does"} worse than the default, and
    {listed(better, "no variant")} {"do" if len(better) > 1 else "does"} better.
    {"Planning helps" if plans else "There is no clear sign that people plan ahead"},
    once the rewards allow for the approaching end. With the weights held fixed, the precisions
    {listed(f"{value:g}" for value in PRECISIONS)} go to
    {listed(f"{share:.0%}" for share in precisions)} of people; a precision of 0 is pure confusion.
""")

# %% [markdown] tags=["not-own-data"]
# The five levels are our choice too. Scores on different grids cannot be compared, but the steps
# between models can.

# %% tags=["remove-input", "not-own-data"]
grids = {
    "The five levels": FIVE_LEVELS,
    "Nothing, some, all": bins_with_extremes(3),
    "Five equal bins": equal_bins(5),
    "Seven levels": bins_with_extremes(7),
}
steps = {}
for name, grid in grids.items():
    on = {} if grid == FIVE_LEVELS else {"grid": grid}
    naive = cross_validate(
        partial(fit_last_choice, grid=grid), panel, n_folds=3, seed=seed, grid=grid
    )
    full = held_out(k, **on)
    steps[name] = {
        "Two tabular over own last choice": gain(held_out(2, form="published", **on) - naive),
        "Default over one intention": gain(full - held_out(1, **on)),
        "Default over fixed types": gain(full - held_out(k, switching="none", **on)),
    }
steps = pd.DataFrame(steps).T
chapter.table(
    steps.rename_axis("Grid"), "grids", caption="Held-out gains on four grids.", formats=".3f"
)
signs = steps.map(lambda step: int(step.low > 0) - int(step.high < 0))
fragile = [f"*{column.lower()}*" for column in signs if signs[column].nunique() > 1]
chapter.say(
    f"The grid changes our verdict on {listed(fragile)}: the interval lies on one side of zero on "
    "some grids and not on others."
    if fragile
    else "Each of the three gains gets the same verdict on every grid."
)

# %% [markdown] tags=["not-own-data"]
# ## Where it breaks
#
# **Inertia can pass for intentions.** These people want nothing at all. Each repeats their last
# level 70% of the time, and otherwise picks one at random.

# %% tags=["not-own-data"]
sticky = NaiveFit(np.vstack([0.7 * np.eye(5) + 0.06, np.full(5, 0.2)]), FIVE_LEVELS)
drifters = play(sticky, planted_people // 4, seed=seed)
fooled, warned = (
    chapter.cached(li.fit_intentions, drifters, max_intentions=max_intentions, form=form, **quick)
    for form in ("published", "features")
)

# %% tags=["remove-input", "not-own-data"]
chapter.say(f"""
    In this simulation the published form finds {counted(fooled.n_intentions, "intention")}, and the
    default finds {warned.n_intentions}. A hidden state stands in for whatever the visible state
    leaves out.
""")

# %% [markdown] tags=["not-own-data"]
# **Intentions can pass for inertia.** These people really do switch between keeping and giving, in
# one round out of ten, and they act on it without any noise.

# %% tags=["not-own-data"]
flippers = [PlayerType("a", "keep", "give", flip=0.1), PlayerType("b", "give", "keep", flip=0.1)]
exact = li.simulate_panel(planted_people // 4, seed, types=flippers, lengths=[10], noise=0)
unseen = held_out_scores(exact, 2, n_folds=3, **quick) - held_out_scores(exact, 1, n_folds=3)

# %% tags=["remove-input", "not-own-data"]
chapter.say(f"""
    In this simulation a second intention {describe_gain(clustered_mean(unseen, exact["unit"]))}.
    When the last choice reveals the intention, "I changed my mind" and "I usually repeat myself"
    are the same model. Finding one intention does not show that everybody wants the same.
""")

# %% [markdown]
# ## Key ideas
#
# - An intention is a reward function. HIQL lets a person hold different ones in different rounds.
# - Named features make rewards readable, but only combinations that change a choice are identified.
# - A story about motives must beat one intention and fixed types with the same features, on groups
#   that it has not seen.
# - What the visible state omits, the hidden one absorbs. Change the features, and the intentions
#   change their meaning.
#
# ## Exercises
#
# **1.** Check that the discount changes the rewards of the published form, and not its score.

# %% tags=["solution"]
myopic = chapter.cached(li.fit_intentions, panel, 2, form="published", discount=0, seed=seed)
chapter.say(f"""
    The scores are {number(myopic.score(panel), ".4f")} and {number(published.score(panel), ".4f")},
    and the rewards differ by up to {(myopic.rewards - published.rewards).abs().max(axis=None):.2f}.
""")

# %% [markdown]
# **2.** Take inertia away from the default: keep only the features that make no use of one's own
# past, and fit three intentions. What do they become?

# %% tags=["solution"]
forgetful = ("giving", "giving more than the others", "distance from the others", "all or nothing")
plainer = chapter.cached(
    li.fit_intentions, panel, 3, features=forgetful, switching="constant", **quick
)
gifts = listed(f"{gift:.2f}" for gift in plainer.profile["gives"])
chapter.say(f"They are named {listed(f'*{name}*' for name in plainer.names)}, and give {gifts}.")

# %% tags=["remove-cell"]
n_units = panel["unit"].nunique()
kinds = Counter(name.partition(" ")[2] for name in fit.names)
words = listed(f"*{word}*" + f" (in {n} forms)" * (n > 1) for word, n in kinds.items())
beats = "better than" if tabular_gain.low > 0 else "no better than"
chapter.finish(
    f"HIQL as published, with two intentions, predicts new groups {beats} each person's last "
    f"choice does. With rewards on named features, play supports "
    f"{counted(fit.n_intentions, 'intention')}: {words}. Letting people switch, in place of "
    f"keeping one intention throughout, {describe_likelier(over_fixed)}."
    if n_units >= ENOUGH_UNITS
    else f"With only {counted(n_units, 'independent unit')}, we cannot tell how many intentions "
    "there are."
)
