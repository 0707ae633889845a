"""Runs the detector."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Pixels
from formnlu_core.models.backend import Cells
from formnlu_core.models.inference import Model
from formnlu_core.models.plugins import PAPER_LAYOUT, plugin
from formnlu_core.models.shapes import SIDE_MULTIPLE
from formnlu_core.reading.layout.maps import Lines, lines_of
from formnlu_core.reading.layout.straightening import Straightened
from formnlu_core.reading.scheduling import ask, backend

_SMALL_PRINT, _TINY_PRINT = 7.5, 6.2  # pixels to a line
_SURE, _UNSURE_SHARE, _UNSURE_LINES = 0.85, 0.45, (10, 25)
_CLOSER, _COARSE = 1.6, 0.7
_INK = 200  # anything darker
_MARGIN, _SPECK = 16, 5  # pixels: of paper that is kept around the ink, and of ink


def _levelled(pixels: Pixels) -> Pixels:
    """Grey paper is made white, and faint print black."""
    counts = np.cumsum(cv2.calcHist([pixels[::3, ::3]], [0], None, [256], [0, 256]))
    darkest, paper = np.searchsorted(counts, (0.001 * counts[-1], 0.6 * counts[-1]))
    levels = (255 - 255 * (paper - np.arange(256)) / max(paper - darkest, 100)).round().clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(pixels, levels), np.uint8)


def _padded(pixels: Pixels, least: tuple[int, ...] | None = None) -> Pixels:
    sides = zip(pixels.shape, least or pixels.shape, strict=True)
    below, right = (wanted - side + -wanted % SIDE_MULTIPLE for side, wanted in sides)
    return np.asarray(cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(255,)), np.uint8)


def detector_maps(pictures: Sequence[Pixels]) -> list[Cells]:
    return ask(Model.DETECTOR, [_padded(_levelled(picture)) for picture in pictures])


def _inked(counts: NDArray[np.int32]) -> NDArray[np.intp]:
    """The rows, or columns, that are near more ink than a speck has."""
    nearby = np.convolve(counts.ravel(), np.ones(2 * _MARGIN + 1, np.int32))[_MARGIN:-_MARGIN]
    return np.flatnonzero(nearby > _SPECK)


def _lines_on(picture: Pixels) -> Lines:
    """The detector is spared the margins and blank stretches, but a GPU does better with pages all of one size."""
    pixels = _levelled(picture)
    ink = (pixels < _INK).view(np.uint8)
    columns, rows = (_inked(np.asarray(cv2.reduce(ink, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S))) for axis in (0, 1))
    if not (len(rows) and len(columns)):  # a blank page
        rows = columns = np.arange(1)
    inked = _padded(pixels[rows, columns[0] : columns[-1] + 1], pixels.shape if backend().gathers else None)
    lines = lines_of(ask(Model.DETECTOR, [inked])[0])
    middles = lines.boxes[:, 1::2].mean(axis=1).astype(np.intp).clip(0, len(rows) - 1)
    lines.boxes[:, ::2] += columns[0]
    lines.boxes[:, 1::2] += (rows[middles] - middles)[:, None]
    return lines


def _is_too_small(lines: Lines) -> bool:
    """The detector can take two lines of the smallest print for one of a usual height, but is then unsure of it."""
    heights = lines.boxes[:, 3] - lines.boxes[:, 1]
    unsure = (lines.scores < _SURE) & (heights < _SMALL_PRINT)
    is_tiny = len(lines) > 20 and np.median(heights) < _TINY_PRINT
    return bool(is_tiny or unsure.sum() >= np.clip(_UNSURE_SHARE * len(lines), *_UNSURE_LINES))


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
    if _is_too_small(lines):
        scale *= _CLOSER
        lines = _lines_on(page.view(scale))
    if classifier := plugin(PAPER_LAYOUT, backend().device):
        classifier.classify(lines, page.view(scale))
    lines.boxes /= scale
    return lines
