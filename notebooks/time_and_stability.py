# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Time and stability
#
# Does someone who jumps up and down keep changing their mind, or are they just noisy? Is a free
# rider ever tempted? Would a longer game change either of them? {cite:t}`hausladen2025` answer such
# questions by reading the paths of inferred intentions. This chapter puts a number and a test on
# each answer, with the motives of the last chapter as its instrument.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
planted_people = 1000  # people with planted intentions
replays = 3  # panels simulated from each rival
threshold = 0.5  # the probability above which an intention counts as adopted
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter
from scipy.special import logsumexp, softmax

import latent_intentions as li
from latent_intentions.baselines.naive import NaiveFit
from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.names import RULES
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.core.messages import Chain, smooth_chain
from latent_intentions.core.optimise import maximise
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import model_colour
from latent_intentions.drawing.intentions import plot_mix, plot_person, stage_of_game
from latent_intentions.economy.corpus import PlayerType
from latent_intentions.economy.engine import Game, Situation, play
from latent_intentions.intentions.choices import ChoiceLikelihood
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.fitting import NEGLIGIBLE, unseen_reference
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.motives.fit import MotiveFit
from latent_intentions.intentions.motives.model import N_FITTED_STYLES, MotiveModel
from latent_intentions.intentions.motives.rewards import MOTIVE_FEATURES
from latent_intentions.intentions.paths import path_summary
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, Claim
from latent_intentions.report.comparison import describe_gap
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, number, plain, with_interval
from latent_intentions.stats.bootstrap import from_totals
from latent_intentions.stats.clustered import clustered_mean, clustered_share
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import reserved_units, split_units

chapter = Chapter("time_and_stability", output)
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

# %% [markdown]
# ## Who is a Switcher?
#
# {cite:t}`hausladen2026` find a cluster of *Switchers*, 21.4% of their people, who go back and
# forth between cooperating and free riding on purpose. We need a rule that says so of one person.
#
# - In a round, a person **free rides** if their motive is keep and they gave under a third. They
#   **cooperate** if it is match or give and they gave a third or more. Anything else, such as
#   matching a group that gives little, is neither.
# - A **reversal** is a move between the two sides that undoes an earlier one. Someone who quits
#   once has none.
# - A **Switcher** makes at least two reversals, and spends at least a fifth of the rounds on each
#   side.
#
# Motives are uncertain, so we apply the rule to many paths drawn from their posterior. The share of
# paths that meet it is the person's probability of being a Switcher, which `fit.people` reports.

# %% [markdown] tags=["not-own-data"]
# ## A known truth
#
# None of these simulated people comes from our model. Two kinds really switch. The others are what
# could be mistaken for them: people who quit once, who match a group that swings, who choose at
# random, and who mostly repeat themselves. Each panel is fitted as a lab's data would be.


# %% tags=["remove-input"]
KINDS = ("free rider", "frequent switcher", "consistent cooperator")


def describe_people(panel: pd.DataFrame, fit: MotiveFit) -> pd.DataFrame:
    """`fit.people`, with each person's design, `mean` share, expected `switches` and kinds.

    A column for each of `KINDS` says whether the person meets the rule that names such a cluster.
    """
    series = trajectories(panel)
    features = person_features(series)
    people = series.people.join(fit.people).join(path_summary(panel, fit.decode()))
    kinds = {kind: RULES[kind][1](features) for kind in KINDS}
    return people.assign(mean=features["mean"], switches=people["up"] + people["down"], **kinds)


# %% tags=["remove-input", "not-own-data"]
SWITCHING_KINDS = ("Switches often", "Switches in spells")


def planted_switchers(n_people: int, n_rounds: int, seed: int) -> pd.Series:
    """The share of each planted kind who are more likely than not to be called Switchers."""
    kinds = [
        PlayerType("Switches often", "give", "keep", flip=0.45),
        PlayerType("Switches in spells", "keep", "give", flip=0.25),
        PlayerType("Quits once", "give", "keep", tips=True),
        PlayerType("Matches a group with them", "match", "match"),
        PlayerType("Always keeps", "keep", "keep"),
    ]
    panels = [li.simulate_panel(n_people, seed, types=kinds, lengths=[n_rounds])]
    aimless = {"Chooses at random": 0.0, "Mostly repeats": 0.7}
    for name, repeats in aimless.items():
        table = np.vstack([repeats * np.eye(5) + (1 - repeats) / 5, np.full(5, 0.2)])
        games = play(NaiveFit(table, FIVE_LEVELS), n_people // 5, Game(n_rounds), seed=seed)
        panels.append(games.assign(true_type=name))
    called = [
        (li.fit_intentions(each).people["switcher"] > 0.5)
        .groupby(each.groupby("participant")["true_type"].first())
        .mean()
        for each in panels
    ]
    return pd.concat(called)[[*(kind.name for kind in kinds), *aimless]]


# %% tags=["not-own-data"]
called = pd.DataFrame(
    {
        f"{length} rounds": chapter.cached(planted_switchers, planted_people, length, seed)
        for length in (20, 10)
    }
)

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    called.rename_axis("Planted kind"),
    "planted",
    caption="The share of each kind who are called Switchers. The guide's validation page repeats "
    "this with other generators, and with kinds that are harder to tell.",
    formats=".0%",
    simulated=True,
)
real = called.index.isin(SWITCHING_KINDS)
accuracy = (called[real].mean() + 1 - called[~real].mean()) / 2
chapter.say(f"""
    The balanced accuracy is {accuracy["20 rounds"]:.0%} in 20 rounds, and
    {accuracy["10 rounds"]:.0%} in 10. In a short game, someone who is prone to switch may not get
    round to doing it three times.
""")
chapter.record(planted_accuracy=accuracy["20 rounds"])

# %% [markdown]
# ## How many are there?
#
# An instrument that looks for switches finds some in any noisy series. So we also replace each
# person by one simulated from a fitted model, let them face the same others for the same rounds,
# and run the whole analysis again. In two of the models nobody ever switches:
#
# - **Fixed motives**: people differ in motive and in style, and keep both.
# - **One habit**: everybody follows one rule, the forecaster with a single intention, and tends to
#   repeat what they have done before.
#
# The third is the **default HIQL** itself, which shows what our own model would lead us to expect.


# %%
def replayed_people(rival: IntentionFit, panel: pd.DataFrame, seed: int) -> pd.DataFrame:
    """What the analysis says of `rival`'s people, in this panel's seats."""
    simulated = rival.replay(panel, seed)
    return describe_people(simulated, li.fit_intentions(simulated))


def replay_often(rival: IntentionFit, panel: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    seeds = np.random.default_rng(seed).integers(2**32, size=count).tolist()
    return pd.concat(map_tasks(partial(replayed_people, rival, panel), seeds, label="replays"))


# %%
fit = chapter.cached(li.fit_intentions, panel)
rivals = {
    "fixed motives": chapter.cached(li.fit_intentions, panel, switching="none"),
    "one habit": chapter.cached(li.fit_intentions, panel, 1, form="features", seed=seed),
    "default HIQL": fit,
}
people = chapter.cached(describe_people, panel, fit)
replayed = {
    name: chapter.cached(replay_often, rival, panel, replays, seed)
    for name, rival in rivals.items()
}


# %% tags=["remove-input"]
def share_of(column: str, people: pd.DataFrame) -> Estimate | None:
    return clustered_share(people[column], people["unit"]) if len(people) else None


def switch_rate(people: pd.DataFrame, column: str = "switches") -> Estimate | None:
    """Expected changes of motive per transition."""
    rate = from_totals(np.divide, people["unit"], people[column], people["transitions"])
    return rate and rate.clipped(0, 1)


def beside_rivals(
    statistics: Mapping[str, Callable[[pd.DataFrame], Estimate | None]], name: str, caption: str
) -> pd.DataFrame:
    """Show each statistic of the observed people, and its value for each rival's."""
    columns = {"Observed": {words: measure(people) for words, measure in statistics.items()}}
    for rival, theirs in replayed.items():
        columns[f"Simulated: {rival}"] = {
            words: getattr(measure(theirs), "value", np.nan)
            for words, measure in statistics.items()
        }
    table = pd.DataFrame(columns)
    chapter.table(table.rename_axis("Statistic"), name, caption=caption, formats=".1%")
    return table


def describe_rival(seen: Estimate | None, implied: float) -> str:
    """What follows from setting a share beside its highest among people who never switch."""
    if seen is None or np.isnan(implied) or np.isinf(seen.low):
        return "There is too little to compare with people who never switch."
    opening = f"Simulated people who never switch reach {number(implied, '.1%')}"
    if implied < seen.low:
        return f"{opening}, which is clearly less, so those models miss something here."
    return f"{opening}, so this figure is no evidence of switching."


def never_switching(row: pd.Series) -> float:
    return max(row["Simulated: fixed motives"], row["Simulated: one habit"])


# In shorter games the rule misses too many Switchers for a low count to refute anything.
LONG_GAME = 20


def in_long_games(people: pd.DataFrame) -> pd.DataFrame:
    return people[people["n_rounds"] >= LONG_GAME]


def from_source(key: str, statement: str, measure: str, **rule: float | str) -> Claim:
    return Claim(key, statement, "Hausladen et al.", "no figure given", measure, **rule)


a_fifth = Claim(
    "switchers",
    "About a fifth of people switch back and forth between cooperating and free riding",
    "Hausladen et al.",
    "21.4%",
    f"The mean probability of being a Switcher, in games of {LONG_GAME} rounds or more",
    above=0.164,
    below=0.264,
    spec=".1%",
)
really_switch = from_source(
    "switchers_not_noise",
    "Most people whose gifts jump back and forth are switching between intentions",
    f"Their mean probability of being a Switcher, in games of {LONG_GAME} rounds or more",
    above=0.5,
    spec=".0%",
)

# %% tags=["remove-input"]
counts = beside_rivals(
    {
        "Switchers": partial(share_of, "switcher"),
        "Switchers, in long games": lambda rows: share_of("switcher", in_long_games(rows)),
        "Changes to a motive that gives less": partial(switch_rate, column="down"),
        "Changes to a motive that gives more": partial(switch_rate, column="up"),
    },
    "switchers",
    "Switchers are a share of people. Changes of motive are a share of the steps from one round to "
    "the next, because a longer game offers more chances to change.",
)
switchers = counts.loc["Switchers", "Observed"]
verdicts = [chapter.claim(a_fifth, counts.loc["Switchers, in long games", "Observed"])]
chapter.say(f"""
    The claim is judged on long games, because short ones hide Switchers. In all games together we
    find {with_interval(switchers, ".1%")}.
    {describe_rival(switchers, never_switching(counts.loc["Switchers"]))} The source's figure is the
    size of a cluster of similar paths, and ours counts people who meet a rule, so the two need not
    agree even on the same data.
""")
chapter.record(switchers=switchers.value, switchers_null=never_switching(counts.loc["Switchers"]))

# %% [markdown]
# ## Switching, or noise?
#
# Part I calls a player a *frequent switcher* if their gifts jump back and forth, with no model of
# motives. There are three reasons for such a path. The person may be a Switcher. They may be
# aimless. Or they may hold one motive loosely, or match a group that jumps. The source's claim
# is that the first is the rule.


# %% tags=["remove-input"]
def plot_people(panel: pd.DataFrame, fit: MotiveFit, shown: pd.DataFrame) -> list[Axes]:
    """Single people's play over their motives. `shown` holds their rows of `fit.people`."""
    grid = theme.panels(len(shown), 1.7, sharey=True)
    for axes, (participant, person) in zip(grid, shown.iterrows(), strict=True):
        rows = panel["participant"] == participant
        plot_person(axes, panel[rows], fit.posterior[rows], fit.names)
        axes.set_title(f"Switcher {person['switcher']:.0%}, aimless {person['aimless']:.0%}")
    figure = grid[0].figure
    figure.supxlabel("Round", size=9)
    figure.supylabel("Share given", size=9)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return grid


def jumpy(people: pd.DataFrame) -> pd.DataFrame:
    return people[people["frequent switcher"]]


if len(ranked := jumpy(people).sort_values("switcher", ascending=False, kind="stable")):
    picks = np.unique(len(ranked) * np.arange(1, 12, 2) // 12)
    chapter.figure(
        plot_people(panel, fit, ranked.iloc[picks]),
        "switchers",
        caption=f"Some of the {len(ranked):,} frequent switchers, evenly spaced from the likeliest "
        "Switchers to the least likely. The strip shows the probability of each motive.",
        alt="Jagged lines of contributions over coloured strips of three motives.",
    )
beside_rivals(
    {
        "People who are frequent switchers": partial(share_of, "frequent switcher"),
        "Of them, Switchers": lambda rows: share_of("switcher", jumpy(rows)),
        "Of them, aimless": lambda rows: share_of("aimless", jumpy(rows)),
    },
    "frequent-switchers",
    f"A frequent switcher is someone for whom {RULES['frequent switcher'][0]}.",
)
verdicts.append(chapter.claim(really_switch, share_of("switcher", jumpy(in_long_games(people)))))

# %% [markdown]
# ## Are free riders ever tempted?
#
# An intention is *adopted* if its probability exceeds a threshold. The source draws the mean
# probabilities in its cluster of free riders, and notes that the competing intention never reaches
# the threshold. It has two intentions, so here we use two motives, keep and give. A *free rider* is
# anyone who meets the rule that names such a cluster in Part I.


# %% tags=["remove-input"]
def peak_of_mean(values: Floats, stage: pd.Series, units: pd.Series) -> Estimate | None:
    """The highest, over the stages of the game, of the mean of `values`."""
    at_stage = pd.get_dummies(stage).to_numpy().T

    def peak(*totals: Floats) -> Floats:
        sums, sizes = np.split(np.array(totals), 2)
        return np.max(sums / np.maximum(sizes, 1), axis=0)

    found = from_totals(peak, units, *(at_stage * values), *at_stage)
    return found and found.clipped(0, 1)


def ever_tempted(panel: pd.DataFrame, threshold: float) -> Estimate | None:
    """The share of free riders who adopt the second of two motives in some round."""
    gives = pd.Series(li.fit_intentions(panel, 2).posterior[:, 1], panel.index)
    people = panel.assign(gives=gives).groupby("participant")
    people = people.agg(mean=("share", "mean"), peak=("gives", "max"), unit=("unit", "first"))
    riders = people[RULES["free rider"][1](people)]
    return share_of("tempted", riders.assign(tempted=riders["peak"] > threshold))


never_adopts = from_source(
    "rival_never_adopted",
    "Among free riders, the competing intention never reaches adoption",
    "The free riders' mean probability of give, at the stage of the game where it is highest",
    below=threshold,
)

# %%
two = chapter.cached(li.fit_intentions, panel, 2)
riding = panel["participant"].isin(people.index[people["free rider"]]).to_numpy()
stage = stage_of_game(panel)[riding]
peak = (
    peak_of_mean(two.posterior[riding, 1], stage, panel["unit"][riding]) if riding.any() else None
)

# %% tags=["remove-input"]
if riding.any():
    grid = plt.subplots(1, 2, figsize=(theme.WIDTH, 2.6), sharey=True)[1]
    for axes, model in zip(grid, (two, fit), strict=True):
        plot_mix(axes, stage, model.posterior[riding], model.names)
        axes.axhline(1 - threshold, color="white", ls="--", lw=1)
        axes.set(title=f"{model.k} motives", xlabel="Round of the game")
    grid[0].set_ylabel("Mix of motives")
    handles, labels = grid[1].get_legend_handles_labels()
    grid[0].figure.legend(handles[::-1], fit.model.motives[::-1], loc="outside right center")
    chapter.figure(
        grid,
        "free-riders",
        caption=f"The motives of {people['free rider'].sum():,} free riders. Keep's competitors "
        "pass the threshold where they reach below the dashed line. With three motives, "
        f"{fit.posterior[riding, 1].mean():.0%} of these people's rounds are read as matching.",
        alt="Stacked areas of the free riders' motives through the game, for two models.",
    )
verdicts.append(chapter.claim(never_adopts, peak))
if riding.any():
    tempted = chapter.cached(ever_tempted, panel, threshold)
    among_rivals = [
        chapter.cached(ever_tempted, chapter.cached(rivals[name].replay, panel, seed), threshold)
        for name in ("fixed motives", "one habit")
    ]
    highest = max((each.value for each in among_rivals if each), default=np.nan)
    chapter.say(f"""
        That is a statement about the average free rider. Of single free riders,
        {with_interval(tempted, ".1%")} adopt give in some round. {describe_rival(tempted, highest)}
    """)

# %% [markdown]
# ## Jumps, or a slow drift?
#
# HIQL says that rewards jump. The older rival, which the source names, is that they vary smoothly.
# To compare the two we lay the motives on a line, keep, match, give, and put two blends of their
# rewards between each pair. A person starts at any of these seven places. The models then differ
# only in the moves that they allow between rounds.
#
# | Model | Moves |
# | --- | --- |
# | Neither | None |
# | Drift | To a neighbouring place, so that keep to give takes six rounds |
# | Jumps | Straight to keep, match or give |
# | Both | To any place |
#
# Each is fitted afresh, rewards included, in three styles, and scored on units that it has not
# seen. On the public studies those are the reserved fifth.


# %% tags=["hide-input"]
PLACES = np.arange(7)
# Each place's reward, as a blend of keep, match and give.
BLENDS = np.maximum(1 - abs(PLACES[:, None] / 3 - np.arange(3)), 0)
STEPS = abs(PLACES[:, None] - PLACES)
# The moves (from x to) that each model allows.
DYNAMICS = {
    "Neither": STEPS == 0,
    "Drift": STEPS <= 1,
    "Jumps": (STEPS == 0) | (PLACES % 3 == 0),
    "Both": STEPS >= 0,
}
PRIOR_SD = 2.0


class BlendLikelihood:
    """The likelihood of a panel when people move among blends of `model`'s motives.

    A point holds the model's own parameters, then each style's log odds of the moves (from x to),
    and then the log odds of each pair of a style and a first place.
    """

    def __init__(self, panel: pd.DataFrame, model: MotiveModel, allowed: np.ndarray) -> None:
        decisions = Decisions.of(panel, model.grid)
        self.model, self.allowed, self.history = model, allowed, decisions.history
        self.choices = ChoiceLikelihood(
            decisions, MOTIVE_FEATURES, model.reactions, model.discount, np.float32
        )
        stay = np.tile(3 * np.eye(len(PLACES)), (N_FITTED_STYLES, 1, 1))
        self.start = np.r_[model.pack(), stay.ravel(), np.zeros(stay[:, 0].size)]

    def evaluate(self, point: Floats) -> tuple[Floats, Floats]:
        """Each person's log-likelihood, and the gradient of their sum."""
        allowed, bounds = self.allowed, self.history.bounds
        n_places, n_own = len(PLACES), len(self.model.pack())
        own, moves, firsts = np.split(point, [n_own, len(point) - N_FITTED_STYLES * n_places])
        model = self.model.unpack(own)
        moves = softmax(np.where(allowed, moves.reshape(-1, n_places, n_places), -np.inf), axis=2)
        firsts = softmax(firsts).reshape(-1, n_places)

        odds = self.choices.odds(np.vstack(BLENDS @ model.weights))
        same = np.zeros(len(self.history), dtype=int)
        chains = [
            Chain(first / first.sum(), move[None], same, chosen.T, self.choices.column, bounds)
            for first, move, chosen in zip(
                firsts, moves, np.split(odds.chosen, N_FITTED_STYLES), strict=True
            )
        ]
        steps = np.log([smooth_chain(chain).step_likelihood for chain in chains])
        joint = np.add.reduceat(steps, bounds[:-1], axis=1) + np.log(firsts.sum(axis=1))[:, None]
        expected = list(map(smooth_chain, chains, softmax(joint, axis=0)))

        # Each slope is an expected count less the count that the model implies.
        held = np.vstack([each.observation_counts.T for each in expected])
        in_places = self.choices.gradient(odds, held)[0].reshape(N_FITTED_STYLES, n_places, -1)
        in_rewards = model.reward_gradient(BLENDS.T @ in_places)
        in_own = replace(model.parameters.unpack(0 * own), **in_rewards).pack()
        moved = np.array([each.switch_counts[0] for each in expected])
        began = np.array([each.start_counts for each in expected])
        in_moves = moved - moves * moved.sum(axis=2, keepdims=True)
        in_firsts = began - firsts * began.sum()
        return logsumexp(joint, axis=0), np.r_[in_own, in_moves.ravel(), in_firsts.ravel()]

    def peak(self) -> Floats:
        """The likeliest point, under a weak normal prior around `start`."""

        def objective(point: Floats) -> tuple[float, Floats]:
            by_person, gradient = self.evaluate(point)
            away = (point - self.start) / PRIOR_SD
            return by_person.sum() - away @ away / 2, gradient - away / PRIOR_SD

        rare = np.arange(len(self.start)) >= len(self.model.pack())
        information = len(self.history) * np.where(rare, 0.0005, 0.005) + PRIOR_SD**-2
        return maximise(objective, self.start, np.diag(information**-0.5), ftol=1e-6).point


def score_dynamics(panel: pd.DataFrame, test: np.ndarray) -> pd.DataFrame:
    """For each test participant, their `unit`, their `decisions`, and each model's total score."""
    training, held_out = panel[~test], panel[test]
    model = li.fit_intentions(training, reference=unseen_reference(panel)).model

    def score(allowed: np.ndarray) -> pd.Series:
        point = BlendLikelihood(training, model, allowed).peak()
        unseen = BlendLikelihood(held_out, model, allowed)
        return pd.Series(unseen.evaluate(point)[0], unseen.history.participants)

    totals = map_tasks(score, list(DYNAMICS.values()), label="dynamics")
    people = held_out.groupby("participant")["unit"].agg(unit="first", decisions="size")
    return people.join(pd.concat(totals, axis=1, keys=list(DYNAMICS)))


# %% tags=["remove-input"]
def lead(scores: pd.DataFrame, model: str, rival: str) -> Estimate:
    """One model's gain over another, in nats a decision."""
    a_decision = (scores[model] - scores[rival]) / scores["decisions"]
    repeats = scores["decisions"]
    return clustered_mean(a_decision.repeat(repeats), scores["unit"].repeat(repeats).to_numpy())


@dataclass
class Drifters:
    """People with no habits, whose reward wanders along the line by small normal steps."""

    places: Floats | None = None

    def agents(self, n_people: int, rng: np.random.Generator) -> "Drifters":
        return Drifters(rng.uniform(0, 2, n_people))

    def act(self, situation: Situation, rng: np.random.Generator) -> Floats:
        self.places = np.clip(self.places + rng.normal(0, 0.2, len(self.places)), 0, 2)
        others, shares = np.nan_to_num(situation.others, nan=0.5)[:, None], FIVE_LEVELS.values
        keep, match, give = np.maximum(1 - abs(self.places - np.arange(3)[:, None]), 0)[:, :, None]
        rewards = 8 * ((give - keep) * shares - match * abs(shares - others))
        return shares[np.argmax(rewards + rng.gumbel(size=rewards.shape), axis=1)]

    def hidden(self) -> dict:
        return {}


jumps_beat_drift = from_source(
    "jumps_not_drift",
    "Discrete intentions describe play better than rewards that drift smoothly",
    "Held-out gain of jumps among three motives over drift along the line between them, in nats a "
    "decision",
    above=NEGLIGIBLE,
    spec=".3f",
)

# %% tags=["remove-input"]
samples = {"Observed": panel}
if corpus.kind != "own":
    flipping = [PlayerType("a", "keep", "give", flip=0.1), PlayerType("b", "match", "keep", 0.1)]
    size = planted_people // 4
    samples["Simulated: jumping"] = li.simulate_panel(size, seed, types=flipping, lengths=[20])
    samples["Simulated: drifting"] = play(Drifters(), size, Game(20), seed=seed)
dynamics = {}
for name, sample in samples.items():
    is_designed_on = name == "Observed" and corpus.kind == "studies"
    test = reserved_units(sample) if is_designed_on else split_units(sample, 3, seed)[0].test
    dynamics[name] = chapter.cached(score_dynamics, sample, test)
chapter.table(
    pd.DataFrame(
        {
            name: {model: lead(scores, model, "Drift") for model in ("Neither", "Jumps", "Both")}
            for name, scores in dynamics.items()
        }
    ).rename_axis("Gain over drift"),
    "drift",
    caption="Held-out scores, less that of drift, in nats a decision. Where the truth is known, "
    "jumps should gain among people who jump, and lose among people who drift.",
    formats=".3f",
)
observed = dynamics["Observed"]
verdicts.append(chapter.claim(jumps_beat_drift, lead(observed, "Jumps", "Drift")))
chapter.say(f"""
    The last row asks whether either story is enough alone. Allowing both
    {describe_gap(lead(observed, "Both", "Drift"), "drift")}, and
    {describe_gap(lead(observed, "Both", "Jumps"), "jumps")}.
""")

# %% [markdown]
# ## Does length matter?
#
# Each test is a least-squares slope on the logarithm of the length, so it is the change that goes
# with a game twice as long, in percentage points. Two traps lie in the way.
#
# **The instrument has a slope of its own.** Someone who quits once has a lower rate of switching in
# a longer game, and a low mean leaves more room for a generous spell in 30 rounds than in 7. So
# from each slope of switching we subtract the slope among people simulated from the default HIQL,
# in which length has no effect of its own.
#
# **Length varies by study.** Studies differ in country, return and matching as well. Where there
# are several, the evidence is the studies, and the intervals redraw whole studies.


# %% tags=["remove-input"]
def slope_totals(people: pd.DataFrame, column: str, per: str | None, by: str) -> pd.DataFrame:
    """For each value of `by`, the five totals that a weighted regression on length needs."""
    x, y = np.log2(people["n_rounds"]), people[column].astype(float)
    w = people[per] if per else 1.0
    terms = pd.DataFrame({"w": w, "wx": w * x, "wxx": w * x * x, "y": y, "xy": x * y})
    return terms.groupby(people[by].to_numpy()).sum()


def slope_from_totals(w: Floats, wx: Floats, wxx: Floats, y: Floats, xy: Floats) -> Floats:
    spread = wxx / w - (wx / w) ** 2
    return (xy / w - wx * y / w**2) / np.where(spread > 1e-9, spread, np.nan)


def length_slope(
    people: pd.DataFrame,
    column: str,
    per: str | None = None,
    *,
    less: pd.DataFrame | None = None,
    by: str = "unit",
) -> Estimate | None:
    """The change in `column` (over `per`) when length doubles, `less` that among other people.

    The interval redraws the values of `by`. None if there is only one length, or nothing varies.
    """
    if people["n_rounds"].nunique() < 2 or people[column].nunique() < 2:
        return None
    sides = [slope_totals(rows, column, per, by) for rows in (people, less) if rows is not None]
    totals = pd.concat(sides, axis=1).fillna(0)

    def slope(*sums: Floats) -> Floats:
        return slope_from_totals(*sums[:5]) - (0 if less is None else slope_from_totals(*sums[5:]))

    return from_totals(slope, totals.index.to_series(), *totals.to_numpy().T)


def length_effects(people: pd.DataFrame, null: pd.DataFrame, by: str) -> dict[str, Estimate | None]:
    """The four slopes that the claims concern. `null` holds the simulated people."""
    riders, null_riders = (rows[rows["free rider"]] for rows in (people, null))
    switching = partial(length_slope, column="switches", per="transitions", by=by)
    return {
        "free riders' switching": switching(riders, less=null_riders),
        "consistent cooperators": length_slope(people, "consistent cooperator", by=by),
        "switching": switching(people, less=null),
        "giving": length_slope(people, "mean", by=by),
    }


def plot_by_length(people: pd.DataFrame, highlight: str | None, label: str) -> np.ndarray:
    """Four statistics by game length, a dot for each study and length, sized by its people.

    The study `highlight` is coloured, and named `label`.
    """
    grid = plt.subplots(2, 2, figsize=(theme.WIDTH, 4.8), sharex=True)[1]
    everyone = people.assign(one=1)
    measures = {
        "Free riders' switches per transition": (everyone["free rider"], "switches", "transitions"),
        "People who are consistent cooperators": (
            everyone["one"] > 0,
            "consistent cooperator",
            "one",
        ),
        "Everyone's switches per transition": (everyone["one"] > 0, "switches", "transitions"),
        "Mean share given": (everyone["one"] > 0, "mean", "one"),
    }
    for axes, (title, (rows, top, bottom)) in zip(grid.ravel(), measures.items(), strict=True):
        cells = everyone[rows].groupby(["study", "n_rounds"], as_index=False).sum(numeric_only=True)
        inside = cells["study"] == highlight
        for part, colour, name in (
            (~inside, theme.GREY, "Other studies"),
            (inside, theme.BLUE, label),
        ):
            dots = cells[part]
            area = 8 + 160 * np.sqrt(dots["one"] / len(people))
            rate = dots[top] / dots[bottom]
            axes.scatter(dots["n_rounds"], rate, area, colour, alpha=0.65, lw=0, label=name)
        axes.set(title=title, xscale="log")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    lengths = people["n_rounds"]
    ticks = np.unique(np.geomspace(lengths.min(), lengths.max(), 6).round().astype(int))
    grid[0, 0].set_xticks(ticks, map(str, ticks))
    grid[0, 0].xaxis.set_minor_locator(NullLocator())
    figure = grid[0, 0].figure
    figure.supxlabel("Rounds in the game (logarithmic)", size=9)
    if highlight is not None:
        figure.legend(*grid[1, 1].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return grid


by_length = {
    "free riders' switching": from_source(
        "free_riding_less_stable",
        "Free riding is less stable in long games",
        "Change in free riders' switches per transition when length doubles, less that in a model "
        "with no effect of length",
        above=0,
        spec=".1%",
    ),
    "consistent cooperators": from_source(
        "cooperation_ignores_length",
        "Consistent cooperation does not depend on length",
        "Change in the share of consistent cooperators when length doubles",
        above=-0.05,
        below=0.05,
        spec=".1%",
    ),
    "switching": from_source(
        "less_smooth",
        "Intentions grow less smooth with length",
        "Change in switches per transition when length doubles, less that in a model with no "
        "effect of length",
        above=0,
        spec=".1%",
    ),
    "giving": from_source(
        "length_promotes_cooperation",
        "Longer games promote cooperation",
        "Change in the mean share given when length doubles",
        above=0,
        spec=".1%",
    ),
}

# %% tags=["remove-input"]
null = replayed["default HIQL"]
lengths = people.groupby("study")["n_rounds"].nunique()
varied = lengths.idxmax() if len(lengths) > 1 and lengths.max() > 1 else None
if people["n_rounds"].nunique() > 1:
    chapter.figure(
        plot_by_length(people, varied, study_name(varied) if varied else ""),
        "length",
        caption="Length can be told from study only where one study has several lengths. There is "
        f"a dot for each study and length, sized by its people ({len(people):,} in all).",
        alt="Four scatter plots of switching and giving against the length of the game.",
    )
    raw, expected = (length_slope(rows, "switches", "transitions") for rows in (people, null))
    if raw and expected:
        chapter.say(f"""
            Before the subtraction, everyone's switching changes by {number(raw.value, ".1%")} when
            length doubles. Among the simulated people it changes by
            {number(expected.value, ".1%")}.
        """)
else:
    chapter.say("All games here have the same length, so none of these four can be tested.")
slopes = length_effects(people, null, by="study" if len(lengths) > 1 else "unit")
verdicts += [chapter.claim(claim, slopes[name]) for name, claim in by_length.items()]

# %% tags=["remove-input"]
if varied is not None:
    inside, null_inside = (rows[rows["study"] == varied] for rows in (people, null))
    within = length_effects(inside, null_inside, by="unit")
    chapter.say(f"""
        {plain(study_name(varied))} has {lengths.max()} lengths within one study, in
        {counted(inside["unit"].nunique(), "standard game")}. It is free of the second trap, but
        has fewer games. With these we have made eight tests, and one may pass by chance.
    """)
    chapter.table(
        pd.DataFrame(
            {
                claim.statement: {
                    "Change when length doubles": within[key],
                    "Verdict": claim.verdict(within[key]),
                }
                for key, claim in by_length.items()
            }
        ).T.rename_axis("Claim"),
        "within",
        caption="The same four tests within that study, with intervals that redraw its groups.",
        formats=".1%",
    )

# %% [markdown]
# ## After good news and bad
#
# {cite:t}`nax2016` find that people search differently after their payoff rises and after it falls.
# We test the version that {cite:t}`hausladen2025` state, in which the news is a rise or a fall in
# the others' mean from two rounds ago to the last. It needs no model of intentions.

# %% tags=["remove-input"]
_UNCHANGED = 1e-9
_NEWS_EDGES = (-1.01, -0.25, -0.1, -1e-9, 1e-9, 0.1, 0.25, 1.01)
_NEWS_NAMES = (
    "over\n.25",
    ".1 to\n.25",
    "under\n.1",
    "none",
    "under\n.1",
    ".1 to\n.25",
    "over\n.25",
)


def adjustments(panel: pd.DataFrame) -> pd.DataFrame:
    """A row for each `change` of own share, with the `news` before it: the others' own change."""
    rows = panel.set_index(["participant", "round"])

    def earlier(column: str, lag: int) -> np.ndarray:
        when = pd.MultiIndex.from_arrays([panel["participant"], panel["round"] - lag])
        return rows[column].reindex(when).to_numpy()

    change = panel["share"].to_numpy() - earlier("share", 1)
    news = earlier("others_share", 1) - earlier("others_share", 2)
    return pd.DataFrame({"unit": panel["unit"].to_numpy(), "news": news, "change": change}).dropna()


def asymmetries(panel: pd.DataFrame) -> dict[str, Estimate | None]:
    """How much likelier no change is after a rise, and how much wider changes are after a fall."""
    rows = adjustments(panel).loc[lambda rows: rows["news"].abs() > _UNCHANGED]
    rose, change = rows["news"] > 0, rows["change"]
    same = change.abs() < _UNCHANGED

    def spread(n: Floats, total: Floats, squares: Floats) -> Floats:
        return np.sqrt(np.maximum(squares / n - (total / n) ** 2, 0))

    def contrast(first: pd.Series, measure: Callable, *columns: pd.Series) -> Estimate | None:
        parts = [side * column for side in (first, ~first) for column in columns]
        half = len(columns)
        return from_totals(lambda *t: measure(*t[:half]) - measure(*t[half:]), rows["unit"], *parts)

    one = pd.Series(1.0, rows.index)
    return {
        "inertia": contrast(rose, np.divide, same * one, one),
        "variability": contrast(~rose, spread, one, change, change**2),
    }


def plot_adjustments(series: dict[str, pd.DataFrame]) -> np.ndarray:
    """The chance of no change and the spread of changes, by how the others had just moved.

    Each of `series` is a table from `adjustments`; the first is the data.
    """
    grid = plt.subplots(1, 2, figsize=(theme.WIDTH, 3.2))[1]
    for position, (name, rows) in enumerate(series.items()):
        news = pd.cut(rows["news"], _NEWS_EDGES, labels=False)
        colour = model_colour(name.removeprefix("Simulated: ")) if position else theme.INK
        look = {"color": colour, "ls": "--" if position else "-", "marker": "o"}
        grid[0].plot((rows["change"].abs() < 1e-9).groupby(news).mean(), ms=4, label=name, **look)
        grid[1].plot(rows["change"].groupby(news).std(), ms=4, **look)
    for axes, title in zip(
        grid, ("Chance of no change", "Standard deviation of the change"), strict=True
    ):
        axes.set(title=title, xlabel="← The others fell by       The others rose by →")
        axes.set_xticks(range(len(_NEWS_NAMES)), _NEWS_NAMES)
    grid[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    grid[0].figure.legend(loc="outside upper center", ncols=len(series))
    return grid


after_news = {
    "inertia": Claim(
        "inertia_after_rise",
        "People show more inertia after the others rise",
        "Nax et al.",
        "no figure given",
        "Chance of an unchanged contribution after a rise, less that after a fall",
        above=0,
        spec=".1%",
    ),
    "variability": Claim(
        "variable_after_fall",
        "People adjust more variably after the others fall",
        "Nax et al.",
        "no figure given",
        "Standard deviation of the change in share after a fall, less that after a rise",
        above=0,
        spec=".3f",
    ),
}

# %% tags=["remove-input"]
in_tokens = asymmetries(panel)
verdicts += [chapter.claim(claim, in_tokens[name]) for name, claim in after_news.items()]
in_levels = {
    "Observed": panel.assign(share=FIVE_LEVELS.values[FIVE_LEVELS.level_of(panel["share"])])
}
in_levels |= {
    f"Simulated: {name}": chapter.cached(rival.replay, panel, seed)
    for name, rival in rivals.items()
}
series = {name: adjustments(rows) for name, rows in in_levels.items()}
if len(series["Observed"]):
    chapter.figure(
        plot_adjustments(series),
        "news",
        caption="If the direction of the news did not matter, each curve would be symmetric. "
        f"There are {len(series['Observed']):,} decisions. "
        "Contributions are rounded to the five levels, on which the models choose.",
        alt="Two line charts of inertia and variability against the change in the others' mean.",
    )
news = pd.DataFrame({name: asymmetries(rows) for name, rows in in_levels.items()})
news.index = pd.Index(["Extra inertia after a rise", "Extra spread after a fall"], name="Statistic")
implied = news.drop(columns="Observed").map(lambda each: getattr(each, "value", np.nan))
chapter.table(
    news[["Observed"]].join(implied),
    "news",
    caption="The two asymmetries on the five levels. No model has a term for the news' direction.",
    formats=".3f",
)
unmatched = [
    f"the {name.lower()}"
    for name, seen in news["Observed"].items()
    if seen and seen.low > implied.loc[name].max()
]
chapter.say(
    "Some asymmetry can arise without any such term, for instance because nobody can give less "
    "than nothing. "
    + (
        f"But none of our models produces {' or '.join(unmatched)} in full."
        if unmatched
        else "Here we see no more of it than the models produce."
    )
)

# %% [markdown]
# ## Where it breaks
#
# **The rule decides who is a Switcher.** Ours is strict, so that noise seldom meets it. It misses
# people who switch between keeping and matching a group that gives little, since both look like
# giving little, and people whose game ends too soon. A looser rule counts more people, and more of
# those who never switch. And where finer gifts are possible, someone who tosses a coin between
# nothing and everything acts just like a fast Switcher, and is called one.

# %% tags=["remove-input"]
_ = beside_rivals(
    {
        f"At least {least} expected": lambda rows, least=least: share_of(
            "meets", rows.assign(meets=rows["reversals"] >= least)
        )
        for least in (0.5, 1, 2)
    },
    "reversals",
    "The share of people by their expected number of reversals, whatever the time on each side.",
)

# %% [markdown]
# **Habit can mimic switching.** A model of habit that is fitted to people who really switch learns
# to jump as they do. If its simulated people match a statistic, that statistic cannot show
# switching. It does not show that nobody switches. Habit can mimic drift too: if what drifts is a
# middling gift, and not the reward, all four models put it down to habit and score alike.
#
# ## Key ideas
#
# - State the rule for a Switcher first, and try it on people who only look like one.
# - A statistic is evidence of switching only if people who never switch fail to produce it.
# - A claim about a cluster's mean is not a claim about each of its members.
# - A slope across studies mixes length with everything else in which the studies differ.
#
# ## Exercises
#
# **1.** How much does the share of tempted free riders owe to the threshold? Try 0.5, 0.8 and 0.95.

# %% tags=["solution"]
adopting = {level: chapter.cached(ever_tempted, panel, level) for level in (0.5, 0.8, 0.95)}
chapter.table(
    pd.DataFrame({"Free riders who ever adopt give": adopting}).rename_axis("Threshold"),
    "thresholds",
    caption="A stricter threshold can only lower the share.",
    formats=".0%",
)

# %% [markdown] tags=["not-own-data"]
# **2.** Simulate people who give at first and quit once, at some point in the game. How does their
# switch rate per transition depend on length?

# %% tags=["solution", "not-own-data"]
quitters = li.simulate_panel(planted_people // 4, seed, types=["quitter"], lengths=[7, 28])
read = describe_people(quitters, chapter.cached(li.fit_intentions, quitters))
chapter.say(f"""
    It changes by {with_interval(length_slope(read, "switches", "transitions"), ".1%")} when length
    doubles. One switch a game is spread over more transitions, so a falling rate may mean only that
    the same change comes once in every game.
""")

# %% tags=["remove-cell"]
held, failed, open_ = (verdicts.count(each) for each in (HOLDS, DOES_NOT_HOLD, CANNOT_TELL))
chapter.record(claims_held=held, claims_failed=failed, claims_open=open_)
against_null = describe_rival(switchers, never_switching(counts.loc["Switchers"]))
chapter.finish(
    "Switchers, who go back and forth between cooperating and free riding, are "
    f"{with_interval(switchers, '.1%')} of people. {against_null}"
)
