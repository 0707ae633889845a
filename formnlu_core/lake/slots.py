"""A notice's values by path: `event_date`, `holdings.0.present_pct`."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import NoneType
from typing import Any, NamedTuple, get_args, get_type_hints

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Notice, Plain, ReviewItem
from formnlu_core.lake.schemas import ROW_TABLES, columns_of

# These say where a value stands, or follow from others.
_NOT_READ = {"page", "box", "table", "company_acn", "holder_acn", "company_text", "holder_text"}
_NOT_READ |= {"trades_reconcile", "unread_sections", "sign_inferred", "repeat_of"}
_PATH = re.compile(r"(?:([a-z_]+)\.([0-9]{1,9})\.)?([a-z_]+)")


class Definition(NamedTuple):
    kind: type
    optional: bool
    description: str


def _definitions(owner: type) -> dict[str, Definition]:
    kinds = {name: get_args(hint) or (hint,) for name, hint in get_type_hints(owner).items()}
    return {
        column.name: Definition(kinds[column.name][0], NoneType in kinds[column.name], column.description)
        for column in columns_of(owner)
        if column.name not in _NOT_READ
    }


# Each value that is read from the page, by its table (None for the notice itself) and its name.
DEFINITIONS: dict[str | None, dict[str, Definition]] = {None: _definitions(Notice)}
DEFINITIONS |= {table: _definitions(row_type) for table, (row_type, _) in ROW_TABLES.items()}


@dataclass(frozen=True, slots=True)
class Slot:
    """One value of a notice, or of one of its rows."""

    notice: Notice
    table: str | None
    row: int
    name: str

    @property
    def path(self) -> str:
        return f"{self.table}.{self.row}.{self.name}" if self.table else self.name

    @property
    def owner(self) -> Any:
        return getattr(self.notice, self.table)[self.row] if self.table else self.notice

    @property
    def definition(self) -> Definition:
        return DEFINITIONS[self.table][self.name]

    @property
    def value(self) -> Plain:
        return to_plain(getattr(self.owner, self.name))

    @property
    def held(self) -> ReviewItem | None:
        path = self.path
        return next((item for item in self.notice.review if item.field == path), None)

    @property
    def value_or_guess(self) -> Plain:
        if (value := self.value) is not None:
            return value
        return item.guess if (item := self.held) else None

    @property
    def place(self) -> tuple[int, Box | None]:
        """The page, and the box on it where that is known: the value's own, or else its row's."""
        path = self.path
        for found in self.notice.fields:
            if found.field == path:
                return found.page, found.box
        return getattr(self.owner, "page", None) or self.notice.page, getattr(self.owner, "box", None)

    def typed(self, value: Plain) -> Any:
        """The value as the record holds it."""
        kind = self.definition.kind
        restore: Callable[[Any], Any] = dt.date.fromisoformat if kind is dt.date else kind
        return None if value is None else restore(value)


def split_path(path: str) -> tuple[str | None, int, str]:
    """The table, the row and the name. What is no value's path is taken whole as a name."""
    parts = _PATH.fullmatch(path)
    return (parts[1], int(parts[2] or 0), parts[3]) if parts else (None, 0, path)


def slot_at(notice: Notice, path: str) -> Slot | None:
    """None where the notice has no such value."""
    table, row, name = split_path(path)
    if name not in DEFINITIONS.get(table, ()) or (table and row >= len(getattr(notice, table))):
        return None
    return Slot(notice, table, row, name)


def slots_of(notice: Notice, table: str | None = None, row: int = 0) -> list[Slot]:
    """The values of the notice itself, or of one row."""
    return [Slot(notice, table, row, name) for name in DEFINITIONS[table]]
