"""Splits a scan's lines into words, and keeps the pixels of those that are in doubt, to be read again if they matter."""

import re
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import sub
from statistics import median
from typing import NamedTuple

import numpy as np

from formnlu_core.domain.geometry import Box, Floats, Pixels, box_array
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.models.alphabet import BLANK, CODES
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.ocr.crops import surround
from formnlu_core.reading.ocr.dashes import has_dash
from formnlu_core.reading.ocr.decoding import BestPath, best_path
from formnlu_core.reading.ocr.fusion import Spelling, spellings
from formnlu_core.reading.ocr.recognition import read_closely
from formnlu_core.reading.ocr.rules import find_rules
from formnlu_core.reading.ocr.scan import Scan
from formnlu_core.reading.scheduling import together

_SURE_OF_FIGURE, _SURE_OF_WORD = 0.995, 0.8
_ILLEGIBLE = 0.8  # the mean probability of a character, below which the first pass cannot even part a line's words
_HALF_CHARACTER = 0.25  # of a line's height
_WORD, _DIGIT = re.compile(r"\S+"), re.compile(r"\d")
_UNSIGNED = re.compile(r"\$?\d[\d,.]*")
_LOST_POINT = re.compile(r"(?<=\d)(?=\d\d$)")


@dataclass(slots=True)
class _Line:
    passes: list[Floats]  # the first, and perhaps the close one
    picture: Pixels | None = None  # until it has been read closely

    def look_again(self) -> None:
        if (picture := self.picture) is not None:
            self.passes[1:], self.picture = [read_closely(picture)], None


@dataclass(slots=True)
class WordInk:
    text: str
    line: _Line | None
    steps: slice
    dashed: bool  # the ink shows a minus sign before it
    _spellings: list[Spelling] | None = None
    _passes: int = 0  # from which those came

    def spellings(self) -> list[Spelling]:
        if self.line and self._passes < len(self.line.passes):
            offered = [_LOST_POINT.sub(".", self.text)] if _UNSIGNED.fullmatch(self.text) else []
            found = spellings([output[self.steps] for output in self.line.passes], offered)
            self._spellings = [one._replace(text=_signed(one.text)) for one in found] if self.dashed else found
            self._passes = len(self.line.passes)
        return self._spellings or []

    def look_again(self) -> None:
        if self.line:
            self.line.look_again()

    def release(self) -> None:
        self.spellings()
        self.line = None


class _Word(NamedTuple):
    text: str
    box: Box
    ink: WordInk | None


def read_page(scan: Scan) -> Page:
    """The whole page."""
    scan.read_top(len(scan.lines))
    words = [word for line in together(partial(_words_of, scan), range(len(scan.lines))) for word in line]
    page = Page(scan.number, scan.page.width, scan.page.height, [word.text for word in words], needs_ocr=True)
    page.boxes, page.rules = box_array(word.box for word in words), find_rules(scan.page, scan.lines.boxes)
    page.inks = {place: word.ink for place, word in enumerate(words) if word.ink}
    return page


def _words_of(scan: Scan, number: int) -> list[_Word]:
    box, line = scan.box(number), _Line([scan.probabilities[number]])
    path, by_hand = best_path(line.passes[0]), scan.lines.by_hand[number] > 0.5
    if not path.text.strip():
        return []
    # Paragraphs, and what the pointer has already read, give the row tables no words.
    is_context = number < scan.first_row_line or (
        scan.lines.classes[number, LayoutClass.OTHER] > 0.5 and path.text.count(" ") > 6
    )
    if not is_context and (by_hand or path.probabilities.mean() < _ILLEGIBLE):
        line.passes.append(scan.close_pass(box, scan.slope(number)))
        path = best_path(line.passes[1])
    area, steps = surround(box), path.steps.tolist()
    pitch, sureness = area.width / len(line.passes[0]), _sureness(line.passes[-1], path)
    margin = pitch * median(map(sub, steps[1:], steps)) / 2 if len(steps) > 5 else 0  # wide in a typewriter's font
    margin = min(max(margin, _HALF_CHARACTER * box.height), box.height / 2)
    spans = [found.span() for found in _WORD.finditer(path.text)]
    # The two passes place a character a step apart, so words are parted midway.
    partings = [(steps[before[1] - 1] + steps[after[0]] + 1) // 2 for before, after in pairwise(spans)]
    words: list[_Word] = []
    for (start, end), first, last in zip(spans, [0, *partings], [*partings, len(sureness)], strict=False):
        text, centre = path.text[start:end], area.left + (steps[start] + 0.5) * pitch
        left = centre - margin if start else box.left
        right = area.left + (steps[end - 1] + 0.5) * pitch + margin if end < len(path.text) else box.right
        is_figure, dashed = _DIGIT.search(text), False
        if not (start or is_context or by_hand) and _UNSIGNED.fullmatch(text):
            dashed = has_dash(scan.page, box, centre)
        word = _Word(_signed(text) if dashed else text, Box(left, box.top, max(right, left + 1), box.bottom), None)
        sure = _SURE_OF_FIGURE if is_figure else 0 if is_context else _SURE_OF_WORD
        if len(line.passes) > 1 or (sure and sureness[first:last].prod() < sure):
            word = word._replace(ink=WordInk(word.text, line, slice(first, last), dashed))
        words.append(word)
    if len(line.passes) == 1 and any(word.ink for word in words):
        line.picture = scan.crop(box, scan.slope(number))
    return words


def _signed(text: str) -> str:
    return "-" + text.lstrip("-.,:'")


def _sureness(probabilities: Floats, path: BestPath) -> Floats:
    """For each step, how likely it is to agree with the path. A character that the path leaves out lowers it too."""
    codes, steps = probabilities.argmax(axis=1), np.arange(len(probabilities))
    agreeing: Floats = probabilities[:, BLANK] + probabilities[:, CODES[" "]]
    for beside in (np.roll(codes, 1), np.roll(codes, -1)):
        agreeing += probabilities[steps, beside] * (beside > CODES[" "])
    agreeing[codes != BLANK] = 1
    agreeing[path.steps] = np.where(codes[path.steps] == CODES[" "], 1, path.probabilities)
    return np.minimum(agreeing, 1)
