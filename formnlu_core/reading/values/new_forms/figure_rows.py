"""Matches each row of figures with the words that label it, whether the table is ruled or not."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from formnlu_core.domain.geometry import Box, enclosing
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.values.new_forms.figure_labels import label_of
from formnlu_core.reading.values.new_forms.figure_lines import Line, Piece

_GOES_ON = re.compile(r"[a-z(\[+%]|[\W\d]*[A-G]?[\W\d]*$|6C")
_STARTS_ROW = re.compile(r"\(?[a-gA-G8][).] +\w")  # OCR can read B as 8
_TALLEST_CELL = 110  # points, beyond the height of its text
_SLACK = 2  # points

Band = tuple[float, float]


class Row(NamedTuple):
    """A line of the page. One without figures has no labels, and lacks the words that label another's."""

    line: Line
    labels: Line


class _Rules:
    def __init__(self, page: Page) -> None:
        self.level = page.rules[page.rules[:, 2] - page.rules[:, 0] > 4 + page.rules[:, 3] - page.rules[:, 1]]

    def _heights(self, box: Box) -> np.ndarray:
        x, level = (box.left + box.right) / 2, self.level
        return np.asarray(level[(level[:, 0] < x) & (level[:, 2] > x), 1::2].mean(axis=1))

    def band(self, box: Box) -> Band | None:
        """The rules above and below a box, if they are near enough to be its cell's."""
        ys = self._heights(box)
        top, bottom = ys[ys < box.middle].max(initial=-np.inf), ys[ys > box.middle].min(initial=np.inf)
        return (float(top), float(bottom)) if bottom - top < box.height + _TALLEST_CELL else None

    def part(self, upper: Box, lower: Box) -> bool:
        ys = self._heights(lower)
        return bool(((ys > upper.middle) & (ys < lower.middle)).any())


def _leading(line: Line) -> Line:
    return list(takewhile(lambda piece: not piece.is_figure, line))


def _overlap(one: Piece, other: Piece) -> bool:
    return one.box.left < other.box.right and other.box.left < one.box.right


def _wraps(label: Piece, piece: Piece, rules: _Rules) -> bool:
    """Whether the piece is the label's next line."""
    is_open = label.text[-1] in "-/" or label.text.count("(") > label.text.count(")")
    return (
        _overlap(label, piece)
        and -0.4 < (piece.box.top - label.box.bottom) / piece.box.height < 0.8
        and bool(is_open or _GOES_ON.match(piece.text))
        and not (_STARTS_ROW.match(piece.text) or label.text[-1] in ":." or len(label.text) < 3)
        and not rules.part(label.box, piece.box)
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
            if entry and not is_row and sum(_overlap(entry[0], other) for other in leading) > 1:
                entry = None  # it is a header over several others
            if entry and is_row:  # a caption stays apart from the row below it, and so does another row's label
                is_caption = label_of(entry[0].text).period and not label_of(entry[0].text).letter
                own = label_of(piece.text)
                is_own = len(piece.text) < 2 or own.period or own.unit or len(leading) > 1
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


def _reach(text: Piece, line: Line, texts: Sequence[Piece], firsts: Sequence[Box], rules: _Rules) -> Band:
    """How far up and down a label holds: over its ruled row, or else only where it stands."""
    own = text.box.top - _SLACK, text.box.bottom + _SLACK
    if not (band := rules.band(text.box)):
        return own
    inside = [first for first in firsts if band[0] < first.middle < band[1]]
    # A band that holds column headers, or the labels of several rows, is more than one row.
    if inside and any(not one.is_figure and one.box.left > inside[0].left and label_of(one.text) for one in line):
        return own
    others = [one for one in texts if one is not text and band[0] < one.box.middle < band[1]]
    letters = {label_of(one.text).letter for one in (text, *others)} - {None}
    return own if len(inside) > 1 and (len(letters) > 1 or any(_overlap(one, text) for one in others)) else band


def _is_caption(line: Line, below: Line) -> bool:
    """Whether it names the period of a table whose headers follow."""
    own = label_of(line[0].text)
    has_headers = len(below) > 1 and not any(piece.is_figure for piece in below)
    return len(line) == 1 and bool(own.period) and not own.letter and has_headers


def _labels(lines: Sequence[Line], firsts: Sequence[Box], rules: _Rules) -> list[Line]:
    """`firsts` has the first figure of each row."""
    labels: list[Line] = [[] for _ in firsts]
    texts = [text for line in lines for text in _leading(line)]
    for line, below in zip(lines, [*lines[1:], []], strict=True):
        if _is_caption(line, below):
            continue
        for text in _leading(line):
            top, bottom = _reach(text, line, texts, firsts, rules)
            for own, first in zip(labels, firsts, strict=True):
                runs_into = line[-1] is not _leading(line)[-1] and text.box.left < first.left
                if top < first.middle < bottom and (text.box.right < first.left + _SLACK or runs_into):
                    own.append(text)
    bracketed = {piece.box for line in lines for piece in line if piece.text.startswith("(")}  # which end a cell
    for own, first in zip(labels, firsts, strict=True):  # a label can be centred on a cell of several lines
        if first in bracketed:
            continue
        near = [text for text in texts if not own and text.box.right < first.left and label_of(text.text).letter]
        gaps = [max(text.box.top - first.bottom, first.top - text.box.bottom) for text in near]
        near = [text for text, gap in zip(near, gaps, strict=True) if gap < min(min(gaps) + 1, first.height)]
        own += [text for text in near if text.box.middle < first.middle] or near  # midway, it is the upper one's
    return labels


def rows_of(lines: Sequence[Line], page: Page) -> list[Row]:
    rules = _Rules(page)
    lines = _unwrap(lines, rules)
    figured = {place: line[len(_leading(line))].box for place, line in enumerate(lines) if _leading(line) != line}
    labels = dict(zip(figured, _labels(lines, list(figured.values()), rules), strict=True))
    taken = {piece for own in labels.values() for piece in own}
    rows = (
        Row(line, labels[place]) if place in labels else Row([piece for piece in line if piece not in taken], [])
        for place, line in enumerate(lines)
    )
    return [row for row in rows if row.line]
