"""Works out a table's columns from its tiers of headers, and which column each figure is in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from math import dist
from operator import or_

from formnlu_core.reading.values.new_forms.figure_labels import Label, Period, label_of
from formnlu_core.reading.values.new_forms.figure_lines import Piece, Unit

_NARROWEST = 10  # points. Less is the skew between two tiers' rules
_TOUCHING = 2  # points by which neighbouring cells may seem to overlap
_UNIT = r"(?:(?:no\. of |number of )?votes|number|per ?cent(?:age)?(?: \(%\))?|%)(?= |$)"
_UNITS = re.compile(rf"{_UNIT}(?: {_UNIT})+", re.I)
_CAPITALISED = re.compile(r"[A-Z][^A-Z]*(?<! )(?= [A-Z]|$)")


@dataclass(slots=True)
class Column:
    left: float
    right: float
    label: Label
    top: float = 0.0

    def take(self, figure: Piece) -> Label:
        """Widens it to the figure, since the rest of its figures will be aligned with that and not with its header."""
        self.left, self.right = min(self.left, figure.box.left), max(self.right, figure.box.right)
        return self.label

    def distance(self, left: float, right: float) -> float:
        """Between the nearer edges. It is negative where they overlap."""
        return max(left, self.left) - min(right, self.right)


def _unknown_periods(headers: Sequence[Piece]) -> list[Piece]:
    """What follows the two periods' headers on their line has a column too, as a word for the movement would."""
    periods = [header for header in headers if label_of(header.text).period]
    return [
        header
        for header in headers
        if not label_of(header.text) and header.text[0].isupper()
        if sum(one.box.top < header.box.middle < one.box.bottom and one.centre < header.centre for one in periods) > 1
    ]


def _tier(headers: Sequence[Piece], facet: str) -> list[Column]:
    """The headers that give one facet, from the left. Those that stand one above another are one."""
    tier: list[Column] = []
    for header in sorted(headers, key=lambda header: header.span):
        own = label_of(header.text)
        if (value := getattr(own, facet)) or (facet == "period" and not own):
            if tier and header.span[0] < tier[-1].right - _TOUCHING and getattr(tier[-1].label, facet) == value:
                tier[-1].right = max(tier[-1].right, header.span[1])
            else:
                tier.append(Column(*header.span, Label(**{facet: value}, is_tagged=own.is_tagged), header.box.top))
    return tier


def _spans(columns: Sequence[Column]) -> list[list[Column]]:
    """The runs of columns that can share an upper header: a new one starts where a label comes round again."""
    spans: list[list[Column]] = []
    for column in columns:
        if not spans or any(other.label == column.label for other in spans[-1]):
            spans.append([])
        spans[-1].append(column)
    return spans


def _ruled_columns(headers: Sequence[Piece]) -> list[Column]:
    """Each takes what the cells above it say, the lowest first."""
    columns = []
    for left, right in pairwise(sorted({side for header in headers if header.is_ruled for side in header.span})):
        over = [header for header in headers if header.span[0] < (left + right) / 2 < header.span[1]]
        if over and right - left > _NARROWEST:
            columns.append(Column(left, right, reduce(or_, (label_of(header.text) for header in reversed(over)))))
    return columns


def _parted(header: Piece) -> Iterator[Piece]:
    """The headers of tight columns run together: units, or periods that each start with a capital."""
    if _UNITS.fullmatch(header.text):
        parts = list(re.finditer(_UNIT, header.text, re.I))
    else:
        parts = list(_CAPITALISED.finditer(header.text))
        if label_of(header.text).letter or not all(label_of(found[0]).period for found in parts):
            parts = []
    if header.is_ruled or len(parts) < 2:
        yield header
        return
    left, step = header.box.left, header.box.width / len(header.text)
    for found in parts:
        yield replace(header, text=found[0], span=(left + found.start() * step, left + found.end() * step))


def columns_of(headers: Sequence[Piece]) -> list[Column]:
    """Without rules, the tier with most headers gives the columns, and each other tier is spread over them."""
    unknown = _unknown_periods(headers)
    headers = [part for header in headers for part in _parted(header) if label_of(part.text) or part in unknown]
    if len(ruled := [header for header in headers if header.is_ruled]) > len(headers) / 2:
        above = [one for one in headers if one.box.bottom <= ruled[0].box.top]
        upper = [label_of(one.text) for one in above]
        if sum(bool(own.period or own.letter) for own in upper) < 2:  # else the upper tier's rules were not found
            return _ruled_columns([one for one in headers if one not in above])
    columns, *tiers = sorted((_tier(headers, facet) for facet in ("unit", "period", "letter")), key=len, reverse=True)
    for tier in filter(None, tiers):
        spans = _spans(columns)
        is_upper = any(header.top < max(column.top for column in columns) - _TOUCHING for header in tier)
        if len(tier) == len(columns) or len(tier) > len(spans) + is_upper:
            spans = [[column] for column in columns]
        for place, header in enumerate(tier):
            nearest = min(spans, key=lambda span: header.distance(span[0].left, span[-1].right))
            span = spans[place] if len(tier) == len(spans) else nearest
            if len(tier) > len(spans) and header.distance(span[0].left, span[-1].right) > -_TOUCHING:
                columns.append(header)  # it has no lower tier of its own
            else:
                for column in span:
                    column.label |= header.label
        columns.sort(key=lambda column: column.left)
    return columns


def _alike(one: Piece, other: Piece) -> bool:
    return one.is_blank or (one.unit is Unit.PCT) == (other.unit is Unit.PCT)


def columns_for(figures: Sequence[Piece], columns: Sequence[Column]) -> list[Label]:
    """A ruled cell is in its column, and a full row fills the columns in order, however it is aligned.

    Else each figure takes the nearest that fits.
    """
    both = len({column.label.unit for column in columns} - {None}) < 2  # as under "Votes (%)", or under no unit

    def fits(figure: Piece, column: Column) -> bool:
        return (
            both
            or None in (figure.unit, column.label.unit)
            or (figure.unit is Unit.PCT) == (column.label.unit is Unit.PCT)
        )

    walled = [[one for one in columns if dist((one.left, one.right), figure.span) < _NARROWEST] for figure in figures]
    if all(
        figure.is_ruled and len(own) == 1 and fits(figure, own[0]) for figure, own in zip(figures, walled, strict=True)
    ):
        return [own.label for [own] in walled]
    cells = list(dict.fromkeys(figure.span for figure in figures))
    # Figures in tight columns can look like one cell, unless it holds votes and their percentage.
    are_apart = not both or len({figure.unit for figure in figures}) < 2 < len(figures)
    for places in ([cells.index(figure.span) for figure in figures], list(range(len(figures))) * are_apart):
        for filled in (columns, [column for column in columns if column.label]):
            if places and places[-1] + 1 == len(filled) and all(map(fits, figures, (filled[n] for n in places))):
                return [filled[place].take(figure) for place, figure in zip(places, figures, strict=True)]
    votes = [column.label for column in columns if column.label.unit is Unit.VOTES]
    extra = len(figures) - 2 * len(votes)  # a movement that is only a percentage
    if len(votes) > 1 and len(figures) > len(columns) and extra in (0, 1):  # a scan can lose a header that is only "%"
        order = (Unit.PCT, Unit.VOTES) if figures[0].unit is Unit.PCT else (Unit.VOTES, Unit.PCT)
        paired = [replace(label, unit=unit) for label in votes for unit in order]
        paired += [Label(period=Period.MOVEMENT, unit=Unit.PCT)] * extra
        if all(figure.unit in (None, label.unit) for figure, label in zip(figures, paired, strict=True)):
            return paired
    homes = [
        next(
            (one for one in sorted(columns, key=lambda one: one.distance(*figure.span))[:2] if fits(figure, one)), None
        )
        for figure in figures
    ]

    def is_outside(figure: Piece, home: Column) -> bool:
        """Whether another cell is in that column, so that this one is under a header that was not understood."""
        rivals = (other for other, its in zip(figures, homes, strict=True) if its is home)
        apart = home.distance(*figure.span)
        return apart > -_TOUCHING and any(
            home.distance(*other.span) < apart for other in rivals if _alike(figure, other)
        )

    labels = [
        Label() if not home else Label(unit=home.label.unit) if is_outside(figure, home) else home.label
        for figure, home in zip(figures, homes, strict=True)
    ]
    for figure, home in zip(figures, homes, strict=True):
        if home and home.distance(figure.box.left, figure.box.right) < 0:
            home.take(figure)
    return labels
