"""Which of the lines below a header belong to its table."""

import re
from itertools import compress, pairwise, takewhile
from operator import attrgetter, not_

from msgspec.structs import replace
from rapidfuzz import fuzz

from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.domain.wording import squash
from formnlu_core.reading.tables.grid.headers import columns_of
from formnlu_core.reading.tables.grid.lines import Line, PageLines
from formnlu_core.reading.tables.grid.table import TableColumn
from formnlu_core.reading.tables.text.cells import names_class
from formnlu_core.reading.tables.text.labels import COUNTS, Role
from formnlu_core.reading.tables.text.natures import is_nature

_FAR = 4  # line heights of clear paper that end a table without rules
_SAME_LABEL = 80  # in a hundred of its letters
_SAME_WALL = 3  # points
_BULLET = re.compile(r"(?:\W|\(?\w\w?[.)]|\d|Note:?) ")
_PART_OF_CELL = re.compile(rf"(?:{MONTH}|\w+day|various|between|from)\b", re.I)


def body_lines(
    sheet: PageLines, lines: list[Line], columns: list[TableColumn], trades: bool, was_gridded: bool | None
) -> tuple[list[Line], list[Line]]:
    """The table's lines, and the others. `was_gridded` tells how it looked on the page before, if it began there.

    A trade proves itself by its date and count, so a table of trades reads on past captions and notes. Other tables
    end at the first.
    """
    if not lines:
        return [], []
    data = [line for line in lines if line.is_data] if trades else []
    if data:
        gridded = 2 * sum(line.gridded for line in data) > len(data)
    else:
        gridded = any(line.gridded for line in lines[:2]) if was_gridded is None else was_gridded
    if gridded and trades:
        inside = [line.gridded or line.is_data for line in lines]
    elif gridded:
        inside = _in_first_grid(sheet, lines, len(columns), was_gridded is not None)
    else:
        inside = [line.is_data or not _is_prose(line, columns) for line in lines]
        if trades and data:
            above = [None, *lines]
            inside = [
                own and (line.is_data or not _is_caption(line, up, columns))
                for own, line, up in zip(inside, lines, above, strict=False)
            ]
        if not trades:
            for index, (line, below) in enumerate(pairwise(lines)):
                inside[index] |= _tops_figures(line, below)
            far = [low.top - up.bottom > _FAR * low.height for up, low in zip([lines[0], *lines], lines, strict=False)]
            end = next((index for index in range(len(lines)) if far[index] or not inside[index]), len(lines))
            if was_gridded is False and not any(line.phrases > 1 for line in lines[:end]):
                end = 0
            inside = [index < end for index in range(len(lines))]
    return list(compress(lines, inside)), list(compress(lines, map(not_, inside)))


def side_by_side(columns: list[TableColumn]) -> list[list[TableColumn]]:
    """The header's repeats, where a narrow table is printed two or three abreast."""
    for count in (3, 2):
        width = len(columns) // count
        if width > 1 and columns[0].role is columns[width].role:
            labels = [squash(column.label) for column in columns]
            repeats = map(fuzz.ratio, labels, labels[width:])  # through OCR's slips
            if labels[0] and len(labels) == width * count and min(repeats) >= _SAME_LABEL:
                return [columns[start : start + width] for start in range(0, len(columns), width)]
    return [columns]


def label_columns(sheet: PageLines, above: list[Line], columns: list[TableColumn]) -> list[TableColumn]:
    """Give columns whatever stands just above them, though it was not known for a header."""
    lines = [line for line in above[-2:] if line.phrases > 2 and not line.numbers and not line.dates]
    labels = columns_of(sheet, lines) if lines else []

    def labelled(column: TableColumn) -> TableColumn:
        over = [label for label in labels if label.left < column.right and label.right > column.left]
        return replace(column, label=over[0].label, role=over[0].role) if len(over) == 1 else column

    return list(map(labelled, columns))


def _is_prose(line: Line, columns: list[TableColumn]) -> bool:
    """One phrase that runs across columns."""
    if line.phrases > 2 or (line.phrases == 2 and not _BULLET.match(line.text)):
        return False
    covered = sum(line.left < (column.left + column.right) / 2 < line.right for column in columns)
    return covered > 1 and (line.phrases == 1 or line.end - line.start > 12)


def _tops_figures(line: Line, below: Line) -> bool:
    """Whether a few words that run across columns are the top of the row below, or its group's name."""
    is_short = line.end - line.start < 9 and not line.text.endswith(":")
    return is_short and below.numbers > 0 and below.phrases > 2 and below.top - line.bottom < line.height


def _is_caption(line: Line, above: Line | None, columns: list[TableColumn]) -> bool:
    """A few words set apart, where the dates or the counts should be: "Purchases", or a fund's name."""
    if line.phrases > 1 or (above and line.top - above.bottom < 0.3 * line.height and not is_nature(line.text)):
        return False
    first = next((column for column in columns if column.right > line.left), columns[-1])
    if first.role not in (Role.DATE, Role.CONSIDERATION, Role.PRICE, Role.BALANCE, *COUNTS) or not (
        line.text[0].isupper() or line.text[0] in "*#^"
    ):
        return False
    return not _PART_OF_CELL.match(line.text) and (first.role is Role.DATE or not names_class(line.text))


def _in_first_grid(sheet: PageLines, lines: list[Line], width: int, continued: bool) -> list[bool]:
    first = next((line for line in lines[:3] if line.gridded), None)
    walls = sheet.walls(first) if first else []
    if not first or not walls or (continued and not width - 1 <= len(walls) <= width + 4):
        return [False] * len(lines)

    # A fax breaks up the walls, so there only a later grid has to have the same ones.
    *_, last = takewhile(attrgetter("gridded"), lines[lines.index(first) :])
    unbroken = 0 if sheet.inks is None else last.end

    def matches(line: Line) -> bool:
        own = sheet.walls(line)
        return own == walls or sum(any(abs(x - wall) < _SAME_WALL for x in own) for wall in walls) > 0.7 * len(walls)

    return [line.gridded and (line.end <= unbroken or matches(line)) for line in lines]
