"""Who goes back and forth between free riding and cooperating.

In a round, a person *free rides* if their motive is keep and they gave under a third. They
*cooperate* if it is match or give and they gave a third or more. Anything else, such as matching a
group that gives little, is neither. A *reversal* is a move between the two sides that undoes an
earlier one, so someone who quits once has none.

A *Switcher* makes at least two reversals, and spends at least a fifth of the rounds on each side.
"""

import numpy as np

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.messages import pair_posteriors, smooth_chain
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.model import chain_of
from latent_intentions.intentions.motives.model import MotiveModel
from latent_intentions.intentions.motives.rewards import KEEP
from latent_intentions.intentions.motives.style import Style

LEAST_REVERSALS = 2
LEAST_PART = 0.2
LEAST_GIFT = 1 / 3
FREE_RIDING, NEITHER, COOPERATING = -1, 0, 1

_DRAWS = 400
# A style this unlikely for a person cannot move their figures, so no paths are drawn in it.
_NEGLIGIBLE = 1e-4


def side_of(motive: str, shares: Floats) -> Indices:
    """Whether someone with this motive, who gave these shares, was free riding or cooperating."""
    gave = shares >= LEAST_GIFT - 1e-9
    if motive == KEEP:
        return np.where(gave, NEITHER, FREE_RIDING)
    return np.where(gave, COOPERATING, NEITHER)


def count_reversals(sides: Indices) -> Indices:
    """The reversals in each game, whose rounds run along the last axis.

    >>> count_reversals(np.array([[1, 1, -1, -1, -1], [1, -1, 0, 1, -1]])).tolist()
    [0, 2]
    """
    latest, moves = np.zeros((2, *sides.shape[:-1]), dtype=np.int16)
    for side in np.moveaxis(sides, -1, 0):
        moves += side * latest < 0
        latest = np.where(side == NEITHER, latest, side)
    return np.maximum(moves - 1, 0)


def is_switcher(sides: Indices) -> Indices:
    """Whether each game meets the rule."""
    parts = [(sides == side).mean(axis=-1) for side in (FREE_RIDING, COOPERATING)]
    return (count_reversals(sides) >= LEAST_REVERSALS) & (np.minimum(*parts) >= LEAST_PART)


def switcher_figures(
    model: MotiveModel, decisions: Decisions, membership: Floats
) -> tuple[Floats, Floats]:
    """Each person's expected reversals, and probability of being a Switcher.

    Both are averages over paths of motives drawn from the posterior, within each style.
    """
    history = decisions.history
    lengths, shares = np.diff(history.bounds), history.column("share")
    sides = np.column_stack([side_of(motive, shares) for motive in model.motives]).astype(np.int8)
    reversals, switcher = np.zeros((2, len(lengths)))
    for style, chances in zip(model.styles, membership.T, strict=True):
        if not style.reconsiders:
            continue
        steps = _steps_given_the_game(style, decisions)
        for length in np.unique(lengths):
            people = np.flatnonzero((lengths == length) & (chances > _NEGLIGIBLE))
            for some in np.array_split(people, 1 + len(people) * length // 10_000):
                rows = history.bounds[some, None] + np.arange(length)
                drawn = sides[rows, _draw_paths(steps[rows])]
                reversals[some] += chances[some] * count_reversals(drawn).mean(axis=0)
                switcher[some] += chances[some] * is_switcher(drawn).mean(axis=0)
    return reversals, switcher


def _steps_given_the_game(style: Style, decisions: Decisions) -> Floats:
    """P(motive k now | motive j before, and the whole game), as decisions x j x k."""
    chain, firsts = chain_of(style, decisions), decisions.bounds[:-1]
    pairs = pair_posteriors(chain)
    pairs[firsts] = smooth_chain(chain).posterior[firsts, None]
    return pairs / np.maximum(pairs.sum(axis=2, keepdims=True), 1e-300)


def _draw_paths(steps: Floats) -> Indices:
    """Draws x people x rounds, from `steps` (people x rounds x j x k).

    Everybody gets the same uniform numbers, so that people who played alike get the same figures.
    """
    n_people, n_rounds, k, _ = steps.shape
    uniform = np.random.default_rng(0).random((n_rounds, _DRAWS, 1))
    thresholds, people = steps.cumsum(axis=3), np.arange(n_people)
    paths = np.zeros((n_rounds + 1, _DRAWS, n_people), dtype=np.int8)
    for t in range(n_rounds):
        for motive in range(k - 1):
            paths[t + 1] += uniform[t] > thresholds[people, t, paths[t], motive]
    return np.moveaxis(paths[1:], 0, -1)
