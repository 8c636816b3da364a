"""Observed states and actions in any tabular decision process."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from latent_intentions.core.arrays import Floats, Indices


@dataclass(frozen=True)
class Episodes:
    """The states and actions of several episodes, laid end to end. See `from_pairs`.

    Args:
        states: The state at each step, numbered from 0.
        actions: The action at each step, numbered from 0.
        bounds: Episode i covers the steps from `bounds[i]` up to `bounds[i + 1]`.
        n_states: How many states there are, seen or not.
        n_actions: How many actions there are.
        feasible: The actions on offer (steps x actions), where not all of them are.

    >>> steps = Episodes.from_pairs([([0, 1], [1, 0]), ([1], [1])], n_states=2, n_actions=2)
    >>> steps.bounds.tolist()
    [0, 2, 3]
    """

    states: Indices
    actions: Indices
    bounds: Indices
    n_states: int
    n_actions: int
    feasible: NDArray[np.bool_] | None = None

    def __post_init__(self) -> None:
        if len(self) == 0 or not len(self.states) == len(self.actions) == self.bounds[-1]:
            raise ValueError("Give at least one step, and one action for each state.")
        for name, seen, count in (
            ("States", self.states, self.n_states),
            ("Actions", self.actions, self.n_actions),
        ):
            if seen.dtype.kind not in "iu" or seen.min() < 0 or seen.max() >= count:
                raise ValueError(f"{name} must be whole numbers from 0 to {count - 1}.")
        if self.feasible is not None:
            allowed = self.feasible[np.arange(len(self)), self.actions]
            if not allowed.all():
                raise ValueError(f"The action at step {allowed.argmin()} is marked as infeasible.")

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def n_episodes(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> Indices:
        return np.diff(self.bounds)

    @property
    def first_states(self) -> Indices:
        return self.states[self.bounds[:-1]]

    @property
    def continuing_steps(self) -> Indices:
        return np.delete(np.arange(len(self)), self.bounds[1:] - 1)

    @classmethod
    def from_pairs(
        cls, episodes: Iterable[tuple[ArrayLike, ArrayLike]], n_states: int, n_actions: int
    ) -> "Episodes":
        """Join (states, actions) pairs, one an episode."""
        pairs = [(np.asarray(states), np.asarray(actions)) for states, actions in episodes]
        if not pairs or any(len(s) != len(a) or len(s) == 0 for s, a in pairs):
            raise ValueError("Each episode needs at least one step, and an action for each state.")
        states, actions = (np.concatenate(part) for part in zip(*pairs, strict=True))
        bounds = np.cumsum([0, *(len(pair[0]) for pair in pairs)])
        return cls(states, actions, bounds, n_states, n_actions)

    def take(self, episodes: NDArray[np.bool_]) -> "Episodes":
        """Only the episodes that are marked true."""
        kept = np.repeat(episodes, self.lengths)
        return replace(
            self,
            states=self.states[kept],
            actions=self.actions[kept],
            bounds=np.cumsum([0, *self.lengths[episodes]]),
            feasible=None if self.feasible is None else self.feasible[kept],
        )

    def action_counts(self) -> Floats:
        """How often each action was taken in each state, states x actions."""
        counts = np.zeros((self.n_states, self.n_actions))
        np.add.at(counts, (self.states, self.actions), 1)
        return counts

    def discounted_visits(self, discount: float) -> Floats:
        """The discounted number of visits to each state in a mean episode."""
        elapsed = np.arange(len(self)) - np.repeat(self.bounds[:-1], self.lengths)
        return np.bincount(self.states, discount**elapsed, self.n_states) / self.n_episodes

    def estimate_transitions(self, smoothing: float = 0.5) -> Floats:
        """P(s' | s, a) from counts within episodes, with `smoothing` added to each."""
        step = self.continuing_steps
        counts = np.full((self.n_states, self.n_actions, self.n_states), float(smoothing))
        np.add.at(counts, (self.states[step], self.actions[step], self.states[step + 1]), 1)
        return counts / counts.sum(axis=2, keepdims=True)
