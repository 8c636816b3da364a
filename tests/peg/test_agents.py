import io
import pickle
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from PIL import Image

from latent_intentions.peg.agents import NetworkValues, train_agent
from latent_intentions.peg.dqn import DQNSettings, ReplayBuffer, train_dqn
from latent_intentions.peg.network import QNetwork, load_checkpoint, save_checkpoint
from latent_intentions.peg.participants import greedy_games
from latent_intentions.peg.tuples import train_tuples
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report.cache_key import cache_key
from latent_intentions.report.figures.peg_boards import animate_game


class Corridor:
    """Two steps, which earn the action's number. Action 2 would earn most, and is never legal."""

    action_space = gymnasium.spaces.Discrete(3)

    def __init__(self, cut_short=False):
        self.cut_short = cut_short

    def reset(self, seed=None):
        self.place = 0
        return np.array([0.0]), {}

    def action_masks(self):
        return np.array([True, True, False])

    def step(self, action):
        assert action != 2
        self.place += 1
        if self.cut_short:
            return np.array([0.0]), float(action), False, True, {}
        return np.array([1.0]), float(action), self.place == 2, False, {}


@pytest.mark.parametrize(
    ("cut_short", "expected"), [(False, [0.5, 1.5]), (True, [1.0, 2.0])], ids=["ends", "truncated"]
)
def test_dqn_finds_the_true_values_of_another_environment(cut_short, expected):
    small = {"hidden": (8,), "environments": 2, "batch": 32, "learning_rate": 0.02}
    settings = DQNSettings(200, discount=0.5, synchronise_every=15, evaluate_every=200, **small)
    network = train_dqn(partial(Corridor, cut_short), [{}], settings).network
    assert network.values(np.array([[0.0]]))[0, :2] == pytest.approx(expected, abs=0.1)


def test_a_run_stops_at_an_episodes_end_and_at_the_newest_step():
    replay = ReplayBuffer(DQNSettings(replay=5, environments=1, lookahead=3, discount=0.5), 1, 1)
    for step in range(7):
        row = step % 5
        replay.observations[row], replay.next_observations[row] = step, step + 1
        replay.rewards[row] = 8
        replay.ended[row], replay.steps = step == 2, step + 1
    seen, _, earned, discount, following, _ = replay.sample(100, np.random.default_rng(0))
    runs = set(zip(seen[:, 0], earned, discount, following[:, 0], strict=True))
    assert runs == {
        (2, 8, 0.5, 3),
        (3, 14, 0.125, 6),
        (4, 14, 0.125, 7),
        (5, 12, 0.25, 7),
        (6, 8, 0.5, 7),
    }


def test_the_agent_solves_every_start(square):
    training = train_agent(
        square, stop_when_solved=True, **load_definitions("peg_agent").QUICK_SETTINGS
    )
    values = NetworkValues(training.network, square)
    assert square.won(greedy_games(values, square, square.start(square.start_holes))[:, -1]).all()
    assert (training.best["success_rate"], training.best["average_steps"]) == (1, 14)


def test_the_best_checkpoint_is_kept_and_not_the_last(square):
    training = train_agent(square, updates=80, evaluate_every=2)
    scores = ["success_rate", "average_steps"]
    ranked = training.history.sort_values(scores)
    assert training.best[scores].tolist() == ranked.iloc[-1][scores].tolist()
    assert training.best_update < 80
    again = train_agent(square, updates=training.best_update, evaluate_every=1000)
    assert all(map(torch.equal, again.network.weights, training.network.weights))


def test_a_checkpoint_comes_back_whole(tmp_path):
    network, seen = QNetwork([4, 5, 3], seed=1), np.eye(4)
    save_checkpoint(network, tmp_path / "agent.pt")
    assert (load_checkpoint(tmp_path / "agent.pt").values(seen) == network.values(seen)).all()


def test_a_checkpoint_of_format_1_still_loads():
    network = load_checkpoint(Path(__file__).with_name("checkpoint-format-1.pt"))
    assert network.values(np.eye(4))[0] == pytest.approx([0.610858, 0.04689, 0.668775], abs=1e-6)


def test_a_pickled_network_is_the_same_network_with_the_same_cache_key():
    network, seen = QNetwork([4, 5, 3], seed=1), np.eye(4)
    copy = pickle.loads(pickle.dumps(network))
    assert (copy.values(seen) == network.values(seen)).all()
    assert cache_key(copy) == cache_key(network) != cache_key(QNetwork([4, 5, 3], seed=2))


def test_a_checkpoint_that_holds_code_is_refused_and_not_run(tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"format": 1, "sizes": MakesAFile()}, tmp_path / "code.pt")
    (tmp_path / "text.pt").write_text("participant,game")
    for name in ("code.pt", "text.pt"):
        with pytest.raises(ValueError, match=f"{name} is not a checkpoint"):
            load_checkpoint(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_the_tuple_learner_finishes_in_the_centre(english):
    agent = train_tuples(games=50_000)
    game = greedy_games(agent, english, english.start([16]))[0]
    assert game[-1] == 1 << 16
    assert agent.history["pegs_left"].iloc[0] > agent.history["pegs_left"].iloc[-1] == 1
    # The four opening jumps are images of one another.
    opening = agent(game[:1])
    assert np.ptp(opening[np.isfinite(opening)]) < 1e-4


def test_the_film_has_a_frame_for_each_position(square, optimal):
    game = greedy_games(optimal, square, square.start([1]))[0, :4]
    assert Image.open(io.BytesIO(animate_game(square, game))).n_frames == 4
