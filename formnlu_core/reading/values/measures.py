"""Publishes the figures of a new notice, a transitional form's annexure or a New Zealand summary.

A figure is published only if the page's labels say which it is and the notice's arithmetic bears it out.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from formnlu_core.domain.forms import FIGURE_KEYS, Key
from formnlu_core.domain.forms.new_notice import PERCENTAGES, VOTING_POWER
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import FieldEvidence, Holding, Measure, Notice, Position, Regime
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.values.arithmetic import PERIODS, UNITS, Slot, Stated, implies_zero, judge
from formnlu_core.reading.values.figure_labels import UNCLEAR, Period
from formnlu_core.reading.values.figure_lines import SURE, Unit, precision_of
from formnlu_core.reading.values.figure_search import Search
from formnlu_core.reading.values.labelled_figures import LABELS_FOLLOW, Figure
from formnlu_core.reading.values.new_dates import check_page_for_dates
from formnlu_core.reading.values.new_witnesses import check_event
from formnlu_core.reading.values.ticks import is_ticked_alone

_REQUIRED = frozenset("ABC")  # of a new notice
_PARTS = frozenset("DEFG")
_LETTERS = _REQUIRED | _PARTS
_TIMELY = dt.timedelta(14)
_UNCLEAR_PRINT = "the print is unclear"
_NOT_FOUND = "no labelled value was found"


class _Publisher:
    def __init__(self, notice: Notice, search: Search) -> None:
        self.notice, self.search = notice, search
        figures = _without_movements(search.figures())
        self.blanks = {figure.slot for figure in figures if figure.piece.is_blank}
        self.dashes = {figure.slot for figure in figures if not figure.piece.text.strip("-")}  # blank, or nil
        self.found: dict[Slot, list[Figure]] = defaultdict(list)
        for figure in figures:
            if not figure.piece.is_blank:
                self.found[figure.slot].append(figure)
        self.stated = {
            slot: Stated(first.value, precision_of(first.piece.text) if first.unit is Unit.PCT else 0, first.piece.sign)
            for slot, figures in self.found.items()
            for first in [figures[0 if slot[0] else -1]]  # the body of a transitional form has totals of other things
            if first.value is not None and slot[0] != UNCLEAR
        }
        if notice.regime is Regime.TRANSITIONAL:
            self._take_voting_power()
        self.contested = {
            slot
            for slot, figures in self.found.items()
            if len({one.value for one in figures}) > 1 or (slot in self.blanks and slot[1] in PERIODS and slot[0])
        }
        self.labels_follow = any(figure.doubt == LABELS_FOLLOW for figure in figures)
        self.verdicts = judge(self.stated)
        # A figure may be repeated, as in a row of totals. But in an annexure, what looks like B again may be A.
        known = {stated.value for stated in self.stated.values() if notice.regime is not Regime.TRANSITIONAL}
        self.is_muddled = (
            any(piece.value(piece.unit or Unit.VOTES) not in known for piece in search.strays())
            or any(letter == UNCLEAR for letter, *_ in self.found)
            or any(self._is_published(slot) for slot in self.contested)
        )

    def _is_published(self, slot: Slot) -> bool:
        is_forms_own = slot[0] == VOTING_POWER and self.notice.regime is Regime.TRANSITIONAL
        return bool(slot[0]) and slot[1] in PERIODS and not is_forms_own

    def _is_seen(self, slot: Slot) -> bool:
        return slot in self.found or slot in self.blanks

    def _label_doubt(self, figure: Figure) -> str | None:
        """The arithmetic is blind to a swap of periods, or of D, E, F and G. So where the labels leave something
        unexplained, a figure needs labels that are beyond doubt."""
        if self.labels_follow:
            return LABELS_FOLLOW
        if (figure.letter, Period.MOVEMENT, figure.unit) in self.contested:
            return "its row has two movements, so its columns may be out of step"
        if figure.period is Period.PREVIOUS and not self._is_seen((figure.letter, Period.PRESENT, figure.unit)):
            return "it may be the present figure, which was not found"
        if len({slot[0] for slot in self.contested if self._is_published(slot)}) > (not figure.period_assumed):
            return "other figures have more than one value, so its period is in doubt"
        if self.is_muddled and not figure.is_tagged and not {slot[0] for slot in self.stated} >= _LETTERS:
            return "only its name tells which percentage it is, and others were not understood"
        return None

    def _take_voting_power(self) -> None:
        """On a transitional form, B is the familiar table."""
        texts = {evidence.field: evidence.text or "" for evidence in self.notice.fields}
        for period, unit in product(PERIODS, UNITS):
            if (value := getattr(self.notice, f"{period}_{unit}")) is not None:
                precision = precision_of(texts.get(f"{period}_{unit}", str(value))) if unit is Unit.PCT else 0
                self.stated[VOTING_POWER, period, unit] = Stated(value, precision)

    def _doubt(self, slot: Slot) -> str | None:
        figures = self.found.get(slot, [])
        if not figures:
            return _NOT_FOUND if self._is_expected(slot) else None
        if figures[0].value is None:
            return f"the text is no {'percentage' if slot[2] is Unit.PCT else 'count'}"
        if slot in self.contested:
            return "the notice gives it more than one value"
        is_unclear = figures[0].piece.confidence < SURE and slot not in self.verdicts.exact
        doubts = (figures[0].doubt, self.verdicts.doubts.get(slot), self._label_doubt(figures[0]))
        return next(filter(None, doubts), _UNCLEAR_PRINT if is_unclear else None)

    def _is_expected(self, slot: Slot) -> bool:
        """Whether its absence is more likely a figure that was missed than a blank."""
        letter, period, unit = slot
        is_due = period is Period.PRESENT or self.notice.form != "603"
        if slot in self.blanks and not self.is_muddled:
            is_required = letter in _REQUIRED and period is Period.PRESENT and unit is Unit.PCT
            return is_required or (is_due and slot in self.dashes)
        if self.is_muddled or any(one.period_assumed for one in self.found.get((letter, Period.PRESENT, unit), [])[1:]):
            return True  # it may be among the figures that were not understood
        movement, present = (self.stated.get((letter, one, unit)) for one in (Period.MOVEMENT, Period.PRESENT))
        if movement and (not present or movement.value != present.value):
            return True
        fellows = [one for one in self.found if one[0]]
        if is_due and self.notice.regime is not Regime.TRANSITIONAL:
            has_unit = not fellows or self.notice.regime is Regime.NEW_ZEALAND or any(unit in one for one in fellows)
            if unit is Unit.PCT or has_unit:
                return True
        # Its row has other figures, and so has its column. On a scan, a whole column can be lost.
        has_column = any(one[1:] == (period, unit) for one in fellows)
        has_column |= any(one[1] is period for one in fellows) and any(one[2] is unit for one in fellows)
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
            elif is_sure and rival in values and doubt == _UNCLEAR_PRINT:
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
            other[0] != slot[0] and (other[1] is slot[1] or not other[0]) and stated.value == value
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
        self.publish(notice.holdings[0], VOTING_POWER, prefix, pointed)
        self.publish(notice, VOTING_POWER, "", pointed)
        if any(slot[0] == VOTING_POWER for slot in self.contested):  # there may be a row for each class
            notice.unread_sections = [*notice.unread_sections, "holdings"]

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
        accounted = marked if self.search.scanned else finder.letters_seen
        passed_over = (finder.letters_mentioned | finder.letters_seen) - given - marked
        dashed = {letter for letter, period, _ in self.dashes if period is Period.PRESENT} - given
        unsure = dashed | passed_over - (_PARTS if accounted >= _PARTS else set())
        has_parts = accounted >= _PARTS or (no_derivatives and not given & (_PARTS - {"G"}))
        is_whole = given >= wanted and has_parts and not unsure - {VOTING_POWER, UNCLEAR, None}
        is_muddled = self.is_muddled or any(slot[0] == "C" for slot in self.verdicts.doubts)
        if not is_whole or UNCLEAR in given or (is_muddled and not given >= _LETTERS - {VOTING_POWER}):
            notice.unread_sections = [*notice.unread_sections, "measures"]


def _without_movements(figures: list[Figure]) -> list[Figure]:
    """A figure under a header that is not understood is the movement if it is the two periods' difference."""
    labelled = {figure.slot: figure.value for figure in figures if not figure.period_assumed}

    def is_movement(figure: Figure) -> bool:
        slots = [(figure.letter, period, figure.unit) for period in PERIODS]
        if not (figure.period_assumed and all(slot in labelled for slot in slots)):
            return False
        previous, present = (labelled[slot] or 0 for slot in slots)
        slack = 1.01 * precision_of(figure.piece.text) if figure.unit is Unit.PCT else 0
        return figure.piece.is_blank or abs(abs(present - previous) - (figure.value or 0)) <= slack

    return [figure for figure in figures if not is_movement(figure)]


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
    if notice.regime is not Regime.TRANSITIONAL:
        publisher.voting_power()
    if notice.regime is not Regime.NEW_ZEALAND:
        publisher.measures()
    if notice.regime is not Regime.TRANSITIONAL:
        check_event(notice, is_ticked_alone(notice))
