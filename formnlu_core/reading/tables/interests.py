"""Fills in a notice's relevant interests."""

from itertools import accumulate, chain, takewhile

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import Interest, InterestKind
from formnlu_core.domain.wording import squash
from formnlu_core.reading.tables.entries import Entry
from formnlu_core.reading.tables.grid.table import Note, Table, TableRow
from formnlu_core.reading.tables.parties import says_nothing
from formnlu_core.reading.tables.proofreading import proofread_counts
from formnlu_core.reading.tables.row_kinds import Sums, is_total, whole_rows
from formnlu_core.reading.tables.text.cells import (
    ends_entity,
    points_elsewhere,
    read_class,
    read_count,
    read_text,
    read_votes,
)
from formnlu_core.reading.tables.text.labels import COUNTS, PARTIES, Role
from formnlu_core.reading.tables.text.natures import read_interest_kind
from formnlu_core.reading.tables.text.readings import CERTAIN, SURE, UNSURE, read_again
from formnlu_core.reading.tables.text.totals import is_summary


def read_interests(notice: Notice, tables: list[Table]) -> None:
    for table in tables:
        _count_by_arithmetic(table, notice.present_votes)
        entries = _entries(table)
        if table.scanned:
            _proofread(table, entries, notice)
        section, above = _section(table, notice), None
        for entry in entries:
            above = _interest(table, entry, section, above)
            if entry.count is None and entry.column is not None and not entry.choices:
                name = "votes" if entry.column == table.column(Role.VOTES) else "number"
                reason = f"no number can be read in {' '.join(entry.cells[entry.column].split())!r}"
                hold(notice, above, f"interests.{len(notice.interests)}.{name}", reason)
            for name, choice in entry.choices.items():
                is_count = name == ("votes" if entry.column == table.column(Role.VOTES) else "number")
                if choice.probability < SURE and (is_count or getattr(above, name) is not None):
                    path = f"interests.{len(notice.interests)}.{name}"
                    hold(notice, above, path, UNSURE, map(abs, choice.alternatives))
            notice.interests.append(above)


def _count_by_arithmetic(table: Table, present: int | None) -> None:
    """Of several columns of figures in a filer's own table, the count is the one that adds up to the notice's votes."""

    def adds_up(column: int) -> bool:
        counts = [read_count(row.cells[column]) or 0 for row in table.rows if not is_summary(row.cells)]
        return sum(counts) == present

    chosen = table.column(Role.VOTES, Role.QUANTITY)
    if table.expected or not present or (chosen is not None and adds_up(chosen)):
        return
    fitting = [column for column in chain(*table.roles.values()) if adds_up(column)]
    if fitting:
        others = {role: own for role, own in table.roles.items() if role not in COUNTS}
        votes = [column for column in fitting if column in table.columns_of(Role.VOTES)]
        table.roles = others | {Role.QUANTITY: fitting[:1]} | ({Role.VOTES: votes} if votes else {})


def votes_in_interests(notice: Notice) -> int:
    return round(sum(interest.votes or interest.number or 0 for interest in notice.interests))


def interest_in_notes(notice: Notice, notes: list[Note]) -> list[Interest]:
    """An annexure may give the whole holding on a line of its own, which the notice's votes then bear out."""
    for note in notes if notice.present_votes else ():
        line = note.line
        if line.phrases == 2 and read_count(line.text.rpartition(" ")[2]) == notice.present_votes:
            box = Box(line.left, line.top, line.right, line.bottom)
            return [Interest(page=note.page, box=box, holder=notice.holder_name, number=notice.present_votes)]
    return []


def _section(table: Table, notice: Notice) -> int:
    if table.section and table.section.table == "interests" and table.section.item:
        return table.section.item
    registers = Role.REGISTERED in table.roles or Role.ENTITLED in table.roles
    return 3 if notice.form == "603" and not registers else 4


def _entries(table: Table) -> list[Entry]:
    entries: list[Entry] = []
    sums, number, votes = Sums(), table.column(Role.QUANTITY), table.column(Role.VOTES)
    naming = [column for role in (*PARTIES, Role.NATURE) if (column := table.column(role)) is not None]
    fewest = len(naming)  # of those cells that an entry fills
    for row in whole_rows(table):
        column = number if read_count(row.cell(number)) is not None or _is_spoilt(row, number) else votes
        count = read_count(row.cell(column)) if column == number else read_votes(row.cell(column))
        if count and len(row.cell(number) + row.cell(votes)) == 1 and row.inks_of(column):
            continue  # one doubtful digit, with nothing to bear it out, is a speck
        described, labelled = sum(not says_nothing(row.cells[index]) for index in naming), is_summary(row.cells)
        if count is None and not _is_spoilt(row, column):
            if described > 1 and row.cells[naming[0]] and not labelled and not any(map(points_elsewhere, row.cells)):
                entries.append(Entry(row, row.cells, None, None))
            continue
        adds_up = sums.rows_in(count or 0)
        # A parcel's own line may have nothing but its number, under a name that was written once.
        lacking = not entries or (bool(adds_up) and not row.stacked)
        # A lone label that is no company's name, where the rows above each say far more, describes nothing.
        if described == 1 and adds_up > 1 and fewest > 1 and not any(map(ends_entity, row.cells)):
            described = 0
        weight = 1 if row.stacked else 2
        if is_total(labelled=labelled, adds_up=adds_up, described=weight * described, lacking=lacking):
            for entry in entries[-adds_up:] if adds_up else ():
                entry.in_total = True
            sums.restart()
        else:
            sums.add(abs(count or 0))
            fewest = min(fewest, described)
            entries.append(Entry(row, row.cells, column, count))
    return _without_headings(entries, naming)


def _without_headings(entries: list[Entry], naming: list[int]) -> list[Entry]:
    """A total may head its parcels: it has only a name, which they take, and they each say more."""
    kept = []
    for place, entry in enumerate(entries):
        if len(naming) > 1 and entry.count and not any(entry.cells[column] for column in naming[1:]):
            below = (entries[later] for later in range(place + 1, len(entries)))
            parcels = list(takewhile(lambda one: any(one.cells[column] for column in naming[1:]), below))
            if entry.count in list(accumulate(one.count or 0 for one in parcels))[1:]:
                if not parcels[0].cells[naming[0]]:
                    parcels[0].row.take(naming[0], [entry.row])
                continue
        kept.append(entry)
    return kept


def _is_spoilt(row: TableRow, column: int | None) -> bool:
    """Of a cell that gave no number: whether it is mostly digits."""
    text = row.cell(column).split("\n")[0]
    return "%" not in text and sum(map(str.isdigit, text)) > max(3, len(text) / 2)


def _proofread(table: Table, entries: list[Entry], notice: Notice) -> None:
    """By each row's votes, and by the notice's, which the rows should add up to."""
    scanned = [entry for entry in entries if entry.row.inks is not None and entry.column is not None]
    votes = table.column(Role.VOTES)
    for enough in (CERTAIN, None):
        for _ in range(2):  # the second time, the other rows are as the evidence would have them
            total = sum(abs(entry.count or 0) for entry in entries)
            for entry in scanned:
                gap = (notice.present_votes or 0) - total + abs(entry.count or 0)
                stated = {notice.present_votes, gap, abs(entry.count or 0) if entry.in_total else None}
                entry.cells, entry.choices = entry.row.cells.copy(), {}
                names = ("votes" if entry.column == votes else "number", "votes")
                proofread_counts(entry, votes, names, stated)
        weak = [one for entry in scanned for one in entry.choices.values() if enough and one.probability < enough]
        if not weak:
            return
        read_again(ink for choice in weak for ink in choice.inks)


def _interest(table: Table, entry: Entry, section: int, above: Interest | None) -> Interest:
    def cell(role: Role) -> str:
        column = table.column(role)
        return "" if column is None else entry.cells[column]

    holder, registered, entitled, nature = (read_text(cell(role)) for role in (*PARTIES, Role.NATURE))
    number = read_count(cell(Role.QUANTITY))
    votes = read_votes(cell(Role.VOTES), number)
    if above and not holder:  # a cell that is merged with the one above, or left blank for it
        holder, nature = above.holder, nature or above.nature
    kind = read_interest_kind(nature) if nature else None
    if not kind and holder and registered and squash(holder) == squash(registered):
        kind = InterestKind.OWN
    return Interest(
        page=entry.row.page,
        box=entry.row.box,
        section=section,
        holder=holder,
        registered_holder=registered,
        person_entitled=entitled,
        nature=nature,
        kind=kind,
        security_class=read_class(cell(Role.CLASS) or cell(Role.QUANTITY)) or table.headed_class(),
        number=number and abs(number),  # brackets round a holding are no minus
        votes=votes and abs(votes),
    )
