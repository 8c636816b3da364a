from latent_intentions.drawing.colours import intention_colours
from latent_intentions.intentions.describe import WORDS


def test_an_intention_has_its_words_colour_in_any_fit_and_twins_differ():
    assert len(set(intention_colours(list(WORDS)))) == len(WORDS)
    keep, twin, match = intention_colours(["1 keep", "2 keep", "3 match"])
    assert intention_colours(["1 match", "2 keep"]) == [match, keep]
    assert twin != keep
