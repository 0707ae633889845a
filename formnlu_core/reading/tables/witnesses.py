"""What must bear a trade out before it is published.

A fault in the grid or in OCR seldom leaves a row like its neighbours. So, whatever went wrong, a value is doubted if it
leaves part of its cell unexplained, lacks what the table's other rows have, or is at odds with its own row.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median

from formnlu_core.domain.rows import AmountBasis, TradeKind, Transaction
from formnlu_core.reading.tables.balancing import moves_votes
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.signs import DEALS, Trade
from formnlu_core.reading.tables.text.cells import DATE, has_count_left_over, names_period
from formnlu_core.reading.tables.text.labels import Role
from formnlu_core.reading.tables.text.money import has_sum_left_over, lacks_figure, multiplies

Doubts = Iterator[tuple[Trade, str, str]]  # each with its field and the reason

_ODD_PRICE = math.log(6)  # from the table's usual price
_NEAR_PRICE = math.log(1.5)
_SUM = re.compile(r"\$ ?\d")
_FEW = 30  # trades


def cross_examine(table: Table, trades: list[Trade], proven: bool | None) -> None:
    """`proven` is whether the notice's trades add up, which bears out their counts and signs, and nothing else."""
    # A row with a day of its own in a text layer, as nearly all in a long annexure are, has nothing to answer for.
    asked = trades if table.scanned or len(trades) <= _FEW else [one for one in trades if not _has_own_day(one)]
    doubts = [*_dates(table, asked, trades), *_sums(table, asked)]
    if not proven:
        doubts += _counts(table, asked, trades)
    if table.scanned:
        doubts += [*_missing_sums(table, trades), *_odd_prices(trades, proven)]
    for trade, name, reason in doubts:
        trade.doubt(name, reason)


def doubt_unsigned(trades: list[Trade]) -> None:
    """Each would be left out of every sum, and a reader can often tell what words or arithmetic could not."""
    unsigned = [trade for trade in trades if not trade.row.sign and trade.row.quantity and moves_votes(trade.row)]
    for trade in unsigned[:_FEW]:
        trade.doubt("sign", "nothing that was read says which way it moved the holding")


def _has_own_day(trade: Trade) -> bool:
    return trade.row.date is not None and trade.entry.dated is trade.entry.row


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
            elif table.scanned and not entry.date and Role.DATE in table.roles:
                yield trade, "date", "OCR found no date"
        elif entry.dated is not entry.row:
            if row.date and ((entry.row.ruled_off and table.annexure is None) or (table.scanned and gives_each)):
                yield trade, "date", "its cell is blank, which may or may not mean the day above"
        elif days and row.date_from and not names_period(entry.date) and (table.scanned or entry.row.stacked):
            yield trade, "date", "the table's other rows have a day each"


def _cells_but(table: Table, trade: Trade, *roles: Role) -> list[str]:
    apart = table.columns_of(*roles)
    return [cell for column, cell in enumerate(trade.entry.cells) if column not in apart]


def _sums(table: Table, asked: list[Trade]) -> Doubts:
    paid = table.columns_of(Role.CONSIDERATION, Role.PRICE)
    for trade in asked:
        if trade.row.amount is None:
            entry = trade.entry
            if entry.column is not None and _SUM.search(entry.cells[entry.column]) and not trade.row.consideration:
                yield trade, "amount", "the row has a sum, but not in a column of sums"
        elif any(has_sum_left_over(trade.entry.cells[column], trade.row.quantity) for column in paid):
            yield trade, "amount", "its figure may be broken in two"


def _counts(table: Table, asked: list[Trade], trades: list[Trade]) -> Doubts:
    # What follows the last row that says anything of a trade may be the next table, whose header was not read.
    tail = {id(trade) for trade in takewhile(_is_bare, reversed(trades))}
    twinned = any(trade.row.quantity == trade.row.votes_affected for trade in asked)
    for trade in asked:
        entry, row = trade.entry, trade.row
        if not row.quantity or entry.in_total or entry.step or entry.column is None:
            continue
        if id(trade) in tail and len(tail) < len(trades):
            yield trade, "count", "the row has no date, nature or payment of its own, so it may be no trade"
        elif row.quantity == row.votes_affected and Role.VOTES in table.roles:
            continue
        elif has_count_left_over(entry.cells[entry.column]):
            yield trade, "quantity", "its cell has more figures than one count"
        elif table.scanned and twinned and not (row.amount or entry.row.cell(table.column(Role.VOTES))):
            yield trade, "quantity", "it has no votes or payment to bear it out, as the table's other rows have"


def _is_bare(trade: Trade) -> bool:
    row, dated = trade.row, trade.entry.dated is trade.entry.row and (trade.row.date or trade.row.date_from)
    is_known = row.kind not in (None, TradeKind.OTHER) or abs(trade.said) > 3
    return not ((dated and not trade.period_assumed) or row.amount is not None or is_known)


def _missing_sums(table: Table, trades: list[Trade]) -> Doubts:
    """OCR can pass over a short figure."""
    deals = [trade for trade in trades if trade.row.quantity and (trade.row.amount or trade.row.kind in DEALS)]
    totals, sums = sum(bool(one.row.total) for one in deals), sum(bool(one.row.amount) for one in deals)
    column = table.column(Role.CONSIDERATION, Role.PRICE)
    for trade in deals if column is not None else ():
        row = trade.row
        if row.amount is None and (lacks_figure(row.consideration) if row.consideration else 2 * sums > len(deals)):
            yield trade, "amount", "OCR found no sum for it"
        elif row.price and row.total is None and 5 * totals >= 4 * len(deals):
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
        is_counted = proven or trade.entry.in_total or trade.entry.step or row.quantity == row.votes_affected
        yield trade, "amount", reason
        if not is_counted and row.total:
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
