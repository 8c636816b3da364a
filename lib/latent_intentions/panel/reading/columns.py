"""Which of a table's columns plays each role."""

from latent_intentions.panel.reading.cells import as_text
from latent_intentions.panel.reading.layout import field_of
from latent_intentions.panel.reading.request import Request, type_names
from latent_intentions.panel.reading.roles import canonical, is_called, usual_roles
from latent_intentions.panel.reading.table import Table

_SHOWN = 30


class Columns:
    """Looks a role up only when asked, so doubt about a column that is not needed stops nothing."""

    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request = table, request

    def of(self, role: str) -> list[str]:
        """The columns that the user named for a role, or else the one with a usual name."""
        if role in self.request.columns:
            return [self.called(name, role) for name in self.request.columns[role]]
        candidates = self._candidates(role)
        if len(candidates) > 1:
            filled = [name for name in candidates if as_text(self.table.cells[name]).notna().any()]
            candidates = filled or candidates[:1]
        return [self._only(candidates, role)] if candidates else []

    def has(self, role: str) -> bool:
        """Whether any column could play the role."""
        if role not in self.request.columns:
            return bool(self._candidates(role))
        names = self.request.columns[role]
        return bool(names) and all(map(self._matches, names))

    def called(self, name: str, role: str = "") -> str:
        """The column that the user means by a name, which may itself be a role."""
        if matches := self._matches(name):
            return self._only(matches, role or name)
        # z-Tree calls its games treatments, and oTree apps.
        roles = [canonical(name)]
        if canonical(name) in ("treatment", "app"):
            roles.append("game")
        for meant in roles:
            usual = self._candidates(meant)
            named = self.request.columns.get(meant, ()) if meant != role else ()
            if found := (self._matches(named[0]) if len(named) == 1 else usual):
                return self._only(found, meant)
        raise ValueError(f"{self.table.name} has no column {name!r}. {self._listing()}")

    def lacking(self, role: str, words: str = "") -> ValueError:
        """The error for a role that is needed and that no column has."""
        self.of(role)
        likely = (name for name in self.table.offered if role[:5] in canonical(name))
        return ValueError(
            f"{self.table.name}: no column is recognised as the {words or role}. "
            f"{self._listing()} {type_names(role, next(likely, 'COLUMN').strip())}"
        )

    def _matches(self, name: str) -> list[str]:
        columns = list(self.table.cells)
        return (
            [column for column in columns if column.strip() == name]
            or [column for column in columns if canonical(column) == canonical(field_of(name))]
            or [column for column in columns if is_called(column, field_of(name))]
        )

    def _candidates(self, role: str) -> list[str]:
        # A column that the user gave one role loses its usual one.
        taken = set()
        for other, names in self.request.columns.items():
            if len(names) == 1 and other != role and not _may_share(other, role):
                taken.update(self._matches(names[0]))
        tiers = {c: usual_roles(c)[role] for c in self.table.cells if role in usual_roles(c)}
        tiers = {column: tier for column, tier in tiers.items() if column not in taken}
        return [column for column, tier in tiers.items() if tier == min(tiers.values())]

    def _only(self, candidates: list[str], role: str) -> str:
        first, *rivals = candidates
        for rival in rivals:
            if not as_text(self.table.cells[first]).equals(as_text(self.table.cells[rival])):
                same_name = rival.strip() == first.strip()
                raise ValueError(
                    f"{self.table.name}: both {first.strip()!r} and {rival.strip()!r} could be the "
                    f"{role.replace('_', ' ')}. "
                    + ("Rename one." if same_name else f"Choose one. {type_names(role, first)}")
                )
        return first

    def _listing(self) -> str:
        # oTree's bookkeeping columns come first in its files, and are never the answer.
        names = sorted(self.table.offered, key=lambda n: n.startswith(("participant.", "session.")))
        shown = ", ".join(name.strip()[:40] for name in names[:_SHOWN])
        return f"Its columns are: {shown}{', ...' if len(names) > _SHOWN else ''}."


def _may_share(named: str, usual: str) -> bool:
    """An id may be the person too, a session the unit, and a game or session the treatment."""
    return (
        named in ("person", "matching_group")
        or usual == "person"
        or (named == "treatment" and usual in ("game", "session"))
    )
