"""Settles which column plays which part, from the headers and from what the cells hold."""

import datetime as dt
import re
from collections.abc import Callable
from itertools import pairwise, permutations

from formnlu_core.reading.tables.cells import has_date, names_class, read_count, read_currency, read_money, read_span
from formnlu_core.reading.tables.date_order import proven_order
from formnlu_core.reading.tables.headers import TableColumn
from formnlu_core.reading.tables.labels import DATES, Role
from formnlu_core.reading.tables.natures import is_nature

Roles = dict[Role, list[int]]  # the columns that play each part, the likeliest first

_SAMPLE = 12  # cells of each column
_MONEY = re.compile(r"[$£€]|\.\d*[1-9]|^[A-Z]{3} ?\d")
_FIGURE = re.compile(r"\W*(?:[A-Z]{1,3}\W*)?\d[\d,. ]*\W*")
_ENTITY = re.compile(r"\b(?:limited|ltd|pty|inc|llc|plc|l\.?p|fund|trust|bank|nominees|ag|corporation)\b", re.I)


class _Sample:
    def __init__(self, columns: list[TableColumn], rows: list[list[str]]) -> None:
        self.roles = [column.role for column in columns]
        self.rows = rows[:_SAMPLE] + rows[_SAMPLE :: max(1, len(rows) // (2 * _SAMPLE))]
        self.cells = [[row[index] for row in self.rows if row[index]][: 2 * _SAMPLE] for index in range(len(columns))]

    def of(self, *roles: Role) -> list[int]:
        return [index for role in roles for index, own in enumerate(self.roles) if own is role]

    def share(self, index: int, test: Callable[[str], object]) -> float:
        return sum(bool(test(cell)) for cell in self.cells[index]) / max(len(self.cells[index]), 1)

    def find(self, role: Role, among: tuple[Role, ...], test: Callable[[str], object]) -> None:
        """Give the role to the first of these columns whose cells pass the test, unless a header has claimed it."""
        if not any(self.cells[index] for index in self.of(role)):
            for index in self.of(*among):
                if self.share(index, test) >= 0.6:
                    self.roles[index] = role
                    return


def settle_roles(table: str, columns: list[TableColumn], rows: list[list[str]]) -> Roles:
    sample = _Sample(columns, rows)
    if table == "transactions":
        _settle_trades(sample)
    else:
        sample.find(Role.QUANTITY, (Role.AMOUNT, Role.BALANCE), read_count)
        sample.find(Role.CLASS, (Role.UNKNOWN,), names_class)
    roles: Roles = {}
    for index in sorted(range(len(columns)), key=lambda index: not sample.cells[index]):
        roles.setdefault(sample.roles[index], []).append(index)
    if len(counts := roles.get(Role.QUANTITY, [])) > 1:  # "Class and number" may span two columns
        counts.sort(key=lambda index: -round(sample.share(index, read_count)))
    return roles


def _settle_trades(sample: _Sample) -> None:
    dated = [index for index in sample.of(Role.UNKNOWN) if sample.share(index, has_date) >= 0.6]
    if dated and not sample.of(Role.DATE):  # a trade comes before its settlement
        sample.roles[min(dated, key=lambda index: _first_day(sample.cells[index]))] = Role.DATE
    sample.find(Role.DATE, DATES[1:], has_date)
    for index in sample.of(Role.QUANTITY, Role.BOUGHT, Role.SOLD, Role.VOTES):
        if sample.share(index, lambda cell: "$" in cell and read_count(cell) is None) > 0.5:
            sample.roles[index] = Role.CONSIDERATION
    for index in sample.of(Role.NATURE, Role.CURRENCY):  # "Buy/(Sell)" may head figures
        if sample.share(index, _FIGURE.fullmatch) > 0.6:
            sample.roles[index] = Role.AMOUNT
    if not sample.of(Role.QUANTITY, Role.BOUGHT, Role.SOLD, Role.VOTES):
        _find_quantity(sample)
    for index in sample.of(Role.AMOUNT):
        sample.roles[index] = Role.CONSIDERATION
    sample.find(Role.CURRENCY, (Role.UNKNOWN, Role.CONSIDERATION), lambda cell: len(cell) == 3 and read_currency(cell))
    if not sample.of(Role.PRICE):
        sample.find(Role.CONSIDERATION, (Role.UNKNOWN,), lambda cell: _MONEY.search(cell) and read_money(cell))

    # Of several columns such as "Type" and "Description", the nature is the one that says what happened.
    natures = sample.of(Role.NATURE)
    telling = [index for index in (*natures, *sample.of(Role.UNKNOWN)) if sample.share(index, is_nature) >= 0.5]
    for index in natures if telling else natures[1:]:
        sample.roles[index] = Role.UNKNOWN
    for index in telling[:1]:
        sample.roles[index] = Role.NATURE
    sample.find(Role.PERSON, (Role.REGISTERED,), bool)
    sample.find(Role.PERSON, (Role.UNKNOWN,), _ENTITY.search)
    sample.find(Role.CLASS, (Role.UNKNOWN,), names_class)


def _first_day(cells: list[str]) -> dt.date:
    month_first = proven_order(cells) is True
    return min((span[0] for cell in cells if (span := read_span(cell, month_first))), default=dt.date.max)


def _find_quantity(sample: _Sample) -> None:
    """No header names it: it is the column that a price multiplies into a total, or else that of whole numbers."""
    figures = [index for index in sample.of(Role.AMOUNT, Role.UNKNOWN) if sample.share(index, read_count) > 0.6]
    whole = [index for index in figures if sample.share(index, _MONEY.search) < 0.3 and not _counts_rows(sample, index)]
    for index in whole.copy():
        if any(_accumulates(sample.rows, index, other) for other in whole):
            sample.roles[index] = Role.BALANCE
            whole.remove(index)
    whole += [index for index in sample.of(Role.PRICE, Role.CONSIDERATION) if sample.share(index, _is_classed) > 0.6]
    money = sample.of(Role.AMOUNT, Role.UNKNOWN, Role.PRICE, Role.CONSIDERATION)
    for index in sorted(whole, key=lambda index: -sum(map(len, sample.cells[index]))):  # a price is the shorter
        for price, total in permutations(set(money) - {index}, 2):
            products = sum(_multiplies(row[index], row[price], row[total]) for row in sample.rows[:_SAMPLE])
            if products > min(len(sample.rows), _SAMPLE) / 4:
                sample.roles[index], sample.roles[price] = Role.QUANTITY, Role.PRICE
                sample.roles[total] = Role.CONSIDERATION
                return
    if whole:
        # Failing that, the one that is repeated as votes, or has no cents.
        def likelihood(index: int) -> tuple[int, float]:
            twins = sum(sample.cells[index] == sample.cells[other] for other in whole)
            return twins, sample.share(index, names_class) - sample.share(index, lambda cell: "." in cell)

        sample.roles[max(whole, key=likelihood)] = Role.QUANTITY


def _is_classed(cell: str) -> bool:
    return names_class(cell) and not _MONEY.search(cell) and read_count(cell) is not None


def _accumulates(rows: list[list[str]], balance: int, change: int) -> bool:
    """Whether one column is the running total of another."""
    counts = [(read_count(row[balance]), read_count(row[change])) for row in rows[:_SAMPLE]]
    steps = [
        abs(abs(now - before) - abs(step)) < 1
        for (before, _), (now, step) in pairwise(counts)
        if before and now and step
    ]
    return len(steps) > 1 and sum(steps) > len(steps) / 2


def _counts_rows(sample: _Sample, index: int) -> bool:
    """Row numbers and account numbers have no separators, and rise or repeat."""
    cells = sample.cells[index]
    return len(cells) > 3 and all(map(str.isdigit, cells)) and sorted(cells, key=int) == cells


def _multiplies(count: str, price: str, total: str) -> bool:
    number, each, whole = read_count(count), read_money(price), read_money(total)
    return bool(number and each and whole and abs(abs(number) * each.amount - whole.amount) < 0.03 * whole.amount)
