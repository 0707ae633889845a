"""What follows from one cell of a trade, and whether a notice's trades add up. Reading and review share these."""

from dataclasses import replace
from typing import Any

from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.reading.tables.balancing import adds_up, change_in_votes, moves_votes, must_add_up
from formnlu_core.reading.tables.signs import DEALS, turn
from formnlu_core.reading.tables.text.money import pay, read_sums, settle_bases
from formnlu_core.reading.tables.text.natures import read_nature

__all__ = ["change_in_votes", "reconcile", "revised", "votes_moved"]


def revised(trade: Transaction, name: str, value: Any) -> Transaction:
    """A copy with one cell set, and all that follows from it. A count comes signed, unless the row has no sign."""
    row, sign = replace(trade, **{name: value}), None
    if name in ("quantity", "votes_affected") and value:
        sign = -1 if value < 0 or row.kind is TradeKind.SELL else row.sign and 1
    if name == "quantity" and (trade.votes_affected is None or abs(trade.votes_affected) == abs(trade.quantity or 0)):
        row.votes_affected = value
    elif name == "nature" and value:
        row.kind, sign = read_nature(value).kind, read_nature(value).sign
    elif name == "kind":
        sign = DEALS.get(value)
    elif name == "sign":
        sign = value or 0
    elif name == "consideration":
        if row.amount_basis:
            setattr(row, row.amount_basis.value, None)
        row.amount = row.currency = row.amount_basis = None
        if sums := read_sums(value or ""):
            pay(row, sums)
            row.currency = trade.currency or row.currency if sums[0].currency in (None, "$") else row.currency
            row.amount_basis = row.amount_basis or trade.amount_basis
        settle_bases([row])
    elif name == "amount" and row.amount_basis:
        setattr(row, row.amount_basis.value, row.amount)
    elif name == row.amount_basis:
        row.amount = value
    elif name == "date" and value:
        row.date_from = row.date_to = None
    elif name in ("date_from", "date_to") and value:
        row.date = None
    if sign is not None:
        if row.kind in DEALS:
            row.kind = {1: TradeKind.BUY, -1: TradeKind.SELL}.get(sign)
        turn(row, sign or None)
        row.sign_inferred = trade.sign_inferred and name in ("quantity", "votes_affected") and sign == trade.sign
    return row


def votes_moved(trade: Transaction) -> float | None:
    """What the row adds to the holder's votes. None where that is not known."""
    if not moves_votes(trade):
        return 0
    return (trade.quantity if trade.votes_affected is None else trade.votes_affected) if trade.sign else None


def reconcile(notice: Notice) -> None:
    """Sets `trades_reconcile`."""
    held = any(item.field.endswith(".quantity") for item in notice.review)
    added = (
        None
        if held or "transactions" in notice.unread_sections
        else adds_up(notice.transactions, change_in_votes(notice))
    )
    notice.trades_reconcile = added if must_add_up(notice) else added or None
