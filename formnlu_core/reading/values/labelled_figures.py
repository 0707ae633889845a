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


def _wraps(label: Piece, piece: Piece, rules: _Rules) -> bool:
    """Whether the piece is the label's next line."""
    return (
        min(label.box.right, piece.box.right) > max(label.box.left, piece.box.left)
        and -0.3 < (piece.box.top - label.box.bottom) / piece.box.height < 0.65
        and bool(label.text[-1] in "-/" or _GOES_ON.match(piece.text) or label.text.count("(") > label.text.count(")"))
        and not (_STARTS_ROW.match(piece.text) or label.text[-1] in ":." or len(label.text) < 3)
        and rules.band(label.box) == rules.band(piece.box)
    )


def _unwrap(lines: Sequence[Line], rules: _Rules) -> list[Line]:
    """Makes one piece of each label that wraps. It stays on its first line."""
    unwrapped: list[Line] = []
    labels: list[tuple[Piece, bool]] = []  # that may go on, each with whether it has figures level with it
    for line in lines:
        leading, kept = _leading(line), []
        is_row = len(leading) < len(line)
        labels = [entry for entry in labels if line[0].box.top - entry[0].box.bottom < 2 * line[0].box.height]
        for piece in leading:
            entry = next((entry for entry in reversed(labels) if _wraps(entry[0], piece, rules)), None)
            if entry and is_row:  # a caption stays apart from the row below it, and so does another row's label
                is_caption = label_of(entry[0].text).period and not label_of(entry[0].text).letter
                is_own = len(piece.text) < 2 or label_of(piece.text) or len(leading) > 1
                entry = None if is_caption or (entry[1] and is_own) else entry
            if entry:
                label = entry[0]
                label.text, label.box = f"{label.text} {piece.text}", enclosing((label.box, piece.box))
                label.span = min(label.span[0], piece.span[0]), max(label.span[1], piece.span[1])
                labels[labels.index(entry)] = label, entry[1] or is_row
            else:
                kept.append(piece)
                labels.append((piece, is_row))
        if rest := kept + line[len(leading) :]:
            unwrapped.append(rest)
    return unwrapped


def _row_labels(lines: Sequence[Line], rules: _Rules) -> list[Line]:
    """For each row of figures, the words on its left: those in its ruled row, or else those level with it."""
    firsts = [line[len(_leading(line))].box for line in lines if len(_leading(line)) < len(line)]
    labels: list[Line] = [[] for _ in firsts]
    texts = [(text, line, rules.band(text.box)) for line in lines for text in _leading(line)]
    for text, line, band in texts:
        inside = [first for first in firsts if band and band[0] < first.middle < band[1]]
        # A band that holds column headers, or the labels of several rows, is more than one row.
        has_headers = any(
            label_of(other.text) and other.box.left > first.left
            for other in line
            for first in inside[:1]
            if not other.is_figure
        )
        has_rivals = len(inside) > 1 and any(
            other is not text
            and its_band == band
            and other.box.left < text.box.right
            and text.box.left < other.box.right
            for other, _, its_band in texts
        )
        top, bottom = band if band and not has_headers and not has_rivals else (text.box.top - 2, text.box.bottom + 2)
        for own, first in zip(labels, firsts, strict=True):
            is_beside = text.box.right < first.left + 2 or (
                text.box.left < first.left and text.box.top + 2 < first.top < text.box.bottom
            )
            if top < first.middle < bottom and is_beside:
                own.append(text)
    for own, first in zip(labels, firsts, strict=True):  # a label can be centred on a cell of several lines
        near = [text for text, _, _ in texts if text.box.right < first.left and label_of(text.text).letter and not own]
        gaps = [max(text.box.top - first.bottom, first.top - text.box.bottom) for text in near]
        own += [text for text, gap in zip(near, gaps, strict=True) if gap < min(min(gaps) + 1, first.height)]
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
        labels = _row_labels(lines, rules)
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
        if sum(bool(label_of(piece.text)) for piece in line) < 2 or (
            whole.letter != UNCLEAR and whole.letter and len(line) < 3 and not whole.period
        ):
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
        columns = columns_of(headers)
        if len(columns) > 1 or (columns and (len(self._columns) < 2 or columns[0].label.period)):
            self._columns = columns
            self._caption = Label(
                *(
                    None if any(getattr(c.label, f) for c in columns) and f == "period" else getattr(self._caption, f)
                    for f in ("letter", "period")
                )
            )
        self._headers = []

    def _add_row(self, line: Line, labels: Line, page: int) -> None:
        figures = [piece for piece in line if piece.is_figure]
        self._take_headers(figures, labels)
        if _is_transaction(line):
            return
        text = " ".join(
            label.text for label in sorted(labels, key=lambda label: (round(label.box.left / 20), label.box.top))
        )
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
                letter, found = (
                    label.letter,
                    [unit] if unit else [Unit.VOTES] if piece.digits else [Unit.VOTES, Unit.PCT],
                )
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
