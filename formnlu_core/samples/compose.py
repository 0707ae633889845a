"""Lays out a whole invented notice."""

import random
from dataclasses import replace

from formnlu_core.domain.forms import DATE_KEYS, FIGURE_KEYS, form_of
from formnlu_core.domain.records import Holding, Notice, Regime
from formnlu_core.samples import facts, rare_layouts, spelling
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.new_notice import compose_new_notice, set_derivative_annexure
from formnlu_core.samples.new_zealand import compose_disclosure
from formnlu_core.samples.particulars import set_heading, set_particulars, set_title
from formnlu_core.samples.sections import set_rows, set_signature
from formnlu_core.samples.sheet import Sheet
from formnlu_core.samples.voting import set_voting_tables

_COMPOSERS = {Regime.NEW_NOTICE: compose_new_notice, Regime.NEW_ZEALAND: compose_disclosure}


def _total_of(holdings: list[Holding], table: int) -> Holding:
    total = Holding(table=table, security_class="Grand total" if table > 1 else "Total")
    for key in FIGURE_KEYS:
        if getattr(holdings[0], key) is not None:
            setattr(total, key, round(sum(getattr(holding, key) for holding in holdings), 4))
    return total


def _shrink(rng: random.Random, holding: Holding) -> None:
    for votes, pct in (FIGURE_KEYS[:2], FIGURE_KEYS[2:]):
        if getattr(holding, votes) is not None and rng.random() < 0.8:
            setattr(holding, votes, rng.choice((0, 0, 0, rng.randint(1, 999), rng.randint(1000, 30_000))))
            setattr(holding, pct, 0.0)
    holding.security_class = rng.choice((holding.security_class, None))


def vary_facts(rng: random.Random, notice: Notice) -> None:
    """Now and then gives the notice a blank, further classes, or several voting tables and their total."""
    for key in DATE_KEYS[1:]:
        if rng.random() < 0.03:
            setattr(notice, key, None)
    if not notice.holdings:
        return
    main, luck = notice.holdings[0], rng.random()
    if luck < 0.14:
        others = rng.sample(facts.OTHER_CLASSES, rng.choice((1, 1, 2)))
        notice.holdings += [facts.invent_holding(rng, notice.form, name) for name in others]
        if rng.random() < 0.3:
            _shrink(rng, notice.holdings[-1])
        rng.shuffle(notice.holdings)
    elif luck < 0.28 and (main.present_pct or 0) < 30:
        tables = rng.choice((1, 3, 3))
        part = replace(main, table=min(tables, 2), security_class=rng.choice((main.security_class, None)))
        for key in FIGURE_KEYS:
            if (figure := getattr(main, key)) is not None:
                setattr(part, key, figure // 7 if isinstance(figure, int) else round(figure / 7, 2))
        if tables > 1 and rng.random() < 0.6:  # one part of a group often holds next to nothing
            _shrink(rng, rng.choice((main, main, part)))
        notice.holdings += [part, _total_of([main, part], tables)]
        for key in FIGURE_KEYS:
            setattr(notice, key, getattr(notice.holdings[-1], key))
    elif luck < 0.31:
        main.security_class = None
    elif luck < 0.37 and notice.form == "604":
        nothing = rng.choice((0, None))
        main.previous_votes = main.previous_pct = notice.previous_votes = notice.previous_pct = nothing


def compose_cover_letter(style: HouseStyle, notice: Notice) -> Sheet:
    """It names the form and another entity's number, as real ones do."""
    setter, rng, type = style.typesetter(), style.rng, replace(style.wording, size=10)
    sender = facts.invent_holder(rng)
    enclosure = f"Form {notice.form}" if form_of(notice).regime is Regime.ORIGINAL else "notice"
    paragraphs = (
        f"{sender}\n{spelling.spell_id(rng, facts.invent_id(rng), labelled=True)}\n{facts.invent_address(rng)}",
        "The Manager\nCompany Announcements Office",
        "Dear Sir or Madam",
        f"{form_of(notice).titles[0]} - {notice.company_name}",
        f"We act for {notice.holder_name}, and enclose a {enclosure} under the Corporations Act.",
        f"Yours faithfully\n{facts.invent_person(rng)}",
    )
    for text in paragraphs:
        setter.paragraph(text, type, after=16)
    return setter.sheet


def compose_form(style: HouseStyle, notice: Notice, sections: int | None = None) -> list[Sheet]:
    """`sections` limits how many follow the voting power, for a caller who needs only the top of the form."""
    if notice.regime in _COMPOSERS:
        return _COMPOSERS[notice.regime](style, notice, sections)
    setter, form = style.typesetter(), form_of(notice)
    if style.rare(0.06):
        rare_layouts.set_letter(setter, style, notice)
    else:
        set_title(setter, style, notice)
        set_particulars(setter, style, notice)
    first_number = style.rng.choice((1, 3, 4)) if style.odd(0.08) else 2
    listed = [*([form.voting] if form.voting else []), *form.sections[:sections]]
    for number, section in enumerate(listed, first_number):
        if section is form.voting and style.odd(0.03):
            setter.new_sheet()
        set_heading(setter, style, number, style.word(section.headings))
        if not style.odd(0.07):
            setter.paragraph(section.preamble, style.wording, after=style.spacing * 0.6)
        if section is form.voting:
            set_voting_tables(setter, style, notice)
        else:
            set_rows(setter, style, section, getattr(notice, section.table))
    if sections is None:
        set_signature(setter, style, notice)
        if notice.measures:
            set_derivative_annexure(setter, style, notice)
    return setter.sheets
