"""Second witnesses to what the arithmetic is blind to: the two periods swapped, or one of D to G taken for another."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz.distance import Levenshtein

from formnlu_core.domain.forms import FIGURE_KEYS
from formnlu_core.domain.forms.new_notice import PERCENTAGES, VOTING_POWER
from formnlu_core.domain.records import Notice, Position, Regime
from formnlu_core.reading.values.new_forms.doubts import doubt

_SUBSTANTIAL = 5  # per cent
_LETTERS = {one.measure: one.letter for one in PERCENTAGES}
_ITEMS = {5: VOTING_POWER, 8: "G"}
_DERIVATIVE_ITEMS = (7, 8)
_BASES = {"E": re.compile(r"671A[A-D]"), "F": re.compile(r"671A[F-I]")}


def _positions(notice: Notice) -> dict[str, tuple[Position, list[str]]]:
    """By letter, its figures and the paths' prefixes under which they stand."""
    rows = {_LETTERS[row.measure]: (row, [f"measures.{place}."]) for place, row in enumerate(notice.measures)}
    return {VOTING_POWER: (notice, ["", "holdings.0."]), **rows}


def _doubt_figures(notice: Notice, letters: Iterable[str], reason: str) -> None:
    positions = _positions(notice)
    for position, prefixes in (positions[letter] for letter in letters):
        keys = [key for key in FIGURE_KEYS if getattr(position, key) is not None]
        for path in (prefix + key for prefix in prefixes for key in keys):
            doubt(notice, path, reason)


def _may_be_misread(notice: Notice, one: int, other: int) -> bool:
    return any(evidence.scanned for evidence in notice.fields) and Levenshtein.distance(str(one), str(other)) == 1


def check_event(notice: Notice, is_ticked_alone: bool) -> None:
    """A decides who is a substantial holder, and in New Zealand the one percentage does, so it must suit the event.

    A reason that stands alone needs it to bear it out. Where none was read, it gives the guess.
    """
    positions = _positions(notice)
    holding, _ = positions.get(VOTING_POWER if notice.regime is Regime.NEW_ZEALAND else "A", (Position(), []))
    before, after = (pct if pct is None else pct >= _SUBSTANTIAL for pct in (holding.previous_pct, holding.present_pct))
    implied = None if after is None else "605" if not after else "604" if before else "603"
    for item in notice.review:
        if item.field == "form" and item.guess is None:
            item.guess = implied
    if notice.form is None:
        return
    was, now = notice.form != "603", notice.form != "605"
    if (before, after) == (now, was) and was != now:
        _doubt_figures(notice, positions, "the event would suit the two periods the other way about")
    if before not in (None, was) or after not in (None, now) or (is_ticked_alone and notice.form != implied):
        doubt(notice, "form", "the holding percentage does not bear out the event", implied)


def check_interests(notice: Notice) -> None:
    """Items 5, 7 and 8 list what B, E, F and G count. A list that adds up to another figure gainsays the labels."""
    if notice.regime is not Regime.NEW_NOTICE:
        return
    sums: Counter[str] = Counter()
    for row in notice.interests:
        bases = [letter for letter, basis in _BASES.items() if basis.search(row.nature or "")]
        letter = bases[0] if row.section in _DERIVATIVE_ITEMS and len(bases) == 1 else _ITEMS.get(row.section or 0)
        sums[letter or ""] += round(row.number or 0)
    places = _positions(notice)
    positions = {letter: position for letter, (position, _) in places.items()}
    reason = "the list of interests adds up to another figure"
    for letter, total in sums.items():
        if total and letter in positions and (own := positions[letter]).present_votes not in (None, total):
            if own.previous_votes == total and letter == VOTING_POWER:
                _doubt_figures(notice, positions, reason)
            if letter == "G" and _may_be_misread(notice, own.present_votes or 0, total):  # no sum has G in it
                doubt(notice, f"{places[letter][1][0]}present_votes", reason, total)
            rivals = [other for other in "DEFG" if other in positions and positions[other].present_votes == total]
            if own.previous_votes == total or (rivals and letter != VOTING_POWER):
                _doubt_figures(notice, [letter, *rivals], reason)
