"""Holds a scan's header value that the rows give again, but for one digit that is easily misread."""

from collections.abc import Iterator

from formnlu_core.domain.forms import Key
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Notice, Value
from formnlu_core.normalise.look_alikes import look_alike
from formnlu_core.reading.tables.balancing import must_add_up
from formnlu_core.reading.tables.interests import votes_in_interests
from formnlu_core.reading.tables.revising import reconcile, votes_moved

_CLEAR = 0.999  # with this confidence the filer wrote it, and the rows simply say another thing


def hold_contradicted(notice: Notice) -> None:
    unclear = {field.field for field in notice.fields if field.scanned and field.confidence < _CLEAR}
    for key, implied, witness in list(_implied(notice)) if unclear else ():
        value = getattr(notice, key)
        if key in unclear and value is not None and look_alike(str(value), str(implied)):
            reason = f"{witness} {implied}, which a scan can show as {value}"
            hold(notice, notice, key, reason, [implied])
            for place, row in enumerate(notice.holdings):
                if getattr(row, key, None) == value:
                    hold(notice, row, f"holdings.{place}.{key}", reason, [implied])
            reconcile(notice)


def _implied(notice: Notice) -> Iterator[tuple[Key, Value, str]]:
    days = {trade.date for trade in notice.transactions if trade.date}
    if days and notice.event_date not in days:
        yield Key.EVENT_DATE, max(days), "the last trade is on"
    if notice.trades_reconcile:
        return
    held = votes_in_interests(notice)
    yield Key.PRESENT_VOTES, held, "the interests come to"
    moves = list(map(votes_moved, notice.transactions)) if must_add_up(notice) else []
    if moves and None not in moves and notice.present_votes is not None and notice.previous_votes is not None:
        change = round(sum(filter(None, moves)))
        yield Key.PREVIOUS_VOTES, notice.present_votes - change, "the trades lead back to"
        if held != notice.present_votes:
            yield Key.PRESENT_VOTES, notice.previous_votes + change, "the trades lead to"
