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
_CLOSER = 1.6


def _levelled(pixels: Pixels) -> Pixels:
    """Grey paper is made white, and faint print black."""
    counts = np.cumsum(np.bincount(pixels[::3, ::3].ravel(), minlength=256))
    darkest, paper = np.searchsorted(counts, (0.001 * counts[-1], 0.6 * counts[-1]))
    levels = (255 - 255 * (paper - np.arange(256)) / max(paper - darkest, 100)).round().clip(0, 255).astype(np.uint8)
    below, right = (-side % SIDE_MULTIPLE for side in pixels.shape)
    padded = cv2.copyMakeBorder(cv2.LUT(pixels, levels), 0, below, 0, right, cv2.BORDER_CONSTANT, value=(255,))
    return np.asarray(padded, np.uint8)


def detector_maps(pictures: Sequence[Pixels]) -> list[Cells]:
    return ask(Model.DETECTOR, [_levelled(picture) for picture in pictures])


def detect(page: Straightened) -> Lines:
    """The page's lines, in points."""
    scale = page.usual_scale
    lines = lines_of(detector_maps([page.view(scale)])[0])
    if len(lines) > 20 and np.median(lines.boxes[:, 3] - lines.boxes[:, 1]) < _SMALL_PRINT:
        scale *= _CLOSER
        lines = lines_of(detector_maps([page.view(scale)])[0])
    if classifier := plugin(PAPER_LAYOUT, backend().device):
        classifier.classify(lines, page.view(scale))
    lines.boxes /= scale
    return lines
