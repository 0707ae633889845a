"""Which of a table's rows are trades, and not its totals, balances, captions or the overflow of the row above."""

import re
from typing import NamedTuple

from formnlu_core.reading.tables.banding import TableRow
from formnlu_core.reading.tables.cells import (
    count_in_sentence,
    has_date,
    names_class,
    points_elsewhere,
    read_count,
    read_votes,
)
from formnlu_core.reading.tables.labels import Role
from formnlu_core.reading.tables.natures import is_nature, read_nature
from formnlu_core.reading.tables.scanning import Table
from formnlu_core.reading.tables.sums import Sums, is_summary

_DITTO = re.compile(r"""["'`]+|ditto|do\.?|as above|same""", re.I)
_NET = re.compile(r"net (?:change|movement)", re.I)  # which is a trade if it has a day
_OPEN_RANGE = re.compile(r"(?:\b(?:to|and|until|through)|-)$", re.I)


class Entry(NamedTuple):
    """One trade. A row with both a number bought and a number sold has two."""

    row: TableRow
    date: str  # as written, in this row or the last that had one
    caption: str  # what stands over this group of rows
    quantity: float | None
    column: int | None  # of the quantity


class Entries:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._date, self._date_to = table.column(Role.DATE), table.column(Role.DATE_TO)
        self._nature, self._votes = table.column(Role.NATURE), table.column(Role.VOTES)
        self._counts = table.columns_of(Role.QUANTITY)[:1] + table.columns_of(Role.BOUGHT, Role.SOLD)
        self._spare = table.columns_of(Role.QUANTITY)[1:]  # as where each class has its own
        self._paid = table.columns_of(Role.CONSIDERATION, Role.PRICE, Role.NON_CASH)
        self._sums = Sums()

    def read(self) -> list[Entry]:
        entries: list[Entry] = []
        summaries: list[Entry] = []
        date = caption = ""
        captions = self._table.captions[::-1]
        rows = self._joined_rows()
        for index, row in enumerate(rows):
            while captions and (captions[-1].page, captions[-1].line.top) < (row.page, row.box.top):
                caption = captions.pop().line.text
            own = self._date_text(row.cells)
            if not row.anchored:
                if has_date(own):
                    date = own
                else:
                    caption = " ".join(filter(None, row.cells))
                continue
            counts = self._counts_in(row.cells)
            if is_summary(row.cells) and not (has_date(own) and any(map(_NET.match, row.cells))):
                summaries += [Entry(row, own, caption, *count) for count in counts]
                self._sums.restart()
                continue
            if self._date is None or (own and not _DITTO.fullmatch(own)):
                date = own
            elif counts[0][0] is None or self._is_total(row, counts[0][0], index == len(rows) - 1):
                self._sums.restart()
                continue
            elif not date and self._table.annexure is not None:
                continue
            for count, column in counts:
                entries.append(Entry(row, date, caption, count, column))
                self._sums.add(count or 0, self._direction(row.cells, column))
        # "Total purchases" over a period may be all that the filer gives.
        return entries or [e for e in summaries if has_date(e.date) and is_nature(" ".join(e.row.cells))]

    def _counts_in(self, cells: list[str]) -> list[tuple[float | None, int | None]]:
        counts: list[tuple[float | None, int | None]] = [
            (count, column) for column in self._counts if (count := read_count(cells[column])) is not None
        ]
        if len(counts) > 1:
            return [count for count in counts if count[0]] or counts[:1]
        if counts:
            return counts
        for column in self._spare:
            if (count := read_count(cells[column])) is not None:
                return [(count, column)]
        # "N/A" securities, as in a dilution, are none. A blank, or only a class, leaves the number to the votes.
        if any(cells[column] and not names_class(cells[column]) for column in self._counts):
            return [(None, None)]
        if self._votes is not None and (count := read_votes(cells[self._votes])) is not None:
            return [(count, self._votes)]
        return [(None if self._nature is None else count_in_sentence(cells[self._nature]), None)]

    def _direction(self, cells: list[str], column: int | None) -> int | None:
        if column in self._table.roles.get(Role.SOLD, ()):
            return -1
        return read_nature(cells[self._nature])[1] if self._nature is not None else None

    def _is_total(self, row: TableRow, count: float, last: bool) -> bool:
        """Whether a row with neither a date nor a label adds up others, or is a trade on the day above."""
        described = self._nature is not None and bool(row.cells[self._nature])
        if described and not row.stacked:
            return False
        paid = any(row.cells[column] for column in self._paid)
        if self._sums.is_total(count, alone=last and not paid):
            return True
        return not described and not paid and bool(self._paid or self._nature is not None) and not row.stacked

    def _joined_rows(self) -> list[TableRow]:
        """A row's text may spill into the ruled row below it, or onto the next page."""
        rows: list[TableRow] = []
        for row in self._table.rows:
            if rows and rows[-1].anchored and (self._completes if row.anchored else self._spills)(rows[-1], row):
                rows[-1].absorb(row)
            else:
                rows.append(row)
        return rows

    def _completes(self, last: TableRow, row: TableRow) -> bool:
        """Whether it has only the count that the row above lacks."""
        if self._date is None or row.cells[self._date] or (self._nature is not None and row.cells[self._nature]):
            return False
        return self._counts_in(last.cells)[0][0] is None and not is_summary(row.cells)

    def _spills(self, last: TableRow, row: TableRow) -> bool:
        if date := self._date_text(row.cells):
            before = self._date_text(last.cells)
            ranged = bool(_OPEN_RANGE.search(before)) or date.lower().startswith("to ")
            return ranged or (not has_date(before) and has_date(f"{before}\n{date}"))
        if row.page == last.page and (self._table.annexure is not None or row.box.top - last.box.bottom > 12):
            return False
        within = all(above or not cell for above, cell in zip(last.cells, row.cells, strict=True))
        return within and not is_summary(row.cells) and not points_elsewhere(" ".join(row.cells))

    def _date_text(self, cells: list[str]) -> str:
        text = cells[self._date] if self._date is not None else ""
        return f"{text} to {cells[self._date_to]}" if self._date_to is not None and cells[self._date_to] else text
