"""Does a record show that the players see different games?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from latent_intentions.games.game import DynamicGame
from latent_intentions.games.identification import NOISE_FLOOR
from latent_intentions.games.inverse import fit_game
from latent_intentions.games.misfit import Misfit
from latent_intentions.games.record import Record


@dataclass(frozen=True)
class LevelComparison:
    """Each level's root mean squared gap on held-out windows, and the test of level 1.

    The errors are pairs: on windows 1, 3, 5 and so on, counting from 0, and then on the others.
    `log_likelihood_ratio` is the log of a ratio whose mean is at most 1 if beliefs are correct.
    `failures` counts the failed solves of the fits; they count against a fit as any misfit does.
    """

    level_one_errors: tuple[float, ...]
    level_two_errors: tuple[float, ...]
    log_likelihood_ratio: float
    mismatch: bool
    failures: int


def compare_levels(
    game: DynamicGame,
    record: Record,
    *,
    false_alarms: float = 0.1,
    starts: int = 2,
    seed: int = 0,
    first_state: ArrayLike | None = None,
) -> LevelComparison:
    """Fit both levels on alternate windows, and test on the rest; then swap the two halves.

    A mismatch is claimed if level 2 foretells the held-out windows far better than level 1 can
    fit them in hindsight. This split likelihood ratio test (Wasserman, Ramdas and Balakrishnan
    2020) errs on at most the share `false_alarms` of records, even where beliefs are not
    identified, given independent normal noise and a search that finds level 1's best fit.

    Args:
        game: From `define_game`.
        record: What was seen, over two windows or more.
        false_alarms: The test's size.
        starts: As for `fit_game`, in each of the four fits.
        seed: Fixes their starts.
        first_state: As for `fit_game`.

    Returns:
        The verdict, its likelihood ratio, and each level's held-out errors.
    """
    if record.n_windows < 2 or not 0 < false_alarms < 1:
        raise ValueError("The test needs 2 windows or more, and `false_alarms` between 0 and 1.")
    halves = [np.arange(first, record.n_windows, 2) for first in (0, 1)]
    options: dict[str, Any] = {"starts": starts, "seed": seed, "first_state": first_state}
    ones = [fit_game(game, record, 1, windows=half, **options) for half in halves]
    twos = [
        fit_game(game, record, 2, windows=half, guess=one.beliefs, **options)
        for half, one in zip(halves, ones, strict=True)
    ]
    log_ratios, errors = [], []
    for trained, tested in ((0, 1), (1, 0)):
        misfit = Misfit(game, record, halves[tested])
        one = misfit(ones[trained].beliefs, ones[trained].first_state).loss
        two = misfit(twos[trained].beliefs, twos[trained].first_state).loss
        hindsight = min(float(one), ones[tested].loss)
        log_ratios.append(
            _log_likelihood(two, len(misfit), twos[trained].noise)
            - _log_likelihood(hindsight, len(misfit), np.sqrt(2 * hindsight / len(misfit)))
        )
        errors.append(np.sqrt(2 * np.array([one, two]) / len(misfit)).tolist())
    log_mean_ratio = float(logsumexp(log_ratios, b=0.5))
    one_errors, two_errors = zip(*errors, strict=True)
    return LevelComparison(
        level_one_errors=one_errors,
        level_two_errors=two_errors,
        log_likelihood_ratio=log_mean_ratio,
        mismatch=bool(log_mean_ratio >= -np.log(false_alarms)),
        failures=sum(fit.failures for fit in ones + twos),
    )


def _log_likelihood(loss: ArrayLike, count: int, noise: float) -> float:
    noise = max(noise, NOISE_FLOOR)
    return float(-count * np.log(noise) - np.asarray(loss) / noise**2)
