"""Sets the lettered percentages, A to G, in the many shapes that a table of them may take."""

from collections.abc import Sequence
from typing import NamedTuple

from formnlu_core.domain.forms import FIGURE_KEYS, NEW_NOTICE, Key
from formnlu_core.domain.forms.new_notice import PERCENTAGES, Percentage
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Notice, Position
from formnlu_core.samples import spelling
from formnlu_core.samples.grid import HEADER, Cell, Grid
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.pairs import Pairs
from formnlu_core.samples.sheet import Label, Typesetter

_PERIODS = (
    ("Previous notice", "Present notice"),
    ("Previous", "Present"),
    ("Previous", "Present"),
    ("Previous", "Current"),
    ("Last notice", "This notice"),
    ("Before", "After"),
    ("Prior", "Now"),
    ("Pre-event", "Post-event"),
    ("As last notified", "At the date of this notice"),
)
_LABELS = (
    "{name} ({letter})",
    "{letter}. {name}",
    "({letter}) {name}",
    "{letter} {name}",
    "{name} [{letter}]",
    "{name}{note} ({letter})",
    "{name} {note} {letter}",
    "{letter} - {name}",
    "{letter}: {name}",
)
_SENTENCES = (
    "is now {after}, and was {before} at the last notice.",
    "has moved from {before} to {after}.",
    "is {after}, compared with {before} previously.",
)
_MOVEMENT = "movement"


class _Row(NamedTuple):
    percentage: Percentage
    position: Position
    name: str


class PercentageTables:
    """One filer's manner, which is the same in each table."""

    def __init__(self, setter: Typesetter, style: HouseStyle, notice: Notice, lettered: bool = True) -> None:
        self.setter, self.style, self.notice = setter, style, notice
        self.titles = dict(zip(("previous", "present"), style.any_of(_PERIODS), strict=True))
        self.titles[_MOVEMENT] = style.any_of(("Movement", "Change", "Movement (+/-)", "Difference", "Net", "Shift"))
        self.periods = ["present", "previous"] if style.odd(0.07) else ["previous", "present"]
        self.periods += [_MOVEMENT] * (not style.odd(0.2))
        if notice.form == "603" and style.odd(0.25):
            self.periods = ["present"]
        assert NEW_NOTICE.voting is not None
        votes, pct = (style.any_of(column.headers) for column in NEW_NOTICE.voting.columns[1:3])
        self.units = {"pct": pct, "votes": votes} if style.odd(0.07) else {"votes": votes, "pct": pct}
        self.label = style.any_of(_LABELS) if lettered else "{name}"
        self.letter_column = style.rng.choice((0, 0, 1)) if lettered and style.odd(0.35) else None
        self.sign = style.rng.choice(("", " %")) if style.odd(0.2) else "%"
        self.nil = style.rng.choice(("Nil", "nil")) if style.odd(0.15) else ""
        self.blank = style.any_of(("N/A", "", "-", "n/a"))
        self.movement_units = ["pct"] if style.odd(0.4) else list(self.units)
        shapes = (*[self._across] * 7, self._joined, self._stacked, self._transposed, self._apart, self._lines)
        self.shape = style.any_of((*shapes, self._units_first, self._each_period, self._sentences))

    def set(self, letters: str) -> None:
        positions: dict[object, Position] = {None: self.notice, **{row.measure: row for row in self.notice.measures}}
        rows = [
            _Row(one, positions.get(one.measure, Position()), self.style.any_of(one.names))
            for one in PERCENTAGES
            if one.letter in letters
        ]
        self.shape(rows)
        self.setter.y += self.style.spacing * 0.6

    def _label(self, row: _Row) -> str:
        text = self.label.format(name=row.name, letter=row.percentage.letter, note=self.style.rng.randint(1, 14))
        return text + " (D + E + F)" * (row.percentage.letter == "C" and "letter" in self.label and self.style.odd(0.3))

    def _labels(self, row: _Row) -> list[Cell]:
        if self.letter_column is None:
            return [Cell(self._label(row), HEADER, heads=True)]
        texts = [row.name]
        texts.insert(self.letter_column, row.percentage.letter)
        return [Cell(text, HEADER, heads=True) for text in texts]

    def _grid(self, figures: int) -> Grid:
        shares = [self.style.between(2.2, 1.6, 3)]
        if self.letter_column is not None:
            shares.insert(self.letter_column, 0.45)
        return Grid(self.setter, self.style, shares + [1] * figures, inset=12)

    def _head(self, grid: Grid, cells: Sequence[tuple[str, int]], corner: str = "") -> None:
        corners = Cell(corner, HEADER, 1 + (self.letter_column is not None), heads=True)
        grid.row([corners, *(Cell(text, HEADER, span, heads=True) for text, span in cells)])

    def _cell(self, row: _Row, period: str, unit: str) -> Cell:
        if period == _MOVEMENT:
            before, after = (getattr(row.position, f"{name}_{unit}") for name in ("previous", "present"))
            value, key = None if before is None else round(after - before, 4), None
        else:
            value, key = getattr(row.position, f"{period}_{unit}"), Key(f"{period}_{unit}")
        if value is None:
            text = self.blank
        elif not value and self.nil:
            text = self.nil
        else:
            text = spelling.spell_votes(value) if unit == "votes" else spelling.spell_percentage(value, self.sign)
            text = "+" * (key is None and value > 0) + text
        is_pointed_at = row.percentage.measure is None and value is not None
        return Cell(text, Label(LayoutClass.TABLE_VALUE, key if is_pointed_at else None))

    def _units_of(self, period: str) -> list[str]:
        return self.movement_units if period == _MOVEMENT else list(self.units)

    def _across(self, rows: list[_Row]) -> None:
        """A row for each letter, and a column for each period's votes and its percentage."""
        columns = [(period, unit) for period in self.periods for unit in self._units_of(period)]
        grid, corner = self._grid(len(columns)), self.style.any_of(("", "", "Measure", "Item", "Interest"))
        self.setter.make_room(8 * self.style.wording.pitch)
        if self.style.odd(0.4):
            self._head(grid, [(f"{self.titles[p]} {self.units[u].lower()}", 1) for p, u in columns], corner)
        else:
            self._head(grid, [(self.titles[period], len(self._units_of(period))) for period in self.periods], corner)
            self._head(grid, [(self.units[unit], 1) for _, unit in columns])
        for row in rows:
            grid.row([*self._labels(row), *(self._cell(row, *column) for column in columns)])

    def _units_first(self, rows: list[_Row]) -> None:
        """The votes of all periods, and then their percentages."""
        periods = {unit: [one for one in self.periods if unit in self._units_of(one)] for unit in self.units}
        grid = self._grid(sum(map(len, periods.values())))
        titles = {"votes": self.units["votes"], "pct": self.style.any_of((self.units["pct"], "% of total votes"))}
        self.setter.make_room(8 * self.style.wording.pitch)
        self._head(grid, [(titles[unit], len(own)) for unit, own in periods.items()])
        self._head(grid, [(self.titles[period], 1) for own in periods.values() for period in own])
        for row in rows:
            grid.row(
                [*self._labels(row), *(self._cell(row, one, unit) for unit, own in periods.items() for one in own)]
            )

    def _each_period(self, rows: list[_Row]) -> None:
        """Each period is the caption of a table of its own."""
        grid = self._grid(len(self.units))
        for period in (period for period in self.periods if period != _MOVEMENT):
            self._caption(self.titles[period])
            self._head(grid, [(title, 1) for title in self.units.values()])
            for row in rows:
                grid.row([*self._labels(row), *(self._cell(row, period, unit) for unit in self.units)])

    def _sentences(self, rows: list[_Row]) -> None:
        wording = self.style.any_of(_SENTENCES)
        for row in (row for row in rows if row.position.present_pct is not None):
            before, after = (
                f"{spelling.spell_percentage(pct, '%')} ({spelling.spell_votes(votes)} votes)"
                if pct is not None
                else ""
                for votes, pct in (
                    (getattr(row.position, key) for key in keys) for keys in (FIGURE_KEYS[:2], FIGURE_KEYS[2:])
                )
            )
            text = (wording if before else "is {after}.").format(before=before, after=after)
            self.setter.paragraph(f"{self._label(row)} {text}", self.style.wording, after=4)

    def _both(self, row: _Row, period: str, joint: str) -> Cell:
        votes, pct = (self._cell(row, period, unit) for unit in ("votes", "pct"))
        if votes.text in (self.blank, self.nil):
            return votes
        return Cell(votes.text + joint.format(pct.text.rstrip(" %")), votes.label)

    def _joined(self, rows: list[_Row]) -> None:
        """Votes and their percentage share a cell."""
        grid, joint = self._grid(len(self.periods)), self.style.any_of((" ({}%)", " / {}%", "\n{}%", " votes ({}%)"))
        self._head(grid, [(self.titles[period], 1) for period in self.periods])
        for row in rows:
            grid.row([*self._labels(row), *(self._both(row, period, joint) for period in self.periods)])

    def _stacked(self, rows: list[_Row]) -> None:
        """Each letter has a row of votes and a row of percentages."""
        grid = self._grid(1 + len(self.periods))
        self._head(grid, [("", 1), *((self.titles[period], 1) for period in self.periods)])
        for row in rows:
            labels = self._labels(row)
            for unit, title in self.units.items():
                figures = (self._cell(row, period, unit) for period in self.periods)
                grid.row([*labels, Cell(title, HEADER, heads=True), *figures])
                labels = [Cell("")] * len(labels)

    def _by_period(self, grid: Grid, rows: list[_Row]) -> None:
        grid.row([Cell(title, HEADER, heads=True) for title in ("", *list(self.units.values()) * len(rows))])
        for period in self.periods:
            figures = (self._cell(row, period, unit) for row in rows for unit in self.units)
            grid.row([Cell(self.titles[period], HEADER, heads=True), *figures])

    def _transposed(self, rows: list[_Row]) -> None:
        """A row for each period, and two columns for each letter."""
        for start in range(0, len(rows), 3):
            some = rows[start : start + 3]
            self.setter.make_room(12 * self.style.wording.pitch)
            grid = Grid(self.setter, self.style, [1] * (1 + 2 * len(some)))
            grid.row([Cell("", HEADER, heads=True), *(Cell(self._label(row), HEADER, 2, True) for row in some)])
            self._by_period(grid, some)
            self.setter.y += self.style.spacing

    def _caption(self, text: str) -> None:
        self.setter.y += self.style.spacing * 0.6
        self.setter.make_room(8 * self.style.wording.pitch)
        self.setter.paragraph(text, self.style.wording.bolder(), HEADER, after=3)

    def _apart(self, rows: list[_Row]) -> None:
        """Each letter is the caption of a table of its own."""
        grid = Grid(self.setter, self.style, [1, 1, 1], inset=60)
        for row in rows:
            self._caption(self._label(row))
            self._by_period(grid, [row])

    def _lines(self, rows: list[_Row]) -> None:
        """Each letter is the caption of some labelled lines."""
        pairs = Pairs(self.setter, self.style, self.setter.measure * 0.4, 120)
        pairs.manner, pairs.in_pieces = self.style.any_of(("beside", "run_on")), None
        for row in rows:
            self._caption(self._label(row))
            for period in self.periods:
                for unit in self._units_of(period):
                    cell = self._cell(row, period, unit)
                    pairs.add(f"{self.titles[period]} {self.units[unit].lower()}:", cell.text, cell.label.key)
