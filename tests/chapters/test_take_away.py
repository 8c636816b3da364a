def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("take_away")
    assert results["data"] != "studies"
