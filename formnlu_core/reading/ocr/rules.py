"""Finds the ruling lines on a scan."""

import cv2
import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.reading.layout.straightening import Straightened

_SCALE = 1.5
_SHORTEST_LEVEL, _SHORTEST_UPRIGHT, _THICKEST = 30, 13, 4  # points
_CONTRAST = 45


def _kernel(rows: float, columns: float) -> Pixels:
    return np.ones((round(rows * _SCALE) | 1, round(columns * _SCALE) | 1), np.uint8)


def _level_runs(pixels: Pixels, shortest: float) -> Floats:
    """What is dark all along is found first, so that print or a rule that touches it cannot break it."""
    unbroken = cv2.morphologyEx(cv2.erode(pixels, np.ones((2, 1), np.uint8)), cv2.MORPH_CLOSE, _kernel(0, shortest))
    thin = cv2.morphologyEx(unbroken, cv2.MORPH_BLACKHAT, _kernel(_THICKEST, 0)) > _CONTRAST
    runs = cv2.morphologyEx(thin.astype(np.uint8), cv2.MORPH_OPEN, _kernel(0, shortest))
    joined = cv2.morphologyEx(runs, cv2.MORPH_CLOSE, _kernel(0, 6))
    outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    left, top, width, height = np.array([cv2.boundingRect(outline) for outline in outlines[::-1]]).reshape(-1, 4).T
    middle = top + (height - 1) / 2
    sides = [left, middle - 0.4, left + width, middle + 0.4]
    return np.asarray(np.column_stack(sides) / _SCALE, np.float32)


def _is_on_paper(pixels: Pixels, upright: Floats) -> bool:
    """In a dark band, the gaps between white letters are thin dark lines too."""
    x, top, _, bottom = (upright * _SCALE).astype(int).tolist()
    around = pixels[top:bottom:2, max(x - 12, 0) : x + 12]
    return bottom - top > 120 or not around.size or bool(around.mean() > 150)


def find_rules(page: Straightened, lines: Floats) -> Floats:
    """`lines` are the boxes of the text, whose own strokes are no rules."""
    pixels = page.view(_SCALE)
    level = _level_runs(pixels, _SHORTEST_LEVEL)
    upright = _level_runs(np.asarray(cv2.transpose(pixels), np.uint8), _SHORTEST_UPRIGHT)[:, (1, 0, 3, 2)]
    rules = np.vstack([level, upright[[_is_on_paper(pixels, rule) for rule in upright]]])
    within = (rules[:, None, :2] > lines[:, :2] - (2, 0)) & (rules[:, None, 2:] < lines[:, 2:] + (2, -1))
    # Letters above one another can line up into a short upright, but it runs through their lines.
    short = (rules[:, 2:] - rules[:, :2]).max(axis=1) < _SHORTEST_LEVEL
    x, y = ((rules[short, :2] + rules[short, 2:]) / 2).T[:, :, None]
    through = (x > lines[:, 0] - 0.5) & (x < lines[:, 2] - 1) & (y > lines[:, 1] - 3) & (y < lines[:, 3] + 3)
    is_text = np.all(within, axis=2).any(axis=1)
    is_text[short] |= through.any(axis=1)
    outside: Floats = rules[~is_text]
    return outside
