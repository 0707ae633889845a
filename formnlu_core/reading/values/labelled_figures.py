"""Finds the figures on a page that its own labels and headers mark as one of the lettered percentages.

It assumes no layout. A figure takes its letter, its period and its unit from the nearest words that give them: those
that run on into it, its row's label, its column's headers, and then the captions above it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from formnlu_core.domain.geometry import Box, Floats, enclosing
from formnlu_core.normalise.classes import parse_class
from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.values.figure_labels import (
    UNCLEAR,
    Column,
    Label,
    Period,
    columns_for,
    columns_of,
    label_of,
    lead_of,
)
from formnlu_core.reading.values.figure_lines import Piece, Unit

_GOES_ON = re.compile(r"[a-z(\[+%]|[\W\d]*[A-G]?[\W\d]*$|6C")
_STARTS_ROW = re.compile(r"\(?[a-gA-G][).] +\w")
_PROSE = 13  # words
_TALLEST_CELL = 9  # lines

Line = list[Piece]


@dataclass(frozen=True, slots=True)
class Figure:
    letter: str | None  # None for the total votes
    period: Period
    unit: Unit
    value: float | None  # None if it is blank, or cannot be read
    piece: Piece
    page: int
    doubt: str | None = None


class _Rules:
    def __init__(self, page: Page) -> None:
        self.level: Floats = page.rules[page.rules[:, 2] - page.rules[:, 0] > 4 + page.rules[:, 3] - page.rules[:, 1]]

    def band(self, box: Box) -> tuple[float, float] | None:
        """The rules above and below a box, if they are near enough to be its cell's."""
        x, level = (box.left + box.right) / 2, self.level
        ys = level[(level[:, 0] < x) & (level[:, 2] > x), 1::2].mean(axis=1)
        top, bottom = ys[ys < box.middle].max(initial=-np.inf), ys[ys > box.middle].min(initial=np.inf)
        return (float(top), float(bottom)) if bottom - top < box.height + _TALLEST_CELL * 12 else None


def _unwrap(lines: Sequence[Line], rules: _Rules) -> list[Line]:
    """Makes one piece of each label that wraps. It stays on its first line."""
    unwrapped: list[Line] = []
    open_labels: list[tuple[Piece, bool]] = []  # each with whether figures stand level with it
    for line in lines:
        first = next((place for place, piece in enumerate(line) if piece.is_figure), len(line))
        kept, has_figures = [], first < len(line)
        open_labels = [entry for entry in open_labels if line[0].box.top - entry[0].box.bottom < 2 * line[0].box.height]
        for place, piece in enumerate(line):
            above = [
                (label, figured)
                for label, figured in open_labels
                if place < first
                and not (figured and has_figures and (len(piece.text) < 2 or label_of(piece.text) or first > 1))
                and min(label.box.right, piece.box.right) > max(label.box.left, piece.box.left)
                and -0.3 < (piece.box.top - label.box.bottom) / piece.box.height < 0.65
                and rules.band(label.box) == rules.band(piece.box)
                and (label.text[-1] in "-/" or _GOES_ON.match(piece.text))
                and not (has_figures and label_of(label.text).period and label_of(piece.text).unit)
                and not (_STARTS_ROW.match(piece.text) or label.text[-1] in ":." or len(label.text) < 3)
            ]
            if above:
                label, figured = above[-1]
                open_labels.remove(above[-1])
                label.text, label.box = f"{label.text} {piece.text}", enclosing((label.box, piece.box))
                open_labels.append((label, figured or has_figures))
            else:
                kept.append(piece)
                open_labels += [(piece, has_figures)] * (place < first)
        if kept:
            unwrapped.append(kept)
    return unwrapped


def _row_labels(rows: Sequence[Line], texts: Sequence[Piece], rules: _Rules) -> list[list[Piece]]:
    """For each row of figures, the words on its left: those in its ruled row, or else those level with it."""
    labels: list[list[Piece]] = [[] for _ in rows]
    firsts = [next(piece for piece in row if piece.is_figure).box for row in rows]
    bands = [rules.band(text.box) for text in texts]
    for text, band in zip(texts, bands, strict=True):
        # A band with several labels one above another is a whole table, ruled only at its top and its foot.
        rivals = [
            other
            for other, other_band in zip(texts, bands, strict=True)
            if band and other_band == band and other is not text and abs(other.box.middle - text.box.middle) > 3
            if other.box.left < text.box.right and text.box.left < other.box.right
        ]
        inside = [first for first in firsts if band and band[0] < first.middle < band[1]]
        top, bottom = band if band and (not rivals or len(inside) == 1) else (text.box.top - 2, text.box.bottom + 2)
        for own, first in zip(labels, firsts, strict=True):
            if top < first.middle < bottom and (text.box.right < first.left + 2 or text.box.bottom > first.top > text.box.top + 2):
                own += [text] * (text.box.left < first.left)
    return labels


def _is_transaction(line: Line) -> bool:
    return any("$" in piece.text or (len(piece.text) < 20 and parse_date(piece.text)) for piece in line)


@dataclass(slots=True)
class FigureFinder:
    """A table can run on from one page to the next, so it keeps its columns and captions until it is reset."""

    default_letter: str | None = None  # on a form that reports just one percentage
    figures: list[Figure] = field(default_factory=list)
    letters_seen: set[str] = field(default_factory=set)  # even with no figures
    strays: int = 0  # percentages in a table's rows whose labels say nothing known
    _columns: list[Column] = field(default_factory=list)
    _headers: list[Piece] = field(default_factory=list)
    _caption: Label = field(default_factory=Label)

    def reset(self) -> None:
        self._columns, self._headers, self._caption = [], [], Label()

    def add(self, lines: Sequence[Line], page: Page) -> None:
        rules = _Rules(page)
        lines = _unwrap(lines, rules)
        rows = [line for line in lines if any(piece.is_figure for piece in line)]
        texts = [piece for line in lines for piece in _leading(line)]
        labels = _row_labels(rows, texts, rules)
        taken, of_rows = {id(piece) for own in labels for piece in own}, iter(labels)
        for line in lines:
            if any(piece.is_figure for piece in line):
                self._add_row(line, next(of_rows), page.number)
            elif free := [piece for piece in line if id(piece) not in taken]:
                self._add_text(free)

    def _add_text(self, line: Line) -> None:
        text = " ".join(piece.text for piece in line)
        if max(piece.text.count(" ") for piece in line) > _PROSE and text.rstrip()[-1] in ".:":
            self._headers = []
            return
        whole = label_of(text)
        if sum(bool(label_of(piece.text)) for piece in line) < 2 or (whole.letter != UNCLEAR and whole.letter and len(line) < 3 and not whole.period):
            self._set_caption(whole)
        self._headers += line

    def _set_caption(self, label: Label) -> None:
        self.letters_seen.update(label.letter or "")
        self._caption = Label(label.letter, label.period) | self._caption

    def _take_headers(self, figures: Line, labels: Line) -> None:
        """Of the text since the last row, what stands over the figures and not over their labels."""
        edge = max((label.box.right for label in labels if label.box.right < figures[0].box.left + 2), default=0)
        start = min((label.box.left for label in labels), default=0)
        headers = [header for header in self._headers if header.centre > edge and header.box.left > start + 15]
        if columns := columns_of(headers):
            self._columns = columns
            self._caption = Label(*(None if any(getattr(c.label, f) for c in columns) and f == "period" else getattr(self._caption, f) for f in ("letter", "period")))
        self._headers = []

    def _add_row(self, line: Line, labels: Line, page: int) -> None:
        figures = [piece for piece in line if piece.is_figure]
        self._take_headers(figures, labels)
        if _is_transaction(line):
            return
        text = " ".join(label.text for label in sorted(labels, key=lambda label: (round(label.box.left / 20), label.box.top)))
        row = _label_of_row(text, labels)
        self.letters_seen.update(row.letter or "")
        is_stray = text[:1].isupper() and not row and not parse_class(text)
        caption = Label(period=self._caption.period) if is_stray else self._caption
        for figure in self._label(line, row, caption, page):
            self.figures.append(figure)
        if row.letter and not self._columns_have("letter"):
            self._caption = replace(self._caption, letter=row.letter)
        self.strays += is_stray and bool(self._columns) and any(figure.unit is Unit.PCT for figure in figures)

    def _columns_have(self, facet: str) -> bool:
        return any(getattr(column.label, facet) for column in self._columns)

    def _label(self, line: Line, row: Label, caption: Label, page: int) -> Iterator[Figure]:
        figures = [piece for piece in line if piece.is_figure]
        columns, lead = iter(columns_for(figures, self._columns)), Label()
        doubt = "its label may follow it" if not line[-1].is_figure and label_of(line[-1].text).period else None
        for place, piece in enumerate(line):
            if not piece.is_figure:
                runs_on = place + 1 < len(line) and (place > 0 or not self._columns)
                lead = lead_of(piece.text) | Label(lead.letter, lead.period) if runs_on else lead
                continue
            column = next(columns)
            is_first = piece is figures[0]
            label = Label(row.letter if is_first or not lead.letter else lead.letter, lead.period) | row
            label |= column | caption | Label(self.default_letter)
            units = (None if is_first else lead.unit, row.unit, column.unit)
            if Unit.TOTAL in units and piece.unit is not Unit.PCT:
                letter, found = None, [Unit.TOTAL]
            elif not label.letter:
                continue
            else:
                unit = piece.unit or column.unit or lead.unit or row.unit
                letter, found = label.letter, [unit] if unit else [Unit.VOTES] if piece.digits else [Unit.VOTES, Unit.PCT]
            for unit in found:
                value = None if piece.is_blank else piece.value(unit)
                yield Figure(letter, label.period or Period.PRESENT, unit, value, piece, page, doubt)


def _leading(line: Line) -> Line:
    return line[: next((place for place, piece in enumerate(line) if piece.is_figure), len(line))]


def _label_of_row(text: str, labels: Line) -> Label:
    """A letter in a cell of its own need not stand first or last among the row's words."""
    tags = [label.text.strip("().[] ") for label in labels if re.fullmatch(r"\W*[A-G]\W*", label.text)]
    others = " ".join(label.text for label in labels if label.text.strip("().[] ") not in tags)
    row = label_of(f"{others} ({tags[0]})" if len(tags) == 1 else text)
    for label in labels:  # the letter can end the first of two cells
        own = label_of(label.text)
        row = Label(unit=None if own.letter else own.unit) | row | own
    return row
