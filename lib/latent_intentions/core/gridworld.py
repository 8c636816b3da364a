"""Square grids as tabular decision processes, and episodes drawn from any such process."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.draws import draw_rows

STAY, RIGHT, LEFT, UP, DOWN = (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)


@dataclass(frozen=True)
class Gridworld:
    """Cell (x, y) is state `size * x + y`, and action a tries `moves[a]`. Walls hold.

    With probability `slip` the move is replaced by one drawn uniformly from all the moves.

    >>> Gridworld(2, [RIGHT, UP], slip=0.5).transitions[0, 0].tolist()
    [0.0, 0.25, 0.75, 0.0]
    """

    size: int
    moves: Sequence[tuple[int, int]] = (STAY, RIGHT, LEFT, UP, DOWN)
    slip: float = 0.0

    @property
    def cells(self) -> Indices:
        """The (x, y) of each state."""
        return np.column_stack(np.divmod(np.arange(self.size**2), self.size))

    @property
    def successors(self) -> Indices:
        """The state that each move reaches when it does not slip, states x actions."""
        reached = np.clip(self.cells[:, None] + np.array(self.moves), 0, self.size - 1)
        return reached @ np.array([self.size, 1])

    @property
    def transitions(self) -> Floats:
        exact = np.eye(self.size**2)[self.successors]
        return (1 - self.slip) * exact + self.slip * exact.mean(axis=1, keepdims=True)

    def state(self, x: int, y: int) -> int:
        return self.size * x + y

    def radial_features(self, centres: ArrayLike, width: float) -> Floats:
        """A Gaussian bump of height 1 around each (x, y) in `centres`, states x centres."""
        return np.exp(-cdist(self.cells, centres, "sqeuclidean") / (2 * width**2))


def sample_episodes(
    transitions: Floats, policy: Floats, starts: ArrayLike, length: int, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """States and actions (episodes x `length`) from following `policy[s, a]` from each start."""
    state = np.asarray(starts)
    states, actions = np.empty((2, len(state), length), dtype=np.intp)
    for step in range(length):
        states[:, step], actions[:, step] = state, draw_rows(policy[state], rng)
        state = draw_rows(transitions[state, actions[:, step]], rng)
    return states, actions
