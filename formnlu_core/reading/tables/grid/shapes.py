"""What each word looks like, which is all that finding the grid needs to know of it."""

import re
import string

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.reading.documents.content import Flags

# Plain integers, since arrays of them are compared many times a page. The last two wait for a closer look.
TEXT, NUMBER, DATE, MARK, CURRENCY, _DATE_PART, _EIGHT_DIGITS = range(7)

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
_SHAPE_OF = dict(mark=MARK, currency=CURRENCY, date=DATE, eight=_EIGHT_DIGITS, number=NUMBER, part=_DATE_PART)  # noqa: C408
_UNSEPARATED_DATE = re.compile(r"20[0-3]\d(?:0[1-9]|1[0-2])(?!00)[0-3]\d")
_DAYS = frozenset(f"{day:0{width}}" for day in range(1, 32) for width in (1, 2))
_MOST_OUTLINES = 30_000


class _ShapeOf(dict[bytes, int]):
    """Looking a word up here is several times quicker than calling a cached function."""

    def __missing__(self, outline: bytes) -> int:
        if len(self) > _MOST_OUTLINES:
            self.clear()
        found = _SHAPES.fullmatch(outline.decode())
        shape = self[outline] = _SHAPE_OF[found.lastgroup or ""] if found else TEXT
        return shape


_shape_of = _ShapeOf().__getitem__


def shapes_of(words: list[str], listed: bytes, first: Flags) -> NDArray[np.int8]:
    """`listed` has the same words, one to a line. `first` is whether each starts a line of the page."""
    shapes = bytearray(map(_shape_of, listed.translate(_OUTLINE).split(b"\n")))
    array, starts = np.frombuffer(shapes, np.int8), first.tobytes()
    for index in (array >= _DATE_PART).nonzero()[0].tolist():
        if words[index].isdigit():
            shapes[index] = DATE if shapes[index] == DATE or _UNSEPARATED_DATE.fullmatch(words[index]) else NUMBER
            continue
        # "3 May 2008", "May 3, 2008" or "3 / 5 / 08"
        before = not starts[index] and words[index - 1].rstrip("stndrh") in _DAYS
        after = not starts[index + 1] and words[index + 1][0].isdigit()
        start, end = index - before, index + 1 + after
        if after and not before and words[index + 1].rstrip("stndrh,") in _DAYS:
            end += end < len(words) and words[end].isdigit()
        shapes[start:end] = [DATE if before or after else TEXT] * (end - start)
    return array
