"""A table as rows of text."""

import re
from collections.abc import Sequence

from msgspec import Struct, field
from rapidfuzz import fuzz

from formnlu_core.domain.forms import Section
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.wording import squash
from formnlu_core.reading.documents.page import Inks
from formnlu_core.reading.tables.grid.lines import Line
from formnlu_core.reading.tables.text.labels import COUNTS, Role

Roles = dict[Role, list[int]]  # the columns that play each part, the likeliest first

_THOUSAND = re.compile(r"\d,?\d{3}")
_POINTED = re.compile(r"(?<![\d.$])[1-9]\d{0,2}(?:\.\d{3})+(?![\d.%]| %)")
_SAME_HEADER = 80  # in a hundred of its letters
_CLASS_IN_LABEL = re.compile(r"\b(?:fully paid )?ord(?:inary)?\b(?: shares)?|\bstapled securities", re.I)


def columns_in(roles: Roles, *wanted: Role) -> list[int]:
    return [column for role in wanted if role in roles for column in roles[role]]


class TableColumn(Struct, frozen=True, gc=False):
    left: float
    right: float
    label: str
    role: Role  # by its header alone


class Note(Struct, gc=False):
    """A line outside any table."""

    page: int
    line: Line
    inks: Inks = ()


class TableRow(Struct, gc=False):
    cells: list[str]  # with "\n" between their lines
    page: int
    box: Box
    anchored: bool  # it has what each of the table's rows has one of: a count, or else a name
    inks: list[Inks] | None = None  # of each cell, where OCR read them
    ruled_off: bool = False  # from the row above
    stacked: bool = False  # some of its text was written once, for it and the rows above it

    def cell(self, column: int | None) -> str:
        return "" if column is None else self.cells[column]

    def inks_of(self, *columns: int | None) -> Inks:
        return tuple(ink for column in columns if self.inks and column is not None for ink in self.inks[column])

    def absorb(self, other: "TableRow") -> None:
        for column in range(len(self.cells)):
            self.take(column, (self, other))
        self.anchored |= other.anchored
        if other.page == self.page:
            left, right = min(self.box.left, other.box.left), max(self.box.right, other.box.right)
            self.box = Box(left, self.box.top, right, other.box.bottom)

    def take(self, column: int, rows: Sequence["TableRow"]) -> None:
        """Makes one cell what these rows have in its column."""
        self.cells[column] = "\n".join(row.cells[column] for row in rows if row.cells[column])
        if self.inks is not None:
            self.inks[column] = tuple(ink for row in rows for ink in row.inks_of(column))


class Table(Struct):
    name: str  # the notice's list that its rows join
    columns: list[TableColumn]
    section: Section | None  # that it stands in
    annexure: str | None  # its label, or "" if it has none; None on the form itself
    in_agreement: bool
    headed: bool = True
    expected: tuple[Role, ...] = ()  # the roles of the columns, where it is the form's own table
    gridded: bool = False
    scanned: bool = False  # OCR read some of its rows
    last_page: int = 0
    lines: int = 0
    roles: Roles = field(default_factory=dict)
    rows: list[TableRow] = field(default_factory=list)
    remark: str = ""  # a sentence across it, in place of rows
    captions: list[Note] = field(default_factory=list)  # lines among its rows that are no part of them
    layouts: list[tuple[int, float, list[TableColumn]]] = field(default_factory=list)  # each page, its top, its columns

    def columns_of(self, *roles: Role) -> list[int]:
        return columns_in(self.roles, *roles)

    def column(self, *roles: Role) -> int | None:
        for role in roles:
            if role in self.roles:
                return self.roles[role][0]
        return None

    def regroup_counts(self) -> None:
        """Where no count in a column is a thousand as we would write it, "29.573" has a continental point."""
        for column in self.columns_of(*COUNTS, Role.BALANCE):
            if not any(_THOUSAND.search(row.cells[column]) for row in self.rows):
                for row in self.rows:
                    row.cells[column] = _POINTED.sub(lambda found: found[0].replace(".", ","), row.cells[column])

    def repeats_header(self, other: "Table") -> bool:
        """Whether this is the rest of the other table, whose header was cut or read in another way."""
        own, others = (squash(" ".join(column.label for column in table.columns)) for table in (self, other))
        together = (self.annexure, self.in_agreement) == (other.annexure, other.in_agreement)
        return together and bool(own) and fuzz.ratio(own, others) > _SAME_HEADER

    def headed_class(self) -> str | None:
        """As in "Number of securities (Ordinary shares)"."""
        found = _CLASS_IN_LABEL.search(" ".join(self.columns[index].label for index in self.columns_of(Role.QUANTITY)))
        return found[0] if found else None
