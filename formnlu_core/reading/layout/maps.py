"""The detector's output: what each cell of the page says about the line of text that it lies on."""

from dataclasses import dataclass, fields

import cv2
import numpy as np

from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.models.backend import Cells
from formnlu_core.models.probabilities import sigmoid, softmax
from formnlu_core.models.shapes import BY_HAND, CELL_HEIGHT, CELL_WIDTH, CLASSES, CONTINUES, CORE, EDGES, REACH


@dataclass(slots=True)
class Lines:
    """The lines of text on a page, from the top down."""

    boxes: Floats
    slopes: Floats
    scores: Floats
    continues: Floats
    by_hand: Floats
    classes: Floats  # a probability for each class

    def __len__(self) -> int:
        return len(self.boxes)

    def select(self, places: list[int]) -> "Lines":
        return Lines(*(getattr(self, column.name)[places] for column in fields(self)))

    @property
    def visual(self) -> Floats:
        """What the pointer sees of each line's appearance."""
        return np.column_stack([self.classes, self.by_hand, self.continues])


def lines_of(found: Cells) -> Lines:
    """Boxes are in the pixels of the detector's input."""
    cores = np.zeros(found.shape, np.uint8)
    cores.flat[found.places] = found.channels[:, CORE] > 0
    # A faint cell counts only where it stands apart from every line.
    cores.flat[found.places] |= cv2.dilate(cores, np.ones((5, 5), np.uint8)).flat[found.places] == 0
    count, owners, stats, _ = cv2.connectedComponentsWithStats(cores, connectivity=4)
    on_line = cores.flat[found.places] > 0
    rows, columns = np.divmod(found.places[on_line], found.shape[1])
    owner, cells, stats = owners[rows, columns].astype(np.intp) - 1, found.channels[on_line], stats[1:]
    sureness = sigmoid(cells[:, CORE])
    x, y = (columns.astype(np.float32) + 0.5) * CELL_WIDTH, (rows.astype(np.float32) + 0.5) * CELL_HEIGHT

    def mean(values: Floats, weights: Floats = sureness) -> Floats:
        totals = np.bincount(owner, values * weights, count - 1) / np.bincount(owner, weights, count - 1)
        return totals.astype(np.float32)

    # Only the cells at a line's ends can see where it starts and stops.
    along = columns - stats[owner, cv2.CC_STAT_LEFT]
    near_start, near_end = along < 2, along >= stats[owner, cv2.CC_STAT_WIDTH] - 2
    left, top, right, bottom = (cells[:, EDGES] * REACH).T
    boxes = np.column_stack(
        [mean(x - left, sureness * near_start), mean(y - top), mean(x + right, sureness * near_end), mean(y + bottom)]
    )
    offsets = x - mean(x)[owner]
    slopes = mean(offsets * (y + (bottom - top) / 2)) / (mean(offsets**2) + 400)  # a short line's slope is noise
    classes = softmax(np.column_stack([mean(channel) for channel in cells[:, CLASSES].T]))
    scores, sides = mean(sureness), boxes[:, 2:] - boxes[:, :2]
    is_plain = (scores > 0.8) | ((scores > 0.5) & (stats[:, cv2.CC_STAT_AREA] > 2))
    is_lone_figure = (classes[:, LayoutClass.TABLE_VALUE] > 0.6) & (sides[:, 0] < 1.5 * sides[:, 1])
    kept = np.flatnonzero((sides.min(axis=1) > 2) & (is_plain | is_lone_figure))
    kept = kept[np.argsort(boxes[kept, 1] + boxes[kept, 3], kind="stable")]
    continues, by_hand = (sigmoid(mean(cells[:, channel])) for channel in (CONTINUES, BY_HAND))
    return Lines(boxes[kept], slopes[kept], scores[kept], continues[kept], by_hand[kept], classes[kept])
