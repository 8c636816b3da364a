import numpy as np
import pandas as pd
import pytest

from latent_intentions.clustering.features import person_features, tipping_rounds
from latent_intentions.clustering.names import RULES, name_clusters
from latent_intentions.clustering.planted import planted_panel, true_types
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.drawing.colours import type_colour

GAP = np.nan


def named(panel, labels):
    """The clusters of these labels, which follow the participants' ids."""
    play = trajectories(panel)
    by_id = pd.Series(labels, play.people.index.sort_values())
    return name_clusters(play, by_id[play.people.index].to_numpy())


def test_only_a_lasting_drop_is_a_tipping_round(panel_of):
    shares = [
        [1, 1, 1, 0, 0, 0],
        [1, 1, 1, 1, 1, 0],
        [0.9, 0.8, GAP, 0.1, 0.2, 0.1],
        [1, 1, GAP, GAP, 1, 1],
        [1, 0.8, 0.6, 0.4, 0.2, 0],
        [0, 0, 0, 1, 1, 1],
        [1, 0, 1, 0, 1, 0],
        [0.5, 0.5, 0.5, 0.3, 0.3, 0.3],
    ]
    play = trajectories(panel_of(shares))
    tippers = tipping_rounds(play).sort_index()
    assert tippers["round"].to_dict() == {"p000": 4, "p001": 6, "p002": 4}
    assert tippers["time"].tolist() == pytest.approx([0.5, 5 / 6, 0.5])
    features = person_features(play).sort_index()
    assert features["reversals"].tolist() == [0, 0, 0, 0, 0, 0, 1, 0]
    assert features.loc["p003", ["mean", "early", "late", "volatility"]].tolist() == [1, 1, 1, 0]


def test_each_planted_rule_earns_its_name_whatever_its_number():
    panel = planted_panel(list(RULES), 400, lengths=[20])
    truth = true_types(panel)
    for numbers in range(10), range(50, 40, -1):
        labels = truth.map(dict(zip(RULES, numbers, strict=True))).to_numpy()
        assert named(panel, labels).types.to_dict() == truth.to_dict()


def test_clusters_of_one_kind_are_told_apart_by_what_differs(panel_of):
    steady, jumpy = np.full(8, 0.88), np.tile([0.8, 1.0], 4)
    same_mean = panel_of([steady, steady, jumpy, jumpy])[::-1]
    jumpy_but_lower = panel_of([steady + 0.04, steady + 0.04, jumpy, jumpy])
    for panel in same_mean, jumpy_but_lower:
        types = named(panel, [1, 1, 0, 0]).types.tolist()
        assert types[1:3] == ["consistent cooperator (steadier)", "consistent cooperator (jumpier)"]


def test_clusters_that_differ_only_in_their_company_are_named_for_it(panel_of):
    shares = np.repeat([0.02, 0.02, 0.02, 0.02, 0.03, 1, 1, 1], 6).reshape(8, 6)
    names = named(panel_of(shares), np.repeat([0, 1, 2], [4, 1, 3])).names
    assert names[:2] == ["free rider (mates give less)", "free rider (mates give more)"]
    assert len({type_colour(name) for name in [*names, "free rider"]}) == 4


def test_every_name_has_a_colour_of_its_own():
    assert len({type_colour(name) for name in [*RULES, "unknown"]}) == len(RULES) + 1
