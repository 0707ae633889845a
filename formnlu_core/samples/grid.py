"""Sets a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.sheet import Label, Type, Typesetter

HEADER = Label(LayoutClass.TABLE_KEY)
VALUE = Label(LayoutClass.TABLE_VALUE)


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    label: Label = VALUE
    span: int = 1
    heads: bool = False
    open_below: bool = False  # it runs on into the row beneath


class Grid:
    def __init__(self, setter: Typesetter, style: HouseStyle, shares: Sequence[float], inset: float = 0) -> None:
        self.setter, self.style = setter, style
        left = setter.left + style.between(0, 0, inset)
        width = setter.right - style.between(0, 0, inset * 1.5) - left
        shares = [share * style.between(1, 0.85, 1.15) for share in shares]
        self.edges = [left + width * part / sum(shares) for part in accumulate(shares, initial=0)]
        self.level_rules = not style.odd(0.12)
        self.upright_rules = self.level_rules and not style.odd(0.1)
        self.shaded = style.odd(0.08)
        self.weight = style.between(0.5, 0.3, 1.2)
        self.padding = style.between(3, 0.6, 5)
        self.margin = style.between(4, 0.8, 6)
        self.header_type = style.wording.bolder() if style.odd(0.3) else style.wording
        self.header_align = 0.5 if style.odd(0.45) else 0
        self.value_align = style.rng.choice((0.5, 0.5, 1)) if style.odd(0.55) else 0
        self.drop = style.rng.choice((0.5, 0.5, 1)) if style.odd(0.4) else 0  # of a short cell in a tall row
        if style.rare(0.2):  # as a spreadsheet prints it: each figure is nearer the next column's header than its own
            self.header_align, self.value_align, self.margin = 0, 1, style.between(1, 0.6, 2.5)

    def _fit(self, cell: Cell, width: float) -> tuple[Type, list[str]]:
        type = self.header_type if cell.heads else self.style.value_type(13)
        return type, type.wrap(cell.text, width * (1.4 if type.by_hand else 1))

    def row(self, cells: Sequence[Cell]) -> None:
        setter, style = self.setter, self.style
        columns = list(accumulate((cell.span for cell in cells), initial=0))
        sides = [(self.edges[start], self.edges[end]) for start, end in pairwise(columns)]
        fitted = [self._fit(cell, r - l - 2 * self.margin) for cell, (l, r) in zip(cells, sides, strict=True)]  # noqa: E741
        inner = max(style.wording.pitch, *(len(lines) * type.pitch for type, lines in fitted))
        height = inner + (self.padding * 0.6 if style.values.by_hand and not style.plain else 2 * self.padding)
        setter.make_room(height)
        top, bottom = setter.y, setter.y + height
        for cell, (left, right), (type, lines) in zip(cells, sides, fitted, strict=True):
            is_words = not cell.text[:1].isdigit() and self.value_align == 1
            align = self.header_align if cell.heads else 0 if is_words else self.value_align
            margin = min(self.margin, 1.5) if type.by_hand and not style.plain else self.margin
            y = (
                top
                + (height - inner) / 2
                + (inner - len(lines) * type.pitch) * self.drop
                + style.waver(1) * type.by_hand
            )
            setter.place(lines, left + margin, y, type, cell.label, right - left - 2 * margin, align)
            if self.level_rules and not cell.open_below:
                setter.rule(left, bottom, right, bottom, self.weight)
            if self.level_rules and (cell.text or not cell.heads):
                setter.rule(left, top, right, top, self.weight)
        if self.upright_rules:
            for x in (sides[0][0], *(right for _, right in sides)):
                setter.rule(x, top, x, bottom, self.weight)
        if self.shaded and cells[0].heads:
            setter.sheet.shades.append(Box(self.edges[0], top, self.edges[-1], bottom))
        setter.y = bottom
