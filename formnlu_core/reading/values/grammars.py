"""What each kind of value may look like: how its text is parsed, and which readings of its pixels are plausible."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from formnlu_core.domain.forms import DATE_KEYS, Key
from formnlu_core.domain.records import Value
from formnlu_core.normalise.classes import parse_class
from formnlu_core.normalise.dates import parse_date
from formnlu_core.normalise.ids import is_valid, parse_id
from formnlu_core.normalise.numbers import parse_percentage, vote_readings
from formnlu_core.reading.names import first_named, parse_box

Meanings = list[tuple[Value, float]]  # what a text may mean, each with how usual it is to write that so

_DIGIT_LOOKALIKES = {
    (letter, digit): 0.3
    for digit, letters in {"0": "OoD", "1": "lIi", "2": "Zz", "5": "Ss", "6": "Gb", "8": "B", "9": "gq"}.items()
    for letter in letters
}
_LOOSE_COUNT = re.compile(r"[\d\s,.'-]+")
_AROUND_DIGITS = re.compile(r"^\D+|\D+$")
_LAST_WORD = re.compile(r"\b(?:limited|ltd|inc|llc|plc|nl)\.?$", re.I)
_MISREAD_REMARK = re.compile(r"(?<=%) [A-Za-z][^%]*$")
_DECIMALS = re.compile(r"\d ?[.,] ?(\d+)")
_STRAY_MARKS = " '\"[]=:;-"
_AROUND_PARTS = f"{_STRAY_MARKS}(),<>"
_MONTH_FIRST = 0.02
_FRACTIONAL = 0.05  # how usual such votes are. Mostly the point is a misread comma
_SPARE_SLASH = 0.05  # how usual it is. Mostly it is a misread 1
_LONGEST_STRAY, _SHORTEST_CUT = 2, 10  # characters


@dataclass(frozen=True, slots=True, eq=False)
class Grammar:
    noun: str
    meanings: Callable[[str], Meanings]
    lookalikes: dict[tuple[str, str], float] = field(
        default_factory=dict
    )  # the share of the first that may be the second
    repair: Callable[[str], Meanings] = lambda _: []  # for a scan's text that means nothing as it stands
    rivals: Callable[[str], Meanings] = lambda _: []  # what else a scan's print may be a misreading of
    lines: int = 1  # of a box, over which the value can run
    # How many characters of a text, from its start, hold the value. None if that cannot be told.
    extent: Callable[[str], int | None] = lambda _: None

    @property
    def is_words(self) -> bool:
        return self.noun in ("name", "class")


def _certain(parse: Callable[[str], Value | None]) -> Callable[[str], Meanings]:
    return lambda text: [] if (value := parse(text)) is None else [(value, 1.0)]


def _ids(parse: Callable[[str], str | None]) -> Callable[[str], Meanings]:
    def meanings(text: str) -> Meanings:
        digits = parse(text)
        if digits is None:
            return []
        return [(digits, 1.0 if is_valid(digits) else 0.005 if len(digits) in (9, 11) else 0.002)]

    return meanings


def how_usual(day: dt.date) -> float:
    return 1.0 if 1999 <= day.year <= dt.date.today().year else 0.05


def _dates(text: str) -> Meanings:
    """Day first where that can be. The document's order is settled later, from all its dates."""
    spelling = _SPARE_SLASH if "//" in text or text[:1] == "/" else 1.0
    if day := parse_date(text):
        return [(day, spelling * how_usual(day))]
    day = parse_date(text, month_first=True)
    return [(day, spelling * _MONTH_FIRST * how_usual(day))] if day else []


def _votes(text: str) -> Meanings:
    return [
        (count, (1.0 if count == 0 or 1e4 < count < 3e10 else 0.1) * (_FRACTIONAL if count % 1 else 1))
        for count in vote_readings(text)
    ]


def _loose_votes(text: str) -> Meanings:
    digits = "".join(filter(str.isdigit, text))
    return [(float(digits), 0.03)] if _LOOSE_COUNT.fullmatch(text) and 3 < len(digits) < 12 else []


def _percentages(text: str) -> Meanings:
    pct = parse_percentage(text)
    if pct is None:
        return []
    decimals = _DECIMALS.search(text)
    places = len(decimals[1]) if decimals else 0 if pct else 2  # "Nil" is usual enough
    return [
        (pct, (1.0 if pct >= 5 or not pct else 0.3 if pct >= 3 else 0.1) * (0.2, 0.6, 1, 0.3, 0.15)[min(places, 4)])
    ]


def _sign_misread(text: str) -> Meanings:
    """A blurred percent sign is often read as one more decimal."""
    found = re.fullmatch(r"(\d+\.\d{2,3})([136789])[^\d%]?", text.strip())
    return [(pct, usual * (0.8 if found[2] == "8" else 0.1)) for pct, usual in _percentages(found[1])] if found else []


def _loose(meanings: Callable[[str], Meanings]) -> Callable[[str], Meanings]:
    """A cell's border or a neighbour's tail is often read as a mark at one end, or as a further line."""

    def of_first_line(text: str) -> Meanings:
        first, *others = text.split("\n")
        bare = (first if len("".join(others)) <= _LONGEST_STRAY else text).strip(_STRAY_MARKS + "/()")
        return [(value, usual * 0.2) for value, usual in meanings(bare)]

    return of_first_line


def _names(company: bool) -> Grammar:
    def extent(text: str) -> int | None:
        """With the next word too, unless the name has plainly ended."""
        if not (first := parse_box(text, company).first):
            return None
        return first.end if _LAST_WORD.search(first.name) else max(first.end + 4, _SHORTEST_CUT)

    return Grammar("name", _certain(partial(first_named, company=company)), lines=2, extent=extent)


NAME, COMPANY_NAME = _names(company=False), _names(company=True)
PART = Grammar("name", _certain(lambda text: " ".join(text.split()).strip(_AROUND_PARTS) or None), lines=3)
CLASS = Grammar("class", _certain(parse_class), lines=2)
ID = Grammar("ID", _ids(parse_id), _DIGIT_LOOKALIKES | {("/", "1"): 0.3, (",", " "): 0.5}, _loose(_ids(parse_id)))
ID_IN_NAME = replace(ID, meanings=_ids(lambda text: parse_id(_AROUND_DIGITS.sub("", text))), lines=2)
DATE = Grammar(
    "date", _dates, _DIGIT_LOOKALIKES | {("1", "/"): 0.02, (",", "/"): 0.5, ("/", "1"): 0.01}, _loose(_dates)
)
VOTES = Grammar("count", _votes, _DIGIT_LOOKALIKES | {("/", "1"): 0.5, (".", ","): 0.3}, _loose_votes)
PCT = Grammar(
    "percentage",
    _percentages,
    _DIGIT_LOOKALIKES | {("-", "."): 0.8, ("/", "1"): 0.3},
    lambda text: _loose(_percentages)(_MISREAD_REMARK.sub("", text)),
    _sign_misread,
    extent=lambda text: text.find("%", 0, _SHORTEST_CUT) + 1 or _SHORTEST_CUT,
)


def grammar_of(key: Key) -> Grammar:
    if key in DATE_KEYS:
        return DATE
    if key is Key.COMPANY_NAME:
        return COMPANY_NAME
    return {"name": NAME, "id": ID, "class": CLASS, "votes": VOTES, "pct": PCT}[key.rpartition("_")[2]]
