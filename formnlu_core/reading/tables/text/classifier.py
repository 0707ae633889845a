"""Small linear classifiers of short texts: a column's header, and the nature of a change or of an interest.

They weigh words, pairs of words and runs of letters, so a slip of the filer's or of OCR costs little.
"""

import re
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from formnlu_core.domain.geometry import Floats
from formnlu_core.models.inference import weights_file

WEIGHTS_FILE = "table_words.npz"
WEIGHT_UNIT = 0.04  # of the eight-bit weights

_WORD = re.compile(r"[a-z]+|\d[\d,.]*|[$%#+/]")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")  # "OnMarketSale"
_OPENING, _LONGEST = 9, 60  # words: a long text says what it is at its start


def words_in(text: str) -> list[str]:
    return ["0" if word[0].isdigit() else word for word in _WORD.findall(_RUN_TOGETHER.sub(" ", text).lower())][
        :_LONGEST
    ]


def features(words: list[str]) -> list[str]:
    opening, rest = words[:_OPENING], words[_OPENING:]
    letters = "".join(word for word in opening if word != "0")
    found = ["", *(f"w{word}" for word in opening), *(f"r{word[:6]}" for word in rest)]
    found += [f"p{first[:5]} {second[:5]}" for first, second in pairwise(["^", *opening, *(rest[:1] or ["$"])])]
    found += [f"f{word[:4]}" for word in opening[:2]]
    found += [f"l{letters[start : start + 3]}" for start in range(len(letters) - 2)]
    return list(dict.fromkeys(found))


class Classifier:
    def __init__(self, classes: list[str], vocabulary: list[str], weights: Floats) -> None:
        self.classes, self._weights = classes, weights
        self._rows = dict(zip(vocabulary, range(len(vocabulary)), strict=True))

    @cached_property
    def _words(self) -> list[str]:
        """The long ones, the commonest first."""
        return [name[1:] for name in self._rows if name[:1] == "w" and len(name) > 5]

    def probabilities(self, text: str) -> dict[str, float]:
        words = words_in(text)
        words[:_OPENING] = map(self._spelt, words[:_OPENING])
        rows = [row for row in map(self._rows.get, features(words)) if row is not None]
        logits = self._weights.take(rows, 0).sum(0)
        odds = np.exp(logits - logits.max())
        return dict(zip(self.classes, (odds / odds.sum()).tolist(), strict=True))

    def _spelt(self, word: str) -> str:
        if len(word) < 6 or f"w{word}" in self._rows:
            return word
        near = process.extractOne(word, self._words, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7))
        return near[0] if near else word


@cache
def classifier(name: str) -> Classifier:
    with np.load(weights_file(WEIGHTS_FILE)) as file:
        classes, vocabulary = (
            file[f"{name}.{part}"].tobytes().decode().split("\n") for part in ("classes", "features")
        )
        return Classifier(classes, vocabulary, file[f"{name}.weights"] * np.float32(WEIGHT_UNIT))
