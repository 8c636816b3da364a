def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("finite_mixture")
    assert results["data"] != "studies"
