"""A notice's values by path (`event_date`, `holdings.0.present_pct`), and what a person may type for each."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, get_args, get_type_hints

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Notice, Plain, Value
from formnlu_core.errors import UsageError
from formnlu_core.lake.schemas import ROW_TABLES, columns_of
from formnlu_core.normalise import dates, ids, numbers
from formnlu_core.normalise.text import is_blank

# These say where a value stands, or follow from others.
_NOT_READ = {"page", "box", "table", "sign", "company_acn", "holder_acn", "trades_reconcile", "unread_sections"}
_NOT_READ |= {"company_text", "holder_text"}
_PATH = re.compile(r"(?:([a-z]+)\.([0-9]{1,9})\.)?([a-z_]+)")
_LONGEST_TEXT = 2000


def _columns(owner: type) -> dict[str, tuple[type, str]]:
    """The type and the description of each value that is read from the page."""
    kinds = {name: (get_args(hint) or (hint,))[0] for name, hint in get_type_hints(owner).items()}
    return {c.name: (kinds[c.name], c.description) for c in columns_of(owner) if c.name not in _NOT_READ}


_COLUMNS = {None: _columns(Notice)} | {table: _columns(row_type) for table, (row_type, _) in ROW_TABLES.items()}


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
    def kind(self) -> type:
        return _COLUMNS[self.table][self.name][0]

    @property
    def description(self) -> str:
        return _COLUMNS[self.table][self.name][1]

    @property
    def value(self) -> Plain:
        return to_plain(getattr(self.owner, self.name))

    @property
    def is_held(self) -> bool:
        return any(item.field == self.path for item in self.notice.review)

    @property
    def value_or_guess(self) -> Plain:
        return next((to_plain(item.guess) for item in self.notice.review if item.field == self.path), self.value)

    @property
    def place(self) -> tuple[int, Box | None]:
        """The page, and the box on it where that is known."""
        for found in self.notice.fields:
            if found.field == self.path:
                return found.page, found.box
        return getattr(self.owner, "page", None) or self.notice.page, getattr(self.owner, "box", None)

    def set(self, value: Plain) -> None:
        restore: Callable[[Any], Any] = dt.date.fromisoformat if self.kind is dt.date else self.kind
        setattr(self.owner, self.name, None if value is None else restore(value))


def slot_at(notice: Notice, path: str) -> Slot | None:
    """None where the notice has no such value."""
    if not (parts := _PATH.fullmatch(path)):
        return None
    slot = Slot(notice, parts[1], int(parts[2] or 0), parts[3])
    if slot.table and (slot.table not in ROW_TABLES or slot.row >= len(getattr(notice, slot.table))):
        return None
    return slot if slot.name in _COLUMNS[slot.table] else None


def slots_of(notice: Notice, table: str | None = None, row: int = 0) -> list[Slot]:
    """The values of the notice itself, or of one row."""
    return [Slot(notice, table, row, name) for name in _COLUMNS[table]]


def read_typed(slot: Slot, typed: str) -> Plain:
    """What a person means by this text, in any spelling that a filer might use. Nothing means a blank box."""
    typed = " ".join(typed.split())
    if len(typed) > _LONGEST_TEXT:
        raise UsageError(f"A value can have at most {_LONGEST_TEXT:,} characters")
    if is_blank(typed) and slot.name not in {"form", "regime"}:
        return None
    value, expected = _parse(slot, typed)
    if value is None:
        raise UsageError(f"\u201c{typed}\u201d is not {expected}")
    return to_plain(value)


def _parse(slot: Slot, typed: str) -> tuple[Value | None, str]:
    if slot.kind is dt.date:
        return dates.parse_date(typed), "a date, such as 18/03/2008 or 2008-03-18"
    if slot.name.endswith("_pct"):
        return numbers.parse_percentage(typed), "a percentage from 0 to 100"
    if slot.kind is int:
        votes = numbers.parse_votes(typed)
        return None if votes is None else round(votes), "a number of votes, such as 1,250,000"
    if slot.kind is float:
        return numbers.parse_quantity(typed), "a number"
    if slot.name == "id" or slot.name.endswith("_id"):
        return ids.parse_id(typed), "an ACN, ARSN or ARBN of nine digits, or an ABN of eleven"
    if slot.name == "form" or issubclass(slot.kind, StrEnum):
        choices = list(slot.kind) if issubclass(slot.kind, StrEnum) else ["603", "604", "605"]
        return typed.lower() if typed.lower() in choices else None, f"one of {', '.join(choices)}"
    return typed, "text"
