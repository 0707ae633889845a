"""Publishes a form's readings as a notice, holding back those in doubt."""

import datetime as dt
import re

from formnlu_core.domain.forms import DATE_KEYS, FIGURE_KEYS, Key
from formnlu_core.domain.geometry import enclosing
from formnlu_core.domain.holds import hold, to_plain
from formnlu_core.domain.records import Check, FieldEvidence, Holding, Notice, Position, Value
from formnlu_core.normalise.checks import check_header, gives_pct
from formnlu_core.normalise.classes import is_total
from formnlu_core.normalise.dates import parse_date_range
from formnlu_core.normalise.ids import acn_of, is_valid, parse_foreign_id
from formnlu_core.normalise.numbers import counts_in, parse_stated_total
from formnlu_core.normalise.overall import Votes, find_overall
from formnlu_core.normalise.text import is_reference
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.form_start import FormStart
from formnlu_core.reading.values.confidence import confidence, reason_to_hold
from formnlu_core.reading.values.form_reading import FormReading
from formnlu_core.reading.values.parties import publish_company, publish_holders
from formnlu_core.reading.values.readings import Reading, says_nothing
from formnlu_core.reading.values.voting_rows import VotingRow

_REQUIRED = (Key.COMPANY_NAME, Key.HOLDER_NAME, Key.EVENT_DATE, Key.PRESENT_VOTES, Key.PRESENT_PCT)
_BOUND = re.compile(r"\W*(?:<|less than|under|below)\s*\d", re.I)
_WORDS = re.compile(r"\D*[A-Za-z]{4}\D*")
_ON_ISSUE = re.compile(r"issue|outstanding", re.I)
_NOT_FOUND = "no value was found"

Row = dict[Key, Reading]


def _typed(key: Key, value: Value) -> Value:
    return round(value) if key.endswith("_votes") and isinstance(value, float) else value


class _Publisher:
    def __init__(self, notice: Notice, entities: Entities, start: FormStart) -> None:
        self.notice, self.entities, self.optional = notice, entities, start.form.optional
        self.doubt = None if start.firm else "the page is not the usual form"

    def _check(self, path: str, check: str, detail: str) -> None:
        self.notice.checks.append(Check(field=path, check=check, detail=detail))

    def _evidence(self, path: str, reading: Reading, alternatives: list[Value]) -> FieldEvidence:
        page, box = self.notice.page, None
        if reading.pieces:
            page = int(self.entities.origins[reading.pieces[0], 0])
            box = enclosing(self.entities.box_on_page(p) for p in reading.pieces if self.entities.origins[p, 0] == page)
        return FieldEvidence(
            field=path,
            text=reading.text,
            page=page,
            box=box,
            confidence=round(confidence(reading), 4),
            scanned=reading.scanned if reading.pieces else self.entities.scanned,
            alternatives=list(map(to_plain, alternatives)),
        )

    def _value(self, path: str, key: Key, reading: Reading) -> Value | None:
        value = reading.value
        if key.endswith("_votes") and isinstance(value, float) and not value.is_integer():
            self._check(path, "fractional_votes", f"{value} was rounded")
        return None if value is None else _typed(key, value)

    def _reason_for_unparsed(self, path: str, key: Key, reading: Reading, usual: str | None) -> str | None:
        """Some text that is no value leaves a reviewer nothing to enter, and so is not held."""
        text, is_id = reading.text or "", key.endswith("_id")
        if key in DATE_KEYS and parse_date_range(text):
            return "the filer gives a range of dates"
        if not reading.scanned and _BOUND.match(text):
            self._check(path, "bound_given", f"the filer gives only a bound: {text}")
            return None
        if is_id and parse_foreign_id(text):
            self._check(path, "foreign_id", f"the filer gives no Australian number: {text}")
            return None
        if is_id and not reading.by_hand and _WORDS.fullmatch(text):
            return None  # such as the end of a long name
        return usual

    def publish(self, target: Position, key: Key, reading: Reading, prefix: str = "", doubt: str | None = None) -> None:
        path = prefix + key
        alternatives = [_typed(key, value) for value in reading.alternatives]
        self.notice.fields.append(self._evidence(path, reading, alternatives))
        value = self._value(path, key, reading)
        reason = reason_to_hold(reading) or ((doubt or self.doubt) if value is not None else None)
        if not reading.pieces and key in self.optional:
            reason = reason if reading.found < 0.5 else None
        elif not reading.pieces and (key in _REQUIRED or (key in DATE_KEYS and self.entities.scanned)):
            reason = _NOT_FOUND
        elif not reading.candidates:
            reason = self._reason_for_unparsed(path, key, reading, reason)
        elif value is None and is_reference(reading.text or ""):
            if key in _REQUIRED or key in DATE_KEYS:
                reason = "the box points elsewhere"
            elif key.endswith("_id"):
                self._check(path, "given_elsewhere", f"the box gives no number: {reading.text}")
        elif value is None and key in _REQUIRED[:3]:
            reason = _NOT_FOUND
        setattr(target, key, value)
        if reason:
            hold(self.notice, target, path, reason, alternatives)
        elif key.endswith("_id") and isinstance(value, str):
            setattr(target, key.replace("_id", "_acn"), acn_of(value))
            if not is_valid(value):
                self._check(path, "bad_check_digit", f"{value} is no valid ACN, ARSN, ARBN or ABN")


def _votes(layout: VotingRow, row: Row, is_first: bool) -> Votes:
    previous, present = (row[key].value if key in row else None for key in (Key.PREVIOUS_VOTES, Key.PRESENT_VOTES))
    label = row[Key.SECURITY_CLASS]
    return Votes(
        label.value if isinstance(label.value, str) else None,
        previous if isinstance(previous, float) else None,
        present if isinstance(present, float) else None,
        # A closer pass may have mended the word. As in the layout, the form's first row is never a total.
        layout.is_total or (label.scanned and not is_first and is_total(label.text or "")),
        layout.table,
    )


def _stated_total(notice: Notice, form: FormReading, pct: Reading) -> int | None:
    """From the percentage's own cell or, where the arithmetic bears it out, from a note under the table.

    Nothing can confirm its last digits on a scan.
    """
    if pct.scanned or not (notice.present_votes and notice.present_pct):
        return None
    entities = form.pointing.entities
    notes = " ".join(map(entities.text, range(pct.pieces[0], len(entities))))
    totals = counts_in(notes) if _ON_ISSUE.search(notes) else []
    borne_out = (total for total in totals if gives_pct(notice.present_votes or 0, total, notice.present_pct or 0))
    return parse_stated_total(pct.text or "") or next(borne_out, None)


def _publish_voting(publisher: _Publisher, form: FormReading) -> None:
    notice = publisher.notice
    figured = [
        (layout, row)
        for layout, row in form.rows
        if any(row[key].text and not says_nothing(row[key].text or "") for key in FIGURE_KEYS if key in row)
    ]
    if not figured:
        for _, row in form.rows[:1]:
            if row[Key.SECURITY_CLASS].value:
                notice.holdings.append(Holding())
                publisher.publish(notice.holdings[0], Key.SECURITY_CLASS, row[Key.SECURITY_CLASS], "holdings.0.")
        for key in _REQUIRED[-2:]:
            hold(notice, notice, key, _NOT_FOUND)
        return
    overall = find_overall([_votes(*entry, not place) for place, entry in enumerate(figured)])
    for number, (layout, row) in enumerate(figured[place] for place in overall.holdings):
        notice.holdings.append(Holding(table=layout.table))
        for key, reading in row.items():
            publisher.publish(notice.holdings[-1], key, reading, f"holdings.{number}.")
    for key, reading in figured[overall.place][1].items():
        if key in FIGURE_KEYS:
            publisher.publish(notice, key, reading, doubt=overall.doubt)
    if pct := figured[overall.place][1].get(Key.PRESENT_PCT):
        notice.total_votes = _stated_total(notice, form, pct)


def notice_of(start: FormStart, form: FormReading) -> Notice:
    notice = Notice(form=start.form.number, regime=start.regime, page=start.page)
    publisher = _Publisher(notice, form.pointing.entities, start)
    notice.company_text, notice.holder_text = (form.header[key].text for key in (Key.COMPANY_NAME, Key.HOLDER_NAME))
    for key, reading in form.header.items():
        publisher.publish(notice, key, reading)
    publish_company(notice, form.company)
    publish_holders(notice, form.holders)
    if start.form.voting:
        _publish_voting(publisher, form)
    if not form.trusts_text:
        detail = "the text layer gives other digits than the page shows, so the pixels were read"
        notice.checks.append(Check(field="page", check="text_layer_wrong", detail=detail))
    check_header(notice, dt.date.today())
    return notice
