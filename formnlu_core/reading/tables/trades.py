"""A table's entries as transactions."""

import re
from functools import cache, lru_cache
from operator import itemgetter

from formnlu_core.domain.forms import form_of
from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import AmountBasis, TradeKind, Transaction
from formnlu_core.reading.tables.entries import Entry
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.signs import Trade, column_odds, read_signs, written_odds
from formnlu_core.reading.tables.text.cells import (
    ends_entity,
    names_class,
    points_elsewhere,
    read_class,
    read_text,
    read_votes,
)
from formnlu_core.reading.tables.text.date_order import DateReading, period_of, read_dates
from formnlu_core.reading.tables.text.labels import Role
from formnlu_core.reading.tables.text.money import Money, in_cents, pay, read_currency, read_sums, settle_bases
from formnlu_core.reading.tables.text.natures import is_nature, read_nature

_FIGURES = "0123456789,.$()- "
_ACQUIRED = re.compile(r"acqui|purchas|bought|\bbuy", re.I)
_DISPOSED = re.compile(r"dispos|\b(?:sale|sold|sell)", re.I)
_DIGITS = re.compile(r"\d+")


class TradeReader:
    def __init__(self, table: Table, notice: Notice, month_first_elsewhere: bool) -> None:
        self._table, self._notice, self._month_first = table, notice, month_first_elsewhere
        self._date, self._class, self._votes, self._currency = map(
            table.column, (Role.DATE, Role.CLASS, Role.VOTES, Role.CURRENCY)
        )
        self._person = table.column(Role.PERSON, Role.REGISTERED)
        detailed = any(column.field == "details" for section in form_of(notice).sections for column in section.columns)
        self._natures = sorted(table.columns_of(Role.NATURE)[: 1 + detailed])
        self._sides = dict.fromkeys(table.columns_of(Role.BOUGHT), 1) | dict.fromkeys(table.columns_of(Role.SOLD), -1)
        paid = [
            (column, role, table.columns[column].label)
            for role in (Role.CONSIDERATION, Role.PRICE, Role.NON_CASH)
            for column in table.columns_of(role)
        ]
        self._paid = [(role, read_currency(label), in_cents(label)) for _, role, label in paid]
        self._paid_in = itemgetter(*(column for column, _, _ in paid), self._currency or 0)
        self._headed_class = table.headed_class()
        self._wording, self._payment = cache(self._read_wording), cache(self._read_payment)
        # The person's cell comes twice, so that this gives a tuple even where there is no nature.
        person = self._date or 0 if self._person is None else self._person
        self._words_in = itemgetter(person, person, *self._natures)

    def read(self, entries: list[Entry]) -> list[Trade]:
        readings = read_dates(list(dict.fromkeys(entry.date for entry in entries)), self._notice, self._month_first)
        trades = [trade for entry in entries if (trade := self._trade(entry, readings[entry.date]))]
        read_signs(trades, self._way())
        settle_bases([trade.row for trade in trades])
        return trades

    def _way(self) -> int:
        """What the header calls its rows. That does not count beside a nature, except on a Form 603."""
        table, initial = self._table, self._notice.form == "603"
        labels = " ".join(column.label for column in table.columns)
        way = bool(_ACQUIRED.search(labels) or (initial and table.annexure is None)) - bool(_DISPOSED.search(labels))
        return way if not self._natures or (initial and way > 0) else 0

    def _trade(self, entry: Entry, reading: DateReading) -> Trade | None:
        cells, count = entry.cells, entry.count
        counted = "" if entry.column is None else cells[entry.column]
        # A long table says the same words in row after row.
        named = counted if self._class is None else cells[self._class]
        person, nature, security_class, kind, said = self._wording(
            self._words_in(cells), read_class(named), entry.caption
        )
        row = Transaction(
            page=entry.row.page,
            box=entry.row.box,
            person=person,
            nature=nature,
            kind=kind,
            security_class=security_class,
            quantity=count and abs(count),
        )
        trade = Trade(row, entry, said, written_odds(count, counted))
        if self._votes is not None:
            votes = count if cells[self._votes] == counted else read_votes(cells[self._votes], count)
            row.votes_affected = votes and abs(votes)
            if votes and votes != count and votes < 0:
                trade.written = min(trade.written, written_odds(votes, cells[self._votes]))
        if self._paid:
            row.consideration, sums = self._payment(self._paid_in(cells))
            if sums:
                pay(row, sums)
        trade.refers_on = self._table.annexure is None and any(map(points_elsewhere, cells))

        if reading.span and reading.span[0] == reading.span[1] and not reading.doubt:
            row.date = reading.span[0]
        elif not self._read_period(entry.date, reading, trade):
            return None
        if count is None and not self._stands_without_count(trade, counted):
            return None
        if not nature and (told := _said_elsewhere(row.consideration, counted.strip(_FIGURES), entry.caption)):
            row.kind, trade.said = read_nature(told)
        if entry.column in self._sides:
            trade.written = column_odds(side := self._sides[entry.column])
            row.kind = row.kind or (TradeKind.BUY if side > 0 else TradeKind.SELL)
        return trade

    def _read_wording(
        self, words: tuple[str, ...], security_class: str | None, caption: str
    ) -> tuple[str | None, str | None, str | None, TradeKind | None, float]:
        """The person, the nature, the class, the kind, and the log odds of an increase."""
        person = read_text(words[0]) if self._person is not None else None
        if self._person is None and caption.count(" ") < 12 and ends_entity(caption):
            person = caption
        parts = list(filter(None, map(read_text, words[2:])))
        nature, told = ": ".join(parts) or None, [read_nature(part) for part in parts if not points_elsewhere(part)]
        kind, said = max(told, key=lambda one: abs(one.lean), default=(None, 0.0))
        return person, nature, security_class or self._headed_class or _class_in_caption(caption), kind, said

    def _read_payment(self, cells: tuple[str, ...]) -> tuple[str | None, list[Money]]:
        """The consideration and its sums. The last of the cells is the currency's."""
        consideration, sums = None, []
        named = None if self._currency is None else read_currency(cells[-1])
        for cell, (role, headed, cents) in zip(cells, self._paid, strict=False):
            if not (text := read_text(cell)):
                continue
            if consideration is None:
                consideration = text
            elif role is Role.NON_CASH:
                consideration += f" {text}"
            for amount, currency, basis in read_sums(cell):
                if role is Role.NON_CASH and not currency:
                    continue
                if cents and not currency:
                    amount, currency = round(amount / 100, 8), "$"
                if currency in (None, "$"):
                    currency = named or headed or currency
                sums.append(Money(amount, currency, AmountBasis.PRICE if role is Role.PRICE else basis))
        return consideration, sums

    def _read_period(self, text: str, reading: DateReading, trade: Trade) -> bool:
        """For a row with no one sure day. Says whether it is a trade all the same."""
        row = trade.row
        if reading.span:
            first, last = reading.span
            if first == last:
                row.date = first
            else:
                row.date_from, row.date_to = first, last
            if reading.doubt:
                trade.doubt("date", reading.doubt)
            return True
        described = bool(row.nature or row.consideration)
        if len("".join(_DIGITS.findall(text))) > 2 and not points_elsewhere(text):
            trade.doubt("date", f"no date can be read in {' '.join(text.split())!r}")
            return described and (row.quantity is not None or trade.entry.column is not None)
        row.date_from, row.date_to = period_of(self._notice)
        trade.period_assumed = True
        return row.quantity is not None and (described or (bool(read_text(text)) and not points_elsewhere(text)))

    def _stands_without_count(self, trade: Trade, counted: str) -> bool:
        """As a dilution does, or a trade whose count cannot be read."""
        scanned = trade.entry.row.inks is not None
        if counted and not trade.refers_on:
            trade.doubt("quantity", f"no number can be read in {' '.join(counted.split())!r}")
        elif scanned and not trade.refers_on and (trade.row.amount or self._table.annexure is not None):
            trade.doubt("quantity", "OCR found no number")
        return bool(trade.doubts and trade.doubts[-1][0] == "quantity") or bool(
            trade.row.nature and not trade.refers_on
        )


@lru_cache(maxsize=1_000)
def _said_elsewhere(*places: str | None) -> str | None:
    """With no column for it, the nature may stand in the consideration, beside the count or over the rows."""
    for place in places:
        text = (place or "").strip(_FIGURES)
        if len(text) > 2 and text.count(" ") < 12 and is_nature(text):
            return text
    return None


def _class_in_caption(caption: str) -> str | None:
    words = list(dict.fromkeys(caption.split()))  # it may stand over both the number and the votes
    return " ".join(words) if words and all(map(names_class, words)) else None
