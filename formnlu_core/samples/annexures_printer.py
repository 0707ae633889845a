"""Prints a long table over pages, in one of the many ways in which spreadsheets and word processors do."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from reportlab.lib.pagesizes import A4
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.samples.annexures_columns import CENTRE, LEFT, AnnexureColumn

_MARGIN = 40.0


@dataclass(frozen=True, slots=True)
class TableStyle:
    font: str
    size: float
    landscape: bool
    on_its_side: bool  # a landscape table on a portrait page
    level_rules: bool
    upright_rules: bool
    header_rule: bool
    dark_header: bool
    header_repeats: bool
    header_align: float | None  # None follows each column
    drop: float  # of a short cell in a tall row: 0 at the top, 1 at the bottom
    padding: float  # in ems, across
    spacing: float  # and down
    drift: float  # points by which the table moves after its first page
    footer: str


def invent_table_style(rng: random.Random) -> TableStyle:
    level, upright = rng.choice(((True, True),) * 4 + ((False, False),) * 3 + ((True, False),) * 2 + ((False, True),))
    landscape = rng.random() < 0.3
    return TableStyle(
        font=rng.choice(("Helvetica", "Helvetica", "Times-Roman", "Courier")),
        size=rng.uniform(6, 10),
        landscape=landscape,
        on_its_side=landscape and rng.random() < 0.3,
        level_rules=level,
        upright_rules=upright,
        header_rule=level or rng.random() < 0.6,
        dark_header=rng.random() < 0.15,
        header_repeats=rng.random() < 0.5,
        header_align=rng.choice((None, None, LEFT, CENTRE)),
        drop=rng.choice((0, 0.5, 1)),
        padding=rng.uniform(0.25 if upright else 0.45, 1.2),
        spacing=rng.choice((0.1, 0.3, 0.6, 1)),
        drift=rng.choice((0, 0, 0, 0, -14, 18)),
        footer=rng.choice(("", "{}", "Page {}", "Annexure A - page {}")),
    )


class Printer:
    def __init__(self, canvas: Canvas, style: TableStyle) -> None:
        self._canvas, self._style = canvas, style
        self._width, self._height = A4[::-1] if style.landscape else A4
        self._size, self._pages, self._open = style.size, 0, False
        self._columns: Sequence[AnnexureColumn] = ()
        self._edges: list[float] = []
        self._ems = cache(lambda text: stringWidth(text, style.font, 1))

    def paragraph(self, text: str, space: float = 1) -> None:
        self._make_room(4 * self._size)
        self._y += space * self._size
        for line in self._wrap(text, (self._width - 2 * _MARGIN) / self._size):
            self._put(line, _MARGIN, self._y + self._size)
            self._y += 1.2 * self._size
        self._y += space * self._size

    def start_table(self, columns: Sequence[AnnexureColumn], rows: Sequence[Sequence[str]]) -> None:
        """Fit the columns to these rows, and print the header."""
        self.end_table()
        room, padding = self._width - 2 * _MARGIN - 20, 2 * self._style.padding
        least, wanted = [], []
        for index, column in enumerate(columns):
            cells = {row[index] for row in rows}
            widest = max(map(self._ems, sorted(cells, key=len)[-50:]))
            words = column.header.split() + ([w for cell in cells for w in cell.split()] if column.wraps else [])
            narrowest = max(
                *map(self._ems, words), self._ems(column.header) / 4, min(widest, 10 if column.wraps else 99)
            )
            least.append(narrowest + padding)
            wanted.append(max(narrowest, widest, self._ems(column.header) / 2) + padding)
        self._size = min(self._style.size, room / sum(least))
        stretch = min(1.0, (room / self._size - sum(least)) / max(sum(wanted) - sum(least), 1e-6))
        self._edges = [_MARGIN]
        for low, high in zip(least, wanted, strict=True):
            self._edges.append(self._edges[-1] + (low + stretch * (high - low)) * self._size + 0.01)
        self._make_room(12 * self._size)
        self._text.setFont(self._style.font, self._size)
        self._columns = columns
        self._header()

    def row(self, cells: Sequence[str]) -> None:
        lines = [self._cell_lines(index, cell) for index, cell in enumerate(cells)]
        self._make_room(self._row_height(lines))
        self._row(lines, [column.align for column in self._columns], self._style.level_rules)

    def caption(self, text: str) -> None:
        """A line across the table."""
        self._make_room(6 * self._size)
        self._put(text, self._edges[0] + self._shift + 2, self._y + 1.8 * self._size)
        self._y += 2.4 * self._size
        if self._style.level_rules:
            self._rule()

    def end_table(self) -> None:
        self._columns = ()

    def end_page(self) -> None:
        if not self._open:
            return
        self._put(self._style.footer.format(self._pages), self._width / 2, self._height - 20)
        self._canvas.drawText(self._text)
        self._canvas.lines(self._rules)
        self._canvas.showPage()
        self._open = False

    def _make_room(self, height: float) -> None:
        if self._open and self._y + height < self._height - _MARGIN:
            return
        self.end_page()
        self._canvas.setPageSize(A4 if self._style.on_its_side else (self._width, self._height))
        if self._style.on_its_side:
            self._canvas.transform(0, 1, -1, 0, self._height, 0)
        self._canvas.setLineWidth(0.5)
        self._text = self._canvas.beginText()
        self._text.setFont(self._style.font, self._size)
        self._rules: list[tuple[float, float, float, float]] = []
        self._y: float = _MARGIN
        self._open, self._pages = True, self._pages + 1
        self._shift = self._style.drift if self._columns else 0
        if self._columns and self._style.header_repeats:
            self._header()
        elif self._columns and self._style.level_rules:
            self._rule()

    def _header(self) -> None:
        style = self._style
        lines = [self._cell_lines(index, column.header) for index, column in enumerate(self._columns)]
        if style.level_rules:
            self._rule()
        if style.dark_header:
            left, height = self._edges[0] + self._shift, self._row_height(lines)
            self._canvas.rect(left, self._height - self._y - height, self._edges[-1] - self._edges[0], height, 0, 1)
            self._text.setFillGray(1)
        aligns = [column.align if style.header_align is None else style.header_align for column in self._columns]
        self._row(lines, aligns, style.header_rule)
        self._text.setFillGray(0)

    def _row(self, cells: list[list[str]], aligns: list[float], ruled: bool) -> None:
        style, size = self._style, self._size
        tallest, height = max(map(len, cells)), self._row_height(cells)
        for lines, align, left, right in zip(cells, aligns, self._edges, self._edges[1:], strict=False):
            y = self._y + size * (0.9 + style.spacing / 2 + 1.15 * style.drop * (tallest - len(lines)))
            for line in lines:
                spare = align and align * (right - left - size * (2 * style.padding + self._ems(line)))
                self._put(line, left + self._shift + style.padding * size + spare, y)
                y += 1.15 * size
        if style.upright_rules:
            top = self._height - self._y
            self._rules += [(x + self._shift, top, x + self._shift, top - height) for x in self._edges]
        self._y += height
        if ruled:
            self._rule()

    def _row_height(self, cells: list[list[str]]) -> float:
        return self._size * (1.15 * max(map(len, cells)) + self._style.spacing)

    def _rule(self) -> None:
        y = self._height - self._y
        self._rules.append((self._edges[0] + self._shift, y, self._edges[-1] + self._shift, y))

    def _put(self, text: str, x: float, y: float) -> None:
        if text:
            self._text.setTextOrigin(x, self._height - y)
            self._text.textLine(text)

    def _cell_lines(self, index: int, text: str) -> list[str]:
        if " " not in text:
            return [text]
        return self._wrap(text, (self._edges[index + 1] - self._edges[index]) / self._size - 2 * self._style.padding)

    def _wrap(self, text: str, ems: float) -> list[str]:
        if self._ems(text) <= ems:
            return [text]
        first, *words = text.split(" ")
        lines = [first]
        for word in words:
            if self._ems(f"{lines[-1]} {word}") <= ems:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines
