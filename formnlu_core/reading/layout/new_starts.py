"""Tells whether a page starts a Substantial Holding Notice or one of New Zealand's disclosures."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz

from formnlu_core.domain.forms import DISCLOSURES, NEW_NOTICE, Form, Key
from formnlu_core.domain.forms.new_notice import KNOWN_HEADINGS, REASON_ITEM
from formnlu_core.domain.forms.new_zealand import GIVER_HEADINGS, IN_CLASS, MADE_ON, SECTIONS_CITED
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.reading.layout.items import ITEM_WORD

NEW_NOTICE_CUES = ("holdingnotice", "reasonfornotice", "671bb")
NEW_ZEALAND_CUES = (
    *("financialmarketsconduct", "securitiesmarketsact", "securitiesamendmentact"),
    *("substantialproductholder", "substantialsecurityholder", "tohavesubstantialholding", "disclosureofmovementof1"),
)
_LIKENESS = 86  # out of 100
_TITLE_WITHIN = 600  # letters
_TITLE = squash(NEW_NOTICE.titles[0])
_HEADINGS = {item: squash(heading)[:36] for item, heading in KNOWN_HEADINGS.items()}
_ITEM = r"(?<![\w.,/(])(?:{})(?:\.0)?\b[^\w,/%]{{1,4}}(?:{})"
_FIRST_ITEM = re.compile(
    _ITEM.format(f"q?1|{ITEM_WORD} ?[1il]", r"to\b|(?:[a-z]+ ){0,6}(?:6c|body|entity|company|issuer|listed|scheme)"),
    re.I,
)
_SECOND_ITEM = re.compile(_ITEM.format(f"q?2|{ITEM_WORD} ?2", r"(?:[a-z]+ ){0,4}(?:disclos|\w*holder|person)"), re.I)
_DISCLOSURE_MARKS = (
    squash_all(MADE_ON),
    squash_all(GIVER_HEADINGS),
    squash_all(IN_CLASS),
    ("summaryof", "summaryfor"),
    ("fullname",),
)


class Start(NamedTuple):
    form: Form
    firm: bool
    marks: int


def _has(wording: str, squashed: str) -> bool:
    if wording in squashed:
        return True
    return len(wording) <= len(squashed) and fuzz.partial_ratio(wording, squashed, score_cutoff=_LIKENESS) > 0


def new_notice_start(text: str, squashed: str, is_first: bool, is_letter: bool) -> Start | None:
    """Every page may have the title as its running head, so it takes item 1 to start a notice."""
    titled = _has(_TITLE, squashed[:_TITLE_WITHIN]) or (_TITLE in squashed and "671bb" in squashed)
    items = [item for item, heading in _HEADINGS.items() if _has(heading, squashed)]
    if not titled and REASON_ITEM not in items:
        return None
    has_reason, opens = REASON_ITEM in items, bool(_FIRST_ITEM.search(text))
    if has_reason and (titled or len(items) > 1 or ("671bb" in squashed and "form60" not in squashed)):
        return Start(NEW_NOTICE, opens or (titled and is_first and not is_letter), len(items) + opens)
    if titled and opens and not is_letter and (items or ("671bb" in squashed and _SECOND_ITEM.search(text))):
        return Start(NEW_NOTICE, True, len(items) + 1)
    return None


def disclosure_start(squashed: str) -> Start | None:
    """A movement's title can name the other events too, so the section cited and the date's prompt also have a vote."""

    def votes(form: Form) -> float:
        likeness = max(fuzz.partial_ratio(title, squashed[:_TITLE_WITHIN]) for title in squash_all(form.titles))
        cited = squash(SECTIONS_CITED[form.number]) in squashed[:_TITLE_WITHIN]
        prompted = any(prompt in squashed for prompt in squash_all(form.prompts[Key.EVENT_DATE]))
        return max(likeness - _LIKENESS, 0) / (100 - _LIKENESS) + 0.8 * cited + 0.9 * prompted

    tally = {number: votes(form) for number, form in DISCLOSURES.items()}
    *_, rival, best = sorted(tally, key=tally.__getitem__)
    marks = sum(any(_has(wording, squashed) for wording in wordings) for wordings in _DISCLOSURE_MARKS)
    if not tally[best] or marks < 2 or "discl" not in squashed[:_TITLE_WITHIN]:
        return None
    return Start(DISCLOSURES[best], tally[best] - tally[rival] > 0.5, marks)
