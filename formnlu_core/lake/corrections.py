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

from collections import defaultdict
from collections.abc import Sequence

from formnlu_core.domain.records import Notice, Record, Status
from formnlu_core.lake.anchors import decode_anchor, find_notice, find_slot
from formnlu_core.lake.entries import Action, Correction
from formnlu_core.lake.row_edits import add_row, contents, delete_row, drop_doubles, new_notice, rows_read
from formnlu_core.lake.settling import SETTLED, by_whom, settle
from formnlu_core.lake.slots import slot_at, split_path
from formnlu_core.reading.tables.revising import reconcile

__all__ = ["SETTLED", "correct_record", "in_force"]

_RECONCILED = ("transactions", "form", "_votes")  # a path with one of these bears on `trades_reconcile`


def in_force(corrections: Sequence[Correction]) -> list[Correction]:
    """Less those that were undone. One step of a person's can be several corrections, which share their time."""
    undone = {made.value for made in corrections if made.action is Action.UNDO}
    changes = (made for made in corrections if made.action not in (Action.UNDO, Action.SUPERSEDE))
    return [made for made in changes if made.made_at.isoformat() not in undone]


def correct_record(record: Record, corrections: Sequence[Correction]) -> list[Correction]:
    """Makes a document's corrections in place, oldest first. Returns those that found nothing to correct."""
    lapsed, edited = [], set()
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
        elif any(word in correction.field for word in _RECONCILED):
            edited.add(id(notice))

    for notice in record.notices:
        for table, count in newly_read[id(notice)].items():
            drop_doubles(notice, table, count)
        if id(notice) in edited:
            reconcile(notice)
    if record.notices:
        record.status = Status.NEEDS_REVIEW if any(notice.review for notice in record.notices) else Status.OK
        record.reason = None
    return lapsed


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
