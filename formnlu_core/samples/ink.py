"""Puts printed or handwritten text on a canvas, on which 0 is paper and 255 is ink."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.samples.allographs import allographs

EM = 40  # pixels, at which glyphs are drawn once and kept
CAP_HEIGHT = 0.72  # of the type size
_SMALL = 0.6  # the height of small letters, until a hand gives them its own
_ASCENT, _DESCENT, _OVERHANG = 48, 18, 10
_THINNING = [
    np.rot90(np.array(kernel), turns).copy()
    for turns in range(4)
    for kernel in ([[-1, -1, -1], [0, 1, 0], [1, 1, 1]], [[0, -1, -1], [1, 1, -1], [0, 1, 0]])
]


class Strokes(NamedTuple):
    """The path of a pen through one character, in capital heights from the start of its baseline."""

    points: Floats
    advance: float


@dataclass(frozen=True, slots=True)
class Hand:
    """One person's writing."""

    fonts: Sequence[Path]  # the first gives most letters their shape
    digits: Sequence[Sequence[Strokes]] = ()  # real specimens of 0 to 9, to use in place of the fonts'
    slant: float = 0.1
    breadth: float = 1.0
    tracking: float = 0.05
    unsteadiness: float = 1.0
    pen: float = 0.1  # its width, in capital heights
    small_capitals: float = 1.0  # the size of a capital that does not start a word
    small_letters: float = _SMALL  # their height
    freehand: float = 0.0  # the share of the letters that are allographs, and not a font's
    habit: int = 0  # decides which allograph of each letter it prefers
    joining: float = 0.0  # the probability that the pen stays down between small letters


@cache
def _face(font: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, EM, layout_engine=ImageFont.Layout.BASIC)


@cache
def _glyph(font: Path, character: str) -> tuple[Pixels, float]:
    advance = _face(font).getlength(character)
    image = Image.new("L", (int(advance) + 2 * _OVERHANG, _ASCENT + _DESCENT))
    ImageDraw.Draw(image).text((_OVERHANG, _ASCENT), character, 255, _face(font), anchor="ls")
    return np.asarray(image), advance


def centre_line(ink: Pixels) -> Floats:
    """The (x, y) points that are left when a shape is thinned to a line, from left to right."""
    shape = np.pad(ink > 110, 1).astype(np.uint8)
    before = -1
    while before != (before := int(shape.sum())):
        for kernel in _THINNING:
            shape[cv2.morphologyEx(shape, cv2.MORPH_HITMISS, kernel) > 0] = 0
    return (np.argwhere(shape.T) - 1).astype(np.float32)


@cache
def _strokes(font: Path, character: str) -> Strokes:
    ink, advance = _glyph(font, character)
    models = "023568" if character.isdigit() else "HENT"
    inked_rows = [np.flatnonzero(_glyph(font, model)[0].max(axis=1) > 60) for model in models]
    top, foot = np.median([(rows[0], rows[-1]) for rows in inked_rows], axis=0)
    height = foot - top - 2
    points = centre_line(np.asarray(cv2.resize(ink, None, fx=1.5, fy=1.5), np.uint8)) / 1.5
    path = ((points - (_OVERHANG, foot - 1)) / height).astype(np.float32)
    if character.islower():  # script fonts have tiny small letters, and hands do not
        rows = [np.flatnonzero(_glyph(font, model)[0].max(axis=1) > 60) for model in "acemnu"]
        small = np.clip(np.median([len(inked) - 2 for inked in rows]) / height, 0.25, 0.95)
        wider = (_SMALL / small) ** 0.6
        return Strokes(_with_small_letters(path, small, _SMALL) * (wider, 1), advance / height * wider)
    return Strokes(path, float(advance / height))


def _with_small_letters(path: Floats, height: float, wanted: float) -> Floats:
    heights = np.interp(path[:, 1], (-3, -1, -height, 0, 3), (-3, -1, -wanted, 0, 3))
    return np.stack([path[:, 0], heights], axis=1, dtype=np.float32)


def _paste(canvas: Pixels, ink: Pixels, left: int, top: int) -> None:
    ink = ink[max(-top, 0) : max(canvas.shape[0] - top, 0), max(-left, 0) : max(canvas.shape[1] - left, 0)]
    area = canvas[max(top, 0) :, max(left, 0) :][: ink.shape[0], : ink.shape[1]]
    np.maximum(area, ink, out=area)


def printed_width(text: str, font: Path, size: float) -> float:
    return sum(_glyph(font, character)[1] for character in text) * size / EM


def print_text(
    canvas: Pixels,
    text: str,
    font: Path,
    origin: tuple[float, float],
    size: float,
    width: float,
    *,
    tracking: float = 0.0,
    grid: float = 0.0,
) -> None:
    """Stretches the text to `width`. `grid` snaps each letter sideways, as a coarse renderer does. Both are in ems."""
    glyphs = [_glyph(font, character) for character in text]
    starts = np.cumsum([0] + [max(advance + tracking * EM, 1) for _, advance in glyphs])
    if grid:
        starts = np.round(starts / (grid * EM)) * grid * EM
    line = np.zeros((_ASCENT + _DESCENT, int(starts[-1]) + 2 * _OVERHANG + EM), np.uint8)
    for (ink, _), start in zip(glyphs, starts.astype(int).tolist(), strict=False):
        area = line[:, start : start + ink.shape[1]]
        np.maximum(area, ink[:, : area.shape[1]], out=area)
    across, down = width / max(starts[-1], 1), size / EM
    shape = (max(round(line.shape[1] * across), 1), max(round(line.shape[0] * down), 1))
    scaled = cv2.resize(line, shape, interpolation=cv2.INTER_AREA if down < 0.6 else cv2.INTER_LINEAR)
    _paste(
        canvas, np.asarray(scaled, np.uint8), round(origin[0] - _OVERHANG * across), round(origin[1] - _ASCENT * down)
    )


def _choose_strokes(character: str, hand: Hand, rng: np.random.Generator) -> Strokes:
    luck, forms = rng.random(), allographs(character)
    if forms and rng.random() < hand.freehand:
        form = forms[(hand.habit // ord(character) + (luck > 0.8)) % len(forms)]
        path = form.weights @ (form.knots + rng.normal(0, 0.045 * hand.unsteadiness, form.knots.shape))
        path = path if rng.random() < 0.2 * hand.joining else path[~form.lifted]
        return Strokes(np.add(path, (0.08, 0), dtype=np.float32), float(form.knots[:, 0].max()) * 0.92 + 0.18)
    if hand.digits and character.isdigit() and luck < 0.85:
        specimens = hand.digits[int(character)]
        return specimens[int(luck / 0.85 * len(specimens))]
    return _strokes(hand.fonts[int(luck * 1000) % len(hand.fonts) if luck > 0.7 else 0], character)


def _joins(text: str, path: Floats, lengths: Sequence[int], hand: Hand, rng: np.random.Generator) -> list[Floats]:
    """Sagging lines from where one character ends to where the next starts."""
    joins, starts = [], np.cumsum(lengths)
    for place, pair in enumerate(map("".join, pairwise(text))):
        probability = 1 if pair.isalpha() and pair[1].islower() else 0.6 if pair == "00" else 0.15 * pair.isalnum()
        if rng.random() < probability * hand.joining and lengths[place] and lengths[place + 1]:
            start, end = path[starts[place] - 1], path[starts[place]]
            along = np.linspace(0, 1, int(np.abs(end - start).sum() * 30) + 2)[:, None]
            joins.append(start + along * (end - start) + along * (1 - along) * (0.2, rng.uniform(0, 0.5)))
    return joins


def trace(text: str, hand: Hand, rng: np.random.Generator) -> Strokes:
    """The pen's path through a line. No two letters come out alike."""
    glyphs = [_choose_strokes(character, hand, rng) for character in text]
    noise = rng.standard_normal((13, len(text)), np.float32) * hand.unsteadiness
    sizes = np.exp(0.07 * noise[0])
    advances = np.array([glyph.advance for glyph in glyphs], np.float32)
    gaps = hand.tracking + 0.05 * noise[1]
    rises = 0.04 * noise[2] + np.cumsum(0.015 * noise[3])
    for place, character in enumerate(text):
        if character == " ":
            advances[place] = rng.uniform(0.45, 1.2)
        elif character.isupper() and place and text[place - 1].isalpha():
            sizes[place] *= hand.small_capitals
        elif character == "." and text[place + 1 : place + 2].isdigit() and rng.random() < 0.5:
            rises[place] -= rng.uniform(0.2, 0.5)  # the raised decimal point
        elif character == "/":
            sizes[place] *= rng.uniform(0.8, 1.3)
    breadths = sizes * hand.breadth * np.exp(0.09 * noise[4])
    steps = np.maximum(advances * breadths + gaps, 0.12)
    starts = np.cumsum(steps) - steps

    lengths = [len(glyph.points) for glyph in glyphs]
    owner, path = np.repeat(np.arange(len(text)), lengths), np.concatenate([glyph.points for glyph in glyphs])
    is_small = np.repeat([character.islower() for character in text], lengths)
    path[is_small] = _with_small_letters(path[is_small], _SMALL, hand.small_letters)
    x, y = path.T
    bend = noise[5:, owner]
    u, v = x - advances[owner] / 2, y + 0.5
    x = x + 0.07 * bend[0] * v + 0.14 * bend[1] * u * v + 0.03 * bend[2] * np.sin(6 * v + 3 * bend[3])
    y = y + 0.09 * bend[4] * u + 0.16 * bend[5] * (v * v - 0.25) + 0.025 * bend[6] * np.sin(6 * u + 3 * bend[7])
    y = y * sizes[owner] + (rises - rises.mean())[owner]
    x = x * breadths[owner] + starts[owner] - hand.slant * (y + 0.5)
    path = np.stack([x, y], axis=1)
    return Strokes(
        np.concatenate([path, *_joins(text, path, lengths, hand, rng)], dtype=np.float32), float(steps.sum())
    )


def write_strokes(
    canvas: Pixels, strokes: Strokes, pen: float, origin: tuple[float, float], size: float, width: float
) -> None:
    if not len(strokes.points):
        return
    height = size * CAP_HEIGHT
    points = np.rint(strokes.points * (width / strokes.advance, height) + origin).astype(int)
    corner = points.min(axis=0) - 5
    points -= corner
    ink = np.zeros(points.max(axis=0)[::-1] + 6, np.uint8)
    ink[points[:, 1], points[:, 0]] = 255
    spread = max(pen * height * 0.42, 0.5)
    blurred = cv2.GaussianBlur(ink, (0, 0), spread)
    _paste(canvas, np.asarray(cv2.convertScaleAbs(blurred, alpha=2.9 * spread), np.uint8), *corner)


def invent_hand(rng: np.random.Generator, fonts: Sequence[Path], digits: Sequence[Sequence[Strokes]] = ()) -> Hand:
    return Hand(
        fonts=[fonts[index] for index in rng.integers(len(fonts), size=4)],
        digits=digits if rng.random() < 0.6 else (),
        slant=rng.normal(0.06, 0.17),
        breadth=rng.lognormal(0.16, 0.24),
        tracking=rng.triangular(-0.12, 0.0, 0.35),
        unsteadiness=rng.uniform(0.4, 1.35),
        pen=rng.triangular(0.06, 0.08, 0.16),
        small_capitals=rng.choice((1, rng.uniform(0.65, 0.95))),
        small_letters=rng.uniform(0.45, 0.78),
        freehand=rng.choice((0, 0.3, 0.6, 0.95)),
        habit=int(rng.integers(2**40)),
        joining=rng.choice((0, 0.15, rng.uniform(0.2, 0.9))),
    )
