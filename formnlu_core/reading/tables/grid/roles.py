"""Chooses each column's role, by scores from its header, the form, its cells and the arithmetic between columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations, pairwise, permutations

from formnlu_core.reading.tables.grid.table import Roles, TableColumn
from formnlu_core.reading.tables.text.cells import (
    ends_entity,
    has_date,
    names_class,
    points_elsewhere,
    read_count,
    read_span,
    read_text,
)
from formnlu_core.reading.tables.text.date_order import proven_order
from formnlu_core.reading.tables.text.labels import DATES, PARTIES, Role, label_share, role_scores
from formnlu_core.reading.tables.text.money import multiplies, read_currency, read_sums
from formnlu_core.reading.tables.text.natures import is_nature

Scores = dict[Role, float]  # log odds


class Content(Enum):
    DATE = auto()
    COUNT = auto()
    DECIMAL = auto()
    MONEY = auto()
    PERCENTAGE = auto()
    CURRENCY = auto()
    NATURE = auto()
    CLASS = auto()
    NAME = auto()
    WORDS = auto()

    __hash__ = object.__hash__


_SAMPLE = 8  # rows from the top, and as many again from the rest
_UNLIKELY = -6.0  # a role that the header does not suggest
_PLAIN = -0.1
_AMBIGUOUS = (Role.UNKNOWN, Role.AMOUNT, Role.BALANCE, Role.POWER, Role.SETTLED, Role.DATE_TO)
_BY_PLACE, _BY_ARITHMETIC = 4.0, 5.0
_FIGURES = (Content.COUNT, Content.DECIMAL, Content.MONEY)
_COUNTED = (Role.QUANTITY, Role.BOUGHT, Role.SOLD, Role.VOTES)
_WORDY = {Content.DATE: -4.0, Content.COUNT: -4.0, Content.DECIMAL: -4.0, Content.MONEY: -5.0}
_COUNTS = {Content.COUNT: 2.0, Content.DECIMAL: 0.0, Content.MONEY: -6.0, Content.DATE: -5.0, Content.NATURE: -4.0}
# How well each content suits a role, as against a column of no known role. Any other counts a little against it.
_SUITS: dict[Role, dict[Content, float]] = {
    **{role: {Content.DATE: 3.0, Content.MONEY: -5.0} for role in DATES},
    **dict.fromkeys((*_COUNTED, Role.BALANCE), _COUNTS),
    **{role: {**_WORDY, Content.NAME: 2.0, Content.NATURE: -3.0} for role in PARTIES},
    Role.NATURE: {**_WORDY, Content.NATURE: 4.0, Content.WORDS: 0.0},
    Role.CLASS: {**_WORDY, Content.CLASS: 2.5},
    Role.CONSIDERATION: {Content.MONEY: 3.0, Content.DECIMAL: 2.0, Content.COUNT: 0.5, Content.DATE: -5.0},
    Role.PRICE: {Content.MONEY: 2.5, Content.DECIMAL: 1.9, Content.COUNT: 0.0, Content.DATE: -5.0},
    Role.CURRENCY: {**_WORDY, Content.CURRENCY: 7.0},
    Role.POWER: {Content.PERCENTAGE: 3.0},
}
_NEEDED = {"transactions": {Role.DATE, Role.QUANTITY}, "interests": {Role.QUANTITY}}
_OFFERED = {Content.CURRENCY: Role.CURRENCY, Content.DATE: Role.DATE}  # whatever the header says
_OTHERWISE = -0.5
# What a header's role may stand for, and at what cost. One that says nothing may head any of the usual columns.
_STANDS_FOR: dict[Role, Scores] = {
    Role.UNKNOWN: dict.fromkeys(
        (Role.DATE, Role.PERSON, Role.NATURE, Role.CLASS, Role.QUANTITY, Role.CONSIDERATION), -1
    ),
    Role.AMOUNT: {Role.QUANTITY: 0.0, Role.CONSIDERATION: 0.0},
    Role.BALANCE: {Role.QUANTITY: -2.0},
    Role.SETTLED: {Role.DATE: -2.0, Role.CONSIDERATION: -1.5},
    Role.DATE_TO: {Role.DATE: -2.0},
    Role.POWER: {Role.VOTES: -1.5},
    Role.NATURE: {Role.QUANTITY: -4.0},  # "Buy/(Sell)" may head figures
    Role.PERSON: {Role.NATURE: -4.0},
}
_FIGURE = re.compile(r"[-+( ]*(?P<money>(?:[A-Z]{0,3} ?[$£€]|[A-Z]{3})[-( ]*)?\d[\d, ]*(?P<cents>\.\d*[1-9])?[\d.)*-]*")


@lru_cache(maxsize=1_000)
def content_of(cell: str) -> Content | None:
    figure = _FIGURE.fullmatch(cell)
    if figure and cell.count(".") < 2 and not (len(cell) == 8 and cell.isdigit() and has_date(cell)):
        priced = figure["money"] and read_currency(figure["money"])
        return Content.MONEY if priced else Content.DECIMAL if figure["cents"] else Content.COUNT
    if not read_text(cell) or points_elsewhere(cell):
        return None
    if len(cell) == 3 and read_currency(cell):
        return Content.CURRENCY
    if len(cell) < 50 and any(map(str.isdigit, cell)):
        if has_date(cell):
            return Content.DATE
        if cell.endswith("%"):
            return Content.PERCENTAGE
        if any(money.currency for money in read_sums(cell)):
            return Content.MONEY
        if names_class(cell) and read_count(cell) and not is_nature(cell):
            return Content.COUNT
    if ends_entity(cell):
        return Content.NAME
    return Content.NATURE if is_nature(cell) else Content.CLASS if names_class(cell) else Content.WORDS


def settle_roles(
    table: str, columns: Sequence[TableColumn], rows: list[list[str]], expected: Sequence[Role] = ()
) -> Roles:
    """`expected` are the roles of the columns that the form prints at this place."""
    plain = [next(iter(role_scores(column.label).items())) for column in columns]
    named = {role: [index] for index, (role, score) in enumerate(plain) if score > _PLAIN and role not in _AMBIGUOUS}
    if len(named) == len(columns) and named.keys() >= _NEEDED.get(table, set()):
        return named  # as on the form itself: each header names its own role, beyond doubt
    sample = rows[:_SAMPLE] + rows[_SAMPLE :: max(1, len(rows) // _SAMPLE)][:_SAMPLE]
    cells = [[row[index] for row in sample if row[index]] for index in range(len(columns))]
    headed = [_by_header(column.label) for column in columns]
    if len(expected) == len(columns):
        for own, role, column in zip(headed, expected, columns, strict=True):
            most = _PLAIN if column.role is not role and label_share(column.label) == 1 else 0  # a legible header wins
            own[role] = min(own.get(role, _UNLIKELY + 2) + _BY_PLACE, most)
    scores = [dict(own) for own in headed]
    if table in ("transactions", "interests"):
        contents = [[content for cell in own if (content := content_of(cell))] for own in cells]
        for own, found in zip(scores, contents, strict=True):
            _add_contents(own, found)
        for own, texts in zip(scores, cells, strict=True):
            if len(texts) > 1 and texts[:_SAMPLE] == list(map(str, range(1, len(texts[:_SAMPLE]) + 1))):
                own[Role.IGNORED] = _BY_ARITHMETIC  # the rows' numbers
        if table == "transactions":
            _add_arithmetic(scores, contents, cells, sample)
    roles = _choose(scores, headed, needed=[(Role.DATE,), _COUNTED] if table == "transactions" else [_COUNTED])
    for role, own_columns in roles.items():
        own_columns.sort(key=lambda index: (not cells[index], -round(scores[index].get(role, 0) / 2), index))
    return roles


def _by_header(label: str) -> Scores:
    scores = {Role.UNKNOWN: _UNLIKELY + 1, **role_scores(label)}
    for role, score in list(scores.items()):
        for other, cost in _STANDS_FOR.get(role, {}).items():
            scores[other] = max(scores.get(other, _UNLIKELY), score + cost)
    scores.pop(Role.AMOUNT, None)
    return scores


def _add_contents(scores: Scores, contents: list[Content]) -> None:
    for content, role in _OFFERED.items():
        if 2 * contents.count(content) > len(contents):
            scores.setdefault(role, max(scores[Role.UNKNOWN], _UNLIKELY))
    for role in scores if contents else ():
        if suits := _SUITS.get(role):
            scores[role] += sum(suits.get(content, _OTHERWISE) for content in contents) / len(contents)


def _add_arithmetic(
    scores: list[Scores], contents: list[list[Content]], cells: list[list[str]], rows: list[list[str]]
) -> None:
    def support(index: int, role: Role, weight: float = _BY_ARITHMETIC) -> None:
        scores[index][role] = scores[index].get(role, scores[index][Role.UNKNOWN]) + weight

    def mostly(*wanted: Content) -> list[int]:
        return [index for index, own in enumerate(contents) if 2 * sum(one in wanted for one in own) > len(own)]

    if len(dated := mostly(Content.DATE)) > 1:  # a trade comes before its settlement
        support(min(dated, key=lambda index: _first_day(cells[index])), Role.DATE, 0.5)
    whole = mostly(Content.COUNT)
    counts = {index: [read_count(row[index]) for row in rows[:_SAMPLE]] for index in whole}
    for index in whole:
        own = cells[index]
        if len(own) > 3 and all(map(str.isdigit, own)) and sorted(own, key=int) == own:  # accounts' numbers
            support(index, Role.IGNORED, 2)
    for balance, change in permutations(whole, 2):
        if _accumulates(counts[balance], counts[change]):
            support(balance, Role.BALANCE, _BY_ARITHMETIC + 2)
            support(change, Role.QUANTITY, 1)
    for first, second in combinations(whole, 2):
        alike = sum(bool(one and one == other) for one, other in zip(counts[first], counts[second], strict=True))
        if 2 * alike > len(counts[first]):
            support(first, Role.QUANTITY, 1)
            support(second, Role.VOTES, 1)
    figures = mostly(*_FIGURES)
    for count in sorted(whole, key=lambda index: -sum(map(len, cells[index]))):  # a price is the shorter
        for price, total in permutations(set(figures) - {count}, 2):
            if 4 * sum(_multiplies(row[count], row[price], row[total]) for row in rows[:_SAMPLE]) > len(rows[:_SAMPLE]):
                for index, role in ((count, Role.QUANTITY), (price, Role.PRICE), (total, Role.CONSIDERATION)):
                    support(index, role, 1.5 if role is Role.QUANTITY else _BY_ARITHMETIC)
                return


def _choose(scores: list[Scores], headed: list[Scores], needed: list[tuple[Role, ...]]) -> Roles:
    """The best scores first. Two columns share a role only if the second's header names it too."""
    chosen: dict[int, Role] = {}
    offers = sorted(
        (-score, index, role.value, role) for index, own in enumerate(scores) for role, score in own.items()
    )
    for _, index, _, role in offers:
        if index not in chosen and (
            role not in chosen.values() or role is Role.UNKNOWN or headed[index].get(role, -9) > -0.7
        ):
            chosen[index] = role
    for wanted in needed:
        if set(wanted).isdisjoint(chosen.values()):
            spare = [index for index, own in enumerate(scores) if own.get(wanted[0], _UNLIKELY) > -1.6]
            if spare:
                chosen[min(spare, key=lambda index: scores[index][chosen[index]] - scores[index][wanted[0]])] = wanted[
                    0
                ]
    roles: Roles = defaultdict(list)
    for index, role in chosen.items():
        roles[role].append(index)
    if Role.NON_CASH in roles and Role.CONSIDERATION not in roles and Role.PRICE not in roles:
        roles[Role.CONSIDERATION] = roles.pop(Role.NON_CASH)  # it is never alone, so its header has run into "Cash"
    return dict(roles)


def _first_day(cells: list[str]) -> int:
    month_first = proven_order(cells) is True
    return min((span[0].toordinal() for cell in cells if (span := read_span(cell, month_first))), default=10**7)


def _accumulates(balances: list[float | None], changes: list[float | None]) -> bool:
    """Whether one column is the running total of another, read down or up."""
    for steps in (changes[1:], changes):
        pairs = zip(pairwise(balances), steps, strict=False)
        fits = [abs(abs(now - before) - abs(step)) < 1 for (before, now), step in pairs if before and now and step]
        if 2 * sum(fits) > len(fits):
            return True
    return False


def _multiplies(count: str, price: str, total: str) -> bool:
    each, whole = read_sums(price), read_sums(total)
    return (
        bool(each and whole) and each[0].amount != 1 and multiplies(read_count(count), each[0].amount, whole[0].amount)
    )
