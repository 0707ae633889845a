"""Splits a scan's lines into words, and keeps the pixels of those in doubt, to be read again if they matter."""

import re
from bisect import bisect
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from operator import sub
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
_MARGIN = 0.07  # of the page's width
_SENTENCE = re.compile(r"(?:\b[a-z]+,? ){9}")
_UNSIGNED = re.compile(r"\$?\d[\d,.]*")
_ONE_FIGURE = re.compile(r"\D*(?:\d{1,3}(?:[,.]\d{3}){0,3}|\d+)(?:[,.]\d+)?\W*|\d\d?[-/.]\w+[-/.]\d+")
_ENDS_FIGURE = re.compile(r"[,./]\d{2,4}\W?$")
_LOST_POINT = re.compile(r"(?<=\d)(?=\d\d$)")


@dataclass(slots=True)
class _Line:
    passes: list[Floats]  # the first, and perhaps the close one
    picture: Pixels | None = None  # until it has been read closely

    def read_again(self) -> None:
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

    def read_again(self) -> None:
        if self.line:
            self.line.read_again()

    def release(self) -> None:
        self.spellings()
        self.line = None


class _Word(NamedTuple):
    text: str
    box: Box
    ink: WordInk | None
    line: int
    middle: float  # of its first character


def read_page(scan: Scan) -> Page:
    """The whole page."""
    scan.read_all()
    rules = _without_streaks(find_rules(scan.legible, scan.lines.boxes), scan)
    lines = together(partial(_words_of, scan, _walls(rules, scan.lines.boxes)), range(len(scan.lines)))
    words = _without_echoes([word for line in lines for word in line], scan.lines.boxes)
    page = Page(scan.number, scan.page.width, scan.page.height, [word.text for word in words], needs_ocr=True)
    page.boxes, page.rules = box_array(word.box for word in words), rules
    page.inks = {place: word.ink for place, word in enumerate(words) if word.ink}
    return page


def _runs_through(rules: Floats, lines: Floats) -> NDArray[np.bool_]:
    """For each line and rule, whether the rule is upright and crosses the line."""
    x, top, bottom = (rules[:, 0] + rules[:, 2]) / 2, rules[:, 1], rules[:, 3]
    left, upper, right, lower = lines.T[:, :, None]
    through: NDArray[np.bool_] = (top < upper + 1) & (bottom > lower - 1) & (x > left + 4) & (x < right - 4)
    return through


def _without_streaks(rules: Floats, scan: Scan) -> Floats:
    """A dirty scanner draws lines down the page. Unlike a table's, they run through sentences."""
    sentences = [line for line, text in scan.texts.items() if _is_prose(scan, line, text) and _SENTENCE.search(text)]
    kept: Floats = rules[~_runs_through(rules, scan.lines.boxes[sentences]).any(axis=0)]
    return kept


def _is_prose(scan: Scan, line: int, text: str) -> bool:
    return bool(scan.lines.classes[line, LayoutClass.OTHER] > 0.5) and text.count(" ") > 6


def _walls(rules: Floats, lines: Floats) -> dict[int, list[float]]:
    """Where upright rules run through each line, as they do when the figures of two cells nearly touch."""
    x, through = (rules[:, 0] + rules[:, 2]) / 2, _runs_through(rules, lines)
    return {line: x[through[line]].tolist() for line in np.flatnonzero(through.any(axis=1)).tolist()}


def _without_echoes(words: list[_Word], lines: Floats) -> list[_Word]:
    """A line's picture has a margin, in which a character of the line beside it may be read a second time."""
    left, top, right, bottom = box_array(word.box for word in words).T

    def is_echo(word: _Word) -> bool:
        x, y = word.middle, word.box.middle
        stray = not lines[word.line, 0] < x < lines[word.line, 2]
        others = (words[place] for place in np.flatnonzero((left < x) & (x < right) & (top < y) & (y < bottom)))
        return any(other.line != word.line and (stray or len(other.text) > 1) for other in others)

    return [word for word in words if len(word.text) > 1 or word.text in "-$" or not is_echo(word)]


def _words_of(scan: Scan, walls: dict[int, list[float]], number: int) -> list[_Word]:
    box, line = scan.box(number), _Line([scan.probabilities[number]])
    path, by_hand = best_path(line.passes[0]), scan.lines.by_hand[number] > 0.5
    in_margin = not _MARGIN < (box.left + box.right) / 2 / scan.page.width < 1 - _MARGIN
    if not path.text.strip() or (in_margin and len(path.text) < 4 and path.probabilities.prod() < _SURE_OF_WORD):
        return []  # dirt at the paper's edge
    # Paragraphs, and what the pointer has already read, give the row tables no words.
    is_context = _is_prose(scan, number, path.text) or number < scan.first_row_line
    if not is_context and (by_hand or path.probabilities.mean() < _ILLEGIBLE):
        line.passes.append(scan.close_pass(box, scan.slope(number)))
        path = best_path(line.passes[1])
    area, steps, sureness = surround(box), path.steps.tolist(), _sureness(line.passes[-1], path)
    middles = (area.left + (path.steps + 0.5) * (area.width / len(line.passes[0]))).tolist()
    margin = median(map(sub, middles[1:], middles)) / 2 if len(steps) > 5 else 0  # wide in a typewriter's font
    margin = min(max(margin, _HALF_CHARACTER * box.height), box.height / 2)
    spans = _spans(path.text, [] if by_hand else [bisect(middles, wall) for wall in walls.get(number, ())])
    # The two passes place a character a step apart, so words are parted midway.
    partings = [0, *((steps[end - 1] + steps[start] + 1) // 2 for (_, end), (start, _) in pairwise(spans)), None]
    words: list[_Word] = []
    for (start, end), own in zip(spans, starmap(slice, pairwise(partings)), strict=False):
        text, ink = path.text[start:end], None
        left = middles[start] - margin if start else box.left
        right = middles[end - 1] + margin if end < len(middles) else box.right
        may_be_signed = not (start or is_context or by_hand) and _UNSIGNED.fullmatch(text)
        dashed = bool(may_be_signed) and has_dash(scan.legible, box, middles[start])
        sure = _SURE_OF_FIGURE if _DIGIT.search(text) else 0 if is_context else _SURE_OF_WORD
        text = _signed(text) if dashed else text
        if len(line.passes) > 1 or (sure and sureness[own].prod() < sure):
            ink = WordInk(text, line, own, dashed)
        words.append(_Word(text, Box(left, box.top, max(right, left + 1), box.bottom), ink, number, middles[start]))
    if len(line.passes) == 1 and any(word.ink for word in words):
        line.picture = scan.crop(box, scan.slope(number))
    return words


def _spans(text: str, walls: list[int]) -> list[tuple[int, int]]:
    """Of its words. Two figures that run together part at their wall, but a streak does not part one."""
    spans: list[tuple[int, int]] = []
    for found in _WORD.finditer(text):
        start, end = found.span()
        glued = walls and not _ONE_FIGURE.fullmatch(found[0])
        cuts = (
            {wall for wall in walls if start < wall < end - 1 and _ENDS_FIGURE.search(text, start, wall)}
            if glued
            else ()
        )
        spans += pairwise([start, *sorted(cuts), end])
    return spans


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
