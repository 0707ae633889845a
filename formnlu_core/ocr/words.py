"""Splits a line that has been read into words, each with its box and its chance of being right."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from formnlu_core.geometry import Box, Floats
from formnlu_core.layout.classes import LayoutClass
from formnlu_core.ocr.crops import surround
from formnlu_core.ocr.decoding import best_path, chances_of, likely_texts
from formnlu_core.ocr.trust import IN_PRINT, ByLook

if TYPE_CHECKING:
    from formnlu_core.ocr.scan import Scan

_SURE, _DOUBTED = 0.97, 0.92
_BEAM = 4
_UNSEEN = 0.2  # the weight of the chances that the search left out, which no one rival has all of
_HALF_CHARACTER = 0.25  # of a line's height


class Word(NamedTuple):
    text: str
    box: Box
    confidence: float


def _weighed(word: str, looks: Sequence[Floats]) -> tuple[str, float]:
    """The likeliest spelling of one word and its chance. `looks` are cut to the word."""
    proposed = [word, *(text.replace(" ", "") for look in looks for text in likely_texts(look, _BEAM))]
    texts = list(dict.fromkeys(filter(None, proposed)))
    chances: dict[str, ByLook] = {}
    spelled: dict[str, str] = {}
    for text, own in zip(texts, chances_of(texts, looks).T, strict=True):
        chances[text.lower()] = chances.get(text.lower(), 0) + own
        spelled.setdefault(text.lower(), text)
    unseen = IN_PRINT.floor + _UNSEEN * (1 - np.sum(list(chances.values()), axis=0)).clip(min=0)
    weights = {same: IN_PRINT.together(own) for same, own in chances.items()}
    best = max(weights, key=weights.__getitem__)
    return spelled[best], weights[best] / (sum(weights.values()) + IN_PRINT.together(unseen))


def words_of(scan: "Scan", line: int) -> list[Word]:
    box, first_look = scan.box(line), scan.chances[line]
    path, area, margin = best_path(first_look), surround(box), _HALF_CHARACTER * box.height
    places = (area.left + (path.steps + 0.5) * area.width / len(first_look)).tolist()
    # Paragraphs, and what the pointer has already read, give the row tables no values, so one look will do.
    is_prose = scan.lines.classes[line, LayoutClass.OTHER] > 0.5 and path.text.count(" ") > 6
    is_context = is_prose or line < scan.first_row_line
    close_look = cache(lambda: scan.close_look(box, scan.slope(line)))
    words = []
    for span in re.finditer(r"\S+", path.text):
        start, end = span.span()
        text, chance = span[0], float(path.chances[start:end].prod())
        if is_context:
            chance = float(path.chances[start:end].min())
        elif chance < _SURE:  # a character's own peak understates it where two steps share it
            steps = slice(path.steps[start - 1] if start else 0, path.steps[end] if end < len(path.text) else None)
            chance = float(chances_of([text], [first_look[steps]])[0, 0])
            if chance < _DOUBTED:
                text, chance = _weighed(text, [first_look[steps], close_look()[steps]])
        left = places[start] - margin if start else box.left
        right = places[end - 1] + margin if end < len(path.text) else box.right
        words.append(Word(text, box._replace(left=left, right=max(right, left + 1)), chance))
    return words
