import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import latent_intentions as li
from latent_intentions.clustering.planted import SEPARATE_TYPES, planted_panel, true_types
from latent_intentions.clustering.trajectories import AUTHORS_METRIC, trajectories

THREE = ["free rider", "threshold switcher", "consistent cooperator"]


@pytest.fixture(scope="module")
def panel():
    return planted_panel(THREE, 120)


@pytest.fixture(scope="module")
def fit(panel):
    return li.cluster_players(panel)


def test_planted_types_come_back_by_name_in_order_of_contribution(panel, fit):
    assert fit.names == THREE
    assert fit.types.to_dict() == true_types(panel).to_dict()
    assert fit.confidence.between(0.5, 1).all()


@pytest.mark.parametrize("k", [2, 3, 4, 5, 6])
def test_the_planted_number_of_types_is_chosen(k):
    panel = planted_panel(SEPARATE_TYPES[:k], seed=k)
    fit = li.cluster_players(panel)
    assert sorted(fit.names) == sorted(SEPARATE_TYPES[:k])
    assert adjusted_rand_score(true_types(panel), fit.labels) > 0.95


@pytest.mark.parametrize("rule", ["fading cooperator", "conditional cooperator", "random", "moody"])
def test_people_who_are_all_alike_are_one_type(rule):
    fit = li.cluster_players(planted_panel([rule], 120, noise=0.12))
    assert fit.k == 1
    assert (fit.labels == 0).all()


def test_row_order_changes_nothing_and_the_panel_is_left_alone(panel, fit):
    shuffled = panel.sample(frac=1, random_state=0)
    before = shuffled.copy()
    pd.testing.assert_series_equal(li.cluster_players(shuffled).labels, fit.labels)
    pd.testing.assert_frame_equal(shuffled, before)


def test_constant_series_are_clustered_and_identical_people_stay_together(panel_of):
    fit = li.cluster_players(panel_of(np.tile([[0.0], [1.0]], (6, 8))))
    assert fit.labels.tolist() == [0, 1] * 6
    assert not fit.profiles.isna().any(axis=None)


def test_identical_people_are_one_type_and_cannot_be_two(panel_of):
    panel = panel_of(np.full((8, 6), 0.5))
    assert li.cluster_players(panel).k == 1
    with pytest.raises(ValueError, match="only 1 distinct series"):
        li.cluster_players(panel, 2)


def test_k_above_the_number_of_distinct_series_is_refused(panel_of):
    with pytest.raises(ValueError, match="only 2 distinct series"):
        li.cluster_players(panel_of(np.tile([[0.0], [1.0]], (6, 8))), 3)


@pytest.mark.parametrize("k", [0, -1, 2.5, "3", 51])
def test_a_k_that_is_no_count_is_refused(panel, k):
    with pytest.raises(ValueError, match="whole number"):
        li.cluster_players(panel, k)


def test_a_gap_is_neither_zero_nor_the_round_before(panel_of):
    shares = np.tile([0.1, 0.2, 0.3, 0.4, 0.5], (4, 1))
    shares[0, 2] = np.nan
    play = trajectories(panel_of(shares))
    series = dict(zip(play.people.index, AUTHORS_METRIC.series(play), strict=True))
    np.testing.assert_allclose(series["p000"], [[0.2, 0.1], [0.5, 0.4]])
    np.testing.assert_allclose(series["p001"], [[0.2, 0.1], [0.3, 0.2], [0.4, 0.3], [0.5, 0.4]])


def test_cooperators_who_miss_rounds_or_drop_out_are_still_cooperators(panel_of):
    shares = np.tile([[0.0], [1.0]], (12, 10))
    shares[1, 2:8] = shares[3, 3:] = shares[5, 1:] = shares[7, ::2] = np.nan
    fit = li.cluster_players(panel_of(shares))
    assert fit.labels.tolist() == [0, 1] * 12
    assert fit.confidence.notna().all()
    assert fit.profiles["mean"].tolist() == [0, 1]


def test_one_round_games_and_lone_players_are_refused_with_the_cause(panel_of):
    with pytest.raises(ValueError, match="one-round games"):
        li.cluster_players(panel_of(np.linspace(0, 1, 8)[:, None]))
    alone = panel_of(np.eye(4)).assign(group=lambda rows: rows["participant"])
    with pytest.raises(ValueError, match="Nobody shares a group"):
        li.cluster_players(alone)


def test_assigning_the_fitted_people_returns_their_labels(panel):
    fit = pickle.loads(pickle.dumps(li.cluster_players(panel, 5)))
    assigned = fit.assign(panel)
    pd.testing.assert_series_equal(assigned["label"], fit.labels)
    np.testing.assert_allclose(assigned["confidence"], fit.confidence)


def test_new_people_in_games_of_a_new_length_get_their_planted_type(fit):
    new = planted_panel(THREE, 60, lengths=[15], seed=1)
    assert fit.assign(new)["type"].to_dict() == true_types(new).to_dict()


def test_landmarks_agree_with_the_exact_fit(panel, fit):
    pd.testing.assert_series_equal(li.cluster_players(panel, landmarks=40).labels, fit.labels)


def test_histories_use_only_earlier_rounds_and_end_in_the_right_type(fit):
    new = planted_panel(THREE, 24, lengths=[10], seed=2).sample(frac=1, random_state=0)
    so_far = fit.probabilities_so_far(new)
    np.testing.assert_allclose(so_far.sum(axis=1), 1)
    np.testing.assert_allclose(so_far[new["round"] == 1], 1 / 3)
    last = new["round"] == 10
    assert (so_far[last].idxmax(axis=1) == new.loc[last, "true_type"]).all()
    changed = new.copy()
    changed.loc[new["round"] >= 4, ["share", "others_share"]] = 0.3
    early = new["round"] <= 4
    pd.testing.assert_frame_equal(fit.probabilities_so_far(changed)[early], so_far[early])


def test_people_who_alternate_are_one_type_at_every_game_length():
    panel = planted_panel(["frequent switcher", "moderate contributor", "free rider"], 180)
    assert li.cluster_players(panel).types.to_dict() == true_types(panel).to_dict()


def test_switchers_are_one_type_if_their_times_run_together_and_two_if_they_do_not(panel_of):
    spread = planted_panel(THREE, 160, lengths=[20], switching=(0.1, 0.9))
    assert li.cluster_players(spread).names == THREE
    stops = np.resize([4, 17, 5, 16, 17], 60)
    two_kinds = li.cluster_players(panel_of(np.arange(20) < stops[:, None]))
    assert two_kinds.labels.tolist() == (stops > 10).astype(int).tolist()


def test_a_stranger_who_shares_an_id_with_a_fitted_person_is_assigned_like_any_other():
    fit = li.cluster_players(planted_panel(["continuum"], 40, lengths=[10]), 3)
    namesakes = planted_panel(["continuum"], 40, lengths=[10], seed=1)
    renamed = namesakes.assign(participant="x" + namesakes["participant"])
    np.testing.assert_array_equal(fit.assign(namesakes), fit.assign(renamed))
    # After one round, some strangers have played exactly as their namesake did.
    later = namesakes["round"] > 3
    pd.testing.assert_frame_equal(
        fit.probabilities_so_far(namesakes)[later], fit.probabilities_so_far(renamed)[later]
    )


def test_nobody_votes_on_themselves():
    panel = planted_panel(["continuum"], 40, lengths=[10])
    fit = li.cluster_players(panel, 3)
    twins = fit.assign(panel.assign(participant="x" + panel["participant"]))
    lead = twins["confidence"].to_numpy() - fit.confidence.to_numpy()
    assert lead.min() >= 0
    assert lead.max() > 0
