"""Fits the confidence of a scan's values to how often such values are right."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from formnlu_core.domain.forms import HEADER_KEYS, VOTING_KEYS, Key
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.options import ReadOptions
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values.confidence import coefficients, features
from formnlu_core.reading.values.readings import Reading
from formnlu_core.research.scoring import Gold, agrees
from formnlu_core.research.training.labelled_files import LabelledFile, first_form, readings_with_gold
from formnlu_core.samples import damage, ink, painting
from formnlu_core.samples.compose import compose_form
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.faxing import faxed_copy
from formnlu_core.samples.house_style import invent_style
from formnlu_core.samples.typecase import Typecase

_SCALE = 200 / 72
_FAXINGS = 2  # of each digital notice
_FAXED_PAGES = 3
_PRIOR = 1.0  # the precision with which each feature's usual part in the log odds is held to what it is now


class Trial(NamedTuple):
    features: dict[str, float]
    right: bool
    is_real: bool


def _painted(case: Typecase, seed: str) -> tuple[bytes, Gold]:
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
    gold: Gold = {key: to_plain(getattr(notice, key)) for key in HEADER_KEYS}
    gold["holdings"] = [{key: getattr(notice.holdings[0], key) for key in VOTING_KEYS}]
    return cv2.imencode(".png", pixels)[1].tobytes(), gold


def _is_read(key: Key, reading: Reading, wanted: object) -> bool:
    """A name that is spelled rightly but cut wrongly is no misreading: the name tagger answers for that."""
    if agrees(key, wanted, reading.value):
        return True
    names = wanted if isinstance(wanted, list) else [wanted]
    return key.endswith("_name") and any(f" {name} ".lower() in f" {reading.text} ".lower() for name in names)


def _trials(data: bytes, gold: Gold, is_real: bool) -> Iterator[Trial]:
    if form := first_form(Pages(data, ReadOptions(summary_only=True))):
        for key, reading, wanted in readings_with_gold(form, gold):
            if reading.value is not None and reading.found > 0.9 and not reading.doubt:
                yield Trial(features(reading), _is_read(key, reading, wanted), is_real)


def painted_trials(case: Typecase, pages: int, seed: int) -> Iterator[Trial]:
    for number in range(pages):
        yield from _trials(*_painted(case, f"calibration/{seed}/{number}"), is_real=False)


def real_trials(file: LabelledFile, seed: int) -> Iterator[Trial]:
    """A digital notice is printed and faxed."""
    data = file.path.read_bytes()
    copies = [data]
    if not Pages(data, ReadOptions()).is_scan(1):
        chooser = random.Random(f"{seed}/{file.path.name}")
        pages = file.gold.get("form_page", _FAXED_PAGES - 1) + 1
        copies = [faxed_copy(data, chooser.getrandbits(32), pages) for _ in range(_FAXINGS)]
    for copy in copies:
        yield from _trials(copy, file.gold, is_real=True)


def fit_calibration(trials: Sequence[Trial]) -> dict[str, float]:
    """Logistic regression by Newton's method, from the coefficients in use.

    Real values set the level. Painted ones, which bring more errors, have an intercept of their own for print and
    another for handwriting, and so only show how the features trade against one another.
    """
    names, has_real = list(coefficients()), any(trial.is_real for trial in trials)
    present = np.array([*coefficients().values(), 0, 0])
    rows = []
    for trial in trials:
        apart, by_hand = has_real and not trial.is_real, trial.features["by_hand"]
        rows.append([*(trial.features[name] for name in names), apart and not by_hand, apart and by_hand])
    terms, right = np.array(rows, float).reshape(-1, len(present)), np.array([trial.right for trial in trials])
    precisions = _PRIOR * np.maximum((terms**2).sum(axis=0) / np.maximum((terms != 0).sum(axis=0), 1), 1)
    fitted = present / 2
    for _ in range(40):
        probabilities = 1 / (1 + np.exp(-terms @ fitted))
        slope = terms.T @ (right - probabilities) - precisions * (fitted - present)
        curvature = (terms.T * probabilities * (1 - probabilities)) @ terms + np.diag(precisions)
        fitted += np.linalg.solve(curvature, slope) / 2
    return dict(zip(names, fitted.round(3).tolist(), strict=False))
