"""Corroborates figures, days and the class: the next notice repeats them, and other holders imply the total votes."""

import datetime as dt
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Indel

from formnlu_core.domain.records import Plain
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.look_alikes import look_alike
from formnlu_core.register.corroboration.findings import (
    NO_WITNESS,
    Finding,
    Outcome,
    find_witnesses,
    independent,
    unanimous,
)
from formnlu_core.register.days import Days
from formnlu_core.register.events import DATES, NUMBERS, Events, Field, Flags, Ints, Reals

REACH = 3  # notices, within which the next one lies: copies and a misread date can come between
FILING = 7  # days after its event within which a notice is usually dated and given
LATE = 31  # days after its event within which a late notice is usually dated
RECENT = 90  # days for which one other notice tells a company's total votes
_NUMBERS = sum(Field[name].value for name in NUMBERS)
_EPOCH = dt.date(1970, 1, 1)


class Side(NamedTuple):
    """One value in each of some notices."""

    field: str
    events: Ints
    readings: Reals  # a row for each, with the value or the guess first
    value: Reals  # NaN where it is not published
    held: Flags
    scanned: Flags


def corroborate_figures(events: Events, days: Days, chain: Ints, company: Ints) -> list[Finding]:
    """`chain` and `company` number each event's, and are negative where unknown. The events are changed to match."""
    findings = unanimous(list(_by_neighbours(events, days, chain)), events)
    _apply(events, findings)
    contradicted = {finding[:2] for finding in findings}
    by_totals = [f for f in unanimous(list(_by_totals(events, days, company)), events) if f[:2] not in contradicted]
    _apply(events, by_totals)
    return [*findings, *by_totals, *_classes(events, np.nan_to_num(days.day).astype(np.int64), chain)]


def _by_neighbours(events: Events, days: Days, chain: Ints) -> Iterator[Finding]:
    first, second, adjacent = _pairs(events, days.day, chain)
    event, votes, pct = (_side(events, name, first) for name in ("event_date", "present_votes", "present_pct"))
    dated, given, from_votes, from_pct = (
        _side(events, f"previous_{name}", second) for name in ("notice_date", "given_date", "votes", "pct")
    )
    signed, released = (_known(day[first], first) for day in (days.signed, days.released))

    same_votes, same_pct = _meet(votes, from_votes), _meet(pct, from_pct)
    same_day = _meet(event, dated, FILING) | _meet(event, given, FILING) | _meet(signed, dated) | _meet(released, given)
    ties = same_votes.astype(int) + same_pct + same_day
    other_votes = abs(votes.value - from_votes.value) > 0
    linked = (ties > 1) | (adjacent & (ties == 1) & ~other_votes)

    for one, other in ((votes, from_votes), (pct, from_pct)):
        yield from _settled(one, other, linked)
        yield from _settled(other, one, linked)
    yield from _settled(dated, signed, linked)
    yield from _settled(given, released, linked)
    # Filers also cite the day of the event, or of signing, so those settle only a doubt between days far apart.
    yield from _settled(dated, event, linked, FILING)
    yield from _settled(event, dated, linked, FILING)
    yield from _settled(dated, released, linked, FILING)
    yield from _settled(given, event, linked, FILING)
    yield from _settled(given, signed, linked, FILING)

    yield from _contradicted(votes, from_votes, other_votes & ((ties > 1) | (adjacent & (ties == 1))))
    yield from _contradicted(pct, from_pct, same_votes & (abs(pct.value - from_pct.value) > 0))
    # A day that its own notice or its lodgement bears out is spared.
    apart = same_votes & ((dated.value < event.value - FILING) | (dated.value > event.value + LATE))
    apart &= ~_meet(signed, dated) & ~_meet(released, dated)
    event = event._replace(scanned=event.scanned & ~_meet(event, signed, FILING) & ~_meet(event, released, FILING))
    yield from _contradicted(event, dated._replace(scanned=dated.scanned & ~_meet(dated, given, FILING)), apart)


def _pairs(events: Events, day: Reals, chain: Ints) -> tuple[Ints, Ints, Flags]:
    """Notices of which the second may be the next after the first, where either has a doubt. Is none between them?"""
    in_doubt = ((events["held"] | events["scanned"]) & _NUMBERS) != 0
    rows = np.flatnonzero(np.isin(chain, chain[in_doubt], kind="table") & (chain >= 0))
    rows = rows[np.argsort(events["serial"][rows])]
    rows = rows[np.argsort(chain[rows] * 2**18 + np.nan_to_num(day[rows], nan=2**17).astype(np.int64), kind="stable")]
    # A notice and its copies have one turn.
    turn: Ints = np.cumsum(independent(events, rows, np.roll(rows, 1)))
    found: list[tuple[Ints, Ints, Flags]] = []
    for step in range(1, REACH + 1):
        first, second, turns = rows[:-step], rows[step:], turn[step:] - turn[:-step]
        wanted = np.flatnonzero((chain[first] == chain[second]) & (in_doubt[first] | in_doubt[second]))
        found.append((first[wanted], second[wanted], turns[wanted] == 1))
        unsure = wanted[np.isnan(events["event_date"][first[wanted]] + events["event_date"][second[wanted]])]
        found.append((second[unsure], first[unsure], np.zeros(len(unsure), bool)))  # they may be out of order
    first, second, adjacent = map(np.concatenate, zip(*found, strict=True))
    wanted = (events["form"][first] != 605) & (events["form"][second] != 603) & independent(events, first, second)
    return first[wanted], second[wanted], adjacent[wanted]


def _side(events: Events, name: str, rows: Ints) -> Side:
    held, scanned = (events.has(mark, name)[rows] for mark in ("held", "scanned"))
    return Side(name, rows, events.readings(name, rows), events[name][rows], held, scanned)


def _known(values: Reals, rows: Ints) -> Side:
    never = np.zeros(len(rows), bool)
    return Side("", rows, values[:, None], values, never, never)


def _meet(earlier: Side, later: Side, lag: int = 0) -> Flags:
    """Whether any reading of the one is a reading of the other, or up to `lag` before it."""
    difference = later.readings[:, 0] - earlier.readings[:, 0]
    meet: Flags = (difference >= 0) & (difference <= lag)
    rows = np.flatnonzero(~meet & (earlier.held | later.held))  # a published value has only the one
    one, other = (
        np.where(side.held[rows, None], side.readings[rows], side.value[rows, None]) for side in (earlier, later)
    )
    difference = other[:, None, :] - one[:, :, None]
    meet[rows] = ((difference >= 0) & (difference <= lag)).any(axis=(1, 2))
    return meet


def _settled(doubt: Side, witness: Side, linked: Flags, margin: int = 0) -> Iterator[Finding]:
    rows = np.flatnonzero(linked & doubt.held & ~np.isnan(witness.value))
    readings, stated = doubt.readings[rows], witness.value[rows, None]
    rivals = np.where(readings == stated, np.nan, readings)
    shares_doubt = (rivals[:, :, None] == witness.readings[rows, None, 1:]).any(axis=(1, 2))
    rows = rows[(readings == stated).any(axis=1) & ~shares_doubt & ~(abs(rivals - stated) <= margin).any(axis=1)]
    for event, value, by in zip(
        *(c[rows].tolist() for c in (doubt.events, witness.value, witness.events)), strict=True
    ):
        yield Finding(event, doubt.field, Outcome.SETTLED, _plain(doubt.field, value), by)


def _contradicted(one: Side, other: Side, differ: Flags) -> Iterator[Finding]:
    for row in np.flatnonzero(differ & (one.scanned | other.scanned)).tolist():
        for own, witness in ((one, other), (other, one)):
            value, stated = (_plain(own.field, float(side.value[row])) for side in (own, witness))
            if own.scanned[row] and (_may_be_misread(value, stated) or witness.value[row] in own.readings[row]):
                yield Finding(int(own.events[row]), own.field, Outcome.CONTRADICTED, stated, int(witness.events[row]))


def _may_be_misread(value: Plain, stated: Plain) -> bool:
    if isinstance(value, float) and isinstance(stated, float):
        return look_alike(f"{value:.4f}", f"{stated:.4f}")
    one, other = str(value), str(stated)
    if not isinstance(value, int):
        return look_alike(one, other)
    # Votes are long enough for two slips, and can lose a group of digits, or gain a stray one.
    is_cut = other.startswith(one) or other.endswith(one)
    return look_alike(one, other, 2) or is_cut or Indel.distance(one, other) == 1


def _by_totals(events: Events, days: Days, company: Ints) -> Iterator[Finding]:
    """A percentage is settled where the company's notices just before and after imply the same one of its readings."""
    asked = {"present": days.day, "previous": events["previous_notice_date"]}
    asking = {
        when: np.flatnonzero(events.has("held", f"{when}_pct") & (events[f"{when}_votes"] * day > 0) & (company >= 0))
        for when, day in asked.items()
    }
    votes, pct = events["present_votes"], events["present_pct"]
    of_asking = np.isin(company, company[np.concatenate(list(asking.values()))], kind="table")
    rows = np.flatnonzero(of_asking & (votes > 0) & (pct >= 1) & (days.stated > 0))
    if not len(rows):
        return
    rows = rows[np.lexsort((events["serial"][rows], days.day[rows], company[rows]))]
    for when, own in asking.items():
        day, readings = asked[when][own], events.readings(f"{when}_pct", own)
        place = np.searchsorted(company[rows] * 2**18 + days.day[rows], company[own] * 2**18 + day)
        fits, count, recent = ~np.isnan(readings), np.zeros(len(own), int), np.zeros(len(own), bool)
        witness = np.full(len(own), NO_WITNESS)
        for step in (0, -1):
            other = rows.take(place + step, mode="clip")
            counts = (company[other] == company[own]) & (place + step >= 0) & (place + step < len(rows))
            counts &= independent(events, own, other)
            implied = events[f"{when}_votes"][own] / votes[other] * pct[other]
            rounding = 0.005 * (1 + implied / pct[other])
            fits &= (abs(readings - implied[:, None]) <= rounding[:, None]) | ~counts[:, None]
            count, witness = count + counts, np.where(counts, other, witness)
            recent |= counts & (abs(days.day[other] - day) <= RECENT)
        for row in np.flatnonzero((fits.sum(axis=1) == 1) & ((count == 2) | recent)).tolist():
            value = float(readings[row][fits[row]][0])
            yield Finding(int(own[row]), f"{when}_pct", Outcome.SETTLED, value, int(witness[row]))


def _classes(events: Events, day: Ints, chain: Ints) -> list[Finding]:
    """A filer calls a company's class the same in each of its notices."""
    held = np.flatnonzero(events.has("held", "security_class") & (chain >= 0))
    readings = zip(held.tolist(), events.texts("security_class", held), strict=True)
    proposed = [
        (event, key, text) for event, texts in readings for key, text in {squash(t): t for t in texts[::-1]}.items()
    ]
    if not proposed:
        return []
    codes, distinct = events.coded("security_class")
    asking, keys, texts = zip(*proposed, strict=True)
    code = pc.index_in(pa.array(keys), distinct).fill_null(-1).to_numpy()
    states = np.where((codes < 0) | (chain < 0), -1, chain * len(distinct) + codes)
    wanted = np.where(code < 0, -1, chain[list(asking)] * len(distinct) + code)
    witnesses = find_witnesses(events, day, "security_class", states, np.array(asking), wanted).tolist()
    found = zip(asking, texts, witnesses, strict=True)
    settled = [Finding(event, "security_class", Outcome.SETTLED, text, by) for event, text, by in found if by >= 0]
    return unanimous(settled, events)


def _plain(field: str, number: float) -> Plain:
    if field in DATES:
        return str(_EPOCH + dt.timedelta(number))
    return round(number) if field.endswith("_votes") else number


def _apply(events: Events, findings: list[Finding]) -> None:
    for event, field, outcome, value, _ in findings:
        number = (dt.date.fromisoformat(str(value)) - _EPOCH).days if field in DATES else value
        events[field][event] = number if outcome is Outcome.SETTLED else np.nan
        events["held"][event] ^= Field[field].value
