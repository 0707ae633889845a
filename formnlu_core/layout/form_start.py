"""Tells from a page's text whether a form starts on it, and which."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import fuzz

from formnlu_core.forms import FORMS, HOLDER_HEADINGS, Form, Key
from formnlu_core.records import Regime
from formnlu_core.wording import squash, squash_all

_LIKENESS = 84  # out of 100
_TOP = 4000  # characters, within which a form has shown itself
_TRANSITIONAL = re.compile(r"671\s?BB\b|transitional\s+form", re.I)
# One of these is in the title or the prompts of every form. They spare most pages the fuzzy search.
_CUES = re.compile("noticeof|form60|previousnotice|holderon|holderson|companyname|ubstantialholdingnotice")
_NEW_ZEALAND = re.compile(
    "financialmarketsconductact|securitiesmarketsact|securitiesamendmentact|substantial(?:product|security)holder"
    "|disclosureof(?:beginning|ceasing)tohave|disclosureofmovementof1"
)
_ANNEXURE = re.compile("thisis(?:the)?annexure|referredtoin(?:the)?(?:accompanying)?form|annexure[a-z]to(?:the)?form")
_NEW_NOTICE = "substantialholdingnotice"

_HOLDER_HEADINGS = squash_all(HOLDER_HEADINGS)
_MARKS = (
    ("companynamescheme", "tocompanyname", "nameofcompany", "tocompanyregisteredscheme"),
    ("acnarsn", "acnifapplicable", "abnifapplicable"),
    _HOLDER_HEADINGS,
    ("previousnoticewasgiven", "previousnoticewasdated", "dateofpreviousnotice", "previousnoticedated"),
    ("classofsecurities", "personsvotes", "natureofchange"),
    ("votingpower", "changesinrelevantinterests"),
)
_TITLES = {number: squash_all(form.titles) for number, form in FORMS.items()}
_ANY_TITLE = re.compile("|".join(title for titles in _TITLES.values() for title in titles))
_EVENTS = {number: squash_all(form.prompts[Key.EVENT_DATE]) for number, form in FORMS.items()}
# A wrapped prompt is cut by its own value, so its first line must do.
_EVENTS["604"] += ("therewasachangeintheinterest",)
_EVENTS["603"] += ("becameasubstantial",)
_EVENTS["605"] += ("ceasedtobeasubstantial",)


@dataclass(frozen=True, slots=True)
class FormStart:
    page: int
    form: Form
    regime: Regime
    firm: bool  # false for a page that might be a letter about a form
    titled: bool  # whether it has both a title and the prompt for the event's date


def _likeness(wordings: Iterable[str], text: str) -> float:
    """1 for an exact match, less for a near one, and 0 for none."""
    if any(wording in text for wording in wordings):
        return 1.0
    best = max(
        (fuzz.partial_ratio(w, text, score_cutoff=_LIKENESS) for w in wordings if 10 < len(w) <= len(text)), default=0
    )
    return max(best - 75, 0) / 28


def may_start_form(text: str) -> bool:
    return _CUES.search(squash(text[:_TOP])) is not None


def find_form_start(page: int, text: str, has_prompts: bool = False) -> FormStart | None:
    """`has_prompts` says that the detector sees filled prompts and headings, even if they cannot be read."""
    squashed = squash(text[:_TOP])
    titles = {number: _likeness(wordings, squashed) for number, wordings in _TITLES.items()}
    body = _ANY_TITLE.sub("", squashed)  # a title is very like the prompt for its event
    events = {number: _likeness(wordings, body) for number, wordings in _EVENTS.items()}
    numbers = {number: f"form{number}" in squashed for number in FORMS}
    # Filers reuse another form's heading more often than its body.
    votes = {number: titles[number] + 1.2 * events[number] + 0.9 * numbers[number] for number in FORMS}
    number = max(votes, key=votes.__getitem__)
    if not votes[number]:
        return None
    named, has_event = any(titles.values()) or any(numbers.values()), any(events.values())
    marks = [bool(_likeness(wordings, squashed)) for wordings in _MARKS]
    if has_prompts and max(titles.values()) > 0.5 and not _ANNEXURE.search(squashed[:600]):
        firm = has_event = True
    elif has_event:
        firm = sum(marks) >= (2 if named else 4)
    else:
        firm = sum(marks) >= 4 and marks[2] and (marks[0] or marks[3]) and not _ANNEXURE.search(squashed[:600])
    if not firm and not (named and has_event):
        return None
    regime = Regime.TRANSITIONAL if _TRANSITIONAL.search(text[:_TOP]) else Regime.ORIGINAL
    return FormStart(page, FORMS[number], regime, firm, named and has_event and not _ANNEXURE.search(squashed[:300]))


def unsupported_kind(text: str) -> str | None:
    """Names a notice of a kind that is known but not read."""
    squashed = squash(text[:_TOP])
    familiar = any(f"form{number}" in squashed[:500] for number in FORMS)
    if not familiar and _NEW_ZEALAND.search(squashed[:1200]) and "substantial" in squashed and "671b" not in squashed:
        return "a New Zealand substantial product holder notice"
    familiar = familiar or any(title in squashed[:500] for titles in _TITLES.values() for title in titles)
    if not familiar and _NEW_NOTICE in squashed[:400] and "671bb" in squashed:
        return "a Substantial Holding Notice in the 12-item form of section 671BB"
    return None
