"""Rows of text to transactions."""

import re
from dataclasses import dataclass, field

from formnlu_core.records import Notice, Value
from formnlu_core.tables.banding import TableRow
from formnlu_core.tables.cells import (
    has_date,
    points_elsewhere,
    read_class,
    read_count,
    read_currency,
    read_money,
    read_text,
)
from formnlu_core.tables.date_order import Reading, period_of, read_dates
from formnlu_core.tables.labels import Role, squash
from formnlu_core.tables.natures import is_nature, read_nature
from formnlu_core.tables.rows import AmountBasis, TradeKind, Transaction
from formnlu_core.tables.scanning import Table
from formnlu_core.tables.sums import Sums, is_summary

SURE = 0.9  # OCR's confidence, below which a figure that nothing confirms is held

_DITTO = re.compile(r"""["'`]+|ditto|do\.?|as above|same""", re.I)
_PERIOD = re.compile(r"various|multiple|numerous|several|during|since|period|prior|ongoing|months|between", re.I)
_OPEN_RANGE = re.compile(r"(?:\b(?:to|and|until|through)|-)$", re.I)
_DEAREST = 400  # dollars: few securities cost more
_CHEAPEST = 0.0005


@dataclass(slots=True)
class Trade:
    """A transaction, with what its row left in doubt."""

    transaction: Transaction
    doubts: list[tuple[str, Value | None, str]] = field(default_factory=list)  # field, guess, reason
    period_assumed: bool = False
    refers_on: bool = False  # its details are said to be elsewhere


class TradeReader:
    def __init__(self, table: Table, notice: Notice, month_first_elsewhere: bool) -> None:
        self._table, self._notice, self._month_first = table, notice, month_first_elsewhere
        column = table.column
        self._date, self._date_to = column(Role.DATE), column(Role.DATE_TO)
        self._person, self._nature, self._class = column(Role.PERSON), column(Role.NATURE), column(Role.CLASS)
        self._votes, self._currency = column(Role.VOTES), column(Role.CURRENCY)
        self._counts = [
            (index, direction)
            for role, direction in ((Role.QUANTITY, None), (Role.BOUGHT, 1), (Role.SOLD, -1))
            for index in table.roles.get(role, [])[: 1 if role is Role.QUANTITY else None]
        ]
        paid = (Role.CONSIDERATION, Role.PRICE, Role.NON_CASH)
        self._paid = [(index, role) for role in paid for index in table.roles.get(role, [])]
        self._labels = [column.label for column in table.columns]
        date_label = squash(self._labels[self._date]) if self._date is not None else ""
        self._direction = 1 if "acqui" in date_label and "dispos" not in date_label else None
        self._label_class = next(filter(None, (_class_in_label(self._labels[i]) for i, _ in self._counts)), None)

    def read(self) -> list[Trade]:
        rows = self._trade_rows()
        texts = list(dict.fromkeys(text for _, text, _, _ in rows))
        readings = read_dates(texts, self._notice, self._month_first)
        trades = [
            trade
            for row, text, caption, counts in rows
            for count in counts
            if (trade := self._trade(row, text, readings[text], caption, count))
        ]
        _settle_signs([trade.transaction for trade in trades], self._direction)
        self._settle_bases([trade.transaction for trade in trades])
        return trades

    def _trade_rows(self) -> list[tuple[TableRow, str, str, list[tuple[float | None, int | None, int | None]]]]:
        """The rows that are trades, each with its date as written, the caption over it and its counts."""
        found, summaries = [], []
        date = caption = ""
        sums = Sums()
        for row in self._joined_rows():
            cells = row.cells
            own = self._date_text(cells)
            if not row.anchored:
                date, caption = (own, caption) if has_date(own) else (date, " ".join(filter(None, cells)))
                continue
            counts = [(n, way, i) for i, way in self._counts if (n := read_count(cells[i])) is not None]
            counts = [count for count in counts if count[0]] or counts[:1]
            if not counts and self._votes is not None and (votes := read_count(cells[self._votes])) is not None:
                unaffected = any(cells[index] for index, _ in self._counts)  # "N/A" for a dilution
                counts = [] if unaffected else [(votes, None, self._votes)]
            count = counts[0][0] if counts else None
            if is_summary(cells):
                summaries.append((row, own, caption, counts))
                sums.restart()
            elif (not own or _DITTO.fullmatch(own)) and self._date is not None:
                if count is not None and date and not self._is_bare_total(cells, count, sums):
                    found.append((row, date, caption, counts))
                    sums.add(count)
                elif count is not None and not found and self._table.annexure is None:
                    found.append((row, "", caption, counts))
            else:
                date = own
                found.append((row, own, caption, counts or [(None, None, None)]))
                sums.add(count or 0)
        # "Total purchases" over a period may be all that the filer gives.
        return found or [entry for entry in summaries if has_date(entry[1]) and is_nature(" ".join(entry[0].cells))]

    def _joined_rows(self) -> list[TableRow]:
        """A row's text may spill into the ruled row below it, or onto the next page."""
        rows: list[TableRow] = []
        for row in self._table.rows:
            last = rows[-1] if rows else None
            if last and last.anchored and not row.anchored and self._spills(last, row):
                last.absorb(row)
            else:
                rows.append(row)
        return rows

    def _spills(self, last: TableRow, row: TableRow) -> bool:
        date = self._date_text(row.cells)
        if date:
            before = self._date_text(last.cells)
            return bool(_OPEN_RANGE.search(before)) or date.lower().startswith("to") or not has_date(before)
        near = row.page > last.page or row.box.top - last.box.bottom < 1.5 * last.box.height
        within = all(above or not cell for above, cell in zip(last.cells, row.cells, strict=True))
        short = self._table.annexure is None or row.page > last.page
        return near and within and short and not is_summary(row.cells) and not points_elsewhere(" ".join(row.cells))

    def _date_text(self, cells: list[str]) -> str:
        text = cells[self._date] if self._date is not None else ""
        return f"{text} to {cells[self._date_to]}" if self._date_to is not None and cells[self._date_to] else text

    def _is_bare_total(self, cells: list[str], count: float, sums: Sums) -> bool:
        """An undated row with no label is a total if it says nothing of its own, or if it is the sum."""
        if self._nature is not None and cells[self._nature]:
            return False
        if sums.is_total(count):
            sums.restart()
            return True
        return self._nature is not None and not self._table.gridded and not any(cells[i] for i, _ in self._paid[1:])

    def _trade(
        self,
        row: TableRow,
        date: str,
        reading: Reading,
        caption: str,
        count: tuple[float | None, int | None, int | None],
    ) -> Trade | None:
        cells, (quantity, direction, counted) = row.cells, count
        transaction = Transaction(page=row.page, box=row.box, quantity=quantity)
        trade = Trade(transaction)
        if self._person is not None:
            transaction.person = read_text(cells[self._person])
        if self._nature is not None:
            transaction.nature = read_text(cells[self._nature])
        if self._votes is not None and "%" not in (votes := cells[self._votes]):
            same = counted is not None and votes == cells[counted]
            transaction.votes_affected = quantity if same else read_count(votes)
        named = cells[self._class] if self._class is not None else cells[counted] if counted is not None else ""
        transaction.security_class = read_class(named) or self._label_class
        self._read_consideration(cells, transaction)
        if not self._read_date(date, reading, trade):
            return None
        if quantity is None and not transaction.nature:
            return None
        trade.refers_on = self._table.annexure is None and any(map(points_elsewhere, cells))

        said = transaction.nature or self._said_elsewhere(cells, caption)
        if said and not points_elsewhere(said):
            transaction.kind, transaction.sign = read_nature(said)
        if direction:
            transaction.sign = direction
            if transaction.kind in (None, TradeKind.OTHER):
                transaction.kind = TradeKind.BUY if direction > 0 else TradeKind.SELL
        elif counted is not None and cells[counted].startswith("+"):
            transaction.sign = 1
        if row.confidences:
            self._doubt(row.confidences, counted, trade)
        return trade

    def _said_elsewhere(self, cells: list[str], caption: str) -> str | None:
        """With no column for it, the nature may stand in the consideration, beside the date or over the rows."""
        places = [index for index, _ in self._paid] + [index for index, _ in self._counts]
        texts = [cells[index].strip("0123456789,.$ ") for index in places]
        return next((text for text in (*texts, caption) if len(text) > 3 and is_nature(text)), None)

    def _read_date(self, text: str, reading: Reading, trade: Trade) -> bool:
        """Whether the row is dated as a trade is."""
        transaction = trade.transaction
        if reading.span:
            first, last = reading.span
            if reading.doubt:
                trade.doubts.append(("date" if first == last else "date_from", first.isoformat(), reading.doubt))
            elif first == last:
                transaction.date = first
            else:
                transaction.date_from, transaction.date_to = first, last
            return True
        if points_elsewhere(text) or transaction.quantity is None:
            return False
        if _PERIOD.search(text) or not read_text(text):
            transaction.date_from, transaction.date_to = period_of(self._notice)
            trade.period_assumed = True
            return bool(text or transaction.nature or transaction.consideration)
        trade.doubts.append(("date", None, f"no date can be read in {' '.join(text.split())!r}"))
        return sum(map(str.isdigit, text)) > 2 and bool(transaction.nature or transaction.consideration)

    def _read_consideration(self, cells: list[str], transaction: Transaction) -> None:
        for index, role in self._paid:
            text = read_text(cells[index])
            if not text or text in ("$ -", "$"):
                continue
            if transaction.consideration is None or role is Role.NON_CASH:
                transaction.consideration = f"{transaction.consideration} {text}" if transaction.amount else text
            if transaction.amount is None and (money := read_money(text)):
                stated = cells[self._currency] if self._currency is not None else ""
                transaction.amount = money.amount
                transaction.currency = (
                    money.currency or read_currency(stated) or read_currency(" ".join(self._labels[index:][:1]))
                ) or ("AUD" if "$" in text or "$" in self._labels[index] or "cent" in text else None)
                if role is Role.PRICE or money.per_security:
                    transaction.amount_basis = AmountBasis.PRICE
                elif money.per_security is False:
                    transaction.amount_basis = AmountBasis.TOTAL

    def _settle_bases(self, transactions: list[Transaction]) -> None:
        """A column of totals grows with the quantities, and a column of prices does not."""
        open_rows = [t for t in transactions if t.amount and t.quantity and t.amount_basis is None]
        pairs = [(abs(t.quantity or 0), t.amount or 0) for t in open_rows]
        basis = None
        if len(pairs) > 2:
            as_prices, as_totals = _spread([a for _, a in pairs]), _spread([amount / n for n, amount in pairs])
            if max(as_prices, as_totals) > 1.5 * min(as_prices, as_totals):
                basis = AmountBasis.PRICE if as_prices < as_totals else AmountBasis.TOTAL
        for transaction, (count, amount) in zip(open_rows, pairs, strict=True):
            alone = (
                AmountBasis.TOTAL if amount > _DEAREST else AmountBasis.PRICE if amount / count < _CHEAPEST else None
            )
            transaction.amount_basis = basis or alone

    def _doubt(self, confidences: list[float], counted: int | None, trade: Trade) -> None:
        transaction, reason = trade.transaction, "OCR is unsure of it"
        if self._date is not None and confidences[self._date] < SURE and transaction.date:
            trade.doubts.append(("date", transaction.date.isoformat(), reason))
        quantity, votes = transaction.quantity, transaction.votes_affected
        confirmed = (
            counted != self._votes and quantity is not None and votes is not None and abs(quantity) == abs(votes)
        )
        if counted is not None and confidences[counted] < SURE and not confirmed:
            trade.doubts.append(("quantity", None, reason))
        if self._votes is not None and votes is not None and confidences[self._votes] < SURE and not confirmed:
            trade.doubts.append(("votes_affected", None, reason))
        if transaction.amount is not None and any(confidences[index] < SURE for index, _ in self._paid):
            trade.doubts.append(("amount", None, reason))


def _class_in_label(label: str) -> str | None:
    """As in "Number of securities (Ordinary shares)"."""
    found = re.search(r"\b(?:fully paid )?ordinary(?: shares)?|\bstapled securities", label, re.I)
    return found[0] if found else None


def _spread(values: list[float]) -> float:
    ordered = sorted(values)
    return ordered[-1 - len(ordered) // 5] / ordered[len(ordered) // 5]


def _settle_signs(transactions: list[Transaction], direction: int | None) -> None:
    """A written minus decides. Where a table writes them, a figure without one is an increase."""

    def negative(transaction: Transaction) -> bool:
        return (transaction.quantity or 0) < 0 or (transaction.votes_affected or 0) < 0

    negatives = [transaction for transaction in transactions if negative(transaction)]
    sales_signed = any(transaction.kind is TradeKind.SELL for transaction in negatives)
    for transaction in transactions:
        if negative(transaction):
            transaction.sign = -1
        elif negatives and transaction.quantity and (sales_signed or transaction.kind is not TradeKind.SELL):
            transaction.sign = 1
        elif transaction.sign is None and transaction.kind in (None, TradeKind.OTHER) and transaction.quantity:
            transaction.sign = direction
        if transaction.sign == -1:
            transaction.quantity = transaction.quantity and -abs(transaction.quantity)
            transaction.votes_affected = transaction.votes_affected and -abs(transaction.votes_affected)
