"""Strategy-table types beside the play of the same people, and beside every typology of play."""

import numpy as np
import pandas as pd

import latent_intentions as li
from latent_intentions.baselines.strategy_tables import (
    CONDITIONAL,
    FREE_RIDER,
    HUMP,
    OTHER,
    UNCONDITIONAL,
    cluster_tables,
    simulate_tables,
)
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.panel.studies.catalogue import load_strategy_tables
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import Corpus
from latent_intentions.report.text import counted, listed, with_interval
from latent_intentions.stats.clustered import clustered_mean
from latent_intentions.stats.estimate import Estimate

META_ANALYTIC_SHARES = {CONDITIONAL: 0.613, FREE_RIDER: 0.192, HUMP: 0.104}
SUMMARIES, STUDY_ALONE = "Three summaries of play", "The study alone"

_STAND_IN_PEOPLE = 400


def people_with_tables(corpus: Corpus, seed: int) -> tuple[pd.DataFrame, pd.DataFrame, bool]:
    """A panel, the tables of some of its people, and whether both had to be simulated."""
    panel = corpus.panel
    if corpus.kind == "studies":
        tables = load_strategy_tables(corpus.folder)
        if not tables.empty:
            return panel, tables[tables.index.isin(panel["participant"])], False
        panel = li.simulate_panel(_STAND_IN_PEOPLE, seed)
    types = panel.groupby("participant")["true_type"].first()
    return panel, simulate_tables(types.replace({"cooperator": UNCONDITIONAL}), seed=seed), True


def short_name(kind: str) -> str:
    return kind.removesuffix(" cooperator").capitalize()


def authors_agreement(tables: pd.DataFrame, types: pd.Series) -> pd.DataFrame:
    """For each study, how many of `types` equal its authors', in the types that both use."""
    rows = {}
    for study, theirs in tables["authors_type"].groupby(tables["study"]):
        ours = types.loc[theirs.index]
        shared = set(ours) & set(theirs)
        same = ours.where(ours.isin(shared), OTHER) == theirs.where(theirs.isin(shared), OTHER)
        rows[study] = {"People": len(same), "Same label": int(same.sum())}
    return pd.DataFrame.from_dict(rows, orient="index")


def describe_shares(shares: pd.Series) -> str:
    """Whether the interval of each of the two main types holds the meta-analytic share."""
    parts = []
    for kind in (CONDITIONAL, FREE_RIDER):
        theirs, ours = META_ANALYTIC_SHARES[kind], shares[kind]
        side = "below" if theirs < ours.low else "above" if theirs > ours.high else "inside"
        parts.append(f"{theirs:.1%} of {kind}s, which lies {side} our interval")
    return f"Under Thöni and Volk's rules, the meta-analysis has {parts[0]}, and {parts[1]}."


def summarise_play(panel: pd.DataFrame) -> pd.DataFrame:
    """Each participant's first share, mean share, and mean gap to the others' last share."""
    people = panel.groupby("participant")
    seen = people["others_share"].shift().where(people["round"].diff() == 1)
    gap = (panel["share"] - seen).groupby(panel["participant"]).mean()
    return people["share"].agg(["first", "mean"]).assign(gap=gap)


def play_by_type(rows: pd.DataFrame) -> pd.DataFrame:
    """Mean shares for each value of the panel's `type` column."""
    table = {}
    for kind, play in rows.groupby("type"):
        stages = {
            "First round": play[play["round"] == 1],
            "All rounds": play,
            "Last round": play[play["round"] == play["n_rounds"]],
        }
        means = {name: _mean_share(part) for name, part in stages.items()}
        table[str(kind).capitalize()] = {"People": play["participant"].nunique(), **means}
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("Table type")


def describe_by_every_method(
    chapter: Chapter,
    panel: pd.DataFrame,
    people: pd.Index,
    max_intentions: int,
    max_types: int,
    seed: int,
) -> dict[str, pd.Series | pd.DataFrame]:
    """What each method makes of each participant. The fits are those of the other chapters."""
    intentions = chapter.cached(li.fit_intentions, panel, seed=seed, max_intentions=max_intentions)
    typology = chapter.cached(li.cluster_players, panel, seed=seed)
    six = chapter.cached(authors_clusters, panel, seed=seed)
    bayesian = chapter.cached(li.fit_bayesian_types, panel, max_types=max_types, seed=seed)
    occupancy = pd.DataFrame(np.asarray(intentions.posterior), panel["participant"])
    return {
        f"DTW ({counted(typology.k, 'type')})": typology.labels,
        **({} if six is None else {"DTW (the authors' 6)": six.labels}),
        "Manhattan clusters": _manhattan_clusters(panel[panel["participant"].isin(people)]),
        "HIQL": occupancy.groupby("participant").mean(),
        "Finite mixture": chapter.cached(li.fit_mixture, panel, seed=seed).labels,
        "Bayesian types": bayesian.labels,
        "C-Lasso": chapter.cached(li.fit_classo, panel, seed=seed).labels,
        SUMMARIES: summarise_play(panel),
        STUDY_ALONE: panel.groupby("participant")["study"].first(),
    }


def above_guessing(scores: pd.Series) -> pd.Series:
    """For each method, whether its whole interval lies above the 50% that guessing scores."""
    return scores.drop([SUMMARIES, STUDY_ALONE]).map(lambda estimate: estimate.low > 0.5)


def describe_recovery(scores: pd.Series) -> str:
    """Which methods tell two types apart better than guessing, and how the best compares."""
    clear = above_guessing(scores)
    methods = scores[clear.index]
    values = methods.map(lambda estimate: estimate.value)
    if values.isna().all():
        return "There are too few people of each type to compare the methods."
    best = values.idxmax()
    which = "every method" if clear.all() else f"every method but {listed(clear.index[~clear])}"
    text = (
        f"On the left, the whole interval lies above guessing for "
        f"{which if clear.any() else 'no method'}. The highest score among the methods is "
        f"{with_interval(methods[best], '.1%')}, for *{best}*, and the three summaries score "
        f"{with_interval(scores[SUMMARIES], '.1%')}."
    )
    if close := sum(estimate.high >= values[best] for estimate in methods.drop(best)):
        within = counted(close, "other method's interval", "other methods' intervals")
        text += f" That highest score lies within {within}, so do not read much into the order."
    return text


def _mean_share(rows: pd.DataFrame) -> Estimate:
    return clustered_mean(rows["share"], rows["unit"]).clipped(0, 1)


def _manhattan_clusters(panel: pd.DataFrame) -> pd.Series:
    labels = []
    for study, play in panel.groupby("study"):
        series = play.pivot(index="participant", columns="round", values=["share", "others_share"])
        series = series.dropna()
        labels.append(f"{study}/" + cluster_tables(series, min(4, len(series))).astype(str))
    return pd.concat(labels)
