"""The gridworld of Zhu et al. (2024): a walker who heads for a goal, or gives up and goes home."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.draws import draw_rows
from latent_intentions.core.episodes import Episodes
from latent_intentions.core.gridworld import Gridworld
from latent_intentions.core.mdp import Solution, policy_values, solve
from latent_intentions.core.messages import likeliest_path
from latent_intentions.intentions.tabular import Switching, TabularHIQL, fit_hiql

GRID = Gridworld(5, slip=0.1)
DISCOUNT = 0.9
INTENTIONS = ("goal", "abandon")
GOAL, HOME = GRID.state(4, 4), GRID.state(0, 0)
BARRIER = [GRID.state(*cell) for cell in ((2, 0), (2, 1), (2, 2), (1, 2), (0, 2))]
_FLIP_AT_BARRIER, _TIRING_STEP, _TIRES = 0.3, 8, 0.5
# The walker never errs, so the usual smoothing count would blur policies that are exact.
_SMOOTHING = 0.001
# Next to the goal the episode ends, so the data cannot tell a switch there from none.
_STICKINESS = 1.0
# A matrix for each state brings local optima: about one start in five finds the best.
_STARTS = {"constant": 10, "state": 30}

MODELS: dict[str, tuple[int, Switching]] = {
    "One intention": (1, "constant"),
    "Two, constant switching": (2, "constant"),
    "Two, switching by state": (2, "state"),
}


@dataclass(frozen=True)
class Walks:
    """Simulated episodes, and the true intention (an index of `INTENTIONS`) at each step."""

    steps: Episodes
    intentions: Indices


def true_rewards(intention: int) -> Floats:
    """r[s, a] when each arrival at the intention's own corner pays 1."""
    return GRID.transitions[:, :, (GOAL, HOME)[intention]]


@cache
def expert(intention: int) -> Solution:
    return solve(GRID.transitions, true_rewards(intention), DISCOUNT)


def simulate_walks(episodes: int = 1024, seed: int = 0) -> Walks:
    """Episodes start at home, bound for the goal, and end there or on coming back."""
    rng = np.random.default_rng(seed)
    transitions, policies = GRID.transitions, np.array([expert(0).policy, expert(1).policy])
    walker, state, intention = np.arange(episodes), np.full(episodes, HOME), np.zeros(episodes, int)
    record: list[Indices] = []
    while len(walker):
        at_barrier, chance = np.isin(state, BARRIER), rng.random(len(walker))
        intention = intention ^ (at_barrier & (chance < _FLIP_AT_BARRIER))
        intention = intention | (~at_barrier & (len(record) == _TIRING_STEP) & (chance < _TIRES))
        action = policies[intention, state].argmax(axis=1)
        record.append(np.array([walker, state, action, intention]))
        following = draw_rows(transitions[state, action], rng)
        goes_on = (following != GOAL) & ((following != HOME) | (state == HOME))
        walker, state, intention = walker[goes_on], following[goes_on], intention[goes_on]
    table = np.concatenate(record, axis=1)
    walkers, states, actions, intentions = table[:, table[0].argsort(kind="stable")]
    bounds = np.searchsorted(walkers, np.arange(episodes + 1))
    return Walks(Episodes(states, actions, bounds, *transitions.shape[:2]), intentions)


def value_difference(policy: Floats, intention: int) -> float:
    """The mean over cells of the squared value that `policy` loses under the true reward."""
    attained = policy_values(GRID.transitions, true_rewards(intention), policy, DISCOUNT)
    return float(np.mean((expert(intention).v - attained) ** 2))


def fit_walks(walks: Walks, model: str, seed: int = 0) -> TabularHIQL:
    """Fit one of `MODELS`. The intention in which episodes start comes first."""
    count, switching = MODELS[model]
    fit = fit_hiql(
        walks.steps,
        count,
        switching=switching,
        smoothing=_SMOOTHING,
        stickiness=_STICKINESS,
        n_starts=_STARTS[switching],
        seed=seed,
    )
    return fit.parameters.reordered(np.argsort(-fit.parameters.start))


def recovery(episodes: int = 1024, replications: int = 10, seed: int = 0) -> pd.DataFrame:
    """A row for each data set and model: both value differences, and the share of steps decoded."""
    rows = []
    for data_set, data_seed in enumerate(np.random.SeedSequence(seed).generate_state(replications)):
        walks = simulate_walks(episodes, data_seed)
        for model in MODELS:
            fit = fit_walks(walks, model, seed)
            rows.append(
                {
                    "unit": data_set,
                    "model": model,
                    "goal": value_difference(fit.policies[0], 0),
                    "abandon": value_difference(fit.policies[-1], 1),
                    "decoded": np.mean(likeliest_path(fit.chain(walks.steps)) == walks.intentions),
                }
            )
    return pd.DataFrame(rows)
