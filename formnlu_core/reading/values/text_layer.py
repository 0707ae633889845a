"""Looks at the pixels when a text layer's values fail their own checks: a font can map a glyph to the wrong digit."""

import datetime as dt
import string
from functools import cache
from itertools import islice, product

import numpy as np

from formnlu_core.domain.forms import DATE_KEYS, FIGURE_KEYS
from formnlu_core.domain.geometry import Box, Pixels
from formnlu_core.domain.stages import Stage
from formnlu_core.models.shapes import LINE_HEIGHT
from formnlu_core.normalise.checks import gives_pct, implied_growth, is_gross, rounding
from formnlu_core.normalise.ids import is_valid
from formnlu_core.normalise.numbers import parse_stated_total
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.ocr.line_areas import surround, width_of
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.scheduling import enter
from formnlu_core.reading.values.form_reading import FormReading
from formnlu_core.reading.values.readings import Reading

_SURE = 0.9  # the probability of a digit that overrules the text
_FAINTEST = 90  # levels of grey between ink and paper
_MOST_MISSING = 2  # digits. More are missing only from values too short to tell anything by


def _agree(previous_votes: float, previous_pct: float, present_votes: float, present_pct: float) -> bool:
    """Whether both pairs of figures can be of one number of votes on issue."""
    slack = 0.5 * (rounding(previous_pct) / previous_pct + rounding(present_pct) / present_pct)
    return abs(present_votes * previous_pct - previous_votes * present_pct) <= slack * previous_votes * present_pct


def _mended_by(missing: set[str], figures: list[float]) -> bool:
    """Whether figures that disagree would agree with a missing digit in some of the places of one other."""
    if len(figures) < len(FIGURE_KEYS) or min(figures) < 1 or _agree(*figures):
        return False
    text = " ".join(f"{figure:.15g}" for figure in figures)
    for said, drawn in product(set(text) & set(string.digits), missing):
        first, *rest = text.split(said)
        for digits in islice(product((said, drawn), repeat=len(rest)), 64):
            mended = list(map(float, "".join([first, *map(str.__add__, digits, rest)]).split()))
            if min(mended) >= 1 and _agree(*mended):
                return True
    return False


def _failing(form: FormReading) -> list[Reading]:
    """Half of all notices imply some drift in the votes on issue. That counts only where the values lack a digit
    altogether, as they do if it is mapped to another, and that digit would remove the drift."""
    header, row = form.header, form.rows[0][1] if form.rows else {}
    ids = [r for r in header.values() if r.grammar.noun == "ID" and isinstance(r.value, str)]
    dates = [header[key] for key in DATE_KEYS if key in header]
    days = [reading.value for reading in dates if isinstance(reading.value, dt.date)]
    cells = [row[key] for key in FIGURE_KEYS if key in row]
    figures = [reading.value for reading in cells if isinstance(reading.value, float)]

    failing = [reading for reading in ids if not is_valid(str(reading.value))]
    if any(day > dt.date.today() for day in days) or any(date.text and not date.candidates for date in dates):
        failing += dates
    total = parse_stated_total(cells[-1].text or "") if len(figures) == len(cells) > 1 else None
    growth = implied_growth(*figures) if len(figures) == len(FIGURE_KEYS) else None
    if (total and not gives_pct(figures[-2], total, figures[-1])) or is_gross(growth):
        failing += cells
    missing = set(string.digits).difference(*(reading.text or "" for reading in (*ids, *dates, *cells)))
    if 0 < len(missing) <= _MOST_MISSING and _mended_by(missing, figures):
        failing += [*ids, *dates, *cells]
    return failing


def text_layer_lies(pages: Pages, form: FormReading) -> bool:
    """Whether the page clearly draws other digits than its text gives."""
    entities = form.pointing.entities
    pieces = () if entities.scanned else {piece for reading in _failing(form) for piece in reading.pieces}
    digits = {piece: own for piece in sorted(pieces) if (own := list(filter(str.isdigit, entities.text(piece))))}
    if not digits:
        return False
    from formnlu_core.reading.ocr.decoding import best_path
    from formnlu_core.reading.ocr.recognition import recognise

    crops = _crops(pages, entities, list(digits))
    for written, path in zip(digits.values(), map(best_path, recognise(crops)), strict=True):
        drawn = [(mark, p) for mark, p in zip(path.text, path.probabilities.tolist(), strict=True) if mark.isdigit()]
        if len(drawn) == len(written) and any(a != b and p > _SURE for (a, p), b in zip(drawn, written, strict=True)):
            return True
    return False


def _crops(pages: Pages, entities: Entities, pieces: list[int]) -> list[Pixels]:
    """Only these wait for the recogniser, and not the page's megabytes of pixels."""
    enter(Stage.RENDER)
    draw = cache(pages.document.raster)
    return [_line(draw(int(entities.origins[piece, 0])), surround(entities.box_on_page(piece))) for piece in pieces]


def _line(raster: Raster, area: Box) -> Pixels:
    """Drawn text is level and clean, so it needs no `ocr.crops`, whose OpenCV is an eighth of a worker's memory."""
    from PIL import Image

    left, top, right, bottom = (round(max(side, 0) * raster.scale) for side in area)
    cut = Image.fromarray(raster.pixels[top:bottom, left:right])
    line = np.asarray(cut.resize((width_of(area), LINE_HEIGHT)))
    ink = np.abs(line - np.median(line))  # whatever its colour and the paper's
    pixels: Pixels = (255 - ink * (255 / max(ink.max(), _FAINTEST))).astype(np.uint8)
    return pixels
