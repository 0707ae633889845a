"""What a PDF page draws, as either reader reports it: in the page's own space, where y runs upwards."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Matrix = NDArray[np.float32]  # 3 by 2: (x, y, 1) times it is the moved point

IDENTITY: Matrix = np.eye(3, 2, dtype=np.float32)
UNCLIPPED = (-1e6, -1e6, 1e6, 1e6)
INVISIBLE_MODES = (3, 7)  # text that is neither filled nor stroked
WHITE = 250  # of 255


@dataclass(slots=True)
class Glyphs:
    """A page's characters, without its spaces.

    A piece is one of them, or several that surely touch. A run is pieces drawn in one go, and so in one style.
    """

    codes: NDArray[np.uint32]
    lengths: Indices  # of each piece
    boxes: Floats
    spaced: Flags  # whether a space came before it
    runs: Indices  # its row in the arrays below
    matrices: Floats  # runs by 3 by 2: from a space where the baseline is y = 0 and the font size 1
    clips: Floats
    invisible: Flags
    white: Flags
    unmapped: Flags  # its font does not say which characters its shapes are


@dataclass(slots=True)
class Graphics:
    """All that is not text."""

    lines: list[Floats] = field(default_factory=list)  # boxes of straight strokes and edges
    picture_area: float = 0
    curves: int = 0  # segments of curved paths: text drawn as outlines has thousands


def changes(values: NDArray[Any]) -> Flags:
    """Where each run of equal values starts. Several times quicker than `np.diff` with `prepend`."""
    starts = np.empty(len(values), np.bool_)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def compose(first: Matrix, then: Matrix) -> Matrix:
    product = first @ then[:2]
    product[2] += then[2]
    return product


def move_boxes(boxes: Floats, matrix: Matrix) -> Floats:
    """Exact for the matrices that keep a box level: shifts, scales, flips and quarter turns."""
    corners = np.ascontiguousarray(boxes.T).reshape(2, 2, -1)
    first, second = matrix[:2].T @ corners + matrix[2, :, None]
    moved: Floats = np.concatenate((np.minimum(first, second), np.maximum(first, second)), dtype=np.float32).T
    return moved


@dataclass(frozen=True, slots=True)
class Frame:
    """The visible part of a page, turned clockwise by some quarters."""

    left: float
    bottom: float
    right: float
    top: float
    turn: int

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.right - self.left, self.top - self.bottom
        return (height, width) if self.turn % 2 else (width, height)

    @property
    def matrix(self) -> Matrix:
        """To points from the top left corner."""
        matrices = (
            ((1, 0), (0, -1), (-self.left, self.top)),
            ((0, 1), (1, 0), (-self.bottom, -self.left)),
            ((-1, 0), (0, 1), (self.right, -self.bottom)),
            ((0, -1), (-1, 0), (self.top, self.right)),
        )
        return np.array(matrices[self.turn], np.float32)
