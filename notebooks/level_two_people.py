# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Back to people: selfish, or just pessimistic?
#
# Someone gives nothing, round after round. They may be a free rider. Or they may be a conditional
# cooperator who expects free riders. The first would never give, and the second would give in
# better company. Can contributions alone tell them apart?
#
# This is the previous chapter's question, asked of people, and this time we can check the answer.
# {cite:t}`fischbacher2010` and {cite:t}`gaechter2017` asked their participants in every round what
# they expected the others to give. They also had each fill in a *strategy table*: what they would
# give for each mean contribution of the others. We hide the beliefs and the tables, and fit two
# models, or *accounts*, to the contributions. Then we compare what each account infers with what
# people said.

# %% tags=["parameters"]
studies = None  # the folder of public studies; None is data/raw
believer_groups = 40  # groups of four in each simulated population
believer_rounds = 10  # rounds in each simulated game
belief_splits = 5  # splits of the units into halves, behind the claim on beliefs
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize

from latent_intentions.baselines.censored import Menu, normal_mass
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import type_colour
from latent_intentions.games.equilibrium import Equilibrium, solve_game
from latent_intentions.games.game import DynamicGame, Parameter, define_game
from latent_intentions.panel.history import history_of
from latent_intentions.panel.schema import complete_panel, ensure_panel
from latent_intentions.panel.studies import fischbacher, gaechter
from latent_intentions.panel.studies.catalogue import (
    STUDIES,
    load_strategy_tables,
    load_studies,
    study_name,
)
from latent_intentions.panel.studies.study import TABLE_COLUMNS
from latent_intentions.report import paths
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.bootstrap import interval_from_draws, resample_weights
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.cross_validation import map_folds
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import Fold, split_units
from latent_intentions.stats.scores import log_scores

chapter = Chapter("level_two_people", output)

# %% tags=["remove-input"]
# Perfect matchers would be content with any common contribution: no equilibrium would stand out.
STEEPEST = 0.95
TABLE_SHARES = np.linspace(0, 1, len(TABLE_COLUMNS))


@cache
def public_goods_game(n_players: int) -> DynamicGame:
    """One round. Each player wants to give a + b m, within 0 and 1, when the others' mean is m.

    The parameters are each player's generosity a and slope b, in turn.
    """

    def costs(_: NDArray, own: NDArray, theta: NDArray) -> NDArray:
        others = (own.sum() - own) / (n_players - 1)
        return (own - theta[::2] - theta[1::2] * others) ** 2 / 2

    ranges = {"generosity": (-1.0, 2.0), "slope": (0.0, STEEPEST)}
    return define_game(
        lambda x, u: x,
        costs,
        lambda x, own, theta: [*own, *(1 - own)],
        n_states=0,
        controls=[1] * n_players,
        parameters=[
            Parameter(f"{name} of player {player + 1}", player, *limits)
            for player in range(n_players)
            for name, limits in ranges.items()
        ],
        horizon=1,
    )


def reply_tables(preferences: pd.DataFrame) -> pd.DataFrame:
    """The strategy table that each row's `generosity` and `slope` imply."""
    generosity, slope = preferences[["generosity", "slope"]].to_numpy().T[..., None]
    replies = np.clip(generosity + slope * TABLE_SHARES, 0, 1)
    return pd.DataFrame(replies, preferences.index, TABLE_COLUMNS)


def apparent_generosity(others: ArrayLike, own: ArrayLike, imagined_slope: float) -> NDArray:
    """The generosity that would explain what the others gave, if they have the imagined slope."""
    return np.asarray(others) - imagined_slope * np.asarray(own)


# %% tags=["remove-input"]
GROUP_SIZE, ENDOWMENT = 4, 20
TYPE_SHARES = {"free rider": 0.25, "conditional cooperator": 0.6, "cooperator": 0.15}
MEAN_PREFERENCES = np.array([[-0.1, 0.0], [0.0, 0.85], [0.6, 0.1]])  # generosity and slope
NOISE, LEARNING_RATE, IMAGINED_SLOPE = 0.08, 0.3, 0.2


def simulate_believers(
    groups: int = 40, level: int = 2, *, rounds: int = 10, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A simulated panel of partners with stated beliefs, and their true strategy tables.

    At level 1 everyone knows their group's preferences. At level 2 each starts from a guess at the
    others' generosity, and moves it part of the way to what each round suggests.
    """
    rng, size = np.random.default_rng(seed), groups * GROUP_SIZE
    kind = rng.choice(len(TYPE_SHARES), size, p=list(TYPE_SHARES.values()))
    preferences = rng.normal(MEAN_PREFERENCES[kind], 0.05).clip([-1, 0], [2, STEEPEST])
    guess = rng.uniform(0, 0.8, size)

    def others_mean(shares: NDArray) -> NDArray:
        by_group = shares.reshape(groups, GROUP_SIZE)
        return ((by_group.sum(axis=1, keepdims=True) - by_group) / (GROUP_SIZE - 1)).ravel()

    def tokens(shares: NDArray) -> NDArray:
        return np.rint(ENDOWMENT * rng.normal(shares, NOISE).clip(0, 1))

    ids = pd.Index([f"person {n:04}" for n in range(size)], name="participant")
    known = solve_game(public_goods_game(GROUP_SIZE), [], preferences.reshape(groups, -1))
    belief, parts = others_mean(known.controls), []
    for n in range(1, rounds + 1):
        if level == 2:
            imagined = np.column_stack([preferences, guess, np.full(size, IMAGINED_SLOPE)])
            belief = solve_game(public_goods_game(2), [], imagined).controls[:, 0, 1]
        given = tokens(preferences[:, 0] + preferences[:, 1] * belief)
        shares = given / ENDOWMENT
        seen = apparent_generosity(others_mean(shares), shares, IMAGINED_SLOPE)
        guess += LEARNING_RATE * (seen - guess)
        columns = {"contribution": given, "belief": tokens(belief) / ENDOWMENT}
        parts.append(
            pd.DataFrame(columns, ids).assign(round=n, group=np.arange(size) // GROUP_SIZE)
        )
    panel = pd.concat(parts).reset_index().assign(study="simulated", endowment=ENDOWMENT)
    tables = reply_tables(pd.DataFrame(preferences, ids, ["generosity", "slope"]))
    return complete_panel(panel), tables.assign(authors_type=np.array(list(TYPE_SHARES))[kind])


# %% tags=["remove-input"]
planted = {
    level: simulate_believers(believer_groups, level, rounds=believer_rounds, seed=seed)
    for level in (1, 2)
}
folder = paths.STUDIES if studies is None else Path(studies).expanduser()
present = [study.id for study in (fischbacher.STUDY, gaechter.STUDY) if study.is_in(folder)]
if present:
    panel, tables = load_studies(folder), load_strategy_tables(folder)
    panel = panel[panel["study"].isin(present)].reset_index(drop=True)
    tables = tables[tables.index.isin(panel["participant"])]
    chapter.announce(
        "studies",
        f"{panel['person'].nunique():,} people and {len(panel):,} decisions, in "
        f"{panel['unit'].nunique()} independent units, from {listed(map(study_name, present))}.",
    )
else:
    panel, tables = planted[2]
    chapter.announce(
        "simulated",
        "The two studies with stated beliefs are absent, so simulated level-2 people stand in "
        "for them, and say nothing about real behaviour. Run `make data` and build again.",
    )

# %% tags=["remove-input"]
CONTEST = "beats", "trails", "cannot clearly beat"


def by_sign(gain: Estimate, better: str, worse: str, unclear: str) -> str:
    if gain.low > 0:
        return better
    return worse if gain.high < 0 else unclear


def show(table: pd.DataFrame, name: str, headings: list[str], caption: str) -> None:
    labelled = table.rename_axis(headings[0]).set_axis(headings[1:], axis=1)
    chapter.table(labelled, name, caption=caption, formats=".3f")


# %% [markdown]
# ## Two accounts
#
# Suppose that person $i$ expects the others to give a mean share $m$, and then gives the share
# $c_i = g_i + b_i m$, kept between nothing and everything. The *generosity* $g_i$ is what they wish
# to give when they expect nothing, and can be negative for someone who needs much encouragement.
# The *slope* $b_i$ is their wish to match the others. This rule is the best reply in a game with
# the cost $\tfrac12 (c_i - g_i - b_i m)^2$, so the previous chapter's solver applies.

# %% tags=["remove-input"]
figure, axes = plt.subplots(figsize=(theme.WIDTH, 2.8))
for kind, slope in {"conditional cooperator": STEEPEST, "free rider": 0}.items():
    axes.plot([0, 1], [0, slope], color=type_colour(kind), label=kind.capitalize())
axes.axvspan(0, 0.1, color=theme.GREY, alpha=0.2, linewidth=0, label="Expects free riders")
axes.set(xlabel="Share that the others are expected to give", xlim=(-0.01, 1))
axes.legend(loc="upper left", bbox_to_anchor=(0.1, 1))
theme.share_axis(axes, "Own share")
chapter.figure(
    figure,
    "twins",
    caption="Two different people, who act alike for as long as they expect little.",
    alt="A rising line and a flat line that meet at zero.",
    simulated=False,
)

# %% [markdown]
# The two accounts differ in where the expectation $m$ comes from.
#
# - At **level 1** everybody knows their group's true preferences, and expects its equilibrium.
# - At **level 2** each person imagines a game against "the rest", treated as one player, and
#   expects the equilibrium of that game. Everybody imagines the rest to have the same slope, but
#   each makes their own guess at its generosity. After each round they move the guess part of the
#   way towards the generosity that would explain what they saw.
#
# A few noisy rounds cannot fix a person's parameters. So our estimate for each person starts from a
# prior that is common to the population, and each contribution updates it. The update is that of a
# *Kalman filter*: it moves the estimate in proportion to the surprise, in the direction that the
# equilibrium's derivative gives. In both accounts generosity may drift, so level 1 too can describe
# a decline.
#
# The prior and the other common settings are fitted on half of the independent units and used on
# the other half, and then the halves swap. The belief inferred for a round uses earlier rounds
# only.

# %% tags=["remove-input"]
# Deriving a game's conditions takes time that grows with the cube of its players.
MAX_GROUP_SIZE = 12
# Population settings: (first try, least, most). Level 1 has the first six.
SETTINGS = {
    "mean generosity": (0.1, -1, 1),
    "mean slope": (0.5, 0, STEEPEST),
    "spread of generosity": (0.3, 0.01, 2),
    "spread of slope": (0.2, 0.01, 1),
    "noise": (0.2, 0.02, 1),
    "drift of generosity": (0.05, 0.001, 1),
    "mean first guess": (0.4, 0, 1),
    "spread of first guess": (0.2, 0.01, 1),
    "drift of guess": (0.05, 0.001, 1),
    "learning rate": (0.5, 0, 1),
    "imagined slope": (0.2, 0, STEEPEST),
}
N_SETTINGS = {1: 6, 2: len(SETTINGS)}


# %% tags=["remove-input"]
def solve_round(n_players: int, parameters: NDArray) -> Equilibrium:
    found = solve_game(public_goods_game(n_players), [], parameters, gradients=True, guess=0.5)
    if not found.solved.all():
        raise RuntimeError(f"No equilibrium was found for {parameters[~found.solved][0]}.")
    return found


def truncated_normal(lower: NDArray, upper: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """A standard normal's mass in an interval, its mean there, and its loss of variance."""
    # A choice absurdly far from the forecast is treated as 30 deviations away, to keep some mass.
    move = np.maximum(lower - 30, 0) + np.minimum(upper + 30, 0)
    lower, upper = (lower - move).clip(-40, 40), (upper - move).clip(-40, 40)
    mass = normal_mass(lower, upper)
    below, above = np.exp(-(np.array([lower, upper]) ** 2) / 2) / (np.sqrt(2 * np.pi) * mass)
    mean = below - above
    return mass, mean, (mean**2 - lower * below + upper * above).clip(0, 1)


# %% tags=["remove-input"]
class Filtered(NamedTuple):
    """For each decision: the forecasts made before it, and the `preferences` estimated after it."""

    belief: NDArray
    mean: NDArray
    spread: NDArray
    log_likelihood: NDArray
    preferences: NDArray


class BeliefFilter:
    """An extended Kalman filter, linearised by the equilibrium's derivative.

    A person's state is their generosity, their slope, and their guess at the others' generosity.
    """

    def __init__(self, panel: pd.DataFrame, level: int) -> None:
        if level not in N_SETTINGS:
            raise ValueError(f"`level` is {level!r}; use 1 or 2.")
        panel = ensure_panel(panel)
        meeting = panel.groupby(["round", "study", "group"]).ngroup().to_numpy()
        sizes = np.unique(np.bincount(meeting))
        if len(sizes) > 1 or not 2 <= sizes[0] <= MAX_GROUP_SIZE:
            raise ValueError(
                f"These accounts need complete groups of one size, from 2 to {MAX_GROUP_SIZE}, "
                f"and the panel has groups of {sizes.tolist()}. Select rows of one size."
            )
        self.panel, self.level, self.size = panel, level, int(sizes[0])
        self.person = pd.factorize(panel["participant"])[0]
        self.own, self.others = panel[["share", "others_share"]].to_numpy().T
        self.menu = Menu.of(panel["choice_step"], panel["endowment"])
        self.ends = np.array(self.menu.interval(self.own))
        # Each round's rows, with group mates side by side.
        order = np.argsort(meeting, kind="stable")
        self.rounds = np.split(order, np.flatnonzero(np.diff(panel["round"].iloc[order])) + 1)

    def run(self, settings: Mapping[str, float]) -> Filtered:
        """Filter the panel under these values of the level's `SETTINGS`."""
        value = dict.fromkeys(SETTINGS, 0.0) | dict(settings)
        rate, imagined_slope = value["learning rate"], value["imagined slope"]
        parts = "generosity", "slope", "first guess"
        prior_covariance = np.diag([value[f"spread of {part}"] for part in parts]) ** 2
        drift = np.diag([value["drift of generosity"], 0, value["drift of guess"]]) ** 2
        kept = np.array([1, 1, 1 - rate])
        n_people, n_rows = self.person.max() + 1, len(self.person)
        means = np.tile([value[f"mean {part}"] for part in parts], (n_people, 1))
        covariances = np.tile(prior_covariance, (n_people, 1, 1))
        out = Filtered(*np.empty((4, n_rows)), preferences=np.empty((n_rows, 2)))
        for rows in self.rounds:
            who = self.person[rows]
            state, covariance = means[who], covariances[who]

            # Forecast the share that each person wishes to give.
            belief, belief_gradient = self.beliefs(state, imagined_slope)
            wish = state[:, 0] + state[:, 1] * belief
            gradient = state[:, 1:2] * belief_gradient
            gradient[:, 0] += 1
            gradient[:, 1] += belief
            cross_covariance = (covariance @ gradient[..., None])[..., 0]
            spread = np.sqrt((cross_covariance * gradient).sum(axis=1) + value["noise"] ** 2)
            out.belief[rows], out.mean[rows], out.spread[rows] = belief, wish, spread

            # Their choice says only that the wish lay in an interval.
            mass, shift, shrink = truncated_normal(*(self.ends[:, rows] - wish) / spread)
            gain = cross_covariance / spread[:, None]
            state += gain * shift[:, None]
            state[:, 1] = state[:, 1].clip(0, STEEPEST)
            covariance -= shrink[:, None, None] * gain[:, :, None] * gain[:, None, :]
            out.log_likelihood[rows], out.preferences[rows] = np.log(mass), state[:, :2]

            # They then learn from what the others gave.
            seen = apparent_generosity(self.others[rows], self.own[rows], imagined_slope)
            state[:, 2] += rate * (seen - state[:, 2])
            means[who], covariances[who] = state, covariance * np.outer(kept, kept) + drift
        return out

    def beliefs(self, state: NDArray, imagined_slope: float) -> tuple[NDArray, NDArray]:
        """The others' mean in each person's equilibrium, and its gradient in their own state."""
        if self.level == 2:
            found = solve_round(2, np.column_stack([state, np.full(len(state), imagined_slope)]))
            return found.controls[:, 0, 1], found.by_parameters[:, 0, 1, :3]
        n = self.size
        found = solve_round(n, state[:, :2].reshape(-1, 2 * n))
        average = (1 - np.eye(n)) / (n - 1)
        by_person = found.by_parameters.reshape(-1, n, n, 2)
        gradient = np.zeros_like(state)
        gradient[:, :2] = np.einsum("ij,gjik->gik", average, by_person).reshape(-1, 2)
        return (found.controls[:, 0] @ average).ravel(), gradient


# %% tags=["remove-input"]
class Inference(NamedTuple):
    """`decisions` follows the panel's rows; `people` has each one's `generosity` and `slope`.

    A decision's `belief` and `log_score` use only earlier rounds. Preferences are the mean of the
    estimates after each of the person's rounds.
    """

    decisions: pd.DataFrame
    people: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Account:
    """The population settings of one level, and whether their search converged."""

    level: int
    settings: pd.Series
    converged: bool

    def infer(self, panel: pd.DataFrame) -> Inference:
        """Read beliefs and preferences from the panel's contributions."""
        kalman = BeliefFilter(panel, self.level)
        rows = kalman.run(self.settings)
        probabilities = kalman.menu.normal_levels(rows.mean, rows.spread, FIVE_LEVELS)
        decisions = {"belief": rows.belief, "log_score": log_scores(probabilities, kalman.panel)}
        preferences = pd.DataFrame(rows.preferences, panel["participant"], ["generosity", "slope"])
        people = preferences.groupby("participant").mean()
        return Inference(pd.DataFrame(decisions, panel.index), people)


def fit_account(panel: pd.DataFrame, level: int = 2) -> Account:
    """Choose the settings that best foretell each contribution from the earlier rounds."""
    kalman = BeliefFilter(panel, level)
    names = list(SETTINGS)[: N_SETTINGS[level]]
    first, *limits = np.array([SETTINGS[name] for name in names]).T
    scale = 0.2  # the search's first step has length 1, which would span every range

    def loss(scaled: NDArray) -> float:
        return -kalman.run(dict(zip(names, scaled * scale, strict=True))).log_likelihood.mean()

    options = {"eps": 1e-3, "ftol": 1e-4, "maxiter": 40, "maxls": 6}
    bounds = np.transpose(limits) / scale
    found = minimize(loss, first / scale, method="L-BFGS-B", bounds=bounds, options=options)
    return Account(level, pd.Series(found.x * scale, names), bool(found.success))


def infer_held_out(
    panel: pd.DataFrame, level: int = 2, *, seed: int = 0
) -> tuple[Inference, list[Account]]:
    """Read each half of the units with the account fitted to the other; also returns those."""
    rows = ensure_panel(panel).reset_index(drop=True)

    def read_half(fold: Fold) -> tuple[Account, pd.DataFrame, pd.DataFrame]:
        account = fit_account(rows[fold.train], level)
        return account, *account.infer(rows[fold.test])

    halves = map_folds({level: read_half}, split_units(rows, 2, seed))[level]
    accounts, decisions, people = zip(*halves, strict=True)
    in_order = pd.concat(decisions).sort_index().set_axis(panel.index)
    return Inference(in_order, pd.concat(people).sort_index()), list(accounts)


# %% [markdown]
# ## A known truth
#
# We simulate one population of each kind, with free riders, conditional cooperators and
# cooperators. Their stated beliefs are their true ones plus noise. The baseline guess at a belief
# is *last round's mean*, what the others gave in the round before. An account's *gain* is how much
# nearer to the stated beliefs it comes than the baseline does, on average.

# %% tags=["remove-input"]
LAST_MEAN, SMOOTHED_MEAN = "Last round's mean", "Smoothed mean"


def belief_guesses(panel: pd.DataFrame, inferred: Mapping[str, Inference]) -> pd.DataFrame:
    """A column for each way to guess a belief. Rows with no round before them are NaN.

    The smoothed mean halves the weight of the others' mean with each round that passes.
    """
    history = history_of(panel)
    smoothed = history.mean_before(history.column("others_share"), fading=0.5)
    guesses = {LAST_MEAN: history.others, SMOOTHED_MEAN: smoothed}
    columns = {name: history.as_given(guess) for name, guess in guesses.items()}
    columns |= {name: found.decisions["belief"].to_numpy() for name, found in inferred.items()}
    table = pd.DataFrame(columns, panel.index)
    return table.where(table[LAST_MEAN].notna(), axis=0)


def belief_errors(panel: pd.DataFrame, inferred: Mapping[str, Inference]) -> pd.DataFrame:
    """How far each guess is from each stated belief, in shares."""
    return belief_guesses(panel, inferred).sub(panel["belief"], axis=0).abs()


def error_table(errors: pd.DataFrame, units: pd.Series, baseline: str) -> pd.DataFrame:
    """Each column's mean `error`, and its paired `gain` on the baseline, with unit intervals."""
    return pd.DataFrame(
        {
            "error": {name: clustered_mean(errors[name], units) for name in errors},
            "gain": {
                name: clustered_mean(errors[baseline] - errors[name], units) for name in errors
            },
        }
    )


# %%
def read(panel: pd.DataFrame) -> dict:
    contributions = panel.drop(columns="belief")
    return {
        f"Level {level}": chapter.cached(infer_held_out, contributions, level, seed=seed)
        for level in (1, 2)
    }


rehearsal = {level: read(rows) for level, (rows, _) in planted.items()}

# %% tags=["remove-input"]
gains = {}
for level, (rows, _) in planted.items():
    errors = belief_errors(rows, {name: fit[0] for name, fit in rehearsal[level].items()})
    scored = error_table(errors, rows["unit"], LAST_MEAN)
    gains[f"People at level {level}"] = scored["gain"]
gains = pd.DataFrame(gains).loc[["Level 1", "Level 2"]]
chapter.table(
    gains.rename_axis("Account"),
    "planted",
    caption="Each account's gain on last round's mean, in shares of the endowment, with 95% "
    f"intervals. Each population has {4 * believer_groups:,} people.",
    formats=".3f",
    simulated=True,
)
winners = gains.map(lambda gain: gain.value).idxmax()
chapter.say(f"""
    The account that comes nearest is {winners.iloc[0].lower()} for people at level 1, and
    {winners.iloc[1].lower()} for people at level 2. The gains are limited by the noise in the
    statements themselves.
""")

# %% [markdown]
# ## What people expect
#
# Level-2 inference was proposed on simulated games, so the two claims tested on this page are our
# own conjectures. Besides last round's mean, we try a second guess that needs no model. The
# *smoothed mean* averages what the others gave in all earlier rounds, and halves a round's weight
# with each round that passes.

# %% tags=["remove-input"]
reads_beliefs = Claim(
    key="level_two_reads_beliefs",
    statement="A level-2 account guesses people's beliefs better than last round's mean does",
    source="our conjecture, after Khan, Li and Fridovich-Keil",
    theirs="not tested on people",
    measure="How much nearer to stated beliefs it comes than last round's mean, in shares",
    above=0,
    spec=".3f",
)
finds_pessimists = Claim(
    key="level_two_finds_pessimists",
    statement="A level-2 account tells discouraged conditional cooperators from free riders "
    "better than their mean contribution does",
    source="our conjecture, after Khan, Li and Fridovich-Keil",
    theirs="not tested on people",
    measure="Its gain on the mean contribution in the chance of ranking such a pair of low givers",
    above=0,
    spec=".3f",
)

# %%
fits = read(panel)
inferred = {name: inference for name, (inference, _) in fits.items()}
distances = belief_errors(panel, inferred)
beliefs = error_table(distances, panel["unit"], LAST_MEAN)

# %% tags=["remove-input"]
scores = {name: inference.decisions["log_score"] for name, inference in inferred.items()}
score_gain = clustered_mean(scores["Level 2"] - scores["Level 1"], panel["unit"])
rates = [account.settings["learning rate"] for account in fits["Level 2"][1]]
stalled = sum(not account.converged for _, accounts in fits.values() for account in accounts)
caveat = f"{stalled} of the 4 searches stopped before converging." if stalled else ""
chapter.say(f"""
    First, how well do the accounts predict the contributions themselves? The held-out log score,
    one step ahead, is {number(scores["Level 1"].mean(), ".3f")} nats a decision at level 1 and
    {number(scores["Level 2"].mean(), ".3f")} at level 2. The difference is
    {with_interval(score_gain, ".3f")}, which
    {by_sign(score_gain, "favours level 2", "favours level 1", "favours neither clearly")}. As
    fitted on the two halves, level 2's people move their guess
    {listed(f"{rate:.0%}" for rate in rates)} of the way each round. {caveat}
""")

# %% tags=["remove-input"]
LEVEL_COLOURS = {"Level 1": theme.ORANGE, "Level 2": theme.BLUE}
STATED = {"color": theme.INK, "linestyle": "--", "label": "Stated"}

guesses, each = belief_guesses(panel, inferred), panel.groupby("study")
figure, grid = plt.subplots(1, len(each), figsize=(theme.WIDTH, 2.9), sharey=True, squeeze=False)
for axes, (study, rows) in zip(grid.flat, each, strict=True):
    means = guesses.loc[rows.index].groupby(rows["round"]).mean()
    for name, colour in ({LAST_MEAN: theme.GREY} | LEVEL_COLOURS).items():
        axes.plot(means[name], color=colour, label=name)
    axes.plot(rows.groupby("round")["belief"].mean(), **STATED)
    people = f"{rows['participant'].nunique():,} people"
    axes.set_title(f"{study_name(study)}, {people}" if study in STUDIES else people)
    theme.round_axis(axes).set_xlim(left=0.5)
grid[0, 0].set(ylim=(0, None), ylabel="Belief about the others' share")
grid[0, -1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
chapter.figure(
    figure,
    "beliefs",
    caption="The nearer a line is to the dashed one, the better that guess follows the mean stated "
    "belief, which no account has seen. The table below scores the guesses person by person.",
    alt="Stated and inferred beliefs by round, in a chart for each study.",
)

# %% tags=["remove-input"]
show(
    beliefs,
    "beliefs",
    ["Guess", "Mean distance from the stated belief", "Gain on last round's mean"],
    "Guesses at each stated belief from round 2 on, in shares of the endowment, with 95% "
    "intervals. A positive gain beats last round's mean.",
)
by_split = [beliefs.loc["Level 2", "gain"]]
for other in range(seed + 1, seed + belief_splits):
    again, _ = chapter.cached(infer_held_out, panel.drop(columns="belief"), 2, seed=other)
    errors = belief_errors(panel, {"Level 2": again})
    by_split.append(clustered_mean(errors[LAST_MEAN] - errors["Level 2"], panel["unit"]))
values, lows, highs = np.transpose([(gain.value, gain.low, gain.high) for gain in by_split])
belief_gain = Estimate(values.mean(), lows.min(), highs.max())
chapter.say(f"""
    Those intervals leave out the luck of which units fall in which half, and the seed decides that.
    Over {len(by_split)} splits, level 2's gain is {listed(number(gain, ".3f") for gain in values)}.
    The claim is judged on a range that covers all their intervals.
""")
chapter.claim(reads_beliefs, belief_gain)
over_smoothing = clustered_mean(distances[SMOOTHED_MEAN] - distances["Level 2"], panel["unit"])
nearer = distances[LAST_MEAN] - distances["Level 2"]
by_study = listed(
    f"{with_interval(clustered_mean(nearer[rows.index], rows['unit']), '.3f')} in {study_name(key)}"
    for key, rows in panel.groupby("study")
)
each_study = f"Level 2's gain is {by_study}." if panel["study"].nunique() > 1 else ""
beyond_averaging = by_sign(
    over_smoothing,
    "the account adds something to averaging",
    "plain averaging does better than the account",
    "we cannot say that the account adds to averaging",
)
chapter.say(f"""
    {each_study}
    Any gain on last round's mean could come from mere averaging over past rounds,
    which needs no game. Against the smoothed mean, level 2's gain is
    {with_interval(over_smoothing, ".3f")}, so {beyond_averaging}.
""")

# %% [markdown]
# ## What people want
#
# Each person's inferred generosity and slope imply a whole strategy table. The baseline is a flat
# table at their own mean contribution.

# %% tags=["remove-input"]
OWN_MEAN = "Own mean contribution"


def guessed_tables(
    panel: pd.DataFrame, inferred: Mapping[str, Inference]
) -> dict[str, pd.DataFrame]:
    """The tables that each account implies, after a baseline: one's usual amount, always."""
    usual = panel.groupby("participant")["share"].mean().to_frame("generosity").assign(slope=0.0)
    preferences = {OWN_MEAN: usual} | {name: found.people for name, found in inferred.items()}
    return {name: reply_tables(people) for name, people in preferences.items()}


def table_errors(guesses: Mapping[str, pd.DataFrame], tables: pd.DataFrame) -> pd.DataFrame:
    """Each person's mean distance from guessed to stated replies; NaN if they filled in none."""
    return pd.DataFrame(
        {
            name: (guess - tables[TABLE_COLUMNS].reindex(guess.index)).abs().mean(axis=1)
            for name, guess in guesses.items()
        }
    )


# %%
guessed = guessed_tables(panel, inferred)
units = panel.groupby("participant")["unit"].first()
preferences = error_table(table_errors(guessed, tables), units, OWN_MEAN)

# %% tags=["remove-input"]
each = tables.groupby("authors_type")
figure, grid = plt.subplots(1, len(each), figsize=(theme.WIDTH, 2.7), sharey=True, squeeze=False)
for axes, (kind, rows) in zip(grid.flat, each, strict=True):
    for name, colour in LEVEL_COLOURS.items():
        axes.plot(TABLE_SHARES, guessed[name].loc[rows.index].mean(), color=colour, label=name)
    axes.plot(TABLE_SHARES, rows[TABLE_COLUMNS].mean(), **STATED)
    axes.set(title=f"{kind.capitalize()}\n{len(rows):,} people", xlabel="Others' share")
theme.share_axis(grid[0, 0], "Own share").legend(loc="upper left")
chapter.figure(
    figure,
    "tables",
    caption="The nearer a line is to the dashed one, the better that account recovers the mean "
    "stated table. People are sorted into types by their stated tables.",
    alt="A small chart for each type, of its stated reply and two inferred replies.",
)

# %% tags=["remove-input"]
show(
    preferences,
    "tables",
    ["Guess", "Mean distance from the stated table", "Gain on the flat table"],
    f"Guesses at the tables of {counted(len(tables), 'person', 'people')}, in shares of the "
    "endowment. A positive gain beats the flat table.",
)
alike = pd.DataFrame(guessed["Level 2"].mean().to_dict(), index=guessed["Level 2"].index)
apart = table_errors({"alike": alike, "own": guessed["Level 2"]}, tables)
personal = clustered_mean(apart["alike"] - apart["own"], units)
reading = by_sign(
    personal,
    "the account reads differences between people, if only in how much they give",
    "the account misreads the differences between people",
    "we cannot say that the account reads differences between people",
)
chapter.say(f"""
    If most tables rise, almost any rising line will beat a flat one. So we also try giving
    everybody the same table, the average of those that level 2 infers. Each person's own inferred
    table gains {with_interval(personal, ".3f")} on that, so {reading}.
""")

# %% [markdown]
# Now the opening question. Take the *low givers*: the people who gave less than a fifth of their
# endowment on average, and whose tables call them a conditional cooperator or a free rider. Rank
# them by what an account says that they would give if the others gave everything. Then draw one
# person of each type. How often does the conditional cooperator rank higher? Guessing gives one
# half. The baseline ranks people by their own mean contribution.


# %% tags=["remove-input"]
def ranking_table(
    scores: pd.DataFrame, flags: pd.Series, units: pd.Series, baseline: str, *, seed: int = 0
) -> pd.DataFrame:
    """The `chance` that a flagged person outscores an unflagged one, and its `gain` on a baseline.

    This is the area under the ROC curve: a half is guessing. Intervals resample units.
    """
    weights = np.vstack([np.ones(len(units)), resample_weights(units, seed=seed)])
    flagged = flags.to_numpy(dtype=bool)
    yes, no = weights[:, flagged], weights[:, ~flagged]
    pairs = yes.sum(axis=1) * no.sum(axis=1)

    def chances(score: pd.Series) -> np.ndarray:
        values = score.to_numpy().round(9)
        # A pair counts 1 if it is in the right order, and a half if it is tied.
        wins = np.heaviside(values[flagged, None] - values[~flagged], 0.5)
        return ((yes @ wins) * no).sum(axis=1) / np.where(pairs > 0, pairs, np.nan)

    def interval(draws: np.ndarray) -> Estimate:
        return interval_from_draws(draws[0], draws[1:], units)

    found = {name: chances(scores[name]) for name in scores}
    return pd.DataFrame(
        {
            "chance": {name: interval(draws) for name, draws in found.items()},
            "gain": {name: interval(draws - found[baseline]) for name, draws in found.items()},
        }
    )


# %%
in_good_company = pd.DataFrame({name: table["reply_20"] for name, table in guessed.items()})
kinds = tables["authors_type"].reindex(in_good_company.index)
low = kinds.isin(["conditional cooperator", "free rider"]) & (in_good_company[OWN_MEAN] < 0.2)
conditional = kinds[low] == "conditional cooperator"
ranking = ranking_table(in_good_company[low], conditional, units[low], OWN_MEAN, seed=seed)

# %% tags=["remove-input"]
show(
    ranking,
    "ranking",
    ["Ranked by", "Chance of the right order", "Gain on the mean contribution"],
    f"Low givers: {counted(conditional.sum(), 'conditional cooperator')} and "
    f"{counted((~conditional).sum(), 'free rider')}.",
)
table_gain, ranking_gain = preferences.loc["Level 2", "gain"], ranking.loc["Level 2", "gain"]
plain_chance = ranking.loc[OWN_MEAN, "chance"].value
# A perfect baseline cannot be beaten, and with only one type there is no pair to rank.
testable = plain_chance < 1
chapter.claim(finds_pessimists, ranking_gain if testable else None)
against_baseline = by_sign(
    ranking_gain, "better than that", "worse than that", "neither clearly better nor clearly worse"
)
if testable:
    chapter.say(f"""
        By their own tables, {conditional.mean():.0%} of these low givers would cooperate in better
        company. The mean contribution alone puts {plain_chance:.0%} of the pairs in the right
        order, and level 2 does {against_baseline}.
    """)
else:
    chapter.say("""
        Among these low givers there is no pair that the mean contribution puts in the wrong order.
        No account could do better, so these data cannot test the claim.
    """)

# %% [markdown]
# ## Where it breaks
#
# **A slope shows only when beliefs move.** In a group that has stopped giving, nothing in the
# record says what anyone would do in better company, and the estimate falls back on the prior. This
# is the case of the two cars that never meet.

# %% tags=["remove-input"]
quiet = panel[panel["participant"].map(panel.groupby("participant")["share"].max()) == 0]
silent = kinds[quiet["participant"].unique()]
chapter.say(
    f"Here {counted(len(silent), 'person', 'people')} never gave anything, and "
    f"{(silent == 'conditional cooperator').sum() or 'none'} of them filled in the table of a "
    "conditional cooperator. People expected the others to give a half or more in "
    f"{(panel['belief'].dropna() >= 0.5).mean():.0%} of all decisions, so the upper half of an "
    "inferred table rests on that part of the record."
)

# %% [markdown]
# **The accounts are simple.** Their people think only of the present round, and reply along a
# straight line, so no inferred table can rise and then fall. Someone who gives in order to keep
# others giving is read as generous, although their table, filled in for a single game, may be all
# zeros. Level 2 here also learns while level 1 does not, so neither account contains the other, and
# a better score may be owed to the learning. And a stated belief is a report, which may be careless
# or may excuse a choice.
#
# ## Key ideas
#
# - A low contribution may come from a preference or from a belief, and the two call for different
#   remedies.
# - Fitting contributions does not show that a model has the right beliefs. Test it on something
#   that it never saw, against a baseline that needs no model.
# - To separate goals from beliefs, measure the beliefs or make them vary.
#
# ## Exercises
#
# **1.** A conditional cooperator has a generosity of 0.02 and a slope of 0.9. What do they give if
# they imagine the rest to be free riders, or to be like themselves, or to give 0.8 regardless?

# %% tags=["solution"]
imagined = [[0.02, 0.9, *rest] for rest in ([0, 0], [0.02, 0.9], [0.8, 0])]
given = solve_game(public_goods_game(2), [], imagined).controls[:, 0, 0]
chapter.say(f"They give {listed(map(number, given))}, with no change in what they want.")

# %% [markdown]
# **2.** The mean distance rewards a guess that is often exact, as last round's mean is for anyone
# who simply repeats it. Score the beliefs by squared distance, which punishes large misses. Does
# the verdict on level 2 change?

# %% tags=["solution"]
squared = error_table(100 * distances**2, panel["unit"], LAST_MEAN)
show(
    squared,
    "squared",
    ["Guess", "Mean squared distance", "Gain on last round's mean"],
    "Guesses at each stated belief, scored in squared shares times 100.",
)
chapter.say(f"""
    By squared distance, level 2 {by_sign(squared.loc["Level 2", "gain"], *CONTEST)} last round's
    mean. By plain distance it {by_sign(beliefs.loc["Level 2", "gain"], *CONTEST)} that mean. The
    claim above keeps the measure that was stated with it.
""")

# %% tags=["remove-cell"]
chapter.record(
    people=len(units),
    planted_gain_level_one=gains.loc["Level 1", "People at level 2"].value,
    planted_gain_level_two=gains.loc["Level 2", "People at level 2"].value,
    log_score_gain=score_gain.value,
    belief_gain=by_split[0].value,
    belief_gain_over_smoothing=over_smoothing.value,
    table_gain=table_gain.value,
    table_gain_over_average=personal.value,
    ranking_gain=ranking_gain.value,
)
finding = (
    "At guessing what people expect of their group, a model of mistaken beliefs "
    f"{by_sign(belief_gain, *CONTEST)} the simple guess of what the group gave last round."
)
if testable:
    finding += (
        f" It {by_sign(ranking_gain, *CONTEST)} a person's mean contribution at telling "
        "discouraged cooperators from free riders."
    )
chapter.finish(finding)
