"""Newton's method for a small concave function of parameters that have bounds.

SciPy's L-BFGS-B, which cannot use the Hessian, makes a mixture several times slower to fit.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import lsq_linear

from latent_intentions.core.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats, Floats]]

_HALVINGS = 20
# A rule that nobody follows has a flat likelihood.
_LEAST_CURVATURE = 1e-10


def newton_step(objective: Objective, point: Floats, low: Floats, high: Floats) -> Floats:
    """Move to a point within the bounds that is no worse.

    `objective` returns its value, gradient and Hessian.

    >>> def parabola(x):
    ...     return -float((x[0] - 3) ** 2), -2 * (x - 3), np.array([[-2.0]])
    >>> newton_step(parabola, np.zeros(1), np.array([0.0]), np.array([2.0])).tolist()
    [2.0]
    """
    value, gradient, hessian = objective(point)
    # Maximising the quadratic approximation within the bounds is a least-squares problem.
    curvatures, directions = np.linalg.eigh(-hessian)
    roots = np.sqrt(np.maximum(curvatures, _LEAST_CURVATURE))
    matrix, target = (directions * roots).T, gradient @ directions / roots
    step = lsq_linear(matrix, target, bounds=(low - point, high - point), method="bvls").x
    trial = np.clip(point + step, low, high)
    for _ in range(_HALVINGS):
        if objective(trial)[0] >= value - 1e-14 * abs(value):
            return trial
        trial = (point + trial) / 2
    return point
