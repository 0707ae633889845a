"""What each of a table's rows is: an entry, a total, or the rest of its neighbour."""

from itertools import filterfalse, pairwise

from formnlu_core.reading.tables.grid.table import Table, TableRow
from formnlu_core.reading.tables.text.cells import (
    closes_range,
    has_date,
    is_ditto,
    names_month,
    opens_range,
    points_elsewhere,
    read_count,
)
from formnlu_core.reading.tables.text.labels import COUNTS, PARTIES, Role
from formnlu_core.reading.tables.text.natures import is_nature
from formnlu_core.reading.tables.text.totals import closes_balance, is_summary, opens_balance

_NEAR = 12  # points of paper, at most, between a row and its overflow


def is_total(*, labelled: bool, adds_up: int, described: int, lacking: bool) -> bool:
    """Scores a row with a count as a total or a balance, and as an entry.

    `adds_up` is how many rows its count is the sum of. `described` is how much it has of what an entry has, such as a
    date, a nature and a name, and `lacking` whether the table's entries do have them.
    """
    as_total = 4.0 * labelled + (0, 0.75, 2.5)[min(adds_up, 2)] + 1.0 * (lacking and not described)
    as_entry = 0.5 + 1.1 * (0 if labelled else min(described, 3))
    return as_total > as_entry


class Sums:
    """Running sums of a table's counts, to know a total that has no label, and the rows that a total bears out."""

    def __init__(self) -> None:
        self._counts: list[tuple[float, float]] = []  # the sums before each row, as written and as signed
        self._written = self._signed = 0.0
        self._restarted = 0

    def add(self, count: float, sign: int | None = None) -> None:
        self._counts.append((self._written, self._signed))
        self._written += count
        self._signed += sign * abs(count) if sign else count

    def restart(self) -> None:
        self._restarted = len(self._counts)

    def rows_in(self, total: float) -> int:
        """How many of the last rows add up to it: those since the last subtotal, or all."""
        for start in (self._restarted, 0):
            if start < len(self._counts):
                written, signed = self._counts[start]
                if any(abs(abs(total) - abs(own)) < 1 for own in (self._written - written, self._signed - signed)):
                    return len(self._counts) - start
        return 0


def change_in_balance(table: Table) -> int | None:
    """From the opening balance in a table's first row to the closing one in its last, if it has just those two."""
    column, rows = table.column(Role.QUANTITY), [row for row in table.rows if row.anchored]
    if len(rows) < 3 or not (opens_balance(rows[0].cells) and closes_balance(rows[-1].cells)):
        return None
    opening, closing = (read_count(row.cell(column)) for row in (rows[0], rows[-1]))
    if opening is None or closing is None or any(opens_balance(row.cells) for row in rows[1:]):
        return None
    return round(closing - opening)


def whole_rows(table: Table) -> list[TableRow]:
    """With text that spilled into the next ruled row or page put back, and ditto marks filled in."""
    rows: list[TableRow] = []
    joining = _Joining(table)
    figures = table.columns_of(Role.CONSIDERATION, *COUNTS) if table.name == "transactions" else []
    named = table.column(Role.DATE, *PARTIES) or 0
    for row in filterfalse(_is_dirt, table.rows) if table.scanned else table.rows:
        if rows and not (row.anchored and row.cells[named] and rows[-1].anchored) and joining.continues(rows[-1], row):
            rows[-1].absorb(row)
        else:
            rows.append(row)
    if dittos := {text for text in texts_in(rows) if text[:1] in "\"'`dDsSaA" and is_ditto(text)}:
        for above, row in pairwise(rows):
            for column, text in enumerate(row.cells):
                # Words in place of a trade's figure refer to all that is above. They do not make another trade.
                if text in dittos and not (column in figures and " " in text):
                    row.take(column, [above])
                    row.stacked = True
    for column in table.columns_of(*PARTIES, Role.NATURE) if table.scanned else ():
        for above, row in pairwise(rows):
            if len(above.cells[column]) > 3 and _is_misread_ditto(row, column):
                row.take(column, [above])
    if (date := table.column(Role.DATE)) is not None:
        _drop_month_headings(rows, date)
        _share_ranges(rows, date)
    return rows


def texts_in(rows: list[TableRow]) -> set[str]:
    """A long table has few, so a question is quicker asked of these than of each cell."""
    return set().union(*[row.cells for row in rows])


def _is_dirt(row: TableRow) -> bool:
    """OCR makes a doubtful character or two of a speck."""
    return all(len(cell) < 2 for cell in row.cells) and bool(row.inks_of(*range(len(row.cells))))


def _is_misread_ditto(row: TableRow, column: int) -> bool:
    """OCR makes one doubtful character of a ditto mark."""
    text = row.cells[column]
    return len(text) == 1 and bool(row.inks_of(column)) and not is_nature(text)


def _drop_month_headings(rows: list[TableRow], column: int) -> None:
    """A month's name over its rows stands in their column of dates, and joins the first of them."""
    for row in [row for row in rows if "\n" in row.cells[column]]:
        heading, _, rest = row.cells[column].partition("\n")
        if names_month(heading) and has_date(rest) and not (closes_range(rest) or names_month(rest)):
            row.cells[column] = rest


def _share_ranges(rows: list[TableRow], column: int) -> None:
    """A range that wraps may have one end beside each of two counts."""
    texts = {row.cells[column] for row in rows}
    opening, closing = set(filter(opens_range, texts)), set(filter(closes_range, texts))
    for above, row in pairwise(rows) if opening or closing else ():
        first, second = above.cells[column], row.cells[column]
        if (
            (first in opening or second in closing)
            and has_date(first.rstrip("to-& "))
            and has_date(f"{first}\n{second}")
        ):
            above.take(column, [above, row])
            row.take(column, [above])
            row.stacked = True


class _Joining:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._date, self._count = table.column(Role.DATE), table.column(Role.QUANTITY)
        self._naming = table.columns_of(Role.DATE, *PARTIES, *[Role.NATURE] * (table.name == "transactions"))

    def continues(self, last: TableRow, row: TableRow) -> bool:
        if is_summary(row.cells) or is_summary(last.cells):
            return False
        return self._completes(last, row) if row.anchored else self._overflows(last, row)

    def _completes(self, last: TableRow, row: TableRow) -> bool:
        """Whether the row above is only the start of this one, which has the count."""
        if self._count is None or read_count(last.cell(self._count)) is not None:
            return False
        filled = sum(map(bool, last.cells))
        if not last.anchored and row.page > last.page and self._table.gridded:  # the foot of the page cut it
            return not (last.cell(self._date) and row.cell(self._date)) and not any(map(points_elsewhere, last.cells))
        return filled > 1 and bool(self._naming) and not any(row.cells[column] for column in self._naming)

    def _overflows(self, last: TableRow, row: TableRow) -> bool:
        if not last.anchored:
            return False
        if date := row.cell(self._date):
            before = last.cell(self._date)
            return opens_range(before) or closes_range(date) or (not has_date(before) and has_date(f"{before}\n{date}"))
        within = all(above or not cell for above, cell in zip(last.cells, row.cells, strict=True))
        filled, above = sum(map(bool, row.cells)), sum(map(bool, last.cells))
        if row.page > last.page:
            return within or self._table.name != "transactions"
        gap = row.box.top - last.box.bottom
        if self._table.name == "transactions":
            return (
                within and self._table.annexure is None and gap <= _NEAR and not points_elsewhere(" ".join(row.cells))
            )
        near = self._table.gridded and gap <= 2 * last.box.height
        return near and (self._table.name != "interests" or filled < above - 1)
