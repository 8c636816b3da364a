"""Deep Q-learning for any environment with masked discrete actions."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.core.progress import with_progress
from latent_intentions.core.threads import one_thread
from latent_intentions.peg.network import QNetwork, torch


@dataclass(frozen=True)
class DQNSettings:
    """Each update follows one step in each of `environments` copies of the environment."""

    updates: int = 4000
    environments: int = 16
    hidden: tuple[int, ...] = (128, 128)
    learning_rate: float = 3e-3
    batch: int = 128
    replay: int = 25_000  #: the number of latest steps that are remembered
    discount: float = 0.99
    lookahead: int = 1  #: the steps of real reward in a target, before the target network's value
    huber: float = 1.0  #: errors larger than this, in units of reward, count as only this large
    synchronise_every: int = 25  #: updates between copies to the target network
    explore_for: int = 1000  #: updates over which epsilon falls from 1 to its final value
    final_epsilon: float = 0.05
    evaluate_every: int = 50
    stop_when_solved: bool = False  #: stop at the first evaluation in which every trial succeeds

    def __post_init__(self) -> None:
        exempt = "hidden", "discount", "final_epsilon", "stop_when_solved"
        for name, value in vars(self).items():
            if name not in exempt and value <= 0:
                raise ValueError(f"`{name}` must be above 0, not {value}.")


@dataclass(frozen=True)
class Training:
    """The best checkpoint, the update that gave it, and a row for each greedy evaluation.

    `history` has `update, epsilon, success_rate, average_steps, average_return`, and the numbers
    of `episodes` and `successes` that training has met so far.
    """

    network: QNetwork
    best_update: int
    history: pd.DataFrame
    settings: DQNSettings
    seed: int

    @property
    def best(self) -> pd.Series:
        """The evaluation of the checkpoint that was kept."""
        return self.history.set_index("update").loc[self.best_update]


class Score(NamedTuple):
    """How greedy play fared. Scores compare by their first field, then the second and the third."""

    success_rate: float
    average_steps: float
    average_return: float


class ReplayBuffer:
    """The latest steps of several games in lockstep, sampled as runs of `lookahead` steps."""

    def __init__(self, settings: DQNSettings, n_features: int, n_actions: int) -> None:
        shape = max(settings.replay // settings.environments, 1), settings.environments
        self.observations, self.next_observations = np.zeros((2, *shape, n_features), np.float32)
        self.actions, self.rewards = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        self.next_masks, self.ended = np.zeros((*shape, n_actions), bool), np.zeros(shape, bool)
        self.discounts = (settings.discount ** np.arange(settings.lookahead + 1)).astype(np.float32)
        self.steps = 0

    def sample(self, size: int, rng: np.random.Generator) -> tuple[NDArray, ...]:
        """Each run's first observation and action, its return, and how and where it stopped."""
        capacity, n_games = self.actions.shape
        start = rng.integers(max(0, self.steps - capacity), self.steps, size)
        game, ahead = rng.integers(n_games, size=size), np.arange(len(self.discounts) - 1)[:, None]
        rows = (start + ahead) % capacity
        stops = self.ended[rows, game] | (start + ahead == self.steps - 1)
        stops[-1] = True
        length = stops.argmax(axis=0) + 1
        returns = self.discounts[:-1] @ np.where(ahead < length, self.rewards[rows, game], 0)
        first, last = (rows[0], game), ((start + length - 1) % capacity, game)
        ending = self.discounts[length], self.next_observations[last], self.next_masks[last]
        return self.observations[first], self.actions[first], returns, *ending


@one_thread()
def train_dqn(
    make_environment: Callable[[], Any],
    trials: Sequence[dict[str, Any]],
    settings: DQNSettings = DQNSettings(),
    *,
    seed: int = 0,
    device: str = "cpu",
) -> Training:
    """Learn action values, and keep the checkpoint that does best in greedy evaluation.

    This is the deep Q-network of Mnih et al. (2015), with illegal actions masked.

    Args:
        make_environment: Makes a Gymnasium environment with flat observations of about [0, 1],
            discrete actions and a method `action_masks()`. It may report `info["is_success"]`.
        trials: The arguments of `reset` for each evaluation episode, such as `{"seed": 1}`.
        settings: The length of training, the network and the rest.
        seed: Seeds the network and its play.
        device: Where torch trains it.

    Returns:
        The checkpoint that is best by success rate, then steps, then return. The earliest wins a
        tie.
    """
    if not trials:
        raise ValueError("Give at least one evaluation trial, such as {'seed': 0}.")
    rng = np.random.default_rng(seed)
    games = [make_environment() for _ in range(settings.environments)]
    evaluation_games = [make_environment() for _ in trials]
    starts = [game.reset(seed=int(rng.integers(2**31)))[0] for game in games]
    observations = np.array(starts, np.float32)
    sizes = [observations.shape[1], *settings.hidden, games[0].action_space.n]
    online = QNetwork(sizes, seed).to(device)
    target, best = deepcopy(online), deepcopy(online)
    optimiser = torch.optim.Adam(online.parameters(), settings.learning_rate, fused=True)
    replay = ReplayBuffer(settings, online.sizes[0], online.sizes[-1])
    outcomes: list[bool] = []
    history, best_score, best_update = [], Score(-np.inf, -np.inf, -np.inf), 0

    for update in with_progress(range(1, settings.updates + 1), "updates"):
        epsilon = max(settings.final_epsilon, 1 - update / settings.explore_for)
        observations, ended = _explore(games, observations, online, epsilon, replay, rng)
        outcomes += ended
        optimiser.zero_grad()
        batch = [torch.from_numpy(part).to(device) for part in replay.sample(settings.batch, rng)]
        td_loss(online, target, batch, settings.huber).backward()
        optimiser.step()
        if update % settings.synchronise_every == 0:
            target.load_state_dict(online.state_dict())
        if update % settings.evaluate_every == 0 or update == settings.updates:
            score = evaluate(online, evaluation_games, trials)
            history.append((update, epsilon, *score, len(outcomes), sum(outcomes)))
            if score > best_score:
                best_score, best_update = score, update
                best.load_state_dict(online.state_dict())
            if settings.stop_when_solved and score.success_rate == 1:
                break

    columns = ["update", "epsilon", *Score._fields, "episodes", "successes"]
    return Training(best.cpu(), best_update, pd.DataFrame(history, columns=columns), settings, seed)


def td_loss(online: QNetwork, target: QNetwork, batch: list[torch.Tensor], huber: float) -> Any:
    """Huber's loss against the best legal next value, which is 0 where no action is legal."""
    observations, actions, rewards, discounts, following, masks = batch
    with torch.no_grad():
        future = target(following).masked_fill_(~masks, -torch.inf).amax(dim=1)
        td_target = rewards + discounts * future.nan_to_num_(neginf=0.0)
    chosen = online(observations).gather(1, actions[:, None])[:, 0]
    return torch.nn.functional.huber_loss(chosen, td_target, delta=huber)


def evaluate(network: QNetwork, games: Sequence[Any], trials: Sequence[dict[str, Any]]) -> Score:
    """The success rate, average steps and average return of greedy play, a trial in each game."""
    playing = [(game, game.reset(**trial)[0]) for game, trial in zip(games, trials, strict=True)]
    successes, steps, total_reward = 0, 0, 0.0
    while playing:
        values = network.values(np.array([observation for _, observation in playing]))
        still_playing = []
        for (game, _), row in zip(playing, values, strict=True):
            action = np.where(game.action_masks(), row, -np.inf).argmax()
            observation, reward, terminated, truncated, info = game.step(action)
            steps, total_reward = steps + 1, total_reward + reward
            if not (terminated or truncated):
                still_playing.append((game, observation))
            elif info.get("is_success"):
                successes += 1
        playing = still_playing
    return Score(successes / len(games), steps / len(games), total_reward / len(games))


def _explore(
    games: list[Any],
    observations: NDArray,
    network: QNetwork,
    epsilon: float,
    replay: ReplayBuffer,
    rng: np.random.Generator,
) -> tuple[NDArray, list[bool]]:
    """Take and remember an epsilon-greedy step in each game.

    Returns the next observations, and whether each game that ended was a success.
    """
    masks = np.array([game.action_masks() for game in games], dtype=bool)
    at_random = rng.random((len(games), 1)) < epsilon
    preferences = np.where(at_random, rng.random(masks.shape), network.values(observations))
    actions = np.where(masks, preferences, -np.inf).argmax(axis=1)
    now, following, outcomes = replay.steps % len(replay.actions), np.empty_like(observations), []
    replay.observations[now], replay.actions[now] = observations, actions
    for row, (game, action) in enumerate(zip(games, actions.tolist(), strict=True)):
        observation, reward, terminated, truncated, info = game.step(action)
        replay.next_observations[now, row], replay.rewards[now, row] = observation, reward
        replay.ended[now, row] = terminated or truncated
        # An episode that is merely cut short keeps its future value.
        replay.next_masks[now, row] = False if terminated else game.action_masks()
        if terminated or truncated:
            outcomes.append(bool(info.get("is_success")))
            observation = game.reset()[0]
        following[row] = observation
    replay.steps += 1
    return following, outcomes
