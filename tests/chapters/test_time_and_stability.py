def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("time_and_stability")
    assert results["data"] != "studies"
