"""Which unknowns a record pins down."""

import numpy as np
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats

#: An unknown is identified if the record rules out values this share of its range away.
RESOLUTION = 0.125
#: Smaller residuals than this are the solver's own error, and say nothing about the players.
NOISE_FLOOR = 1e-6


def identify(
    jacobian: NDArray, span: NDArray, noise: float, offsets: NDArray, extra_losses: NDArray
) -> tuple[Floats, NDArray[np.bool_], Floats]:
    """Standard errors, a verdict for each unknown, and the singular values of the Jacobian.

    `jacobian` has a column an unknown, then any for the first state, whose effect is taken out.
    The Jacobian sees only the neighbourhood of the estimate, so other points count too, at
    `offsets` with `extra_losses`. Both tests rule out what is over two standard errors worse.
    """
    own, nuisance = jacobian[:, : len(span)] * span, jacobian[:, len(span) :]
    if nuisance.size:
        own = own - nuisance @ np.linalg.lstsq(nuisance, own, rcond=NOISE_FLOOR)[0]
    # Rows of zeros give every direction a singular value, even if few numbers were seen.
    square = np.vstack([own, np.zeros((max(len(span) - len(own), 0), len(span)))])
    _, singular_values, directions = np.linalg.svd(square, full_matrices=False)
    flat = singular_values < NOISE_FLOOR * max(singular_values[0], 1)
    noise = max(noise, NOISE_FLOOR)
    errors = noise * np.linalg.norm(directions[~flat] / singular_values[~flat, None], axis=0)
    errors[np.linalg.norm(directions[flat], axis=0) > 1e-3] = np.inf
    as_good = extra_losses < 2 * noise**2
    ambiguous = (np.abs(offsets[as_good]) > 0.999 * RESOLUTION * span).any(axis=0)
    return errors * span, (2 * errors < RESOLUTION) & ~ambiguous, singular_values
