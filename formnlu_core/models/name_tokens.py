"""A name box's text as the name tagger takes it, and the parts that the tagger tells apart."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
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
_GAPS, _SHAPES, _AFFIXES, UNKNOWN_WORD = 2, 10, 82, 466
_AFFIX_ROWS = (UNKNOWN_WORD - _AFFIXES) // 2
_FULL = 0.9  # of the longest line's characters, which differ in width


def word_of(token: str) -> str:
    return token.lower().replace(".", "") or "."


def _shape(token: str) -> int:
    bare = token.replace(".", "")
    tests = (bare.isdigit(), not bare[:1].isalnum(), not bare.isalpha(), bare.isupper(), bare.islower(), True)
    return _SHAPES + (tests.index(True) * 6 + min(len(bare), 5)) * 2 + token.endswith(".")


def _forced_breaks(text: str) -> set[int]:
    """Where each line starts whose first word would have fitted on the line before. A name seldom runs over that."""
    lines = text.split("\n")
    room, starts = _FULL * max(map(len, lines)), accumulate(len(line) + 1 for line in lines)
    ends = zip(starts, lines, lines[1:], strict=False)
    return {start for start, line, following in ends if len(line) + 1 + len(following.partition(" ")[0]) <= room}


class Encoder:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` are those that the tagger knows. It sees any other by its shape, start and end."""
        self._rows = {word: row for row, word in enumerate(words, UNKNOWN_WORD + 1)}
        self.size = UNKNOWN_WORD + 1 + len(words)
        self._features = lru_cache(maxsize=2_000)(self._look_up)

    def _look_up(self, token: str) -> tuple[int, ...]:
        word = word_of(token)
        letters = b"0" if word.isdigit() else word.encode(errors="replace")
        start, end = (crc32(affix) % _AFFIX_ROWS for affix in (letters[:3], letters[-3:]))
        return self._rows.get(word, UNKNOWN_WORD), _AFFIXES + start, _AFFIXES + _AFFIX_ROWS + end, _shape(token)

    def __call__(self, tokens: Sequence[re.Match[str]], is_company: bool) -> NDArray[np.int64]:
        """Five features for each token, the word first. A leading row says whose box it is."""
        rows: list[tuple[int, ...]] = [(int(is_company),) * 5]
        seen, end, forced = set[str](), 0, _forced_breaks(tokens[0].string if tokens else "")
        for token in tokens:
            text, gap = token[0], token.string[end : token.start()]
            is_repeat = len(text) > 1 and text in seen
            kind = 3 if token.start() in forced else bool(gap) + ("\n" in gap)
            rows.append((*self._features(text), _GAPS + 4 * is_repeat + kind))
            seen.add(text)
            end = token.end()
        return np.array(rows, np.int64)
