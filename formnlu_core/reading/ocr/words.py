"""Splits a scan's lines into words, and keeps the pixels of those in doubt, to be read again if they matter."""

import math
import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, starmap
from operator import sub
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Box, Floats, Pixels, box_array
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.models.alphabet import ALPHABET, BLANK, CODES
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.ocr.dashes import has_dash, lone_dashes
from formnlu_core.reading.ocr.decoding import BestPath, best_path
from formnlu_core.reading.ocr.fusion import IN_CELLS, IN_COARSE_PRINT, Spelling, Trust, spellings
from formnlu_core.reading.ocr.line_areas import surround
from formnlu_core.reading.ocr.recognition import read_closely
from formnlu_core.reading.ocr.rules import find_rules
from formnlu_core.reading.ocr.scan import Scan
from formnlu_core.reading.scheduling import together

_SURE_OF_FIGURE, _FAIRLY_SURE, _SURE_OF_WORD = 0.995, 0.96, 0.8
_COARSE = 11  # pixels to a line
_IN_COARSE_CELLS = replace(IN_COARSE_PRINT, beam=IN_CELLS.beam, unsearched=IN_CELLS.unsearched)
_SHORT = 3  # characters
_ILLEGIBLE = 0.8  # the mean probability of a character, below which the first pass cannot even part a line's words
_HALF_CHARACTER = 0.25  # of a line's height
# From one character to the next across a gutter, where OCR may read no space: in line heights, and in usual steps.
_GUTTER, _PITCHES = 1.2, 2.4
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
    trust: Trust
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
            found = spellings([output[self.steps] for output in self.line.passes], offered, self.line.trust)
            self._spellings = [one._replace(text=_signed(one.text)) for one in found] if self.dashed else found
            self._passes = len(self.line.passes)
        return self._spellings or []

    def read_again(self) -> None:
        if self.line:
            self.line.read_again()

    def release(self) -> None:
        self.spellings()
        self.line = None


class _Path(NamedTuple):
    """A line's likeliest text."""

    text: str
    steps: list[int]  # where each character stands
    legibility: float  # the mean probability of a character
    doubts: list[float]  # before each step, the sum so far of minus the log of the probability of agreeing with it

    def sureness(self, steps: slice) -> float:
        return math.exp(self.doubts[steps.start] - self.doubts[steps.stop or -1])


class _Word(NamedTuple):
    text: str
    box: Box
    ink: WordInk | None
    line: int
    middle: float  # of its first character
    sureness: float


def read_page(scan: Scan) -> Page:
    """The whole page."""
    scan.read_all()
    rules = _without_streaks(find_rules(scan.legible, scan.lines.boxes), scan)
    walls, (lines, paths) = _walls(rules, scan.lines.boxes), _read_lines(scan)
    words = [word for at, line in lines.items() for word in _words_of(scan, at, line, paths[at], walls.get(at, []))]
    words = _without_echoes(words, scan.lines.boxes)
    words += _far_minuses(scan, words, rules)
    page = Page(scan.number, scan.page.width, scan.page.height, [word.text for word in words], needs_ocr=True)
    page.boxes, page.rules = box_array(word.box for word in words), rules
    # A count beside its votes, or a date on row after row, needs no second look if each print is fairly clear.
    clear = Counter(word.text for word in words if word.sureness > _FAIRLY_SURE)
    page.inks = {
        place: word.ink
        for place, word in enumerate(words)
        if word.ink and not (word.sureness > _FAIRLY_SURE and clear[word.text] > 1)
    }
    for number in {words[place].line for place in page.inks}:
        if len(lines[number].passes) == 1:
            lines[number].picture = scan.crop(scan.box(number), scan.slope(number))
    return page


def _read_lines(scan: Scan) -> tuple[dict[int, _Line], dict[int, _Path]]:
    """Those that have text, by their numbers. Handwriting and barely legible print are read closely at once."""
    heights = (scan.lines.boxes[:, 3] - scan.lines.boxes[:, 1]) * scan.page.raster.scale
    coarse = ((heights < _COARSE) & (scan.lines.by_hand <= 0.5)).tolist()
    lines = {
        at: _Line([scan.probabilities[at]], _IN_COARSE_CELLS if own else IN_CELLS) for at, own in enumerate(coarse)
    }
    paths = dict(zip(lines, _paths([line.passes[0] for line in lines.values()]), strict=True))
    middles = (scan.lines.boxes[:, ::2].mean(axis=1) / scan.page.width).tolist()
    hard = []
    for number, path in paths.items():
        is_short = len(path.text) <= _SHORT
        # Dirt at the paper's edge, or a letter of the watermark that runs up its left.
        in_doubt = path.legibility < _SURE_OF_WORD and not _MARGIN < middles[number] < 1 - _MARGIN
        is_dirt = is_short and (in_doubt or (middles[number] < 0.6 * _MARGIN and not path.text.isalpha()))
        if is_dirt or not path.text.strip():
            del lines[number]
        elif scan.lines.by_hand[number] > 0.5 or (path.legibility < _ILLEGIBLE and not is_short):
            hard += [] if _is_context(scan, number, path.text) else [number]
    closely = together(lambda number: scan.close_pass(scan.box(number), scan.slope(number)), hard)
    for number, output, path in zip(hard, closely, _paths(closely), strict=True):
        lines[number].passes.append(output)
        paths[number] = path
    return lines, paths


def _paths(outputs: list[Floats]) -> list[_Path]:
    """The lines are laid end to end, with a blank step after each, so that a page takes a few array operations."""
    if not outputs:
        return []
    blank = np.eye(1, len(ALPHABET), BLANK, np.float32)
    probabilities = np.concatenate([part for output in outputs for part in (output, blank)])
    path, bounds = best_path(probabilities), [0, *accumulate(len(output) + 1 for output in outputs)]
    doubts = [0.0, *(-np.log(_sureness(probabilities, path).clip(min=1e-9))).cumsum(dtype=float).tolist()]
    steps, sums = path.steps.tolist(), [0.0, *accumulate(path.probabilities.tolist())]
    return [
        _Path(path.text[a:b], [at - start for at in steps[a:b]], (sums[b] - sums[a]) / (b - a or 1), doubts[start:end])
        for (start, end), (a, b) in zip(
            pairwise(bounds), pairwise(path.steps.searchsorted(bounds).tolist()), strict=True
        )
    ]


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
    return text.count(" ") > 6 and bool(scan.lines.classes[line, LayoutClass.OTHER] > 0.5)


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


def _far_minuses(scan: Scan, words: list[_Word], rules: Floats) -> list[_Word]:
    figures = [
        word
        for word in words
        if _UNSIGNED.fullmatch(word.text) and word.line >= scan.first_row_line and scan.lines.by_hand[word.line] <= 0.5
    ]
    others = np.concatenate([box_array(word.box for word in words), rules])
    found = lone_dashes(scan.legible, box_array(word.box for word in figures), others)
    return [_Word("-", box, None, figures[place].line, box.left, 1) for place, box in found]


def _is_context(scan: Scan, line: int, text: str) -> bool:
    """Paragraphs, and what the pointer has already read, give the row tables no words."""
    return line < scan.first_row_line or _is_prose(scan, line, text)


def _words_of(scan: Scan, number: int, line: _Line, path: _Path, walls: list[float]) -> list[_Word]:
    box, by_hand, is_context = scan.box(number), scan.lines.by_hand[number] > 0.5, _is_context(scan, number, path.text)
    area, steps = surround(box), path.steps
    stride = area.width / len(line.passes[0])
    middles = [area.left + (step + 0.5) * stride for step in steps]
    pitches = list(map(sub, middles[1:], middles))
    pitch = median(pitches) if len(steps) > 5 else 0  # wide in a typewriter's font
    margin = min(max(pitch / 2, _HALF_CHARACTER * box.height), box.height / 2)
    widest = math.inf if by_hand or is_context else max(_GUTTER * box.height, _PITCHES * pitch)
    gutters = [place for place, own in enumerate(pitches, 1) if own > widest]
    spans = _spans(path.text, [] if by_hand else [bisect(middles, wall) for wall in walls], gutters)
    # The two passes place a character a step apart, so words are parted midway.
    partings = [0, *((steps[end - 1] + steps[start] + 1) // 2 for (_, end), (start, _) in pairwise(spans)), None]
    words: list[_Word] = []
    for (start, end), own in zip(spans, starmap(slice, pairwise(partings)), strict=False):
        text = path.text[start:end]
        left = middles[start] - margin if start else box.left
        right = middles[end - 1] + margin if end < len(middles) else box.right
        may_be_signed = not (start or is_context or by_hand) and _UNSIGNED.fullmatch(text)
        dashed = bool(may_be_signed) and has_dash(scan.legible, box, middles[start])
        sure = _SURE_OF_FIGURE if _DIGIT.search(text) else 0 if is_context else _SURE_OF_WORD
        text = _signed(text) if dashed else text
        sureness = path.sureness(own) if len(line.passes) == 1 else 0
        ink = WordInk(text, line, own, dashed) if sureness < sure or len(line.passes) > 1 else None
        place = Box(left, box.top, max(right, left + 1), box.bottom)
        words.append(_Word(text, place, ink, number, middles[start], sureness))
    return words


def _spans(text: str, walls: list[int], gutters: list[int]) -> list[tuple[int, int]]:
    """Of its words. Two figures that run together part at their gutter or wall, but a streak does not part one."""
    spans: list[tuple[int, int]] = []
    for found in _WORD.finditer(text):
        start, end = found.span()
        cuts = {gutter for gutter in gutters if start < gutter < end - 1 and text[gutter - 1].isdigit()}
        if walls and not _ONE_FIGURE.fullmatch(found[0]):
            cuts.update(wall for wall in walls if start < wall < end - 1 and _ENDS_FIGURE.search(text, start, wall))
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
