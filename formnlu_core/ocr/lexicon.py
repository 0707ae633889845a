"""Leans a reading towards known words, by no more than a doubtful letter or two are worth."""

import gzip
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache

from formnlu_core import vocabulary
from formnlu_core.inference import weights_file

Tier = tuple[Iterable[str], float, float]  # words, the gain for each of their letters, and the most that a word gains


class Lexicon:
    def __init__(self, *tiers: Tier) -> None:
        self._tiers = [(sorted(word.lower() for word in words), gain, most) for words, gain, most in tiers]
        self._gain = lru_cache(maxsize=50_000)(self._look_up)

    def _look_up(self, letters: str, whole: bool) -> float:
        for words, gain, most in self._tiers:
            place = bisect_left(words, letters)
            if place < len(words) and (words[place] == letters if whole else words[place].startswith(letters)):
                return min(gain ** len(letters), most)
        return 1.0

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
