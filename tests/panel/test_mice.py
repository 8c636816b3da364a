import io
import pickle

import pytest

from latent_intentions.core.episodes import Episodes
from latent_intentions.intentions.scoring import fit_and_score
from latent_intentions.panel import mice

MODELS = {1: (1, "constant"), 2: (2, "constant"), 3: (3, "constant"), "state": (2, "state")}


def test_the_unpickler_calls_nothing_but_numpys_array_builders():
    assert mice.ArraysOnlyUnpickler(io.BytesIO(pickle.dumps([{"a": 1}]))).load() == [{"a": 1}]
    with pytest.raises(pickle.UnpicklingError, match=r"builtins\.range is not allowed"):
        mice.ArraysOnlyUnpickler(io.BytesIO(pickle.dumps(range(3)))).load()


def test_a_file_with_another_checksum_is_not_unpickled(tmp_path):
    assert not mice.has_mice(tmp_path)
    file = tmp_path / "reference" / "dirl_mice" / "water_restricted_mice_trajs.pickle"
    file.parent.mkdir(parents=True)
    file.write_bytes(pickle.dumps([]))
    with pytest.raises(ValueError, match="does not match its checksum"):
        mice.load_mice(tmp_path, "restricted")


@pytest.mark.parametrize(
    ("cohort", "paths", "least_scores"),
    [
        ("restricted", (200, 40), [-0.629, -0.243, -0.225, -0.201]),
        ("unrestricted", (207, 41), [-0.604, -0.344, -0.335, -0.334]),
    ],
)
def test_held_out_scores_on_the_real_mice(studies_folder, cohort, paths, least_scores):
    table = mice.load_mice(studies_folder, cohort)
    by_path = table.groupby("path")
    held_out = by_path["held_out"].first().to_numpy()
    assert (len(held_out), held_out.sum()) == paths
    following = by_path["state"].shift(-1)
    reached = mice.maze_successors()[table["state"], table["action"]]
    assert (following.isna() | (following == reached)).all()

    steps = Episodes.from_pairs([(p["state"], p["action"]) for _, p in by_path], 127, 4)
    _, scores = fit_and_score(steps, held_out, MODELS, smoothing=0.1)
    for found, least in zip(scores.values(), least_scores, strict=True):
        assert round(found["forecast"].mean(), 3) >= least
