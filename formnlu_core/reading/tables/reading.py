"""Reads everything in a notice that comes after its voting power."""

import datetime as dt
from collections.abc import Iterable

from formnlu_core.domain.forms import FORMS
from formnlu_core.domain.records import Check, Notice, ReviewItem
from formnlu_core.domain.rows import Row, TradeKind
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.tables.cells import points_elsewhere, read_text
from formnlu_core.reading.tables.date_order import proven_order
from formnlu_core.reading.tables.labels import Role
from formnlu_core.reading.tables.landmarks import annexures_named
from formnlu_core.reading.tables.parties import NOTHING, read_addresses, read_associates, read_interests
from formnlu_core.reading.tables.references import entities_in, follow_holder, follow_voting
from formnlu_core.reading.tables.roles import settle_roles
from formnlu_core.reading.tables.scanning import Table, TableCollector
from formnlu_core.reading.tables.trades import SURE, UNSURE, Trade, TradeReader
from formnlu_core.reading.tables.unsure_text import UnsureWords

_DESCRIBED = (Role.NATURE, Role.CONSIDERATION, Role.PRICE, Role.BOUGHT, Role.SOLD, Role.VOTES)


def read_rows(notice: Notice, pages: Iterable[Page]) -> None:
    """Fill in the notice's row tables and its signatory from its pages, which are each seen once and let go."""
    scan, unsure = TableCollector(), UnsureWords()
    for page in pages:
        scan.add(page)
        unsure.note(page)
    for table in scan.tables:
        if table.name == "transactions" and table.rows:
            width = len(table.rows[0].cells)
            table.roles = settle_roles(table.name, table.columns[:width], [row.cells for row in table.rows])
    month_first = _is_month_first(notice, scan)

    follow_holder(notice, scan)
    follow_voting(notice, scan)
    _add_trades(notice, _trades(notice, scan, month_first))
    _add_parties(notice, scan)
    _add_signature(notice, scan, month_first)
    notice.unread_sections = [name for name in FORMS[notice.form].row_tables if _is_unread(name, notice, scan)]
    notice.trades_reconcile = _reconciles(notice)
    unsure.hold(notice)


def _is_month_first(notice: Notice, scan: TableCollector) -> bool:
    """Whether some of the document's dates prove it month first, and none day first."""
    texts = {field.text for field in notice.fields if field.text and field.field.endswith("_date")}
    for table in scan.tables:
        if table.name == "transactions" and (column := table.column(Role.DATE)) is not None:
            texts.update(row.cells[column] for row in table.rows)
    return proven_order([*texts, scan.signature.date or ""]) is True


def _trades(notice: Notice, scan: TableCollector, month_first: bool) -> list[Trade]:
    on_form: list[Trade] = []
    annexed: list[Trade] = []
    labels: set[str | None] = set()  # of the annexures that hold trades
    tables = [table for table in scan.tables if table.name == "transactions"]
    pointed = bool(_pointers("transactions", scan))
    for table in sorted(tables, key=lambda table: not table.headed):
        # Loans, options and agreements have tables of dates and numbers too. Trades say what happened, or its price.
        described = sum(role in table.roles for role in _DESCRIBED)
        expected = not (on_form or annexed or table.in_agreement)
        if described < (0 if expected and table.headed else 2 if table.in_agreement else 1):
            continue
        complete = not pointed and any(trade.transaction.date for trade in on_form)
        if complete and table.annexure is not None and (described < 2 or Role.NATURE not in table.roles):
            continue
        trades = TradeReader(table, notice, month_first).read()
        if table.headed or expected or all(trade.transaction.kind not in (None, TradeKind.OTHER) for trade in trades):
            (on_form if table.annexure is None else annexed).extend(trades)
            labels.add(table.annexure if trades else None)
    if annexed:  # the form's own rows may only sum up the annexure
        on_form = [trade for trade in on_form if not _stands_for(trade, labels, pointed)]
        summed = _total(on_form) == _total(annexed) and len(on_form) <= len(annexed)
        if summed or (on_form and _keys(on_form) <= _keys(annexed)):
            on_form = []
    return sorted(on_form + annexed, key=lambda trade: trade.transaction.page or 0)


def _stands_for(trade: Trade, labels: set[str | None], pointed: bool) -> bool:
    """Whether a row on the form stands for the trades in these annexures."""
    row = trade.transaction
    named = annexures_named(f"{row.nature} {row.consideration}")
    return trade.refers_on or (row.date is None and pointed) or not labels.isdisjoint(named)


def _total(trades: list[Trade]) -> float:
    return abs(sum(trade.transaction.quantity or 0 for trade in trades))


def _keys(trades: list[Trade]) -> set[tuple[dt.date | None, float | None]]:
    return {(trade.transaction.date, trade.transaction.quantity) for trade in trades}


def _add_trades(notice: Notice, trades: list[Trade]) -> None:
    notice.transactions = [trade.transaction for trade in trades]
    for index, trade in enumerate(trades):
        for name, reason in trade.doubts:
            _hold(notice, f"transactions.{index}", trade.transaction, name, reason)
        if trade.period_assumed:
            detail = "the row gives no dates, so its range is the period that the form asks about"
            notice.checks.append(Check(field=f"transactions.{index}.date_from", check="period_assumed", detail=detail))


def _hold(notice: Notice, path: str, row: Row, name: str, reason: str) -> None:
    value = getattr(row, name)
    guess = value.isoformat() if isinstance(value, dt.date) else value
    notice.review.append(ReviewItem(field=f"{path}.{name}", guess=guess, reason=reason))
    setattr(row, name, None)


def _add_parties(notice: Notice, scan: TableCollector) -> None:
    pointers = _pointers("interests", scan)
    for table in scan.tables:
        if table.in_agreement:
            continue
        if table.name == "interests" and notice.form != "605" and _lists_interests(table, pointers):
            for interest, row in read_interests(table, notice.form):
                confirmed = interest.number == interest.votes
                for name, role in () if confirmed else (("number", Role.QUANTITY), ("votes", Role.VOTES)):
                    column = table.column(role)
                    doubted = row.confidences and column is not None and row.confidences[column] < SURE
                    if doubted and getattr(interest, name) is not None:
                        _hold(notice, f"interests.{len(notice.interests)}", interest, name, UNSURE)
                notice.interests.append(interest)
        if Role.ASSOCIATION in table.roles:
            notice.associates += read_associates(table)
        if Role.ADDRESS in table.roles:
            notice.addresses += read_addresses(table)
    if not notice.associates and (labels := annexures_named(" ".join(_pointers("associates", scan)))):
        notice.associates = entities_in(scan, labels)


def _lists_interests(table: Table, pointers: list[str]) -> bool:
    """Any table of names and numbers looks like one, so outside its section it must be asked for or say so."""
    if table.section == "interests" or (Role.REGISTERED in table.roles and Role.PERSON in table.roles):
        return True
    labels = annexures_named(" ".join(pointers))
    if table.annexure is None or not pointers:
        return Role.NATURE in table.roles and table.section is None
    return not labels or table.annexure in labels or not table.annexure


def _add_signature(notice: Notice, scan: TableCollector, month_first: bool) -> None:
    signature = scan.signature
    notice.signatory_name, notice.signatory_capacity = signature.name, signature.capacity
    days = [day for order in (month_first, not month_first) if (day := signature.day(order))]
    event = notice.event_date
    # A notice is due within two business days, so a signature far from that may be the other way about.
    timely = [day for day in days if event and 0 <= (day - event).days <= 7]
    notice.signature_date = next(iter(timely + days), None)
    if signature.scanned and days and not timely:
        reason = "OCR read a day that is not within a week of the event"
        notice.review.append(ReviewItem(field="signature_date", guess=days[0].isoformat(), reason=reason))
        notice.signature_date = None


def _own_tables(name: str, scan: TableCollector) -> list[Table]:
    return [table for table in scan.tables if table.name == name and table.annexure is None]


def _pointers(name: str, scan: TableCollector) -> list[str]:
    """What a section says to send the reader elsewhere. In a table that stands first or last."""
    texts = [note.line.text for note in scan.section_notes.get(name, [])]
    rows = [row for table in _own_tables(name, scan) for row in table.rows]
    for row in rows[:10] + rows[10:][-10:]:
        texts += [*row.cells, " ".join(filter(None, row.cells))]
    has_rows = any(row.anchored and sum(map(bool, row.cells)) > 2 for row in rows)
    return [text for text in texts if points_elsewhere(text) or (not has_rows and annexures_named(text))]


def _is_unread(name: str, notice: Notice, scan: TableCollector) -> bool:
    """An empty table is believed only if the section was found, and is blank or says that it has nothing."""
    if getattr(notice, name):
        return name == "transactions" and bool(scan.unseen_pages) and bool(_pointers(name, scan))
    if _pointers(name, scan):
        return True
    tables = _own_tables(name, scan)
    if not tables:
        return not any(NOTHING.match(note.line.text) for note in scan.section_notes.get(name, []))
    said = [" ".join(filter(read_text, row.cells)) for table in tables for row in table.rows]
    said += [table.remark for table in tables]
    return any(text and not NOTHING.match(text) for text in said)


def _reconciles(notice: Notice) -> bool | None:
    """A Form 604 states its change in votes. A Form 603 does so only if it began from nothing."""
    present, previous = notice.present_votes, notice.previous_votes if notice.form == "604" else 0
    trades = [trade for trade in notice.transactions if trade.sign or trade.kind is not TradeKind.DILUTION]
    if present is None or previous is None or "transactions" in notice.unread_sections:
        return None
    if any(item.field.startswith("transactions") and item.field.endswith("quantity") for item in notice.review):
        return None
    if any(trade.sign is None and trade.quantity for trade in trades):
        return None
    quantities = sum(trade.quantity or 0 for trade in trades)
    votes = sum(t.votes_affected if t.votes_affected is not None else t.quantity or 0 for t in trades if t.sign)
    if any(abs(total - (present - previous)) < 1 for total in (quantities, votes)):
        return True
    return False if notice.form == "604" else None
