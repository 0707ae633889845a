"""Whether a notice's own arithmetic bears out its lettered percentages."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from math import inf

from formnlu_core.reading.values.new_forms.figure_labels import Period
from formnlu_core.reading.values.new_forms.figure_lines import Unit

PERIODS, UNITS = (Period.PREVIOUS, Period.PRESENT), (Unit.VOTES, Unit.PCT)
_ROUNDED, _TRUNCATED = 0.501, 1.51  # units of the last digit. C may be the sum of three rounded parts
_GROWTH = 3  # times, by which the total votes may change between two notices
UNTESTED = "nothing else in the notice bears it out"

Slot = tuple[str | None, Period, Unit]  # with no letter for the total votes


@dataclass(frozen=True, slots=True)
class Stated:
    value: float
    precision: float = 0.0  # one unit of its last digit, if it is rounded
    sign: int = 0  # of a movement, where it has one


@dataclass(slots=True)
class Verdicts:
    doubts: dict[Slot, str] = field(default_factory=dict)
    tested: set[Slot] = field(default_factory=set)  # that took part in a test which they passed
    exact: set[Slot] = field(default_factory=set)  # whose every digit a test bears out

    def note(self, slots: Iterable[Slot], passed: bool, failure: str, exact: bool = False) -> None:
        for slot in slots:
            if not passed:
                self.doubts.setdefault(slot, failure)
            else:
                self.tested.add(slot)
                self.exact |= {slot} if exact else set()


def _totals(votes: Stated, pct: Stated, slack: float) -> tuple[float, float]:
    """The least and the most votes that the company can have."""
    lowest, highest = pct.value - slack * pct.precision, pct.value + slack * pct.precision
    return 100 * votes.value / highest, 100 * votes.value / lowest if lowest > 0 else inf


def _check_total(stated: Mapping[Slot, Stated], period: Period, verdicts: Verdicts) -> None:
    """Each letter's votes and percentage imply a total. One that the rest outvote is in doubt, and else all are."""
    spans: dict[tuple[Slot, ...], tuple[float, float]] = {}
    for letter in "ABCDEFG":
        slots: tuple[Slot, ...] = tuple((letter, period, unit) for unit in UNITS)
        if all(slot in stated for slot in slots):
            votes, pct = (stated[slot] for slot in slots)
            if votes.value:
                spans[slots] = _totals(votes, pct, _TRUNCATED)
            else:
                verdicts.note(slots, not pct.value, "it has a percentage but no votes", exact=True)
    total_slot = (None, period, Unit.TOTAL)
    if total := stated.get(total_slot):
        spans[(total_slot,)] = total.value, total.value
    elif present := stated.get((None, Period.PRESENT, Unit.TOTAL)):  # which often has not changed
        verdicts.tested.update(*(slots for slots, (low, high) in spans.items() if low <= present.value <= high))
    groups = [{slots for slots, (low, high) in spans.items() if low <= at <= high} for at, _ in spans.values()]
    best = max(groups, key=len, default=set())
    is_decisive = len(best) > max(len(spans) / 2, 1) and (not total or (total_slot,) in best)
    agreed = best if is_decisive else set()
    for slots in spans if len(spans) > 1 else ():
        verdicts.note(slots, slots in agreed, "the votes and the percentages do not imply one total")
    for slots in agreed - {(total_slot,)}:
        least, most = max(spans[other][0] for other in agreed), min(spans[other][1] for other in agreed)
        low, high = _totals(stated[slots[0]], stated[slots[1]], _ROUNDED)
        verdicts.exact |= {slots[1]} if low <= least and most <= high else set()


def _check_sums(stated: Mapping[Slot, Stated], period: Period, unit: Unit, verdicts: Verdicts) -> None:
    given = {letter: stated[letter, period, unit] for letter in "ABCDEFG" if (letter, period, unit) in stated}
    slack = 2 * max((one.precision for one in given.values() if one.value), default=0) + 1e-9
    a, b, c, d, e, f = (given[letter].value if letter in given else 0 for letter in "ABCDEF")

    def slots(letters: str) -> Iterator[Slot]:
        return ((letter, period, unit) for letter in letters if letter in given)

    if given.keys() & set("DEF") and "C" in given:
        verdicts.note(slots("CDEF"), abs(c - d - e - f) <= slack, "C is not D + E + F", unit is Unit.VOTES)
        if "G" in given and abs(lack := c - d - e - f) > slack:
            would_fit = any(abs(lack + part - given["G"].value) <= slack for part in (d, e, f))
            verdicts.note(slots("G") if would_fit else (), False, "C would add up with it in place of D, E or F")
    elif not any(("C", period, other) in stated for other in UNITS):
        verdicts.note(slots("DEF"), False, "C, which it is a part of, was not found")
    if given.keys() >= set("AB"):
        verdicts.note(slots("AB"), b <= a + slack, "B is more than A")
        if "C" in given:
            verdicts.note(slots("ABC"), a <= b + c + slack, "A is more than B + C")
        if unit is Unit.VOTES and a == b + e + f:  # as it usually is, though the law does not promise it
            verdicts.exact.update(slots("ABEF"))
    if given.keys() >= set("BD") and d > b + slack:
        verdicts.note(slots("BD"), False, "D is more than B, of which it is a part")
    if "G" in given and "C" in given and (not given["G"].value or ("G", period, Unit.VOTES) not in stated):
        verdicts.tested.update(slots("G") if ("C", period, unit) in verdicts.tested else ())  # no sum has G in it
    if not c and "C" in given:
        verdicts.tested.update(slots("C"))


def _check_movement(stated: Mapping[Slot, Stated], letter: str, unit: Unit, verdicts: Verdicts) -> None:
    slots: list[Slot] = [(letter, period, unit) for period in Period]
    if all(slot in stated for slot in slots):
        previous, present, movement = (stated[slot] for slot in slots)
        change = present.value - previous.value
        error = abs(movement.value - (change * movement.sign if movement.sign else abs(change)))
        passed = error <= 1.01 * max(previous.precision, present.precision, movement.precision)
        verdicts.note(slots[:2], passed, "the movement is not the difference between the two periods", error < 1e-9)


def _check_growth(stated: Mapping[Slot, Stated], letter: str, verdicts: Verdicts) -> None:
    """Where A and B are the same figures they bear each other out too easily, so the periods are compared too."""
    slots: list[Slot] = [(letter, period, unit) for period in PERIODS for unit in UNITS]
    if all(slot in stated and stated[slot].value for slot in slots):
        before, after = (_totals(stated[votes], stated[pct], _TRUNCATED) for votes, pct in (slots[:2], slots[2:]))
        is_stated = all((None, period, Unit.TOTAL) in stated for period in PERIODS)
        if not is_stated and (before[0] > _GROWTH * after[1] or after[0] > _GROWTH * before[1]):
            verdicts.note(slots, False, "the two periods imply very different totals")


def judge(stated: Mapping[Slot, Stated]) -> Verdicts:
    verdicts = Verdicts()
    for period in PERIODS:
        _check_total(stated, period, verdicts)
        for unit in UNITS:
            _check_sums(stated, period, unit, verdicts)
    for letter, unit in product("ABCDEFG", UNITS):
        _check_movement(stated, letter, unit, verdicts)
    for letter in "AB":
        _check_growth(stated, letter, verdicts)
    for slot in {slot for slot in stated if slot[1] in PERIODS} - verdicts.tested:
        verdicts.doubts.setdefault(slot, UNTESTED)
    return verdicts


def implies_zero(stated: Mapping[Slot, Stated], slot: Slot) -> bool:
    """Whether the other figures leave nothing for one that is missing. It is ground for a guess, and no proof."""
    letter, period, _ = slot
    for unit in UNITS:
        given = {one: stated[one, period, unit].value for one in "ABCDEFG" if (one, period, unit) in stated}
        if letter in given:
            return not given[letter]
    for unit in UNITS:
        whole, *parts = (stated.get((one, period, unit)) for one in "CDEF")
        if letter in ("D", "E", "F") and whole:
            return abs(whole.value - sum(part.value for part in parts if part)) <= whole.precision + 1e-9
    return False
