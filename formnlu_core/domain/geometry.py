"""Boxes on a page, in arrays."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.box import Box as Box

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]  # grey, 255 is paper


def enclosing(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def box_array(boxes: Iterable[Box]) -> Floats:
    return np.array(list(boxes), np.float32).reshape(-1, 4)


def areas(boxes: Floats) -> Floats:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def intersections(first: Floats, second: Floats) -> Floats:
    """The area that each of the first boxes shares with each of the second."""
    sides = np.minimum(first[:, None, 2:], second[None, :, 2:]) - np.maximum(first[:, None, :2], second[None, :, :2])
    shared: Floats = sides.clip(min=0).prod(axis=2)
    return shared
