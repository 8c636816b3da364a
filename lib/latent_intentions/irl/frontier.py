"""Sets of value vectors from which the dominated ones have been dropped."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.irl.game import GameTooLargeError

_MOST_NUMBERS = 20_000_000
_MOST_COMPARISONS = 200_000_000
_TIE = 1e-13


class Frontier(NamedTuple):
    """Value vectors, one a row, each with the tuple of choices that attains it."""

    vectors: Floats
    choices: list[tuple[Any, ...]]


class Pruner:
    """Joins frontiers, and gives up once a whole solve has used its allowance of work."""

    def __init__(self) -> None:
        self._allowance = _MOST_COMPARISONS

    def cross(self, first: Frontier, second: Frontier, join: Callable[..., Floats]) -> Frontier:
        """The undominated results of joining a vector of `first` to one of `second`."""
        if len(first.choices) == len(second.choices) == 1:
            joined = join(first.vectors, second.vectors)
            return Frontier(joined, [first.choices[0] + second.choices[0]])
        if len(first.choices) == 1 and join is np.add:  # a shift changes no dominance
            choices = [first.choices[0] + choice for choice in second.choices]
            return Frontier(first.vectors + second.vectors, choices)
        n_second = len(second.choices)
        if first.vectors.size * n_second > _MOST_NUMBERS:
            raise _too_many()
        joined = join(first.vectors[:, None], second.vectors).reshape(-1, first.vectors.shape[1])
        kept = self._keep(joined)
        choices = [first.choices[i // n_second] + second.choices[i % n_second] for i in kept]
        return Frontier(joined[kept], choices)

    def union(self, frontiers: list[Frontier]) -> Frontier:
        vectors = np.concatenate([frontier.vectors for frontier in frontiers])
        choices = [choice for frontier in frontiers for choice in frontier.choices]
        kept = self._keep(vectors)
        return Frontier(vectors[kept], [choices[i] for i in kept])

    def _keep(self, vectors: Floats) -> list[int]:
        # Only a vector with a larger sum can dominate another, so one pass in that order suffices.
        order = (-vectors.sum(axis=1)).argsort(kind="stable")
        kept, self._allowance = _undominated(vectors, order, self._allowance)
        if self._allowance < 0:
            raise _too_many()
        return kept.tolist()


def _too_many() -> GameTooLargeError:
    return GameTooLargeError(
        "This game is too large for the exact solver: too many of the robot's plans are "
        "undominated. Use fewer rounds, actions or values of theta."
    )


@njit(cache=True, nogil=True)
def _undominated(vectors: Floats, order: Indices, allowance: int) -> tuple[Indices, int]:
    kept, n_kept = np.empty(len(vectors), dtype=np.intp), 0
    for row in order:
        dominated = False
        for rival in kept[:n_kept]:
            allowance -= 1
            dominated = True
            for column in range(vectors.shape[1]):
                if vectors[row, column] > vectors[rival, column] + _TIE:
                    dominated = False
                    break
            if dominated:
                break
        if allowance < 0:
            break
        if not dominated:
            kept[n_kept] = row
            n_kept += 1
    return kept[:n_kept], allowance
