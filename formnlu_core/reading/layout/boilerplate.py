"""Knows printed directions, the terms of securities loans and attached contracts, whose sentences give nothing."""

import re

AGREEMENT = re.compile(r"(?:\w{1,2}[.)] )?(?:type of agreement|parties to (?:the )?agreement|holder of voting r)", re.I)
DIRECTIONS = re.compile(r"(?:DIRECTIONS|Directions|GUIDE)$")
_ATTACHMENT = re.compile(r"\W*(?:this is (?:the )?)?(?:annex|attachment)", re.I)
_SMALL_WORD = re.compile(r"\b[a-z]{2,}")
_FIGURE = re.compile(r"\d(?:,\d{3}|\d{5}|[/.-]\w{1,9}[/.-]\d\d)")
_TITLE = re.compile(r"^(?:DIRECTIONS|GUIDE)\s*$", re.M)
_LANDMARK = re.compile(f"^(?:{_ATTACHMENT.pattern}|{AGREEMENT.pattern}|\\W*(?:sign|print name))", re.I | re.M)
_FORM_WORDS = ("relevant interest", "associat", "substantial", "addresses")
_FEWEST_CHARACTERS, _SMALL_SHARE, _TOP = 1500, 0.6, 200


def is_boilerplate(text: str) -> bool:
    """Whether a page's text is all directions or a contract: sentences with no count, date or landmark in them."""
    if len(text) < _FEWEST_CHARACTERS or _FIGURE.search(text) or _LANDMARK.search(text):
        return False
    if not _TITLE.search(text, 0, _TOP) and any(map(text.lower().__contains__, _FORM_WORDS)):
        return False
    words = text.split()
    return sum(map(str.islower, words)) > _SMALL_SHARE * len(words)


def in_boilerplate(texts: list[str], from_top: bool) -> list[bool]:
    """For each of a page's lines, from the top down. An annexure's title ends such a stretch."""
    within = []
    for text in texts:
        from_top = bool(AGREEMENT.match(text) or DIRECTIONS.match(text)) or (from_top and not _ATTACHMENT.match(text))
        within.append(from_top)
    return within


def starts_sentence(start: str) -> bool:
    """A list of names has few words in lower case."""
    return len(_SMALL_WORD.findall(start)) >= 2
