from latent_intentions.publish.definitions import load_definitions
from latent_intentions.stats.estimate import Estimate


def test_a_gain_whose_interval_holds_zero_is_not_called_likelier():
    describe_likelier = load_definitions("intentions").describe_likelier
    assert describe_likelier(Estimate(0.01, -0.01, 0.03)) == "makes no clear difference"
    assert describe_likelier(Estimate(1e-5, 1e-5, 1e-5)) == "makes no clear difference"
    assert describe_likelier(Estimate(-0.02, -0.03, -0.01)) == "predicts worse"


def test_the_default_beats_own_last_choice_on_the_simulated_corpus(run_chapter):
    results = run_chapter("intentions")
    assert results["held_out"] > results["held_out_last_choice"]
