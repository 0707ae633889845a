"""Reads every value that the pointer found on a form."""

import re
from dataclasses import dataclass
from functools import cached_property, partial

from formnlu_core.domain.forms import DATE_KEYS, FIGURE_KEYS, VOTING_KEYS, Key
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.ids import parse_id
from formnlu_core.reading.kie.pointing import Pointing
from formnlu_core.reading.layout.entities import BY_HAND
from formnlu_core.reading.names import parse_box
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.scheduling import together
from formnlu_core.reading.values import evidence
from formnlu_core.reading.values.date_order import settle_date_order
from formnlu_core.reading.values.grammars import ID, ID_IN_NAME, Grammar, grammar_of
from formnlu_core.reading.values.parties import Parties, box_of, doubt_cut, doubt_owner
from formnlu_core.reading.values.readings import Reading, in_lines, read_text, says_nothing, text_of, without_prompt
from formnlu_core.reading.values.unclaimed import BORNE_OUT, GUESSED, Find, Unclaimed
from formnlu_core.reading.values.voting_rows import VotingRow, marked, voting_rows

_IDS = {Key.COMPANY_NAME: Key.COMPANY_ID, Key.HOLDER_NAME: Key.HOLDER_ID}
_LINE_GAP = 1.6  # line heights: a piece that is further off belongs to no value
_WORD_GAP = 3.0  # the same, along a line
_BARE_INTEGER = re.compile(r"\W*0*[1-9]\d*[^\w%]*|\W*0\d*[1-9]\d*\W*")  # or one like 010%, which has lost its point
_TABLE_LINES = 30  # that are searched for a repeat of a doubtful value
_CLEAR = 0.97  # the support, or the pointer's probability, at which a value needs no other evidence
_LEGIBLE = 0.6  # the probability of a character


@dataclass(frozen=True, slots=True)
class FormReading:
    pointing: Pointing
    header: dict[Key, Reading]
    rows: list[tuple[VotingRow, dict[Key, Reading]]]
    company: Parties
    holders: Parties
    trusts_text: bool  # false once the file's text layer has been found to lie


def _is_unclear(reading: Reading) -> bool:
    return reading.scanned and reading.best is not None and reading.best.support < _CLEAR


def _is_remark(piece: Box, pick: Box) -> bool:
    """What is squeezed in above the end of a line is not where its value starts."""
    is_above = piece.bottom < pick.top + pick.height / 2
    return is_above and piece.left > pick.left + 0.75 * pick.width and piece.width < pick.width / 2


class _Reader:
    def __init__(self, pages: Pages, pointing: Pointing) -> None:
        self.pages, self.pointing, self.entities = pages, pointing, pointing.entities
        self.scanned = self.entities.scanned
        self.keys, self.picks = pointing.form.keys, pointing.assign()
        self.rows = voting_rows(pointing, self.picks) if pointing.form.voting else []
        self.claims = {key: self._header_pieces(key) for key in pointing.form.prompts}
        self.claims |= {key: [pick] for key, pick in self.picks.items() if key in VOTING_KEYS}
        self.unclaimed = Unclaimed(self.entities, pointing.form, self.claims)

    def _recognise(self, pieces: list[int]) -> None:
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

    def _from_name(self, key: Key, pieces: list[int]) -> tuple[list[list[int]], list[list[int]]]:
        """A box's lines before its name's first, and the rest. Only a value's first lines are read closely."""
        lines = in_lines(self.entities, pieces)
        if len(lines) < 2 or not self.scanned:
            return [], lines
        self._recognise(pieces)
        box = parse_box(text_of(self.entities, lines), key is Key.COMPANY_NAME)
        skipped = box.text.count("\n", 0, box.first.start) if box.first else 0
        return lines[:skipped], lines[skipped:]

    def _read_header(self, key: Key, pieces: list[int], found: float) -> Reading:
        if key not in _IDS:
            return self.read(key, in_lines(self.entities, pieces), found)
        before, lines = self._from_name(key, pieces)
        name = self.read(key, lines, found)
        if before:
            name.text = f"{text_of(self.entities, before)}\n{name.text}"
            name.pieces = [*(piece for line in before for piece in line), *name.pieces]
        return name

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

    def _seek(self, key: Key, reading: Reading) -> Find | None:
        name = next((name for name, id_ in _IDS.items() if id_ is key), None)
        if name:
            return self.unclaimed.id(key, name)
        voting = [pieces[0] for other, pieces in self.claims.items() if other in VOTING_KEYS]
        self._recognise(list(range(min(voting, default=len(self.entities)))))
        if key in DATE_KEYS:
            return self.unclaimed.date(key, reading.pieces if reading.value else [])
        return self.unclaimed.name(key)

    def _second_look(self, key: Key, reading: Reading) -> Reading:
        """Where the pointer is unsure or has found no value, the prompts and the unclaimed entities have their say."""
        is_missing = reading.value is None and not (reading.text and says_nothing(reading.text))
        if not (is_missing or reading.found < _CLEAR) or not (find := self._seek(key, reading)):
            return reading
        if find.piece in reading.pieces:
            if find.probability >= BORNE_OUT:
                reading.found = 1 - (1 - reading.found) * (1 - find.probability)
            if reading.value is not None or len(reading.pieces) == 1:
                return reading
        elif not is_missing:
            return reading
        other = self._read_header(key, [find.piece], find.probability)
        if other.value is None:
            return reading
        self.claims[key] = other.pieces
        return other

    def _whole_box(self, key: Key, name: Reading) -> Reading:
        """The pointer can land in the middle of a list. A body named just above it would be the first."""
        if name.pieces and (above := self.unclaimed.above(key)):
            self._recognise(above)
            text = text_of(self.entities, in_lines(self.entities, above))
            if (first := parse_box(text, key is Key.COMPANY_NAME).first) and first.is_body:
                self.claims[key] = [*above, *name.pieces]
                return self._read_header(key, self.claims[key], GUESSED)
        return name

    def _id_in_name(self, key: Key, name: Reading) -> Reading | None:
        """The first-named entity's ID. One that follows its name but may be a trust's or an agent's is only a guess."""
        box = box_of(name)
        if not (first := box.first):
            return None
        own = next((party for party in box.parties if party.id and squash(party.name) == squash(first.name)), None)
        end = box.parties[1].start if len(box.parties) > 1 else len(box.text)
        digits = own.id if own else parse_id(box.text[first.end : end])
        if not digits:
            return None
        lines = in_lines(self.entities, name.pieces)
        if own:
            lines = lines[box.text.count("\n", 0, own.start) :]
            reading = self.read(key, lines, name.found, ID_IN_NAME[name.grammar])
            if reading.value is not None:
                return reading
        holding = [line for line in lines if parse_id(text_of(self.entities, [line])) == digits]
        return self.read(key, holding[:1] or lines, name.found if own and holding else GUESSED, ID)

    def _settle_party(self, header: dict[Key, Reading], key: Key) -> Parties:
        name, id_key = header[key], _IDS[key]
        id_ = header.get(id_key) or Reading(ID, 1)
        id_text = id_.text or ""
        if _is_unclear(name) and len(name.candidates) > 1 and (first := box_of(name).first):
            evidence.weigh_repeated_words(name, [box_of(name).text[first.end :], id_text, *self._tables])
        doubt_cut(name)
        doubt_owner(box_of(name), id_)
        if (id_.value is None or id_.found <= GUESSED) and (within := self._id_in_name(key, name)):
            header[id_key] = within
        elif id_key in header and not id_.pieces and not name.pieces:
            id_.found = min(id_.found, GUESSED)  # it may stand with the name that was not found
        return Parties(box_of(name), id_text, name.scanned, self._unsure_words([*name.pieces, *id_.pieces]))

    def _unsure_words(self, pieces: list[int]) -> set[str]:
        words = set[str]()
        for page, line in self.entities.origins[pieces].tolist() if self.scanned else ():
            if self.pages.is_scan(page):
                from formnlu_core.reading.ocr.decoding import best_path

                self.pages.scan(page).read([line])
                path = best_path(self.pages.scan(page).probabilities[line])
                found = re.finditer(r"\w+", path.text)
                words.update(word[0] for word in found if path.probabilities[slice(*word.span())].min() < _LEGIBLE)
        return words

    def header(self) -> tuple[dict[Key, Reading], Parties, Parties]:
        def first_look(key: Key) -> Reading:
            return self._read_header(key, self.claims[key], self.pointing.probability(key, self.claims[key]))

        keys = list(self.pointing.form.prompts)
        readings = together(first_look, keys) if self.scanned else map(first_look, keys)
        header = dict(zip(keys, readings, strict=True))
        for key in keys:
            header[key] = self._second_look(key, header[key])
            if key in _IDS:
                header[key] = self._whole_box(key, header[key])
        company, holders = (self._settle_party(header, key) for key in _IDS)
        dates = [header.get(key) or Reading(grammar_of(key), 1) for key in DATE_KEYS]
        settle_date_order(dates, lambda: " ".join(self.pages.layer(int(self.entities.origins[0, 0])).words))
        for date in dates:
            if date.scanned and len(date.pieces) > 2 and (date.text or "").count("/") == 1:
                date.doubt = "it stands in pieces, and a slash may have been read as a 1"
        if _is_unclear(dates[0]):
            evidence.weigh_repeated_date(dates[0], self._tables)
        evidence.weigh_dates(*dates)
        return header, company, holders

    @cached_property
    def _tables(self) -> list[str]:
        """The first lines of a scan's row tables, which repeat much of the header."""
        page, line = self.entities.origins[max(self.picks.values(), default=0)].tolist()
        if not self.pages.is_scan(page):
            return []
        scan = self.pages.scan(page)
        below = scan.lines.boxes[:, 1] > scan.lines.boxes[line, 3] + 20
        lines = [other for other in scan.of_class(LayoutClass.TABLE_VALUE) if below[other]][:_TABLE_LINES]
        scan.read(lines)
        return [scan.texts[other] for other in lines]

    def _is_scattered(self, pieces: list[int]) -> bool:
        """Whether digits from far apart would be read as one figure."""
        boxes = self.entities.boxes[[piece for piece in pieces if re.search(r"\d", self.entities.text(piece))]]
        return len(boxes) > 1 and bool(boxes[:, 0].max() - boxes[:, 2].min() > _WORD_GAP * (boxes[0, 3] - boxes[0, 1]))

    def _cell(self, row: VotingRow, key: Key) -> Reading:
        pieces = row.cells.get(key, [])
        blank = 0.5 if self.scanned else 1.0  # the detector can miss a lone digit
        found = float(self.pointing.role(key)[pieces].max()) if pieces else blank if key in FIGURE_KEYS else 1.0
        if key in self.keys and any(self.picks.get(other) in own for other, own in row.cells.items()):
            found = (max if pieces else min)(self.pointing.probability(key, pieces), found)
        reading = self.read(key, in_lines(self.entities, pieces), found)
        if key.endswith("_pct") and reading.scanned and _BARE_INTEGER.fullmatch(reading.text or ""):
            reading.doubt = "with no point, it may be misread or a piece of another figure"
        if key in row.crowded or (key in FIGURE_KEYS and reading.scanned and self._is_scattered(pieces)):
            reading.doubt = "the cell holds more than one figure"
        return reading

    def row(self, row: VotingRow) -> dict[Key, Reading]:
        cell = partial(self._cell, row)
        cells = together(cell, VOTING_KEYS) if self.scanned else map(cell, VOTING_KEYS)
        readings = dict(zip(VOTING_KEYS, cells, strict=True))
        for votes, pct in (FIGURE_KEYS[:2], FIGURE_KEYS[2:]):
            count, power = readings[votes], readings[pct]
            if "%" in (count.text or "") and count.value is None and power.value is None and power.pieces:
                # The filer has put each in the other's column.
                readings[votes] = self.read(votes, in_lines(self.entities, power.pieces), power.found)
                readings[pct] = self.read(pct, in_lines(self.entities, count.pieces), count.found)
        figures = [readings[key] for key in FIGURE_KEYS]
        evidence.weigh_figures(figures, self._tables if any(map(_is_unclear, figures[::2])) else ())
        return {key: reading for key, reading in readings.items() if key in self.keys}


def read_form(pages: Pages, pointing: Pointing) -> FormReading:
    reader = _Reader(pages, pointing)
    header, company, holders = reader.header()
    rows = [(row, reader.row(row)) for row in reader.rows]
    return FormReading(pointing, header, rows, company, holders, pages.trusts_text)
