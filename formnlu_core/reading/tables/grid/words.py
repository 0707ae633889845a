"""The words of several pages in reading order, and what each looks like."""

import re
import string
from itertools import chain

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
_NEEDS_TIDYING = re.compile(rb"[_\x80-\xff]|\.{4}|/0000.|^$")
_BLANKS = re.compile(r"_+|\.{4,}|…+")
_GLUED = re.compile(r"/\d\d?/(?:19|20)\d\d(?=[A-Z$]|\d{1,3},\d{3})")
_UNSEPARATED_DATE = re.compile(r"20[0-3]\d(?:0[1-9]|1[0-2])(?!00)[0-3]\d")
_DAYS = frozenset(f"{day:0{width}}" for day in range(1, 32) for width in (1, 2))


class Words:
    """Each array has a value for each word."""

    def __init__(self, pages: list[Page]) -> None:
        texts = list(chain.from_iterable(page.words for page in pages))
        texts, sides, shapes, sources = _tidied(texts, np.concatenate([page.boxes for page in pages]).T)
        counts = np.array([len(page.words) for page in pages])
        page_of = np.arange(len(pages)).repeat(counts)[sources]
        order, self.line_of = _reading_order(sides, page_of)
        self.page_of = page_of[order]
        self.places = sources[order] - (counts.cumsum() - counts)[self.page_of]  # among its page's own words
        self.left, self.top, self.right, self.bottom = self.sides = sides.take(order, 1)
        self.texts: NDArray[np.object_] = np.fromiter(texts, object, len(texts))[order]
        self.first = changes(self.line_of)  # whether it starts a line
        self.shapes = shapes[order]
        self._find_dates()

    def joined(self, *runs: Indices) -> list[list[str]]:
        """For each of these ways to part the words, given by the first of each run, the runs' texts."""
        codes = np.frombuffer(bytearray("\n".join(self.texts.tolist()), errors="replace", encoding="utf-8"), np.uint8)
        spaces, texts = (codes == ord("\n")).nonzero()[0], []
        for starts in runs:
            codes[spaces] = ord(" ")
            codes[spaces[starts[1:] - 1]] = ord("\n")
            texts.append(codes.tobytes().decode().split("\n"))
        return texts

    def _find_dates(self) -> None:
        """Those that the words beside them make: "3 May 2008", "May 3, 2008" or "3 / 5 / 08". And "20080503"."""
        words, shapes, first = self.texts, self.shapes, self.first.tobytes() + b"\1"
        for index in (shapes >= _DATE_PART).nonzero()[0].tolist():
            if words[index].isdigit():
                shapes[index] = DATE if shapes[index] == DATE or _UNSEPARATED_DATE.fullmatch(words[index]) else NUMBER
                continue
            before = not first[index] and words[index - 1].rstrip("stndrh") in _DAYS
            after = not first[index + 1] and words[index + 1][0].isdigit()
            start, end = index - before, index + 1 + after
            if after and not before and words[index + 1].rstrip("stndrh,") in _DAYS:
                end += end < len(words) and words[end].isdigit()
            shapes[start:end] = DATE if before or after else TEXT


def _outline(text: str) -> bytes:
    return text.encode(errors="replace").translate(_OUTLINE)


@memoised
def _shape(outline: bytes) -> int:
    found = _SHAPES.fullmatch(outline.decode())
    return _NAMED.get(found.lastgroup or "", _DATE_PART) if found else TEXT


@memoised
def _shape_if_tidy(outline: bytes) -> int:
    return _UNTIDY if _NEEDS_TIDYING.search(outline) else _shape(outline)


def _tidied(texts: list[str], sides: Floats) -> tuple[list[str], Floats, NDArray[np.int8], Indices]:
    """The words in plain characters, less dots and underscores to write on, with their sides, shapes and old places."""
    shapes = bytearray(map(_shape_if_tidy, _outline("\n".join(texts)).split(b"\n") if texts else ()))
    sources, rests, index = [], [], -1
    while (index := shapes.find(_UNTIDY, index + 1)) >= 0:
        word = texts[index]
        if index < sides.shape[1] and (glued := _GLUED.search(word)):
            # Cells that touch come as one word. Where one is a date, it shows where they part.
            left, top, right, bottom = sides[:, index].tolist()
            step = (right - left) / len(word)
            sides[2, index] = end = left + glued.end() * step
            rests.append((end + step / 2, top, right, bottom))
            sources.append(index)
            shapes.append(_UNTIDY)
            texts.append(word[glued.end() :])
            word = word[: glued.end()]
        texts[index] = word = plain(_BLANKS.sub(" ", word)).strip()
        shapes[index] = _shape(_outline(word)) if word else _UNTIDY
    places = np.append(np.arange(sides.shape[1]), np.array(sources, np.intp))
    sides = np.hstack((sides, np.array(rests, np.float32).T)) if rests else sides
    array = np.frombuffer(shapes, np.int8)
    if _UNTIDY not in shapes:
        return texts, sides, array, places
    kept = (array != _UNTIDY).nonzero()[0]
    return list(filter(None, texts)), sides.take(kept, 1), array[kept], places[kept]


def _reading_order(sides: Floats, page_of: Indices) -> tuple[Indices, Indices]:
    """The order of the words, and the line of each."""
    left, top, _, bottom = sides
    tenths = np.rint((top + bottom) * 5) + page_of * APART  # of a point, down to each word's middle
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
    return downward[(line_of * APART + left[downward]).argsort(kind="stable")], line_of
