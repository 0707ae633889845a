"""Rows of text to associates and addresses."""

from formnlu_core.domain.rows import Address, Associate
from formnlu_core.normalise.ids import is_valid, listed_ids, parse_id
from formnlu_core.reading.names import first_named, id_in_name
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.row_kinds import whole_rows
from formnlu_core.reading.tables.text.cells import points_elsewhere, read_text, says_nil
from formnlu_core.reading.tables.text.labels import PARTIES, Role
from formnlu_core.reading.tables.text.totals import is_summary


def read_associates(table: Table) -> list[Associate]:
    associates: dict[tuple[str, str | None], Associate] = {}  # a table of interests names each many times
    name, association, listed = table.column(*PARTIES), table.column(Role.ASSOCIATION), table.column(Role.ID)
    for row in whole_rows(table):
        text, nature = row.cell(name), read_text(row.cell(association))
        if (text, nature) not in associates and not says_nothing(text) and not is_summary(row.cells):
            associate = associates[text, nature] = name_associate(text, row.cell(listed))
            associate.page, associate.box, associate.nature = row.page, row.box, nature
    return list(associates.values())


def name_associate(text: str, id_cell: str = "") -> Associate:
    """The name less its ID. A cell that names no one entity, such as "each of its subsidiaries", stays whole."""
    has_id = sum(map(str.isdigit, text)) > 7  # which spares most names the tagger
    own_id, listed_id = id_in_name(text) if has_id else None, parse_id(id_cell) if id_cell else None
    if listed_id and not is_valid(listed_id) and any(map(str.isalpha, id_cell)):  # another country's number
        listed_id = None
    if has_id and not own_id and not listed_id and len(within := listed_ids(text)) == 1 and is_valid(within[0] or ""):
        listed_id = within[0]  # a cell can wrap it into the middle of the name
    return Associate(name=(first_named(text) if own_id else None) or read_text(text), id=own_id or listed_id)


def read_addresses(table: Table) -> list[Address]:
    addresses: dict[tuple[str, str], Address] = {}  # a table of interests names each many times
    party, place = table.column(*PARTIES), table.column(Role.ADDRESS)
    for row in whole_rows(table):
        name, address = row.cell(party), read_text(row.cell(place))
        if address and not says_nothing(name or address):
            entry = Address(page=row.page, box=row.box, name=read_text(name), address=address)
            addresses.setdefault((name, address), entry)
    return list(addresses.values())


def says_nothing(text: str) -> bool:
    return not read_text(text) or points_elsewhere(text) or (says_nil(text) and len(text) < 40)
