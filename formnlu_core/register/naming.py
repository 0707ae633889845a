"""When two names are the same name, and what a name shows of its bearer."""

import re
import unicodedata
from enum import StrEnum

from formnlu_core.domain.vocabulary import IN_FULL, LEGAL_FORMS, SHORT_FORMS

_PHRASES = re.compile(r"\bp/l\b|\bno liability\b")
_WORD = re.compile(r"[^\W_]+|&")
_ACCENT = re.compile("[\u0300-\u036f]")
_FORMS_AT_END = re.compile(r"(?:pty|limited|nl)+$")
_AND_OTHERS = re.compile(r"subsidiar|affiliat|associate[sd]\b|related|controlled|entities|;|annexure|schedule", re.I)
_RENAMED = re.compile(r"formerly|previously", re.I)
_CUSTODIAN = re.compile(r"custod|nominees?\b|trustees?\b|fiduciary|trust (?:company|services)|\bbank\b", re.I)
_IN_CUSTODY = re.compile(r"\b(?:as|acf)\b\W*(?:the )?(?:custodian|nominee|bare trustee)|\bacf\b", re.I)
_STRUCTURES = {"group", "trust", "fund", "holdings", "corporation", "company", "stapled", "and", "of"}


class Role(StrEnum):
    COMPANY = "company"
    HOLDER = "holder"


class Style(StrEnum):
    """What kind of bearer a name has, from the least to the most sure to own the ACN beside it."""

    FOREIGN = "0"  # Inc, LLC, plc: an Australian number is most often a subsidiary's
    BARE = "1"  # a person, a fund, or a name without its legal form
    GROUP = "2"  # an Australian company that speaks for others too
    PUBLIC = "3"
    PROPRIETARY = "4"


def name_key(name: str) -> str:
    """The same for every spelling of one name. Words are never dropped, but for a leading "The" or "Mr"."""
    return "".join(words_of(name))


def stem(key: str) -> str:
    """A name's key without its Australian legal form."""
    return _FORMS_AT_END.sub("", key) or key


def core_words(name: str) -> list[str]:
    """A name's words without those that only say how its bearer is organised."""
    words = words_of(name)
    return [w for w in words if w not in _STRUCTURES and w not in LEGAL_FORMS and w not in SHORT_FORMS] or words


def are_akin(name: str, other: str) -> bool:
    """Whether one name keeps enough of the other to be its successor: the first word, two others, or the initials."""
    one, two = core_words(name), core_words(other)
    if not one or not two:
        return False
    return one[0] == two[0] or len({*one} & {*two}) > 1 or _abbreviates(name, other) or _abbreviates(other, name)


def _abbreviates(short: str, long: str) -> bool:
    words = core_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", long))
    return len(words) > 2 and core_words(short)[0].startswith("".join(word[0] for word in words))


def is_custodian(name: str, text: str | None) -> bool:
    """Whether a party that acts for another only keeps its shares. A family's own trustee is itself the holder."""
    return bool(_CUSTODIAN.search(name) or _IN_CUSTODY.search(text or ""))


def style_of(name: str, text: str | None) -> Style:
    """`text` is all that stands in the name's box."""
    words = words_of(name)
    last = words[-1] if words else ""
    if last not in {"limited", "pty", "nl"} or "pte" in words:
        return Style.FOREIGN if last in LEGAL_FORMS or last in SHORT_FORMS else Style.BARE
    rest = (text or "")[len(name) :]
    proprietary = "pty" in words[-2:]
    for_others = _AND_OTHERS.search(rest) or ("group" in words and not proprietary)
    if for_others and not _RENAMED.search(rest):
        return Style.GROUP
    return Style.PROPRIETARY if proprietary else Style.PUBLIC


def words_of(name: str) -> list[str]:
    """In lower case, without accents or punctuation, and with each legal form in one spelling."""
    if not name.isascii():
        name = _ACCENT.sub("", unicodedata.normalize("NFKD", name))
    name = name.casefold().replace("pty.", "pty ").replace("co.l", "co l").replace(".", "")
    name = _PHRASES.sub(lambda found: "pty limited" if found[0] == "p/l" else "nl", name)
    words = [IN_FULL.get(word, word) for word in _WORD.findall(name)]
    return words[1:] if len(words) > 1 and words[0] in {"the", "mr"} else words
