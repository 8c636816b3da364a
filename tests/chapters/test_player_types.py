import json
import re

import numpy as np
import pytest

import latent_intentions as li
from latent_intentions.clustering.names import name_clusters
from latent_intentions.clustering.planted import SEPARATE_TYPES, planted_panel, true_types
from latent_intentions.clustering.trajectories import trajectories
from latent_intentions.publish.definitions import load_definitions


@pytest.fixture(scope="module")
def chapter(tslearn):
    return load_definitions("player_types")


def test_a_barycentre_keeps_a_sudden_drop_that_the_mean_blurs(chapter, panel_of):
    shares = np.arange(10) < np.array([4, 5, 5, 6])[:, None]
    play = trajectories(panel_of(shares))
    (centre,) = chapter.barycentres(play, name_clusters(play, np.zeros(4, int)), 0).values()
    assert np.abs(np.diff(shares.mean(axis=0))).max() == 0.5
    assert centre.tolist() == pytest.approx([1] * 5 + [0] * 5)


def test_shares_by_length_are_the_planted_ones(chapter):
    panel = planted_panel(["free rider", "consistent cooperator"], 80, lengths=[7, 20])
    play = trajectories(panel)
    shares = chapter.shares_by(play, li.cluster_players(panel), play.people["n_rounds"])[
        "free rider"
    ]
    planted = (true_types(panel) == "free rider").groupby(play.people["n_rounds"]).mean()
    assert [share.value for share in shares] == pytest.approx(planted.tolist())
    assert all(share.low < share.value < share.high for share in shares)


def test_the_most_volatile_cluster_is_the_planted_switchers(chapter):
    rules = [*SEPARATE_TYPES[:3], "all or nothing", *SEPARATE_TYPES[4:]]
    share = chapter.most_volatile_share(planted_panel(rules, lengths=[20]), 10, 0)
    assert share.low <= share.value == pytest.approx(1 / 6, abs=0.05)
    assert share.low < 1 / 6 < share.high


@pytest.fixture(scope="module")
def fitted():
    panel = planted_panel(["free rider", "consistent cooperator"], 24, lengths=[6])
    panel["study"] = np.where(panel["group"].astype(int) < 2, "jonsson_2025", "herrmann_2008")
    panel = panel.drop(index=2)
    return trajectories(panel), {"Ours": li.cluster_players(panel, 2)}, li.fit_intentions(panel)


@pytest.mark.parametrize(("kind", "people"), [("simulated", 24), ("studies", 8), ("own", 0)])
def test_rows_are_embedded_only_where_that_is_allowed(chapter, fitted, kind, people):
    data = chapter.explorer_data(*fitted, kind)
    assert len(data["people"]) == people
    assert not any("Herrmann" in person["source"] for person in data["people"])
    assert [one["people"] for one in data["views"][0]["types"]] == [12, 12]


def test_the_page_holds_no_ids_and_keeps_gaps_and_text(chapter, fitted):
    play, fits, motives = fitted
    page = chapter.explorer_html(play, {"</script><b>": fits["Ours"]}, motives, "simulated")
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    assert "p000001" not in page
    assert data["views"][0]["title"] == "</script><b>"
    assert [person["own"].index(None) for person in data["people"] if None in person["own"]] == [2]
    for person in data["people"]:
        for own, (keep, _, give) in zip(person["own"], person["motives"], strict=True):
            assert keep is None if own is None else (keep > give) == (own < 0.5)


def test_the_types_of_the_simulated_corpus_share_out_its_people(run_chapter):
    results = run_chapter("player_types")
    shares = [results[f"share.{name}"] for name in results["types"].split("; ")]
    assert len(shares) == results["k"] > 1
    assert sum(shares) == pytest.approx(1)
    assert 0 < results["frequent_reversers"] < 0.5
