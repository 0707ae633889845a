"""Leans a reading towards known words, by no more than a doubtful letter or two are worth."""

import gzip
import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from formnlu_core import vocabulary
from formnlu_core.inference import weights_file

Tier = tuple[Iterable[str], float, float]  # words, the gain for each of their letters, and the most that a word gains

_COMMON = 100  # the gain from which a tier's words are common


class Lexicon:
    def __init__(self, *tiers: Tier) -> None:
        self._tiers = [(sorted(word.lower() for word in words), gain, most) for words, gain, most in tiers]
        self._common = [word for words, _, most in self._tiers if most >= _COMMON for word in words]
        self._gain = lru_cache(maxsize=50_000)(self._look_up)

    def _look_up(self, letters: str, whole: bool) -> float:
        for words, gain, most in self._tiers:
            place = bisect_left(words, letters)
            if place < len(words) and (words[place] == letters if whole else words[place].startswith(letters)):
                return min(gain ** len(letters), most)
        return 1.0

    def mended(self, text: str, slip: float) -> tuple[str, float]:
        """With unknown words put right where a common one is a slip or two away, and the odds that this is meant."""
        odds, words = 1.0, re.split("([A-Za-z]+)", text)
        for place in range(1, len(words), 2):
            word = words[place].lower()
            if len(word) < 3 or self._gain(word, True) > 1:
                continue
            near = process.extract(word, self._common, scorer=Levenshtein.distance, score_cutoff=(len(word) + 1) // 3)
            gain, meant = max(
                ((self._gain(known, True) * slip**slips, known) for known, slips, _ in near), default=(0, "")
            )
            if gain > 0.3:
                odds, words[place] = odds * gain, meant.upper() if words[place].isupper() else meant.capitalize()
        return "".join(words), odds

    def favour(self, text: str, character: str) -> float:
        """A word is paid for as it grows, and pays it all back if it turns out to be none."""
        word = text[len(text.rstrip(_LETTERS)) :].lower()
        if character.isalpha():
            after = self._gain(word + character.lower(), False)
            return after / self._gain(word, False) * (_ODD if text[-1:] in _SELDOM_IN_WORDS else 1)
        return (
            self._gain(word, True) / self._gain(word, False) * (_ODD if word and character in _SELDOM_IN_WORDS else 1)
        )


_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SELDOM_IN_WORDS = frozenset("0123456789/%$*#@=?[]£:;")
_ODD = 0.3


@cache
def name_lexicon() -> Lexicon:
    english = gzip.decompress(weights_file("words.txt.gz").read_bytes()).decode().split()
    common = (*vocabulary.TRADE_WORDS, *vocabulary.FINANCE_WORDS, *vocabulary.PLACE_WORDS, *vocabulary.GIVEN_NAMES)
    return Lexicon(
        (("limited", "ltd", "pty"), 4, 1000), ((*vocabulary.LEGAL_WORDS, *common), 2, 200), (english, 1.5, 12)
    )


@cache
def class_lexicon() -> Lexicon:
    return Lexicon((("ordinary", "shares", "fully", "paid"), 6, 1e5), (vocabulary.CLASS_WORDS, 3.5, 1000))
