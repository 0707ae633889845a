"""What a correction does to a notice."""

import json
from collections.abc import Sequence
from dataclasses import replace

from formnlu_core.domain.forms import FIGURE_KEYS
from formnlu_core.domain.geometry import Box, areas, box_array, intersections
from formnlu_core.domain.records import Check, Notice, Plain
from formnlu_core.errors import UsageError
from formnlu_core.lake.entries import Correction
from formnlu_core.lake.slots import Slot, read_typed, slot_at
from formnlu_core.normalise.ids import acn_of, is_valid

SETTLED = "settled_in_review"  # the code in `checks` of a value that a person has confirmed or corrected
_SAME_PLACE = 0.5  # of the smaller box's area


def make_correction(notice_id: str, notice: Notice, path: str, typed: str, author: str) -> Correction:
    """The journal's entry for what a person typed. Raises `UsageError` if that is no value of the right kind."""
    slot = slot_at(notice, path)
    if slot is None:
        if any(item.field == path for item in notice.review):  # a doubt about no one value can only be dismissed
            return Correction(notice_id, path, None, author)
        raise UsageError(f"The notice has no value at {path}")
    page, box = slot.place
    anchor = json.dumps([page, *map(float, box)]) if slot.table and box else None
    return Correction(notice_id, path, read_typed(slot, typed), author, anchor=anchor)


def apply_corrections(notice: Notice, corrections: Sequence[Correction]) -> None:
    """Make the corrections in place, oldest first. One whose row is no longer read does nothing."""
    for correction in corrections:
        slot = _find(notice, correction)
        if slot is None:
            if slot_at(notice, correction.field) is None:
                notice.review = [item for item in notice.review if item.field != correction.field]
            continue
        for same in (slot, *_repeats_of(slot)):
            _settle(same, correction)


def _find(notice: Notice, correction: Correction) -> Slot | None:
    """A new reading may number the rows differently, so a row is known by its place on the page."""
    slot = slot_at(notice, correction.field)
    if correction.anchor is None:
        return slot
    page, *corners = json.loads(correction.anchor)
    box = Box(*corners)
    if slot and (slot.place[1] is None or _overlap(slot, page, box) > 0.99):
        return slot
    table, _, name = correction.field.split(".")
    rows = [Slot(notice, table, row, name) for row in range(len(getattr(notice, table)))]
    best = max(rows, key=lambda row: _overlap(row, page, box), default=None)
    return best if best and _overlap(best, page, box) > _SAME_PLACE else None


def _overlap(slot: Slot, page: int, box: Box) -> float:
    own_page, own_box = slot.place
    if own_page != page or own_box is None:
        return 0.0
    boxes = box_array([own_box, box])
    return float(intersections(boxes[:1], boxes[1:])[0, 0] / max(areas(boxes).min(), 1e-6))


def _repeats_of(slot: Slot) -> list[Slot]:
    """The overall position repeats a row of the voting tables, so a figure that is put right in one is so in both."""
    if slot.name not in FIGURE_KEYS:
        return []
    notice = slot.notice

    def figures(table: str | None, row: int) -> list[Plain]:
        return [Slot(notice, table, row, key).value_or_guess for key in FIGURE_KEYS]

    overall = figures(None, 0)
    rows = [row for row in range(len(notice.holdings)) if figures("holdings", row) == overall]
    if not rows or (slot.table and slot.row != rows[-1]):
        return []
    twin = replace(slot, table=None, row=0) if slot.table else replace(slot, table="holdings", row=rows[-1])
    # Where there are several rows, to change the overall figure alone may be to say that it is their sum.
    is_misreading = slot.table or len(notice.holdings) == 1 or twin.is_held
    return [twin] if is_misreading and twin.is_held == slot.is_held else []


def _settle(slot: Slot, correction: Correction) -> None:
    notice, value, path = slot.notice, correction.value, slot.path
    changed = value != slot.value_or_guess
    slot.set(value)
    notice.review = [item for item in notice.review if item.field != path]
    # What was odd about the old reading says nothing of the new value.
    notice.checks = [c for c in notice.checks if c.field != path or not (changed or c.check == SETTLED)]
    detail = f"{'Corrected' if changed else 'Confirmed'} by {correction.author} on {correction.made_at:%Y-%m-%d}"
    notice.checks.append(Check(field=path, check=SETTLED, detail=detail))
    for evidence in notice.fields:
        if evidence.field == path:
            evidence.confidence = 1.0

    if slot.name in {"company_id", "holder_id"}:
        setattr(notice, slot.name.replace("_id", "_acn"), acn_of(str(value)))
        if changed and value and not is_valid(str(value)):
            notice.checks.append(Check(field=path, check="bad_check_digit", detail=f"{value} fails its check"))
    elif slot.name == "quantity" and isinstance(value, int | float) and (value < 0 or slot.owner.sign):
        slot.owner.sign = -1 if value < 0 else 1
    if changed and slot.name in {"quantity", "votes_affected", "previous_votes", "present_votes"}:
        notice.trades_reconcile = None  # it was judged on the old figure
