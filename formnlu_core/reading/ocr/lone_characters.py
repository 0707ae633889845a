"""Finds the zeros and the letters A to G that stand alone in a new form's tables, which the detector often misses."""

import cv2
import numpy as np

from formnlu_core.domain.geometry import Box, box_array
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.ocr.decoding import best_path
from formnlu_core.reading.ocr.recognition import recognise
from formnlu_core.reading.ocr.scan import Scan

_SCALE = 2  # pixels to a point
_INK = 0.65  # of the paper's brightness
_LOWEST, _NARROWEST = 3, 1.5  # points
_WANTED = {"O": "0", **{character: character for character in "0ABCDEFG"}}
_SURE = 0.8


def _unread_marks(scan: Scan) -> list[Box]:
    """The blots of a character's size that are level with a line and clear of all, each with a line's margins."""
    view = scan.legible.view(_SCALE)
    ink = (view < _INK * np.percentile(view[::8, ::8], 75)).view(np.uint8)
    blots = cv2.connectedComponentsWithStats(ink)[2][1:, :4] / _SCALE
    blots = blots[(blots[:, 3] > _LOWEST) & (blots[:, 2] > _NARROWEST) & (blots[:, 2] < 1.3 * blots[:, 3])]
    x, y, width, height = blots.T[..., None]
    left, top, right, bottom = scan.lines.boxes.T
    level = (top < y + height / 2) & (y + height / 2 < bottom)
    fits = level & (height > 0.5 * (bottom - top)) & (height < 1.1 * (bottom - top))
    is_near = level & (left - height < x + width) & (x < right + height)
    return [
        Box(x - 0.1 * height, y - 0.15 * height, x + width + 0.1 * height, y + 1.25 * height)
        for x, y, width, height in blots[fits.any(axis=1) & ~is_near.any(axis=1)].tolist()
    ]


def add_lone_characters(page: Page, scan: Scan) -> None:
    if not any("%" in word or "cent" in word for word in page.words):
        return
    marks = _unread_marks(scan)
    paths = map(best_path, recognise([scan.crop(mark, 0) for mark in marks]))
    found = {
        mark: character
        for mark, path in zip(marks, paths, strict=True)
        if (character := _WANTED.get(path.text.strip())) and path.probabilities.min() > _SURE
    }
    page.words += found.values()
    page.boxes = np.concatenate([page.boxes, box_array(found)])
