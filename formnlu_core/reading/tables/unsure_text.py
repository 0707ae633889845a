"""Holds the names, natures and addresses in which OCR is unsure of a word."""

from collections.abc import Iterator
from dataclasses import fields

import numpy as np

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import Notice, ReviewItem
from formnlu_core.domain.rows import Row
from formnlu_core.reading.documents.page import Page

# Lower than for a figure: a slip in one letter of a long text seldom misleads.
_SURE_OF_WORD = 0.6


class UnsureWords:
    def __init__(self) -> None:
        self._by_page: dict[int, list[tuple[str, Box]]] = {}

    def note(self, page: Page) -> None:
        if page.confidences is not None:
            unsure = np.flatnonzero(page.confidences < _SURE_OF_WORD).tolist()
            self._by_page[page.number] = [(page.words[word], Box(*page.boxes[word].tolist())) for word in unsure]

    def _in_row(self, row: Row) -> set[str]:
        words = self._by_page.get(row.page or 0, ())
        return {word for word, box in words if row.box and row.box.top <= box.middle <= row.box.bottom}

    def _suspects(self, notice: Notice) -> Iterator[tuple[str, Row | Notice, str, set[str]]]:
        for table in ("transactions", "interests", "associates", "addresses"):
            for place, row in enumerate(getattr(notice, table)):
                if words := self._in_row(row):
                    yield from ((f"{table}.{place}.", row, field.name, words) for field in fields(row))
        anywhere = {word for words in self._by_page.values() for word, _ in words}
        yield from (("", notice, name, anywhere) for name in ("signatory_name", "signatory_capacity"))

    def hold(self, notice: Notice) -> None:
        for prefix, target, name, words in self._suspects(notice) if self._by_page else ():
            text = getattr(target, name)
            if type(text) is str and (unsure := words.intersection(text.split())):
                reason = f"OCR is unsure of the word {min(unsure)}"
                notice.review.append(ReviewItem(field=prefix + name, guess=text, reason=reason))
                setattr(target, name, None)
