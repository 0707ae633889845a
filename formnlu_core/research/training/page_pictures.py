"""Paints training pages for the detector."""

import random
from dataclasses import dataclass, replace

import cv2
import numpy as np

from formnlu_core.domain.geometry import Box, Pixels
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.research.training.line_texts import invent_line
from formnlu_core.samples import damage, facts, ink, painting
from formnlu_core.samples.compose import compose_cover_letter, compose_form, vary_facts
from formnlu_core.samples.grid import HEADER, Cell, Grid
from formnlu_core.samples.house_style import HouseStyle, invent_style
from formnlu_core.samples.sheet import Sheet
from formnlu_core.samples.typecase import Typecase


@dataclass(frozen=True, slots=True)
class LabelledLine:
    box: Box
    kind: LayoutClass | None  # None where it is not known
    continues: bool | None
    by_hand: bool = False


@dataclass(frozen=True, slots=True)
class LabelledPage:
    pixels: Pixels
    lines: list[LabelledLine]
    exact: bool = True  # false where the boxes are a detector's own


def _dense_table(style: HouseStyle, case: Typecase) -> Sheet:
    """Stands for an annexure."""
    setter, rng = style.typesetter(), style.rng
    size = rng.uniform(5, 9)
    style.wording, style.values = replace(style.wording, size=size), replace(style.values, size=size)
    seeds = [rng.random() for _ in range(rng.randint(4, 8))]
    samples = [invent_line(random.Random(seed), case.words, False) if seed > 0.25 else "1" for seed in seeds]
    grid = Grid(setter, style, [len(text) + 6 for text in samples])
    grid.value_align, grid.margin = rng.choice((0, 0.5, 1, 1)), rng.uniform(0.6, 3)
    grid.padding, grid.shaded = rng.uniform(0, 1.5), rng.random() < 0.6
    grid.row([Cell(rng.choice(case.words).capitalize(), HEADER, heads=True) for _ in seeds])
    while setter.y < 480:
        grid.row(
            [
                Cell(text[: max(len(text) - rng.randrange(3), 1)].replace("1", str(rng.randrange(10))))
                for text in samples
            ]
        )
    return setter.sheets[0]


def _invent_sheet(case: Typecase, rng: random.Random) -> Sheet:
    luck = rng.random()
    style = invent_style(rng, by_hand=luck > 0.62)
    if luck < 0.12:
        return _dense_table(style, case)
    notice = facts.invent_notice(rng, trades=rng.randint(0, 4))
    if luck < 0.14:
        return compose_cover_letter(style, notice)
    vary_facts(rng, notice)
    return compose_form(style, notice, None if luck < 0.2 else 2)[-1 if luck < 0.2 else 0]


def paint_page(case: Typecase, rng: np.random.Generator, height: int) -> LabelledPage:
    """A band of a page, `height` pixels high, at about a pixel to a point."""
    sheet = _invent_sheet(case, random.Random(int(rng.integers(2**62))))
    zoom, fine = rng.uniform(0.88, 1.15), rng.uniform(1.7, 2.3)
    lowest = max((run.top for run in sheet.runs), default=0)
    start = float(np.clip(rng.uniform(-80, 300), 0, max(lowest - height / zoom * 0.7, 0)))
    sheet.runs = [run for run in sheet.runs if start - 15 < run.top < start + height / zoom]
    hand = ink.invent_hand(rng, case.written, case.digits)
    canvas = painting.paint(sheet, fine, case, rng, hand, start + height / zoom)
    if rng.random() < 0.3:
        painting.add_watermark(canvas, fine, case, rng)
    if rng.random() < 0.15:
        painting.add_marks(canvas, fine, rng)
    first_row = round(start * fine)
    canvas = canvas[first_row:]
    if rng.random() < (0.85 if any(run.type.by_hand for run in sheet.runs) else 0.4):
        canvas = painting.fax(canvas, rng, fine=rng.random() < 0.7, threshold=rng.uniform(55, 140))
    width = round(sheet.width * zoom)
    canvas = np.asarray(cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.4)
    canvas = np.asarray(cv2.LUT(canvas, curve.astype(np.uint8)), np.uint8)
    dirty = rng.random() < 0.2
    pixels = damage.on_paper(canvas, rng, rng.uniform(215, 255), rng.uniform(0, 90), 4) if dirty else 255 - canvas

    lines, entity = [], None
    for run in sheet.runs:
        left, top, right, bottom = run.box
        box = Box(left * zoom, (top - first_row / fine) * zoom, right * zoom, (bottom - first_row / fine) * zoom)
        lines.append(LabelledLine(box, run.label.kind, run.entity == entity, run.type.by_hand))
        entity = run.entity
    return LabelledPage(pixels, lines)
