def test_relabelling_people_errs_no_less_than_relabelling_units(run_chapter):
    results = run_chapter("treatments")
    assert results["false_positives_people"] >= results["false_positives_units"]
