"""Finds tick boxes in a picture of a page, and how much ink each holds."""

import cv2
import numpy as np

from formnlu_core.domain.geometry import Box, Pixels
from formnlu_core.reading.documents.page import Raster

_SMALLEST, _LARGEST = 4.6, 22  # points
_PAPER = 175
_TICKED, _EMPTY = 0.1, 0.03  # shares of the inside that are ink
_SIDE, _WHOLE_SIDE = 0.6, 0.88  # shares of a row or column that are ink
_MARGIN = 8  # points above and below the text


def _is_framed(ink: Pixels, thickness: int) -> bool:
    """Whether all four sides are drawn. A letter such as O or D lacks corners."""
    sides = (ink[:thickness].max(0), ink[-thickness:].max(0), ink[:, :thickness].max(1), ink[:, -thickness:].max(1))
    return all(side.mean() >= _WHOLE_SIDE and side[:thickness].any() and side[-thickness:].any() for side in sides)


def drawn_boxes(picture: Raster, text: Box) -> list[tuple[Box, bool | None]]:
    """The squares level with this text, and whether each is ticked: None if that is not clear."""
    scale, first_row = picture.scale, max(round((text.top - _MARGIN) * picture.scale), 0)
    ink = (picture.pixels[first_row : round((text.bottom + _MARGIN) * scale)] < _PAPER).astype(np.uint8)
    # Only long level and upright strokes are kept, so that a tick which overshoots its box does not change its shape.
    length = round(_SMALLEST * scale) | 1
    level, upright = (cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(k, np.uint8)) for k in ((1, length), (length, 1)))
    _, _, parts, _ = cv2.connectedComponentsWithStats(strokes := np.maximum(level, upright))
    boxes = []
    for left, top, width, height, _ in parts[1:].tolist():
        part = strokes[top : top + height, left : left + width]
        rows, columns = (np.flatnonzero(part.mean(axis) > _SIDE).tolist() for axis in (1, 0))
        if not (rows and columns):
            continue
        # What is left of such a tick is cut off at the box's sides.
        left, top, width, height = (
            left + columns[0],
            top + rows[0],
            columns[-1] - columns[0] + 1,
            rows[-1] - rows[0] + 1,
        )
        if not (_SMALLEST < height / scale < _LARGEST and 0.78 < width / height < 1.3):
            continue
        square = ink[top : top + height, left : left + width]
        if _is_framed(square, max(round(0.14 * height), 2)):
            inset = round(0.24 * height)
            share = float(square[inset:-inset, inset:-inset].mean())
            box = Box(*(side / scale for side in (left, first_row + top, left + width, first_row + top + height)))
            boxes.append((box, True if share > _TICKED else False if share < _EMPTY else None))
    return boxes
