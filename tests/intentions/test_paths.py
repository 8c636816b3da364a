import numpy as np
import pandas as pd
import pytest

from latent_intentions.intentions.model import Decoding
from latent_intentions.intentions.paths import adopted, path_summary

PANEL = pd.DataFrame({"participant": list("aaaabbb"), "round": [1, 2, 3, 4, 1, 2, 4]})
PATH = np.array([1, 1, 0, 1, 0, 0, 0])


@pytest.fixture
def decoding():
    posterior = np.eye(2)[PATH]
    pairs = np.einsum("nj,nk->njk", np.roll(posterior, 1, axis=0), posterior)
    pairs[[0, 4, 6]] = 0
    posterior[6] = 0.5
    return Decoding(posterior, posterior, posterior, PATH, pairs)


def test_switches_are_counted_by_direction_and_per_transition(decoding):
    summary = path_summary(PANEL, decoding)
    assert summary[["transitions", "up", "down", "main"]].to_numpy().tolist() == [
        [3, 1, 1, 1],
        [1, 0, 0, 0],
    ]
    assert summary["rival_peak"].tolist() == [1, 0.5]
    assert summary["rival_adopted"].tolist() == [True, False]
    assert summary["entropy"].tolist() == pytest.approx([0, 1 / 3])


def test_a_threshold_that_two_intentions_could_pass_is_refused():
    with pytest.raises(ValueError, match="threshold"):
        adopted(np.eye(2), 0.3)
