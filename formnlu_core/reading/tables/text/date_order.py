"""Settles whether a table's dates put the day or the month first."""

import datetime as dt
import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from formnlu_core.domain.records import Notice
from formnlu_core.reading.tables.text.cells import Span, has_date_left_over, lacks_year, read_span

_OPEN_ENDED = re.compile(
    r"(?:various\W+(?:dates\s)?)?(?:(?P<since>since|from|after)|before|prior|up\sto|until|to|on\sor\sbefore)\b", re.I
)
_SLACK = dt.timedelta(days=7)
_FOUR_MONTHS = dt.timedelta(days=122)  # how far back a Form 603 looks


class DateReading(Struct, frozen=True):
    span: Span | None
    doubt: str | None = None

    @property
    def day(self) -> dt.date | None:
        """If it is one day, and sure."""
        return self.span[0] if self.span and self.span[0] == self.span[1] and not self.doubt else None


def period_of(notice: Notice) -> tuple[dt.date | None, dt.date | None]:
    """The days that the form asks about."""
    event = notice.event_date
    if notice.form == "603":
        return event and event - _FOUR_MONTHS, event
    previous = notice.previous_notice_date or notice.previous_given_date
    return previous if previous and (not event or previous <= event) else None, event


def proven_order(texts: Sequence[str]) -> bool | None:
    """True if some dates can only be month first and none only day first, False for the reverse."""
    day_only = any(read_span(text) and not read_span(text, True) for text in texts)
    month_only = any(not read_span(text) and read_span(text, True) for text in texts)
    return None if day_only == month_only else month_only


def usual_order(texts: Sequence[str], notice: Notice) -> bool:
    """Whether they are month first, allowing that OCR has spoilt a few."""
    texts = list(dict.fromkeys(texts))
    days, months = [read_span(text) for text in texts], [read_span(text, True) for text in texts]
    lead = sum(map(bool, months)) - sum(map(bool, days))
    if lead > 0:
        return sum(misfits(months, notice)) <= sum(misfits(days, notice)) + lead / 2
    return lead == 0 and days != months and _likelier(days, months, notice, False)[0]


def read_dates(texts: Sequence[str], notice: Notice, month_first_elsewhere: bool) -> dict[str, DateReading]:
    """A reading for each of a table's date cells, which come in the table's order and each once."""
    readings = _in_one_order(texts, notice, month_first_elsewhere)
    return {text: _completed(text, reading, notice) for text, reading in readings.items()}


def _completed(text: str, reading: DateReading, notice: Notice) -> DateReading:
    """The notice's period supplies a year that is left out, and the other end of "since" or "before" a day."""
    if reading.span and not (reading.span[0] == reading.span[1] and _OPEN_ENDED.match(text)):
        left_over = reading.span[0] == reading.span[1] and has_date_left_over(text)
        return DateReading(reading.span, "its cell says more than one day") if left_over else reading
    first, last = period_of(notice)
    if last and not reading.span and lacks_year(text):
        spans = (read_span(f"{text} {year}") for year in (last.year, last.year - 1))
        span = next((span for span in spans if span and span[0] <= last + _SLACK), None)
        return DateReading(span, None if first and (last - first).days < 358 else "it has no year")
    if reading.span and (end := _OPEN_ENDED.match(text)):
        day = reading.span[0]
        span = (day, max(last or day, day)) if end["since"] else (min(first or day, day), day)
        return DateReading(span, reading.doubt or ("it is one end of a period" if span[0] == span[1] else None))
    return reading


def _in_one_order(texts: Sequence[str], notice: Notice, month_first_elsewhere: bool) -> dict[str, DateReading]:
    days = list(map(read_span, texts))
    if all(days) and not all(read_span(text, True) for text in texts):
        return dict(zip(texts, map(DateReading, days), strict=True))
    months = [read_span(text, True) for text in texts]
    pairs = list(zip(texts, days, months, strict=True))
    day_only, month_only = sum(bool(d and not m) for _, d, m in pairs), sum(bool(m and not d) for _, d, m in pairs)
    if day_only and month_only:  # a spreadsheet has turned some of them about
        usual = month_only > day_only
        return {text: _by_period(day, month, notice, usual) for text, day, month in pairs}
    doubt = None
    if day_only or month_only or days == months:
        month_first = month_only > 0
    else:
        month_first, doubt = _likelier(days, months, notice, month_first_elsewhere)
    return {
        text: DateReading(month if month_first else day, doubt if day != month else None) for text, day, month in pairs
    }


def misfits(spans: Sequence[Span | None], notice: Notice) -> tuple[int, int]:
    """How many come after the notice, which cannot be, and how many before its period, which is only unusual."""
    first, last = period_of(notice)
    late = sum(span[1] > last + _SLACK for span in spans if span) if last else 0
    return late, sum(span[0] < first - 2 * _SLACK for span in spans if span) if first else 0


def _disorder(spans: Sequence[Span | None]) -> int:
    steps = [after[0] > before[0] for before, after in pairwise(filter(None, spans))]
    return min(sum(steps), len(steps) - sum(steps))


def _likelier(
    days: list[Span | None], months: list[Span | None], notice: Notice, month_first_elsewhere: bool
) -> tuple[bool, str | None]:
    as_days, as_months = misfits(days, notice), misfits(months, notice)
    if as_days <= as_months and (as_days < as_months or not month_first_elsewhere):
        ends = {span[1] for span in months if span} - {span[1] for span in days if span}
        if as_days == as_months and notice.event_date in ends and _disorder(months) <= _disorder(days):
            return True, None  # only month first does a trade fall on the day of the event
        return False, None
    if month_first_elsewhere or as_days[0] > as_months[0] == 0:
        return True, None
    on_the_day = any(span and span[1] == notice.event_date for span in months)
    if as_months == (0, 0) and (on_the_day or as_days[1] > 1):
        return True, None
    return False, "the day and the month may be the other way about"


def _by_period(day: Span | None, month: Span | None, notice: Notice, usual: bool) -> DateReading:
    if not day or not month or day == month:
        return DateReading(day or month)
    as_day, as_month = misfits([day], notice), misfits([month], notice)
    if as_day != as_month:
        return DateReading(day if as_day < as_month else month)
    return DateReading(month if usual else day, "the table has dates both day first and month first")
