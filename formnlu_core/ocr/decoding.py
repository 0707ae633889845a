"""From a recogniser's chances to text."""

from collections import defaultdict
from collections.abc import Callable
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formnlu_core.geometry import Floats
from formnlu_core.ocr.alphabet import ALPHABET, BLANK

_NEGLIGIBLE = 0.002
_BEAM = 40


class BestPath(NamedTuple):
    text: str
    steps: NDArray[np.intp]  # where each character stands
    chances: Floats  # of each character


def best_path(chances: Floats) -> BestPath:
    codes = chances.argmax(axis=1)
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    peaks = np.maximum.reduceat(chances.max(axis=1), starts)
    written = codes[starts] != BLANK
    return BestPath(
        "".join(ALPHABET[code] for code in codes[starts[written]].tolist()), starts[written], peaks[written]
    )


def likely_texts(chances: Floats, favour: Callable[[str, str], float] | None = None) -> dict[str, float]:
    """CTC's prefix beam search. `favour` weighs a character by the text before it."""
    options: list[list[tuple[str, float]]] = [[] for _ in chances]
    steps, codes = np.nonzero(chances[:, 1:] > _NEGLIGIBLE)
    for step, code, chance in zip(steps.tolist(), codes.tolist(), chances[steps, codes + 1].tolist(), strict=True):
        options[step].append((ALPHABET[code + 1], chance))

    # For each text, the chance of having written it and then a blank, and of being still on its last character.
    beams = {"": [1.0, 0.0]}
    resting = True
    for characters, blank in zip(options, chances[:, BLANK].tolist(), strict=True):
        if not characters and resting:
            continue
        resting = not characters
        grown: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for text, (closed, open_) in beams.items():
            grown[text][0] += (closed + open_) * blank
            last = text[-1:] or " "
            for character, chance in characters:
                if character == last == " ":  # spaces neither lead nor repeat
                    grown[text][0] += (closed + open_) * chance
                    continue
                if character == last:
                    grown[text][1] += open_ * chance
                weight = chance * favour(text, character) if favour else chance
                grown[text + character][1] += (closed if character == last else closed + open_) * weight
        beams = dict(nlargest(_BEAM, grown.items(), key=lambda item: item[1][0] + item[1][1]))
        floor = sum(next(iter(beams.values()))) * 1e-4
        beams = {text: ends for text, ends in beams.items() if ends[0] + ends[1] >= floor}
    return {text: sum(ends) for text, ends in beams.items()}
