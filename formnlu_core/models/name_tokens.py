"""A name box's text as the name tagger takes it, and the parts that the tagger tells apart."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

NETWORK_FILE, WORDS_FILE = "name_tagger.onnx", "name_words.txt"


class Part(IntEnum):
    OTHER = 0
    NAME_START = 1  # two names can stand side by side
    NAME = 2
    ID = 3
    FOREIGN_ID = 4
    TICKER = 5
    ACTS_FOR = 6


TOKEN = re.compile(
    # A text layer can lose the space before "and" or an ID.
    r"(?i:limited|ltd)(?=and|atf)|[^\W\d]+?(?=A(?:C|B|R[SB])N:? ?\d)|A(?:C|B|R[SB])N(?=\d)"
    r"|(?:[A-Za-z]\.)+[A-Za-z]\b\.?|[A-Za-z]/[A-Za-z]\b|\w+(?:'\w+)?\.?|\S"
)

# Each feature is a row of one table: first the kinds of box, then the gaps, shapes, hashed affixes and words.
_GAPS, _SHAPES, _AFFIXES, UNKNOWN_WORD = 2, 8, 80, 464
_AFFIX_ROWS = (UNKNOWN_WORD - _AFFIXES) // 2


def word_of(token: str) -> str:
    return token.lower().replace(".", "") or "."


def _shape(token: str) -> int:
    bare = token.replace(".", "")
    tests = (bare.isdigit(), not bare[:1].isalnum(), not bare.isalpha(), bare.isupper(), bare.islower(), True)
    return _SHAPES + (tests.index(True) * 6 + min(len(bare), 5)) * 2 + token.endswith(".")


class Encoder:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` are those that the tagger knows. It sees any other by its shape, start and end."""
        self._rows = {word: row for row, word in enumerate(words, UNKNOWN_WORD + 1)}
        self.size = UNKNOWN_WORD + 1 + len(words)
        self._features = lru_cache(maxsize=20_000)(self._look_up)

    def _look_up(self, token: str) -> tuple[int, ...]:
        word = word_of(token)
        letters = b"0" if word.isdigit() else word.encode(errors="replace")
        start, end = (crc32(affix) % _AFFIX_ROWS for affix in (letters[:3], letters[-3:]))
        return self._rows.get(word, UNKNOWN_WORD), _AFFIXES + start, _AFFIXES + _AFFIX_ROWS + end, _shape(token)

    def __call__(self, tokens: Sequence[re.Match[str]], is_company: bool) -> NDArray[np.int64]:
        """Five features for each token, the word first. A leading row says whose box it is."""
        rows: list[tuple[int, ...]] = [(int(is_company),) * 5]
        seen, end = set[str](), 0
        for token in tokens:
            text, gap = token[0], token.string[end : token.start()]
            is_repeat = len(text) > 1 and text in seen
            rows.append((*self._features(text), _GAPS + 3 * is_repeat + bool(gap) + ("\n" in gap)))
            seen.add(text)
            end = token.end()
        return np.array(rows, np.int64)
