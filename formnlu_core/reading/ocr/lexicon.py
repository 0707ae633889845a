"""How likely a word is to stand in a name or a share class. Any word is possible, and a known one is likelier."""

import gzip
import math
import re
import string
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from formnlu_core.domain import vocabulary
from formnlu_core.models.inference import weights_file

_WORD = re.compile("[A-Za-z]+")
_SELDOM_IN_WORDS = frozenset("0123456789/%$*#@=?[]£:;")
_I_FOR_L = re.compile(
    r"[A-Z]{2}l\b|\bl[A-Z]{2}|[A-Z]l[A-Z]{2}|\b[A-Z]I[a-z]{2}"
)  # or l for I: many fonts have one shape
_ODD = 0.01  # the probability of such a character next to a letter
_PER_LETTER = 16  # gained by every letter, or shorter readings would always win
_INITIALS = 0.2  # the share of unknown words that are letters at random
_SOUGHT = 8e-6  # the least probability of a word that is offered in place of a misread one
_MOST_OFFERED = 4
_SHORTEST = 4  # letters, of a word whose place in the list is no accident
_LONG_WORD, _KNOWN = 5, 1e-6  # letters, and a probability


class _Words:
    """Sorted, so that the probability of all those with one beginning is a difference of two running totals."""

    def __init__(self, words: Sequence[str], probabilities: Sequence[float]) -> None:
        self.words, self.totals = words, [0.0, *accumulate(probabilities)]

    def probability(self, letters: str, whole: bool) -> float:
        start = bisect_left(self.words, letters)
        return self.totals[bisect_left(self.words, letters + ("!" if whole else "~"), start)] - self.totals[start]

    def commoner_than(self, probability: float) -> list[str]:
        return [self.words[place] for place in np.flatnonzero(np.diff(self.totals) > probability).tolist()]


class _Spelling:
    """The probability of each letter after the two before it. Code 0 is a word's start or end."""

    def __init__(self, words: Sequence[str]) -> None:
        codes = np.frombuffer("  ".join(["", *words, ""]).encode(), np.uint8).astype(np.int32) % 32
        counts = (
            np.bincount(codes[:-2] * 1024 + codes[1:-1] * 32 + codes[2:], minlength=32**3).reshape(32, 32, 32) + 1.0
        )
        self.following = (counts / counts.sum(axis=2, keepdims=True)).tolist()

    def probability(self, letters: str, whole: bool) -> float:
        codes = [code % 32 for code in f"  {letters}{' ' * whole}".encode()]
        spelled = math.prod(self.following[a][b][c] for a, b, c in zip(codes, codes[1:], codes[2:], strict=False))
        return (1 - _INITIALS) * float(spelled) + _INITIALS * (0.6 / 26) ** len(letters) * (0.6 if whole else 1)


@cache
def _language() -> tuple[_Words, _Spelling]:
    entries = gzip.decompress(weights_file("words.txt.gz").read_bytes()).decode().split()
    probabilities = {level: math.exp(-int(level)) for level in set(entries[1::2])}
    return _Words(entries[::2], [probabilities[level] for level in entries[1::2]]), _Spelling(entries[::8])


class Lexicon:
    def __init__(self, usual: Mapping[tuple[str, ...], float], known: float, unknown: float) -> None:
        """The shares of the usual words, by group; of all others in the language; and of words that are not in it."""
        probabilities = {word.lower(): share / len(words) for words, share in usual.items() for word in words}
        own, (language, spelling) = _Words(*zip(*sorted(probabilities.items()), strict=True)), _language()
        self._usual = frozenset(probabilities)
        self._long_usual = sorted(word for word in probabilities if len(word) >= _LONG_WORD)
        self._parts = (own, 1.0), (language, known), (spelling, unknown)
        self._sought = sorted({*probabilities, *language.commoner_than(_SOUGHT / known)})
        self._odds = lru_cache(maxsize=50_000)(self._look_up)
        self._alike = lru_cache(maxsize=5_000)(self._search)

    def _look_up(self, letters: str, whole: bool) -> float:
        if not letters:
            return 1.0
        probability = sum(share * part.probability(letters.lower(), whole) for part, share in self._parts)
        return probability * float(_PER_LETTER) ** min(len(letters) + whole, 40) + 1e-30

    def favour(self, text: str, character: str) -> float:
        """The odds of the text with this character after it, over those of the text."""
        word = text[len(text.rstrip(string.ascii_letters)) :]
        if character.isalpha():
            odds, is_odd = self._odds(word + character, False), text[-1:] in _SELDOM_IN_WORDS
        else:
            odds, is_odd = self._odds(word, True), bool(word) and character in _SELDOM_IN_WORDS
        return odds / self._odds(word, False) * (_ODD if is_odd else 1)

    def odds(self, text: str) -> float:
        odds = 1.0
        for word in _WORD.finditer(text):
            beside = text[max(word.start() - 1, 0) : word.start()], text[word.end() : word.end() + 1]
            odds *= self._odds(word[0], True) * _ODD ** sum(character in _SELDOM_IN_WORDS for character in beside)
        return odds * _ODD ** (2 * len(_I_FOR_L.findall(text)))

    def is_usual(self, word: str) -> bool:
        return word == "&" or word.lower().strip(".,()") in self._usual

    def knows(self, text: str) -> bool:
        """Whether every word is a usual one, or a long one of the language. A misreading is seldom either."""
        language = _language()[0]
        others = (word.strip(".,()") for word in text.lower().split() if not self.is_usual(word))
        return all(len(word) >= _LONG_WORD and language.probability(word, True) > _KNOWN for word in others)

    def is_strange(self, word: str) -> bool:
        """Whether it is in no list, or so short that any letters might be."""
        letters = word.lower().strip(".,()")
        return not (self.is_usual(word) or (len(letters) >= _SHORTEST and _language()[0].probability(letters, True)))

    def mended(self, text: str) -> str | None:
        """The text with a usual word for one that is in no list, and is that word with a letter changed or lost."""
        for word in _WORD.finditer(text):
            if usual := self._mistaken(word[0].lower()):
                case = str.upper if word[0].isupper() else str.capitalize if word[0][0].isupper() else str.lower
                return text[: word.start()] + case(usual) + text[word.end() :]
        return None

    def _mistaken(self, word: str) -> str | None:
        if len(word) < _SHORTEST or not self.is_strange(word):
            return None
        near = process.extract(word, self._long_usual, scorer=Levenshtein.distance, score_cutoff=1)
        return next((usual for usual, _, _ in near if len(usual) >= len(word)), None)

    def _search(self, word: str) -> list[str]:
        near = process.extract(word, self._sought, scorer=Levenshtein.distance, score_cutoff=len(word) // 2, limit=20)
        ranked = sorted(near, key=lambda match: -self._odds(match[0], True) * 1e-3 ** match[1])
        return [known for known, slips, _ in ranked[:_MOST_OFFERED] if slips]

    def respellings(self, text: str) -> Iterator[str]:
        """The text with one rare word changed for a known one like it, and last with each changed for the likest."""
        mended = words = text.split(" ")
        for place, word in enumerate(words):
            letters = word.strip(".,()'\"")
            if 2 < len(letters) < 20 and letters.isalnum() and letters.lower() not in self._usual:
                case = str.upper if letters.isupper() else str.capitalize
                options = [word.replace(letters, case(known)) for known in self._alike(letters.lower())]
                yield from (" ".join([*words[:place], option, *words[place + 1 :]]) for option in options)
                mended = [*mended[:place], *(options or [word])[:1], *mended[place + 1 :]]
        yield " ".join(mended)


@cache
def name_lexicon() -> Lexicon:
    usual = {
        vocabulary.PLACE_WORDS + vocabulary.GIVEN_NAMES: 0.06,
        vocabulary.TRADE_WORDS + vocabulary.FINANCE_WORDS: 0.24,
        vocabulary.LEGAL_WORDS: 0.07,
        ("limited", "ltd", "pty"): 0.27,
    }
    return Lexicon(usual, known=0.23, unknown=0.13)


@cache
def class_lexicon() -> Lexicon:
    return Lexicon({vocabulary.CLASS_WORDS: 0.25, ("ordinary", "shares", "fully", "paid", "ord"): 0.72}, 0.015, 0.015)


def lexicon_of(noun: str) -> Lexicon:
    return name_lexicon() if noun == "name" else class_lexicon()
