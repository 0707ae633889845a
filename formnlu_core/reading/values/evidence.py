"""Weighs rival readings by what the rest of the page says. It only chooses among them, and never adds one."""

import datetime as dt
import re
from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from formnlu_core.normalise.dates import parse_date
from formnlu_core.normalise.numbers import counts_in, parse_stated_total
from formnlu_core.reading.values.readings import Candidate, Reading

_RIVALS = 8
_CLEAR = 0.99  # with this support the filer clearly wrote it, odd or not
_REPEATED_COUNT, _REPEATED_DATE, _REPEATED_WORD = 30, 8, 6  # what a reading gains by standing elsewhere too
_MOST_EDITS = 2  # that count, since a writer's repeats are misread alike
_WEEKEND = 0.2  # how usual a Saturday or a Sunday is, against another day
# Days from one notice to the next one's event, and how usual each is on typed notices. Filers do mistype a year.
_GAPS = (-60, -20, -3, 0, 5, 12, 25, 50, 100, 200, 400, 800, 1500, 3000)
_USUAL_GAPS = (0.005, 0.02, 0.2, 1.5, 0.9, 0.6, 0.45, 0.28, 0.15, 0.09, 0.05, 0.015, 0.004, 0.002)
_NO_GAP = 0.04  # where a date is missing, or is none of its candidates
_WORD = re.compile(r"[a-z\d]+")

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
        with reading.reweighing():
            for candidate, weight in zip(group, margin.tolist(), strict=False):
                candidate.weight = weight
            reading.candidates, reading.unexplained = group, float(margin[-1])


def usual_dates(event: Grid, given: Grid, dated: Grid) -> Grid:
    def follows(days: Grid) -> Grid:
        return np.where(np.isnan(days), _NO_GAP, np.interp(days, _GAPS, _USUAL_GAPS))

    def on_weekday(day: Grid) -> Grid:
        return np.where(np.isin(day % 7, (6, 0)), _WEEKEND, 1)

    delay = given - dated
    soon = np.select(
        [np.isnan(delay), delay == 0, (delay > 0) & (delay < 6), np.abs(delay) < 32], [0.1, 1, 0.12, 0.012], 0.003
    )
    weekdays = on_weekday(event) * np.sqrt(on_weekday(given) * on_weekday(dated))
    usual: Grid = np.sqrt(follows(event - given) * follows(event - dated)) * soon * weekdays
    return usual


def weigh_dates(event: Reading, given: Reading, dated: Reading) -> None:
    """The previous notice was mostly given on the day that it was dated, or soon after, and before this event."""
    _weigh_together((event, given, dated), usual_dates)


def _decimals(pct: Grid) -> Grid:
    return np.asarray(sum(np.abs(np.round(pct, digits) - pct) > 1e-9 for digits in range(4)), np.float64)


def _rounding(pct: Grid) -> Grid:
    error: Grid = 0.6 * 10.0 ** -np.maximum(_decimals(pct), 1) / pct
    return error


def _usual_figures(previous_votes: Grid, previous_pct: Grid, present_votes: Grid, present_pct: Grid) -> Grid:
    growth = np.log(present_votes / present_pct * previous_pct / previous_votes)  # of the votes on issue
    slack = _rounding(previous_pct) + _rounding(present_pct) + 1e-3
    # Its density on typed notices: half show no change, and companies issue shares far more than they cancel them.
    size = np.abs(growth)
    usual = 0.02 + np.where(growth > 0, 3.5, 1.2) * np.exp(-size / 0.02) + 1.5 * np.exp(-size / 0.2) * (growth > 0)
    grid: Grid = np.nan_to_num(usual + 0.2 / slack * np.exp(-((size / slack) ** 4)), nan=1.0)
    return grid * np.where(_decimals(previous_pct) == _decimals(present_pct), 3, 1)


def weigh_figures(figures: Sequence[Reading], elsewhere: Collection[str] = ()) -> None:
    """Votes over voting power is the company's votes on issue, which a filer may state, and which seldom change much
    between notices. Both percentages tend to have the same number of decimals. The tables below, whose lines are
    `elsewhere`, often repeat the present votes, or give the change as one trade.
    """
    counts = [count for text in elsewhere for count in counts_in(text)]
    totals = [parse_stated_total(reading.text or "") or np.nan for reading in figures[1::2]]

    def plausibility(previous_votes: Grid, previous_pct: Grid, present_votes: Grid, present_pct: Grid) -> Grid:
        proofs = [np.isin(present_votes, counts), np.isin(np.abs(present_votes - previous_votes), counts)]
        for votes, pct, total in zip((previous_votes, present_votes), (previous_pct, present_pct), totals, strict=True):
            proofs.append(np.abs(100 * votes / total / pct - 1) < _rounding(pct))
        grid = _usual_figures(previous_votes, previous_pct, present_votes, present_pct)
        for proof in proofs:
            grid = grid * np.where(proof, _REPEATED_COUNT, 1)
        return grid

    _weigh_together(figures, plausibility)


def weigh_repeated_date(event: Reading, elsewhere: Collection[str]) -> None:
    """The last trade is mostly on the day of the event."""
    days = {parse_date(text) for text in elsewhere}
    with event.reweighing():
        for candidate in event.candidates:
            candidate.weight *= _REPEATED_DATE if candidate.value and candidate.value in days else 1


def weigh_repeated_words(name: Reading, elsewhere: Collection[str]) -> None:
    """The tables below mostly name the holder again, and may be misread too. So each word there that is like the
    name's speaks for the readings that are fewer edits from it."""
    seen = [word for text in elsewhere for word in _WORD.findall(text.lower()) if len(word) > 2]
    best = _WORD.findall(str(name.value or "").lower())
    with name.reweighing():
        for candidate in name.candidates:
            words = _WORD.findall(str(candidate.value or "").lower())
            if len(words) == len(best):  # a longer cut would gain by its length alone
                nearer = sum(
                    _nearer(word, rival, seen) for word, rival in zip(words, best, strict=True) if word != rival
                )
                candidate.weight *= float(_REPEATED_WORD) ** min(max(nearer, -_MOST_EDITS), _MOST_EDITS)


def _nearer(word: str, rival: str, seen: Sequence[str]) -> int:
    edits = [(Levenshtein.distance(word, other), Levenshtein.distance(rival, other), len(other)) for other in seen]
    return sum(rivals - own for own, rivals, length in edits if min(own, rivals) <= length // 3)
