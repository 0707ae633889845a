"""Scores the models on Form-NLU's validation pages, as the paper does."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from formnlu_core.domain.forms import KEYS
from formnlu_core.domain.geometry import Box, Floats, Pixels, box_array
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.options import Device
from formnlu_core.models.plugins import PAPER_LAYOUT, plugin
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.kie.pointing import Pictures, Pointing, point
from formnlu_core.reading.layout.blocks import blocks_of, tight_blocks
from formnlu_core.reading.layout.focus import is_closing_heading
from formnlu_core.reading.layout.maps import Lines
from formnlu_core.reading.ocr.crops import crop
from formnlu_core.reading.ocr.decoding import best_path
from formnlu_core.reading.ocr.line_areas import surround
from formnlu_core.reading.ocr.recognition import recognise
from formnlu_core.reading.pipeline import on_device
from formnlu_core.research.training.form_nlu import FormNluPage, load_split
from formnlu_core.research.training.metrics import coco_map, weighted_f1
from formnlu_core.research.training.pointer_examples import LabelledEntities, example_of
from formnlu_core.research.training.true_boxes import detect_in_pixels, overlaps, picture_of, true_entities

Figures = dict[str, object]


def annotated_pages(folder: Path) -> list[FormNluPage]:
    return [page for page in load_split(folder, "val") if page.annotations]


def fit_margins(folder: Path) -> Floats:
    """From every second page. The others are kept for measuring."""
    offsets: dict[LayoutClass, list[Floats]] = {kind: [] for kind in LayoutClass}
    for page in annotated_pages(folder)[::2]:
        found = box_array(block.box for block in tight_blocks(detect_in_pixels(page)[0]))
        wanted = box_array(annotation.box for annotation in page.annotations)
        for annotation, box, row in zip(page.annotations, wanted, overlaps(wanted, found), strict=True):
            if row.max(initial=0) > 0.5:
                offsets[annotation.kind].append(box - found[row.argmax()])
    return np.array([np.median(offsets[kind] or [np.zeros(4, np.float32)], axis=0) for kind in LayoutClass], np.float32)


def _end_of_form(pixels: Pixels, lines: Lines) -> float:
    """The foot of the heading that closes the voting table, as the models read it. The data set stops there too."""
    headings = [Box(*box) for box in lines.boxes[lines.classes[:, LayoutClass.SECTION] > 0.25].tolist()]
    texts = (best_path(read).text.strip() for read in recognise([crop(pixels, surround(box)) for box in headings]))
    closing = (box for box, text in zip(headings, texts, strict=True) if is_closing_heading(text, is_heading=True))
    return next((box.bottom for box in closing), len(pixels))


def evaluate_layout(folder: Path, device: Device = Device.CPU) -> Figures:
    """Task A. `map` is over the pages that the box margins were not fitted on."""
    pages, detector = annotated_pages(folder), plugin(PAPER_LAYOUT, device.value)
    detections, tight = [], []
    for page in pages:
        pixels, lines = picture_of(page), detect_in_pixels(page)[0]
        end = _end_of_form(pixels, lines)
        detections.append(
            [b for b in (detector.blocks(pixels) if detector else blocks_of(lines)) if b.box.middle < end]
        )
        tight.append([block for block in tight_blocks(lines) if block.box.middle < end])
    overall, by_class = coco_map(pages[1::2], detections[1::2])
    figures: Figures = {
        "map": overall,
        "by_class": by_class,
        "pages": len(pages[1::2]),
        "map_all_pages": coco_map(pages, detections)[0],
    }
    return figures if detector else figures | {"map_without_margins": coco_map(pages[1::2], tight[1::2])[0]}


def pointer_figures(pages: Sequence[LabelledEntities], pointings: Sequence[Pointing]) -> Figures:
    wanted = np.array([example_of(page).picks for page in pages])
    picked = np.array([[picks.get(key, -1) + 1 for key in KEYS] for picks in map(Pointing.assign, pointings)])
    return {
        "weighted_f1": weighted_f1(wanted.ravel().tolist(), picked.ravel().tolist()),
        "by_key": {str(key): weighted_f1(wanted[:, n].tolist(), picked[:, n].tolist()) for n, key in enumerate(KEYS)},
        "pages": len(pages),
        "errors": int((wanted != picked).sum()),
    }


def pictures_of(page: FormNluPage) -> Pictures:
    return lambda _: Raster(picture_of(page), 1)


def evaluate_pointer(folder: Path, device: Device = Device.CPU) -> Figures:
    """Task B, with true boxes."""
    sources = annotated_pages(folder)
    pages, pictures = list(map(true_entities, sources)), list(map(pictures_of, sources))
    forms = [(page.entities, page.form) for page in pages]
    mute = [(replace(entities, texts=[None] * len(entities)), form) for entities, form in forms]
    with on_device(device):
        figures, unread = (pointer_figures(pages, point(given, pictures)) for given in (forms, mute))
    return figures | {"weighted_f1_without_text": unread["weighted_f1"]}
