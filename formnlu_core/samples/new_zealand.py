"""Lays out one of New Zealand's disclosures, which run as labelled lines."""

from formnlu_core.domain.forms import Key, form_of
from formnlu_core.domain.forms import new_zealand as wording
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Notice
from formnlu_core.samples import facts, spelling
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.pairs import Pairs
from formnlu_core.samples.particulars import TITLE, set_heading
from formnlu_core.samples.sections import set_rows
from formnlu_core.samples.sheet import Label, Sheet, Typesetter

_MARKETS = (
    "NZX Limited",
    "NZX LIMITED",
    "New Zealand Exchange Limited",
    "New Zealand Stock Exchange",
    "NZX",
    "NZX Limited and ASX Limited",
    "NZX Limited (NZX)",
)
_RELEVANT_EVENTS = ("Movement of 1% or more in substantial holding", "On-market trades", "Change in nature of interest")


def _set_addressees(pairs: Pairs, notice: Notice) -> None:
    setter, style = pairs.setter, pairs.style
    to, company = style.any_of(("To", "To", "To:")), style.cased(notice.company_name or "")
    company = spelling.embellish_company(style.rng, company) if style.odd(0.2) else company
    addressees = [(style.any_of(_MARKETS), None), (company, Key.COMPANY_NAME)]
    if style.odd(0.05):
        parts = [(to, None), addressees[0], (f"and {to}", None), addressees[1]]
        setter.prose(parts, style.wording, after=pairs.gap)
        return
    indent, joint = style.wording.width(to + " " * style.any_of((1, 1, 4, 12))), not style.odd(0.12)
    for place, (name, key) in enumerate(addressees):
        setter.place([to], setter.left, setter.y, style.wording, Label(LayoutClass.FORM_KEY))
        lines = style.values.wrap(name, setter.measure - indent)
        setter.place(lines, setter.left + indent, setter.y, style.values, Label(LayoutClass.FORM_VALUE, key))
        setter.y += len(lines) * style.values.pitch + pairs.gap
        if joint and not place:
            setter.paragraph("and", style.wording, after=pairs.gap)


def _set_dates(pairs: Pairs, notice: Notice) -> None:
    style, prompts = pairs.style, form_of(notice).prompts
    event = [(style.word(prompts[Key.EVENT_DATE]), notice.event_date, Key.EVENT_DATE)]
    made = [(style.word(wording.MADE_ON), notice.signature_date, None)]
    last = [(style.word(prompts[key]), getattr(notice, key), key) for key in prompts if key.startswith("previous")]
    entries = [*event, *made, *last] if notice.form == "604" else [*made, *last, *event]
    if style.odd(0.3):
        style.rng.shuffle(entries)
    if notice.form == "604" and not style.odd(0.2):
        pairs.add("Relevant event being disclosed", style.any_of(_RELEVANT_EVENTS), None)
    for prompt, date, key in entries:
        pairs.add(prompt, spelling.spell_date(date, style.date_pattern) if date else "", key)


def _set_summary(pairs: Pairs, notice: Notice) -> None:
    setter, style, section = pairs.setter, pairs.style, form_of(notice).voting
    assert section is not None
    set_heading(setter, style, None, style.word(section.headings))
    pairs.add(style.word(section.columns[0].headers), notice.holdings[0].security_class or "", Key.SECURITY_CLASS)
    if not style.odd(0.15):
        setter.prose([(f"Summary for{style.any_of(('', ':'))} {notice.holder_name}", None)], style.wording, pairs.gap)
    periods = [("present", wording.AFTER_CEASING if notice.form == "605" else wording.THIS_DISCLOSURE)]
    if notice.form != "603":
        periods.insert((notice.form == "604") != style.odd(0.15), ("previous", wording.LAST_DISCLOSURE))
    prompts = [
        style.word(texts) for texts in (section.columns[1].headers, wording.IN_CLASS, section.columns[2].headers)
    ]
    letters = style.any_of(("({}) ", "({}) ", "({})      ", "{}) ", ""))
    for period, captions in periods:
        setter.paragraph(style.word(captions), style.wording, after=pairs.gap)
        votes, pct = getattr(notice, f"{period}_votes"), getattr(notice, f"{period}_pct")
        total = notice.total_votes if period == "present" or not pct else round(100 * votes / pct)
        texts = (spelling.spell_votes(votes), spelling.spell_votes(total or 0), spelling.spell_percentage(pct))
        keys = (Key(f"{period}_votes"), None, Key(f"{period}_pct"))
        for letter, prompt, text, key in zip("abc", prompts, texts, keys, strict=True):
            pairs.add(letters.format(letter) + prompt, text, key)


def _set_details(setter: Typesetter, pairs: Pairs, notice: Notice, sections: int | None) -> None:
    style = pairs.style
    for section in form_of(notice).sections[:sections]:
        set_heading(setter, style, None, section.headings[0])
        setter.paragraph(section.preamble, style.wording, after=pairs.gap)
        if section.columns:
            set_rows(setter, style, section, notice.transactions)
        elif section.table == "interests":
            pairs.add("(a) number held in class", spelling.spell_votes((notice.present_votes or 0) // 3), None)
            pairs.add("(b) percentage held in class", f"{(notice.present_pct or 0) / 3:.3f}%", None)
            pairs.add("(c) current registered holder(s)", f"{facts.invent_word(style.rng)} Nominees Limited", None)
        else:
            setter.paragraph(facts.invent_address(style.rng), style.values)
    if sections is None:
        set_heading(setter, style, None, "Certification")
        setter.paragraph(f"I, {notice.signatory_name}, certify that this disclosure is correct.", style.wording)


def compose_disclosure(style: HouseStyle, notice: Notice, sections: int | None = None) -> list[Sheet]:
    setter, form, align = style.typesetter(), form_of(notice), style.any_of((0.5, 0.5, 0))
    if style.odd(0.15):
        setter.paragraph(notice.holder_name or "", style.wording.bolder(1.4), align=1, after=style.spacing)
    setter.paragraph(style.word(form.titles), style.wording.bolder(style.between(1.2, 1, 1.6)), TITLE, align, 4)
    citation = f"{wording.SECTIONS_CITED[form.number]}, {wording.ACTS[style.odd(0.08)]}"
    setter.paragraph(citation, style.wording, TITLE, align, style.spacing)
    pairs = Pairs(setter, style, setter.measure * style.between(0.5, 0.35, 0.65), 200)
    pairs.manner = style.any_of(("run_on", "run_on", "run_on", "beside", "beside", "boxed"))
    pairs.colon, pairs.underlined = ":" * (not style.odd(0.1)), style.odd(0.08)
    _set_addressees(pairs, notice)
    _set_dates(pairs, notice)
    set_heading(setter, style, None, style.word(wording.GIVER_HEADINGS))
    holder = style.cased(notice.holder_name or "")
    holder = spelling.embellish_holder(style.rng, holder) if style.odd(0.3) else holder
    pairs.add(style.word(form.prompts[Key.HOLDER_NAME]), holder, Key.HOLDER_NAME)
    _set_summary(pairs, notice)
    _set_details(setter, pairs, notice, sections)
    return setter.sheets
