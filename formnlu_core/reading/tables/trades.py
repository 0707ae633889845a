"""Rows of text to transactions."""

import re
from dataclasses import dataclass

from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.reading.tables.anchors import ENTITY_ENDING
from formnlu_core.reading.tables.cells import names_class, points_elsewhere, read_class, read_text, read_votes
from formnlu_core.reading.tables.consideration import Consideration, settle_bases
from formnlu_core.reading.tables.date_order import DateReading, period_of, read_dates
from formnlu_core.reading.tables.entries import Entries, Entry
from formnlu_core.reading.tables.labels import Role, squash
from formnlu_core.reading.tables.natures import is_nature, read_nature
from formnlu_core.reading.tables.scanning import Table

SURE = 0.9  # OCR's confidence, below which a figure that nothing confirms is held
UNSURE = "OCR is unsure of it"

_PERIOD = re.compile(r"various|multiple|numerous|several|during|since|period|prior|ongoing|months|between", re.I)
_FIGURES = re.compile(r"\d[,.]?\d\d")
_COUNT_AS_ASIDE = re.compile(r"[A-Za-z\s]+\(")  # "Ordinary (1,000)"


@dataclass(slots=True)
class Trade:
    """A transaction, with what its row left in doubt."""

    transaction: Transaction
    doubts: tuple[tuple[str, str], ...] = ()  # field and reason
    period_assumed: bool = False
    refers_on: bool = False  # a cell says only that the details are elsewhere

    def doubt(self, name: str, reason: str) -> None:
        self.doubts += ((name, reason),)


class TradeReader:
    def __init__(self, table: Table, notice: Notice, month_first_elsewhere: bool) -> None:
        self._table, self._notice, self._month_first = table, notice, month_first_elsewhere
        self._date, self._person, self._nature, self._class, self._votes = map(
            table.column, (Role.DATE, Role.PERSON, Role.NATURE, Role.CLASS, Role.VOTES)
        )
        self._directions = dict.fromkeys(table.columns_of(Role.BOUGHT), 1)
        self._directions |= dict.fromkeys(table.columns_of(Role.SOLD), -1)
        self._consideration = Consideration(table)
        self._headed_class = table.headed_class()

    def read(self) -> list[Trade]:
        entries = Entries(self._table).read()
        readings = read_dates(list(dict.fromkeys(entry.date for entry in entries)), self._notice, self._month_first)
        trades = [trade for entry in entries if (trade := self._trade(entry, readings[entry.date]))]
        transactions = [trade.transaction for trade in trades]
        date_label = "" if self._date is None else squash(self._table.columns[self._date].label)
        _settle_signs(transactions, 1 if "acqui" in date_label and "dispos" not in date_label else None)
        settle_bases(transactions)
        return trades

    def _trade(self, entry: Entry, reading: DateReading) -> Trade | None:
        row, cells = entry.row, entry.row.cells
        counted = "" if entry.column is None else cells[entry.column]
        transaction = Transaction(page=row.page, box=row.box, quantity=entry.quantity)
        if self._person is not None:
            transaction.person = read_text(cells[self._person])
        elif entry.caption and entry.caption.count(" ") < 12 and ENTITY_ENDING.search(entry.caption):
            transaction.person = entry.caption
        if self._nature is not None:
            transaction.nature = read_text(cells[self._nature])
        if self._votes is not None:
            votes = cells[self._votes]
            transaction.votes_affected = entry.quantity if votes == counted else read_votes(votes)
        named = counted if self._class is None else cells[self._class]
        transaction.security_class = read_class(named) or self._headed_class or _class_in_caption(entry.caption)
        self._consideration.fill(transaction, cells)

        trade = Trade(transaction, refers_on=self._table.annexure is None and any(map(points_elsewhere, cells)))
        if not self._read_date(entry.date, reading, trade):
            return None
        if entry.quantity is None:
            written = " ".join(cells[index] for index in self._table.columns_of(Role.QUANTITY, Role.BOUGHT, Role.SOLD))
            if _FIGURES.search(written) and not trade.refers_on:
                trade.doubt("quantity", f"no number can be read in {' '.join(written.split())!r}")
            elif trade.refers_on or not transaction.nature:
                return None
        said = transaction.nature or self._said_elsewhere(transaction.consideration or "", counted, entry.caption)
        if said and not points_elsewhere(said):
            transaction.kind, transaction.sign = read_nature(said)
        if transaction.kind is TradeKind.BUY and _COUNT_AS_ASIDE.match(counted) and entry.quantity:
            transaction.quantity = abs(entry.quantity)
            if self._votes is not None and cells[self._votes] == counted:
                transaction.votes_affected = transaction.quantity
        if entry.column in self._directions:
            transaction.sign = self._directions[entry.column]
            transaction.kind = transaction.kind or (TradeKind.BUY if transaction.sign > 0 else TradeKind.SELL)
        elif counted.startswith("+"):
            transaction.sign = 1
        if row.confidences:
            self._doubt(row.confidences, entry.column, trade)
        return trade

    def _said_elsewhere(self, *places: str) -> str | None:
        """With no column for it, the nature may stand in the consideration, beside the count or over the rows."""
        texts = (place.strip("0123456789,.$ ") for place in places)
        return next((text for text in texts if len(text) > 2 and text.count(" ") < 12 and is_nature(text)), None)

    def _read_date(self, text: str, reading: DateReading, trade: Trade) -> bool:
        """Whether the row is dated as a trade is."""
        transaction = trade.transaction
        if reading.span:
            first, last = reading.span
            if first == last:
                transaction.date = first
            else:
                transaction.date_from, transaction.date_to = first, last
            if reading.doubt:
                for name in ("date",) if first == last else ("date_from", "date_to"):
                    trade.doubt(name, reading.doubt)
            return True
        if points_elsewhere(text) or transaction.quantity is None:
            return False
        described = bool(transaction.nature or transaction.consideration)
        if _PERIOD.search(text) or not read_text(text):
            transaction.date_from, transaction.date_to = period_of(self._notice)
            trade.period_assumed = True
            return described or bool(read_text(text))
        trade.doubt("date", f"no date can be read in {' '.join(text.split())!r}")
        return described and sum(map(str.isdigit, text)) > 2

    def _doubt(self, confidences: list[float], counted: int | None, trade: Trade) -> None:
        quantity, votes = trade.transaction.quantity, trade.transaction.votes_affected
        confirmed = counted != self._votes and quantity and votes and abs(quantity) == abs(votes)
        sources: dict[str, list[int | None]] = {"amount": [*self._consideration.columns]}
        if trade.transaction.date != self._notice.event_date:
            sources |= {name: [self._date] for name in ("date", "date_from", "date_to")}
        if not confirmed:
            sources |= {"quantity": [counted], "votes_affected": [self._votes]}
        for name, columns in sources.items():
            unsure = any(column is not None and confidences[column] < SURE for column in columns)
            if unsure and getattr(trade.transaction, name) is not None and all(name != d[0] for d in trade.doubts):
                trade.doubt(name, UNSURE)


def _class_in_caption(caption: str) -> str | None:
    words = list(dict.fromkeys(caption.split()))  # it may stand over both the number and the votes
    return " ".join(words) if words and all(map(names_class, words)) else None


def _settle_signs(transactions: list[Transaction], direction: int | None) -> None:
    """A written minus decides. Where a table writes them, a figure without one is an increase."""

    def negative(transaction: Transaction) -> bool:
        return (transaction.quantity or 0) < 0 or (transaction.votes_affected or 0) < 0

    negatives = [transaction for transaction in transactions if negative(transaction)]
    sales_signed = any(transaction.kind is TradeKind.SELL for transaction in negatives)
    for transaction in transactions:
        if negative(transaction):
            transaction.sign = -1
        elif transaction.kind is TradeKind.DILUTION:
            continue  # its number is the holding that was diluted
        elif negatives and transaction.quantity and (sales_signed or transaction.kind is not TradeKind.SELL):
            transaction.sign = 1
        elif transaction.sign is None and transaction.kind in (None, TradeKind.OTHER) and transaction.quantity:
            transaction.sign = direction
        if transaction.sign == -1:
            transaction.quantity = transaction.quantity and -abs(transaction.quantity)
            transaction.votes_affected = transaction.votes_affected and -abs(transaction.votes_affected)
