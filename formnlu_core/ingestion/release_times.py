"""A manifest's column of release times, in whichever spelling the scraper or a spreadsheet left it."""

import datetime as dt
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dateutil import parser

from formnlu_core.lake.years import FIRST_YEAR, LAST_YEAR, SYDNEY, end_of_day

ZONE_HOURS = {"AEST": 10, "AEDT": 11, "ACST": 9.5, "ACDT": 10.5, "AWST": 8, "NZST": 12, "NZDT": 13}
ZONES = {name: dt.timezone(dt.timedelta(hours=hours)) for name, hours in ZONE_HOURS.items()}
ALL_DIGITS = re.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ]\d\d")
SPREADSHEET_DAYS = re.compile(r"\d{5}([.,]\d+)?")
SPREADSHEET_EPOCH = dt.datetime(1899, 12, 30)
UNIX_TIME = re.compile(r"(\d{9,10})(\d{3}|\.\d+)?")
# dateutil reverses the sign after a zone's name, as POSIX does. JavaScript adds the zone's long name, in any language.
NAMED_OFFSET = re.compile(r"\(?(?:GMT|UTC?) ?([-+−]) ?(\d\d?)(?::?(\d\d))?\b\)?(?: ?\(.*\)$)?", re.I)


class Release(NamedTuple):
    time: dt.datetime  # in UTC
    estimated: bool = False  # only the day is given, and this is its end


class ReleaseTimeError(ValueError):
    def __init__(self, place: int, message: str) -> None:
        super().__init__(message)
        self.place = place


def parse_release_times(texts: Sequence[str]) -> list[Release | None]:
    """A time with no zone is Sydney's, and dates are day-first unless the column proves month-first."""
    day_first = _is_day_first(texts)
    times: list[dt.datetime | None] = []
    for place, text in enumerate(texts):
        time = None
        with suppress(ValueError, OverflowError, parser.UnknownTimezoneWarning):
            time = _parse(text, day_first)
        if text and not (time and FIRST_YEAR <= time.year <= LAST_YEAR):
            raise ReleaseTimeError(place, f"{text!r} is not a release time such as 2008-03-18 10:15")
        times.append(time and time.replace(tzinfo=time.tzinfo or SYDNEY))
    # Midnight in London is morning in Sydney, so it stands for a whole day only if the column has no other time.
    only_days = all(time.time() == dt.time() for time in times if time)
    return [_release(time, only_days) if time else None for time in times]


def _release(time: dt.datetime, only_days: bool) -> Release:
    """The ASX releases nothing at midnight: that is how a program writes a day with no time."""
    local = time if only_days else time.astimezone(SYDNEY)
    return Release(end_of_day(local), True) if local.time() == dt.time() else Release(time.astimezone(dt.UTC))


def _is_day_first(texts: Sequence[str]) -> bool:
    pairs = {place: match for place, text in enumerate(texts) if (match := ALL_DIGITS.match(text))}
    day_first = next((place for place, match in pairs.items() if int(match[1]) > 12), None)
    month_first = next((place for place, match in pairs.items() if int(match[2]) > 12), None)
    if day_first is not None and month_first is not None:
        raise ReleaseTimeError(
            month_first, f"{texts[month_first]!r} is month-first but {texts[day_first]!r} is day-first: use one order"
        )
    return month_first is None


def _parse(text: str, day_first: bool) -> dt.datetime:
    if SPREADSHEET_DAYS.fullmatch(text):
        return SPREADSHEET_EPOCH + dt.timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if match := UNIX_TIME.fullmatch(text):
        return dt.datetime.fromtimestamp(int(match[1]), dt.UTC)
    with suppress(ValueError):
        return dt.datetime.fromisoformat(text)  # the usual case, and a hundred times quicker
    text = re.sub(r"^\d{5}(?= )", lambda days: f"{SPREADSHEET_EPOCH + dt.timedelta(int(days[0])):%Y-%m-%d}", text)
    text = NAMED_OFFSET.sub(lambda zone: f" {'+' if zone[1] == '+' else '-'}{zone[2]:0>2}{zone[3] or '00'}", text)
    with warnings.catch_warnings(action="error"):
        year_first = text[:4].isdigit()
        return parser.parse(text, default=dt.datetime(1, 1, 1), dayfirst=day_first and not year_first, tzinfos=ZONES)
