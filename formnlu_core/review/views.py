"""What the page shows at one place in a notice, as JSON. Every value is given as text, ready to be shown."""

import textwrap
from dataclasses import replace
from itertools import accumulate
from typing import Any

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import Notice, Plain, ReviewItem
from formnlu_core.domain.rows import Transaction
from formnlu_core.lake.corrections import in_force
from formnlu_core.lake.entries import Action, Correction
from formnlu_core.lake.headlines import CONTRADICTED
from formnlu_core.lake.row_edits import TO_ENTER
from formnlu_core.lake.schemas import ROW_TABLES
from formnlu_core.lake.slots import Slot, slot_at, slots_of, split_path
from formnlu_core.reading.tables.revising import change_in_votes, revised, votes_moved
from formnlu_core.review.edits import stamp_of
from formnlu_core.review.files import File
from formnlu_core.review.queue import NAMES, order_within
from formnlu_core.review.typed import choices, direction, written

Json = dict[str, Any]
ROWS_AT_A_TIME = 50
_LABELS = {
    "id": "ACN or ABN",
    "company_id": "Company ACN or ABN",
    "holder_id": "Holder ACN or ABN",
    "holder_foreign_id": "Holder's foreign number",
    "previous_pct": "Previous voting power",
    "present_pct": "Present voting power",
    "sign": "Direction",
}
_MEASURE_LABELS = {"previous_pct": "Previous percentage", "present_pct": "Present percentage"}
_MEASURE_LABELS |= {"previous_votes": "Previous number", "present_votes": "Present number"}
_DERIVED = {"sign", "amount", "currency", "amount_basis", "price", "total", "section"}  # shown when held, or asked for


def label_of(path: str) -> str:
    table, row, name = split_path(path)
    label = _column_label(table, name)
    if table is None:
        return label
    noun = "Address" if table == "addresses" else _words(table).removesuffix("s")
    return f"{noun} {row + 1}: {label if label.startswith('ACN') else label[0].lower() + label[1:]}"


def title_of(form: Plain, holder: Plain, company: Plain) -> str:
    return f"Form {form or '(form)'}: {holder or '(holder)'} in {company or '(company)'}"


def view_of(file: File, notice_id: str, path: str) -> Json:
    """`path` is a value's, or a table's name. With neither, the first held value is shown, or else the first."""
    made = in_force(file.corrections)
    view: Json = {"id": notice_id, "file": file.documents[0]["source_uri"], "pages": file.pages}
    view |= {"revision": file.revision, "undo": _described(made[-1]) if made else None}
    if notice_id not in file.notices:
        reason = CONTRADICTED if file.is_doubted else file.record.reason
        return view | {"path": "", "title": "No notice has been read here", "reason": reason, "page": 1}

    notice = file.shown(notice_id)
    held = {item.field: item for item in notice.review}
    in_order = sorted(held, key=order_within)
    path = _nearest(notice, path) if path not in held else path
    path = path or next(iter(in_order), "company_name")
    slot, table = slot_at(notice, path), path.partition(".")[0]
    named = (Slot(notice, None, 0, name).value_or_guess for name in ("form", "holder_name", "company_name"))
    view |= {"path": path, "title": title_of(*named), "page": notice.page}
    # What other notices say depends on these, so the page asks again only when one has changed.
    view["header_stamp"] = str(hash(tuple(slot.value_or_guess for slot in slots_of(notice))))
    view["next_held"] = next((other for other in in_order if order_within(other) > order_within(path)), None)
    view["tables"] = [_tab(notice, name) for name in ROW_TABLES]
    if slot or path in held:
        # Another notice's verdict is no reason to refuse a person's word, so the stamp leaves verdicts out.
        view["value"] = (_value(slot) if slot else _doubt(held[path])) | {
            "stamp": stamp_of(file.notice(notice_id), path)
        }
        view["page"] = slot.place[0] if slot else notice.page
    if table in ROW_TABLES:
        return view | {"grid": _grid(notice, table, slot.row if slot else 0, held)}
    header = (Slot(notice, None, 0, name) for name in NAMES[None])
    return view | {"header": [_cell(one, held) | {"label": label_of(one.path)} for one in header]}


def offered(slot: Slot, value: Plain) -> str:
    """Another reading, as it would be typed. One that differs from a decrease by its sign alone says so."""
    turns = direction(slot) == -1 and isinstance(value, int | float) and -value == slot.value_or_guess
    return "+" * turns + written(slot, value)


def _nearest(notice: Notice, path: str) -> str:
    """For a row that has gone, the table's last. Empty for what is no path."""
    table, row, name = (path, 0, "") if path in ROW_TABLES else split_path(path)
    if table is None or table not in ROW_TABLES:
        return path if slot_at(notice, path) else ""
    count = len(getattr(notice, table))
    return f"{table}.{min(row, count - 1)}.{name if name in NAMES[table] else NAMES[table][0]}" if count else table


def _words(name: str) -> str:
    return name.replace("_", " ").replace(".", " ").capitalize()


def _column_label(table: str | None, name: str) -> str:
    return (_MEASURE_LABELS if table == "measures" else _LABELS).get(name) or _words(name)


def _described(correction: Correction) -> str:
    return label_of(correction.field) if correction.action is Action.SET else _words(correction.action)


def _tab(notice: Notice, table: str) -> Json:
    held = any(item.field.partition(".")[0] == table for item in notice.review)
    rows, unread = len(getattr(notice, table)), table in notice.unread_sections
    return {"name": table, "label": _words(table), "rows": rows, "unread": unread, "held": held}


def _value(slot: Slot) -> Json:
    notice, path, item, text = slot.notice, slot.path, slot.held, written(slot, slot.value_or_guess)
    evidence = next((found for found in notice.fields if found.field == path), None)
    notes = [check.detail for check in notice.checks if check.field == path]
    if item and evidence and evidence.text and evidence.text != text:
        notes.append(f"Read as “{textwrap.shorten(evidence.text, 100, placeholder='…')}”")
    if direction(slot) == -1:
        notes.append("The row is a decrease, with or without a minus sign")
    rivals = item.alternatives if item else evidence.alternatives if evidence else []
    others = [offered(slot, rival) for rival in rivals if rival is not None] or list(choices(slot))
    row = getattr(slot.owner, "box", None)
    return {
        "label": label_of(path),
        "description": slot.definition.description.replace("`", ""),
        "text": text,
        "held": item and item.reason,
        "unread": bool(item and item.guess is None and item.reason != TO_ENTER),
        "notes": notes,
        "others": [other for other in dict.fromkeys(others) if other != text],
        "box": _cell_box(slot) or slot.place[1],
        "row_box": row,
    }


def _doubt(item: ReviewItem) -> Json:
    value = {"label": label_of(item.field), "description": "This doubt is about no one value. Enter dismisses it."}
    return value | {"text": "", "held": item.reason, "notes": [], "others": []}


def _cell_box(slot: Slot) -> Box | None:
    """Where the row meets its column, in the nearest table that starts above it."""
    if (row := getattr(slot.owner, "box", None)) is None:
        return None
    spans = (span for span in slot.notice.columns if (span.table, span.page) == (slot.table, slot.owner.page))
    span = max((s for s in spans if slot.name in s.names and s.top <= row.bottom), key=lambda s: s.top, default=None)
    return Box(span.left, row.top, span.right, row.bottom) if span else None


def _cell(slot: Slot, held: dict[str, ReviewItem]) -> Json:
    item = held.get(slot.path)
    return {"path": slot.path, "text": written(slot, item.guess if item else slot.value), "held": bool(item)}


def _grid(notice: Notice, table: str, row: int, held: dict[str, ReviewItem]) -> Json:
    count = len(getattr(notice, table))
    numbers = range(count)[row - row % ROWS_AT_A_TIME :][:ROWS_AT_A_TIME]
    rows = [[_cell(slot, held) for slot in slots_of(notice, table, number)] for number in numbers]
    columns = []
    for place, name in enumerate(NAMES[table]):
        is_used = any(cells[place]["held"] or (cells[place]["text"] and name not in _DERIVED) for cells in rows)
        is_number = bool(rows) and Slot(notice, table, 0, name).definition.kind in (int, float)
        columns.append({"name": name, "label": _column_label(table, name), "used": is_used, "number": is_number})
    grid = {"table": table, "count": count, "start": numbers.start, "row": row, "columns": columns, "rows": rows}
    return grid | (_running_sum(notice, numbers, held) if table == "transactions" else {})


def _running_sum(notice: Notice, numbers: range, held: dict[str, ReviewItem]) -> Json:
    """Held values count at their guesses, so that the sum can bear a guess out."""
    trades: list[Transaction] = list(notice.transactions)
    whole = replace(notice)
    slots = filter(None, (slot_at(notice, path) for path in held))
    for slot in sorted(slots, key=lambda slot: slot.name == "sign"):  # last, since it signs the counts
        guess = slot.typed(held[slot.path].guess)
        if slot.table == "transactions":
            trade = trades[slot.row]
            trades[slot.row] = (
                revised(trade, "sign", guess) if slot.name == "sign" else replace(trade, **{slot.name: guess})
            )
        elif slot.table is None:
            setattr(whole, slot.name, guess)
    moved, change = list(map(votes_moved, trades)), change_in_votes(whole)
    sums = list(accumulate(votes or 0 for votes in moved))
    total, unknown = sums[-1] if sums else 0, moved.count(None)
    agrees = None if change is None else abs(total - change) < 1
    verdict = f"The rows add up to {total:+,.0f}"
    verdict += f", less {unknown} with no signed number" if unknown else ""
    if change is not None:
        verdict += ", as the votes changed" if agrees else f". The votes changed by {change:+,}: "
        verdict += "" if agrees else f"{change - total:+,.0f} is not accounted for"
    return {"sums": [f"{sums[number]:+,.0f}" for number in numbers], "verdict": f"{verdict}.", "agrees": agrees}
