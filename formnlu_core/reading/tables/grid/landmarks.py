"""The lines that tell where in a notice we are: section headings, annexure titles and the like."""

import re
from enum import Enum, auto
from functools import cache, lru_cache

from msgspec import Struct
from rapidfuzz import fuzz, process

from formnlu_core.domain.forms import ALL_FORMS, FORMS, HOLDER_HEADINGS, Form, Section
from formnlu_core.domain.records import Regime
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.text import ATTACHMENT
from formnlu_core.reading.layout.boilerplate import AGREEMENT, DIRECTIONS
from formnlu_core.reading.layout.items import ITEM_WORD, item_opened
from formnlu_core.reading.tables.grid.lines import Line, PageLines


class Mark(Enum):
    SECTION = auto()
    SIGNATURE = auto()
    ANNEXURE = auto()
    AGREEMENT = auto()  # the terms of a securities loan: dates, but no trades
    DIRECTIONS = auto()


class Landmark(Struct, frozen=True):
    mark: Mark
    label: str = ""  # of an annexure
    section: Section | None = None  # None for one that has no rows


_NUMBERED = re.compile(r"(?:(?:section|item|part) )?\(?(?P<item>\d{1,2}) ?[-.,):]? ?(?=[A-Za-z]{4})", re.I)
_ITEM = re.compile(rf"^{ITEM_WORD}(?![a-z])", re.I)
_LABEL = r"""[ "'(]*(?:no\.? ?)?(?P<label>[A-Z]|\d{1,2}|[IVX]{2,4})(?![\w,/]|\.\d)"""
_ANNEXURE = re.compile(rf"(?P<statement>this (?:\w+ ){{0,8}}?is (?:the )?)?{ATTACHMENT}(?:{_LABEL}|\b)", re.I)
_MENTION = re.compile(rf"{ATTACHMENT}{_LABEL}", re.I)
_SIGNATURE = r"(?:\d\. ?)?signature\b|print ?name|sign ?here|signed\b(?! by)"
_MARKS = re.compile(
    rf"(?P<AGREEMENT>{AGREEMENT.pattern})|(?P<DIRECTIONS>(?-i:{DIRECTIONS.pattern}))|(?P<SIGNATURE>{_SIGNATURE})", re.I
)
_PAGE_NUMBER = re.compile(r"\W*\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*", re.I)
_RUNNING_HEAD = re.compile(r"[Pp1](?<!\w.)(?i:age \d|5 july 2001)")  # a search is quick from known first characters
_PLACES = {id(form): place for place, form in enumerate(ALL_FORMS)}  # a form is slow to hash
_OPENING = 45  # letters
_MARGIN = 0.1  # of the page's height


def without_furniture(sheet: PageLines) -> list[Line]:
    """The page's lines, less page numbers and running heads that have one."""
    top, bottom = _MARGIN * sheet.page.height, (1 - _MARGIN) * sheet.page.height
    return [
        line
        for line in sheet.lines
        if top < line.middle < bottom
        or line.gridded
        or line.phrases > 4
        or not (_PAGE_NUMBER.fullmatch(line.text) or _RUNNING_HEAD.search(line.text))
    ]


def annexures_named(text: str) -> set[str]:
    return {found["label"].upper() for found in _MENTION.finditer(text)}


def landmarks_in(lines: list[Line], form: Form, misread: bool) -> list[tuple[int, Landmark]]:
    """Each with its line's place. `misread` is for the form's own pages, where OCR read them."""
    place, margin, found = _PLACES[id(form)], min([line.left for line in lines], default=0) + 20, []
    for index, line in enumerate(lines):
        if not line.is_data or line.text[:4] == "sign":
            # Without a number or space above it, it may be a wrapped cell.
            apart = not index or line.top - lines[index - 1].bottom > 0.45 * line.height
            looks = line.phrases, line.gridded, line.dates, apart, line.left < margin
            if landmark := _landmark(line.text, looks, place, misread):
                found.append((index, landmark))
    return found


@lru_cache(maxsize=2_000)  # a filer's notices, and a table's pages, have most of their other lines in common
def _landmark(text: str, looks: tuple[int, bool, int, bool, bool], place: int, misread: bool) -> Landmark | None:
    (phrases, gridded, dates, apart, at_margin), form = looks, ALL_FORMS[place]
    text = _ITEM.sub("Item", text) if misread else text
    if found := _MARKS.match(text):
        return Landmark(Mark[found.lastgroup or ""])
    if misread and len(text) > _OPENING and phrases < 3 and (introduced := _introduced(form, text)):
        return Landmark(Mark.SECTION, section=introduced)
    if phrases > 3 or (gridded and text[0].isalpha() and text[:4] not in ("Item", "Sect", "Part")):
        return None
    if not (text[0].isupper() or text[0].isdigit() or text[0] == "("):
        return None
    numbered = _NUMBERED.match(text)
    if misread and form.regime is Regime.NEW_NOTICE and apart and not numbered and (item := item_opened(text, 0)):
        return Landmark(Mark.SECTION, section=_item(form, item))
    if gridded and not (numbered and phrases <= 2):
        return None
    if (title := _ANNEXURE.match(text)) and (title["statement"] or (apart and text.count(")") <= text.count("("))):
        return Landmark(Mark.ANNEXURE, (title["label"] or "").upper())
    distinct = apart or text.count(" ") > 1 or text == "Addresses"
    if numbered or (distinct and phrases == 1 and len(text) < 90 and (" " in text or at_margin)):
        letters = squash(text[numbered.end() :] if numbered else text)
        likeness = 95 if not numbered else 58 if misread and apart and not gridded and text.count(" ") < 8 else 86
        section = _section(place, letters, likeness)
        if numbered and form.regime is Regime.NEW_NOTICE and apart and len(text) < 90 and not dates:
            return Landmark(Mark.SECTION, section=_item(form, int(numbered["item"])))
        return Landmark(Mark.SECTION, section=section) if section else None
    return None


def _introduced(form: Form, text: str) -> Section | None:
    """The section whose preamble the line begins. A fax can ruin a bold heading and spare the sentence under it."""
    sections = [section for section in form.sections if len(section.preamble) > _OPENING]
    openings = [squash(section.preamble)[:_OPENING] for section in sections]
    found = process.extractOne(squash(text)[:_OPENING], openings, scorer=fuzz.ratio, score_cutoff=72)
    return sections[found[2]] if found else None


def _item(form: Form, number: int) -> Section | None:
    return next((section for section in (form.voting, *form.sections) if section and section.item == number), None)


@cache
def _headings(place: int) -> dict[str, Section | None]:
    """Those of the form at this place in `ALL_FORMS`. Filers mix the three old forms' sections, so theirs count too."""
    form = ALL_FORMS[place]
    forms = (*FORMS.values(), form) if form.regime is not Regime.NEW_NOTICE else (form,)
    sections = [section for one in forms for section in (one.voting, *one.sections) if section]
    rowless: dict[str, Section | None] = dict.fromkeys(map(squash, HOLDER_HEADINGS))
    return rowless | {squash(heading): section for section in sections for heading in section.headings}


def _section(place: int, letters: str, likeness: int) -> Section | None:
    headings = _headings(place)
    if found := process.extractOne(letters, headings.keys(), scorer=fuzz.ratio, score_cutoff=likeness):
        return headings[found[0]]
    # "3. Changes in relevant interests - see Annexure A"
    return next(
        (own for key, own in headings.items() if likeness < 95 and len(key) > 15 and letters.startswith(key)), None
    )
