"""Cuts a page into lines of words and figures, for the reader of labelled figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby, pairwise
from string import ascii_letters

import numpy as np

from formnlu_core.domain.geometry import Box, enclosing
from formnlu_core.normalise.numbers import parse_percentage, parse_votes
from formnlu_core.normalise.text import plain
from formnlu_core.reading.documents.page import Ink, Page
from formnlu_core.reading.kie.topics import respelt

SURE = 0.95  # of a scan's figure, where no sum bears out its every digit
_GAP = 0.8  # line heights, that part two phrases
_FIGURE = re.compile(r"[(\[/]?(?P<sign>[-+]?)(?P<digits>\d(?:[\d,. ]*\d)?) ?(?P<unit>%|pp|ppts?)?[*#)\],;./]*")
_SURELY_FIGURE = re.compile(r"\d[,.]\d|%|\d{5}|^\W*0\W*$")
_SPACED = re.compile(r"[-+(]?\d{1,3}(?: \d{3})+\)?")
_COUNT, _PCT = r"([-+]?\d{1,3}(?:,\d{3})+|0(?=[/(]))", r"([-+(]?\d\d?\.\d+%\)?)"
_RUN_TOGETHER = re.compile(f"{_COUNT}/?{_PCT}|{_PCT}/?{_COUNT}|([A-Za-z%]*:|[a-z]{{2,4}}|\\S*\\)is)(?:{_COUNT}|{_PCT})")
# On a scan, a letter's bracket and the "is" after it come out as one word, with strokes and digits for them.
_LETTER_IS = re.compile(r"([(\[][A-G]|F)(?:[)\]]+|[l1IJ](?=is))(?:[i1l][s5]|5$)")
_NIL = re.compile(r"\(?(?:ni[il1]?l|zero|none)[).,;]*", re.I)
_BLANK = re.compile(r"-+|n/?a|not applicable|unknown", re.I)
_GARBLED = re.compile(r"(?=(?:\D{0,2}\d){3})(?=.*[,.%]).{4,16}|\(?[Oo]|[Oo0][.,][Oo0]+%?")
_THRESHOLD = re.compile(r"(?:than|least|below|above|under|over) [15]%|\b[15]% (?:or |threshold)")
_NO_FIGURE = re.compile(r"\$|\d[/.-]\w+[/.-]\d\d|^\d{3}[A-Z(]")  # money, a date, or a section of the Act


class Unit(StrEnum):
    VOTES = "votes"
    PCT = "pct"
    TOTAL = "total"  # all the votes in the company


@dataclass(slots=True, eq=False)
class Piece:
    """A run of words, or one figure."""

    text: str
    box: Box
    confidence: float = 1.0
    is_figure: bool = False
    is_blank: bool = False  # a figure's place, marked as empty
    span: tuple[float, float] = (0, 0)  # the sides of its ruled cell, or else of its phrase
    is_ruled: bool = False

    @property
    def centre(self) -> float:
        return (self.box.left + self.box.right) / 2

    @property
    def digits(self) -> str:
        found = _FIGURE.fullmatch(self.text)
        return found["digits"] if found else ""

    @property
    def unit(self) -> Unit | None:
        """As far as its own spelling tells."""
        if "%" in self.text or re.fullmatch(r"\d{1,3}\.\d+|\d\d?,\d\d", self.digits):
            return Unit.PCT
        return Unit.VOTES if len(self.digits) > 3 else None

    @property
    def sign(self) -> int:
        """0 where it has none."""
        return -1 if "-" in self.text[:2] else int("+" in self.text[:2])

    def value(self, unit: Unit) -> float | None:
        """Without its sign."""
        if _NIL.fullmatch(self.text) or not self.text.strip("(Oo0.,%"):
            return 0.0
        digits = self.digits or (self.text.strip(ascii_letters + "(%)") if not self.confidence else "")  # for a guess
        return (parse_percentage if unit is Unit.PCT else parse_votes)(digits)


Line = list[Piece]


def precision_of(percentage: str) -> float:
    """One unit of its last digit. A nil is exact."""
    found = re.search(r"(\d+)(?:[.,](\d+))?", percentage)
    return float(10.0 ** -len(found[2] or "")) if found and found[0].strip("0.,") else 0.01


def _joined(words: list[Piece]) -> Piece:
    box, confidence = enclosing(word.box for word in words), min(word.confidence for word in words)
    return Piece(" ".join(word.text for word in words), box, confidence)


def _mended(words: list[Piece]) -> list[Piece]:
    """Joins the parts of one figure: its sign, its groups of digits and its percent sign."""
    if _SPACED.fullmatch((whole := _joined(words)).text) or _BLANK.fullmatch(whole.text):
        return [whole]
    mended = words[:1]
    for word in words[1:]:
        before = mended[-1].text
        is_unit = before[-1].isdigit() and re.match(r"%|pp|[,.]\d", word.text)
        is_group = re.search(r"\d,$", before) and re.fullmatch(r"\d{3}(?:,\d{3})*,?", word.text)
        if is_unit or is_group or (len(mended) == 1 and before in "+-" and word.text[0].isdigit()):
            mended[-1] = _joined([mended[-1], word])
            mended[-1].text = before + word.text
        else:
            mended.append(word)
    return mended


def _pieces(phrases: list[list[Piece]], spans: list[tuple[float, float]], scanned: bool) -> list[Piece]:
    """A small bare number may be a footnote's or an item's, so it is a figure only if it stands alone after one."""
    pieces: list[Piece] = []
    for words, span in zip(map(_mended, phrases), spans, strict=True):
        is_ruled = span != (words[0].box.left, words[-1].box.right)
        for place, word in enumerate(words):
            text, alone = word.text, len(words) == 1
            follows = bool(pieces) and pieces[-1].is_figure
            word.is_blank = bool(_BLANK.fullmatch(text)) and (alone or text.strip("-") != "")
            after = "".join(one.text for one in words[place + 1 : place + 2])
            is_counted = (text[0] == "(" or not place) and after.rstrip(").,") == "votes"
            if _FIGURE.fullmatch(text) and not _NO_FIGURE.search(text):
                is_cell = alone and (follows or len(word.digits) > 2)
                word.is_figure = bool(_SURELY_FIGURE.search(text)) or is_counted or is_cell
            elif scanned and _GARBLED.fullmatch(text) and not _NO_FIGURE.search(text):
                word.is_figure, word.confidence = alone or is_counted or len(text) > 1, 0.0
            if text[:2] in ("1%", "5%") and _THRESHOLD.search(_joined(words[max(place - 1, 0) : place + 2]).text + " "):
                word.is_figure = False  # the law's, in the template's guidance
            word.is_figure |= word.is_blank or bool(_NIL.fullmatch(text))
        for is_figure, run in groupby(words, lambda word: word.is_figure):
            pieces += [
                replace(piece, span=span, is_ruled=is_ruled) for piece in (run if is_figure else [_joined(list(run))])
            ]
    is_bullet = len(pieces) > 1 and pieces[0].text == "-" and not pieces[1].is_figure
    return pieces[is_bullet:]


def _without_slips(text: str) -> str:
    return "is" if text in ("i5", "1s") else _LETTER_IS.sub(r"\1) is", respelt(text))


def _word(text: str, box: Box, ink: Ink | None, scanned: bool) -> Piece:
    """A figure that OCR is unsure of is read again, closely."""
    if not ink or not (_SURELY_FIGURE.search(text) or _GARBLED.fullmatch(text)):
        return Piece(_without_slips(plain(text)) if scanned else plain(text), box)
    if not ink.spellings() or ink.spellings()[0][1] < SURE:
        ink.read_again()
    spelling, probability = next(iter(ink.spellings()), (text, 0.0))
    return Piece(spelling, box, probability)


def _parted(word: Piece) -> Iterator[Piece]:
    """A figure can run on from another, or from its prompt."""
    found = _RUN_TOGETHER.fullmatch(word.text) if "%" in word.text or ":" in word.text else None
    if not found:
        yield word
        return
    step, left = word.box.width / len(word.text), word.box.left
    for start, end in (found.span(group) for group in range(1, _RUN_TOGETHER.groups + 1) if found[group]):
        box = word.box._replace(left=left + start * step, right=left + end * step)
        yield Piece(word.text[start:end], box, word.confidence)


def _words_in_lines(page: Page) -> list[Line]:
    inks = page.inks or {}
    words = [
        _word(text, Box(*box), inks.get(n), page.needs_ocr)
        for n, (text, box) in enumerate(zip(page.words, page.boxes.tolist(), strict=True))
    ]
    lines: list[list[Piece]] = []
    for word in sorted(
        (part for word in words if word.text.strip() for part in _parted(word)), key=lambda word: word.box.middle
    ):
        if lines and word.box.middle - lines[-1][0].box.middle < 0.45 * max(word.box.height, lines[-1][0].box.height):
            lines[-1].append(word)
        else:
            lines.append([word])
    for line in lines:
        line.sort(key=lambda word: word.box.left)
    for line, below in pairwise(lines if page.needs_ocr else ()):  # OCR hardly tells a full stop from a comma
        if line[-1].text.endswith(",") and below[0].text[0].isupper():
            line[-1].text = line[-1].text[:-1] + "."
    return lines


def figure_lines(page: Page) -> list[Line]:
    """From the top down, and each from the left."""
    upright = page.rules[page.rules[:, 3] - page.rules[:, 1] > 4 + page.rules[:, 2] - page.rules[:, 0]]
    cut = []
    for line in _words_in_lines(page):
        middle = line[0].box.middle
        walls = np.sort(upright[(upright[:, 1] < middle) & (upright[:, 3] > middle), ::2].mean(axis=1))
        cells = np.searchsorted(walls, [word.centre for word in line]).tolist()
        phrases = [[line[0]]]
        for (before, word), (cell, next_cell) in zip(pairwise(line), pairwise(cells), strict=True):
            if cell != next_cell or word.box.left - before.box.right > _GAP * max(word.box.height, before.box.height):
                phrases.append([])
            phrases[-1].append(word)
        homes = np.searchsorted(walls, [phrase[0].centre for phrase in phrases]).tolist()
        spans = [
            (float(walls[home - 1]), float(walls[home]))
            if 0 < home < len(walls) and homes.count(home) == 1 and len(walls) > 2
            else (phrase[0].box.left, phrase[-1].box.right)
            for phrase, home in zip(phrases, homes, strict=True)
        ]
        cut.append(_pieces(phrases, spans, page.needs_ocr))
    return cut
