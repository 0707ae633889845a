"""What PDF pages draw, as either reader reports it: in each page's own space, where y runs upwards.

A page takes hundreds of small array operations, whose cost hardly depends on their size. So several pages share each
array, and a page is known by its place among them. The last axis runs over the things described.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Sides = NDArray[np.float32]  # of boxes, 4 by n: the least x and y, then the greatest
Matrices = NDArray[np.float32]  # 3 by 2 by n: (x, y, 1) times one is the moved point

INVISIBLE_MODES = (3, 7)  # text that is neither filled nor stroked
WHITE = 250  # of 255
_REACH = 2e5  # points: nothing further out is on any page


@dataclass(slots=True)
class Glyphs:
    """The pages' characters, without their spaces.

    A piece is one of them, or several that surely touch. A run is pieces drawn in one go, and so in one style.
    """

    codes: NDArray[np.uint32]
    lengths: Indices  # of each piece
    boxes: Sides
    spaced: Flags  # whether a space came before it
    runs: Indices  # its place in the arrays below
    pages: Indices
    matrices: Matrices  # from a space where the baseline is y = 0 and the font size 1
    clips: Sides  # within the paper
    invisible: Flags
    white: Flags
    unmapped: Flags  # its font does not say which characters its shapes are


class Strokes(NamedTuple):
    """Straight lines and edges."""

    boxes: Sides
    pages: Indices


class Artwork(NamedTuple):
    """What one page has that could show text."""

    picture_area: float
    curves: int  # segments of curved paths: text drawn as outlines has thousands


class Drawing(Protocol):
    """All that is not text."""

    def artwork(self) -> list[Artwork]: ...

    def strokes(self) -> Strokes: ...


def changes(values: NDArray[Any]) -> Flags:
    """Where each run of equal values starts. Several times quicker than `np.diff` with `prepend`."""
    starts = np.empty(len(values), np.bool_)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def spans(starts: Flags) -> tuple[Indices, Indices]:
    """The first place and the length of each stretch that starts so."""
    edges = np.concatenate((starts, [True])).nonzero()[0]
    return edges[:-1], edges[1:] - edges[:-1]


def ranks(values: Floats, groups: Indices, tolerance: float) -> Indices:
    """Numbers the values from the least, group after group. Those that lie close together share a number."""
    keys = np.fmin(np.fmax(values, -_REACH), _REACH) + groups * (4 * _REACH)
    order = keys.argsort()
    keys, numbers = keys[order], np.zeros(len(order), np.intp)
    numbers[order[1:]] = (keys[1:] - keys[:-1] > tolerance).cumsum()
    return numbers


def page_slices(pages: Indices, count: int) -> list[slice]:
    """Of things that are in the order of their pages."""
    edges = pages.searchsorted(range(count + 1)).tolist()
    return list(map(slice, edges, edges[1:]))


def move_points(x: Floats, y: Floats, matrices: Matrices) -> Floats:
    moved: Floats = x * matrices[0] + y * matrices[1] + matrices[2]
    return moved


def move_boxes(boxes: Sides, matrices: Matrices) -> Sides:
    """Exact for the matrices that keep a box level: shifts, scales, flips and quarter turns."""
    first, second = move_points(boxes[::2, None], boxes[1::2, None], matrices)
    return np.concatenate((np.minimum(first, second), np.maximum(first, second)))


class Frame(NamedTuple):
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
    def matrix(self) -> tuple[tuple[float, float], ...]:
        """To points from the top left corner."""
        return (
            ((1, 0), (0, -1), (-self.left, self.top)),
            ((0, 1), (1, 0), (-self.bottom, -self.left)),
            ((-1, 0), (0, 1), (self.right, -self.bottom)),
            ((0, -1), (-1, 0), (self.top, self.right)),
        )[self.turn]


def matrices_of(frames: Sequence[Frame]) -> Matrices:
    return np.array([frame.matrix for frame in frames], np.float32).transpose(1, 2, 0)
