"""What a prompt or a header is about, told from its words. It serves where a form's own wording is not known."""

import re
from enum import IntEnum
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein


class Topic(IntEnum):
    """Each is a feature of the pointer's, so a new one goes last."""

    PREVIOUS = 0
    PRESENT = 1
    MOVEMENT = 2
    GIVEN = 3
    DATE = 4
    EVENT = 5
    LODGEMENT = 6  # of this notice, which has days of its own
    COMPANY = 7
    HOLDER = 8
    NAME = 9
    ID = 10
    ASIDE = 11  # someone or something other than the two parties
    MARKET = 12
    VOTING_POWER = 13
    HOLDING = 14
    TOTAL = 15
    VOTES = 16
    PERCENTAGE = 17


_PATTERNS = {
    topic: re.compile(pattern, re.I)
    for topic, pattern in {
        Topic.PREVIOUS: r"previous|\b(?:prior|last|before|earlier)|last(?:notice| ?disc)"
        r"|\b(?:prev|former|opening|old)\b",
        Topic.PRESENT: r"present(?:\b|(?=[nvp]))|current|this ?(?:notice|disclosure)|\bafter|\b(?:now|new|closing)\b",
        Topic.MOVEMENT: r"movement|\bchange|dif+eren|increase|decrease|varia[nt]|\+/-|\bmove\b",
        Topic.GIVEN: r"given|lodge|served|\bsent\b|filed|provided|submitted",
        Topic.DATE: r"\bdate",
        Topic.EVENT: r"event|chang|bec[oa]m|beg[aiu]n|ceas|cessation|effective|arose|occur|movement|trigger|situation"
        r"|relevant date|commenc|initial",
        Topic.LODGEMENT: r"aware|\bsign|\bmade\b|of (?:this |the )?(?:notice|disclosure)\b|^notice date|^date lodged",
        Topic.COMPANY: r"6c\b|entity|company|issuer|scheme|\bbody|target|^to\b",
        Topic.HOLDER: r"disclos[ei][rn]|holder|person|filer|notifier|^from\b",
        Topic.NAME: r"\bname",
        Topic.ID: r"\b(?:a\.?c\.?n|arsn|abn|arbn)|registration|identifier",
        Topic.ASIDE: r"\bgroup|member|contact|address|phone|e-?mail|\bcode\b|ticker|associate|behalf|summary for",
        Topic.MARKET: r"\b(?:nzx|asx)|exchange\b",
        Topic.VOTING_POWER: r"voting ?power|(?-i:\bB\b)",
        Topic.HOLDING: r"holding|deemed|(?-i:\bA\b)",
        Topic.TOTAL: r"total (?:votes|voting|number of|(?:number )?in class)|on issue|issued|denominator",
        Topic.VOTES: r"votes|number|\bno\.",
        Topic.PERCENTAGE: r"per ?cent|(?<![\d ]) ?%|^%|[a-z] %",
    }.items()
}

_CLASS = re.compile(r"(?!.*(?:votes|total|number|issue\b)).*(?:\bord|share|unit|stapled|cdi|fpo|stock|paid)", re.I)


_WORD = re.compile(r"[A-Za-z0]{4,}")
# The words on which a label's meaning turns, and words that must not be taken for them.
_KEY_WORDS = (
    *("previous", "previously", "present", "current", "notice", "before", "after", "last", "from", "movement"),
    *("physical", "physically", "settleable", "settlement", "derivative", "derivatives", "offsetting", "relatable"),
    *("holding", "percentage", "voting", "votes", "deemed", "relevant", "lodged", "given"),
    *("effective", "settled", "trigger"),
)
_OTHER_WORDS = frozenset({"list", "least", "lost", "past", "east", "notes", "give", "holdings", "percentages"})
_NON = re.compile(r"\b([Nn]o)m\b")


def respelt(text: str) -> str:
    """With OCR's slips in those words mended."""

    def nearest(found: re.Match[str]) -> str:
        word = found[0].lower()
        match = process.extractOne(word, _KEY_WORDS, scorer=Levenshtein.distance, score_cutoff=1 + (len(word) > 8))
        if not match or not match[1] or word in _OTHER_WORDS or found[0][-1].isupper():  # as in "holdingA"
            return found[0]
        return match[0].capitalize() if found[0][0].isupper() else match[0]

    return _WORD.sub(nearest, _NON.sub(r"\1n", text))


def names_class(text: str) -> bool:
    return _CLASS.match(text) is not None


@lru_cache(maxsize=1_000)
def topics_of(text: str) -> frozenset[Topic]:
    return frozenset(topic for topic, pattern in _PATTERNS.items() if pattern.search(text))


def last_topic(text: str, topics: tuple[Topic, ...]) -> Topic | None:
    """Which of these the text names last."""
    places = {topic: found.end() for topic in topics for found in _PATTERNS[topic].finditer(text)}
    return max(places, key=places.__getitem__, default=None)
