"""Undoes OCR's usual slips in figures and dates. Text layers never come here."""

import re
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from formnlu_core.domain.vocabulary import MONTH, MONTHS

_DIGITS = str.maketrans("OoDlI|SB", "00011158")
_MOSTLY_DIGITS = re.compile(r"(?<![A-Za-z])[OoDlI|SB]{1,2}(?=[,./]?\d)|(?<=[\d,])[Oo]{1,2}(?!\S)")
_DAY = re.compile(rf"(?:^|(?<=day, ))[BSlI](?=[- /]?(?i:{MONTH}))")
# A count's thousands may be parted by anything, or by nothing. In handwriting a comma can be as long as a slash.
_THOUSANDS = re.compile(r"(?<![\w,./])[1-9]\d{0,8}(?:(?: ?[,./]{1,2} ?| )(?:\d{3}){1,2}(?!\d))+")
_SPLIT_GROUP = re.compile(r"(?<=\d,\d) (?=\d\d(?!\d))|(?<=\d,\d\d) (?=\d(?!\d))")  # "10,0 00"
_POINTED = re.compile(r"\d\d?[,.]\d\d?[,.]\d{2,4}")
_SEPARATED = re.compile(r"(?<![\d,.])\d+(?:\s?[,.]{1,2}\s?\d+)+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+(?P<cents>_\d\d)?|[1-9]\d{0,2}(?:_\d{3})*_\d{3}(?P<joined>\d\d)")
_WELL_FORMED = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)?(?:\.\d+)?")
_FIGURE = re.compile(r"\d(?:[\d,.]*\d)?")
_DOLLAR = re.compile(r"(?<!\S)(?:(-?)S(?= ?\n?\d)|(?P<after>A|US|NZ)S(?!\S))")
_CENT = re.compile(r"(?<=\d)(?:[£$](?= ?[a-z]|$)|[a-z#](?= (?:p|each)))")  # the recognisers know no cent sign
_AT = re.compile(r"^[\dWQGa-z](?= \$\d)")
_LOST_POINT = re.compile(r"(\d[,.]\d{3}(?= \d\d$)|^\$?0(?= \d+$)|^\$?\d(?= \d{4}$)) ")
_WALL = re.compile(r"(?<=\d)[\[\]]+|^,(?=\d)|(?<=\.\d\d),$")  # a rule beside a figure
_TO = re.compile(
    r"(?:(?<=[/-]\d{4})|(?<=[/-]\d\d )|(?<=\w[/-]\d\d)(?<!19|20)(?!\d\d[/-]))"  # after a year
    r"[\s.]?(?:[1l][o0]|t[0o]|[it][on])(?=\s|$|\d\d?[-/ ])"
)
_RAISED = re.compile(rf"(?<=\d)(?:[\"'*^]+[a-z]?|[a-z][\"'*^]+|[mnhd]) ?(?=(?i:{MONTH})[a-z]* \d)")  # the "th" of "6th"
_TIME = re.compile(r"(?<=\d) [012]?\d[:.][0-5]\d[:.][0-5]\d$")
_SPACED = re.compile(r"(?<=\w) (?=[-/]\w)|(?<=\w[-/]) (?=\w)")
_MONTHS = [*(name[:3] for name in MONTHS), *MONTHS]
_LABELS = {"print": 1, "name": 1, "date": 1, "capacity": 2}  # and the slips allowed in each


def _in_digits(text: str) -> str:
    return _MOSTLY_DIGITS.sub(lambda found: found[0].translate(_DIGITS), text)


def _regrouped(figure: str, whole: bool) -> str:
    """A point and a comma differ by a pixel, but the groups of digits tell which is which."""
    parts = re.split(r"[,.\s]+", figure)
    grouped = _GROUPED.fullmatch("_".join(parts))
    if not grouped:
        return ".".join(parts) if len(parts) == 2 and len(parts[1]) != 3 and not whole else figure
    if grouped["joined"]:
        return figure if whole or "," not in figure else f"{','.join(parts)[:-2]}.{grouped['joined']}"
    if grouped["cents"]:
        return f"{','.join(parts[:-1])}.{parts[-1]}"
    return ",".join(parts) if whole or len(parts) > 2 or "." not in figure else ".".join(parts)


@lru_cache(maxsize=1_000)
def mend_count(text: str) -> str:
    text = _SPLIT_GROUP.sub("", _in_digits(_WALL.sub(" ", text).strip()))
    text = _THOUSANDS.sub(lambda found: f"{int(''.join(filter(str.isdigit, found[0]))):,}", text)
    return _SEPARATED.sub(lambda found: _regrouped(found[0], whole=True), text)


@lru_cache(maxsize=1_000)
def mend_money(text: str) -> str:
    text = _DOLLAR.sub(lambda found: f"{found['after'] or found[1]}$", _CENT.sub("c", _WALL.sub(" ", text).strip()))
    text = _LOST_POINT.sub(r"\1.", _AT.sub("@", _in_digits(text)))
    return _SEPARATED.sub(lambda found: _regrouped(found[0], whole=False), text)


@lru_cache(maxsize=1_000)
def mend_date(text: str) -> str:
    def month(word: re.Match[str]) -> str:
        near = process.extract(word[0].lower(), _MONTHS, scorer=OSA.distance, score_cutoff=1)
        return near[0][0].capitalize() if near and near[0][1] and len({name[:3] for name, *_ in near}) == 1 else word[0]

    text = text.replace(",", ".") if _POINTED.fullmatch(text) else text
    text = _TIME.sub("", _RAISED.sub(" ", text))
    text = _DAY.sub(lambda found: found[0].translate(_DIGITS), text)
    text = _SPACED.sub("", _TO.sub(" to ", text)).replace("  ", " ").replace(" \n", "\n").strip()
    return re.sub(r"(?:^|(?<=\d[- /]))[A-Za-z]{3}(?=[-/\s]?\d)|[A-Za-z]{5,}", month, _in_digits(text))


def is_well_formed(text: str) -> bool:
    """Whether each of its figures is grouped as a figure is."""
    return all(_WELL_FORMED.fullmatch(figure) for figure in _FIGURE.findall(text))


def mend_signature_labels(text: str) -> str:
    """The form prints the short ones in lower case, which tells them from a name such as Dave."""

    def label(word: re.Match[str]) -> str:
        for known, slips in _LABELS.items():
            if OSA.distance(word[0].lower() if slips > 1 else word[0], known) <= slips and word[0][1:].islower():
                return known if word[0].islower() or slips > 1 else word[0]
        return word[0]

    return re.sub(r"[A-Za-z]{3,}", label, text)
