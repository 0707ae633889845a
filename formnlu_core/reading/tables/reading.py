"""Reads everything in a notice that comes after its voting power."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from formnlu_core.domain.forms import form_of
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.domain.rows import ColumnSpan
from formnlu_core.normalise.checks import check_signature
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.tables.contradictions import hold_contradicted
from formnlu_core.reading.tables.grid.collector import TableCollector
from formnlu_core.reading.tables.grid.landmarks import annexures_named
from formnlu_core.reading.tables.grid.lines import lay_out
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.interests import interest_in_notes, read_interests
from formnlu_core.reading.tables.parties import read_addresses, read_associates
from formnlu_core.reading.tables.references import entities_in, follow_holder, follow_voting
from formnlu_core.reading.tables.revising import reconcile
from formnlu_core.reading.tables.spelling import Speller
from formnlu_core.reading.tables.strays import hold_strays
from formnlu_core.reading.tables.text.cells import points_elsewhere, read_text, says_nil
from formnlu_core.reading.tables.text.date_order import proven_order
from formnlu_core.reading.tables.text.labels import Role
from formnlu_core.reading.tables.total_votes import TotalVotes
from formnlu_core.reading.tables.transactions import read_transactions

_Pointers = Callable[[str], list[str]]  # of the section that gives a table

_FIELDS: dict[str, dict[Role, list[str]]] = {
    "transactions": {
        Role.DATE: ["date", "date_from", "date_to"],
        Role.PERSON: ["person"],
        Role.NATURE: ["nature", "kind"],
        Role.CLASS: ["security_class"],
        Role.VOTES: ["votes_affected"],
        Role.CONSIDERATION: ["consideration", "amount", "total"],
        Role.PRICE: ["price"],
        **{role: ["quantity", "sign"] for role in (Role.QUANTITY, Role.BOUGHT, Role.SOLD)},
    },
    "interests": {
        Role.PERSON: ["holder"],
        Role.REGISTERED: ["registered_holder"],
        Role.ENTITLED: ["person_entitled"],
        Role.NATURE: ["nature", "kind"],
        Role.CLASS: ["security_class"],
        Role.QUANTITY: ["number"],
        Role.VOTES: ["votes"],
    },
    "associates": {Role.PERSON: ["name"], Role.ID: ["id"], Role.ASSOCIATION: ["nature"]},
    "addresses": {Role.PERSON: ["name"], Role.ADDRESS: ["address"]},
}


def read_rows(notice: Notice, pages: Iterable[Page]) -> None:
    """Fill in the notice's row tables and its signatory from its pages, which are each seen once and let go."""
    form = form_of(notice)
    found, speller, total_votes = TableCollector(form), Speller(), TotalVotes()
    for sheet in lay_out(pages):
        found.add(sheet)
        total_votes.note(sheet)
        speller.note(sheet.page)
    found.finish()
    for table in found.tables:
        if table.name in _FIELDS and not table.in_agreement and table.scanned:
            speller.correct_table(table)
    month_first = _is_month_first(notice, found)

    follow_holder(notice, found, speller)
    if notice.regime in (Regime.ORIGINAL, Regime.TRANSITIONAL):
        follow_voting(notice, found)
    notice.total_votes = notice.total_votes or total_votes.of(notice)
    pointers = cache(partial(_pointers, found))
    tables = [table for table in found.tables if table.name == "transactions"]
    annexed = read_transactions(notice, tables, bool(pointers("transactions")), month_first)
    _add_parties(notice, found, pointers, speller)
    _add_signature(notice, found, month_first, speller)
    notice.columns = [span for table in found.tables for span in _spans(table)]
    notice.unread_sections += [name for name in form.row_tables if _is_unread(name, notice, found, pointers, annexed)]
    reconcile(notice)
    hold_contradicted(notice)
    hold_strays(notice, found, bool(pointers("transactions")))
    check_signature(notice)
    speller.hold_unsure(notice)


def _is_month_first(notice: Notice, found: TableCollector) -> bool:
    """Whether some of the document's dates prove it month first, and none day first."""
    texts = {field.text for field in notice.fields if field.text and field.field.endswith("_date")}
    for table in found.tables:
        if table.name == "transactions" and (column := table.column(Role.DATE)) is not None:
            texts.update(row.cells[column] for row in table.rows)
    return proven_order([*texts, found.signature.date or ""]) is True


def _add_parties(notice: Notice, found: TableCollector, pointers: _Pointers, speller: Speller) -> None:
    tables = [table for table in found.tables if not table.in_agreement]
    if "interests" in form_of(notice).row_tables:
        read_interests(notice, [table for table in tables if _lists_interests(table, pointers)])
        if not notice.interests and pointers("interests"):
            notice.interests = interest_in_notes(
                notice, [note for own in found.annexure_notes.values() for note in own]
            )
    for table in tables:
        if Role.ASSOCIATION in table.roles:
            notice.associates += read_associates(table)
        if Role.ADDRESS in table.roles:
            notice.addresses += read_addresses(table)
    if not notice.associates and (labels := annexures_named(" ".join(pointers("associates")))):
        notice.associates = entities_in(found, labels, speller)


def _lists_interests(table: Table, pointers: _Pointers) -> bool:
    """Any table of names and numbers looks like one, so outside its section it must be asked for or say so."""
    if table.name != "interests" or len(table.columns_of(Role.POWER)) > 1 or Role.PRICE in table.roles:
        return False
    if (table.section and table.section.table == "interests") or {Role.REGISTERED, Role.PERSON} <= table.roles.keys():
        return True
    labels = annexures_named(" ".join(pointers("interests")))
    if table.annexure is None or not pointers("interests"):
        return Role.NATURE in table.roles and table.section is None
    return not labels or table.annexure in labels or not table.annexure


def _add_signature(notice: Notice, found: TableCollector, month_first: bool, speller: Speller) -> None:
    signature = found.signature
    notice.signatory_name = signature.name and speller.correct(signature.name, signature.inks)
    notice.signatory_capacity = signature.capacity and speller.correct(signature.capacity, signature.inks)
    if notice.signature_date:
        return
    event, days = notice.event_date, signature.days(month_first)
    # A notice is due within two business days, so a signature far from that may be the other way about.
    timely = [day for day in days if event and 0 <= (day - event).days <= 7]
    notice.signature_date = next(iter(timely + days), None)
    if signature.scanned and days and not timely:
        hold(notice, notice, "signature_date", "OCR read a day that is not within a week of the event", days[1:4])


def _spans(table: Table) -> list[ColumnSpan]:
    named = [
        (column, names) for role, names in _FIELDS.get(table.name, {}).items() for column in table.columns_of(role)
    ]
    return [
        ColumnSpan(table=table.name, page=page, top=top, names=names, left=own[column].left, right=own[column].right)
        for page, top, own in table.layouts
        for column, names in named
    ]


def _own_tables(name: str, found: TableCollector) -> list[Table]:
    return [table for table in found.tables if table.name == name and table.annexure is None]


def _pointers(found: TableCollector, name: str) -> list[str]:
    """What a section says to send the reader elsewhere. In a table that stands first or last."""
    texts = [note.line.text for note in found.section_notes.get(name, [])]
    rows = [row for table in _own_tables(name, found) for row in table.rows]
    for row in rows[:10] + rows[10:][-10:]:
        texts += [*row.cells, " ".join(filter(None, row.cells))]
    has_rows = any(row.anchored and sum(map(bool, row.cells)) > 2 for row in rows)
    return [text for text in dict.fromkeys(texts) if points_elsewhere(text) or (not has_rows and annexures_named(text))]


def _is_unread(name: str, notice: Notice, found: TableCollector, pointers: _Pointers, annexed: bool) -> bool:
    """An empty table is believed only if the section was found, and is blank or says that it has nothing."""
    if getattr(notice, name):
        summed_up = not annexed and any(check.check == "period_assumed" for check in notice.checks)
        return name == "transactions" and bool(pointers(name)) and (bool(found.unseen_pages) or summed_up)
    if pointers(name):
        return True
    tables = _own_tables(name, found)
    if not tables:
        optional = notice.regime is Regime.NEW_NOTICE and name == "interests" and name not in found.section_notes
        return not optional and not any(says_nil(note.line.text) for note in found.section_notes.get(name, []))
    said = [" ".join(filter(read_text, row.cells)) for table in tables for row in table.rows]
    said += [table.remark for table in tables]
    return any(text and not says_nil(text) for text in said)
