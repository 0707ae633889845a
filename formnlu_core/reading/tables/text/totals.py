"""The words that call a row a total or a balance."""

import re
from functools import lru_cache

from formnlu_core.reading.tables.text.cells import ends_entity

_SUMMARY = re.compile(
    r"\W*(?:(?:sub\W?|grand |net )?totals?\b(?! return| produce)|balance\b(?! fund| sheet)|aggregate\b"
    r"|net (?:change|movement|position)"
    r"|(?:previous|current|present|initial|final|start\w*|end\w*) (?:balance|position|holding|total)"
    r"|(?:opening|closing) (?:balance|position|holding|total|number|no\b|quantity|units|shares)"
    r"|(?:holding|position|shares held|interest) (?:as )?(?:at|on|per)\b|(?:brought|carried) forward|[bc]/f\b)"
    r"|.{3,80} (?:sub\W?)?total\W*$",
    re.I,
)
_NAME_LIKE_TOTAL = re.compile(r"(?:Total|Balance|Aggregate) (?!(?:for|of|held|by)\b)\w+ \w", re.I)  # and then "Pty Ltd"


@lru_cache(maxsize=1_000)
def labels_total(text: str) -> bool:
    if text[1:2].isdigit() or "$" in text or not _SUMMARY.match(text := " ".join(text.split())):
        return False
    return not (_NAME_LIKE_TOTAL.match(text) and ends_entity(text))


def is_summary(cells: list[str]) -> bool:
    return any(map(labels_total, cells))
