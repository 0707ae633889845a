"""Combines what the two recognisers make of one line."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.reading.ocr.decoding import best_path, likely_texts, text_probabilities

ByPass = NDArray[np.float64]  # a probability by the first pass, and perhaps one by the close pass
Meaning = TypeVar("Meaning", bound=Hashable)

_TINY = 1e-300


@dataclass(frozen=True, slots=True)
class Trust:
    """Probabilities from several sources are raised to these powers, and multiplied."""

    beam: int
    softness: float  # of each step's probabilities, since a recogniser is surer than it should be
    first_power: float
    close_power: float
    words_power: float
    floor: float  # the probability of a reading that no pass proposed
    least: float = 0.002  # the probability of a character at one step, below which it is not searched for
    unsearched: float = 0.0  # the share of what the search left out that counts as one rival

    def together(self, probabilities: ByPass) -> float:
        if len(probabilities) == 1:
            return float(probabilities[0])
        first, close = probabilities.tolist()
        return float(first**self.first_power * close**self.close_power)

    def combine(
        self, candidates: Mapping[Meaning, ByPass], seen: ByPass, senseless: ByPass | float = 0.0
    ) -> tuple[dict[Meaning, float], float]:
        """Each candidate's probability, and that of none of them.

        `seen` is all that the search accounted for, and `senseless` the part of it that counts against the candidates.
        """
        # All that the search left out counts against a lone pass, which has no other to bear it out.
        unsearched = (1.0 if len(seen) == 1 else self.unsearched) * (1 - seen).clip(min=0)
        none = self.together(self.floor * seen + unsearched + senseless)
        weights = {meaning: self.together(probabilities) for meaning, probabilities in candidates.items()}
        total = sum(weights.values()) + none + _TINY
        return {meaning: weight / total for meaning, weight in weights.items()}, none / total


IN_PRINT = Trust(beam=8, softness=1.0, first_power=0.5, close_power=0.7, words_power=0.4, floor=1e-4)
IN_HANDWRITING = Trust(
    beam=16, softness=0.8, first_power=0.4, close_power=0.7, words_power=0.5, floor=3e-4, least=0.006
)
# The close reader was pretrained on larger print, and is too sure of characters that are a few pixels high.
IN_COARSE_PRINT = replace(IN_PRINT, first_power=0.9, close_power=0.3)
IN_CELLS = replace(IN_PRINT, beam=4, unsearched=0.2)


class Spelling(NamedTuple):
    text: str
    probability: float


def spellings(passes: Sequence[Floats], offered: Sequence[str] = (), trust: Trust = IN_CELLS) -> list[Spelling]:
    """What a word or a cell may say, the likeliest first, with spaces left out and letter case as it is likeliest.

    `passes` is the first pass and perhaps the close one, cut to the word. `offered` texts are weighed as well.
    """
    searched = (text for output in passes for text in (best_path(output).text, *likely_texts(output, trust.beam)))
    texts = [text for text in dict.fromkeys(text.replace(" ", "") for text in (*searched, *offered)) if text]
    if not texts:
        return []
    probabilities: dict[str, ByPass] = {}
    spelled: dict[str, str] = {}
    for text, own in sorted(zip(texts, text_probabilities(texts, passes).T, strict=True), key=lambda t: -t[1].prod()):
        probabilities[text.lower()] = probabilities.get(text.lower(), 0) + own
        spelled.setdefault(text.lower(), text)
    combined, _ = trust.combine(probabilities, np.sum(list(probabilities.values()), axis=0))
    return sorted((Spelling(spelled[same], share) for same, share in combined.items()), key=lambda s: -s.probability)
