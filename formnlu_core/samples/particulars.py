"""Sets the top of a form: its title, the parties and the dates."""

import datetime as dt
from dataclasses import replace
from itertools import islice

from formnlu_core.domain.forms import DATE_KEYS, HOLDER_HEADINGS, LAWS, Key, form_of
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.samples import facts, rare_layouts, spelling
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.pairs import Pairs
from formnlu_core.samples.sheet import Label, Typesetter

TITLE = Label(LayoutClass.TITLE)
_REMARKS = (
    "The holder became aware of the change on {date}",
    "(amends the notice lodged on {date})",
    "Note: all figures are as at close of trading on {date}",
    "See Annexure A for the entities that make up the group",
    "(the date on which the shares were issued)",
    "Source: Australian Business Register",
)
_OPENINGS = (
    "Amended notice: this replaces the notice that was lodged earlier for {}",
    "A copy of this notice must be given to the entity and to the operator of each market on which it is listed. Any "
    "interests that arise under derivatives are set out in the annexures.",
    "Attention: The Company Secretary",
    "By facsimile 1300 000 000",
)


def set_heading(setter: Typesetter, style: HouseStyle, number: int | None, text: str) -> None:
    type = style.wording if style.odd(0.08) else style.wording.bolder(style.between(1, 1, 1.15))
    setter.y += style.spacing * style.between(1, 0.6, 1.4)
    setter.make_room(4 * type.pitch)
    text = text.upper() if style.odd(0.04) else text
    gap = " " * (style.rng.randint(2, 9) if style.odd(0.4) else 1)
    line = text if number is None else f"{number}.{gap}{text}"
    setter.place([line], setter.left, setter.y, type, Label(LayoutClass.SECTION), setter.measure)
    setter.y += type.pitch + style.spacing * 0.6


def set_letterhead(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    rng, small = style.rng, replace(style.wording, size=min(style.wording.size, 8))
    day = spelling.spell_date(notice.event_date or dt.date(2010, 1, 1), rng.choice(spelling.DATES))
    if style.odd(0.2) or style.values.by_hand:
        parts = (f"{day} {rng.randint(0, 23)}:{rng.randint(10, 59)}", facts.invent_holder(rng).upper()[:24], "P.02/03")
        fax = replace(small, family=rng.choice(("Courier", "Helvetica")), size=rng.uniform(7, 9))
        for place, part in enumerate(parts):
            setter.place([part], setter.left, 6, fax, Label(), setter.measure, place / 2)
    if style.odd(0.08):
        address = [notice.holder_name or "", *facts.invent_address(rng).split(", "), f"ABN {facts.invent_id(rng)}"]
        setter.paragraph("\n".join(address), small, align=rng.choice((0, 1)), after=style.spacing)
    if not style.odd(0.55):
        running_head = f"{notice.form}   page 1/2   15 July 2001"
        setter.place([running_head], setter.left, setter.y, small, Label(), setter.measure, 1)
        setter.y += small.pitch + 4
    if style.odd(0.06):
        stamp = ["AUSTRALIAN STOCK EXCHANGE", f"{facts.invent_initials(rng)}{rng.randrange(999):06}"]
        setter.place(stamp, setter.left, setter.y + 8, replace(small, leading=3), Label())


def set_title(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    set_letterhead(setter, style, notice)
    top, weight, ruled = setter.y, style.between(1.5, 0.5, 2.5), not style.odd(0.5)
    align = 0 if style.odd(0.07) else 0.5
    transitional = notice.regime is Regime.TRANSITIONAL
    name = f"{'Transitional ' * transitional}Form {notice.form}"
    large = style.wording.bolder(style.between(1.5, 1.05, 1.8))
    small = replace(style.wording, bold=not style.odd(0.5), size=style.wording.size * style.between(1, 0.9, 1.2))
    setter.y += 6
    setter.paragraph(name.upper() if style.odd(0.1) else name, large, TITLE, align, style.between(3, 0, 8))
    first = len(setter.sheet.runs) - 1
    law = f"{style.word(LAWS)}{' ' if style.odd(0.06) else chr(10)}Section 671B{'B' * transitional}"
    setter.paragraph(law, small, TITLE, align, style.spacing * style.between(1, 0.4, 1.3))
    runs = setter.sheet.runs
    runs[first:] = [replace(run, entity=runs[first].entity) for run in runs[first:]]
    title = style.word(form_of(notice).titles)
    title = style.rng.choice((title.upper(), title.title())) if style.odd(0.15) else title
    setter.paragraph(
        title, replace(large, size=large.size * style.between(1, 0.8, 1)), TITLE, align, style.spacing * 0.7
    )
    if ruled:
        for y in (top, setter.y):
            setter.rule(setter.left, y, setter.right, y, weight)
    elif style.odd(0.15):
        setter.frame(Box(setter.left, top, setter.right, setter.y))
    setter.y += style.spacing * 0.8


def id_box(style: HouseStyle, digits: str | None) -> str:
    if digits:
        return spelling.spell_id(style.rng, digits, labelled=style.odd(0.2))
    return style.rng.choice(spelling.BLANKS) if style.odd(0.5) else ""


def _set_party(pairs: Pairs, notice: Notice, name_key: Key, id_key: Key) -> None:
    style, rng, prompts = pairs.style, pairs.style.rng, form_of(notice).prompts
    name, digits = style.cased(getattr(notice, name_key) or ""), getattr(notice, id_key)
    is_holder = name_key is Key.HOLDER_NAME
    id_text: str | None = id_box(style, digits)
    if digits and style.odd(0.18 if is_holder else 0.1):
        name += rng.choice((" {}", " ({})", ", {}")).format(spelling.spell_id(rng, digits, labelled=True))
        name += " and its related bodies corporate" * (is_holder and style.odd(0.5))
        if is_holder and style.odd(0.4):
            members = (
                f"{facts.invent_holder(rng)} {spelling.spell_id(rng, facts.invent_id(rng), True)}" for _ in range(12)
            )
            name = rng.choice((", ", ";\n")).join([name, *islice(members, rng.randint(1, 12))])
        id_text = rng.choice((None, "", "", "See above", id_text))
    elif name and style.odd(0.45 if is_holder else 0.15):
        name = (spelling.embellish_holder if is_holder else spelling.embellish_company)(rng, name)
    elif not digits and style.odd(0.2):
        id_text = None
    prompt = style.word(prompts[name_key])
    if name and not is_holder and style.rare(0.15):
        name = spelling.addressee_block(rng, name)
    if digits and id_text and style.rare(0.08):
        id_text = spelling.ids_with_names(rng, getattr(notice, name_key) or "", digits)
    if is_holder and name and style.odd(0.04):
        pairs.setter.paragraph(f"This notice is given by {name}", style.wording, Label(key=name_key), after=pairs.gap)
    else:
        ticker = rng.choice(("{}", "ASX code: {}", "({})")).format(facts.invent_initials(rng))
        pairs.add(prompt, name or spelling.REFERENCES[0], name_key, ticker * (not is_holder and style.odd(0.06)))
    if id_text and digits and is_holder and style.odd(0.06):
        others = [spelling.spell_id(rng, facts.invent_id(rng)) for _ in range(rng.randint(1, 4))]
        id_text = rng.choice(("\n", ", ", "; ", " and ")).join([id_text, *others])
    if id_text and style.odd(0.04) and pairs.add_alongside(style.word(prompts[id_key]), id_text, id_key):
        return
    if digits and id_text and style.rare(0.08):
        pairs.add("", spelling.spell_id(rng, digits, labelled=True), id_key)
        if style.odd(0.5):
            pairs.add(style.word(prompts[id_key]), "", id_key)
    elif id_text is not None:
        pairs.add(style.word(prompts[id_key]), id_text, id_key, _REMARKS[-1] * style.odd(0.03))
    if style.odd(0.14):
        extras = (
            ("NFPFRN (if applicable)", rng.choice(("", "", "N/A"))),
            ("Address", facts.invent_address(rng)),
            ("Contact", facts.invent_person(rng)) if is_holder else ("ASX Code", facts.invent_initials(rng)),
            ("Telephone", f"0{rng.randint(2, 8)} {rng.randint(1000, 9999)} {rng.randint(1000, 9999)}"),
            ("LEI", f"5493{rng.randrange(10**15)}")
            if is_holder
            else ("ISIN", f"AU000000{facts.invent_initials(rng)}4"),
        )
        pairs.add(*rng.choice(extras), None)


def _set_dates(setter: Typesetter, style: HouseStyle, notice: Notice, column: float) -> None:
    if style.rare(0.15):
        rare_layouts.set_dates_in_sentences(setter, style, notice)
        return
    prompts, rng = form_of(notice).prompts, style.rng
    pairs = Pairs(setter, style, column, style.between(80, 55, 140))
    keys = [key for key in DATE_KEYS if key in prompts]
    if style.odd(0.04):
        keys[1:] = keys[:0:-1]
    for key in keys:
        date = getattr(notice, key)
        text = spelling.spell_date(date, style.date_pattern) if date else rng.choice(("", "", "N/A", "/    /"))
        if date and style.odd(0.08):
            text = text.replace("/", rng.choice(("   /   ", "     /     ", "  /")))
        if date and style.rare(0.05):
            text += spelling.date_remark(rng, date, style.date_pattern)
        pairs.add(style.word(prompts[key]), text, key)
    other_day = spelling.spell_date((notice.event_date or dt.date(2010, 1, 1)) + dt.timedelta(2), style.date_pattern)
    if style.odd(0.06):
        pairs.add(
            rng.choice(("The holder became aware on", "Date of this notice", "Date of awareness")), other_day, None
        )
    if style.odd(0.07):
        setter.paragraph(rng.choice(_REMARKS).format(date=other_day), style.wording)


def set_particulars(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    if style.odd(0.06):
        setter.paragraph(style.rng.choice(_OPENINGS).format(notice.company_name), style.wording, after=style.spacing)
    scale = style.wording.size * style.wording.squeeze
    column = min(scale * style.between(16, 13, 24), setter.measure * 0.5)
    pairs = Pairs(setter, style, column, style.between(600, 200, 800))
    _set_party(pairs, notice, Key.COMPANY_NAME, Key.COMPANY_ID)
    if notice.holder_name and style.rare(0.2):
        rare_layouts.set_holder_beside_heading(setter, style, notice, column)
    else:
        if not style.odd(0.04):
            set_heading(setter, style, None if style.odd(0.06) else 1, style.word(HOLDER_HEADINGS))
        _set_party(pairs, notice, Key.HOLDER_NAME, Key.HOLDER_ID)
    setter.y += style.spacing * style.between(0.6, 0, 1.2)
    date_column = column if style.odd(0.2) else min(scale * style.between(26, 20, 38), setter.measure * 0.75)
    _set_dates(setter, style, notice, date_column)
