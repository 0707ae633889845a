"""Tells a page of paragraphs by its shape alone, so that no network need see it."""

import cv2
import numpy as np

from formnlu_core.reading.layout.straightening import Straightened

_WORD_GAP = 13  # points: a wider gap parts two cells, or a prompt from its value
_FULL = 0.75  # of the text's width
_BULLET = 45  # points, with the gap
_FEWEST_FULL_LINES, _FULL_SHARE = 10, 0.5
_MOST_SPLIT_LINES = 1  # a form has several
_BLOCK = 30  # points: anything wide and this tall may be a ruled table
_RUNNING_HEAD = 0.08  # of the page's height


def is_prose(page: Straightened) -> bool:
    """Most of its lines run from margin to margin, and hardly any is in separate pieces."""
    pixels = page.usual_view
    head = round(_RUNNING_HEAD * len(pixels))
    ink = (pixels[head : len(pixels) - head] < 170).view(np.uint8)
    if not ink.size:
        return False
    smeared = cv2.dilate(ink, np.ones((1, _WORD_GAP), np.uint8))
    outlines, _ = cv2.findContours(smeared, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines]).reshape(-1, 4)
    if ((boxes[:, 3] > _BLOCK) & (boxes[:, 2] > 2 * _BULLET)).any():
        return False
    _, top, width, height = boxes[(boxes[:, 3] > 3) & (boxes[:, 2] > _BULLET)].T
    if len(top) < _FEWEST_FULL_LINES:
        return False
    middle = top + height / 2
    beside = np.abs(middle[:, None] - middle) < np.minimum(height[:, None], height) / 2
    split = (beside.sum(axis=1) > 1).sum() / 2
    full = (width > _FULL * max(width.max(), 0.6 * pixels.shape[1])).sum()
    return bool(split <= _MOST_SPLIT_LINES and full >= max(_FEWEST_FULL_LINES, _FULL_SHARE * len(top)))
