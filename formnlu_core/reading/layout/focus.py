"""Cuts a form off where its row tables begin, since the pointer's work ends there."""

import re

from rapidfuzz import fuzz, process

from formnlu_core.domain.forms import FORMS, HOLDER_HEADINGS
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.reading.layout.entities import Entities

MOST_ENTITIES = 170
_FEWEST = 8  # before which a heading cannot be the end
_LAST_ROW = 8  # entities, with a page number after them
_GRAND_TOTAL = re.compile(r"grand total\W+\d[\d,]{4}", re.I)
_CLOSING = squash_all(text for form in FORMS.values() for part in form.sections[:2] for text in part.headings)
_OPENING = (*HOLDER_HEADINGS, *(text for form in FORMS.values() if form.voting for text in form.voting.headings))
_HEADINGS = (*_CLOSING, *squash_all(_OPENING))


def is_closing_heading(text: str, is_heading: bool = False) -> bool:
    """What the detector knows for a heading need be less like one: it only has to be told from the other headings."""
    match = process.extractOne(squash(text), _HEADINGS, scorer=fuzz.ratio) if 20 < len(text) < 48 else None
    return match is not None and match[0] in _CLOSING and match[1] >= (62 if is_heading else 82)


def closing_heading(entities: Entities) -> int | None:
    headings = (entities.visual[:, LayoutClass.SECTION] > 0.25).tolist()
    return next((i for i in range(_FEWEST, len(entities)) if is_closing_heading(entities.text(i), headings[i])), None)


def runs_on(entities: Entities) -> bool:
    """Whether values may follow on the next page. None do after a row table's heading, or a grand total's figures."""
    tail = " ".join(map(entities.text, range(max(len(entities) - _LAST_ROW, 0), len(entities))))
    return not _GRAND_TOTAL.search(tail) and closing_heading(entities) is None


def focus(entities: Entities) -> Entities:
    end = closing_heading(entities)
    return entities.select(range(min(len(entities) if end is None else end + 1, MOST_ENTITIES)))
