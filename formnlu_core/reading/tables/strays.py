"""Lines that look like rows, stand where rows are looked for, and gave none."""

import re
from collections import Counter
from itertools import chain, compress
from operator import not_

from formnlu_core.domain.records import Notice, ReviewItem
from formnlu_core.reading.tables.grid.collector import TableCollector
from formnlu_core.reading.tables.grid.table import Table, TableRow
from formnlu_core.reading.tables.interests import votes_in_interests
from formnlu_core.reading.tables.text.cells import read_count
from formnlu_core.reading.tables.text.labels import Role

_COUNT = re.compile(r"(?<![$\d,.])\d{1,3}(?:,\d{3})+(?![\d.])")
_WHOLE = re.compile(r"[-(]?(\d{1,3}(?:,\d{3}){0,4})\)?")
_SAMPLE = 20  # rows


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
    pages.update(row.page for table in _passed_over(notice, found, pointed) for row in table.rows if row.anchored)
    pages.update(page for table in found.tables if table.name == "transactions" for page in _spare_counts(table))
    with_trades = {trade.page for trade in notice.transactions} if pages else ()
    return [page for page, count in pages.items() if count > 1 or page in with_trades]


def _spare_counts(table: Table) -> list[int]:
    """A row gives one trade, but may have a count for each of several funds or classes."""
    counted = table.column(Role.QUANTITY)
    if counted is None or table.in_agreement or table.columns_of(Role.BOUGHT, Role.SOLD):
        return []
    spare = table.columns_of(Role.QUANTITY, Role.UNKNOWN, Role.IGNORED, Role.PERSON, Role.CLASS)[1:]

    def has_more(row: TableRow) -> bool:
        cells = [found[1] for column in spare if (found := _WHOLE.fullmatch(row.cells[column]))]
        # A short figure alone may be a code, and the count that was read may be the total of the others.
        rest = sum(int(cell.replace(",", "")) for cell in cells)
        return any("," in cell for cell in cells) and rest != abs(read_count(row.cells[counted]) or 0)

    return [row.page for row in table.rows[:_SAMPLE] if row.anchored and has_more(row)]


def _passed_over(notice: Notice, found: TableCollector, pointed: bool) -> list[Table]:
    """Tables like those of trades that gave none: any annexure's if there are no trades, and else one beside them."""
    tables = [table for table in found.tables if table.name == "transactions" and not table.in_agreement]
    if not notice.transactions:
        return [table for table in tables if pointed and table.annexure is not None]
    published = {(trade.page, trade.box) for trade in notice.transactions} if len(tables) > 1 else set()
    used = [any((row.page, row.box) in published for row in table.rows) for table in tables]
    places = {table.annexure for table in compress(tables, used)}
    return [table for table in compress(tables, map(not_, used)) if table.headed and table.annexure in places]


def _interests(notice: Notice, found: TableCollector) -> list[int]:
    if not notice.interests or votes_in_interests(notice) == notice.present_votes:
        return []
    notes = found.section_notes.get("interests", ())
    return [note.page for note in notes if note.line.phrases > 2 and _COUNT.search(note.line.text)]
