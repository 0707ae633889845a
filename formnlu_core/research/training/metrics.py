"""The paper's two measures, from 0 to 100."""

import contextlib
import io
from collections import Counter
from collections.abc import Sequence

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.layout.blocks import Block
from formnlu_core.research.training.form_nlu import FormNluPage


def _entry(page: int, box: Box, kind: LayoutClass) -> dict[str, object]:
    sides = [box.left, box.top, box.width, box.height]
    return {"image_id": page, "category_id": int(kind), "bbox": sides, "area": box.width * box.height, "iscrowd": 0}


def coco_map(pages: Sequence[FormNluPage], detections: Sequence[Sequence[Block]]) -> tuple[float, dict[str, float]]:
    """Overall and by class."""
    wanted = [_entry(number, a.box, a.kind) for number, page in enumerate(pages) for a in page.annotations]
    found = [
        _entry(number, block.box, block.kind) | {"score": block.score}
        for number, blocks in enumerate(detections)
        for block in blocks
    ]
    if not found:
        return 0.0, {}
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": number} for number in range(len(pages))],
        "categories": [{"id": int(kind)} for kind in LayoutClass],
        "annotations": [entry | {"id": number} for number, entry in enumerate(wanted, 1)],
    }
    with contextlib.redirect_stdout(io.StringIO()):
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
    precisions = 100 * evaluation.eval["precision"][:, :, :, 0, -1].mean(axis=(0, 1))
    by_class = {kind.name.lower(): round(float(precisions[kind]), 2) for kind in LayoutClass if precisions[kind] >= 0}
    return round(float(np.mean(precisions[precisions >= 0])), 2), by_class


def weighted_f1(wanted: Sequence[int], picked: Sequence[int]) -> float:
    """Each place in a page's list of entities is a class, and so is "none". A class weighs as much as it occurs."""
    supports, choices = Counter(wanted), Counter(picked)
    hits = Counter(want for want, pick in zip(wanted, picked, strict=True) if want == pick)
    total = sum(count * 2 * hits[place] / (count + choices[place]) for place, count in supports.items())
    return round(100 * total / max(len(wanted), 1), 2)
