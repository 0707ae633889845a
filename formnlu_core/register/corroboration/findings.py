"""What corroboration finds, and the tests that all its kinds share."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from formnlu_core.domain.records import Plain
from formnlu_core.register.events import Events, Flags, Ints

NO_WITNESS = -1


class Outcome(StrEnum):
    SETTLED = "settled"  # a held value is published
    RESPELLED = "respelled"  # a published name takes a surer spelling
    CONTRADICTED = "contradicted"  # a published value goes back to review


class Finding(NamedTuple):
    event: int
    field: str
    outcome: Outcome
    value: Plain  # as the witness gives it
    witness: int  # an event


def independent(events: Events, one: Ints, other: Ints) -> Flags:
    """Whether two notices surely report different events. A copy or a refiling would only repeat a slip."""

    def same(name: str, or_blank: bool = False) -> Flags:
        first, second = (events.likeliest[name][rows] for rows in (one, other))
        flags: Flags = (first == second) | (or_blank & np.isnan(first + second))
        return flags

    repeats = same("event_date") | same("previous_notice_date") | (one == other)
    for figure in ("votes", "pct"):
        repeats |= same(f"present_{figure}") & same(f"previous_{figure}", or_blank=True)
    flags: Flags = ~(repeats & (events["form"][one] == events["form"][other]))
    return flags


def find_witnesses(events: Events, day: Ints, name: str, states: Ints, asking: Ints, wanted: Ints) -> Ints:
    """For each event in `asking`, an independent one that states what is `wanted`, or `NO_WITNESS`.

    `states` numbers what each event states of the field, and is negative where it states nothing. The witness is not
    from pixels if that can be, and the earliest, so that it stays the same as the lake grows.
    """
    rows = np.flatnonzero(np.isin(states, wanted) & (states >= 0))
    rank = (
        events.has("scanned", name)[rows] * 2**62 + day[rows] * 2**42 + (events["serial"][rows] >> 22).astype(np.int64)
    )
    rows = rows[np.argsort(rank)]
    rows = rows[np.argsort(states[rows], kind="stable")]
    starts, ends = (np.searchsorted(states[rows], wanted, side) for side in ("left", "right"))
    witnesses, waiting = np.full(len(asking), NO_WITNESS), np.flatnonzero(starts < ends)
    while len(waiting):
        tried = rows[starts[waiting]]
        found = independent(events, asking[waiting], tried)
        witnesses[waiting[found]] = tried[found]
        starts[waiting] += 1
        waiting = waiting[~found & (starts[waiting] < ends[waiting])]
    return witnesses


def unanimous(findings: list[Finding], events: Events) -> list[Finding]:
    """One finding on each value, unless the witnesses differ."""
    serials = events["serial"]
    chosen: dict[tuple[int, str], Finding | None] = {}
    for finding in findings:
        key = finding.event, finding.field
        other = chosen.setdefault(key, finding)
        if other is None or other is finding:
            continue
        if other.value != finding.value and finding.outcome is not Outcome.CONTRADICTED:
            chosen[key] = None
        elif serials[finding.witness] < serials[other.witness]:
            chosen[key] = finding
    return list(filter(None, chosen.values()))
