"""A paired difference between two models or policies, in words."""

from latent_intentions.report.text import with_interval
from latent_intentions.stats.estimate import Estimate


def standing(gain: Estimate) -> str:
    """What a paired gain's interval says, as a verb.

    >>> standing(Estimate(0.1, -0.1, 0.3))
    'cannot be told from'
    """
    if gain.low > 0:
        return "beats"
    if gain.high < 0:
        return "trails"
    return "cannot be told from"


def describe_gap(gain: Estimate, rival: str, spec: str = ".3f") -> str:
    """A paired gain as a predicate.

    >>> describe_gap(Estimate(-0.1, -0.12, -0.08), "C-Lasso", ".2f")
    'trails C-Lasso by 0.10 (0.08 to 0.12)'
    """
    if gain.high < 0:
        size = f" by {with_interval(Estimate(-gain.value, -gain.high, -gain.low), spec)}"
    elif gain.low > 0:
        size = f" by {with_interval(gain, spec)}"
    else:
        size = f", at a difference of {with_interval(gain, spec)}"
    return f"{standing(gain)} {rival}{size}"
