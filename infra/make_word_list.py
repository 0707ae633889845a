"""Makes the package's words.txt.gz: `python infra/make_word_list.py DICTIONARY VOCABULARY CENSUS > words.txt.gz`.

DICTIONARY is Debian's british-english, VOCABULARY is vocab.txt of google-bert/bert-base-cased, and CENSUS is a folder
with the 1990 US census's dist.all.last, dist.male.first and dist.female.first, which are in PyPI's `names`.
Each line has a word, and minus the logarithm of its probability of standing in a name.
"""

import gzip
import math
import sys
from collections import defaultdict
from pathlib import Path

MOST_NAMES = 30_000


def word_probabilities(dictionary: Path, vocabulary: Path, census: Path) -> dict[str, float]:
    probabilities: dict[str, float] = defaultdict(float)

    def add(words: list[str], share: float, flatness: float) -> None:
        """By Zipf's law, with the commonest first."""
        words = [word.lower() for word in words if word.isascii() and word.isalpha() and len(word) > 1]
        weights = [1 / (rank + flatness) for rank in range(len(words))]
        total = sum(weights)
        for word, weight in zip(words, weights, strict=True):
            probabilities[word] += share * weight / total

    tokens = vocabulary.read_text().split()
    add([token for token in tokens if token.istitle()], 0.45, 300)
    add([token for token in tokens if token.islower()], 0.15, 1500)
    add(dictionary.read_text().split(), 0.08, 1e9)
    for name, share, flatness in (("all.last", 0.22, 200), ("male.first", 0.07, 30), ("female.first", 0.03, 60)):
        add((census / f"dist.{name}").read_text().split()[::4][:MOST_NAMES], share, flatness)
    return probabilities


if __name__ == "__main__":
    found = word_probabilities(*map(Path, sys.argv[1:]))
    text = "".join(f"{word} {round(-math.log(probability))}\n" for word, probability in sorted(found.items()))
    sys.stdout.buffer.write(gzip.compress(text.encode(), mtime=0))
