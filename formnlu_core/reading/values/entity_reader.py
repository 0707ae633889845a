"""Reads a form's entities as values, from their text or their pixels."""

import re
from functools import cached_property

from formnlu_core.domain.forms import Key
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.layout.entities import BY_HAND, Entities
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values.grammars import Grammar, grammar_of
from formnlu_core.reading.values.readings import Reading, read_text, text_of, without_prompt

_TABLE_LINES = 30  # that are searched for a repeat of a doubtful value
_LEGIBLE = 0.6  # the probability of a character


class EntityReader:
    def __init__(self, pages: Pages, entities: Entities, last_value: int) -> None:
        """`last_value` is the form's lowest entity that is a header or voting value."""
        self.pages, self.entities, self.scanned, self._last_value = pages, entities, entities.scanned, last_value

    def recognise(self, pieces: list[int]) -> None:
        """A scan's longest lines have been passed over as prose."""
        for piece in pieces:
            if self.entities.texts[piece] is None:
                page, line = self.entities.origins[piece].tolist()
                self.pages.scan(page).read([line])
                self.entities.texts[piece] = self.pages.scan(page).texts[line]

    def read(self, key: Key, lines: list[list[int]], found: float, grammar: Grammar | None = None) -> Reading:
        reading = Reading(grammar or grammar_of(key), found, [piece for line in lines for piece in line])
        origins = [self.entities.origins[line].T.tolist() for line in lines] if self.scanned else []
        if origins and all(self.pages.is_scan(pages[0]) for pages, _ in origins):
            from formnlu_core.reading.values.pixel_readings import read_pixels  # digital files never load OCR

            reading.scanned = True
            reading.by_hand = bool(self.entities.visual[reading.pieces, BY_HAND].max() > 0.5)
            read_pixels(reading, key, [(self.pages.scan(pages[0]), places) for pages, places in origins])
        elif lines:
            read_text(reading, without_prompt(text_of(self.entities, lines), key))
        return reading

    def unsure_words(self, pieces: list[int]) -> set[str]:
        words = set[str]()
        for page, line in self.entities.origins[pieces].tolist() if self.scanned else ():
            if self.pages.is_scan(page):
                from formnlu_core.reading.ocr.decoding import best_path

                self.pages.scan(page).read([line])
                path = best_path(self.pages.scan(page).probabilities[line])
                found = re.finditer(r"\w+", path.text)
                words.update(word[0] for word in found if path.probabilities[slice(*word.span())].min() < _LEGIBLE)
        return words

    @cached_property
    def tables(self) -> list[str]:
        """The first lines of a scan's row tables, which repeat much of the header."""
        page, line = self.entities.origins[self._last_value].tolist()
        if not self.pages.is_scan(page):
            return []
        scan = self.pages.scan(page)
        below = scan.lines.boxes[:, 1] > scan.lines.boxes[line, 3] + 20
        lines = [other for other in scan.of_class(LayoutClass.TABLE_VALUE) if below[other]][:_TABLE_LINES]
        scan.read(lines)
        return [scan.texts[other] for other in lines]
