"""A figure with its 95% interval."""

from dataclasses import dataclass, field, replace
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """A figure and its interval. Infinite ends mean that the data cannot bound it.

    >>> f"{Estimate(0.25, 0.2, 0.31):.0%}"
    '25% (20% to 31%)'
    """

    value: float
    low: float
    high: float
    standard_error: float = field(default=float("nan"), compare=False, repr=False)

    @classmethod
    def exact(cls, value: SupportsFloat) -> "Estimate":
        """A figure with no sampling error, which is its own interval."""
        return cls(float(value), float(value), float(value), 0.0)

    @classmethod
    def unbounded(cls, value: SupportsFloat) -> "Estimate":
        """A figure from too few units to give an interval."""
        return cls(float(value), -np.inf, np.inf, np.inf)

    def clipped(self, least: float, most: float) -> "Estimate":
        """The same, with its interval, if it has one, cut to the values that are possible."""
        if np.isinf(self.low):
            return self
        return replace(self, low=max(self.low, least), high=min(self.high, most))

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if not (np.isfinite(self.low) and np.isfinite(self.high)):
            return f"{self.value:{spec}} (too little data for an interval)"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def critical_value(sizes: NDArray) -> float:
    """Student's t for units of these sizes. Uneven units count as fewer."""
    effective_units = sizes.sum() ** 2 / np.sum(sizes.astype(float) ** 2)
    return float(stdtrit(max(effective_units - 1, 1), (1 + CONFIDENCE) / 2))
