"""Accounts for every date at the top of a new form. One that no prompt explains puts those it could be in doubt."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping

from formnlu_core.domain.forms import DATE_KEYS, Key, form_of
from formnlu_core.domain.forms.new_notice import REASON_ITEM
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.kie.anchors import Surroundings
from formnlu_core.reading.kie.date_prompts import OtherDate, date_asked
from formnlu_core.reading.values.new_forms.doubts import doubt, value_or_guess
from formnlu_core.reading.values.readings import Reading

_DAY = r"\d+(?:st|nd|rd|th)?"
# Figures side by side, such as "9.02 70,400", are no date.
_DATE = (
    rf"(?:\d+ ?[./-] ?\d\d? ?[./-] ?|\d+ \d\d? (?=20)|{_DAY} ?[ ./-] ?{MONTH} ?[ ,./-] ?|{MONTH} {_DAY},? )"
    r"\d{2,4}\b(?![,.]\d|%)"
)
_DATES = re.compile(_DATE, re.I)
_OF_PREVIOUS = re.compile(rf"(?<!since the )\b(?:previous|last|prior|earlier|most recent) \D{{0,55}}?({_DATE})", re.I)
_EARLIER = frozenset({"previous", "last", "prior", "earlier", "recent"})
_EDITION = re.compile(r"version|template|\bpage\b", re.I)
_MARGIN = 45  # points
_PREVIOUS_KEYS = DATE_KEYS[1:]
_DUE = dt.timedelta(7)  # by which the previous notice may have been given after the next event


def _days_in(text: str) -> Iterator[dt.date]:
    return filter(None, (parse_date(found[0]) for found in _DATES.finditer(text)))


def _is_running_head(around: Surroundings, place: int) -> bool:
    """Which can have a fax's date, or the template's."""
    box, line = around.entities.box_on_page(place), " ".join(map(around.entities.text, around.level_with(place)))
    return box.bottom < _MARGIN or box.top > around.entities.height - _MARGIN or bool(_EDITION.search(line))


def _known(notice: Notice) -> dict[Key, dt.date | None]:
    days = {key: value_or_guess(notice, key) for key in DATE_KEYS}
    return {key: dt.date.fromisoformat(str(day)) if day else None for key, day in days.items()}


def _check_order(notice: Notice, event: dt.date | None, given: dt.date | None, dated: dt.date | None) -> None:
    """On a layout that is known, the filer has slipped. On this one, the prompts may have been matched amiss."""
    for earlier, later, keys in (
        (dated, given, _PREVIOUS_KEYS),
        (dated, event, DATE_KEYS[::2]),
        (given, event and event + _DUE, DATE_KEYS[:2]),
    ):
        for key in keys if earlier and later and earlier > later else ():
            doubt(notice, key, "the dates are out of order")


def _prompt_doubt(key: Key, place: int, around: Surroundings) -> str | None:
    last = around.level_with(place)[-1]
    if not around.is_led(place) and isinstance(date_asked(around.entities.text(last)), Key) and last != place:
        return "its prompt may follow it"
    if key is Key.EVENT_DATE and date_asked(around.date_prompt(place)) is OtherDate.BARE:
        return None if around.items[place] == REASON_ITEM else "its prompt does not say which date it is"
    return None


def check_dates(notice: Notice, header: Mapping[Key, Reading], around: Surroundings) -> None:
    entities, known = around.entities, _known(notice)
    event, given, dated = known.values()
    if notice.regime is Regime.NEW_NOTICE:
        _check_order(notice, event, given, dated)
    places = {key: header[key].pieces[0] for key in DATE_KEYS if known[key] and header[key].pieces}
    for key, place in places.items():
        if reason := _prompt_doubt(key, place, around):
            doubt(notice, key, reason)
    # OCR's first pass may have misread a date that has since been read closely.
    claimed = {place for key in places for place in header[key].pieces if entities.scanned}
    others = sorted(
        day
        for place in range(len(entities))
        for day in list(_days_in(entities.text(place)))[place in claimed :]
        if day not in known.values() and not (event and day > event) and not _is_running_head(around, place)
    )
    if others and others[-1] > max(given or dt.date.min, dated or dt.date.min):
        doubt(notice, Key.EVENT_DATE, "an earlier date is not accounted for", others[-1])
    keys = [key for key in _PREVIOUS_KEYS if key in header]
    # A prompt that is not understood may ask for both.
    is_vague = any(date_asked(around.date_prompt(places[key])) is OtherDate.UNKNOWN for key in keys if key in places)
    for key in keys if others or is_vague else ():
        guesses = others[::-1] if key is Key.PREVIOUS_GIVEN_DATE else others
        doubt(notice, key, "another date may be the previous notice's", *guesses[:1])


def check_page_for_dates(notice: Notice, page: Page) -> None:
    """The previous notice may be named anywhere, even below the tables."""
    keys = [key for key in _PREVIOUS_KEYS if getattr(notice, key) is None and key in form_of(notice).prompts]
    if not keys or _EARLIER.isdisjoint(map(str.lower, page.words)):
        return
    known = _known(notice)
    for found in _OF_PREVIOUS.finditer(" ".join(page.words)):
        asked, day = date_asked(found[0].removesuffix(found[1])), parse_date(found[1])
        is_new = day not in known.values() or asked in keys
        if day and is_new and day < (known[Key.EVENT_DATE] or dt.date.max):
            for key in keys:
                doubt(notice, key, "it may be given further on", day if key is asked else None)
