"""The steps of a multistart least-squares search for the beliefs that fit a record."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import OptimizeResult, least_squares

from latent_intentions.games.equilibrium import checked
from latent_intentions.games.identification import NOISE_FLOOR, RESOLUTION
from latent_intentions.games.misfit import Misfit, Residuals

_VALLEY_STEPS = np.arange(-12, 13) / 12


class Search:
    """A point is the free parameters, then the first state if that is unknown.

    `point[slots]` is the table of beliefs. The levels differ in `slots` and in nothing else.
    """

    def __init__(self, misfit: Misfit, level: int, first_state: ArrayLike | None) -> None:
        game, record = misfit.game, misfit.record
        size, n = len(game.parameters), game.n_states
        copies = game.n_players if level == 2 else 1
        self.misfit, self.n_free = misfit, size * copies
        self.slots = np.arange(game.n_players * size).reshape(-1, size) % self.n_free
        self.low = np.tile([float(parameter.low) for parameter in game.parameters], copies)
        self.high = np.tile([float(parameter.high) for parameter in game.parameters], copies)
        self.span = self.high - self.low
        unseen = 0.0 if first_state is None else checked(first_state, (n,), "first_state")
        self._first = np.where(np.isnan(record.states[0]), unseen, record.states[0])
        self._free_state = np.empty(0) if record.starts_known else self._first
        # The Jacobian of the first state and the table of beliefs in the point.
        self._by_point = np.zeros((n + self.slots.size, self.n_free + len(self._free_state)))
        self._by_point[n + np.arange(self.slots.size), self.slots.ravel()] = 1
        self._by_point[:n, self.n_free :] = np.eye(n, len(self._free_state))

    def first_state(self, points: NDArray) -> NDArray:
        return points[..., self.n_free :] if len(self._free_state) else self._first

    def point_of(self, beliefs: NDArray) -> NDArray:
        free = np.clip(beliefs.ravel()[: self.n_free], self.low, self.high)
        return np.r_[free, self._free_state]

    def residuals(self, points: NDArray, gradients: bool = False) -> Residuals:
        found = self.misfit(points[..., self.slots], self.first_state(points), gradients)
        return found._replace(jacobian=found.jacobian @ self._by_point) if gradients else found

    def latin_hypercube(self, count: int, seed: int) -> NDArray:
        strata = np.tile((np.arange(count)[:, None] + 0.5) / count, self.n_free)
        free = self.low + self.span * np.random.default_rng(seed).permuted(strata, axis=0)
        return np.hstack([free, np.tile(self._free_state, (count, 1))])

    def neighbours(self, point: NDArray) -> NDArray:
        """The point with each parameter moved either way, to find a loss flat on one side."""
        moves = np.eye(self.n_free, len(point)) * (RESOLUTION * self.span)[:, None]
        moved = point + np.vstack([moves, -moves])
        moved[:, : self.n_free] = moved[:, : self.n_free].clip(self.low, self.high)
        return moved

    def valley_minima(self, end: OptimizeResult, count: int) -> NDArray:
        """Other local minima in the directions that the record constrains least.

        A goal and a belief can nearly cancel, so rival fits tend to lie along one narrow valley,
        which scattered points seldom hit.
        """
        own, nuisance = end.jac[:, : self.n_free] * self.span, end.jac[:, self.n_free :]
        offset = np.linalg.lstsq(nuisance, own, rcond=NOISE_FLOOR)[0]
        own = own - nuisance @ offset
        weakest = np.linalg.eigh(own.T @ own).eigenvectors.T[: (self.n_free + 1) // 2]
        minima: list[tuple[float, NDArray]] = []
        for direction in weakest:
            step = np.r_[direction * self.span, -offset @ direction]
            line = end.x + _VALLEY_STEPS[:, None] * step
            free = line[:, : self.n_free]
            inside = ((self.low <= free) & (free <= self.high)).all(axis=1) | (_VALLEY_STEPS == 0)
            line, away = line[inside], _VALLEY_STEPS[inside] != 0
            losses = np.r_[np.inf, self.residuals(line).loss, np.inf]
            dips = losses[1:-1] < (1 - 1e-6) * np.minimum(losses[:-2], losses[2:])
            minima += zip(losses[1:-1][dips & away], line[dips & away], strict=True)
        return np.array([point for _, point in sorted(minima, key=lambda pair: pair[0])[:count]])

    def best_of(self, points: NDArray, residuals: NDArray, count: int) -> NDArray:
        """The best points. Each player's beliefs have their own traps, so they are ranked apart."""
        best = points[np.argsort((residuals**2).sum(axis=1), kind="stable")[:count]]
        if self.n_free == self.slots.size:
            for own, affected in zip(self.slots, self.misfit.influence, strict=True):
                ranking = np.argsort(residuals**2 @ affected, kind="stable")
                best[:, own] = points[ranking[:count]][:, own]
        return best

    def descend(self, point: NDArray, options: dict[str, float]) -> OptimizeResult:
        # SciPy asks for the residuals and their Jacobian apart, and one solve gives both.
        @lru_cache(maxsize=1)
        def residuals_at(x: tuple[float, ...]) -> Residuals:
            return self.residuals(np.array(x), gradients=True)

        unbounded = np.full(len(self._free_state), np.inf)
        return least_squares(
            lambda x: residuals_at(tuple(x)).values,
            point,
            lambda x: residuals_at(tuple(x)).jacobian,
            bounds=(np.r_[self.low, -unbounded], np.r_[self.high, unbounded]),
            gtol=1e-14,
            **options,
        )
