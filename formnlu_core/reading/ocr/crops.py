"""Cuts a line of text out of a page, in the shape that a recogniser takes."""

import math

import cv2
import numpy as np
from cv2.typing import MatLike

from formnlu_core.domain.geometry import Box, Floats, Pixels
from formnlu_core.models.shapes import LINE_HEIGHT
from formnlu_core.reading.ocr.line_areas import width_of

_SAME = np.eye(2, 3, dtype=np.float32)


def _is_light_on_dark(cut: MatLike, middle_grey: float) -> bool:
    """Heavy print can darken most of a line, but not also the strips just above and below it."""
    if cv2.mean(cut)[0] > middle_grey:
        return False
    return bool((cut[[len(cut) // 6, -len(cut) // 6]] < middle_grey).mean(axis=1).min() > 0.75)


def crop(
    pixels: Pixels, area: Box, height: int = LINE_HEIGHT, stretch: float = 1.0, slope: float = 0, frame: Floats = _SAME
) -> Pixels:
    """The area at the height asked for, with the paper white and the darkest ink black.

    `frame` takes the area's coordinates to the picture's, so that a skewed page is resampled only once.
    """
    width = width_of(area, height * stretch)
    (a, b, c), (d, e, f) = frame.tolist()
    down = area.height / height * math.hypot(a, b)
    # Sampling alone would skip thin strokes when it shrinks, so sample finer and then average.
    finer = 2 if down > 1.3 else 1
    across, step = area.width / width / finer, area.height / height / finer
    # OpenCV counts from the middle of a pixel.
    x, y = area.left + across / 2, area.top + (slope * (across - area.width) + step) / 2
    matrix = np.array(
        [((p + q * slope) * across, q * step, p * x + q * y + shift - 0.5) for p, q, shift in ((a, b, c), (d, e, f))]
    )
    flags = (cv2.INTER_CUBIC if down < 0.7 else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    cut = cv2.warpAffine(pixels, matrix, (width * finer, height * finer), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    if finer > 1:
        cut = cv2.resize(cut, (width, height), interpolation=cv2.INTER_AREA)
    darkest, lightest, _, _ = cv2.minMaxLoc(cut)
    if _is_light_on_dark(cut, (darkest + lightest) / 2):
        cut, darkest, lightest = 255 - cut, 255 - lightest, 255 - darkest
    gain = 255 / max(lightest - darkest, 90)
    return np.asarray(cv2.convertScaleAbs(cut, alpha=gain, beta=255 - lightest * gain), np.uint8)
