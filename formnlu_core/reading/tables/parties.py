"""Rows of text to interests, associates and addresses."""

import re

from formnlu_core.domain.rows import Address, Associate, Interest
from formnlu_core.normalise.ids import is_valid, parse_id
from formnlu_core.reading.names import first_named, id_in_name
from formnlu_core.reading.tables.banding import TableRow
from formnlu_core.reading.tables.cells import points_elsewhere, read_class, read_count, read_text, read_votes
from formnlu_core.reading.tables.labels import PARTIES, Role
from formnlu_core.reading.tables.scanning import Table
from formnlu_core.reading.tables.sums import Sums, is_summary

NOTHING = re.compile(
    r"\W*(?:nil|none|n\W?a|not applicable|unchanged|there (?:is|are|has|have) (?:been )?no"
    r"|no (?:changes?|transactions|trades|dealings|acquisitions))\b",
    re.I | re.S,
)
_DITTO = re.compile(r"""["']+|ditto|(?:same )?as above|same""", re.I)


def read_interests(table: Table, form: str) -> list[tuple[Interest, TableRow]]:
    registers = Role.REGISTERED in table.roles or Role.ENTITLED in table.roles
    section = 3 if form == "603" and not registers else 4
    interests: list[tuple[Interest, TableRow]] = []
    sums = Sums()
    for row in _whole_rows(table):
        counted = _cell(table, row, Role.QUANTITY)
        number, votes = read_count(counted), read_votes(_cell(table, row, Role.VOTES))
        holder, registered, entitled, nature = (read_text(_cell(table, row, role)) for role in (*PARTIES, Role.NATURE))
        named = any(text and not _says_nothing(text) for text in (holder, registered, nature))
        count = number if number is not None else votes
        if is_summary(row.cells) or (count is None and not (named and holder and (registered or nature))):
            continue
        if not named and (not interests or sums.is_total(count or 0) or not row.cells[-1]):
            continue
        if count is None and any(map(points_elsewhere, row.cells)):
            continue
        sums.add(count or 0)
        interest = Interest(
            page=row.page,
            box=row.box,
            section=section,
            holder=holder or (interests[-1][0].holder if interests else None),
            registered_holder=registered,
            person_entitled=entitled,
            nature=nature,
            security_class=read_class(_cell(table, row, Role.CLASS) or counted) or table.headed_class(),
            number=number,
            votes=votes,
        )
        interests.append((interest, row))
    return interests


def read_associates(table: Table) -> list[Associate]:
    associates: dict[tuple[str, str | None], Associate] = {}  # a table of interests names each many times
    for row in _whole_rows(table):
        text, nature = _cell(table, row, *PARTIES), read_text(_cell(table, row, Role.ASSOCIATION))
        if not _says_nothing(text) and not is_summary(row.cells):
            associate = name_associate(text, _cell(table, row, Role.ID))
            associate.page, associate.box, associate.nature = row.page, row.box, nature
            associates.setdefault((text, nature), associate)
    return list(associates.values())


def name_associate(text: str, id_cell: str = "") -> Associate:
    """The name less its ID. A cell that names no one entity, such as "each of its subsidiaries", stays whole."""
    own_id, listed_id = id_in_name(text), parse_id(id_cell)
    if listed_id and not is_valid(listed_id) and any(map(str.isalpha, id_cell)):  # another country's number
        listed_id = None
    return Associate(name=(first_named(text) if own_id else None) or read_text(text), id=own_id or listed_id)


def read_addresses(table: Table) -> list[Address]:
    addresses: dict[tuple[str, str], Address] = {}  # a table of interests names each many times
    for row in _whole_rows(table):
        name, address = _cell(table, row, *PARTIES), read_text(_cell(table, row, Role.ADDRESS))
        if address and not _says_nothing(name or address):
            entry = Address(page=row.page, box=row.box, name=read_text(name), address=address)
            addresses.setdefault((name, address), entry)
    return list(addresses.values())


def _cell(table: Table, row: TableRow, *roles: Role) -> str:
    column = table.column(*roles)
    return "" if column is None else row.cells[column]


def _says_nothing(text: str) -> bool:
    return not read_text(text) or points_elsewhere(text) or bool(NOTHING.match(text) and len(text) < 40)


def _whole_rows(table: Table) -> list[TableRow]:
    """With ditto marks filled in, and text that spilled into the next ruled row or page put back."""
    rows: list[TableRow] = []
    for source in table.rows:
        row = TableRow(source.cells.copy(), source.page, source.box, source.anchored, source.confidences)
        last = rows[-1] if rows else None
        if last:
            row.cells = [
                above if _DITTO.fullmatch(cell) else cell for above, cell in zip(last.cells, row.cells, strict=True)
            ]
        if last and _spills(table, last, row):
            last.absorb(row)
        else:
            rows.append(row)
    return rows


def _spills(table: Table, last: TableRow, row: TableRow) -> bool:
    if is_summary(row.cells) or row.anchored == last.anchored:
        return False
    if row.anchored:  # only the number, below its row
        return table.name == "interests" and not _cell(table, row, *PARTIES)
    if row.page == last.page and (not table.gridded or row.box.top - last.box.bottom > 2 * last.box.height):
        return False
    filled = sum(map(bool, row.cells))
    return table.name != "interests" or row.page > last.page or filled < sum(map(bool, last.cells)) - 1
