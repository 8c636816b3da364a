import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from latent_intentions.clustering.choice import silhouettes
from latent_intentions.clustering.nulls import fit_common_rule
from latent_intentions.clustering.planted import planted_panel
from latent_intentions.clustering.resampling import unit_subsets
from latent_intentions.clustering.trajectories import trajectories


def test_silhouettes_are_scikit_learns():
    rng = np.random.default_rng(0)
    points, labels = rng.random((40, 2)), np.append(rng.integers(3, size=39), 7)
    distances = cdist(points, points)
    expected = silhouette_samples(distances, labels, metric="precomputed")
    np.testing.assert_allclose(silhouettes(distances, labels), expected)


def test_subsets_hold_whole_groups():
    play = trajectories(planted_panel(["random"], 120))
    for rows in unit_subsets(play, 0.8, 3, seed=0):
        assert play.take(rows).people["unit"].value_counts().tolist() == [4] * 24


def test_the_common_rule_is_recovered_from_people_who_follow_it():
    alike = fit_common_rule(trajectories(planted_panel(["sluggish"], 2000, noise=0.03)))
    assert (alike.inertia, alike.reciprocity) == pytest.approx((0.7, 0.2), abs=0.1)
