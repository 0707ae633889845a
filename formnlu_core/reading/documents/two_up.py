"""A file that was printed or scanned with two pages to a sheet. Each half becomes a page."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.reading.documents.document import Document
from formnlu_core.reading.documents.page import Page, Raster

_WIDE = 1.2  # a sheet's width over its height
_GUTTER = 0.008  # of the width, on each side of the middle
_MOST_CROSSING = 1  # a stamp, or a fax's header


class Imposition(NamedTuple):
    """How the pages lie on the sheets of one size."""

    size: tuple[float, float]
    quarter_turns: int  # of a scan


class Half(NamedTuple):
    sheet: int
    side: int | None  # 0 for the left, 1 for the right, and None for a sheet of another size


def has_gutter(width: float, height: float, boxes: Floats) -> bool:
    """Whether nothing but paper runs down the middle of a wide page. `boxes` are its words or lines, and its rules."""
    crossing = (boxes[:, 0] < width * (0.5 + _GUTTER)) & (boxes[:, 2] > width * (0.5 - _GUTTER))
    crossing &= boxes[:, 2] - boxes[:, 0] > 2 * _GUTTER * width  # and not the fold's own line or shadow
    return width > _WIDE * height and len(boxes) > 20 and int(crossing.sum()) <= _MOST_CROSSING


def _is_blank_down_the_middle(pixels: Pixels) -> bool:
    """On one side of the fold at least, since that may cast a shadow."""
    middle, reach = pixels.shape[1] // 2, round(2 * _GUTTER * pixels.shape[1])
    strips = pixels[:, middle - reach : middle - reach // 3], pixels[:, middle + reach // 3 : middle + reach]
    return bool(min((strip.min(axis=1) < 128).mean() for strip in strips) < 0.02)


class TwoUp(Document):
    """A sheet whose content runs across the middle is left whole, with a blank page after it."""

    def __init__(self, sheets: Document, imposition: Imposition) -> None:
        self._sheets, self._turns, self.obstacle = sheets, imposition.quarter_turns, sheets.obstacle
        self.halves = [
            Half(sheet, side)
            for sheet in range(1, len(sheets) + 1)
            for side in ((0, 1) if np.allclose(sheets.size(sheet), imposition.size, rtol=0.03) else (None,))
        ]

    def __len__(self) -> int:
        return len(self.halves)

    def size(self, number: int) -> tuple[float, float]:
        sheet, side = self.halves[number - 1]
        short, long = sorted(size := self._sheets.size(sheet))
        return size if side is None else (long / 2, short)

    def page(self, number: int, rules: bool = True) -> Page:
        sheet, side = self.halves[number - 1]
        page = replace(self._sheets.page(sheet, rules), number=number)
        if side is None:
            return page
        if page.needs_ocr:
            return Page(number, *self.size(number), needs_ocr=True)
        if not has_gutter(page.width, page.height, np.vstack([page.boxes, page.rules])) and len(page.boxes) > 20:
            return Page(number, *self.size(number)) if side else page
        middle = page.width / 2
        shift = np.array([side * middle, 0] * 2, np.float32)
        words, lines = (((boxes[:, 0] + boxes[:, 2] > 2 * middle) == side) for boxes in (page.boxes, page.rules))
        kept = [page.words[word] for word in np.flatnonzero(words).tolist()]
        return Page(number, middle, page.height, kept, page.boxes[words] - shift, page.rules[lines] - shift)

    def text(self, number: int) -> str:
        return " ".join(self.page(number, rules=False).words)

    def raster(self, number: int) -> Raster:
        sheet, side = self.halves[number - 1]
        raster = self._sheets.raster(sheet)
        if side is None:
            return raster
        pixels = np.rot90(raster.pixels, self._turns)
        if _is_blank_down_the_middle(pixels):
            pixels = np.array_split(pixels, 2, axis=1)[side]
        elif side:
            pixels = np.full((len(pixels), pixels.shape[1] // 2), 255, np.uint8)
        return Raster(np.ascontiguousarray(pixels), raster.scale)

    def seems_joined(self) -> bool:
        return True

    def close(self) -> None:
        self._sheets.close()
