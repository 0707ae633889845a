"""A page as lines of phrases, with the rules that run between them."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.normalise.text import plain
from formnlu_core.reading.documents.content import changes
from formnlu_core.reading.documents.page import Ink, Page

# What a word looks like. These are plain integers, since arrays of them are compared many times a page.
TEXT, NUMBER, DATE, MARK, CURRENCY, _DATE_PART = range(6)

PHRASE_GAP = 0.75  # of the line's height: wider than any font's space
_SAME_LINE = 0.42

_SHAPES = re.compile(
    r"(?P<mark>\(\d\)|[^\w$£€/]+|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,|\d\d?:\d\d(?::\d\d)?)"
    r"|(?P<currency>[-(]?(?:[a-z]{0,3}[$£€]|aud|usd|nzd|gbp|eur|cad)\)?)"
    rf"|(?P<date>\d{{1,4}}([./-])\d\d?\4\d{{2,4}}\S*|\d\d?\W?{MONTH}(?:\W?\d{{2,4}}\S*)?|\d\d?/\d{{0,4}}/?|/\d[\d/]*"
    rf"|{MONTH}\W\d\S+|\d{{4}}-{MONTH}-\d\d?|20[0-3]\d(?:0[1-9]|1[0-2])(?!00)[0-3]\d)"
    r"|(?P<number>[-+(]{0,2}(?:[a-z]{0,3}[$£€])?[-(]?\.?\d[\d,.']*(?:st|nd|rd|th|c|%)?[-)*^#]*)"
    rf"|(?P<part>{MONTH}[,.]?|/)",
    re.I,
)
_SHAPE_OF = {"mark": MARK, "currency": CURRENCY, "date": DATE, "number": NUMBER, "part": _DATE_PART}
_USUAL_NUMBER = re.compile(r"[-$(]{0,2}\d{1,3}(?:,\d{3})*(?:\.\d+)?\)?(?<!\(\d\))")
_DAYS = frozenset(f"{day:0{width}}" for day in range(1, 32) for width in (1, 2))
_GLUED = re.compile(r"/\d\d?/(?:19|20)\d\d(?=[A-Z$]|\d{1,3},\d{3})")
_BLANKS = re.compile(r"_+|\.{4,}|…+")


@dataclass(slots=True)
class Line:
    start: int  # of its words in the sheet
    end: int
    top: float
    bottom: float
    left: float
    right: float
    phrases: int
    dates: int  # words
    numbers: int
    gridded: bool  # a rule between a table's columns runs through it
    is_data: bool  # it could be a trade: a date and a figure, in columns
    text: str

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Phrase(NamedTuple):
    text: str
    left: float
    right: float


class PageLines:
    """A page's words in reading order."""

    def __init__(self, page: Page) -> None:
        self.number, self.height = page.number, page.height
        text = "\n".join(page.words)
        if _GLUED.search(text):
            page = _unglued(page)
        words = _cleaned(page.words) if not text.isascii() or "_" in text or "...." in text else page.words
        kept = np.arange(len(words)) if all(words) else np.flatnonzero(list(map(bool, words)))
        order, line_of = _reading_order(page.boxes, kept)
        places = order.tolist()
        self.words = list(map(words.__getitem__, places))
        self.boxes = page.boxes[order]
        self.line_of = line_of
        self.inks = page.inks and {new: page.inks[old] for new, old in enumerate(places) if old in page.inks}

        left, top, right, bottom = page.rules.T
        upright = bottom - top > right - left
        level = np.array([(top + bottom) / 2, left, right]).T[~upright]
        self._level_rules: list[list[float]] = sorted(level.tolist())
        self._level_heights = [rule[0] for rule in self._level_rules]
        uprights = np.array([(left + right) / 2, top, bottom]).T[upright]
        self.uprights = uprights[uprights[:, 0].argsort()]
        self._uprights: list[list[float]] = self.uprights.tolist()
        self.lines = self._lines() if self.words else []

    def phrases(self, line: Line) -> list[Phrase]:
        starts = [word for word, parted in enumerate(self.parted[line.start : line.end].tolist(), line.start) if parted]
        lefts, _, rights, _ = self.boxes[line.start : line.end].T.tolist()
        return [
            Phrase(" ".join(self.words[start:end]), lefts[start - line.start], rights[end - 1 - line.start])
            for start, end in pairwise([*starts, line.end])
        ]

    def inks_in(self, start: int, end: int) -> tuple[Ink, ...]:
        return tuple(self.inks[word] for word in range(start, end) if word in self.inks) if self.inks else ()

    def walls(self, line: Line) -> list[float]:
        """Where upright rules run through the line."""
        middle = line.middle
        return [x for x, top, bottom in self._uprights if top < middle < bottom]

    def floors(self, x: float) -> list[float]:
        """The heights at which level rules cross this x."""
        return [height for height, left, right in self._level_rules if left < x < right]

    def ruled_between(self, upper: Line, lower: Line, left: float, right: float) -> bool:
        """Whether a rule between the lines covers nearly all of this stretch."""
        first, last = bisect_left(self._level_heights, upper.middle), bisect_right(self._level_heights, lower.middle)
        covered = sum(max(0, min(end, right) - max(start, left)) for _, start, end in self._level_rules[first:last])
        return covered > 0.85 * (right - left)

    def _lines(self) -> list[Line]:
        left, top, right, bottom = self.boxes.T
        first = changes(self.line_of)
        starts = np.flatnonzero(first)
        counts = np.bincount(self.line_of)
        tops, bottoms = np.add.reduceat(top, starts) / counts, np.add.reduceat(bottom, starts) / counts
        lefts, rights = left[starts], np.maximum.reduceat(right, starts)

        x, upper, lower = self.uprights.T
        middles = ((tops + bottoms) / 2)[:, None]
        self.crossings: NDArray[np.bool_] = (middles > upper) & (middles < lower)
        gridded = self.crossings.sum(1) > 4
        if len(x) and not gridded.all():  # a frame around the page has words on one side only
            inner = (self.crossings & (lefts[:, None] < x)).any(0) & (self.crossings & (rights[:, None] > x)).any(0)
            gridded |= (self.crossings & inner).any(1)

        self.parted: NDArray[np.bool_] = first.copy()
        self.parted[1:] |= left[1:] - right[:-1] > PHRASE_GAP * (bottom - top)[1:]
        if self.crossings.any():
            passed = np.hstack((np.zeros((len(starts), 1), np.intp), self.crossings.cumsum(1)))
            cell = passed[self.line_of, x.searchsorted((left + right) / 2)]
            self.parted[1:] |= cell[1:] != cell[:-1]
        self.shapes = _shapes(self.words, first)

        def per_line(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
            return np.add.reduceat(flags, starts, dtype=np.intp)

        phrases, dates, numbers = per_line(self.parted), per_line(self.shapes == DATE), per_line(self.shapes == NUMBER)
        is_data = (dates * numbers > 0) & (phrases > 1) & (counts < 9 * phrases)
        fields = starts, starts + counts, tops, bottoms, lefts, rights, phrases, dates, numbers, gridded, is_data
        columns = [values.tolist() for values in fields]
        texts = map(" ".join, map(self.words.__getitem__, map(slice, columns[0], columns[1])))
        return list(map(Line, *columns, texts))


def _unglued(page: Page) -> Page:
    """Cells that touch come as one word. Where one is a date, it shows where they part."""
    words, boxes, sources = [], [], []
    for index, (word, (left, top, right, bottom)) in enumerate(zip(page.words, page.boxes.tolist(), strict=True)):
        glued, step = _GLUED.search(word), (right - left) / max(len(word), 1)
        for start, end in pairwise([0, glued.end(), len(word)] if glued else [0, len(word)]):
            words.append(word[start:end])
            boxes.append((left + start * step + (start > 0) * step / 2, top, left + end * step, bottom))
            sources.append(index)
    inks = page.inks and {new: page.inks[old] for new, old in enumerate(sources) if old in page.inks}
    return replace(page, words=words, boxes=np.array(boxes, np.float32), inks=inks)


def _cleaned(words: list[str]) -> list[str]:
    return [
        word if word.isascii() and "_" not in word and "...." not in word else plain(_BLANKS.sub(" ", word)).strip()
        for word in words
    ]


def _reading_order(boxes: Floats, indices: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The kept words' order, and the line of each."""
    left, top, _, bottom = boxes[indices].T
    middles = ((top + bottom) / 2).round(1)
    downward = middles.argsort(kind="stable")
    level = changes(middles[downward])
    examples = downward[level]
    numbers, line, first, first_height = [], -1, -np.inf, 0.0
    for middle, height in zip(middles[examples].tolist(), (bottom - top)[examples].tolist(), strict=True):
        if middle - first > _SAME_LINE * max(height, first_height):  # the larger, for a raised "th" or footnote mark
            line, first, first_height = line + 1, middle, height
        numbers.append(line)
    line_of = np.empty(len(indices), np.intp)
    line_of[downward] = np.array(numbers, np.intp)[level.cumsum() - 1]
    order = (line_of * 1e5 + left).argsort(kind="stable")
    return indices[order], line_of[order]


@lru_cache(maxsize=20_000)
def _shape(word: str) -> int:
    if _USUAL_NUMBER.fullmatch(word):
        return NUMBER
    found = _SHAPES.fullmatch(word)
    return _SHAPE_OF[found.lastgroup or ""] if found else TEXT


def _shapes(words: list[str], first: NDArray[np.bool_]) -> NDArray[np.int8]:
    shapes = np.frombuffer(bytearray(map(_shape, words)), np.int8)
    for index in np.flatnonzero(shapes == _DATE_PART).tolist():  # "3 May 2008", "May 3, 2008" or "3 / 5 / 08"
        before = not first[index] and words[index - 1].rstrip("stndrh") in _DAYS
        after = index + 1 < len(words) and not first[index + 1] and words[index + 1][0].isdigit()
        start, end = index - before, index + 1 + after
        if after and not before and words[index + 1].rstrip("stndrh,") in _DAYS:
            end += end < len(words) and words[end].isdigit()
        shapes[start:end] = DATE if before or after else TEXT
    return shapes
