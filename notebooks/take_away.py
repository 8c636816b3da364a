# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # To take away
#
# The folder `takeaway`, beside this report's `html` folder, holds what a paper needs. Its data
# files carry your original ids, so that you can merge them with your own. The pages never do, so
# `html` is the folder to share.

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
import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd

import latent_intentions as li
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.clustering.typology import Typology
from latent_intentions.intentions.motives.fit import MotiveFit
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import Corpus, load_corpus
from latent_intentions.report.placement import place_people, public_reference
from latent_intentions.report.results import TAKEAWAY
from latent_intentions.report.text import counted, listed, plain
from latent_intentions.report.typology import too_few_groups

chapter = Chapter("take_away", output)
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


# %% tags=["remove-input"]
def original_ids(corpus: Corpus) -> pd.DataFrame:
    """The ids as the files gave them, with those columns that tell any rows apart."""
    panel = corpus.panel
    ids = panel[["group", "participant", "round"]] if corpus.original is None else corpus.original
    ids = ids.assign(
        treatment=panel["treatment"], analysis_id=panel["participant"], unit=panel["unit"]
    )
    optional = ids.columns.intersection(["file", "session", "game", "treatment", "group"])
    return ids.drop(columns=[column for column in optional if ids[column].nunique() < 2])


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}_{number}" for number in range(1, count + 1)]


def decision_table(corpus: Corpus, fit: MotiveFit) -> pd.DataFrame:
    """A row a decision: its original ids, the likeliest intention, and each one's probability."""
    posterior = pd.DataFrame(fit.posterior, columns=numbered("p_intention", fit.n_intentions))
    likeliest = fit.posterior.argmax(axis=1)
    return pd.concat(
        [
            original_ids(corpus),
            corpus.panel[["contribution", "endowment", "share", "others_share"]],
            pd.DataFrame({"intention": likeliest + 1}).assign(
                intention_name=pd.Index(fit.names)[likeliest]
            ),
            posterior,
        ],
        axis=1,
    )


# %% tags=["remove-input"]
def type_probabilities(panel: pd.DataFrame, typology: Typology) -> pd.DataFrame:
    """What a person's whole game says about their type: the vote ahead of one more round."""
    last = panel.drop_duplicates("participant", keep="last")
    ahead = pd.concat([panel, last.assign(round=last["round"] + 1)], ignore_index=True)
    votes = typology.probabilities_so_far(ahead).iloc[len(panel) :]
    return votes.set_axis(last["participant"])


def people_table(
    corpus: Corpus, typology: Typology, fit: MotiveFit, placed: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row for each person in each of their games. `placed` adds their place among the studies."""
    participant = corpus.panel["participant"]
    ids = original_ids(corpus).drop(columns="round").groupby(participant)
    people = ids.first()
    if "group" in people and ids["group"].nunique().max() > 1:  # strangers have no one group
        people = people.drop(columns="group")
    time_in = fit.people[list(fit.model.motives)]
    parts = [
        people,
        corpus.panel.groupby("participant")["share"].agg(decisions="size", mean_share="mean"),
        pd.DataFrame({"type": typology.labels + 1, "type_name": typology.types}),
        type_probabilities(corpus.panel, typology).set_axis(numbered("p_type", typology.k), axis=1),
        time_in.set_axis(numbered("time_intention", fit.n_intentions), axis=1),
        fit.people[["reversals", "switcher", "aimless"]].rename(
            columns={"switcher": "p_switcher", "aimless": "p_aimless"}
        ),
    ]
    return pd.concat([*parts, placed], axis=1).reset_index(drop=True)


# %% tags=["remove-input"]
WHOLE_NUMBER = r"0|-?[1-9]\d{0,8}"
FORMULA = r"[=+\-@\t\r]"


def write_csv_and_stata(table: pd.DataFrame, stem: Path) -> None:
    """Write both, in the order of the ids. Ids that are all whole numbers become numbers again."""
    table = table.copy()
    for column in table.select_dtypes("str"):
        if table[column].str.fullmatch(WHOLE_NUMBER).all():
            table[column] = table[column].astype("int32")
    order = ["file", "session", "treatment", "game", "participant", "analysis_id", "round"]
    table = table.sort_values([column for column in order if column in table])
    stem.parent.mkdir(parents=True, exist_ok=True)
    table.to_stata(stem.with_suffix(".dta"), write_index=False, version=118)
    # A spreadsheet would run these cells as formulas. Stata's copy keeps them exactly.
    for column in table.select_dtypes("str"):
        table[column] = table[column].mask(table[column].str.match(FORMULA), "'" + table[column])
    table.to_csv(stem.with_suffix(".csv"), index=False, encoding="utf-8-sig")


# %%
typology = chapter.cached(li.cluster_players, corpus.panel, seed=seed)
fit = chapter.cached(li.fit_intentions, corpus.panel)
reference = public_reference(chapter, corpus, seed)
placed = None if reference is None else place_people(corpus.panel, *reference)

folder = chapter.output / TAKEAWAY
write_csv_and_stata(people_table(corpus, typology, fit, placed), folder / "people")
write_csv_and_stata(decision_table(corpus, fit), folder / "decisions")

# %% [markdown]
# ## The files
#
# | File | Holds |
# | --- | --- |
# | `people.csv`, `.dta` | Each person in each game: `type`, `time_intention_1`, `p_switcher`, … |
# | `decisions.csv`, `.dta` | Each decision: the likeliest `intention`, `p_intention_1`, … |
# | `tables/` | Each table as LaTeX to `\input`, needing no package; `all.tex` shows them all |
# | `figures/` | Each figure as PDF |
# | `methods.txt` | The paragraph below |
#
# A `p_type` is the weighted share of a person's most similar participants who have that type. It
# says how typical they are, and is not a posterior probability. `p_switcher` and `p_aimless` are
# such probabilities, and `reversals` is an expected count.

# %% tags=["remove-input"]
numbers = {f"Type {number}": name for number, name in enumerate(typology.names, start=1)}
numbers |= {f"Intention {name.split()[0]}": name.partition(" ")[2] for name in fit.names}
chapter.table(
    pd.DataFrame({"Name": numbers}).rename_axis("Number"),
    "numbers",
    caption="What the numbers in the files stand for.",
)
n_units = corpus.panel["unit"].nunique()
chapter.say(f"""
    These labels are estimates from {counted(n_units, "independent unit")}. Before you use them as
    variables, read what the earlier chapters say about how firm they are.
""")

# %% [markdown]
# ## Methods


# %% tags=["remove-input"]
def describe_sample(corpus: Corpus) -> list[str]:
    panel = corpus.panel
    dropped = [
        f"{step.reason.lower()} ({counted(step.decisions, 'row')})"
        for step in corpus.exclusions.itertuples()
        if step.decisions
    ]
    return [
        f"We analysed {counted(len(panel), 'decision')} by "
        f"{counted(panel['person'].nunique(), 'person', 'people')} in "
        f"{counted(panel['unit'].nunique(), 'independent unit')}, a unit being everyone linked by "
        "ever sharing a group.",
        f"We left out {listed(dropped)}." if dropped else "No decision was left out.",
        "Contributions were taken as shares of the endowment; missed decisions were not imputed.",
    ]


def describe_types(panel: pd.DataFrame, typology: Typology) -> list[str]:
    metric = typology.metric
    reason = "" if typology.choice is None else f", because {typology.choice.reason}"
    sentences = [
        "Participants were compared by dynamic time warping on their own share and the others' "
        f"mean share in the round before (weighted by {metric.others_weight:.2g}), with a band of "
        f"{metric.window} of the game and distances normalised for length, and were grouped by "
        "spectral clustering.",
        f"This gave {counted(typology.k, 'type')}{reason}.",
    ]
    if doubt := too_few_groups(trajectories(panel)):
        sentences.append(doubt)
    return sentences


def describe_intentions(fit: MotiveFit) -> list[str]:
    ending = "converged"
    if fit.stop_reason != "converged":
        ending = f"did not converge ({fit.stop_reason})"
    sentences = [
        "Intentions were estimated by hierarchical inverse Q-learning on "
        f"{len(fit.settings.grid)} contribution levels, with a discount of {fit.model.discount:g} "
        f"and {fit.k} motives that were fixed in advance: {listed(fit.model.motives)}.",
        "The parameters are the posterior mode under heavy-tailed priors, centred on their fit to "
        f"eight public studies; the search {ending}.",
    ]
    if fit.unlike_reference:
        sentences.append(f"Our data were unlike those studies: {fit.unlike_reference}.")
    return sentences


def methods_paragraph(corpus: Corpus, typology: Typology, fit: MotiveFit, seed: int) -> str:
    """What was done, with the settings that the fits themselves record."""
    sentences = [
        *describe_sample(corpus),
        *describe_types(corpus.panel, typology),
        *describe_intentions(fit),
        "Intervals are at the 95% level, and treat units as independent.",
    ]
    if corpus.panel["treatment"].nunique() > 1:
        sentences.append(
            "Both models were fitted to all treatments together. Treatments were compared with "
            "the control by permuting the labels of units, or swapping them within units that had "
            "both, with p-values adjusted across outcomes by the largest studentised difference "
            "and across treatments by Bonferroni's rule."
        )
    packages = "numpy", "pandas", "scipy", "scikit-learn", "numba"
    sentences.append(
        f"We used Latent Intentions {li.__version__} on Python {platform.python_version()}, with "
        f"{listed(f'{name} {version(name)}' for name in packages)}. The seed was {seed}."
    )
    return " ".join(sentences)


# %% tags=["remove-input"]
methods = methods_paragraph(corpus, typology, fit, seed)
(folder / "methods.txt").write_text(methods + "\n", encoding="utf-8")
chapter.say(plain(methods))
chapter.say("""
    The clustering of play and its reading by intentions follow {cite:t}`hausladen2026`, and
    hierarchical inverse Q-learning is due to {cite:t}`zhu2024`.
""")

# %% tags=["remove-cell"]
chapter.record(types=typology.k, intentions=fit.n_intentions)
chapter.finish()
