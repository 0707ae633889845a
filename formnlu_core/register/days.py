"""Each event's day, and when it became public. A day or a time counts from 1970, and is NaN where it is unknown."""

import datetime as dt
from functools import cache
from typing import NamedTuple

import numpy as np
from dateutil.easter import easter

from formnlu_core.register.events import Events, Flags, Ints, Reals

DAY = 86_400
SYDNEY = 10 * 3600  # standard time: the end of its day is never earlier than in summer
EARLY = 7  # days by which a notice may come before its event, as when shares are yet to be issued
YEARS = range(1970, 2200)


class Days(NamedTuple):
    stated: Reals  # the day of the event, unless it is held, missing or impossible
    day: Reals  # that, or the best stand-in
    bounded: Flags  # whether the event had surely happened by about then
    signed: Reals
    released: Reals


def days_of(events: Events, rows: Ints | slice = slice(None)) -> Days:
    released = np.floor((events["released_at"][rows] + SYDNEY) / DAY)
    read = (
        events["event_date"][rows],
        events.likeliest["event_date"][rows],
        events["signature_date"][rows],
        events["previous_notice_date"][rows],
    )
    stated, guess, signed, previous = (np.where(day > 0, day, np.nan) for day in read)  # none is from before 1970
    # A slip in the year would stay current for ever.
    latest = np.fmin(released, events["read_day"][rows]) + EARLY
    signed = np.where(signed > latest, np.nan, signed)
    # A folder may be named for a financial year, so it does not count against a date that the signature bears out.
    latest = np.fmin(latest, np.where(abs(stated - signed) < 31, np.nan, year_end(events["lodged_year"][rows]) + EARLY))
    latest = np.fmin(latest, np.where(signed < previous, np.nan, signed + 2 * 365))
    stated = np.where(stated > latest, np.nan, stated)

    # By the day of signing or release the event had happened. After the previous notice, it only may have.
    filed = np.fmin(signed, released)
    fits = ~((guess > latest) | (guess > filed) | (guess < filed - 31) | (guess < previous))
    day = first_known(stated, np.where(fits, guess, np.nan), filed, np.where(previous < latest, previous + 1, np.nan))
    return Days(stated, day, ~np.isnan(first_known(stated, filed)), signed, released)


def due(day: Reals) -> Reals:
    """A notice is due on the second business day after its event."""
    days = np.nan_to_num(day).astype(np.int64)
    calendar = np.arange(days.max(initial=0) + 1).astype("datetime64[D]")  # far fewer days than notices
    last = np.busday_offset(calendar, 2, roll="backward", busdaycal=_business_days()).astype(np.int64)
    return np.where(np.isnan(day), np.nan, last[days])


def end_of(day: Reals) -> Reals:
    return (day + 1) * DAY - SYDNEY


def year_end(years: Ints) -> Reals:
    ends = np.array([np.datetime64(f"{year}-12-31") for year in YEARS]).astype(np.int64)
    return np.where((years >= YEARS[0]) & (years <= YEARS[-1]), ends.take(years - YEARS[0], mode="clip"), np.nan)


def first_known(first: Reals, *others: Reals) -> Reals:
    for other in others:
        first = np.where(np.isnan(first), other, first)
    return first


@cache
def _business_days() -> np.busdaycalendar:
    """Weekdays, less the holidays on which the ASX closes."""

    def weekday_from(year: int, month: int, day: int, later: int = 0, days: str = "1111100") -> np.datetime64:
        return np.busday_offset(dt.date(year, month, day), later, roll="forward", weekmask=days)

    holidays: list[object] = []
    for year in range(1990, 2100):
        holidays += [easter(year) + dt.timedelta(days) for days in (-2, 1)]
        holidays += [weekday_from(year, 1, 1), weekday_from(year, 1, 26), dt.date(year, 4, 25)]
        holidays += [weekday_from(year, 6, 1, 1, "Mon"), weekday_from(year, 12, 25), weekday_from(year, 12, 25, 1)]
    return np.busdaycalendar(holidays=np.array(holidays, "datetime64[D]"))
