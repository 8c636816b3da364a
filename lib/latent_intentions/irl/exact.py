"""Exact value iteration for cooperative games, by the plain update or by Malik et al.'s (2018).

A plan's value is a vector with an entry for each theta. Both updates build the undominated vectors
of one round from those of the next. They differ only in how the human's action is chosen.
"""

from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from typing import Literal

import numpy as np

from latent_intentions.core.arrays import Floats
from latent_intentions.core.mdp import check_noise, tremble
from latent_intentions.irl.frontier import Frontier, Pruner
from latent_intentions.irl.game import CooperativeGame, GameTooLargeError, Plan

_MOST_BACKUPS = 500_000


@dataclass(frozen=True)
class GameSolution:
    """The optimal `value`, and the robot's `plan` that attains it."""

    value: float
    plan: Plan


def solve_cirl(
    game: CooperativeGame, *, update: Literal["malik", "plain"] = "malik", noise: float = 0.0
) -> GameSolution:
    """The best pair of policies, by the value iteration of Malik et al. (2018).

    Args:
        game: The game. One that would take too long raises `GameTooLargeError`.
        update: "malik" maximises over the human's action. "plain" tries every rule that gives her
            an action for each theta, and finds the same value far more slowly.
        noise: The probability that the human acts at random.

    Returns:
        The optimal `value` and the robot's `plan`. The human's policy is her best response to it.

    >>> guess = np.eye(2)[None, None].repeat(2, axis=1)  # the robot must name theta
    >>> solve_cirl(CooperativeGame(np.ones((1, 2, 2, 1)), guess, [0.5, 0.5], rounds=2)).value
    1.5
    """
    updates = {"malik": _malik_update, "plain": _plain_update}
    if update not in updates:
        raise ValueError(f'update must be "malik" or "plain", not {update!r}.')
    check_noise(noise)
    layers, pruner = _reachable(game, game.n_rules if update == "plain" else 1), Pruner()
    later: dict[int, Frontier] = {}
    for step in reversed(range(game.rounds)):
        now = {}
        for state in layers[step]:
            rewards = game.stage_rewards(step, state)
            by_action = []
            for action in range(game.n_robot):
                options = _human_options(game, state, action, rewards[:, action], later, pruner)
                vectors, choices = updates[update](options, noise, pruner)
                by_action.append(Frontier(vectors, [(action, replies) for replies in choices]))
            vectors, choices = pruner.union(by_action)
            now[state] = Frontier(vectors, [(Plan(a, dict(replies)),) for a, replies in choices])
        later = now
    vectors, choices = later[game.start]
    best = int((vectors @ game.prior).argmax())
    return GameSolution(float(vectors[best] @ game.prior), choices[best][0])


def _reachable(game: CooperativeGame, n_rules: int) -> list[list[int]]:
    """The states of each round, unless there would be too many backups to make in them."""
    leads_to = game.transitions.sum(axis=(1, 2)) > 0
    layers, backups = [[game.start]], 0
    while True:
        backups += len(layers[-1]) * game.n_robot * game.n_human * n_rules
        if backups > _MOST_BACKUPS:
            cure = 'update="malik"' if n_rules > 1 else "fewer rounds, states or actions"
            raise GameTooLargeError(
                f"This game is too large for the exact solver: it needs over {_MOST_BACKUPS:,} "
                f"backups. Use {cure}."
            )
        if len(layers) == game.rounds:
            return layers
        layers.append(np.flatnonzero(leads_to[layers[-1]].any(axis=0)).tolist())


def _human_options(
    game: CooperativeGame,
    state: int,
    action: int,
    rewards: Floats,
    later: dict[int, Frontier],
    pruner: Pruner,
) -> list[Frontier]:
    """For each human action, its values Q[theta] under each way in which the robot may go on.

    A way of going on is a tuple of replies, each the pair of an observation and a plan.
    """
    options = [Frontier(row, [()]) for row in rewards[:, None]]
    if not later:
        return options
    for human_action, reached in game.observations(state, action):
        vectors, plans = later[reached]
        weight = game.discount * game.transitions[state, human_action, action, reached]
        replies = [((human_action, reached), plan) for (plan,) in plans]
        future = Frontier(weight * vectors, [(reply,) for reply in replies])
        options[human_action] = pruner.cross(options[human_action], future, np.add)
    return options


def _plain_update(options: list[Frontier], noise: float, pruner: Pruner) -> Frontier:
    """Try every rule that a coordinator could give the human."""
    n_thetas, by_rule = options[0].vectors.shape[1], []
    for rule in product(tremble(np.eye(len(options)), noise), repeat=n_thetas):
        weighted = (
            Frontier(option.vectors * chances, option.choices)
            for option, chances in zip(options, np.array(rule).T, strict=True)
        )
        by_rule.append(reduce(partial(pruner.cross, join=np.add), weighted))
    return pruner.union(by_rule)


def _malik_update(options: list[Frontier], noise: float, pruner: Pruner) -> Frontier:
    """Let the human, who knows theta, take the action that is best under it."""
    if noise == 0:
        return reduce(partial(pruner.cross, join=np.maximum), options)
    # A noisy human's value rises with both the maximum and the sum of her action values, so
    # the two are carried side by side and pruned together.
    is_maximum = np.repeat([True, False], options[0].vectors.shape[1])

    def join(first: Floats, second: Floats) -> Floats:
        return np.where(is_maximum, np.maximum(first, second), first + second)

    doubled = (Frontier(np.tile(q, 2), choices) for q, choices in options)
    vectors, choices = reduce(partial(pruner.cross, join=join), doubled)
    best, total = np.hsplit(vectors, 2)
    return Frontier((1 - noise) * best + noise * total / len(options), choices)
