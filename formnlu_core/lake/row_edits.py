"""Rows and notices that a person adds, and rows that a person deletes."""

from typing import Protocol, TypeVar

import msgspec

from formnlu_core.domain.forms import FIGURE_KEYS, FORMS, HEADER_KEYS
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Check, Holding, Measure, MeasureKind, Notice, Plain
from formnlu_core.domain.rows import Row
from formnlu_core.lake.schemas import ROW_TABLES
from formnlu_core.lake.slots import Slot, slots_of

ADDED = "added_in_review"  # the code in `checks` of a row or a notice that a person has added
TO_ENTER = "it has yet to be entered"  # the reason for which its values are held until they are typed

# What a new row asks for. Its other values can be typed too, or follow from these.
_ASKED_FOR = {
    "holdings": ("security_class", "present_votes", "present_pct"),
    "measures": ("present_votes", "present_pct"),
    "joint_holders": ("name",),
    "transactions": ("date", "nature", "quantity", "votes_affected", "consideration"),
    "interests": ("holder", "number", "votes"),
    "associates": ("name", "nature"),
    "addresses": ("name", "address"),
}
_IDENTIFYING = {"date", "quantity", "number", "present_votes", "present_pct", "name"}


def new_notice(form: str, page: int, detail: str) -> Notice:
    """A notice of which nothing was read. Each value is held until it is typed."""
    notice = Notice(form=form, page=page, unread_sections=FORMS[form].row_tables)
    notice.checks.append(Check(field="form", check=ADDED, detail=detail))
    notice.holdings = [] if form == "605" else [Holding()]
    for key in map(str, FORMS[form].keys):
        if key in HEADER_KEYS or key in FIGURE_KEYS:
            hold(notice, notice, key, TO_ENTER)
        if key not in HEADER_KEYS:
            hold(notice, notice.holdings[0], f"holdings.0.{key}", TO_ENTER)
    return notice


def add_row(notice: Notice, table: str, page: int, detail: str) -> None:
    """At the end, so that no other row changes its number."""
    rows, row_type = getattr(notice, table), ROW_TABLES[table][0]
    row = Measure(measure=MeasureKind.HOLDING) if row_type is Measure else row_type()
    if isinstance(row, Row):
        row.page = page
    if isinstance(row, Holding) and rows:
        row.table = rows[-1].table
    for name in _ASKED_FOR[table]:
        hold(notice, row, f"{table}.{len(rows)}.{name}", TO_ENTER)
    notice.checks.append(Check(field=f"{table}.{len(rows)}", check=ADDED, detail=detail))
    notice.unread_sections = [name for name in notice.unread_sections if name != table]
    rows.append(row)


def added_rows(notice: Notice, table: str) -> list[int]:
    paths = (check.field.partition(".") for check in notice.checks if check.check == ADDED)
    return [int(row) for name, _, row in paths if name == table]


def rows_read(notice: Notice, table: str) -> int:
    return len(getattr(notice, table)) - len(added_rows(notice, table))


def contents(notice: Notice, table: str, row: int) -> str:
    """What a row that has no box is known by."""
    return msgspec.json.encode(_identity(notice, table, row)).decode()


def delete_row(notice: Notice, table: str, row: int) -> None:
    del getattr(notice, table)[row]
    notice.review = _renumbered(notice.review, table, row)
    notice.checks = _renumbered(notice.checks, table, row)
    notice.fields = _renumbered(notice.fields, table, row)
    if table == "transactions":
        heir = None  # the first restatement of the deleted trade stands for it
        for number, trade in enumerate(notice.transactions):
            if trade.repeat_of == row:
                trade.repeat_of, heir = heir, number if heir is None else heir
            elif trade.repeat_of is not None and trade.repeat_of > row:
                trade.repeat_of -= 1


def drop_doubles(notice: Notice, table: str, newly_read: int) -> None:
    """A better reading may find a row that a person had to add. The person's stays, and it is not counted twice."""
    added, doubles = added_rows(notice, table), set[int]()
    read = {row: _identity(notice, table, row) for row in range(len(getattr(notice, table))) if row not in added}
    for typed in filter(None, (_identity(notice, table, row) for row in added)):
        alike = [row for row, values in read.items() if row not in doubles and typed.items() <= values.items()]
        if alike and len(doubles) < newly_read:
            doubles.add(alike[0])
    for row in sorted(doubles, reverse=True):
        delete_row(notice, table, row)


def _identity(notice: Notice, table: str, row: int) -> dict[str, Plain]:
    def plain(slot: Slot) -> Plain:
        value = slot.value_or_guess
        return value.casefold() if isinstance(value, str) else value and float(abs(value))

    values = {slot.name: plain(slot) for slot in slots_of(notice, table, row) if slot.name in _IDENTIFYING}
    return {name: value for name, value in values.items() if value is not None}


class _AtPath(Protocol):
    field: str


_Item = TypeVar("_Item", bound=_AtPath)


def _renumbered(items: list[_Item], table: str, deleted: int) -> list[_Item]:
    kept = []
    for item in items:
        parts = item.field.split(".")
        row = int(parts[1]) if parts[0] == table and parts[1:] and parts[1].isdecimal() else -1
        if row > deleted:
            item.field = ".".join([table, str(row - 1), *parts[2:]])
        if row != deleted:
            kept.append(item)
    return kept
