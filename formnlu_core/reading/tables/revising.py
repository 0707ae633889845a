"""What follows from one cell of a trade, and whether a notice's trades add up. Reading and review share these."""

from dataclasses import replace
from typing import Any

from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import AmountBasis, TradeKind, Transaction
from formnlu_core.reading.tables.cells import read_money
from formnlu_core.reading.tables.consideration import settle_bases
from formnlu_core.reading.tables.natures import read_nature

_DEALS = {TradeKind.BUY: 1, TradeKind.SELL: -1}


def revised(trade: Transaction, name: str, value: Any) -> Transaction:
    """A copy with one cell set, and all that follows from it. A count comes signed, unless the row has no sign."""
    row, sign = replace(trade, **{name: value}), None
    if name in ("quantity", "votes_affected") and value:
        sign = -1 if value < 0 or row.kind is TradeKind.SELL else row.sign and 1
    if name == "quantity" and (trade.votes_affected is None or abs(trade.votes_affected) == abs(trade.quantity or 0)):
        row.votes_affected = value
    elif name == "nature" and value:
        row.kind, sign = read_nature(value)
    elif name == "kind":
        sign = _DEALS.get(value)
    elif name == "sign":
        sign = value or 0
    elif name == "consideration":
        money = read_money(value or "")
        row.amount, row.currency = (money.amount, money.currency or trade.currency) if money else (None, None)
        row.currency = row.currency or ("AUD" if money and "$" in value else None)
        if not money or money.per_security is not None:
            row.amount_basis = money and (AmountBasis.PRICE if money.per_security else AmountBasis.TOTAL)
        settle_bases([row])
    if name in ("consideration", "amount") and row.amount_basis:
        setattr(row, row.amount_basis.value, row.amount)
    if sign is not None:
        _turn(row, sign)
        row.sign_inferred = trade.sign_inferred and name in ("quantity", "votes_affected") and sign == trade.sign
    return row


def _turn(row: Transaction, sign: int) -> None:
    row.sign = sign or None
    row.quantity = row.quantity and abs(row.quantity) * (sign or 1)
    row.votes_affected = row.votes_affected and abs(row.votes_affected) * (sign or 1)
    if row.kind in _DEALS:
        row.kind = {1: TradeKind.BUY, -1: TradeKind.SELL}.get(sign)


def votes_moved(trade: Transaction) -> float | None:
    """What the row adds to the holder's votes. None where that is not known."""
    if trade.repeat_of is not None or (trade.kind is TradeKind.DILUTION and not trade.sign):
        return 0
    return (trade.quantity if trade.votes_affected is None else trade.votes_affected) if trade.sign else None


def change_in_votes(notice: Notice) -> int | None:
    """A Form 604 states it. A Form 603 does so only if it began from nothing."""
    previous = notice.previous_votes if notice.form == "604" else 0
    return None if notice.present_votes is None or previous is None else notice.present_votes - previous


def reconcile(notice: Notice) -> None:
    notice.trades_reconcile = _adds_up(notice)


def _adds_up(notice: Notice) -> bool | None:
    trades = [trade for trade in notice.transactions if votes_moved(trade) != 0]
    change, held = change_in_votes(notice), (item.field for item in notice.review)
    if change is None or "transactions" in notice.unread_sections or any(path.endswith(".quantity") for path in held):
        return None
    if any(trade.sign is None and trade.quantity for trade in trades):
        return None
    totals = sum(trade.quantity or 0 for trade in trades), sum(votes_moved(trade) or 0 for trade in trades)
    return True if any(abs(total - change) < 1 for total in totals) else False if notice.form == "604" else None
