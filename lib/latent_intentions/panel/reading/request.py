"""What the user told the reader, and how to tell them what else to say."""

import math
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from latent_intentions.panel.reading.cells import tidy
from latent_intentions.panel.reading.roles import ROLES

Pairs = Mapping[str, Any] | str | None


@dataclass(frozen=True)
class Request:
    """`columns` gives each role its column names; none means that the role is switched off."""

    endowment: float | None
    columns: Mapping[str, tuple[str, ...]]
    where: Mapping[str, tuple[str, ...]]

    @property
    def names(self) -> list[str]:
        """Every column that the user mentioned."""
        return [name for names in self.columns.values() for name in names] + list(self.where)


def make_request(endowment: float | str | None, columns: Pairs, where: Pairs) -> Request:
    """Accept mappings, or the `a=b c=d` text that `make` and papermill pass."""
    named = {role.casefold(): names for role, names in _pairs(columns, "NAMES", "+").items()}
    if unknown := sorted(set(named).difference(ROLES)):
        raise ValueError(f"Unknown role: {', '.join(unknown)}. The roles are: {', '.join(ROLES)}.")
    selection = _pairs(where, "WHERE", ",")
    if empty := [name for name, values in selection.items() if not values]:
        raise ValueError(f"WHERE gives no value for {empty[0]}. {type_where(empty[0], 'VALUE')}")
    return Request(_endowment(endowment), named, selection)


def type_names(role: str, *columns: str) -> str:
    """The line that names a role's columns, for `make` and for Python."""
    value: str | list[str] | None = list(columns)
    if len(columns) < 2:
        value = columns[0] if columns else None
    return _line("NAMES", role, "+".join(columns), f"columns={ {role: value}!r}")


def type_where(column: str, *values: str) -> str:
    """The line that selects rows, for `make` and for Python."""
    value = list(values) if len(values) > 1 else values[0]
    return _line("WHERE", column, ",".join(values), f"where={ {column: value}!r}")


def _line(variable: str, key: str, value: str, python: str) -> str:
    pair = f"{key}={value}"
    if shlex.quote(pair) != pair:
        pair = '"' + pair.replace("\\", "\\\\").replace('"', '\\"') + '"'
    quoted = pair.replace("'", "'\\''")
    return f"Add {variable}='{quoted}' (in Python, {python})."


def _endowment(given: float | str | None) -> float | None:
    if given is None or given == "":
        return None
    try:
        endowment = float(given)
    except (TypeError, ValueError):
        endowment = math.nan
    if not 0 < endowment < math.inf:
        raise ValueError(
            f"The endowment must be a number above 0, such as 20, not {given!r}. "
            f"Is it a column? {type_names('endowment', 'COLUMN')}"
        )
    return endowment


def _pairs(given: Pairs, variable: str, joiner: str) -> dict[str, tuple[str, ...]]:
    if isinstance(given, str):
        given = _parse(given, variable, joiner)
    if not isinstance(given, Mapping | None):
        raise ValueError(f"{variable} takes a mapping or NAME=VALUE text, not {given!r}.")
    return {str(key).strip(): _values(value) for key, value in (given or {}).items()}


def _parse(text: str, variable: str, joiner: str) -> dict[str, list[str]]:
    try:
        words = shlex.split(text)
    except ValueError:
        raise ValueError(f"{variable} has a quotation mark that is never closed.") from None
    pairs: dict[str, list[str]] = {}
    for word in words:
        key, equals, value = word.rstrip(",").partition("=")
        if not (key and equals):
            raise ValueError(
                f"{variable} is written NAME=VALUE, with quotes around any pair that holds a "
                f"space: {variable}='a=b \"c=two words\"'. Got {word!r}."
            )
        pairs.setdefault(key, []).extend(part for part in value.split(joiner) if part)
    return pairs


def _values(value: Any) -> tuple[str, ...]:
    if value is None or (isinstance(value, str) and not value):
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(tidy, value if several else [value]))
