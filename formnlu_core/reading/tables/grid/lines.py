"""A page as lines of phrases, with the rules that run between them."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.normalise.text import plain
from formnlu_core.reading.documents.content import Flags, Indices, changes
from formnlu_core.reading.documents.page import Ink, Page

# What a word looks like. These are plain integers, since arrays of them are compared many times a page.
TEXT, NUMBER, DATE, MARK, CURRENCY, _DATE_PART = range(6)

PHRASE_GAP = 0.75  # of the line's height: wider than any font's space
_SAME_LINE = 0.42
_MOST_SHAPES = 30_000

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
        text, words, boxes, inks = " ".join(page.words), page.words, page.boxes, page.inks
        if "/" in text and _GLUED.search(text):
            page = _unglued(page)
            words, boxes, inks = page.words, page.boxes, page.inks
        if not text.isascii() or "_" in text or "...." in text:
            words = [word if word.isascii() and word.isalnum() else _cleaned(word) for word in words]
        order, self.line_of = _reading_order(boxes, None if all(words) else np.flatnonzero(list(map(bool, words))))
        places = order.tolist()
        self.words = list(map(words.__getitem__, places))
        self.boxes = boxes.take(order, 0)
        self.inks = inks and {new: inks[old] for new, old in enumerate(places) if old in inks}

        rules = page.rules.tolist()
        self._level_rules = sorted([((t + b) / 2, left, right) for left, t, right, b in rules if b - t <= right - left])
        self._level_heights = [rule[0] for rule in self._level_rules]
        self.uprights = sorted([((left + right) / 2, t, b) for left, t, right, b in rules if b - t > right - left])
        self.lines = self._lines() if self.words else []

    def phrases(self, line: Line) -> list[Phrase]:
        if line.phrases == 1:
            return [Phrase(line.text, line.left, line.right)]
        parted = self.parted[line.start : line.end].tolist()
        boxes, words = self.boxes[line.start : line.end].tolist(), self.words[line.start : line.end]
        return [
            Phrase(" ".join(words[start:end]), boxes[start][0], boxes[end - 1][2])
            for start, end in pairwise([*compress(range(len(parted)), parted), len(parted)])
        ]

    def inks_in(self, start: int, end: int) -> tuple[Ink, ...]:
        return tuple(self.inks[word] for word in range(start, end) if word in self.inks) if self.inks else ()

    def walls(self, line: Line) -> list[float]:
        """Where upright rules run through the line."""
        middle = line.middle
        return [x for x, top, bottom in self.uprights if top < middle < bottom]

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
        starts, counts = first.nonzero()[0], np.bincount(self.line_of)
        _, tops, _, bottoms = np.add.reduceat(self.boxes, starts).T / counts
        lefts, rights = left[starts], np.maximum.reduceat(right, starts)
        self.parted: Flags = first.copy()
        self.parted[1:] |= left[1:] - right[:-1] > PHRASE_GAP * (bottom - top)[1:]

        gridded = [False] * len(starts)
        if self.uprights:
            x, upper, lower = np.array(self.uprights).T
            middles = ((tops + bottoms) / 2)[:, None]
            crossings = (middles > upper) & (middles < lower)
            passed = np.zeros((len(starts), len(x) + 1), np.intp)  # how many rules each line has met before each
            np.add.accumulate(crossings, 1, np.intp, passed[:, 1:])
            self.parted |= changes(passed[self.line_of, x.searchsorted((left + right) / 2)])
            # A frame around the page has words on one side only, and on the other at most a few specks.
            sides = (crossings & (lefts[:, None] < x)).sum(0), (crossings & (rights[:, None] > x)).sum(0)
            inner = np.minimum(*sides) > (0 if self.inks is None else np.maximum(*sides) / 8)
            gridded = ((passed[:, -1] > 4) | (crossings @ inner)).tolist()

        self.shapes = _shapes(self.words, first)
        flags = np.array((self.parted, self.shapes == DATE, self.shapes == NUMBER), np.intp)
        phrases, dates, numbers = np.add.reduceat(flags, starts, 1).tolist()
        words = self.words
        places = (values.tolist() for values in (starts, starts + counts, tops, bottoms, lefts, rights))
        return [
            Line(a, b, t, u, left, right, p, d, n, g, d * n > 0 and p > 1 and b - a < 9 * p, " ".join(words[a:b]))
            for a, b, t, u, left, right, p, d, n, g in zip(*places, phrases, dates, numbers, gridded, strict=True)
        ]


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


def _cleaned(word: str) -> str:
    return word if word.isascii() and "_" not in word and "...." not in word else plain(_BLANKS.sub(" ", word)).strip()


def _reading_order(boxes: Floats, kept: Indices | None) -> tuple[Indices, Indices]:
    """The order of the words, or of those that are kept, and the line of each."""
    left, top, _, bottom = (boxes if kept is None else boxes[kept]).T
    tenths = np.rint((top + bottom) * 5)  # of a point, down to each word's middle
    downward = tenths.argsort(kind="stable")
    level = changes(tenths[downward])
    examples = downward[level]
    numbers, line, first, reach = [], -1, -np.inf, 0.0
    for middle, own in zip(
        tenths[examples].tolist(), ((bottom - top)[examples] * 10 * _SAME_LINE).tolist(), strict=True
    ):
        if middle - first > own and middle - first > reach:  # the larger counts, for a raised "th" or footnote mark
            line, first, reach = line + 1, middle, own
        numbers.append(line)
    line_of = np.array(numbers, np.intp)[level.cumsum() - 1]
    order = downward[(line_of * 1e5 + left[downward]).argsort(kind="stable")]
    return order if kept is None else kept[order], line_of


class _ShapeOf(dict[str, int]):
    """Looking a word up here is several times quicker than calling a cached function."""

    def __missing__(self, word: str) -> int:
        if len(self) > _MOST_SHAPES:
            self.clear()
        if _USUAL_NUMBER.fullmatch(word):
            shape = NUMBER
        else:
            shape = _SHAPE_OF[found.lastgroup or ""] if (found := _SHAPES.fullmatch(word)) else TEXT
        self[word] = shape
        return shape


_shape = _ShapeOf().__getitem__


def _shapes(words: list[str], first: Flags) -> NDArray[np.int8]:
    shapes = np.frombuffer(bytearray(map(_shape, words)), np.int8)
    for index in (shapes == _DATE_PART).nonzero()[0].tolist():  # "3 May 2008", "May 3, 2008" or "3 / 5 / 08"
        before = not first[index] and words[index - 1].rstrip("stndrh") in _DAYS
        after = index + 1 < len(words) and not first[index + 1] and words[index + 1][0].isdigit()
        start, end = index - before, index + 1 + after
        if after and not before and words[index + 1].rstrip("stndrh,") in _DAYS:
            end += end < len(words) and words[end].isdigit()
        shapes[start:end] = DATE if before or after else TEXT
    return shapes
