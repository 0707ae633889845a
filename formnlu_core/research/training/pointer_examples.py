"""Labelled entities for the pointer, as a text layer, the detector or an annotator would give them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from formnlu_core.domain.forms import FORMS, KEYS, Form
from formnlu_core.domain.geometry import box_array, enclosing
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.kie.features import Inputs, Integers, inputs_of
from formnlu_core.reading.layout.entities import BY_HAND, VISUAL_SIZE, Entities
from formnlu_core.reading.layout.focus import MOST_ENTITIES, closing_heading, focus
from formnlu_core.reading.layout.phrases import entities_of, phrase_starts
from formnlu_core.samples.compose import compose_form, vary_facts
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.house_style import invent_style
from formnlu_core.samples.sheet import Label, Run, Sheet

UNKNOWN = -100  # which torch's losses pass over
_LOOKALIKES = dict(zip("0O1lI5S8B/,.ecnrm%6G2Z", "O0lI1S5B81.,cehinX0C72", strict=True))
_CONFUSED_WITH = {
    LayoutClass.FORM_VALUE: LayoutClass.OTHER,
    LayoutClass.FORM_KEY: LayoutClass.OTHER,
    LayoutClass.TABLE_VALUE: LayoutClass.TABLE_KEY,
    LayoutClass.TABLE_KEY: LayoutClass.TABLE_VALUE,
    LayoutClass.OTHER: LayoutClass.FORM_VALUE,
}


@dataclass(frozen=True, slots=True)
class LabelledEntities:
    entities: Entities
    labels: Sequence[Label | None]  # None where it is not known
    form: Form


@dataclass(frozen=True, slots=True)
class Example:
    inputs: Inputs
    picks: Integers  # for each key: 0 for none, else the entity counted from 1
    roles: Integers  # for each entity: 0 for none, else the key counted from 1
    classes: Integers


def example_of(page: LabelledEntities) -> Example:
    picks = np.zeros(len(KEYS), np.int64)
    for place, label in reversed(list(enumerate(page.labels, 1))):
        if label and label.key and label.first_row:
            picks[KEYS.index(label.key)] = place
    roles = [UNKNOWN if label is None else 1 + KEYS.index(label.key) if label.key else 0 for label in page.labels]
    classes = [UNKNOWN if label is None else label.kind for label in page.labels]
    return Example(inputs_of(page.entities, page.form), picks, np.array(roles, np.int64), np.array(classes, np.int64))


def _misread(text: str, rate: float, rng: random.Random) -> str:
    def slip(character: str) -> str:
        return rng.choice((_LOOKALIKES.get(character, "a"), "", rng.choice("aeinorst 1")))

    return "".join(slip(c) if rng.random() < rate else c for c in text).strip() or text


def _phrases(sheet: Sheet, number: int) -> tuple[Entities, list[Run]]:
    page, runs = sheet.as_page(number)
    starts = phrase_starts(page)
    spans = zip(starts, [*starts[1:], len(runs)], strict=True)
    return entities_of(page), [next((run for run in runs[a:b] if run.label.key), runs[a]) for a, b in spans]


def _detections(sheet: Sheet, number: int, rng: random.Random, whole: bool) -> tuple[Entities, list[Run]]:
    """Lines, a few of them broken in two; or with `whole`, entities of several lines."""
    pieces = []
    for _, group in groupby(sheet.runs, lambda run: run.entity if whole else id(run)):
        runs = list(group)
        words = [word for run in runs for word in run.word_boxes()]
        cut = rng.randrange(len(words)) if not whole and rng.random() < 0.04 + 0.08 * runs[0].type.by_hand else 0
        for part in filter(None, (words[:cut], words[cut:])):
            pieces.append((" ".join(word for word, _ in part), enclosing(box for _, box in part), runs[0]))
    pieces.sort(key=lambda piece: (round(piece[1].middle), piece[1].left))
    texts, boxes, owners = zip(*pieces, strict=True)
    return Entities.of_page(number, sheet.width, sheet.height, list(texts), box_array(boxes)), list(owners)


def _as_scanned(entities: Entities, runs: Sequence[Run], rng: random.Random) -> Entities:
    noise = np.random.default_rng(rng.getrandbits(62))
    confusion, sharpness = rng.choice((0.01, 0.04, 0.2)), rng.uniform(3, 8)
    print_errors, hand_errors = rng.choice((0, 0, 0.02, 0.1, 0.2, 0.45)), rng.uniform(0.02, 0.35)
    unread = rng.choice((0,) * 9 + (0.4, 1))
    visual, texts = np.zeros((len(runs), VISUAL_SIZE), np.float32), list(entities.texts)
    for place, run in enumerate(runs):
        kind = run.label.kind
        if rng.random() < confusion:
            kind = rng.choice((_CONFUSED_WITH.get(kind, kind), rng.choice(list(LayoutClass))))
        visual[place, kind], visual[place, BY_HAND] = sharpness, run.type.by_hand
        visual[place, -1] = (rng.random() < confusion) != any(r.entity == run.entity and r.top < run.top for r in runs)
        is_prose = kind is LayoutClass.OTHER and run.width > 200
        if rng.random() < max(unread, 0.85 * is_prose):
            texts[place] = None
        elif rate := hand_errors if run.type.by_hand else print_errors:
            texts[place] = _misread(entities.text(place), rate, rng)
    probabilities = np.exp(visual[:, :BY_HAND] + noise.normal(0, 0.8, (len(runs), BY_HAND)))
    visual[:, :BY_HAND] = probabilities / probabilities.sum(axis=1, keepdims=True)
    boxes = entities.boxes + noise.normal(0, 0.4, entities.boxes.shape).clip(-0.5, 0.5).astype(np.float32)
    return replace(entities, texts=texts, visual=visual, boxes=boxes)


def _add_strays(sheet: Sheet, rng: random.Random) -> None:
    """Footnote marks, and specks that OCR takes for text."""
    for _ in range(rng.choice((0, 0, 0, 1, 2, 5))):
        near, text = rng.choice(sheet.runs), rng.choice(("1", "*", "*", "(1)", "_", "I", "-", "~", "/"))
        beside = (near.box.right + rng.uniform(1, 8), near.top - near.type.size * 0.45)
        left, top = rng.choice((beside, (rng.uniform(5, sheet.width - 20), rng.uniform(5, sheet.height / 2))))
        type = replace(near.type, size=near.type.size * 0.6, by_hand=False)
        sheet.runs.append(Run(text, left, top, type.width(text), type, Label(), entity=-len(sheet.runs)))


def invent_entities(rng: random.Random) -> LabelledEntities:
    luck = rng.random()
    scanned, by_hand, whole = luck < 0.45, luck < 0.16, 0.37 < luck < 0.45
    notice = invent_notice(rng, trades=rng.randint(0, 3))
    vary_facts(rng, notice)
    if rng.random() < 0.015:
        notice.holdings = []
    if rng.random() < 0.015:
        notice.holder_name = None
    sheets = compose_form(invent_style(rng, by_hand), notice, sections=1)
    _add_strays(sheets[0], rng)
    pages = [_detections(s, n, rng, whole) if scanned else _phrases(s, n) for n, s in enumerate(sheets[:2], 1)]
    entities, runs = pages[0]
    if closing_heading(entities) is None and pages[1:]:
        entities, runs = entities.followed_by(pages[1][0]), runs + pages[1][1]
    # Now and then the closing heading is missed, and the first row table comes too.
    count = min(len(entities), MOST_ENTITIES) if rng.random() < 0.07 else len(focus(entities))
    kept = [place for place in range(count) if runs[place].label.key or rng.random() > 0.015]
    entities, runs = entities.select(kept), [runs[place] for place in kept]
    if scanned:
        entities = _as_scanned(entities, runs, rng)
    return LabelledEntities(entities, [run.label for run in runs], FORMS[notice.form])


def vary_real(page: LabelledEntities, rng: random.Random) -> LabelledEntities:
    """Moves a real page about, and half the time hides its visual, so that it teaches text layers too."""
    entities = page.entities
    scale = np.array([rng.uniform(0.9, 1.08), rng.uniform(0.8, 1.2)] * 2, np.float32)
    shift = np.array([rng.uniform(-15, 15), rng.uniform(-10, 30)] * 2, np.float32)
    rate = rng.choice((0, 0, 0.05))
    texts = [text and _misread(text, rate, rng) for text in entities.texts]
    visual = entities.visual * np.float32(rng.random() < 0.5)
    return replace(page, entities=replace(entities, boxes=entities.boxes * scale + shift, texts=texts, visual=visual))
