"""What an annexure of trades says: its columns, and how it spells their cells."""

import datetime as dt
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.samples.facts import invent_holder, invent_id

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

_DAY_FIRST = (
    *("{0:%d/%m/%Y}",) * 4,
    *("{0.day}/{0:%m/%Y}", "{0:%d/%m/%y}", "{0:%d.%m.%Y}", "{0:%d-%m-%Y}", "{0:%Y-%m-%d}", "{0:%Y%m%d}"),
    *("{0.day}-{0:%b-%y}", "{0:%d-%b-%Y}", "{0.day} {0:%B %Y}", "{0:%d %b %y}", "{0:%d%b%Y}", "{0:%d/%b/%Y}"),
    *("{0:%A}, {0.day} {0:%B %Y}", "{0:%B} {0.day}, {0:%Y}", "{0:%d/%m/%Y} 00:00"),
)
_MONTH_FIRST = ("{0.month}/{0.day}/{0.year}", "{0:%m/%d/%Y}", "{0:%m/%d/%y}")
_HEADERS = {
    "date": ("Date of change", "Date", "Trade Date", "Transaction Date", "Date of transaction", "Dealing date"),
    "person": ("Person whose relevant interest changed", "Holder of relevant interest", "Entity", "Fund", "Account"),
    "nature": ("Nature of change (6)", "Nature of Change", "Transaction Type", "Buy/Sell", "Type", "Description"),
    "total": ("Consideration given in relation to change (7)", "Consideration", "Value (AUD)", "Net Amount", "Total $"),
    "price": ("Price", "Price per share", "Average price (A$)", "Unit Price"),
    "quantity": ("Number of securities", "Quantity", "Shares", "No. of shares", "Units", "Volume", "Qty"),
    "both": ("Class and number of securities affected", "Class (6) and number of securities", "Securities affected"),
    "class": ("Class", "Class of securities", "Security type"),
    "votes": ("Person's votes affected", "Votes affected", "Votes"),
    "settled": ("Settlement Date", "Settle date"),
    "balance": ("Balance", "Cumulative holding", "Running total"),
    "reference": ("Ref", "Trade ID", "Account number", "Contract note"),
    "currency": ("Currency", "CCY"),
    "market": ("Market", "Broker", "Venue", "Comments"),
}
_NATURES = (
    (("Buy", TradeKind.BUY), ("Sell", TradeKind.SELL)),
    (("B", TradeKind.BUY), ("S", TradeKind.SELL)),
    (("PURCHASE", TradeKind.BUY), ("SALE", TradeKind.SELL)),
    (("Acquisition of shares on market", TradeKind.BUY), ("Disposal of shares on market", TradeKind.SELL)),
)
_UNPAID = (
    (("Borrow", TradeKind.BORROW), ("Borrow Return", TradeKind.RETURN)),
    (("Collateral received", TradeKind.COLLATERAL), ("Collateral returned", TradeKind.COLLATERAL)),
    (("Transfer in", TradeKind.TRANSFER), ("In specie transfer out", TradeKind.TRANSFER)),
)


@dataclass(frozen=True, slots=True)
class AnnexureColumn:
    name: str
    header: str
    align: float
    spell: Callable[[Transaction], str]
    wraps: bool = False


def vary_trades(notice: Notice, rng: random.Random) -> None:
    """Make the notice's trades those of a group: several entities, loans and transfers, in the filer's own words."""
    people = [notice.holder_name, *(invent_holder(rng) for _ in range(rng.choice((0, 1, 4))))]
    if rng.random() < 0.3:
        people = [f"{person} (ACN {invent_id(rng)[-9:]}) as trustee for the {invent_holder(rng)}" for person in people]
    paid, unpaid_share = rng.choice(_NATURES), rng.choice((0, 0.1, 0.5))
    for trade in notice.transactions:
        unpaid = rng.random() < unpaid_share
        trade.person = rng.choice(people)
        trade.nature, trade.kind = (rng.choice(_UNPAID) if unpaid else paid)[trade.sign == -1]
        if unpaid:
            trade.amount = trade.consideration = None


def invent_columns(trades: Sequence[Transaction], rng: random.Random) -> list[AnnexureColumn]:
    """Columns that give at least each trade's date, quantity and direction."""
    columns: list[AnnexureColumn] = []

    def add(name: str, align: float, spell: Callable[[Transaction], str], header: str | None = None) -> None:
        wraps = name in ("person", "nature", "both", "class")
        columns.append(AnnexureColumn(name, header or rng.choice(_HEADERS[name]), align, spell, wraps))

    words, figures = rng.choice((LEFT, LEFT, CENTRE)), rng.choice((RIGHT, RIGHT, RIGHT, CENTRE, LEFT))
    day, number = _date_speller(trades, rng), _number_speller(rng)
    dollar, unpaid = rng.choice(("$", "$", "", "", "A$", "AUD ", "$ ")), rng.choice(("N/A", "n/a", "-", ""))
    add("date", rng.choice((LEFT, CENTRE, RIGHT)), lambda t: _dates(t, day))
    if rng.random() < 0.8:
        add("person", words, lambda t: t.person or "")
    add("nature", words, lambda t: t.nature or "")
    money = rng.choice((("total",), ("total",), ("price",), ("price", "total"), ()))
    if "price" in money:
        add("price", figures, lambda t: f"{dollar}{t.amount / abs(t.quantity or 1):.4f}" if t.amount else unpaid)
    if "total" in money:
        add("total", figures, lambda t: f"{dollar}{t.amount:,.2f}" if t.amount else unpaid)

    shape = rng.choice(("plain", "plain", "classed", "after", "after", "before", "split"))
    if shape == "split":
        bought, sold = rng.choice(
            (("Bought", "Sold"), ("Shares acquired", "Shares disposed"), ("Increase", "Decrease"))
        )
        add("quantity", figures, lambda t: number(t.quantity) if t.sign == 1 else "", bought)
        add("sold", figures, lambda t: number(abs(t.quantity or 0)) if t.sign == -1 else "", sold)
    elif shape in ("after", "before"):
        pattern = rng.choice(("{0} {1}", "{0} {1} shares")) if shape == "after" else "{1} {0}"
        add("both", rng.choice((figures, words)), lambda t: pattern.format(number(t.quantity), t.security_class))
    else:
        add("quantity", figures, lambda t: number(t.quantity))
        if shape == "classed":
            add("class", words, lambda t: t.security_class or "")
    if rng.random() < 0.5:
        add("votes", figures, lambda t: number(t.votes_affected))

    balances, references = _balances(trades), {id(t): str(rng.randint(10**4, 10**7)) for t in trades}
    extras: dict[str, tuple[float, Callable[[Transaction], str]]] = {
        "settled": (LEFT, lambda t: day(t.date + dt.timedelta(2)) if t.date else ""),
        "balance": (figures, lambda t: f"{balances[id(t)]:,.0f}"),
        "reference": (LEFT, lambda t: references[id(t)]),
        "currency": (words, lambda t: "AUD"),
        "market": (words, lambda t: "ASX"),
    }
    for name in rng.sample(list(extras), rng.choice((0, 0, 0, 1, 1, 2))):
        add(name, *extras[name])
        columns.insert(rng.randrange(len(columns)), columns.pop())
    if rng.random() < 0.3:
        rng.shuffle(columns)
    return columns


def _dates(trade: Transaction, day: Callable[[dt.date], str]) -> str:
    return " to ".join(day(date) for date in (trade.date, trade.date_from, trade.date_to) if date)


def _date_speller(trades: Sequence[Transaction], rng: random.Random) -> Callable[[dt.date], str]:
    provable = any(trade.date and trade.date.day > 12 for trade in trades)
    return cache(rng.choice(_MONTH_FIRST if provable and rng.random() < 0.15 else _DAY_FIRST).format)


def _number_speller(rng: random.Random) -> Callable[[float | None], str]:
    digits = rng.choice((",.0f", ",.0f", ",.0f", ".0f", ",.2f"))
    minus = rng.choice(("-{}", "-{}", "({})", "({})", "- {}", "{}", "{}", "{}"))

    def spell(number: float | None) -> str:
        if number is None:
            return ""
        figure = format(abs(number), digits if float(number).is_integer() else ",.2f")
        return minus.format(figure) if number < 0 else figure

    return spell


def _balances(trades: Sequence[Transaction]) -> dict[int, float]:
    held = 2 * sum(abs(trade.quantity or 0) for trade in trades)
    return {id(trade): (held := held + (trade.quantity or 0)) for trade in trades}
