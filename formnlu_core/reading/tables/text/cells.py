"""What a table's cells hold. A cell often has more in it than its value, so these search."""

import calendar
import datetime as dt
import re
from functools import lru_cache

from formnlu_core.domain.vocabulary import BODIES, LEGAL_FORMS, MONTH, SHORT_FORMS
from formnlu_core.normalise.classes import parse_class
from formnlu_core.normalise.dates import parse_date, parse_date_range
from formnlu_core.normalise.numbers import parse_quantity
from formnlu_core.normalise.text import ATTACHMENT, POINTER, is_blank, is_reference
from formnlu_core.reading.tables.text.memo import memoised

DATE = re.compile(
    rf"\d{{1,4}} ?[./-] ?(?:\d\d?|{MONTH}) ?[./-] ?\d{{1,4}}|\d\d?\w{{0,2}}\W{{0,2}}{MONTH}\W{{0,2}}\d{{2,4}}"
    rf"|{MONTH}\W{{0,2}}\d\d?\w{{0,2}}\W{{1,2}}\d{{2,4}}",
    re.I,
)
_PLAIN_DAY = re.compile(
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,\s)?"
    r"(?P<day>\d\d?(?:([-/.])\d\d?\2|([-/.\s])(?P<month>[A-Za-z]{3,9})(?:\3|\n))(?:\d\d){1,2})"
)
_DIGIT = re.compile(r"\d")
_LISTED_DAY = re.compile(rf"(\d\d?)(?:(?:[a-z]{{2}})?(?:\W|and)+\d\d?)+\w{{0,2}}\s{MONTH}", re.I)  # "9/10 April"
_WHOLE_MONTH = re.compile(rf"(?<![\w/-]){MONTH}\W{{1,2}}(?:\d{{4}}|\d\d)\b", re.I)
_YEARLESS = re.compile(rf"\d\d?\w{{0,2}}\W?{MONTH}\.?|{MONTH}\W?\d\d?(?:st|nd|rd|th)", re.I)
_SETTLEMENT = re.compile(r"\(?\bsettl.*", re.I | re.S)
_CLASS_WORD = (
    r"(?:ord(?:inary|s)?|fully|paid|f\.?p\.?o\.?s?|ofp|shares?|shs|units?|stapled|securities|common|stock|cdis?|options?"
    r"|pref\w*|ad[rs]s?|equity|rights|notes|warrants|voting|class [a-z])"
)
_CLASS = re.compile(rf"\b{_CLASS_WORD}\b", re.I)
# A line that opens with a count, perhaps after its class. "(see note" then "1)" is no count.
_OPENS_WITH_COUNT = re.compile(
    rf"(?:{_CLASS_WORD}\W{{0,3}} ?|[A-Z]{{3}} )*(?:\( ?-?\d[\d,. ]*(?=[^()]*\)|$)|[-+]? ?\d[\d,.]*(?![\d,.]*[)%(/]))",
    re.I,
)
_COUNT = re.compile(r"(?<![\w$.,/])(?:\( ?|[-+] ?)?\d+(?:(?:, ?|\.| (?=\d{3}\b))\d+)*(?: ?\)|-$)?(?![\d%/]|[,.]\d)")
# Nearly every count is like this, and there may be a hundred thousand of them.
_USUAL_COUNT = re.compile(
    r"(?P<minus>-|(\())?(?P<figure>(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,12})(?:\.\d\d)?)(?(2)\))"
    r"(?:\s(?P<words>(?i:ord|fully|fpo)[A-Za-z\s]*))?",
    re.A,
)
SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}
_SCALED = re.compile(r"[A-Za-z\s]*(-?\d{1,3}(?:\.\d+)?)\s?(k|million|mil|mn?)\b", re.I)
_COUNT_OF_CLASS = re.compile(rf"(?<![\w$.,])(\d[\d,]*)\s(?:new\s)?{_CLASS_WORD}\b", re.I)
_COUNT_AFTER_VERB = re.compile(r"^[A-Za-z ]+ (\d{1,3}(?:,\d{3})+(?=$)|\d[\d,]*(?=(?: [A-Z\d]{3,4})? @))")
_REMARK = re.compile(r"\((?![\d ,.-]+[) ]).*|\b(?:see|refer)\b.*", re.I)
_BROKEN_FIGURE = re.compile(r"(?:^|[^\d,])\d{1,3}(?:(?:,\d{3})*(?:,\d{0,2}|\.)|(?:,\d{3})+\.\d)$")
_POINTER = re.compile(POINTER.replace(" ?", r"\s?"), re.I)  # it may wrap
_PLACEHOLDER = re.compile(r"click (?:or tap )?here|choose an item|\[(?:insert|enter)\b", re.I)  # of a Word template
_BRACKETED = re.compile(r"[\[<][^\d\]>]*[\]>]")
_DITTO = re.compile(r"""["'`]+|ditto|do\.?|(?:same )?(?:as|see) above\.?|same""", re.I)
_NOTHING = re.compile(
    r"\W*(?:nil|none|n\W?a|not applicable|unchanged|there (?:is|are|has|have) (?:been )?no"
    r"|no (?:changes?|transactions|trades|dealings|acquisitions))\b",
    re.I,
)
_ENDINGS = (LEGAL_FORMS | SHORT_FORMS | BODIES | {"branch"}) - {"as", "pty", "proprietary", "pte"}
_ENDS_IN_ID = re.compile(r"\d{3} ?\d{3}\W*$")
_PERIOD = re.compile(
    r"(?<![a-z])(?:to|and|until|through|between|from|since|various|during)(?![a-z])|(?<!day),|[&;]|\d ?-\s|\d{4}-", re.I
)
_LONE_FIGURE = re.compile(r"(?<![A-Za-z])\d")
_HALF_RANGE = re.compile(r"^(?:between\b|and\b|- ?\d)|(?:(?<![a-z])(?:to|and|until)|\d ?-)$", re.I)
_ASIDE = re.compile(r"\(.*|\d\d?[:.]\d\d ?[ap]\.?m|\d\d?:\d\d(?::\d\d)?|\b(?:see|refer|note)\b.*", re.I | re.S)
_FIGURES_ALONE = re.compile(r"(?<!\S)[-+(]?\d[\d,.]*\)?\s[-+(]?(?!\d{3}\b(?![,.]))\d[\d,.]*\)?(?!\S)")
_OPEN_RANGE = re.compile(r"(?:(?<![a-z])(?:to|and|until|through|between|from)|[-&,])$", re.I)
_ATTACHMENT = re.compile(rf"\b{ATTACHMENT}\b", re.I)

Span = tuple[dt.date, dt.date]


@lru_cache(maxsize=1_000)
def read_span(text: str, month_first: bool = False) -> Span | None:
    """The first and last days that a cell names, which are the same for one day."""
    if plain := _PLAIN_DAY.fullmatch(text):
        if (date := parse_date(plain["day"], month_first=month_first and not plain["month"])) or not plain["month"]:
            return (date, date) if date else None
    elif not _DIGIT.search(text):
        return None
    text = _SETTLEMENT.sub("", text)
    for spelling in (text, text.replace("\n", "")):  # a narrow cell breaks a date anywhere
        if span := parse_date_range(spelling, month_first=month_first):
            return span
        if date := parse_date(spelling, month_first=month_first):
            return date, date
    found = [parse_date(piece, month_first=month_first) for piece in DATE.findall(" ".join(text.split()))]
    if found:
        dates = [date for date in found if date]
        if (listed := _LISTED_DAY.match(text)) and len(dates) == 1 and 0 < int(listed[1]) < dates[0].day:
            return dates[0].replace(day=int(listed[1])), dates[0]
        return (min(dates), max(dates)) if len(dates) == len(found) else None
    if months := [date for piece in _WHOLE_MONTH.findall(text) if (date := parse_date(f"1 {piece}"))]:
        last = max(months)
        return min(months), last.replace(day=calendar.monthrange(last.year, last.month)[1])
    return None


def has_date(text: str) -> bool:
    return bool(text) and bool(read_span(text) or read_span(text, True) or lacks_year(text))


def names_month(text: str) -> bool:
    return _WHOLE_MONTH.fullmatch(text) is not None and text[-4:].isdigit()


def names_period(text: str) -> bool:
    """Whether it says that it is more than one day, as "to" or a comma between two dates does."""
    return _PERIOD.search(text) is not None


def has_date_left_over(text: str) -> bool:
    """Whether a cell that was read as one day says more, as a range with one end spoilt does."""
    if _PLAIN_DAY.fullmatch(text):
        return False
    text = " ".join(_ASIDE.sub(" ", _SETTLEMENT.sub("", text)).split())
    days = DATE.findall(text)
    alone = days and all(read_span(days[0], order) == read_span(text, order) for order in (False, True))
    return bool((alone and _LONE_FIGURE.search(DATE.sub(" ", text))) or _HALF_RANGE.search(text))


def lacks_year(text: str) -> bool:
    return _YEARLESS.fullmatch(text) is not None


def opens_range(text: str) -> bool:
    """Whether it is the first half of a range of dates."""
    return _OPEN_RANGE.search(text) is not None


def closes_range(text: str) -> bool:
    return text.lower().startswith(("to ", "to\n", "-", "until ", "and "))


def opens_with_count(text: str) -> bool:
    return usual_count(text) is not None or _OPENS_WITH_COUNT.match(text) is not None


def breaks_off(text: str) -> bool:
    """Whether a line ends in a sign, or in the middle of a figure, so that the next must finish it."""
    return text in ("-", "+", "(", "-$") or _BROKEN_FIGURE.search(text) is not None


@memoised
def usual_count(text: str) -> tuple[float, str | None] | None:
    """The count and the class in a cell of the commonest kind."""
    if not (usual := _USUAL_COUNT.fullmatch(text)):
        return None
    minus, _, figure, words = usual.groups()
    count = float(figure.replace(",", ""))
    return -count if minus and count else count, words and _class_in(words)


def read_count(text: str) -> float | None:
    """A signed number of securities. Of several, the first: the others are its parts."""
    usual = usual_count(text)
    return usual[0] if usual else _unusual_count(text) if text else None


@lru_cache(maxsize=1_000)
def _unusual_count(text: str) -> float | None:
    text = _POINTER.sub("", text).removesuffix("\n-")  # a dash below a figure is a blank or a speck, and no minus
    if not _REMARK.sub("", text).strip():
        return None
    if (count := parse_quantity(text)) is not None:
        return count
    if scaled := _SCALED.match(text):
        return round(float(scaled[1]) * SCALES[scaled[2][0].lower()], 2)
    first = next(filter(opens_with_count, text.split("\n")), "")
    found = _COUNT.search(_REMARK.sub("", first))
    return parse_quantity(found[0]) if found else None


def has_count_left_over(text: str) -> bool:
    """Whether two figures stand together with no word to say what the second is."""
    return usual_count(text) is None and _FIGURES_ALONE.search(_ASIDE.sub("", text.lstrip("("))) is not None


def read_votes(text: str, count: float | None = None) -> float | None:
    """Filers also put a name in this column, or a percentage, which beside the `count` is known without its sign."""
    if (usual := usual_count(text)) and not usual[0] % 1:
        return usual[0]
    votes = read_count(text) if opens_with_count(text) or text.lower().startswith("nil") else None
    is_percentage = votes and votes % 1 and abs(votes) <= 100 and abs(count or 0) > 2 * abs(votes)
    return None if is_percentage else votes


def count_in_sentence(text: str) -> float | None:
    """As in "Purchase of 1,000 shares", "Sold 1,000" or a broker's "B 1000 XYZ @ 0.2", if there is only one."""
    found = _COUNT_OF_CLASS.findall(text) or _COUNT_AFTER_VERB.findall(text)
    return parse_quantity(found[0]) if len(found) == 1 else None


def read_class(text: str) -> str | None:
    """The class in a cell, which may hold the count as well."""
    usual = usual_count(text)
    return usual[1] if usual else _class_in(text)


def names_class(text: str) -> bool:
    return _CLASS.search(text) is not None


@lru_cache(maxsize=1_000)
def _class_in(text: str) -> str | None:
    text = " ".join(_COUNT.sub(" ", text).split())
    text = text[1:-1] if text.startswith("(") and text.endswith(")") else text
    return parse_class(_REMARK.sub("", text))


def read_text(text: str) -> str | None:
    """A cell's words on one line, or None if it is blank."""
    if text[-1:].isdigit():
        return text.replace("\n", " ")
    return _words_in(text) if text else None


@memoised
def _words_in(text: str) -> str | None:
    return None if is_blank(text) or _PLACEHOLDER.match(text) else " ".join(text.split())


@lru_cache(maxsize=1_000)
def points_elsewhere(text: str) -> bool:
    if not text or (text[-1].isdigit() and text[0] in "-$0123456789"):
        return False
    return is_reference(text) or (len(text.split()) <= 3 and _ATTACHMENT.search(text) is not None)


def is_unfilled(cells: list[str]) -> bool:
    """Whether a row has nothing but a template's placeholders. A lone <...> may be the name of an account."""
    for cell in cells:
        if cell and not (cell[0] in "[<Cc" and (_BRACKETED.fullmatch(cell) or _PLACEHOLDER.match(cell))):
            return False
    filled = list(filter(None, cells))
    return not any(map(points_elsewhere, filled)) and (len(filled) != 1 or filled[0][0] != "<")


def is_ditto(text: str) -> bool:
    return _DITTO.fullmatch(text.replace("\n", " ")) is not None


def says_nil(text: str) -> bool:
    return _NOTHING.match(text) is not None


@lru_cache(maxsize=1_000)
def ends_entity(text: str) -> bool:
    """Whether it ends as a body's name does: in "Limited" or the like, or in its number."""
    last = "".join(text.lower().split()[-1:]).replace(".", "").strip("(),;:*\"'<>")
    return last in _ENDINGS or _ENDS_IN_ID.search(text) is not None
