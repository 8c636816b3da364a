# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many types?
#
# Ask a clustering algorithm for six types and it returns six, even from people who are all alike.
# So how many are really there? A real type should pass three tests. It should come back when the
# experiment is repeated. It should be more distinct than the clusters that appear where there are
# no types. And it should describe the people, and not the game that they happened to be in.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
refits = 50  # times that a clustering is redone on a subset of the units
null_draws = 19  # simulated populations of each kind that has no types
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, calinski_harabasz_score

import latent_intentions as li
from latent_intentions.clustering.choice import (
    CLOSE_CALL,
    LARGEST_K,
    accepted_silhouettes,
    choose_k,
    gap_separation,
    null_bar,
    silhouettes,
    sweep,
)
from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.names import Clusters
from latent_intentions.clustering.nulls import CommonRule, fit_common_rule
from latent_intentions.clustering.planted import planted_panel
from latent_intentions.clustering.recipe import AUTHORS_K, authors_clusters, six_labels
from latent_intentions.clustering.resampling import LEAST_UNITS, among, unit_subsets
from latent_intentions.clustering.spectral import authors_affinity, authors_sweep, decompose
from latent_intentions.clustering.trajectories import (
    AUTHORS_METRIC,
    DEFAULT_METRIC,
    Metric,
    Trajectories,
    comparable_sample,
    count_distinct,
    trajectories,
)
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing.colours import type_colour
from latent_intentions.drawing.theme import BLUE, GREY, INK, ORANGE, RED, WIDTH
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, number
from latent_intentions.report.typology import too_few_groups
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("how_many_types", output)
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
# ## The clusters that we test
#
# Our clusters come from spectral clustering on banded DTW, as in the chapter on similarity. Imagine
# a random walk that steps from person to person, mostly to someone who played alike. The leading
# eigenvectors of its table of step probabilities give each person a point, their *spectral
# coordinates* {cite:p}`coifman2006`. People between whom the walk passes easily lie close together
# there, and noise from round to round counts for little. k-means cuts these points into $k$
# clusters. It can waste two clusters on one kind of play, so we also try finer cuts and join the
# clusters that play alike.
#
# Beside ours we set *the authors' six*, which come from their recipe. The chapter on the types
# explains how each cluster gets its name.
#
# ## The usual indices
#
# An index scores a partition by how tight its clusters are and how far apart. DTW gives distances
# and no coordinates, so where an index calls for a mean we use the *medoid*, the member closest to
# all the others.
#
# - **Silhouette** {cite:p}`rousseeuw1987`: how much nearer people are to their own cluster than to
#   the next, from −1 to 1. It is 0 for someone on a border.
# - **Calinski–Harabasz** {cite:p}`calinski1974`: squared distances between clusters, over those
#   within them.
# - **Davies–Bouldin** {cite:p}`davies1979`: how far each cluster overlaps its worst neighbour, on
#   average.
# - **Dunn** {cite:p}`dunn1974`: the gap between the two closest medoids, over the width of the
#   widest cluster.
# - **Within-cluster distance**: the mean distance between members, which tends to fall with $k$
#   whatever the truth.
# - **Eigengap** {cite:p}`luxburg2007`: the drop after the $k$th eigenvalue of the random walk. It
#   is large if there are $k$ sets that the walk seldom leaves.
# - **The authors' average**, from the teaching code for {cite:t}`hausladen2026`: silhouette,
#   Calinski–Harabasz and within-cluster distance, each scaled from 0 at its worst $k$ to 1 at its
#   best. It is computed on the clusters of their recipe, and the other six indices on ours.

# %% tags=["remove-input"]
# Where every cluster is a single point, ratios of separation to spread are as large as this allows.
TINY = 1e-12


def membership(labels: np.ndarray) -> np.ndarray:
    """People x clusters: who is in which."""
    return labels[:, None] == np.unique(labels)


def find_medoids(distances: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.where(members, distances @ members.astype(float), np.inf).argmin(axis=0)


def medoid_distances(distances: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's mean distance to its medoid, and the distances among the medoids."""
    members = membership(labels)
    medoids = find_medoids(distances, members)
    spread = np.sum(distances[:, medoids] * members, axis=0) / members.sum(axis=0)
    return spread, distances[np.ix_(medoids, medoids)]


# %% tags=["remove-input"]
def calinski_harabasz(distances: np.ndarray, labels: np.ndarray) -> float:
    """Squared distance between the medoids over that within clusters. Higher is better."""
    members = membership(labels)
    medoids, centre = find_medoids(distances, members), distances.sum(axis=1).argmin()
    between = members.sum(axis=0) @ distances[centre, medoids] ** 2
    within = np.sum(distances[:, medoids][members] ** 2)
    n, k = members.shape
    return float(between * (n - k) / max(within * (k - 1), TINY))


def davies_bouldin(distances: np.ndarray, labels: np.ndarray) -> float:
    """How far a cluster overlaps its worst neighbour, on average. Lower is better."""
    spread, apart = medoid_distances(distances, labels)
    overlap = (spread + spread[:, None]) / np.maximum(apart, TINY)
    np.fill_diagonal(overlap, 0)
    return float(overlap.max(axis=1).mean())


def dunn(distances: np.ndarray, labels: np.ndarray) -> float:
    """The two closest medoids' distance over the widest cluster's diameter. Higher is better.

    A diameter is twice the mean distance to the medoid. The classic form takes single pairs of
    people, so that one person on a border decides it.
    """
    spread, apart = medoid_distances(distances, labels)
    apart = apart[np.triu_indices(len(spread), 1)]
    return float(apart.min() / max(2 * spread.max(), TINY)) if apart.size else 0.0


def within_distance(distances: np.ndarray, labels: np.ndarray) -> float:
    """The mean over clusters of the mean of each one's block of distances. Lower is better."""
    members = membership(labels).astype(float)
    return float(np.mean(np.sum(distances @ members * members, axis=0) / members.sum(axis=0) ** 2))


# %% tags=["remove-input"]
def authors_index(distances: np.ndarray, labels: Mapping[int, np.ndarray]) -> pd.DataFrame:
    """The authors' three indices by k, and their `averaged` value once each is scaled from 0 to 1.

    Their Calinski-Harabasz index takes each person's row of affinities as coordinates.
    """
    affinities = authors_affinity(distances)
    rows = {
        k: {
            "silhouette": silhouettes(distances, one).mean(),
            "calinski_harabasz": calinski_harabasz_score(affinities, one),
            "within_distance": within_distance(distances, one),
        }
        for k, one in labels.items()
    }
    table = pd.DataFrame(rows).T.rename_axis("k")
    better = table.assign(within_distance=-table["within_distance"])
    scaled = (better - better.min()) / np.maximum(better.max() - better.min(), TINY)
    return table.assign(averaged=scaled.mean(axis=1))


# %% tags=["remove-input"]
def index_table(distances: np.ndarray, labels: Mapping[int, np.ndarray]) -> pd.DataFrame:
    """Each index, for the labels at each k."""
    rows = {
        k: {
            "silhouette": silhouettes(distances, one).mean(),
            "calinski_harabasz": calinski_harabasz(distances, one),
            "davies_bouldin": davies_bouldin(distances, one),
            "dunn": dunn(distances, one),
            "within_distance": within_distance(distances, one),
        }
        for k, one in labels.items()
    }
    return pd.DataFrame(rows).T.rename_axis("k")


def validity_indices(panel: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """For k up to 12, the indices of our pipeline's clusters, and the authors' index of theirs.

    The table is empty where there are too few distinct series to compare two values of k.
    """
    play = comparable_sample(panel, seed=seed)
    ours, theirs = DEFAULT_METRIC.distances(play), AUTHORS_METRIC.distances(play)
    ks = range(2, min(count_distinct(ours), count_distinct(theirs), 13))
    if len(ks) < 2:
        return pd.DataFrame()
    table = index_table(ours, sweep(play, decompose(ours), ks[-1], seed))
    eigenvalues = decompose(ours, ks[-1] + 1).eigenvalues
    return table.assign(
        eigengap=[eigenvalues[k - 1] - eigenvalues[k] for k in ks],
        authors=authors_index(theirs, authors_sweep(theirs, ks, seed=seed))["averaged"],
    )


# %% tags=["remove-input"]
# Each index's title, and whether a higher value is better.
INDICES = {
    "silhouette": ("Silhouette", True),
    "calinski_harabasz": ("Calinski–Harabasz", True),
    "davies_bouldin": ("Davies–Bouldin", False),
    "dunn": ("Dunn", True),
    "within_distance": ("Within-cluster distance", False),
    "eigengap": ("Eigengap", True),
    "authors": ("The authors' average", True),
}


def favoured_k(indices: pd.DataFrame) -> pd.Series:
    """The k at which each index is best, by its title."""
    return pd.Series(
        {
            title: indices[name].idxmax() if higher else indices[name].idxmin()
            for name, (title, higher) in INDICES.items()
        }
    )


def plot_indices(indices: pd.DataFrame) -> Figure:
    """Each index against k, with its best value marked."""
    figure, grid = plt.subplots(2, 4, figsize=(WIDTH, 3.9))
    best = favoured_k(indices)
    for axes, (name, (title, higher)) in zip(grid.flat, INDICES.items(), strict=False):
        axes.plot(indices.index, indices[name], "o-", color=BLUE, ms=3, lw=1.2)
        axes.plot(best[title], indices.loc[best[title], name], "o", color=RED, ms=7)
        axes.set_title(f"{title}\n({'higher' if higher else 'lower'} is better)", size=9)
        axes.set(xlabel="$k$", xticks=indices.index[::2])
    grid[-1, -1].remove()
    return figure


# %% tags=["not-own-data"]
kinds = ["free rider", "moderate contributor", "threshold switcher", "consistent cooperator"]
known = {
    "Four planted types": planted_panel(kinds, noise=0.15, seed=seed),
    "All alike": planted_panel(["conditional cooperator"], noise=0.15, seed=seed),
    "A continuum": planted_panel(["continuum"], noise=0.15, seed=seed),
}
known_indices = {name: chapter.cached(validity_indices, known[name], seed=seed) for name in known}
known_fits = {name: chapter.cached(li.cluster_players, known[name], seed=seed) for name in known}

# %% tags=["remove-input", "not-own-data"]
favoured = pd.DataFrame({name: favoured_k(table) for name, table in known_indices.items()})
favoured.loc["Our rule (below)"] = {name: fit.k for name, fit in known_fits.items()}
chapter.table(
    favoured.rename_axis("The k favoured by"),
    "known",
    caption="Three populations of 240 people with a known truth. In the second, all match what the "
    "others last gave. In the third, each aims at a share of their own, spread evenly from 0 to 1.",
    simulated=True,
)
chapter.say(f"""
    The four planted types are found by {(favoured.iloc[:7, 0] == 4).sum()} of the 7 indices. But an
    index compares partitions with each other, so none can say that there is just one type. Each
    names a best $k$ for the other two populations as well.
""")

# %% [markdown]
# Here are the indices on the data.

# %%
indices = chapter.cached(validity_indices, panel, seed=seed)

# %% tags=["remove-input"]
if indices.empty:
    chapter.say("There are too few distinct series here to compare numbers of clusters.")
else:
    votes = favoured_k(indices).value_counts().sort_index()
    chapter.figure(
        plot_indices(indices),
        "indices",
        caption=f"At most {votes.max()} of the 7 indices agree on a number of clusters. A large "
        "dot marks each index's best.",
        alt="Seven small line charts of a validity index against k.",
    )
    tally = [f"{counted(n, 'vote')} to $k = {k}$" for k, n in votes.items()]
    chapter.say(f"""
        The indices give {listed(tally)}. The authors' average is highest at
        $k = {indices["authors"].idxmax()}$.
    """)
    chapter.record(authors_index_k=indices["authors"].idxmax())

# %% [markdown]
# ## A rule that can say "one"
#
# `li.cluster_players(panel)` tries $k = 2$ to 8 on $N$ people, and chooses in three steps. It
# describes each person by four plain numbers: what they give early, midway and late, and how much
# they change between rounds.
#
# 1. **Do the clusters play differently?** The *contrast* between two clusters is their largest
#    difference in those four numbers. A value of $k$ is a *candidate* if every contrast is at least
#    0.15 of the endowment, and every cluster holds 2% of the people and at least three. This rules
#    out a split by game length or group mates alone. Two clusters of people who switch once, at
#    neighbouring times, count as having no contrast.
# 2. **Are there gaps between them?** *Separation* is the silhouette in the four numbers, with each
#    cluster counting alike. People spread evenly along a line, with no gaps, give a separation of
#    about 0.62 when cut in two. So we say that there are gaps if a candidate reaches
#    $0.62 + 1/\sqrt{N}$, where the second term allows for luck. We then choose the candidate with
#    the highest sum of its separation and its silhouette in the spectral coordinates, and stop.
# 3. **If not, do people differ at all?** We take the candidate with the highest silhouette in the
#    spectral coordinates, and ask whether people who are all alike could have produced it. We fit
#    one common rule of play, put it in each person's seat, and cluster the result. After 19 such
#    *replays*, the candidate stands if its silhouette exceeds their mean by the larger of two
#    margins. One is $0.15 + 0.5/\sqrt{N}$, since the common rule is only a rough fit. The other is
#    the lead of the best replay. (A replay holds at most 300 people and a larger panel varies less,
#    so beyond that the lead is scaled by $\sqrt{300/N}$.)
#
# If there is no candidate, or it fails the third step, the answer is one type.

# %% [markdown] tags=["not-own-data"]
# The thresholds were set on simulated games, and `make validate` tests them on fresh ones. The
# third step was not designed blind: we changed it twice after it had answered one type on the
# public studies.

# %%
typology = chapter.cached(li.cluster_players, panel, seed=seed)
six = chapter.cached(authors_clusters, panel, seed=seed)

# %% tags=["remove-input"]
k, choice, fitted = typology.k, typology.choice, len(typology.landmarks)
if not choice.table.empty:
    titles = {
        "smallest": "People in the smallest cluster",
        "contrast": "Least contrast",
        "candidate": "Candidate",
        "separation": "Separation",
        "silhouette": "Silhouette",
    }
    chapter.table(
        choice.table[list(titles)].rename(columns=titles),
        "choice",
        caption="What the rule saw at each k. The silhouette is in the spectral coordinates, so "
        "it differs from the index above, which is in DTW distances.",
        formats=".3f",
    )
words = [f"The rule chooses $k = {k}$, because {choice.reason}."]
if choice.null_silhouettes:
    candidates = choice.table.loc[choice.table["candidate"], "silhouette"]
    separation = choice.table.loc[candidates.index, "separation"].max()
    words.append(
        f"There are no gaps: the best separation is {separation:.2f}, and it would take "
        f"{gap_separation(fitted):.2f}. The best silhouette is {candidates.max():.2f}, while the "
        f"replays average {np.mean(choice.null_silhouettes):.2f} and set the bar at "
        f"{null_bar(choice.null_silhouettes, fitted):.2f}."
    )
    rivals = candidates.index[candidates > candidates.max() - CLOSE_CALL]
    if k > 1 and len(rivals) > 1:
        words.append(f"It is a close call among $k$ = {listed(rivals)}.")
chapter.say(" ".join([*words, too_few_groups(play)]))

# %% [markdown]
# ## Do the clusters come back?
#
# We cannot repeat the experiments, but we can leave out a random fifth of the units and start
# afresh. Whole units go, because group mates shape each other's play. For each original cluster we
# then find the most similar new one. Their *Jaccard overlap* is the number of people in both, over
# the number in either, among those who were kept. A mean of 0.75 or more counts as stable, and at
# 0.5 or less the cluster has dissolved {cite:p}`hennig2007,hennig2008`.
#
# The same refits test the claim that there are six types: the rule chooses $k$ anew in each, and
# the interval holds the middle 95% of its choices. This tests for six types that paths can tell
# apart. An answer of one may only mean too few people, so it leaves the claim open.

# %% tags=["remove-input"]
six_types = Claim(
    key="six_types",
    statement="There are six types of player",
    source="Hausladen et al.",
    theirs="6",
    measure="The number of types that our rule chooses, over random subsets of the units",
    above=5.5,
    below=6.5,
    spec="g",
)


# %%
def best_overlaps(original: pd.Series, refitted: pd.Series) -> pd.Series:
    """Each original cluster's Jaccard overlap with the most similar refitted one."""
    both = pd.crosstab(original, refitted)
    either = np.add.outer(both.sum(axis=1).to_numpy(), both.sum(axis=0).to_numpy()) - both
    return (both / either).max(axis=1)


# %% tags=["remove-input"]
@dataclass(frozen=True, eq=False)
class Refits:
    """Clusterings of subsets of the people, each begun afresh.

    `whole` is people x k: the labels when nobody is left out. `labels` has such a table for each
    subset, and `chosen` the k that the rule chose there.
    """

    whole: pd.DataFrame
    labels: dict[object, pd.DataFrame]
    chosen: pd.Series

    def agreement(self) -> pd.DataFrame:
        """Subsets x k: the adjusted Rand index with the whole, among the people in the subset."""
        rows = {
            name: {k: adjusted_rand_score(self.whole.loc[part.index, k], part[k]) for k in part}
            for name, part in self.labels.items()
        }
        return pd.DataFrame(rows).T

    def overlaps(self, clusters: Clusters) -> pd.DataFrame:
        """Subsets x clusters: each cluster's best Jaccard overlap with one of as many refitted."""
        parts = [part[clusters.k] for part in self.labels.values() if clusters.k in part]
        return pd.DataFrame([best_overlaps(clusters.types, part) for part in parts]).reindex(
            columns=clusters.names
        )


# %% tags=["remove-input"]
def fit_subset(
    play: Trajectories, distances: np.ndarray, seed: int, rows: np.ndarray
) -> tuple[pd.DataFrame, int]:
    """Our pipeline on the people in `rows`: their labels at each k, and the k that is chosen."""
    play, distances = play.take(rows), among(distances, rows)
    distinct = count_distinct(distances)
    if distinct == 1:
        return pd.DataFrame(index=play.people.index), 1
    spectrum = decompose(distances)
    labels = sweep(play, spectrum, min(distinct, LARGEST_K), seed)
    choice = choose_k(play, spectrum, labels, DEFAULT_METRIC, seed)
    return pd.DataFrame(labels, play.people.index), choice.k


def fit_subsets(play: Trajectories, subsets: dict, seed: int) -> Refits | None:
    """`fit_subset` for each of the named sets of rows. None if everybody has the same series."""
    distances = DEFAULT_METRIC.distances(play)
    largest_k = min(count_distinct(distances), LARGEST_K)
    if largest_k < 2:
        return None
    whole = pd.DataFrame(sweep(play, decompose(distances), largest_k, seed), play.people.index)
    fits = map_tasks(partial(fit_subset, play, distances, seed), subsets.values(), label="refits")
    labels, chosen = zip(*fits, strict=True)
    return Refits(whole, dict(zip(subsets, labels, strict=True)), pd.Series(chosen, list(subsets)))


# %% tags=["remove-input"]
SUBSET_SHARE = 0.8


def resample_groups(panel: pd.DataFrame, *, refits: int = 50, seed: int = 0) -> Refits | None:
    """Our pipeline on random subsets of 80% of the units. None with under ten units."""
    play = comparable_sample(panel, seed=seed)
    if play.people["unit"].nunique() < LEAST_UNITS:
        return None
    subsets = unit_subsets(play, SUBSET_SHARE, refits, seed)
    return fit_subsets(play, dict(enumerate(subsets)), seed)


def authors_overlaps(
    panel: pd.DataFrame, six: Clusters, *, refits: int = 50, seed: int = 0
) -> pd.DataFrame | None:
    """`Refits.overlaps` for the authors' six clusters, refitted by their recipe."""
    play = comparable_sample(panel, seed=seed)
    if play.people["unit"].nunique() < LEAST_UNITS:
        return None
    distances = AUTHORS_METRIC.distances(play)
    subsets = unit_subsets(play, SUBSET_SHARE, refits, seed)
    fits = map_tasks(lambda rows: six_labels(among(distances, rows), seed), subsets, label="refits")
    overlaps = [
        best_overlaps(six.types, pd.Series(labels, play.people.index[rows]))
        for rows, labels in zip(subsets, fits, strict=True)
        if labels is not None
    ]
    return pd.DataFrame(overlaps).reindex(columns=six.names)


# %%
resampled = chapter.cached(resample_groups, panel, refits=refits, seed=seed)
six_overlaps = None
if six is not None:
    six_overlaps = chapter.cached(authors_overlaps, panel, six, refits=refits, seed=seed)

# %% tags=["remove-input"]
# Hennig's guide to a cluster's mean Jaccard overlap.
STABLE, DISSOLVED = 0.75, 0.5


def plot_overlaps(overlaps: dict[str, pd.DataFrame]) -> Figure:
    """For each clustering, a row a cluster: its Jaccard overlap in each refit, and their mean."""
    sizes = [table.shape[1] for table in overlaps.values()]
    figure, grid = plt.subplots(
        len(sizes),
        figsize=(WIDTH, 0.6 + 0.45 * len(sizes) + 0.27 * sum(sizes)),
        height_ratios=sizes,
        sharex=True,
        squeeze=False,
    )
    for axes, (title, table) in zip(grid.flat, overlaps.items(), strict=True):
        for row, (name, values) in enumerate(table.items()):
            spread = row + np.linspace(-0.25, 0.25, len(values))
            axes.plot(values, spread, "o", color=type_colour(name), ms=3, alpha=0.5, mew=0)
            axes.plot(values.mean(), row, "|", color=INK, ms=13, mew=2)
        for threshold in DISSOLVED, STABLE:
            axes.axvline(threshold, color=GREY, ls=":", lw=1)
        axes.set_yticks(range(table.shape[1]), table.columns.str.capitalize())
        axes.set(xlim=(0, 1.01), ylim=(-0.5, table.shape[1] - 0.5))
        axes.set_title(title, loc="left")
    axes.set_xlabel("Jaccard overlap with the most similar refitted cluster")
    return figure


def stability_sentence(title: str, overlaps: pd.DataFrame) -> str:
    """Which clusters are stable, from subsets x clusters of Jaccard overlaps."""
    shaky = [f"*{name}*" for name, mean in overlaps.mean().items() if not mean >= STABLE]
    if len(shaky) == overlaps.shape[1]:
        return f"{title} are not stable."
    return f"{title} are stable, except for {listed(shaky)}." if shaky else f"{title} are stable."


# %% tags=["remove-input"]
overlaps, wavering = {}, ""
if resampled is None:
    chapter.say("Resampling takes ten independent units and some variety, which these data lack.")
    chapter.claim(six_types, None)
else:
    if k > 1:
        overlaps[f"Our {k} types"] = chapter.cached(resampled.overlaps, typology)
    if six_overlaps is not None:
        overlaps["The authors' six"] = six_overlaps
    if overlaps:
        stable = pd.concat([table.mean() >= STABLE for table in overlaps.values()])
        chapter.figure(
            plot_overlaps(overlaps),
            "overlaps",
            caption=f"Of these {len(stable)} clusters, {stable.sum()} pass as stable. There is a "
            f"dot for each of {refits} refits on 80% of the units, and a bar for their mean. "
            "Dotted lines mark 0.5 and 0.75.",
            alt="Rows of dots showing how well each cluster is found again.",
        )
    chapter.say(" ".join(stability_sentence(*pair) for pair in overlaps.items()))
    rand = chapter.cached(resampled.agreement)
    chosen = resampled.chosen.value_counts().reindex([1, *rand.columns], fill_value=0)
    summary = {"Times chosen": chosen, "Mean agreement": rand.mean(), "Lowest": rand.min()}
    chapter.table(
        pd.DataFrame(summary).rename_axis("k"),
        "resampled",
        caption="How often our rule chose each k on the same subsets. Agreement is the adjusted "
        "Rand index between the refitted clusters at that k and the original ones.",
    )
    low, high = np.quantile(resampled.chosen, [0.025, 0.975], method="nearest")
    chosen_range = Estimate(k, min(low, k), max(high, k))
    chapter.claim(six_types, None if k == 1 or too_few_groups(play) else chosen_range)
    if chosen_range.low < chosen_range.high:
        wavering = (
            f"That number is unsure: it is chosen again in {chosen[k]} of {refits} subsets of the "
            "data."
        )

# %% [markdown]
# Leaving out a whole study is a harder test, because studies differ in design and in who took part.


# %%
def leave_studies_out(panel: pd.DataFrame, *, seed: int = 0) -> Refits | None:
    play = comparable_sample(panel, seed=seed)
    study = play.people["study"]
    if study.nunique() < 2:
        return None
    subsets = {name: np.flatnonzero(study != name) for name in sorted(set(study))}
    return fit_subsets(play, subsets, seed)


without_study = chapter.cached(leave_studies_out, panel, seed=seed)

# %% tags=["remove-input"]
if without_study is None:
    chapter.say("That takes at least two studies whose people differ, so it is not done here.")
else:
    left_out = pd.DataFrame(
        {"People": play.people["study"].value_counts(), "k chosen": without_study.chosen}
    )
    for size, agreement in without_study.agreement().items():
        if size in (k, AUTHORS_K):
            left_out[f"Agreement at k = {size}"] = agreement
    chapter.table(
        left_out.rename(index=study_name).rename_axis("Left out"),
        "left-out",
        caption="The rule's choice without each study. Agreement is the adjusted Rand index "
        "between the remaining people's clusters with and without it, both formed in our way.",
    )
    chapter.say(f"""
        The rule still chooses $k = {k}$ in {(without_study.chosen == k).sum()} of the
        {len(without_study.chosen)} cases.
    """)

# %% [markdown]
# ## Types, or slices?
#
# Stability is not enough. Cut a large sample of heights into short, medium and tall, and the cuts
# will fall in nearly the same places every time. So we run the same pipeline on two populations
# that have no types, each fitted to resemble the data, in groups that interact.
#
# - **All alike.** Everybody's expected share is the same linear function of their own last share,
#   the others' last mean and the time. People differ only by luck and by company.
# - **A continuum.** Each person adds a generosity of their own to that rule, drawn from a bell
#   curve wide enough that people's means vary as much as in the data. There are no gaps.
#
# A population with no types is called a *null*. At each $k$ we call the data more distinct than a
# null if their silhouette, in the spectral coordinates, beats every one of its draws. One draw in
# twenty would beat the other nineteen by luck, and we look at seven values of $k$, so a narrow win
# at one of them means little. Of a large panel we take random samples as large as the nulls, and
# use their median.


# %% tags=["remove-input"]
def simulate_groups(
    rule: CommonRule, like: Trajectories, size: int, rng: np.random.Generator
) -> Trajectories:
    """`size` people who follow `rule` and respond to one another, in fixed groups.

    Game lengths and group sizes are drawn from those of the people in `like`.
    """
    recorded = like.people["group_size"].to_numpy()
    sizes = np.where(recorded > 1, recorded, 4)
    # A larger group has more people through whom it could be drawn.
    drawn = rng.choice(len(sizes), size, p=(1 / sizes) / np.sum(1 / sizes))
    drawn = drawn[: np.searchsorted(np.cumsum(sizes[drawn]), size) + 1]
    group = np.repeat(np.arange(len(drawn)), sizes[drawn])
    n_rounds, group_size = like.n_rounds[drawn][group], sizes[drawn][group]
    shift = rule.generosity * rng.standard_normal(len(group))
    own, others = np.empty((2, len(group), n_rounds.max()))
    for t in range(n_rounds.max()):
        if t == 0:
            own[:, t] = rule.begin(shift, rng)
        else:
            time = t / np.maximum(n_rounds - 1, 1)
            own[:, t] = rule.respond(own[:, t - 1], others[:, t - 1], time, shift, rng)
        others[:, t] = (np.bincount(group, own[:, t])[group] - own[:, t]) / (group_size - 1)
    ended = np.arange(n_rounds.max()) >= n_rounds[:, None]
    own[ended] = others[ended] = np.nan
    people = pd.DataFrame({"unit": group, "n_rounds": n_rounds})
    return Trajectories(own, others, people).take(np.arange(size))


def fit_continuum(play: Trajectories) -> CommonRule:
    """The common rule, with generosity spread until people's means vary as much as the data's."""
    target = np.nanmean(play.own, axis=1)
    rule = fit_common_rule(play)
    # How far the intercept must move to move the long-run mean by 1.
    step = max(1 - rule.inertia - rule.reciprocity, 0.1)
    for _ in range(12):
        means = np.nanmean(simulate_groups(rule, play, 2000, np.random.default_rng(0)).own, axis=1)
        rule = replace(
            rule,
            generosity=max(rule.generosity + target.std() - means.std(), 0.0),
            intercept=rule.intercept + step * (target.mean() - means.mean()),
        )
    return rule


# %% tags=["remove-input"]
@dataclass(frozen=True, eq=False)
class NullComparison:
    """Draws x k of the silhouette in spectral coordinates, on samples of `people` each.

    The rows of `data` are random samples of the data, or one row if all of it is used. NaN marks a
    split with a cluster too small to count.
    """

    data: pd.DataFrame
    alike: pd.DataFrame
    continuum: pd.DataFrame
    people: int

    def beats(self, null: pd.DataFrame) -> pd.Series:
        """By k, whether the data's median is above every draw of a null."""
        return self.data.median() > null.max().reindex(self.data.columns)


def sample_silhouettes(
    draw: Callable[..., Trajectories], people: int, seed: np.random.SeedSequence
) -> dict[int, float]:
    """Our pipeline's silhouette at each k, on the sample that `draw(people, rng)` gives."""
    play = draw(people, np.random.default_rng(seed))
    distances = DEFAULT_METRIC.distances(play)
    largest_k = min(count_distinct(distances), LARGEST_K)
    if largest_k < 2:
        return {}
    spectrum = decompose(distances)
    return accepted_silhouettes(spectrum, sweep(play, spectrum, largest_k))


def compare_with_nulls(panel: pd.DataFrame, *, draws: int = 19, seed: int = 0) -> NullComparison:
    """Our pipeline on the data, on people who are all alike, and on people along a continuum."""
    play = comparable_sample(panel, seed=seed)
    people = min(len(play), 800)
    seeds = np.random.SeedSequence(seed).spawn(draws)

    def table(draw: Callable[..., Trajectories], seeds: list) -> pd.DataFrame:
        task = partial(sample_silhouettes, draw, people)
        return pd.DataFrame(map_tasks(task, seeds, label="nulls"))

    return NullComparison(
        data=table(play.sample, seeds if people < len(play) else seeds[:1]),
        alike=table(partial(simulate_groups, fit_common_rule(play), play), seeds),
        continuum=table(partial(simulate_groups, fit_continuum(play), play), seeds),
        people=people,
    )


# %%
nulls = chapter.cached(compare_with_nulls, panel, draws=null_draws, seed=seed)


# %% tags=["remove-input"]
def plot_nulls(comparison: NullComparison, label: str = "Data") -> Axes:
    """The silhouette by k: a line for the median of each source, and a band for all its draws."""
    axes = plt.subplots()[1]
    sources = {
        label: (comparison.data, INK),
        "A continuum (simulated)": (comparison.continuum, ORANGE),
        "All alike (simulated)": (comparison.alike, BLUE),
    }
    for name, (draws, colour) in sources.items():
        axes.fill_between(draws.columns, draws.min(), draws.max(), color=colour, alpha=0.15, lw=0)
        axes.plot(draws.median(), "o-", color=colour, ms=4, label=name)
    axes.set(xlabel="Number of clusters $k$", ylabel="Silhouette, spectral coordinates")
    axes.set(ylim=(0, axes.get_ylim()[1] + 0.08), xticks=comparison.data.columns)
    axes.legend(loc="upper right", ncols=3)
    return axes


def at_which_k(beats: pd.Series) -> str:
    if beats.all():
        return "at every $k$"
    return f"at $k$ = {listed(beats.index[beats])}" if beats.any() else "at no $k$"


# %% tags=["remove-input"]
over_alike, over_continuum = nulls.beats(nulls.alike), nulls.beats(nulls.continuum)
if nulls.data.isna().all(axis=None):
    chapter.say("No split of these people gives clusters large enough to compare.")
else:
    chapter.figure(
        plot_nulls(nulls),
        "nulls",
        caption=f"The data stand above every draw of the continuum at {over_continuum.sum()} of "
        f"the {len(over_continuum)} values of k. Each sample holds {nulls.people:,} people. Lines "
        f"are medians, and bands cover all {null_draws} draws.",
        alt="Three lines of silhouette against k, for the data and two populations with no types.",
    )
    chapter.say(f"""
        The data's clusters are more distinct than those of people who are all alike
        {at_which_k(over_alike)}. They are more distinct than slices of the continuum
        {at_which_k(over_continuum)}.
    """)
    if k == 1 and over_alike.any():
        chapter.say("Our rule still answers one type, because it asks for more than a bare win.")

# %% tags=["remove-input"]
beyond_slices = bool(over_continuum.get(k, False))
if k in over_continuum and nulls.continuum[k].notna().any() and nulls.data[k].notna().any():
    reading = "more than" if beyond_slices else "not shown to be more than"
    reach, samples_above = nulls.continuum[k].max(), ""
    if len(nulls.data) > 1:
        above = (nulls.data[k] > reach).sum()
        samples_above = f"Of the {len(nulls.data)} samples of the data, {above} exceed that. "
    chapter.say(f"""
        At the chosen $k = {k}$ the silhouette is {nulls.data[k].median():.2f}, against
        {nulls.continuum[k].median():.2f} for the continuum, whose draws reach {reach:.2f}.
        {samples_above}So these types are {reading} slices of one bell curve.
    """)

# %% [markdown]
# ## Do clusters describe people or circumstances?
#
# DTW grows with the length of a game, and group mates see much the same mean. Either could produce
# clusters that say nothing about anyone's character. *Adjusted mutual information* measures how
# much a cluster tells us about such a fact, from 0 for nothing to 1 for everything
# {cite:p}`vinh2010`. Some of it is to be expected, since people really do give more in some games
# and groups than in others. As a yardstick, the last column cuts people into equal slices by their
# mean contribution, which uses no distance at all.


# %% tags=["remove-input"]
def confounding(play: Trajectories, labels: pd.Series) -> pd.Series:
    """The adjusted mutual information of the clusters with game length, study and first group.

    It is NaN for a fact that is the same for everyone, or different for everyone.
    """
    people = play.people.join(labels.rename("label"), how="inner")
    information = pd.Series(np.nan, ["n_rounds", "study", "group"])
    for fact in information.index:
        if 1 < people[fact].nunique() < len(people):
            codes = pd.factorize(people[fact])[0]
            information[fact] = adjusted_mutual_info_score(codes, people["label"])
    return information


def confounding_table(
    play: Trajectories, clusterings: Mapping[str, Clusters | None], slices: int
) -> pd.DataFrame:
    """What each clustering says about circumstances, beside equal slices by mean contribution."""
    labels = {
        title: one.labels for title, one in clusterings.items() if one is not None and one.k > 1
    }
    rank = person_features(play)["mean"].rank(pct=True)
    labels[f"{slices} plain slices"] = np.ceil(rank * slices).astype(int)
    table = pd.DataFrame({title: confounding(play, one) for title, one in labels.items()})
    return table.set_axis(["Game length", "Study", "Group"]).rename_axis("Circumstance")


# %%
clusterings = {"Our types": typology, "The authors' six": six}
if k > 1:
    own_shares = Metric(others_weight=0)
    own_only = chapter.cached(li.cluster_players, panel, k, metric=own_shares, seed=seed)
    clusterings["Ours, own shares only"] = own_only

# %% tags=["remove-input"]
entangled = chapter.cached(confounding_table, play, clusterings, slices=max(k, 2))
chapter.table(
    entangled,
    "confounding",
    caption="Adjusted mutual information between cluster and circumstance. A dash means that the "
    "fact does not vary here. Among strangers, the group is that of the first round.",
    formats=".3f",
)
if k > 1 and entangled["Our types"].notna().any():
    fact = entangled["Our types"].idxmax()
    excess = entangled["Our types"] - entangled.iloc[:, -1]
    chapter.say(
        f"Our types say most about the {fact.lower()}, at {entangled.loc[fact, 'Our types']:.3f}. "
        + (
            f"They exceed the plain slices most on the {excess.idxmax().lower()}, by "
            f"{excess.max():.3f}, and that much may be an artefact of the distance."
            if excess.max() >= 0.0005
            else "They say no more about any of these facts than the plain slices do, so there is "
            "no sign that the distance has added anything."
        )
    )
    chapter.record(length_information=entangled.loc["Game length", "Our types"])

# %% [markdown]
# ## So which types are real?

# %% tags=["remove-input"]
if doubt := too_few_groups(play):
    chapter.say(f"{doubt} Any clusters found describe these people, and may not recur in others.")
elif k == 1:
    chapter.say("""
        These data establish no types. That is no evidence that people are alike: the rule is
        cautious, and a larger sample might pass it.
    """)
else:
    split = f"the best split is into {k} types: {listed(f'*{name}*' for name in typology.names)}."
    gaps = not choice.null_silhouettes  # the rule makes replays only where it finds no gaps
    ground = "There are gaps" if gaps else "People differ more than one common rule allows"
    words = [f"{ground}, and {split}", wavering]
    if "true_type" in panel:
        words.append(f"The simulation in fact holds {panel['true_type'].nunique()} rules of play.")
    if f"Our {k} types" in overlaps:
        words.append(stability_sentence(f"Given $k = {k}$, the types", overlaps[f"Our {k} types"]))
    if beyond_slices:
        ending = "." if gaps else ", but no gap separates them: many people lie between."
        words.append(f"They are more distinct than slices of a bell-shaped continuum{ending}")
    else:
        words.append(
            "They are not shown to be more distinct than slices of a continuum, so treat them as "
            "slices."
        )
    if k != 6 and 6 in over_continuum and not over_continuum[6]:
        words.append(
            "\n\nCut into six, these people are not shown to be more distinct than six slices of "
            "that continuum. Six clusters can be a useful vocabulary, but they are no evidence of "
            "six kinds of people."
        )
    chapter.say(" ".join(words))

# %% [markdown]
# ## Where it breaks

# %% [markdown] tags=["not-own-data"]
# **Too many clusters invite a leak.** Once the true types are used up, further clusters must split
# people by something else, such as the length of their game. Among the four planted types, type is
# independent of game length, so any information about length is an artefact.

# %% tags=["not-own-data"]
planted = known["Four planted types"]
metrics = {"Our distance": Metric(), "No band or length correction": Metric(None, normalize=False)}
leak = pd.DataFrame(index=[4, 6, 8, 12], columns=list(metrics), dtype=float)
for size, name in product(leak.index, metrics):
    fit = chapter.cached(li.cluster_players, planted, size, metric=metrics[name], seed=seed)
    leak.loc[size, name] = confounding(trajectories(planted), fit.labels)["n_rounds"]

# %% tags=["remove-input", "not-own-data"]
chapter.table(
    leak.rename_axis("k"),
    "leak",
    caption="Adjusted mutual information between cluster and game length, with four true types.",
    formats=".3f",
    simulated=True,
)
ours, unbanded = leak.loc[6:].max()
chapter.say(f"""
    At the true $k = 4$ the leak is at most {number(leak.loc[4].max(), ".3f")}. With more clusters
    it reaches {ours:.3f} under our distance, and {unbanded:.3f} with no band and no correction for
    length, as in the authors' recipe.
""")

# %% [markdown]
# **A continuum passes the rule.** The rule asks whether people differ, and people along a continuum
# do. Only the comparison with the continuum says whether the clusters are more than slices. That
# null is itself one model, with one trait and the same rule in every study, so beating it does not
# prove that there are gaps.
#
# **Types that overlap get merged.** The rule counts the types that these paths can tell apart, so
# its $k$ is no count of the motives behind the play. It is also cautious: where types overlap, it
# can answer one type even for several hundred people who do differ.

# %% tags=["not-own-data"]
samples = {size: li.simulate_panel(size, seed) for size in (100, 200, 400, 800)}
counts = {size: chapter.cached(li.cluster_players, samples[size], seed=seed).k for size in samples}

# %% tags=["remove-input", "not-own-data"]
chapter.say(f"""
    The book's simulated corpus has {samples[800]["true_type"].nunique()} rules of play, whose paths
    overlap. On samples of {listed(counts)} of its people, our rule answers
    {listed(counts.values())}.
""")

# %% [markdown]
# ## Key ideas
#
# - An index picks the best of the partitions offered. It cannot say that none is any good.
# - Resample whole units, and look at each cluster: some can be solid while others dissolve.
# - Stable clusters can be slices of a continuum. Compare with populations that have no types.
# - Check what else the clusters know: game length, study, group.

# %% [markdown] tags=["not-own-data"]
# ## Exercises
#
# **1.** The continuum of the first table has no types. How stable are its clusters?

# %% tags=["solution", "not-own-data"]
continuum = known["A continuum"]
refitted = chapter.cached(resample_groups, continuum, refits=min(refits, 10), seed=seed)
jaccard = refitted.overlaps(chapter.cached(li.cluster_players, continuum, 3, seed=seed))
chapter.say(f"""
    Three slices have mean Jaccard overlaps of {listed(f"{j:.2f}" for j in jaccard.mean())}, so
    {counted(int((jaccard.mean() >= STABLE).sum()), "slice")} would pass as stable. Stability
    alone does not show that types exist.
""")

# %% [markdown] tags=["not-own-data"]
# **2.** Draw the comparison with the two nulls for the four planted types. What does a real number
# of types look like?

# %% tags=["solution", "not-own-data"]
planted_nulls = chapter.cached(compare_with_nulls, planted, draws=null_draws, seed=seed)
chapter.figure(
    plot_nulls(planted_nulls, label="Planted"),
    "planted-nulls",
    caption="Real types show as a peak at their number, here 4, that stands clear of both bands.",
    alt="Three lines of silhouette against k, for four planted types and two nulls.",
    simulated=True,
)

# %% tags=["remove-cell"]
chapter.record(k=k, beyond_continuum=beyond_slices)
found = "These data give no good ground for more than one type."
if k > 1:
    extent = "The types are" if beyond_slices else "The types are not shown to be"
    found = (
        f"Our rule finds {k} types of player. {wavering} {extent} more distinct than the clusters "
        "found among simulated people who differ only by degree."
    )
chapter.finish(doubt if doubt else found)
