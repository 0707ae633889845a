"""Pages as lines of phrases, with the rules that run between them.

A page is too small to pay for an array operation, so several are laid out together.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress, pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.normalise.text import plain
from formnlu_core.reading.documents.content import Flags, Indices, changes
from formnlu_core.reading.documents.page import Ink, Inks, Page
from formnlu_core.reading.tables.grid.shapes import DATE, NUMBER, shapes_of

PHRASE_GAP = 0.75  # of the line's height: wider than any font's space
_SAME_LINE = 0.42
_BATCH = 10_000  # words
_APART = 1e7  # points between one page and the next, or one line and the next, when they are laid end to end

_GLUED = re.compile(r"/\d\d?/(?:19|20)\d\d(?=[A-Z$]|\d{1,3},\d{3})")
_BLANKS = re.compile(r"_+|\.{4,}|…+|\n")

Rule = tuple[float, float, float]  # where it lies across, and its two ends


class Line(Struct, gc=False):
    start: int  # of its words
    end: int
    top: float
    bottom: float
    left: float
    right: float
    middle: float
    height: float
    phrases: int
    dates: int  # words
    numbers: int
    gridded: bool  # a rule between a table's columns runs through it
    is_data: bool  # it could be a trade: a date and a figure, in columns
    text: str


class Phrase(Struct, frozen=True, gc=False):
    text: str
    left: float
    right: float


class Words:
    """Those of several pages, in reading order. Each array has a value for each word."""

    def __init__(self, pages: list[Page]) -> None:
        page_of = np.arange(len(pages)).repeat([len(page.words) for page in pages])
        boxes = np.concatenate([page.boxes for page in pages]).T
        self.places, self.line_of = _reading_order(boxes, page_of)  # `places` are in the pages' own order
        self.page_of, self.sides = page_of, boxes.take(self.places, 1)
        self.left, self.top, self.right, self.bottom = self.sides
        self.first = np.append(changes(self.line_of), True)  # whether it starts a line, as one more word would
        self.parted: Flags = self.first[:-1].copy()  # or a phrase
        self.parted[1:] |= self.left[1:] - self.right[:-1] > PHRASE_GAP * (self.bottom - self.top)[1:]
        texts = np.fromiter(chain.from_iterable(page.words for page in pages), object, len(page_of))
        self.texts: list[str] = texts[self.places].tolist()
        listed = "\n".join(self.texts).encode(errors="replace")
        self.shapes = shapes_of(self.texts, listed, self.first) if listed else np.empty(0, np.int8)
        self._codes = np.frombuffer(bytearray(b"\n" + listed + b"\n"), np.uint8)
        self._spaces = (self._codes == ord("\n")).nonzero()[0]  # before each word, and after the last
        self._codes[self._spaces] = ord(" ")

    def joined(self, edges: Indices) -> list[str]:
        """The text from each of these words up to the next of them."""
        spaces = self._spaces[edges]
        codes = self._codes[spaces[0] + 1 : spaces[-1]].copy()
        codes[spaces[1:-1] - (spaces[0] + 1)] = ord("\n")
        return codes.tobytes().decode().split("\n")


class PageLines:
    def __init__(
        self, page: Page, words: Words, lines: list[Line], level_rules: list[Rule], uprights: list[Rule]
    ) -> None:
        self.page, self.number, self.words, self.lines = page, page.number, words, lines
        self._level_rules, self.uprights = level_rules, uprights
        self.inks: dict[int, Ink] | None = None  # by the word's place in `words`
        if page.inks is not None:
            start, end = (lines[0].start, lines[-1].end) if lines else (0, 0)
            places = enumerate((words.places[start:end] - start).tolist(), start)
            self.inks = {new: page.inks[old] for new, old in places if old in page.inks}

    def phrases(self, line: Line) -> list[Phrase]:
        if line.phrases == 1:
            return [Phrase(line.text, line.left, line.right)]
        words = self.words
        starts = compress(range(line.start, line.end), words.parted[line.start : line.end].tobytes())
        return [
            Phrase(" ".join(words.texts[start:end]), words.left.item(start), words.right.item(end - 1))
            for start, end in pairwise([*starts, line.end])
        ]

    def inks_in(self, start: int, end: int) -> Inks:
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
        rules = self._level_rules
        between = rules[bisect_left(rules, (upper.middle,)) : bisect_right(rules, (lower.middle, np.inf))]
        return sum(max(0, min(end, right) - max(start, left)) for _, start, end in between) > 0.85 * (right - left)


def lay_out(pages: Iterable[Page]) -> Iterator[PageLines]:
    batch, count = [], 0
    for page in pages:
        batch.append(_tidied(page))
        if (count := count + len(page.words)) > _BATCH:
            yield from _laid_out(batch)
            batch, count = [], 0
    yield from _laid_out(batch) if batch else ()


def _laid_out(pages: list[Page]) -> Iterator[PageLines]:
    words = Words(pages)
    left, top, right, bottom = np.concatenate([page.rules for page in pages], dtype=np.float64).T
    upright = bottom - top > right - left
    rules = np.where(upright, ((left + right) / 2, top, bottom), ((top + bottom) / 2, left, right))
    groups = 2 * np.arange(len(pages)).repeat([len(page.rules) for page in pages]) + upright
    order = np.lexsort((*rules[::-1], groups))
    listed: list[Rule] = list(zip(*rules[:, order].tolist(), strict=True))
    sorted_rules = [listed[a:b] for a, b in pairwise(groups[order].searchsorted(range(2 * len(pages) + 1)).tolist())]

    scanned = np.array([page.inks is not None for page in pages])
    page_of = groups[upright] // 2
    lines = _lines(words, rules[:, upright], page_of, scanned[page_of]) if words.texts else []
    edges = words.page_of[words.first[:-1]].searchsorted(range(len(pages) + 1)).tolist()
    for index, page in enumerate(pages):
        yield PageLines(page, words, lines[edges[index] : edges[index + 1]], *sorted_rules[2 * index : 2 * index + 2])


def _lines(words: Words, uprights: NDArray[np.float64], page_of: Indices, scanned: Flags) -> list[Line]:
    """`page_of` and `scanned` are of the upright rules, which also part the words into phrases."""
    edges = words.first.nonzero()[0]
    starts, counts = edges[:-1], edges[1:] - edges[:-1]
    tops, bottoms = np.add.reduceat(words.top, starts) / counts, np.add.reduceat(words.bottom, starts) / counts
    lefts, rights, middles = words.left[starts], np.maximum.reduceat(words.right, starts), (tops + bottoms) / 2

    # Each crossing of a rule and a line.
    downward, (upper, lower) = words.page_of[starts] * _APART + middles, uprights[1:] + page_of * _APART
    firsts = downward.searchsorted(upper, "right")
    crossed = np.maximum(downward.searchsorted(lower) - firsts, 0)
    rule = np.arange(len(crossed)).repeat(crossed)
    line, x = np.arange(len(rule)) + (firsts + crossed - crossed.cumsum())[rule], uprights[0][rule]
    beyond = (words.line_of * _APART + (words.left + words.right) / 2).searchsorted(line * _APART + x, "right")
    words.parted[beyond[beyond < edges[-1]]] = True
    # A frame around the page has words on one side only, and on the other at most a few specks.
    sides = np.bincount(rule, lefts[line] < x, len(crossed)), np.bincount(rule, rights[line] > x, len(crossed))
    inner = np.minimum(*sides) > scanned * np.maximum(*sides) / 8
    gridded = np.bincount(line, 1 + 4 * inner[rule], len(starts)) > 4

    phrases, dates, numbers = (
        np.bincount(words.line_of[flags], minlength=len(starts))
        for flags in (words.parted, words.shapes == DATE, words.shapes == NUMBER)
    )
    is_data = (dates * numbers > 0) & (phrases > 1) & (counts < 9 * phrases)
    fields = (starts, edges[1:], tops, bottoms, lefts, rights, middles, bottoms - tops, phrases, dates, numbers)
    return list(map(Line, *(values.tolist() for values in (*fields, gridded, is_data)), words.joined(edges)))


def _tidied(page: Page) -> Page:
    """With its words in plain characters, and without the dots and underscores that are there to be written on."""
    text = " ".join(page.words)
    if "/" in text and _GLUED.search(text):
        page = _unglued(page)
    if text.isascii() and "_" not in text and "...." not in text and "\n" not in text and all(page.words):
        return page
    words = [word if word.isalpha() and word.isascii() else _cleaned(word) for word in page.words]
    kept = list(compress(range(len(words)), words))
    return _rewritten(page, list(filter(None, words)), page.boxes[kept] if len(kept) < len(words) else page.boxes, kept)


def _cleaned(word: str) -> str:
    return plain(_BLANKS.sub(" ", word)).strip()


def _unglued(page: Page) -> Page:
    """Cells that touch come as one word. Where one is a date, it shows where they part."""
    words, boxes, sources = [], [], []
    for index, (word, (left, top, right, bottom)) in enumerate(zip(page.words, page.boxes.tolist(), strict=True)):
        glued, step = _GLUED.search(word), (right - left) / max(len(word), 1)
        for start, end in pairwise([0, glued.end(), len(word)] if glued else [0, len(word)]):
            words.append(word[start:end])
            boxes.append((left + start * step + (start > 0) * step / 2, top, left + end * step, bottom))
            sources.append(index)
    return _rewritten(page, words, np.array(boxes, np.float32), sources)


def _rewritten(page: Page, words: list[str], boxes: Floats, sources: list[int]) -> Page:
    inks = page.inks and {new: page.inks[old] for new, old in enumerate(sources) if old in page.inks}
    return replace(page, words=words, boxes=boxes, inks=inks)


def _reading_order(sides: Floats, page_of: Indices) -> tuple[Indices, Indices]:
    """The order of the words, and the line of each."""
    left, top, _, bottom = sides
    tenths = np.rint((top + bottom) * 5) + page_of * _APART  # of a point, down to each word's middle
    downward = tenths.argsort(kind="stable")
    level = changes(tenths[downward])
    examples = downward[level]
    starts, first, reach = [], -np.inf, 0.0
    heights = (bottom[examples] - top[examples]) * 10 * _SAME_LINE
    for middle, own in zip(tenths[examples].tolist(), heights.tolist(), strict=True):
        starts.append(new := middle - first > own and middle - first > reach)  # the larger counts, for a raised "th"
        if new:
            first, reach = middle, own
    level[level] = starts
    line_of = level.cumsum() - 1
    return downward[(line_of * _APART + left[downward]).argsort(kind="stable")], line_of
