"""Decides whether a page shows text that its text layer lacks."""

from collections.abc import Callable

import numpy as np

from formnlu_core.reading.documents.content import Artwork
from formnlu_core.reading.documents.page import Page, Raster

_UNMAPPED = 6  # characters
_PICTURE_SHARE = 0.04  # of the page: more than a logo or a signature
_CURVES = 1500  # segments: more than most logos
_EDGES_PER_CHARACTER = 8  # at a pixel to a point
_CONTRAST = 48
_RULE_HEIGHT = 12  # pixels: an edge that runs this far is no letter
_FEW, _MANY = 60, 400  # characters


def may_picture_text(artwork: Artwork, size: tuple[float, float]) -> bool:
    return artwork.picture_area >= _PICTURE_SHARE * size[0] * size[1] or artwork.curves >= _CURVES


def needs_ocr(page: Page, artwork: Artwork, unmapped: int, backdrop: Callable[[], Raster]) -> bool:
    """`backdrop` pictures the page without its text. It costs as much as the words, so it is the last resort."""
    if unmapped >= _UNMAPPED:
        return True
    if not page.words:
        return artwork.picture_area > 0 or artwork.curves > 0
    if not may_picture_text(artwork, (page.width, page.height)):
        return False
    return _pictured_characters(backdrop()) > min(_FEW + sum(map(len, page.words)), _MANY)


def _pictured_characters(raster: Raster) -> float:
    """A rough count, from the short sharp edges that print has and that rules, tints and letterheads lack."""
    pixels = raster.pixels.astype(np.int16)
    steps = pixels[:, :-2] - pixels[:, 2:] > _CONTRAST
    edges = steps[:, 1:] & ~steps[:, :-1]
    ruled = steps[:, 1:] & np.roll(steps[:, 1:], _RULE_HEIGHT // 2, 0) & np.roll(steps[:, 1:], -_RULE_HEIGHT // 2, 0)
    return np.count_nonzero(edges & ~ruled) / _EDGES_PER_CHARACTER
