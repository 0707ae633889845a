"""Goes through a notice's pages, and gives the finder the lines that may hold its lettered percentages."""

import datetime as dt
import re
from collections import defaultdict
from itertools import groupby

from formnlu_core.domain.forms.new_notice import DERIVATIVES, HOLDING_ITEM, VOTING_POWER
from formnlu_core.domain.records import Regime
from formnlu_core.normalise.dates import parse_date
from formnlu_core.normalise.text import ATTACHMENT
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.layout.focus import ends_summary
from formnlu_core.reading.layout.items import item_opened
from formnlu_core.reading.values.new_forms.figure_lines import Piece, Unit, figure_lines
from formnlu_core.reading.values.new_forms.labelled_figures import Figure, FigureFinder

_NEAR = 80  # points, within which an annexure's votes have their percentage
_ANNEXURE = re.compile(rf"(?:this is )?{ATTACHMENT}\b", re.I)
_SUMMARY = re.compile(r"summary ?(?:of|for)|class ?of", re.I)
_MADE_ON = re.compile(r"date (?:of )?this disclosure", re.I)
_PERCENTAGE = re.compile(r"\d ?(?:%|per ?cent|votes)|^\d\d?\.\d\d+$", re.I)
_MAY_HAVE_MEASURES = re.compile(r"derivative|deemed|offsetting|holding percentage", re.I)
_DECIMAL_PERCENTAGE = re.compile(r"\d\.\d+ ?(?:%|per ?cent)", re.I)


class Search:
    def __init__(self, regime: Regime, first_page: int) -> None:
        self.regime, self._first_page, self.part, self.scanned = regime, first_page, 0, False
        self.finder = FigureFinder(VOTING_POWER if regime is Regime.NEW_ZEALAND else None)
        self.made_on: dt.date | None = None  # a New Zealand disclosure, which has no date by its signature
        self._annexed = False

    def _wants(self, page: Page) -> bool:
        if self.regime is Regime.NEW_ZEALAND or (self.regime is Regime.NEW_NOTICE and not self.is_over):
            return not self.is_over
        lacking = self.regime is Regime.TRANSITIONAL or not self.finder.letters_seen >= set("ABC")
        text = " ".join(page.words) if lacking else ""
        has_percentages = page.number > self._first_page and _DECIMAL_PERCENTAGE.search(text)
        return lacking and bool(has_percentages or _MAY_HAVE_MEASURES.search(text) or self._runs_on(page))

    def _runs_on(self, page: Page) -> bool:
        return any(figure.page == page.number - 1 for figure in self.finder.figures[-1:])

    def _place(self, line: list[Piece]) -> tuple[int, bool]:
        """A number for the part of the notice that the line is in, and whether figures are sought there."""
        text = " ".join(piece.text for piece in line)
        if self.regime is Regime.NEW_ZEALAND:
            self.part = max(self.part, 2 if ends_summary(text) else int(bool(_SUMMARY.match(text))))
            if not self.part and _MADE_ON.match(text):
                self.made_on = parse_date(text)
            return self.part, self.part == 1
        if _ANNEXURE.match(text) and (self.regime is Regime.TRANSITIONAL or self.is_over):
            self.part, self._annexed = self.part + 1, True
        elif self.regime is Regime.NEW_NOTICE and not self._annexed:
            self.part = item_opened(text, self.part) or self.part
        is_sought = self.regime is Regime.TRANSITIONAL or self.part in (HOLDING_ITEM, DERIVATIVES.item)
        return self.part, is_sought or self._annexed

    @property
    def is_over(self) -> bool:
        """Whether the form's own figures have all gone by."""
        return self.part > (1 if self.regime is Regime.NEW_ZEALAND else DERIVATIVES.item or 0)

    def add(self, page: Page) -> None:
        if not self._wants(page):
            return
        self.scanned |= page.needs_ocr
        before = self.part
        for (part, is_sought), group in groupby(figure_lines(page), self._place):
            lines = list(group)
            if part != before:
                self.finder.reset()
                lines = lines[self.regime is not Regime.NEW_ZEALAND :]  # its heading names both periods
            if is_sought:
                self.finder.add(lines, page)
            if self.regime is Regime.TRANSITIONAL and page.number == self._first_page and not self._annexed:
                self.finder.strays.clear()  # the form's own table

    def strays(self) -> list[Piece]:
        """What looks like a figure and has no label. An annexure has many other counts, but few other percentages."""
        strays = self.finder.strays
        if self.regime is not Regime.TRANSITIONAL and not self._annexed:
            return strays
        return [piece for piece in strays if _PERCENTAGE.search(piece.text)]

    def figures(self) -> list[Figure]:
        """An annexure's tables of trades and positions name derivatives too, but give no percentages."""
        spelt = {(one.letter, one.period, one.unit) for one in self.finder.figures if not one.unit_assumed}
        has_votes = any(unit is Unit.VOTES for *_, unit in spelt)
        # In a table of percentages alone, a nil says nothing of votes.
        figures = [
            one
            for one in self.finder.figures
            if has_votes or one.unit is not Unit.VOTES or (one.letter, one.period, Unit.PCT) in spelt
        ]
        if self.regime is not Regime.TRANSITIONAL:
            return figures
        heights = defaultdict(list)
        for figure in figures:
            if figure.unit is Unit.PCT and figure.letter != VOTING_POWER:  # which the form's own table gives
                heights[figure.letter, figure.page].append(figure.piece.box.top)
        return [
            figure
            for figure in figures
            if not figure.letter
            or any(abs(figure.piece.box.top - top) < _NEAR for top in heights[figure.letter, figure.page])
        ]
