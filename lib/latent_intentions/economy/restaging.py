"""Rerun an experiment's design with simulated people in every seat."""

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.economy.engine import Economy, Game, Population
from latent_intentions.panel.history import history_of
from latent_intentions.panel.schema import ensure_panel


def restage(population: Population, panel: pd.DataFrame, copies: int = 1, seed: int = 0) -> Floats:
    """Rerun the panel's games with simulated people in every seat.

    The lengths and whether they were told, the feasible choices and who met whom are kept. No
    contribution is used, so seats take their random draws in the order of the ids. Those whose
    group is not wholly in the panel play beside simulated stand-ins.

    Args:
        population: Where the people come from, such as a fit.
        panel: The experiment whose design is rerun.
        copies: How many times to rerun it, each time with new people.
        seed: Fixes every draw.

    Returns:
        The shares given, as copies x the panel's rows.

    >>> import latent_intentions as li
    >>> from latent_intentions.economy.corpus import planted_population
    >>> restage(planted_population(), li.simulate_panel(8, lengths=[5]), copies=3).shape
    (3, 40)
    """
    panel, rng = ensure_panel(panel).reset_index(drop=True), np.random.default_rng(seed)
    shares = np.empty((copies, len(panel)))
    history = history_of(panel)
    told = history.as_given(np.isfinite(history.rounds_left))
    by_rules = panel.groupby(["n_rounds", "endowment", "choice_step", told])
    for (n_rounds, endowment, step, length_known), rows in by_rules:
        person = pd.factorize(rows["participant"], sort=True)[0]
        seats = _seating(rows, person, n_rounds)
        n_people = copies * seats.shape[1]
        game = Game(n_rounds, endowment=endowment, choice_step=step, length_known=length_known)
        economy = Economy(population.agents(n_people, rng), n_people, game, rng)
        # All copies play in one economy, each in groups of its own.
        offsets = (seats.max() + 1) * np.arange(copies)[:, None]
        played = np.array([economy.step((groups + offsets).ravel()).own for groups in seats])
        played = played.reshape(n_rounds, copies, -1)
        shares[:, rows.index] = played[rows["round"].to_numpy() - 1, :, person].T
    return shares


def _seating(rows: pd.DataFrame, person: Indices, n_rounds: int) -> Indices:
    """The group of each person and stand-in, as rounds x seats. An absentee keeps their seat."""
    group = pd.factorize(rows["group"], sort=True)[0]
    seats = np.full((n_rounds, person.max() + 1), np.nan)
    seats[rows["round"].to_numpy() - 1, person] = group
    seats = pd.DataFrame(seats).ffill().bfill().to_numpy(dtype=np.intp)
    sizes = rows["group_size"].fillna(2).groupby(group).max().clip(lower=2).to_numpy(dtype=int)
    lacking = []
    for groups in seats:
        present = np.bincount(groups, minlength=len(sizes))
        empty_seats = np.where(present > 0, (sizes - present).clip(0), 0)
        lacking.append(np.arange(len(sizes)).repeat(empty_seats))
    # Stand-ins whom a round does not need sit with two spares, in a group of their own.
    standing_in = np.full((n_rounds, max(map(len, lacking)) + 2), len(sizes))
    for places, groups in zip(standing_in, lacking, strict=True):
        places[: len(groups)] = groups
    return np.hstack([seats, standing_in])
