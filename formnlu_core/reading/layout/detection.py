"""Runs the detector."""

from collections.abc import Sequence

import cv2
import numpy as np

from formnlu_core.domain.geometry import Pixels
from formnlu_core.models.backend import Cells
from formnlu_core.models.inference import Model
from formnlu_core.models.plugins import PAPER_LAYOUT, plugin
from formnlu_core.models.shapes import SIDE_MULTIPLE
from formnlu_core.reading.layout.maps import Lines, lines_of
from formnlu_core.reading.layout.straightening import Straightened
from formnlu_core.reading.scheduling import ask, backend

_SMALL_PRINT = 6.6  # pixels to a line. The detector gives even the smallest print about 6
_CLOSER, _COARSE = 1.6, 0.7
_INK = 200  # anything darker
_MARGIN = 24  # pixels of paper that are kept below the ink


def _levelled(pixels: Pixels) -> Pixels:
    """Grey paper is made white, and faint print black."""
    counts = np.cumsum(np.bincount(pixels[::3, ::3].ravel(), minlength=256))
    darkest, paper = np.searchsorted(counts, (0.001 * counts[-1], 0.6 * counts[-1]))
    levels = (255 - 255 * (paper - np.arange(256)) / max(paper - darkest, 100)).round().clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(pixels, levels), np.uint8)


def _padded(pixels: Pixels) -> Pixels:
    below, right = (-side % SIDE_MULTIPLE for side in pixels.shape)
    return np.asarray(cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(255,)), np.uint8)


def detector_maps(pictures: Sequence[Pixels]) -> list[Cells]:
    return ask(Model.DETECTOR, [_padded(_levelled(picture)) for picture in pictures])


def _lines_on(picture: Pixels) -> Lines:
    """A CPU is spared the blank foot of a page. A GPU does better with pages that are all of one size."""
    pixels = _levelled(picture)
    if not backend().gathers:
        pixels = pixels[: np.flatnonzero(pixels.min(axis=1) < _INK).max(initial=0) + _MARGIN]
    return lines_of(ask(Model.DETECTOR, [_padded(pixels)])[0])


def detect_coarsely(page: Straightened) -> Lines:
    """At half the cost. It finds titles and prompts, but may miss small print."""
    scale = page.usual_scale * _COARSE
    lines = _lines_on(page.view(scale))
    lines.boxes /= scale
    return lines


def detect(page: Straightened) -> Lines:
    """The page's lines, in points."""
    scale = page.usual_scale
    lines = _lines_on(page.usual_view)
    if len(lines) > 20 and np.median(lines.boxes[:, 3] - lines.boxes[:, 1]) < _SMALL_PRINT:
        scale *= _CLOSER
        lines = _lines_on(page.view(scale))
    if classifier := plugin(PAPER_LAYOUT, backend().device):
        classifier.classify(lines, page.view(scale))
    lines.boxes /= scale
    return lines
