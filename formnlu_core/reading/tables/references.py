"""Follows "See Annexure A" for a holder's name, a list of associates and the voting table."""

from formnlu_core.domain.forms import FIGURE_KEYS
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import Holding, Notice, Position, ReviewItem
from formnlu_core.domain.rows import Associate
from formnlu_core.normalise.classes import is_total, parse_class
from formnlu_core.normalise.ids import acn_of
from formnlu_core.normalise.numbers import parse_percentage, parse_votes
from formnlu_core.normalise.overall import Votes, find_overall
from formnlu_core.reading.names import first_named, id_in_name
from formnlu_core.reading.tables.anchors import ENTITY_ENDING
from formnlu_core.reading.tables.banding import TableRow
from formnlu_core.reading.tables.cells import points_elsewhere
from formnlu_core.reading.tables.labels import PARTIES, Role
from formnlu_core.reading.tables.landmarks import annexures_named
from formnlu_core.reading.tables.parties import name_associate
from formnlu_core.reading.tables.scanning import Table, TableCollector
from formnlu_core.reading.tables.trades import SURE, UNSURE

_LONGEST_NAME = 14  # words


def entities_in(scan: TableCollector, labels: set[str]) -> list[Associate]:
    """The entities that these annexures list, in a table or one to a line. With no labels, those of any annexure."""
    entities = []
    for table in scan.tables:
        column = table.column(*PARTIES)
        if column is not None and table.name != "transactions" and _within(table.annexure, labels):
            id_column = table.column(Role.ID)
            for row in table.rows:
                if row.cells[column]:
                    listed = "" if id_column is None else row.cells[id_column]
                    entities.append(name_associate(row.cells[column], listed))
                    entities[-1].page, entities[-1].box = row.page, row.box
    for label, notes in scan.annexure_notes.items():
        for note in notes if _within(label, labels) else []:
            line, text = note.line, note.line.text.lstrip("•·*-0123456789.) ")
            if text[:1].isupper() and text.count(" ") < _LONGEST_NAME and ENTITY_ENDING.search(text):
                entities.append(name_associate(text))
                entities[-1].page, entities[-1].box = note.page, Box(line.left, line.top, line.right, line.bottom)
    return sorted(entities, key=lambda entity: (entity.page, entity.box and entity.box.top))


def follow_holder(notice: Notice, scan: TableCollector) -> None:
    if notice.holder_name or not notice.holder_text or not points_elsewhere(notice.holder_text):
        return
    company = (notice.company_name or "\0").casefold()
    for entity in entities_in(scan, annexures_named(notice.holder_text)):
        name = first_named(entity.name or "")
        if name and company not in name.casefold():  # a title may name the company first
            notice.holder_name = name
            notice.holder_id = notice.holder_id or entity.id or id_in_name(entity.name or "")
            notice.holder_acn = acn_of(notice.holder_id) if notice.holder_id else None
            notice.review = [item for item in notice.review if item.field != "holder_name"]
            return


def _has_figures(notice: Notice) -> bool:
    return any(getattr(holding, name) is not None for holding in notice.holdings for name in FIGURE_KEYS)


def follow_voting(notice: Notice, scan: TableCollector) -> None:
    if notice.form == "605" or any(field.field.endswith("_votes") for field in notice.fields) or _has_figures(notice):
        return
    tables = [table for table in scan.tables if table.name == "holdings" and table.annexure is not None]
    found = [
        (holding, row)
        for number, table in enumerate(tables, 1)
        for row in table.rows
        if (holding := _holding(table, row, number, notice.form))
    ]
    if not found:
        return
    notice.review = [item for item in notice.review if item.field not in FIGURE_KEYS and "holdings" not in item.field]
    notice.fields = [field for field in notice.fields if "holdings" not in field.field]
    overall = find_overall(
        [Votes(one.security_class, one.previous_votes, one.present_votes, is_total(row.cells[0])) for one, row in found]
    )
    holding, row = found[overall.place]
    for name in FIGURE_KEYS:
        setattr(notice, name, getattr(holding, name))
    _hold(notice, notice, "", overall.doubt or _doubt(row))
    classes = [entry for place, entry in enumerate(found) if place not in overall.totals] or [found[overall.place]]
    notice.holdings = [holding for holding, _ in classes]
    for place, (holding, row) in enumerate(classes):
        _hold(notice, holding, f"holdings.{place}.", _doubt(row))


def _doubt(row: TableRow) -> str | None:
    return UNSURE if row.confidences and min(row.confidences) < SURE else None


def _hold(notice: Notice, figures: Position, prefix: str, doubt: str | None) -> None:
    for name in FIGURE_KEYS:
        if doubt and (value := getattr(figures, name)) is not None:
            notice.review.append(ReviewItem(field=prefix + name, guess=value, reason=doubt))
            setattr(figures, name, None)


def _within(annexure: str | None, labels: set[str]) -> bool:
    return annexure is not None and (not labels or annexure in labels)


def _holding(table: Table, row: TableRow, number: int, form: str) -> Holding | None:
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
