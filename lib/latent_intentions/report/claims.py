"""Claims from the literature, and the rule that turns our interval into a verdict."""

import math
import re
from dataclasses import dataclass

from latent_intentions.report.text import number, with_interval
from latent_intentions.stats.estimate import Estimate

HOLDS = "holds"
DOES_NOT_HOLD = "does not hold"
CANNOT_TELL = "cannot tell"


@dataclass(frozen=True)
class Claim:
    """What a source says, what we measure to test it, and the values that would bear it out.

    The claim holds if our whole interval lies between `above` and `below`, and does not hold if
    none of it does. Otherwise we cannot tell. A chapter states its claims before it computes.
    """

    key: str
    statement: str
    source: str
    theirs: str
    measure: str
    above: float = -math.inf
    below: float = math.inf
    spec: str = ".2f"

    def __post_init__(self) -> None:
        if self.above >= self.below or (math.isinf(self.above) and math.isinf(self.below)):
            raise ValueError(f"Claim {self.key!r} needs `above`, `below` or both, in that order.")

    @property
    def rule(self) -> str:
        """The range that the interval must lie in, in words."""
        above, below = number(self.above, self.spec), number(self.below, self.spec)
        if math.isinf(self.below):
            return f"above {above}"
        return f"below {below}" if math.isinf(self.above) else f"between {above} and {below}"

    def shown(self, estimate: Estimate) -> str:
        """The estimate, with a digit more where an end of its interval would round to a bound."""
        bounds = {number(bound, self.spec): bound for bound in (self.above, self.below)}
        ends = estimate.low, estimate.high
        blurred = any(bounds.get(number(end, self.spec), end) != end for end in ends)
        finer = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1), self.spec)
        return with_interval(estimate, finer if blurred else self.spec)

    def verdict(self, estimate: Estimate | None) -> str:
        """Holds, does not hold, or cannot tell; the last also when nothing could be measured."""
        if estimate is None or any(map(math.isnan, (estimate.value, estimate.low, estimate.high))):
            return CANNOT_TELL
        if self.above < estimate.low and estimate.high < self.below:
            return HOLDS
        if estimate.high <= self.above or estimate.low >= self.below:
            return DOES_NOT_HOLD
        return CANNOT_TELL


def verdict_badge(verdict: str) -> str:
    """A verdict as HTML that the book's style sheet colours."""
    return f'<strong class="verdict {verdict.replace(" ", "-")}">{verdict}</strong>'
