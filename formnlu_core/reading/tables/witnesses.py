"""What must bear a trade out before it is published.

A fault in the grid or in OCR seldom leaves a row like its neighbours. So, whatever went wrong, a value is doubted if it
leaves part of its cell unexplained, lacks what the table's other rows have, or is at odds with its own row.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median

from formnlu_core.domain.rows import AmountBasis, TradeKind, Transaction
from formnlu_core.reading.tables.balancing import moves_votes
from formnlu_core.reading.tables.entries import Entry
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.signs import DEALS, Trade
from formnlu_core.reading.tables.text.cells import DATE, has_count_left_over, names_period
from formnlu_core.reading.tables.text.labels import DATES, Role
from formnlu_core.reading.tables.text.money import (
    DEAREST,
    has_sum_left_over,
    has_unread_sum,
    lacks_figure,
    multiplies,
    read_sums,
)

Doubts = Iterator[tuple[Trade, str, str]]  # each with its field and the reason

_ODD_PRICE = math.log(3)  # from the table's usual price
_NEAR_PRICE = math.log(1.5)
_SUM = re.compile(r"\$ ?\d|^[-(]?[\d,]+\.(?!00\)?$)\d+\)?$")
_FAINT = 0.97  # the probability of a sign
_FEW, _SAMPLE = 30, 5  # trades


def cross_examine(table: Table, trades: list[Trade], proven: bool | None) -> None:
    """`proven` is whether the notice's trades add up, which bears out their counts and signs, and nothing else."""
    # A row with a day of its own in a text layer, as nearly all in a long annexure are, has nothing to answer for.
    asked = trades if table.scanned or len(trades) <= _FEW else [one for one in trades if not _has_own_day(one)]
    # But a column of sums that was taken for another shows in any few rows.
    doubts = [*_dates(table, asked, trades), *_sums(table, trades if any(_sums(table, trades[:_SAMPLE])) else asked)]
    doubts += _counts(table, [trade for trade in asked if not _is_counted(trade, proven)], trades)
    if table.scanned:
        doubts += [*_missing_sums(table, trades), *_odd_prices(trades, proven), *_lost_minuses(trades, proven)]
    for trade, name, reason in doubts:
        trade.doubt(name, reason)


def doubt_unsigned(trades: list[Trade]) -> None:
    """Each would be left out of every sum, and a reader can often tell what words or arithmetic could not."""
    unsigned = [trade for trade in trades if not trade.row.sign and trade.row.quantity and moves_votes(trade.row)]
    for trade in unsigned[:_FEW]:
        trade.doubt("sign", "nothing that was read says which way it moved the holding")


def _has_own_day(trade: Trade) -> bool:
    return trade.row.date is not None and trade.entry.dated is trade.entry.row


def _is_counted(trade: Trade, proven: bool | None) -> bool:
    """Where its count and its votes differ, the notice may add up by the votes alone."""
    return bool(
        trade.entry.in_total or trade.entry.step or (proven and trade.row.votes_affected in (None, trade.row.quantity))
    )


def _dates(table: Table, asked: list[Trade], trades: list[Trade]) -> Doubts:
    if not (odd := [trade for trade in asked if not _has_own_day(trade)]):
        return
    days = [trade for trade in trades if _has_own_day(trade)]
    # A filer who gives a date only when it changes does so often, and never twice running.
    repeats = any(
        one.row.date == other.row.date and one.entry.row is not other.entry.row for one, other in pairwise(days)
    )
    gives_each = repeats or 4 * len(odd) <= len(trades)
    for trade in odd:
        entry, row = trade.entry, trade.row
        if trade.period_assumed:
            if any(DATE.search(cell) for cell in _cells_but(table, trade, Role.NATURE, Role.CONSIDERATION)):
                yield trade, "date", "the row has a date, but not in a column of dates"
            elif table.scanned and not any(map(str.isalpha, entry.date)):
                yield trade, "date", "OCR found no date"
        elif entry.dated is not entry.row:
            if row.date and ((entry.row.ruled_off and table.annexure is None) or (table.scanned and gives_each)):
                yield trade, "date", "its cell is blank, which may or may not mean the day above"
        elif days and row.date_from and _may_be_a_day(entry, table):
            yield trade, "date", "the table's other rows have a day each"


def _may_be_a_day(entry: Entry, table: Table) -> bool:
    """Two rows' days may have been taken for a range, and a month may have lost its day to OCR."""
    return not names_period(entry.date) and (entry.row.stacked if DATE.search(entry.date) else table.scanned)


def _cells_but(table: Table, trade: Trade, *roles: Role) -> list[str]:
    apart = table.columns_of(*roles)
    return [cell for column, cell in enumerate(trade.entry.cells) if column not in apart]


def _sums(table: Table, asked: list[Trade]) -> Doubts:
    paid = table.columns_of(Role.CONSIDERATION, Role.PRICE)
    for trade in asked:
        if any(has_unread_sum(trade.entry.cells[column]) for column in paid):
            yield trade, "amount", "its cell has a figure that cannot be read as a sum"
        elif trade.row.amount is None:
            cells = _cells_but(table, trade, Role.NATURE, Role.IGNORED, Role.POWER, Role.VOTES, Role.DATE)
            if not trade.row.consideration and any(map(_SUM.search, cells)) and not (trade.row.quantity or 0) % 1:
                yield trade, "amount", "the row has a sum, but not in a column of sums"
        elif trade.row.total is None and _has_total_elsewhere(table, trade):
            yield trade, "amount", "the row has a total, but not in a column of sums"
        elif table.scanned and len(trade.row.consideration or "") == 1 and trade.row.amount:
            yield trade, "amount", "it is one digit, as OCR makes of a dollar sign or a dash"
        elif any(has_sum_left_over(trade.entry.cells[column], trade.row.quantity) for column in paid):
            yield trade, "amount", "its figure may be broken in two"


def _has_total_elsewhere(table: Table, trade: Trade) -> bool:
    row, cells = trade.row, _cells_but(table, trade, Role.NATURE, Role.IGNORED, Role.VOTES, Role.BALANCE, *DATES)
    figures = (money.amount for cell in cells for money in read_sums(cell.partition(" ")[0]))
    return any(one != row.quantity and multiplies(row.quantity, row.amount or 0, one) for one in figures)


def _counts(table: Table, asked: list[Trade], trades: list[Trade]) -> Doubts:
    if not asked:
        return
    # What follows the last row that says anything of a trade may be the next table, whose header was not read. On a
    # scan, so may any of a few such rows be a balance whose label was not read.
    bare = [*filter(_is_bare, trades)] if table.scanned else []
    strays = set(map(id, bare if 0 < 8 * len(bare) <= len(trades) else takewhile(_is_bare, reversed(trades))))
    votes = table.column(Role.VOTES)
    pairs = {
        one.row.quantity == one.row.votes_affected
        for one in trades
        if one.entry.column != votes and one.row.votes_affected
    }
    twinned, differ = True in pairs, pairs == {False}
    for trade in asked:
        entry, row = trade.entry, trade.row
        if not row.quantity or entry.column is None:
            continue
        if id(trade) in strays and len(strays) < len(trades):
            yield trade, "count", "the row has no date, nature or payment of its own, so it may be no trade"
        elif row.quantity % 1 and (table.scanned or _may_be_money(row)):
            yield trade, "count", "it has a fraction, as a sum of money would"
        elif entry.column == votes and differ and table.scanned:
            yield trade, "count", "only its votes were found, and in the other rows they are not the count"
        elif row.quantity == row.votes_affected and votes is not None:
            continue
        elif has_count_left_over(entry.cells[entry.column]) or has_count_left_over(entry.row.cell(votes)):
            yield trade, "count", "its cell has more figures than one count"
        elif table.scanned and twinned and not row.amount and (row.votes_affected or not entry.row.cell(votes)):
            yield trade, "count", "neither its votes nor a payment bear it out, as they do in the table's other rows"


def _may_be_money(row: Transaction) -> bool:
    """Of a count with a fraction that no votes bear out: it is of a price's size, or has cents and is the only sum."""
    count = row.quantity or 0
    return count != row.votes_affected and (count < DEAREST or (round(count, 2) == count and not row.consideration))


def _is_bare(trade: Trade) -> bool:
    row, entry = trade.row, trade.entry
    has_day = bool(row.date or (row.date_from and DATE.search(entry.date))) and entry.dated is entry.row
    # A column of purchases or sales does not show that a line with only a month, such as a signatory's, is one.
    is_known = abs(trade.said) > 3 or (
        row.kind not in (None, TradeKind.OTHER) and bool(trade.said or not row.date_from)
    )
    return not (has_day or row.amount is not None or is_known)


def _lost_minuses(trades: list[Trade], proven: bool | None) -> Doubts:
    """Where OCR can hardly make out some minus signs, it has missed others, and is sure that they are not there."""
    signs = [trade.entry.choices["sign"].probability for trade in trades if "sign" in trade.entry.choices]
    if sum(probability < _FAINT for probability in signs) < max(3, len(signs) / 20):
        return
    negative = {trade.said and trade.row.kind for trade in trades if trade.written < 0 and trade.said > -3}
    for trade in trades:
        is_unmarked = trade.row.sign == 1 and not trade.written and not _is_counted(trade, proven)
        if is_unmarked and (trade.said and trade.row.kind) in negative:  # rows that say the same have a minus
            yield trade, "sign", "the table's minus signs are too faint to be sure that it has none"
            if str(trade.row.quantity)[0] == "4":
                yield trade, "count", "its first 4 may be a faint minus and a 1"


def _missing_sums(table: Table, trades: list[Trade]) -> Doubts:
    """OCR can pass over a short figure. So a row may not lack the sum that most others of its kind have."""
    paid = table.columns_of(Role.CONSIDERATION, Role.PRICE)
    kinds: dict[object, list[Trade]] = defaultdict(list)
    for trade in trades if paid else ():
        kinds[trade.row.kind in DEALS or trade.row.kind].append(trade)
    for alike in kinds.values():
        sums, totals = (sum(bool(getattr(one.row, name)) for one in alike) for name in ("amount", "total"))
        for trade in alike:
            row, text = trade.row, " ".join(trade.entry.cells[column] for column in paid).strip()
            if row.amount is None and row.quantity:
                is_stub = lacks_figure(text) and (5 * sums >= len(alike) or row.kind in DEALS)
                if is_stub or (text.lower() in ("", "cash") and 2 * sums >= len(alike)):
                    yield trade, "amount", "OCR found no sum for it"
            elif row.price and row.total is None and 3 * totals >= 2 * len(alike):
                row.amount = row.amount_basis = None
                yield trade, "amount", "OCR found no total, though the table's other rows have one"


def _odd_prices(trades: list[Trade], proven: bool | None) -> Doubts:
    deals = [trade for trade in trades if trade.row.quantity and trade.row.amount and trade.row.amount_basis]
    prices = [math.log(_price(trade.row)) for trade in deals]
    for place, trade in enumerate(deals):
        row, near = trade.row, prices[max(place - 5, 0) : place] + prices[place + 1 : place + 6]
        if not any(choice.inks for name, choice in trade.entry.choices.items() if name != "date"):
            continue  # what the filer clearly wrote stands
        if row.price and row.total and not _multiplies(row):
            reason = "the count times the price is not the total"
        elif row.kind in DEALS and not (row.price and row.total) and _stands_out(prices[place], near):
            reason = "its price is far from its neighbours'"
        else:
            continue
        yield trade, "amount", reason
        if row.total and row.quantity != row.votes_affected and not _is_counted(trade, proven):
            yield trade, "quantity", reason


def _price(row: Transaction) -> float:
    return (row.amount or 1) / (abs(row.quantity or 1) if row.amount_basis is AmountBasis.TOTAL else 1)


def _multiplies(row: Transaction) -> bool:
    """Banks round the price to a cent."""
    price = row.price or 0
    return abs(_price(row) - price) < 0.0051 or multiplies(row.quantity, price, row.total or 0)


def _stands_out(price: float, near: Sequence[float]) -> bool:
    if len(near) < 2:
        return False
    usual = median(near)
    return abs(price - usual) > _ODD_PRICE and 4 * sum(abs(one - usual) < _NEAR_PRICE for one in near) >= 3 * len(near)
