import numpy as np
import pandas as pd
import pytest
import torch

import latent_intentions as li
from latent_intentions.baselines.boosting import fit_boosting
from latent_intentions.baselines.naive import NaiveFit, fit_last_choice
from latent_intentions.baselines.past import past_of
from latent_intentions.baselines.recurrent import fit_recurrent
from latent_intentions.core.levels import FIVE_LEVELS
from latent_intentions.economy.engine import play

each_black_box = pytest.mark.parametrize("fit", [fit_boosting, fit_recurrent])


@each_black_box
def test_a_black_box_learns_more_than_inertia(fit):
    training, new = (li.simulate_panel(200, seed, lengths=[10]) for seed in (0, 1))
    assert fit(training).score(new) > fit_last_choice(training).score(new) + 0.03


@each_black_box
def test_a_black_box_finds_nothing_in_noise(fit):
    blind = NaiveFit(np.full((1, 5), 0.2), FIVE_LEVELS)
    training, new = (play(blind, 120, seed=seed) for seed in (0, 1))
    assert fit(training).score(new) == pytest.approx(np.log(0.2), abs=0.05)


def test_the_network_follows_its_seed_and_leaves_torchs_own_alone():
    panel, state = li.simulate_panel(16, lengths=[5]), torch.get_rng_state()
    first, second = (fit_recurrent(panel, seed=3).predict(panel) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert torch.equal(state, torch.get_rng_state())


def test_the_past_holds_the_extremes_of_the_other_members():
    panel = pd.DataFrame({"participant": list("aabbcc"), "group": 1, "round": [1, 2] * 3}).assign(
        share=[0.1, 0, 0.5, 0, 0.9, 0]
    )
    past = past_of(panel, FIVE_LEVELS)
    extremes = past.history.as_given(past.general)[:, 12:14]
    assert np.isnan(extremes[::2]).all()
    assert extremes[1::2].tolist() == [[0.5, 0.9], [0.1, 0.9], [0.1, 0.5]]
