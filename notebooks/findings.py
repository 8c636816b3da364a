# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What we found

# %% [markdown] tags=["not-own-data"]
# What can behaviour tell us about the mind behind it? In a repeated public goods game, people
# choose each round how much to give to their group. Giving helps everyone and costs the giver. We
# ask who plays how, and what they are after: their *intentions*, which we infer by hierarchical
# inverse Q-learning (HIQL). Then we ask whether a simpler story would do as well. Every number in
# every chapter is computed when the book is built.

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
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import yaml
from matplotlib.figure import Figure

import latent_intentions as li
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.drawing import theme
from latent_intentions.drawing.colours import type_colour
from latent_intentions.drawing.intentions import plot_mix, stage_of_game
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, verdict_badge
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.paths import ROOT
from latent_intentions.report.results import read_results
from latent_intentions.report.text import counted, plain
from latent_intentions.report.typology import too_few_groups

chapter = Chapter("findings", output)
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
if corpus.kind == "own":
    chapter.say(f"""
        This report sorts your participants into types, infers what they were after in each round,
        and tests both accounts against simpler ones. Every number was computed from your files.
        {too_few_groups(trajectories(corpus.panel))}
    """)


# %% tags=["remove-input"]
def plot_overview(
    panel: pd.DataFrame, types: pd.Series, posterior: np.ndarray, intentions: Sequence[str]
) -> Figure:
    """A column a type, from the least generous: contributions above, intentions below.

    `types` names each participant's type. Games of every length are stretched to the same span.
    """
    stage, type_of_row = stage_of_game(panel), panel["participant"].map(types)
    order = panel["share"].groupby(type_of_row).mean().sort_values().index
    figure, grid = plt.subplots(
        2, len(order), figsize=(theme.WIDTH, 4.8), sharex=True, sharey="row", squeeze=False
    )
    for (above, below), name in zip(grid.T, order, strict=True):
        inside = type_of_row == name
        shares = panel["share"][inside].groupby(stage)
        colour = type_colour(name)
        low, high = shares.quantile(0.25), shares.quantile(0.75)
        above.fill_between(low.index, low, high, color=colour, alpha=0.2, lw=0)
        above.plot(shares.mean(), color=colour, lw=2)
        heading = textwrap.fill(name.capitalize(), 80 // len(order))
        above.set_title(f"{heading}\n{(types == name).mean():.0%}")
        plot_mix(below, stage[inside], posterior[inside], intentions)
        below.set_xlabel("Round")
    theme.share_axis(grid[0, 0], "Share given")
    grid[1, 0].set_ylabel("Mix of motives")
    figure.legend(*grid[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


# %% tags=["remove-input"]
typology = chapter.cached(li.cluster_players, corpus.panel, seed=seed)
fit = chapter.cached(li.fit_intentions, corpus.panel)
chapter.figure(
    plot_overview(corpus.panel, typology.types, fit.posterior, fit.names),
    "overview",
    caption=f"Who plays how, and what they are after. Above: {len(typology.labels):,} players in "
    f"{counted(typology.k, 'cluster')}, with the mean contribution and its quartiles. Below: the "
    "mix of motives behind their choices: to keep their tokens, to match the others, or to give.",
    alt="A column for each type of player, with contributions over the game above and stacked "
    "probabilities of the motives below.",
)
if doubt := too_few_groups(trajectories(corpus.panel)):
    chapter.say(f"{doubt} Read the picture as a description of these people alone.")

# %% [markdown]
# ## In brief


# %% tags=["remove-input"]
def results_in_reading_order(output: Path) -> dict[str, dict]:
    """Each finished chapter's results, with the caption of its `part` added."""
    results = read_results(output)
    contents = ROOT / "_toc.yml"
    parts = yaml.safe_load(contents.read_bytes())["parts"] if contents.exists() else []
    part_of = {
        Path(entry["file"]).name: part["caption"] for part in parts for entry in part["chapters"]
    }
    names = [name for name in part_of if name in results]
    names += [name for name in results if name not in part_of]
    return {name: results[name] | {"part": part_of.get(name, "Other")} for name in names}


def labelled(text: str, simulated: bool) -> str:
    return f'<span class="simulated-tag">Simulated</span> {text}' if simulated else text


def findings_markdown(results: dict[str, dict]) -> str:
    """The chapters' one-sentence findings, each linked to its chapter."""
    lines = [
        f"- **{{doc}}`{name}`**: {labelled(values['finding'], values['data'] == 'simulated')}"
        for name, values in results.items()
        if values.get("finding")
    ]
    return "\n".join(lines) if lines else "No chapter has finished yet. `make book` runs them all."


# %% tags=["remove-input"]
results = results_in_reading_order(chapter.output)
headlines = ("game_and_data", "player_types", "intentions", "time_and_stability", "all_models")
first = {name: values for name, values in results.items() if name in headlines}
rest = {name: values for name, values in results.items() if name not in headlines}
chapter.say(findings_markdown(first if first else rest))
if first and rest:
    chapter.say(f":::{{dropdown}} The other chapters\n{findings_markdown(rest)}\n:::")

# %% [markdown] tags=["not-own-data"]
# Read Parts I to III in order; each topic of Part IV stands alone. You need probability and
# regression, and a little Python for the exercises. [Terms and notation](../book/notation.md) lists
# the words and symbols that the chapters share.

# %% [markdown]
# ## The claims, tested
#
# Each row takes a claim from the work that this book builds on, and states a range that would bear
# it out. The claim **holds** if our whole 95% interval lies in that range, and **does not hold** if
# none of it does. Otherwise we **cannot tell**. The claim links to the evidence.

# %% [markdown] tags=["not-own-data"]
# We take the claims of {cite:t}`hausladen2026` from their abstract and from the slides of a talk
# {cite:p}`hausladen2025`, so the full paper may differ in details. Their pooled data are not
# public, and our corpus is another. A verdict says whether a claim carries over to the data in this
# build; it is not a re-run of their analysis.


# %% tags=["remove-input"]
def claim_rows(results: dict[str, dict]) -> list[dict]:
    """A row for each claim that a chapter judged, from its results named `claim.KEY.FIELD`."""
    rows = {}
    for name, values in results.items():
        for key, value in values.items():
            claim, _, field = key.rpartition(".")
            if claim.startswith("claim."):
                row = rows.setdefault((name, claim), {"chapter": name, "part": values["part"]})
                row[field] = value
    return list(rows.values())


def verdict_counts(rows: list[dict]) -> dict[str, int]:
    """How many claims received each verdict."""
    counts = Counter(row["verdict"] for row in rows)
    return {verdict: counts[verdict] for verdict in (HOLDS, DOES_NOT_HOLD, CANNOT_TELL)}


def claims_markdown(rows: list[dict]) -> str:
    """The claims table, with a heading row for each part of the book."""
    lines = [
        "| Claim and source | Their figure | Ours, with its test | Verdict |",
        "|---|---|---|---|",
    ]
    part = None
    for row in rows:
        if row["part"] != part:
            part = row["part"]
            lines.append(f"| **{part}** | | | |")
        statement = f"[{plain(row['statement'].rstrip('.'))}]({row['chapter']}.ipynb)"
        test = plain(f"{row['measure']}. Must be {row['rule']}.")
        lines.append(
            f"| {statement} <small>{plain(row['source'])}</small> | {plain(row['theirs'])} "
            f"| {labelled(plain(row['ours']), row['simulated'])} <small>{test}</small> "
            f"| {verdict_badge(row['verdict'])} |"
        )
    table = "\n".join(lines)
    return f"```{{table}}\n:class: claims\n:widths: 30 16 40 14\n\n{table}\n```"


# %% tags=["remove-input"]
claims = claim_rows(results)
verdicts = verdict_counts(claims)
if claims:
    chapter.say(f"""
        Of {counted(len(claims), "claim")}, {counted(verdicts[HOLDS], "holds", "hold")},
        {counted(verdicts[DOES_NOT_HOLD], "does not", "do not")}, and for
        {verdicts[CANNOT_TELL]} we cannot tell. Each interval stands alone, with no allowance for
        the number of tests. A row marked *Simulated* tests a method on made-up data, and is no
        evidence about people.
    """)
    chapter.say(claims_markdown(claims))

# %% tags=["remove-cell"]
chapter.record(claims=len(claims), **{name.replace(" ", "_"): n for name, n in verdicts.items()})
chapter.finish()
