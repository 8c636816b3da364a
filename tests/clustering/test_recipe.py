"""The authors' teaching sample, against values computed with independent code."""

import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score

import latent_intentions as li
from latent_intentions.clustering.recipe import authors_clusters
from latent_intentions.clustering.spectral import authors_affinity, authors_sweep
from latent_intentions.publish.definitions import load_definitions

KS = range(2, 13)


def authors_index(distances, sweep):
    return load_definitions("how_many_types").authors_index(distances, sweep)


@pytest.fixture(scope="module")
def distances(authors_sample):
    return li.dtw_matrix(authors_sample)


def as_published(distances):
    """Six clusters from the authors' own random start: k-means has many near-equal optima here."""
    model = SpectralClustering(6, affinity="precomputed", random_state=42)
    return model.fit_predict(authors_affinity(distances))


def test_indices_and_sizes_at_the_best_k(distances):
    sweep = authors_sweep(distances, KS)
    table = authors_index(distances, sweep)
    assert sorted(np.bincount(sweep[4])) == [32, 48, 127, 155]
    assert table.loc[4].tolist()[:3] == pytest.approx([0.1954, 91.597, 0.9538], rel=3e-4)
    assert table["averaged"].loc[4:6].tolist() == pytest.approx([0.595, 0.588, 0.477], abs=0.03)


@pytest.mark.parametrize(
    ("scale", "lagged", "best_k", "sizes"),
    [
        (1, False, 4, [15, 19, 37, 55, 80, 156]),
        (4 / 3, False, 5, [14, 22, 45, 51, 90, 140]),
        (1, True, 5, [16, 19, 50, 59, 76, 142]),
        (4 / 3, True, 2, [14, 17, 48, 82, 82, 119]),
    ],
)
def test_the_best_k_and_the_sizes_of_six_clusters(authors_sample, scale, lagged, best_k, sizes):
    series = authors_sample * [1, scale]
    if lagged:
        series = np.dstack([series[:, 1:, 0], series[:, :-1, 1]])
    distances = li.dtw_matrix(series)
    sweep = authors_sweep(distances, KS)
    assert authors_index(distances, sweep)["averaged"].idxmax() == best_k
    assert sorted(np.bincount(as_published(distances))) == pytest.approx(sizes, abs=3)
    assert adjusted_rand_score(sweep[6], as_published(distances)) > 0.75


def test_the_published_rand_indices(authors_sample, distances):
    means = KMeans(6, n_init=10, random_state=42).fit_predict(authors_sample.reshape(362, -1))
    linked = AgglomerativeClustering(6, metric="precomputed", linkage="average").fit(distances)
    ours = authors_sweep(distances, [6])[6]
    for spectral, tolerance in (as_published(distances), 0.005), (ours, 0.015):
        pairs = (means, linked.labels_), (means, spectral), (linked.labels_, spectral)
        agreement = [adjusted_rand_score(*pair) for pair in pairs]
        assert agreement == pytest.approx([0.28, 0.33, 0.27], abs=tolerance)


def test_the_sweep_is_scikit_learns_spectral_clustering():
    rng = np.random.default_rng(0)
    distances = li.dtw_matrix(rng.normal(np.arange(200)[:, None] % 4, 0.6, (200, 5)))
    for k, labels in authors_sweep(distances, [2, 3, 4]).items():
        peer = SpectralClustering(k, affinity="precomputed", random_state=0)
        assert adjusted_rand_score(labels, peer.fit_predict(authors_affinity(distances))) == 1


def test_too_few_distinct_series_give_no_six_clusters(panel_of):
    assert authors_clusters(panel_of(np.tile([[0.0], [1.0]], (6, 8)))) is None
