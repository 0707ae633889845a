"""Chooses among OCR's readings of a table's figures, by what the row and the table say besides.

Each piece of evidence is how many times likelier it makes a reading.
"""

import datetime as dt
import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise
from statistics import median

from rapidfuzz.distance import Hamming, Levenshtein

from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import AmountBasis
from formnlu_core.reading.tables.entries import Entry
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.text.cells import DATE, Span, has_date, read_count
from formnlu_core.reading.tables.text.date_order import misfits, period_of, usual_order
from formnlu_core.reading.tables.text.labels import Role
from formnlu_core.reading.tables.text.misreadings import mend_date
from formnlu_core.reading.tables.text.money import likelier_basis, multiplies
from formnlu_core.reading.tables.text.readings import (
    SURE,
    Choice,
    Readings,
    parse_count,
    parse_date,
    parse_money,
    parse_votes,
    readings_of,
)

_TWIN = 1000.0  # a figure is the same as another that should be: the votes, or the notice's own
_PRODUCT = 100.0  # count times price is the total, or the total is the count times a round price
_REPEATED, _IN_ORDER, _ON_THE_DAY = 5.0, 5.0, 30.0
_ORDERLY, _OUT_OF_ORDER = 5, 0.03  # changes of date that show a table to be sorted, and a date that then is not
_EARLY, _LATE = 0.05, 0.002  # a date is before the notice's period, or after the event
_YEAR, _YEARS_OUT = dt.timedelta(days=380), 0.02  # a filer's own slip is of one year
_ANY_DATE = 0.3  # most misreadings are one or the other
_ODD_STYLE, _ODD_PRICE, _SLIP = 0.1, 0.05, 1e-5
_NEIGHBOURS = 5  # rows on either side, whose prices should be near
_BORROWED = 0.05  # the share of a cell's unlisted readings that one value, offered by its twin, may have
_MOST_SLIPS = 2  # digits that OCR may get wrong in a figure that it reads clearly


def proofread_counts(
    entry: Entry,
    votes_column: int | None,
    names: Sequence[str],
    stated: Collection[float | None],
    sums: Sequence[float] = (),
) -> None:
    """The count and the votes, which are nearly always the same, and whose fields have these `names`.

    `stated` are counts that the notice gives elsewhere, and `sums` what the row says was paid.
    """
    counts = readings_of(entry.row.cell(entry.column), entry.row.inks_of(entry.column), parse_count)
    written = entry.row.cell(votes_column)
    is_count = "%" not in written and any(map(str.isdigit, written))
    twin = votes_column if votes_column != entry.column and is_count else None
    votes = readings_of(entry.row.cell(twin), entry.row.inks_of(twin), parse_votes)

    def evidence(twins: dict[float, float], unlisted: float, count: float) -> float:
        # The same print misleads OCR in the same way twice, so the twin counts for less than a second witness would.
        odds: float = (1 + _TWIN * twins.get(abs(count), unlisted) ** 0.6) * _by_product(abs(count), sums) ** 0.5
        return odds * _TWIN if count and abs(count) in stated else odds

    sides = zip(names, (entry.column, twin), (counts, votes), (votes, counts), strict=True)
    sizes = {id(counts): _sizes(counts), id(votes): _sizes(votes)}
    signs: list[Choice] = []  # of the cells that have a minus
    for name, column, own, other in sides:
        twins = sizes[id(other)]
        if column is None or (own is votes and not own.probabilities):
            continue
        for size in (*_offered(twins, own), *_smudged(stated, own)):
            own.probabilities[size], own.texts[size] = _BORROWED * own.none, f"{size:,.0f}"
        choice = own.choose(partial(evidence, twins, _BORROWED * other.none if twins and other.inks else 0))
        entry.choices[name], sign = _size_and_sign(choice._replace(inks=counts.inks + votes.inks))
        entry.cells[column] = choice.text
        if name == "quantity":
            entry.choices["sign"] = sign
        if (read_count(choice.text) or 0) < 0:
            # A speck or half a plus makes sense only as a minus, but that does not make it one.
            signs.append(sign._replace(probability=min(sign.probability, own.minus)))
    if signs and "sign" in entry.choices:
        entry.choices["sign"] = signs[0]._replace(probability=1 - math.prod(1 - sign.probability for sign in signs))
    if entry.column is not None:
        entry.count = read_count(entry.cells[entry.column])


def _offered(twins: dict[float, float], own: Readings[float]) -> list[float]:
    """The twin's readings that a cell lacks. Votes do differ from counts, so it takes only those that it looks like."""
    sizes = _sizes(own)
    clear = next((f"{size:.0f}" for size, probability in sizes.items() if probability > SURE), None)
    digits = clear or "".join(filter(str.isdigit, own.text))
    slips = _MOST_SLIPS if clear else max(_MOST_SLIPS, len(digits) // 2) if len(digits) > 3 else math.inf
    return [size for size in twins if size not in sizes and Levenshtein.distance(f"{size:.0f}", digits) <= slips]


def _smudged(stated: Collection[float | None], own: Readings[float]) -> list[float]:
    """The long figures that the notice states, and that a cell shows but for one digit which OCR could not read."""
    if max(own.probabilities.values(), default=0) > 0.5:
        return []
    digits = "".join(filter(str.isalnum, own.text))
    offers = (size for size in stated if size and size >= 1e4 and size not in own.probabilities)
    return [size for size in offers if Hamming.distance(f"{size:.0f}", digits) <= 1]


def _size_and_sign(choice: Choice) -> tuple[Choice, Choice]:
    """Either may be sure while the other is not."""
    count = read_count(choice.text) or 0
    size = choice.probability + choice.rivals.get(-count, 0)
    turned = sum(probability for rival, probability in choice.rivals.items() if rival * count < 0)
    others = {rival: probability for rival, probability in choice.rivals.items() if rival != -count}
    return choice._replace(probability=size, rivals=others), choice._replace(probability=1 - turned, rivals={})


def _sizes(readings: Readings[float]) -> dict[float, float]:
    sizes: dict[float, float] = {}
    for count, probability in readings.probabilities.items():
        sizes[abs(count)] = sizes.get(abs(count), 0) + probability
    return sizes


def proofread_trades(table: Table, entries: list[Entry], notice: Notice, change: int | None) -> None:
    """Gives each scanned entry the cells that the evidence favours, and its `choices`."""
    entries = [entry for entry in entries if entry.row.inks is not None]
    paid = table.columns_of(Role.CONSIDERATION, Role.PRICE)
    amounts = {
        column: [readings_of(one.row.cells[column], one.row.inks_of(column), parse_money) for one in entries]
        for column in paid
    }
    for place, entry in enumerate(entries):
        entry.cells, entry.choices = entry.row.cells.copy(), {}
        sums = [amount for own in amounts.values() if (amount := own[place].likeliest)]
        stated = abs(entry.step or 0), abs(change or 0), notice.present_votes
        proofread_counts(entry, table.column(Role.VOTES), ("quantity", "votes_affected"), stated, sums)
    for column, own in amounts.items():
        others = [other for other in amounts.values() if other is not own]
        _proofread_amounts(
            entries, column, own, others, "price" if column in table.columns_of(Role.PRICE) else "amount"
        )
    _proofread_dates(table, entries, notice)


def _by_product(count: float, sums: Sequence[float]) -> float:
    """A total that is the count times a price of few decimals, to the cent, is seldom so by chance."""
    if not sums or not count:
        return 1.0
    total, price = max(sums), min(sums)
    if price < total and abs(count * price - total) < 0.011:
        return 10 * _PRODUCT
    near = 3.0 if price < total and multiplies(count, price, total) else 1.0
    slack = 0.0101 if total % 1 else 0.51
    for places in (2, 3, 4):
        if (rounded := round(total / count, places)) and abs(rounded * count - total) < slack:
            return near * min(1 + 0.15 * count / 10**places / slack, _PRODUCT)
    return near


def _proofread_amounts(
    entries: list[Entry], column: int, readings: list[Readings[float]], others: list[list[Readings[float]]], name: str
) -> None:
    paid = [(place, abs(entries[place].count or 0), own.likeliest) for place, own in enumerate(readings)]
    known = [(place, count, amount) for place, count, amount in paid if count and amount]
    in_total = likelier_basis([(count, amount) for _, count, amount in known]) is not AmountBasis.PRICE
    prices = [math.log(amount / count if in_total else amount) for _, count, amount in known]
    ranks = {place: rank for rank, (place, _, _) in enumerate(known)}
    sure = Counter(amount for place, _, amount in known if readings[place].probabilities[amount] > 0.9)
    styles = Counter(_style(readings[place].texts[amount]) for place, _, amount in known)

    def evidence(place: int, amount: float) -> float:
        own, rank, count = readings[place], ranks.get(place, 0), abs(entries[place].count or 0)
        near = prices[max(rank - _NEIGHBOURS, 0) : rank] + prices[rank + 1 : rank + 1 + _NEIGHBOURS]
        beside = [likeliest for other in others if (likeliest := other[place].likeliest)]
        odds = _by_product(count, [amount, *beside]) if in_total or beside else 1.0
        if sure[amount] > (own.probabilities[amount] > 0.9):
            odds *= _REPEATED
        if len(known) > 3 and 5 * styles[_style(own.texts[amount])] < len(known):
            odds *= _ODD_STYLE
        if len(near) > 1 and amount and count:
            odds *= _by_price(math.log(amount / count if in_total else amount), near)
        return odds

    for place, (entry, own) in enumerate(zip(entries, readings, strict=True)):
        if not own.probabilities and not _is_spoilt(own.text):
            continue
        choice = own.choose(partial(evidence, place))
        entry.cells[column] = choice.text
        if name not in entry.choices or choice.probability < entry.choices[name].probability:
            entry.choices[name] = choice


def _is_spoilt(text: str) -> bool:
    """Whether a cell with no sum in it is a sum that was misread, and not words or a range."""
    return len(text) < 20 and sum(map(str.isdigit, text)) > max(2, len(text) / 2) and text.count("$") < 2


def _style(text: str) -> tuple[bool, bool]:
    return "$" in text, "." in text


def _by_price(price: float, near: list[float]) -> float:
    """In logarithms. A price a hundred times its neighbours' has lost its point."""
    middle = median(near)
    spread, distance = max(median(abs(one - middle) for one in near), 0.03), abs(price - middle)
    if spread < 0.3 and any(abs(distance - math.log(slip)) < 0.4 for slip in (100, 1000)):
        return _SLIP
    return max(1 / (1 + (distance / (5 * spread)) ** 2), _ODD_PRICE)


def _proofread_dates(table: Table, entries: list[Entry], notice: Notice) -> None:
    columns = table.column(Role.DATE), table.column(Role.DATE_TO)
    dated = list({id(entry.dated): entry.dated for entry in entries if entry.dated}.values())
    texts = [" to ".join(filter(None, map(row.cell, columns))) for row in dated]
    parse = partial(parse_date, usual_order([mend_date(text) for text in texts], notice))
    readings = [readings_of(text, row.inks_of(*columns), parse) for text, row in zip(texts, dated, strict=True)]
    spans = [own.likeliest for own in readings]
    sure = Counter(span for own, span in zip(readings, spans, strict=True) if span and own.probabilities[span] > 0.9)
    steps = [after > before for before, after in pairwise(filter(None, spans)) if after != before]
    way = 0 if len(steps) < _ORDERLY else (sum(steps) > 0.8 * len(steps)) - (sum(steps) < 0.2 * len(steps))
    choices = {}
    for place, (row, own) in enumerate(zip(dated, readings, strict=True)):
        around = [span for span in spans[max(place - 1, 0) : place] + spans[place + 1 : place + 2] if span]
        orderly = way != 0 and around[::way] == sorted(around)
        evidence = partial(_date_evidence, notice, sorted(around), orderly, sure, own)
        choice = own.choose(evidence, _ANY_DATE if notice.event_date else 1)
        if not own.probabilities and sum(map(str.isdigit, own.text)) < 3 and not has_date(mend_date(own.text)):
            choice = choice._replace(text=mend_date(own.text), probability=1.0)  # words, such as "Various"
        elif not own.probabilities and has_date(mend_date(own.text)):
            # With no year, or the other way about, it is judged with the table's other dates. Its print must be clear.
            choice = readings_of(own.text, own.inks, lambda text: (mend_date(text),) * 2).choose()._replace(rivals={})
        choices[id(row)] = choice
    for entry in entries:
        if entry.dated:
            entry.choices["date"] = choices[id(entry.dated)]
            entry.date = entry.choices["date"].text


def _latest_day(notice: Notice) -> dt.date:
    """Where the event's date is held or missing."""
    guesses = (item.guess for item in notice.review if item.field == "event_date")
    return next((dt.date.fromisoformat(guess) for guess in guesses if isinstance(guess, str)), dt.date.today())


def _date_evidence(
    notice: Notice, around: list[Span], orderly: bool, sure: Counter[Span], own: Readings[Span], span: Span
) -> float:
    late, early = misfits([span], notice)
    odds = _LATE if late else _EARLY if early else 1.0
    first, last = period_of(notice)
    if span[1] > (last or _latest_day(notice)) + _YEAR:
        odds = _LATE * _YEARS_OUT
    elif last and span[0] < (first or last - 3 * _YEAR) - _YEAR:
        odds *= _YEARS_OUT
    if span[0] != span[1] and not DATE.search(own.texts[span]) and all(first == last for first, last in sure or [span]):
        odds *= _SLIP  # a whole month, among days, has lost its day
    elif span[1] == notice.event_date:
        odds *= _ON_THE_DAY
    if sure[span] > (own.probabilities[span] > 0.9):
        odds *= _REPEATED
    if len(around) == 2 and around[1][0] - around[0][0] < dt.timedelta(30):
        odds *= _IN_ORDER if around[0] <= span <= around[1] else _OUT_OF_ORDER if orderly else 1
    return odds
