"""From a recogniser's probabilities to text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.models.alphabet import ALPHABET, BLANK, CODES, encode

_NEGLIGIBLE = 0.002


class BestPath(NamedTuple):
    text: str
    steps: NDArray[np.intp]  # where each character stands
    probabilities: Floats  # of each character


def best_path(probabilities: Floats) -> BestPath:
    codes = probabilities.argmax(axis=1)
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    peaks = np.maximum.reduceat(probabilities.max(axis=1), starts)
    written = codes[starts] != BLANK
    return BestPath(
        "".join(ALPHABET[code] for code in codes[starts[written]].tolist()), starts[written], peaks[written]
    )


def likely_texts(
    probabilities: Floats, beam: int, favour: Callable[[str, str], float] | None = None
) -> dict[str, float]:
    """CTC's prefix beam search. `favour` weighs a character by the text before it."""
    options: list[list[tuple[str, float]]] = [[] for _ in probabilities]
    steps, codes = np.nonzero(probabilities[:, 1:] > _NEGLIGIBLE)
    for step, code, probability in zip(
        steps.tolist(), codes.tolist(), probabilities[steps, codes + 1].tolist(), strict=True
    ):
        options[step].append((ALPHABET[code + 1], probability))

    # Each text's probability, and the part of that which is still on its last character, with no blank since.
    totals, unclosed = {"": 1.0}, dict[str, float]()
    for characters, blank in zip(options, probabilities[:, BLANK].tolist(), strict=True):
        if not characters:
            unclosed = {}
            continue
        grown, opened = {text: total * blank for text, total in totals.items()}, dict[str, float]()
        floor = max(totals.values()) * _NEGLIGIBLE / beam
        for text, total in totals.items():
            last = text[-1:] or " "
            for character, probability in characters:
                weight = total * probability
                if character == last:
                    held = (
                        weight if last == " " else unclosed.get(text, 0) * probability
                    )  # spaces neither lead nor repeat
                    grown[text], opened[text], weight = grown[text] + held, opened.get(text, 0) + held, weight - held
                if weight > floor:
                    longer, weight = text + character, weight * favour(text, character) if favour else weight
                    grown[longer], opened[longer] = grown.get(longer, 0) + weight, opened.get(longer, 0) + weight
        kept = sorted(grown, key=grown.__getitem__, reverse=True)[:beam]
        floor = grown[kept[0]] * _NEGLIGIBLE / beam
        totals, unclosed = {text: grown[text] for text in kept if grown[text] >= floor}, opened
    return totals


def text_probabilities(texts: Sequence[str], passes: Sequence[Floats]) -> NDArray[np.float64]:
    """For each pass and text, the sum over every path that spells it: CTC's forward pass. Spaces are passed over."""
    steps = np.zeros((max(map(len, passes)), len(ALPHABET), len(passes)))
    steps[:, BLANK] = 1
    for place, output in enumerate(passes):
        steps[: len(output), :, place] = output
    steps[:, BLANK] += steps[:, CODES[" "]]
    is_blank = steps[:, BLANK].min(axis=1) > 1 - _NEGLIGIBLE
    steps = steps[~(is_blank & np.append(False, is_blank[:-1]))]  # a run of blanks says no more than one

    # The texts lie end to end, each as blank, letter, blank..., and parted by a state that nothing reaches.
    spelled = [encode(text.replace(" ", "")) for text in texts]
    states = np.array([state for codes in spelled for state in (-1, *_between_blanks(codes))])
    starts = np.flatnonzero(states < 0)
    emitted = steps[:, states]
    emitted[:, starts] = 0
    may_skip = ((states[2:] > BLANK) & (states[:-2] > BLANK) & (states[2:] != states[:-2]))[:, None].astype(float)
    reached = np.zeros(emitted.shape[1:])
    reached[starts + 1] = 1
    for probabilities in emitted:
        skipping = reached[:-2] * may_skip
        reached[1:] += reached[:-1]
        reached[2:] += skipping
        reached *= probabilities
    ends = np.append(starts[1:], len(states))
    totals: NDArray[np.float64] = (reached[ends - 1] + reached[ends - 2]).T
    return totals


def _between_blanks(codes: list[int]) -> list[int]:
    states = [BLANK] * (2 * len(codes) + 1)
    states[1::2] = codes
    return states
