import pytest

from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.stats.estimate import Estimate


@pytest.fixture(scope="module")
def chapter():
    return load_definitions("findings")


def finish(output, name, slope, kind):
    page = Chapter(name, output)
    page.announce(kind, "")
    claim = Claim("rise", "It | rises", "A source", "up", "The slope", above=0)
    page.claim(claim, Estimate(slope, slope - 1, slope + 1))
    page.finish(f"The slope is {slope}.")


def test_the_opening_page_follows_the_results_in_reading_order(chapter, tmp_path):
    finish(tmp_path, "intentions", -2, "simulated")
    finish(tmp_path, "player_types", 2, "studies")
    results = chapter.results_in_reading_order(tmp_path)
    rows = chapter.claim_rows(results)

    assert [(row["chapter"], row["verdict"]) for row in rows] == [
        ("player_types", "holds"),
        ("intentions", "does not hold"),
    ]
    assert chapter.verdict_counts(rows) == {"holds": 1, "does not hold": 1, "cannot tell": 0}
    real, simulated = chapter.findings_markdown(results).splitlines()
    assert "Simulated" not in real
    assert "Simulated" in simulated
    table = [line for line in chapter.claims_markdown(rows).splitlines() if line.startswith("|")]
    assert {line.count("|") for line in table} == {5}


def test_each_claim_of_the_other_chapters_is_counted_once(run_chapter, output):
    finish(output, "another", 2, "simulated")
    results = run_chapter("findings")
    assert results["holds"] >= 1
    assert results["claims"] == results["holds"] + results["does_not_hold"] + results["cannot_tell"]
