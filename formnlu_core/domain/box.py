"""A box on a page. It stands apart from `geometry` so that a record can be read without loading numpy."""

from typing import NamedTuple


class Box(NamedTuple):
    """In points from the top left corner of the upright page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2
