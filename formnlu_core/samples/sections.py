"""Sets a form's row tables and its signature."""

from collections.abc import Sequence

from formnlu_core.domain.forms import Section
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import Row, Transaction
from formnlu_core.samples import spelling
from formnlu_core.samples.grid import HEADER, Cell, Grid
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.particulars import set_heading
from formnlu_core.samples.sheet import Label, Typesetter

TRADES_ON_FORM = 8  # more than this go in an annexure


def _cell_text(style: HouseStyle, row: Row, field: str, with_class: bool) -> str:
    value = getattr(row, field, None)
    if value is None:
        return ""
    if field == "date":
        return spelling.spell_date(value, style.date_pattern)
    if isinstance(value, str):
        return value
    count = spelling.spell_votes(abs(round(value)))
    return f"{count} {getattr(row, 'security_class', '')}" if with_class and field in ("quantity", "number") else count


def set_rows(setter: Typesetter, style: HouseStyle, section: Section, rows: Sequence[Row]) -> None:
    grid = Grid(setter, style, [1] * len(section.columns), inset=25)
    grid.row([Cell(column.headers[0], HEADER, heads=True) for column in section.columns])
    if len(rows) > TRADES_ON_FORM and isinstance(rows[0], Transaction):
        grid.row([Cell(spelling.REFERENCES[0], span=len(section.columns))])
        return
    with_class = all(column.field != "security_class" for column in section.columns)
    for row in rows:
        grid.row([Cell(_cell_text(style, row, column.field, with_class)) for column in section.columns])
    if not rows:
        grid.row([Cell("N/A"), *[Cell("")] * (len(section.columns) - 1)])


def set_signature(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    set_heading(setter, style, None, "Signature")
    day = spelling.spell_date(notice.signature_date, style.date_pattern) if notice.signature_date else ""
    lines = (
        (("print name", notice.signatory_name), ("capacity", notice.signatory_capacity)),
        (("sign here", ""), ("date", day)),
    )
    for line in lines:
        for share, (prompt, value) in zip((0.05, 0.6), line, strict=True):
            left, type = setter.left + share * setter.measure, style.value_type()
            setter.place([prompt], left, setter.y, style.wording, Label(LayoutClass.FORM_KEY))
            start = left + style.wording.size * 6.5
            room = min(setter.measure * 0.38, setter.right - start)
            setter.place([value] if value else [], start, setter.y, type, Label(LayoutClass.FORM_VALUE), room)
        setter.y += style.values.pitch * 1.8
        setter.rule(setter.left, setter.y - 4, setter.right, setter.y - 4)
