"""Finds the figures on a page that its own labels and headers mark as one of the lettered percentages.

It assumes no layout. A figure takes its letter, its period and its unit from the nearest words that give them: those
that run on into it, its row's label, its column's headers, and then the captions above it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf

from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.kie.topics import Topic, names_class, topics_of
from formnlu_core.reading.values.new_forms.arithmetic import Slot
from formnlu_core.reading.values.new_forms.figure_columns import Column, columns_for, columns_of
from formnlu_core.reading.values.new_forms.figure_labels import UNCLEAR, Label, Period, label_of
from formnlu_core.reading.values.new_forms.figure_lines import Line, Piece, Unit
from formnlu_core.reading.values.new_forms.figure_prose import own_labels, split_prose, totals_in
from formnlu_core.reading.values.new_forms.figure_rows import rows_of

LABELS_FOLLOW = "the labels may follow their figures"
_PROSE = {".": 6, ":": 14}  # the words that make a line with this ending a sentence, and no label
_INDENT = 15  # points, within which a text starts where the row's label does
_AT_DATE = re.compile(
    r"\b(?:at|on) ?(?:the ?)?date\b", re.I
)  # "Position at the date of this notice" is no date's prompt
_SCALED = re.compile(r"'000|\(000|thousands|millions", re.I)
_NUMBERLIKE = re.compile(r"(?<![\d./$])\d+\.\d+ ?(?:%|per ?cent|m\b)|\d,\d{3},\d|\d{3} (?:votes|shares)")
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
    period_assumed: bool = False  # no label gives one
    is_tagged: bool = False  # its letter is printed

    @property
    def slot(self) -> Slot:
        return self.letter, self.period, self.unit

    @property
    def value(self) -> float | None:
        """None if it is blank, or cannot be read."""
        return None if self.piece.is_blank else self.piece.value(self.unit)


def _is_transaction(line: Line) -> bool:
    return any("$" in piece.text or (len(piece.text) < 20 and parse_date(piece.text)) for piece in line)


def _names_total(line: Line) -> bool:
    return len(line) == 1 and label_of(line[0].text).unit is Unit.TOTAL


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
    letters_mentioned: set[str] = field(default_factory=set)  # in sentences that give none
    strays: list[Piece] = field(default_factory=list)  # that look like figures, and that no label accounts for
    _columns: list[Column] = field(default_factory=list)
    _headers: Line = field(default_factory=list)  # the text since the last row of figures
    _caption: Label = field(default_factory=Label)
    _opening: Label | None = None  # of the first percentage since the reset
    _doubt: str | None = None  # of all figures until the next

    def reset(self) -> None:
        self._columns, self._headers, self._caption, self._opening, self._doubt = [], [], Label(), None, None

    def add(self, lines: Sequence[Line], page: Page) -> None:
        for is_prose, run in split_prose(lines):
            for line in run:
                self._note_oddities(line)
            if is_prose:
                self._headers = []
                for sentence in run:
                    self._add_row(sentence, [piece for piece in sentence[:1] if not piece.is_figure], [], page.number)
            else:
                self._add_table(run, page)

    def _note_oddities(self, line: Line) -> None:
        for piece in line:
            if not piece.is_figure and _NUMBERLIKE.search(piece.text):
                self.strays.append(piece)
            if _SCALED.search(piece.text):
                self._doubt = "it may be in thousands or millions"

    def _add_table(self, lines: Sequence[Line], page: Page) -> None:
        rows = rows_of(lines, page)
        for place, (line, labels) in enumerate(rows):
            if not (figures := [piece for piece in line if piece.is_figure]):
                self._add_text(line)
                continue
            if len(line) == 1 and not labels:  # a total's label can stand above it, or below
                if _names_total(self._headers[-1:]):
                    labels = [self._headers.pop()]
                elif _names_total(below := [piece for row in rows[place + 1 : place + 2] for piece in row.line]):
                    labels = below if line[0].unit is Unit.VOTES else []
            self._take_headers(figures, labels)
            if _is_transaction(line):
                self.strays += [piece for piece in figures if "%" in piece.text]
                continue
            named = [piece for piece in line if not piece.is_figure and label_of(piece.text).letter]
            if not labels and len(named) == 1 and all(named[0].span != piece.span for piece in figures):
                labels, line = named, [piece for piece in line if piece not in named]  # in a later column
            self._add_row(line, labels, self._columns, page.number)

    def _add_text(self, line: Line) -> None:
        text = " ".join(piece.text for piece in line)
        if max(piece.text.count(" ") for piece in line) >= _PROSE.get(text[-1], inf):
            self._headers = []
            self.letters_mentioned.update(label_of(text).letter or "")
            return
        if self._columns and not self._headers and not text.strip("% "):
            return  # signs that have wrapped from the row above
        asks = [topics_of(_AT_DATE.sub("", piece.text)) & {Topic.DATE, Topic.GIVEN} for piece in line]
        if sum(map(bool, asks)) > len(asks) / 2:
            return  # prompts for the dates
        whole = Label() if any(asks) else label_of(text)
        is_name = len(line) < 3 and whole.letter not in (None, UNCLEAR) and not whole.period
        if is_name or sum(bool(label_of(piece.text)) for piece in line) < 2:
            self.letters_seen.update(whole.letter or "")
            self._caption = replace(whole, unit=None) | self._caption
        self._headers += line

    def _take_headers(self, figures: Line, labels: Line) -> None:
        """Of the text since the last row, what stands over the figures and not over their labels."""
        edge = max((label.box.right for label in labels if label.box.right < figures[0].box.left + 2), default=0)
        start = min((label.box.left for label in labels), default=0)
        columns = columns_of([one for one in self._headers if one.centre > edge and one.box.left > start + _INDENT])
        has_periods = any(column.label.period for column in columns)
        if has_periods or len(columns) >= min(max(len(self._columns), 1), 2):  # one stray word replaces no table's
            self._columns = columns
        if has_periods:
            self._caption = replace(self._caption, period=None)
        self._headers = []

    def _add_row(self, line: Line, labels: Line, columns: Sequence[Column], page: int) -> None:
        row, text = _label_of_row(labels), " ".join(label.text for label in labels)
        self.letters_seen.update(row.letter or "")
        # A row that has a name of its own is not the one above, whatever else it is.
        is_named = (
            text[:1].isupper() and (not row or (text.count(" ") > 4 and not row.period)) and not names_class(text)
        )
        if row.letter or (is_named and row.unit is not Unit.TOTAL):
            self._caption = replace(self._caption, letter=row.letter, is_tagged=row.is_tagged)
        if self.only_letter and row.period and not columns:  # a caption that has run into its first line
            self._caption = replace(self._caption, period=row.period)
        figures = list(self._figures(line, row, columns, page))
        self.figures += figures
        self.letters_seen.update(figure.letter for figure in figures if figure.letter)

    def _doubt_of(self, piece: Piece, label: Label, aligned: Label) -> str | None:
        """`aligned` is what its row and its column say. Other labels may as well follow their figures as lead them."""
        if piece.unit is Unit.PCT and self._opening is None:
            self._opening = label
        first = label if self._opening is None else self._opening
        if (label.letter and not (first.letter or aligned.letter)) or (
            label.period and not (first.period or aligned.period) and label.period is self._caption.period
        ):
            return LABELS_FOLLOW
        return "it has a sign, as a movement would" if piece.sign else self._doubt

    def _figures(self, line: Line, row: Label, columns: Sequence[Column], page: int) -> Iterator[Figure]:
        figures, totals = [piece for piece in line if piece.is_figure], totals_in(line)
        is_total_line = row.unit is Unit.TOTAL and len(figures) == 1  # it stands below a table, in no column
        owns = own_labels(line[line.index(figures[0]) :] if columns and figures else line, has_row_label=True)
        only = Label(self.only_letter, is_tagged=True)
        is_followed = bool(figures) and line[-1].span != figures[-1].span and label_of(line[-1].text).period
        for piece, column in zip(figures, columns_for(figures, [] if is_total_line else columns), strict=True):
            if piece in totals:  # a sentence, which stands in no column
                yield Figure(None, row.period or Period.PRESENT, Unit.TOTAL, piece, page)
                continue
            own = owns[piece]
            label = only | own | row | column | self._caption
            period = label.period or (Period.MOVEMENT if piece.sign else Period.PRESENT)
            doubt = self._doubt_of(piece, label, only | row | column)
            if is_followed and not column.period:  # under headers, a last "No change" is only another cell
                doubt = "its label may follow it"
            elif row.period and column.period and row.period is not column.period:
                doubt = "its row and its column name different periods"
            if Unit.TOTAL in (own.unit, row.unit, column.unit) and piece.unit is not Unit.PCT:
                yield Figure(None, period, Unit.TOTAL, piece, page, doubt)
            elif label.letter:
                units = _units(piece, column.unit or own.unit or row.unit, figures)
                assumed = len(units) > 1, not (label.period or piece.sign)
                yield from (
                    Figure(label.letter, period, one, piece, page, doubt, *assumed, label.is_tagged) for one in units
                )
            elif not piece.is_blank:
                self.strays.append(piece)
