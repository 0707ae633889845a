"""Turns a picture of a page upright and level."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.reading.documents.page import Raster

_LARGEST_SKEW = 8.0  # degrees
_SMALLEST_SKEW = 0.12
_SAMPLE = 5000  # inked points
_FRACTIONS = np.random.default_rng(0).random(2 * _SAMPLE).astype(np.float32)
_A4_LENGTH = 842


@dataclass(frozen=True)
class Straightened:
    """A picture, left as it is, with the way to see it upright."""

    raster: Raster
    frame: Floats  # from points on the upright page to the picture's pixels
    width: float
    height: float
    quarter_turns: int
    halves: list[Pixels] = field(default_factory=list)  # the picture at a half, a quarter and so on, once needed

    @property
    def usual_scale(self) -> float:
        """Pixels to a point at which the page is about the size that the detector knows."""
        length = max(self.width, self.height)
        return 1.0 if 740 < length < 940 else _A4_LENGTH / length

    @cached_property
    def usual_view(self) -> Pixels:
        return self.view(self.usual_scale)

    def view(self, scale: float) -> Pixels:
        pixels, frame = self.raster.pixels, self.frame
        # Halving is quick and averages every pixel. What is left to shrink, plain sampling can do.
        for level in range(math.ceil(math.log2(self.raster.scale / scale / 1.45))):
            if level == len(self.halves):
                size = (pixels.shape[1] // 2, pixels.shape[0] // 2)
                halved = cv2.resize(pixels[: size[1] * 2, : size[0] * 2], size, interpolation=cv2.INTER_AREA)
                self.halves.append(np.asarray(halved, np.uint8))
            pixels, frame = self.halves[level], frame * np.float32(0.5)
        matrix = frame / (scale, scale, 1)
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from the middle of a pixel
        size = (max(round(self.width * scale), 1), max(round(self.height * scale), 1))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(pixels, matrix, size, flags=flags, borderValue=(255,)), np.uint8)


def _turned(raster: Raster, quarter_turns: int, skew: float) -> Straightened:
    rows, columns = raster.pixels.shape
    width, height = np.array((rows, columns) if quarter_turns % 2 else (columns, rows)) / raster.scale
    angle = np.radians(90 * quarter_turns + skew)
    rotation = raster.scale * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    shift = (columns / 2, rows / 2) - rotation @ (width / 2, height / 2)
    return Straightened(
        raster, np.column_stack([rotation, shift]).astype(np.float32), float(width), float(height), quarter_turns
    )


def _skew(pixels: Pixels) -> float:
    """The angle along which the upper edges of the ink line up best."""
    edges = np.flatnonzero(cv2.subtract(pixels[2:-12], pixels[4:-10]) > 50) if len(pixels) > 20 else np.empty(0, int)
    if len(edges) < 100:
        return 0.0
    y, x = np.divmod(edges[:: max(len(edges) // _SAMPLE, 1)], pixels.shape[1])
    # The fractions are there because whole rows would favour no skew at all. The width keeps every row above zero.
    across, down = x.astype(np.float32), (y + pixels.shape[1]).astype(np.float32) + _FRACTIONS[: len(y)]

    def sharpness(degrees: float) -> int:
        counts = np.bincount((down - across * math.tan(math.radians(degrees))).astype(np.intp))
        return int(counts @ counts)

    best = 0.0
    for step, reach in ((0.5, _LARGEST_SKEW), (0.08, 0.4)):
        best = max((best + np.arange(-reach, reach + step / 2, step)).tolist(), key=sharpness)
    return best if abs(best) > _SMALLEST_SKEW else 0.0


def straighten(raster: Raster, quarter_turns: int = 0) -> Straightened:
    square = _turned(raster, quarter_turns, 0)
    skew = _skew(square.usual_view)
    return replace(_turned(raster, quarter_turns, skew), halves=square.halves) if skew else square
