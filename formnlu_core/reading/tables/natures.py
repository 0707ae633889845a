"""What the nature of a change amounts to, and which way it moves the holding."""

import re
from functools import lru_cache

from formnlu_core.domain.rows import TradeKind

_BUYING = r"\b(?:buy\w*|bought|purch\w*|acqui\w+|acq|subscri\w+|placement|allot\w+|take[ -]?up|ipo|reinvest\w*|drp)\b"
_SELLING = r"\b(?:sell\w*|sold|sales?|dispos\w+|divest\w*|redemption|redeem\w*)\b"
_OFFER = r"\b(?:entitlement|rights?) (?:offer|issue)|\b(?:share )?purchase plan|\bspp\b|\bunderwrit"
_LOAN = r"\b(?:borrow\w*|loans?|lend\w*|lent)\b"
_DOWN = (
    r"\b(?:return\w*|recall\w*|decreas\w+|out|outward|outflow|withdraw\w*|ceas\w+|cessation|reduc\w+|cancel\w*"
    r"|pledged)\b"
)
_UP = (
    r"\b(?:receiv\w+|receipt|increas\w+|inward|inflow|deposit\w*|addition|exercise\w*(?! of put)|conversion|vest\w+"
    r"|issued? to)\b|\bin\W*$"
)

# In the order in which they are tried. A direction of 0 is left to the words `_UP` and `_DOWN`.
_NATURES = tuple(
    (re.compile(pattern, re.I), kind, direction)
    for pattern, kind, direction in (
        (r"^(?:b|by|p|pc|pur|bot)$", TradeKind.BUY, 1),
        (r"^(?:s|sl|ss|sal|sld)$", TradeKind.SELL, -1),
        (r"\bdilut", TradeKind.DILUTION, 0),
        (r"\bcollat", TradeKind.COLLATERAL, 0),
        (
            rf"{_LOAN}.*{_DOWN}|{_DOWN}.*{_LOAN}|^(?:(?:stock|securities|shares) )?return(?:s|ed)?$",
            TradeKind.RETURN,
            -1,
        ),
        (r"\bborrow", TradeKind.BORROW, 1),
        (_LOAN, TradeKind.BORROW, 0),
        (rf"{_BUYING}\W+(?:and|or)?\W*{_SELLING}|{_SELLING}\W+(?:and|or)?\W*{_BUYING}", TradeKind.OTHER, 0),
        (r"\bbuy[ -]?back", TradeKind.OTHER, 0),
    )
)
_DEALS = re.compile(rf"(?P<buy>{_BUYING}|{_OFFER})|(?P<sell>{_SELLING})", re.I)
_TRANSFER = re.compile(r"\b(?:transfer\w*|tfr|xfer|in[ -]?specie|deposit\w*|withdraw\w*|transition)\b", re.I)
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_")  # "OnMarketSale", "BORROW_RETURN"
_TERMS = re.compile(r"\b(?:obligations?|rights?|subject) to (?:return|recall)\b", re.I)  # of a loan, not its end
_STATED = re.compile(r"(?:net )?(?:(?P<up>increase)|decrease|reduction)\b(?! in (?:the )?(?:issued|voting))", re.I)
_MOVES = re.compile(rf"(?P<down>{_DOWN})|(?P<up>{_UP})", re.I)


@lru_cache(maxsize=2_000)
def read_nature(text: str) -> tuple[TradeKind, int | None]:
    """Its kind, and 1 for an increase or -1 for a decrease if it says."""
    text = " ".join(_RUN_TOGETHER.sub(" ", text).split())
    text = _TERMS.sub("", text)
    if stated := _STATED.match(text):
        kind, direction = read_nature(text[stated.end() :])
        sign = 1 if stated["up"] else -1
        if kind in (TradeKind.BORROW, TradeKind.RETURN):
            return TradeKind.BORROW if sign > 0 else TradeKind.RETURN, sign
        if kind is TradeKind.DILUTION:
            return kind, None
        return kind if direction in (None, sign) or kind is TradeKind.COLLATERAL else TradeKind.OTHER, sign
    moves = {move.lastgroup for move in _MOVES.finditer(text)}
    moved = -1 if "down" in moves else 1 if moves else None  # "Collateral received - returned" is a return
    for pattern, kind, direction in _NATURES:
        if pattern.search(text):
            return kind, direction or (None if kind in (TradeKind.OTHER, TradeKind.DILUTION) else moved)
    if deal := _DEALS.search(text):  # the first decides: "Acquisition under a share sale agreement"
        return (TradeKind.BUY, 1) if deal.lastgroup == "buy" else (TradeKind.SELL, -1)
    return TradeKind.TRANSFER if _TRANSFER.search(text) else TradeKind.OTHER, moved


def is_nature(text: str) -> bool:
    return read_nature(text) != (TradeKind.OTHER, None)
