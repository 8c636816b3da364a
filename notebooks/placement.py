# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Among the public studies
#
# Are your participants like everyone else's? Here they stand beside the people who played the
# standard game in the public studies. Returns, group sizes, game lengths and subject pools all
# differ, so a gap describes your sample and does not explain it.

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

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from latent_intentions.clustering.names import type_shares
from latent_intentions.drawing import theme
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.placement import place_people, public_reference
from latent_intentions.report.text import with_interval
from latent_intentions.stats.clustered import clustered_mean

chapter = Chapter("placement", output)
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
panel, finding = corpus.panel, ""

# %%
reference = public_reference(chapter, corpus, seed)
if reference is not None:
    public, typology = reference
    placed = place_people(panel, public, typology)


# %% tags=["remove-input"]
def plot_means_by_study(public: pd.DataFrame, own: pd.DataFrame) -> Axes:
    """A row a study, ordered by mean: each person's mean, and the study's with its interval."""
    panels = {study_name(study): rows for study, rows in public.groupby("study")}
    panels["Your data"] = own
    people = {
        name: rows.groupby("participant").agg(share=("share", "mean"), unit=("unit", "first"))
        for name, rows in panels.items()
    }
    order = sorted(people, key=lambda name: people[name]["share"].mean())
    axes = plt.subplots(figsize=(theme.WIDTH, 0.8 + 0.38 * len(order)))[1]
    for row, name in enumerate(order):
        colour = theme.RED if name == "Your data" else theme.GREY
        shown = people[name]["share"].iloc[:: math.ceil(len(people[name]) / 400)]
        jitter = np.random.default_rng(row).uniform(-0.28, 0.28, len(shown))
        axes.scatter(shown, row + jitter, s=7, color=colour, alpha=0.45, linewidths=0)
        mean = clustered_mean(people[name]["share"], people[name]["unit"])
        axes.plot(np.clip([mean.low, mean.high], 0, 1), [row, row], color=theme.INK)
        axes.plot(mean.value, row, "o", color=theme.INK, markersize=5)
    axes.set_yticks(range(len(order)), [f"{name} ({len(people[name]):,})" for name in order])
    axes.set(xlim=(-0.02, 1.02), xlabel="A person's mean share of the endowment given")
    return axes


# %% tags=["remove-input"]
if reference is None:
    chapter.say("""
        This comparison needs both your own data and the public studies. `make data` brings the
        studies; then build again.
    """)
else:
    chapter.say("## How much they give")
    chapter.figure(
        plot_means_by_study(public, panel),
        "means",
        caption="A point is one participant's mean; at most 400 are drawn in a row. Black marks a "
        "study's mean with its 95% interval, and the brackets hold its size.",
        alt="A strip of points for each public study and for your data, ordered by their means.",
    )
    units = panel.groupby("participant")["unit"].first()
    percentile = clustered_mean(placed["public_percentile"], units[placed.index])
    verdict = "We cannot tell your participants' level of giving from that of the public studies"
    if percentile.low > 50 or percentile.high < 50:
        direction = "more" if percentile.value > 50 else "less"
        verdict = f"Your participants give {direction} than those of the public studies"
    finding = f"{verdict}."
    chapter.say(f"""
        Ranked by mean share among the {public["participant"].nunique():,} public participants,
        yours are on average at percentile {with_interval(percentile, ".0f")}, where 50 is typical.
        {finding}
    """)
    chapter.record(percentile=percentile.value)

# %% tags=["remove-input"]
if reference is not None:
    chapter.say(f"""
        ## How they play

        We sort the public participants alone into {typology.k} types, and give each of yours the
        type whose play is nearest. The number of types is fixed beforehand, as a ruler; it is no
        claim that there are so many kinds of people. Unlike a typology fitted to a small sample,
        this one does not depend on who else was in your experiment.
    """)
    public_units = public.groupby("participant")["unit"].first()
    shares = pd.DataFrame(
        {
            "Your data": type_shares(placed["public_type"], units, typology.names),
            "Public studies": type_shares(typology.types, public_units, typology.names),
        }
    )
    chapter.table(
        shares.rename(index=str.capitalize).rename_axis("Public type"),
        "types",
        caption="Each public type's share of the participants, with 95% intervals.",
        formats=".0%",
    )
    chapter.say(f"""
        Of the public participants most similar to one of yours, on average
        {placed["public_type_confidence"].mean():.0%} have the type that we assigned. Among the
        public participants themselves it is {typology.confidence.mean():.0%}.
    """)

# %% tags=["remove-cell"]
chapter.finish(finding)
