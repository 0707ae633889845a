"""ACNs, ARSNs and ARBNs (nine digits, one check rule) and ABNs (eleven)."""

import re
from collections.abc import Iterator
from itertools import accumulate

from stdnum.au import abn, acn

from formnlu_core.normalise.names import ID_LABEL, split_first_named
from formnlu_core.normalise.text import POINTER, tidy

_LENGTHS = range(8, 13)  # a filer's slip of one digit is published as written
_RUN = re.compile(r"\d+(?:(?: ?[.-] ?|[ ,])\d+)*", re.A)
_DIGITS = re.compile(r"\d+", re.A)
_ASIDES = re.compile(rf"{POINTER}|\(\d\)|(?<![\d.-])\d\d?[./-]\d\d?[./-]\d{{2,4}}(?![\d.-])", re.I)
_OTHER_REGISTER = re.compile(
    r"\b(?:(?<!australian )(?:company|co|registered|registration|reg)\W{1,2}(?:no|number)|nzbn|nzcn|uen|crn|lei|cik"
    r"|(?:registered|incorporated) in (?!australia)[a-z ]{3,20}\W{1,2}(?:no|number)"
    r"|afsl|isin|tel|telephone|phone|ph|fax)\W*$",
    re.I,
)
_GARBLED_BEFORE = re.compile(rf"(?<![a-z.])(?!{ID_LABEL}$|no$)[a-z]{{1,2}}$", re.I)
_GARBLED_AFTER = re.compile(r"[a-z]{1,2}(?![a-z])", re.I)
# All that may stand between a name and its own number: defined terms, tickers and "and its subsidiaries".
_OWN_NUMBER = re.compile(
    r"(?:[\s,.:-]|[(\[][^()\[\]\d]{1,30}[)\]]|\"[^\"]{1,30}\""
    r"|(?:and|&) (?:its )?(?:subsidiaries|associates|affiliates|(?:related|controlled) (?:bodies corporate|entities)))*"
    rf"[(\[]? ?(?:{ID_LABEL}[ /]*)*(?:no\b|number\b)?[ .:#-]*(?=\d)",
    re.I,
)
_NAMED_BY_NUMBER = re.compile(rf"{ID_LABEL} ?\d", re.I)


def parse_id(text: str) -> str | None:
    """The digits in an ID box, as written. Of several IDs the first, which is the first-named entity's."""
    return next(_ids(tidy(text)), None)


def names_other_register(text: str) -> bool:
    """Whether the box's first number is said to be of another kind, such as a foreign company's."""
    number = _DIGITS.search(text := tidy(text))
    return number is not None and _OTHER_REGISTER.search(text[: number.start()]) is not None


def id_in_name(text: str) -> str | None:
    """The ID that a name box gives for its first-named entity, and not for one named later."""
    name, rest = split_first_named(text)
    if name and _NAMED_BY_NUMBER.match(name):  # a company with no name but its ACN
        return parse_id(name)
    gap = _OWN_NUMBER.match(rest) if name else None
    run = _RUN.match(rest, gap.end()) if gap else None
    return parse_id(run[0]) if run and not _GARBLED_AFTER.match(rest, run.end()) else None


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
        starts = list(accumulate(_DIGITS.findall(run[0])[:12]))
        if len(starts[-1]) in _LENGTHS:
            yield starts[-1]
        else:  # several IDs in a row: only the check digit shows where the first ends
            yield from filter(is_valid, starts)
