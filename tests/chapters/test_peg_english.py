def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("peg_english")
    assert 2 <= results["dqn_pegs"] <= 16
    assert results["claim.peg_stalls.verdict"] == "holds"
    assert results["forced_coverage"] > 0  # it would be missing if intervals were not forced
    assert "wins_from_22_pegs" not in results  # this run lists no positions
