"""Finds the numbered items of a Substantial Holding Notice, whose numbers are known where its wording is not."""

import re

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from formnlu_core.domain.forms.new_notice import DERIVATIVES, HOLDING_ITEM, ITEM_CUES, KNOWN_HEADINGS
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.domain.wording import squash
from formnlu_core.reading.layout.entities import Entities

ITEM_WORD = r"[il1]{0,2}te(?:m|rn?)"  # as OCR spells it
_NUMBER = re.compile(
    rf"\W{{0,2}}(?:(?:{ITEM_WORD}|part|section|q(?:uestion)?) ?)?(\d\d?)(?:\.0)?(?![\d,/%]|[.:-]\d)[\W_]*", re.I
)
_MISREAD_NUMBER = re.compile(rf"^(?:(?i:{ITEM_WORD}) ?([IlLST])\b|([ST])(?=[.)]? ))")
_LOOKALIKES = {"I": "1", "l": "1", "L": "1", "S": "5", "T": "7"}
_LIST_HEADER = re.compile(r"^(?:holder|person)[a-z]*(?:registered|basis|statutory)")
_HEADING_START = re.compile(rf"(?!{MONTH}\b)[a-z]{{2}}", re.I)
_CUES = {item: re.compile(cue) for item, cue in ITEM_CUES.items()}
_KNOWN = {item: squash(heading)[:32] for item, heading in KNOWN_HEADINGS.items()}
_LONGEST = 110  # characters: a longer line is a footnote's or a paragraph's
_LIKENESS, _GARBLED = 88, 6


def _starts_like(squashed: str, heading: str) -> bool:
    """After a few characters at most, since OCR can garble the item's number."""
    start = squashed[: len(heading) + _GARBLED]
    return len(start) >= len(heading) - 1 and fuzz.partial_ratio(heading, start, score_cutoff=_LIKENESS) > 0


def item_opened(line: str, current: int) -> int | None:
    """The item whose heading this line is. Items may be deleted, but they are never out of order."""
    line = _MISREAD_NUMBER.sub(lambda found: _LOOKALIKES[found[1] or found[2]], line)
    number = _NUMBER.match(line)
    words = line[number.end() :] if number else line
    squashed = squash(words)
    for item, heading in _KNOWN.items():
        if item > current and _starts_like(squashed, heading):
            return item
    if current in (HOLDING_ITEM, DERIVATIVES.item) and _LIST_HEADER.match(squashed):
        return current + 1  # the columns of the list that follows, whose heading was not read
    if not number or len(line) > _LONGEST or not _HEADING_START.match(words):
        return None
    item = int(number[1])
    return item if item > current and item in _CUES and _CUES[item].search(squashed) else None


def items_of(entities: Entities) -> NDArray[np.intp]:
    """The item in which each entity stands: 0 above the first."""
    left, top, _, bottom = entities.boxes.T
    middle = (top + bottom) / 2
    level = np.abs(middle - middle[:, None]) < 0.5 * (bottom - top)[:, None]
    items, current = np.zeros(len(entities), np.intp), 0
    for first in np.flatnonzero(~(level & (left < left[:, None])).any(axis=1)).tolist():
        line = sorted(np.flatnonzero(level[first]).tolist(), key=left.__getitem__)
        if item := item_opened(" ".join(map(entities.text, line[:3])), current):
            items[middle > top[first]] = current = item
    return items
