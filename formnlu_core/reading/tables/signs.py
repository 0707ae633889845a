"""Which way each trade moves the holding: what its row says, and then what the notice's arithmetic allows."""

import re
from collections import defaultdict
from itertools import product
from operator import mul

from msgspec import Struct

from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.reading.tables.entries import Entry

# Each is the log odds that one piece of evidence gives.
_COLUMN = 9.0  # "Bought" or "Sold"
_WRITTEN = 8.0  # a minus, a plus, or brackets
_UNSIGNED = 3.0  # no minus, in a table that writes them
_ASIDE = 0.5  # "Ordinary (1,000)" or "Ord -1,000", in a table that has no other way of writing a count
_HEADER = 2.0  # "Date of acquisition", "Sale proceeds"
_ENOUGH, _PLAIN = 1.4, 4.0
_MOST_UNKNOWNS = 12
_PROSE = 12  # words, beyond which a nature may tell of other dealings than the row's own

_AS_ASIDE = re.compile(r"[A-Za-z][A-Za-z\s.]*[(-]")
_NEGATIVE_SUM = re.compile(r"[A-Z$ ]{0,5}[-(][A-Z$ ]{0,5}\d")
DEALS = {TradeKind.BUY: 1, TradeKind.SELL: -1}
_LOANS = {(TradeKind.BORROW, -1): TradeKind.RETURN}


class Trade(Struct, gc=False):
    """A transaction, with the evidence on it."""

    row: Transaction  # its counts are unsigned until `turn` is called
    entry: Entry
    said: float = 0.0  # the log odds of an increase, by its words
    written: float = 0.0  # and by its figures and their column
    refers_on: bool = False  # a cell says only that the details are elsewhere
    period_assumed: bool = False
    doubts: tuple[tuple[str, str], ...] = ()  # each field, and the reason

    @property
    def is_open(self) -> bool:
        """Whether its sign is unknown, or in doubt."""
        return not self.row.sign or "sign" in dict(self.doubts)

    @property
    def is_arguable(self) -> bool:
        """Whether its sign rests on words that can go either way, as "Acceptance" and "Less voting power" do."""
        is_loose = abs(self.said) < _PLAIN or self.is_prose or self.row.kind is TradeKind.OTHER
        return not self.written and abs(self.said) >= _ENOUGH and is_loose

    @property
    def is_prose(self) -> bool:
        return (self.row.nature or "").count(" ") >= _PROSE

    @property
    def is_plain(self) -> bool:
        """Whether its words give its sign, whatever OCR made of a minus."""
        return self.said * (self.row.sign or 0) >= _PLAIN and not self.is_prose

    def doubt(self, name: str, reason: str) -> None:
        """The first reason stands. `date` is either a day or a range, and `count` both the securities and the votes."""
        names = {
            "date": ("date_from", "date_to") if self.row.date_from and not self.period_assumed else ("date",),
            "count": ("quantity",) if self.row.votes_affected is None else ("quantity", "votes_affected"),
        }
        self.doubts += tuple((one, reason) for one in names.get(name, (name,)) if one not in dict(self.doubts))


def written_odds(count: float | None, text: str, votes: float | None, votes_text: str) -> float:
    """A minus may stand in the count's cell or in the votes'."""
    if count and count < 0:
        odds = -_ASIDE if text[:1] > "9" and _AS_ASIDE.match(text) else -_WRITTEN
    else:
        odds = _WRITTEN if text[:1] == "+" else 0.0
    return min(odds, written_odds(votes, votes_text, None, "")) if votes and votes < 0 and votes_text != text else odds


def column_odds(sign: int) -> float:
    return sign * _COLUMN


def read_signs(trades: list[Trade], way: int) -> None:
    """For one table, by what the page says. `way` is 1 if its header calls its rows acquisitions, -1 for disposals."""
    marked = [trade for trade in trades if -_COLUMN < trade.written < 0]
    bare = any(not trade.written and trade.row.quantity for trade in trades)
    signed = any(trade.written <= -_WRITTEN or (bare and trade.said < _ENOUGH) for trade in marked)
    for trade in trades:
        row, odds = trade.row, trade.said + trade.written
        if trade.written == -_ASIDE and signed and bare:
            odds -= _UNSIGNED
        elif not trade.written and signed and row.quantity and trade.said > -_PLAIN:
            odds += _UNSIGNED  # but a sale is one by its word, whether its minus was left out or lost
        if row.quantity:
            odds += way * _HEADER
        if trade.entry.step and abs(odds) < _ENOUGH:
            odds, row.sign_inferred = trade.entry.step, True
        if row.kind is TradeKind.DILUTION and not trade.written:
            continue  # its number is the holding that was diluted
        if abs(odds) >= _ENOUGH or (row.kind in DEALS and odds):
            row.sign = 1 if odds > 0 else -1
        if row.sign and (abs(odds) < _ENOUGH or (row.kind and DEALS.get(row.kind) == -row.sign)):
            trade.doubt("sign", "its nature and its figure disagree")
        if way and row.kind is None and row.sign:
            row.kind = (TradeKind.SELL, TradeKind.BUY)[row.sign > 0] if row.amount or not signed else TradeKind.OTHER
    for trade in _gainsaid_by_sums(trades):
        trade.doubt("sign", "its sum has another sign than those of like rows")


def _gainsaid_by_sums(trades: list[Trade]) -> list[Trade]:
    """Some filers give a sale's sum a minus, and some a purchase's. Rows that seem to go one way must agree in that."""

    def has_minus(trade: Trade) -> bool:
        return _NEGATIVE_SUM.match(trade.row.consideration or "") is not None

    unmarked = [
        one for one in trades if abs(one.said) < _ENOUGH and not one.written and one.row.sign and one.row.amount
    ]
    groups = [one for one in unmarked if not has_minus(one)], list(filter(has_minus, unmarked))
    fewer, more = sorted(groups, key=len)
    if 5 * len(fewer) <= len(more):
        return fewer
    sales = [has_minus(one) for one in trades if one.written < 0 and one.row.amount]
    return groups[2 * sum(sales) > len(sales)] if sales else unmarked


def infer_signs(trades: list[Trade], gaps: list[float]) -> bool:
    """Signs these trades if just one choice adds up to the gap, in securities or in votes. Says whether it did."""
    groups: dict[object, list[Trade]] = defaultdict(list)
    for trade in trades:  # too many to try one by one, and rows of one nature go one way
        groups[id(trade) if len(trades) <= _MOST_UNKNOWNS else trade.row.nature].append(trade)
    if len(groups) > _MOST_UNKNOWNS:
        return False
    fitting: set[tuple[int, ...]] = set()
    for gap, size in zip(gaps, (securities_in, votes_in), strict=True):
        sizes = [sum(size(trade.row) for trade in group) for group in groups.values()]
        choices = product(*((1, -1) if own else (0,) for own in sizes))
        fitting |= {signs for signs in choices if abs(sum(map(mul, sizes, signs)) - gap) < 1}
    if len(fitting) != 1:
        return False
    for sign, group in zip(fitting.pop(), groups.values(), strict=True):
        for trade in group if sign else ():
            if sign != trade.row.sign and trade.is_arguable and trade.row.kind in DEALS:
                deal = TradeKind.BUY if sign > 0 else TradeKind.SELL
                trade.row.kind = TradeKind.OTHER if trade.is_prose else deal
            elif trade.row.kind is TradeKind.DILUTION and not trade.row.sign:
                trade.row.kind = TradeKind.OTHER
            trade.row.sign_inferred, trade.row.sign = sign != trade.row.sign, sign
            trade.doubts = tuple(doubt for doubt in trade.doubts if doubt[0] != "sign")
    return True


def securities_in(row: Transaction) -> float:
    return abs(row.quantity or 0)


def votes_in(row: Transaction) -> float:
    return abs(row.quantity or 0) if row.votes_affected is None else abs(row.votes_affected)


def turn(row: Transaction, sign: int | None) -> None:
    """Gives the row this sign throughout, and a kind that does not contradict it."""
    row.sign = sign
    row.quantity = row.quantity and abs(row.quantity) * (sign or 1)
    row.votes_affected = row.votes_affected and abs(row.votes_affected) * (sign or 1)
    if sign and row.kind:
        row.kind = TradeKind.OTHER if DEALS.get(row.kind, sign) != sign else _LOANS.get((row.kind, sign), row.kind)
