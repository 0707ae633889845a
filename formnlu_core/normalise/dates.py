"""Dates and ranges of dates."""

import datetime as dt
import re
from functools import lru_cache

from formnlu_core.domain.vocabulary import MONTH, MONTHS
from formnlu_core.normalise.text import tidy

FIRST_YEAR = 1970  # years run for a century from here, which also places those of two digits

_MONTHS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_MONTH = rf"(?<![a-z]){MONTH}(?![a-z])"
_NTH = r"(?: ?(?:st|nd|rd|th))?"
_GAP = r"[ ,./\\-]{0,4}"
_BAR = r"(?: ?[./\\-] ?| )"
_YEAR = r"(?:\d{4}|\d\d)"
_DATE = re.compile(
    rf"(?<!\d)(?:(?P<iso_year>\d{{4}})[./-] ?(?P<iso_month>\d\d?|{_MONTH})[./-] ?(?P<iso_day>\d\d?)"
    rf"|(?P<first>\d\d?){_BAR}(?P<second>\d\d?){_BAR}(?P<year>{_YEAR})"
    rf"|(?P<day>\d\d?){_NTH}(?: day)?(?: of)?{_GAP}(?P<month>{_MONTH}){_GAP}'?(?P<day_year>{_YEAR})"
    rf"|(?P<us_month>{_MONTH}){_GAP}(?P<us_day>\d\d?){_NTH}[ ,./-]{{1,3}}'?(?P<us_year>{_YEAR})"
    r")(?!\d|[,.:]\d\d(?![./-])|[a-su-z](?![a-z]))",
    re.A,
)
_SLASHED = re.compile(r"(\d\d?)/(\d\d?)/(\d{4}|\d\d)", re.A)
_BOXED = re.compile(r"\|? ?\d(?:[ |]+\d){5}(?:(?:[ |]+\d){2})? ?\|?", re.A)  # one digit to a box
_BROKEN = re.compile(r"[\d ]+/[\d ]+/[\d ]+", re.A)
# Dotted lines, doubled slashes, footnote marks, a prompt's "Chapter 6C" and days of the week.
_CLUTTER = re.compile(
    r"\.{2,}|(?<=/)/|\(\d\)|\b6c\b|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[,.]?"
)
_DIGIT = re.compile(r"\d")

_UNTIL = r"(?:-+|~|to|until|till|thru|through(?: to)?|up to(?: and including)?)"
# A word that opens a period counts anywhere before the date, and one that closes it only within two words.
_OPEN_BEFORE = re.compile(
    rf"\b(?:from|since|between|various)\b|{_MONTH}"
    r"|\b(?:before|after|prior(?! notice| disc)|pre|post|to|until|till|through|including|ending|ended)\W+(?:\w+\W+)?$"
)
_OPEN_AFTER = re.compile(
    rf" ?(?:(?:{_UNTIL}|and|or|&|,|/|\+) ?(?:\d|{_MONTH}|present|date\b|now\b|current|$(?<![,/]))|onwards?\b)"
)
_WORD = re.compile(r"[a-z]{2,}")
_JOINING_WORDS = frozenset({"and", "or", "to", "on", "also", "until", "till", "through", "thru", "up", "including"})
_RANGE_JOINT = re.compile(rf" ?(?:\(inclusive\) )?{_UNTIL} ?")
_BETWEEN_JOINT = re.compile(r" ?(?:and|&) ?")
# The start of a range that leaves its year, or its month too, to the end: "3-7 May 2008", "3/4 to 7/5/2008".
_SHORT_START = re.compile(
    rf"\D*?(?:(?P<us_month>{_MONTH})\.? )?(?P<first>\d\d?){_NTH}(?:[./](?P<second>\d\d?)|[ /-]?(?P<month>{_MONTH})\.?)?"
    rf"(?P<joint>{_RANGE_JOINT.pattern}|{_BETWEEN_JOINT.pattern})",
    re.A,
)
_DAY_AND_YEAR = re.compile(rf"\d\d?{_NTH},? \d{{4}}", re.A)  # the end of "May 3-7, 2008"
_DAY_AND_HOUR = re.compile(r"\d+-\d+ \d", re.A)  # the end of "02-03-08 10 am"


@lru_cache(maxsize=1_000)
def parse_date(text: str, *, month_first: bool = False) -> dt.date | None:
    """The one day that the text names. Remarks may follow it; a range or a list of days is not one day."""
    if slashed := _SLASHED.fullmatch(text):
        return _numeric(slashed[1], slashed[2], slashed[3], month_first)
    text = _prepare(text)
    if len(text) == 8 and text.isascii() and text.isdigit():
        return _unseparated(text, month_first)
    found = _DATE.search(text)
    if not found or _short_range(text, month_first):
        return None
    before = text[: found.start()]
    if _DIGIT.search(before) or _OPEN_BEFORE.search(before) or _OPEN_AFTER.match(text, found.end()):
        return None
    date = _date_of(found, month_first)
    later = _DATE.search(text, found.end())
    if later and _date_of(later, month_first) != date and not _opens_remark(text[found.end() : later.start()]):
        return None
    return date


def parse_date_range(text: str, *, month_first: bool = False) -> tuple[dt.date, dt.date] | None:
    """The first and last days of "1/2/08 to 5/3/08", "between ... and ..." or "3-7 May 2008"."""
    text = _prepare(text)
    found = list(_DATE.finditer(text))
    if ends := _short_range(text, month_first):
        first, joint, last = ends
    elif len(found) == 2:
        first, last = (_date_of(end, month_first) for end in found)
        joint = text[found[0].end() : found[1].start()]
    else:
        return None
    joined = _RANGE_JOINT.fullmatch(joint) or ("between" in text and _BETWEEN_JOINT.fullmatch(joint))
    return (first, last) if joined and first and last and first <= last else None


def _short_range(text: str, month_first: bool) -> tuple[dt.date | None, str, dt.date | None] | None:
    """Its start, joint and end. It is sought first, since "3 May - 17 May 2008" seems to open with a day of 2017."""
    if not (start := _SHORT_START.match(text)) or _DAY_AND_HOUR.match(rest := text[start.end() :]):
        return None
    if start["us_month"] and _DAY_AND_YEAR.match(rest):
        rest = f"{start['us_month']} {rest}"
    end = _DATE.match(rest)
    if not end or len(_DATE.findall(text)) > 1 or not (last := _date_of(end, month_first)):
        return None
    return _completed(start, last, month_first), start["joint"], last


def proves_month_first(text: str) -> bool:
    """Whether the text holds an all-figure date that exists only when read month first."""
    return _proves(text, month_first=True)


def proves_day_first(text: str) -> bool:
    """Whether the text holds an all-figure date that exists only when read day first."""
    return _proves(text, month_first=False)


def _proves(text: str, month_first: bool) -> bool:
    if slashed := _SLASHED.fullmatch(text):
        parts = [slashed.group(1, 2, 3)]
    else:
        parts = [found.group("first", "second", "year") for found in _DATE.finditer(_prepare(text)) if found["first"]]
    return any(int(b if month_first else a) > 12 and _numeric(a, b, year, month_first) for a, b, year in parts)


def _prepare(text: str) -> str:
    text = " ".join(_CLUTTER.sub(" ", tidy(text).lower()).split())
    if _BOXED.fullmatch(text):
        digits = "".join(_DIGIT.findall(text))
        return f"{digits[:2]}/{digits[2:4]}/{digits[4:]}" if len(digits) == 6 else digits
    # A text layer may break a figure anywhere: "1 4/03/2 008".
    return text.replace(" ", "") if _BROKEN.fullmatch(text) else text


def _opens_remark(between: str) -> bool:
    """Whether what parts two dates makes the second a remark on the first, and not its rival."""
    return not _JOINING_WORDS.issuperset(_WORD.findall(between))


def _date_of(found: re.Match[str], month_first: bool) -> dt.date | None:
    if found["first"]:
        return _numeric(found["first"], found["second"], found["year"], month_first)
    if found["day"]:
        return _day(found["day_year"], found["month"], found["day"])
    if found["iso_year"]:
        return _day(found["iso_year"], found["iso_month"], found["iso_day"])
    return _day(found["us_year"], found["us_month"], found["us_day"])


def _completed(start: re.Match[str], last: dt.date, month_first: bool) -> dt.date | None:
    year = str(last.year)
    if start["second"]:
        return _numeric(start["first"], start["second"], year, month_first)
    return _day(year, start["month"] or start["us_month"] or str(last.month), start["first"])


def _unseparated(digits: str, month_first: bool) -> dt.date | None:
    readings = {_day(digits[:4], digits[4:6], digits[6:]), _numeric(digits[:2], digits[2:4], digits[4:], month_first)}
    readings.discard(None)
    return readings.pop() if len(readings) == 1 else None


def _numeric(first: str, second: str, year: str, month_first: bool) -> dt.date | None:
    return _day(year, first, second) if month_first else _day(year, second, first)


def _day(year: str, month: str, day: str) -> dt.date | None:
    full_year = FIRST_YEAR + (int(year) - FIRST_YEAR) % 100
    if len(year) == 4 and int(year) != full_year:
        return None
    try:
        return dt.date(full_year, _MONTHS.get(month[:3]) or int(month), int(day))
    except ValueError:
        return None
