"""L-BFGS in whitened coordinates, for likelihoods whose parameters differ greatly in scale."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from latent_intentions.core.arrays import Floats


class Maximum(NamedTuple):
    """Where a search ended, the objective there, and the number of steps that it took."""

    point: Floats
    objective: float
    n_steps: int


def maximise(
    objective: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    scale: Floats,
    **options: float,
) -> Maximum:
    """Maximise a function that returns its value and its gradient.

    `scale` is a square root of a rough covariance of the parameters, so that the first step is
    nearly Newton's. `options` are those of SciPy's L-BFGS-B.

    >>> def hill(x):
    ...     return -1e6 * (x[0] - 1) ** 2 - (x[1] - 2) ** 2, np.array([-2e6, -2]) * (x - [1, 2])
    >>> maximise(hill, np.zeros(2), scale=np.diag([1e-3, 1])).point.round(6).tolist()
    [1.0, 2.0]
    """

    def loss(move: Floats) -> tuple[float, Floats]:
        value, gradient = objective(start + scale @ move)
        return -value, -gradient @ scale

    found = minimize(loss, np.zeros(scale.shape[1]), jac=True, method="L-BFGS-B", options=options)
    return Maximum(start + scale @ found.x, -found.fun, found.nit)
