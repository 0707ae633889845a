"""What scanners and fax machines do to ink. Canvases hold 0 for paper and 255 for ink."""

from functools import cache

import cv2
import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels

_NOISE_SIDE = 2600


@cache
def _noise_sheet() -> Floats:
    return np.random.default_rng(0).standard_normal((_NOISE_SIDE, _NOISE_SIDE), np.float32)


def noise(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Cut from one sheet, since drawing fresh numbers would take longer than all the painting."""
    top, left = (rng.integers(max(_NOISE_SIDE - side, 1)) for side in shape)
    cut = _noise_sheet()[top : top + shape[0], left : left + shape[1]]
    return cut if cut.shape == shape else np.resize(cut, shape)


def resample(ink: Pixels, across: float, down: float, interpolation: int = cv2.INTER_AREA) -> Pixels:
    size = (max(round(ink.shape[1] * across), 2), max(round(ink.shape[0] * down), 2))
    return np.asarray(cv2.resize(ink, size, interpolation=interpolation), np.uint8)


def one_bit(ink: Pixels, rng: np.random.Generator, threshold: float, roughness: float) -> Pixels:
    """A low threshold fattens strokes, and a high one breaks them."""
    rough = ink + noise(rng, ink.shape) * roughness * (ink > 12)
    return (rough > threshold).astype(np.uint8) * np.uint8(255)


def speckle(ink: Pixels, rng: np.random.Generator, share: float) -> None:
    count = rng.poisson(ink.size * share)
    ink[rng.integers(ink.shape[0], size=count), rng.integers(ink.shape[1], size=count)] = 255


def streak(ink: Pixels, rng: np.random.Generator) -> None:
    """Dirt on a fax's glass draws a broken line down the page."""
    column = ink[:, rng.integers(ink.shape[1])]
    column[rng.random(len(column)) < rng.uniform(0.3, 1)] = 255


def on_paper(ink: Pixels, rng: np.random.Generator, paper: float = 255, black: float = 0, grain: float = 0) -> Pixels:
    grey = paper - ink * np.float32((paper - black) / 255)
    if grain:
        grey += noise(rng, ink.shape) * grain
    pixels: Pixels = grey.clip(0, 255).astype(np.uint8)
    return pixels


def compress(pixels: Pixels, quality: int) -> Pixels:
    _, jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
