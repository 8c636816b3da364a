"""Rerun an experiment's design with simulated people in every seat."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from latent_intentions.baselines.classo import fit_classo
from latent_intentions.baselines.mixture import fit_mixture
from latent_intentions.baselines.naive import fit_last_choice
from latent_intentions.core.parallel import map_tasks
from latent_intentions.economy.engine import Economy, Game, Population
from latent_intentions.evaluation.entrants import CLASSO, HIQL, LAST_CHOICE, MIXTURE
from latent_intentions.intentions.fit import fit_intentions
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.stats.folds import unit_folds

Fitter = Callable[[pd.DataFrame], Population]

_RULES = ["n_rounds", "endowment", "choice_step"]
_STARTS = 2


def quick_fitters(n_intentions: int, k: int, c: float, seed: int = 0) -> dict[str, Fitter]:
    """The book's models that can play, with their sizes given and few starts, for refitting."""
    return {
        HIQL: partial(fit_intentions, n_intentions=n_intentions, n_starts=_STARTS, seed=seed),
        CLASSO: partial(fit_classo, k=k, c=c, seed=seed),
        MIXTURE: partial(fit_mixture, n_starts=_STARTS, seed=seed),
        LAST_CHOICE: fit_last_choice,
    }


def restage(
    population: Population, panel: pd.DataFrame, copies: int = 1, seed: int = 0
) -> np.ndarray:
    """Rerun the panel's games with simulated people in every seat: shares, as copies x rows.

    The lengths, the feasible choices and who met whom are kept, and no contribution is read. Those
    whose group is not wholly in the panel play beside simulated stand-ins.

    >>> import latent_intentions as li
    >>> from latent_intentions.economy.casts import Committed
    >>> restage(Committed(0.5), li.simulate_panel(8, lengths=[5]), copies=3).shape
    (3, 40)
    """
    panel, rng = ensure_panel(panel).reset_index(drop=True), np.random.default_rng(seed)
    shares = np.empty((copies, len(panel)))
    for (n_rounds, endowment, step), rows in panel.groupby(_RULES):
        person = pd.factorize(rows["participant"], sort=True)[0]
        seats = _seating(rows, person, n_rounds)
        n_people = copies * seats.shape[1]
        game = Game(n_rounds, endowment=endowment, choice_step=step)
        economy = Economy(population.agents(n_people, rng), n_people, game, rng)
        offsets = (seats.max() + 1) * np.arange(copies)[:, None]
        played = np.array([economy.step((groups + offsets).ravel()).own for groups in seats])
        played = played.reshape(n_rounds, copies, -1)
        shares[:, rows.index] = played[rows["round"].to_numpy() - 1, :, person].T
    return shares


def restage_held_out(
    fitters: Mapping[str, Fitter],
    panel: pd.DataFrame,
    *,
    n_folds: int = 3,
    copies: int = 20,
    seed: int = 0,
) -> dict[str, np.ndarray]:
    """`restage` each unit under every model, as fitted to the folds that do not hold it."""
    panel = ensure_panel(panel)
    folds = unit_folds(panel, n_folds, seed)
    tasks = [(name, fold) for name in fitters for fold in range(n_folds)]
    work = partial(_restage_fold, fitters, panel, folds, copies, seed)
    shares = {name: np.empty((copies, len(panel))) for name in fitters}
    for (name, fold), played in zip(tasks, map_tasks(work, tasks, label="folds"), strict=True):
        shares[name][:, folds == fold] = played
    return shares


def held_out_play(
    panel: pd.DataFrame, n_intentions: int, k: int, c: float, *, copies: int = 20, seed: int = 0
) -> dict[str, np.ndarray]:
    """`restage_held_out` for the `quick_fitters`."""
    fitters = quick_fitters(n_intentions, k, c, seed)
    return restage_held_out(fitters, panel, copies=copies, seed=seed)


def _restage_fold(
    fitters: Mapping[str, Fitter],
    panel: pd.DataFrame,
    folds: np.ndarray,
    copies: int,
    seed: int,
    task: tuple[str, int],
) -> np.ndarray:
    name, fold = task
    return restage(fitters[name](panel[folds != fold]), panel[folds == fold], copies, seed + fold)


def _seating(rows: pd.DataFrame, person: np.ndarray, n_rounds: int) -> np.ndarray:
    """The group of each person and stand-in, as rounds x seats. An absentee keeps their seat."""
    group = pd.factorize(rows["group"], sort=True)[0]
    seats = np.full((n_rounds, person.max() + 1), np.nan)
    seats[rows["round"].to_numpy() - 1, person] = group
    seats = pd.DataFrame(seats).ffill().bfill().to_numpy(dtype=np.intp)
    sizes = rows["group_size"].fillna(2).groupby(group).max().clip(lower=2).to_numpy(dtype=int)
    lacking = []
    for groups in seats:
        present = np.bincount(groups, minlength=len(sizes))
        lacking.append(np.arange(len(sizes)).repeat((sizes - present).clip(0) * (present > 0)))
    # Stand-ins whom a round does not need sit with two spares, in a group of their own.
    standing_in = np.full((n_rounds, max(map(len, lacking)) + 2), len(sizes))
    for places, groups in zip(standing_in, lacking, strict=True):
        places[: len(groups)] = groups
    return np.hstack([seats, standing_in])
