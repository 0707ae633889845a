"""Lays out a Substantial Holding Notice, and a transitional form's annexure of percentages.

No real one has been seen, so all but the items' numbers, the letters and the known headings is drawn at random.
"""

import datetime as dt
from dataclasses import replace

from formnlu_core.domain.forms import DATE_KEYS, NEW_NOTICE, Key, Section
from formnlu_core.domain.forms import new_notice as wording
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import MeasureKind, Notice
from formnlu_core.samples import facts, spelling
from formnlu_core.samples.grid import HEADER, Cell, Grid
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.pairs import PROMPT, Pairs
from formnlu_core.samples.particulars import TITLE, id_box, set_heading, set_letterhead
from formnlu_core.samples.percentages import PercentageTables
from formnlu_core.samples.sections import set_rows, set_signature
from formnlu_core.samples.sheet import Label, Sheet, Typesetter
from formnlu_core.samples.ticks import set_ticks

Entry = tuple[str, str, Key | None]  # a prompt, its value and the value's key

_COMPANY_KEYS, _HOLDER_KEYS = (Key.COMPANY_NAME, Key.COMPANY_ID), (Key.HOLDER_NAME, Key.HOLDER_ID)
_NUMBERINGS = (
    "{}. ",
    "{}. ",
    "{}.     ",
    "{} ",
    "{}      ",
    "Item {}. ",
    "Item {}: ",
    "Item {} - ",
    "Item {}  ",
    "{}) ",
)
_CITATIONS = (
    "Corporations Act 2001\nSection 671BB",
    "Section 671BB, Corporations Act 2001",
    "Corporations Act 2001 (Cth) Section 671BB",
    "Section 671BB",
    "Given under Section 671BB of the Corporations Act 2001",
)
_GUIDANCE = (
    "Read the instructions at the end of this form before you complete it.",
    "Give this notice to the Chapter 6C body and to each relevant market operator within two business days.",
    "Complete every part of this item. If something is not known, say so.",
    "Add rows as needed.",
)
_PLACEHOLDERS = ("Click or tap here to enter text.", "[Insert details]", "Click or tap to enter a date.")
_OTHER_DATES = ("Date of this notice", "Date of notice", "Date discloser became aware", "Notice date", "Date lodged")
# More words for each prompt, which are put together at random so that no one wording is learnt.
_COMPANIES = ("Chapter 6C body", "entity", "listed entity", "company", "body", "issuer", "company or scheme", "target")
_HOLDERS = ("discloser", "holder", "substantial holder", "disclosing person", "notifier", "person", "filer")
_EVENTS = ("event", "change", "relevant event", "movement", "trigger", "situation", "disclosable event", "occurrence")
_OWN_EVENTS = {
    "603": ("Date became a substantial holder", "The holder became a substantial holder on", "Date holding began"),
    "604": ("Date of change", "There was a change in the holding on", "Date the holding changed"),
    "605": ("Date of ceasing", "The holder ceased to be a substantial holder on", "Date of cessation"),
}


class _Composer:
    def __init__(self, style: HouseStyle, notice: Notice) -> None:
        self.style, self.notice, self.rng, self.setter = style, notice, style.rng, style.typesetter()
        if style.odd(0.08):
            self.setter = Typesetter(842, 595, style.between(50, 30, 70), 40)
        self.numbering = style.any_of(_NUMBERINGS)
        self.pairs = Pairs(self.setter, style, self.setter.measure * style.between(0.35, 0.22, 0.55), 600)
        if style.odd(0.5):
            self.pairs.manner = self.rng.choice(("boxed", "boxed", "run_on", "below"))
        if self.pairs.manner == "run_on":
            self.pairs.colon = ":"
        self.in_grids = style.odd(0.12)
        self.headings_prompt = style.odd(0.08)
        self.date_keys = DATE_KEYS
        self.dates_item = style.any_of((3, 3, 3, 3, 3, 3, 2, 2, 4, 0))

    def heading(self, item: int | None, text: str) -> None:
        set_heading(self.setter, self.style, None, self.numbering.format(item) + text)
        if self.style.odd(0.12):
            self.setter.paragraph(self.rng.choice(_GUIDANCE), self.style.wording, after=4)

    def _prompt(self, key: Key) -> str:
        rng = self.rng
        if not self.style.odd(0.45):
            return self.style.any_of(NEW_NOTICE.prompts[key])
        party = rng.choice(_COMPANIES if key.startswith("company") else _HOLDERS)
        notice = (
            f"{rng.choice(('previous', 'previous', 'last', 'prior'))} {rng.choice(('notice', 'notice', 'disclosure'))}"
        )
        given, event = rng.choice(("given", "given", "lodged", "given to the entity")), rng.choice(_EVENTS)
        choices = {
            "name": (f"name of {party}", f"{party} name", party, f"full name of the {party}", f"{party}'s legal name"),
            "id": (f"{party} ACN", f"ACN/ARSN of {party}", "ACN, ARSN or ARBN", "registration number", "ABN/ACN"),
            Key.EVENT_DATE: (f"date of {event}", f"{event} date", f"date of the {event}", *_OWN_EVENTS[self.event]),
            Key.PREVIOUS_GIVEN_DATE: (f"{notice} {given} on", f"date {notice} {given}", f"the {notice} was {given} on"),
            Key.PREVIOUS_NOTICE_DATE: (f"date of {notice}", f"{notice} dated", f"{notice} date", notice),
        }[key if key in DATE_KEYS else key.rpartition("_")[2]]
        text = rng.choice(choices)
        return text[0].upper() + text[1:] + rng.choice(("",) * 8 + (" (if applicable)", f" ({rng.randint(1, 9)})"))

    @property
    def event(self) -> str:
        return self.notice.form or "604"

    def _entries(self, entries: list[Entry]) -> None:
        if self.in_grids and len(entries) > 1:
            grid = Grid(self.setter, self.style, [2 if key and "name" in key else 1 for _, _, key in entries])
            grid.row([Cell(prompt, HEADER, heads=True) for prompt, _, _ in entries])
            grid.row([Cell(value, Label(LayoutClass.TABLE_VALUE, key)) for _, value, key in entries])
            self.setter.y += self.style.spacing * 0.6
            return
        for prompt, value, key in entries:
            is_id = key is not None and key.endswith("_id")
            if not (key and is_id and value and self.style.odd(0.1) and self.pairs.add_alongside(prompt, value, key)):
                self.pairs.add(prompt, value, key)

    def _party(self, item: int, heading: str, name_key: Key, id_key: Key, extras: list[tuple[str, str]]) -> None:
        style, rng, digits = self.style, self.rng, getattr(self.notice, id_key)
        name, id_text = style.cased(getattr(self.notice, name_key) or ""), id_box(style, digits)
        entries: list[Entry] = [(self._prompt(id_key), id_text, id_key)]
        if digits and style.odd(0.15):
            name += rng.choice((" {}", " ({})", ", {}")).format(spelling.spell_id(rng, digits, labelled=True))
            entries = []
        elif not digits and style.odd(0.5):
            placeholder: Entry = (self._prompt(id_key), _PLACEHOLDERS[0], id_key)
            entries = [placeholder] * rng.choice((0, 1))
        elif style.odd(0.2):
            name = (spelling.embellish_holder if name_key is Key.HOLDER_NAME else spelling.embellish_company)(rng, name)
        entries += [(prompt, value, None) for prompt, value in extras if style.odd(0.25)][:2]
        if style.odd(0.15):
            entries.reverse()
        if self.headings_prompt:
            self.pairs.add(self.numbering.format(item) + heading, name, name_key)
        elif style.odd(0.1):
            self.heading(item, heading)
            self.setter.paragraph(name, style.values, Label(LayoutClass.FORM_VALUE, name_key), after=4)
        else:
            self.heading(item, heading)
            entries.insert(0, (self._prompt(name_key), name, name_key))
        self._entries(entries)

    def _group(self) -> None:
        rng, style = self.rng, self.style
        members = [(facts.invent_holder(rng), facts.invent_id(rng)) for _ in range(rng.randint(1, 3))]
        prompt = rng.choice(
            ("Discloser group", "Group members", "Other members of the group", "Also given on behalf of", "Its group")
        )
        if style.odd(0.3):
            self.setter.paragraph(prompt, style.wording, after=3)
            grid = Grid(self.setter, style, [2, 1, 1], inset=20)
            grid.row([Cell(text, HEADER, heads=True) for text in ("Name", "ACN/ARSN", "Relationship")])
            for name, number in members:
                grid.row([Cell(name), Cell(spelling.spell_id(rng, number)), Cell("Subsidiary")])
        else:
            listed = "; ".join(name + f" (ACN {number[-9:]})" * (rng.random() < 0.4) for name, number in members)
            texts = (listed, listed, "Its controlled entities", "None", spelling.REFERENCES[0], _PLACEHOLDERS[0])
            self.pairs.add(prompt, rng.choice(texts), None)

    def _dates(self, item: int) -> None:
        if item != self.dates_item:
            return
        style, entries = self.style, list[Entry]()
        for key in self.date_keys:
            if date := getattr(self.notice, key):
                entries.append((self._prompt(key), spelling.spell_date(date, style.date_pattern), key))
            elif self.event == "603" and style.odd(0.4):
                entries.append((self._prompt(key), self.rng.choice(("", "N/A", "-", _PLACEHOLDERS[2])), key))
        if style.odd(0.3):
            entries[1:] = entries[:0:-1]
        if self.notice.event_date and style.odd(0.35):
            day = spelling.spell_date(self.notice.event_date + dt.timedelta(self.rng.randint(1, 3)), style.date_pattern)
            entries.insert(self.rng.randint(0, len(entries)), (self.rng.choice(_OTHER_DATES), day, None))
        if style.odd(0.08):
            parts = [part for p, value, key in entries for part in ((f"{p}:", None), (value, key))]
            self.setter.prose(parts, style.wording, after=4)
        else:
            self._entries(entries)

    def title(self) -> None:
        setter, style, align = self.setter, self.style, self.style.any_of((0.5, 0))
        if style.odd(0.2):
            set_letterhead(setter, style, self.notice)
        elif style.odd(0.3):
            heads = ("Australian Securities & Investments Commission", self.notice.holder_name or "", "Page 1 of 3")
            setter.paragraph(self.rng.choice(heads), style.wording, align=self.rng.choice((0, 1)), after=style.spacing)
        title = NEW_NOTICE.titles[0]
        title = self.rng.choice((title.upper(), title.capitalize())) if style.odd(0.3) else title
        lines = [(title, style.wording.bolder(style.between(1.7, 1.1, 2.2))), (style.any_of(_CITATIONS), style.wording)]
        for text, type in lines[::-1] if style.odd(0.12) else lines:
            setter.paragraph(text, type, TITLE, align, style.spacing * 0.5)
        if style.odd(0.3):
            setter.paragraph(self.rng.choice(_GUIDANCE[:2]), style.wording, after=style.spacing)
        self._dates(0)

    def parties(self) -> None:
        rng, style = self.rng, self.style
        code = (rng.choice(("ASX code", "Market code", "Ticker")), facts.invent_initials(rng))
        extras = [code, ("Market", "ASX"), ("Type", "Listed company"), ("Registered office", facts.invent_address(rng))]
        self._party(wording.COMPANY_ITEM, style.any_of(wording.COMPANY_HEADINGS), *_COMPANY_KEYS, extras)
        contact = (rng.choice(("Contact name", "Contact person", "Contact")), facts.invent_person(rng))
        extras = [("Address", facts.invent_address(rng)), contact, ("Telephone", f"02 9{rng.randint(100, 999)} 4000")]
        self._party(wording.HOLDER_ITEM, style.any_of(wording.DISCLOSER_HEADINGS), *_HOLDER_KEYS, extras)
        if style.odd(0.55):
            self._group()
        self._dates(wording.HOLDER_ITEM)

    def reason(self) -> None:
        self.heading(wording.REASON_ITEM, wording.REASON_HEADING)
        if self.style.odd(0.3):
            self.setter.paragraph(self.rng.choice(("Tick one box.", "Select one:")), self.style.wording, after=4)
        manner = self.style.any_of(range(4))
        labels = [wordings[manner] for _, wordings in wording.REASONS.values()]
        tops = set_ticks(self.setter, self.style, labels, list(wording.REASONS).index(self.event))
        if tops and self.dates_item == wording.REASON_ITEM and self.style.odd(0.3):
            self._date_beside_ticks(tops)
        self._dates(wording.REASON_ITEM)

    def _date_beside_ticks(self, tops: list[float]) -> None:
        """Each reason has a place for its own date."""
        setter, style, left = self.setter, self.style, self.setter.left + self.setter.measure * 0.53
        blank, prompt = self.rng.choice(("", "", "N/A", "__/__/____")), self.rng.choice(("Date:", "on", ""))
        self.date_keys = DATE_KEYS[1:]
        for event, top in zip(wording.REASONS, tops, strict=True):
            own = prompt or f"{_OWN_EVENTS[event][2]}:"
            day = self.notice.event_date if event == self.event else None
            text = spelling.spell_date(day, style.date_pattern) if day else blank
            setter.place([own], left, top, style.wording, PROMPT)
            label = Label(LayoutClass.FORM_VALUE, Key.EVENT_DATE if day else None)
            setter.place([text] if text else [], left + style.wording.width(f"{own}  "), top, style.wording, label)

    def holding(self, tables: PercentageTables) -> None:
        section, style = NEW_NOTICE.voting, self.style
        assert section is not None
        self.heading(section.item, section.headings[0])
        if style.odd(0.3):
            self.setter.paragraph(section.preamble, style.wording, after=4)
        self._dates(4)
        if security_class := self.notice.holdings[0].security_class:
            self.pairs.add(style.any_of(section.columns[0].headers), security_class, Key.SECURITY_CLASS)
        total_first = style.odd(0.4)
        if total_first:
            _set_total(self.pairs, self.notice)
        tables.set("AB")
        if not total_first and not style.odd(0.4):
            _set_total(self.pairs, self.notice)

    def rows(self, section: Section) -> None:
        rows = getattr(self.notice, section.table)
        if section.table == "interests":
            rows = [row for row in rows if row.section == section.item]
            if not rows and not self.style.odd(0.4):  # the item is deleted, and the others keep their numbers
                return
        self.heading(section.item, self.style.any_of(section.headings))
        if self.style.odd(0.5):
            self.setter.paragraph(section.preamble, self.style.wording, after=4)
        columns = tuple(replace(column, headers=(self.style.any_of(column.headers),)) for column in section.columns)
        set_rows(self.setter, self.style, replace(section, columns=columns), rows)


def _set_total(pairs: Pairs, notice: Notice) -> None:
    if notice.total_votes:
        pairs.add(pairs.style.any_of(wording.TOTAL_VOTES), spelling.spell_votes(notice.total_votes), None)


def compose_new_notice(style: HouseStyle, notice: Notice, sections: int | None = None) -> list[Sheet]:
    composer = _Composer(style, notice)
    tables = PercentageTables(composer.setter, style, notice)
    composer.title()
    composer.parties()
    composer.reason()
    composer.holding(tables)
    composer.rows(NEW_NOTICE.sections[0])
    composer.heading(wording.DERIVATIVES.item, wording.DERIVATIVES.headings[0])
    tables.set("CDEFG")
    if sections is None:
        for section in NEW_NOTICE.sections[1:]:
            composer.rows(section)
        composer.heading(11, "Declaration of exemption")
        composer.setter.paragraph(style.any_of(("Not applicable", _PLACEHOLDERS[0])), style.wording)
        set_signature(composer.setter, style, notice)
    return composer.setter.sheets


def set_derivative_annexure(setter: Typesetter, style: HouseStyle, notice: Notice) -> None:
    setter.new_sheet()
    set_heading(setter, style, None, f"Annexure {style.any_of('BAC1')}")
    titles = ("Derivative-based percentages", "Further information under section 671BB", "Derivative interests")
    set_heading(setter, style, None, style.any_of(titles))
    _set_total(Pairs(setter, style, setter.measure * 0.5, 100), notice)
    has_holding = notice.measures[0].measure is MeasureKind.HOLDING
    letters = "A" * has_holding + "B" * bool(notice.holdings and style.odd(0.4)) + "CDEFG"
    PercentageTables(setter, style, notice, lettered=not style.odd(0.4)).set(letters)
