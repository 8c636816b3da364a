"""Where a user's participants fall among those of the public studies."""

import pandas as pd
from scipy.stats import percentileofscore

from latent_intentions.clustering.typology import Typology, cluster_players
from latent_intentions.panel.studies.catalogue import STUDIES
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.corpus import Corpus, public_corpus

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
    reference = public.groupby("participant")["share"].mean().round(9)
    assigned = typology.assign(panel).loc[means.index]
    return pd.DataFrame(
        {
            "public_type": assigned["type"],
            "public_type_confidence": assigned["confidence"],
            "public_percentile": percentileofscore(reference, means, kind="mean"),
        }
    )
