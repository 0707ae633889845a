"""The rows of a table that are trades, each with its count and its date."""

import re
from itertools import filterfalse, pairwise

from msgspec import Struct, field

from formnlu_core.domain.rows import TradeKind
from formnlu_core.reading.tables.grid.table import Table, TableRow
from formnlu_core.reading.tables.row_kinds import Sums, is_total, texts_in, whole_rows
from formnlu_core.reading.tables.text.cells import (
    count_in_sentence,
    has_date,
    is_ditto,
    names_class,
    names_period,
    points_elsewhere,
    read_count,
    read_votes,
    usual_count,
)
from formnlu_core.reading.tables.text.labels import Role
from formnlu_core.reading.tables.text.money import DEAREST, read_sums
from formnlu_core.reading.tables.text.natures import read_nature
from formnlu_core.reading.tables.text.readings import Choice
from formnlu_core.reading.tables.text.totals import is_summary, labels_total

_NET = re.compile(r"net (?:change|movement)", re.I)  # which is a trade if it has a day


class Entry(Struct, gc=False):
    """One trade or interest. A row with both a number bought and a number sold has two."""

    row: TableRow
    cells: list[str]  # on a scan, as the evidence would have them
    column: int | None  # of the count
    count: float | None  # with its sign as written
    date: str = ""
    dated: TableRow | None = None  # this row, or the last that had a date
    caption: str = ""  # what stands over this group of rows
    step: float | None = None  # in the running balance
    in_total: bool = False  # a total in the table bears its count out
    choices: dict[str, Choice] = field(default_factory=dict)  # on a scan, for each field that OCR read


def trade_entries(table: Table, change: int | None) -> list[Entry]:
    """`change` is the notice's change in votes."""
    return _Entries(table, change).read()


class _Entries:
    def __init__(self, table: Table, change: int | None) -> None:
        self._table, self._change = table, change
        self._date, self._date_to = table.column(Role.DATE), table.column(Role.DATE_TO)
        self._nature, self._votes = table.column(Role.NATURE), table.column(Role.VOTES)
        used = 0 if Role.BOUGHT in table.roles and Role.SOLD in table.roles else 1  # a third count is their difference
        self._counts = table.columns_of(Role.QUANTITY)[:used] + table.columns_of(Role.BOUGHT, Role.SOLD)
        self._spare = table.columns_of(Role.QUANTITY)[used:]  # as where each class has its own
        self._paid = table.columns_of(Role.CONSIDERATION, Role.PRICE, Role.NON_CASH)
        self._entries: list[Entry] = []
        self._sums, self._payments, self._summed = Sums(), Sums(), 0  # and how many entries are in them
        self._last = next((row for row in reversed(table.rows) if row.anchored), None)

    def read(self) -> list[Entry]:
        rows, entries = whole_rows(self._table), self._entries
        labels = {text for text in texts_in(rows) if text >= ":" and labels_total(text)}
        labels |= self._labels_among_dates(rows)
        totals: list[Entry] = []
        day = self._date if self._date_to is None else None
        only = self._counts[0] if len(self._counts) == 1 else None
        date, dated, caption, captions = "", None, "", self._table.captions[::-1]
        for row in rows:
            while captions and (captions[-1].page, captions[-1].line.top) < (row.page, row.box.top):
                caption = captions.pop().line.text
            own = row.cells[day] if day is not None else self._date_text(row.cells)
            if not row.anchored and not self._lost_its_count(row, own):
                if has_date(own):
                    date, dated = own, row
                else:
                    caption = " ".join(filter(None, row.cells))
                continue
            if own and only is not None and (usual := usual_count(row.cells[only])) and labels.isdisjoint(row.cells):
                date, dated = own, row  # plainly an entry, as nearly all are
                entries.append(Entry(row, row.cells, only, usual[0], own, row, caption))
                continue
            counts = self._counts_in(row.cells)
            if (not own or not labels.isdisjoint(row.cells)) and self._is_total(row, own, counts[0][1], own in labels):
                totals += [Entry(row, row.cells, *count, own, row, caption) for count in counts]
                continue
            before_any_date = not date and self._table.annexure is not None
            if not own and self._date is not None and (counts[0][1] is None or before_any_date):
                continue
            if own:
                date, dated = own, row
            for column, count in counts:
                entries.append(Entry(row, row.cells, column, count, date, dated, caption))
        self._fill_blanks()
        self._follow_balance(rows)
        aggregates = self._aggregates(totals)
        return sorted(entries + aggregates, key=lambda one: (one.row.page, one.row.box.top)) if aggregates else entries

    def _labels_among_dates(self, rows: list[TableRow]) -> set[str]:
        """Where most rows have a date and a nature, a row with words for the one and none of the other is a total."""
        if self._date is None or self._nature is None:
            return set()
        bare = [row.cells[self._date] for row in rows if row.anchored and not row.cells[self._nature]]
        words = {text for text in bare if text[:1].isalpha() and not any(map(str.isdigit, text))}
        return set(filterfalse(names_period, words)) if 3 * len(bare) < 2 * len(rows) else set()

    def _lost_its_count(self, row: TableRow, date: str) -> bool:
        """A date with a payment or votes is a trade, as is one with a nature where OCR may have passed over a digit.

        In a ruled row of its own, the date need not be legible.
        """
        dated = has_date(date) or (row.ruled_off and date[-2:].isdigit())
        described = row.inks is not None and self._table.annexure is not None and row.cell(self._nature)
        return dated and bool(described or self._payment(row.cells) or read_votes(row.cell(self._votes)))

    def _is_total(self, row: TableRow, date: str, count: float | None, named: bool) -> bool:
        for entry in self._entries[self._summed :]:
            self._sums.add(entry.count or 0, self._sign(entry))
            self._payments.add(self._payment(entry.cells), self._sign(entry))
        self._summed = len(self._entries)
        adds_up = self._sums.rows_in(count) if count else 0
        labelled = (named or is_summary(row.cells)) and not (has_date(date) and any(map(_NET.match, row.cells)))
        described = bool(row.cell(self._nature)) and not row.stacked
        paid_for = self._rows_paid_for(row, count, adds_up)
        paid = not paid_for and any(row.cells[column] for column in self._paid)
        shares_row = row.stacked and (not adds_up or any(names_class(row.cells[column]) for column in self._counts))
        total = is_total(
            labelled=labelled,
            adds_up=max(adds_up, paid_for),
            described=2 * (described or has_date(date)) + (paid or shares_row),
            lacking=self._nature is not None or bool(self._paid),
        )
        if total:
            for entry in self._entries[-adds_up:] if adds_up else ():
                entry.in_total = True
            self._sums.restart()
            self._payments.restart()
        return total

    def _aggregates(self, totals: list[Entry]) -> list[Entry]:
        """Totals over a period, such as "Aggregate purchases", that are all that the filer gives of their kind."""
        dated = [total for total in totals if total.date[-1:].isdigit() and is_summary(total.cells)]
        listed = set(map(self._sign, self._entries)) if dated else set()

        def stands_alone(total: Entry) -> bool:
            way = read_nature(next(filter(labels_total, total.cells))).sign or self._sign(total)
            return listed.isdisjoint((way, None)) if way else not listed and self._payment(total.cells) > 0

        return list(filter(stands_alone, dated))

    def _payment(self, cells: list[str]) -> float:
        amounts = (money.amount for column in self._paid for money in read_sums(cells[column]))
        return max(amounts, default=0)

    def _rows_paid_for(self, row: TableRow, count: float | None, adds_up: int) -> int:
        """How many rows the last row's payment sums. That tells a total of one trade, or with a misread count."""
        payment = self._payment(row.cells)
        if row is not self._last or payment <= DEAREST or row.stacked or row.cell(self._table.column(Role.PERSON)):
            return 0
        rows = self._payments.rows_in(payment)
        # The same figures again may be a second, like parcel.
        repeats = adds_up == 1 and abs(self._change or 0) != 2 * abs(count or 0)
        return rows if repeats or rows > 1 else 0

    def _counts_in(self, cells: list[str]) -> list[tuple[int | None, float | None]]:
        counts: list[tuple[int | None, float | None]] = [
            (column, count) for column in self._counts if (count := read_count(cells[column])) is not None
        ]
        if counts:
            return counts if len(counts) == 1 else [count for count in counts if count[1]] or counts[:1]
        for column in self._spare:
            if (count := read_count(cells[column])) is not None:
                return [(column, count)]
        written = next((column for column in self._counts if cells[column]), None)
        if written is not None and sum(map(str.isdigit, cells[written])) > 2 and not points_elsewhere(cells[written]):
            return [(written, None)]
        # "N/A" securities, as in a dilution, are none. A blank, or only a class, leaves the number to the votes.
        if written is not None and not (names_class(cells[written]) or is_ditto(cells[written])):
            return [(None, None)]
        if self._votes is not None and (count := read_votes(cells[self._votes])) is not None:
            return [(self._votes, count)]
        nature = "" if self._nature is None else cells[self._nature]
        if read_nature(nature).kind is TradeKind.DILUTION:
            return [(None, None)]
        places = [nature, *(cells[column] for column in self._paid if not self._counts)]
        return [(None, next(filter(None, map(count_in_sentence, places)), None))]

    def _sign(self, entry: Entry) -> int | None:
        if entry.column in self._table.roles.get(Role.SOLD, ()):
            return -1
        return None if self._nature is None else read_nature(entry.cells[self._nature]).sign

    def _date_text(self, cells: list[str]) -> str:
        text = cells[self._date] if self._date is not None else ""
        return f"{text} to {cells[self._date_to]}" if self._date_to is not None and cells[self._date_to] else text

    def _fill_blanks(self) -> None:
        """A name or a nature may be written only where it changes, or in a cell that runs on over the page."""
        for column in (self._table.column(Role.PERSON), self._nature):
            blanks = [entry.cells[column] for entry in self._entries].count("") if column is not None else 0
            if column is None or not blanks:
                continue
            usual = column != self._nature or 2 * blanks >= len(self._entries)
            runs_on = False
            for above, entry in pairwise(self._entries):
                runs_on = not entry.cells[column] and (
                    runs_on or (entry.row.page > above.row.page and not entry.row.inks)
                )
                if not entry.cells[column] and (usual or runs_on or entry.dated is not entry.row):
                    entry.row.take(column, [above.row])

    def _follow_balance(self, rows: list[TableRow]) -> None:
        """A running balance gives each row's change, whether the latest row is last or first."""
        if (column := self._table.column(Role.BALANCE)) is None:
            return
        balances = {id(row): balance for row in rows if (balance := read_count(row.cells[column])) is not None}
        downward = {key: now - before for (_, before), (key, now) in pairwise(balances.items())}
        upward = {key: now - before for (key, now), (_, before) in pairwise(balances.items())}

        def fitting(steps: dict[int, float]) -> list[tuple[Entry, float]]:
            pairs = ((entry, steps.get(id(entry.row), 0)) for entry in self._entries)
            return [(entry, step) for entry, step in pairs if step and abs(abs(step) - abs(entry.count or 0)) < 1]

        label = self._table.columns[column].label.lower()
        opening = any(word in label for word in ("open", "before", "prior", "previous"))
        for entry, step in max(fitting(downward), fitting(upward), key=len):
            entry.step = -step if opening else step
