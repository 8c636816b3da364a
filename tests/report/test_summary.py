from latent_intentions.report import summary
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.stats.estimate import Estimate


def finish(output, name, slope, kind):
    chapter = Chapter(name, output)
    chapter.announce(kind, "")
    claim = Claim("rise", "It | rises", "A source", "up", "The slope", above=0)
    chapter.claim(claim, Estimate(slope, slope - 1, slope + 1))
    chapter.finish(f"The slope is {slope}.")


def test_the_opening_page_follows_the_results_in_reading_order(tmp_path):
    finish(tmp_path, "intentions", -2, "simulated")
    finish(tmp_path, "player_types", 2, "studies")
    results = summary.results_in_reading_order(tmp_path)
    rows = summary.claim_rows(results)

    assert [(row["chapter"], row["verdict"]) for row in rows] == [
        ("player_types", "holds"),
        ("intentions", "does not hold"),
    ]
    assert summary.verdict_counts(rows) == {"holds": 1, "does not hold": 1, "cannot tell": 0}
    real, simulated = summary.findings_markdown(results).splitlines()
    assert "Simulated" not in real
    assert "Simulated" in simulated
    table = [line for line in summary.claims_markdown(rows).splitlines() if line.startswith("|")]
    assert {line.count("|") for line in table} == {5}
