"""Effective samples a second for the Bayesian types, beside the plain model's default sampler."""

import time

import numpy as np
from benchmarks.tables import write_table

import latent_intentions as li
from latent_intentions.baselines.bayesian.model import planted_types
from latent_intentions.economy.engine import play
from latent_intentions.publish.definitions import load_definitions


def race(people: int) -> dict[str, str]:
    panel = play(planted_types(), people)
    started = time.process_time()
    fit = li.fit_bayesian_types(panel, 3)
    ours, seconds = fit.draws, time.process_time() - started

    sample_plainly = load_definitions("bayesian_types").sample_plainly
    plain, trace = sample_plainly(panel, fit, labels=False, draws=250, chains=2)
    # The sampler's own processor time for the kept draws: no compilation, and no tuning.
    plain_seconds = float(trace.sample_stats["process_time_diff"].sum())
    free, plain_free = ours.theta[:, :, :2], plain.theta[:, :, :2]
    gap = np.abs(free.mean(axis=(0, 1)) - plain_free.mean(axis=(0, 1))) / free.std(axis=(0, 1))
    if gap.max() > 0.35:
        raise AssertionError(f"The posterior means differ by {gap.max():.2f} sd.")
    rate, plain_rate = ours.bulk_ess / seconds, plain.bulk_ess / plain_seconds
    return {
        "Work": f"3 types, {people:,} people",
        "Ours": f"{rate:.0f} ESS/s",
        "Fastest peer": f"plain model, default NUTS, {plain_rate:.1f} ESS/s",
        "Ratio": f"{rate / plain_rate:.1f}×",
        "Target": "10×",
    }


if __name__ == "__main__":
    li.fit_bayesian_types(play(planted_types(), 40), 1)
    write_table(
        "bench-bayesian",
        [race(100), race(400)],
        method="""The least bulk effective sample size a processor second, on one thread. Ours is
        the whole of `li.fit_bayesian_types`, with its search for modes, tuning and checks. The peer
        is the same model a row a decision, with the types summed out, started at our mode, and
        charged for its kept draws only. Posterior means agree to 0.35 sd.""",
    )
