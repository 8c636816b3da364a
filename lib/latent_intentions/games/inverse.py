"""Infer goals, and beliefs about the others' goals, from a record of play."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from latent_intentions.core.arrays import Floats
from latent_intentions.games.equilibrium import checked
from latent_intentions.games.game import DynamicGame
from latent_intentions.games.identification import identify
from latent_intentions.games.misfit import Misfit
from latent_intentions.games.record import Record
from latent_intentions.games.search import Search

_CANDIDATES_PER_START = 4
_ROUGH = {"max_nfev": 12, "ftol": 1e-3, "xtol": 1e-4}
_FINE = {"max_nfev": 60, "ftol": 1e-6, "xtol": 1e-9}


@dataclass(frozen=True, eq=False)
class GameFit:
    """Row i of `beliefs` is the game as player i sees it; at level 1 the rows are equal.

    `table` has a row an unknown: `estimate`, `standard_error` and whether it is `identified`.
    `singular_values` are the Jacobian's, with each unknown scaled by its range. `end_losses` holds
    the loss where each descent ended, and `failures` counts the failed solves at the estimate.
    """

    level: int
    beliefs: Floats
    first_state: Floats
    loss: float
    noise: float
    table: pd.DataFrame = field(repr=False)
    singular_values: Floats
    end_losses: Floats
    failures: int
    converged: bool
    seed: int

    @property
    def unidentified(self) -> list[str]:
        """The unknowns that the record does not pin down."""
        return list(self.table.index[~self.table["identified"]])


def fit_game(
    game: DynamicGame,
    record: Record,
    level: int = 2,
    *,
    starts: int = 8,
    seed: int = 0,
    windows: ArrayLike | None = None,
    guess: ArrayLike | None = None,
    first_state: ArrayLike | None = None,
) -> GameFit:
    """Fit by bounded Gauss-Newton descents from the most promising of many scattered starts.

    This is the inverse game of Khan, Li and Fridovich-Keil (2025).

    Args:
        game: From `define_game`. Its parameters are the unknowns, within their ranges.
        record: What was seen.
        level: At 1 all players see the same game; at 2 each sees their own.
        starts: The number of descents from scattered points.
        seed: Fixes those points.
        windows: The windows to fit, counting from 0; by default, all.
        guess: A table of beliefs (players x parameters) to add to the starts.
        first_state: A guess for what the record's first row lacks; by default, zero.

    Returns:
        The best fit found, with its `beliefs` as players x parameters.
    """
    if level not in (1, 2) or starts < 1 or not game.parameters:
        raise ValueError("A fit needs `level` 1 or 2, a start or more, and a game with parameters.")
    search = Search(Misfit(game, record, windows), level, first_state)
    ends = _rough_descents(search, starts, seed, guess)
    final = search.descend(min(ends, key=lambda end: end.cost).x, _FINE)
    best, n_free = final.x, search.n_free

    residuals = search.residuals(best, gradients=True)
    noise = float(np.sqrt(2 * residuals.loss / max(len(residuals.values) - len(best), 1)))
    end_losses, neighbours = [end.cost for end in ends], search.neighbours(best)
    offsets = np.vstack([[end.x for end in ends], neighbours]) - best
    extra_losses = np.r_[end_losses, search.residuals(neighbours).loss] - residuals.loss
    errors, identified, singular_values = identify(
        residuals.jacobian, search.span, noise, offsets[:, :n_free], extra_losses
    )
    table = pd.DataFrame(
        {"estimate": best[:n_free], "standard_error": errors, "identified": identified},
        index=pd.Index(_names(game, level), name="unknown"),
    )
    return GameFit(
        level=level,
        beliefs=best[search.slots],
        first_state=search.first_state(best),
        loss=float(residuals.loss),
        noise=noise,
        table=table,
        singular_values=singular_values,
        end_losses=np.sort(end_losses),
        failures=int(residuals.failures),
        converged=bool(final.success),
        seed=seed,
    )


def _rough_descents(
    search: Search, starts: int, seed: int, guess: ArrayLike | None
) -> list[OptimizeResult]:
    candidates = search.latin_hypercube(starts * _CANDIDATES_PER_START, seed)
    if not search.misfit.record.starts_known:
        # Starts ranked from a badly guessed first state would be ranked by that error.
        trial = search.best_of(candidates, search.residuals(candidates).values, 1)[0]
        candidates[:, search.n_free :] = search.descend(trial, _ROUGH).x[search.n_free :]
    points = [*search.best_of(candidates, search.residuals(candidates).values, starts)]
    if guess is not None:
        points.append(search.point_of(checked(guess, search.slots.shape, "guess")))
    ends = [search.descend(point, _ROUGH) for point in points]

    # One more starts from each player's best beliefs, which different descents may have found.
    reached, residuals = np.array([end.x for end in ends]), np.array([end.fun for end in ends])
    ends.append(search.descend(search.best_of(reached, residuals, 1)[0], _ROUGH))
    if starts > 2:
        minima = search.valley_minima(min(ends, key=lambda end: end.cost), starts - 2)
        ends += [search.descend(point, _ROUGH) for point in minima]
    return ends


def _names(game: DynamicGame, level: int) -> list[str]:
    if level == 1:
        return [parameter.name for parameter in game.parameters]
    return [
        name if owner == player else f"{name}, as player {player + 1} sees it"
        for player in range(game.n_players)
        for name, owner, *_ in game.parameters
    ]
