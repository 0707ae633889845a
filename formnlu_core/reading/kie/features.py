"""The pointer's inputs: the paper's five aspects of each entity, and the page's tokens."""

import re
import zlib
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from formnlu_core.domain.forms import (
    ALL_FORMS,
    HEADER_KEYS,
    HOLDER_HEADINGS,
    LAWS,
    PRESENT_HEADERS,
    PREVIOUS_HEADERS,
    Form,
)
from formnlu_core.domain.forms.new_notice import DISCLOSER_HEADINGS
from formnlu_core.domain.forms.new_zealand import AFTER_CEASING, GIVER_HEADINGS, LAST_DISCLOSURE
from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.records import Regime
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.models.shapes import SHAPE_BUCKETS, WORD_BUCKETS
from formnlu_core.reading.kie.topics import Topic, topics_of
from formnlu_core.reading.layout.entities import VISUAL_SIZE, Entities
from formnlu_core.reading.layout.items import items_of

Integers = NDArray[np.int64]

_FIRST_TOKENS = 3  # of an entity, which with its last are all that the token encoder sees
_NOTHING = "#"  # a wording that no squashed text is like


class _Wordings(NamedTuple):
    texts: list[str]
    starts: Integers  # of each group of texts that say one thing


def _wordings(regime: Regime, holder_headings: Sequence[str], periods: Sequence[Sequence[str]]) -> _Wordings:
    """Every regime has the same groups, so that what the pointer learns of one form serves it on the others."""
    forms = [form for form in ALL_FORMS if form.regime is regime]
    voting = [form.voting for form in forms if form.voting]
    groups = [[text for form in forms for text in form.prompts.get(key, ())] for key in HEADER_KEYS]
    for ending in ("class", "securities", "votes", "pct"):
        groups.append([h for section in voting for c in section.columns if c.field.endswith(ending) for h in c.headers])
    groups += [*map(list, periods), list(holder_headings)]
    groups.append([*LAWS, "Section 671B", *(text for form in forms for text in (*form.titles, f"Form {form.number}"))])
    groups.append([text for section in voting for text in section.headings])
    groups.append([text for form in forms for section in form.sections for text in section.headings])
    groups.append([section.preamble for section in voting])
    # The last lines of wrapped prompts.
    groups += [["substantial holder on"], ["to the company on", "passport fund on"], ["(if applicable)"]]
    squashed = [[text or _NOTHING for text in squash_all(group or [""])] for group in groups]
    return _Wordings([text for group in squashed for text in group], np.cumsum([0, *map(len, squashed[:-1])]))


_PERIODS = (PREVIOUS_HEADERS, PRESENT_HEADERS)
_WORDINGS = {
    Regime.ORIGINAL: _wordings(Regime.ORIGINAL, HOLDER_HEADINGS, _PERIODS),
    Regime.NEW_NOTICE: _wordings(Regime.NEW_NOTICE, DISCLOSER_HEADINGS, _PERIODS),
    Regime.NEW_ZEALAND: _wordings(Regime.NEW_ZEALAND, GIVER_HEADINGS, (LAST_DISCLOSURE, AFTER_CEASING)),
}
_PLACES = {(form.regime, form.number): place for place, form in enumerate(ALL_FORMS)}
_CUES = tuple(
    re.compile(pattern)
    for pattern in (
        r"\d[ _]*[/.-][ _]*\w+[ _]*[/.-][ _]*\d\d",
        r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d",
        r"\d{3}[ -]?\d{3}[ -]?\d{3}",
        r"\d,\d{3}",
        r"\d\.\d",
        r"%",
        r"^\W*(?:n\W?a|nil|not applicable)?\W*$",
        r"\b(?:limited|ltd|pty|inc|llc|plc|nl|trust|group|corporation|fund)\b",
        r"^(?:ord|ful|fp|unit|stapled|common|share|option|pref|conv|cdi|voting s)",
        r"annex|see |refer|note|based",
        r"total",
    )
)
_SHAPES = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", b"X" * 26 + b"x" * 26 + b"9" * 10
)
_LETTER_RUNS = re.compile(rb"(X)X+|(x)x+")
_MEASURES = 6
_ITEMS = np.arange(1, 5)
_TEXTUAL = len(_WORDINGS[Regime.ORIGINAL].starts) + len(_CUES) + _MEASURES + len(Topic) + len(_ITEMS)

# Where each aspect lies in an entity's vector: visual, textual, position, density and gaps.
# A new feature goes at the end of its aspect, where fine-tuning makes room for it.
ASPECT_SIZES = {"V": VISUAL_SIZE, "T": _TEXTUAL, "P": 4, "D": 2, "G": 4}


class Inputs(NamedTuple):
    """For one page or, padded, for a batch."""

    form: Integers
    aspects: Floats
    boxes: Floats  # as shares of the page
    tokens: Integers  # the word's bucket, its shape's bucket and its entity. Padding has word 0
    token_boxes: Floats


@lru_cache(maxsize=1_000)
def _buckets(word: str) -> tuple[int, int]:
    encoded = word.encode("ascii", "replace")
    shape = _LETTER_RUNS.sub(rb"\1\2+", encoded.translate(_SHAPES))[:12]
    stem = squash(word)[:5].encode() if b"9" not in shape else b"9"
    return 1 + zlib.crc32(stem) % (WORD_BUCKETS - 1), zlib.crc32(shape) % SHAPE_BUCKETS


@lru_cache(maxsize=1_000)  # most of a page is the form's own wording
def _describe(text: str | None) -> bytes:
    """Floats, packed so that a page's are joined quickly."""
    if text is None:
        return array("f", [0] * (len(_CUES) + _MEASURES - 1) + [1]).tobytes()
    lowered, shape = text[:70].lower(), text.encode("ascii", "replace").translate(_SHAPES)
    digits, length = shape.count(b"9"), max(len(text), 1)
    measures = [
        digits / length,
        min(digits, 16) / 8,
        digits in (9, 11),
        shape.count(b"X") / length,
        shape[:1] == b"x",
        0,
    ]
    return array("f", [cue.search(lowered) is not None for cue in _CUES] + measures).tobytes()


def _meanings(entities: Entities, form: Form) -> Floats:
    """Where a form's wording is not known exactly, its topics and its items' numbers stand in for it."""
    meanings = np.zeros((len(entities), len(Topic) + len(_ITEMS)), np.float32)
    if form.regime is not Regime.ORIGINAL:
        for place in range(len(entities)):
            meanings[place, list(topics_of(entities.text(place)))] = 1
    if form.voting and form.voting.item:
        meanings[:, len(Topic) :] = items_of(entities)[:, None] == _ITEMS
    return meanings


def _textual(entities: Entities, form: Form) -> Floats:
    squashed, wordings = [squash(text or "") for text in entities.texts], _WORDINGS[form.regime]
    likeness = process.cdist(squashed, wordings.texts, scorer=Indel.normalized_similarity, dtype=np.float32)
    closest = np.maximum.reduceat(likeness, wordings.starts, axis=1)
    described = np.frombuffer(b"".join(map(_describe, entities.texts)), np.float32).reshape(len(entities), -1)
    return np.hstack([(closest * 3 - 1).clip(min=0) ** 2 / 2, described, _meanings(entities, form)])


def _gaps(boxes: Floats) -> Floats:
    """To the nearest entity on the left, above, on the right and below. The root spreads out the small ones."""
    sides = boxes.T.copy()
    apart = sides[:2, :, None] - sides[2:, None]  # positive where the second lies wholly before the first
    overlap = apart < 0
    in_line = (overlap & overlap.transpose(0, 2, 1))[::-1]
    distances = np.where(in_line & (apart > -0.002), np.maximum(apart, 0), 1)
    gaps: Floats = np.sqrt(np.concatenate([distances.min(axis=2), distances.min(axis=1)]).T)
    return gaps


@lru_cache(maxsize=1_000)
def _tokens_in(text: str | None) -> bytes:
    """Rows of floats: each token's two buckets, and where it starts and ends as shares of the text."""
    words, start, rows = (text or "?").split() or ["?"], 0, array("f")
    length = len(" ".join(words))
    for place, word in enumerate(words[: _FIRST_TOKENS + 1]):
        if place == _FIRST_TOKENS:
            word = words[-1]
            start = length - len(word)
        rows.extend((*_buckets(word), start / length, (start + len(word)) / length))
        start += len(word) + 1
    return rows.tobytes()


def _tokens(texts: Sequence[str | None], boxes: Floats) -> tuple[Integers, Floats]:
    own = list(map(_tokens_in, texts))
    rows = np.frombuffer(b"".join(own), np.float32).reshape(-1, 4)
    owners = np.arange(len(own)).repeat([len(one) // rows.strides[0] for one in own])
    token_boxes = boxes[owners]
    token_boxes[:, ::2] = token_boxes[:, :1] + (token_boxes[:, 2:3] - token_boxes[:, :1]) * rows[:, 2:]
    return np.column_stack((rows[:, :2].astype(np.int64), owners)), token_boxes


def inputs_of(entities: Entities, form: Form) -> Inputs:
    boxes = (entities.boxes / ([entities.width, entities.height] * 2)).astype(np.float32)
    sides = boxes[:, 2:] - boxes[:, :2]
    lengths = np.array([len(text or "") for text in entities.texts], np.float32)
    density = [lengths / max(lengths.max(), 1), (lengths / (sides.prod(axis=1) * 2e4 + 1e-3)).clip(max=3)]
    position = np.hstack([boxes[:, :2], sides * (2, 30)])
    aspects = np.column_stack([entities.visual, _textual(entities, form), position, *density, _gaps(boxes)])
    number = np.array(_PLACES[form.regime, form.number], np.int64)
    return Inputs(number, aspects.astype(np.float32), boxes, *_tokens(entities.texts, boxes))
