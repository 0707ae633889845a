"""Settles whether a form's dates put the day or the month first."""

import datetime as dt
import re
from collections.abc import Callable, Sequence

import numpy as np

from formnlu_core.normalise.dates import parse_date, proves_day_first, proves_month_first
from formnlu_core.reading.values.evidence import usual_dates
from formnlu_core.reading.values.grammars import how_usual
from formnlu_core.reading.values.readings import Candidate, Reading

_PRIOR_ODDS = 0.005  # of a writer who puts the month first
_SLIP = 1e-5  # the probability of a date that cannot be in its writer's order
_SURE = 20  # odds
_IN_FIGURES = re.compile(r"(?<![\d/.-])\d\d?([/.-])\d\d?\1(?:\d\d){1,2}(?![\d/])")


def _meaning(candidate: Candidate, month_first: bool) -> dt.date | None:
    """None if its text cannot be in that order."""
    day, other = (parse_date(candidate.text, month_first=order) for order in (month_first, not month_first))
    return day or (candidate.value if not other and isinstance(candidate.value, dt.date) else None)


def _clearest(reading: Reading) -> Candidate:
    return max(reading.candidates, key=lambda candidate: candidate.support)


def _likelihood(dates: Sequence[Reading], month_first: bool) -> float:
    likelihood, days = 1.0, []
    for reading in dates:
        possible = [(c.support, day) for c in reading.candidates if (day := _meaning(c, month_first))]
        likelihood *= sum(support for support, _ in possible) + 0.1 * reading.unexplained + _SLIP
        days.append(np.array(max(possible)[1].toordinal() if possible else np.nan))
    return likelihood * float(usual_dates(*days))


def _page_odds(page_text: str) -> float:
    others = [found[0] for found in _IN_FIGURES.finditer(page_text)]
    return 1 / _SLIP if any(map(proves_month_first, others)) and not any(map(proves_day_first, others)) else 1


def _turn(reading: Reading) -> None:
    for candidate in reading.candidates:
        day = _meaning(candidate, True)
        candidate.value, candidate.weight = (
            day or candidate.value,
            candidate.support * (how_usual(day) if day else 0.02),
        )


def settle_date_order(dates: Sequence[Reading], page_text: Callable[[], str]) -> None:
    """`dates` are the event's, the previous notice's giving and its date. They are day first unless these, or the
    rest of a digital page, prove month first. Where that is in doubt, so is each date that depends on it."""
    read = {r: (_meaning(_clearest(r), False), _meaning(_clearest(r), True)) for r in dates if r.value}
    day_only, month_only = ([r for r, days in read.items() if days[side] and not days[1 - side]] for side in (0, 1))
    ambiguous = [r for r, (day, month) in read.items() if day and month and day != month]
    if not month_only and (day_only or not ambiguous):
        return
    scanned = any(reading.scanned for reading in read)
    if day_only or any(reading.by_hand for reading in read):
        # On a scan, the one date that is out of step is most likely misread.
        for reading in month_only if scanned else ambiguous:
            if not scanned or (reading.best and not _meaning(reading.best, False)):
                reading.doubt = "the form has dates both day first and month first"
        return
    odds = _PRIOR_ODDS * _likelihood(dates, True) / _likelihood(dates, False)
    odds *= 1 if scanned else _page_odds(page_text())
    for reading in (*month_only, *ambiguous):
        if odds > 1:
            _turn(reading)
        if 1 / _SURE < odds < _SURE and (scanned or reading in ambiguous):
            reading.doubt = "the day and the month may be the other way about"
            other = read[reading][odds <= 1]
            assert reading.best is not None
            reading.candidates.append(Candidate(other, reading.best.text, 0, 0.9 * reading.best.weight))
        elif odds <= 1 and scanned and reading in month_only:
            reading.doubt = "it can only be month first, and the form's other dates seem not to be"
