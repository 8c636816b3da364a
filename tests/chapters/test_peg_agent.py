def test_the_results_of_a_small_run(run_chapter, output):
    results = run_chapter("peg_agent")
    assert (results["positions"], results["solutions"]) == (1871, 210_422)
    # Fifty updates are too few to learn the game, and the verdict must say so.
    assert results["solved"] < 0.8
    assert results["claim.peg_dqn.verdict"] == "does not hold"
    assert 0 < results["from_anywhere"] < 0.8
    assert (output / "checkpoints" / "peg-4x4.pt").exists()
