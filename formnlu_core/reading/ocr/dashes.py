"""Looks in the ink for a minus sign, which is so small that a recogniser can miss it and be sure."""

import re
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Box, Floats
from formnlu_core.reading.layout.straightening import Straightened
from formnlu_core.reading.ocr.crops import crop

_SMALLEST = 13  # pixels to a line. In less, a dash and a digit blur into one
_HEIGHT = 32  # pixels of the picture
_BAND = 22  # of those, in the middle of the line
_SHORTEST, _LONGEST = 5, 24  # of those, in a dash
_INK = 140
_REACH = 12  # line heights from a figure, within which its cell begins
_BEFORE, _AFTER = 1.3, 0.8  # line heights around the first character's middle
# The picture's columns, as far as that middle: paper, a dash, perhaps a gap, and the character's own ink.
_DASHED = re.compile(r" {3}(?:-{6,24} {1,12}[-#]|(?P<touching>-{7,24})#)[-#]{0,18}$|  -{4,5} {1,8}[-#]{1,18}$")


def has_dash(page: Straightened, line: Box, middle: float) -> bool:
    """Whether a dash stands just before the line's first character, whose `middle` is this far across."""
    if line.height * page.raster.scale < _SMALLEST:
        return False
    area = Box(middle - _BEFORE * line.height, line.top, middle + _AFTER * line.height, line.bottom)
    ink = crop(page.raster.pixels, area, _HEIGHT, frame=page.frame) < _INK
    ink[ink.mean(axis=1) > 0.9] = False  # a level rule
    start = round(_BEFORE * _HEIGHT)
    rows = np.flatnonzero(ink[:, start - 4 :].sum(axis=1) > 1)
    if len(rows) < _HEIGHT / 3:
        return False
    top, height = rows[0], rows[-1] - rows[0]
    columns = ink[top : top + height + 1, : start + 1]
    inked, central = columns.sum(axis=0), columns[round(0.33 * height) : round(0.75 * height)].sum(axis=0)
    kinds = np.where(inked == 0, 0, np.where((inked == central) & (inked < 0.28 * height), 1, 2))
    found = _DASHED.search("".join(" -#"[kind] for kind in kinds.tolist()).rstrip(" "))
    if not (found and found["touching"]):
        return found is not None
    # The tip of a 4 is thin ink that touches a stem too, but its upper edge rises.
    edge = columns[:, found.start("touching") + 1 : found.end("touching") - 1].argmax(axis=0)
    return bool(np.ptp(edge) <= 1)


def lone_dashes(page: Straightened, figures: Floats, others: Floats) -> Iterator[tuple[int, Box]]:
    """Each dash that stands alone to the left of a figure, with that figure's place. `others` are all lines and rules.

    A spreadsheet's accounting format sets the minus at the cell's left, where the detector takes it for dirt.
    """
    lefts, tops, _, bottoms = figures.T[..., None]
    middles, heights = (tops + bottoms) / 2, (bottoms - tops)[:, 0]
    before = (others[:, 1] < middles) & (middles < others[:, 3]) & (others[:, 0] < lefts - 1)
    starts = np.maximum(np.where(before, others[:, 2], 0).max(axis=1, initial=0) + 1, lefts[:, 0] - _REACH * heights)
    has_room = (lefts[:, 0] - starts > heights) & (heights * page.raster.scale >= _SMALLEST)
    for place in np.flatnonzero(has_room).tolist():
        left, top, _, bottom = figures[place].tolist()
        margin, start = 0.15 * (bottom - top), float(starts[place])
        area = Box(start, top + margin, left - margin, bottom - margin)
        ink = crop(page.raster.pixels, area, _BAND, frame=page.frame) < _INK
        if ink.any() and (columns := _only_dash(ink)):
            step = area.width / ink.shape[1]
            yield place, Box(start + columns.start * step, top, start + columns.stop * step, bottom)


def _only_dash(ink: NDArray[np.bool_]) -> range | None:
    """Its columns, if the picture has nothing else but specks."""
    blots = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:, :4].tolist()
    marks = [blot for blot in blots if max(blot[2:]) >= _SHORTEST]
    if len(marks) != 1:
        return None
    [(left, top, width, height)] = marks
    is_clear = left > 0 and left + width < ink.shape[1] and top > 0.25 * _BAND and top + height <= 0.85 * _BAND
    return range(left, left + width) if is_clear and 1.4 * height <= width <= _LONGEST else None
