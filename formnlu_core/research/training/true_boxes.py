"""A Form-NLU page with its annotators' own boxes as the entities, which is the paper's setting for Task B."""

import numpy as np

from formnlu_core.domain.forms import FORM_604
from formnlu_core.domain.geometry import Floats, Pixels, areas, box_array, intersections
from formnlu_core.reading.documents.opening import open_document
from formnlu_core.reading.layout.detection import detector_maps
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.maps import Lines, lines_of
from formnlu_core.research.training.form_nlu import FormNluPage
from formnlu_core.research.training.pointer_examples import LabelledEntities
from formnlu_core.samples.sheet import Label


def picture_of(page: FormNluPage) -> Pixels:
    with open_document(page.image.read_bytes()) as document:
        return document.raster(1).pixels


def detect_in_pixels(page: FormNluPage) -> tuple[Lines, int, int]:
    """The page's lines, width and height in the image's own pixels, as the data set measures."""
    pixels = picture_of(page)
    return lines_of(detector_maps([pixels])[0]), pixels.shape[1], pixels.shape[0]


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, for each pair."""
    shared = intersections(first, second)
    return np.asarray(shared / (areas(first)[:, None] + areas(second) - shared), np.float32)


def true_entities(page: FormNluPage) -> LabelledEntities:
    """The annotators' classes are not shown to the model: it sees how each box looks to our detector."""
    lines, width, height = detect_in_pixels(page)
    annotations = sorted(page.annotations, key=lambda annotation: (round(annotation.box.middle), annotation.box.left))
    boxes = box_array(annotation.box for annotation in annotations)
    shared = intersections(boxes, lines.boxes)
    visual = shared @ lines.visual / (shared.sum(axis=1, keepdims=True) + 1e-6)
    visual[:, -1] = 0  # a whole entity goes on from nothing
    texts = [" ".join(annotation.text.split()) or None for annotation in annotations]
    matches = overlaps(box_array(page.values.values()), boxes)
    keys = {int(row.argmax()): key for key, row in zip(page.values, matches, strict=True) if row.max() > 0.5}
    labels = [Label(annotation.kind, keys.get(place)) for place, annotation in enumerate(annotations)]
    return LabelledEntities(
        Entities.of_page(1, width, height, texts, boxes, visual.astype(np.float32)), labels, FORM_604
    )
