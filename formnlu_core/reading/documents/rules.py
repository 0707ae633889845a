"""Ruling lines, from the pieces that they are drawn in."""

import numpy as np

from formnlu_core.domain.geometry import Floats
from formnlu_core.reading.documents.content import Flags, Frame, move_boxes

THICKEST = 3.5  # points
_SHORTEST = 6.0
_ALIGNED = 1.2  # lines this close are one
_BRIDGED = 2.0  # and so are pieces with a gap this small


def edges(points: Floats, moves: Flags, stroked: Flags) -> Floats:
    """Boxes for the sides of stroked paths and the whole of filled ones. `moves` marks where the pen was lifted."""
    sides = np.hstack((np.minimum(points[:-1], points[1:]), np.maximum(points[:-1], points[1:])))
    starts = np.flatnonzero(moves)
    shapes = np.hstack((np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)))
    return np.vstack((sides[(stroked & ~moves)[1:]], shapes[~stroked[starts]])).astype(np.float32)


def join_rules(pieces: list[Floats], frame: Frame) -> Floats:
    """Whole level and upright lines on the upright page."""
    boxes = move_boxes(np.vstack(pieces) if pieces else np.empty((0, 4), np.float32), frame.matrix)
    swap = (1, 0, 3, 2)
    return np.vstack((_level_lines(boxes), _level_lines(boxes[:, swap])[:, swap]))


def _level_lines(boxes: Floats) -> Floats:
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    boxes = boxes[(height <= THICKEST) & (width > height)]
    if not len(boxes):
        return np.empty((0, 4), np.float32)
    middles = (boxes[:, 1] + boxes[:, 3]) / 2
    order = middles.argsort()
    boxes, middles = boxes[order], middles[order]
    # Laying the lines end to end on one axis lets a single running maximum find every gap.
    offset = np.concatenate(([False], middles[1:] - middles[:-1] > _ALIGNED)).cumsum() * 1e7
    order = (boxes[:, 0] + offset).argsort()
    boxes, middles, offset = boxes[order], middles[order], offset[order]
    reach = np.maximum.accumulate(boxes[:, 2] + offset)
    starts = np.flatnonzero(np.concatenate(([True], (boxes[:, 0] + offset)[1:] > reach[:-1] + _BRIDGED)))
    left, right, middle = boxes[starts, 0], np.maximum.reduceat(boxes[:, 2], starts), middles[starts]
    lines: Floats = np.array([left, middle - 0.25, right, middle + 0.25], np.float32).T[right - left >= _SHORTEST]
    return lines
