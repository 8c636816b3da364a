import pytest

from latent_intentions.drawing.colours import intention_colours
from latent_intentions.intentions.describe import WORDS
from latent_intentions.report.intentions import describe_likelier, describe_rival
from latent_intentions.stats.estimate import Estimate


@pytest.mark.parametrize(
    ("seen", "implied", "ending"),
    [
        (Estimate(0.29, 0.25, 0.33), 0.30, "no evidence of switching."),
        (Estimate(0.29, 0.25, 0.33), 0.37, "no evidence of switching."),
        (Estimate(0.29, 0.25, 0.33), 0.10, "miss something here."),
        (Estimate(-0.014, -0.018, -0.011), -0.01, "miss something here."),
        (Estimate(-0.014, -0.018, -0.011), 0.02, "miss something here."),
        (Estimate(0.0, 0.0, 0.47), 0.62, "no evidence of switching."),
        (None, 0.1, "people who never switch."),
    ],
)
def test_only_a_figure_that_fixed_types_fall_short_of_counts(seen, implied, ending):
    assert describe_rival("a rate", seen, implied, ".1%").endswith(ending)


def test_a_gain_whose_interval_holds_zero_is_not_called_likelier():
    assert describe_likelier(Estimate(0.01, -0.01, 0.03)) == "makes no clear difference"
    assert describe_likelier(Estimate(1e-5, 1e-5, 1e-5)) == "makes no clear difference"
    assert describe_likelier(Estimate(-0.02, -0.03, -0.01)) == "predicts worse"


def test_an_intention_has_its_words_colour_in_any_fit_and_twins_differ():
    assert len(set(intention_colours(list(WORDS)))) == len(WORDS)
    keep, twin, match = intention_colours(["1 keep", "2 keep", "3 match"])
    assert intention_colours(["1 match", "2 keep"]) == [match, keep]
    assert twin != keep
