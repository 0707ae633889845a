"""Tops of forms that leave ASIC's layout far behind: two columns, sentences and letters."""

import datetime as dt

from formnlu_core.domain.forms import DATE_KEYS, HOLDER_HEADINGS, Key, form_of
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Notice
from formnlu_core.samples import facts, spelling
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.pairs import PROMPT, Pairs
from formnlu_core.samples.sheet import Label, Typesetter

_CLOSINGS = (
    "give notice of a change in relevant interests",
    "gives notice under section 671B of the Corporations Act",
    "This notice is given on behalf of each of them.",
)
_SENTENCES = {
    Key.PREVIOUS_GIVEN_DATE: ("The previous notice was lodged on", "Our last notice was given to the company on"),
    Key.PREVIOUS_NOTICE_DATE: (
        "The previous notice was effective",
        "The previous notice is dated",
        "That notice was dated",
        "It was dated",
    ),
}


def set_holder_beside_heading(setter: Typesetter, style: HouseStyle, notice: Notice, column: float) -> None:
    """The heading wraps above the prompts in the left column, and the holder's prose starts level with it."""
    rng, left, type = style.rng, setter.left + column, style.value_type()
    text, id_apart = notice.holder_name or "", notice.holder_id and rng.random() < 0.4
    if notice.holder_id and not id_apart:
        text += f" ({spelling.spell_id(rng, notice.holder_id, labelled=True)})"
    text += rng.choice(("", " and its associated entities listed in Annexure A", " and its related bodies corporate"))
    if rng.random() < 0.5:
        members = (
            f"{facts.invent_holder(rng)} {spelling.spell_id(rng, facts.invent_id(rng), True)}"
            + f" ({rng.uniform(0, 12):.2f}%)" * (rng.random() < 0.5)
            for _ in range(rng.randint(1, 4))
        )
        text = "\n".join([text, rng.choice(("which include", "including:", "and")), *members])
    setter.y += style.spacing
    top, heading_type = setter.y, style.wording.bolder()
    heading = heading_type.wrap(f"1. {style.word(HOLDER_HEADINGS)}", column * rng.uniform(0.6, 0.95))
    setter.place(heading, setter.left, top, heading_type, Label(LayoutClass.SECTION))
    y, step = top + len(heading) * heading_type.pitch + rng.uniform(0, 8), style.wording.pitch * rng.uniform(1, 2)
    is_joint = not id_apart and rng.random() < 0.3  # one prompt asks for both
    setter.place(["Name & ACN (if applicable)" if is_joint else "Name"], setter.left, y, style.wording, PROMPT)
    lines = type.wrap(text, setter.right - left)
    start = top + rng.choice((0, 0, type.pitch))
    setter.place(lines, left, start, type, Label(LayoutClass.FORM_VALUE, Key.HOLDER_NAME))
    bottom = start + len(lines) * type.pitch
    y = max(y + step, bottom + 2) if id_apart else y + step
    prompts = [] if is_joint else [style.word(form_of(notice).prompts[Key.HOLDER_ID])]
    setter.place(prompts, setter.left, y, style.wording, PROMPT, column - 4)
    if notice.holder_id and id_apart:
        setter.place(
            [spelling.spell_id(rng, notice.holder_id)], left, y, type, Label(LayoutClass.FORM_VALUE, Key.HOLDER_ID)
        )
        bottom = y + type.pitch
    if rng.random() < 0.5:
        bottom += rng.choice((0, type.pitch))
        setter.place([rng.choice(_CLOSINGS)], left, bottom, type, Label(), setter.right - left)
        bottom += type.pitch
    setter.y = max(y + step, bottom) + 3
    if rng.random() < 0.6:
        for sides in ((setter.left - 3, left - 3), (left - 3, setter.right)):
            setter.frame(Box(sides[0], top - 3, sides[1], setter.y))


def set_dates_in_sentences(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    prompts, stop, sentences = form_of(notice).prompts, style.rng.choice((".", ".", "")), []
    for key in DATE_KEYS:
        if key in prompts and (date := getattr(notice, key)):
            opening = style.rng.choice((*prompts[key][:1] * 4, *_SENTENCES.get(key, prompts[key][1:3])))
            sentences.append([(opening, None), (spelling.spell_date(date, style.date_pattern) + stop, key)])
    if stop and style.odd(0.2):
        sentences = [[part for sentence in sentences for part in sentence]]
    for sentence in sentences:
        setter.prose(sentence, style.wording, after=style.spacing * 0.5)


def set_letter(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    """A letter that gives the particulars, on the company's letterhead or the holder's."""
    rng, type = style.rng, style.wording
    from_company = rng.random() < 0.5
    keys = (Key.COMPANY_NAME, Key.COMPANY_ID) if from_company else (None, None)
    sender, number = (notice.company_name, notice.company_id) if from_company else (notice.holder_name, None)
    # The answers say only what the page does.
    notice.company_id, notice.holder_id, notice.previous_given_date = number, None, None
    notice.previous_notice_date = rng.choice((None, notice.previous_notice_date))
    align = rng.choice((0, 0.5, 1))
    setter.paragraph(sender or "", type.bolder(rng.uniform(1, 1.8)), Label(key=keys[0]), align, 2)
    if number:
        setter.paragraph(spelling.spell_id(rng, number, labelled=True), type, Label(key=keys[1]), align)
    setter.paragraph(facts.invent_address(rng), type, align=align, after=style.spacing)
    day = spelling.spell_date((notice.event_date or dt.date(2010, 1, 1)) + dt.timedelta(1), style.date_pattern)
    for text in (day, "Market Announcements Office\nASX Limited", "Dear Sir or Madam"):
        if rng.random() < 0.7:
            setter.paragraph(text, type, after=style.spacing)
    setter.paragraph(form_of(notice).titles[0], type.bolder(1.2), Label(LayoutClass.TITLE), after=style.spacing)
    setter.paragraph("The following particulars are given for release to the market.", type, after=style.spacing)
    pairs = Pairs(setter, style, setter.measure * rng.uniform(0.3, 0.45), 200)
    if not from_company:
        pairs.add(rng.choice(("Company:", "Issuer:", "Name of entity:")), notice.company_name or "", Key.COMPANY_NAME)
    prompt = rng.choice(("Name of Substantial Holder:", "Substantial holder:", "Holder:", "Shareholder:"))
    pairs.add(prompt, notice.holder_name or "", Key.HOLDER_NAME)
    for key, prompts in (
        (Key.EVENT_DATE, ("Date of change:", "Date of event:", "Effective date:")),
        (Key.PREVIOUS_NOTICE_DATE, ("Date of previous notice:", "Previous notice dated:")),
    ):
        if date := getattr(notice, key):
            pairs.add(rng.choice(prompts), spelling.spell_date(date, style.date_pattern), key)
