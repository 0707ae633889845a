"""Lines that look like rows, stand where rows are looked for, and gave none."""

import re
from collections import Counter
from itertools import chain

from formnlu_core.domain.records import Notice, ReviewItem
from formnlu_core.reading.tables.grid.collector import TableCollector

_COUNT = re.compile(r"(?<![$\d,.])\d{1,3}(?:,\d{3})+(?![\d.])")


def hold_strays(notice: Notice, found: TableCollector, pointed: bool) -> None:
    """Unless the rows add up without them. `pointed` is whether the section on trades refers to an annexure."""
    strays = {"transactions": _trades(notice, found, pointed), "interests": _interests(notice, found)}
    for name, pages in strays.items():
        if pages:
            reason = f"page {min(pages)} has lines that look like {name}, and were not read as such"
            notice.review.append(ReviewItem(field=name, guess=None, reason=reason))


def _trades(notice: Notice, found: TableCollector, pointed: bool) -> list[int]:
    if notice.trades_reconcile:
        return []
    notes = chain(found.section_notes.get("transactions", ()), *(found.annexure_notes.values() if pointed else ()))
    pages = Counter(note.page for note in notes if note.line.is_data and note.line.phrases > 2)
    for table in found.tables if pointed and not notice.transactions else ():
        if table.name == "transactions" and table.annexure is not None and not table.in_agreement:
            pages.update(row.page for row in table.rows if row.anchored)
    with_trades = {trade.page for trade in notice.transactions} if pages else ()
    return [page for page, count in pages.items() if count > 1 or page in with_trades]


def _interests(notice: Notice, found: TableCollector) -> list[int]:
    if not notice.interests or sum(one.votes or one.number or 0 for one in notice.interests) == notice.present_votes:
        return []
    notes = found.section_notes.get("interests", ())
    return [note.page for note in notes if note.line.phrases > 2 and _COUNT.search(note.line.text)]
