"""Arranges the entities that the pointer marked as voting values into rows and tables."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from formnlu_core.domain.forms import FIGURE_KEYS, Key
from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.normalise.classes import is_total, parse_class
from formnlu_core.normalise.numbers import parse_votes
from formnlu_core.reading.kie.pointing import Pointing
from formnlu_core.reading.values.readings import in_lines, text_of

_STARTS_COUNT = re.compile(r"\W{0,2}(?:\d|ni[li1]\b)", re.I)  # a scan's l is often read as I or 1
_STARTS_PCT = re.compile(r"[^\w(]{0,2}(?:\d{1,3}(?:[.,]\d+)? ?%|\d{1,3}\W*$|\d{1,3}\.\d+(?![\d,.])|ni[li1]\b)", re.I)
_BARE_FIGURE = re.compile(r"[\d,. ]{4,}%?")
_REMARK_GOES_ON = re.compile(r"\([^)]*$|\b(?:on|of|note|[&+])$", re.I)
_CLASS_GOES_ON = re.compile(r"\([^)]*$|(?:\b(?:of|and|or|as|over|in|to|the|fully|partly)|[&/])$", re.I)
_STARTS_NOTE = re.compile(r"[*#^]|\(?\d\)|note\b|n\.?b\b", re.I)
_LEADING = 0.7  # line heights: a line that is further below another is not of its cell


@dataclass(slots=True, eq=False)
class VotingRow:
    top: float
    bottom: float
    cells: dict[Key, list[int]] = field(default_factory=dict)
    table: int = 1
    is_total: bool = False
    crowded: set[Key] = field(default_factory=set)  # cells with further figures that nothing explains


def marked(pointing: Pointing, key: Key, picks: dict[Key, int]) -> list[int]:
    """The key's pick, and the other entities that seem to belong to it."""
    pieces = set((pointing.role(key) > 0.5).nonzero()[0].tolist()).difference(picks.values())
    return sorted(pieces | ({picks[key]} if key in picks else set()))


def _is_just_below(boxes: Floats, piece: int, above: int) -> bool:
    height = boxes[piece, 3] - boxes[piece, 1]
    return bool(-height / 2 < boxes[piece, 1] - boxes[above, 3] < _LEADING * height)


def _has_own_class(pointing: Pointing, picks: dict[Key, int], piece: int) -> bool:
    """Whether it is level with the start of a class after the first, which makes a row of whatever stands there."""
    boxes, classes = pointing.entities.boxes, marked(pointing, Key.SECURITY_CLASS, picks)
    return any(
        boxes[label, 1] < boxes[piece, 1::2].mean() < boxes[label, 3]
        and boxes[label, 1] > boxes[classes, 3].min()
        and not any(_is_just_below(boxes, label, other) for other in classes)
        and parse_class(pointing.entities.text(label))
        for label in classes
    )


def _cells(pointing: Pointing, key: Key, picks: dict[Key, int]) -> list[list[int]]:
    """A line that does not start with a figure of its own is the rest of the cell above."""
    entities, cells, text = pointing.entities, list[list[int]](), ""
    starts_figure = _STARTS_PCT if key.endswith("pct") else _STARTS_COUNT
    for line in in_lines(entities, marked(pointing, key, picks)):
        words, box = text_of(entities, [line]), entities.boxes[line[0]]
        is_close = bool(cells) and box[1] - entities.boxes[cells[-1][-1], 3] < _LEADING * (box[3] - box[1])
        if is_close and picks.get(key) not in line and (not starts_figure.match(words) or _REMARK_GOES_ON.search(text)):
            cells[-1] += line
            text += f" {words}"
        elif picks.get(key) in line or starts_figure.match(words) or _has_own_class(pointing, picks, line[0]):
            cells.append(line)
            text = words
    return cells


def _add_classes(pointing: Pointing, picks: dict[Key, int], rows: list[VotingRow]) -> None:
    """Each line goes to the row that it is level with, or else with the line that it is nearest."""
    boxes = pointing.entities.boxes
    placed = [(row.top, row.bottom, row) for row in rows]

    def is_caption(piece: int) -> bool:
        is_level = any(row.top < (boxes[piece, 1] + boxes[piece, 3]) / 2 < row.bottom for row in rows)
        return not is_level and is_total(text := pointing.entities.text(piece)) and not parse_class(text)

    waiting = [piece for piece in marked(pointing, Key.SECURITY_CLASS, picks) if not is_caption(piece)]
    while waiting:
        distances = [
            (max(top - boxes[piece, 3] + 0.5, boxes[piece, 1] - bottom), piece, place)
            for piece in waiting
            for place, (top, bottom, _) in enumerate(placed)
        ]
        distance, piece, place = min(distances)
        waiting.remove(piece)
        if distance < 1.6 * (boxes[piece, 3] - boxes[piece, 1]) or piece == picks.get(Key.SECURITY_CLASS):
            row = placed[place][2]
            row.cells.setdefault(Key.SECURITY_CLASS, []).append(piece)
            placed.append((boxes[piece, 1], boxes[piece, 3], row))


def _finish_class(pointing: Pointing, row: VotingRow, taken: set[int]) -> None:
    """The pointer can take the last lines of a long class for a note. They stand flush below it, in its column."""
    entities, boxes, cell = pointing.entities, pointing.entities.boxes, row.cells[Key.SECURITY_CLASS]
    figures = [piece for key, own in row.cells.items() if key in FIGURE_KEYS for piece in own]
    for piece in range(max(cell) + 1, len(entities)) if figures else ():
        last = max(cell)
        if piece in taken or not _is_just_below(boxes, piece, last) or boxes[piece, 2] > boxes[figures, 0].min():
            continue
        offsets = boxes[piece, ::2] - boxes[last, ::2]
        is_aligned = min(abs(offsets[0]), abs(offsets.mean())) < boxes[last, 3] - boxes[last, 1]  # left, or centred
        text = entities.text(piece)
        is_cell = pointing.classes[piece, LayoutClass.TABLE_VALUE] > 0.3 and entities.scanned
        goes_on = _CLASS_GOES_ON.search(" ".join(map(entities.text, sorted(cell))))
        if is_aligned and (
            goes_on or (is_cell and parse_class(text) and not (is_total(text) or _STARTS_NOTE.match(text)))
        ):
            cell.append(piece)


def _fill_gap(pointing: Pointing, row: VotingRow, taken: set[int]) -> None:
    """A row's one missing figure may be there all the same, with the pointer unsure of it or blind to it."""
    missing = [key for key in FIGURE_KEYS if key not in row.cells]
    if len(missing) == 1:
        middles = pointing.entities.boxes[:, 1::2].mean(axis=1)
        lefts, place = pointing.entities.boxes[:, 0], FIGURE_KEYS.index(missing[0])
        before = [piece for key in (Key.SECURITY_CLASS, *FIGURE_KEYS[:place]) for piece in row.cells.get(key, ())]
        after = [piece for key in FIGURE_KEYS[place + 1 :] for piece in row.cells[key]]
        is_between = (lefts > lefts[before].max(initial=0)) & (lefts < lefts[after].min(initial=np.inf))
        likely = is_between & (middles > row.top) & (middles < row.bottom)
        pieces = [p for p in np.flatnonzero(likely).tolist() if p not in taken]
        if len(pieces) == 1 and _BARE_FIGURE.fullmatch(pointing.entities.text(pieces[0])):
            row.cells[missing[0]] = pieces


def _number_tables(pointing: Pointing, rows: list[VotingRow]) -> None:
    """Column headers between two rows start a new table. A total is named in its row, or just above it."""
    if len(rows) < 2:
        return
    entities = pointing.entities
    middles = (entities.boxes[:, 1] + entities.boxes[:, 3]) / 2
    headers = pointing.classes[:, LayoutClass.TABLE_KEY] > 0.5
    for above, row in pairwise(rows):
        between = (middles > above.bottom) & (middles < row.top)
        row.table = above.table + int((between & headers).sum() >= 2)
        nearby = np.flatnonzero((middles > above.bottom) & (middles < row.bottom) & ~headers).tolist()
        own = set(row.cells.get(Key.SECURITY_CLASS, ())) | set(nearby) - set(above.cells.get(Key.SECURITY_CLASS, ()))
        row.is_total = any(is_total(entities.text(entity)) for entity in own)


def _count_in(pointing: Pointing, cell: list[int]) -> float | None:
    return parse_votes(" ".join(map(pointing.entities.text, cell)))


def _figure_cells(pointing: Pointing, picks: dict[Key, int]) -> list[tuple[Key, list[int]]]:
    """Where one percentage goes with a stack of parcels and their sum, only the sum counts, and becomes the pick."""
    cells = {key: _cells(pointing, key, picks) if key in pointing.form.keys else [] for key in FIGURE_KEYS}
    for votes, pct in (FIGURE_KEYS[:2], FIGURE_KEYS[2:]):
        *parcels, last = [_count_in(pointing, cell) or 0 for cell in cells[votes]] or [0]
        if len(cells[pct]) == 1 and len(parcels) > 1 and last == sum(parcels):
            cells[votes], picks[votes] = cells[votes][-1:], cells[votes][-1][0]
    return [(key, cell) for key, column in cells.items() for cell in column]


def voting_rows(pointing: Pointing, picks: dict[Key, int]) -> list[VotingRow]:
    boxes, rows, cells = pointing.entities.boxes, list[VotingRow](), _figure_cells(pointing, picks)
    # The picks are one row, however they lie. The others join the row that they share most height with.
    for key, cell in sorted(cells, key=lambda entry: picks.get(entry[0]) not in entry[1]):
        top, bottom = float(boxes[cell, 1].min()), float(boxes[cell, 3].max())
        shared = {p: min(bottom, row.bottom) - max(top, row.top) for p, row in enumerate(rows) if key not in row.cells}
        place = max(shared, key=shared.__getitem__, default=None)
        if place is None or shared[place] < (-8 if picks.get(key) in cell else 0.25) * (boxes[cell[0], 3] - top):
            rows.append(VotingRow(top, bottom, {key: cell}))
        else:
            row = rows[place]
            row.top, row.bottom, row.cells[key] = min(top, row.top), max(bottom, row.bottom), cell
    rows.sort(key=lambda row: row.top)
    _number_tables(pointing, rows)
    # A lone figure with no class, in a table that has a fuller row, is a remark or a rival to that row's own.
    full, picked = [row for row in rows if len(row.cells) > 1], set(picks.values())
    for lone in [row for row in rows if len(row.cells) == 1 and not picked.intersection(*row.cells.values())]:
        [(key, cell)] = lone.cells.items()
        neighbours = [row for row in full if row.table == lone.table]
        if neighbours and not _has_own_class(pointing, picks, cell[0]):
            rows.remove(lone)
            if _BARE_FIGURE.fullmatch(" ".join(map(pointing.entities.text, cell))):
                min(neighbours, key=lambda row: abs(row.top - lone.top)).crowded.add(key)
    if not rows and (classes := marked(pointing, Key.SECURITY_CLASS, picks)):
        rows.append(VotingRow(*boxes[classes[0], 1::2].tolist()))
    if rows:
        _add_classes(pointing, picks, rows)
        taken = {piece for row in rows for cell in row.cells.values() for piece in cell}
        for row in rows:
            _fill_gap(pointing, row, taken)
            if Key.SECURITY_CLASS in row.cells:
                _finish_class(pointing, row, taken)
        _number_tables(pointing, rows)
    return rows
