"""What every kind of file offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from formnlu_core.reading.documents.page import Page, Raster

POINTS_PER_INCH = 72
MAX_SCALE = 200 / POINTS_PER_INCH  # finer pictures cost time and read no better


class Document(ABC):
    """An open file. Pages are numbered from 1, and a damaged one raises `BadDocumentError`."""

    obstacle: str | None = None  # content that cannot be read, and so may hide a notice

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def size(self, number: int) -> tuple[float, float]:
        """Width and height in points, without loading the page."""

    @abstractmethod
    def page(self, number: int, rules: bool = True) -> Page:
        """The words that a person sees on the page and, if asked for, its ruling lines."""

    @abstractmethod
    def text(self, number: int) -> str:
        """The text layer in no promised order, as cheaply as it can be had."""

    @abstractmethod
    def raster(self, number: int) -> Raster:
        """A grey picture of the page, in the frame of `page`: a scan's own resolution, but at most 200 dpi."""

    @abstractmethod
    def close(self) -> None: ...

    def pages(self, numbers: range, is_idle: Callable[[int, str], bool]) -> list[Page]:
        """The first of these, and those after it that are cheaper to read with it.

        A page that has nothing but text may be left without words, if `is_idle` says so of its number and text.
        """
        return [self.page(numbers[0])]

    def first_page(self) -> Page:
        """It may wait to be read with other files' first pages. Nothing else may be asked of the file meanwhile."""
        return self.page(1)

    def seems_joined(self) -> bool:
        """Whether there are signs, to be had without loading a page, that many files were joined to make this one."""
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
