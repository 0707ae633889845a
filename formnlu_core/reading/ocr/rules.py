"""Finds the ruling lines on a scan."""

import cv2
import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.reading.layout.straightening import Straightened

_SCALE = 1.5
_SHORTEST_LEVEL, _SHORTEST_UPRIGHT, _THICKEST = 30, 13, 4  # points


def _kernel(rows: float, columns: float) -> Pixels:
    return np.ones((round(rows * _SCALE) | 1, round(columns * _SCALE) | 1), np.uint8)


def _level_runs(pixels: Pixels, shortest: float) -> Floats:
    thin = cv2.morphologyEx(pixels, cv2.MORPH_BLACKHAT, _kernel(_THICKEST, 0)) > 45
    runs = cv2.morphologyEx(thin.astype(np.uint8), cv2.MORPH_OPEN, _kernel(0, shortest))
    joined = cv2.morphologyEx(runs, cv2.MORPH_CLOSE, _kernel(0, 6))
    _, _, stats, centres = cv2.connectedComponentsWithStats(joined)
    left, middle = stats[1:, cv2.CC_STAT_LEFT], centres[1:, 1] + 0.5
    sides = [left, middle - 0.4, left + stats[1:, cv2.CC_STAT_WIDTH], middle + 0.4]
    return np.asarray(np.column_stack(sides) / _SCALE, np.float32)


def find_rules(page: Straightened, lines: Floats) -> Floats:
    """`lines` are the boxes of the text, whose own strokes are no rules."""
    pixels = page.view(_SCALE)
    level = _level_runs(pixels, _SHORTEST_LEVEL)
    upright = _level_runs(np.ascontiguousarray(pixels.T), _SHORTEST_UPRIGHT)[:, (1, 0, 3, 2)]
    rules = np.vstack([level, upright])
    within = (rules[:, None, :2] > lines[:, :2] - (2, 0)) & (rules[:, None, 2:] < lines[:, 2:] + (2, -1))
    outside: Floats = rules[~np.any(np.all(within, axis=2), axis=1)]
    return outside
