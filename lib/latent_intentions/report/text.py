"""Words and numbers for computed prose."""

import math
import re
from collections.abc import Iterable

from latent_intentions.stats.estimate import Estimate

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain(text: object) -> str:
    """A user's text, made inert in Markdown, MyST and HTML."""
    one_line = " ".join(str(text).split())
    return re.sub(r"[^\w ,]|_", lambda match: f"&#{ord(match[0])};", one_line)


def number(value: float, spec: str = ".2f") -> str:
    """A formatted number with a true minus sign, and a dash where there is none.

    >>> number(-7e-16, ".0e")
    '−7 × 10⁻¹⁶'
    """
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = re.sub(r"^-(?=[0.]+%?$)", "", format(value, spec))
    digits, _, power = text.partition("e")
    if power:
        text = f"{digits} × 10{str(int(power)).translate(_RAISED)}" if value else "0"
    return text.replace("-", "−")


def with_interval(estimate: Estimate, spec: str = ".2f") -> str:
    """An estimate and its interval, as in '0.21 (0.18 to 0.24)'."""
    value, low, high = (number(x, spec) for x in (estimate.value, estimate.low, estimate.high))
    if estimate.low == estimate.high or math.isnan(estimate.value):
        return value
    if not (math.isfinite(estimate.low) or math.isfinite(estimate.high)):
        return f"{value} (no interval)"
    return f"{value} ({low} to {high})"


def listed(items: Iterable[object], nothing: str = "none") -> str:
    """Items as 'a, b and c'."""
    *first, last = [str(item) for item in items] or [nothing]
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """A count with its noun, as in '1 study' and '2,592 people'."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
