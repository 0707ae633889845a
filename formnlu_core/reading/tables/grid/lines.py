"""Pages as lines of phrases, with the rules that run between them.

A page is too small to pay for an array operation, so several are laid out together.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from formnlu_core.reading.documents.content import Flags, Indices
from formnlu_core.reading.documents.page import Ink, Inks, Page
from formnlu_core.reading.tables.grid.words import APART, DATE, NUMBER, REACH, Words

PHRASE_GAP = 0.75  # of the line's height: wider than any font's space
_LONG_FIGURE = 2.5  # heights
_BATCH = 10_000  # words

Rule = tuple[float, float, float]  # where it lies across, and its two ends


class Line(Struct, gc=False):
    start: int  # of its words
    end: int
    phrase: int  # its first
    phrases: int
    top: float
    bottom: float
    left: float
    right: float
    middle: float
    height: float
    dates: int  # words
    numbers: int
    gridded: bool  # a rule between a table's columns runs through it
    is_data: bool  # it could be a trade: a date and a figure, in columns
    text: str


class Phrase(Struct, frozen=True, gc=False):
    text: str
    left: float
    right: float


class Phrases:
    """Runs of words that no rule or wide gap parts. `parted` has a value for each word, the others for each phrase."""

    def __init__(self, words: Words, parted: Flags) -> None:
        self.parted, starts = parted, parted.nonzero()[0]
        texts = words.joined(starts)
        # A long table then keeps one string for each distinct text, which makes all that follows quicker.
        self.texts: NDArray[np.object_] = np.fromiter(
            map(dict[str, str]().setdefault, texts, texts), object, len(texts)
        )
        self.left, self.right = words.left[starts], words.right[np.roll(parted, -1)]
        self.first = words.first[starts]  # whether it starts a line
        self.dates = np.bincount(
            starts.searchsorted((words.shapes == DATE).nonzero()[0], "right") - 1, minlength=len(starts)
        )


class PageLines:
    def __init__(
        self, page: Page, words: Words, phrases: Phrases, lines: list[Line], levels: list[Rule], uprights: list[Rule]
    ) -> None:
        self.page, self.number, self.words, self.phrases, self.lines = page, page.number, words, phrases, lines
        self._levels, self.uprights = levels, uprights
        self.inks: dict[int, Ink] | None = None  # by the word's place in `words`
        if page.inks is not None:
            start, end = (lines[0].start, lines[-1].end) if lines else (0, 0)
            places = enumerate(words.places[start:end].tolist(), start)
            self.inks = {new: page.inks[old] for new, old in places if old in page.inks}

    def phrases_in(self, line: Line) -> list[Phrase]:
        if line.phrases == 1:
            return [Phrase(line.text, line.left, line.right)]
        phrases, own = self.phrases, slice(line.phrase, line.phrase + line.phrases)
        return list(map(Phrase, phrases.texts[own].tolist(), phrases.left[own].tolist(), phrases.right[own].tolist()))

    def inks_in(self, start: int, end: int) -> Inks:
        return tuple(self.inks[word] for word in range(start, end) if word in self.inks) if self.inks else ()

    def walls(self, line: Line) -> list[float]:
        """Where upright rules run through the line."""
        middle = line.middle
        return [x for x, top, bottom in self.uprights if top < middle < bottom]

    def floors(self, x: float) -> list[float]:
        """The heights at which level rules cross this x."""
        return [height for height, left, right in self._levels if left < x < right]

    def ruled_between(self, upper: Line, lower: Line, left: float, right: float) -> bool:
        """Whether a rule between the lines covers nearly all of this stretch."""
        rules = self._levels
        between = rules[bisect_left(rules, (upper.middle,)) : bisect_right(rules, (lower.middle, np.inf))]
        return sum(max(0, min(end, right) - max(start, left)) for _, start, end in between) > 0.85 * (right - left)


def lay_out(pages: Iterable[Page]) -> Iterator[PageLines]:
    batch, count = [], 0
    for page in pages:
        batch.append(page)
        if (count := count + len(page.words)) > _BATCH:
            yield from _laid_out(batch)
            batch, count = [], 0
    yield from _laid_out(batch) if batch else ()


def _laid_out(pages: list[Page]) -> Iterator[PageLines]:
    words = Words(pages)
    left, top, right, bottom = np.concatenate([page.rules for page in pages], dtype=np.float64).clip(-REACH, REACH).T
    upright = bottom - top > right - left
    rules = np.where(upright, ((left + right) / 2, top, bottom), ((top + bottom) / 2, left, right))
    groups = 2 * np.arange(len(pages)).repeat([len(page.rules) for page in pages]) + upright
    order = np.lexsort((*rules[::-1], groups))
    listed: list[Rule] = list(zip(*rules[:, order].tolist(), strict=True))
    grouped = [listed[a:b] for a, b in pairwise(groups[order].searchsorted(range(2 * len(pages) + 1)).tolist())]

    scanned, page_of = np.array([page.inks is not None for page in pages]), groups[upright] // 2
    lines, phrases = _lines(words, rules[:, upright], page_of, scanned[page_of])
    edges = words.page_of[words.first].searchsorted(range(len(pages) + 1)).tolist()
    for index, (page, (first, last)) in enumerate(zip(pages, pairwise(edges), strict=True)):
        yield PageLines(page, words, phrases, lines[first:last], grouped[2 * index], grouped[2 * index + 1])


def _lines(words: Words, uprights: NDArray[np.float64], page_of: Indices, scanned: Flags) -> tuple[list[Line], Phrases]:
    """`page_of` and `scanned` are of the upright rules."""
    starts, counts = words.first.nonzero()[0], np.bincount(words.line_of)
    tops, bottoms = np.add.reduceat(words.top, starts) / counts, np.add.reduceat(words.bottom, starts) / counts
    lefts, rights, middles = words.left[starts], np.maximum.reduceat(words.right, starts), (tops + bottoms) / 2

    # Each crossing of a rule and a line.
    downward, (upper, lower) = words.page_of[starts] * APART + middles, uprights[1:] + page_of * APART
    firsts = downward.searchsorted(upper, "right")
    crossed = np.maximum(downward.searchsorted(lower) - firsts, 0)
    rule = np.arange(len(crossed)).repeat(crossed)
    line, x = np.arange(len(rule)) + (firsts + crossed - crossed.cumsum())[rule], uprights[0][rule]
    # A frame around the page has words on one side only, and on the other at most a few specks.
    sides = np.bincount(rule, lefts[line] < x, len(crossed)), np.bincount(rule, rights[line] > x, len(crossed))
    inner = np.minimum(*sides) > scanned * np.maximum(*sides) / 8
    gridded = np.bincount(line, 1 + 4 * inner[rule], len(starts)) > 4  # by one inner rule, or by five of any kind

    parted = words.first.copy()
    parted[1:] |= words.left[1:] - words.right[:-1] > PHRASE_GAP * (words.bottom - words.top)[1:]
    # Two long figures are two cells, however near. The groups of an ACN are short.
    is_long = words.right - words.left > _LONG_FIGURE * (words.bottom - words.top)
    is_number = is_long & (words.shapes == NUMBER)
    parted[1:] |= is_number[1:] & (is_number | (is_long & (words.shapes == DATE)))[:-1]
    beyond = (words.line_of * APART + (words.left + words.right) / 2).searchsorted(line * APART + x, "right")
    parted[beyond[beyond < len(parted)]] = True
    phrases, dates, numbers = (
        np.bincount(words.line_of[flags], minlength=len(starts))
        for flags in (parted, words.shapes == DATE, words.shapes == NUMBER)
    )
    is_data = (dates * numbers > 0) & (phrases > 1) & (counts < 9 * phrases)
    places = starts, starts + counts, phrases.cumsum() - phrases, phrases, tops, bottoms, lefts, rights, middles
    fields = (values.tolist() for values in (*places, bottoms - tops, dates, numbers, gridded, is_data))
    return list(map(Line, *fields, words.joined(starts))), Phrases(words, parted)
