"""Runs the detector."""

from collections.abc import Sequence

import cv2
import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.domain.options import Device
from formnlu_core.models.inference import Model, network
from formnlu_core.models.plugins import PAPER_LAYOUT, plugin
from formnlu_core.models.shapes import CELL_HEIGHT, CELL_WIDTH, SIDE_MULTIPLE
from formnlu_core.reading.layout.maps import Lines, lines_of
from formnlu_core.reading.layout.straightening import Straightened

_SMALL_PRINT = 6.6  # pixels to a line. The detector gives even the smallest print about 6
_CLOSER = 1.6
_GPU_BATCH = 16


def _ink(pixels: Pixels) -> Floats:
    """Grey paper is made white, and faint print black."""
    darkest, paper = np.quantile(pixels[::3, ::3], (0.001, 0.6))
    ink = np.subtract(paper, pixels, dtype=np.float32)
    ink *= 1 / max(paper - darkest, 100)
    padding = [-side % SIDE_MULTIPLE for side in ink.shape]
    return np.asarray(cv2.copyMakeBorder(ink.clip(0, 1), 0, padding[0], 0, padding[1], cv2.BORDER_CONSTANT), np.float32)


def detector_maps(pictures: Sequence[Pixels], device: Device) -> list[Floats]:
    """A GPU takes pages of one size together. A CPU is quicker with one at a time."""
    maps: dict[int, Floats] = {}
    inks = [_ink(picture) for picture in pictures]
    size = _GPU_BATCH if device is Device.CUDA else 1
    for shape in {ink.shape for ink in inks}:
        alike = [place for place, ink in enumerate(inks) if ink.shape == shape]
        for start in range(0, len(alike), size):
            places = alike[start : start + size]
            outputs = network(Model.DETECTOR, device)(np.stack([inks[place] for place in places])[:, None])[0]
            maps.update(zip(places, outputs, strict=True))
    shapes = enumerate(picture.shape for picture in pictures)
    return [maps[place][: -(-rows // CELL_HEIGHT), : -(-columns // CELL_WIDTH)] for place, (rows, columns) in shapes]


def detect(pages: Sequence[Straightened], device: Device) -> list[Lines]:
    """The lines of each page, in points."""
    found = []
    for page, maps in zip(pages, detector_maps([page.view(page.usual_scale) for page in pages], device), strict=True):
        lines, scale = lines_of(maps), page.usual_scale
        is_small = len(lines) > 20 and np.median(lines.boxes[:, 3] - lines.boxes[:, 1]) < _SMALL_PRINT
        if is_small:
            scale *= _CLOSER
            lines = lines_of(detector_maps([page.view(scale)], device)[0])
        if classifier := plugin(PAPER_LAYOUT, device.value):
            classifier.classify(lines, page.view(scale))
        lines.boxes /= scale
        found.append(lines)
    return found
