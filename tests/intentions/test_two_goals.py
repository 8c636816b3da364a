import numpy as np
import pytest

from latent_intentions.core.episodes import Episodes
from latent_intentions.intentions import two_goals
from latent_intentions.intentions.scoring import fit_and_score
from latent_intentions.intentions.tabular import fit_hiql


def test_the_goal_values_and_the_size_of_a_data_set():
    assert two_goals.expert(0).v[[0, 24]] == pytest.approx([4.26017806, 9.57096715])
    walks = two_goals.simulate_walks()
    assert 8000 < len(walks.steps) < 8400
    assert walks.intentions.mean() == pytest.approx(0.18, abs=0.02)


def test_switching_by_state_beats_the_published_value_differences():
    found = two_goals.recovery(replications=2).groupby("model")
    assert found.mean().loc["One intention", "abandon"] == pytest.approx(45.55, abs=1.5)
    by_state = found.get_group("Two, switching by state")
    assert by_state["goal"].max() < 5.58
    assert by_state["abandon"].max() < 6.39
    assert by_state["decoded"].mean() > 0.99


def test_em_with_a_preference_for_staying_never_falls():
    steps = two_goals.simulate_walks(100).steps
    fit = fit_hiql(steps, 2, switching="state", stickiness=5, n_starts=1)
    assert fit.stop_reason == "converged"
    assert np.diff(fit.history).min() > -1e-9


def test_on_noise_only_hindsight_beats_guessing():
    rng = np.random.default_rng(0)
    noise = Episodes.from_pairs([([0] * 10, a) for a in rng.integers(5, size=(200, 10))], 1, 5)
    _, scores = fit_and_score(noise, np.arange(200) < 100, {"three": (3, "constant")})
    gain = scores["three"].mean() + np.log(5)
    assert gain["forecast"] < 0 < gain["hindsight"]
