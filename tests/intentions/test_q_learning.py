import numpy as np
import pytest

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import sample_episodes
from latent_intentions.core.mdp import solve
from latent_intentions.intentions.q_learning import inverse_q_learning, q_learning

MOVES = np.array([[[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]]])
POLICY = np.array([[0.8, 0.2], [0.3, 0.7]])


@pytest.mark.parametrize("goes_on", [1.0, 0.7])
def test_q_learning_reaches_the_exact_values_also_when_episodes_can_end(goes_on):
    moves, rewards = goes_on * MOVES, np.array([[0.0, -0.2], [0.5, 1.0]])
    learnt = q_learning(moves, rewards, 0.9, n_steps=300_000)
    assert learnt == pytest.approx(solve(moves, rewards, 0.9).q, abs=0.06)


def test_inverse_q_learning_finds_rewards_that_give_the_policy_back():
    rng = np.random.default_rng(0)
    episodes = zip(*sample_episodes(MOVES, POLICY, np.zeros(1000, int), 300, rng), strict=True)
    found = inverse_q_learning(Episodes.from_pairs(episodes, 2, 2), 0.9)
    assert found.policy == pytest.approx(POLICY, abs=0.015)
    q = solve(MOVES, found.rewards, 0.9).q
    assert q[:, 0] - q[:, 1] == pytest.approx(np.log(POLICY[:, 0] / POLICY[:, 1]), abs=0.1)


def test_one_episode_does_not_lead_into_the_next():
    one_step_each = [([0], [int(i % 4 > 0)]) for i in range(4000)]
    steps = Episodes.from_pairs(one_step_each, 1, 2)
    ended = inverse_q_learning(steps, episodes_end=True)
    assert ended.q == pytest.approx(ended.rewards, abs=0.01)
    assert ended.policy[0] == pytest.approx([0.25, 0.75], abs=0.01)
    with pytest.raises(ValueError, match="episodes_end"):
        inverse_q_learning(steps)
