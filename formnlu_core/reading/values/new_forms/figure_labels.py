"""What a label or a column's header says of the figures under it: which percentage, which period, and which unit."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache

from formnlu_core.domain.forms.new_notice import CUE_ORDER, PERCENTAGES
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.text import ATTACHMENT
from formnlu_core.reading.kie.topics import Topic, last_topic, topics_of
from formnlu_core.reading.values.new_forms.figure_lines import Unit

UNCLEAR = "?"  # in place of a letter, where a label names two percentages
LETTERS = frozenset(one.letter for one in PERCENTAGES)
PARTS = frozenset("DEFG")  # of item 6, whose names are particular enough to contradict a letter
LISTED = re.compile(r"^\(?[a-g][).] ")
_CUES = {one.letter: re.compile(one.cue) for one in PERCENTAGES}
_FORMULA = re.compile(
    r"=(?! ?[A-G]$)[^)]*|\((?:[^()]*\+|[^()]*\b(?:includ|exclud|sum of|part of))[^()]*\)?|\b[A-G](?: ?\+ ?[A-G])+\b"
)
_OTHER_LETTER = re.compile(rf"(?i:{ATTACHMENT}|class|part|table|series|note|in|of|and) [\"'(]?[A-G]\b")
_PREDICATE = re.compile(r" (?:is|are|was|were|has \w+|rose|fell|moved|stands)(?: now| from| at| to| by)*$")
_TAG = re.compile(r"[(\[]([A-G])[)\]]|^\W*(?:Row |Item |Line )?([A-G])(?![a-z/])\b|(?<![A-Za-z/])([A-G])[\W\d]*$")
# What a name says that the figure leaves out, and the name of a figure that has G taken off.
_QUALIFIER = re.compile(r"\b(?:before|excluding|ignoring|gross of|not including) (?:any )?(?:offsetting|short)[a-z ]*")
_NET = re.compile(r"\bnet (?!change|move)|(?:after|less) (?:deducting )?(?:offsetting|short)", re.I)
_MOVEMENT = re.compile(
    r"^\W*(?:net )?(?:movement|change|difference)"
    r"|\b(?:since|less|minus|over|vs|versus|down on) (?:the )?(?:prev|prior|last)"
    r"|^\W*(?:increase|decrease|variance) (?:from|on)\b"
    r"|^(?:net|diff|var|delta|\u0394)\W*(?:number|no\b|votes|per ?cent|$)",
    re.I,
)
_SHARE_OF = re.compile(r"(?:per ?cent(?:age)?|(?<!\d)%) of\b", re.I)  # whatever it goes on to name
_BEFORE = re.compile(r"(?:before|prior to) (?:this|the (?:present|current))|\bpre(?:\b|event)|^(?:from|was)\W*$", re.I)
_AFTER = re.compile(r"\b(?:post(?:event)?|latest|updated|resulting|revised|today)\b|^to$", re.I)


class Period(StrEnum):
    PREVIOUS = "previous"
    PRESENT = "present"
    MOVEMENT = "movement"


_PERIODS = {Topic.PREVIOUS: Period.PREVIOUS, Topic.PRESENT: Period.PRESENT}
_UNITS: dict[Topic | None, Unit] = {Topic.VOTES: Unit.VOTES, Topic.PERCENTAGE: Unit.PCT}


@dataclass(frozen=True, slots=True)
class Label:
    letter: str | None = None
    period: Period | None = None
    unit: Unit | None = None
    is_tagged: bool = field(default=False, compare=False)  # the letter is printed, and not just told from a name

    def __bool__(self) -> bool:
        return bool(self.letter or self.period or self.unit)

    def __or__(self, other: "Label") -> "Label":
        """What this says, and the other where this is silent."""
        lettered = self if self.letter else other
        return Label(lettered.letter, self.period or other.period, self.unit or other.unit, lettered.is_tagged)


def _tags(text: str) -> set[str]:
    return {"".join(groups) for groups in _TAG.findall(_OTHER_LETTER.sub(" ", text).strip())}


def _letter(text: str, tags: set[str]) -> str | None:
    """Its own letter if it has one and its name does not gainsay it, and else the letter of its name."""
    letters, named = squash(LISTED.sub("", text)), []
    for letter in CUE_ORDER:
        letters, count = _CUES[letter].subn("|", letters)
        named += [letter] * bool(count)
    parts = {letter for letter in named if letter in PARTS}
    if len(tags) == 1:
        [tag] = tags
        if (tag, parts) == ("F", {"E"}):  # OCR loses an E's foot. Were it the filer's F, their E would be unclear
            return "E"
        return tag if tag in named or not (parts or (named and tag in "ABG")) else UNCLEAR
    if not tags and _NET.search(text):
        return None
    return UNCLEAR if tags or len(parts) > 1 else next(iter(named), None)


def _period(text: str) -> Period | None:
    if _MOVEMENT.search(text):  # "Change since the previous notice"
        return Period.MOVEMENT
    if _BEFORE.search(text):
        return Period.PREVIOUS
    if (topic := last_topic(text, (Topic.PREVIOUS, Topic.PRESENT))) is not None:  # "Before the change"
        return _PERIODS[topic]
    return Period.PRESENT if _AFTER.search(text) else Period.MOVEMENT if Topic.MOVEMENT in topics_of(text) else None


@lru_cache(maxsize=1_000)
def label_of(text: str) -> Label:
    text = _QUALIFIER.sub("", text)
    name = _FORMULA.sub(" ", _PREDICATE.sub("", text))
    tags = _tags(name)
    letter, period = _letter(name, tags), _period(text)
    if _SHARE_OF.search(text):
        unit: Unit | None = Unit.PCT
    elif Topic.TOTAL in topics_of(text) and not tags:
        return Label(None, period, Unit.TOTAL)
    else:
        unit = _UNITS.get(last_topic(text, (Topic.VOTES, Topic.PERCENTAGE)))
    # A percentage's name says "percentage" even where it stands over votes.
    is_name = letter and not period and "%" not in text and unit is Unit.PCT
    return Label(letter, period, None if is_name else unit, bool(tags) and letter in (*tags, UNCLEAR))
