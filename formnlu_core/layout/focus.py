"""Cuts a form off where its row tables begin, since the pointer's work ends there."""

from rapidfuzz import fuzz, process

from formnlu_core.forms import FORMS
from formnlu_core.layout.entities import Entities
from formnlu_core.wording import squash, squash_all

MOST_ENTITIES = 170
_FEWEST = 8  # before which a heading cannot be the end
_CLOSING = squash_all(text for form in FORMS.values() for part in form.sections[:2] for text in part.headings)


def is_closing_heading(text: str) -> bool:
    return 20 < len(text) < 48 and bool(process.extractOne(squash(text), _CLOSING, scorer=fuzz.ratio, score_cutoff=82))


def closing_heading(entities: Entities) -> int | None:
    return next((i for i in range(_FEWEST, len(entities)) if is_closing_heading(entities.text(i))), None)


def focus(entities: Entities) -> Entities:
    end = closing_heading(entities)
    return entities.select(range(min(len(entities) if end is None else end + 1, MOST_ENTITIES)))
