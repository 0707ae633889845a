"""The paper's two tests of a pointer away from its training: on pdfminer's lines, and on FUNSD."""

import io
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pdfminer.high_level import extract_pages
from pdfminer.layout import LTTextBox
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.forms import FORM_604, KEYS, Key
from formnlu_core.domain.geometry import Box, box_array, enclosing
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.options import Device
from formnlu_core.errors import UsageError
from formnlu_core.reading.documents.opening import open_document
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.kie.pointing import point
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.focus import focus
from formnlu_core.reading.pipeline import on_device
from formnlu_core.research.training.evaluation import Figures, pictures_of
from formnlu_core.research.training.form_nlu import Annotation, FormNluPage
from formnlu_core.research.training.true_boxes import overlaps, true_entities
from formnlu_core.samples.compose import compose_form
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.files import draw_sheet
from formnlu_core.samples.house_style import invent_style

_MATCH = 0.5  # intersection over union


@dataclass(frozen=True, slots=True)
class GeneratedPage:
    pdf: bytes
    values: dict[Key, Box]

    def picture(self, number: int) -> Raster:
        with open_document(self.pdf) as document:
            return document.raster(number)


def generate_page(number: int) -> GeneratedPage:
    """The first page of an invented Form 604, from seeds that training never draws."""
    rng, file = random.Random(f"pdfminer/{number}"), io.BytesIO()
    sheet = compose_form(invent_style(rng, False), invent_notice(rng, FORM_604.number))[0]
    canvas = Canvas(file, invariant=True)
    draw_sheet(canvas, sheet)
    canvas.save()
    boxes = {key: [run.box for run in sheet.runs if run.label.key is key and run.label.first_row] for key in KEYS}
    return GeneratedPage(file.getvalue(), {key: enclosing(lines) for key, lines in boxes.items() if lines})


def pdfminer_lines(pdf: bytes) -> Entities:
    """As pdfminer's own layout analysis gives them, with none of the cuts that the pipeline makes."""
    page = next(extract_pages(io.BytesIO(pdf)))
    lines = [line for block in page if isinstance(block, LTTextBox) for line in block]
    lines.sort(key=lambda line: (-round((line.y0 + line.y1) / 2), line.x0))
    boxes = box_array(Box(line.x0, page.height - line.y1, line.x1, page.height - line.y0) for line in lines)
    return focus(Entities.of_page(1, page.width, page.height, [line.get_text().strip() for line in lines], boxes))


def _percent(outcomes: list[bool]) -> float:
    return round(100 * sum(outcomes) / len(outcomes), 2)


def evaluate_on_lines(pages: int, device: Device) -> Figures:
    """`ceiling` is what a perfect pointer would score, since many a value is no line of its own."""
    right: dict[Key, list[bool]] = {key: [] for key in KEYS}
    possible = []
    for page in map(generate_page, range(pages)):
        entities = pdfminer_lines(page.pdf)
        with on_device(device):
            picks = point([(entities, FORM_604)], [page.picture])[0].assign()
        matches = overlaps(box_array(page.values.values()), entities.boxes) >= _MATCH
        for key, row in zip(page.values, matches, strict=True):
            right[key].append(key in picks and bool(row[picks[key]]))
            possible.append(bool(row.any()))
    return {
        "accuracy": _percent([outcome for outcomes in right.values() for outcome in outcomes]),
        "by_key": {str(key): _percent(outcomes) for key, outcomes in right.items() if outcomes},
        "ceiling": _percent(possible),
        "pages": pages,
    }


def _funsd_pages(folder: Path) -> Iterator[tuple[FormNluPage, list[Box]]]:
    """Each page, with the answer's box of each pair of a question and an answer."""
    for file in sorted((folder / "annotations").glob("*.json")):
        try:
            entries = {entry["id"]: entry for entry in json.loads(file.read_bytes())["form"]}
            links = {(first, second) for entry in entries.values() for first, second in entry["linking"]}
            pairs = [(entries[first], entries[second]) for first, second in sorted(links)]
            answers = [Box(*a["box"]) for q, a in pairs if (q["label"], a["label"]) == ("question", "answer")]
            annotations = [Annotation(Box(*e["box"]), LayoutClass.OTHER, e["text"]) for e in entries.values()]
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{file} is not a FUNSD annotation: {error!r}") from error
        if not (image := folder / "images" / f"{file.stem}.png").is_file():
            raise UsageError(f"{file} has no picture: {image} is missing")
        if answers:
            yield FormNluPage(image, annotations=annotations), answers


def evaluate_on_funsd(folder: Path, device: Device) -> Figures:
    """A pair is right if any of the twelve keys points at its answer. As in the paper, no key may point at nothing."""
    outcomes = []
    for page, answers in _funsd_pages(folder):
        entities = true_entities(page).entities
        with on_device(device):
            picks = point([(entities, FORM_604)], [pictures_of(page)])[0].picks[:, 1:].argmax(axis=1)
        chosen = {Box(*box) for box in entities.boxes[picks].tolist()}
        outcomes += [answer in chosen for answer in answers]
    if not outcomes:
        raise UsageError(f"{folder} has no pairs: give the FUNSD folder that holds annotations/ and images/")
    return {"accuracy": _percent(outcomes), "pairs": len(outcomes)}
