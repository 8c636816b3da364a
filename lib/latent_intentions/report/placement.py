"""Where a user's participants fall among those of the public studies."""

import numpy as np
import pandas as pd

from latent_intentions.clustering.typology import Typology, cluster_players
from latent_intentions.panel.studies.catalogue import STUDIES
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import Corpus, public_corpus
from latent_intentions.stats.clustered import clustered_share

#: As many types as Hausladen et al. report: a finer ruler than the number that the rule chooses.
PUBLIC_TYPES = 6


def public_reference(
    chapter: Chapter, corpus: Corpus, seed: int
) -> tuple[pd.DataFrame, Typology] | None:
    """The public panel and its types, where there are both own data and studies."""
    if corpus.kind != "own" or len(corpus.missing) == len(STUDIES):
        return None
    public = public_corpus(corpus.folder).panel
    return public, chapter.cached(cluster_players, public, PUBLIC_TYPES, seed=seed)


def place_people(panel: pd.DataFrame, public: pd.DataFrame, typology: Typology) -> pd.DataFrame:
    """Each participant's nearest public type, and the percentile of their mean share."""
    means = panel.groupby("participant")["share"].mean().round(9)
    reference = np.sort(public.groupby("participant")["share"].mean().round(9))
    rank = sum(np.searchsorted(reference, means, side=side) for side in ("left", "right")) / 2
    assigned = typology.assign(panel).loc[means.index]
    return pd.DataFrame(
        {
            "public_type": assigned["type"],
            "public_type_confidence": assigned["confidence"],
            "public_percentile": 100 * rank / len(reference),
        }
    )


def share_table(panel: pd.DataFrame, types: pd.Series, names: list[str]) -> pd.Series:
    """Each named type's share of the panel's participants, with its interval."""
    units = panel.groupby("participant")["unit"].first()
    return pd.Series([clustered_share(types[units.index] == name, units) for name in names], names)
