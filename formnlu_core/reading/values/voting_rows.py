"""Arranges the entities that the pointer marked as voting values into rows and tables."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from formnlu_core.domain.forms import FIGURE_KEYS, Key
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.normalise.classes import is_total, parse_class
from formnlu_core.normalise.numbers import parse_votes
from formnlu_core.reading.kie.pointing import Pointing
from formnlu_core.reading.values.readings import in_lines, text_of

_STARTS_COUNT = re.compile(r"\W{0,2}(?:\d|nil\b)", re.I)
_STARTS_PCT = re.compile(r"[^\w(]{0,2}(?:\d{1,3}(?:[.,]\d+)? ?%|\d{1,3}\W*$|\d{1,3}\.\d+(?![\d,.])|nil\b)", re.I)
_BARE_FIGURE = re.compile(r"[\d,. ]{4,}%?")
_REMARK_GOES_ON = re.compile(r"\([^)]*$|\b(?:on|of|note|[&+])$", re.I)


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
    others = {entity for other, entity in picks.items() if other is not key}
    pieces = set(np.flatnonzero(pointing.role(key) > 0.5).tolist()) - others
    return sorted(pieces | ({picks[key]} if key in picks else set()))


def _cells(pointing: Pointing, key: Key, picks: dict[Key, int]) -> list[list[int]]:
    """A line that does not start with a figure of its own is the rest of the cell above."""
    entities, cells, text = pointing.entities, list[list[int]](), ""
    starts_figure = _STARTS_PCT if key.endswith("pct") else _STARTS_COUNT
    for line in in_lines(entities, marked(pointing, key, picks)):
        words, box = text_of(entities, [line]), entities.boxes[line[0]]
        is_close = bool(cells) and box[1] - entities.boxes[cells[-1][-1], 3] < 0.7 * (box[3] - box[1])
        if is_close and picks.get(key) not in line and (not starts_figure.match(words) or _REMARK_GOES_ON.search(text)):
            cells[-1] += line
            text += f" {words}"
        elif picks.get(key) in line or starts_figure.match(words):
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


def _number_tables(pointing: Pointing, rows: list[VotingRow]) -> None:
    """Column headers between two rows start a new table. A total is named in its row, or just above it."""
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
    # A lone figure in a table that has a fuller row is a remark, or a rival to that row's own.
    full, picked = [row for row in rows if len(row.cells) > 1], set(picks.values())
    for lone in [row for row in rows if len(row.cells) == 1 and not picked.intersection(*row.cells.values())]:
        if neighbours := [row for row in full if row.table == lone.table]:
            rows.remove(lone)
            [(key, cell)] = lone.cells.items()
            if _BARE_FIGURE.fullmatch(" ".join(map(pointing.entities.text, cell))):
                min(neighbours, key=lambda row: abs(row.top - lone.top)).crowded.add(key)
    if not rows and (classes := marked(pointing, Key.SECURITY_CLASS, picks)):
        rows.append(VotingRow(*boxes[classes[0], 1::2].tolist()))
    if rows:
        _add_classes(pointing, picks, rows)
        _number_tables(pointing, rows)
    return rows
