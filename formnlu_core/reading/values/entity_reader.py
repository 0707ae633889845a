"""Reads a form's entities as values, from their text or their pixels."""

from functools import cached_property

from formnlu_core.domain.forms import Key
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.layout.entities import BY_HAND, Entities
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values.grammars import Grammar, grammar_of
from formnlu_core.reading.values.readings import Reading, read_text, text_of, without_prompt

_TABLE_LINES = 30  # that are searched for a repeat of a doubtful value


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

    def read(
        self, key: Key, lines: list[list[int]], found: float, grammar: Grammar | None = None, part: str | None = None
    ) -> Reading:
        """With a `part` of the lines' text, only the words that make it up are read."""
        reading = Reading(grammar or grammar_of(key), found, [piece for line in lines for piece in line])
        origins = [self.entities.origins[line].T.tolist() for line in lines] if self.scanned else []
        if origins and all(self.pages.is_scan(pages[0]) for pages, _ in origins):
            from formnlu_core.reading.ocr.value_lines import ValueLine, narrowed  # digital files never load OCR
            from formnlu_core.reading.values.pixel_readings import read_pixels

            seen = [ValueLine.of(self.pages.scan(pages[0]), places) for pages, places in origins]
            if part:
                kept = narrowed(seen, part)
                seen, reading.pieces = list(kept.values()), [piece for place in kept for piece in lines[place]]
            reading.scanned = True
            reading.by_hand = bool(self.entities.visual[reading.pieces, BY_HAND].max() > 0.5)
            read_pixels(reading, key, seen)
        elif lines:
            read_text(reading, part or without_prompt(text_of(self.entities, lines), key))
        return reading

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
