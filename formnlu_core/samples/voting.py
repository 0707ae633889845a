"""Sets a form's voting tables."""

from dataclasses import replace
from itertools import groupby

from formnlu_core.domain.forms import KEYS, PRESENT_HEADERS, PREVIOUS_HEADERS, FormColumn, Key, form_of
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Holding, Notice
from formnlu_core.samples import facts, spelling
from formnlu_core.samples.grid import HEADER, Cell, Grid
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.sheet import Label, Typesetter

_HOLDERS = FormColumn("holder", ("Name", "Holder", "Substantial holder", "Entity"))
_OTHER_PERIODS = (
    ("Previous update:", "Present update:"),
    ("Before change", "After change"),
    ("Previous holding", "Current holding"),
)
_FOOTNOTES = (
    "* Based on {issued} ordinary shares on issue",
    "*See Note 1",
    "Note 1: voting power is calculated on the issued capital of {issued} shares",
    "(based on {issued} securities outstanding as announced by the company)",
    "Includes {part} shares held as depositary receipts, or {pct} of the votes",
)


class _VotingTables:
    def __init__(self, setter: Typesetter, style: HouseStyle, columns: tuple[FormColumn, ...]) -> None:
        self.setter, self.style, self.columns = setter, style, list(columns)
        self.periods = [style.word(PREVIOUS_HEADERS), style.word(PRESENT_HEADERS)] if len(columns) == 5 else []
        if self.periods and style.rare(0.15):
            self.periods = list(style.rng.choice(_OTHER_PERIODS))
        if self.periods and style.odd(0.03):
            self.columns[1:], self.periods = [*columns[3:], *columns[1:3]], self.periods[::-1]
        elif not self.periods and style.odd(0.04):
            del self.columns[1]
        if style.rare(0.08):
            self.columns.insert(0, _HOLDERS)
        elif style.rare(0.05):
            del self.columns[0]
        self.swapped = style.rare(0.006)  # the filer has put the votes under "Voting power", and the other way about
        self.headers = [style.word(column.headers) for column in self.columns]
        self.grid = Grid(setter, style, [style.between(1.3, 1, 1.7)] + [1] * (len(self.columns) - 1), inset=45)
        self.separator = style.rng.choice(("", " ")) if style.odd(0.08 + style.values.by_hand) else ","
        self.sign = style.rng.choice(("", " %")) if style.odd(0.15) or style.rare(0.15) else "%"
        self.nil = style.rng.choice(("Nil", "NIL")) if style.odd(0.3) else ""
        self.issued = spelling.spell_votes(style.rng.randint(10**7, 10**9))
        self.tails = {"pct": "", "votes": ""}
        if style.odd(0.14):
            tails: tuple[str, ...] = (
                f" (based on {self.issued} ordinary shares on issue)",
                "*",
                " (1)",
                " See note 1 at the end",
            )
            tails += (f"\nBased on {self.issued} shares outstanding", f" of {self.issued}", " (rounded)")
            self.tails["pct"] = style.rng.choice(tails)
        if style.odd(0.07):
            self.tails["votes"] = style.rng.choice((" shares", " votes", " ordinary shares", "*", "\n(see note 2)"))

    def _set_header(self) -> None:
        style = self.style
        cells = [Cell(header, HEADER, heads=True) for header in self.headers]
        if self.periods and style.odd(0.06):
            joined = [f"{self.periods[place // 2]} {header}" for place, header in enumerate(self.headers[-4:])]
            cells[-4:] = [Cell(text, HEADER, heads=True) for text in joined]
        elif self.periods:
            leading, blanks = self.headers[:-4], [""] * len(self.headers[:-4])
            upper, lower = (blanks, leading) if style.odd(0.3) else (leading, blanks)
            periods = [Cell(period, Label(), span=2, heads=True) for period in self.periods]
            self.grid.row([*(Cell(text, HEADER, heads=True, open_below=bool(text)) for text in upper), *periods])
            cells[:-4] = [Cell(text, HEADER, heads=True) for text in lower]
        self.grid.row(cells)

    def _cell(self, holding: Holding, field: str, first_row: bool) -> Cell:
        if field == _HOLDERS.field:
            return Cell(facts.invent_holder(self.style.rng))
        if self.swapped:
            field = field.replace("votes", "pct") if "votes" in field else field.replace("pct", "votes")
        key = Key(field) if field in KEYS else None
        value = getattr(holding, key or Key.PRESENT_VOTES)
        if value is None:
            text = self.style.rng.choice(("", "N/A", "-")) if field != "security_class" else ""
        elif isinstance(value, str):
            text = self.style.cased(value)
        elif value == 0 and self.nil:
            text = self.nil
        elif field.endswith("pct"):
            text = spelling.spell_percentage(value, self.sign) + self.tails["pct"]
        else:
            text = spelling.spell_votes(value, self.separator) + self.tails["votes"]
        return Cell(text, Label(LayoutClass.TABLE_VALUE, key, first_row))

    def _footnote(self) -> str:
        rng = self.style.rng
        part, pct = spelling.spell_votes(rng.randint(10**4, 10**6)), spelling.spell_percentage(rng.randint(1, 99) / 100)
        return rng.choice(_FOOTNOTES).format(issued=self.issued, part=part, pct=pct)

    def _set_row(self, cells: list[Cell]) -> None:
        """A long class may spill into the row below."""
        start, _, rest = cells[0].text.rpartition(" ")
        if start and cells[0].label.key is Key.SECURITY_CLASS and self.style.odd(0.05 + self.style.values.by_hand):
            self.grid.row([replace(cells[0], text=start), *cells[1:]])
            cells = [replace(cells[0], text=rest), *[Cell("")] * (len(cells) - 1)]
        self.grid.row(cells)

    def set_table(self, holdings: list[Holding], is_first: bool) -> None:
        style, width = self.style, len(self.columns)
        self._set_header()
        for place, holding in enumerate(holdings):
            self._set_row([self._cell(holding, column.field, is_first and not place) for column in self.columns])
        if not holdings:
            self.grid.row([Cell(style.rng.choice(spelling.REFERENCES), span=width)])
        elif style.odd(0.05):
            spans = style.rng.choice(([width], [1, width - 1], [width - 1, 1], [width - 2, 2], [1, 2, width - 3]))
            spans = [span for span in spans if span > 0] if min(spans) >= 0 else [width]
            noted = style.rng.randrange(len(spans))
            self.grid.row([Cell(self._footnote() * (i == noted), Label(), span) for i, span in enumerate(spans)])
        elif style.odd(0.3) or style.values.by_hand:
            self.grid.row([Cell("")] * width)
        self.setter.y += style.spacing * 0.5
        if style.odd(0.1):
            self.setter.paragraph(self._footnote(), style.wording)


def set_voting_tables(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    section = form_of(notice).voting
    assert section is not None
    tables = _VotingTables(setter, style, section.columns)
    if section.columns[0] not in tables.columns:  # the answers say only what the page does
        for holding in notice.holdings:
            holding.security_class = None
    groups = [list(rows) for _, rows in groupby(notice.holdings, lambda holding: holding.table)] or [[]]
    for place, holdings in enumerate(groups):
        if len(groups) > 1 and style.odd(0.7):
            holder = facts.invent_holder(style.rng)
            captions = (f"Held through {holder} and its related bodies", holder, "Lent securities", "Managed funds")
            caption = style.rng.choice(("Total", "Combined holding") if place == len(groups) - 1 else captions)
            setter.paragraph(caption, style.wording.bolder() if style.odd(0.5) else style.wording, after=2)
        tables.set_table(holdings, is_first=not place)
