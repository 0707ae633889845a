"""Reads which reason a Substantial Holding Notice has ticked: from symbols in its text, or else from its pixels."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from formnlu_core.domain.forms.new_notice import REASON_ITEM, REASONS
from formnlu_core.domain.geometry import Box, enclosing
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import FieldEvidence, Notice
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.items import items_of
from formnlu_core.reading.pages import Pages

# Ballot boxes, ticks and bullets, and where Wingdings keeps its own.
_ON = "\u2612\u2611\u22a0\u2327\u2713\u2714\u2717\u2718\u2715\u2716\u221a\u25a0\u25a3\u25cf\u25c9\u2705\uf0fe\uf0fd\uf0fc\uf0fb"
_OFF = "\u2610\u25a1\u25a2\u25fb\u274f\u2750\u2751\u2752\u274d\u25cb\u25ef\uf0a8\uf0a3"
_SYMBOL = re.compile(rf"(?P<on>[\[(] ?[xX{_ON}] ?[\])]|[{_ON}]|^(?:[xX]|Yes)$)|[\[(][ _]*[\])]|[{_OFF}]|^No$")
_CUES = {number: re.compile(cue) for number, (cue, _) in REASONS.items()}
_NOT_LETTERS = re.compile(r"[^a-z]")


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


def _beside(mark: Mark, marks: Sequence[Mark], words: Sequence[_Text], side: int) -> list[_Text]:
    """The words level with a mark on its right (1) or left (-1), as far as the next mark."""

    def distance(box: Box) -> float:
        is_level = abs(box.middle - mark.box.middle) < 0.7 * max(box.height, mark.box.height)
        return side * (box.left + box.right - mark.box.left - mark.box.right) if is_level else 0

    reach = min((d for other in marks if (d := distance(other.box)) > 1), default=float("inf"))
    return [word for word in words if 0 < distance(word.box) < reach]


def _in_column(mark: Mark, words: Sequence[_Text], side: int) -> list[_Text]:
    """The words of a cell just above a mark (-1), or just below it (1)."""
    middle = (mark.box.left + mark.box.right) / 2
    near = [word for word in words if 0.7 < side * (word.box.middle - mark.box.middle) / mark.box.height < 4]
    return sorted(near, key=lambda word: (not _events_in([word]), abs((word.box.left + word.box.right) / 2 - middle)))[
        :1
    ]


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


def _lone(marks: Sequence[Mark], words: Sequence[_Text]) -> list[tuple[str, Mark]] | None:
    """A single tick with no empty boxes will do if its line names just one event."""
    if len(marks) != 1 or not marks[0].is_on:
        return None
    events = _events_in([*_beside(marks[0], marks, words, -1), *_beside(marks[0], marks, words, 1)])
    return [(events[0], marks[0])] if len(events) == 1 else None


def _findings(entities: Entities, places: list[int], pages: Pages) -> Iterator[tuple[int, list[tuple[str, Mark]]]]:
    for page in dict.fromkeys(entities.origins[places, 0].tolist()):
        lines = [
            _Text(entities.text(place), entities.box_on_page(place))
            for place in places
            if entities.origins[place, 0] == page and entities.text(place)
        ]
        words = [_part(line, *found.span()) for line in lines for found in re.finditer(r"[A-Za-z]{2,}", line.text)]
        symbols = [] if pages.is_scan(page) else _symbols(lines)
        if not words:
            continue
        found = _ticked(symbols, words)
        if not found or not any(mark.is_on for _, mark in found):  # a tick can be drawn over a typed box
            from formnlu_core.reading.values.tick_boxes import drawn_boxes  # which needs OpenCV

            drawn = drawn_boxes(pages.upright(page), enclosing(line.box for line in lines))
            found = (
                _ticked([Mark(*box) for box in drawn], words)
                or _ticked(_symbols(lines), words)
                or _lone(symbols, words)
            )
        if found:
            yield page, found


def read_reason(notice: Notice, entities: Entities, pages: Pages) -> None:
    """Gives the notice the `form` of its event, or holds it."""
    places = [place for place, item in enumerate(items_of(entities).tolist()) if item == REASON_ITEM]
    page, labelled = next(_findings(entities, places, pages), (notice.page, []))
    ticked = [(event, mark) for event, mark in labelled if mark.is_on is not False]
    is_sure = len(ticked) == 1 and ticked[0][1].is_on
    notice.form, box = (ticked[0][0], ticked[0][1].box) if ticked else (None, None)
    box = box and Box(*(round(float(side), 1) for side in box))
    notice.fields.append(
        FieldEvidence(
            field="form", text=None, page=page, box=box, confidence=0.99 if is_sure else 0, scanned=entities.scanned
        )
    )
    if not is_sure:
        reason = "the tick boxes of item 3 were not found" if not labelled else "not just one reason is clearly ticked"
        hold(notice, notice, "form", reason, [event for event, _ in ticked[1:]])
