"""Publishes the figures of a new notice, a transitional form's annexure or a New Zealand summary.

A figure is published only if the page's labels say which it is and the notice's arithmetic bears it out.
"""

import datetime as dt
from collections.abc import Iterable, Iterator
from itertools import product

from formnlu_core.domain.forms import FIGURE_KEYS, Key
from formnlu_core.domain.forms.new_notice import PERCENTAGES, VOTING_POWER
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import FieldEvidence, Holding, Measure, Notice, Position, Regime
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.values.new_forms import doubts
from formnlu_core.reading.values.new_forms.arithmetic import PERIODS, UNITS, UNTESTED, Slot, Stated, implies_zero
from formnlu_core.reading.values.new_forms.dates import check_page_for_dates
from formnlu_core.reading.values.new_forms.figure_doubts import UNCLEAR_PRINT, Findings
from formnlu_core.reading.values.new_forms.figure_labels import LETTERS, PARTS, UNCLEAR, Period
from formnlu_core.reading.values.new_forms.figure_lines import SURE, Unit
from formnlu_core.reading.values.new_forms.figure_search import Search
from formnlu_core.reading.values.new_forms.labelled_figures import Figure
from formnlu_core.reading.values.new_forms.ticks import is_ticked_alone
from formnlu_core.reading.values.new_forms.witnesses import check_event

_TIMELY = dt.timedelta(14)


class _Publisher:
    def __init__(self, notice: Notice, search: Search) -> None:
        self.notice, self.search, self.findings = notice, search, Findings(notice, search)

    def publish(self, target: Position, letter: str, prefix: str, pointed: dict[str, tuple[object, bool]]) -> None:
        """`pointed` has the pointer's value for each key, and whether it was sure."""
        for period, unit in product(PERIODS, UNITS):
            slot, name = (letter, period, unit), f"{period}_{unit}"
            figures, doubt = self.findings.found.get(slot, []), self.findings.doubt(slot)
            values = list(dict.fromkeys(_typed(f.value, unit) for f in figures if f.value is not None))
            rival, is_sure = pointed.get(name, (None, False))
            if isinstance(rival, int | float) and rival not in values and not self._is_elsewhere(rival, slot):
                doubt = doubt or ("the value may stand in another box" if is_sure else None)
                values += [rival] * bool(doubt)
            elif is_sure and rival in values and doubt == UNCLEAR_PRINT:
                doubt = None  # the pointer's closer reading agrees
            if not values and doubt and implies_zero(self.findings.stated, slot):
                values = [0]  # a lone zero is easily missed
            setattr(target, name, next(iter(values), None))
            if figures or doubt:
                self._add_evidence(prefix + name, figures[:1], doubt)
            if doubt:
                hold(self.notice, target, prefix + name, doubt, values[1:])

    def _is_elsewhere(self, value: float, slot: Slot) -> bool:
        """Whether the pointer has taken another letter's figure for this one, which the labels can tell better, or
        another period's, where a signed movement shows which is which."""
        stated, (letter, period, _) = self.findings.stated, slot
        is_ordered = any(
            one.sign and one.value for other, one in stated.items() if other[:2] == (letter, Period.MOVEMENT)
        )
        return slot in stated and any(
            one.value == value and (is_ordered or not other[0] or (other[0] != letter and other[1] is period))
            for other, one in stated.items()
        )

    def _add_evidence(self, path: str, figures: list[Figure], doubt: str | None) -> None:
        evidence = FieldEvidence(field=path, text=None, page=self.notice.page, box=None, confidence=0.0)
        for figure in figures:
            evidence.text, evidence.page = figure.piece.text, figure.page
            evidence.box = Box(*(round(side, 1) for side in figure.piece.box))
            own = figure.piece.confidence
            evidence.confidence = round(min(own, doubts.HELD_CONFIDENCE) if doubt else max(own, SURE), 4)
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
        self.publish(notice.holdings[0], VOTING_POWER, prefix, pointed)
        self.publish(notice, VOTING_POWER, "", pointed)
        if any(slot[0] == VOTING_POWER for slot in self.findings.contested):  # there may be a row for each class
            notice.unread_sections = [*notice.unread_sections, "holdings"]

    def check_voting_table(self) -> None:
        """A transitional form's own figures stand as written, unless OCR read them and the annexure gainsays them."""
        notice = self.notice
        scanned = {evidence.field for evidence in notice.fields if evidence.scanned}
        for period, unit in product(PERIODS, UNITS):
            key, reason = f"{period}_{unit}", self.findings.verdicts.doubts.get((VOTING_POWER, period, unit), UNTESTED)
            value, is_given = getattr(notice, key), any(getattr(notice, f"{period}_{one}") for one in UNITS)
            if value is None and is_given:
                reason = "the period's other figure is given, so this one may have been missed"
            elif value is None or key not in scanned or reason == UNTESTED:
                continue
            rows = [place for place, row in enumerate(notice.holdings) if getattr(row, key) == value]
            for path in (key, *(f"holdings.{place}.{key}" for place in rows[:1])):
                doubts.doubt(notice, path, reason)

    def total_votes(self) -> None:
        """A doubtful one is left out and not held, since a filer need not give it."""
        slot = (None, Period.PRESENT, Unit.TOTAL)
        if slot in self.findings.stated and not self.findings.doubt(slot):
            self.notice.total_votes = round(self.findings.stated[slot].value)

    def measures(self) -> None:
        notice, finder = self.notice, self.search.finder
        given = {letter for letter, period, _ in self.findings.found if period in PERIODS}
        required = set("AC") if notice.regime is Regime.NEW_NOTICE and finder.letters_seen >= set("AC") else set()
        for one in PERCENTAGES:
            if one.measure and one.letter in given | required:
                notice.measures.append(Measure(measure=one.measure))
                self.publish(notice.measures[-1], one.letter, f"measures.{len(notice.measures) - 1}.", {})
        if not self._are_all_found(given):
            notice.unread_sections = [*notice.unread_sections, "measures"]

    def _are_all_found(self, given: set[str | None]) -> bool:
        notice, finder = self.notice, self.search.finder
        no_derivatives = self.findings.stated.get(("C", Period.PRESENT, Unit.PCT), Stated(1)).value == 0
        wanted = set("AC" if notice.regime is Regime.NEW_NOTICE else "C")
        # A row with no figures is taken for blank only where C is nil, and no nil can have been lost by OCR.
        marked = {figure.letter for figure in self.search.figures() if figure.period is Period.PRESENT}
        accounted = finder.letters_seen if no_derivatives and not self.search.scanned else marked
        passed_over = (finder.letters_mentioned | finder.letters_seen) - given - marked
        dashed = {letter for letter, period, _ in self.findings.dashes if period is Period.PRESENT} - given
        unsure = dashed | passed_over - (PARTS if accounted >= PARTS else set())
        has_parts = accounted >= PARTS or (no_derivatives and not given & (PARTS - {"G"}))
        is_whole = given >= wanted and has_parts and not unsure - {VOTING_POWER, UNCLEAR, None}
        has_repeats = any(len(figures) > 1 for slot, figures in self.findings.found.items() if slot[0] in PARTS)
        is_muddled = (
            self.findings.is_muddled or has_repeats or any(slot[0] == "C" for slot in self.findings.verdicts.doubts)
        )
        return is_whole and UNCLEAR not in given and (not is_muddled or given >= LETTERS - {VOTING_POWER})


def _typed(value: float, unit: Unit) -> float:
    return value if unit is Unit.PCT else round(value)


def with_measures(notice: Notice, pages: Iterable[Page]) -> Iterator[Page]:
    """Passes the notice's pages on. When the last has gone by, the notice has its figures."""
    search = Search(notice.regime, notice.page)
    for page in pages:
        search.add(page)
        if notice.regime is not Regime.TRANSITIONAL:
            check_page_for_dates(notice, page)
        yield page
    _publish(notice, search)


def read_summary_measures(notice: Notice, pages: Iterable[Page]) -> None:
    """A summary reads no annexure. It takes only the pages whose arithmetic the voting power needs."""
    search = Search(notice.regime, notice.page)
    for page in () if notice.regime is Regime.TRANSITIONAL else pages:
        search.add(page)
        if search.is_over:
            break
    _publish(notice, search)


def _publish(notice: Notice, search: Search) -> None:
    publisher = _Publisher(notice, search)
    publisher.total_votes()
    if search.made_on and notice.event_date and notice.event_date <= search.made_on <= notice.event_date + _TIMELY:
        notice.signature_date = search.made_on
    if notice.regime is Regime.TRANSITIONAL:
        publisher.check_voting_table()
    else:
        publisher.voting_power()
    if notice.regime is not Regime.NEW_ZEALAND:
        publisher.measures()
    if notice.regime is not Regime.TRANSITIONAL:
        check_event(notice, is_ticked_alone(notice))
