"""From a recogniser's probabilities to text."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.models.alphabet import ALPHABET, BLANK, CODES

_NEGLIGIBLE = 0.002  # a character's probability at one step
_FAINT = 0.002  # over the beam's width, the share of the best text's probability at which another is dropped
_PARTING = 255
_IS_ALPHANUMERIC = np.array([character.isalnum() for character in ALPHABET], np.float32)
AS_CAPITALS = np.eye(len(ALPHABET), dtype=np.float32)[[CODES[character.upper()] for character in ALPHABET]]
_AS_CODES = defaultdict[int, int | None](lambda: None, {ord(c): code for c, code in CODES.items() if c != " "})


class BestPath(NamedTuple):
    text: str
    steps: NDArray[np.intp]  # where each character stands
    probabilities: Floats  # of each character


def best_path(probabilities: Floats) -> BestPath:
    codes = probabilities.argmax(axis=1)
    changes = np.ones(len(codes), bool)
    np.not_equal(codes[1:], codes[:-1], out=changes[1:])
    starts = changes.nonzero()[0]
    peaks = np.maximum.reduceat(probabilities[np.arange(len(codes)), codes], starts)
    written = codes[starts] != BLANK
    return BestPath(
        "".join(ALPHABET[code] for code in codes[starts[written]].tolist()), starts[written], peaks[written]
    )


def rivalry(probabilities: Floats, path: BestPath) -> Floats:
    """For each character of the path, the greatest probability that it is absent, or that another letter or digit
    stands in its place or after it. Case does not count."""
    capitals, steps = probabilities @ AS_CAPITALS * _IS_ALPHANUMERIC, np.arange(len(probabilities))
    codes = np.array([CODES[character] for character in path.text.upper()] + [BLANK])
    places = (path.steps.searchsorted(steps, "right") - 1).clip(min=0)
    own, following = codes[places], codes[places + 1]
    others = capitals.sum(axis=1) - capitals[steps, own] - capitals[steps, following] * (own != following)
    starts = np.append(0, path.steps[1:])
    absent = (1 - 1.5 * np.add.reduceat(capitals[steps, own], starts)) * _IS_ALPHANUMERIC[codes[:-1]]
    rivals: Floats = np.maximum(np.maximum.reduceat(others, starts), absent)
    return rivals


def likely_texts(
    probabilities: Floats, beam: int, favour: Callable[[str, str], float] | None = None, least: float = _NEGLIGIBLE
) -> dict[str, float]:
    """CTC's prefix beam search. `favour` weighs a character by the text before it. None under `least` is tried."""
    options: dict[int, dict[str, float]] = {}  # for each step that has any, the likeliest first
    steps, codes = np.nonzero(probabilities[:, 1:] > least)
    likely = probabilities[steps, codes + 1]
    order = np.lexsort((-likely, steps))
    for step, code, probability in zip(*(part[order].tolist() for part in (steps, codes, likely)), strict=True):
        options.setdefault(step, {})[ALPHABET[code + 1]] = probability

    # Each text's probability, and the part of that which is still on its last character, with no blank since.
    totals, unclosed, blanks = {"": 1.0}, dict[str, float](), probabilities[:, BLANK].tolist()
    best, share = 1.0, _FAINT / beam
    for step, characters in options.items():
        if step - 1 not in options:
            unclosed = {}
        blank, floor = blanks[step], best * share
        grown, opened = {text: total * blank for text, total in totals.items()}, dict[str, float]()
        for text, total in totals.items():
            last, held = text[-1:] or " ", 0.0
            if last in characters:  # spaces neither lead nor repeat
                held = (total if last == " " else unclosed.get(text, 0)) * characters[last]
                grown[text], opened[text] = grown[text] + held, opened.get(text, 0) + held
            for character, probability in characters.items():
                weight = total * probability
                if weight <= floor:
                    break
                if character == last and (weight := weight - held) <= floor:
                    continue
                longer, weight = text + character, weight * favour(text, character) if favour else weight
                grown[longer], opened[longer] = grown.get(longer, 0) + weight, opened.get(longer, 0) + weight
        kept = sorted(grown, key=grown.__getitem__, reverse=True)[:beam]
        best = grown[kept[0]]
        totals, unclosed = {text: grown[text] for text in kept if grown[text] >= best * share}, opened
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
    letters = "".join(f"{chr(_PARTING)}{text.translate(_AS_CODES)}" for text in texts)
    states = np.full(2 * len(letters), BLANK)
    states[::2] = np.frombuffer(letters.encode("latin-1"), np.uint8)
    starts = np.flatnonzero(states == _PARTING)
    states[starts] = -1
    emitted = steps.take(states, axis=1)
    emitted[:, starts] = 0
    may_skip = (
        ((states[2:] > BLANK) & (states[:-2] > BLANK) & (states[2:] != states[:-2]))
        .repeat(len(passes))
        .reshape(-1, len(passes))
        .astype(float)
    )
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
