"""A table's entries as transactions."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat
from operator import attrgetter

from formnlu_core.domain.forms import form_of
from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import AmountBasis, TradeKind, Transaction
from formnlu_core.reading.tables.entries import Entry
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.signs import DEALS, Trade, column_odds, read_signs, written_odds
from formnlu_core.reading.tables.text.cells import (
    ends_entity,
    names_class,
    points_elsewhere,
    read_class,
    read_text,
    read_votes,
)
from formnlu_core.reading.tables.text.date_order import DateReading, period_of, read_dates
from formnlu_core.reading.tables.text.labels import COUNTS, Role, well_spelled
from formnlu_core.reading.tables.text.money import Money, in_cents, pay, read_currency, read_sums, settle_bases
from formnlu_core.reading.tables.text.natures import Nature, is_nature, read_nature

_FIGURES = "0123456789,.$()- "
_ACQUIRED = re.compile(r"acqui|purchas|bought|\bbuy|\bcost", re.I)
_DISPOSED = re.compile(r"dispos|\b(?:sale|sold|sell|proceeds)", re.I)
_CLEAR = 3  # log odds
_DIGITS = re.compile(r"\d+")
_OF_ENTRY = [attrgetter(name) for name in ("row", "cells", "column", "count", "date", "caption")]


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
        self._paid_in = [column for column, _, _ in paid]
        self._headed_class = table.headed_class()

    def read(self, entries: list[Entry]) -> list[Trade]:
        """A long table says the same in row after row, so it is read by column, and each distinct text once."""
        if not entries:
            return []
        rows, cells, places, counts, dates, captions = (list(map(field, entries)) for field in _OF_ENTRY)
        columns: dict[int | None, Sequence[str]] = dict(enumerate(zip(*cells, strict=True)))
        columns[None] = [""] * len(cells)  # for a role that the table lacks
        counted = ["" if place is None else own[place] for own, place in zip(cells, places, strict=True)]
        classes = map(read_class, counted if self._class is None else columns[self._class])
        natures = map(columns.__getitem__, self._natures)
        wordings = map(cache(self._wording), columns[self._person], classes, captions, *natures)
        person, nature, security_class, kind, said = zip(*wordings, strict=True)
        payments = list(map(cache(self._payment), *(columns[column] for column in (self._currency, *self._paid_in))))
        votes = [None] * len(cells) if self._votes is None else list(map(_votes, columns[self._votes], counted, counts))
        readings = read_dates(list(dict.fromkeys(dates)), self._notice, self._month_first)
        days = {text: reading.day for text, reading in readings.items()}
        transactions = Transaction.from_columns(
            page=[row.page for row in rows],
            box=[row.box for row in rows],
            date=map(days.__getitem__, dates),
            person=person,
            nature=nature,
            kind=kind,
            security_class=security_class,
            quantity=[count and abs(count) for count in counts],
            votes_affected=[own and abs(own) for own in votes],
            consideration=[consideration for consideration, _ in payments],
        )
        written = map(written_odds, counts, counted, votes, columns[self._votes])
        if marks := next((columns[column] for column in self._natures if "+" in columns[column]), None):
            written = map(written_odds, (-(mark == "-") for mark in marks), marks, repeat(None), marks)
        candidates, trades = map(Trade, transactions, entries, said, written), []
        for trade, text, (_, sums) in zip(candidates, counted, payments, strict=True):
            row, entry = trade.row, trade.entry
            if sums:
                pay(row, sums)
            trade.refers_on = self._table.annexure is None and any(map(points_elsewhere, entry.cells))
            if not (row.date or self._read_period(entry.date, readings[entry.date], trade)):
                continue
            if entry.count is None and not self._stands_without_count(trade, text):
                continue
            if not row.nature and (told := _said_elsewhere(entry.caption, row.consideration, text.strip(_FIGURES))):
                row.kind, trade.said = told
            if entry.column in self._sides:
                trade.written = column_odds(side := self._sides[entry.column])
                row.kind = row.kind or (TradeKind.BUY if side > 0 else TradeKind.SELL)
            trades.append(trade)
        read_signs(trades, self._way())
        settle_bases([trade.row for trade in trades])
        return trades

    def _way(self) -> int:
        """What the header calls its rows. That does not count beside a nature, except on a Form 603."""
        table, initial = self._table, self._notice.form == "603"
        labels = well_spelled(" ".join(column.label for column in table.columns))
        # A column that is not understood may hold the natures.
        as_asked = table.annexure is None or not (self._natures or table.columns_of(Role.UNKNOWN) or table.scanned)
        way = bool(_ACQUIRED.search(labels) or (initial and as_asked)) - bool(_DISPOSED.search(labels))
        return way if not self._natures or (initial and way > 0) else 0

    def _wording(
        self, party: str, security_class: str | None, caption: str, *natures: str
    ) -> tuple[str | None, str | None, str | None, TradeKind | None, float]:
        """The person, the nature, the class, the kind, and the log odds of an increase."""
        person = read_text(party)
        if self._person is None and caption.count(" ") < 12 and ends_entity(caption):
            person = caption
        parts = list(filter(None, map(read_text, natures)))
        nature, told = ": ".join(parts) or None, [read_nature(part) for part in parts if not points_elsewhere(part)]
        kind, said = max(told, key=lambda one: abs(one.lean), default=(None, 0.0))
        return person, nature, security_class or self._headed_class or _class_in_caption(caption), kind, said

    def _payment(self, currency_cell: str, *cells: str) -> tuple[str | None, list[Money]]:
        """The consideration and its sums."""
        consideration, sums, named = None, [], read_currency(currency_cell)
        for cell, (role, headed, cents) in zip(cells, self._paid, strict=True):
            if not (text := read_text(cell)):
                continue
            if consideration is None:
                consideration = text
            elif role is Role.NON_CASH:
                consideration += f" {text}"
            for money in read_sums(cell):
                amount, currency = money.amount, money.currency
                if role is Role.NON_CASH and not currency:
                    continue
                if cents and not currency:
                    amount, currency = round(amount / 100, 8), "$"
                if currency in (None, "$"):
                    currency = named or headed or currency
                sums.append(Money(amount, currency, AmountBasis.PRICE if role is Role.PRICE else money.basis))
        return consideration, [money for money in sums if money.amount] or sums  # an unused column may say 0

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
        elif trade.row.amount and trade.row.kind in DEALS and not trade.refers_on:
            trade.doubt("quantity", "it has a sum, but no number was found")
        is_told = trade.row.nature and not trade.refers_on and self._table.columns_of(*COUNTS)
        return bool(is_told or (trade.doubts and trade.doubts[-1][0] == "quantity"))


def _votes(text: str, counted: str, count: float | None) -> float | None:
    return count if text == counted else read_votes(text, count)


@lru_cache(maxsize=1_000)
def _said_elsewhere(caption: str, paid: str | None, counted: str) -> Nature | None:
    """With no column for it, the nature may stand in the consideration, beside the count or over the rows.

    Most words in those places are no nature, so a faint leaning counts for nothing.
    """
    # A longer consideration tells of what was given in return, which went the other way.
    for text, most_words in (((paid or "").strip(_FIGURES), 7), (counted, 12)):
        if len(text) > 2 and text.count(" ") < most_words and is_nature(text):
            kind, lean = read_nature(text)
            return Nature(kind, lean if abs(lean) > _CLEAR else 0)
    is_short = caption and caption.count(" ") < 12 and not ends_entity(caption)
    return read_nature(caption) if is_short and abs(read_nature(caption).lean) > _CLEAR else None


def _class_in_caption(caption: str) -> str | None:
    words = list(dict.fromkeys(caption.split()))  # it may stand over both the number and the votes
    return " ".join(words) if words and all(map(names_class, words)) else None
