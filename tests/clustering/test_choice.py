import numpy as np
import pytest

from latent_intentions.clustering.choice import silhouettes
from latent_intentions.clustering.nulls import fit_common_rule
from latent_intentions.clustering.planted import planted_panel
from latent_intentions.clustering.resampling import unit_subsets
from latent_intentions.clustering.trajectories import trajectories


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2]])
def test_one_cluster_or_one_for_each_person_has_a_silhouette_of_zero(labels):
    assert silhouettes(1 - np.eye(3), np.array(labels)).tolist() == [0, 0, 0]


def test_subsets_hold_whole_groups():
    play = trajectories(planted_panel(["random"], 120))
    for rows in unit_subsets(play, 0.8, 3, seed=0):
        assert play.take(rows).people["unit"].value_counts().tolist() == [4] * 24


def test_the_common_rule_is_recovered_from_people_who_follow_it():
    alike = fit_common_rule(trajectories(planted_panel(["sluggish"], 2000, noise=0.03)))
    assert (alike.inertia, alike.reciprocity) == pytest.approx((0.7, 0.2), abs=0.1)


def test_subsets_do_not_depend_on_how_units_are_spelt():
    panel = planted_panel(["random"], 120)
    respelt = panel.assign(unit=panel["unit"].str[::-1])
    subsets = [unit_subsets(trajectories(one), 0.8, 3, seed=0) for one in (panel, respelt)]
    np.testing.assert_array_equal(*subsets)
