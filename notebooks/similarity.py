# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Measuring similarity
#
# Two people give everything for a while, and then stop for good. One stops after round 3, the other
# after round 7. Did they play alike? Any method that sorts people into types has to answer such
# questions, and it does so through its choice of distance, before it has seen any data.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
refits = 50  # times that a clustering is redone on a subset of the units
contrast_runs = 6  # simulated panels on which every clustering method is scored
contrast_planted = 120  # people in each of those panels
contrast_people = 400  # people from the data on whom all the methods are compared
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, squareform
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from tslearn.clustering import TimeSeriesKMeans
from tslearn.metrics import dtw_path_from_metric

import latent_intentions as li
from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.kmeans import kmeans, nearest_centre
from latent_intentions.clustering.planted import planted_panel, true_types
from latent_intentions.clustering.recipe import AUTHORS_K, six_labels
from latent_intentions.clustering.resampling import among, refitted_estimate
from latent_intentions.clustering.spectral import decompose
from latent_intentions.clustering.trajectories import (
    AUTHORS_METRIC,
    DEFAULT_METRIC,
    Trajectories,
    comparable_sample,
    count_distinct,
    trajectories,
)
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing.theme import BLUE, GREY, INK, ORANGE, WIDTH, round_axis
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("similarity", output)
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
# ## Round by round, or shape by shape
#
# A *point-wise* distance compares round 1 with round 1, round 2 with round 2, and so on. The
# Euclidean distance adds up the squared gaps and takes the root. The Manhattan distance adds up
# the absolute gaps.
#
# *Dynamic time warping* (DTW) lets either series wait while the other moves on {cite:p}`sakoe1978`.
# Take two series, $x$ of $T_x$ rounds and $y$ of $T_y$. A *warping path* pairs rounds of $x$ with
# rounds of $y$. It runs from the first pair to the last, never goes back, and skips nothing, so one
# round of either may be paired with several of the other. Each pair costs its squared gap. Let
# $C_{t,u}$ be the cost of the cheapest path that ends by pairing round $t$ of $x$ with round $u$ of
# $y$. That path came from one of three neighbouring pairs, so the table of costs can be filled in
# cell by cell, starting from $C_{1,1} = \lVert x_1 - y_1 \rVert^2$. The distance $D$ is the root of
# its last cell:
#
# $$
# C_{t,u} = \lVert x_t - y_u \rVert^2 + \min\,(C_{t-1,u},\; C_{t,u-1},\; C_{t-1,u-1}),
# \qquad D = \sqrt{C_{T_x,T_y}} .
# $$
#
# A *band* limits how far apart two paired rounds may be. A band of zero pairs each round with
# itself, and gives back the Euclidean distance.


# %% tags=["remove-input"]
def tslearn_band(radius: int) -> dict:
    """A radius as long as the series is no limit. None would make tslearn compile a second time."""
    return {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": radius}


# %% tags=["not-own-data"]
rounds = np.arange(1, 11)
early, late = np.where(rounds <= 3, 1.0, 0.0), np.where(rounds <= 7, 1.0, 0.0)
pointwise, banded, free = (li.dtw_matrix([early, late], window=w)[0, 1] for w in (0, 2, None))


# %% tags=["remove-input", "not-own-data"]
def outside_band(length: int, radius: int | None) -> np.ndarray:
    """Which rounds of two equally long series may not be paired."""
    apart = np.abs(np.subtract.outer(np.arange(length), np.arange(length)))
    return apart > (length if radius is None else radius)


def warping_path(x: np.ndarray, y: np.ndarray, radius: int | None) -> np.ndarray:
    """The paired rounds, counted from 0, of two equally long series."""
    cost = np.subtract.outer(x, y) ** 2.0
    cost[outside_band(len(x), radius)] = cost.sum() + 1
    return np.array(dtw_path_from_metric(cost, metric="precomputed", **tslearn_band(len(x)))[0])


# %% tags=["remove-input", "not-own-data"]
def plot_pairing(axes: Axes, x: np.ndarray, y: np.ndarray, path: np.ndarray) -> None:
    """One series above the other, with a line between each two rounds that are paired."""
    lift = 1.5
    links = [[(i + 1, x[i] + lift), (j + 1, y[j])] for i, j in path]
    colours = [to_rgba(INK, 1 if abs(x[i] - y[j]) > 0.25 else 0.25) for i, j in path]
    axes.add_collection(LineCollection(links, colors=colours, linewidths=0.9))
    for name, series, colour in ("A", x + lift, BLUE), ("B", y, ORANGE):
        axes.plot(np.arange(len(series)) + 1, series, "o-", color=colour, ms=4)
        axes.text(len(series) + 0.4, series[-1], name, color=colour, va="center", weight="bold")
    round_axis(axes).set_yticks([0, 1, lift, lift + 1], ["0", "1", "0", "1"])


def plot_cost_table(axes: Axes, cost: np.ndarray, path: np.ndarray) -> None:
    """The path through the cost of every pair of rounds, where NaN lies outside the band."""
    length = len(cost)
    shades = ListedColormap(plt.get_cmap("Reds")(np.linspace(0, 0.55, 32)))
    shades.set_bad(GREY, alpha=0.35)
    extent = 0.5, length + 0.5, 0.5, length + 0.5
    axes.imshow(cost, origin="lower", extent=extent, cmap=shades, vmin=0, vmax=1)
    axes.plot(path[:, 1] + 1, path[:, 0] + 1, "o-", color=INK, ms=3, lw=1.2)
    round_axis(axes).set(xlabel="Round of B", yticks=[1, length // 2, length])


def plot_alignments(x: np.ndarray, y: np.ndarray, windows: Mapping[str, int | None]) -> Figure:
    """For each window, the rounds that are paired, and below them the path through the table."""
    figure, grid = plt.subplots(2, len(windows), figsize=(WIDTH, 4.9))
    for (above, below), (title, radius) in zip(grid.T, windows.items(), strict=True):
        path = chapter.cached(warping_path, x, y, radius)  # tslearn takes seconds to compile
        plot_pairing(above, x, y, path)
        above.set_title(f"{title}\n$D$ = {li.dtw_matrix([x, y], window=radius)[0, 1]:.2f}")
        cost = np.where(outside_band(len(x), radius), np.nan, np.subtract.outer(x, y) ** 2)
        plot_cost_table(below, cost, path)
    grid[0, 0].set_ylabel("Share given")
    grid[1, 0].set_ylabel("Round of A")
    return figure


# %% tags=["remove-input", "not-own-data"]
windows = {"Point-wise": 0, "DTW, band of 2 rounds": 2, "DTW, no band": None}
chapter.figure(
    plot_alignments(early, late, windows),
    "alignments",
    caption="The more warping is allowed, the closer two people who stop at different times. A "
    "stops after round 3 and B after round 7. Above, lines join the rounds that are paired, and "
    "dark ones carry a cost. Below is the same path through the table of all pairs of rounds, "
    "where red cells cost 1 and grey ones lie outside the band.",
    alt="Two step-shaped series joined round to round in three ways, each with its warping path.",
    simulated=True,
)
steady = li.dtw_matrix([early, np.zeros(10)], window=0)[0, 1]
chapter.say(f"""
    Point by point, A and B are {pointwise:.2f} apart, while A is only {steady:.2f} from someone
    who never gives at all. With a band of two rounds the pair are {banded:.2f} apart, and with no
    band {free:.2f}: to DTW they did the same thing.
""")

# %% [markdown] tags=["not-own-data"]
# ## When the calendar is the right clock
#
# Warping assumes that people go through the same stages at their own pace. Suppose instead that
# something happens to everybody at once: the experimenter announces a surprise restart in round 6,
# a device of {cite:t}`andreoni1988`. Now *when* a person gives is the whole point. Two people below
# answer the restart, one more strongly than the other. A third ignores it, but had a generous
# moment earlier.

# %% tags=["not-own-data"]
shocked = {
    "Answers strongly": np.where(rounds == 6, 0.9, 0.1),
    "Answers mildly": np.where(rounds == 6, 0.6, 0.1),
    "Ignores it": np.where(rounds == 2, 0.9, 0.1),
}
from_first = {
    name: li.dtw_matrix(list(shocked.values()), window=w)[0] for name, w in windows.items()
}

# %% tags=["remove-input", "not-own-data"]
figure, grid = plt.subplots(1, len(shocked), figsize=(WIDTH, 2.0), sharey=True)
for axes, (name, shares) in zip(grid, shocked.items(), strict=True):
    axes.axvline(6, color=GREY, ls="--", lw=1)
    axes.plot(rounds, shares, "o-", color=BLUE, ms=4)
    round_axis(axes).set(title=name, ylim=(-0.08, 1.08))
grid[0].set_ylabel("Share given")
chapter.figure(
    figure,
    "shock",
    caption="Only timing tells a reaction to the restart in round 6 from an unrelated spike.",
    alt="Three flat series with one spike each, two in round 6 and one in round 2.",
    simulated=True,
)
to_first = pd.DataFrame(from_first, list(shocked)).iloc[1:].T
chapter.table(
    to_first.assign(Nearer=to_first.idxmin(axis=1)).rename_axis("Distance"),
    "shock",
    caption="Distances from the person who answers strongly. Unlimited warping pairs them with the "
    "one person who did not react.",
    simulated=True,
)

# %% [markdown] tags=["not-own-data"]
# ## The blind spot
#
# Without a band, DTW keeps the order of events and forgets how long each lasted. Someone who gives
# once and then quits is no different from someone who gives nine times and defects at the end.
# To an economist these are about as different as two players can be.

# %% tags=["remove-input", "not-own-data"]
quitter, defector = np.where(rounds <= 1, 1.0, 0.0), np.where(rounds <= 9, 1.0, 0.0)
chapter.figure(
    plot_alignments(quitter, defector, windows),
    "blind-spot",
    caption="An early quitter (A) and a last-round defector (B). With no band, a single round of "
    "one stands in for nine of the other, at no cost.",
    alt="An early and a late step, joined round to round in three ways, with the warping paths.",
    simulated=True,
)

# %% [markdown]
# The book's default is a band of a quarter of the game, which forgives small differences in timing
# and keeps large ones. The teaching code for {cite:t}`hausladen2026` uses no band, so we show both.
#
# ## Four distances, five algorithms
#
# From here on, person $i$ is a series of pairs $(c_{it}, m_{i,t-1})$: their own share, and the
# others' mean share in the round before. The series has two *channels*, and starts in round 2. DTW
# warps both channels together, along one path. We scale the second by a third, because a type
# should describe the person more than their company.
#
# A distance only says who is like whom. An *algorithm* must then form the $k$ clusters, and we try
# five.
#
# - *k-means* puts each person with the nearest of $k$ centres, moves each centre to the middle of
#   its members, and repeats.
# - A *Gaussian mixture* treats people as points drawn from $k$ bell-shaped clouds.
# - *Average linkage* starts with everybody alone, and keeps merging the two clusters whose members
#   are closest on average.
# - *Ward linkage* merges the two that add least to the spread within clusters {cite:p}`ward1963`.
#   {cite:t}`fallucchi2019` use Manhattan distance with such a hierarchy on strategy tables, and it
#   is the baseline here.
# - *Spectral clustering* imagines a random walk that steps between similar people, and looks for
#   sets of people that the walk seldom leaves {cite:p}`luxburg2007`.
#
# Three things need settling before every distance can be tried with every algorithm.
#
# **Unequal lengths.** A point-wise distance is not defined for games of different lengths. We
# stretch or shrink each series to the median length, by reading off the nearest round, so a
# short game repeats rounds and a long one skips some. Padding with zeros would invent free riding,
# and cutting games short would discard their endings. DTW needs no stretching, but we divide it by
# the root of the longer length, since otherwise long games are far from everything.
#
# **Centres.** The middle of a cluster is the mean under Euclidean distance and the median under
# Manhattan. Under DTW it is the *barycentre*, an average taken after warping the members into line
# {cite:p}`petitjean2011`. We use tslearn's, on the series at their common length.
#
# **Coordinates.** A Gaussian mixture needs points, and DTW gives only distances. *Classical
# scaling* finds the points whose distances come closest, and we keep five dimensions. For Euclidean
# distances these are the principal components. But under DTW two people can both be near a third
# and far from each other. That breaks the triangle inequality, so no set of points reproduces DTW
# exactly.

# %% tags=["remove-input"]
DISTANCES = ("Euclidean", "Manhattan", "Unbanded DTW", "Banded DTW")


def common_length(series: list[np.ndarray]) -> np.ndarray:
    """Stretch or shrink each series to the median length, 30 at most, by its nearest step."""
    length = min(int(np.median([len(one) for one in series])), 30)
    steps = np.linspace(0, 1, length)
    return np.array([one[np.rint(steps * (len(one) - 1)).astype(int)] for one in series])


def distance_matrix(series: list[np.ndarray], distance: str) -> np.ndarray:
    """All pairwise distances of one of the `DISTANCES`, as a typical gap per round."""
    if distance == "Banded DTW":
        return li.dtw_matrix(series, window=DEFAULT_METRIC.window, normalize=True)
    if distance == "Unbanded DTW":
        return li.dtw_matrix(series, normalize=True)
    aligned = common_length(series)
    flat, length = aligned.reshape(len(series), -1), aligned.shape[1]
    if distance == "Manhattan":
        return cdist(flat, flat, "cityblock") / length
    if distance == "Euclidean":
        return cdist(flat, flat) / np.sqrt(length)
    raise ValueError(f"distance is {distance!r}. Give one of: {'; '.join(DISTANCES)}.")


# %%
def classical_scaling(distances: np.ndarray) -> tuple[np.ndarray, float]:
    """Five coordinates whose distances come closest to these, and the share that no space holds.

    That share is the weight of the negative eigenvalues, and is 0 for Euclidean distances.
    """
    products = -0.5 * distances**2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, vectors = eigh(products)
    coordinates = vectors * np.sqrt(np.maximum(values, 0))
    negative = -values[values < 0].sum() / np.abs(values).sum()
    return coordinates[:, ::-1][:, :5], float(negative)


# %% tags=["remove-input"]
def dtw_kmeans(aligned: np.ndarray, k: int, radius: int, seed: int) -> np.ndarray:
    """Labels for people x rounds x channels, from k-means with barycentres as its centres."""
    model = TimeSeriesKMeans(
        k,
        metric="dtw",
        metric_params=tslearn_band(radius),
        n_init=3,
        max_iter=6,
        max_iter_barycenter=3,
        random_state=seed,
    )
    return model.fit_predict(aligned)


def kmeans_labels(aligned: np.ndarray, distance: str, k: int, seed: int) -> np.ndarray:
    """k-means with the centre that suits the distance: mean, median or DTW barycentre."""
    length = aligned.shape[1]
    if distance == "Banded DTW":
        return dtw_kmeans(aligned, k, length // 4, seed)
    if distance == "Unbanded DTW":
        return dtw_kmeans(aligned, k, length, seed)
    flat = aligned.reshape(len(aligned), -1)
    centres = kmeans(flat, k, seed=seed)
    if distance == "Euclidean":
        return nearest_centre(flat, centres)
    for _ in range(30):
        labels = cdist(flat, centres, "cityblock").argmin(axis=1)
        for label in np.unique(labels):
            centres[label] = np.median(flat[labels == label], axis=0)
    return labels


# %% tags=["remove-input"]
def linkage_labels(distances: np.ndarray, method: str, k: int) -> np.ndarray:
    return fcluster(linkage(squareform(distances, checks=False), method), k, "maxclust") - 1


def all_partitions(play: Trajectories, k: int, seed: int) -> pd.DataFrame:
    """Labels by participant, with a column for each distance and algorithm."""
    series = DEFAULT_METRIC.series(play)
    # The floor under the variances stops a component from collapsing on identical people.
    mixture = GaussianMixture(k, reg_covar=1e-4, n_init=3, max_iter=500, random_state=seed)
    columns = {}
    for name in DISTANCES:
        distances = distance_matrix(series, name)
        columns[name, "k-means"] = kmeans_labels(common_length(series), name, k, seed)
        columns[name, "Gaussian mixture"] = mixture.fit_predict(classical_scaling(distances)[0])
        columns[name, "Average linkage"] = linkage_labels(distances, "average", k)
        columns[name, "Ward linkage"] = linkage_labels(distances, "ward", k)
        columns[name, "Spectral"] = decompose(distances, k).labels(k, seed)
    return pd.DataFrame(columns, play.people.index).rename_axis(columns=["distance", "algorithm"])


# %% [markdown] tags=["not-own-data"]
# ### On planted types
#
# We plant five kinds of player in games of four lengths. Three kinds aim steadily at nothing, half
# or everything. The other two switch once, one down and one up, each person at their own time
# between a fifth and nine tenths of the way through. Every method is told that $k = 5$. The score
# is the *adjusted Rand index* with the truth {cite:p}`hubert1985`. It asks of each two people
# whether both partitions put them together, or both apart, and is 1 for a perfect match and 0 for a
# match no better than chance.


# %% tags=["not-own-data"]
def score_methods(kinds: list[str], people: int, seed: int) -> pd.Series:
    """Each method's adjusted Rand index with the truth, on one simulated panel."""
    planted = planted_panel(kinds, people, noise=0.1, switching=(0.2, 0.9), seed=seed)
    partitions = all_partitions(trajectories(planted), len(kinds), seed)
    return partitions.apply(partial(adjusted_rand_score, true_types(planted)[partitions.index]))


def score_runs(kinds: list[str], people: int, runs: int, seed: int) -> pd.DataFrame:
    seeds = np.random.default_rng(seed).integers(2**31, size=runs).tolist()
    return pd.DataFrame(map_tasks(partial(score_methods, kinds, people), seeds, label="panels"))


kinds = ["free rider", "moderate contributor", "consistent cooperator"]
kinds += ["threshold switcher", "rising contributor"]
runs = chapter.cached(score_runs, kinds, contrast_planted, contrast_runs, seed)

# %% tags=["remove-input", "not-own-data"]
scores = pd.Series(
    {method: clustered_mean(runs[method], runs.index).clipped(-1, 1) for method in runs}
).unstack(sort=False)
mean_scores = scores.map(lambda score: score.value)
by_distance, by_algorithm = mean_scores.mean(axis=1), mean_scores.mean()
chapter.table(
    scores.rename_axis("Distance"),
    "planted",
    caption=f"{by_distance.idxmax()} recovers the planted types best. Each cell is the mean "
    f"adjusted Rand index over {counted(contrast_runs, 'panel')} of {contrast_planted} people.",
    simulated=True,
)
chapter.say(f"""
    Averaged over the algorithms, the distances score from {by_distance.min():.2f} to
    {by_distance.max():.2f}. Averaged over the distances, the algorithms score from
    {by_algorithm.min():.2f} to {by_algorithm.max():.2f}. The baseline, Manhattan with Ward linkage,
    scores {with_interval(scores.loc["Manhattan", "Ward linkage"])}. This test favours warping by
    design, because we declared early and late switchers to be one type.
""")

# %% [markdown]
# ### On the data
#
# An experiment comes with no truth to score against, but we can ask how far the methods agree with
# one another. Each looks for six clusters in the same people, six being the number that the authors
# keep.


# %%
def method_agreement(play: Trajectories, seed: int) -> pd.DataFrame | None:
    """The adjusted Rand index between each two methods. None with too few distinct series."""
    series = DEFAULT_METRIC.series(play)
    if min(count_distinct(distance_matrix(series, name)) for name in DISTANCES) < 2 * AUTHORS_K:
        return None
    return all_partitions(play, AUTHORS_K, seed).corr(adjusted_rand_score)


compared = comparable_sample(panel, contrast_people, seed)
agreement = chapter.cached(method_agreement, compared, seed)


# %% tags=["remove-input"]
def plot_agreement(agreement: pd.DataFrame) -> Axes:
    """Adjusted Rand indices between methods, in a block for each distance."""
    axes = plt.subplots(figsize=(WIDTH, 6.9))[1]
    distances, algorithms = (agreement.index.get_level_values(level) for level in (0, 1))
    sns.heatmap(
        agreement.to_numpy(),
        ax=axes,
        vmin=0,
        vmax=1,
        cmap="Blues",
        square=True,
        xticklabels=list(algorithms),
        yticklabels=list(algorithms),
        cbar_kws={"label": "Adjusted Rand index", "shrink": 0.6, "pad": 0.07},
    )
    size = len(agreement) // distances.nunique()
    for block, name in enumerate(distances.unique()):
        middle = (block + 0.5) * size
        axes.axhline(block * size, color="white", lw=3)
        axes.axvline(block * size, color="white", lw=3)
        axes.text(middle, -0.3, name, ha="center", va="bottom", weight="bold")
        axes.text(len(agreement) + 0.3, middle, name, va="center", rotation=-90, weight="bold")
    axes.tick_params(length=0)
    return axes


# %% tags=["remove-input"]
if agreement is None:
    chapter.say("There are too few distinct series here to compare ways of forming six clusters.")
else:
    overall = agreement.to_numpy()[np.triu_indices(len(agreement), 1)].mean()
    chapter.figure(
        plot_agreement(agreement),
        "agreement",
        caption=f"Twenty ways of forming six clusters from {len(compared):,} people agree at "
        f"{overall:.2f} on average. With six clear types, most cells would be dark.",
        alt="A square heat map of adjusted Rand indices, in four blocks by distance.",
    )
    distance, algorithm = (agreement.index.codes[level] for level in (0, 1))
    same_distance, same_algorithm = distance == distance[:, None], algorithm == algorithm[:, None]
    across_algorithms = agreement.to_numpy()[same_distance & ~same_algorithm].mean()
    across_distances = agreement.to_numpy()[same_algorithm & ~same_distance].mean()
    lost = classical_scaling(distance_matrix(DEFAULT_METRIC.series(compared), "Banded DTW"))[1]
    more, less = "algorithm", "distance"
    if across_distances < across_algorithms:
        more, less = less, more
    chapter.say(f"""
        Changing only the distance leaves a mean agreement of {across_distances:.2f}, and changing
        only the algorithm leaves {across_algorithms:.2f}. So in this sample the {more} matters at
        least as much as the {less}. The baseline agrees with spectral clustering on banded DTW,
        the core of our default, at
        {agreement.loc[("Manhattan", "Ward linkage"), ("Banded DTW", "Spectral")]:.2f}.

        Classical scaling also shows how far banded DTW is from being a distance between points.
        Between points no eigenvalue would be negative, and here the negative ones carry
        {lost:.0%} of the total weight. The Gaussian mixture never sees that part.
    """)
    chapter.record(across_distances=across_distances, across_algorithms=across_algorithms)

# %% [markdown]
# ## Two claims about the distance
#
# In a talk on this work, {cite:t}`hausladen2025` argue that results hinge on the distance. They
# also argue that DTW gathers *threshold switchers*, who give much and then little, where point-wise
# distances scatter them. *The authors' recipe*, as the teaching code gives it, is spectral
# clustering into six clusters on DTW with no band, no correction for game length, and both channels
# at full weight. We run it twice, and change nothing but the distance.
#
# For the first claim we ask for an adjusted Rand index below 0.8 between the two results.
#
# For the second we need to know who the threshold switchers are without any clustering. We say that
# a person *tips* if one step down, of at least 0.4 of the endowment, explains 70% of the variance
# of their shares and fits better than a straight line. Draw two people who tip, and then any two
# people. The *excess chance* is how much likelier the first pair are to share a cluster than the
# second.
#
# Both intervals come from redoing the two clusterings on random halves of the units.

# %% tags=["remove-input"]
depends = Claim(
    key="distance_matters",
    statement="The clusters depend on how similarity is measured",
    source="Hausladen et al.",
    theirs="shown by example; no figure given",
    measure="The adjusted Rand index between six clusters under DTW and under Euclidean distance",
    below=0.8,
)
gathers = Claim(
    key="dtw_gathers_switchers",
    statement="DTW gathers threshold switchers that point-wise distances split",
    source="Hausladen et al.",
    theirs="shown by example; no figure given",
    measure="The excess chance that two people who tip share a cluster, under DTW less that under "
    "Euclidean distance",
    above=0,
)


# %%
def chance_together(labels: np.ndarray) -> float:
    """The chance that two of these people share a cluster."""
    sizes = np.bincount(labels)
    return float(sizes @ (sizes - 1) / (len(labels) * (len(labels) - 1)))


def excess_chance(labels: np.ndarray, tips: np.ndarray) -> float:
    if tips.sum() < 5:
        return np.nan
    return chance_together(labels[tips]) - chance_together(labels)


# %% tags=["remove-input"]
@dataclass(frozen=True)
class DistanceEffect:
    """The authors' six clusters under two distances, and which of the same people tip.

    `agreement` is their adjusted Rand index, and `gain` is DTW's lead in the excess chance.
    """

    warped: np.ndarray
    pointwise: np.ndarray
    tips: np.ndarray
    agreement: Estimate
    gain: Estimate


def distance_effect(panel: pd.DataFrame, refits: int, seed: int) -> DistanceEffect | None:
    """Change only the distance in the authors' recipe. None with too few distinct series."""
    play = comparable_sample(panel, seed=seed)
    tips = person_features(play)["tips"].to_numpy()
    dtw = AUTHORS_METRIC.distances(play)
    euclidean = distance_matrix(AUTHORS_METRIC.series(play), "Euclidean")

    def agreement_and_gain(rows: np.ndarray) -> tuple[float, float]:
        warped = six_labels(among(dtw, rows), seed)
        pointwise = six_labels(among(euclidean, rows), seed)
        if warped is None or pointwise is None:
            return np.nan, np.nan
        gain = excess_chance(warped, tips[rows]) - excess_chance(pointwise, tips[rows])
        return adjusted_rand_score(warped, pointwise), gain

    warped, pointwise = six_labels(dtw, seed), six_labels(euclidean, seed)
    if warped is None or pointwise is None:
        return None
    agreement, gain = refitted_estimate(agreement_and_gain, play, refits, seed)
    return DistanceEffect(warped, pointwise, tips, agreement.clipped(-1, 1), gain)


def fullest_cluster(labels: np.ndarray, tips: np.ndarray) -> tuple[float, float]:
    """The cluster with most of those who tip: its share of them, and its share of everyone."""
    inside = labels == np.bincount(labels, tips).argmax()
    return inside[tips].mean(), inside.mean()


# %%
effect = chapter.cached(distance_effect, panel, refits, seed)

# %% tags=["remove-input"]
chapter.claim(depends, None if effect is None else effect.agreement)
if effect is None or np.isnan(effect.gain.value):
    chapter.claim(gathers, None)
    chapter.say("Too few people tip here, or too few series differ, to measure the gathering.")
else:
    chapter.claim(gathers, effect.gain)
    dtw_tippers, dtw_all = fullest_cluster(effect.warped, effect.tips)
    local_tippers, local_all = fullest_cluster(effect.pointwise, effect.tips)
    chapter.say(f"""
        The excess chance is {excess_chance(effect.warped, effect.tips):.2f} under DTW and
        {excess_chance(effect.pointwise, effect.tips):.2f} under Euclidean distance. Under DTW, the
        cluster with most of the {effect.tips.sum():,} people who tip holds {dtw_tippers:.0%} of
        them, against {dtw_all:.0%} of all people. Under Euclidean distance the figures are
        {local_tippers:.0%} and {local_all:.0%}.
    """)

# %% [markdown]
# ## Key ideas
#
# - A distance is a theory of which differences matter. State it, and try another.
# - Warp when people keep their own clocks. Do not warp across an event that all of them share.
# - Unbanded DTW sees the order of events and not their duration. A band restores some of it.
# - Agreement between methods is no proof of types, but disagreement is a warning.

# %% [markdown] tags=["not-own-data"]
# ## Exercises
#
# **1.** How wide must the band be before the early quitter and the last-round defector are at
# distance zero?

# %% tags=["solution", "not-own-data"]
squared = [li.dtw_matrix([quitter, defector], window=w)[0, 1] ** 2 for w in range(10)]
chapter.say(f"""
    For bands of 0 to 9 rounds, $D^2$ is {listed(f"{d:.0f}" for d in squared)}. Each round of band
    forgives one round of difference, so it takes {np.argmin(squared)}.
""")

# %% [markdown] tags=["not-own-data"]
# **2.** Find three series for which unbanded DTW breaks the triangle inequality.

# %% tags=["solution", "not-own-data"]
d = li.dtw_matrix([np.zeros(10), quitter, defector])
chapter.say(f"""
    A free rider is {d[0, 1]:.0f} from the quitter, who is {d[1, 2]:.0f} from the defector. Yet the
    free rider is {d[0, 2]:.0f} from the defector, which is further than the two steps together.
""")

# %% tags=["remove-cell"]
chapter.finish(
    "There are too few distinct series to compare distances."
    if effect is None
    else "Sort the players into six clusters round by round, or by the shape of their play, and "
    f"the two results agree at {effect.agreement.value:.2f}, where 1 is identical and 0 is chance."
)
