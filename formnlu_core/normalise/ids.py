"""ACNs, ARSNs and ARBNs (nine digits, one check rule) and ABNs (eleven)."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from stdnum.au import abn, acn

from formnlu_core.normalise.text import POINTER, tidy

_LABEL = r"(?:a\.? ?(?:c|b|r\.? ?[sb])\.? ?n\b\.?|a(?:c|b|r[sb])n)"
_LENGTHS = range(8, 13)  # a filer's slip of one digit is published as written
_RUN = re.compile(r"\d+(?:(?: ?[.-] ?|[ ,])\d+)*", re.A)
_DIGITS = re.compile(r"\d+", re.A)
_ASIDES = re.compile(rf"{POINTER}|\(\d\)|(?<![\d.-])\d\d?[./-]\d\d?[./-]\d{{2,4}}(?![\d.-])", re.I)
_FOREIGN_REGISTER = (
    r"(?<!australian )(?:company|co|registered|registration|reg)\W{1,2}(?:no|number)|nzbn|nzcn|uen|crn|lei|cik"
    r"|(?:registered|incorporated) in (?!australia)[a-z ]{3,20}\W{1,2}(?:no|number)"
    r"|ein|hrb|(?<![a-z] )(?:uk|nz|usa?|hk|bvi|bermuda|cayman|jersey|singapore|hong kong|new zealand)"
    rf"(?: (?:exempted|company|co))*+\b(?!\)|\W*{_LABEL})"
)
_OTHER_REGISTER = re.compile(rf"\b(?:{_FOREIGN_REGISTER}|afsl|isin|tel|telephone|phone|ph|fax)\W*$", re.I)
_FOREIGN_ID = re.compile(
    rf"(?i:\b(?:{_FOREIGN_REGISTER}))\W*([A-Z]{{0,4}} ?\d[\dA-Z]*(?:[ -]\d+|-[A-Z]\b)*)|^(942\d{{10}})$"  # or an NZBN
)
_NONE = re.compile(r"\bn[/.]?a\b|\bnot applicable\b", re.I)
_GARBLED_BEFORE = re.compile(rf"(?<![a-z.])(?!{_LABEL}$|no$)[a-z]{{1,2}}$|\d{{4}}(?!{_LABEL}$)[a-z]+$", re.I)
_GARBLED_AFTER = re.compile(r"[a-z]{1,2}(?![a-z])", re.I)
_BARE = re.compile(rf"\W*(?:{_LABEL}\W*)*(?:no\W*)?[\d -]+\W*", re.I)


def parse_id(text: str) -> str | None:
    """The digits in an ID box, as written. Of several IDs the first, which is the first-named entity's."""
    return next(_ids(tidy(text)), None)


def listed_ids(text: str) -> list[str | None]:
    """Each ID in a box, in order, with None for each "N/A" among them."""
    first, *others = (list(_ids(part)) for part in _NONE.split(tidy(text)))
    return [*first, *(digits for found in others for digits in (None, *found))]


def parse_foreign_id(text: str) -> str | None:
    """A number that is said to be of another country's register, as written."""
    found = _FOREIGN_ID.search(tidy(text))
    return found and (found[1] or found[2])


def is_bare_id(text: str) -> bool:
    """Whether the text is one ID, and at most its label."""
    return bool(_BARE.fullmatch(tidy(text)) and parse_id(text))


@lru_cache(maxsize=64)  # a notice asks about its two or three numbers many times
def is_valid(digits: str) -> bool:
    """Whether these nine or eleven digits pass their check."""
    register = {9: acn, 11: abn}.get(len(digits))
    return bool(register and digits.isdigit() and digits.strip("0") and register.is_valid(digits))


def acn_of(digits: str) -> str | None:
    """The nine-digit number of a valid ID. A company's ABN ends in its ACN; other bodies' ABNs hold none."""
    return digits[-9:] if is_valid(digits) and is_valid(digits[-9:]) else None


def _ids(text: str) -> Iterator[str]:
    text = _ASIDES.sub(";", text)
    for run in _RUN.finditer(text):
        before = text[max(run.start() - 40, 0) : run.start()]
        if _OTHER_REGISTER.search(before) or _GARBLED_BEFORE.search(before) or _GARBLED_AFTER.match(text, run.end()):
            continue
        starts = list(accumulate(_DIGITS.findall(run[0])[:60]))
        if len(starts[-1]) in _LENGTHS:
            yield starts[-1]
        else:  # several IDs in a row: only the check digit shows where the first ends
            start = 0
            for digits in starts:
                if is_valid(digits[start:]):
                    yield digits[start:]
                    start = len(digits)
