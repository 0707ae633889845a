"""What every reader, and OCR, makes of a page."""

from dataclasses import dataclass, field

import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels


def _no_boxes() -> Floats:
    return np.empty((0, 4), np.float32)


@dataclass(slots=True)
class Page:
    """The words and ruling lines of an upright page. Lengths are points, boxes are (left, top, right, bottom)."""

    number: int  # from 1
    width: float
    height: float
    words: list[str] = field(default_factory=list)  # in no promised order
    boxes: Floats = field(default_factory=_no_boxes)  # one for each word: a line high, whatever its letters
    rules: Floats = field(default_factory=_no_boxes)  # thin boxes, level or upright
    needs_ocr: bool = False  # what it shows is not in its text layer
    confidences: Floats | None = None  # for each word, where OCR read the page


@dataclass(frozen=True, slots=True)
class Raster:
    """A picture of a page, with square pixels. It may still be skewed or lie on its side."""

    pixels: Pixels
    scale: float  # pixels to a point
