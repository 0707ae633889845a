"""Paints a sheet, and then scans or faxes it."""

import cv2
import numpy as np

from formnlu_core.domain.geometry import Box, Pixels
from formnlu_core.samples import damage, ink
from formnlu_core.samples.sheet import Sheet
from formnlu_core.samples.typecase import Typecase

WATERMARK = "For personal use only"


def _fill(canvas: Pixels, box: Box, scale: float, darkness: int) -> None:
    left, top = max(round(box.left * scale), 0), max(round(box.top * scale), 0)
    width, height = box.width * scale, box.height * scale
    area = canvas[top : top + max(round(height), 1), left : left + max(round(width), 1)]
    np.maximum(area, np.uint8(darkness * min(width, height, 1) ** 0.5), out=area)


def paint(
    sheet: Sheet, scale: float, case: Typecase, rng: np.random.Generator, hand: ink.Hand, depth: float | None = None
) -> Pixels:
    """The ink on the sheet, down to `depth` points, with `scale` pixels to a point."""
    depth = depth or sheet.height
    canvas = np.zeros((round(depth * scale), round(sheet.width * scale)), np.uint8)
    fonts = {}
    white_on_dark = bool(sheet.shades) and rng.random() < 0.4
    for shade in sheet.shades * (not white_on_dark):
        _fill(canvas, shade, scale, 45)
    for rule in sheet.rules:
        _fill(canvas, rule, scale, 255)
    for run in sheet.runs:
        if run.top > depth:
            continue
        origin, size, width = (run.left * scale, run.baseline * scale), run.type.size * scale, run.width * scale
        if run.type.by_hand:
            ink.write_strokes(canvas, ink.trace(" ".join(run.text.split()), hand, rng), hand.pen, origin, size, width)
        else:
            if run.type.font not in fonts:
                fonts[run.type.font] = case.pick(rng, run.type.bold)
            ink.print_text(canvas, run.text, fonts[run.type.font], origin, size, width)
    for shade in sheet.shades * white_on_dark:
        left, top, right, bottom = (round(side * scale) for side in shade)
        canvas[top:bottom, left:right] = (255 - canvas[top:bottom, left:right]) * 0.85
    return canvas


def add_watermark(canvas: Pixels, scale: float, case: Typecase, rng: np.random.Generator) -> None:
    strip = np.zeros((round(55 * scale), canvas.shape[0]), np.uint8)
    origin = (rng.uniform(150, 250) * scale, 42 * scale)
    ink.print_text(strip, WATERMARK, case.pick(rng, bold=False), origin, 42 * scale, 420 * scale)
    left = round(rng.uniform(0, 25) * scale)
    area = canvas[:, left : left + len(strip)]
    np.maximum(area, np.rot90(strip) // np.uint8(rng.choice((1, 2, 4, 6, 8))), out=area)


def add_marks(canvas: Pixels, scale: float, rng: np.random.Generator) -> None:
    """A bar code or a logo in a top corner, and the black edge of a scanner's bed."""
    left = rng.choice((rng.uniform(20, 70), rng.uniform(440, 500)))
    top = rng.uniform(15, 60)
    if rng.random() < 0.5:
        for x in np.cumsum(rng.uniform(1.5, 4, 26)):
            _fill(canvas, Box(left + x, top, left + x + rng.uniform(0.5, 2), top + 20), scale, 255)
    else:
        centre, radius = (round(left * scale), round(top * scale)), round(rng.uniform(8, 22) * scale)
        cv2.circle(canvas, centre, radius, (int(rng.integers(120, 256)),), int(rng.choice((-1, 2))))
    if rng.random() < 0.4:
        canvas[:, : round(rng.uniform(1, 12) * scale)] = 255


def skew(canvas: Pixels, degrees: float) -> Pixels:
    height, width = canvas.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return np.asarray(cv2.warpAffine(canvas, matrix, (width, height)), np.uint8)


def fax(canvas: Pixels, rng: np.random.Generator, fine: bool, threshold: float = 105) -> Pixels:
    """One bit deep, with half as many rows unless it is `fine`. It is still ink, not paper."""
    sent = damage.one_bit(canvas if fine else damage.resample(canvas, 1, 0.5), rng, threshold, 14)
    damage.speckle(sent, rng, rng.uniform(0, 0.0004))
    if rng.random() < 0.2:
        damage.streak(sent, rng)
    return sent
