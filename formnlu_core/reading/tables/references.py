"""Follows "See Annexure A" for a holder's name, a list of associates and the voting table."""

from formnlu_core.domain.forms import FIGURE_KEYS
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Holding, Notice, Position
from formnlu_core.domain.rows import Associate
from formnlu_core.normalise.classes import is_total, parse_class
from formnlu_core.normalise.ids import acn_of
from formnlu_core.normalise.numbers import parse_percentage, parse_votes
from formnlu_core.normalise.overall import Votes, find_overall
from formnlu_core.reading.names import first_named, id_in_name
from formnlu_core.reading.tables.grid.collector import TableCollector
from formnlu_core.reading.tables.grid.landmarks import annexures_named
from formnlu_core.reading.tables.grid.table import Table, TableRow
from formnlu_core.reading.tables.parties import name_associate
from formnlu_core.reading.tables.spelling import Speller
from formnlu_core.reading.tables.text.cells import ends_entity, points_elsewhere
from formnlu_core.reading.tables.text.labels import PARTIES, Role
from formnlu_core.reading.tables.text.readings import SURE, UNSURE, read_again

_LONGEST_NAME = 14  # words


def entities_in(found: TableCollector, labels: set[str], speller: Speller) -> list[Associate]:
    """The entities that these annexures list, in a table or one to a line. With no labels, those of any annexure."""
    entities = []
    for table in found.tables:
        column = table.column(*PARTIES)
        if column is not None and table.name != "transactions" and _within(table.annexure, labels):
            id_column = table.column(Role.ID)
            for row in table.rows:
                if row.cells[column]:
                    listed = "" if id_column is None else row.cells[id_column]
                    entities.append(name_associate(speller.correct(row.cells[column], row.inks_of(column)), listed))
                    entities[-1].page, entities[-1].box = row.page, row.box
    for label, notes in found.annexure_notes.items():
        for note in notes if _within(label, labels) else []:
            line, text = note.line, note.line.text.lstrip("•·*-0123456789.) ")
            if text[:1].isupper() and text.count(" ") < _LONGEST_NAME and ends_entity(text):
                entities.append(name_associate(speller.correct(text, note.inks)))
                entities[-1].page, entities[-1].box = note.page, Box(line.left, line.top, line.right, line.bottom)
    return sorted(entities, key=lambda entity: (entity.page, entity.box and entity.box.top))


def follow_holder(notice: Notice, found: TableCollector, speller: Speller) -> None:
    if notice.holder_name or not notice.holder_text or not points_elsewhere(notice.holder_text):
        return
    company = (notice.company_name or "\0").casefold()
    for entity in entities_in(found, annexures_named(notice.holder_text), speller):
        name = first_named(entity.name or "")
        if name and company not in name.casefold():  # a title may name the company first
            notice.holder_name = name
            notice.holder_id = notice.holder_id or entity.id or id_in_name(entity.name or "")
            notice.holder_acn = acn_of(notice.holder_id) if notice.holder_id else None
            filled = ("holder_name", "holder_id") if notice.holder_id else ("holder_name",)
            notice.review = [item for item in notice.review if item.field not in filled]
            notice.checks = [
                check for check in notice.checks if (check.check, check.field in filled) != ("given_elsewhere", True)
            ]
            return


def _has_figures(notice: Notice) -> bool:
    return any(getattr(holding, name) is not None for holding in notice.holdings for name in FIGURE_KEYS)


def follow_voting(notice: Notice, found: TableCollector) -> None:
    if notice.form == "605" or any(field.field.endswith("_votes") for field in notice.fields) or _has_figures(notice):
        return
    tables = [table for table in found.tables if table.name == "holdings" and table.annexure is not None]
    read = [
        (holding, row)
        for number, table in enumerate(tables, 1)
        for row in table.rows
        if (holding := _holding(table, row, number, notice.form))
    ]
    if not read:
        return
    notice.review = [item for item in notice.review if item.field not in FIGURE_KEYS and "holdings" not in item.field]
    notice.fields = [field for field in notice.fields if "holdings" not in field.field]
    overall = find_overall(
        [
            Votes(one.security_class, one.previous_votes, one.present_votes, is_total(row.cells[0]), one.table)
            for one, row in read
        ]
    )
    holding, row = read[overall.place]
    for name in FIGURE_KEYS:
        setattr(notice, name, getattr(holding, name))
    _hold(notice, notice, "", overall.doubt or _doubt(row))
    classes = [read[place] for place in overall.holdings]
    notice.holdings = [holding for holding, _ in classes]
    for place, (holding, row) in enumerate(classes):
        _hold(notice, holding, f"holdings.{place}.", _doubt(row))


def _doubt(row: TableRow) -> str | None:
    figures = [ink for ink in row.inks_of(*range(len(row.cells))) if any(map(str.isdigit, ink.text))]
    read_again(figures)
    return UNSURE if any(dict(ink.spellings()).get(ink.text, 0) < SURE for ink in figures) else None


def _hold(notice: Notice, figures: Position, prefix: str, doubt: str | None) -> None:
    for name in FIGURE_KEYS:
        if doubt and getattr(figures, name) is not None:
            hold(notice, figures, prefix + name, doubt)


def _within(annexure: str | None, labels: set[str]) -> bool:
    return annexure is not None and (not labels or annexure in labels)


def _holding(table: Table, row: TableRow, number: int, form: str | None) -> Holding | None:
    counts = [parse_votes(row.cells[index]) for index in sorted(table.roles.get(Role.VOTES, []))]
    counts = counts or [parse_votes(row.cells[index]) for index in sorted(table.roles.get(Role.QUANTITY, []))]
    votes = [None if count is None else round(count) for count in counts]
    powers = [parse_percentage(row.cells[index]) for index in sorted(table.roles.get(Role.POWER, []))]
    if all(value is None for value in (*votes, *powers)):
        return None
    named = table.column(Role.CLASS)
    holding = Holding(table=number, security_class=None if named is None else parse_class(row.cells[named]))
    holding.present_votes, holding.present_pct = votes[-1] if votes else None, powers[-1] if powers else None
    if form == "604":
        holding.previous_votes = votes[0] if len(votes) > 1 else None
        holding.previous_pct = powers[0] if len(powers) > 1 else None
    return holding
