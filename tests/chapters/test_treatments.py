def test_relabelling_people_errs_more_and_no_switching_is_invented(run_chapter):
    results = run_chapter("treatments")
    assert results["false_positives_people"] >= results["false_positives_units"]
    assert results["planted_switching_p"] > 0.05
