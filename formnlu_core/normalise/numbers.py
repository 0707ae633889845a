"""Votes, signed quantities and percentages."""

import re

from formnlu_core.normalise.text import POINTER, tidy

_USUAL = re.compile(r"-?(?:\d{1,15}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d\d?)?", re.A)
_NIL = re.compile(r"\W*(?:nil|none|zero|nought)\b\D*", re.I)
_ASIDES = re.compile(rf"{POINTER}|[*#^~]|\b(?:class|series|tranche) \d\b(?![,.]\d)", re.I)
_BRACKETS = re.compile(r"\([^()]*(?:\)|$)|\[[^\[\]]*(?:\]|$)")
_BASIS = re.compile(r"\b(?:based (?:up)?on|calculated|out of|being|representing|as at|assuming)\b.*", re.I)
_BOUND = re.compile(
    r"[<>\u2264\u2265]|\b(?:(?:less|more|greater|fewer) than|up to|at least|below|under|over) ?\d", re.I
)
_LARGE_COUNT = re.compile(r"(?<![\d,.$])(?:\d{1,3}(?:,\d{3}){2,4}|\d{2,3},\d{3}|\d{5,12})(?![,.]?\d)", re.A)
_DIGIT = re.compile(r"[0-9]")

# Digits, with whatever might group them. `_values` decides whether they make one number.
_FIGURE = re.compile(r"\.?\d+(?:(?: ?[,.'] ?| )\d+)*", re.A)
_NOT_COUNTS = re.compile(
    r"(?:[a-z]{0,3}[$\u00a3\u20ac]|@) ?\$?\d[\d,.]*|\d[\d,.]* ?(?:%|cents?\b|per ?cent\b)|\b\d\d?c\b", re.I
)
_COMMA_GROUPED = re.compile(r"(?:\d+(?:[,']\d{3})*)?(?:\.\d+)?")
_OTHERWISE_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?: \d{3})+(?:\.\d\d?)?|(?:[.,]\d{3}){2,})")
_CONTINENTAL = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+,\d\d?")
_THREE_DECIMALS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})*\.\d{3}")
# One or two letters against a figure, or a stray mark within it, are misread digits or a scale: "1,2O4", "5m".
_GARBLED_BEFORE = re.compile(r"(?:(?<![a-z])[a-z]{1,2},?|(?<![a-z]),|[/?|])$", re.I)
_GARBLED_AFTER = re.compile(r"[,.]?[a-z]{1,2}(?![a-z])|[/?|]| ?(?:m|k|mn|bn|mil|million|billion|thousand)\b", re.I)
_MINUS_BEFORE = re.compile(r"(?:^\W*- ?|[ (:]-)$")
_OPENED = re.compile(r"\( ?-? ?$")
_LONGEST = 15  # digits that a float holds exactly

_PERCENT = re.compile(r"(?<![\d,.])(\.?\d+(?:[.,]\d+)*)\.?( ?(?:%|per ?cent))?", re.A | re.I)
_SPACED_POINT = re.compile(r"(?<=\d) ?([.,])+ ?(?=\d)")


def parse_votes(text: str) -> float | None:
    """A count of votes or securities, with its fraction if it has one. "Nil" is 0."""
    readings = vote_readings(text)
    return readings[0] if len(readings) == 1 else None


def vote_readings(text: str) -> tuple[float, ...]:
    """All that a count may mean, the likelier first.

    "17,288.399" has two readings, since its point may be a slip for a comma. Only the voting power can tell.
    """
    if _USUAL.fullmatch(text):
        return () if text[0] == "-" else (float(text.replace(",", "")),)
    value, figure = _count(text)
    if value is None or value < 0:
        return ()
    if _THREE_DECIMALS.fullmatch(figure):
        regrouped = float(round(value * 1000))
        return (value, regrouped) if value.is_integer() and "," in figure else (regrouped, value)
    return (value,)


def parse_quantity(text: str) -> float | None:
    """A number of securities, negative where it has a minus sign or stands in brackets."""
    if _USUAL.fullmatch(text):
        return float(text.replace(",", "")) + 0.0  # adding zero turns -0.0 into 0.0
    return _count(text)[0]


def parse_percentage(text: str) -> float | None:
    """Voting power, 0-100, with or without its sign. A bound, such as "less than 5%", is no value."""
    text = _SPACED_POINT.sub(r"\1", _ASIDES.sub(" ", tidy(text))).strip()
    if _NIL.fullmatch(_BRACKETS.sub("", text)):
        return 0.0
    main = _without_remarks(text)
    # In "1,000,000 (5.2%)" the remark is the value.
    found = _percentages(main) or [p for p in _percentages(text) if p[1]]
    if len({value for value, _ in found}) != 1 or _BOUND.search(main):
        return None
    return found[0][0]


def counts_in(text: str) -> list[int]:
    """Each whole number of five digits or more, wherever it stands in the text."""
    return [int(count.replace(",", "")) for count in _LARGE_COUNT.findall(text)]


def parse_stated_total(text: str) -> int | None:
    """The votes on issue in a remark such as "5.2% (based on 1,000,000 shares on issue)"."""
    basis = _BASIS.search(tidy(text))
    counts = counts_in(basis[0]) if basis else []
    return counts[0] if len(counts) == 1 else None


def _percentages(text: str) -> list[tuple[float | None, bool]]:
    """Each figure that could be a percentage (None if it is malformed), and whether it bears the sign."""
    found: list[tuple[float | None, bool]] = []
    for match in _PERCENT.finditer(text):
        figure, signed = match[1], bool(match[2])
        if not signed and "," in figure and _COMMA_GROUPED.fullmatch(figure):
            continue  # a count of shares
        figure = figure.replace(",", ".")
        before = text[: match.start()]
        garbled = _GARBLED_BEFORE.search(before) or (not signed and _GARBLED_AFTER.match(text, match.end()))
        sound = figure.count(".") <= 1 and float(figure) <= 100 and not garbled and not before.endswith(("$", "-"))
        found.append((float(figure) if sound else None, signed))
    return found


def _without_remarks(text: str) -> str:
    """Less the brackets and the "based on ..." that follow a figure."""
    for remarks in (_BRACKETS, _BASIS):
        rest = remarks.sub(" ", text)
        if _DIGIT.search(rest):
            text = rest
    return text.strip()


def _count(text: str) -> tuple[float | None, str]:
    """The signed value of the only count in the text, and its figure."""
    text = _ASIDES.sub(" ", tidy(text))
    if _NIL.fullmatch(_BRACKETS.sub("", text)):
        return 0.0, ""
    text = _without_remarks(_NOT_COUNTS.sub(" ", text))
    figures = list(_FIGURE.finditer(text))
    if len(figures) != 1 or _BOUND.search(text):
        return None, ""
    before, figure, after = text[: figures[0].start()], figures[0][0], text[figures[0].end() :]
    if figure[0] == "." and before[-1:].isalpha():  # "Ord.500"
        before, figure = before + ". ", figure[1:]
    value = _value(figure)
    if value is None or _GARBLED_BEFORE.search(before) or _GARBLED_AFTER.match(after):
        return None, ""
    # A dash between a class and its number, as in "Ordinary - 500", is no sign.
    negative = _MINUS_BEFORE.search(before) or after.strip() == "-" or (_OPENED.search(before) and ")" in after)
    return (-value if negative and value else value), figure.replace(" ", "")


def _value(figure: str) -> float | None:
    # A text layer may break a figure anywhere. Its commas show whether the pieces belong together.
    joined = figure.replace(" ", "") if "," in figure else figure
    if _COMMA_GROUPED.fullmatch(joined) and (joined == figure or joined.index(",") <= 3):
        digits = joined.replace(",", "").replace("'", "")
    elif _OTHERWISE_GROUPED.fullmatch(joined):
        digits = joined.replace(" ", "") if " " in joined else joined.replace(".", "").replace(",", "")
    elif _CONTINENTAL.fullmatch(joined):
        digits = joined.replace(".", "").replace(",", ".")
    else:
        return None
    return float(digits) if len(digits.partition(".")[0]) <= _LONGEST else None
