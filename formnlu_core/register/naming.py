"""When two names are the same name, and what a name shows of its bearer."""

import re
import unicodedata
from enum import StrEnum

from formnlu_core.normalise.vocabulary import LEGAL_FORMS, SHORT_FORMS

_SPELLINGS = {
    "ltd": "limited",
    "proprietary": "pty",
    "corp": "corporation",
    "co": "company",
    "inc": "incorporated",
    "&": "and",
}
_PHRASES = re.compile(r"\bp/l\b|\bno liability\b")
_WORD = re.compile(r"[^\W_]+|&")
_ACCENT = re.compile("[\u0300-\u036f]")
_FORMS_AT_END = re.compile(r"(?:pty|limited|nl)+$")
_AND_OTHERS = re.compile(r"subsidiar|affiliat|associate[sd]\b|related|controlled|entities|;|annexure|schedule", re.I)
_RENAMED = re.compile(r"formerly|previously", re.I)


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
    words = [_SPELLINGS.get(word, word) for word in _WORD.findall(name)]
    return words[1:] if len(words) > 1 and words[0] in {"the", "mr"} else words
