"""The null of no types: one rule of play for everybody, fitted to resemble the data.

The expected share is linear in the person's last share, the others' last mean and the time; the
share itself is a Beta draw around it.
"""

from dataclasses import dataclass, replace

import numpy as np

from latent_intentions.clustering.trajectories import Trajectories

_EDGE = 0.005
# With more inertia than this, a person's first round would itself be a lasting type.
_MOST_INERTIA = 0.8


@dataclass(frozen=True, eq=False)
class CommonRule:
    """The rule that everybody follows.

    A dispersion is the variance as a share of the most that the mean allows: 1 is all or nothing.
    `generosity` is the standard deviation of people's own shift in their long-run share: at
    0 they are all alike, and above it they lie along a continuum.
    """

    first_mean: float
    first_dispersion: float
    intercept: float
    inertia: float
    reciprocity: float
    trend: float
    dispersion: float
    generosity: float

    def replay(self, play: Trajectories, rng: np.random.Generator) -> Trajectories:
        """Put this rule in each person's seat: the same rounds, and the same others to face."""
        others = np.where(np.isnan(play.others), np.nanmean(play.others), play.others)
        shift, time = self.generosity * rng.standard_normal(len(play)), play.time
        own = np.empty_like(others)
        own[:, 0] = self.begin(shift, rng)
        for t in range(1, own.shape[1]):
            own[:, t] = self.respond(own[:, t - 1], others[:, t - 1], time[:, t], shift, rng)
        return replace(play, own=np.where(np.isnan(play.own), np.nan, own))

    def begin(self, shift: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each person's share in round 1, given their own `shift`."""
        return _draw_shares(self.first_mean + shift, self.first_dispersion, rng)

    def respond(
        self,
        own: np.ndarray,
        others: np.ndarray,
        time: np.ndarray,
        shift: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Each person's next share, given their `own` and the `others` in the round before."""
        mean = self.intercept + self.inertia * own + self.reciprocity * others + self.trend * time
        return _draw_shares(mean + (1 - self.inertia) * shift, self.dispersion, rng)


def fit_common_rule(play: Trajectories) -> CommonRule:
    """The one rule that everybody would follow if nobody differed.

    Its slopes come from changes within each person. Pooled slopes would mistake lasting
    differences between people for inertia, and rebuild the very types that are in question.
    """
    share = play.own[:, 1:]
    regressors = np.stack([play.own[:, :-1], play.others[:, :-1], play.time[:, 1:]], axis=2)
    seen = play.responses
    slopes = _within_slopes(share, regressors, seen)
    # Short games bias inertia downward. Halving them doubles the bias, which reveals its size.
    early = np.cumsum(seen, axis=1) <= seen.sum(axis=1, keepdims=True) / 2
    halves = [_within_slopes(share, regressors, seen & half)[0] for half in (early, ~early)]
    inertia = float(np.clip(2 * slopes[0] - np.mean(halves), 0, _MOST_INERTIA))
    rest = share - inertia * regressors[..., 0]
    reciprocity, trend = _within_slopes(rest, regressors[..., 1:], seen)
    reciprocity = min(reciprocity, 1 - inertia)
    rest -= regressors[..., 1:] @ [reciprocity, trend]
    noise = _demeaned(rest[..., None], seen)[:, 0]
    variance = noise @ noise / max(len(noise) - seen.any(axis=1).sum(), 1)
    first = play.own[np.arange(len(play)), np.argmax(~np.isnan(play.own), axis=1)]
    # E[μ(1 - μ)] = E[c(1 - c)] + the variance around μ, whatever the means μ are.
    largest_variance = np.mean(share[seen] * (1 - share[seen])) + variance
    return CommonRule(
        first_mean=float(first.mean()),
        first_dispersion=float(first.var() / max(first.mean() * (1 - first.mean()), 1e-9)),
        intercept=float(rest[seen].mean()),
        inertia=inertia,
        reciprocity=float(reciprocity),
        trend=float(trend),
        dispersion=float(variance / max(largest_variance, 1e-9)),
        generosity=0.0,
    )


def _draw_shares(mean: np.ndarray, dispersion: float, rng: np.random.Generator) -> np.ndarray:
    mean = np.clip(mean, _EDGE, 1 - _EDGE)
    concentration = 1 / np.clip(dispersion, 1e-6, 0.99) - 1
    return rng.beta(mean * concentration, (1 - mean) * concentration)


def _demeaned(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The seen rows of people x rounds x columns, less each person's mean."""
    totals = np.where(seen[..., None], values, 0).sum(axis=1, keepdims=True)
    return (values - totals / np.maximum(seen.sum(axis=1), 1)[:, None, None])[seen]


def _within_slopes(outcome: np.ndarray, regressors: np.ndarray, seen: np.ndarray) -> np.ndarray:
    columns = _demeaned(np.dstack([outcome, regressors]), seen)
    x = columns[:, 1:]
    # The small ridge gives a regressor that never varies a slope of 0.
    return np.linalg.solve(x.T @ x + 1e-9 * np.eye(x.shape[1]), x.T @ columns[:, 0])
