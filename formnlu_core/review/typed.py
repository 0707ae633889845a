"""What a person types, as a value. Stricter than the readers of filers' text: nothing typed is passed over."""

import datetime as dt
import re
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from formnlu_core.domain.forms import FORMS
from formnlu_core.domain.records import Plain
from formnlu_core.errors import UsageError
from formnlu_core.lake.row_edits import TO_ENTER
from formnlu_core.lake.settling import SIGNED
from formnlu_core.lake.slots import Slot
from formnlu_core.lake.years import FIRST_YEAR
from formnlu_core.normalise.dates import parse_date
from formnlu_core.normalise.ids import is_valid
from formnlu_core.normalise.text import is_blank, plain

_LONGEST_TEXT = 2000
_SETTLEMENT = dt.timedelta(days=7)
_MONEY = ("amount", "price", "total")
_SIGNS = {1: "increase", -1: "decrease"}
_NO_ANSWER = re.compile(
    r"[?\s]+|\W*(?:unknown|not known|unsure|not sure|illegible|unreadable|unclear|tb[acd])\W*", re.I
)
_NUMBER = re.compile(
    r"(?P<sign>[-+(]?) ?\$?(?P<whole>\d{1,15}|[1-9]\d{0,2}(?:[, ]\d{3}){1,4}|(?=\.))"
    r"(?P<fraction>\.\d{1,10})?(?P<end>\)?)(?: (?:shares|units|votes))?",
    re.A | re.I,
)
_PERCENTAGE = re.compile(r"(\d{1,3}(?:\.\d+|,\d\d?)?|\.\d+) ?%?", re.A)
_DAY, _MONTH = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d\d?|[a-z]{3,9})"
_DATE = re.compile(rf"(?:{_DAY}\W*{_MONTH}|{_MONTH}\W*{_DAY})\W*\d\d(?:\d\d)?|\d{{4}}\W\d\d?\W\d\d?", re.A | re.I)
_ID = re.compile(r"(?:(?:acn|abn|arsn|arbn)\W*)?(\d[\d .-]*)", re.A | re.I)


class Typed(NamedTuple):
    value: Plain
    oddity: str | None = None  # why the person is asked to confirm it
    sign: int | None = None  # where one was typed that the row does not have


def written(slot: Slot, value: Plain) -> str:
    """As the forms write it, so that the eye can compare. Typed back, it gives the same value."""
    if value is None:
        return ""
    if slot.definition.kind is dt.date:
        return "/".join(reversed(str(value).split("-")))
    if slot.name == "sign":
        return _SIGNS[int(value)]
    return value if isinstance(value, str) else f"{Decimal(repr(value)).normalize():,f}"


def choices(slot: Slot) -> dict[str, Plain]:
    """What may be typed, where that is a short list."""
    if slot.name == "sign":
        return {word: sign for sign, word in _SIGNS.items()}
    kind = slot.definition.kind
    return {
        str(name): str(name) for name in (kind if issubclass(kind, StrEnum) else FORMS if slot.name == "form" else ())
    }


def direction(slot: Slot) -> int | None:
    """The sign that a count takes when it is typed without one, as the page prints it."""
    if slot.table != "transactions" or slot.name not in SIGNED:
        return None
    count = slot.value_or_guess
    return -1 if isinstance(count, int | float) and count < 0 else slot.owner.sign or None


def read_typed(slot: Slot, typed: str) -> Typed:
    """Raises `UsageError` if the text is no value of the right kind."""
    typed = " ".join(typed.split())
    if len(typed) > _LONGEST_TEXT:
        raise UsageError(f"A value can have at most {_LONGEST_TEXT:,} characters")
    if _NO_ANSWER.fullmatch(typed):
        raise UsageError(f"“{typed}” is no value. If you cannot read it, skip it, and it stays held")
    if is_blank(typed) and slot.definition.optional and slot.name != "form":
        return _blank(slot, typed)
    found, expected = _read(slot, typed)
    if found is None:
        raise UsageError(f"“{typed}” is not {expected}")
    return found


def _blank(slot: Slot, typed: str) -> Typed:
    if typed:
        return Typed(None, f"“{typed}” is saved as no value")
    if slot.value is not None or (slot.held and slot.held.reason != TO_ENTER):
        return Typed(None, "This says that nothing is written there")
    return Typed(None)


def _read(slot: Slot, typed: str) -> tuple[Typed | None, str]:
    kind = slot.definition.kind
    if allowed := choices(slot):
        return Typed(allowed[typed.lower()]) if typed.lower() in allowed else None, f"one of {', '.join(allowed)}"
    if kind is dt.date:
        return _date(slot, plain(typed)), "a date, such as 18/03/2008 or 2008-03-18"
    if kind in (int, float):
        figure = "0" if typed.lower() == "nil" else plain(typed)
        if slot.name.endswith("_pct"):
            return _percentage(figure), "a percentage from 0 to 100"
        return _number(slot, figure), f"a {'whole ' if kind is int else ''}number, such as 1,250,000"
    if slot.name in ("id", "company_id", "holder_id"):
        return _id(plain(typed)), "an ACN, ARSN or ARBN of nine digits, or an ABN of eleven"
    return Typed(typed, "It has a question mark in it" if "?" in typed else None), "text"


def _date(slot: Slot, typed: str) -> Typed | None:
    if not (_DATE.fullmatch(typed) and (day := parse_date(typed))):
        return None
    when = "in the future" if day > dt.date.today() else f"before {FIRST_YEAR}" if day.year < FIRST_YEAR else None
    if not when and slot.table and (event := slot.notice.event_date) and day > event + _SETTLEMENT:
        when = "after the notice's event"  # as when the table is month first, and is typed as it is printed
    return Typed(day.isoformat(), when and f"{day.day} {day:%B %Y} is {when}")


def _percentage(typed: str) -> Typed | None:
    found = _PERCENTAGE.fullmatch(typed)
    return Typed(value) if found and (value := float(found[1].replace(",", "."))) <= 100 else None


def _number(slot: Slot, typed: str) -> Typed | None:
    found = _NUMBER.fullmatch(typed)
    if not found or (found["sign"] == "(") != bool(found["end"]) or ("$" in typed and slot.name not in _MONEY):
        return None
    size, sign = float(re.sub("[, ]", "", found["whole"]) + (found["fraction"] or "")), found["sign"]
    if sign and not (slot.table == "transactions" and slot.name in SIGNED):
        return None
    if slot.definition.kind is int:
        return None if found["fraction"] else Typed(int(size))
    oddity = f"{typed} has a fraction" if found["fraction"] and slot.name not in _MONEY else None
    usual = direction(slot)
    meant = {"": usual or 1, "+": 1}.get(sign, -1)
    if usual and meant != usual:
        oddity = f"This turns the row from {'an increase to a decrease' if meant < 0 else 'a decrease to an increase'}"
    return Typed(meant * size + 0.0, oddity, meant if sign and meant != usual else None)


def _id(typed: str) -> Typed | None:
    digits = re.sub(r"\D", "", found[1]) if (found := _ID.fullmatch(typed)) else ""
    if not 8 <= len(digits) <= 12:  # a filer's slip of one digit is published as written
        return None
    if len(digits) not in (9, 11):
        return Typed(digits, f"It has {len(digits)} digits, where an ACN has nine and an ABN eleven")
    return Typed(digits, None if is_valid(digits) else "It fails its check digit")
