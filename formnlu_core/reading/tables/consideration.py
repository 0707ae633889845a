"""What was paid: the words, the sum, its currency, and whether it is a price or a total."""

from formnlu_core.domain.rows import AmountBasis, Transaction
from formnlu_core.reading.tables.cells import read_currency, read_money, read_text
from formnlu_core.reading.tables.labels import Role
from formnlu_core.reading.tables.scanning import Table

_DEAREST, _CHEAPEST = 400, 0.0005  # dollars: few securities are outside these


class Consideration:
    """Reads a table's columns of money. A total is taken before a price."""

    def __init__(self, table: Table) -> None:
        self.columns = table.columns_of(Role.CONSIDERATION, Role.PRICE, Role.NON_CASH)
        self._prices, self._non_cash = table.columns_of(Role.PRICE), table.columns_of(Role.NON_CASH)
        self._currency = table.column(Role.CURRENCY)
        self._labels = {index: table.columns[index].label for index in self.columns}

    def fill(self, transaction: Transaction, cells: list[str]) -> None:
        for index in self.columns:
            text = read_text(cells[index]) if cells[index] else None
            if not text:
                continue
            if transaction.consideration is None:
                transaction.consideration = text
            elif index in self._non_cash:
                transaction.consideration += f" {text}"
            if transaction.amount is None and (money := read_money(text)):
                stated = cells[self._currency] if self._currency is not None else ""
                label = self._labels[index]
                dollars = "AUD" if "$" in text or "$" in label or "cent" in text else None
                transaction.amount = money.amount
                transaction.currency = money.currency or read_currency(stated) or read_currency(label) or dollars
                if index in self._prices or money.per_security:
                    transaction.amount_basis = AmountBasis.PRICE
                elif money.per_security is False:
                    transaction.amount_basis = AmountBasis.TOTAL


def settle_bases(transactions: list[Transaction]) -> None:
    """Where nothing says: a column of totals grows with the quantities, and a column of prices does not."""
    unsaid = [(t, abs(t.quantity), t.amount) for t in transactions if t.amount and t.quantity and not t.amount_basis]
    basis = None
    if len(unsaid) > 2:
        as_prices = _spread([amount for _, _, amount in unsaid])
        as_totals = _spread([amount / count for _, count, amount in unsaid])
        if max(as_prices, as_totals) > 1.5 * min(as_prices, as_totals):
            basis = AmountBasis.PRICE if as_prices < as_totals else AmountBasis.TOTAL
    for transaction, count, amount in unsaid:
        alone = AmountBasis.TOTAL if amount > _DEAREST else AmountBasis.PRICE if amount / count < _CHEAPEST else None
        transaction.amount_basis = basis or alone


def _spread(values: list[float]) -> float:
    ordered = sorted(values)
    return ordered[-1 - len(ordered) // 5] / ordered[len(ordered) // 5]
