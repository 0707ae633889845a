"""The words that call a row a total or a balance."""

import re
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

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
_BALANCES = ("opening balance", "closing balance")
_OPENING = re.compile(r"opening|previous|initial|start|brought|b/f", re.I)
_CLOSING = re.compile(r"closing|current|present|final|\bend|carried|c/f", re.I)
_NAME_LIKE_TOTAL = re.compile(r"(?:Total|Balance|Aggregate) (?!(?:for|of|held|by)\b)\w+ \w", re.I)  # and then "Pty Ltd"


def _spelt(text: str) -> str:
    """A balance has a date and a count as a trade has, so its label must be known through OCR's slips."""
    text = " ".join(text.split())
    near = process.extractOne(text.lower(), _BALANCES, scorer=OSA.distance, score_cutoff=3) if len(text) < 18 else None
    return near[0] if near else text


@lru_cache(maxsize=1_000)
def labels_total(text: str) -> bool:
    if text[1:2].isdigit() or "$" in text or not _SUMMARY.match(text := _spelt(text)):
        return False
    return not (_NAME_LIKE_TOTAL.match(text) and ends_entity(text))


def is_summary(cells: list[str]) -> bool:
    return any(map(labels_total, cells))


def opens_balance(cells: list[str]) -> bool:
    return any(_OPENING.search(_spelt(cell)) for cell in cells if labels_total(cell))


def closes_balance(cells: list[str]) -> bool:
    return any(_CLOSING.search(_spelt(cell)) for cell in cells if labels_total(cell))
