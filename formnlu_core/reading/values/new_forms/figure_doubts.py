"""Which of the labelled figures are in doubt, and which of the missing ones may have been missed."""

from collections import defaultdict
from itertools import product

from formnlu_core.domain.forms.new_notice import VOTING_POWER
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.reading.values.new_forms.arithmetic import PERIODS, UNITS, Slot, Stated, judge
from formnlu_core.reading.values.new_forms.figure_labels import LETTERS, UNCLEAR, Period
from formnlu_core.reading.values.new_forms.figure_lines import SURE, Unit, precision_of
from formnlu_core.reading.values.new_forms.figure_search import Search
from formnlu_core.reading.values.new_forms.labelled_figures import LABELS_FOLLOW, Figure

UNCLEAR_PRINT = "the print is unclear"
_REQUIRED = frozenset("ABC")  # of a new notice
_NOT_FOUND = "no labelled value was found"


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


class Findings:
    """The figures by letter, period and unit."""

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
            slot: Stated(one.value, precision_of(one.piece.text) if one.unit is Unit.PCT else 0, one.piece.sign)
            for slot, figures in self.found.items()
            # The last total counts, since the body of a transitional form has totals of other things.
            if slot[0] != UNCLEAR and (one := figures[0 if slot[0] else -1]).value is not None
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
        if self.is_muddled and not figure.is_tagged and not {slot[0] for slot in self.stated} >= LETTERS:
            return "only its name tells which percentage it is, and others were not understood"
        return None

    def _take_voting_power(self) -> None:
        """On a transitional form, B is the familiar table."""
        texts = {evidence.field: evidence.text or "" for evidence in self.notice.fields}
        for period, unit in product(PERIODS, UNITS):
            if (value := getattr(self.notice, f"{period}_{unit}")) is not None:
                precision = precision_of(texts.get(f"{period}_{unit}", str(value))) if unit is Unit.PCT else 0
                self.stated[VOTING_POWER, period, unit] = Stated(value, precision)

    def doubt(self, slot: Slot) -> str | None:
        figures = self.found.get(slot, [])
        if not figures:
            return _NOT_FOUND if self._is_expected(slot) else None
        if figures[0].value is None:
            return f"the text is no {'percentage' if slot[2] is Unit.PCT else 'count'}"
        if slot in self.contested:
            return "the notice gives it more than one value"
        is_unclear = figures[0].piece.confidence < SURE and slot not in self.verdicts.exact
        doubts = (figures[0].doubt, self.verdicts.doubts.get(slot), self._label_doubt(figures[0]))
        return next(filter(None, doubts), UNCLEAR_PRINT if is_unclear else None)

    def _is_expected(self, slot: Slot) -> bool:
        """Whether its absence is more likely a figure that was missed than a blank."""
        letter, period, unit = slot
        is_due = period is Period.PRESENT or self.notice.form != "603"
        if slot in self.blanks and not self.is_muddled:
            is_required = letter in _REQUIRED and period is Period.PRESENT and unit is Unit.PCT
            return is_required or (is_due and slot in self.dashes)
        repeats = self.found.get((letter, Period.PRESENT, unit), [])[1:]
        if self.is_muddled or any(one.period_assumed for one in repeats):
            return True  # it may be among the figures that were not understood
        if period is Period.PRESENT and (letter, Period.PREVIOUS, unit) in self.found:
            return True
        movement, present = (self.stated.get((letter, one, unit)) for one in (Period.MOVEMENT, Period.PRESENT))
        if movement and (is_due or not present or movement.value != present.value):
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
