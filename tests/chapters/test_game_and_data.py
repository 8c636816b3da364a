from unittest.mock import Mock

import pytest

import latent_intentions as li
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report.corpus import load_corpus


@pytest.fixture(scope="module")
def chapter():
    return load_definitions("game_and_data")


def test_the_assembly_passes_through_the_published_totals(chapter, studies_folder):
    table = chapter.assembly_table(load_corpus(Mock(), studies=studies_folder))
    running = table.iloc[:-1].cumsum().to_numpy().tolist()
    assert running[-3:-1] == [[7082, 115_488], [2592, 32_805]]
    assert running[-1] == table.loc["Analysed"].tolist()


def test_a_design_shows_ranges_and_admits_what_is_unknown(chapter):
    panel = li.simulate_panel(16).drop(columns=["mpcr", "matching"]).assign(study="lab")
    assert chapter.design_table(panel).loc["lab"].tolist() == [
        *(16, 268, 4),
        *("7 to 30", "4", "unknown", "unknown"),
    ]


def test_first_and_last_rounds_match_the_published_file(chapter, studies_folder):
    row = chapter.decline_table(li.load_studies(studies_folder)).loc["fischbacher_gaechter_2010"]
    assert (row["first"], row["last"]) == pytest.approx((0.3946, 0.1118), abs=1e-4)


def test_the_simulated_corpus_is_counted_and_declines(run_chapter):
    results = run_chapter("game_and_data")
    assert (results["people"], results["units"], results["studies"]) == (80, 20, 4)
    assert results["fall"] == pytest.approx(results["first_round"] - results["last_round"])
    assert results["claim.decline.verdict"] == "holds"
