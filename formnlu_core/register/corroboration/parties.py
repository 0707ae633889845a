"""Corroborates names and IDs: a number keeps its name for years, and a holder's next notice starts from its votes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Levenshtein

from formnlu_core.normalise.ids import acn_of
from formnlu_core.normalise.look_alikes import look_alike
from formnlu_core.register.corroboration.findings import (
    NO_WITNESS,
    Finding,
    Outcome,
    find_witnesses,
    unanimous,
)
from formnlu_core.register.events import Events, Field, Ints
from formnlu_core.register.naming import Role, name_key, stem
from formnlu_core.register.part_events import sighting

_CERTAIN = 100.0  # the sureness of a name that was not read from pixels. One that was has less than 7
_TELLING_VOTES = 10_000  # fewer may be the same by accident


class Seen(NamedTuple):
    """One way of naming a party."""

    code: int
    key: str
    acn: str
    name: str


class Proposal(NamedTuple):
    event: int
    outcome: Outcome
    value: str
    seen: Seen  # that would bear it out


def corroborate_parties(events: Events, day: Ints) -> list[Finding]:
    """The events' parties are changed to match."""
    return [finding for role in Role for finding in _Party(events, day, role).corroborate()]


class _Party:
    def __init__(self, events: Events, day: Ints, role: Role) -> None:
        self.events, self.day, self.role = events, day, role
        self.name, self.id = f"{role}_name", f"{role}_id"
        self.codes, self.distinct = events.coded(role)
        # Where a custodian's client stands as the holder, the sighting is not of what was read in these fields.
        self.own = events.coded("custodian")[0] < 0 if role is Role.HOLDER else np.ones(len(events), bool)
        self.key_of: Callable[[str], str] = cache(name_key)
        self.seen: dict[int, Seen] = {}
        self.by_key: dict[str, list[Seen]] = defaultdict(list)
        self.by_acn: dict[str, list[Seen]] = defaultdict(list)
        self.sureness: dict[str, float] = defaultdict(float)  # of each name key

    def corroborate(self) -> list[Finding]:
        events = self.events
        fields = (Field[self.name] | Field[self.id]).value
        rows = np.flatnonzero((((events["held"] | events["scanned"]) & fields) != 0) & self.own)
        if not len(rows):
            return []
        names, ids = (dict(zip(rows.tolist(), events.texts(name, rows), strict=True)) for name in (self.name, self.id))
        self._index(rows, names.values(), ids.values())
        held_names, held_ids = events.has("held", self.name), events.has("held", self.id)
        doubted = [e for e in names if names[e] and (held_names[e] or self.sureness[self._seen(e).key] < _CERTAIN)]
        linked = self._linked(np.array(doubted, np.int64))

        of_names: list[Proposal] = []
        for event in doubted:
            acns = [self._seen(event).acn] if not held_ids[event] else list(map(acn_of, ids[event]))
            numbered = [seen for acn in acns if acn for seen in self.by_acn[acn]]
            if held_names[event]:
                of_names += self._for_held_name(event, names[event], numbered, linked[event])
            else:
                of_names += self._against_name(event, numbered, linked[event])
        of_ids: list[Proposal] = []
        for event, readings in ids.items():
            if readings:
                keys = [self._seen(event).key] if self._seen(event).key else list(map(self.key_of, names[event]))
                of_ids += (self._for_held_id if held_ids[event] else self._against_id)(event, readings, keys)

        findings = self._witnessed(self.name, of_names, names, self.key_of)
        findings += self._witnessed(self.id, of_ids, ids, lambda digits: digits[-9:])
        self._apply(findings)
        return findings

    def _index(self, rows: Ints, names: Iterable[list[str]], ids: Iterable[list[str]]) -> None:
        """Only the sightings that bear on these events are taken out of Arrow."""
        parts = pc.split_pattern(self.distinct, "\t", max_splits=3)
        keys, acns = (pc.list_element(parts, place) for place in range(2))
        own = np.unique(self.codes[rows])
        read_keys = pa.array({self.key_of(name) for readings in names for name in readings}, pa.string())
        read_acns = pa.array({digits[-9:] for readings in ids for digits in readings}, pa.string())
        wanted = pc.or_(
            pc.is_in(keys, pa.concat_arrays([read_keys, keys.take(own)])),
            pc.and_(pc.is_in(acns, pa.concat_arrays([read_acns, acns.take(own)])), pc.not_equal(acns, "")),
        ).to_numpy(zero_copy_only=False)

        confidence = np.nan_to_num(self.events[f"{self.role}_confidence"], nan=0.9).clip(max=0.999)
        weights = np.where(self.events.has("scanned", self.name), -np.log1p(-confidence).round(2), _CERTAIN)
        # Whole numbers add up to the same in any order.
        self._weights = np.bincount(self.codes, (weights * 100).round() * self.own, len(self.distinct)) / 100
        self._load(np.flatnonzero(wanted))

    def _load(self, codes: Ints) -> None:
        for code, text in zip(codes.tolist(), self.distinct.take(codes).to_pylist(), strict=True):
            if code in self.seen:
                continue
            key, acn, _, name = text.split("\t", 3)
            seen = self.seen[code] = Seen(code, key, acn, name)
            if key and self._weights[code]:
                self.sureness[key] = round(self.sureness[key] + self._weights[code], 2)
                self.by_key[key].append(seen)
                if acn:
                    self.by_acn[acn].append(seen)

    def _seen(self, event: int) -> Seen:
        return self.seen[self.codes[event]]

    def _linked(self, rows: Ints) -> dict[int, list[Seen]]:
        """For each event, how the party is named in the notices that start from its votes, or end at its start."""
        votes = self.events.likeliest
        pairs: list[tuple[int, int]] = []
        for own, other in (("present_votes", "previous_votes"), ("previous_votes", "present_votes")):
            asking = rows[votes[own][rows] >= _TELLING_VOTES]
            telling = np.flatnonzero(pc.is_in(votes[other], pa.array(votes[own][asking])))
            codes = defaultdict(set)
            for figure, code in zip(votes[other][telling].tolist(), self.codes[telling].tolist(), strict=True):
                codes[figure].add(code)
            figures = zip(asking.tolist(), votes[own][asking].tolist(), strict=True)
            pairs += [(event, code) for event, figure in figures for code in codes.get(figure, ())]
        self._load(np.unique(np.array([code for _, code in pairs], np.int64)))
        linked = defaultdict(list)
        for event, code in pairs:
            if self.seen[code].key:
                linked[event].append(self.seen[code])
        return linked

    def _for_held_name(
        self, event: int, readings: list[str], numbered: list[Seen], linked: list[Seen]
    ) -> Iterable[Proposal]:
        spellings = {self.key_of(name): name for name in reversed(readings)}
        # The party's own notices count first: any other that states a reading may be a namesake's, or share the slip.
        for own in (numbered, linked):
            slips = [(_slips(spellings, seen.key), seen) for seen in own]
            near = [seen for count, seen in slips if count <= max(2, len(seen.key) // 5)]
            if near:
                surest = max(self.sureness[seen.key] for seen in near)
                exact = [
                    seen
                    for seen in near
                    if seen.key in spellings and 2 * self.sureness[seen.key] > min(surest, _CERTAIN)
                ]
                near = exact or [seen for seen in near if 2 * self.sureness[seen.key] > surest]
                spelt = {
                    key: max((s for s in near if s.key == key), key=self._rank).name for key in {s.key for s in near}
                }
                return [Proposal(event, Outcome.SETTLED, spellings.get(s.key, spelt[s.key]), s) for s in near]
        if numbered:
            return []
        acn = self._seen(event).acn if self.role is Role.COMPANY else ""  # a group gives now one number, now another
        stating = (seen for key in spellings for seen in self.by_key[key] if not acn or seen.acn in {acn, ""})
        return [Proposal(event, Outcome.SETTLED, spellings[seen.key], seen) for seen in stating]

    def _against_name(self, event: int, numbered: list[Seen], linked: list[Seen]) -> Iterator[Proposal]:
        key = self._seen(event).key
        for outcome, own in ((Outcome.RESPELLED, numbered), (Outcome.CONTRADICTED, linked)):
            surer = [
                seen
                for seen in own
                if self.sureness[seen.key] >= 2 * self.sureness[key] and _slips([key], seen.key) <= 1 + (len(key) > 12)
            ]
            if surer:
                best = max(surer, key=self._rank)
                yield from (Proposal(event, outcome, best.name, seen) for seen in surer if seen.key == best.key)
                return

    def _for_held_id(self, event: int, readings: list[str], keys: list[str]) -> Iterator[Proposal]:
        for digits in readings:
            for seen in self.by_acn[acn_of(digits) or ""]:
                if _slips(keys, seen.key) <= max(2, len(seen.key) // 4):
                    yield Proposal(event, Outcome.SETTLED, digits, seen)

    def _against_id(self, event: int, readings: list[str], keys: list[str]) -> Iterator[Proposal]:
        digits, own = readings[0], self._seen(event)
        others = [seen for key in keys for seen in self.by_key[key] if seen.acn]
        sureness = sum(self._weights[seen.code] for seen in others if seen.acn == own.acn)
        for seen in others:
            if look_alike(digits[-9:], seen.acn) and self._weights[seen.code] >= sureness:
                yield Proposal(event, Outcome.CONTRADICTED, digits[:-9] + seen.acn, seen)

    def _rank(self, seen: Seen) -> tuple[float, bool, float, str]:
        return self.sureness[seen.key], not seen.name.isupper(), self._weights[seen.code], seen.name

    def _witnessed(
        self, field: str, proposals: list[Proposal], readings: dict[int, list[str]], fold: Callable[[str], str]
    ) -> list[Finding]:
        asking = np.array([proposal.event for proposal in proposals], np.int64)
        wanted = np.array([proposal.seen.code for proposal in proposals], np.int64)
        witnesses = find_witnesses(self.events, self.day, field, np.where(self.own, self.codes, -1), asking, wanted)
        findings = []
        for (event, outcome, value, _), witness in zip(proposals, witnesses.tolist(), strict=True):
            rivals = set(map(fold, readings[event])) - {fold(value)}
            shares_doubt = outcome is Outcome.SETTLED and not rivals.isdisjoint(map(fold, readings.get(witness, ())))
            if witness != NO_WITNESS and not shares_doubt:
                findings.append(Finding(event, field, outcome, value, witness))
        return unanimous(findings, self.events)

    def _apply(self, findings: list[Finding]) -> None:
        changed: dict[int, str] = {}
        for event, field, outcome, value, witness in findings:
            key, acn, style, name = (changed.get(event) or self.distinct[self.codes[event]].as_py()).split("\t", 3)
            stands = outcome is not Outcome.CONTRADICTED
            if field == self.id:
                acn = acn_of(str(value)) or "" if stands else ""
            elif stands:
                key, name = self.key_of(str(value)), str(value)
                style = self.distinct[self.codes[witness]].as_py().split("\t")[2]
            else:
                key, _, style, name = sighting(None, None, None).split("\t")
            changed[event] = "\t".join((key, acn, style, name))
        self.events.recode(self.role, changed)


def _slips(keys: Iterable[str], other: str) -> int:
    """The fewest letters that OCR must have misread. Another word, number or legal form makes another name."""
    counts = [
        Levenshtein.distance(key, spelling)
        for key in keys
        for spelling in (other, other.replace("limited", "ltd"))
        if abs(len(key) - len(spelling)) <= 2 and not _differ_in_number(key, spelling)
        if key == other or stem(key) != stem(other)
    ]
    return min(counts, default=len(other) + 3)


def _differ_in_number(one: str, other: str) -> bool:
    first, second = ([*filter(str.isdigit, text)] for text in (one, other))
    return bool(first and second) and len(first) == len(second) and first != second
