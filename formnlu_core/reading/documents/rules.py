"""Ruling lines, from the pieces that they are drawn in."""

import numpy as np

from formnlu_core.domain.geometry import Floats
from formnlu_core.reading.documents.content import Flags, Frame, move_boxes

THICKEST = 3.5  # points
_SHORTEST = 6.0
_ALIGNED = 1.2  # lines this close are one
_BRIDGED = 2.0  # and so are pieces with a gap this small
_NONE = np.empty((0, 4), np.float32)


def edges(points: Floats, moves: Flags, stroked: Flags) -> Floats:
    """Boxes for the sides of stroked paths and the whole of filled ones. `moves` marks where the pen was lifted."""
    sides = np.hstack((np.minimum(points[:-1], points[1:]), np.maximum(points[:-1], points[1:])))
    starts = np.flatnonzero(moves)
    shapes = np.hstack((np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)))
    return np.vstack((sides[(stroked & ~moves)[1:]], shapes[~stroked[starts]])).astype(np.float32)


def join_rules(pieces: list[Floats], frame: Frame) -> Floats:
    """Whole level and upright lines on the upright page."""
    left, top, right, bottom = move_boxes(np.concatenate(pieces or [_NONE]), frame.matrix).T
    width, height = right - left, bottom - top
    thin, upright = (np.minimum(width, height) <= THICKEST) & (width != height), height > width
    if not thin.any():
        return _NONE.copy()
    lines = np.where(upright, (top, bottom, (left + right) / 2), (left, right, (top + bottom) / 2))
    (start, end, middle), upright = _joined(lines[:, thin], upright[thin])
    sides = np.array((start, middle - 0.25, end, middle + 0.25), np.float32)
    whole: Floats = np.where(upright, sides[[1, 0, 3, 2]], sides).T[end - start >= _SHORTEST]
    return whole


def _joined(lines: Floats, upright: Flags) -> tuple[tuple[Floats, Floats, Floats], Flags]:
    """`lines` has a row each for their starts, their ends, and how far across they lie."""
    across = lines[2] + upright * 1e6
    order = across.argsort()
    # Laying the lines end to end on one axis lets a single running maximum find every gap.
    offset = np.zeros(len(order))
    offset[order[1:]] = (across[order[1:]] - across[order[:-1]] > _ALIGNED).cumsum() * 1e7
    order = (lines[0] + offset).argsort()
    (start, end, middle), offset = lines.take(order, 1), offset[order]
    reach = np.maximum.accumulate(end + offset)
    firsts = np.concatenate(([True], (start + offset)[1:] > reach[:-1] + _BRIDGED)).nonzero()[0]
    return (start[firsts], np.maximum.reduceat(end, firsts), middle[firsts]), upright[order[firsts]]
