"""Labelled entities for the pointer, as a text layer, the detector or an annotator would give them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from formnlu_core.domain.forms import KEYS, Form, Key, form_of
from formnlu_core.domain.geometry import box_array, enclosing
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.reading.kie.features import Inputs, Integers, inputs_of
from formnlu_core.reading.layout.entities import BY_HAND, VISUAL_SIZE, Entities
from formnlu_core.reading.layout.focus import MOST_ENTITIES, closing_heading, focus
from formnlu_core.reading.layout.phrases import entities_of, phrase_starts
from formnlu_core.samples.compose import compose_form, vary_facts
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.house_style import invent_style
from formnlu_core.samples.name_boxes import invent_box
from formnlu_core.samples.new_facts import invent_under
from formnlu_core.samples.sheet import Label, Run, Sheet

UNKNOWN = -100  # which torch's losses pass over
_REGIMES = {Regime.ORIGINAL: 0.56, Regime.NEW_NOTICE: 0.32, Regime.NEW_ZEALAND: 0.12}  # shares of the pages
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
    if None in page.labels:  # a real page always names its parties, even where the annotators boxed no name
        picks[[KEYS.index(Key.COMPANY_NAME), KEYS.index(Key.HOLDER_NAME)]] = UNKNOWN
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


def _sentences(runs: Sequence[Run]) -> list[list[Run]]:
    """A detector takes a prompt and the value that runs on from it for one line."""
    lines: list[list[Run]] = []
    for run in runs:
        last = lines[-1][-1] if lines else None
        if last and abs(last.baseline - run.baseline) < 2 and 0 < run.left - last.box.right < 0.9 * run.type.size:
            lines[-1].append(run)
        else:
            lines.append([run])
    return lines


def _detections(sheet: Sheet, number: int, rng: random.Random, whole: bool) -> tuple[Entities, list[Run]]:
    """Lines, a few of them broken in two; or with `whole`, entities of several lines."""
    pieces = []
    if whole:
        groups = [list(group) for _, group in groupby(sheet.runs, lambda run: run.entity)]
    else:
        groups = _sentences(sheet.runs) if rng.random() < 0.6 else [[run] for run in sheet.runs]
    for runs in groups:
        words = [(word, box, run) for run in runs for word, box in run.word_boxes()]
        cut = rng.randrange(len(words)) if not whole and rng.random() < 0.04 + 0.08 * runs[0].type.by_hand else 0
        for part in filter(None, (words[:cut], words[cut:])):
            texts, boxes, owners = zip(*part, strict=True)
            pieces.append(
                (" ".join(texts), enclosing(boxes), next((run for run in owners if run.label.key), owners[0]))
            )
    pieces.sort(key=lambda piece: (round(piece[1].middle), piece[1].left))
    texts, boxes, owners = zip(*pieces, strict=True)
    return Entities.of_page(number, sheet.width, sheet.height, list(texts), box_array(boxes)), list(owners)


def _as_scanned(entities: Entities, runs: Sequence[Run], rng: random.Random, familiar: bool) -> Entities:
    """On a form that is not `familiar` to the detector, its classes are less sure, and so every line is read."""
    noise = np.random.default_rng(rng.getrandbits(62))
    confusion, sharpness = rng.choice((0.01, 0.04, 0.2)), rng.uniform(3, 8)
    print_errors, hand_errors = rng.choice((0, 0, 0.02, 0.1, 0.2, 0.45)), rng.uniform(0.02, 0.35)
    unread = rng.choice((0,) * 9 + (0.4, 1))
    if not familiar:
        confusion, print_errors, unread = rng.choice((0.1, 0.3, 0.6)), min(print_errors, rng.choice((0.02, 0.1))), 0
    visual, texts = np.zeros((len(runs), VISUAL_SIZE), np.float32), list(entities.texts)
    for place, run in enumerate(runs):
        kind = run.label.kind
        is_long = entities.boxes[place, 2] - entities.boxes[place, 0] > 200
        if is_long and kind is LayoutClass.FORM_VALUE and rng.random() < 0.15:
            kind = rng.choice((LayoutClass.OTHER, LayoutClass.FORM_KEY))
        elif rng.random() < confusion:
            kind = rng.choice((_CONFUSED_WITH.get(kind, kind), rng.choice(list(LayoutClass))))
        visual[place, kind], visual[place, BY_HAND] = sharpness, run.type.by_hand
        visual[place, -1] = (rng.random() < confusion) != any(r.entity == run.entity and r.top < run.top for r in runs)
        is_prose = kind is LayoutClass.OTHER and is_long and familiar
        if rng.random() < max(unread, 0.7 * is_prose):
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


def _invent_facts(rng: random.Random) -> Notice:
    [regime] = rng.choices(list(_REGIMES), list(_REGIMES.values()))
    if regime is not Regime.ORIGINAL:
        return invent_under(regime, rng, trades=1)
    notice = invent_notice(rng, trades=rng.randint(0, 3))
    vary_facts(rng, notice)
    if rng.random() < 0.015:
        notice.holdings = []
    if rng.random() < 0.015:
        notice.holder_name = None
    elif rng.random() < 0.12:
        notice.holder_name = invent_box(rng, company=False).text
    if rng.random() < 0.06:
        notice.company_name = invent_box(rng, company=True).text
    return notice


def invent_entities(rng: random.Random) -> LabelledEntities:
    notice, luck = _invent_facts(rng), rng.random()
    form = form_of(notice)
    familiar = form.regime is Regime.ORIGINAL
    scanned, by_hand, whole = luck < 0.5, familiar and luck < 0.14, familiar and 0.44 < luck < 0.5
    style = invent_style(rng, by_hand)
    style.unusual, style.digital = not by_hand and rng.random() < 0.7, not scanned
    if familiar and not scanned and rng.random() < 0.12:  # a spreadsheet that is shrunk to fit the page
        style.wording = style.values = replace(style.wording, size=rng.uniform(4.5, 6))
    sheets = compose_form(style, notice, sections=1)
    _add_strays(sheets[0], rng)
    pages = (_detections(s, n, rng, whole) if scanned else _phrases(s, n) for n, s in enumerate(sheets, 1) if s.runs)
    entities, runs = next(pages)
    if closing_heading(entities, form) is None and (following := next(pages, None)):
        entities, runs = entities.followed_by(following[0]), runs + following[1]
    # Now and then the closing heading is missed, and the first row table comes too.
    count = min(len(entities), MOST_ENTITIES) if rng.random() < 0.05 else len(focus(entities, form))
    kept = [place for place in range(count) if runs[place].label.key or rng.random() > 0.015]
    entities, runs = entities.select(kept), [runs[place] for place in kept]
    if scanned:
        entities = _as_scanned(entities, runs, rng, familiar)
    return LabelledEntities(entities, [run.label for run in runs], form)


def vary_real(page: LabelledEntities, rng: random.Random) -> LabelledEntities:
    """Moves a real page about, and half the time hides its visual, so that it teaches text layers too."""
    entities = page.entities
    scale = np.array([rng.uniform(0.9, 1.08), rng.uniform(0.8, 1.2)] * 2, np.float32)
    shift = np.array([rng.uniform(-15, 15), rng.uniform(-10, 30)] * 2, np.float32)
    rate = rng.choice((0, 0, 0.05))
    texts = [text and _misread(text, rate, rng) for text in entities.texts]
    visual = entities.visual * np.float32(rng.random() < 0.5)
    return replace(page, entities=replace(entities, boxes=entities.boxes * scale + shift, texts=texts, visual=visual))
