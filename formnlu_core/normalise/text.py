"""What every parser does first, and the ways in which a filer says "nothing here" or "look elsewhere"."""

import re
import unicodedata

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212\u00ad", "-"),  # PDFs print hyphens as soft ones too
        **dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u00b4", "'"),
        **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033", '"'),
        **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff", ""),
        # Raised digits mark footnotes. NFKC would make them part of the number beside them.
        **dict.fromkeys("\u00b9\u00b2\u00b3\u2070\u2074\u2075\u2076\u2077\u2078\u2079\u2020\u2021", "*"),
        "\u00b7": ".",
        "\u2044": "/",
        "\u2215": "/",
    }
)

ATTACHMENT = r"(?:annex(?:ure|e)?|appendi(?:x|ce)|schedule|attachment|addendum|exhibit)s?"
# A pointer to a footnote or another page, with the label that would otherwise be taken for a value.
POINTER = (
    rf"(?:\b(?:please )?(?:see|refer(?: to)?|as per|per) ?(?:also |the )?)?"
    rf"\b(?:{ATTACHMENT}|(?:foot)?notes?|paragraph|para|section|item|table|page)"
    r" ?[\"'(]?(?:\d{1,2}(?![\d,.]*\d)|[a-z]\b)[\"')]?(?: ?(?:and|&) ?\d\b(?![,.]\d))?"
)

_BLANK = re.compile(
    r"[\W_]*(?:(?:n ?[./\\-]? ?a|not ?(?:applicable|available|known|required)|unknown|null|if applicable"
    r"|click (?:or tap )?(?:here )?to enter [a-z ]+|choose an item|(?<=\[)insert\b[^\]]*)[\W_]*)?",  # placeholders
    re.I,
)
_REFERENCE = re.compile(
    r"[\W_]*(?:"
    r"(?:please )?(?:see|refer(?:red)?|as (?:per|set out|listed|detailed|shown|stated|described|noted|in)|per|as)\b"
    rf".{{0,60}}?\b(?:{ATTACHMENT}|attached|annexed|enclosed|above|below|over(?:leaf)?|notes?|table|list|page"
    r"|paragraph|section|item|letter)[a-z]?\b"
    rf"|(?:see|refer)? ?{ATTACHMENT} ?(?:[\"'(]?[a-z\d]{{1,2}}\b|$)"
    r"|(?:attached|annexed|enclosed|above|below)\W*$"
    r"|(?:(?:each|all|the|those|of|various|full|other|person|persons|entity|entities|parties|companies|holders|details"
    r"|names|bodies|corporate|substantial|as|are|is|whose) )*"
    rf"(?:listed|named|set out|detailed|described|specified|identified|shown|referred to|in) .{{0,40}}?\b{ATTACHMENT}"
    r")",
    re.I,
)


def plain(text: str) -> str:
    """With typographic dashes, quotes, spaces and ligatures made ordinary."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PLAIN))


def tidy(text: str) -> str:
    """Plain, on one line, and without the underscores that rule a box."""
    return " ".join(plain(text).replace("_", " ").split())


def is_blank(text: str) -> bool:
    """Whether the box holds nothing but a dash, "N/A", or the form's own slashes, rules and placeholder."""
    return _BLANK.fullmatch(tidy(text)) is not None


def is_reference(text: str) -> bool:
    """Whether the box only points elsewhere, as "See Annexure A" and "as above" do."""
    return _REFERENCE.match(tidy(text)) is not None
