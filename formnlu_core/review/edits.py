"""The journal's entries for what a person does. `lake.corrections` says what each means."""

import datetime as dt
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from formnlu_core.domain.forms import FORMS
from formnlu_core.domain.records import Notice, Plain, Record
from formnlu_core.errors import UsageError
from formnlu_core.lake.anchors import anchor_of
from formnlu_core.lake.corrections import in_force
from formnlu_core.lake.entries import SETTLED, Action, Correction
from formnlu_core.lake.row_edits import added_rows, contents, rows_read
from formnlu_core.lake.schemas import ROW_TABLES
from formnlu_core.lake.slots import Slot, slot_at, slots_of
from formnlu_core.review.typed import read_typed


class ConflictError(UsageError):
    """The lake no longer has what the person was shown."""


class UnconfirmedError(UsageError):
    """What was typed is odd, and is saved only if the person says that they are sure."""


def settled_by(notice: Notice, path: str) -> str:
    """Who last confirmed or corrected the value, and when, as a sentence."""
    return "".join(f"{check.detail}." for check in notice.checks if (check.field, check.check) == (path, SETTLED))


def stamp_of(notice: Notice, path: str) -> str:
    """Changes with the value, with its being held or settled, and with the numbering of its table's rows."""
    slot = slot_at(notice, path)
    held = any(item.field == path for item in notice.review)
    state = slot and (slot.value_or_guess, slot.place, slot.table and len(getattr(notice, slot.table)))
    return hashlib.sha256(repr((held, settled_by(notice, path), state)).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Step:
    """One step of one person's on one notice. Its corrections share their time, and are undone together."""

    notice_id: str
    author: str
    made_at: dt.datetime

    def set_value(self, notice: Notice, path: str, typed: str, sure: bool = False) -> list[Correction]:
        slot = slot_at(notice, path)
        if slot is None:
            if all(item.field != path for item in notice.review):
                raise UsageError(f"The notice has no value at {path}")
            if typed.strip():
                raise UsageError("This doubt is about no one value. Leave the box empty to dismiss it")
            return [self._entry(Action.SET, path, None, anchor_of(notice.page))]
        value, oddity, sign = read_typed(slot, typed)
        if oddity and not sure:
            raise UnconfirmedError(oddity)
        turned = [(Slot(notice, slot.table, slot.row, "sign"), sign)] if sign else []
        return [
            self._entry(Action.SET, at.path, new, anchor_of(notice.page, at)) for at, new in [*turned, (slot, value)]
        ]

    def add_row(self, notice: Notice, table: str, page: int) -> list[Correction]:
        if table not in ROW_TABLES:
            raise UsageError(f"A notice has no table {table!r}")
        return [self._entry(Action.ADD_ROW, f"{table}.{rows_read(notice, table)}", page, anchor_of(notice.page))]

    def delete_row(self, notice: Notice, path: str) -> list[Correction]:
        if not ((slot := slot_at(notice, path)) and slot.table):
            raise UsageError(f"{path} is in no row")
        first = slots_of(notice, slot.table, slot.row)[0]
        is_placed = first.place[1] or slot.row in added_rows(notice, slot.table)
        held = None if is_placed else contents(notice, slot.table, slot.row)
        return [self._entry(Action.DELETE_ROW, first.path, held, anchor_of(notice.page, first))]

    def add_notice(self, record: Record, form: str, page: int) -> list[Correction]:
        if form not in FORMS:
            raise UsageError(f"“{form}” is not one of {', '.join(FORMS)}")
        if any(notice.page == page for notice in record.notices):
            raise UsageError(f"A notice already starts on page {page}. Turn to the page on which the other starts")
        return [self._entry(Action.ADD_NOTICE, "form", form, anchor_of(page))]

    def no_notice(self) -> list[Correction]:
        return [self._entry(Action.NO_NOTICE, "", None)]

    def undo(self, earlier: Sequence[Correction]) -> list[Correction]:
        """Only a file's last step, since each step counts on the rows as those before it left them."""
        if not (standing := in_force(earlier)):
            raise UsageError("This file has no correction to undo")
        return [self._entry(Action.UNDO, "", standing[-1].made_at.isoformat())]

    def _entry(self, action: Action, field: str, value: Plain, anchor: str | None = None) -> Correction:
        return Correction(self.notice_id, field, value, self.author, self.made_at, anchor, action)
