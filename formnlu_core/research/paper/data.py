"""Form-NLU's training pages for both tasks: the annotators' entities where there are any, else model-labelled ones."""

import hashlib
import logging
import pickle
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from formnlu_core.domain.geometry import Pixels, box_array, intersections
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.errors import UsageError
from formnlu_core.reading.layout.blocks import blocks_of, tight_blocks
from formnlu_core.reading.layout.entities import BY_HAND, Entities
from formnlu_core.reading.layout.maps import Lines
from formnlu_core.research.paper.settings import Grain
from formnlu_core.research.training.form_nlu import Annotation, FormNluPage, load_split
from formnlu_core.research.training.pointer_examples import LabelledEntities
from formnlu_core.research.training.real_pages import RealData, label_page
from formnlu_core.research.training.true_boxes import picture_of, true_entities

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class PointerPage:
    pixels: Pixels  # a pixel to each unit of the boxes
    labelled: LabelledEntities


@dataclass(frozen=True, slots=True)
class LayoutPage:
    pixels: Pixels
    annotations: Sequence[Annotation]


def share_of(count: int, share: float, seed: int) -> list[int]:
    """Which pages to train on. With one seed, a larger share holds each smaller one."""
    if not count:
        raise UsageError("There is no training page whose values could all be found")
    return random.Random(seed).sample(range(count), count)[: max(round(share * count), 1)]


def cache_file(pages: Sequence[FormNluPage], cache: Path) -> Path:
    digest = hashlib.sha256(repr([(page.image.name, page.values) for page in pages]).encode())
    return cache / f"model-labelled-{digest.hexdigest()[:12]}.pickle"


def _model_labelled(pages: Sequence[FormNluPage], cache: Path) -> list[PointerPage]:
    file = cache_file(pages, cache)
    if not file.exists():
        logger.info("Labelling %d pages with the pipeline's detector and recogniser", len(pages))
        data = RealData()
        for page in pages:
            if page.values:
                label_page(page, data)
        found = [PointerPage(page.pixels, lines) for page, lines in zip(data.pages, data.entities, strict=True)]
        cache.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".partial").write_bytes(pickle.dumps(found))
        file.with_suffix(".partial").replace(file)
    labelled: list[PointerPage] = pickle.loads(file.read_bytes())
    return labelled


def _as_lines(page: LabelledEntities) -> Lines:
    """What the detector saw, put right by the labels."""
    visual, keys = page.entities.visual.copy(), set()
    for row, label in zip(visual, page.labels, strict=True):
        if label:
            row[:BY_HAND] = np.eye(len(LayoutClass))[label.kind]
        if label and label.key:
            row[-1] = label.key in keys
            keys.add(label.key)
    ones = np.ones(len(visual), np.float32)
    return Lines(page.entities.boxes, 0 * ones, ones, visual[:, -1], visual[:, BY_HAND], visual[:, :BY_HAND])


def whole_entities(page: LabelledEntities) -> LabelledEntities:
    lines = page.entities
    boxes = box_array(block.box for block in tight_blocks(_as_lines(page)))
    shared = intersections(boxes, lines.boxes)
    owners = np.where(shared.max(axis=0) > 0, shared.argmax(axis=0), -1)
    groups = {int(owner): np.flatnonzero(owners == owner).tolist() for owner in np.unique(owners[owners >= 0])}
    texts = [" ".join(filter(None, map(lines.text, group))) or None for group in groups.values()]
    visual = np.array([lines.visual[group].mean(axis=0) for group in groups.values()])
    visual[:, -1] = 0  # a whole entity goes on from nothing
    parts = ([page.labels[line] for line in group] for group in groups.values())
    labels = [next((label for label in part if label and label.key), part[0]) for part in parts]
    entities = Entities.of_page(1, lines.width, lines.height, texts, boxes[list(groups)], visual)
    return replace(page, entities=entities, labels=labels)


def pointer_pages(folder: Path, cache: Path, grain: Grain, share: float, seed: int) -> list[PointerPage]:
    pages = load_split(folder, "train")
    if grain is Grain.WHOLE and (annotated := [page for page in pages if page.annotations]):
        chosen = [annotated[place] for place in share_of(len(annotated), share, seed)]
        return [PointerPage(picture_of(page), true_entities(page)) for page in chosen]
    labelled = _model_labelled(pages, cache)
    kept = [labelled[place] for place in share_of(len(labelled), share, seed)]
    return kept if grain is Grain.LINES else [replace(page, labelled=whole_entities(page.labelled)) for page in kept]


def layout_pages(folder: Path, cache: Path, share: float, seed: int) -> list[LayoutPage]:
    pages = load_split(folder, "train")
    if annotated := [page for page in pages if page.annotations]:
        chosen = [annotated[place] for place in share_of(len(annotated), share, seed)]
        return [LayoutPage(picture_of(page), page.annotations) for page in chosen]
    return [
        LayoutPage(
            page.pixels, [Annotation(block.box, block.kind, "") for block in blocks_of(_as_lines(page.labelled))]
        )
        for page in pointer_pages(folder, cache, Grain.LINES, share, seed)
    ]
