"""Ng and Russell's (2000) linear programmes for the reward behind a known policy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import linprog

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.irl.problem import MDP, check_features

UNSEEN = -1

_INFEASIBLE = 2


@dataclass(frozen=True)
class MarginFit:
    """Feature `weights`, the `rewards` by state that they give, and the `objective` attained."""

    weights: Floats
    rewards: Floats
    objective: float


def optimality_constraints(mdp: MDP, policy: ArrayLike) -> Floats:
    """Every reward that explains a policy (Ng and Russell 2000, Theorem 3).

    Args:
        mdp: The process in which the policy acts.
        policy: An action for each state, or -1 where it was not seen. There it is taken to be
            random, and has no constraint.

    Returns:
        D, states x actions x states. `D[s, a] @ R` is how much more the next state is worth after
        the policy's action than after a, so the policy is optimal exactly when `D @ R >= 0`.

    >>> stay_or_switch = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], discount=0.5)
    >>> optimality_constraints(stay_or_switch, [1, 0])[0, 0].tolist()  # leaving 0 needs R1 >= R0
    [-1.0, 1.0]
    """
    actions = _check_policy(mdp, policy)
    unseen = actions == UNSEEN
    chosen = mdp.transitions[np.arange(mdp.n_states), actions]
    moves = np.where(unseen[:, None], mdp.transitions.mean(axis=1), chosen)
    visits = np.linalg.inv(np.eye(mdp.n_states) - mdp.discount * moves)
    constraints = (moves[:, None] - mdp.transitions) @ visits
    constraints[unseen] = 0
    return constraints


def max_margin(
    mdp: MDP,
    policy: ArrayLike,
    penalty: float | None = None,
    *,
    known: Mapping[int, float] | None = None,
) -> MarginFit:
    """The rewards that most widen the margins of a policy (Ng and Russell 2000, section 3).

    Args:
        mdp: The process in which the policy acts.
        policy: An action for each state, or -1 where it was not seen.
        penalty: The charge for each unit of reward. The default is just under `penalty_threshold`.
        known: The rewards of any states where they are known.

    Returns:
        The `rewards` by state, in [-1, 1], that maximise the summed margin less `penalty` times
        their L1 norm. A state's margin is its action's lead over the next best.

    >>> stay_or_switch = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], discount=0.5)
    >>> max_margin(stay_or_switch, [1, 0], penalty=0).rewards.tolist()
    [-1.0, 1.0]
    """
    penalty = 0.99 * penalty_threshold(mdp, policy) if penalty is None else penalty
    if not 0 <= penalty < np.inf:
        raise ValueError(f"The penalty must be a finite number from 0 up, not {penalty}.")
    n = mdp.n_states
    rows, n_margins = _margin_rows(mdp, policy)
    bounds = np.array([(0.0, 1.0)] * 2 * n + [(0.0, np.inf)] * n_margins)
    for state, reward in (known or {}).items():
        if not (0 <= state < n and -1 <= reward <= 1):
            raise ValueError(f"known must map states from 0 to {n - 1} to rewards from -1 to 1.")
        bounds[state], bounds[n + state] = max(reward, 0), max(-reward, 0)
    gains = np.repeat([-penalty, 1.0], [2 * n, n_margins])
    solution, objective = _maximise(gains, rows, np.zeros(rows.shape[0]), bounds)
    rewards = solution[:n] - solution[n : 2 * n]
    return MarginFit(rewards, rewards, objective)


def penalty_threshold(mdp: MDP, policy: ArrayLike) -> float:
    """The least penalty at which `max_margin`, with the same arguments, finds no reward.

    Margin and norm both scale with the reward, so this is the greatest margin at a norm of 1.
    """
    rows, n_margins = _margin_rows(mdp, policy)
    total_margin = np.repeat([0.0, 1.0], [2 * mdp.n_states, n_margins])
    norm = np.repeat([1.0, 0.0], [2 * mdp.n_states, n_margins])
    limits = np.append(np.zeros(rows.shape[0]), 1)
    _, greatest = _maximise(total_margin, sparse.vstack([rows, [norm]]), limits, (0, None))
    return greatest


def max_margin_features(
    mdp: MDP,
    policy: ArrayLike,
    features: ArrayLike | None = None,
    *,
    states: ArrayLike | None = None,
) -> MarginFit:
    """The widest margins under a reward that is linear in features (Ng and Russell, section 4).

    Args:
        mdp: The process in which the policy acts.
        policy: An action for each state, or -1 where it was not seen.
        features: States x weights. By default each state has a weight of its own.
        states: The states whose margins are summed; by default all that were seen.

    Returns:
        The `weights`, in [-1, 1], and the `rewards` by state. No weights may make the policy
        optimal, so a negative margin is allowed, and counts double.
    """
    table = check_features(mdp, features)
    constraints, state_of_row = _rejected_actions(mdp, policy)
    if states is not None:
        sampled = np.isin(state_of_row, states)
        constraints, state_of_row = constraints[sampled], state_of_row[sampled]
    weights, objective = maximise_soft_margins(constraints @ table, state_of_row)
    return MarginFit(weights, table @ weights, objective)


def maximise_soft_margins(gaps: Floats, margin_of_row: Indices) -> tuple[Floats, float]:
    """Maximise a sum of margins, each the least min(x, 2x) among its rows of x = gaps @ weights."""
    margins = _margin_columns(margin_of_row)
    rows = sparse.bmat([[-gaps, margins], [-2 * gaps, margins]])
    n_weights, n_margins = gaps.shape[1], margins.shape[1]
    gains = np.repeat([0.0, 1.0], [n_weights, n_margins])
    bounds = [(-1, 1)] * n_weights + [(None, None)] * n_margins
    solution, objective = _maximise(gains, rows, np.zeros(rows.shape[0]), bounds)
    return solution[:n_weights], objective


def _check_policy(mdp: MDP, policy: ArrayLike) -> Indices:
    actions = np.asarray(policy)
    if (
        actions.shape != (mdp.n_states,)
        or actions.dtype.kind not in "iu"
        or not ((actions >= UNSEEN) & (actions < mdp.n_actions)).all()
    ):
        raise ValueError(
            f"The policy must give each of the {mdp.n_states} states an action from 0 to "
            f"{mdp.n_actions - 1}, or {UNSEEN} where it was not seen."
        )
    return actions


def _rejected_actions(mdp: MDP, policy: ArrayLike) -> tuple[Floats, Indices]:
    """The constraint of each action that was passed over, and the state it belongs to."""
    actions = _check_policy(mdp, policy)[:, None]
    rejected = (actions != UNSEEN) & (actions != np.arange(mdp.n_actions))
    return optimality_constraints(mdp, policy)[rejected], np.nonzero(rejected)[0]


def _margin_columns(margin_of_row: Indices) -> Any:
    if not len(margin_of_row):
        raise ValueError("Nothing can be learnt: no state shows one action chosen over another.")
    _, column = np.unique(margin_of_row, return_inverse=True)
    return sparse.csr_array((np.ones(len(column)), (np.arange(len(column)), column)))


def _margin_rows(mdp: MDP, policy: ArrayLike) -> tuple[Any, int]:
    """Rows that cap the margins. The variables are R's positive part, its negative, and margins."""
    constraints, state_of_row = _rejected_actions(mdp, policy)
    margins = _margin_columns(state_of_row)
    return sparse.hstack([-constraints, constraints, margins]), margins.shape[1]


def _maximise(gains: Floats, rows: Any, limits: Floats, bounds: Any) -> tuple[Floats, float]:
    result = linprog(-gains, A_ub=rows, b_ub=limits, bounds=bounds, method="highs")
    if result.status == _INFEASIBLE:
        raise ValueError(
            "The programme is infeasible: no reward with the known values makes this policy "
            "optimal. Fix fewer rewards, or use max_margin_features, which allows mistakes."
        )
    if not result.success:
        raise ValueError(f"The linear programme was not solved: {result.message}")
    return result.x + 0.0, -float(result.fun) + 0.0  # adding zero turns -0.0 into 0.0
