"""What every reader, and OCR, makes of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels


def _no_boxes() -> Floats:
    return np.empty((0, 4), np.float32)


class Ink(Protocol):
    """What OCR keeps of a word that it is not sure of."""

    text: str  # as the page has it

    def spellings(self) -> Sequence[tuple[str, float]]:
        """What it may say, the likeliest first. What their probabilities leave over is that of none of them."""

    def read_again(self) -> None:
        """Has the close reader read it too, if it has not and the pixels are still kept."""

    def release(self) -> None:
        """Lets the pixels go. Its spellings stay as they are."""


Inks = tuple[Ink, ...]  # of the words in a text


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
    inks: dict[int, Ink] | None = None  # by the word's place, where OCR read the page. A sure word has none


@dataclass(frozen=True, slots=True)
class Raster:
    """A picture of a page, with square pixels. It may still be skewed or lie on its side."""

    pixels: Pixels
    scale: float  # pixels to a point
