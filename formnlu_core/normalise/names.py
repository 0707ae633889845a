"""The first-named entity in a box that may go on to give IDs, capacities, addresses and other holders."""

import re
from itertools import takewhile
from typing import NamedTuple

from formnlu_core.normalise import vocabulary as words
from formnlu_core.normalise.text import ATTACHMENT, is_blank, is_reference, plain

ID_LABEL = r"(?:a\.? ?(?:c|b|r\.? ?[sb])\.? ?n\b\.?|a(?:c|b|r[sb])n)"
_LONGEST = 600  # characters of a box in which a first name is sought

_LEAD_IN = re.compile(
    r"(?:[^\w(]+|\(?(?:\d\d?|[a-h]|i{1,3})\)\s*|\d\.\s+|(?:to|names?|company name(?:/scheme)?)\s*:"
    r"|(?:this notice is (?:given|lodged|filed) by|each of|the directors,?|the company secretary,?)\s)*",
    re.I,
)
_STREET = (
    r"street|st|road|rd|avenue|ave|av|terrace|tce|place|pl|drive|dr|parade|pde|crescent|cres|court|ct|lane|highway"
    r"|hwy|boulevard|square|close|way|circuit|esplanade|quay|grove"
)
_KIN = (
    r"subsidiar\w+|affiliate[sd]?|associate[sd]?|related|controlled|wholly|connected|entit(?:y|ies)|persons?|parties"
    r"|others?|ors|various|certain|each|all|those|members|group (?:entities|companies|members)"
    r"|(?:companies|bodies|funds|accounts|clients|holders|shareholders) (?:\w+ )?(?:in|by|under|of|as)"
)
_LEGAL_FORM_NEXT = r"\W+(?:pty|ltd|limited|inc|llc|llp|l\.?p|plc|p/l)\b"
# Where any of these starts, the name is over. A space stands for any white space.
_TAIL = re.compile(
    "|".join(
        (
            rf"\b{ID_LABEL}(?:\W|no\b|number\b|{ID_LABEL}){{0,12}}(?:\d|$)",
            r"(?<!\d)\d{2,3}[\s-]?\d{3}[\s-]?\d{3}",
            r"(?:\band|&|\bplus|\bwith|,)\s*(?:/or )?(?:its|it's|their|his|her)(?:\b|sub|ass|aff|rel)",
            rf"(?:\band|&)\s*(?:the )?(?:{_KIN})\b(?!(?: \w+)?{_LEGAL_FORM_NEXT}(?<!\n))",
            r"\b(?:for (?:and|&) )?on (?:its own |his own |her own |their own )?behalf\b|\bobo\b",
            r"\b(?:for|and) (?:it|him|her)self\b|\bin (?:its |his |her |their |the )?(?:own right|capacit)",
            r"\b(?:acting )?as (?:the |an? )?(?:trustee|responsible|re\b|manager|investment|general partner|nominee"
            r"|custodian|agent|executor|fund|advis|director|defined|per\b|listed|set out|detailed)",
            r"\b(?:a\.?t\.?f|i\.?t\.?f|t/as?|f/?k/?a|a/?k/?a|c/o|et al|trustee (?:for|of))\b|\bc/-",
            r"\b(?:formerly|previously|now known|also known|to be renamed|trading as|together|collectively|including"
            r"|comprising|hereinafter|hereafter|jointly|being|through|pursuant|in liquidation|care of)\b",
            rf"\b(?:see|refer|(?:listed|named|set out) in)\b(?=.{{0,30}}\b(?:{ATTACHMENT}|attached|below|above|note))",
            r"\basx(?: code|\s*:)|\b(?:ticker|isin|afsl)\b",
            r"(?:\bof )?\b(?:(?:level|lvl|suite|floor|unit|lot) \d|g?\.?p\.?\s?o\.? box|locked bag|private bag)",
            rf"(?:\bof )?\b\d[\d/-]*[a-z]?,? (?:[a-z'.]+ ){{1,3}}(?:{_STREET})\b(?!{_LEGAL_FORM_NEXT})",
            r"[;:<*]|\"|(?<=\s)'(?=\w[^']+'(?!\w))",
        )
    )
    .replace(r"\.? ?", r"\.?\s?")
    .replace(" ", r"\s+"),
    re.I | re.S,
)
_TOKEN = re.compile(r"\([^()]*\)?|\[[^\[\]]*\]?|[,\n]|[^\s,(\[]+")
_LOST_SPACE = re.compile(
    r"(?<=pty\.)(?=l)|(?<=\bco\.)(?=l)|(?:(?<=limited)|(?<=ltd))(?=[a-z&]{2})|(?<=[a-z])(?=a(?:c|b|r[sb])n:? ?\d)", re.I
)
_BREAKS = frozenset({",", "\n", "and", "&", "/", "-", "+"})
_FORMS = words.LEGAL_FORMS | words.SHORT_FORMS
_COMMON = words.TRADE_WORDS | words.PLACES | _FORMS
_TICKER = re.compile(r"(?!ETF|II)[A-Z][A-Z\d]{2}")
_ACTIVITY = re.compile(r"...(?:ing|tions?|ments?|ics|ies|ance|ages?|ery)$")  # "Cleaning and Catering"
_NO_NAME = re.compile(r"(?:nil|none|various|the|same|ditto)", re.I)


class _Token(NamedTuple):
    text: str
    word: str  # lower case, without stops
    end: int

    @property
    def is_bracket(self) -> bool:
        return self.text[0] in "(["


def first_named(text: str) -> str | None:
    """The first entity's name alone, as spelled. The box's lines may be parted by newlines."""
    return split_first_named(text)[0]


def split_first_named(text: str) -> tuple[str | None, str]:
    """The first entity's name, and the text after it on one line."""
    if is_blank(text) or is_reference(text):
        return None, ""
    lines = (" ".join(line.split()) for line in plain(text[:_LONGEST]).replace("_", " ").splitlines())
    text = _LOST_SPACE.sub(" ", "\n".join(filter(None, lines)))
    lead_in = _LEAD_IN.match(text)
    text = text[lead_in.end() if lead_in else 0 :]
    # A name may start with what would end one: "ACN 000 000 019 Pty Ltd", "Together Group".
    start = re.match(rf"{ID_LABEL}[\d\s]+(?=pty|ltd|limited)|\w*", text, re.I)
    tail = _TAIL.search(text, start.end() if start else 0)
    head = text[: tail.start()] if tail else text
    tokens = [_Token(m[0], m[0].lower().replace(".", "").rstrip(")"), m.end()) for m in _TOKEN.finditer(head)]
    kept = _trimmed(tokens[: _length(tokens)])
    end = kept[-1].end if kept else 0
    name = " ".join(head[:end].replace("-\n", "-").split())
    if kept and (kept[-1].word not in _FORMS | {"co", "corp", "jr", "jnr"} or kept[-1].word == "limited"):
        name = name.rstrip(".")
    if name.count(")") > name.count("("):
        name = name.rstrip(")")
    unnamed = sum(map(str.isalpha, name)) < 2 or _NO_NAME.fullmatch(name) or re.fullmatch(ID_LABEL, name, re.I)
    return (None, "") if unnamed else (name, " ".join(text[end:].split()))


def _length(tokens: list[_Token]) -> int:
    """How many of the tokens belong to the first name."""
    since = 0  # where the words after the last break start
    for i, token in enumerate(tokens):
        if i == 0:
            continue
        if token.is_bracket:
            if not _bracket_is_inside(tokens, i):
                return i
        elif token.word in _BREAKS:
            if _parts_two_names(tokens[since:i], token.word, tokens[i + 1 :]):
                return i
            # What follows "and" in "Finch & Co" is too slight to be judged alone.
            if token.word != "\n" and not words.CLOSING_WORDS.intersection(_segment(tokens[i + 1 :])[:1]):
                since = i + 1
        elif _is_legal_form(tokens, i):
            return _end_of_legal_forms(tokens, i)
    return len(tokens)


def _is_legal_form(tokens: list[_Token], i: int) -> bool:
    word = tokens[i].word
    if word in words.SHORT_FORMS:
        following = tokens[i + 1] if i + 1 < len(tokens) else None
        at_break = not following or following.is_bracket or following.word in _BREAKS or following.text.islower()
        return at_break and not tokens[i].text.islower() and not (following and _bracket_is_inside(tokens, i + 1))
    # A text layer can lose the space before it.
    return word in words.LEGAL_FORMS or (word.endswith(("limited", "ptyltd")) and word != "unlimited")


def _end_of_legal_forms(tokens: list[_Token], i: int) -> int:
    """Go on through "Pty. Ltd.", "Pty (Australia) Limited", "Limited Partnership" and "GmbH & Co. KG"."""
    end = i + 1
    for j in range(end, len(tokens)):
        word, last = tokens[j].word, tokens[end - 1].word
        if (
            word in words.LEGAL_FORMS
            or (last, word) in {("limited", "partnership"), ("gmbh", "co"), ("co", "kg")}
            or (last == "limited" and word == "liability")
            or (last == "liability" and word in words.BODIES)
        ):
            end = j + 1
        elif word not in {",", "\n", "&"} and not (tokens[j].is_bracket and last in {"pty", "proprietary"}):
            break
    return end


def _bracket_is_inside(tokens: list[_Token], i: int) -> bool:
    """Whether the name goes on after this bracket, as in "Acme (No. 2) Pty Ltd", or it ends the name with a place."""
    if not tokens[i].is_bracket:
        return False
    after = _segment([token for token in tokens[i + 1 :] if token.word != "\n"])
    if after and after[0] in _COMMON:
        return after[0] in _FORMS or tokens[i + 1].word != "\n" or _all_common(after)
    inside = tokens[i].word.lstrip("([").split()
    return bool(inside) and all(word in words.PLACES for word in inside)


def _all_common(segment: list[str]) -> bool:
    return _COMMON.issuperset(segment)


def _segment(tokens: list[_Token]) -> list[str]:
    """The words up to the next break or bracket."""
    return [token.word for token in takewhile(lambda t: t.word not in _BREAKS and not t.is_bracket, tokens)]


def _parts_two_names(before: list[_Token], joint: str, after: list[_Token]) -> bool:
    """Whether a comma, "and" or new line parts two names, and does not lie within one."""
    left = [token.word for token in before if token.word != "\n" and token.word not in words.TITLES]
    if after and after[0].word in _BREAKS:  # ", and", or "and" at the end of a line
        joint = after[0].word if joint == "\n" else joint
        after = after[1:]
    right = _segment(after)
    if len(left) < 2 or left[-1] in words.LINKING_WORDS or left[-1].endswith("-") or not right:
        return False
    if _all_common(right) or (joint == "\n" and right[0] in words.LINKING_WORDS - {"the"}):
        return False  # "State Street Bank and Trust Company"
    own_words = sum(word not in _FORMS and word not in words.BODIES for word in right)
    if left[-1] in words.BODIES:
        return True
    if not any(word in _COMMON or word in words.LINKING_WORDS - {"van", "von", "de", "der"} for word in left):
        # A person, unless the right ends a list of partners: "Able Baker & Charles LLC".
        partners = joint == "&" and own_words == 1 and "pty" not in right
        trades = joint in ("and", "&") and all(_ACTIVITY.search(word) for word in (left[-1], right[0]))
        return len(left[-1]) > 1 and not partners and not trades
    if right[0] in _COMMON and joint != ",":
        return False
    if joint == "\n":
        return own_words > 1 or (left[-1] in words.CLOSING_WORDS and right[-1] in _FORMS)
    return joint == "," or left[-1] in words.CLOSING_WORDS or (left[-2] == "of" and joint != "-")


def _trimmed(tokens: list[_Token]) -> list[_Token]:
    """Less what dangles before a cut, and a ticker that stands bare after a name in mixed case."""
    while tokens and (
        tokens[-1].word in _BREAKS | {"of", "the", "for", ""}
        or (tokens[-1].is_bracket and tokens[-1].text[-1] not in ")]")
    ):
        tokens = tokens[:-1]
    if len(tokens) > 2 and _TICKER.fullmatch(tokens[-1].text) and tokens[-1].word not in _COMMON:
        rest = tokens[:-1]
        is_firm = len(rest) > 3 or any(token.word in words.TRADE_WORDS for token in rest)
        if is_firm and not rest[-1].text.isupper():
            return _trimmed(rest)
    return tokens
