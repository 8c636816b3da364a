"""NUTS in PyMC on the summed-out posterior, with labels aligned and chains checked.

The sampler moves in coordinates in which the posterior is close to a standard normal. The density
and its gradient come from one cached kernel, so PyTensor has nothing to compile.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import approx_fprime, linear_sum_assignment

from latent_intentions.baselines.bayesian.density import (
    Choices,
    evaluate,
    free_types,
    log_posterior,
    unpack,
)
from latent_intentions.baselines.bayesian.model import PRIOR_SD
from latent_intentions.core.arrays import Floats
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.extras import require
from latent_intentions.core.progress import with_progress

MOST_R_HAT, LEAST_ESS = 1.01, 400
CHAINS = 4
# Tuning steps, draws as a multiple of those asked for, and the acceptance rate aimed at.
_ATTEMPTS = ((150, 1, 0.85), (150, 2, 0.95))
# Where everybody does the same, the posterior ends at a cliff, which only tiny steps can follow.
# One type has nothing simpler to fall back on, so it gets them.
_LAST_RESORT = ((200, 1, 0.999),)
# Whitened, a healthy posterior needs far fewer than 64 steps a draw.
_TREE_DEPTH = 6
_STATISTICS = ("diverging", "energy", "lp", "acceptance_rate", "step_size", "tree_depth", "n_steps")


class SamplingError(ValueError):
    """The chains failed their checks, so there is no result."""


@dataclass(frozen=True, eq=False)
class PosteriorDraws:
    """Aligned draws, chains x draws x types (x terms), and ArviZ's worst diagnostics.

    `memberships` (people x types) is how often each person's drawn type was each type.
    `sample_stats` holds the sampler's statistics, chains x draws, under PyMC's names.
    """

    theta: Floats
    shares: Floats
    memberships: pd.DataFrame
    r_hat: float
    bulk_ess: float
    sample_stats: dict[str, NDArray]

    @property
    def divergences(self) -> int:
        return int(self.sample_stats["diverging"].sum())

    @property
    def passed(self) -> bool:
        return self.r_hat <= MOST_R_HAT and self.bulk_ess >= LEAST_ESS and not self.divergences


def sample(choices: Choices, n_types: int, mode: Floats, draws: int, seed: int) -> PosteriorDraws:
    """Sample around `mode`. Chains that fail are run again, longer and with smaller steps."""
    scale, everyone = _scale_at(mode, choices, n_types), np.ones(choices.n_people)

    def density(whitened: Floats) -> tuple[float, Floats]:
        value, gradient = log_posterior(mode + scale @ whitened, choices, n_types, everyone)
        return value, gradient @ scale

    rng = np.random.default_rng(seed)
    attempts = _ATTEMPTS + _LAST_RESORT if n_types == 1 else _ATTEMPTS
    for tune, multiple, acceptance in attempts:
        whitened, stats = _nuts(density, len(mode), tune, multiple * draws, acceptance, rng)
        points = (mode + whitened @ scale.T).reshape(-1, len(mode))
        theta, shares = map(np.array, zip(*[unpack(x, n_types) for x in points], strict=True))
        result = aligned_draws(choices, theta, shares, unpack(mode, n_types), stats, rng)
        if result.passed:
            return result
    raise SamplingError(
        f"With {n_types} types the chains failed their checks: R-hat {result.r_hat:.3f}, bulk ESS "
        f"{result.bulk_ess:.0f}, {result.divergences} divergences. Try fewer types or more draws."
    )


def aligned_draws(
    choices: Choices,
    theta: Floats,
    shares: Floats,
    pivot: tuple[Floats, Floats],
    sample_stats: dict[str, NDArray],
    rng: np.random.Generator,
) -> PosteriorDraws:
    """Draw everybody's type given each draw, and number the types as at the `pivot`.

    Of all numberings of the free types, the one that keeps most people in their type is taken.
    """
    theta, shares, free = theta.copy(), shares.copy(), free_types(shares.shape[1])
    at_pivot = evaluate(choices, *pivot)[1]
    counts, order = np.zeros(at_pivot.shape), np.arange(shares.shape[1])
    for draw in range(len(theta)):
        memberships = evaluate(choices, theta[draw], shares[draw])[1]
        overlap = at_pivot[:, :free].T @ memberships[:, :free]
        order[:free] = linear_sum_assignment(overlap, maximize=True)[1]
        theta[draw], shares[draw] = theta[draw, order], shares[draw, order]
        counts[np.arange(len(counts)), draw_rows(memberships[:, order], rng)] += 1
    frequencies = pd.DataFrame(counts / len(theta), choices.participants).sort_index()
    chains = len(sample_stats["diverging"])
    theta, shares = (x.reshape(chains, -1, *x.shape[1:]) for x in (theta, shares))
    varying = [theta[:, :, :free].reshape(*shares.shape[:2], -1), shares[:, :, : len(order) - 1]]
    with quiet():
        arviz = require("arviz")
        table = arviz.convert_to_dataset(np.concatenate(varying, axis=2))
        r_hat, ess = arviz.rhat(table)["x"].max(), arviz.ess(table, method="bulk")["x"].min()
    return PosteriorDraws(theta, shares, frequencies, float(r_hat), float(ess), sample_stats)


@contextmanager
def quiet() -> Iterator[None]:
    """Fits print nothing: silence PyMC's log, and its and ArviZ's notices on import."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="arviz|pymc|pytensor|tqdm")
        logging.disable(logging.ERROR)
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)


def _scale_at(point: Floats, choices: Choices, n_types: int) -> Floats:
    """A square root of the covariance that the curvature at a mode implies."""
    everyone = np.ones(choices.n_people)
    hessian = approx_fprime(point, lambda x: log_posterior(x, choices, n_types, everyone)[1], 1e-5)
    curvatures, directions = np.linalg.eigh(-(hessian + hessian.T) / 2)
    return directions / np.sqrt(np.maximum(curvatures, 1 / PRIOR_SD**2))


def _nuts(
    density: Callable[[Floats], tuple[float, Floats]],
    size: int,
    tune: int,
    draws: int,
    acceptance: float,
    rng: np.random.Generator,
) -> tuple[Floats, dict[str, NDArray]]:
    ticks = iter(with_progress(range(CHAINS * (tune + draws)), "sampling"))
    with quiet():
        pm, pytensor = require("pymc"), require("pytensor")
        with pytensor.config.change_flags(mode="FAST_COMPILE", cxx=""), pm.Model():
            whitened = pm.Flat("whitened", shape=size)
            pm.Potential("posterior", _as_op(density)(whitened)[0])
            trace = pm.sample(
                draws,
                tune=tune,
                chains=CHAINS,
                cores=1,
                step=pm.NUTS(
                    target_accept=acceptance,
                    max_treedepth=_TREE_DEPTH,
                    early_max_treedepth=_TREE_DEPTH,
                    scaling=np.ones(size),
                    is_cov=True,
                ),
                initvals=[{"whitened": rng.standard_normal(size)} for _ in range(CHAINS)],
                random_seed=rng,
                progressbar=False,
                callback=lambda **_: next(ticks, None),
                compute_convergence_checks=False,
            )
    stats = {name: trace.sample_stats[name].to_numpy() for name in _STATISTICS}
    return trace.posterior["whitened"].to_numpy(), stats


def _as_op(density: Callable[[Floats], tuple[float, Floats]]) -> Any:
    """A PyTensor operation whose two outputs are the log density and its gradient."""
    tensor = require("pytensor").tensor

    class Density(require("pytensor").graph.Op):  # type: ignore[misc]
        itypes, otypes = (tensor.dvector,), (tensor.dscalar, tensor.dvector)

        def perform(self, node: Any, inputs: list, outputs: list) -> None:
            outputs[0][0], outputs[1][0] = map(np.asarray, density(inputs[0]))

        def L_op(self, inputs: list, outputs: list, gradients: list) -> list:
            return [gradients[0] * outputs[1]]

    return Density()
