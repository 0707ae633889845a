"""Undoes OCR's usual slips, where a column says what its cells must be. Text layers never come here."""

import calendar
import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

_DIGITS = str.maketrans("OoDlI|SB", "00011158")
_MOSTLY_DIGITS = re.compile(r"(?<!\S)(?=\S*\d\S*\d)[\dOoDlI|SB,./()$-]+(?!\S)")
_POINT_FOR_COMMA = re.compile(r"(?<=\d)\.(?=\d{3}\b)")
_COMMA_FOR_POINT = re.compile(r"(?<=\d,\d{3}),(?=00\b)")
_TO = re.compile(r"(?:(?<=/\d{4})|(?<=/\d\d ))\s?(?:1o|t0|10|lo)(?=\s|$)")
_MONTHS = [name.lower() for name in calendar.month_name[1:]]
_LABELS = {"print": 1, "name": 1, "date": 1, "capacity": 2}  # and the slips allowed in each


def mend_money(text: str) -> str:
    return _MOSTLY_DIGITS.sub(lambda word: word[0].translate(_DIGITS), text)


def mend_count(text: str) -> str:
    return _COMMA_FOR_POINT.sub(".", _POINT_FOR_COMMA.sub(",", mend_money(text)))


def mend_date(text: str) -> str:
    def month(word: re.Match[str]) -> str:
        found = process.extractOne(word[0].lower(), _MONTHS, scorer=OSA.distance, score_cutoff=1)
        return found[0].capitalize() if found and len(found[0]) > 4 and word[0].lower() != found[0][:4] else word[0]

    return re.sub(r"[A-Za-z]{4,}", month, mend_money(_TO.sub(" to", text)))


def mend_signature_labels(text: str) -> str:
    """The form prints the short ones in lower case, which tells them from a name such as Dave."""

    def label(word: re.Match[str]) -> str:
        for known, slips in _LABELS.items():
            if OSA.distance(word[0].lower() if slips > 1 else word[0], known) <= slips and word[0][1:].islower():
                return known if word[0].islower() or slips > 1 else word[0]
        return word[0]

    return re.sub(r"[A-Za-z]{3,}", label, text)
