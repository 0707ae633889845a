"""What a label or a column's header says of the figures under it: which percentage, which period, and which unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from formnlu_core.domain.forms.new_notice import CUE_ORDER, PERCENTAGES
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.text import ATTACHMENT
from formnlu_core.reading.kie.topics import Topic, last_topic, topics_of
from formnlu_core.reading.values.figure_lines import Piece, Unit

UNCLEAR = "?"  # in place of a letter, where a label names two percentages
_CUES = {one.letter: re.compile(one.cue) for one in PERCENTAGES}
_TOUCHING = 2  # points by which neighbouring cells may seem to overlap
_PARTS = "DEFG"  # whose names are particular enough to contradict a letter
_FORMULA = re.compile(
    r"=[^)]*|\((?:[^()]*\+|[^()]*\b(?:includ|exclud|sum of|part of))[^()]*\)?|\b[A-G](?: ?\+ ?[A-G])+\b"
)
_OTHER_LETTER = re.compile(rf"(?i:{ATTACHMENT}|class|part|table|series|note|in|of|and) [\"'(]?[A-G]\b")
_TAG = re.compile(r"[(\[]([A-G])[)\]]|^\W*([A-G])(?![a-z/])\b|(?<![A-Za-z/])([A-G])[\W\d]*$")
_LEADS = re.compile(r"\b(?:(from|was)|(to)|(by))\W*$")


class Period(StrEnum):
    PREVIOUS = "previous"
    PRESENT = "present"
    MOVEMENT = "movement"


_PERIODS = {Topic.PREVIOUS: Period.PREVIOUS, Topic.PRESENT: Period.PRESENT, Topic.MOVEMENT: Period.MOVEMENT}
_UNITS = {Topic.VOTES: Unit.VOTES, Topic.PERCENTAGE: Unit.PCT}


@dataclass(frozen=True, slots=True)
class Label:
    letter: str | None = None
    period: Period | None = None
    unit: Unit | None = None

    def __bool__(self) -> bool:
        return bool(self.letter or self.period or self.unit)

    def __or__(self, other: "Label") -> "Label":
        """What this says, and the other where this is silent."""
        return Label(self.letter or other.letter, self.period or other.period, self.unit or other.unit)


def _tags(text: str) -> set[str]:
    return {"".join(groups) for groups in _TAG.findall(_OTHER_LETTER.sub(" ", text).strip())}


def _letter(text: str) -> str | None:
    """Its own letter if it has one and its name does not gainsay it, and else the letter of its name."""
    text = _FORMULA.sub(" ", text)
    tags, letters, named = _tags(text), squash(text), []
    for letter in CUE_ORDER:
        letters, count = _CUES[letter].subn("|", letters)
        named += [letter] * bool(count)
    parts = {letter for letter in named if letter in _PARTS}
    if len(tags) == 1:
        tag = tags.pop()
        return tag if tag in named or not (parts or (named and tag not in _PARTS and tag != "C")) else UNCLEAR
    return UNCLEAR if tags or len(parts) > 1 else next(iter(named), None)


@lru_cache(maxsize=2048)
def label_of(text: str) -> Label:
    letter, topics = _letter(text), topics_of(text)
    period = _PERIODS.get(last_topic(text, tuple(_PERIODS)))
    if Topic.MOVEMENT in topics and re.match(r"\W*(?:net )?(?:movement|change|difference)", text, re.I):
        period = Period.MOVEMENT  # "Change since the previous notice"
    elif period is Period.MOVEMENT:
        period = _PERIODS.get(last_topic(text, (Topic.PREVIOUS, Topic.PRESENT)), period)  # "Before the change"
    if Topic.TOTAL in topics and not (letter and _tags(text)):
        return Label(None, period, Unit.TOTAL)
    unit = _UNITS.get(last_topic(text, tuple(_UNITS)))
    # A percentage's name says "percentage" even where it stands over votes.
    return Label(letter, period, None if letter and not period and "%" not in text and unit is Unit.PCT else unit)


def lead_of(text: str) -> Label:
    """Of the words that run on into a figure, as in "rose from 2% to 3%"."""
    lead = _LEADS.search(text)
    return (
        replace(label_of(text), period=list(Period)[lead.lastindex - 1]) if lead and lead.lastindex else label_of(text)
    )


@dataclass(slots=True)
class Column:
    left: float
    right: float
    label: Label

    def distance(self, left: float, right: float) -> float:
        """Between the nearer edges. It is negative where they overlap."""
        return max(left, self.left) - min(right, self.right)


def _tier(headers: Sequence[Piece], facet: str) -> list[Column]:
    """The headers that give one facet, from the left. Those that stand one above another are one."""
    tier: list[Column] = []
    for header in sorted(headers, key=lambda header: header.span):
        if value := getattr(label_of(header.text), facet):
            if tier and header.span[0] < tier[-1].right - _TOUCHING and getattr(tier[-1].label, facet) == value:
                tier[-1].right = max(tier[-1].right, header.span[1])
            else:
                tier.append(Column(*header.span, Label(**{facet: value})))
    return tier


def _spans(columns: Sequence[Column]) -> list[list[Column]]:
    """The runs of columns that can share an upper header: a new one starts where a label comes round again."""
    spans: list[list[Column]] = []
    for column in columns:
        if not spans or any(other.label == column.label for other in spans[-1]):
            spans.append([])
        spans[-1].append(column)
    return spans


def columns_of(headers: Sequence[Piece]) -> list[Column]:
    """The tier with most headers gives the columns, and each other tier's headers are spread over them."""
    columns, *tiers = sorted((_tier(headers, facet) for facet in ("unit", "period", "letter")), key=len, reverse=True)
    for tier in filter(None, tiers):
        spans = _spans(columns)
        if len(tier) == len(columns) or len(tier) > len(spans) + 1:
            spans = [[column] for column in columns]
        for place, header in enumerate(tier):
            nearest = min(spans, key=lambda span: header.distance(span[0].left, span[-1].right))  # noqa: B023
            span = spans[place] if len(tier) == len(spans) else nearest
            if len(tier) > len(spans) and header.distance(span[0].left, span[-1].right) > -_TOUCHING:
                columns.append(header)  # it has no lower tier of its own
            else:
                for column in span:
                    column.label |= header.label
        columns.sort(key=lambda column: column.left)
    return columns


def columns_for(figures: Sequence[Piece], columns: Sequence[Column]) -> list[Label]:
    """A full row fills the columns in order, however it is aligned. Otherwise each figure takes the nearest that fits."""
    both = len({column.label.unit for column in columns} - {None}) < 2  # as under "Votes (%)", or under no unit

    def fits(figure: Piece, column: Column) -> bool:
        return (
            both
            or None in (figure.unit, column.label.unit)
            or (figure.unit is Unit.PCT) == (column.label.unit is Unit.PCT)
        )

    cells = list(dict.fromkeys(figure.span for figure in figures))
    # Figures in tight columns can look like one cell, but only columns that name their units would part them.
    for places in ([cells.index(figure.span) for figure in figures], list(range(len(figures))) * (not both)):
        if places and places[-1] + 1 == len(columns) and all(map(fits, figures, (columns[n] for n in places))):
            return [columns[place].label for place in places]
    labels = []
    for figure in figures:
        nearest = sorted(columns, key=lambda column: column.distance(*figure.span))  # noqa: B023
        labels.append(next((column.label for column in nearest[:2] if fits(figure, column)), Label()))
    return labels
