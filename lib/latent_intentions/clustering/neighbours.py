"""Type probabilities from the types of the most similar people."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latent_intentions.clustering.dtw import dtw_matrix
from latent_intentions.clustering.trajectories import Metric, Trajectories, observed_steps

CHUNK = 2000
_NEIGHBOURS = 15
_TIE = 1e-9
# Histories are compared with this many people at most, evenly spaced among the voters.
_HISTORY_VOTERS = 800


@dataclass(frozen=True, eq=False)
class Voters:
    """People of known type. None votes on a person who has both their id and their play."""

    play: Trajectories
    labels: np.ndarray
    k: int

    @property
    def shares(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.k) / len(self.labels)

    def vote(self, distances: np.ndarray, participants: pd.Index) -> np.ndarray:
        """People x types. The 15 nearest vote, with any who tie; one more vote is spread by share.

        `distances` is overwritten.
        """
        namesake = self.play.people.index.get_indexer(participants)
        rows = np.flatnonzero(namesake >= 0)
        selves = rows[distances[rows, namesake[rows]] <= _TIE]
        distances[selves, namesake[selves]] = np.inf
        # In a small sample, 15 neighbours would reach beyond the person's own type.
        count = int(np.clip(np.bincount(self.labels).min() - 1, 1, _NEIGHBOURS))
        radius = np.partition(distances, count - 1, axis=1)[:, [count - 1]]
        near = (distances <= radius + _TIE).astype(np.float32)
        votes = near @ np.eye(self.k, dtype=np.float32)[self.labels] + self.shares
        return votes / votes.sum(axis=1, keepdims=True)

    def vote_so_far(self, play: Trajectories, rounds: np.ndarray, metric: Metric) -> np.ndarray:
        """People x types, from the first `rounds` of each person, of whatever game length.

        A history is compared with the same part of each voter's game, on all that was known by
        then: the person's share and the others' mean in every round so far.
        """
        step = math.ceil(len(self.labels) / _HISTORY_VOTERS)
        kept = np.argsort(self.labels, kind="stable")[::step]
        voters = Voters(self.play.take(kept), self.labels[kept], self.k)
        probabilities = np.tile(self.shares, (len(play), 1))
        parts = rounds / play.n_rounds
        so_far = np.arange(play.own.shape[1]) < rounds[:, None]
        known = (so_far & ~np.isnan(play.own)).any(axis=1)
        alone = ~(so_far & ~np.isnan(play.others)).any(axis=1)
        cases = pd.DataFrame({"part": parts, "alone": alone})[known]
        for (part, own_only), case in cases.groupby(["part", "alone"]):
            weight = 0.0 if own_only else metric.others_weight
            theirs = _series_so_far(voters.play, np.rint(part * voters.play.n_rounds), weight)
            for rows in np.array_split(case.index.to_numpy(), 1 + len(case) // CHUNK):
                people = play.take(rows)
                ours = _series_so_far(people, rounds[rows], weight)
                distances = dtw_matrix(ours, theirs, window=metric.window, normalize=True)
                probabilities[rows] = voters.vote(distances, people.people.index)
        return probabilities


def _series_so_far(play: Trajectories, rounds: np.ndarray, weight: float) -> list[np.ndarray]:
    """Each person's first `rounds`, or as many as reach their first complete one."""
    others = np.zeros_like(play.others) if weight == 0 else weight * play.others
    steps = np.stack([play.own, others], axis=2)
    first_complete = np.argmax(~np.isnan(play.own + others), axis=1)
    steps[np.arange(steps.shape[1]) >= np.maximum(rounds, first_complete + 1)[:, None]] = np.nan
    return observed_steps(steps)
