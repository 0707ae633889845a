"""When a notice was lodged: years in an object's key and as the user asks for them, and the market's days."""

import datetime as dt
import re
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from formnlu_core.errors import UsageError

SYDNEY = ZoneInfo("Australia/Sydney")
FIRST_YEAR = 1980
LAST_YEAR = dt.date.today().year + 1
YEAR, MONTH, DAY = r"((?:19|20)\d\d)", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
# 2008, year=2008, 2008-03, 2008-03-18, dt=20080318
FOLDER = re.compile(
    rf"(?:(?:year|yyyy|y|date|dt|day|month)=)?{YEAR}(?:[-_.]{MONTH}(?:[-_.]{DAY})?|{MONTH}{DAY})?", re.I
)
# 2008-03-18 anywhere, or 20080318 at the head of a longer name. Digits that stand alone may be a mere serial number.
NAME = re.compile(rf"(?<!\d){YEAR}([-_.]){MONTH}\2{DAY}(?!\d)|^{YEAR}{MONTH}{DAY}[-_ T]")
SPAN = re.compile(r"\s*(\d{4})\s*(?:[-–]\s*(\d{4})\s*)?")


def end_of_day(day: dt.date) -> dt.datetime:
    """The last second of that day in Sydney, in UTC."""
    return dt.datetime.combine(day, dt.time(23, 59, 59), SYDNEY).astimezone(dt.UTC)


def year_in_key(key: str) -> int | None:
    """The year that the file's name gives or, failing that, the nearest folder's."""
    *folders, name = key.split("/")
    if (match := NAME.search(name)) and FIRST_YEAR <= (year := int(match[1] or match[3])) <= LAST_YEAR:
        return year
    for folder in reversed(folders):
        if (match := FOLDER.fullmatch(folder)) and FIRST_YEAR <= (year := int(match[1])) <= LAST_YEAR:
            return year
    return None


def year_of_source(location: str) -> int | None:
    """The year that a source gives to all that it holds, as `archive/2008` and `archive/2008/03` do."""
    if location.startswith("s3://"):
        return year_in_key(location.removeprefix("s3://").partition("/")[2] + "/")
    # Higher folders on a disk, such as /backups/2024, are no part of the key.
    last = re.sub(r"(/(?:\w+=)?\d\d?)*$", "", location).rpartition("/")[2]
    return year_in_key(f"{last}/")


def parse_years(spans: Iterable[str]) -> list[int]:
    """From `2008`, `2003-2015` and lists of them."""
    years: set[int] = set()
    for span in (piece for given in spans for piece in given.split(",")):
        match = SPAN.fullmatch(span)
        if not match:
            raise UsageError(f"{span!r} is not a year such as 2008, or a range such as 2003-2015")
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            raise UsageError(f"The years {span} run backwards")
        years.update(range(first, last + 1))
    return sorted(years)
