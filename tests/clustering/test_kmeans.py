import numpy as np
import pytest
from sklearn.cluster import KMeans

from latent_intentions.clustering.kmeans import kmeans, nearest_centre


@pytest.mark.parametrize("k", [2, 5, 9])
def test_kmeans_is_as_good_as_scikit_learns(k):
    points = np.random.default_rng(k).normal(size=(300, 3)) + np.arange(300)[:, None] % 4
    centres = kmeans(points, k)
    error = np.sum((points - centres[nearest_centre(points, centres)]) ** 2)
    assert error == pytest.approx(
        KMeans(k, n_init=10, random_state=0).fit(points).inertia_, rel=0.02
    )
