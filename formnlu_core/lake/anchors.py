"""A new reading may number notices and rows differently, so a correction knows its own by their places on the page."""

from dataclasses import replace

import msgspec

from formnlu_core.domain.geometry import Box, areas, box_array, intersections
from formnlu_core.domain.records import Notice, Record
from formnlu_core.lake.entries import Correction
from formnlu_core.lake.row_edits import added_rows
from formnlu_core.lake.slots import DEFINITIONS, Slot, slot_at, split_path

_SAME_PLACE = 0.5  # of the smaller box's area


class Anchor(msgspec.Struct, omit_defaults=True):
    form_page: int | None = None
    page: int | None = None
    box: Box | None = None
    added: int | None = None  # which of the rows that people have added to the table, from 0


def anchor_of(form_page: int, slot: Slot | None = None) -> str:
    anchor = Anchor(form_page)
    if slot and slot.table:
        added, (page, box) = added_rows(slot.notice, slot.table), slot.place
        if slot.row in added:
            anchor.added = added.index(slot.row)
        elif box:
            anchor.page, anchor.box = page, Box(*map(float, box))
    return msgspec.json.encode(anchor).decode()


def decode_anchor(correction: Correction) -> Anchor:
    anchor = msgspec.json.decode(correction.anchor or "{}", type=Anchor | tuple[int, float, float, float, float])
    return anchor if isinstance(anchor, Anchor) else Anchor(page=anchor[0], box=Box(*anchor[1:]))  # format 1


def find_notice(record: Record, correction: Correction) -> Notice | None:
    place, page = int(correction.notice_id.rpartition("-")[2]), decode_anchor(correction).form_page
    numbered = record.notices[place - 1 : place]
    if page is None or len(record.notices) == place == 1:
        return next(iter(numbered), None)
    at_page = [notice for notice in numbered + record.notices if notice.page == page]
    return next(iter(at_page or [notice for notice in numbered if abs(notice.page - page) == 1]), None)


def find_slot(notice: Notice, correction: Correction) -> Slot | None:
    anchor, slot = decode_anchor(correction), slot_at(notice, correction.field)
    table, _, name = split_path(correction.field)
    if table is None or name not in DEFINITIONS.get(table, ()):
        return slot
    first, added = Slot(notice, table, 0, name), added_rows(notice, table)
    if anchor.added is not None:
        return replace(first, row=added[anchor.added]) if anchor.added < len(added) else None
    if slot and slot.row not in added and (not anchor.box or not slot.place[1] or _overlap(slot, anchor) > 0.99):
        return slot
    rows = [replace(first, row=row) for row in range(len(getattr(notice, table)))]
    best = max(rows, key=lambda row: _overlap(row, anchor), default=None)
    return best if best and _overlap(best, anchor) > _SAME_PLACE else None


def _overlap(slot: Slot, anchor: Anchor) -> float:
    page, box = slot.place
    if page != anchor.page or box is None or anchor.box is None:
        return 0.0
    boxes = box_array([box, anchor.box])
    return float(intersections(boxes[:1], boxes[1:])[0, 0] / max(areas(boxes).min(), 1e-6))
