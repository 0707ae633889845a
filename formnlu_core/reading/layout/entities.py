"""The pieces of a page among which the pointer chooses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Box, Floats
from formnlu_core.domain.layout_classes import LayoutClass

VISUAL_SIZE = len(LayoutClass) + 2  # as in Lines.visual
BY_HAND = len(LayoutClass)


@dataclass(frozen=True, slots=True)
class Entities:
    """Phrases, each within one line, from the top down. A form that runs on has its next page joined below."""

    width: float
    height: float  # of the first page
    texts: list[str | None]  # None where a scan's line has not been read
    boxes: Floats
    visual: Floats  # what the detector saw; zeros for a text layer
    origins: NDArray[np.intp]  # each one's page, and its place among that page's entities
    drops: Floats  # how far down each was moved when the pages were joined

    @classmethod
    def of_page(
        cls,
        page: int,
        width: float,
        height: float,
        texts: list[str | None],
        boxes: Floats,
        visual: Floats | None = None,
    ) -> "Entities":
        count = len(texts)
        origins = np.column_stack([np.full(count, page), np.arange(count)])
        visual = np.zeros((count, VISUAL_SIZE), np.float32) if visual is None else visual
        return cls(width, height, texts, boxes, visual, origins, np.zeros(count, np.float32))

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def scanned(self) -> bool:
        return bool(self.visual.any())

    def text(self, index: int) -> str:
        return self.texts[index] or ""

    def box_on_page(self, index: int) -> Box:
        left, top, right, bottom = self.boxes[index].tolist()
        drop = float(self.drops[index])
        return Box(round(left, 1), round(top - drop, 1), round(right, 1), round(bottom - drop, 1))

    def select(self, indices: Sequence[int]) -> "Entities":
        chosen, texts = np.array(indices, np.intp), [self.texts[index] for index in indices]
        arrays = self.boxes[chosen], self.visual[chosen], self.origins[chosen], self.drops[chosen]
        return Entities(self.width, self.height, texts, *arrays)

    def followed_by(self, other: "Entities") -> "Entities":
        if not len(self) or not len(other):
            return self
        drop = np.float32(self.boxes[:, 3].max() + 8 - other.boxes[:, 1].min())
        return replace(
            self,
            texts=self.texts + other.texts,
            boxes=np.vstack([self.boxes, other.boxes + np.array([0, drop, 0, drop], np.float32)]),
            visual=np.vstack([self.visual, other.visual]),
            origins=np.vstack([self.origins, other.origins]),
            drops=np.concatenate([self.drops, other.drops + drop]),
        )
