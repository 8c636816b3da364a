"""Who is in each cluster, and what share of the people that is."""

import pandas as pd

from latent_intentions.clustering.names import Clusters
from latent_intentions.clustering.trajectories import Trajectories
from latent_intentions.stats.clustered import clustered_share


def members(play: Trajectories, clusters: Clusters) -> dict[str, Trajectories]:
    """The people of each cluster, by name."""
    labels = clusters.labels.reindex(play.people.index).to_numpy()
    return {name: play.take(labels == label) for label, name in enumerate(clusters.names)}


def type_shares(play: Trajectories, clusters: Clusters) -> pd.Series:
    """Each cluster's share of these people, with an interval that takes the clusters as given."""
    people = play.people.join(clusters.types, how="inner")
    shares = [clustered_share(people["type"] == name, people["unit"]) for name in clusters.names]
    return pd.Series(shares, clusters.profiles.index, name="share")


def shares_by(play: Trajectories, clusters: Clusters, by: pd.Series) -> pd.DataFrame:
    """`type_shares` for each value of `by`, which has an entry for each person in `play`."""
    parts = by.groupby(by, observed=True).indices
    shares = {value: type_shares(play.take(rows), clusters) for value, rows in parts.items()}
    return pd.DataFrame(shares).T.rename_axis(by.name)
