import io
import pickle

import numpy as np
import pytest

from latent_intentions.core.episodes import Episodes
from latent_intentions.intentions.tabular import fit_hiql
from latent_intentions.publish.definitions import load_definitions

hiql = load_definitions("hiql")


def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("hiql")
    assert results["gridworld_decoded"] > 0.9
    assert results["claim.gridworld.value"] < 0
    assert results["hindsight_gain_on_noise"] > 0
    assert results["claim.mice.verdict"] == "cannot tell"  # this run has no studies


def test_the_goal_values_and_the_size_of_a_data_set():
    assert hiql.expert("goal").v[[0, 24]] == pytest.approx([4.26017806, 9.57096715])
    walks, intentions = hiql.simulate_walks(1024)
    assert 8000 < len(walks) < 8400
    assert intentions.mean() == pytest.approx(0.18, abs=0.02)


def test_switching_by_state_beats_the_published_value_differences():
    found = hiql.recovery_study(1024, replications=2).groupby("model")
    assert found.mean().loc["One intention", "abandon"] == pytest.approx(45.55, abs=1.5)
    by_state = found.get_group("Two, switching by state")
    assert by_state["goal"].max() < 5.58
    assert by_state["abandon"].max() < 6.39
    assert by_state["decoded"].mean() > 0.99


def test_em_with_a_preference_for_staying_never_falls():
    steps, _ = hiql.simulate_walks(100)
    fit = fit_hiql(steps, 2, switching="state", stickiness=5, n_starts=1)
    assert fit.stop_reason == "converged"
    assert np.diff(fit.history).min() > -1e-9


def test_on_noise_only_hindsight_beats_guessing():
    rng = np.random.default_rng(0)
    noise = Episodes.from_pairs([([0] * 10, a) for a in rng.integers(5, size=(200, 10))], 1, 5)
    _, scores = hiql.fit_and_score(noise, np.arange(200) < 100, {"three": {"n_intentions": 3}})
    gain = scores["three"].mean() + np.log(5)
    assert gain["forecast"] < 0 < gain["hindsight"]


def test_the_unpickler_calls_nothing_but_numpys_array_builders():
    assert hiql.ArraysOnlyUnpickler(io.BytesIO(pickle.dumps([{"a": 1}]))).load() == [{"a": 1}]
    with pytest.raises(pickle.UnpicklingError, match=r"builtins\.range is not allowed"):
        hiql.ArraysOnlyUnpickler(io.BytesIO(pickle.dumps(range(3)))).load()


def test_a_file_with_another_checksum_is_not_unpickled(tmp_path):
    assert not hiql.has_mice(tmp_path)
    file = tmp_path / "reference" / "dirl_mice" / "water_restricted_mice_trajs.pickle"
    file.parent.mkdir(parents=True)
    file.write_bytes(pickle.dumps([]))
    with pytest.raises(ValueError, match="does not match its checksum"):
        hiql.load_mice(tmp_path, "restricted")


@pytest.mark.parametrize(
    ("cohort", "paths", "least_scores"),
    [
        ("restricted", (200, 40), [-0.629, -0.243, -0.225, -0.201]),
        ("unrestricted", (207, 41), [-0.604, -0.344, -0.335, -0.334]),
    ],
)
def test_held_out_scores_on_the_real_mice(studies_folder, cohort, paths, least_scores):
    steps, held_out = hiql.load_mice(studies_folder, cohort)
    assert (len(held_out), held_out.sum()) == paths
    now = steps.continuing_steps
    reached = hiql.maze_successors()[steps.states[now], steps.actions[now]]
    assert (reached == steps.states[now + 1]).all()

    models = {k: {"n_intentions": k} for k in (1, 2, 3)}
    models["state"] = {"n_intentions": 2, "switching": "state"}
    _, scores = hiql.fit_and_score(steps, held_out, models, smoothing=0.1)
    for found, least in zip(scores.values(), least_scores, strict=True):
        assert round(found["forecast"].mean(), 3) >= least
