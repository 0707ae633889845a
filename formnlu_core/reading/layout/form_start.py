"""Tells from a page's text whether a form starts on it, and which."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rapidfuzz import fuzz

from formnlu_core.domain.forms import FORMS, HOLDER_HEADINGS, Form, Key
from formnlu_core.domain.records import Regime
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.reading.layout.new_starts import NEW_NOTICE_CUES, NEW_ZEALAND_CUES, disclosure_start, new_notice_start

_LIKENESS = 84  # out of 100
_ANNEXURE_WITHIN = 400  # letters
_TOP = 4000  # characters, within which a form has shown itself
_TRANSITIONAL = re.compile(r"671\s?BB\b|transitional\s+form", re.I)
# One of these is in the title or the prompts of every form. They spare most pages the fuzzy search.
_CUES = (
    *("noticeofc", "noticeofi", "noticeofl", "noticeofs"),  # change, ceasing, initial (with OCR's l) and substantial
    *("form60", "previousnotice", "holderon", "holderson", "companyname"),
    *("lholdingnotice", "reasonfornotice", "disclosureof", "disclosuremade"),
)
_ANNEXURE = re.compile("thisis(?:the)?annexure|referredtoin(?:the)?(?:accompanying)?form|annexure[a-z]to(?:the)?form")
_AUSTRALIAN = "section671b"  # the number alone can be a figure's end and the next line's "(b)"
_NEW_NOTICE = "substantialholdingnotice"

_LETTER = (
    "dearsir",
    "yoursfaithfully",
    "yourssincerely",
    "yourstruly",
    "pleasefind",
    "weenclose",
    "weattach",
    "weactfor",
)
_DATES = re.compile(
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day)?"
    r"(?:\d+(?:st|nd|rd|th)?(?:dayof|of)?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\d+|\d+"
)
# What a letter has that gives the particulars without the form.
_PARTICULARS = re.compile(r"\d,\d{3}\b.{0,200}?\d ?%|\d ?%.{0,200}?\d,\d{3}\b", re.S)

_MARKS = {
    "company": ("companynamescheme", "companyscheme", "tocompanyname", "nameofcompany", "tocompanyregisteredscheme"),
    "id": ("acnarsn", "acnifapplicable", "abnifapplicable"),
    "holder": squash_all(HOLDER_HEADINGS),
    "previous": ("previousnoticewasgiven", "previousnoticewasdated", "dateofpreviousnotice", "previousnoticedated"),
    "columns": ("classofsecurities", "personsvotes", "natureofchange"),
    "headings": ("votingpower", "changesinrelevantinterests", "thetotalnumberofvotesattached"),
}
_TITLES = {number: squash_all(form.titles) for number, form in FORMS.items()}
_ANY_TITLE = [title for titles in _TITLES.values() for title in titles]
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
    marks: int  # how many of the form's other parts it has


def _has_any(wordings: Iterable[str], squashed: str) -> bool:
    """Several times as fast as a pattern with alternatives."""
    return any(map(squashed.__contains__, wordings))


def _likenesses(groups: Mapping[str, Iterable[str]], text: str) -> dict[str, float]:
    """1 for an exact match. Only if there is none are near ones sought, which count for less."""
    exact = {name: float(_has_any(wordings, text)) for name, wordings in groups.items()}
    if any(exact.values()):
        return exact

    def nearest(wordings: Iterable[str]) -> float:
        ratios = (fuzz.partial_ratio(w, text, score_cutoff=_LIKENESS) for w in wordings if 10 < len(w) <= len(text))
        return max(max(ratios, default=0) - 75, 0) / 28

    return {name: nearest(wordings) for name, wordings in groups.items()}


def may_start_form(text: str) -> bool:
    return _has_any(_CUES, squash(text[:_TOP]))


def is_annexure(text: str) -> bool:
    return bool(_ANNEXURE.search(squash(text[: 2 * _ANNEXURE_WITHIN])[:_ANNEXURE_WITHIN]))


def _is_misread_annexure(squashed: str) -> bool:
    top = squashed[:_ANNEXURE_WITHIN].ljust(20)
    return any(fuzz.partial_ratio(words, top, score_cutoff=87) for words in ("thisisannexure", "referredtoinform"))


def mentions_substantial_holder(text: str) -> bool:
    return fuzz.partial_ratio("substantialholder", squash(text[:_TOP]).ljust(20)) > 72


def _marks(body: str) -> set[str]:
    """Near matches are slow to seek, so they are sought only where the exact ones are too few to settle anything."""
    marks = {name for name, wordings in _MARKS.items() if _has_any(wordings, body)}
    if len(marks) >= 4 and {"holder", "company"} <= marks:
        return marks
    return marks | {name for name in _MARKS.keys() - marks if _likenesses({name: _MARKS[name]}, body)[name]}


def find_form_start(page: int, text: str, has_prompts: bool = False) -> FormStart | None:
    """`has_prompts` says that the detector sees filled prompts and headings, even if they cannot be read."""
    text = text[:_TOP]
    squashed, new = squash(text), None
    is_letter = _has_any(_LETTER, squashed)
    if _has_any(NEW_NOTICE_CUES, squashed):
        new = new_notice_start(text, squashed, page == 1, is_letter)
    if not new and _AUSTRALIAN not in squashed and _has_any(NEW_ZEALAND_CUES, squashed):
        new = disclosure_start(squashed)
    if new:
        return FormStart(page, new.form, new.form.regime, new.firm, new.firm, new.marks)
    return _familiar_start(page, text, squashed, has_prompts, is_letter)


def _familiar_start(page: int, text: str, squashed: str, has_prompts: bool, is_letter: bool) -> FormStart | None:
    titles, numbers = _likenesses(_TITLES, squashed), {number: f"form{number}" in squashed for number in FORMS}
    # A title is very like the prompt for its event, and a date can stand between the lines of its own prompt.
    body = squashed
    for title in _ANY_TITLE:
        body = body.replace(title, "")
    if not any(_has_any(wordings, body) for wordings in _EVENTS.values()):
        body = _DATES.sub("", body)
    events = _likenesses(_EVENTS, body)
    # Filers reuse another form's heading more often than its body.
    votes = {number: titles[number] + 1.2 * events[number] + 0.9 * numbers[number] for number in FORMS}
    number = max(votes, key=votes.__getitem__)
    if not votes[number]:
        return None
    named, has_event = any(titles.values()) or any(numbers.values()), any(events.values())
    marks, annexed = _marks(body), is_annexure(text) or _is_misread_annexure(squashed)
    has_top = bool(marks & {"company", "previous"})  # a form's second page has the other marks too
    if has_prompts and named and not annexed and not is_letter:
        firm = has_event = True
    elif has_event:
        firm = len(marks) >= 2 if named and not is_letter else len(marks) >= 4 and (named or has_top)
    else:
        firm = len(marks) >= 4 and "holder" in marks and has_top and not annexed
    may_be_letter = any(titles.values()) and not annexed
    if not (firm or (named and has_event) or (may_be_letter and _PARTICULARS.search(text))):
        return None
    cites_new_law = _has_any(("671bb", "transitional"), squashed) and _TRANSITIONAL.search(text)
    is_transitional = cites_new_law or fuzz.partial_ratio("transitionalform", squashed[:200].ljust(16), score_cutoff=87)
    regime = Regime.TRANSITIONAL if is_transitional else Regime.ORIGINAL
    return FormStart(page, FORMS[number], regime, firm, named and has_event and not annexed, len(marks))


def unsupported_kind(text: str) -> str | None:
    """Names a notice of a kind that is known, in a shape that is not read. It is for pages that start no new form."""
    squashed = squash(text[:_TOP])
    familiar = any(f"form{number}" in squashed[:500] for number in FORMS)
    if (
        not familiar
        and _has_any(NEW_ZEALAND_CUES, squashed[:1200])
        and "substantial" in squashed
        and _AUSTRALIAN not in squashed
    ):
        return "a New Zealand notice without the prompts of sections 276 to 279"
    familiar = familiar or _has_any(_ANY_TITLE, squashed[:500])
    if (
        not familiar
        and not _has_any(_LETTER, squashed)
        and _NEW_NOTICE in squashed[: 400 if "671bb" in squashed else 80]
    ):
        return "a Substantial Holding Notice without the numbered items of section 671BB's form"
    return None
