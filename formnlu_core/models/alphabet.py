"""The characters that OCR tells apart."""

import string

BLANK = 0  # CTC's "no new character here"
ALPHABET = "\0 " + string.digits + string.ascii_letters + ".,:;/-()%&'\"$*#@+=?[]£"
CODES = {character: code for code, character in enumerate(ALPHABET)}

_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "_": None})


def plain(text: str) -> str:
    """The text as OCR reports it. An underscore is a piece of a rule, not a character."""
    return " ".join(text.translate(_PLAIN).split())


def encode(text: str) -> list[int]:
    return [CODES[character] for character in text if character in CODES]
