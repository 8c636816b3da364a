import latent_intentions as li
from latent_intentions.clustering.planted import planted_panel, true_types
from latent_intentions.report.placement import place_people

KINDS = ["free rider", "consistent cooperator"]


def test_people_are_placed_by_their_play_and_their_mean():
    public, own = planted_panel(KINDS, 80, noise=0), planted_panel(KINDS, 24, noise=0, seed=1)
    placed = place_people(own, public, li.cluster_players(public, 2))
    assert placed["public_type"].to_dict() == true_types(own).to_dict()
    percentiles = placed.groupby("public_type")["public_percentile"].mean()
    assert percentiles[KINDS].tolist() == [25, 75]


def test_without_own_data_nobody_is_placed(run_chapter):
    results = run_chapter("placement")
    assert "percentile" not in results
    assert results["finding"] == ""
