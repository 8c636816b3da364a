"""The finite mixture by EM, beside SciPy's L-BFGS-B with numerical gradients."""

from unittest.mock import patch

import numpy as np
import pandas as pd
from benchmarks.peers.mixture_scipy import prepare
from benchmarks.tables import race_row, write_table
from benchmarks.timing import best_time
from scipy.optimize import Bounds, minimize

import latent_intentions as li
from latent_intentions.baselines.ascent import Objective
from latent_intentions.baselines.mixture_em import starting_values
from latent_intentions.baselines.mixture_model import planted_mixture
from latent_intentions.economy.engine import play


def race(name: str, panel: pd.DataFrame, n_starts: int) -> dict[str, str]:
    ours = best_time(lambda: li.fit_mixture(panel, n_starts=n_starts).log_likelihood)
    peer = best_time(prepare(panel, starting_values(n_starts, seed=0)))
    if abs(ours.result - peer.result) > 0.01:
        raise AssertionError(f"The log-likelihoods differ: {ours.result} and {peer.result}.")
    work = f"{name}, {len(panel):,} decisions, {n_starts} starts"
    return race_row(work, ours.seconds, {"SciPy L-BFGS-B": peer.seconds}, "10×")


def lbfgs_step(
    objective: Objective, point: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    def loss(trial: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient, _ = objective(trial)
        return min(-value, 1e12), -gradient

    return minimize(loss, point, jac=True, method="L-BFGS-B", bounds=Bounds(low, high)).x


def m_step_race(n_people: int) -> dict[str, str]:
    """Our Newton step, beside the same EM with L-BFGS-B in its place."""
    panel = li.simulate_panel(n_people)
    ours = best_time(lambda: li.fit_mixture(panel).log_likelihood)
    with patch("latent_intentions.baselines.mixture_em.newton_step", lbfgs_step):
        peer = best_time(lambda: li.fit_mixture(panel).log_likelihood)
    if abs(ours.result - peer.result) > 0.01:
        raise AssertionError(f"The log-likelihoods differ: {ours.result} and {peer.result}.")
    work = f"Simulated corpus, {len(panel):,} decisions, 12 starts"
    return race_row(work, ours.seconds, {"Our EM with L-BFGS-B M-steps": peer.seconds}, "2×")


if __name__ == "__main__":
    write_table(
        "bench-mixture",
        [
            race("Planted mixture", play(planted_mixture(), 100), 5),
            race("Planted mixture", play(planted_mixture(), 400), 5),
            race("Simulated corpus", li.simulate_panel(1000), 2),
            m_step_race(200),
            m_step_race(2559),
        ],
        method="""Processor time on one thread, compilation apart. Both run from the same starts,
        and their best log-likelihoods agree to 0.01. Ours is the whole of `li.fit_mixture`; the
        peer's likelihood is vectorised NumPy, and its gradients are numerical. The last two rows
        keep our EM, and hand each M-step to L-BFGS-B in place of one Newton step.""",
    )
