"""Publishes the figures of a new notice, a transitional form's annexure or a New Zealand summary.

A figure is published only if the page's labels say which it is and the notice's arithmetic bears it out.
"""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, product

from formnlu_core.domain.forms import FIGURE_KEYS, Key
from formnlu_core.domain.forms.new_notice import DERIVATIVES, PERCENTAGES
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import FieldEvidence, Holding, Measure, Notice, Position, Regime
from formnlu_core.normalise.dates import parse_date
from formnlu_core.normalise.text import ATTACHMENT
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.layout.focus import ends_summary
from formnlu_core.reading.layout.items import item_opened
from formnlu_core.reading.values.arithmetic import PERIODS, UNITS, Slot, Stated, implies_zero, judge
from formnlu_core.reading.values.figure_labels import UNCLEAR, Period
from formnlu_core.reading.values.figure_lines import SURE, Piece, Unit, figure_lines, precision_of
from formnlu_core.reading.values.labelled_figures import Figure, FigureFinder
from formnlu_core.reading.values.ticks import check_reason

_VOTING_POWER = "B"
_REQUIRED = frozenset("ABC")  # of a new notice
_PARTS = frozenset("DEFG")
_HOLDING_ITEM = 4
_NEAR = 80  # points, within which an annexure's votes have their percentage
_ANNEXURE = re.compile(rf"(?:this is )?{ATTACHMENT}\b", re.I)
_SUMMARY = re.compile(r"summary ?(?:of|for)|class ?of", re.I)
_MADE_ON = re.compile(r"date (?:of )?this disclosure", re.I)
_TIMELY = dt.timedelta(14)
_MAY_HAVE_MEASURES = re.compile(r"derivative|deemed|offsetting|holding percentage", re.I)
_NOT_FOUND = "no labelled value was found"


class _Search:
    """Goes through a notice's pages, and gives the finder the lines that may hold its figures."""

    def __init__(self, regime: Regime) -> None:
        self.regime, self.part, self.scanned = regime, 0, False
        self.finder = FigureFinder(_VOTING_POWER if regime is Regime.NEW_ZEALAND else None)
        self.made_on: dt.date | None = None  # a New Zealand disclosure, which has no date by its signature
        self._annexed = False

    def _wants(self, page: Page) -> bool:
        if self.regime is Regime.NEW_ZEALAND or (self.regime is Regime.NEW_NOTICE and not self.is_over):
            return not self.is_over
        lacking = self.regime is Regime.TRANSITIONAL or not self.finder.letters_seen >= set("ABC")
        return lacking and bool(_MAY_HAVE_MEASURES.search(" ".join(page.words)) or self._runs_on(page))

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
        is_sought = self.regime is Regime.TRANSITIONAL or self.part in (_HOLDING_ITEM, DERIVATIVES.item)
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
            if figure.unit is Unit.PCT and figure.letter != _VOTING_POWER:  # which the form's own table gives
                heights[figure.letter, figure.page].append(figure.piece.box.top)
        return [
            figure
            for figure in figures
            if not figure.letter
            or any(abs(figure.piece.box.top - top) < _NEAR for top in heights[figure.letter, figure.page])
        ]


class _Publisher:
    def __init__(self, notice: Notice, search: _Search) -> None:
        self.notice, self.search = notice, search
        self.found: dict[Slot, list[Figure]] = defaultdict(list)
        for figure in search.figures():
            if not figure.piece.is_blank:
                self.found[figure.letter, figure.period, figure.unit].append(figure)
        self.stated = {
            slot: Stated(first.value, precision_of(first.piece.text) if first.unit is Unit.PCT else 0, first.piece.sign)
            for slot, (first, *_) in self.found.items()
            if first.value is not None and slot[0] != UNCLEAR
        }
        if notice.regime is Regime.TRANSITIONAL:
            self._take_voting_power()
        self.contested = {slot for slot, figures in self.found.items() if len({one.value for one in figures}) > 1}
        self.verdicts = judge(self.stated)

    def _take_voting_power(self) -> None:
        """On a transitional form, B is the familiar table."""
        texts = {evidence.field: evidence.text or "" for evidence in self.notice.fields}
        for period, unit in product(PERIODS, UNITS):
            if (value := getattr(self.notice, f"{period}_{unit}")) is not None:
                precision = precision_of(texts.get(f"{period}_{unit}", str(value))) if unit is Unit.PCT else 0
                self.stated[_VOTING_POWER, period, unit] = Stated(value, precision)

    def _doubt(self, slot: Slot) -> str | None:
        figures = self.found.get(slot, [])
        if not figures:
            return _NOT_FOUND if self._is_expected(slot) else None
        if figures[0].value is None:
            return f"the text is no {'percentage' if slot[2] is Unit.PCT else 'count'}"
        if slot in self.contested:
            return "the notice gives it more than one value"
        is_unclear = figures[0].piece.confidence < SURE and slot not in self.verdicts.exact
        doubts = (figures[0].doubt, self.verdicts.doubts.get(slot), "the print is unclear" * is_unclear)
        return next(filter(None, doubts), None)

    def _is_expected(self, slot: Slot) -> bool:
        """Whether its absence is more likely a figure that was missed than a blank."""
        letter, period, unit = slot
        if any(f.piece.is_blank and (f.letter, f.period, f.unit) == slot for f in self.search.finder.figures):
            return letter in _REQUIRED and period is Period.PRESENT and unit is Unit.PCT
        if any(other == letter and what is unit for other, _, what in self.contested):
            return True  # its figure has likely been taken for the other period's
        fellows = [one for one in self.found if one[0]]
        is_legible = self.notice.form == "603" or all(figures[0].piece.confidence for figures in self.found.values())
        is_required = letter in _REQUIRED and (period is Period.PRESENT or self.notice.form == "604" or not is_legible)
        if is_required and self.notice.regime is not Regime.TRANSITIONAL:
            has_votes = not fellows or self.notice.regime is Regime.NEW_ZEALAND or any(unit in one for one in fellows)
            if unit is Unit.PCT or (letter == _VOTING_POWER and has_votes):
                return True
        # Its row has other figures, and so has its column. On a scan, a whole column can be lost.
        has_column = any(one[1:] == (period, unit) for one in fellows)
        if self.search.scanned and any(unit in one for one in fellows):
            has_column |= period is Period.PRESENT or self.notice.form == "604" or any(period in one for one in fellows)
        return has_column and any(one[0] == letter for one in fellows)

    def publish(self, target: Position, letter: str, prefix: str, pointed: dict[str, tuple[object, bool]]) -> None:
        """`pointed` has the pointer's value for each key, and whether it was sure."""
        for period, unit in product(PERIODS, UNITS):
            slot, name = (letter, period, unit), f"{period}_{unit}"
            figures, doubt = self.found.get(slot, []), self._doubt(slot)
            values = list(dict.fromkeys(_typed(f.value, unit) for f in figures if f.value is not None))
            rival, is_sure = pointed.get(name, (None, False))
            if isinstance(rival, int | float) and rival not in values and not self._is_elsewhere(rival, slot):
                doubt = doubt or ("the value may stand in another box" if is_sure else None)
                values += [rival] * bool(doubt)
            elif is_sure and rival in values and doubt == "the print is unclear":
                doubt = None  # the pointer's closer reading agrees
            if not values and doubt and implies_zero(self.stated, slot):
                values = [0]  # a lone zero is easily missed
            setattr(target, name, next(iter(values), None))
            if figures or doubt:
                self._add_evidence(prefix + name, figures[:1], doubt)
            if doubt:
                hold(self.notice, target, prefix + name, doubt, values[1:])

    def _is_elsewhere(self, value: float, slot: Slot) -> bool:
        """Whether the pointer has taken another letter's figure for this one, which the labels can tell better."""
        return slot in self.stated and any(
            other[0] != slot[0] and other[1:] == slot[1:] and stated.value == value
            for other, stated in self.stated.items()
        )

    def _add_evidence(self, path: str, figures: list[Figure], doubt: str | None) -> None:
        evidence = FieldEvidence(field=path, text=None, page=self.notice.page, box=None, confidence=0.0)
        for figure in figures:
            evidence.text, evidence.page = figure.piece.text, figure.page
            evidence.box = Box(*(round(side, 1) for side in figure.piece.box))
            evidence.confidence = round(
                min(figure.piece.confidence, 0.5) if doubt else max(figure.piece.confidence, SURE), 4
            )
        evidence.scanned = self.search.scanned
        self.notice.fields.append(evidence)

    def voting_power(self) -> None:
        """Takes the place of what the pointer alone made of it."""
        notice, prefix = self.notice, "holdings.0."
        guesses = {item.field: item.guess for item in notice.review}
        pointed = {
            str(key): (guesses[key], False) if key in guesses else (getattr(notice, key), True) for key in FIGURE_KEYS
        }
        kept = prefix + Key.SECURITY_CLASS

        def stays(path: str) -> bool:
            return path == kept or not (path in FIGURE_KEYS or path.startswith("holdings"))

        notice.review = [item for item in notice.review if stays(item.field)]
        notice.fields = [evidence for evidence in notice.fields if stays(evidence.field)]
        notice.checks = [check for check in notice.checks if stays(check.field)]
        notice.holdings = [
            Holding(security_class=holding.security_class) for holding in notice.holdings[:1] or [Holding()]
        ]
        self.publish(notice.holdings[0], _VOTING_POWER, prefix, pointed)
        self.publish(notice, _VOTING_POWER, "", pointed)

    def total_votes(self) -> None:
        slot = (None, Period.PRESENT, Unit.TOTAL)
        if slot in self.stated and not self._doubt(slot):  # else it is left out, since a filer need not give it
            self.notice.total_votes = round(self.stated[slot].value)

    def measures(self) -> None:
        notice, finder = self.notice, self.search.finder
        given = {letter for letter, period, _ in self.found if period in PERIODS}
        required = set("AC") if notice.regime is Regime.NEW_NOTICE and finder.letters_seen >= set("AC") else set()
        for one in PERCENTAGES:
            if one.measure and one.letter in given | required:
                notice.measures.append(Measure(measure=one.measure))
                self.publish(notice.measures[-1], one.letter, f"measures.{len(notice.measures) - 1}.", {})
        no_derivatives = self.stated.get(("C", Period.PRESENT, Unit.PCT), Stated(1)).value == 0
        wanted = set("AC" if notice.regime is Regime.NEW_NOTICE else "C")
        # On a scan, a row with no figures may have a nil that was missed.
        marked = {figure.letter for figure in finder.figures if figure.period is Period.PRESENT}
        is_whole = given >= wanted and (
            _PARTS.issubset(marked if self.search.scanned else finder.letters_seen)
            or (no_derivatives and not given & _PARTS)
        )
        is_muddled = finder.has_strays or self.contested or any(slot[0] == "C" for slot in self.verdicts.doubts)
        if not is_whole or UNCLEAR in given or (is_muddled and not given >= set("ACDEFG")):
            notice.unread_sections = [*notice.unread_sections, "measures"]


def _typed(value: float, unit: Unit) -> float:
    return value if unit is Unit.PCT else round(value)


def with_measures(notice: Notice, pages: Iterable[Page]) -> Iterator[Page]:
    """Passes the notice's pages on. When the last has gone by, the notice has its figures."""
    if notice.regime is Regime.ORIGINAL:
        yield from pages
        return
    search = _Search(notice.regime)
    for page in pages:
        search.add(page)
        yield page
    _publish(notice, search)


def read_summary_measures(notice: Notice, pages: Iterable[Page]) -> None:
    """A summary reads no annexure. It takes only the pages whose arithmetic the voting power needs."""
    if notice.regime is Regime.ORIGINAL:
        return
    search = _Search(notice.regime)
    for page in () if notice.regime is Regime.TRANSITIONAL else pages:
        search.add(page)
        if search.is_over:
            break
    _publish(notice, search)


def _publish(notice: Notice, search: _Search) -> None:
    publisher = _Publisher(notice, search)
    publisher.total_votes()
    if search.made_on and notice.event_date and notice.event_date <= search.made_on <= notice.event_date + _TIMELY:
        notice.signature_date = search.made_on
    if notice.regime is not Regime.TRANSITIONAL:
        publisher.voting_power()
    if notice.regime is not Regime.NEW_ZEALAND:
        publisher.measures()
    if notice.regime is Regime.NEW_NOTICE:
        check_reason(notice)
