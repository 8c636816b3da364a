"""A panel as one row a person, and the series that DTW compares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from latent_intentions.clustering.dtw import Window, dtw_matrix
from latent_intentions.panel.history import history_of

MAX_ROUNDS = 500
# The most people whose whole distance matrix is computed by default: 72 MB.
LANDMARKS = 3000
_SAME = 1e-9


@dataclass(frozen=True, eq=False)
class Trajectories:
    """Shares as people x rounds. NaN marks a missed round, or one after the person's game ended.

    `people` is indexed by participant, and has `study`, `unit`, `n_rounds` and `group_size`, and
    the first `group` that each played in.
    """

    own: np.ndarray
    others: np.ndarray
    people: pd.DataFrame

    def __len__(self) -> int:
        return len(self.own)

    def take(self, rows: np.ndarray) -> "Trajectories":
        return Trajectories(self.own[rows], self.others[rows], self.people.iloc[rows])

    def sample(self, size: int, rng: np.random.Generator) -> "Trajectories":
        """At most `size` people, drawn without replacement."""
        if len(self) <= size:
            return self
        return self.take(np.sort(rng.choice(len(self), size, replace=False)))

    @property
    def n_rounds(self) -> np.ndarray:
        return self.people["n_rounds"].to_numpy()

    @property
    def time(self) -> np.ndarray:
        """How far each person's game has gone in each round, from 0 to 1."""
        return np.arange(self.own.shape[1]) / np.maximum(self.n_rounds - 1, 1)[:, None]

    @property
    def responses(self) -> np.ndarray:
        """Which rounds, from the second, have a decision and the others' mean just before it."""
        return ~np.isnan(self.own[:, 1:] + self.others[:, :-1])

    @property
    def has_series(self) -> np.ndarray:
        return self.responses.sum(axis=1) > 0


@dataclass(frozen=True)
class Metric:
    """How two people's play is compared.

    A person is a series of (own share, the others' mean share in the previous round). Round 1 has
    no previous round and is left out, as is any round that follows a missed one.

    Args:
        window: The limit on warping, as in `dtw_matrix`.
        normalize: Whether to correct for the length of the game, as in `dtw_matrix`.
        others_weight: Scales the second channel. At 1, clusters describe groups as much as people.
    """

    window: Window = 0.25
    normalize: bool = True
    others_weight: float = 1 / 3

    def series(self, play: Trajectories) -> list[np.ndarray]:
        steps = np.stack([play.own[:, 1:], self.others_weight * play.others[:, :-1]], axis=2)
        return observed_steps(steps)

    def distances(self, play: Trajectories, others: Trajectories | None = None) -> np.ndarray:
        targets = None if others is None else self.series(others)
        return dtw_matrix(self.series(play), targets, window=self.window, normalize=self.normalize)


DEFAULT_METRIC = Metric()
AUTHORS_METRIC = Metric(window=None, normalize=False, others_weight=1.0)


def trajectories(panel: pd.DataFrame) -> Trajectories:
    """Reshape a panel, with people in the order that `history_of` gives them."""
    history = history_of(panel)
    rounds = history.panel["round"].to_numpy()
    last_round = int(rounds.max())
    if last_round > MAX_ROUNDS:
        raise ValueError(
            f"The panel has a round {last_round:,}, and clustering takes games of up to "
            f"{MAX_ROUNDS} rounds. Number each game's rounds from 1."
        )
    own, others = np.full((2, len(history.participants), last_round), np.nan)
    own[history.person, rounds - 1] = history.column("share")
    others[history.person, rounds - 1] = history.column("others_share")
    facts = history.panel[["study", "unit", "group", "n_rounds", "group_size"]]
    people = facts.iloc[history.bounds[:-1]].set_axis(history.participants)
    return Trajectories(own, others, people)


def comparable(play: Trajectories) -> Trajectories:
    """The people who have a series: a decision that follows a round with others in it."""
    if play.has_series.any():
        return play.take(play.has_series)
    if np.isnan(play.others).all():
        raise ValueError("Nobody shares a group with anyone. Check the `group` column.")
    raise ValueError(
        "Nobody has decisions in two rounds in a row, as in one-round games, so there are no "
        "trajectories to compare. Give repeated games, with rounds numbered 1, 2, 3 and so on."
    )


def comparable_sample(panel: pd.DataFrame, size: int = LANDMARKS, seed: int = 0) -> Trajectories:
    """The people of a panel who have a series, or a random `size` of them if there are more."""
    return comparable(trajectories(panel)).sample(size, np.random.default_rng(seed))


def count_distinct(distances: np.ndarray) -> int:
    """How many people are at some distance from everyone before them."""
    return int(np.sum(np.argmax(distances < _SAME, axis=1) == np.arange(len(distances))))


def observed_steps(steps: np.ndarray) -> list[np.ndarray]:
    """Split people x rounds x channels into series, without the rounds that lack a value."""
    seen = ~np.isnan(steps).any(axis=2)
    values, ends = steps[seen], np.cumsum(seen.sum(axis=1)).tolist()
    return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def on_common_clock(shares: np.ndarray, n_rounds: np.ndarray, points: int) -> np.ndarray:
    """Read each person's shares at evenly spaced points of their own game, by the nearest round."""
    rounds = np.rint(np.linspace(0, 1, points) * (n_rounds[:, None] - 1)).astype(int)
    padded = np.column_stack([shares, np.full(len(shares), np.nan)])
    return np.take_along_axis(padded, np.minimum(rounds, shares.shape[1]), axis=1)
