import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.clustering.nulls import fit_common_rule
from latent_intentions.clustering.planted import planted_panel, true_types
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.publish.definitions import load_definitions


@pytest.fixture(scope="module")
def chapter():
    return load_definitions("how_many_types")


THREE = ["free rider", "threshold switcher", "consistent cooperator"]
# Medoids 1 and 12, with members 1 and 2 away. The medoid of all is 2 or 10, and 2 comes first.
POINTS = np.array([0.0, 1, 2, 10, 12, 14])
DISTANCES, LABELS = np.abs(POINTS - POINTS[:, None]), np.repeat([0, 1], 3)


@pytest.fixture(scope="module")
def panel():
    return planted_panel(THREE, 120)


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("calinski_harabasz", (3 * 1 + 3 * 100) * 4 / (2 + 8)),
        ("davies_bouldin", (2 / 3 + 4 / 3) / 11),
        ("dunn", 11 / (2 * 4 / 3)),
        ("within_distance", (8 / 9 + 16 / 9) / 2),
    ],
)
def test_indices_worked_by_hand(chapter, index, expected):
    assert getattr(chapter, index)(DISTANCES, LABELS) == pytest.approx(expected)


def test_clusters_of_identical_people_give_finite_indices(chapter):
    distances = 1.0 * (LABELS[:, None] != LABELS)
    table = chapter.index_table(distances, {2: LABELS, 3: np.array([0, 0, 2, 1, 1, 1])})
    assert np.isfinite(table).all(axis=None)


def test_overlaps_worked_by_hand(chapter):
    overlaps = chapter.best_overlaps(pd.Series(list("aabb")), pd.Series([0, 0, 0, 1]))
    assert overlaps.tolist() == pytest.approx([2 / 3, 1 / 2])


def test_planted_types_are_stable_and_surplus_clusters_are_not(chapter, panel):
    refits = chapter.resample_groups(panel, refits=6)
    assert (refits.chosen == 3).all()
    assert (refits.overlaps(li.cluster_players(panel)) == 1).all(axis=None)
    assert refits.agreement()[8].mean() < 0.95 < refits.agreement()[3].min()


def test_a_type_from_one_study_goes_when_that_study_is_left_out(chapter):
    panel = planted_panel(THREE, 120)
    panel["study"] = np.where(panel["true_type"] == "threshold switcher", "odd", "usual")
    assert chapter.leave_studies_out(panel).chosen.to_dict() == {"odd": 2, "usual": 1}


def test_too_little_data_gives_nothing_rather_than_a_figure(chapter, panel, panel_of):
    identical = panel_of(np.full((48, 6), 0.5))
    assert chapter.leave_studies_out(panel) is None
    assert chapter.resample_groups(planted_panel(THREE, 24)) is None
    assert chapter.resample_groups(identical) is None
    assert chapter.validity_indices(identical).empty


def test_the_indices_favour_the_planted_k(chapter, panel):
    table = chapter.validity_indices(panel)
    assert table[["silhouette", "eigengap"]].idxmax().tolist() == [3, 3]
    assert table.notna().all(axis=None)


def test_lasting_differences_go_to_the_continuum_and_not_to_inertia(chapter):
    play = trajectories(planted_panel(["continuum"], 800))
    rng = np.random.default_rng(0)
    rules = fit_common_rule(play), chapter.fit_continuum(play)
    samples = [chapter.simulate_groups(rule, play, 800, rng) for rule in rules]
    data, alike, continuum = (np.nanmean(one.own, axis=1).std() for one in (play, *samples))
    assert alike < data / 3
    assert continuum == pytest.approx(data, rel=0.1)


def test_planted_types_beat_the_continuum_and_a_continuum_does_not(chapter):
    levels = planted_panel(["low contributor", "moderate contributor", "high contributor"], 160)
    nulls = chapter.compare_with_nulls(levels, draws=5)
    assert nulls.beats(nulls.continuum)[3]
    rng = np.random.default_rng(0)
    as_panel = levels.drop(columns=["contribution", "endowment", "others_share"])
    person = as_panel["participant"].factorize()[0]
    as_panel["share"] = np.clip(rng.normal(rng.normal(0.5, 0.2, 160)[person], 0.08), 0, 1)
    nulls = chapter.compare_with_nulls(as_panel, draws=9)
    assert not nulls.beats(nulls.continuum)[3]


def test_confounding_is_one_for_the_fact_itself_and_near_zero_for_planted_types(chapter, panel):
    play = trajectories(panel)
    assert chapter.confounding(play, play.people["n_rounds"])["n_rounds"] == pytest.approx(1)
    planted = chapter.confounding(play, true_types(panel))
    assert abs(planted["n_rounds"]) < 0.1
    assert np.isnan(planted["study"])


def test_the_types_of_the_simulated_corpus_say_little_about_game_length(run_chapter):
    results = run_chapter("how_many_types")
    assert 1 < results["k"] <= 8
    assert results["claim.six_types.value"] == results["k"]
    assert abs(results["length_information"]) < 0.15
