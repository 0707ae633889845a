"""Finds the figures on a page that its own labels and headers mark as one of the lettered percentages.

It assumes no layout. A figure takes its letter, its period and its unit from the nearest words that give them: those
that run on into it, its row's label, its column's headers, and then the captions above it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf

from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.kie.topics import Topic, names_class, topics_of
from formnlu_core.reading.values.figure_columns import Column, columns_for, columns_of
from formnlu_core.reading.values.figure_labels import UNCLEAR, Label, Period, label_of, lead_of
from formnlu_core.reading.values.figure_lines import Line, Piece, Unit
from formnlu_core.reading.values.figure_rows import rows_of

_PROSE = {".": 6, ":": 14}  # the words that make a line with this ending a sentence, and no label
_INDENT = 15  # points, within which a text starts where the row's label does
_ON_ISSUE = re.compile(r"(?:[a-z]+ ){0,4}?(?:votes|shares|securities|units) ?(?:[oi]n ?issue|outstanding)")
_LONE_LETTER = re.compile(r"\W*([A-G])\W*")


@dataclass(frozen=True, slots=True)
class Figure:
    letter: str | None  # None for the total votes
    period: Period
    unit: Unit
    piece: Piece
    page: int
    doubt: str | None = None
    unit_assumed: bool = False  # a nil that stands for votes and a percentage alike

    @property
    def value(self) -> float | None:
        """None if it is blank, or cannot be read."""
        return None if self.piece.is_blank else self.piece.value(self.unit)


def _is_transaction(line: Line) -> bool:
    return any("$" in piece.text or (len(piece.text) < 20 and parse_date(piece.text)) for piece in line)


def _label_of_row(labels: Line) -> Label:
    """A letter in a cell of its own need not stand first or last among the row's words."""
    texts = [label.text for label in sorted(labels, key=lambda label: (label.span[0] // _INDENT, label.box.top))]
    tags = [f"({found[1]})" for text in texts if (found := _LONE_LETTER.fullmatch(text))]
    row = label_of(" ".join([*(text for text in texts if not _LONE_LETTER.fullmatch(text)), *tags]))
    for own in map(label_of, texts):  # the letter can end the first of two cells, and the unit be the second
        row = Label(unit=None if own.letter else own.unit) | row | own
    return row


def _units(piece: Piece, labelled: Unit | None, figures: Line) -> list[Unit]:
    if unit := piece.unit or labelled:
        return [unit]
    has_pct = any(other.span == piece.span and other.unit is Unit.PCT for other in figures)
    return [Unit.VOTES] if has_pct or piece.value(Unit.VOTES) else [Unit.VOTES, Unit.PCT]


@dataclass(slots=True)
class FigureFinder:
    """A table can run on from one page to the next, so it keeps its columns and captions until it is reset."""

    only_letter: str | None = None  # on a form that reports just one percentage
    figures: list[Figure] = field(default_factory=list)
    letters_seen: set[str] = field(default_factory=set)  # even with no figures
    has_strays: bool = False  # percentages in a table's rows whose labels say nothing known
    _columns: list[Column] = field(default_factory=list)
    _headers: Line = field(default_factory=list)  # the text since the last row of figures
    _letters_here: set[str | None] = field(default_factory=set)  # of the rows of the present table
    _caption: Label = field(default_factory=Label)

    def reset(self) -> None:
        self._columns, self._headers, self._caption, self._letters_here = [], [], Label(), set()

    def add(self, lines: Sequence[Line], page: Page) -> None:
        for line, labels in rows_of(lines, page):
            if figures := [piece for piece in line if piece.is_figure]:
                if (
                    len(line) == 1
                    and not labels
                    and self._headers[-1:]
                    and label_of(self._headers[-1].text).unit is Unit.TOTAL
                ):
                    labels = [self._headers.pop()]  # its label stands above it
                self._take_headers(figures, labels)
                if not _is_transaction(line):
                    self._add_row(line, labels, page.number)
            else:
                self._add_text(line)

    def _add_text(self, line: Line) -> None:
        text = " ".join(piece.text for piece in line)
        if max(piece.text.count(" ") for piece in line) >= _PROSE.get(text[-1], inf):
            self._headers = []
            return
        if self._columns and not self._headers and not text.strip("% "):
            return  # signs that have wrapped from the row above
        whole = Label() if Topic.DATE in topics_of(text) else label_of(text)
        is_name = len(line) < 3 and whole.letter not in (None, UNCLEAR) and not whole.period
        if is_name or sum(bool(label_of(piece.text)) for piece in line) < 2:
            self.letters_seen.update(whole.letter or "")
            self._caption = Label(whole.letter, whole.period) | self._caption
        self._headers += line

    def _take_headers(self, figures: Line, labels: Line) -> None:
        """Of the text since the last row, what stands over the figures and not over their labels."""
        edge = max((label.box.right for label in labels if label.box.right < figures[0].box.left + 2), default=0)
        start = min((label.box.left for label in labels), default=0)
        columns = columns_of([one for one in self._headers if one.centre > edge and one.box.left > start + _INDENT])
        has_periods = any(column.label.period for column in columns)
        if has_periods or len(columns) >= min(max(len(self._columns), 1), 2):  # one stray word replaces no table's
            self._columns, self._letters_here = columns, set()
        if has_periods:
            self._caption = replace(self._caption, period=None)
        self._headers = []

    def _add_row(self, line: Line, labels: Line, page: int) -> None:
        row, text = _label_of_row(labels), " ".join(label.text for label in labels)
        self.letters_seen.update(row.letter or "")
        # A row that has a name of its own is not the one above, whatever else it is.
        is_named = text[:1].isupper() and (not row or text.count(" ") > 4) and not names_class(text)
        if row.letter or (is_named and row.unit is not Unit.TOTAL):
            self._caption = replace(self._caption, letter=row.letter)
        figures = list(self._figures(line, row, page))
        self.figures += figures
        if any(piece.unit is Unit.PCT for piece in line):
            self._letters_here.add(figures[0].letter if figures else None)
            self.has_strays |= None in self._letters_here and bool(self._letters_here - {None, "B"})

    def _figures(self, line: Line, row: Label, page: int) -> Iterator[Figure]:
        figures = [piece for piece in line if piece.is_figure]
        is_total_line = row.unit is Unit.TOTAL and len(figures) == 1  # it stands below a table, in no column
        columns = dict(zip(figures, columns_for(figures, [] if is_total_line else self._columns), strict=True))
        ends_in_label = not line[-1].is_figure and label_of(line[-1].text).period
        totals = {piece for piece, after in pairwise(line) if _ON_ISSUE.match(after.text)}
        lead = Label()
        for piece in line:
            if not piece.is_figure:
                is_row_label = piece.box.left < figures[0].box.left
                if not (is_row_label and self._columns):
                    own = lead_of(piece.text)
                    lead = (Label(period=own.period) if is_row_label else own) | Label(lead.letter, lead.period)
                continue
            if piece in totals and piece.unit is Unit.VOTES:  # a sentence, which stands in no column
                yield Figure(None, (lead | row).period or Period.PRESENT, Unit.TOTAL, piece, page, None)
                continue
            column = columns[piece]
            label = Label(self.only_letter) | lead | row | column | self._caption
            period = label.period or (Period.MOVEMENT if piece.sign else Period.PRESENT)
            doubt = "it has a sign, as a movement would" if piece.sign else None
            doubt = "its label may follow it" if ends_in_label else doubt
            if Unit.TOTAL in (lead.unit, row.unit, column.unit) and piece.unit is not Unit.PCT:
                yield Figure(None, period, Unit.TOTAL, piece, page, doubt)
            elif label.letter:
                units = _units(piece, column.unit or lead.unit or row.unit, figures)
                yield from (Figure(label.letter, period, unit, piece, page, doubt, len(units) > 1) for unit in units)
