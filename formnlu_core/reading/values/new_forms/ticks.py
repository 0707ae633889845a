"""Reads which reason a Substantial Holding Notice has ticked: from symbols in its text, or else from its pixels."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from formnlu_core.domain.forms.new_notice import REASON_ITEM, REASONS
from formnlu_core.domain.geometry import Box, enclosing
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import FieldEvidence, Notice
from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.items import items_of
from formnlu_core.reading.pages import Pages

# Ballot boxes, ticks and bullets, and where Wingdings keeps its own.
_ON = "\u2612\u2611\u22a0\u2327\u2713\u2714\u2717\u2718\u2715\u2716\u221a\u25a0\u25a3\u25cf\u25c9\u2705"
_ON += "\uf0fe\uf0fd\uf0fc\uf0fb"
_OFF = "\u2610\u25a1\u25a2\u25fb\u274f\u2750\u2751\u2752\u274d\u25cb\u25ef\uf0a8\uf0a3"
_SYMBOL = re.compile(
    rf"(?P<on>[\[(] ?[xX{_ON}] ?[\])J1]|\bI?X[\])J]|[{_ON}]|^(?:[xX]|Yes)$)|[\[(][ _]*[\])]|[{_OFF}]|^No$"
)
_CUES = {number: re.compile(cue) for number, (cue, _) in REASONS.items()}
_NOT_LETTERS = re.compile(r"[^a-z]")
_AMONG_THREE, _ALONE = 0.99, 0.9  # the confidence in a tick beside two empty boxes, and in a reason with none


class Mark(NamedTuple):
    box: Box
    is_on: bool | None  # None where its ink is neither a tick nor paper


class _Text(NamedTuple):
    text: str
    box: Box


def _part(line: _Text, start: int, end: int) -> _Text:
    step = line.box.width / len(line.text)
    return _Text(
        line.text[start:end], line.box._replace(left=line.box.left + start * step, right=line.box.left + end * step)
    )


def _symbols(lines: Sequence[_Text]) -> list[Mark]:
    return [
        Mark(_part(line, *found.span()).box, bool(found["on"]))
        for line in lines
        for found in _SYMBOL.finditer(line.text)
    ]


def _events_in(words: Sequence[_Text]) -> list[str]:
    """In the order in which they are named."""
    letters = _NOT_LETTERS.sub("", " ".join(word.text for word in words).lower())
    places = {number: found.start() for number, cue in _CUES.items() if (found := cue.search(letters))}
    return sorted(places, key=places.__getitem__)


def _is_level(one: Box, other: Box) -> bool:
    return abs(one.middle - other.middle) < 0.7 * max(one.height, other.height)


def _beside(mark: Mark, marks: Sequence[Mark], words: Sequence[_Text], side: int) -> list[_Text]:
    """The words level with a mark on its right (1) or left (-1), as far as the next mark."""

    def distance(box: Box) -> float:
        return side * (box.left + box.right - mark.box.left - mark.box.right) if _is_level(box, mark.box) else 0

    reach = min((d for other in marks if (d := distance(other.box)) > 1), default=float("inf"))
    return [word for word in words if 0 < distance(word.box) < reach]


def _in_column(mark: Mark, words: Sequence[_Text], side: int) -> list[_Text]:
    """The words of a cell just above a mark (-1), or just below it (1)."""
    middle = (mark.box.left + mark.box.right) / 2
    near = [word for word in words if 0.7 < side * (word.box.middle - mark.box.middle) / mark.box.height < 4]
    near = [word for word in near if _events_in([word])]
    return sorted(near, key=lambda word: abs((word.box.left + word.box.right) / 2 - middle))[:1]


def _ticked(marks: Sequence[Mark], words: Sequence[_Text]) -> list[tuple[str, Mark]] | None:
    """Each mark's event. The labels may stand on any side of their boxes, but all stand on the same one."""
    sides: tuple[Callable[[Mark], list[_Text]], ...] = (
        lambda mark: _beside(mark, marks, words, 1),
        lambda mark: _beside(mark, marks, words, -1),
        lambda mark: _in_column(mark, words, -1),
        lambda mark: _in_column(mark, words, 1),
    )
    in_a_row = all(abs(mark.box.middle - marks[0].box.middle) < mark.box.height / 2 for mark in marks)
    for label_of in sides if in_a_row else sides[:2]:
        labelled = [(events[0], mark) for mark in marks if (events := _events_in(label_of(mark)))]
        if sorted(event for event, _ in labelled) == list(REASONS):
            return labelled
    return None


def _nearest_reason(tick: Box, lines: Sequence[_Text]) -> list[_Text]:
    level = [line for line in lines if line.box.top < tick.middle < line.box.bottom and _events_in([line])]
    return sorted(level, key=lambda line: max(line.box.left - tick.right, tick.left - line.box.right))[:1]


def _alone(marks: Sequence[Mark], lines: Sequence[_Text]) -> list[tuple[str, Mark]]:
    """A single tick and the reason nearest to it or, where the other reasons are deleted, the one that is left."""
    marks = [mark for mark in marks if _nearest_reason(mark.box, lines)]  # a heading's letter can look square
    if ticks := [mark for mark in marks if mark.is_on]:  # OCR can read one twice
        events = _events_in([line for tick in ticks for line in _nearest_reason(tick.box, lines)])
        return [(events[0], ticks[0])] if len(events) == 1 else []
    dates = [line.box for line in lines if parse_date(line.text)]
    reasons = [line for line in lines if _events_in([line]) and not any(_is_level(line.box, date) for date in dates)]
    events = _events_in(reasons)
    return [(events[0], Mark(reasons[0].box, True))] if len(events) == 1 and not marks else []


def _find(lines: Sequence[_Text], page: int, pages: Pages) -> list[tuple[str, Mark]]:
    words = [_part(line, *found.span()) for line in lines for found in re.finditer(r"[A-Za-z]{2,}", line.text)]
    symbols = _symbols(lines)
    typed = _ticked(symbols, words) or []
    if any(mark.is_on for _, mark in typed) and not pages.is_scan(page):
        return typed
    from formnlu_core.reading.values.new_forms.tick_boxes import drawn_boxes  # most files never load OpenCV

    # A tick can also be drawn over a box that is typed.
    drawn = [Mark(*box) for box in drawn_boxes(pages.upright(page), enclosing(line.box for line in lines))]
    # The boxes are of one size, and a capital that looks square is smaller.
    alike = ([one for one in drawn if 0.8 < one.box.height / mark.box.height < 1.25] for mark in drawn)
    return next(filter(None, (_ticked(marks, words) for marks in alike)), typed) or _alone(symbols or drawn, lines)


def read_reason(notice: Notice, entities: Entities, pages: Pages) -> None:
    """Gives the notice the `form` of its event, or holds it."""
    by_page: dict[int, list[_Text]] = defaultdict(list)
    for place in np.flatnonzero(items_of(entities) == REASON_ITEM).tolist():
        if entities.text(place):
            by_page[int(entities.origins[place, 0])].append(_Text(entities.text(place), entities.box_on_page(place)))
    findings = {page: _find(lines, page, pages) for page, lines in by_page.items()}
    ticked = [
        (event, mark, page) for page, found in findings.items() for event, mark in found if mark.is_on is not False
    ]
    evidence = FieldEvidence(
        field="form", text=None, page=notice.page, box=None, confidence=0, scanned=entities.scanned
    )
    notice.fields.append(evidence)
    notice.form = None
    if ticked:
        notice.form, mark, evidence.page = ticked[0]
        evidence.box = Box(*(round(float(side), 1) for side in mark.box))
        if len(ticked) == 1 and mark.is_on:
            evidence.confidence = _AMONG_THREE if len(findings[evidence.page]) > 1 else _ALONE
            return
    reason = "not just one reason is clearly ticked" if any(findings.values()) else "no tick boxes were found in item 3"
    hold(notice, notice, "form", reason, [event for event, _, _ in ticked[1:]])


def is_ticked_alone(notice: Notice) -> bool:
    """Whether its reason was read with no empty boxes beside it."""
    return any(evidence.field == "form" and evidence.confidence == _ALONE for evidence in notice.fields)
