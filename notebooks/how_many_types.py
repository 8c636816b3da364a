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
from itertools import product

import numpy as np
import pandas as pd

import latent_intentions as li
from latent_intentions.clustering.choice import gap_separation, null_bar
from latent_intentions.clustering.planted import planted_panel
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.clustering.stability import (
    STABLE,
    authors_overlaps,
    leave_studies_out,
    resample_groups,
)
from latent_intentions.clustering.trajectories import Metric, trajectories
from latent_intentions.clustering.validity import compare_with_nulls, confounding, validity_indices
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.figures.validity import (
    favoured_k,
    plot_indices,
    plot_nulls,
    plot_overlaps,
)
from latent_intentions.report.text import counted, listed, number
from latent_intentions.report.typology import (
    choice_table,
    confounding_table,
    left_out_table,
    stability_sentence,
    too_few_groups,
)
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

# %% tags=["not-own-data"]
kinds = ["free rider", "moderate contributor", "threshold switcher", "consistent cooperator"]
known = {
    "Four planted types": planted_panel(kinds, noise=0.15, seed=seed),
    "All alike": planted_panel(["conditional cooperator"], noise=0.15, seed=seed),
    "A continuum": planted_panel(["continuum"], noise=0.15, seed=seed),
}
known_indices = {name: validity_indices(people, seed=seed) for name, people in known.items()}
known_fits = {name: li.cluster_players(people, seed=seed) for name, people in known.items()}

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
k, choice, fitted = typology.k, typology.choice, len(typology.classifier.voters.play)
if not choice.table.empty:
    chapter.table(
        choice_table(choice),
        "choice",
        caption="What the rule saw at each k. The silhouette is in the spectral coordinates, so "
        "it differs from the index above, which is in DTW distances.",
        formats=".3f",
    )
words = [f"The rule chooses $k = {k}$, because {choice.reason}."]
if choice.null:
    candidates = choice.table.loc[choice.table["candidate"], "silhouette"]
    separation = choice.table.loc[candidates.index, "separation"].max()
    words.append(
        f"There are no gaps: the best separation is {separation:.2f}, and it would take "
        f"{gap_separation(fitted):.2f}. The best silhouette is {candidates.max():.2f}, while the "
        f"replays average {np.mean(choice.null):.2f} and set the bar at "
        f"{null_bar(choice.null, fitted):.2f}."
    )
    rivals = candidates.index[candidates > candidates.max() - 0.03]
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
resampled = chapter.cached(resample_groups, panel, refits=refits, seed=seed)
six_overlaps = six and chapter.cached(authors_overlaps, panel, six, refits=refits, seed=seed)

# %% tags=["remove-input"]
overlaps, wavering = {}, ""
if resampled is None:
    chapter.say("Resampling takes ten independent units and some variety, which these data lack.")
    chapter.claim(six_types, None)
else:
    if k > 1:
        overlaps[f"Our {k} types"] = resampled.overlaps(typology)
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
    rand = resampled.agreement()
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
without_study = chapter.cached(leave_studies_out, panel, seed=seed)

# %% tags=["remove-input"]
if without_study is None:
    chapter.say("That takes at least two studies whose people differ, so it is not done here.")
else:
    chapter.table(
        left_out_table(without_study, play, k),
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

# %%
nulls = chapter.cached(compare_with_nulls, panel, draws=null_draws, seed=seed)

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
    where_alike, where_continuum = (
        "at every $k$"
        if beats.all()
        else f"at $k$ = {listed(beats.index[beats])}"
        if beats.any()
        else "at no $k$"
        for beats in (over_alike, over_continuum)
    )
    chapter.say(f"""
        The data's clusters are more distinct than those of people who are all alike
        {where_alike}. They are more distinct than slices of the continuum {where_continuum}.
    """)
    if k == 1 and over_alike.any():
        chapter.say("Our rule still answers one type, because it asks for more than a bare win.")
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

# %%
clusterings = {"Our types": typology, "The authors' six": six}
if k > 1:
    own_only = Metric(others_weight=0)
    clusterings["Ours, own shares only"] = li.cluster_players(panel, k, metric=own_only, seed=seed)

# %% tags=["remove-input"]
entangled = confounding_table(play, clusterings, slices=max(k, 2))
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
    chapter.record(length_information=confounding(play, typology.labels)["n_rounds"])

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
    ground = "People differ more than one common rule allows" if choice.null else "There are gaps"
    words = [f"{ground}, and {split}", wavering]
    if "true_type" in panel:
        words.append(f"The simulation in fact holds {panel['true_type'].nunique()} rules of play.")
    if f"Our {k} types" in overlaps:
        words.append(stability_sentence(f"Given $k = {k}$, the types", overlaps[f"Our {k} types"]))
    words.append(
        "They are more distinct than slices of a bell-shaped continuum"
        + (", but no gap separates them: many people lie between." if choice.null else ".")
        if beyond_slices
        else "They are not shown to be more distinct than slices of a continuum, so treat them as "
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
    fit = li.cluster_players(planted, size, metric=metrics[name], seed=seed)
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
counts = {size: li.cluster_players(people, seed=seed).k for size, people in samples.items()}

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
slices = li.cluster_players(known["A continuum"], 3, seed=seed)
jaccard = resample_groups(known["A continuum"], refits=min(refits, 10), seed=seed).overlaps(slices)
chapter.say(f"""
    Three slices have mean Jaccard overlaps of {listed(f"{j:.2f}" for j in jaccard.mean())}, so
    {counted(int((jaccard.mean() >= STABLE).sum()), "slice")} would pass as stable. Stability
    alone does not show that types exist.
""")

# %% [markdown] tags=["not-own-data"]
# **2.** Draw the comparison with the two nulls for the four planted types. What does a real number
# of types look like?

# %% tags=["solution", "not-own-data"]
chapter.figure(
    plot_nulls(compare_with_nulls(planted, draws=null_draws, seed=seed), label="Planted"),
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
chapter.finish(too_few_groups(play) or found)
