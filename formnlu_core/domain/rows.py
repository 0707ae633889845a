"""The rows of a notice's later sections. Each annotation's text is that column's entry in the data dictionary."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import StrEnum
from itertools import repeat
from typing import Annotated, Any

from formnlu_core.domain.box import Box


class TradeKind(StrEnum):
    BUY = "buy"
    SELL = "sell"
    BORROW = "borrow"
    LEND = "lend"
    RETURN = "return"
    COLLATERAL = "collateral"
    TRANSFER = "transfer"
    DILUTION = "dilution"
    OTHER = "other"


class InterestKind(StrEnum):
    OWN = "own"
    MANAGED = "managed"
    LENDING = "lending"  # lent or borrowed
    COLLATERAL = "collateral"
    CUSTODIAN = "custodian"  # or depositary
    ASSOCIATE = "associate"


class AmountBasis(StrEnum):
    TOTAL = "total"
    PRICE = "price"


@dataclass(slots=True)
class Row:
    page: Annotated[int | None, "Page of the file on which the row starts, from 1."] = None
    box: Annotated[Box | None, "Left, top, right and bottom of the row, in points on the upright page."] = None


@dataclass(slots=True)
class Transaction(Row):
    """A change in a relevant interest."""

    date: Annotated[dt.date | None, "Day of the change. Null for a range."] = None
    date_from: Annotated[dt.date | None, "First day of a range."] = None
    date_to: Annotated[dt.date | None, "Last day of a range."] = None
    person: Annotated[str | None, "Whose relevant interest changed."] = None
    nature: Annotated[str | None, "Nature of the change, as written."] = None
    kind: Annotated[TradeKind | None, "What the nature amounts to. Null where the page does not say."] = None
    security_class: Annotated[str | None, "Class of the securities."] = None
    quantity: Annotated[
        float | None, "Securities affected: negative for a decrease, and unsigned where `sign` is null."
    ] = None
    sign: Annotated[int | None, "1 for an increase, -1 for a decrease. Null where the page does not say."] = None
    sign_inferred: Annotated[bool, "Whether only the notice's arithmetic gives the sign."] = False
    votes_affected: Annotated[float | None, "Votes affected, signed like the quantity."] = None
    consideration: Annotated[str | None, "Consideration, as written."] = None
    amount: Annotated[float | None, "The sum of money in the consideration."] = None
    currency: Annotated[str | None, "ISO 4217 code of the amount."] = None
    amount_basis: Annotated[AmountBasis | None, "Whether the amount is a total or a price for each security."] = None
    price: Annotated[float | None, "The price of each security, where the row gives one."] = None
    total: Annotated[float | None, "The total paid, where the row gives one."] = None
    repeat_of: Annotated[int | None, "The `row` that this one restates for another party. Leave it out of sums."] = None

    @classmethod
    def from_columns(cls, **columns: Iterable[Any]) -> "list[Transaction]":
        """Twice as quick as making each by keywords."""
        return list(map(cls, *(columns.get(field.name, repeat(field.default)) for field in fields(cls))))


@dataclass(slots=True, kw_only=True)
class Interest(Row):
    """A relevant interest held after the event."""

    section: Annotated[
        int, "4, or 3 for the first of a Form 603's two lists of the same securities. Add up one section at a time."
    ] = 4
    holder: Annotated[str | None, "Holder of the relevant interest."] = None
    registered_holder: Annotated[str | None, "Registered holder of the securities."] = None
    person_entitled: Annotated[str | None, "Person entitled to be registered as holder."] = None
    nature: Annotated[str | None, "Nature of the relevant interest, as written."] = None
    kind: Annotated[InterestKind | None, "What the nature amounts to. Null where the page does not say."] = None
    security_class: Annotated[str | None, "Class of the securities."] = None
    number: Annotated[float | None, "Number of securities."] = None
    votes: Annotated[float | None, "The person's votes."] = None


@dataclass(slots=True, kw_only=True)
class Associate(Row):
    """An associate of the holder, or a change in an association."""

    name: Annotated[str | None, "The associate's name."] = None
    id: Annotated[str | None, "Digits of the associate's ACN, ARSN, ARBN or ABN."] = None
    nature: Annotated[str | None, "Nature of the association, as written."] = None


@dataclass(slots=True, kw_only=True)
class Address(Row):
    """The address of a person named in the notice."""

    name: Annotated[str | None, "The person's name."] = None
    address: Annotated[str | None, "The address, as written."] = None


@dataclass(slots=True, kw_only=True)
class ColumnSpan:
    """Where a table's column lies on one page. With a row's top and bottom it gives the cell."""

    table: str
    page: int
    top: float  # of the table on this page
    names: list[str]  # the rows' fields that are read from it
    left: float
    right: float
