"""Paints one training line for the recogniser, amid the clutter of a form and as a scanner would leave it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from formnlu_core.domain.geometry import Box, Pixels
from formnlu_core.reading.ocr.crops import crop
from formnlu_core.reading.ocr.line_areas import surround
from formnlu_core.samples import damage, ink
from formnlu_core.samples.typecase import Typecase

_SIZE = 32  # the type size, in the canvas's pixels
_LEFT, _BASELINE, _CANVAS_HEIGHT = 40, 46, 72
_SUBSTITUTED = 0.42  # the share of print that is a PDF drawn at about 72 dpi, in fonts other than its own
_NUMERIC_DATE = re.compile(r"(\d\d?) ?/ ?(\d\d?) ?/ ?(\d+)")


@dataclass(slots=True)
class _Line:
    canvas: Pixels
    width: float

    @classmethod
    def blank(cls, width: float) -> "_Line":
        return cls(np.zeros((_CANVAS_HEIGHT, int(width) + 2 * _LEFT), np.uint8), width)

    def rule(self, start: tuple[float, float], end: tuple[float, float], thickness: int) -> None:
        cv2.line(self.canvas, (round(start[0]), round(start[1])), (round(end[0]), round(end[1])), (255,), thickness)


class _Setting(NamedTuple):
    font: Path
    squeeze: float
    tracking: float  # in ems
    grid: float  # the same


def _as_printed(case: Typecase, rng: np.random.Generator, em: float) -> _Setting:
    font, grid = case.pick(rng, bold=rng.random() < 0.25), rng.choice((0, 0, 0, 0.25, 0.5, 1)) * min(1 / em, 0.12)
    return _Setting(font, rng.choice((1, rng.uniform(0.72, 1.25))), rng.choice((0, 0, rng.uniform(-0.04, 0.07))), grid)


def _as_substituted(case: Typecase, rng: np.random.Generator, em: float) -> _Setting:
    """A renderer that lacks a narrow font squeezes a standard one, or crowds its letters, to fit the same widths."""
    font, grid = case.pick_standard(rng, bold=rng.random() < 0.45), rng.choice((0.25, 0.25, 0.5, 1)) / em
    if rng.random() < 0.7:
        return _Setting(font, rng.uniform(0.74, 0.92), rng.choice((0, rng.uniform(-0.05, 0.02))), grid)
    return _Setting(font, rng.uniform(0.9, 1), rng.uniform(-0.09, -0.02), grid)


def _printed(text: str, neighbour: str, setting: _Setting, rng: np.random.Generator) -> _Line:
    font, squeeze, tracking, grid = setting
    line = _Line.blank(max(ink.printed_width(text, font, _SIZE) + tracking * _SIZE * len(text), 4) * squeeze)
    ink.print_text(line.canvas, text, font, (_LEFT, _BASELINE), _SIZE, line.width, tracking=tracking, grid=grid)
    for side in (-1, 1):
        if rng.random() < 0.25:
            origin = (rng.uniform(-30, line.width * 0.6), _BASELINE + side * _SIZE * rng.uniform(1, 1.25))
            ink.print_text(line.canvas, neighbour, font, origin, _SIZE, ink.printed_width(neighbour, font, _SIZE))
    return line


def _written(text: str, neighbour: str, case: Typecase, rng: np.random.Generator) -> _Line:
    hand = ink.invent_hand(rng, case.written, case.digits)
    date = _NUMERIC_DATE.fullmatch(text) if rng.random() < 0.75 else None
    pieces = [ink.trace(piece, hand, rng) for piece in (date.groups() if date else (text,))]
    squeeze = ink.CAP_HEIGHT * _SIZE * rng.choice((1, 1, 1, rng.uniform(0.7, 1)))
    gaps = [rng.uniform(-2, 20) for _ in pieces[1:]] + [0]
    line = _Line.blank(sum(piece.advance for piece in pieces) * squeeze + sum(gaps))
    left: float = _LEFT
    slash_height, slash_foot, slash_pen = rng.uniform(11, 26), _BASELINE + rng.uniform(-4, 8), rng.integers(1, 3)
    for piece, gap in zip(pieces, gaps, strict=True):
        ink.write_strokes(line.canvas, piece, hand.pen, (left, _BASELINE), _SIZE, piece.advance * squeeze)
        left += piece.advance * squeeze + gap
        if gap:  # the form's own slash, which the writing may run over
            middle, lean = left - gap / 2 + rng.normal(0, 2.5), slash_height * 0.14
            line.rule((middle - lean, slash_foot), (middle + lean, slash_foot - slash_height), int(slash_pen))
    for side in (-1, 1):
        if rng.random() < 0.3:
            other = ink.trace(neighbour, hand, rng)
            origin = (rng.uniform(10, 70), _BASELINE + side * _SIZE * rng.uniform(0.87, 1.25))
            ink.write_strokes(line.canvas, other, hand.pen, origin, _SIZE, other.advance * squeeze)
    return line


def _add_rules(line: _Line, rng: np.random.Generator, by_hand: bool) -> None:
    right = _LEFT + line.width
    below = rng.triangular(-5, 3, 11) if by_hand else rng.uniform(rng.choice((-1, 3, 3)), 13)
    above = -_SIZE * ink.CAP_HEIGHT - (rng.triangular(-4, 4, 10) if by_hand else rng.uniform(1, 10))
    for offset, probability in ((below, 0.8 if by_hand else 0.45), (above, 0.35 if by_hand else 0.2)):
        if rng.random() < probability:
            tilt = rng.normal(0, 2.0 if by_hand else 0.6)
            start, end = rng.choice((0, rng.uniform(25, 60))), right + rng.choice((40, rng.uniform(-20, 15)))
            line.rule(
                (start, _BASELINE + offset - tilt), (end, _BASELINE + offset + tilt), int(rng.choice((1, 1, 2, 3)))
            )
    overrun = 14 if by_hand else -1
    for x in (_LEFT + rng.uniform(-14, overrun / 2), right - rng.uniform(-14, overrun)):
        if rng.random() < 0.2:
            line.rule((x, 0), (x + rng.normal(0, 0.6), _CANVAS_HEIGHT), int(rng.choice((1, 2, 2, 3))))


def _scan(canvas: Pixels, rng: np.random.Generator, em: float, by_hand: bool, on_paper: bool) -> Pixels:
    """`em` is the type size in the final picture's pixels."""
    height, width = canvas.shape
    if on_paper and rng.random() < (0.8 if by_hand or em > 11 else 0.45 if em > 6.2 else 0.1):
        is_as_scanned = em > 11 and not by_hand and rng.random() < 0.7
        fine = (em if is_as_scanned else max(em, rng.uniform(22 if by_hand else 16, 32))) / _SIZE
        coarse_rows = rng.random() < 0.55 and fine > 0.52
        blurred = np.asarray(cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.4, 1.1)), np.uint8)
        sampling = cv2.INTER_AREA if rng.random() < 0.7 else cv2.INTER_LINEAR
        canvas = damage.resample(blurred, fine, fine / (2 if coarse_rows else 1), sampling)
        level = np.clip(rng.normal(0.39 if by_hand else 0.42, 0.08), 0.24, 0.58)
        canvas = damage.one_bit(canvas, rng, level * canvas.max(), rng.uniform(0, 20 if by_hand else 28))
        if rng.random() < 0.25:
            damage.speckle(canvas, rng, rng.uniform(0, 0.006))
        if rng.random() < 0.04:
            damage.streak(canvas, rng)
    across, down = width * em / _SIZE / canvas.shape[1], height * em / _SIZE / canvas.shape[0]
    sharp = rng.random() < 0.15 and across > 0.4
    canvas = damage.resample(canvas, across, down, cv2.INTER_LINEAR if sharp or down > 1 else cv2.INTER_AREA)
    if rng.random() < 0.5:
        curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.55, 1.4)
        canvas = np.asarray(cv2.LUT(canvas, curve.astype(np.uint8)), np.uint8)
    if on_paper and rng.random() < 0.12:
        canvas = np.asarray(cv2.GaussianBlur(canvas, (0, 0), em * rng.uniform(0.02, 0.05)), np.uint8)
    if rng.random() < (0.8 if on_paper else 0.95):
        return 255 - canvas
    pixels = damage.on_paper(canvas, rng, rng.uniform(180, 255), rng.uniform(0, 70), rng.uniform(0, 7))
    return damage.compress(pixels, int(rng.integers(35, 90))) if rng.random() < 0.5 else pixels


def _onto_pixels(em: float) -> float:
    """The shift that puts the baseline between two rows of the final picture, as a renderer does.

    Small print then has a heavier foot, which all but closes a bold 5.
    """
    row, foot = _CANVAS_HEIGHT / round(_CANVAS_HEIGHT * em / _SIZE), _BASELINE + 0.55
    return round(foot / row) * row - foot


def loosely(line: Box, rng: np.random.Generator, looseness: float) -> Box:
    """The area to crop, with the errors that the detector makes."""
    slips = rng.normal(0, looseness * line.height, 4).clip(-0.2 * line.height, 0.2 * line.height)
    return surround(Box(*(np.array(line) + slips)))


def paint_line(
    text: str, neighbour: str, by_hand: bool, case: Typecase, rng: np.random.Generator, stretch: float
) -> Pixels:
    on_paper = by_hand or rng.random() > _SUBSTITUTED
    if by_hand:
        em = rng.uniform(9, 18) if rng.random() < 0.8 else rng.uniform(16, 32)
        line = _written(text, neighbour, case, rng)
    elif on_paper:
        em = rng.uniform(4.2, rng.choice((7, 11, 11))) if rng.random() < 0.36 else rng.triangular(11, 15, 30)
        line = _printed(text, neighbour, _as_printed(case, rng, em), rng)
    else:
        em = rng.triangular(6.5, 8, 10.5)
        line = _printed(text, neighbour, _as_substituted(case, rng, em), rng)
    _add_rules(line, rng, by_hand)
    height, width = line.canvas.shape
    rise = rng.normal(0, 2.5 if by_hand else 1.2 * on_paper) / max(line.width, 150)
    shift = rng.uniform(-2, 2) if on_paper or rng.random() < 0.15 else _onto_pixels(em)
    matrix = np.array([[1, 0, 0], [rise, 1, -rise * width / 2 + shift]])
    canvas = np.asarray(cv2.warpAffine(line.canvas, matrix, (width, height)), np.uint8)
    pixels = _scan(canvas, rng, em, by_hand, on_paper)
    across, down = pixels.shape[1] / width, pixels.shape[0] / height
    top, bottom = _BASELINE + shift - 0.83 * _SIZE, _BASELINE + shift + 0.17 * _SIZE
    if by_hand:  # a few tall letters, or a rule, can set the height of a line's box
        spare = rng.triangular(-0.08, 0, 0.25) * _SIZE
        top, bottom = top - spare * 0.7, bottom + spare * 0.3
    box = Box(_LEFT * across, top * down, (_LEFT + line.width) * across, bottom * down)
    return crop(pixels, loosely(box, rng, 0.09 if by_hand else 0.07), stretch=stretch)
