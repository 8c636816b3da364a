import numpy as np
import pandas as pd
import pytest

from latent_intentions.stats.scores import completeness, log_scores

PANEL = pd.DataFrame({"share": [0.0, 0.9]})


def test_each_row_is_scored_on_the_level_chosen():
    probabilities = np.array([[0.5, 0.5, 0, 0, 0], [0, 0, 0, 0.25, 0.75]])
    assert log_scores(probabilities, PANEL) == pytest.approx(np.log([0.5, 0.25]))


@pytest.mark.parametrize("wrong", [np.ones((2, 5)), np.full((2, 5), np.nan), np.full((3, 5), 0.2)])
def test_what_is_not_a_forecast_is_refused(wrong):
    with pytest.raises(ValueError, match="redictions"):
        log_scores(wrong, PANEL)


def test_completeness_is_undefined_with_nothing_to_gain():
    assert np.isnan(completeness(-1.0, naive=-1.0, best=-1.1))
