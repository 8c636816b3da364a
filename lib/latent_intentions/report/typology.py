"""Tables and sentences that describe clusters of players."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from latent_intentions.clustering.choice import Choice
from latent_intentions.clustering.describe import type_shares
from latent_intentions.clustering.features import person_features
from latent_intentions.clustering.names import RULES, Clusters
from latent_intentions.clustering.recipe import AUTHORS_K
from latent_intentions.clustering.stability import STABLE, Refits
from latent_intentions.clustering.trajectories import Trajectories
from latent_intentions.clustering.validity import confounding
from latent_intentions.panel.studies.catalogue import study_name
from latent_intentions.report.text import counted, listed
from latent_intentions.stats.clustered import clustered_mean

# With fewer independent units than this, another sample could well give other types.
ENOUGH_UNITS = 20
PROFILE_FORMATS = {"Share of people": ".0%", "Tip": ".0%"}
_FEATURES = {
    "mean": "Mean",
    "early": "Early",
    "late": "Late",
    "reversals": "Reversals",
    "reciprocity": "Reciprocity",
    "tips": "Tip",
    "others": "Group mates",
}


def profile_table(play: Trajectories, clusters: Clusters) -> pd.DataFrame:
    """Each cluster's share of people, and the features that can give it its name."""
    table = clusters.profiles[list(_FEATURES)].rename(columns=_FEATURES)
    table.insert(0, "Share of people", type_shares(play, clusters))
    return table.rename(index=str.capitalize).rename_axis("Type")


def naming_table() -> pd.DataFrame:
    """The rules that name a cluster, in the order tried."""
    rules = {name.capitalize(): rule for name, (rule, _) in RULES.items()}
    return pd.DataFrame({"Rule": rules}).rename_axis("Name")


def overlap_table(rows: pd.Series, columns: Clusters, title: str) -> pd.DataFrame:
    """How many people of each kind in `rows` fall in each of the clusters."""
    counts = pd.crosstab(rows, columns.types).reindex(columns=columns.names, fill_value=0)
    order = columns.labels.groupby(rows).mean().sort_values(kind="stable").index
    counts = counts.loc[order].rename(index=str.capitalize, columns=str.capitalize)
    return counts.rename_axis(title)


def choice_table(choice: Choice) -> pd.DataFrame:
    """What the rule for k saw."""
    titles = {
        "smallest": "People in the smallest cluster",
        "contrast": "Least contrast",
        "candidate": "Candidate",
        "separation": "Separation",
        "silhouette": "Silhouette",
    }
    return choice.table[list(titles)].rename(columns=titles)


def left_out_table(refits: Refits, play: Trajectories, k: int) -> pd.DataFrame:
    """For each study left out, the k chosen and how well the clusters at `k` and at six agree."""
    agreement = refits.agreement()
    table = pd.DataFrame({"People": play.people["study"].value_counts(), "k chosen": refits.chosen})
    for size in sorted({k, AUTHORS_K} & set(agreement)):
        table[f"Agreement at k = {size}"] = agreement[size]
    return table.rename(index=study_name).rename_axis("Left out")


def confounding_table(
    play: Trajectories, clusterings: Mapping[str, Clusters | None], slices: int
) -> pd.DataFrame:
    """What each clustering says about circumstances, beside equal slices by mean contribution."""
    labels = {title: one.labels for title, one in clusterings.items() if one and one.k > 1}
    rank = person_features(play)["mean"].rank(pct=True)
    labels[f"{slices} plain slices"] = np.ceil(rank * slices).astype(int)
    table = pd.DataFrame({title: confounding(play, one) for title, one in labels.items()})
    return table.set_axis(["Game length", "Study", "Group"]).rename_axis("Circumstance")


def length_bands(play: Trajectories) -> pd.Series:
    """Each person's game length, in bands where there are more than five lengths."""
    lengths = play.people["n_rounds"]
    bands = lengths if lengths.nunique() <= 5 else pd.cut(lengths, [0, 9, 10, 19, 20, np.inf])
    spans = lengths.groupby(bands, observed=True).agg(["min", "max"])
    words = [f"{a} rounds" if a == b else f"{a} to {b} rounds" for a, b in spans.to_numpy()]
    named = bands.map(dict(zip(spans.index, words, strict=True)))
    return named.astype(str).astype(pd.CategoricalDtype(words)).rename("Game length")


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


def too_few_groups(play: Trajectories) -> str:
    """A sentence that withholds judgement on a small sample, or "" for a large enough one."""
    units = play.people["unit"].nunique()
    if units >= ENOUGH_UNITS:
        return ""
    groups = counted(units, "independent unit")
    return f"With only {groups}, we cannot tell how many types there are."


def stability_sentence(title: str, overlaps: pd.DataFrame) -> str:
    """Which clusters are stable, from subsets x clusters of Jaccard overlaps."""
    shaky = [f"*{name}*" for name, mean in overlaps.mean().items() if not mean >= STABLE]
    if len(shaky) == overlaps.shape[1]:
        return f"{title} are not stable."
    return f"{title} are stable, except for {listed(shaky)}." if shaky else f"{title} are stable."
