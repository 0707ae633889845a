"""Joins lines into the paper's entities: whole titles, prompts, values and paragraphs."""

import json
from dataclasses import dataclass

import numpy as np

from formnlu_core.domain.geometry import Box, Floats, enclosing
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.models.inference import weights_file
from formnlu_core.reading.layout.maps import Lines

MARGINS_FILE = "margins.json"
_FURTHEST = 2.2  # line heights between two lines of one entity


@dataclass(frozen=True, slots=True)
class Block:
    box: Box
    kind: LayoutClass
    score: float


def _groups(lines: Lines) -> list[list[int]]:
    boxes, groups = lines.boxes, list[list[int]]()
    for line, (left, top, right, bottom) in enumerate(boxes.tolist()):
        above = (
            group
            for group in reversed(groups)
            if min(right, boxes[group[-1], 2]) > max(left, boxes[group[-1], 0])
            and top - boxes[group[-1], 3] < _FURTHEST * (bottom - top)
        )
        group = next(above, None) if lines.continues[line] > 0.5 else None
        if group and lines.classes[group[0]] @ lines.classes[line] > 0.1:
            group.append(line)
        else:
            groups.append([line])
    return groups


def tight_blocks(lines: Lines) -> list[Block]:
    """What stands above the title, such as a page number or a fax's header, is no entity."""
    blocks = []
    for group in _groups(lines):
        widths = lines.boxes[group, 2] - lines.boxes[group, 0]
        classes = np.average(lines.classes[group], axis=0, weights=widths)
        box = enclosing(Box(*sides) for sides in lines.boxes[group].tolist())
        # A box that is a pixel out still matches if it is large.
        score = classes.max() * lines.scores[group].min() * (1 - 1 / box.height) * (1 - 1 / box.width)
        blocks.append(Block(box, LayoutClass(int(classes.argmax())), float(score)))
    title = next((block.box.top for block in blocks if block.kind is LayoutClass.TITLE), 0)
    return [block for block in blocks if block.box.top >= title]


def blocks_of(lines: Lines, margins: Floats | None = None) -> list[Block]:
    """With the margins, one row of four for each class, that Form-NLU's annotators leave around their boxes."""
    if margins is None:
        margins = np.array(json.loads(weights_file(MARGINS_FILE).read_text()), np.float32)
    return [Block(Box(*(margins[b.kind] + b.box).tolist()), b.kind, b.score) for b in tight_blocks(lines)]
