"""Cuts a form off where its row tables begin, since the pointer's work ends there."""

import re

from rapidfuzz import fuzz, process

from formnlu_core.domain.forms import DISCLOSURES, FORM_604, FORMS, HOLDER_HEADINGS, Form
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.records import Regime
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.items import items_of

MOST_ENTITIES = 170
_FEWEST = 8  # before which a heading cannot be the end
_LAST_ROW = 8  # entities, with a page number after them
_GRAND_TOTAL = re.compile(r"grand total\W+\d[\d,]{4}", re.I)
_CLOSING = squash_all(text for form in FORMS.values() for part in form.sections[:2] for text in part.headings)
_OPENING = (*HOLDER_HEADINGS, *(text for form in FORMS.values() if form.voting for text in form.voting.headings))
_HEADINGS = (*_CLOSING, *squash_all(_OPENING))
_STEM = 22  # letters, after which New Zealand's headings differ from one filer to the next
_AFTER_SUMMARY = tuple(
    {squash(text)[:_STEM] for form in DISCLOSURES.values() for part in form.sections for text in part.headings}
)


def is_closing_heading(text: str, is_heading: bool = False) -> bool:
    """What the detector knows for a heading need be less like one: it only has to be told from the other headings."""
    if not 20 < len(text) < 48:
        return False
    match = process.extractOne(squash(text), _HEADINGS, scorer=fuzz.ratio, score_cutoff=62 if is_heading else 82)
    return match is not None and match[0] in _CLOSING


def ends_summary(text: str) -> bool:
    """Whether this heads one of the sections that follow a New Zealand disclosure's summary."""
    return process.extractOne(squash(text)[:_STEM], _AFTER_SUMMARY, scorer=fuzz.ratio, score_cutoff=88) is not None


def closing_heading(entities: Entities, form: Form) -> int | None:
    places = range(_FEWEST, len(entities))
    if form.voting and form.voting.item:
        items = items_of(entities)
        return next((place for place in places if items[place] > form.voting.item), None)
    if form.regime is Regime.NEW_ZEALAND:
        return next((place for place in places if ends_summary(entities.text(place))), None)
    headings = (entities.visual[:, LayoutClass.SECTION] > 0.25).tolist()
    return next((place for place in places if is_closing_heading(entities.text(place), headings[place])), None)


def runs_on(entities: Entities, form: Form = FORM_604) -> bool:
    """Whether values may follow on the next page. None do after a row table's heading, or a grand total's figures."""
    tail = " ".join(map(entities.text, range(max(len(entities) - _LAST_ROW, 0), len(entities))))
    return not _GRAND_TOTAL.search(tail) and closing_heading(entities, form) is None


def focus(entities: Entities, form: Form = FORM_604) -> Entities:
    end = closing_heading(entities, form)
    return entities.select(range(min(len(entities) if end is None else end + 1, MOST_ENTITIES)))
