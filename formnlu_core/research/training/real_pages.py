"""Model-labels the Form-NLU training pages, which come with nothing but the boxes of their values."""

from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import fuzz, process

from formnlu_core.domain.forms import (
    FORM_604,
    HEADER_KEYS,
    HOLDER_HEADINGS,
    LAWS,
    PRESENT_HEADERS,
    PREVIOUS_HEADERS,
)
from formnlu_core.domain.geometry import areas, box_array, intersections
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.reading.layout.focus import focus
from formnlu_core.reading.ocr.scan import Scan
from formnlu_core.reading.pages import Pages
from formnlu_core.research.training.form_nlu import FormNluPage
from formnlu_core.research.training.page_pictures import LabelledLine, LabelledPage
from formnlu_core.research.training.pointer_examples import LabelledEntities
from formnlu_core.samples.sheet import Label

assert FORM_604.voting is not None
_WORDINGS = {
    LayoutClass.TITLE: (*FORM_604.titles, *LAWS, "Form 604", "Section 671B"),
    LayoutClass.SECTION: (*HOLDER_HEADINGS, *FORM_604.voting.headings, *FORM_604.sections[0].headings),
    LayoutClass.FORM_KEY: (*(text for texts in FORM_604.prompts.values() for text in texts), "substantial holder on"),
    LayoutClass.TABLE_KEY: tuple(text for column in FORM_604.voting.columns for text in column.headers),
    LayoutClass.OTHER: (*PREVIOUS_HEADERS, *PRESENT_HEADERS),
}
_KINDS = {wording: kind for kind, wordings in _WORDINGS.items() for wording in squash_all(wordings)}
_SURE = 0.9


@dataclass(slots=True)
class RealData:
    pages: list[LabelledPage] = field(default_factory=list)
    entities: list[LabelledEntities] = field(default_factory=list)


def _labels(scan: Scan, page: FormNluPage) -> list[Label | None]:
    """Below the first voting row nothing was boxed, so there a line that is not the form's wording is unknown."""
    frame = scan.page.frame
    values = ((box_array(page.values.values()).reshape(-1, 2) - frame[:, 2]) @ np.linalg.inv(frame[:, :2]).T).reshape(
        -1, 4
    )
    boxes, keys = scan.lines.boxes, list(page.values)
    shares = intersections(boxes, values) / np.minimum(areas(boxes)[:, None], areas(values))
    labels: list[Label | None] = []
    for line, classes in enumerate(scan.lines.classes):
        match = process.extractOne(squash(scan.texts.get(line, "")), list(_KINDS), scorer=fuzz.ratio, score_cutoff=78)
        guess = LayoutClass(int(classes.argmax()))
        if shares[line].max() > 0.5 and not (match and len(match[0]) > 12):
            key = keys[int(shares[line].argmax())]
            labels.append(Label(LayoutClass.FORM_VALUE if key in HEADER_KEYS else LayoutClass.TABLE_VALUE, key))
        elif match and (boxes[line, 1] < values[:, 3].max() or _KINDS[match[0]] is LayoutClass.SECTION):
            labels.append(Label(_KINDS[match[0]]))
        elif classes.max() > _SURE and guess not in (LayoutClass.FORM_VALUE, LayoutClass.TABLE_VALUE):
            labels.append(Label(guess))
        else:
            labels.append(None)
    return labels


def label_page(page: FormNluPage, data: RealData) -> None:
    scan = Pages(page.image.read_bytes(), ReadOptions()).scan(1)
    scan.read_form()
    labels, pixels = _labels(scan, page), scan.page.view(1.0)
    lines = [
        LabelledLine(scan.box(line), label.kind if label else None, continues=None) for line, label in enumerate(labels)
    ]
    if {label.key for label in labels if label} >= set(page.values):  # else a value was missed, or its box is astray
        entities = focus(scan.entities())
        data.entities.append(LabelledEntities(entities, labels[: len(entities)], FORM_604))
        data.pages.append(LabelledPage(pixels, lines, exact=False))
