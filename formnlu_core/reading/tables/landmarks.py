"""The lines that tell where in a notice we are: section headings, annexure titles and the like."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from rapidfuzz import fuzz, process

from formnlu_core.domain.forms import FORMS
from formnlu_core.normalise.text import ATTACHMENT
from formnlu_core.reading.tables.labels import squash
from formnlu_core.reading.tables.lines import Line, PageLines


class Mark(Enum):
    SECTION = auto()
    SIGNATURE = auto()
    ANNEXURE = auto()
    AGREEMENT = auto()  # the terms of a securities loan: dates, but no trades
    DIRECTIONS = auto()


@dataclass(frozen=True, slots=True)
class Landmark:
    mark: Mark
    name: str = ""  # a section's table, or an annexure's label


_HEADINGS = {
    squash(heading): section.table
    for form in FORMS.values()
    for section in (form.voting, *form.sections)
    if section
    for heading in section.headings
}
_NUMBERED = re.compile(r"(?:(?:section|item|part) )?\(?\d{1,2} ?[.):]? ?(?=[A-Za-z]{4})", re.I)
_LABEL = r"""[ "'(]*(?:no\.? ?)?(?P<label>[A-Z]|\d{1,2}|[IVX]{2,4})(?![\w,/]|\.\d)"""
_ANNEXURE = re.compile(rf"(?P<statement>this (?:\w+ ){{0,8}}?is (?:the )?)?{ATTACHMENT}(?:{_LABEL}|\b)", re.I)
_MENTION = re.compile(rf"{ATTACHMENT}{_LABEL}", re.I)
_SIGNATURE = re.compile(r"(?:\d\. ?)?signature\b|print ?name|sign ?here|signed\b(?! by)", re.I)
_AGREEMENT = re.compile(
    r"(?:\w{1,2}[.)] )?(?:type of agreement|parties to (?:the )?agreement|holder of voting r)", re.I
)
_FURNITURE = re.compile(r"\bpage \d+|^\W*\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*$|\b15 july 2001", re.I)
_MARGIN = 0.1  # of the page's height


def is_furniture(sheet: PageLines, line: Line) -> bool:
    """A page number, or a running head that has one."""
    if line.gridded or _MARGIN * sheet.height < line.middle < (1 - _MARGIN) * sheet.height:
        return False
    return line.phrases <= 4 and _FURNITURE.search(line.text) is not None


def annexures_named(text: str) -> set[str]:
    return {found["label"].upper() for found in _MENTION.finditer(text)}


def landmark_of(line: Line, above: Line | None, margin: float) -> Landmark | None:
    """`margin` is where the page's text begins."""
    text = line.text
    if _AGREEMENT.match(text):
        return Landmark(Mark.AGREEMENT)
    if text in ("DIRECTIONS", "Directions", "GUIDE"):
        return Landmark(Mark.DIRECTIONS)
    if _SIGNATURE.match(text) and (not text[0].islower() or text[:4] in ("prin", "sign")):
        return Landmark(Mark.SIGNATURE)
    if line.phrases > 3 or not (text[0].isupper() or text[0].isdigit() or text[0] == "("):
        return None
    # Without a number or space above it, it may be a wrapped cell.
    apart = above is None or line.top - above.bottom > 0.45 * line.height
    numbered = _NUMBERED.match(text)
    if line.gridded and not (numbered and line.phrases <= 2):
        return None
    if (title := _ANNEXURE.match(text)) and (title["statement"] or (apart and text.count(")") <= text.count("("))):
        return Landmark(Mark.ANNEXURE, (title["label"] or "").upper())
    if numbered or (apart and line.phrases == 1 and len(text) < 60 and (" " in text or line.left < margin + 20)):
        table = _section(squash(text[numbered.end() :] if numbered else text), bool(numbered))
        return Landmark(Mark.SECTION, table) if table else None
    return None


@lru_cache(maxsize=2_000)
def _section(letters: str, numbered: bool) -> str | None:
    if found := process.extractOne(letters, _HEADINGS.keys(), scorer=fuzz.ratio, score_cutoff=86 if numbered else 95):
        return _HEADINGS[found[0]]
    if numbered:  # "3. Changes in relevant interests - see Annexure A"
        return next((table for key, table in _HEADINGS.items() if len(key) > 15 and letters.startswith(key)), None)
    return None
