"""Intervals for any smooth figure of a penalised maximum-likelihood fit, clustered by unit."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from latent_intentions.core.arrays import Floats
from latent_intentions.core.parallel import map_tasks
from latent_intentions.stats.estimate import Estimate, critical_value
from latent_intentions.stats.sandwich import sandwich

_STEP = 1e-5


class Point(NamedTuple):
    """At some parameters: the objective's gradient, each unit's log-likelihood, and the figures."""

    gradient: Floats
    by_unit: NDArray
    figures: Mapping[str, Floats]


class DeltaMethod:
    """The covariance of the parameters at a `peak`, and how the figures change with them.

    `at` gives the `Point` for any parameters, and `sizes` the number of decisions in each unit.
    Each interval is the wider of the sandwich's and the one from the curvature alone, because the
    sandwich is too narrow when units are few.
    """

    def __init__(
        self, at: Callable[[Floats], Point], peak: Floats, prior_precision: Floats, sizes: NDArray
    ) -> None:
        points = [peak, *(peak + _STEP * np.eye(len(peak)))]
        self.centre, *self.nudged = map_tasks(at, points, label="intervals")
        hessian = self._slopes(lambda point: point.gradient)
        curvature, axes = np.linalg.eigh(-(hessian + hessian.T) / 2)
        plain = axes / np.maximum(curvature, prior_precision.min()) @ axes.T

        scores = self._slopes(lambda point: point.by_unit).T
        scores = (scores - scores.mean(axis=0)) * np.sqrt(len(sizes) / max(len(sizes) - 1, 1))
        # The prior counts as one more observation of each parameter.
        prior = np.diag(np.sqrt(prior_precision))
        self.covariances = plain, sandwich(plain, np.vstack([scores, prior]))
        self.critical = critical_value(sizes) if len(sizes) > 1 else np.inf

    def estimates(
        self, name: str, *, in_log_odds: bool = False, other_error: Floats | float = 0.0
    ) -> NDArray:
        """An `Estimate` for each entry of a figure, as a probability if it was `in_log_odds`.

        `other_error` is a standard error from another source, independent of the fit's.
        """
        values = self.centre.figures[name]
        slopes = self._slopes(lambda point: point.figures[name].ravel())
        variances = [(covariance @ slopes * slopes).sum(axis=0) for covariance in self.covariances]
        errors = np.sqrt(np.max(variances, axis=0) + np.square(other_error))
        cells = []
        for value, error in zip(values.ravel().tolist(), errors.tolist(), strict=True):
            margin = self.critical * error if error else 0.0
            ends = np.array([value, value - margin, value + margin])
            if in_log_odds:
                ends = expit(ends)
                error *= ends[0] * (1 - ends[0])
            if np.isinf(margin):
                cells.append(Estimate.unbounded(ends[0]))
            else:
                cells.append(Estimate(*np.append(ends, error).tolist()))
        return np.reshape(np.array(cells), values.shape)

    def _slopes(self, part: Callable[[Point], NDArray]) -> Floats:
        return (np.array([part(point) for point in self.nudged]) - part(self.centre)) / _STEP
