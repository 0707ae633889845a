"""What corrections do to a record.

| action | `field` | `value` |
| --- | --- | --- |
| set | the value's path | the value |
| add_row | the table, and how many of its rows had been read: `transactions.3` | the row's page |
| delete_row | the path of the row's first value | what the row held, if it has no box to be known by |
| add_notice | `form` | the form |
| no_notice | | |
| undo | | when the corrections that it takes back were made |
| supersede | | the `document_id` of the bytes that have replaced these |
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence

from formnlu_core.domain.records import Notice, Record, Status
from formnlu_core.lake.anchors import decode_anchor, find_notice, find_slot
from formnlu_core.lake.entries import SETTLED, Action, Correction
from formnlu_core.lake.row_edits import add_row, contents, delete_row, drop_doubles, new_notice, rows_read
from formnlu_core.lake.settling import by_whom, settle
from formnlu_core.lake.slots import slot_at, split_path
from formnlu_core.normalise.checks import check_header
from formnlu_core.reading.tables.revising import reconcile

__all__ = ["SETTLED", "correct_record", "in_force"]

_OF_SEVERAL_VALUES = {"dates_out_of_order", "pct_disagrees"}
_LONG_AFTER = dt.date(9000, 1, 1)  # as today, so that no date that a person has confirmed is held for being too late


def in_force(corrections: Sequence[Correction]) -> list[Correction]:
    """Less those that were undone. One step of a person's can be several corrections, which share their time."""
    undone = {made.value for made in corrections if made.action is Action.UNDO}
    changes = (made for made in corrections if made.action not in (Action.UNDO, Action.SUPERSEDE))
    return [made for made in changes if made.made_at.isoformat() not in undone]


def correct_record(record: Record, corrections: Sequence[Correction]) -> list[Correction]:
    """Makes a document's corrections in place, oldest first. Returns those that found nothing to correct."""
    lapsed = []
    edited: dict[int, set[str]] = defaultdict(set)  # the paths, by notice
    newly_read: dict[int, dict[str, int]] = defaultdict(dict)  # by notice and table, since a row was added to it
    for correction in in_force(corrections):
        notice = find_notice(record, correction)
        if correction.action is Action.NO_NOTICE:
            record.notices, record.status = [], Status.NOT_A_NOTICE
            record.reason = f"Marked as no notice {by_whom(correction)}"
        elif correction.action is Action.ADD_NOTICE:
            if notice is None:  # or else a later reading has found it, and what was typed corrects that
                form, page = str(correction.value), decode_anchor(correction).form_page or 1
                record.notices.append(new_notice(form, page, f"Entered {by_whom(correction)}"))
        elif notice is None or not _correct(notice, correction, newly_read[id(notice)]):
            lapsed.append(correction)
        else:
            edited[id(notice)].add(correction.field)

    for notice in record.notices:
        for table, count in newly_read[id(notice)].items():
            drop_doubles(notice, table, count)
        _check_again(notice, edited[id(notice)])
    if record.notices:
        record.status = Status.NEEDS_REVIEW if any(notice.review for notice in record.notices) else Status.OK
        record.reason = None
    return lapsed


def _check_again(notice: Notice, paths: set[str]) -> None:
    """What was judged of several values together, on the old ones."""
    if any(path.startswith("transactions") or path.endswith(("form", "_votes")) for path in paths):
        reconcile(notice)
    if any(path.endswith(("_date", "_votes", "_pct")) for path in paths):
        notice.checks = [check for check in notice.checks if check.check not in _OF_SEVERAL_VALUES]
        check_header(notice, _LONG_AFTER)


def _correct(notice: Notice, correction: Correction, newly_read: dict[str, int]) -> bool:
    if correction.action is Action.ADD_ROW:
        table, _, read_then = correction.field.partition(".")
        if (more := rows_read(notice, table) - int(read_then)) > 0:
            newly_read[table] = more
        add_row(notice, table, int(correction.value or notice.page), f"Added {by_whom(correction)}")
        return True

    slot = find_slot(notice, correction)
    if correction.action is Action.DELETE_ROW:
        if not (slot and slot.table) or correction.value not in (None, contents(notice, slot.table, slot.row)):
            return False
        delete_row(notice, slot.table, slot.row)
    elif slot:
        settle(slot, correction)
    elif slot_at(notice, correction.field) is None:  # a doubt about no one value can only be dismissed
        held = len(notice.review)
        notice.review = [item for item in notice.review if item.field != correction.field]
        return len(notice.review) < held or split_path(correction.field)[0] is None
    return slot is not None
