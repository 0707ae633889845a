"""Fits the confidence of a scan's values to how often such values are right, on painted pages."""

import random
from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np

from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Notice
from formnlu_core.reading import pipeline
from formnlu_core.reading.first_form import NoNotice, find_first_form
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values.confidence import signs
from formnlu_core.reading.values.readings import Reading
from formnlu_core.research.scoring import agrees
from formnlu_core.samples import damage, ink, painting
from formnlu_core.samples.compose import compose_form
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.house_style import invent_style
from formnlu_core.samples.typecase import Typecase

_SCALE = 200 / 72


def _painted(case: Typecase, seed: str) -> tuple[bytes, Notice]:
    chooser = random.Random(seed)
    rng, by_hand = np.random.default_rng(chooser.getrandbits(62)), chooser.random() < 0.45
    notice = invent_notice(chooser, "604", trades=1)
    sheet = compose_form(invent_style(chooser, by_hand), notice, sections=1)[0]
    canvas = painting.paint(sheet, _SCALE, case, rng, ink.invent_hand(rng, case.written, case.digits))
    height = len(canvas)
    if faxed := by_hand or rng.random() < 0.5:
        canvas = painting.fax(painting.skew(canvas, rng.normal(0, 0.5)), rng, rng.random() < 0.5, rng.uniform(80, 130))
    shrink = 1.0 if faxed and rng.random() < (0.2 if by_hand else 0.8) else 1 / _SCALE
    pixels = 255 - damage.resample(canvas, shrink, shrink * height / len(canvas))
    return cv2.imencode(".png", pixels)[1].tobytes(), notice


def _judged(data: bytes, notice: Notice) -> Iterator[tuple[Reading, bool]]:
    pages = Pages(data, ReadOptions())
    with suppress(NoNotice):
        form = pipeline.read_header(pages, find_first_form(pages))
        rows = [(row, notice.holdings[0]) for _, row in form.rows[:1]]
        for readings, truth in ((form.header, notice), *rows):
            for key, reading in readings.items():
                if reading.value is not None and reading.found > 0.9:
                    wanted = getattr(truth, key)
                    yield reading, wanted == reading.value or agrees(key, wanted, reading.value)


def fit_calibration(case: Typecase, pages: int, seed: int) -> list[float]:
    """Logistic regression by Newton's method."""
    judged = [pair for number in range(pages) for pair in _judged(*_painted(case, f"calibration/{seed}/{number}"))]
    neutral = np.array([0, 1, 0, 0, 0, 0, 0], float)  # takes the reading's own odds at their word
    terms = np.array([signs(reading) for reading, _ in judged]).reshape(-1, len(neutral))
    right, coefficients = np.array([is_right for _, is_right in judged]), neutral / 2
    for _ in range(40):
        probabilities = 1 / (1 + np.exp(-terms @ coefficients))
        slope = terms.T @ (right - probabilities) - (coefficients - neutral)
        curvature = (terms.T * probabilities * (1 - probabilities)) @ terms + np.eye(len(neutral))
        coefficients += np.linalg.solve(curvature, slope) / 2
    return [round(float(coefficient), 3) for coefficient in coefficients]
