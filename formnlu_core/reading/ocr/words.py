"""Splits a line that has been read into words, each with its box and its probability of being right."""

import re
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from formnlu_core.domain.geometry import Box, Floats, box_array
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.ocr.crops import surround
from formnlu_core.reading.ocr.decoding import best_path, likely_texts, text_probabilities
from formnlu_core.reading.ocr.fusion import IN_PRINT, ByPass
from formnlu_core.reading.ocr.rules import find_rules
from formnlu_core.reading.ocr.scan import Scan
from formnlu_core.reading.scheduling import together

_SURE, _DOUBTED = 0.97, 0.92
_BEAM = 4
_UNSEEN = 0.2  # the weight of the probabilities that the search left out, which no one rival has all of
_HALF_CHARACTER = 0.25  # of a line's height


class Word(NamedTuple):
    text: str
    box: Box
    confidence: float


def _weighed(word: str, passes: Sequence[Floats]) -> tuple[str, float]:
    """The likeliest spelling of one word and its probability. `passes` are cut to the word."""
    proposed = [word, *(text.replace(" ", "") for output in passes for text in likely_texts(output, _BEAM))]
    texts = list(dict.fromkeys(filter(None, proposed)))
    probabilities: dict[str, ByPass] = {}
    spelled: dict[str, str] = {}
    for text, own in zip(texts, text_probabilities(texts, passes).T, strict=True):
        probabilities[text.lower()] = probabilities.get(text.lower(), 0) + own
        spelled.setdefault(text.lower(), text)
    unseen = IN_PRINT.floor + _UNSEEN * (1 - np.sum(list(probabilities.values()), axis=0)).clip(min=0)
    weights = {same: IN_PRINT.together(own) for same, own in probabilities.items()}
    best = max(weights, key=weights.__getitem__)
    return spelled[best], weights[best] / (sum(weights.values()) + IN_PRINT.together(unseen))


def words_of(scan: Scan, line: int) -> list[Word]:
    box, first_pass = scan.box(line), scan.probabilities[line]
    path, area, margin = best_path(first_pass), surround(box), _HALF_CHARACTER * box.height
    places = (area.left + (path.steps + 0.5) * area.width / len(first_pass)).tolist()
    # Paragraphs, and what the pointer has already read, give the row tables no values, so one pass will do.
    is_prose = scan.lines.classes[line, LayoutClass.OTHER] > 0.5 and path.text.count(" ") > 6
    is_context = is_prose or line < scan.first_row_line
    close_pass = cache(lambda: scan.close_pass(box, scan.slope(line)))
    words = []
    for span in re.finditer(r"\S+", path.text):
        start, end = span.span()
        text, probability = span[0], float(path.probabilities[start:end].prod())
        if is_context:
            probability = float(path.probabilities[start:end].min())
        elif probability < _SURE:  # a character's own peak understates it where two steps share it
            steps = slice(path.steps[start - 1] if start else 0, path.steps[end] if end < len(path.text) else None)
            probability = float(text_probabilities([text], [first_pass[steps]])[0, 0])
            if probability < _DOUBTED:
                text, probability = _weighed(text, [first_pass[steps], close_pass()[steps]])
        left = places[start] - margin if start else box.left
        right = places[end - 1] + margin if end < len(path.text) else box.right
        words.append(Word(text, box._replace(left=left, right=max(right, left + 1)), probability))
    return words


def read_page(scan: Scan) -> Page:
    """The whole page."""
    scan.read_top(len(scan.lines))
    words = [word for line in together(partial(words_of, scan), range(len(scan.lines))) for word in line]
    page = Page(scan.number, scan.page.width, scan.page.height, [word.text for word in words], needs_ocr=True)
    page.boxes, page.rules = box_array(word.box for word in words), find_rules(scan.page, scan.lines.boxes)
    page.confidences = np.array([word.confidence for word in words], np.float32)
    return page
