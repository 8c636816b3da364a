def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("level_two_people")
    assert results["data"] != "studies"
