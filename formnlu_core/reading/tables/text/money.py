"""What a consideration says was paid: a price, a total, or both."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import median

from msgspec import Struct

from formnlu_core.domain.rows import AmountBasis, Transaction
from formnlu_core.normalise.text import POINTER
from formnlu_core.reading.tables.text.cells import DATE, SCALES, names_class

DEAREST, CHEAPEST = 1000, 0.0002  # dollars: hardly a security is outside these

_USUAL = re.compile(r"[-(]?(\$ ?)?[-(]?((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?)\)?", re.A)
_FIGURE = re.compile(
    r"(?P<before>\b[A-Z]{1,3} ?\$|\b[A-Z]{3}(?= ?[-(]?\d)|[$£€])?[ (-]*(?<![\d,])"
    r"(?P<figure>(?:\d{1,3}(?:(?:, ?| (?!\d{3},))\d{3})+(?!\d)|\d+)(?: ?\.\d+)?|\.\d+)(?![,.]?\d)\)?"
    r" ?(?P<scale>%|¢|(?i:cents?|cps|c|k|million|mil|mn?|billion|bn)\b)?"
    r" ?(?P<after>[A-Z]{3}\b|(?:[A-Z]{1,2}\$|[£€])(?! ?\d))?"
)
# "$12,531-95", "$12,531,95", and cents that a narrow cell has wrapped.
_CENTS_APART = re.compile(r"^(\W*\w{0,2}\$ ?\d+(?=-)|\D{0,4}\d{1,3}(?:,\d{3})+)(?:[-=,\n]|\n\.)(\d\d)$")
_CONTINENTAL = re.compile(
    r"(?<![\d,.])(\d{1,3}(?:[. ]\d{3})*|\d+),(\d\d?|\d{4}|(?<=\b0,)\d{3})(?![\d,.\n])"
)  # "1.495,50"
_SWISS = re.compile(r"(?<=\d)['\u2019](?=\d{3})")
_ASIDES = re.compile(rf"{POINTER}|{DATE.pattern}", re.I)
_NIL = re.compile(r"\W*(?:nil|zero)\b", re.I)
_SWAP = re.compile(r"(?:shares?|units?|securit\w+|\d)\b[^$]*?\bfor (?:every|each) \d|\d for \d|^\d+ ?: ?\d+", re.I)
_RANGE_JOINT = re.compile(r" ?(?:-|to|and|&|/|,)? ?", re.I)
_PER_AFTER = re.compile(r"\W*(?:cash |net |gross )?(?:per\b|each|for each|an? (?:share|unit)|p/?s|av|ea\b)|\s*/", re.I)
_PER_BEFORE = re.compile(r"(?:@|\b(?:at|price|average|avg|vwap)\b(?: of)?)\W*$", re.I)
_FIGURES_ALONE = re.compile(r"\D{0,12}(\d[\d,.]*)\s(?!\d{3}\b(?!,))([\d,.]*\d)\D{0,12}")
_ONE_SUM = re.compile(r"\W*[A-Z]{0,3} ?[$£€]?[-( ]*\d[\d,.']+\d\)?|\d{1,3}(?:,\d{3})+\.\d\d \D+")
_NO_FIGURE = re.compile(r"\W*(?:\w{0,3}[$@]|AUD|(?:cents|per|each)\b\D{0,14})\W*", re.I)
_IN_TOTAL = re.compile(r"\b(?:total\w*|aggregate|in all)\b", re.I)
_CURRENCIES = {
    **{code: code for code in ("AUD", "USD", "NZD", "GBP", "EUR", "CAD", "SGD", "HKD", "JPY", "ZAR", "CHF", "MYR")},
    **{"A": "AUD", "AU": "AUD", "US": "USD", "NZ": "NZD", "C": "CAD", "CA": "CAD", "S": "SGD", "HK": "HKD"},
    **{"£": "GBP", "€": "EUR"},
}
_CURRENCY = re.compile(r"\b[A-Z]{3}\b|\b[A-Z]{1,2}(?=\$)|[£€]|(?<=\$)A\b")
_IN_CENTS = re.compile(r"\b(?:cents|cps)\b|\(c\)|¢", re.I)
_SCALES = {"c": 0.01, "¢": 0.01, **SCALES}


class Money(Struct, frozen=True, gc=False):
    amount: float
    currency: str | None = None  # "$" for dollars of no stated kind
    basis: AmountBasis | None = None  # where the words tell


@lru_cache(maxsize=1_000)
def read_currency(text: str) -> str | None:
    named = next((_CURRENCIES[found] for found in _CURRENCY.findall(text) if found in _CURRENCIES), None)
    return named or ("$" if "$" in text else None)


@lru_cache(maxsize=1_000)
def read_sums(text: str) -> tuple[Money, ...]:
    """The sums of money in a cell. A range of prices, a ratio of shares and a number of securities are none."""
    if usual := _USUAL.fullmatch(text):
        return (Money(float(usual[2].replace(",", "")), usual[1] and "$"),)
    text = " ".join(_ASIDES.sub(" ", _in_usual_figures(text)).split())
    if _NIL.match(text):
        return (Money(0, None, AmountBasis.TOTAL),)
    if _SWAP.search(text):
        return ()
    figures = list(_FIGURE.finditer(text))
    ranged = {
        place + step
        for place in range(len(figures) - 1)
        if _is_range(figures[place], figures[place + 1])
        for step in (0, 1)
    }
    sums = [money for place, found in enumerate(figures) if place not in ranged and (money := _money(found))]
    sums.sort(key=lambda money: money.amount)
    # Two sums of one kind and size are a range too, or are for two parcels. Neither is the row's amount.
    alike = (
        len(sums) > 1
        and sums[0].basis in (None, sums[-1].basis)
        and 0 < sums[-1].amount - sums[0].amount < 19 * sums[0].amount
    )
    return () if alike else tuple(sums[::-1])


def _in_usual_figures(text: str) -> str:
    text = _SWISS.sub(",", _CENTS_APART.sub(r"\1.\2", text))
    return _CONTINENTAL.sub(lambda found: f"{re.sub('[. ]', '', found[1])}.{found[2]}", text)


def _amount(found: re.Match[str]) -> float:
    return round(float(re.sub("[, ]", "", found["figure"])) * _SCALES.get((found["scale"] or " ")[0].lower(), 1), 8)


def _is_range(first: re.Match[str], second: re.Match[str]) -> bool:
    low, high = sorted(float(re.sub("[, ]", "", found["figure"])) for found in (first, second))
    joint = _RANGE_JOINT.fullmatch(first.string, first.end(), second.start())
    return bool(joint and (high < 20 * low or "to" in joint[0].lower()))


def _money(found: re.Match[str]) -> Money | None:
    before, after, scale = found.string[: found.start()], found.string[found.end() :], (found["scale"] or "").lower()
    cents = _SCALES.get(scale[:1], 1) < 1
    currency = read_currency(found["before"] or "") or read_currency(found["after"] or "") or ("$" if cents else None)
    per_security = scale == "cps" or _PER_AFTER.match(after) or _PER_BEFORE.search(before)
    rest = before + after
    # With no currency, a figure is money only if it stands nearly alone, or has cents and counts no securities.
    alone = len(rest.replace(" ", "")) < 4 and not names_class(found.string)
    priced = "." in found["figure"] and (per_security or (len(rest) < 16 and not names_class(rest)))
    if scale == "%" or not (currency or alone or priced):
        return None
    in_total = _IN_TOTAL.search(before[-20:] + after[:10])
    return Money(_amount(found), currency, AmountBasis.PRICE if per_security else in_total and AmountBasis.TOTAL)


def has_sum_left_over(text: str, count: float | None) -> bool:
    """Whether two figures stand together that are not a price and its total."""
    if not (found := _FIGURES_ALONE.fullmatch(_in_usual_figures(text))):
        return False
    amounts = sorted(money.amount for piece in found.groups() for money in read_sums(piece))
    return not (len(amounts) == 2 and multiplies(count, *amounts))


def has_unread_sum(text: str) -> bool:
    """Whether it gives no sum, though it is one figure, or has one with cents that ran into other words."""
    return not read_sums(text) and _ONE_SUM.fullmatch(text) is not None


def lacks_figure(text: str) -> bool:
    """Whether it has the words that go with a sum, and yet none, or only pieces of one."""
    return _NO_FIGURE.fullmatch(text) is not None or _FIGURES_ALONE.fullmatch(text) is not None


def in_cents(label: str) -> bool:
    """Whether a header says that its figures are."""
    return _IN_CENTS.search(label) is not None


def pay(trade: Transaction, sums: Sequence[Money]) -> None:
    """Gives the trade its sums. The amount is the total if there is one. `settle_bases` finishes the work."""
    main = sums[0]
    if len(sums) > 1:
        largest, smallest = max(sums, key=lambda one: one.amount), min(sums, key=lambda one: one.amount)
        price = next((one for one in sums if one.basis is AmountBasis.PRICE and one.amount < DEAREST), None)
        if not price and multiplies(trade.quantity, smallest.amount, largest.amount):
            price = smallest
        main = next((one for one in sums if one is not price and one.basis is not AmountBasis.PRICE), main)
        if price and main is not price:
            trade.price, main = price.amount, Money(main.amount, main.currency, AmountBasis.TOTAL)
    trade.amount, trade.amount_basis = main.amount, main.basis
    trade.currency = "AUD" if main.currency == "$" else main.currency


def multiplies(count: float | None, price: float, total: float, tolerance: float = 0.03) -> bool:
    """The tolerance is for brokerage."""
    return bool(count and total) and abs(abs(count or 0) * price - total) <= tolerance * total


def settle_bases(trades: Sequence[Transaction]) -> None:
    """Tells prices from totals: by which is possible, then by the words, then by the run of the column."""
    unsaid = [trade for trade in trades if trade.amount and trade.quantity and not trade.amount_basis]
    usual = likelier_basis([(abs(trade.quantity or 1), trade.amount or 1) for trade in unsaid])
    for trade in trades:
        if (amount := trade.amount) is None:
            continue
        if amount > DEAREST:
            trade.amount_basis = AmountBasis.TOTAL
        elif trade.quantity and 0 < amount < CHEAPEST * abs(trade.quantity) and not trade.amount_basis:
            trade.amount_basis = usual or AmountBasis.PRICE
        elif not trade.amount_basis:
            trade.amount_basis = usual
        if trade.amount_basis is AmountBasis.TOTAL:
            trade.total = amount
        elif trade.amount_basis:
            trade.price = amount


def likelier_basis(sums: Sequence[tuple[float, float]]) -> AmountBasis | None:
    """From counts and amounts: totals grow with the counts, and prices do not."""
    if len(sums) < 2:
        return None
    sample = sums[:: len(sums) // 50 + 1]
    as_prices = _spread([math.log(amount) for _, amount in sample])
    as_totals = _spread([math.log(amount / count) for count, amount in sample])
    if abs(as_prices - as_totals) < 0.1:
        return None
    return AmountBasis.PRICE if as_prices < as_totals else AmountBasis.TOTAL


def _spread(values: list[float]) -> float:
    middle = median(values)
    return sorted(abs(value - middle) for value in values)[2 * len(values) // 3]
