"""Reads every value that the pointer found on a form."""

import re
from dataclasses import dataclass

from formnlu_core.domain.forms import DATE_KEYS, FIGURE_KEYS, VOTING_KEYS, Key
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.kie.pointing import Pointing
from formnlu_core.reading.layout.entities import BY_HAND
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values import evidence
from formnlu_core.reading.values.grammars import ID_IN_NAME, Grammar, grammar_of
from formnlu_core.reading.values.readings import Reading, in_lines, read_text, text_of, without_prompt
from formnlu_core.reading.values.voting_rows import VotingRow, marked, voting_rows

_LINE_GAP = 1.6  # line heights: a piece that is further off belongs to no value
_WORD_GAP = 3.0  # the same, along a line
_NUMBERED = re.compile(r"\d\d[\d\s-]{6}")
_FIGURE = re.compile(r"\d[\d,]{4,}")
_BARE_INTEGER = re.compile(r"\W*0*[1-9]\d*[^\w%]*|\W*0\d*[1-9]\d*\W*")  # or one like 010%, which has lost its point
_TABLE_LINES = 30  # that are searched for a repeat of a doubtful figure


@dataclass(frozen=True, slots=True)
class FormReading:
    pointing: Pointing
    header: dict[Key, Reading]
    rows: list[tuple[VotingRow, dict[Key, Reading]]]


def _is_remark(piece: Box, pick: Box) -> bool:
    """What is squeezed in above the end of a line is not where its value starts."""
    is_above = piece.bottom < pick.top + pick.height / 2
    return is_above and piece.left > pick.left + 0.75 * pick.width and piece.width < pick.width / 2


class _Reader:
    def __init__(self, pages: Pages, pointing: Pointing) -> None:
        self.pages, self.pointing, self.entities = pages, pointing, pointing.entities
        self.picks = pointing.assign()

    def read(self, key: Key, pieces: list[int], found: float, grammar: Grammar | None = None) -> Reading:
        lines = in_lines(self.entities, pieces)
        reading = Reading(grammar or grammar_of(key), found, [piece for line in lines for piece in line])
        origins = [self.entities.origins[line].T.tolist() for line in lines]
        if lines and all(self.pages.is_scan(pages[0]) for pages, _ in origins):
            from formnlu_core.reading.values.pixel_readings import read_pixels  # digital files never load OCR

            reading.scanned, reading.by_hand = True, bool(self.entities.visual[pieces, BY_HAND].max() > 0.5)
            read_pixels(reading, key, [(self.pages.scan(pages[0]), places) for pages, places in origins])
        elif lines:
            read_text(reading, without_prompt(text_of(self.entities, lines), key))
        return reading

    def _header_pieces(self, key: Key) -> list[int]:
        """The pick, and those of the value's other pieces that it reaches line by line."""
        if key not in self.picks:
            return []
        boxes, pieces = self.entities.boxes, [self.picks[key]]
        size = boxes[pieces[0], 3] - boxes[pieces[0], 1]
        for piece in sorted(marked(self.pointing, key, self.picks), key=lambda piece: abs(piece - pieces[0]))[1:]:
            gap = max(boxes[piece, 1] - boxes[pieces, 3].max(), boxes[pieces, 1].min() - boxes[piece, 3])
            if gap < _LINE_GAP * size and not _is_remark(Box(*boxes[piece]), Box(*boxes[pieces[0]])):
                pieces.append(piece)
        return pieces

    def header(self) -> dict[Key, Reading]:
        header = {}
        for key in self.pointing.form.prompts:
            pieces = self._header_pieces(key)
            header[key] = self.read(key, pieces, self.pointing.probability(key, pieces))
        for name_key, id_key in ((Key.COMPANY_NAME, Key.COMPANY_ID), (Key.HOLDER_NAME, Key.HOLDER_ID)):
            name = header[name_key]
            if header[id_key].value is None and _NUMBERED.search(name.text or ""):
                within = self.read(name_key, name.pieces, name.found, ID_IN_NAME)
                if within.value is not None:
                    header[id_key] = within
        dates = [header.get(key) or Reading(grammar_of(key), 1) for key in DATE_KEYS]
        evidence.settle_date_order(dates, self._page_words)
        evidence.weigh_dates(*dates)
        return header

    def _page_words(self) -> list[str]:
        return self.pages.layer(int(self.entities.origins[0, 0])).words

    def _repeated_figures(self, reading: Reading) -> set[str]:
        page, line = self.entities.origins[reading.pieces[0]].tolist()
        scan = self.pages.scan(page)
        below = scan.lines.boxes[:, 1] > scan.lines.boxes[line, 3] + 20
        lines = [other for other in scan.of_class(LayoutClass.TABLE_VALUE) if below[other]][:_TABLE_LINES]
        scan.read(lines)
        return {figure.replace(",", "") for other in lines for figure in _FIGURE.findall(scan.texts[other])}

    def _is_scattered(self, pieces: list[int]) -> bool:
        """Whether digits from far apart would be read as one figure."""
        boxes = self.entities.boxes[[piece for piece in pieces if re.search(r"\d", self.entities.text(piece))]]
        return len(boxes) > 1 and bool(boxes[:, 0].max() - boxes[:, 2].min() > _WORD_GAP * (boxes[0, 3] - boxes[0, 1]))

    def row(self, row: VotingRow) -> dict[Key, Reading]:
        readings = {}
        blank = 0.5 if self.entities.scanned else 1.0  # the detector can miss a lone digit
        is_picked = any(self.picks.get(key) in pieces for key, pieces in row.cells.items())
        for key in VOTING_KEYS:
            pieces = row.cells.get(key, [])
            found = float(self.pointing.role(key)[pieces].max()) if pieces else blank if key in FIGURE_KEYS else 1.0
            if is_picked and key in self.pointing.form.keys:
                found = (max if pieces else min)(self.pointing.probability(key, pieces), found)
            readings[key] = self.read(key, pieces, found)
            if key.endswith("_pct") and readings[key].scanned and _BARE_INTEGER.fullmatch(readings[key].text or ""):
                readings[key].doubt = "with no point, it may be misread or a piece of another figure"
            if key in row.crowded or (key in FIGURE_KEYS and readings[key].scanned and self._is_scattered(pieces)):
                readings[key].doubt = "the cell holds more than one figure"
        present = readings[Key.PRESENT_VOTES]
        if present.scanned and present.best and present.best.support < 0.97:
            evidence.weigh_repeats(present, self._repeated_figures(present))
        evidence.weigh_figures([readings[key] for key in FIGURE_KEYS])
        return {key: reading for key, reading in readings.items() if key in self.pointing.form.keys}


def read_form(pages: Pages, pointing: Pointing) -> FormReading:
    reader = _Reader(pages, pointing)
    rows = voting_rows(pointing, reader.picks) if pointing.form.voting else []
    return FormReading(pointing, reader.header(), [(row, reader.row(row)) for row in rows])
