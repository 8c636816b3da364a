import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from latent_intentions.clustering.planted import planted_panel
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.publish.definitions import load_definitions


@pytest.fixture(scope="module")
def chapter(tslearn):
    return load_definitions("similarity")


def test_pointwise_distances_stretch_games_to_one_length(chapter):
    short, long = np.array([[1.0], [0.0]]), np.array([[1.0], [1], [0], [0]])
    series = [short, long, np.zeros((4, 1))]
    assert chapter.distance_matrix(series, "Euclidean")[0].tolist() == pytest.approx(
        [0, 0, np.sqrt(0.5)]
    )
    assert chapter.distance_matrix(series, "Manhattan")[0].tolist() == pytest.approx([0, 0, 0.5])
    with pytest.raises(ValueError, match="Give one of"):
        chapter.distance_matrix(series, "cosine")


def test_scaling_restores_euclidean_points_and_flags_other_distances(chapter):
    points = np.random.default_rng(0).random((20, 3))
    coordinates, lost = chapter.classical_scaling(cdist(points, points))
    np.testing.assert_allclose(cdist(coordinates, coordinates), cdist(points, points), atol=1e-6)
    assert (
        lost
        < 1e-9
        < 0.1
        < chapter.classical_scaling(np.array([[0, 1, 5], [1, 0, 1], [5, 1, 0.0]]))[1]
    )


def test_dtw_gathers_planted_switchers_that_euclidean_distance_splits(chapter):
    rules = ["free rider", "threshold switcher", "consistent cooperator", "moderate contributor"]
    rules += ["rising contributor", "frequent switcher"]
    effect = chapter.distance_effect(
        planted_panel(rules, lengths=[20], switching=(0.15, 0.9)), 8, 0
    )
    assert effect.gain.value > 0.2
    assert (
        chapter.fullest_cluster(effect.warped, effect.tips)[0]
        > chapter.fullest_cluster(effect.pointwise, effect.tips)[0]
    )
    assert effect.agreement.value < 0.9


def test_too_few_distinct_series_give_no_contrast(chapter, panel_of):
    panel = panel_of(np.tile([[0.0], [1.0]], (6, 8)))
    assert chapter.method_agreement(trajectories(panel), 0) is None
    assert chapter.distance_effect(panel, 2, 0) is None


def test_a_warping_path_keeps_to_its_band(chapter):
    early, late = np.repeat([1.0, 0], [3, 7]), np.repeat([1.0, 0], [7, 3])
    for window, cost in (0, 4), (2, 2), (9, 0):
        i, j = chapter.warping_path(early, late, window).T
        assert np.abs(i - j).max() <= window
        assert np.sum((early[i] - late[j]) ** 2) == cost


def test_kmeans_joins_early_and_late_quitters_only_without_a_band(chapter):
    quitters = [1.0 * (np.arange(8) < stop) for stop in (1, 1, 7, 7)]
    series = np.array([*quitters, np.zeros(8), np.zeros(8)])[..., None]
    assert adjusted_rand_score(chapter.dtw_kmeans(series, 2, 8, seed=0), [0, 0, 0, 0, 1, 1]) == 1
    assert adjusted_rand_score(chapter.dtw_kmeans(series, 2, 1, seed=0), [0, 0, 1, 1, 0, 0]) == 1


def test_methods_agree_in_part_on_the_simulated_corpus(run_chapter):
    results = run_chapter("similarity")
    assert 0.1 < results["across_distances"] < 1
    assert 0.1 < results["across_algorithms"] < 1
    assert 0.1 < results["claim.distance_matters.value"] < 1
