"""Every inverse RL method on the same demonstrations, scored under the true reward."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from latent_intentions.core.arrays import Floats
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.messages import filter_chain
from latent_intentions.core.parallel import map_tasks
from latent_intentions.intentions.inverse import inverse_action_values
from latent_intentions.intentions.tabular import fit_hiql
from latent_intentions.irl.bayesian import bayesian_irl
from latent_intentions.irl.entropy import max_causal_entropy
from latent_intentions.irl.margin import UNSEEN, max_margin
from latent_intentions.irl.sampled import max_margin_sampled
from latent_intentions.irl.task import Task, action_counts
from latent_intentions.irl.worlds import changing_goal, random_world, two_goals

HIQL = "HIQL, two intentions"
SAMPLED, INVERSE_VALUES = "Max-margin, sampled", "Inverse action-value iteration"


def _margin(task: Task, shown: Episodes, seed: int) -> Floats:
    counts = action_counts(shown)
    commonest = np.where(counts.any(axis=1), counts.argmax(axis=1), UNSEEN)
    return max_margin(task, commonest).rewards


def _sampled(task: Task, shown: Episodes, seed: int) -> Floats:
    return max_margin_sampled(task, shown, seed=seed)[-1].rewards


def _entropy(task: Task, shown: Episodes, seed: int) -> Floats:
    return max_causal_entropy(task, shown, tolerance=1e-4).rewards


def _bayesian(task: Task, shown: Episodes, seed: int) -> Floats:
    return bayesian_irl(task, shown, sweeps=600, chains=1, seed=seed).rewards


def _action_values(task: Task, shown: Episodes, seed: int) -> Floats:
    counts = action_counts(shown) + 0.5
    policy = counts / counts.sum(axis=1, keepdims=True)
    return inverse_action_values(task.transitions, policy, task.discount)


METHODS: dict[str, Callable[[Task, Episodes, int], Floats]] = {
    "Max-margin, policy": _margin,
    SAMPLED: _sampled,
    "Maximum causal entropy": _entropy,
    "Bayesian inverse RL": _bayesian,
    INVERSE_VALUES: _action_values,
}


def compare_methods(
    episodes: Sequence[int] = (2, 8, 32, 128),
    noises: Sequence[float] = (0.0, 0.3, 0.6),
    *,
    worlds: int = 12,
    seed: int = 0,
) -> pd.DataFrame:
    """`regret` by `world`, number of `episodes`, `noise` and `method`, in random worlds."""
    cases = product(range(worlds), episodes, noises)
    return pd.concat(map_tasks(partial(_compare, seed), cases, label="worlds"), ignore_index=True)


def compare_on_changing_goal(*, runs: int = 8, seed: int = 0) -> pd.DataFrame:
    """Each `method` by `run` on a demonstrator with two goals, with HIQL beside them.

    `regret` is the mean over the two goals; HIQL's intentions are matched to them one to one.
    `predicted` is the share of actions in fresh episodes that are named one step ahead.
    """
    compare = partial(_compare_changing, seed)
    return pd.concat(map_tasks(compare, range(runs), label="runs"), ignore_index=True)


def _compare(seed: int, case: tuple[int, int, float]) -> pd.DataFrame:
    number, episodes, noise = case
    rng = np.random.default_rng((seed, number))
    world = random_world(rng)
    shown, fit_seed = world.demonstrate(episodes, rng, noise=noise), int(rng.integers(2**31))
    regrets = [world.regret(fit(world.task, shown, fit_seed)) for fit in METHODS.values()]
    columns = {"world": number, "episodes": episodes, "noise": noise}
    return pd.DataFrame(columns | {"method": list(METHODS), "regret": regrets})


def _compare_changing(seed: int, run: int) -> pd.DataFrame:
    rng, worlds = np.random.default_rng((seed, run)), two_goals()
    shown, fresh = (changing_goal(worlds, 100, rng) for _ in range(2))
    task, fit_seed, rows = worlds[0].task, int(rng.integers(2**31)), []
    for method, fit in METHODS.items():
        rewards = fit(task, shown, fit_seed)
        regret = np.mean([world.regret(rewards) for world in worlds])
        rows.append((method, regret, task.policy(rewards)[fresh.states, fresh.actions].mean()))

    model = fit_hiql(shown, 2, n_starts=4, seed=fit_seed).parameters
    intentions = model.rewards(task.transitions, task.discount)
    regrets = np.array([[world.regret(rewards) for world in worlds] for rewards in intentions])
    expected = filter_chain(model.chain(fresh)).predicted
    named = np.einsum("nk,nka->na", expected, model.step_policies(fresh)).argmax(axis=1)
    matched = regrets[linear_sum_assignment(regrets)]
    rows.append((HIQL, matched.mean(), (named == fresh.actions).mean()))
    return pd.DataFrame(rows, columns=["method", "regret", "predicted"]).assign(run=run)
