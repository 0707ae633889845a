"""Weighs rival readings by what the rest of the page says. It only chooses among them, and never adds one."""

import datetime as dt
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from formnlu_core.normalise.dates import parse_date, proves_day_first, proves_month_first
from formnlu_core.reading.values.readings import Candidate, Reading

_RIVALS = 8
_CLEAR = 0.99  # with this support the filer clearly wrote it, odd or not

Grid = NDArray[np.float64]


def _weigh_together(readings: Sequence[Reading], plausibility: Callable[..., Grid]) -> None:
    """`plausibility` takes each reading's values along an axis of its own. A missing one is NaN."""
    if all(len(reading.candidates) < 2 for reading in readings):
        return
    rivals = [sorted(reading.candidates, key=lambda c: -c.weight)[:_RIVALS] for reading in readings]
    rivals = [[c for c in group if c.support > _CLEAR] or group for group in rivals]

    def number(candidate: Candidate) -> float:
        value = candidate.value
        return value.toordinal() if isinstance(value, dt.date) else np.nan if value is None else float(value)

    # The last place on each axis stands for a value that no candidate gives.
    values = np.ix_(*([*map(number, group), np.nan] for group in rivals))
    weights = [[*(c.weight for c in group), r.unexplained + 1e-9] for group, r in zip(rivals, readings, strict=True)]
    with np.errstate(all="ignore"):
        joint = plausibility(*values)
    for axis in np.ix_(*weights):
        joint = joint * axis
    for place, (reading, group) in enumerate(zip(readings, rivals, strict=True)):
        margin = np.moveaxis(joint, place, 0).reshape(len(group) + 1, -1).sum(axis=1) / joint.sum()
        for candidate, weight in zip(group, margin.tolist(), strict=False):
            candidate.weight = weight
        reading.candidates, reading.unexplained = group, float(margin[-1])


def _usual_dates(event: Grid, given: Grid, dated: Grid) -> Grid:
    def follows(days: Grid) -> Grid:
        return np.nan_to_num(np.where(days < -4, 0.02, 0.01 + 1 / (1 + (days / 700) ** 2)), nan=0.3)

    delay = given - dated
    soon = np.select(
        [np.isnan(delay), delay == 0, (delay > 0) & (delay < 6), np.abs(delay) < 32], [0.1, 1, 0.12, 0.012], 0.003
    )
    usual: Grid = np.sqrt(follows(event - given) * follows(event - dated)) * soon
    return usual


def weigh_dates(event: Reading, given: Reading, dated: Reading) -> None:
    """The previous notice was mostly given on the day that it was dated, or soon after, and before this event."""
    _weigh_together((event, given, dated), _usual_dates)


def _decimals(pct: Grid) -> Grid:
    return np.asarray(sum(np.abs(np.round(pct, digits) - pct) > 1e-9 for digits in range(4)), np.float64)


def _rounding(pct: Grid) -> Grid:
    error: Grid = 0.6 * 10.0 ** -np.maximum(_decimals(pct), 1) / pct
    return error


def _usual_figures(previous_votes: Grid, previous_pct: Grid, present_votes: Grid, present_pct: Grid) -> Grid:
    growth = np.log(present_votes / present_pct * previous_pct / previous_votes)  # of the votes on issue
    slack = _rounding(previous_pct) + _rounding(present_pct) + 1e-3
    usual = 0.01 + 0.1 * np.exp(-np.abs(growth) / 0.5) + np.exp(-np.abs(growth) / 0.08)
    grid: Grid = np.nan_to_num(usual + 0.03 / slack * (np.abs(growth) < slack), nan=0.3)
    return grid * np.where(_decimals(previous_pct) == _decimals(present_pct), 3, 1)


def weigh_figures(figures: Sequence[Reading]) -> None:
    """Votes over voting power is the company's votes on issue, which seldom change much between notices.

    A filer also tends to give both percentages to the same number of decimals.
    """
    _weigh_together(figures, _usual_figures)


def weigh_repeats(reading: Reading, elsewhere: set[str]) -> None:
    """`elsewhere` holds the digits of the other figures on the page, where the present votes are often repeated."""
    for candidate in reading.candidates:
        if isinstance(candidate.value, float) and f"{candidate.value:.0f}" in elsewhere:
            candidate.weight *= 30


def settle_date_order(dates: Sequence[Reading], page_text: Callable[[], list[str]]) -> None:
    """Dates are read day first, unless these or the rest of their page prove month first."""
    typed = [reading for reading in dates if reading.text and not reading.by_hand]
    texts = [reading.text or "" for reading in typed]
    day_first, month_first = any(map(proves_day_first, texts)), any(map(proves_month_first, texts))
    ambiguous = [
        r
        for r, text in zip(typed, texts, strict=True)
        if r.value and parse_date(text, month_first=True) not in (None, r.value)
    ]
    hinted = False
    if ambiguous and not day_first and not month_first and not ambiguous[0].scanned:
        others = page_text()
        hinted = any(map(proves_month_first, others)) and not any(map(proves_day_first, others))
    if not month_first and not hinted:
        return
    for reading, text in zip(typed, texts, strict=True):
        if reading in ambiguous and day_first:
            reading.doubt = "the form has dates both day first and month first"
        elif (reading in ambiguous or proves_month_first(text)) and (day := parse_date(text, month_first=True)):
            reading.candidates, reading.unexplained = [Candidate(day, text, 1, 1)], 0
            if reading.scanned:
                reading.doubt = "the scan's dates seem to be month first"
