"""Knows the printed directions and the terms of securities loans, whose sentences give a record nothing."""

import re

AGREEMENT = re.compile(r"(?:\w{1,2}[.)] )?(?:type of agreement|parties to (?:the )?agreement|holder of voting r)", re.I)
DIRECTIONS = re.compile(r"(?:DIRECTIONS|Directions|GUIDE)$")
_ATTACHMENT = re.compile(r"\W*(?:this is (?:the )?)?(?:annex|attachment)", re.I)
_SMALL_WORD = re.compile(r"\b[a-z]{2,}")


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
