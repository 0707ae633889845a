"""Invented notices as files."""

import copy
import io
import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from PIL import Image
from reportlab.lib.colors import white
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.records import Notice, Regime
from formnlu_core.samples import damage, painting
from formnlu_core.samples.annexures import draw_annexure
from formnlu_core.samples.compose import compose_cover_letter, compose_form, vary_facts
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.house_style import invent_style
from formnlu_core.samples.ink import Hand
from formnlu_core.samples.new_facts import invent_under
from formnlu_core.samples.sections import TRADES_ON_FORM
from formnlu_core.samples.sheet import Sheet
from formnlu_core.samples.typecase import bundled_typecase

_DPI = 200


class Medium(StrEnum):
    DIGITAL = "digital"  # a PDF with a text layer
    SCAN = "scan"  # a PDF of grey pictures
    FAX = "fax"  # a one-bit TIFF of 200 by 100 dpi
    HANDWRITTEN = "handwritten"  # filled in by hand, and faxed at 200 by 200 dpi


@dataclass(frozen=True, slots=True)
class Sample:
    data: bytes
    suffix: str
    notice: Notice  # the answers


def draw_sheet(canvas: Canvas, sheet: Sheet, watermark: bool = False) -> None:
    canvas.setPageSize((sheet.width, sheet.height))
    if watermark:
        canvas.saveState()
        canvas.setFillGray(0.85)
        canvas.setFont("Helvetica", 46)
        canvas.rotate(90)
        canvas.drawString(200, -62, painting.WATERMARK)
        canvas.restoreState()
    for grey, boxes in ((0.85, sheet.shades), (0, sheet.rules)):
        canvas.setFillGray(grey)
        for box in boxes:
            canvas.rect(box.left, sheet.height - box.bottom, box.width, box.height, stroke=0, fill=1)
    text = canvas.beginText()
    for run in sheet.runs:
        text.setFont(run.type.font, run.type.size)
        text.setHorizScale(100 * run.type.squeeze * run.width / run.type.width(run.text))
        text.setTextOrigin(run.left, sheet.height - run.baseline)
        text.textOut(run.text)
    canvas.drawText(text)
    for place, (box, is_on) in enumerate(sheet.check_boxes):
        corner = {"x": box.left, "y": sheet.height - box.bottom}
        canvas.acroForm.checkbox(is_on, name=f"box{place}", size=box.width, fillColor=white, **corner)
    canvas.showPage()


def _as_pdf(sheets: Sequence[Sheet], notice: Notice, rng: random.Random, watermark: bool) -> bytes:
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    for sheet in sheets:
        draw_sheet(canvas, sheet, watermark)
    if len(notice.transactions) > TRADES_ON_FORM:
        draw_annexure(canvas, notice, rng)
    canvas.save()
    return file.getvalue()


def _as_pictures(sheets: Sequence[Sheet], medium: Medium, rng: np.random.Generator) -> bytes:
    case, pictures = bundled_typecase(), []
    hand = Hand(case.written, slant=rng.uniform(0, 0.25), unsteadiness=0.7)
    for sheet in sheets:
        canvas = painting.skew(painting.paint(sheet, _DPI / 72, case, rng, hand), rng.uniform(-1, 1))
        if medium is Medium.SCAN:
            pictures.append(Image.fromarray(damage.on_paper(canvas, rng, paper=240, black=30, grain=3)))
        else:
            pictures.append(Image.fromarray(painting.fax(canvas, rng, fine=medium is Medium.HANDWRITTEN) == 0))
    file = io.BytesIO()
    if medium is Medium.SCAN:
        undated = {"creationDate": None, "modDate": None}  # so that one seed always gives the same bytes
        pictures[0].save(file, "PDF", save_all=True, append_images=pictures[1:], resolution=_DPI, **undated)
    else:
        dpi = (_DPI, _DPI if medium is Medium.HANDWRITTEN else _DPI // 2)
        pictures[0].save(file, "TIFF", save_all=True, append_images=pictures[1:], compression="group4", dpi=dpi)
    return file.getvalue()


def make_sample(
    seed: int,
    *,
    form: str | None = None,
    medium: Medium = Medium.DIGITAL,
    trades: int = 3,
    notice: Notice | None = None,
    plain: bool = False,
    regime: Regime = Regime.ORIGINAL,
    unusual: bool = False,
) -> Sample:
    """Prints `notice`, or else invents one. A plain sample has ASIC's own layout and one voting row.

    An unusual one may have a layout that few filers use.
    """
    rng = random.Random(seed)
    if notice is None and regime is not Regime.ORIGINAL:
        notice = invent_under(regime, rng, form, trades)
    elif notice is None:
        notice = invent_notice(rng, form, trades)
        if not plain:
            vary_facts(rng, notice)
    else:
        notice = copy.deepcopy(notice)
    if medium is not Medium.DIGITAL and len(notice.transactions) > TRADES_ON_FORM:
        raise ValueError(f"only a digital sample has an annexure, so this one holds at most {TRADES_ON_FORM} trades")
    style = invent_style(rng, medium is Medium.HANDWRITTEN, plain)
    style.unusual, style.digital = unusual, medium is Medium.DIGITAL
    sheets = compose_form(style, notice)
    if style.odd(0.2):
        sheets.insert(0, compose_cover_letter(style, notice))
        notice.page = 2
    if medium is Medium.DIGITAL:
        return Sample(_as_pdf(sheets, notice, rng, watermark=style.odd(0.6)), ".pdf", notice)
    data = _as_pictures(sheets, medium, np.random.default_rng(seed))
    return Sample(data, ".pdf" if medium is Medium.SCAN else ".tif", notice)
