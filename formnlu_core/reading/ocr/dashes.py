"""Looks in the ink for a minus sign, which is so small that a recogniser can miss it and be sure."""

import re

import numpy as np

from formnlu_core.domain.geometry import Box
from formnlu_core.reading.layout.straightening import Straightened
from formnlu_core.reading.ocr.crops import crop

_SMALLEST = 13  # pixels to a line. In less, a dash and a digit blur into one
_HEIGHT = 32  # pixels of the picture
_BEFORE, _AFTER = 1.3, 0.8  # line heights around the first character's middle
# The picture's columns, as far as that middle: paper, a dash, perhaps a gap, and the character's own ink.
_DASHED = re.compile(r" {3}(?:-{6,24} {1,12}[-#]|(?P<touching>-{7,24})#)[-#]{0,18}$|  -{4,5} {1,8}[-#]{1,18}$")


def has_dash(page: Straightened, line: Box, middle: float) -> bool:
    """Whether a dash stands just before the line's first character, whose `middle` is this far across."""
    if line.height * page.raster.scale < _SMALLEST:
        return False
    area = Box(middle - _BEFORE * line.height, line.top, middle + _AFTER * line.height, line.bottom)
    ink = crop(page.raster.pixels, area, _HEIGHT, frame=page.frame) < 140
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
