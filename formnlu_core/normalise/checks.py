"""What is odd in a notice's published values. The filer's clear words stand, and are named in `checks`."""

import datetime as dt

from formnlu_core.domain.forms import DATE_KEYS, Key
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Check, Notice
from formnlu_core.normalise.dates import parse_date

_IN_ORDER = ((Key.PREVIOUS_NOTICE_DATE, Key.PREVIOUS_GIVEN_DATE), (Key.PREVIOUS_NOTICE_DATE, Key.EVENT_DATE))
_TIME_ZONES = dt.timedelta(days=1)
_PROMPTLY = dt.timedelta(days=14)  # within which nearly every notice follows its event
_GREATEST_GROWTH = 4  # of the votes on issue between two notices. Very few real notices imply more


def rounding(pct: float) -> float:
    """How far the true percentage may lie from the written one. Some filers cut it short instead of rounding."""
    return 10.0 ** -next((places for places in range(6) if round(pct, places) == pct), 6)


def gives_pct(votes: float, total: float, pct: float) -> bool:
    return total > 0 and abs(100 * votes / total - pct) <= rounding(pct)


def implied_growth(
    previous_votes: float | None, previous_pct: float | None, present_votes: float | None, present_pct: float | None
) -> float | None:
    """The votes on issue that the present figures imply, over those that the previous ones do."""
    if not (previous_votes and previous_pct and present_votes and present_pct) or min(previous_pct, present_pct) < 0.1:
        return None
    return present_votes / present_pct * previous_pct / previous_votes


def is_gross(growth: float | None) -> bool:
    return growth is not None and not 1 / _GREATEST_GROWTH < growth < _GREATEST_GROWTH


def _name(notice: Notice, field: str, check: str, detail: str) -> None:
    if not any((other.field, other.check) == (field, check) for other in notice.checks):
        notice.checks.append(Check(field=field, check=check, detail=detail))


def _check_latest(notice: Notice, latest: dt.date, check: str, what: str, is_sure: bool) -> None:
    """An impossible date is held where it may be misread, or meant month first."""
    fields = {field.field: field for field in notice.fields}
    for key in DATE_KEYS:
        day: dt.date | None = getattr(notice, key)
        if day is None or day <= latest + _TIME_ZONES:
            continue
        detail, field = f"{day} is after {what}", fields.get(key)
        turned = parse_date(field.text or "", month_first=True) if field else None
        if key is Key.EVENT_DATE and turned and latest - _PROMPTLY <= turned <= latest:
            hold(notice, notice, key, f"{detail}, so it may be month first", [turned])
        elif is_sure and field and field.scanned:
            hold(notice, notice, key, detail, [text for text in field.alternatives if text])
        else:
            _name(notice, key, check, detail)


def check_header(notice: Notice, today: dt.date) -> None:
    _check_latest(notice, today, "future_date", "the day on which it was read", is_sure=True)
    for earlier, later in _IN_ORDER:
        first, second = getattr(notice, earlier), getattr(notice, later)
        if first and second and first > second:
            _name(notice, earlier, "dates_out_of_order", f"{first} is after {later}, {second}")
    votes, pct, total = notice.present_votes, notice.present_pct, notice.total_votes
    growth = implied_growth(notice.previous_votes, notice.previous_pct, votes, pct)
    if votes is not None and pct is not None and total:
        if not gives_pct(votes, total, pct):
            detail = f"{votes:,} of the stated {total:,} votes is {100 * votes / total:.2f}%, not {pct}%"
            _name(notice, Key.PRESENT_PCT, "pct_disagrees", detail)
    elif is_gross(growth):
        detail = f"the present figures imply {growth:.2g} times the votes on issue that the previous ones do"
        _name(notice, Key.PRESENT_PCT, "pct_disagrees", detail)


def check_signature(notice: Notice) -> None:
    """For when the row tables have been read."""
    if signed := notice.signature_date:
        _check_latest(notice, signed, "after_signature", f"the signature, {signed}", is_sure=False)


def check_lodgement(notice: Notice, latest: dt.date) -> None:
    """`latest` is the day of release, or else the last of the year of lodgement."""
    _check_latest(notice, latest, "after_lodgement", f"the lodgement, {latest} at the latest", is_sure=False)
