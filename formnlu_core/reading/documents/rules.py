"""Ruling lines, from the pieces that they are drawn in."""

from collections.abc import Sequence

import numpy as np

from formnlu_core.domain.geometry import Floats
from formnlu_core.reading.documents.content import (
    Flags,
    Frame,
    Indices,
    Strokes,
    matrices_of,
    move_boxes,
    page_slices,
    ranks,
)

THICKEST = 3.5  # points
_SHORTEST = 6.0
_ALIGNED = 1.2  # lines this close are one
_BRIDGED = 2.0  # and so are pieces with a gap this small


def edges(points: Floats, moves: Flags, stroked: Flags, pages: Indices) -> Strokes:
    """The sides of stroked paths and the whole of filled ones. `moves` marks where the pen was lifted."""
    before, after, starts = points[:, :-1], points[:, 1:], moves.nonzero()[0]
    sides = np.concatenate((np.minimum(before, after), np.maximum(before, after)))
    shapes = np.concatenate((np.minimum.reduceat(points, starts, 1), np.maximum.reduceat(points, starts, 1)))
    kept = np.concatenate(((stroked & ~moves)[1:], ~stroked[starts]))
    return Strokes(np.concatenate((sides, shapes), 1)[:, kept], np.concatenate((pages[1:], pages[starts]))[kept])


def join_rules(strokes: Strokes, frames: Sequence[Frame]) -> list[Floats]:
    """Each upright page's whole level and upright lines."""
    left, top, right, bottom = move_boxes(strokes.boxes, matrices_of(frames).take(strokes.pages, 2))
    width, height = right - left, bottom - top
    thin, upright = (np.minimum(width, height) <= THICKEST) & (width != height), height > width
    if not thin.any():
        return [np.empty((0, 4), np.float32) for _ in frames]
    lines = np.where(upright, (top, bottom, (left + right) / 2), (left, right, (top + bottom) / 2))
    (start, end, middle), groups = _joined(lines[:, thin], (2 * strokes.pages + upright)[thin])
    sides, long = np.array((start, middle - 0.25, end, middle + 0.25)), end - start >= _SHORTEST
    whole = np.where(groups % 2, sides[[1, 0, 3, 2]], sides).T[long]
    return [whole[own] for own in page_slices(groups[long] // 2, len(frames))]


def _joined(lines: Floats, groups: Indices) -> tuple[tuple[Floats, Floats, Floats], Indices]:
    """`lines` has a row each for their starts, their ends, and how far across they lie."""
    # Laying the lines end to end on one axis lets a single running maximum find every gap.
    offset = ranks(lines[2], groups, _ALIGNED) * 1e7
    order = (lines[0].clip(-1e6, 1e6) + offset).argsort(kind="stable")
    (start, end, middle), offset = lines.take(order, 1), offset[order]
    reach = np.maximum.accumulate(np.fmin(end, 1e6) + offset)
    firsts = np.concatenate(([True], (start + offset)[1:] > reach[:-1] + _BRIDGED)).nonzero()[0]
    return (start[firsts], np.maximum.reduceat(end, firsts), middle[firsts]), groups[order[firsts]]
