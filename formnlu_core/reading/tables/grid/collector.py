"""Walks a notice's pages once, and collects its tables as rows of text."""

from collections import defaultdict, deque
from itertools import chain, islice, pairwise, repeat

from formnlu_core.domain.forms import Form, Section
from formnlu_core.reading.documents.page import Ink
from formnlu_core.reading.tables.grid.anchors import gather_rows
from formnlu_core.reading.tables.grid.bodies import body_lines, label_columns, side_by_side
from formnlu_core.reading.tables.grid.columns import Cut, cut_lines, cut_within, plain_columns
from formnlu_core.reading.tables.grid.headers import Header, form_header, header_at
from formnlu_core.reading.tables.grid.landmarks import Landmark, Mark, landmarks_in, without_furniture
from formnlu_core.reading.tables.grid.lines import Line, PageLines
from formnlu_core.reading.tables.grid.roles import settle_roles
from formnlu_core.reading.tables.grid.signature import Signature, read_signature
from formnlu_core.reading.tables.grid.table import Note, Roles, Table, TableColumn, TableRow
from formnlu_core.reading.tables.text.cells import has_date, is_unfilled, read_count
from formnlu_core.reading.tables.text.labels import COUNTS, Role, label_share
from formnlu_core.reading.tables.text.readings import CERTAIN, read_again

_MOST_NOTES = 600  # lines kept of a section or an annexure: enough for a group's list of entities
_SETTLED = 20  # lines after which a table's roles stand
_MOST_INKS = 1500  # words in doubt whose pixels are kept, at about 25 kB each


class TableCollector:
    def __init__(self, form: Form) -> None:
        self.tables: list[Table] = []
        self.section_notes: dict[str, list[Note]] = {}
        self.annexure_notes: dict[str, list[Note]] = defaultdict(list)
        self.signature = Signature()
        self.unseen_pages: list[int] = []  # those that needed OCR and did not get it
        self._form = form
        self._section: Section | None = None
        self._section_page = 0
        self._annexure: str | None = None
        self._in_agreement = False
        self._signed = False
        self._open: Table | None = None  # it may run on into what comes next
        self._trades: Table | None = None  # the last, which may resume after a running title
        self._inks: deque[tuple[Ink, bool]] = deque()  # of the tables' cells, and whether each is a figure's

    def add(self, sheet: PageLines) -> None:
        if sheet.page.needs_ocr and sheet.inks is None:
            self.unseen_pages.append(sheet.number)
        lines = without_furniture(sheet)
        start, heads = 0, False
        for index, landmark in landmarks_in(lines, self._form, sheet.inks is not None and self._annexure is None):
            self._read_stretch(sheet, lines, start, index, heads)
            self._pass(landmark, sheet, lines, index)
            start, heads = index + 1, landmark.mark is Mark.SECTION
        self._read_stretch(sheet, lines, start, len(lines), heads)
        if len(self._inks) > _MOST_INKS:
            self._spare_memory()

    def finish(self) -> None:
        """Settles what needs all of a table's rows: the roles of one that ran over several pages, and its counts."""
        for table in self.tables:
            if table.name == "transactions" and len(table.layouts) > 1:
                rows = [row.cells for row in table.rows]
                table.roles = settle_roles(table.name, side_by_side(table.columns)[0], rows, table.expected)
            table.regroup_counts()

    def _spare_memory(self) -> None:
        """In a long scan, the earliest words in doubt cannot wait for the arithmetic."""
        earliest = [self._inks.popleft() for _ in range(len(self._inks) - _MOST_INKS)]
        read_again(ink for ink, figure in earliest if figure and all(p < CERTAIN for _, p in ink.spellings()))
        for ink, _ in earliest:
            ink.release()

    def _pass(self, landmark: Landmark, sheet: PageLines, lines: list[Line], index: int) -> None:
        self._open = None
        if landmark.mark is Mark.SECTION:
            if landmark.section is not self._section:  # and not its heading again, on the next page
                self._trades = None
            self._section, self._in_agreement = landmark.section, False
            self._section_page = sheet.number
            if landmark.section:
                self.section_notes.setdefault(landmark.section.table, [])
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
        elif landmark.label != self._annexure and (landmark.label or not self._annexure or index < 2):
            if self._annexure is None or (landmark.label and self._annexure):
                self._trades = None
            self._section, self._annexure, self._in_agreement = None, landmark.label, False

    def _read_stretch(self, sheet: PageLines, lines: list[Line], start: int, end: int, heads_section: bool) -> None:
        """Read the lines between two landmarks."""
        header = form_header(sheet, lines, start, end, self._section) if heads_section and self._section else None
        if header:
            self._note(sheet, lines[start : header.start])
            start = header.end
        for index in [index for index in range(start, end) if lines[index].phrases > 1 and not lines[index].dates]:
            line = lines[index]
            # Within the form's own table, only a line of nothing but header words starts another.
            if index < start or (header and header.expected and line.gridded and label_share(line.text) < 1):
                continue
            if found := header_at(
                sheet, lines, index, start, end, self._section if heads_section and not header else None
            ):
                self._read_body(sheet, lines[start : found.start], header)
                header, start = found, found.end
        self._read_body(sheet, lines[start:end], header)

    def _read_body(self, sheet: PageLines, lines: list[Line], header: Header | None) -> None:
        if header:
            name = "transactions" if not self._in("interests") and _hides_trades(header, lines) else header.table
            table = self._table_for(name, header.columns, sheet.number)
            table.expected = table.expected or header.expected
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

    def _in(self, table: str) -> bool:
        return self._section is not None and self._section.table == table

    def _table_for(self, name: str, columns: list[TableColumn], page: int) -> Table:
        """A header that is repeated on each page, or for each fund, heads one table."""
        last = self._trades if name == "transactions" else self._open
        roles = [column.role for column in columns]
        same = last and last.name == name != "holdings" and [column.role for column in last.columns] == roles
        if (
            last
            and same
            and (last.annexure, last.section) == (self._annexure, self._section)
            and last.last_page >= page - 1
        ):
            return last
        self.tables.append(Table(name, columns, self._section, self._annexure, self._in_agreement))
        return self.tables[-1]

    def _read_unheaded_trades(self, sheet: PageLines, lines: list[Line]) -> list[Line]:
        data = [line for line in lines if line.is_data]
        table = self._trades
        if table and table.last_page >= sheet.number - 1 and (data or self._open is table):
            count = len(table.rows)
            rest = self._extend(table, sheet, lines, table.columns, continued=True)
            if len(table.rows) > count or not data:
                return rest
        if not data or self._in_agreement or (not self._in("transactions") and self._annexure is None):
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
            proved = table.lines >= _SETTLED and len(guide) == len(table.columns)
            ruled = body[0].gridded and all(before.right == after.left for before, after in pairwise(guide))
            cut = cut_within(sheet, body, table.columns if proved else guide) if proved or ruled else None
            cut = cut or cut_lines(sheet, body, guide, moved=continued)
            cut.return_dollars()
            parts = _blocks(cut, len(side_by_side(guide)))
            roles = table.roles
            if table.lines < _SETTLED:
                texts = [row.cells for row in table.rows] + parts[0].texts
                roles = settle_roles(table.name, parts[0].columns, texts, table.expected)
            rows = list(chain.from_iterable(gather_rows(sheet, body, part, roles) for part in parts))
            if table.lines < _SETTLED:
                rows = [row for row in rows if not is_unfilled(row.cells)]
            if continued and trades and not _are_trades(rows, roles, bool(table.rows) and self._open is table):
                return lines
            table.columns, table.roles, table.gridded = cut.columns, roles, body[0].gridded
            table.lines += len(body)
            table.rows += rows
            table.scanned |= bool(rows) and sheet.inks is not None
            table.layouts.append((sheet.number, body[0].top, cut.columns))
            if sheet.inks:
                figures = table.columns_of(Role.DATE, Role.CONSIDERATION, Role.PRICE, *COUNTS)
                cells = ((own, place in figures) for row in rows for place, own in enumerate(row.inks or ()))
                self._inks.extend((ink, figure) for own, figure in cells for ink in own)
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
        lists = [self.section_notes[self._section.table]] if self._section else []
        if self._annexure is not None and not self._in_agreement:
            lists.append(self.annexure_notes[self._annexure])
        for notes in lists:
            kept = lines[: _MOST_NOTES - len(notes)]
            inks = [sheet.inks_in(line.start, line.end) for line in kept] if sheet.inks else [()] * len(kept)
            notes += map(Note, repeat(sheet.number), kept, inks)
            self._inks.extend(zip(chain.from_iterable(inks), repeat(False)))


def _hides_trades(header: Header, lines: list[Line]) -> bool:
    """Whether seeming interests are dated, under a header that was misread or is in the filer's own words."""
    roles = {column.role for column in header.columns}
    if header.table != "interests" or roles.isdisjoint((Role.UNKNOWN, Role.PRICE, Role.CONSIDERATION)):
        return False
    if Role.DATE in roles:  # and yet it is no table of trades
        return False
    return 2 * sum(line.is_data for line in lines) > sum(line.numbers > 0 and line.phrases > 2 for line in lines) > 0


def _blocks(cut: Cut, count: int) -> list[Cut]:
    """Tables printed side by side, each by itself."""
    if count == 1:
        return [cut]
    width = len(cut.columns) // count
    return [
        Cut(
            cut.columns[start : start + width],
            [texts[start : start + width] for texts in cut.texts],
            cut.inks and [own[start : start + width] for own in cut.inks],
        )
        for start in range(0, width * count, width)
    ]


def _are_trades(rows: list[TableRow], roles: Roles, runs_on: bool) -> bool:
    """Whether rows with no header of their own have dates and counts where trades do."""
    counts = [column for role in COUNTS for column in roles.get(role, [])]
    if Role.DATE not in roles or not counts:
        return False
    date, anchored = roles[Role.DATE][0], list(islice((row for row in rows if row.anchored), 10))
    counted = [row for row in anchored if any(read_count(row.cells[column]) is not None for column in counts)]
    dated = sum(has_date(row.cells[date]) for row in counted)
    if runs_on:  # a date may be given only when it changes
        return bool(counted) and dated + sum(not row.cells[date] for row in counted) >= len(anchored) / 2
    return dated > 0 and dated >= len(anchored) / 2
