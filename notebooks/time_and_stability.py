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
# Is a free rider ever tempted? Does someone who jumps up and down keep changing their mind, or are
# they just noisy? Would a longer game change either of them? {cite:t}`hausladen2025` answer such
# questions by reading the paths of inferred intentions. This chapter puts a number and a test on
# each answer.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
max_intentions = 6  # the largest number of intentions tried
rival_starts = 4  # random starts in each fit of a rival or variant of HIQL
replays = 5  # panels simulated from each rival
threshold = 0.5  # the probability above which an intention counts as adopted
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter

import latent_intentions as li
from latent_intentions.clustering.names import RULES
from latent_intentions.core.arrays import Floats
from latent_intentions.core.levels import equal_bins
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import intention_colours, model_colour
from latent_intentions.drawing.theme import panels
from latent_intentions.economy.corpus import PlayerType
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.intentions.fitting import NEGLIGIBLE, held_out_scores
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, Claim
from latent_intentions.report.corpus import MIN_ROUNDS, load_corpus
from latent_intentions.report.figures.intentions import plot_intention_paths
from latent_intentions.report.intentions import (
    KINDS,
    describe_drift,
    describe_people,
    from_totals,
    switch_rate,
)
from latent_intentions.report.text import counted, listed, number, plain, with_interval
from latent_intentions.stats.clustered import clustered_mean, clustered_share
from latent_intentions.stats.estimate import Estimate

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
# ## Three precautions
#
# **Count per transition.** A game of $T$ rounds offers $T - 1$ chances to switch, so a long game
# shows more switches even if people are no less steady. We divide the expected number of switches
# by the number of chances.
#
# **Ask what the rivals would show.** An instrument that looks for switches finds some in any noisy
# series. So we replace each person by one simulated from a model in which nobody switches, let them
# face the same others for the same rounds, and measure again with the same instrument.
#
# **Separate length from study.** Studies differ in country, return and matching as well as in
# length. Where a single study varies the length, we repeat the test within it.
#
# A change in a percentage is given in percentage points throughout.

# %% [markdown] tags=["not-own-data"]
# ## A known truth
#
# These simulated people change between keeping and giving with a chance of 10% a round, in games
# of 7 rounds and of 28 alike. Length has no effect on how steady they are.

# %% tags=["remove-input"]
_UNCHANGED = 1e-9


def length_slope(people: pd.DataFrame, column: str, per: str | None = None) -> Estimate | None:
    """The least-squares change in `column` (over `per`) when the game's length doubles.

    None if there is only one length, or nothing varies."""
    if people["n_rounds"].nunique() < 2 or people[column].nunique() < 2:
        return None
    x, y = np.log2(people["n_rounds"]), people[column].astype(float)
    w = people[per] if per else np.ones(len(people))

    def slope(w: Floats, wx: Floats, wxx: Floats, y: Floats, xy: Floats) -> Floats:
        spread = wxx / w - (wx / w) ** 2
        return (xy / w - wx * y / w**2) / np.where(spread > 1e-9, spread, np.nan)

    return from_totals(slope, people["unit"], w, w * x, w * x * x, y, x * y)


def length_effects(people: pd.DataFrame) -> dict[str, Estimate | None]:
    """The four slopes on length that the claims concern."""
    return {
        "free riders' switching": length_slope(
            people[people["free rider"]], "switches", "transitions"
        ),
        "consistent cooperators": length_slope(people, "consistent cooperator"),
        "switching": length_slope(people, "switches", "transitions"),
        "giving": length_slope(people, "mean"),
    }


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


def time_statistics(
    panel: pd.DataFrame, fit: IntentionFit, threshold: float = 0.5
) -> dict[str, Estimate | None]:
    """Every statistic of the chapter, with `fit` as the instrument. None is "not measurable"."""
    people = describe_people(panel, fit, threshold)
    free, frequent = people[people["free rider"]], people[people["frequent switcher"]]
    adopting = clustered_share(free["rival_adopted"], free["unit"]) if len(free) else None
    return {
        "free riders who adopt a rival": adopting,
        "free riders' switch rate": switch_rate(free),
        "frequent switchers": clustered_share(people["frequent switcher"], people["unit"]),
        "frequent switchers' switch rate": switch_rate(frequent),
        "rate down": switch_rate(people, "down"),
        "rate up": switch_rate(people, "up"),
        **length_effects(people),
        **asymmetries(panel),
    }


def implied_statistics(
    rival: IntentionFit,
    panel: pd.DataFrame,
    fit: IntentionFit,
    threshold: float = 0.5,
    *,
    n_replays: int = 5,
    seed: int = 0,
) -> pd.Series:
    """The mean of `time_statistics` over panels in which `rival`'s people face the same others."""
    seeds = np.random.default_rng(seed).integers(2**32, size=n_replays).tolist()
    values = map_tasks(partial(_replayed, rival, panel, fit, threshold), seeds, label="replays")
    return pd.DataFrame(values).mean()


def _replayed(
    rival: IntentionFit, panel: pd.DataFrame, fit: IntentionFit, threshold: float, seed: int
) -> dict[str, float]:
    statistics = time_statistics(rival.replay(panel, seed), fit, threshold)
    return {name: np.nan if each is None else each.value for name, each in statistics.items()}


# %% tags=["not-own-data"]
flippers = [PlayerType("a", "keep", "give", flip=0.1), PlayerType("b", "give", "keep", flip=0.1)]
planted = li.simulate_panel(600, seed, types=flippers, lengths=[7, 28])
known = describe_people(planted, li.fit_intentions(planted, 2, form="published", seed=seed))
per_person, per_transition = (length_slope(known, "switches", per) for per in (None, "transitions"))

# %% tags=["remove-input", "not-own-data"]
chapter.say(f"""
    In this simulation, doubling the length adds {with_interval(per_person)} switches a person,
    which looks like growing unrest. The rate per transition changes by
    {with_interval(per_transition, ".1%")},
    where the truth is zero.
""")

# %% [markdown]
# ## The instrument and the rivals
#
# The claims speak of an intention to free ride and its competitor. Two free tables of rewards need
# not divide play that way, so our instrument has two intentions whose rewards have just two
# features: giving, and distance from the others. Like the published form, it knows nothing of
# inertia. The rivals have all the default model's features, and never switch. The default model is
# simulated too.

# %%
quick = {"n_starts": rival_starts, "seed": seed}
bare = {"features": ("giving", "distance from the others"), "switching": "constant"}
instrument = chapter.cached(li.fit_intentions, panel, 2, **bare, **quick)
default = chapter.cached(li.fit_intentions, panel, seed=seed, max_intentions=max_intentions)
k = max(default.n_intentions, 2)
models = {
    "one intention": chapter.cached(li.fit_intentions, panel, 1, **quick),
    "fixed types": chapter.cached(li.fit_intentions, panel, k, switching="none", **quick),
    "default HIQL": default,
}
observed = time_statistics(panel, instrument, threshold)
implied = {
    name: implied_statistics(model, panel, instrument, threshold, n_replays=replays, seed=seed)
    for name, model in models.items()
}


# %% tags=["remove-input"]
def plot_people(
    panel: pd.DataFrame, posterior: Floats, names: Sequence[str], people: Mapping[str, str]
) -> list[Axes]:
    """Single people's play over the probability of each intention. `people` maps title to id."""
    grid = panels(len(people), 1.9, sharey=True)
    for axes, (title, participant) in zip(grid, people.items(), strict=True):
        mine = np.flatnonzero(panel["participant"] == participant)
        rows, tops = panel.iloc[mine], posterior[mine].cumsum(axis=1)
        for k, colour in enumerate(intention_colours(names)):
            height = posterior[mine, k]
            look = {"color": colour, "alpha": 0.45, "lw": 0, "label": names[k]}
            axes.bar(rows["round"], height, 1, tops[:, k] - height, **look)
        axes.plot(rows["round"], rows["share"], "o-", color=theme.INK, ms=3, lw=1.2, label="Own")
        axes.plot(rows["round"], rows["others_share"], ":", color=theme.INK, lw=1, label="Others")
        axes.set(title=title, ylim=(-0.03, 1.03), xlim=(0.5, rows["round"].max() + 0.5))
        theme.round_axis(axes).set_xlabel("")
    figure = grid[0].figure
    figure.supxlabel("Round", size=9)
    figure.supylabel("Share given; probability", size=9)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center")
    return grid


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


def plot_by_length(people: pd.DataFrame, highlight: str | None, label: str) -> np.ndarray:
    """Four statistics by game length, a dot for each study and length, sized by its people.

    The study `highlight` is coloured, and named `label`.
    """
    grid = plt.subplots(2, 2, figsize=(theme.WIDTH, 4.8), sharex=True)[1]
    counted = people.assign(one=1)
    measures = {
        "Free riders' switches per transition": (counted["free rider"], "switches", "transitions"),
        "People who are consistent cooperators": (
            counted["one"] > 0,
            "consistent cooperator",
            "one",
        ),
        "Everyone's switches per transition": (counted["one"] > 0, "switches", "transitions"),
        "Mean share given": (counted["one"] > 0, "mean", "one"),
    }
    for axes, (title, (rows, top, bottom)) in zip(grid.ravel(), measures.items(), strict=True):
        cells = counted[rows].groupby(["study", "n_rounds"], as_index=False).sum(numeric_only=True)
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


def describe_rival(words: str, seen: Estimate | None, implied: float, spec: str) -> str:
    """What follows from setting a statistic beside its value among people who never switch."""
    if seen is None or np.isnan(implied) or np.isinf(seen.low):
        return "There is too little to compare with people who never switch."
    if seen.low <= implied <= seen.high:
        verdict = "inside the observed interval, so this figure is no evidence of switching"
    elif abs(implied) > abs(seen.value) and implied * seen.value >= 0:
        verdict = "even more than we observe, so this figure is no evidence of switching"
    else:
        verdict = "short of what we observe, so fixed types miss something here"
    shown = number(implied, spec)
    return f"Simulated fixed types, who never switch, show {words} of {shown}. That is {verdict}."


# %% tags=["remove-input"]
people = describe_people(panel, instrument, threshold)


def beside_rivals(rows: dict[str, str], name: str, caption: str, spec: str = ".1%") -> None:
    table = pd.DataFrame({f"Simulated: {model}": s for model, s in implied.items()})
    table.insert(0, "Observed", pd.Series(observed))
    table = table.loc[list(rows)].rename(rows).rename_axis("Statistic")
    chapter.table(table, name, caption=caption, formats=spec)


def rival_reading(statistic: str, words: str, spec: str = ".1%") -> str:
    return describe_rival(words, observed[statistic], implied["fixed types"][statistic], spec)


low, high = instrument.profile["gives"]
chapter.say(f"""
    The instrument's intentions give {low:.0%} and {high:.0%} of the endowment. We pick out three
    kinds of player by the rules that name the clusters of Part I. Here they apply to single people,
    so that observed and simulated people are sorted alike.
""")
chapter.say(
    "\n".join(
        f"- **{kind.capitalize()}** ({counted(people[kind].sum(), 'person', 'people')}): "
        f"{RULES[kind][0]}."
        for kind in KINDS
    )
)
sides = ["give little", "give much"]
kinds = people[list(KINDS)].assign(other=True).idxmax(axis=1)
chapter.figure(
    plot_intention_paths(
        panel, instrument.posterior, sides, kinds.astype(pd.CategoricalDtype([*KINDS, "other"]))
    ),
    "paths",
    caption=f"{describe_drift(panel, instrument.posterior, sides)} Each panel is for the n people "
    "of one kind, and anyone who meets two rules is shown under the first.",
    alt="Stacked areas of two intentions from the first round to the last, by kind of player.",
)
beside_rivals(
    {"rate down": "Switches to giving less", "rate up": "Switches to giving more"},
    "directions",
    "Switches per transition, as the instrument reads them. Nobody switches intention in the first "
    "two simulations.",
)
chapter.say(rival_reading("rate down", "a rate of switches to giving less"))

# %% [markdown]
# ## Are free riders ever tempted?
#
# An intention is *adopted* in a round if its probability there exceeds a threshold. We read "never"
# generously, as fewer than one free rider in twenty.


# %% tags=["remove-input"]
def from_source(key: str, statement: str, measure: str, **rule: float | str) -> Claim:
    return Claim(key, statement, "Hausladen et al.", "no figure given", measure, **rule)


never_adopts = from_source(
    "rival_never_adopted",
    "A free rider's competing intention never reaches adoption",
    f"Share of free riders whose other intention passes probability {threshold:g} in some round",
    below=0.05,
    spec=".0%",
)
really_switch = from_source(
    "switchers_not_noise",
    "Frequent switchers move between intentions, and are not just noisy",
    "Among frequent switchers, held-out gain of switching over fixed types, in nats a decision",
    above=NEGLIGIBLE,
    spec=".3f",
)

# %% tags=["remove-input"]
verdicts = [chapter.claim(never_adopts, observed["free riders who adopt a rival"])]
beside_rivals(
    {
        "free riders who adopt a rival": "Free riders who ever adopt the other intention",
        "free riders' switch rate": "Their switches per transition",
    },
    "free-riders",
    "Free riders, observed and simulated, under the same instrument.",
)
chapter.say(rival_reading("free riders who adopt a rival", "a rate of adoption"))
riders = panel["participant"].isin(people.index[people["free rider"]])
if riders.any():
    tempted = panel[riders & (instrument.posterior[:, 1] > threshold)]
    later = tempted.loc[tempted["round"] > 2, "participant"]
    free = people[people["free rider"]]
    average = (
        pd.Series(instrument.posterior[:, 1], panel.index)[riders].groupby(panel["round"]).mean()
    )
    relapse = clustered_share(free.index.isin(later), free["unit"])
    chapter.say(f"""
        Timing matters, because someone may open generously and then give up for good. After round
        2, {with_interval(relapse, ".0%")} of free riders hold the intention that gives more at
        some point. The claim may instead be about the average free rider: the mean probability of
        that intention peaks at {average.max():.2f}, in round {average.idxmax()}, and so
        {"passes" if average.max() > threshold else "stays below"} the threshold.
    """)

# %% [markdown]
# ## Switching, or noise?
#
# A jumpy series looks like switching to the instrument whatever its cause. The test that can fail
# is prediction. Fixed types may include a noisy type; if frequent switchers are merely noisy, a
# model that lets them switch will predict them no better in groups that it has not seen.

# %%
switching, fixed = (
    chapter.cached(held_out_scores, panel, k, n_folds=3, **options, **quick)
    for options in ({}, {"switching": "none"})
)
jumpy = panel["participant"].isin(people.index[people["frequent switcher"]]).to_numpy()
gain = clustered_mean((switching - fixed)[jumpy], panel["unit"][jumpy]) if jumpy.any() else None

# %% tags=["remove-input"]
if jumpy.any():
    ranked = people[people["frequent switcher"]].sort_values("mean", kind="stable").index
    picks = dict.fromkeys(ranked[len(ranked) * np.arange(1, 4) // 4])
    shown = {f"Frequent switcher {n + 1}": participant for n, participant in enumerate(picks)}
    chapter.figure(
        plot_people(panel, instrument.posterior, sides, shown),
        "switchers",
        caption="Frequent switchers at the quartiles of mean giving, over the instrument's "
        "probability of each intention.",
        alt="Jagged lines of contributions over bars of the probability of two intentions.",
    )
verdicts.append(chapter.claim(really_switch, gain))
if jumpy.any() and not jumpy.all():
    rest = clustered_mean((switching - fixed)[~jumpy], panel["unit"][~jumpy])
    apart = "clearly" if gain.low > rest.high else "not clearly"
    chapter.say(f"""
        For everybody else the gain is {with_interval(rest, ".3f")}, so it is {apart} larger for
        frequent switchers. Even with switching, the
        model gives a frequent switcher's decision a typical probability of
        {np.exp(switching[jumpy].mean()):.0%}, against {np.exp(switching[~jumpy].mean()):.0%} for
        the others.
    """)
beside_rivals(
    {
        "frequent switchers": "People who are frequent switchers",
        "frequent switchers' switch rate": "Their switches per transition",
    },
    "frequent-switchers",
    "How many frequent switchers the rule finds, and how often the instrument sees them switch.",
)
chapter.say(rival_reading("frequent switchers", "a share of frequent switchers"))

# %% [markdown]
# ## Does length matter?
#
# Each test is a least-squares slope on the logarithm of the length, so it is the change that goes
# with a game twice as long. "Does not depend on length" needs a margin: we allow five points.

# %% tags=["remove-input"]
by_length = {
    "free riders' switching": from_source(
        "free_riding_less_stable",
        "Free riding is less stable in long games",
        "Change in free riders' switches per transition when length doubles",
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
        "Change in switches per transition when length doubles",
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
lengths = people.groupby("study")["n_rounds"].nunique()
varied = lengths.idxmax() if len(lengths) > 1 and lengths.max() > 1 else None
several = people["n_rounds"].nunique() > 1
if several:
    chapter.figure(
        plot_by_length(people, varied, study_name(varied) if varied else ""),
        "length",
        caption="Length can be told from study only where one study has several lengths. There is "
        f"a dot for each study and length, sized by its people ({len(people):,} in all).",
        alt="Four scatter plots of switching and giving against the length of the game.",
    )
else:
    chapter.say("All games here have the same length, so none of these four can be tested.")
across = {name: chapter.claim(claim, observed[name]) for name, claim in by_length.items()}
verdicts += across.values()
if several:
    labels = {
        "free riders' switching": "Free riders' switches per transition",
        "consistent cooperators": "Share of consistent cooperators",
        "switching": "Everyone's switches per transition",
        "giving": "Mean share given",
    }
    beside_rivals(
        labels,
        "length",
        "The change when length doubles. Simulated people face the same others, so they inherit "
        "part of any difference between studies.",
    )
    chapter.say(rival_reading("switching", "a change in everyone's switching"))

# %% tags=["remove-input"]
if varied is not None:
    inside = people[people["study"] == varied]
    within, name = length_effects(inside), plain(study_name(varied))
    chapter.say(f"""
        Those intervals treat groups as independent, but length also varies
        between {len(lengths)} studies. {name} has {lengths.max()} lengths within one study, in
        {counted(inside["unit"].nunique(), "standard game")}. Here are the same tests there.
    """)
    alone = {
        key: chapter.claim(
            replace(
                claim, key=f"{claim.key}_within", statement=f"{claim.statement}, within a study"
            ),
            within[key],
        )
        for key, claim in by_length.items()
    }
    confirmed = [key for key in by_length if across[key] == alone[key] != CANNOT_TELL]
    decided = sum(verdict != CANNOT_TELL for verdict in across.values())
    chapter.say(f"""
        Of {counted(decided, "verdict")} reached across studies, the single study confirms
        {len(confirmed) or "none"}. A slope across studies that is not confirmed describes these
        studies, and need not be an effect of length. The single study is free of that doubt,
        but has fewer games, and we have now made eight tests: one may pass by chance.
    """)
    games = corpus.everything
    games = games[(games["study"] == varied) & (games["n_rounds"] >= MIN_ROUNDS)]
    if games["unit"].nunique() > inside["unit"].nunique():
        wider = length_effects(describe_people(games, instrument, threshold))
        table = pd.DataFrame({"All studies": observed, "One study": within, "All its games": wider})
        table = table.loc[list(labels)]
        table["Verdict on all its games"] = [by_length[key].verdict(wider[key]) for key in labels]
        chapter.table(
            table.rename(labels).rename_axis("Change when length doubles"),
            "within",
            caption=f"The last two columns add that study's games with chat, punishment or "
            f"reward, {games['unit'].nunique()} in all: more evidence, about more varied games.",
            formats=".1%",
        )
elif several and len(lengths) > 1:
    chapter.say("No single study here varies the length, so length and study cannot be separated.")

# %% [markdown]
# ## After good news and bad
#
# {cite:t}`nax2016` find that people search differently after their payoff rises and after it falls.
# We test the version that {cite:t}`hausladen2025` state, in which the news is a rise or a fall in
# the others' mean from two rounds ago to the last. It needs no model of intentions.

# %% tags=["remove-input"]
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
verdicts += [chapter.claim(claim, observed[name]) for name, claim in after_news.items()]
grid = default.model.grid
in_levels = panel.assign(share=grid.values[grid.level_of(panel["share"])])
series = {"Observed": adjustments(in_levels)} | {
    f"Simulated: {name}": adjustments(model.replay(panel, seed)) for name, model in models.items()
}
if len(series["Observed"]):
    chapter.figure(
        plot_adjustments(series),
        "news",
        caption="If the direction of the news did not matter, each curve would be symmetric. "
        f"There are {len(series['Observed']):,} decisions. "
        "Contributions are rounded to the five levels, on which the models choose.",
        alt="Two line charts of inertia and variability against the change in the others' mean.",
    )
observed |= {f"{name} in levels": value for name, value in asymmetries(in_levels).items()}
implied = {
    model: pd.concat([values, values[list(after_news)].add_suffix(" in levels")])
    for model, values in implied.items()
}
beside_rivals(
    {
        "inertia in levels": "Extra inertia after a rise",
        "variability in levels": "Extra spread after a fall",
    },
    "news",
    "The two asymmetries on the five levels. No model has a term for the direction of the news.",
    ".3f",
)
unmatched = [
    f"the extra {name}"
    for key, name in (("inertia in levels", "inertia"), ("variability in levels", "spread"))
    if observed[key] and observed[key].low > max(values[key] for values in implied.values())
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
# **The instrument decides what counts as a switch.** Here are the same people under two more. The
# published form is fitted on five equal bins. The default model allows for inertia, so it need not
# call a change of level a change of mind, and may see a change of mind where the level stays.

# %% tags=["remove-input"]
others = {
    "Published HIQL": li.fit_intentions(panel, 2, form="published", grid=equal_bins(5), seed=seed)
} | ({"Default HIQL": default} if default.n_intentions > 1 else {})
readings = {name: time_statistics(panel, other, threshold) for name, other in others.items()}
rows = {
    "free riders who adopt a rival": "Free riders who adopt another",
    "free riders' switch rate": "Free riders' switch rate",
    "frequent switchers' switch rate": "Frequent switchers' rate",
    "free riders' switching": "Free riders' rate, on doubling",
    "switching": "Everyone's rate, on doubling",
}
chapter.table(
    pd.DataFrame({"Our instrument": observed} | readings).loc[list(rows)].rename(rows),
    "instruments",
    caption="The statistics that rest on inferred intentions. The last two are slopes on length.",
    formats=".1%",
)
tests = {"free riders who adopt a rival": never_adopts} | {
    key: by_length[key] for key in ("free riders' switching", "switching")
}
moved = [
    f'"{claim.statement}" ({name}: *{claim.verdict(reading[key])}*)'
    for name, reading in readings.items()
    for key, claim in tests.items()
    if claim.verdict(reading[key]) != claim.verdict(observed[key])
]
chapter.say(f"Another instrument changes the verdict on {listed(moved, 'none of the claims')}.")

# %% [markdown]
# **Kinds are defined by the outcome.** A low mean over 7 rounds leaves no room for a generous
# spell, and a low mean over 30 does. Free riders in long games may therefore look less steady for
# arithmetical reasons. The simulated columns share that bias, which is why they are there.
#
# ## Key ideas
#
# - Count switches per transition, and each direction apart.
# - A statistic is evidence of switching only if people who never switch fail to produce it.
# - A slope across studies mixes length with everything else in which the studies differ.
# - A claim about inferred intentions is also a claim about the instrument that inferred them.
#
# ## Exercises
#
# **1.** How much does the finding on free riders owe to the threshold? Try 0.5, 0.8 and 0.95.

# %% tags=["solution"]
adopting = {
    level: time_statistics(panel, instrument, level)["free riders who adopt a rival"]
    for level in (0.5, 0.8, 0.95)
}
chapter.table(
    pd.DataFrame({"Free riders who adopt the other intention": adopting}).rename_axis("Threshold"),
    "thresholds",
    caption="A stricter threshold can only lower the share.",
    formats={"Free riders who adopt the other intention": ".0%"},
)

# %% [markdown] tags=["not-own-data"]
# **2.** Simulate people who give at first and quit once, at some point in the game. How does their
# switch rate per transition depend on length?

# %% tags=["solution", "not-own-data"]
quitters = li.simulate_panel(400, seed, types=["quitter"], lengths=[7, 28])
read = describe_people(quitters, li.fit_intentions(quitters, 2, form="published", seed=seed))
chapter.say(f"""
    It changes by {with_interval(length_slope(read, "switches", "transitions"), ".1%")} when length
    doubles. One switch a game is spread over more transitions, so counting per transition has its
    own blind spot: a falling rate may mean only that the same change comes once in every game.
""")

# %% tags=["remove-cell"]
held, failed, open_ = (verdicts.count(each) for each in (HOLDS, DOES_NOT_HOLD, CANNOT_TELL))
chapter.record(claims_held=held, claims_failed=failed, claims_open=open_)
chapter.finish(
    f"Of {len(verdicts)} published claims about how steady people are, in short games and long, "
    f"the data as a whole support {held}, contradict {failed} and leave {open_} open."
)
