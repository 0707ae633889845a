"""Seeks a header value that the pointer passed over or is unsure of, so that a null is a seen blank."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from formnlu_core.domain.forms import Form, Key
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.normalise.dates import parse_date
from formnlu_core.normalise.ids import is_bare_id, is_valid, parse_id
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.names import parse_box
from formnlu_core.reading.values.readings import in_lines, text_of

BORNE_OUT, GUESSED = 0.97, 0.5  # probabilities: of a value that its prompt vouches for, and of one that none does
_LIKENESS = 86  # out of 100
_LINES_BELOW = 8  # a name's box, within which its ID stands
_EIGHT_DIGITS = re.compile(r"(?:\d[ -]?){8}")
_DATE_AND_ON = re.compile(rf"(?:\b{MONTH}\b|\d).*", re.S)

Claims = Mapping[Key, list[int]]  # the entities that each key has been given


class Find(NamedTuple):
    pieces: list[int]
    probability: float


class Unclaimed:
    def __init__(self, entities: Entities, form: Form, claims: Claims) -> None:
        self.entities, self.form, self.claims = entities, form, claims
        self._middles = ((entities.boxes[:, 1] + entities.boxes[:, 3]) / 2).tolist()

    def _free(self, key: Key, top: float = 0, bottom: float = np.inf) -> list[int]:
        taken = {piece for other, pieces in self.claims.items() if other is not key for piece in pieces}
        return [piece for piece, middle in enumerate(self._middles) if top < middle < bottom and piece not in taken]

    def _top(self, key: Key) -> float | None:
        return float(self.entities.boxes[pieces, 1].min()) if (pieces := self.claims.get(key)) else None

    def _next_top(self, below: float, *own: Key) -> float:
        """Where the next value starts that is not one of these keys'."""
        tops = (self._top(key) for key in self.claims if key not in own)
        return min((top for top in tops if top is not None and top > below), default=np.inf)

    def _before(self, piece: int) -> list[str]:
        """What may be its prompt: the nearest entity to its left, alone and with the line above that."""
        left, top, right, bottom = self.entities.boxes.T
        height, middle = bottom[piece] - top[piece], (top + bottom) / 2
        to_left = right < left[piece] + height
        level = np.flatnonzero(to_left & (np.abs(middle - middle[piece]) < 0.75 * height))
        if not len(level):
            return []
        near = int(level[right[level].argmax()])
        above = np.flatnonzero(to_left & (middle < top[near]) & (bottom > top[near] - 0.8 * height)).tolist()
        return [self.entities.text(near), " ".join(map(self.entities.text, [*above, near]))]

    def _likeness(self, key: Key, piece: int) -> float:
        """Of the words before a value, in its sentence or to its left, to this key's prompt. 0 if to another's."""
        wordings = {wording: other for other, own in self.form.prompts.items() for wording in squash_all(own)}
        texts = [_DATE_AND_ON.sub("", self.entities.text(piece).lower()), *self._before(piece)]
        matches = (process.extractOne(squash(text), list(wordings), scorer=fuzz.ratio) for text in texts)
        wording, likeness, _ = max(filter(None, matches), key=lambda match: match[1])
        return likeness if wordings[wording] is key else 0

    def _prompted(self, key: Key, pieces: list[int]) -> int | None:
        likeness, piece = max(((self._likeness(key, piece), -piece) for piece in pieces), default=(0, 0))
        return -piece if likeness >= _LIKENESS else None

    def date(self, key: Key, parsed: list[int]) -> Find | None:
        """`parsed` are known to hold a date, whatever a scan's first pass made of them."""
        texts = {piece: self.entities.text(piece) for piece in self._free(key)}
        dated = [p for p, text in texts.items() if parse_date(text) or parse_date(text, month_first=True)]
        if (piece := self._prompted(key, parsed or dated)) is not None:
            return Find([piece], BORNE_OUT)
        top = self._top(Key.HOLDER_NAME)
        if top is None or key in self.form.optional:
            return None
        between = self._free(key, top, self._next_top(top, *self.form.prompts))
        return next((Find([piece], GUESSED) for piece in dated if piece in between), None)

    def id(self, key: Key, name: Key) -> Find | None:
        """One that stands alone between the name and the next value is the name's. One in other words may not be."""
        if (top := self._top(name)) is None:
            return None
        boxes = self.entities.boxes[self.claims[name]]
        height = float(boxes[0, 3] - boxes[0, 1])
        bottom = min(self._next_top(top + height / 2, key, name), float(boxes[:, 3].max()) + _LINES_BELOW * height)
        free = self._free(key, top, bottom)
        digits = [piece for piece in free if self.entities.text(piece).isdigit()]  # an ID may be spread over boxes
        groups = [*in_lines(self.entities, digits), *([piece] for piece in free if piece not in digits)]
        texts = [(group, text_of(self.entities, [group])) for group in sorted(groups)]
        ids = [(group, text) for group, text in texts if _EIGHT_DIGITS.search(text) and parse_id(text)]
        if not ids:
            return None
        group, text = ids[0]
        is_sure = len(ids) == 1 and is_bare_id(text) and is_valid(parse_id(text) or "")
        return Find(group, BORNE_OUT if is_sure else GUESSED)

    def above(self, key: Key) -> list[int]:
        """The lines that stand flush and close above a name's first, from the top down."""
        boxes, lines = self.entities.boxes, [min(self.claims[key], key=lambda piece: self.entities.boxes[piece, 1])]
        height, free = boxes[lines[0], 3] - boxes[lines[0], 1], self._free(key, bottom=boxes[lines[0], 1])
        for piece in reversed(free):
            is_flush = abs(boxes[piece, 0] - boxes[lines[0], 0]) < 0.6 * height
            if is_flush and boxes[lines[0], 1] - boxes[piece, 3] < 0.6 * height:
                lines.insert(0, piece)
        return lines[:-1]

    def name(self, key: Key) -> Find | None:
        """What stands beside the prompt, or else the first body that is named after the other name."""
        boxes = {p: parse_box(self.entities.text(p), key is Key.COMPANY_NAME) for p in self._free(key)}
        named = {piece: box.first for piece, box in boxes.items() if box.first}
        if (piece := self._prompted(key, list(named))) is not None:
            return Find([piece], BORNE_OUT if piece in self.claims[key][:1] else GUESSED)
        after = max(self.claims.get(Key.COMPANY_NAME) or [-1]) if key is Key.HOLDER_NAME else -1
        return next((Find([piece], GUESSED) for piece, party in named.items() if piece > after and party.is_body), None)
