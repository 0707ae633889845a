"""The words of several pages in reading order, and what each looks like."""

import re
import string
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.normalise.text import plain
from formnlu_core.reading.documents.content import Indices, changes
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.tables.text.memo import memoised

# Plain integers, since arrays of them are compared many times a page. The last three wait for a closer look.
TEXT, NUMBER, DATE, MARK, CURRENCY, _DATE_PART, _EIGHT_DIGITS, _UNTIDY = range(8)
APART = 1e7  # points between one page and the next, or one line and the next, when they are laid end to end
REACH = APART / 3  # of what is drawn far off its page

_SAME_LINE = 0.42  # of a word's height
# A shape does not depend on which digits a word has, so a column of a thousand counts has only a few to work out.
_OUTLINE = bytes.maketrans(f"123456789{string.ascii_uppercase}".encode(), f"000000000{string.ascii_lowercase}".encode())
_SHAPES = re.compile(
    r"(?P<mark>\(0\)|[^\w$£€/]+|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,|00?:00(?::00)?)"
    r"|(?P<currency>[-(]?(?:[a-z]{0,3}[$£€]|aud|usd|nzd|gbp|eur|cad)\)?)"
    rf"|(?P<date>0{{1,4}}([./-])00?\4[0]{{2,4}}\S*|00?\W?{MONTH}(?:\W?0{{2,4}}\S*)?|00?/0{{0,4}}/?|/0[0/]*"
    rf"|{MONTH}\W0\S+|0000-{MONTH}-00?)"
    r"|(?P<eight>0{8})"
    r"|(?P<number>[-+(]{0,2}(?:[a-z]{0,3}[$£€])?[-(]?\.?0[0,.']*(?:st|nd|rd|th|c|%)?[-)*^#]*)"
    rf"|(?P<part>{MONTH}[,.]?|/)"
)
_NAMED = {"mark": MARK, "currency": CURRENCY, "date": DATE, "eight": _EIGHT_DIGITS, "number": NUMBER}
_NEEDS_TIDYING = re.compile(rb"[_\x80-\xff]|\.{4}|[-=]{6}|/0000.|^\|?$")
_BLANKS = re.compile(r"_+|\.{4,}|…+|[-=]{6,}|^\|$")
_GLUED = re.compile(r"/\d\d?/(?:19|20)\d\d(?=[A-Z$]|\d{1,3},\d{3})")
_UNSEPARATED_DATE = re.compile(r"20[0-3]\d(?:0[1-9]|1[0-2])(?!00)[0-3]\d")
_DAYS = frozenset(f"{day:0{width}}" for day in range(1, 32) for width in (1, 2))


class Words:
    """Each array has a value for each word. Their text is one buffer, since a string for each would cost the most."""

    def __init__(self, pages: list[Page]) -> None:
        counts = np.array([len(page.words) for page in pages])
        text = "".join(["\n".join([*page.words, ""]) for page in pages]).encode(errors="replace")
        sides = np.concatenate([page.boxes for page in pages]).T
        shapes, starts, sources = _shapes(text, _shape_if_tidy), _starts(text), np.arange(counts.sum())
        # The tidied words are added at the end, and the untidy ones then left out of the order.
        if pieces := [
            (index, *piece)
            for index in (shapes == _UNTIDY).nonzero()[0].tolist()
            for piece in _tidied(text[starts[index] : starts[index + 1] - 1].decode(), *sides[:, index].tolist())
        ]:
            places, texts, boxes = zip(*pieces, strict=True)
            added = "\n".join([*texts, ""]).encode()
            shapes, sources = np.append(shapes, _shapes(added, _shape)), np.append(sources, places)
            starts, text = np.append(starts, _starts(added)[1:] + len(text)), text + added
            sides = np.hstack((sides, np.array(boxes, np.float32).T))
        page_of = np.arange(len(pages)).repeat(counts)[sources]
        order, self.line_of = _reading_order(sides, page_of, (shapes != _UNTIDY).nonzero()[0])
        self.page_of, self.shapes, self.first = page_of[order], shapes[order], changes(self.line_of)  # of a line
        self.places = sources[order] - (counts.cumsum() - counts)[self.page_of]  # among its page's own words
        self.left, self.top, self.right, self.bottom = self.sides = sides.take(order, 1)
        runs = changes(order - np.arange(len(order)))  # of words that were in order already, as most are
        spans = map(slice, starts[order[runs]].tolist(), starts[order[np.roll(runs, -1)] + 1].tolist())
        self._text = b"".join(map(text.__getitem__, spans))
        self._starts = _starts(self._text)
        self._find_dates()

    def __getitem__(self, index: int) -> str:
        return self._text[self._starts.item(index) : self._starts.item(index + 1) - 1].decode()

    def joined(self, starts: Indices) -> list[str]:
        """The text from each of these words up to the next of them. They begin with the first."""
        text = bytearray(self._text.replace(b"\n", b" "))
        np.frombuffer(text, np.uint8)[self._starts[starts] - 1] = ord("\n")
        return text.decode().split("\n")[:-1]

    def _find_dates(self) -> None:
        """Those that the words beside them make: "3 May 2008", "May 3, 2008" or "3 / 5 / 08". And "20080503"."""
        shapes, first = self.shapes, self.first.tobytes() + b"\1"
        for index in (shapes == _DATE_PART).nonzero()[0].tolist():
            before = not first[index] and self[index - 1].rstrip("stndrh") in _DAYS
            after = not first[index + 1] and self[index + 1][0].isdigit()
            start, end = index - before, index + 1 + after
            if after and not before and self[index + 1].rstrip("stndrh,") in _DAYS:
                end += end < len(shapes) and self[end].isdigit()
            shapes[start:end] = DATE if before or after else TEXT
        for index in (shapes == _EIGHT_DIGITS).nonzero()[0].tolist():
            shapes[index] = DATE if _UNSEPARATED_DATE.fullmatch(self[index]) else NUMBER


def _starts(text: bytes) -> Indices:
    """Where each word of a buffer starts, and where one more would. Each ends in a newline."""
    return np.flatnonzero(np.frombuffer(b"\n" + text, np.uint8) == ord("\n"))


def _shapes(text: bytes, shape: Callable[[bytes], int]) -> NDArray[np.int8]:
    return np.frombuffer(bytearray(map(shape, text.translate(_OUTLINE).split(b"\n"))), np.int8)[:-1]


@memoised
def _shape(outline: bytes) -> int:
    found = _SHAPES.fullmatch(outline.decode())
    return _NAMED.get(found.lastgroup or "", _DATE_PART) if found else TEXT


@memoised
def _shape_if_tidy(outline: bytes) -> int:
    return _UNTIDY if _NEEDS_TIDYING.search(outline) else _shape(outline)


def _tidied(word: str, left: float, top: float, right: float, bottom: float) -> Iterator[tuple[str, tuple[float, ...]]]:
    """In plain characters, and without the dots, dashes and bars that are there to be written on or to rule."""
    if glued := _GLUED.search(word):  # cells that touch come as one word, and a date shows where they part
        step = (right - left) / len(word)
        yield from _tidied(word[: glued.end()], left, top, left + glued.end() * step, bottom)
        word, left = word[glued.end() :], left + (glued.end() + 0.5) * step
    if word := plain(_BLANKS.sub(" ", word)).strip():
        yield word, (left, top, right, bottom)


def _reading_order(sides: Floats, page_of: Indices, kept: Indices) -> tuple[Indices, Indices]:
    """The order of the words that are kept, and the line of each."""
    left, top, _, bottom = sides
    tenths = np.rint((top + bottom) * 5).clip(-REACH, REACH) + page_of * APART  # of a point
    downward = kept[tenths[kept].argsort(kind="stable")]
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
    return downward[(line_of * APART + left[downward]).argsort(kind="stable")], line_of
