"""What a label or a column's header says of the figures under it: which percentage, which period, and which unit."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from formnlu_core.domain.forms.new_notice import CUE_ORDER, PERCENTAGES
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.text import ATTACHMENT
from formnlu_core.reading.kie.topics import Topic, last_topic, topics_of
from formnlu_core.reading.values.figure_lines import Unit

UNCLEAR = "?"  # in place of a letter, where a label names two percentages
_CUES = {one.letter: re.compile(one.cue) for one in PERCENTAGES}
_PARTS = "DEFG"  # whose names are particular enough to contradict a letter
_FORMULA = re.compile(
    r"=[^)]*|\((?:[^()]*\+|[^()]*\b(?:includ|exclud|sum of|part of))[^()]*\)?|\b[A-G](?: ?\+ ?[A-G])+\b"
)
_OTHER_LETTER = re.compile(rf"(?i:{ATTACHMENT}|class|part|table|series|note|in|of|and) [\"'(]?[A-G]\b")
_TAG = re.compile(r"[(\[]([A-G])[)\]]|^\W*([A-G])(?![a-z/])\b|(?<![A-Za-z/])([A-G])[\W\d]*$")
_LEADS = re.compile(r"\b(?:(from|was)|(to)|(by))\W*$")


class Period(StrEnum):
    PREVIOUS = "previous"
    PRESENT = "present"
    MOVEMENT = "movement"


_PERIODS: dict[Topic | None, Period] = {
    Topic.PREVIOUS: Period.PREVIOUS,
    Topic.PRESENT: Period.PRESENT,
    Topic.MOVEMENT: Period.MOVEMENT,
}
_UNITS: dict[Topic | None, Unit] = {Topic.VOTES: Unit.VOTES, Topic.PERCENTAGE: Unit.PCT}


@dataclass(frozen=True, slots=True)
class Label:
    letter: str | None = None
    period: Period | None = None
    unit: Unit | None = None

    def __bool__(self) -> bool:
        return bool(self.letter or self.period or self.unit)

    def __or__(self, other: "Label") -> "Label":
        """What this says, and the other where this is silent."""
        return Label(self.letter or other.letter, self.period or other.period, self.unit or other.unit)


def _tags(text: str) -> set[str]:
    return {"".join(groups) for groups in _TAG.findall(_OTHER_LETTER.sub(" ", text).strip())}


def _letter(text: str) -> str | None:
    """Its own letter if it has one and its name does not gainsay it, and else the letter of its name."""
    text = _FORMULA.sub(" ", text)
    tags, letters, named = _tags(text), squash(text), []
    for letter in CUE_ORDER:
        letters, count = _CUES[letter].subn("|", letters)
        named += [letter] * bool(count)
    parts = {letter for letter in named if letter in _PARTS}
    if len(tags) == 1:
        tag = tags.pop()
        return tag if tag in named or not (parts or (named and tag not in _PARTS and tag != "C")) else UNCLEAR
    return UNCLEAR if tags or len(parts) > 1 else next(iter(named), None)


@lru_cache(maxsize=2048)
def label_of(text: str) -> Label:
    letter, topics = _letter(text), topics_of(text)
    period = _PERIODS.get(last_topic(text, (Topic.PREVIOUS, Topic.PRESENT, Topic.MOVEMENT)))
    if Topic.MOVEMENT in topics and re.match(r"\W*(?:net )?(?:movement|change|difference)", text, re.I):
        period = Period.MOVEMENT  # "Change since the previous notice"
    elif period is Period.MOVEMENT:
        period = _PERIODS.get(last_topic(text, (Topic.PREVIOUS, Topic.PRESENT)), period)  # "Before the change"
    if Topic.TOTAL in topics and not (letter and _tags(text)):
        return Label(None, period, Unit.TOTAL)
    unit = _UNITS.get(last_topic(text, (Topic.VOTES, Topic.PERCENTAGE)))
    # A percentage's name says "percentage" even where it stands over votes.
    return Label(letter, period, None if letter and not period and "%" not in text and unit is Unit.PCT else unit)


def lead_of(text: str) -> Label:
    """Of the words that run on into a figure, as in "rose from 2% to 3%"."""
    lead = _LEADS.search(text)
    return (
        replace(label_of(text), period=list(Period)[lead.lastindex - 1]) if lead and lead.lastindex else label_of(text)
    )
