# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The types
#
# Some people never give, some always do, and some give until one day they stop. If we sort the
# players by what they did, with no theory of why, which kinds appear, and how common is each?

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
refits = 50  # times that a clustering is redone on a subset of the units
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import json
import math
import textwrap
from collections.abc import Mapping
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, display
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.metrics import adjusted_rand_score
from tslearn.barycenters import dtw_barycenter_averaging

import latent_intentions as li
from latent_intentions.clustering.features import course_of_play, person_features, tipping_rounds
from latent_intentions.clustering.names import RULES, Clusters, type_shares
from latent_intentions.clustering.planted import planted_panel, true_types
from latent_intentions.clustering.recipe import authors_clusters, six_labels
from latent_intentions.clustering.resampling import among, refitted_estimate
from latent_intentions.clustering.trajectories import (
    AUTHORS_METRIC,
    Metric,
    Trajectories,
    comparable_sample,
    on_common_clock,
    trajectories,
)
from latent_intentions.drawing.colours import intention_colours, type_colour
from latent_intentions.drawing.theme import GREY, INK, WIDTH, share_axis
from latent_intentions.drawing.types import game_axis
from latent_intentions.intentions.fit import IntentionFit
from latent_intentions.panel.studies.catalogue import STUDIES, study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, number, plain, with_interval
from latent_intentions.report.typology import too_few_groups
from latent_intentions.stats.clustered import clustered_mean, clustered_share
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import unit_folds

chapter = Chapter("player_types", output)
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
play = trajectories(panel)

# %% [markdown]
# ## From play to named types
#
# `li.cluster_players` takes four steps.
#
# 1. **Series.** Person $i$ becomes a series of pairs $(c_{it}, m_{i,t-1})$: their own share, and
#    the others' mean share in the round before. The second counts a third as much as the first,
#    because a type should describe the person more than their company.
# 2. **Distance.** Dynamic time warping (DTW) compares two series after letting each run a little
#    fast or slow, by up to a quarter of the game {cite:p}`sakoe1978`. Games may differ in length.
# 3. **Clusters.** Spectral clustering imagines a random walk that steps between similar people,
#    and looks for sets of people that the walk seldom leaves {cite:p}`luxburg2007,coifman2006`.
#    Clusters whose members play alike are joined. The rule of the chapter on how many types there
#    are chooses their number $k$, and may answer 1.
# 4. **Names.** A cluster is named after what its members did, by the first rule below that it
#    meets. Its colour follows from the name, and is the same throughout the book.
#
# The naming rules use these features of a person's game.
#
# - The *early* and *late* shares are means weighted towards the start and the end.
# - A *jump* is a change of at least 0.4 of the endowment between rounds, and a *reversal* is a jump
#   against the direction of the one before.
# - A person *tips* if one step down of that size explains 70% of the variance of their shares, and
#   fits better than a straight line.
# - *Reciprocity* is the correlation of $c_{it}$ with $m_{i,t-1}$, once each has its trend removed.
#
# The rules only label the clusters, and play no part in forming them.

# %% tags=["remove-input"]
naming = {name.capitalize(): words for name, (words, _) in RULES.items()}
chapter.table(
    pd.DataFrame({"Rule": naming}).rename_axis("Name"),
    "names",
    caption="How a cluster is named, from the means of its members' features. Clusters that meet "
    "the same rule are told apart, in brackets, by the feature on which they differ most.",
    simulated=False,
)

# %% [markdown] tags=["not-own-data"]
# ## Types that we planted
#
# First a case in which we know the answer. Four kinds of player are dealt at random into groups of
# four, in games of 7, 10, 20 and 30 rounds. Each threshold switcher stops giving at a time of
# their own. The method is told neither the kinds nor how many there are.

# %% tags=["not-own-data"]
kinds = ["free rider", "moderate contributor", "threshold switcher", "consistent cooperator"]
planted = planted_panel(kinds, 240, noise=0.15, seed=seed)
found = chapter.cached(li.cluster_players, planted, seed=seed)


# %% tags=["remove-input"]
def members(play: Trajectories, clusters: Clusters) -> dict[str, Trajectories]:
    """The people of each cluster, by name."""
    labels = clusters.labels.reindex(play.people.index).to_numpy()
    return {name: play.take(labels == label) for label, name in enumerate(clusters.names)}


def plot_heat_maps(members: Mapping[str, Trajectories]) -> Figure:
    """Own and others' shares: a row a person, a block a type, with the most generous on top."""
    total = sum(map(len, members.values()))
    heights = [max(len(people) / total, 0.1) for people in reversed(members.values())]
    figure, grid = plt.subplots(
        len(members),
        3,
        figsize=(WIDTH, 3.6 + 0.3 * len(members)),
        squeeze=False,
        width_ratios=[1, 30, 30],
        height_ratios=heights,
    )
    lengths = np.unique(np.concatenate([people.n_rounds for people in members.values()]))
    points = lengths[0] if len(lengths) == 1 else 60
    span = (0.5, points + 0.5) if len(lengths) == 1 else (0, 1)
    for (strip, *maps), (name, people) in zip(grid[::-1], members.items(), strict=True):
        order = np.argsort(-np.nanmean(people.own, axis=1), kind="stable")
        for axes, shares in zip(maps, (people.own, people.others), strict=True):
            cells = on_common_clock(shares, people.n_rounds, points)[order]
            options = {"aspect": "auto", "interpolation": "nearest", "vmin": 0, "vmax": 1}
            image = axes.imshow(cells, extent=(*span, 0, 1), **options)
        strip.set_facecolor(type_colour(name))
        label = f"{textwrap.fill(name.capitalize(), 22)}\n{len(people):,} people"
        strip.set_ylabel(label, rotation=0, ha="right", va="center", size=8.5)
    for axes in grid.flat:
        axes.spines[:].set_visible(False)
        axes.set(xticks=[], yticks=[])
    for top, bottom, title in zip(grid[0, 1:], grid[-1, 1:], ("Own", "Others' mean"), strict=True):
        top.set_title(f"{title} contribution")
        if len(lengths) == 1:
            bottom.set(xticks=sorted({1, (points + 1) // 2, points}), xlabel="Round")
        else:
            game_axis(bottom)
    figure.colorbar(image, ax=grid, label="Share of endowment", shrink=0.6, aspect=25)
    return figure


# %% tags=["remove-input", "not-own-data"]
chapter.figure(
    plot_heat_maps(members(trajectories(planted), found)),
    "planted",
    caption="The types show in people's own contributions and not in the others', because groups "
    "were formed at random. A row is a person, with their game stretched to a common width.",
    alt="Heat maps of own and others' contributions, in a block for each cluster found.",
    simulated=True,
)
named_right = (found.types == true_types(planted)).sum()
chapter.say(f"""
    The rule chooses $k = {found.k}$, and {named_right} of the {len(found.labels)} people end up
    under the name of the kind that was planted in them.
""")

# %% [markdown]
# ## The types in the data

# %%
typology = chapter.cached(li.cluster_players, panel, seed=seed)

# %% tags=["remove-input"]
PROFILE_FORMATS = {"Share of people": ".0%", "Tip": ".0%"}


def profile_table(play: Trajectories, clusters: Clusters) -> pd.DataFrame:
    """Each cluster's share of people, and the features that can give it its name."""
    titles = {
        "mean": "Mean",
        "early": "Early",
        "late": "Late",
        "reversals": "Reversals",
        "reciprocity": "Reciprocity",
        "tips": "Tip",
        "others": "Group mates",
    }
    table = clusters.profiles[list(titles)].rename(columns=titles)
    shares = type_shares(clusters.types, play.people["unit"], clusters.names)
    table.insert(0, "Share of people", shares)
    return table.rename(index=str.capitalize).rename_axis("Type")


# %% tags=["remove-input"]
shares = type_shares(typology.types, play.people["unit"], typology.names)
features = person_features(play)
if doubt := too_few_groups(play):
    chapter.say(f"**{doubt}** Read what follows as a description of these people only.")
if typology.k == 1:
    chapter.say(f"""
        The rule finds one type, because {typology.choice.reason}. That does not prove that people
        are alike. It says that these data give no good ground for sorting them.
    """)
else:
    commonest = typology.profiles["people"].idxmax()
    least, most = features["mean"][typology.types == commonest].quantile([0.05, 0.95])
    chapter.say(f"""
        The rule chooses $k = {typology.k}$, because {typology.choice.reason}. The commonest
        type is the *{commonest}*, with {with_interval(shares[commonest], ".0%")} of the
        {len(play):,} players. Its members are not all the same: nine in ten of them give, on
        average, between {least:.2f} and {most:.2f} of the endowment.
    """)
chapter.table(
    profile_table(play, typology),
    "profiles",
    caption="What each type did. Mean, early and late are shares of the endowment, as is what the "
    "group mates gave. Reversals are per round, and “Tip” is the share of members who tip. The "
    "intervals allow for dependence within units, but take the clusters as given.",
    formats=PROFILE_FORMATS,
)

# %% tags=["remove-input"]
with np.errstate(invalid="ignore"):  # there is no correlation if everybody gives the same
    likeness = features["mean"].corr(features["others"])
chapter.figure(
    plot_heat_maps(members(play, typology)),
    "heat-maps",
    caption=f"What a person gave and what their group mates gave correlate at {number(likeness)}, "
    f"across all {len(play):,} players. Each is a row, sorted within their type by how much they "
    "gave.",
    alt="Heat maps of own and others' contributions, in a block for each type.",
)

# %% [markdown]
# An average by round blurs anything that people do at different times: a hundred sudden drops
# average to a gentle slope. A *barycentre* warps the members' paths into line before averaging
# them, in search of the path with the least total squared DTW distance to them
# {cite:p}`petitjean2011`. We compute it from the own shares of up to 300 members. It keeps a sudden
# drop sudden, but it also lines up everybody's chance highs and lows, and so makes spikes out of
# noise. Read it for the shape of a game, and the mean for its level and timing.


# %%
def barycentre(people: Trajectories, length: int, seed: int) -> np.ndarray:
    """The path of own shares that lies closest to these people's, warping by up to a quarter."""
    people = people.sample(300, np.random.default_rng(seed))
    stretched = on_common_clock(people.own, people.n_rounds, length)
    paths = [path[~np.isnan(path)] for path in stretched if not np.isnan(path).all()]
    if not paths:
        return np.full(length, np.nanmean(people.own))
    band = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": max((length - 1) // 4, 1)}
    return dtw_barycenter_averaging(paths, length, max_iter=10, metric_params=band)[:, 0]


def barycentres(play: Trajectories, clusters: Clusters, seed: int) -> dict[str, np.ndarray]:
    """Each cluster's barycentre, with a point for each round of the median game, up to 15."""
    length = int(np.clip(np.median(play.n_rounds), 2, 15))
    return {name: barycentre(one, length, seed) for name, one in members(play, clusters).items()}


centres = chapter.cached(barycentres, play, typology, seed)


# %% tags=["remove-input"]
def plot_barycentres(
    members: Mapping[str, Trajectories], barycentres: Mapping[str, np.ndarray]
) -> Figure:
    """Each type's barycentre, over its quartiles, a few members and the mean paths."""
    columns = 3 if len(members) in (5, 6) else min(len(members), 4)
    rows = math.ceil(len(members) / columns)
    figure, grid = plt.subplots(
        rows, columns, figsize=(WIDTH, 0.9 + 1.9 * rows), squeeze=False, sharey=True
    )
    for axes, (name, people) in zip(grid.flat, members.items(), strict=False):
        colour, centre = type_colour(name), barycentres[name]
        time = np.linspace(0, 1, len(centre))
        own, others = (
            pd.DataFrame(on_common_clock(shares, people.n_rounds, len(centre)))
            for shares in (people.own, people.others)
        )
        few = own.sample(min(len(own), 8), random_state=0)
        axes.plot(time, own.mean(), color=INK, lw=1, zorder=3)
        axes.plot(time, few.T, color=colour, alpha=0.25, lw=0.6)
        axes.fill_between(time, *own.quantile([0.25, 0.75]).values, color=colour, alpha=0.2, lw=0)
        axes.plot(time, others.mean(), color=INK, ls=":", lw=1.2)
        axes.plot(time, centre, color=colour, lw=2.4)
        axes.set_title(f"{textwrap.fill(name.capitalize(), 24)}\n{len(people):,} people")
        game_axis(axes)
    for axes in grid[:, 0]:
        share_axis(axes, "Share given")
    for axes in grid.flat[len(members) :]:
        axes.remove()
    keys = [
        Line2D([], [], color=GREY, lw=2.4, label="Barycentre"),
        Patch(color=GREY, alpha=0.3, lw=0, label="Middle half"),
        Line2D([], [], color=GREY, lw=0.6, label="Single people"),
        Line2D([], [], color=INK, lw=1, label="Mean"),
        Line2D([], [], color=INK, ls=":", label="Their group mates"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=5)
    return figure


# %% tags=["remove-input"]
chapter.figure(
    plot_barycentres(members(play, typology), centres),
    "barycentres",
    caption="A barycentre sharpens what the mean smooths over. A spike in it gathers the members' "
    "highest or lowest rounds from nearby, and does not mean that they jumped together.",
    alt="For each type, a heavy line for the barycentre over a band and a few faint paths.",
)


# %% tags=["remove-input"]
def overlap_table(rows: pd.Series, columns: Clusters, title: str) -> pd.DataFrame:
    """How many people of each kind in `rows` fall in each of the clusters."""
    counts = pd.crosstab(rows, columns.types).reindex(columns=columns.names, fill_value=0)
    order = columns.labels.groupby(rows).mean().sort_values(kind="stable").index
    counts = counts.loc[order].rename(index=str.capitalize, columns=str.capitalize)
    return counts.rename_axis(title)


if "true_type" in panel:
    chapter.table(
        overlap_table(true_types(panel), typology, "Planted as"),
        "truth",
        caption="People by planted type (rows) and by type found (columns). A simulated person "
        "reacts to their group, so one rule can leave several kinds of path.",
    )
    chapter.say(f"""
        The simulation holds {true_types(panel).nunique()} rules of play, whose paths overlap, and
        we find {counted(typology.k, "type")}. The adjusted Rand index with the truth is
        {adjusted_rand_score(true_types(panel), typology.labels):.2f}, where 1 is a perfect match.
    """)

# %% [markdown]
# ## Where each type is found
#
# A type is read from play, and play depends on the game as well as on the person. So shares can
# differ between experiments, through their design or through who took part.


# %% tags=["remove-input"]
def length_bands(play: Trajectories) -> pd.Series:
    """Each person's game length, in bands where there are more than five lengths."""
    lengths = play.people["n_rounds"]
    bands = lengths if lengths.nunique() <= 5 else pd.cut(lengths, [0, 9, 10, 19, 20, np.inf])
    spans = lengths.groupby(bands, observed=True).agg(["min", "max"])
    words = [f"{a} rounds" if a == b else f"{a} to {b} rounds" for a, b in spans.to_numpy()]
    named = bands.map(dict(zip(spans.index, words, strict=True)))
    return named.astype(str).astype(pd.CategoricalDtype(words)).rename("Game length")


def shares_by(play: Trajectories, clusters: Clusters, by: pd.Series) -> pd.DataFrame:
    """Each cluster's share of the people, in a row for each value that they have in `by`."""
    shares = {
        value: type_shares(types, play.people["unit"], clusters.names)
        for value, types in clusters.types.groupby(by, observed=True)
    }
    return pd.DataFrame(shares).T.rename_axis(by.name)


# %% tags=["remove-input"]
def plot_shares(shares: pd.DataFrame) -> Axes:
    """A row of `Estimate`s for each subset of people, as dots with their intervals."""
    height = 1.1 + len(shares) * (0.14 + 0.07 * shares.shape[1])
    axes = plt.subplots(figsize=(WIDTH, height))[1]
    offsets = np.linspace(-0.5, 0.5, shares.shape[1] + 4)[2:-2]
    for offset, (name, column) in zip(offsets, shares.items(), strict=True):
        value, low, high = np.array([(share.value, share.low, share.high) for share in column]).T
        place = np.arange(len(shares)) + offset
        axes.hlines(place, low, high, color=type_colour(name), lw=1.2)
        axes.plot(value, place, "o", ms=4, color=type_colour(name), label=name.capitalize())
    for row in range(0, len(shares), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.08, lw=0)
    axes.set_yticks(range(len(shares)), map(str, shares.index), parse_math=False)
    axes.set(
        xlim=(-0.01, max(share.high for share in shares.to_numpy().flat) + 0.01),
        ylim=(len(shares) - 0.5, -0.5),
        xlabel="Share of people",
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return axes


# %% tags=["remove-input"]
circumstances = {"study": play.people["study"].map(study_name), "game length": length_bands(play)}
if corpus.kind == "simulated":
    del circumstances["study"]  # each simulated study is one game length
for fact, values in circumstances.items():
    if typology.k == 1 or values.nunique() == 1:
        chapter.say(f"A comparison by {fact} takes more than one {fact} and more than one type.")
        continue
    by_fact = shares_by(play, typology, values)
    generous = by_fact[typology.names[-1]]
    generous = generous.iloc[np.argsort([share.value for share in generous])]
    lowest, highest = generous.iloc[[0, -1]]
    chapter.figure(
        plot_shares(by_fact),
        f"shares-by-{fact.replace(' ', '-')}",
        caption=f"The most generous type makes up from {lowest.value:.0%} to {highest.value:.0%} "
        f"of the people, depending on the {fact}. Lines are 95% intervals.",
        alt=f"Dots with intervals for the share of each type, in a row for each {fact}.",
    )
    place = "in" if fact == "study" else "in games of"
    chapter.say(f"""
        The *{generous.name}* is rarest {place} {plain(generous.index[0])}, at
        {with_interval(lowest, ".0%")}, and commonest {place} {plain(generous.index[-1])}, at
        {with_interval(highest, ".0%")}.
    """)
if typology.k > 1 and corpus.kind == "studies":
    chapter.say(
        "Each length comes mostly from a few studies, so we cannot separate an effect of length "
        "from the other ways in which the studies differ."
    )

# %% [markdown]
# ## How sure is each assignment?
#
# A person's *confidence* is the share of their 15 nearest neighbours under DTW who have the same
# type, shrunk slightly towards the type's overall share. (Fewer neighbours are asked if a type is
# smaller than that.) It is high in the heart of a type, and about a half on a border. It measures
# how clear the assignment is, and not whether the type is real.
#
# We can also place people who were not in the fit. We hold out a fifth of the units, fit the types
# on the rest, and assign the newcomers. `assign` reads a whole game, and finds the newcomer's
# spectral coordinates from their distances to the fitted people. `probabilities_so_far` lets the
# nearest neighbours vote in each round, from the rounds before it alone.

# %%
held_out = unit_folds(panel, 5, seed) == 0 if panel["unit"].nunique() >= 10 else None
if held_out is not None and typology.k > 1:
    fitted = chapter.cached(li.cluster_players, panel[~held_out], typology.k, seed=seed)
    newcomers = chapter.cached(fitted.assign, panel[held_out])
    so_far = chapter.cached(fitted.probabilities_so_far, panel[held_out])


# %% tags=["remove-input"]
def plot_by_type(values: pd.Series, types: pd.Series, order: list[str], label: str) -> Axes:
    """A stacked histogram of a quantity that runs from 0 to 1, coloured by type."""
    axes = plt.subplots(figsize=(WIDTH, 2.7))[1]
    names = [name for name in order if (types.reindex(values.index) == name).any()]
    axes.hist(
        [values[types.reindex(values.index) == name] for name in names],
        # Edges fall between the tenths, so that a game of ten rounds fills each bar evenly.
        list(np.linspace(-0.05, 1.05, 12) - 1e-9),
        stacked=True,
        color=[type_colour(name) for name in names],
        label=[name.capitalize() for name in names],
        edgecolor="white",
    )
    axes.set(xlabel=label, ylabel="People")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
    return axes


# %% tags=["remove-input"]
if typology.k == 1:
    chapter.say("With one type there is nothing to be unsure of, and nobody to assign.")
else:
    chapter.figure(
        plot_by_type(typology.confidence, typology.types, typology.names, "Confidence"),
        "confidence",
        caption=f"Confidence is at least 0.8 for {(typology.confidence >= 0.8).mean():.0%} of "
        f"people, and under 0.5 for {(typology.confidence < 0.5).mean():.0%}.",
        alt="A histogram of the confidence of assignment, stacked by type.",
    )

# %% tags=["remove-input"]
if typology.k > 1 and held_out is None:
    chapter.say("Holding units out takes at least ten of them, so it is not done here.")
elif typology.k > 1:
    # The refitted types are matched to the full fit's through the people whom both have seen.
    counterpart = typology.types.groupby(fitted.types).agg(lambda names: names.mode().iloc[0])
    same = newcomers["type"].map(counterpart) == typology.types[newcomers.index]
    units = play.people["unit"][newcomers.index]
    sure = newcomers["confidence"] >= 0.8
    rows = panel[held_out]
    midway = rows["round"] == rows["n_rounds"] // 2 + 1
    guess = so_far[midway].idxmax(axis=1)
    foreseen = guess == rows.loc[midway, "participant"].map(newcomers["type"])
    chapter.say(f"""
        Of the {len(same):,} newcomers, {with_interval(clustered_share(same, units), ".0%")} get
        the type that they have in the full fit. That is {same[sure].sum():,} of the {sure.sum():,}
        with a confidence of 0.8 or more, and {same[~sure].sum():,} of the other {(~sure).sum():,}.

        From the first half of a game alone, the likeliest type is the final one for
        {with_interval(clustered_share(foreseen, rows.loc[midway, "unit"]), ".0%")} of them. Always
        guessing the commonest type would be right for
        {newcomers["type"].value_counts(normalize=True).max():.0%}.
    """)

# %% [markdown]
# ## The authors' six
#
# {cite:t}`hausladen2026` keep six clusters. One of them holds 21.4% of the people, who keep
# changing course, and whom they call switchers. We follow the recipe in the first author's teaching
# code: DTW with no limit on warping, no correction for game length, and both channels at full
# weight. Their paper may differ from it in details.
#
# To test the 21.4% without leaning on our own naming rules, we take whichever of the six clusters
# has the largest changes from round to round, and allow five percentage points either way. We chose
# this measure after a first look at the public studies. The interval comes from redoing the whole
# clustering on random halves of the units, so it is wide if different clusters take turns at being
# the most volatile.

# %% tags=["remove-input"]
switchers = Claim(
    key="frequent_switchers",
    statement="About a fifth of people are frequent switchers",
    source="Hausladen et al.",
    theirs="21.4%",
    measure="The share of people in the most volatile of six clusters, by the authors' recipe",
    above=0.164,
    below=0.264,
    spec=".1%",
)


# %% tags=["remove-input"]
def share_in_most_volatile(
    distances: np.ndarray, volatility: np.ndarray, seed: int, rows: np.ndarray
) -> float:
    """Cut the people in `rows` into six: the share of them in the most volatile cluster."""
    labels = six_labels(among(distances, rows), seed)
    if labels is None:
        return np.nan
    most_volatile = pd.Series(volatility[rows]).groupby(labels).mean().idxmax()
    return float(np.mean(labels == most_volatile))


def most_volatile_share(panel: pd.DataFrame, refits: int, seed: int) -> Estimate:
    """That share among everybody, with an interval from finding the six anew in each refit."""
    play = comparable_sample(panel, seed=seed)
    volatility = course_of_play(play)["volatility"].to_numpy()
    share = partial(share_in_most_volatile, AUTHORS_METRIC.distances(play), volatility, seed)
    (estimate,) = refitted_estimate(share, play, refits, seed)
    return estimate.clipped(0, 1)


# %%
six = chapter.cached(authors_clusters, panel, seed=seed)
volatile = None if six is None else chapter.cached(most_volatile_share, panel, refits, seed)

# %% tags=["remove-input"]
if six is None:
    chapter.say("There are too few distinct series here to form six clusters.")
else:
    chapter.table(
        profile_table(play, six),
        "six",
        caption="The authors' recipe with six clusters, named by our rules.",
        formats=PROFILE_FORMATS,
    )
    chapter.figure(
        plot_heat_maps(members(play, six)),
        "six-heat-maps",
        caption=f"The authors' recipe cuts {len(six.labels):,} players into six clusters, whose "
        f"mean shares run from {six.profiles['mean'].min():.2f} to "
        f"{six.profiles['mean'].max():.2f}.",
        alt="Heat maps of own and others' contributions, in a block for each of six clusters.",
    )
    chapter.figure(
        plot_barycentres(members(play, six), chapter.cached(barycentres, play, six, seed)),
        "six-barycentres",
        caption="The six clusters by their own paths and by their group mates'. The recipe gives "
        "both the same weight, so two clusters can differ mainly in the company that they kept.",
        alt="For each of six clusters, a heavy line for the barycentre over a band.",
    )
    chapter.table(
        overlap_table(six.types, typology, "The authors' recipe"),
        "overlap",
        caption="People by the authors' clusters (rows) and by our types (columns).",
    )

# %% tags=["remove-input"]
chapter.claim(switchers, volatile)
reversers = clustered_share(features["reversals"] >= 0.2, play.people["unit"])
if six is not None:
    jumpiest = six.profiles["volatility"].idxmax()
    inside = (features["reversals"].reindex(six.labels.index) >= 0.2)[six.types == jumpiest].mean()
    if inside > 0.5:
        how_many = "most"
    elif inside > 0:
        how_many = "only some"
    else:
        how_many = "none"
    chapter.say(f"""
        The most volatile cluster is the one named *{jumpiest}*. We can also count with no
        clustering at all: {with_interval(reversers, ".0%")} of all people reverse a jump in at
        least one round in five. Within that cluster {inside:.0%} do, so {how_many} of its members
        are frequent switchers in this sense.
    """)

# %% [markdown]
# ## When do threshold switchers tip?
#
# Warping sets timing aside, so we now put it back. A person's *tipping round* is the first round
# after the single drop that best describes their game. Someone who tips in the last round may have
# planned it from the start, while an early drop looks more like giving up.

# %%
tippers = tipping_rounds(play)


# %% tags=["remove-input"]
def tipping_table(play: Trajectories, tippers: pd.DataFrame) -> pd.DataFrame:
    """By game length, when the people in a table of `tipping_rounds` tipped."""
    rows = {
        band: {
            "People": len(part),
            "Mean tipping round": clustered_mean(part["round"], part["unit"]).clipped(
                2, part["n_rounds"].max()
            ),
            "Share of the game before it": clustered_mean(part["time"], part["unit"]).clipped(0, 1),
            "In the last round": (part["round"] == part["n_rounds"]).mean(),
        }
        for band, part in tippers.groupby(length_bands(play).loc[tippers.index], observed=True)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Game length")


# %% tags=["remove-input"]
if tippers.empty:
    chapter.say("Nobody tips in these data.")
else:
    finer = typology if six is None else six
    chapter.figure(
        plot_by_type(
            tippers["time"], finer.types, finer.names, "Share of the game before the drop"
        ),
        "tipping",
        caption=f"Among the {counted(len(tippers), 'person', 'people')} who tip, the median drop "
        f"comes after {tippers['time'].median():.0%} of the game. Colours show "
        f"{'the type' if six is None else 'the cluster of the authors’ recipe'}.",
        alt="A histogram of when people tip, stacked by cluster.",
    )
    chapter.table(
        tipping_table(play, tippers),
        "tipping",
        caption="Everyone who tips, by the length of their game. The last column is the share of "
        "them whose drop comes in the very last round.",
        formats={
            "Mean tipping round": ".1f",
            "Share of the game before it": ".0%",
            "In the last round": ".0%",
        },
    )
    words = []
    for whose, fit in {"our types": typology, "the authors' six": six}.items():
        if fit is not None:
            switching = fit.types.reindex(tippers.index).str.startswith("threshold switcher")
            inside = tippers[switching]
            words.append(
                f"Among {whose}, the threshold switchers hold {len(inside):,} of these people, who "
                f"tip after {inside['time'].mean():.0%} of the game on average."
                if len(inside)
                else f"None of {whose} is a cluster of threshold switchers."
            )
    chapter.say(" ".join(words))

# %% [markdown]
# ## See for yourself
#
# Pick a type to see its members, or a person to see their game. The strip under a person's play
# looks ahead to Part II: it shows how likely it is, in each round, that they wanted to keep their
# tokens, to match the others or to give.


# %% tags=["remove-input"]
def embeddable(play: Trajectories, kind: str) -> np.ndarray:
    """Whose rows a page may hold: the simulated, and those of studies with an open licence.

    `kind` is the corpus's. A user's own people are never embedded, whatever their study's name.
    """
    if kind == "studies":
        open_studies = [study.id for study in STUDIES.values() if study.may_embed]
        return play.people["study"].isin(open_studies).to_numpy()
    return np.full(len(play), kind == "simulated")


def rounded(shares: np.ndarray | pd.Series) -> list[float | None]:
    return [None if np.isnan(share) else round(float(share), 2) for share in shares]


def explorer_type(name: str, people: Trajectories, points: int) -> dict:
    """A type's quartiles, unless it has so few people that those would give their rows away."""
    summary = {"name": name.capitalize(), "colour": type_colour(name), "people": len(people)}
    if len(people) < 5:
        return summary
    own = pd.DataFrame(on_common_clock(people.own, people.n_rounds, points))
    others = pd.DataFrame(on_common_clock(people.others, people.n_rounds, points))
    return summary | {
        "low": rounded(own.quantile(0.25)),
        "high": rounded(own.quantile(0.75)),
        "own": rounded(own.median()),
        "others": rounded(others.median()),
    }


def motives_by_round(fit: IntentionFit, people: pd.DataFrame) -> list[list]:
    """For each of the `people` and each round, the motives' probabilities; None if missed."""
    chances = pd.DataFrame(
        fit.posterior, pd.MultiIndex.from_frame(fit.panel[["participant", "round"]])
    )
    return [
        [rounded(row) for row in chances.loc[participant].reindex(range(1, length + 1)).to_numpy()]
        for participant, length in people["n_rounds"].items()
    ]


def explorer_data(
    play: Trajectories, clusterings: Mapping[str, Clusters], fit: IntentionFit, kind: str
) -> dict:
    """All that the page holds: types' quartiles, and up to 600 embeddable people without ids."""
    shown = play.take(embeddable(play, kind)).sample(600, np.random.default_rng(0))
    points = int(np.clip(np.median(play.n_rounds), 2, 30))
    labels = [one.labels.reindex(shown.people.index, fill_value=-1) for one in clusterings.values()]
    motives = motives_by_round(fit, shown.people)
    people = [
        {
            "source": "Simulated" if kind == "simulated" else study_name(study),
            "own": rounded(shown.own[row, :length]),
            "others": rounded(shown.others[row, :length]),
            "motives": motives[row],
            "labels": [int(one.iloc[row]) for one in labels],
        }
        for row, (study, length) in enumerate(shown.people[["study", "n_rounds"]].to_numpy())
    ]
    views = [
        {
            "title": title,
            "types": [
                explorer_type(name, one, points) for name, one in members(play, types).items()
            ],
        }
        for title, types in clusterings.items()
    ]
    legend = [
        {"name": name.partition(" ")[2], "colour": to_hex(colour)}
        for name, colour in zip(fit.names, intention_colours(fit.names), strict=True)
    ]
    return {"simulated": kind == "simulated", "views": views, "people": people, "motives": legend}


# %% tags=["remove-input"]
EXPLORER = """\
<div class="explorer" id="type-explorer">
  <style>
    .explorer { border: 1px solid #c8c8c8; border-radius: 4px; padding: 0.8em; background: #fff; color: #222; }
    .explorer .controls { display: flex; flex-wrap: wrap; gap: 0.5em 1em; align-items: end; font-size: 0.88em; }
    .explorer label { display: flex; flex-direction: column; margin: 0; max-width: 100%; }
    .explorer select, .explorer button { padding: 0.25em 0.5em; border: 1px solid #8c8c8c; border-radius: 3px; background: #fff; color: #222; }
    .explorer svg { display: block; width: 100%; height: auto; font-size: 12px; }
    .explorer .member { cursor: pointer; }
    .explorer .member:hover { opacity: 1; stroke-width: 3; }
    .explorer p { margin: 0.3em 0 0; font-size: 0.88em; color: #222; }
  </style>
  <div class="controls">
    <label>Clustering <select name="view"></select></label>
    <label>Type <select name="type"></select></label>
    <label>Person <select name="person"></select></label>
    <button type="button">Next person</button>
  </div>
  <svg viewBox="0 0 720 330" role="img" aria-label="Share of the endowment given through the game"></svg>
  <p aria-live="polite"></p>
  <noscript>The explorer needs JavaScript.</noscript>
  <script type="application/json">EXPLORER_DATA</script>
  <script>
    (() => {
      const root = document.getElementById("type-explorer");
      const data = JSON.parse(root.querySelector("script").textContent);
      const [view, type, person] = root.querySelectorAll("select");
      const [chart, note, next] = ["svg", "p", "button"].map((tag) => root.querySelector(tag));
      const MOST_LINES = 20;
      const x = (index, length) => 56 + (640 * index) / Math.max(length - 1, 1);
      const y = (share) => 250 - 226 * share;

      const add = (tag, attributes, text = "") => {
        const node = document.createElementNS(chart.namespaceURI, tag);
        Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
        node.textContent = text;
        return chart.appendChild(node);
      };
      // A missed round breaks the line.
      const trace = (shares) =>
        shares.map((share, i) =>
          share === null ? "" : `${i && shares[i - 1] !== null ? "L" : "M"}${x(i, shares.length)} ${y(share)}`,
        ).join("");
      const line = (shares, attributes) => add("path", { d: trace(shares), fill: "none", ...attributes });
      const offer = (select, options) =>
        select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
      const members = () =>
        [...data.people.keys()].filter((i) => data.people[i].labels[view.value] === +type.value);

      function drawAxes(rounds) {
        for (const share of [0, 0.25, 0.5, 0.75, 1]) {
          add("line", { x1: 56, x2: 696, y1: y(share), y2: y(share), stroke: "#e4e4e4" });
          add("text", { x: 48, y: y(share) + 4, "text-anchor": "end" }, share);
        }
        add("text", { transform: "translate(12 137) rotate(-90)", "text-anchor": "middle" }, "Share given");
        const ticks = rounds
          ? Array.from({ length: rounds }, (_, i) => (i % Math.ceil(rounds / 15) ? "" : i + 1))
          : ["First", "Midway", "Last"];
        ticks.forEach((text, i) => add("text", { x: x(i, ticks.length), y: rounds ? 304 : 268, "text-anchor": "middle" }, text));
        add("text", { x: 376, y: rounds ? 322 : 286, "text-anchor": "middle" }, "Round");
        if (data.simulated) {
          add("text", { x: 696, y: 14, "text-anchor": "end", fill: "#d55e00", "font-weight": "bold" }, "SIMULATED DATA");
        }
      }

      // A column a round, split by the probability of each motive.
      function drawMotives(rounds) {
        const half = 320 / Math.max(rounds.length - 1, 1);
        rounds.forEach((chances, i) => {
          const left = Math.max(x(i, rounds.length) - half, 56);
          const width = Math.min(x(i, rounds.length) + half, 696) - left - 1;
          let bottom = 288;
          chances.forEach((chance, m) => {
            if (!chance) return;
            bottom -= 28 * chance;
            const block = add("rect", { class: "motive", x: left, y: bottom, width, height: 28 * chance, fill: data.motives[m].colour });
            block.appendChild(add("title", {}, `Round ${i + 1}: ${data.motives[m].name}, ${Math.round(100 * chance)}%`));
          });
        });
        add("text", { x: 48, y: 278, "text-anchor": "end" }, "Motive");
        data.motives.forEach(({ name, colour }, m) => {
          add("rect", { x: 56 + 70 * m, y: 4, width: 11, height: 11, fill: colour });
          add("text", { x: 71 + 70 * m, y: 14 }, name);
        });
      }

      function draw() {
        const kind = data.views[view.value].types[type.value];
        const one = data.people[person.value];
        chart.replaceChildren();
        drawAxes(one?.own.length);
        if (kind.own) {
          const edge = (shares) => shares.flatMap((s, i) => (s === null ? [] : `${x(i, shares.length)},${y(s)}`));
          add("polygon", { points: [...edge(kind.low), ...edge(kind.high).reverse()].join(" "), fill: kind.colour, opacity: 0.15 });
        }
        const all = members();
        const drawn = one ? [] : all.filter((_, n) => n % Math.ceil(all.length / MOST_LINES) === 0);
        for (const i of drawn) {
          line(data.people[i].own, { class: "member", stroke: kind.colour, opacity: 0.22, "stroke-width": 1.3 })
            .addEventListener("click", () => { person.value = i; draw(); });
        }
        const shown = one ?? kind;
        if (shown.own) {
          line(shown.others, { stroke: "#222", "stroke-width": 1.5, "stroke-dasharray": "3 4" });
          line(shown.own, { class: "chosen", stroke: kind.colour, "stroke-width": 3.5 });
        }
        if (one) {
          drawMotives(one.motives);
          const names = data.views.map((v, n) => `${v.title}: ${v.types[one.labels[n]]?.name ?? "not clustered"}.`);
          note.textContent = `Person ${+person.value + 1} (${one.source}). The solid line is their share, the dashed line the others' mean, and the band the middle half of their type. The strip shows their motive in each round. ${names.join(" ")}`;
        } else if (kind.own) {
          note.textContent = `${kind.people.toLocaleString("en")} people. The solid line is their median, the band their middle half, and the dashed line the median of the others' mean. ` +
            (drawn.length ? `The faint lines are ${drawn.length} of them: click one to pick that person.` : "No single member is on this page.");
        } else {
          note.textContent = `${kind.people} people: too few to summarise.`;
        }
      }

      function showType() {
        offer(person, [["", "Everyone"], ...members().map((i) => [i, `Person ${i + 1} (${data.people[i].source})`])]);
        person.disabled = next.disabled = person.length === 1;
        draw();
      }

      function showView() {
        offer(type, data.views[view.value].types.map((kind, i) => [i, kind.name]));
        showType();
      }

      offer(view, data.views.map((one, i) => [i, one.title]));
      view.addEventListener("change", showView);
      type.addEventListener("change", showType);
      person.addEventListener("change", draw);
      next.addEventListener("click", () => {
        person.selectedIndex = (person.selectedIndex + 1) % person.length;
        draw();
      });
      showView();
    })();
  </script>
</div>
"""  # noqa: E501


def explorer_html(
    play: Trajectories, clusterings: Mapping[str, Clusters], fit: IntentionFit, kind: str
) -> str:
    """An explorer that needs no server and no network, as a fragment of HTML."""
    content = json.dumps(explorer_data(play, clusterings, fit, kind), separators=(",", ":"))
    return EXPLORER.replace("EXPLORER_DATA", content.replace("<", "\\u003c"))


# %% tags=["remove-input"]
views = {"Our types": typology}
if six is not None:
    views["The authors' six"] = six
motives = chapter.cached(li.fit_intentions, panel)
display(HTML(explorer_html(play, views, motives, corpus.kind)))
if corpus.kind == "studies":
    cited = {"hausladen_sample": "hausladen2026", "jonsson_2025": "jonsson2025"}
    licensed = sorted(set(play.people["study"][embeddable(play, corpus.kind)]))
    credits = [f"{{cite:t}}`{cited[study]}` ({STUDIES[study].licence})" for study in licensed]
    chapter.say(f"""
        Bands and medians cover everybody. Single people, as shares of the endowment, come only from
        the studies whose licence lets us pass their rows on: {listed(credits)}.
    """)
elif corpus.kind == "own":
    chapter.say("The explorer holds summaries of each type, and none of your participants' rows.")

# %% [markdown]
# ## Where it breaks

# %% [markdown] tags=["not-own-data"]
# **A path is not a motive.** A conditional cooperator among free riders gives nothing, and among
# cooperators gives everything. Clustering sees the path alone. Here we mix the three kinds and ask
# for three clusters.

# %% tags=["not-own-data"]
mixed = planted_panel(["free rider", "conditional cooperator", "consistent cooperator"], seed=seed)
confused = chapter.cached(li.cluster_players, mixed, 3, seed=seed)

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    overlap_table(true_types(mixed), confused, "Planted as"),
    "mixed",
    caption="People by planted rule (rows) and by cluster (columns).",
    simulated=True,
)
spread = confused.types[true_types(mixed) == "conditional cooperator"].value_counts(normalize=True)
chapter.say(f"""
    The conditional cooperators all follow one rule, yet they land in
    {counted(len(spread), "cluster")}, and the largest holds {spread.max():.0%} of them. Telling
    rules apart takes a model of how people respond, which is the business of Parts II and III.
""")

# %% [markdown]
# **A name is a summary.** Names come from thresholds on a cluster's mean features. A cluster near a
# threshold can change its name with a small change in the data, and a member need not meet the
# rule that their cluster does. Read the profile beside the name.
#
# ## Key ideas
#
# - A type here is a kind of path, found without a model of motives.
# - Names and colours come from measured behaviour, so they carry over between fits and data sets.
# - Look at the people behind an average: a slope can be many sudden drops.
# - A type's share belongs to a population and a game. It is no constant of human nature.
# - Asking for six clusters gives six clusters. That alone is no evidence of six types.
#
# ## Exercises

# %% [markdown] tags=["not-own-data"]
# **1.** Plant only free riders and consistent cooperators, and ask for four clusters. What do the
# two extra clusters describe?

# %% tags=["solution", "not-own-data"]
two_kinds = planted_panel(["free rider", "consistent cooperator"], 120, lengths=[10], seed=seed)
four = chapter.cached(li.cluster_players, two_kinds, 4, seed=seed)
chapter.table(
    profile_table(trajectories(two_kinds), four)[["Mean", "Group mates"]],
    "four",
    caption="Clusters of one kind give the same, and differ only in the company that they kept.",
    simulated=True,
)

# %% [markdown]
# **2.** Cluster the data on own contributions alone, with the same $k$. How much does the others'
# mean matter? The adjusted Rand index is 1 for identical partitions and 0 for unrelated ones.

# %% tags=["solution"]
own_shares = Metric(others_weight=0)
own_only = chapter.cached(li.cluster_players, panel, typology.k, metric=own_shares, seed=seed)
agreement = adjusted_rand_score(typology.labels, own_only.labels)
chapter.say(
    f"The two partitions agree with an adjusted Rand index of {number(agreement)}."
    if typology.k > 1
    else "With one type there is nothing to compare."
)

# %% tags=["remove-cell"]
chapter.record(
    k=typology.k,
    types="; ".join(typology.names),
    frequent_reversers=reversers.value,
    **{f"share.{name}": share.value for name, share in shares.items()},
)
finding = "The data give no good ground for sorting the players into types."
if typology.k > 1:
    largest = sorted(shares.items(), key=lambda pair: -pair[1].value)[:3]
    parts = listed(f"{name} ({share.value:.0%})" for name, share in largest)
    finding = f"Play falls into {typology.k} types{', chiefly' if typology.k > 3 else ':'} {parts}."
chapter.finish(doubt if doubt else finding)
