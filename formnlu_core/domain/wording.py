"""Compares a page's text with the forms' own wording, whatever its case, spacing and punctuation."""

import re
import string
from collections.abc import Iterable

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_IGNORED = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))
_NOTE_NUMBER = re.compile(r"\(\d\)")


def squash(text: str) -> str:
    return text.encode("ascii", "ignore").translate(_LOWER, _IGNORED).decode()


def squash_all(wordings: Iterable[str]) -> tuple[str, ...]:
    """Without the numbers of ASIC's notes, which filers change and drop."""
    return tuple(dict.fromkeys(squash(_NOTE_NUMBER.sub("", wording)) for wording in wordings))
