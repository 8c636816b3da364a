"""Estimate each person's ability, beta, from their moves alone.

Everybody chooses a legal jump with probability proportional to exp(beta * Q), for one shared Q.
Doubling each beta and halving Q changes nothing, so the moves give only ratios of betas. The
scale comes from the stated mean of log beta.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from latent_intentions.core.arrays import Floats
from latent_intentions.core.progress import with_progress
from latent_intentions.peg.board import ActionValues, Board
from latent_intentions.peg.moves import PlayedMoves, replay
from latent_intentions.peg.participants import play_again
from latent_intentions.peg.posterior import Choices, log_likelihood, newton, posterior_moments
from latent_intentions.peg.settings import EstimatorSettings

if TYPE_CHECKING:
    from latent_intentions.peg.behaviour import SharedValues

# How far the fit is expected to stretch or squeeze log beta, before any replicate is seen.
_USUAL_STRETCH = 0.2
_LARGEST_MEAN = 10
# On a larger board the network cannot express all of Q, and no interval allows for that error.
_MOST_HOLES_FOR_INTERVALS = 16


@dataclass(frozen=True)
class Abilities:
    """`beta` and the ends of its 95% interval, `low` and `high`, as Series by participant.

    `log_error` is the standard error of log beta beside other people's. The intervals add
    `scale_error`, which everybody shares. `values` is the Q that goes with `beta`, as a function
    of positions. `log_likelihoods` has the mean for a move after each round; every round is run.

    On the English board `low`, `high`, `log_error` and `reliability` are NaN. The fit squeezes the
    ablest people together there, by an amount that it cannot measure, so use only their order.
    """

    beta: pd.Series
    low: pd.Series
    high: pd.Series
    log_error: pd.Series
    scale_error: float
    sd_log_beta: float
    values: ActionValues
    log_likelihoods: tuple[float, ...] = ()
    settings: EstimatorSettings | None = None
    seed: int | None = None

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([self.beta, self.low, self.high], axis=1)

    @property
    def reliability(self) -> float:
        """The share of the variance in log beta that the moves reveal, by the model's account."""
        return float(np.maximum(0, 1 - (self.log_error**2).mean() / self.sd_log_beta**2))


@dataclass(frozen=True)
class _Fit:
    z: Floats  # log beta
    error: Floats
    sd: float
    values: "SharedValues"
    log_likelihoods: tuple[float, ...]


def estimate_abilities(
    moves: pd.DataFrame,
    board: str | Board,
    *,
    mean_log_beta: float = 0.0,
    seed: int = 0,
    device: str = "cpu",
    **settings: Any,
) -> Abilities:
    """Estimate a beta for each participant, and the Q that they share.

    Each person takes a legal jump with probability proportional to exp(beta * Q), as in LaMar
    (2018), "Markov decision process measurement model". Q is a network, fitted by turns with the
    betas.

    Args:
        moves: The log, with the columns `participant, game, step, source, target`. Holes are
            numbered row by row from 0, and a game's first target is the hole that starts empty.
        board: "4x4" or "english". On the English board only the order of the betas can be trusted,
            and they have no intervals.
        mean_log_beta: Sets the unit of beta, since moves give only ratios.
        seed: Seeds the network and its batches.
        device: Where torch trains it.
        **settings: Fields of `EstimatorSettings`.

    Returns:
        Each participant's `beta`, with its interval, and the fitted Q.

    >>> from latent_intentions.peg.participants import simulate_moves
    >>> from latent_intentions.peg.solver import optimal_values
    >>> moves = simulate_moves(optimal_values(), "4x4", pd.Series({"p1": 0.001, "p2": 1.0}), 100)
    >>> estimate_abilities(moves, "4x4", rounds=10).beta.idxmax()
    'p2'
    """
    options = EstimatorSettings(**settings)
    if not abs(mean_log_beta) <= _LARGEST_MEAN:
        raise ValueError(f"`mean_log_beta` must lie within ±{_LARGEST_MEAN}, not {mean_log_beta}.")
    played = replay(moves, board)
    fit = _run_em(played, mean_log_beta, options, seed, device)
    z, error, sd = fit.z, fit.error, fit.sd
    if options.calibrate:
        stretch, noise = _calibrate(played, fit, mean_log_beta, options, seed, device)
        z = z.mean() + (z - z.mean()) / stretch
        error, sd = np.hypot(error, noise) / stretch, sd / stretch
    if played.board.n_holes > _MOST_HOLES_FOR_INTERVALS and not options.force_intervals:
        error = np.full_like(error, np.nan)
    # A sample's mean is not quite the population's, and recentring hands everybody the difference.
    scale_error = sd / np.sqrt(len(z)) if options.recentre else 0.0
    margin = stdtrit(len(z), 0.975) * np.hypot(error, scale_error)
    series = _series(played, z, error, margin)
    return Abilities(*series, scale_error, sd, fit.values, fit.log_likelihoods, options, seed)


def abilities_given(
    values: ActionValues,
    moves: pd.DataFrame,
    board: str | Board,
    *,
    mean_log_beta: float = 0.0,
    sd_log_beta: float = 1.0,
) -> Abilities:
    """The oracle: each person's beta when Q and the distribution of log beta are known.

    Args:
        values: Q, as a function from positions to a table of positions x jumps.
        moves: The log, as for `estimate_abilities`.
        board: "4x4" or "english".
        mean_log_beta: The mean of the normal prior on log beta.
        sd_log_beta: Its standard deviation.

    Returns:
        Each participant's `beta` at the posterior mean of its log, with its interval.
    """
    played = replay(moves, board)
    z, error = _oracle_posterior(values, played, mean_log_beta, sd_log_beta)
    return Abilities(*_series(played, z, error, ndtri(0.975) * error), 0.0, sd_log_beta, values)


def _run_em(
    played: PlayedMoves, mean: float, settings: EstimatorSettings, seed: int, device: str
) -> _Fit:
    from latent_intentions.peg.behaviour import Fitter  # loads torch

    choices, fitter = Choices.among(played), Fitter(played, settings, seed, device)
    values, history = fitter.values, []
    z, sd = np.full(choices.n_people, mean), settings.sd_log_beta or 1.0
    if settings.recentre:
        values.gain = float(np.exp(-mean))  # so that the stated mean changes only the unit
    for number in with_progress(range(1, settings.rounds + 1), "rounds"):
        fitter.improve(np.exp(z))
        q = choices.legal_values(values(choices.positions))
        if number < settings.rounds:
            z, error, log_lik = newton(choices, q, z, mean, sd, steps=1)
        else:
            z, error = posterior_moments(choices, q, z, mean, sd)
            log_lik, _, _ = log_likelihood(choices, q, z)
        if not np.isfinite(log_lik).all():
            raise ValueError("The fit diverged. Lower `learning_rate`, or the penalties' weights.")
        history.append(float(log_lik.sum() / len(played.action)))
        if settings.recentre:
            values.gain *= float(np.exp(z.mean() - mean))
            z = z - z.mean() + mean
        if settings.sd_log_beta is None:
            # One imagined person, a unit from the mean, keeps a few people from looking alike.
            sd = float(np.sqrt((np.sum((z - mean) ** 2 + error**2) + 1) / (len(z) + 1)))
    return _Fit(z, error, sd, values, tuple(history))


def _calibrate(
    played: PlayedMoves,
    fit: _Fit,
    mean: float,
    settings: EstimatorSettings,
    seed: int,
    device: str,
) -> tuple[float, float]:
    """What not knowing Q does to log beta: the factor on its spread, and the noise that it adds.

    Only weak players make the worst jumps, so the fit can partly trade how bad those jumps are
    against how weak the players are. A parametric bootstrap measures by how much.
    """
    replicate = play_again(played, fit.values, np.exp(fit.z), np.random.default_rng([seed, 3]))
    known, _ = _oracle_posterior(fit.values, replicate, mean, fit.sd)
    miss = _run_em(replicate, mean, settings, seed, device).z - known
    known, miss = known - known.mean(), miss - miss.mean()
    # A ridge regression, so that a few people do not give a wild slope.
    slope = known @ miss / (known @ known + miss.var() / _USUAL_STRETCH**2 + 1e-12)
    return float(np.clip(1 + slope, 0.5, 2)), float(np.std(miss - slope * known))


def _oracle_posterior(
    values: ActionValues, played: PlayedMoves, mean: float, sd: float
) -> tuple[Floats, Floats]:
    choices = Choices.among(played)
    q = choices.legal_values(values(choices.positions))
    return posterior_moments(choices, q, np.full(choices.n_people, mean), mean, sd)


def _series(
    played: PlayedMoves, z: Floats, error: Floats, margin: Floats
) -> tuple[pd.Series, pd.Series, pd.Series, pd.Series]:
    by_id = pd.factorize(played.participants, sort=True)[0].argsort()
    people, z, error, margin = (each[by_id] for each in (played.participants, z, error, margin))
    return (
        pd.Series(np.exp(z), people, name="beta"),
        pd.Series(np.exp(z - margin), people, name="low"),
        pd.Series(np.exp(z + margin), people, name="high"),
        pd.Series(error, people, name="log_error"),
    )
