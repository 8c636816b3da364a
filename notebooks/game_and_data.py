# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The game and the data
#
# Give a few strangers some money and a common project that benefits them all. How much do they put
# in, and what happens when they play again and again? This chapter sets out the game, says which
# decisions the book analyses, and measures the pattern that every later model has to explain.
# {cite:t}`ledyard1995` surveys the early experiments.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import math
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

import latent_intentions as li
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.drawing import theme
from latent_intentions.economy.engine import Game
from latent_intentions.evaluation.decline import fall, mean_path
from latent_intentions.panel.history import history_of
from latent_intentions.panel.studies.catalogue import study_name, unread_rows
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import MIN_ROUNDS, Corpus, load_corpus
from latent_intentions.report.text import counted, listed, plain, with_interval
from latent_intentions.stats.clustered import clustered_mean

chapter = Chapter("game_and_data", output)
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
# ## The dilemma
#
# A group of $n$ people plays for $T$ rounds. In each round everyone receives an endowment of $E$
# tokens and decides, unseen by the others, how many to contribute. Every token contributed pays
# each member $\alpha$ tokens, whoever gave it. This $\alpha$ is the *return*, often called the
# marginal per capita return. Write $c_{it}$ for the share of the endowment that person $i$ gives
# in round $t$, and $m_{it}$ for the mean share of the other members. That person earns
#
# $$
# E \times \bigl[\,1 - c_{it} + \alpha\,\bigl(c_{it} + (n-1)\,m_{it}\bigr)\bigr].
# $$
#
# Experimenters choose $1/n < \alpha < 1$. Because $\alpha < 1$, a token given is a loss to the
# giver, whatever the others do. Because $n\alpha > 1$, it is a gain to the group.


# %% tags=["remove-input", "not-own-data"]
def plot_payoffs(game: Game) -> Axes:
    """One player's earnings against their contribution, for three things the others might do."""
    axes = plt.subplots(figsize=(theme.WIDTH, 3))[1]
    own = np.array([0, game.endowment])
    cases = (1, "everything", theme.BLUE), (0.5, "half", theme.GREY), (0, "nothing", theme.RED)
    for others, amount, colour in cases:
        earned = game.endowment * game.payoff(own / game.endowment, others)
        axes.plot(own, earned, color=colour)
        label, end = f"The others give {amount}", (own[1], earned[1])
        axes.annotate(label, end, (8, 0), textcoords="offset points", va="center", color=colour)
    marks = (0, "Nobody gives", (0, 7), "left"), (1, "Everybody gives", (0, -15), "right")
    for share, label, offset, side in marks:
        point = share * game.endowment, game.endowment * float(game.payoff(share, share))
        axes.plot(*point, "o", color=theme.INK)
        axes.annotate(f"{label}: {point[1]:g}", point, offset, textcoords="offset points", ha=side)
    axes.set(xlabel="Own contribution (tokens)", ylabel="Own earnings (tokens)", ylim=(0, None))
    axes.set_xticks(np.linspace(0, game.endowment, 5))
    return axes


game = Game()
chapter.figure(
    plot_payoffs(game),
    "payoffs",
    caption=f"Every line slopes down, yet all earn more when all give. A common design: "
    f"{game.group_size} players, {game.endowment:g} tokens and a return of {game.mpcr:g}.",
    alt="Three falling lines of own earnings against own contribution, one above the other.",
    simulated=False,
)

# %% [markdown]
# Suppose that everyone cares for their own earnings alone, and that this and the length of the
# game are common knowledge. Nobody gives in the last round. There is then nothing to gain by
# giving in the round before, and so on back to the first. Any contribution at all is therefore
# evidence of something else: other goals, doubts about the other players, or confusion.

# %% [markdown] tags=["not-own-data"]
# ## A decline with a known cause
#
# A fall in contributions looks like people changing their minds, but it need not be. We simulate
# two populations in which nobody's rule ever changes. Each has the same share of free riders, who
# aim to give nothing. In the first, the rest aim to give everything. In the second, the rest are
# conditional cooperators, who aim at a little less than the others gave in the round before.
#
# The *fall* is a person's share in the first round less their share in the last, averaged over
# people. Its true value in the first population is zero.

# %% tags=["not-own-data"]
planted = {
    f"Free riders and {rest}s": li.simulate_panel(
        400, seed, types={"free rider": 0.25, rest: 0.75}, lengths=[10]
    )
    for rest in ("cooperator", "conditional cooperator")
}
steady, sliding = (fall(population) for population in planted.values())


# %% tags=["remove-input"]
def plot_mean_path(panel: pd.DataFrame, axes: Axes) -> None:
    """The mean share by round with its 95% band, over the paths of up to 30 single units."""
    by_unit = panel.pivot_table("share", "round", "unit")
    step = math.ceil(by_unit.shape[1] / 30)
    axes.plot(by_unit.iloc[:, ::step], color=theme.GREY, alpha=0.25, linewidth=0.6)
    path = mean_path(panel)
    band = path["low"].clip(0, 1), path["high"].clip(0, 1)
    axes.fill_between(path.index, *band, color=theme.BLUE, alpha=0.25, linewidth=0, zorder=3)
    axes.plot(path["value"], color=theme.BLUE, linewidth=2, zorder=4)
    axes.set_xlim(0.7, path.index.max() + 0.3)
    theme.share_axis(theme.round_axis(axes), "Share given")


def plot_mean_paths(panels: Mapping[str, pd.DataFrame]) -> np.ndarray:
    """`plot_mean_path` for each named panel, side by side."""
    n_columns = min(len(panels), 4)
    n_rows = math.ceil(len(panels) / n_columns)
    size = theme.WIDTH, 0.4 + 2.1 * n_rows
    grid = plt.subplots(n_rows, n_columns, figsize=size, sharey=True, squeeze=False)[1]
    for axes, (name, panel) in zip(grid.flat, panels.items(), strict=False):
        plot_mean_path(panel, axes)
        axes.set_title(f"{name}\n{panel['person'].nunique():,} people", parse_math=False)
    for axes in grid[:, 1:].flat:
        axes.set_ylabel("")
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    return grid


# %% tags=["remove-input", "not-own-data"]
chapter.figure(
    plot_mean_paths(planted),
    "planted",
    caption="Fixed rules can produce a decline. The heavy line is the mean, with its 95% band; "
    "faint lines are single groups.",
    alt="Mean contributions by round in two simulated populations, one flat and one falling.",
    simulated=True,
)
chapter.say(f"""
    With cooperators who ignore the others, the measured fall is {with_interval(steady)} of the
    endowment; the brackets, here and throughout the book, hold a 95% interval. With conditional
    cooperators it is {with_interval(sliding)}. A free rider pulls down the mean that the others
    match, and they then pull down one another. {{cite:t}}`fischbacher2010` trace the decline in
    their experiment to imperfect matching of this kind.
""")

# %% [markdown]
# ## The data
#
# All analyses start from one table, the *panel*, with a row for each decision. Contributions
# become shares of the endowment, so that different designs can be compared. A missed decision is
# an absent row, and is never filled in.
#
# Group mates react to one another, so their decisions are not separate pieces of evidence. A *unit*
# is everyone linked by ever having shared a group. Among *partners*, who stay together, it is the
# group. Among *strangers*, who are regrouped each round, it is the whole pool from which the groups
# were drawn. Partners who are regrouped for a second game also join their groups into one unit. Our
# intervals treat units, and nothing smaller, as independent.


# %% tags=["remove-input"]
def assembly_table(corpus: Corpus) -> pd.DataFrame:
    """From all that the files hold to the analysed panel, a row a step. The rows add up."""
    steps = corpus.exclusions
    if corpus.kind == "studies":
        unread = unread_rows(corpus.folder)
        unread["reason"] += " (" + unread["study"].map(study_name).astype(str) + ")"
        steps = pd.concat([unread, steps])
    left_out = steps.set_index("reason")[["people", "decisions"]].astype(int)
    kept = pd.Series({"people": corpus.panel["person"].nunique(), "decisions": len(corpus.panel)})
    table = pd.concat(
        [(kept + left_out.sum()).to_frame("At the start").T, -left_out, kept.to_frame("Analysed").T]
    )
    return table.rename(columns=str.capitalize).rename_axis("Step")


# %% tags=["remove-input"]
def span(values: pd.Series) -> str:
    if values.isna().all():
        return "unknown"
    low, high = values.min(), values.max()
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def design_table(panel: pd.DataFrame) -> pd.DataFrame:
    """A row a study: its size and the rules of its games."""
    panel = panel.reindex(columns=panel.columns.union(["mpcr", "matching"]))
    rows = {
        study_name(study): {
            "People": part["person"].nunique(),
            "Decisions": len(part),
            "Units": part["unit"].nunique(),
            "Rounds": span(part["n_rounds"]),
            "Group size": span(part["group_size"]),
            "Return": span(part["mpcr"].round(2)),
            "Matching": ", ".join(sorted(part["matching"].dropna().unique())) or "unknown",
        }
        for study, part in panel.groupby("study")
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Study")


# %% tags=["remove-input"]
if corpus.kind == "studies":
    cited = {
        "alsobay_2025": "alsobay2025",
        "fischbacher_gaechter_2010": "fischbacher2010",
        "fraser_nettle_2020": "fraser2020",
        "gaechter_2017": "gaechter2017",
        "grandjean_2022": "grandjean2022",
        "hausladen_sample": "hausladen2026",
        "herrmann_2008": "herrmann2008",
        "jonsson_2025": "jonsson2025",
    }
    sources = listed(f"{{cite:t}}`{cited[study]}`" for study in sorted(set(panel["study"])))
    chapter.say(f"""
        The decisions were made public by {sources}. We keep the *standard game*, which has
        no punishment, reward, chat, disaster risk, taking frame or sorting of players.
    """)
elif corpus.kind == "simulated":
    chapter.say(f"""
        In the simulated corpus each game length stands in for a study. Its people are of
        {counted(panel["true_type"].nunique(), "known type")}:
        {listed(sorted(set(panel["true_type"])))}. A quitter gives everything and then stops for
        good, while a switcher goes back and forth between giving and keeping. Later chapters call
        such paths those of a *threshold switcher* and a *frequent switcher*.
    """)
else:
    chapter.say("""
        Your ids were replaced by anonymous numbers, and columns that the analysis does not need
        were never passed on. Timeouts and bots, where the files mark them, are not analysed as
        choices, but still count in the mean that their group mates saw.
    """)
    for note in corpus.notes:
        chapter.say(f"**Please check.** {plain(note)}")
    if corpus.skipped:
        chapter.say(
            f"Files or sheets skipped because they hold no decisions: {len(corpus.skipped)}."
        )
chapter.say(f"""
    Games of fewer than {MIN_ROUNDS} rounds are left out, because they are too short to show a
    pattern of play.
""")
chapter.table(
    assembly_table(corpus),
    "assembly",
    caption="Every exclusion, in the order applied. A person is counted at the step that removes "
    "their last decision.",
)
chapter.table(
    design_table(panel),
    "design",
    caption="What is analysed. The number of units, more than the number of people, decides how "
    "much a study can tell us.",
)

# %% [markdown]
# ## Does cooperation decline?
#
# This book re-examines the study of {cite:t}`hausladen2026`, whom we call *the authors*. Their
# starting point is that contributions fall as the game goes on. For each such claim we say what we
# will measure, and which values would bear it out. The claim *holds* if our whole interval lies
# among those values, and *does not hold* if none of it does. Otherwise we *cannot tell*.
#
# Here we measure the *fall*: a person's share in the first round less their share in the last,
# averaged over people. We ask for more than 0.05, one token in twenty, so that a trivial fall
# cannot pass merely because the sample is large.

# %% tags=["remove-input"]
decline = Claim(
    key="decline",
    statement="Contributions start well above zero and fall as the game goes on",
    source="Hausladen et al.",
    theirs="a decline; no figure given",
    measure="The fall in a person's share of the endowment from the first round to the last",
    above=0.05,
)


# %% tags=["remove-input"]
def decline_table(panel: pd.DataFrame, by: str = "study") -> pd.DataFrame:
    """The mean share in the first and the last round, and the `fall`, for each value of `by`."""
    rows = {
        name: {
            "first": part.loc[part["round"] == 1, "share"].mean(),
            "last": part.loc[part["round"] == part["n_rounds"], "share"].mean(),
            "fall": fall(part),
        }
        for name, part in panel.groupby(by)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(by)


# %%
overall = fall(panel)
before_last_round = fall(panel, before_end=1)
by_study = decline_table(panel)

# %% tags=["remove-input"]
chapter.claim(decline, overall)
first_round = panel[panel["round"] == 1]
last_round = panel[panel["round"] == panel["n_rounds"]]
opening = clustered_mean(first_round["share"], first_round["unit"])
closing = clustered_mean(last_round["share"], last_round["unit"])
timing = (
    "so the decline is not just a reaction to the final round"
    if before_last_round.low > 0
    else "so these data do not establish a decline before the final round"
)
chapter.say(f"""
    People give {with_interval(opening, ".0%")} of the endowment in the first round and
    {with_interval(closing, ".0%")} in the last. Measured to the last round but one, the fall is
    {with_interval(before_last_round)}, {timing}.
""")

# %% tags=["remove-input"]
usual_length = panel.groupby("study")["n_rounds"].transform(lambda rounds: rounds.mode().max())
drawn = panel[panel["n_rounds"] == usual_length]
ends_lower = decline_table(drawn).eval("last < first")
trend = f"The mean share ends {'lower' if ends_lower.all() else 'no lower'} than it began"
if len(ends_lower) > 1:
    trend = f"The mean ends lower than it began in {ends_lower.sum()} of {len(ends_lower)} charts"
caption = f"{trend}. The band is its 95% interval, and faint lines are some of the single units."
if len(drawn) < len(panel):
    caption += " Where a study has several game lengths, the one with most decisions is drawn."
chapter.figure(
    plot_mean_paths({study_name(study): rows for study, rows in drawn.groupby("study")}),
    "decline",
    caption=caption,
    alt="One small line chart for each study, of the mean contribution by round.",
)

# %% tags=["remove-input"]
chapter.table(
    by_study.rename(index=study_name)
    .rename_axis("Study")
    .set_axis(["First round", "Last round", "Fall"], axis=1),
    "decline",
    caption="Mean shares of the endowment and their fall, over all of a study's analysed games. "
    "The fall counts only the people who decided in both rounds.",
)
unclear = [plain(study_name(study)) for study, row in by_study["fall"].items() if not row.low > 0]
if len(by_study) > 1:
    chapter.say(
        f"The interval for the fall lies above zero in {len(by_study) - len(unclear)} of the "
        f"{len(by_study)} studies." + (f" It does not in {listed(unclear)}." if unclear else "")
    )

# %% [markdown]
# ## What the mean hides
#
# A mean of one half could come from everybody giving half, or from half of them giving everything.
# To tell these apart we sort decisions into five levels. Nothing and everything get a level each,
# and the rest is cut into thirds. Later models of this game are scored on these same levels.


# %% tags=["remove-input"]
def plot_level_shares(panel: pd.DataFrame) -> Axes:
    """How decisions divide among the five levels, from the first round to the last."""
    axes = plt.subplots(figsize=(theme.WIDTH, 2.8))[1]
    played = (panel["round"] - 1) / (panel["n_rounds"] - 1).clip(lower=1)
    stage = np.where(played == 0, 0, 1 + np.floor(3 * played)).astype(int)
    shares = pd.crosstab(stage, FIVE_LEVELS.level_of(panel["share"]), normalize="index")
    shares = shares.reindex(columns=range(len(FIVE_LEVELS)), fill_value=0.0)
    stages = "First round", "Early", "Middle", "Late", "Last round"
    names = [stages[index] for index in shares.index]
    colours = plt.get_cmap(theme.SHARE_COLOURMAP)(FIVE_LEVELS.values)
    starts = shares.cumsum(axis=1) - shares
    for level, name in enumerate(FIVE_LEVELS.names):
        bars = axes.barh(names, shares[level], left=starts[level], color=colours[level], label=name)
        labels = [f"{share:.0%}" if share >= 0.05 else "" for share in shares[level]]
        ink = "white" if FIVE_LEVELS.values[level] <= 0.5 else theme.INK
        axes.bar_label(bars, labels, label_type="center", color=ink, size=8)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(0, 1), xlabel="Decisions")
    axes.legend(title="Share given", loc="center left", bbox_to_anchor=(1, 0.5))
    return axes


# %% tags=["remove-input"]
at_ends = panel["share"].isin([0, 1]).mean()
chapter.figure(
    plot_level_shares(panel),
    "levels",
    caption=f"Of all {len(panel):,} decisions, {at_ends:.0%} are nothing or everything. Early, "
    "middle and late are the thirds of each game, without its first and last rounds.",
    alt="Stacked bars of the five contribution levels at five stages of the game.",
)
history = history_of(panel)
change = (history.column("share") - history.own)[history.follows]
chapter.say(f"""
    Giving nothing accounts for {(first_round["share"] == 0).mean():.0%} of first rounds and
    {(last_round["share"] == 0).mean():.0%} of last rounds. From one round to the next, people
    lower their contribution {(change < 0).mean():.0%} of the time, raise it
    {(change > 0).mean():.0%} of the time, and repeat it {(change == 0).mean():.0%} of the time.
    A model of the mean alone would miss all of this, which is why the next chapters look at each
    person's whole path.
""")

# %% [markdown]
# ## Where it breaks
#
# **Counting decisions as independent.** The textbook standard error of a mean assumes that each
# row is a fresh draw. Here is what that assumption does to the mean share.

# %%
by_decision = clustered_mean(panel["share"], panel.index)
by_unit = clustered_mean(panel["share"], panel["unit"])

# %% tags=["remove-input"]
if np.isfinite(by_unit.standard_error) and by_unit.standard_error > 0:
    worth = len(panel) * (by_decision.standard_error / by_unit.standard_error) ** 2
    chapter.say(f"""
        Taking decisions as independent gives {with_interval(by_decision, ".3f")}. Taking units
        as independent gives {with_interval(by_unit, ".3f")}. For this purpose the
        {len(panel):,} decisions are worth about {worth:,.0f} independent ones.
    """)
else:
    chapter.say("These data show no variation between units, so the two cannot be compared.")

# %% [markdown]
# **Pooling games of different lengths.** Round 10 is the end of one game and the middle of another.
# A mean by round number jumps wherever the shorter games drop out, even if nobody changes course.

# %% tags=["remove-input"]
lengths = panel["n_rounds"].value_counts()
shorter = lengths.drop(lengths.index.max())
if shorter.empty:
    chapter.say("All games here have the same length, so this trap does not arise.")
else:
    end = shorter.idxmax()
    pooled = panel.groupby("round")["share"].mean().reindex([end, end + 1])
    staying = panel[panel["n_rounds"] > end].groupby("round")["share"].mean().reindex(pooled.index)
    chapter.say(f"""
        Between rounds {end} and {end + 1} the pooled mean goes from {pooled[end]:.2f} to
        {pooled[end + 1]:.2f}. Among the people whose games include both rounds, it goes from
        {staying[end]:.2f} to {staying[end + 1]:.2f}. Only the second pair compares like with like:
        the first also reflects who has left.
    """)

# %% [markdown]
# ## Key ideas
#
# - Giving costs the giver and benefits the group, so own earnings alone predict no giving.
# - A falling mean does not show that anyone's goals changed. Fixed rules that feed on one another
#   can produce it too.
# - Evidence comes in units: groups, or whole pools of strangers.
# - Compare people with themselves, or games of one length, before reading a trend.

# %% [markdown] tags=["not-own-data"]
# ## Exercises
#
# **1.** In a group of four with a return of 0.4, how many people must give everything for each of
# those givers to earn more than if nobody gave?

# %% tags=["solution", "not-own-data"]
givers = np.arange(1, 5)
earnings = Game().payoff(own=1, others=(givers - 1) / 3)
chapter.say(f"""
    If nobody gives, each keeps one endowment. A giver keeps nothing, and earns 0.4 endowments from
    every member who gives. With one to four givers that makes
    {listed(f"{earned:.1f}" for earned in earnings)}, so it takes {givers[earnings > 1][0]}.
""")

# %% [markdown] tags=["not-own-data"]
# **2.** Does a decline need free riders? Simulate conditional cooperators alone, in games of 10 and
# of 30 rounds, and measure the fall.

# %% tags=["solution", "not-own-data"]
alone = li.simulate_panel(400, seed, types=["conditional cooperator"], lengths=[10, 30])
falls = decline_table(alone, by="n_rounds")["fall"]
chapter.table(
    pd.DataFrame({"Fall": falls}).rename_axis("Rounds"),
    "alone",
    caption="No free riders are needed. When everybody gives a little less than the others did, "
    "the shortfall compounds.",
    simulated=True,
)

# %% tags=["remove-cell"]
chapter.record(
    people=panel["person"].nunique(),
    decisions=len(panel),
    units=panel["unit"].nunique(),
    studies=len(by_study),
    first_round=opening.value,
    last_round=closing.value,
    fall=overall.value,
)
chapter.finish(
    f"People give {opening.value:.0%} of their endowment in the first round and "
    f"{closing.value:.0%} in the last."
)
