"""Reads every value that the pointer found on a form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from formnlu_core.domain.forms import FIGURE_KEYS, VOTING_KEYS, Key
from formnlu_core.normalise.checks import implied_growth
from formnlu_core.reading.kie.pointing import Pointing
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.scheduling import together
from formnlu_core.reading.values import evidence
from formnlu_core.reading.values.entity_reader import EntityReader
from formnlu_core.reading.values.header import HeaderReader
from formnlu_core.reading.values.parties import Parties
from formnlu_core.reading.values.readings import Reading, in_lines
from formnlu_core.reading.values.unclaimed import BORNE_OUT, GUESSED
from formnlu_core.reading.values.voting_rows import VotingRow, voting_rows

_WORD_GAP = 3.0  # line heights: digits that are further apart are no one figure
_DIGIT_LOST, _FEWEST_VOTES = 7, 100_000  # times fewer votes on issue than the other period implies, or fewer than this
_LIKE_GROWTH = 1.3  # of the votes on issue
_ENDS_IN_COUNT = re.compile(r" (\d{1,3}(?:,\d{3})+|\d{5,})$")
_BARE_INTEGER = re.compile(r"\W*0*[1-9]\d*[^\w%]*|\W*0\d*[1-9]\d*\W*")  # or one like 010%, which has lost its point


@dataclass(frozen=True, slots=True)
class FormReading:
    pointing: Pointing
    header: dict[Key, Reading]
    rows: list[tuple[VotingRow, dict[Key, Reading]]]
    company: Parties
    holders: Parties
    trusts_text: bool  # false once the file's text layer has been found to lie


def _doubt_short_count(figures: Sequence[Reading]) -> None:
    """Clear pixels within a box do not show that the box has all of its figure. A smudge can hide the rest."""
    totals = {
        votes: 100 * votes.value / pct.value
        for votes, pct in zip(figures[::2], figures[1::2], strict=True)
        if isinstance(votes.value, float) and isinstance(pct.value, float) and votes.value and pct.value >= 1
    }
    for votes, total in totals.items():
        if votes.scanned and total < max(max(totals.values()) / _DIGIT_LOST, _FEWEST_VOTES):
            votes.doubt = votes.doubt or "it is too few for its percentage, so digits may be lost"


class _RowReader:
    def __init__(self, reader: EntityReader, pointing: Pointing, picks: dict[Key, int], rows: list[VotingRow]) -> None:
        self.reader, self.pointing, self.entities, self.picks = reader, pointing, pointing.entities, picks
        self.keys = pointing.form.keys
        self.classes = [piece for row in rows for piece in row.cells.get(Key.SECURITY_CLASS, ())]

    def _is_scattered(self, pieces: list[int]) -> bool:
        """Whether digits from far apart would be read as one figure."""
        boxes = self.entities.boxes[[piece for piece in pieces if re.search(r"\d", self.entities.text(piece))]]
        return len(boxes) > 1 and bool(boxes[:, 0].max() - boxes[:, 2].min() > _WORD_GAP * (boxes[0, 3] - boxes[0, 1]))

    def _cell(self, row: VotingRow, key: Key) -> Reading:
        pieces = row.cells.get(key, [])
        if not pieces and key is next((first for first in FIGURE_KEYS if first in self.keys), None):
            for piece in row.cells.get(Key.SECURITY_CLASS, ()):  # a long class can run into the count beside it
                if count := _ENDS_IN_COUNT.search(self.entities.text(piece)):
                    return self.reader.read(key, [[piece]], GUESSED, part=count[1])
        blank = 0.5 if self.reader.scanned else 1.0  # the detector can miss a lone digit
        found = float(self.pointing.role(key)[pieces].max()) if pieces else blank if key in FIGURE_KEYS else 1.0
        if key in self.keys and any(self.picks.get(other) in own for other, own in row.cells.items()):
            picked = self.pointing.probability(key, pieces)
            if key is Key.SECURITY_CLASS and self.classes and not pieces:
                picked += self.pointing.probability(key, self.classes)  # a later row's class is no rival to a blank
            found = (max if pieces else min)(picked, found)
        reading = self.reader.read(key, in_lines(self.entities, pieces), found)
        if key.endswith("_pct") and reading.scanned and _BARE_INTEGER.fullmatch(reading.text or ""):
            reading.doubt = "with no point, it may be misread or a piece of another figure"
        if isinstance(reading.value, str) and reading.value.count("(") > reading.value.count(")"):
            reading.doubt = "a bracket is left open, so the class may go on"
        if key in row.crowded or (key in FIGURE_KEYS and reading.scanned and self._is_scattered(pieces)):
            reading.doubt = "the cell holds more than one figure"
        return reading

    def _bear_out_row(self, figures: Sequence[Reading]) -> None:
        """Three sure figures vouch for the place of a fourth that is in its order and fits their arithmetic."""
        unsure = [figure for figure in figures if figure.found < BORNE_OUT]
        values = [figure.value for figure in figures if isinstance(figure.value, float)]
        if len(unsure) == 1 and len(values) == len(figures) and (growth := implied_growth(*values)):
            lefts = [self.entities.boxes[figure.pieces, 0].min() for figure in figures]
            if lefts == sorted(lefts) and 1 / _LIKE_GROWTH < growth < _LIKE_GROWTH:
                unsure[0].found = BORNE_OUT

    def read(self, row: VotingRow) -> dict[Key, Reading]:
        cell = partial(self._cell, row)
        cells = together(cell, VOTING_KEYS) if self.reader.scanned else map(cell, VOTING_KEYS)
        readings = dict(zip(VOTING_KEYS, cells, strict=True))
        for votes, pct in (FIGURE_KEYS[:2], FIGURE_KEYS[2:]):
            count, power = readings[votes], readings[pct]
            if "%" in (count.text or "") and count.value is None and power.value is None and power.pieces:
                # The filer has put each in the other's column.
                readings[votes] = self.reader.read(votes, in_lines(self.entities, power.pieces), power.found)
                readings[pct] = self.reader.read(pct, in_lines(self.entities, count.pieces), count.found)
        figures = [readings[key] for key in FIGURE_KEYS]
        evidence.weigh_figures(figures, self.reader.tables if any(votes.is_unclear for votes in figures[::2]) else ())
        self._bear_out_row(figures)
        _doubt_short_count(figures)
        return {key: reading for key, reading in readings.items() if key in self.keys}


def _share_doubt(readings: Sequence[Reading]) -> None:
    doubts = {reading: 1 - reading.share for reading in readings if reading.scanned and reading.value is not None}
    for reading, own in doubts.items():
        reading.page_doubt = (sum(doubts.values()) - own) / len(doubts)


def read_form(pages: Pages, pointing: Pointing) -> FormReading:
    picks = pointing.assign()
    rows = voting_rows(pointing, picks) if pointing.form.voting else []
    values = [*picks.values(), *(piece for row in rows for cell in row.cells.values() for piece in cell)]
    reader = EntityReader(pages, pointing.entities, max(values, default=0))
    header, company, holders = HeaderReader(reader, pointing, picks).read()
    read_row = _RowReader(reader, pointing, picks, rows).read
    figured = [(row, read_row(row)) for row in rows]
    if reader.scanned:
        _share_doubt([*header.values(), *(reading for _, row in figured for reading in row.values())])
    return FormReading(pointing, header, figured, company, holders, pages.trusts_text)
