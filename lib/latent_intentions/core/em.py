"""The restart loop that every model fitted by expectation-maximisation shares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, Literal, TypeVar

import numpy as np

from latent_intentions.core.parallel import map_tasks

Parameters = TypeVar("Parameters")
StopReason = Literal["converged", "iteration limit", "objective fell"]

_ROUNDING = 1e-10


@dataclass(frozen=True)
class EMResult(Generic[Parameters]):
    """The best run: its parameters, its objective at each iteration, and why it stopped.

    `start_objectives` holds the objective at which each start ended.
    """

    parameters: Parameters
    history: tuple[float, ...]
    stop_reason: StopReason
    start_objectives: tuple[float, ...] = ()

    @property
    def objective(self) -> float:
        return self.history[-1]

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"


def run_em(
    step: Callable[[Parameters], tuple[float, Parameters]],
    starts: Sequence[Parameters],
    *,
    tolerance: float,
    max_iterations: int = 300,
) -> EMResult[Parameters]:
    """Iterate `step` from each start, and keep the run with the highest objective.

    `step(parameters)` returns the objective at `parameters`, and the parameters to try next. A run
    has converged when an iteration gains less than `tolerance`. An exact step cannot lose, so a
    run that does ends at its last good parameters and says so.

    >>> result = run_em(lambda x: (-x * x, x / 2), [1.0, 8.0], tolerance=1e-12)
    >>> round(result.parameters, 3), result.stop_reason
    (0.0, 'converged')
    """
    if not starts or max_iterations < 1:
        raise ValueError("A fit needs at least one start and one iteration.")
    runs = map_tasks(partial(_iterate, step, tolerance, max_iterations), starts, label="restarts")
    objectives = tuple(run.objective for run in runs)
    if not np.isfinite(objectives).any():
        raise ValueError("No start gave the data a finite likelihood.")
    return replace(runs[int(np.nanargmax(objectives))], start_objectives=objectives)


def _iterate(
    step: Callable[[Parameters], tuple[float, Parameters]],
    tolerance: float,
    max_iterations: int,
    parameters: Parameters,
) -> EMResult[Parameters]:
    objective, proposal = step(parameters)
    history = [float(objective)]
    for _ in range(max_iterations):
        objective, following = step(proposal)
        gain = objective - history[-1]
        # Written so that a NaN counts as a fall.
        if not gain >= -_ROUNDING * max(1.0, abs(history[-1])):
            return EMResult(parameters, tuple(history), "objective fell")
        parameters, proposal = proposal, following
        history.append(float(objective))
        if gain < tolerance:
            return EMResult(parameters, tuple(history), "converged")
    return EMResult(parameters, tuple(history), "iteration limit")
