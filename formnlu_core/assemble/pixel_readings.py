"""Reads a value from a scan, under its grammar, and looks again where the first look leaves doubt."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from formnlu_core.assemble.grammars import CLASS, ID_IN_NAME, NAME, Grammar
from formnlu_core.assemble.readings import Candidate, Reading, says_nothing, without_prompt
from formnlu_core.forms import Key
from formnlu_core.geometry import Floats
from formnlu_core.normalise.names import split_first_named
from formnlu_core.ocr.alphabet import ALPHABET, CODES
from formnlu_core.ocr.decoding import best_path, likely_texts
from formnlu_core.ocr.lexicon import class_lexicon, name_lexicon
from formnlu_core.ocr.scan import Scan
from formnlu_core.wording import squash

Line = tuple[Scan, list[int]]  # the pieces of one line of a value
Opinion = dict[Hashable, Candidate]

_CAPITALISE = np.eye(len(ALPHABET), dtype=np.float32)[[CODES[character.upper()] for character in ALPHABET]]
_SETTLED = 0.99
_LINES_SEARCHED = 2  # any further lines of a value are taken at first sight


@dataclass(frozen=True, slots=True)
class _Trust:
    """How the recognisers' opinions are multiplied. A floor is the chance left for what one did not think of."""

    beam: int
    own_floor: float
    second_floor: float
    second_power: float


_IN_PRINT, _IN_HANDWRITING = _Trust(12, 1e-4, 2e-3, 0.6), _Trust(48, 3e-4, 5e-3, 0.6)


@cache
def _confusions(grammar: Grammar) -> Floats:
    matrix = np.eye(len(ALPHABET), dtype=np.float32)
    for (seen, meant), share in grammar.lookalikes.items():
        matrix[CODES[seen], CODES[meant]] += share
    return matrix


def _cut_after_name(chances: Floats) -> tuple[Floats, str]:
    """Doubts about what follows a name would crowd its own rivals out of the search."""
    path = best_path(chances)
    end = path.text.find(" ", len(path.text) - len(split_first_named(path.text)[1]) + 4)
    return (chances, "") if end < 12 else (chances[: path.steps[end]], path.text[end:])


def _recased(text: str, model: str) -> str:
    """A hand mixes its cases freely, so it gets capitals throughout or only at the start of each word."""
    if sum(map(str.isupper, model)) > sum(map(str.islower, model)):
        return text
    capitals = {word for word in model.split() if word.isupper()}
    return " ".join(w if w in capitals else w.lower() if w in ("AND", "OF") else w.title() for w in text.split(" "))


def _texts(chances: Floats, grammar: Grammar, by_hand: bool) -> dict[str, float]:
    beam = (_IN_HANDWRITING if by_hand else _IN_PRINT).beam
    if grammar not in (NAME, CLASS):
        return likely_texts(chances @ _confusions(grammar), beam)
    lexicon = name_lexicon() if grammar is NAME else class_lexicon()
    chances, tail = _cut_after_name(chances) if grammar is NAME else (chances, "")
    texts, model = (
        likely_texts(chances @ _CAPITALISE if by_hand else chances, beam, lexicon.favour),
        best_path(chances).text,
    )
    weights = ((text, weight * lexicon.favour(text, " ")) for text, weight in texts.items())
    return {(_recased(text, model) if by_hand else text) + tail: weight for text, weight in weights}


def _opinion(lines: Sequence[Floats], rest: str, reading: Reading, key: Key) -> Opinion:
    """Many texts can spell one value, and their chances add up."""
    texts, grammar = {"": 1.0}, reading.grammar
    for chances in lines:
        endings = _texts(chances, grammar, reading.by_hand)
        joined = ((f"{start}\n{end}".strip(), a * b) for start, a in texts.items() for end, b in endings.items())
        texts = dict(sorted(joined, key=lambda entry: -entry[1])[: _IN_HANDWRITING.beam])
    total, opinion = sum(texts.values()) or 1.0, Opinion()
    for start, weight in texts.items():
        text, support = without_prompt(start + rest, key), weight / total
        meanings = (grammar.meanings(text) or grammar.repair(text)) + grammar.rivals(text)
        for value, usual in [(None, 1.0)] if not meanings and says_nothing(text) else meanings:
            same = squash(value) if isinstance(value, str) else value
            candidate = opinion.setdefault(same, Candidate(value, text, 0, 0))
            candidate.support += support / len(meanings or [None])
            candidate.weight += support * usual / len(meanings or [None])
    return opinion


def _averaged(opinions: Sequence[Opinion]) -> Opinion:
    mean = Opinion()
    for opinion in opinions:
        for same, one in opinion.items():
            candidate = mean.setdefault(same, Candidate(one.value, one.text, 0, 0))
            candidate.support += one.support / len(opinions)
            candidate.weight += one.weight / len(opinions)
    return mean


def _multiplied(own: Opinion, second: Opinion, trust: _Trust) -> tuple[list[Candidate], float]:
    def support(same: Hashable) -> float:
        ours, theirs = (opinion[same].support if same in opinion else 0 for opinion in (own, second))
        return float((ours + trust.own_floor) * (theirs + trust.second_floor) ** trust.second_power)

    unheard_of = _unexplained(own, trust.own_floor) * trust.second_floor**trust.second_power
    both = second | own
    total = sum(map(support, both)) + unheard_of
    shares = ((one, support(same) / total) for same, one in both.items() if one.support)
    return [Candidate(c.value, c.text, share, share * c.weight / c.support) for c, share in shares], unheard_of / total


def _unexplained(opinion: Opinion, floor: float) -> float:
    """A text that means nothing is most likely a misreading of one that does, so it counts for little."""
    return floor + 0.02 * max(1 - sum(candidate.support for candidate in opinion.values()), 0)


def read_pixels(reading: Reading, key: Key, lines: Sequence[Line]) -> None:
    searched = lines[: _LINES_SEARCHED if reading.grammar in (NAME, CLASS, ID_IN_NAME) else 1]
    rest = "".join("\n" + best_path(scan.first_look(pieces)).text for scan, pieces in lines[len(searched) :])

    def opinion(look: Callable[[Scan, list[int]], Floats]) -> Opinion:
        return _opinion([look(*line) for line in searched], rest, reading, key)

    def is_settled(opinion: Opinion) -> bool:
        return not reading.by_hand and any(c.support > _SETTLED and c.weight > 0.01 for c in opinion.values())

    trust = _IN_HANDWRITING if reading.by_hand else _IN_PRINT
    own = opinion(Scan.first_look)
    if not is_settled(own):
        others = zip(*(scan.other_looks(pieces) for scan, pieces in searched), strict=True)
        own = _averaged([own, *(_opinion(looks, rest, reading, key) for looks in others)])
    if is_settled(own):
        reading.candidates, reading.unexplained = list(own.values()), _unexplained(own, trust.own_floor)
    else:
        reading.candidates, reading.unexplained = _multiplied(own, opinion(Scan.second_opinion), trust)
    best = reading.best
    reading.text = best.text if best else "\n".join(best_path(scan.first_look(pieces)).text for scan, pieces in lines)
