"""Walks a notice's pages once, and collects its tables as rows of text."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.tables.anchors import gather_rows
from formnlu_core.reading.tables.banding import TableRow
from formnlu_core.reading.tables.bodies import body_lines, is_data, label_columns, side_by_side
from formnlu_core.reading.tables.cells import has_date, read_count
from formnlu_core.reading.tables.columns import Cut, cut_lines, plain_columns
from formnlu_core.reading.tables.headers import Header, TableColumn, header_at
from formnlu_core.reading.tables.labels import COUNTS, Role
from formnlu_core.reading.tables.landmarks import Landmark, Mark, is_furniture, landmark_of
from formnlu_core.reading.tables.lines import Line, PageLines
from formnlu_core.reading.tables.roles import Roles, settle_roles
from formnlu_core.reading.tables.signature import Signature, read_signature

_MOST_NOTES = 600  # lines kept of a section or an annexure: enough for a group's list of entities
_CLASS_IN_LABEL = re.compile(r"\b(?:fully paid )?ord(?:inary)?\b(?: shares)?|\bstapled securities", re.I)
_SETTLED = 20  # lines after which a table's roles stand


@dataclass(frozen=True, slots=True)
class Note:
    """A line outside any table."""

    page: int
    line: Line


@dataclass(slots=True)
class Table:
    name: str  # the notice's list that its rows join
    columns: list[TableColumn]
    section: str | None  # the table that the heading above it promises
    annexure: str | None  # its label, or "" if it has none; None on the form itself
    in_agreement: bool
    headed: bool = True
    gridded: bool = False
    last_page: int = 0
    lines: int = 0
    roles: Roles = field(default_factory=dict)
    rows: list[TableRow] = field(default_factory=list)
    remark: str = ""  # a sentence across it, in place of rows
    captions: list[Note] = field(default_factory=list)  # lines among its rows that are no part of them

    def columns_of(self, *roles: Role) -> list[int]:
        return [column for role in roles for column in self.roles.get(role, [])]

    def headed_class(self) -> str | None:
        """As in "Number of securities (Ordinary shares)"."""
        found = _CLASS_IN_LABEL.search(" ".join(self.columns[index].label for index in self.columns_of(Role.QUANTITY)))
        return found[0] if found else None

    def column(self, *roles: Role) -> int | None:
        return next((self.roles[role][0] for role in roles if role in self.roles), None)


class TableCollector:
    def __init__(self) -> None:
        self.tables: list[Table] = []
        self.section_notes: dict[str, list[Note]] = {}
        self.annexure_notes: dict[str, list[Note]] = defaultdict(list)
        self.signature = Signature()
        self.unseen_pages: list[int] = []  # those that needed OCR and did not get it
        self._section: str | None = None
        self._section_page = 0
        self._annexure: str | None = None
        self._in_agreement = False
        self._signed = False
        self._open: Table | None = None  # it may run on into what comes next
        self._trades: Table | None = None  # the last, which may resume after a running title

    def add(self, page: Page) -> None:
        if page.needs_ocr and page.confidences is None:
            self.unseen_pages.append(page.number)
        sheet = PageLines(page)
        lines = [line for line in sheet.lines if not is_furniture(sheet, line)]
        if not lines:
            return
        margin = min(line.left for line in lines)
        marks = [
            (index, mark)
            for index, line in enumerate(lines)
            if not is_data(line) and (mark := landmark_of(line, lines[index - 1] if index else None, margin))
        ]
        start = 0
        for end, mark in [*marks, (len(lines), None)]:
            self._read_stretch(sheet, lines, start, end)
            if mark:
                self._pass(mark, sheet, lines, end)
            start = end + 1

    def _pass(self, landmark: Landmark, sheet: PageLines, lines: list[Line], index: int) -> None:
        self._open = None
        if landmark.mark is Mark.SECTION:
            if landmark.name != self._section:  # and not its heading again, on the next page
                self._trades = None
            self._section, self._in_agreement = landmark.name, False
            self._section_page = sheet.number
            self.section_notes.setdefault(landmark.name, [])
            if lines[index].end - lines[index].start > 6:
                self._note(sheet, lines[index : index + 1])
        elif landmark.mark is Mark.DIRECTIONS:
            self._section, self._trades = None, None
        elif landmark.mark is Mark.AGREEMENT:
            self._in_agreement, self._trades = True, None
        elif landmark.mark is Mark.SIGNATURE:
            if not self._signed or not self.signature.name:
                self.signature = read_signature(sheet, lines, index, self.signature)
            self._section, self._signed, self._annexure = None, True, self._annexure or ""
        elif self._section and self._section_page == sheet.number and not self._signed:
            self._note(sheet, lines[index : index + 1])  # a section's whole answer: "Annexure A"
        elif landmark.name != self._annexure and (landmark.name or not self._annexure or index < 2):
            if self._annexure is None or (landmark.name and self._annexure):
                self._trades = None
            self._section, self._annexure, self._in_agreement = None, landmark.name, False

    def _read_stretch(self, sheet: PageLines, lines: list[Line], start: int, end: int) -> None:
        """Read the lines between two landmarks."""
        header: Header | None = None
        index = start
        while index < end:
            found = None if lines[index].dates else header_at(sheet, lines, index, start, end)
            if found:
                self._read_body(sheet, lines[start : found.start], header)
                header, start = found, found.end
            index = found.end if found else index + 1
        self._read_body(sheet, lines[start:end], header)

    def _read_body(self, sheet: PageLines, lines: list[Line], header: Header | None) -> None:
        if header:
            name = "transactions" if self._section != "interests" and _hides_trades(header, lines) else header.table
            table = self._table_for(name, header.columns, sheet.number)
            if header.title:
                table.captions.append(Note(sheet.number, header.title))
            rest = self._extend(table, sheet, lines, header.columns)
        elif not lines:
            return
        elif self._open and self._open.name != "transactions" and self._open.last_page == sheet.number - 1:
            rest = self._extend(self._open, sheet, lines, self._open.columns, continued=True)
        else:
            rest = self._read_unheaded_trades(sheet, lines)
        self._note(sheet, rest)

    def _table_for(self, name: str, columns: list[TableColumn], page: int) -> Table:
        """A header that is repeated on each page, or for each fund, heads one table."""
        last = self._trades if name == "transactions" else self._open
        roles = [column.role for column in columns]
        same = last and last.name == name != "holdings" and [column.role for column in last.columns] == roles
        if last and same and last.annexure == self._annexure and last.last_page >= page - 1:
            return last
        self.tables.append(Table(name, columns, self._section, self._annexure, self._in_agreement))
        return self.tables[-1]

    def _read_unheaded_trades(self, sheet: PageLines, lines: list[Line]) -> list[Line]:
        data = [line for line in lines if is_data(line)]
        table = self._trades
        if table and table.last_page >= sheet.number - 1 and (data or self._open is table):
            count = len(table.rows)
            rest = self._extend(table, sheet, lines, table.columns, continued=True)
            if len(table.rows) > count or not data:
                return rest
        if not data or self._in_agreement or (self._section != "transactions" and self._annexure is None):
            return lines
        first = lines.index(data[0])
        columns = label_columns(sheet, lines[:first], plain_columns(sheet, data))
        table = Table("transactions", columns, self._section, self._annexure, self._in_agreement, headed=False)
        rest = self._extend(table, sheet, lines[first:], columns, continued=True)
        if table.rows:
            self.tables.append(table)
        return lines[:first] + rest

    def _extend(
        self, table: Table, sheet: PageLines, lines: list[Line], guide: list[TableColumn], continued: bool = False
    ) -> list[Line]:
        """Add the rows in these lines to the table, and return the lines that are not part of it."""
        trades = table.name == "transactions"
        body, rest = body_lines(sheet, lines, guide, trades, table.gridded if continued and table.lines else None)
        if body:
            cut = cut_lines(sheet, body, guide, moved=continued)
            parts = _blocks(cut, len(side_by_side(guide)))
            roles = table.roles
            if table.lines < _SETTLED:
                roles = settle_roles(table.name, parts[0].columns, [row.cells for row in table.rows] + parts[0].texts)
            rows = [row for part in parts for row in gather_rows(sheet, body, part, roles) if any(row.cells)]
            if continued and trades and not _are_trades(rows, roles, bool(table.rows) and self._open is table):
                return lines
            table.columns, table.roles, table.gridded = cut.columns, roles, body[0].gridded
            table.lines += len(body)
            table.rows += rows
            if trades:
                table.captions += [Note(sheet.number, line) for line in rest if line.top < body[-1].top]
        elif continued:
            self._open = None
            return lines
        elif lines:
            table.remark = lines[0].text
        table.last_page = sheet.number
        self._open = table if trades or len(rest) < 3 else None
        self._trades = table if trades else None
        return rest

    def _note(self, sheet: PageLines, lines: list[Line]) -> None:
        lists = [self.section_notes[self._section]] if self._section else []
        if self._annexure is not None and not self._in_agreement:
            lists.append(self.annexure_notes[self._annexure])
        for notes in lists:
            notes += [Note(sheet.number, line) for line in lines[: _MOST_NOTES - len(notes)]]


def _hides_trades(header: Header, lines: list[Line]) -> bool:
    """Whether seeming interests are dated, under a header that was misread or is in the filer's own words."""
    if header.table != "interests" or all(column.role is not Role.UNKNOWN for column in header.columns):
        return False
    return 2 * sum(map(is_data, lines)) > sum(line.numbers > 0 and line.phrases > 2 for line in lines) > 0


def _blocks(cut: Cut, count: int) -> list[Cut]:
    """Tables printed side by side, each by itself."""
    if count == 1:
        return [cut]
    width = len(cut.columns) // count
    return [
        replace(
            cut,
            columns=cut.columns[start : start + width],
            texts=[texts[start : start + width] for texts in cut.texts],
            confidences=cut.confidences and [own[start : start + width] for own in cut.confidences],
        )
        for start in range(0, width * count, width)
    ]


def _are_trades(rows: list[TableRow], roles: Roles, runs_on: bool) -> bool:
    """Whether rows with no header of their own have dates and counts where trades do."""
    counts = [column for role in COUNTS for column in roles.get(role, [])]
    if Role.DATE not in roles or not counts:
        return False
    date, anchored = roles[Role.DATE][0], [row for row in rows if row.anchored][:10]
    counted = [row for row in anchored if any(read_count(row.cells[column]) is not None for column in counts)]
    dated = sum(has_date(row.cells[date]) for row in counted)
    if runs_on:  # a date may be given only when it changes
        return bool(counted) and dated + sum(not row.cells[date] for row in counted) >= len(anchored) / 2
    return dated > 0 and dated >= len(anchored) / 2
