"""The small worlds, with known rewards, in which the inverse RL methods are tried."""

from dataclasses import dataclass

import numpy as np

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import DOWN, LEFT, RIGHT, UP, Gridworld, sample_episodes
from latent_intentions.irl.game import tremble
from latent_intentions.irl.task import Task

_MOVES = (UP, RIGHT, DOWN, LEFT)
_SLIP = 0.3
_SMALL = Gridworld(5, _MOVES, _SLIP)


@dataclass(frozen=True)
class World:
    """A task on a grid where 30% of moves go in a random direction, and its true rewards."""

    grid: Gridworld
    task: Task
    rewards: Floats

    @property
    def actions(self) -> Indices:
        """An optimal action for each state. Ties go up, right, down, left, in that order."""
        return self.task.plan(self.rewards).policy.argmax(axis=1)

    def demonstrate(
        self, episodes: int, rng: np.random.Generator, *, noise: float = 0.0, length: int = 10
    ) -> Episodes:
        """Episodes of an expert who acts at random with probability `noise`."""
        policy = tremble(self.task.policy(self.rewards), noise)
        return self.task.demonstrate(policy, episodes, length, rng)

    def regret(self, guess: Floats) -> float:
        """The regret of planning for the rewards `guess`: 0 is optimal and 1 as bad as random."""
        return self.task.regret(self.rewards, self.task.policy(guess))


def corner_world(size: int = 5, discount: float = 0.9, patch: int = 1) -> World:
    """A reward of 1 a step in the top right `patch` x `patch` cells. The corner is never left.

    >>> world = corner_world()
    >>> round(float(world.task.plan(world.rewards).v[0]), 6)
    3.283437
    """
    grid = Gridworld(size, _MOVES, _SLIP)
    transitions = grid.transitions
    transitions[-1] = np.eye(size**2)[-1]
    rewards = (grid.cells >= size - patch).all(axis=1).astype(float)
    return World(grid, Task(transitions, discount), rewards)


def random_world(rng: np.random.Generator) -> World:
    """A goal worth 1 and three pits worth -1, in cells drawn at random."""
    task = Task(_SMALL.transitions)
    rewards = np.zeros(task.n_states)
    rewards[rng.choice(task.n_states, 4, replace=False)] = 1, -1, -1, -1
    return World(_SMALL, task, rewards)


def two_goals() -> list[World]:
    """The same grid twice: with the goal at the bottom left, and at the top right."""
    task = Task(_SMALL.transitions)
    return [World(_SMALL, task, goal) for goal in np.eye(task.n_states)[[0, -1]]]


def changing_goal(
    worlds: list[World],
    episodes: int,
    rng: np.random.Generator,
    *,
    switch: float = 0.1,
    noise: float = 0.1,
    length: int = 40,
) -> Episodes:
    """Episodes of someone who, with probability `switch` a step, turns to another world's goal."""
    task, n_goals = worlds[0].task, len(worlds)
    switching = np.where(np.eye(n_goals), 1 - switch, switch / (n_goals - 1))
    n_pairs = n_goals * task.n_states
    joint = np.einsum("jk,sat->jsakt", switching, task.transitions).reshape(n_pairs, -1, n_pairs)
    policy = tremble(np.concatenate([task.policy(world.rewards) for world in worlds]), noise)
    starts = rng.integers(n_pairs, size=episodes)
    pairs, actions = sample_episodes(joint, policy, starts, length, rng)
    cells = pairs % task.n_states
    return Episodes.from_pairs(zip(cells, actions, strict=True), *task.transitions.shape[:2])
