"""Classes of securities."""

import re

from formnlu_core.normalise.text import POINTER, is_blank, is_reference, tidy

_MARKS = re.compile(
    rf"\(?(?<!convertible )(?<!capital ){POINTER}(?: above| below)?\)?|\(\d\)|\[\d\]|[*#^]+\d?|(?<=shares)\d\b", re.I
)
_COUNT = r"[-+(]? ?\d[\d,.]*\)?"
_LEADING_COUNT = re.compile(rf"^{_COUNT}(?: x| -)? (?!%|cents?\b)|^\(?\d\d?[).]?(?=[A-Z][A-Za-z]{{2}})")  # or a row's
_TRAILING_COUNT = re.compile(rf"(?<!class)(?<!series)(?<!tranche)(?<!no\.)(?<!\$) {_COUNT}$", re.I)
_REPEATED = re.compile(r"(\w{3}.*?)(?:[ ,;/|]+\1)+", re.I)  # once for each period's figures
_WORD = re.compile(r"[^\W\d]{2}|\w\.\w\.|\w/\w")
_SENTENCE = re.compile(
    r"\W*(?:note\b|nb\b|n\.b\.|based (?:up)?on|calculated|this\b|these\b|please\b|as at\b|nil\W*$)"
    r"|.*\b(?:is|are|was|were|has|have)\b.*\b(?:based|calculated|disclosed|issue|relevant interest)\b",
    re.I,
)
_LONGEST = 25  # words: more than that is a footnote
_TOTAL = re.compile(r"\b(?:(?:grand)?totals?|aggregated?|combined|overall)\b", re.I)
_PART_TOTAL = re.compile(r"\bsub[ -]?totals?\b|\btotal return\b", re.I)
_BARE_TOTAL = re.compile(r"\W*(?:grand ?|sub[ -]?)?totals?\W*", re.I)

# In the order in which they are tried: "options over ordinary shares" are options.
_RANKS = tuple(
    (rank, re.compile(pattern, re.I))
    for rank, pattern in (
        (6, r"\b(?:options?|opts?|warrants?|rights?|notes?|bonds?|debentures?|swaps?|derivatives?|non[ -]?voting)\b"),
        (5, r"\b(?:pref\w*|convert\w+|redeemable|deferred|performance|hybrids?|cps|rps)\b"),
        (3, r"\b(?:part(?:ial)?ly|contributing|instal+ments?|ad[rs]s?|gdrs?|american deposit[ao]ry)\b"),
        (0, r"\b(?:ord\w*|ofp|f\.?p\.?[osu]s?|common|stapled|fully[ -]?paid)\b"),
        (1, r"\b(?:shares?|units?|stock|securities|voting|cdis?|chess|cufs|equity)\b"),
    )
)
_UNKNOWN_RANK = 2
# "Ordinary shares (including those under options)" are ordinary shares.
_QUALIFICATION = re.compile(r"(?<=\w)\W+(?:includ\w+|incl|exclud\w+|with|carrying)\b.*", re.I)


def parse_class(text: str) -> str | None:
    """The class as written, less footnote marks and any count beside it. A footnote or a bare "Total" is none."""
    if is_blank(text) or is_reference(text):
        return None
    text = tidy(text)
    if _SENTENCE.match(text) or _BARE_TOTAL.fullmatch(text) or text.count(" ") >= _LONGEST:
        return None
    text = " ".join(_MARKS.sub(" ", text).split())
    shorter = _LEADING_COUNT.sub("", text)
    text = (_TRAILING_COUNT.sub("", text) if shorter == text else shorter).strip(" ,;:-|")
    text = repeated[1] if (repeated := _REPEATED.fullmatch(text)) else text
    return text if _WORD.search(text) or (len(text) == 1 and text.isupper()) else None


def is_total(text: str) -> bool:
    """Whether a row's label, or a table's caption, marks the sum of those before it."""
    text = tidy(text)
    return text.count(" ") < 8 and bool(_TOTAL.search(text)) and not _PART_TOTAL.search(text)


def voting_rank(text: str) -> int:
    """From 0 for ordinary shares and stapled securities to 6 for what seldom votes, such as options."""
    text = _QUALIFICATION.sub("", tidy(text))
    return next((rank for rank, pattern in _RANKS if pattern.search(text)), _UNKNOWN_RANK)
