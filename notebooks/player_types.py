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
import numpy as np
from IPython.display import HTML, display
from sklearn.metrics import adjusted_rand_score

import latent_intentions as li
from latent_intentions.clustering.describe import members, shares_by, type_shares
from latent_intentions.clustering.features import person_features, tipping_rounds
from latent_intentions.clustering.names import family
from latent_intentions.clustering.planted import planted_panel, true_types
from latent_intentions.clustering.recipe import authors_clusters, most_volatile_share
from latent_intentions.clustering.trajectories import Metric, trajectories
from latent_intentions.clustering.warping import barycentres
from latent_intentions.panel.studies.catalogue import STUDIES, study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.explorer import embeddable, explorer_html
from latent_intentions.report.figures.typology import (
    plot_barycentres,
    plot_by_type,
    plot_heat_maps,
    plot_shares,
)
from latent_intentions.report.text import counted, listed, number, plain, with_interval
from latent_intentions.report.typology import (
    PROFILE_FORMATS,
    length_bands,
    naming_table,
    overlap_table,
    profile_table,
    tipping_table,
    too_few_groups,
)
from latent_intentions.stats.clustered import clustered_share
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
chapter.table(
    naming_table(),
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
found = li.cluster_players(planted, seed=seed)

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
centres = chapter.cached(barycentres, panel, typology, seed=seed)

# %% tags=["remove-input"]
shares, features = type_shares(play, typology), person_features(play)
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

# %% tags=["remove-input"]
chapter.figure(
    plot_barycentres(members(play, typology), centres),
    "barycentres",
    caption="A barycentre sharpens what the mean smooths over. A spike in it gathers the members' "
    "highest or lowest rounds from nearby, and does not mean that they jumped together.",
    alt="For each type, a heavy line for the barycentre over a band and a few faint paths.",
)

# %% tags=["remove-input"]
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
circumstances = {"study": play.people["study"].map(study_name), "game length": length_bands(play)}
if corpus.kind == "simulated":
    del circumstances["study"]  # each simulated study is one game length
for fact, values in circumstances.items():
    if typology.k == 1 or values.nunique() == 1:
        chapter.say(f"A comparison by {fact} takes more than one {fact} and more than one type.")
        continue
    by_fact = shares_by(play, typology, values)
    generous = by_fact.iloc[:, -1].sort_values(key=lambda column: column.map(lambda e: e.value))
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
    newcomers = fitted.assign(panel[held_out])
    so_far = fitted.probabilities_so_far(panel[held_out])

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
if typology.k > 1 and held_out is None:
    chapter.say("Holding units out takes at least ten of them, so it is not done here.")
elif typology.k > 1:
    # The refitted types are matched to the full fit's through the people whom both have seen.
    twin = typology.types.groupby(fitted.types).agg(lambda names: names.mode().iloc[0])
    same = newcomers["type"].map(twin) == typology.types[newcomers.index]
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

# %%
six = chapter.cached(authors_clusters, panel, seed=seed)
volatile = six and chapter.cached(most_volatile_share, panel, refits=refits, seed=seed)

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
        plot_barycentres(members(play, six), chapter.cached(barycentres, panel, six, seed=seed)),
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
chapter.claim(switchers, volatile)
reversers = clustered_share(features["reversals"] >= 0.2, play.people["unit"])
if six is not None:
    jumpiest = six.profiles["volatility"].idxmax()
    inside = (features["reversals"].reindex(six.labels.index) >= 0.2)[six.types == jumpiest].mean()
    chapter.say(f"""
        The most volatile cluster is the one named *{jumpiest}*. We can also count with no
        clustering at all: {with_interval(reversers, ".0%")} of all people reverse a jump in at
        least one round in five. Within that cluster {inside:.0%} do, so
        {"most" if inside > 0.5 else "only some" if inside else "none"} of its members are frequent
        switchers in this sense.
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
if tippers.empty:
    chapter.say("Nobody tips in these data.")
else:
    finer = six or typology
    chapter.figure(
        plot_by_type(
            tippers["time"], finer.types, finer.names, "Share of the game before the drop"
        ),
        "tipping",
        caption=f"Among the {counted(len(tippers), 'person', 'people')} who tip, the median drop "
        f"comes after {tippers['time'].median():.0%} of the game. Colours show "
        f"{'the cluster of the authors’ recipe' if six else 'the type'}.",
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
            switching = fit.types.map(family).reindex(tippers.index) == "threshold switcher"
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
# Pick a type to see its members, or a person to see their game.

# %% tags=["remove-input"]
views = {"Our types": typology} | ({"The authors' six": six} if six else {})
display(HTML(explorer_html(play, views, corpus.kind)))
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
confused = li.cluster_players(mixed, 3, seed=seed)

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
four = li.cluster_players(two_kinds, 4, seed=seed)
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
own_only = li.cluster_players(panel, typology.k, metric=Metric(others_weight=0), seed=seed)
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
chapter.finish(doubt or finding)
