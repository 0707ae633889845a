"""Reads a value from a scan, under its grammar, and looks again where the first look leaves doubt."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from formnlu_core.assemble.grammars import CLASS, ID_IN_NAME, NAME, PCT, Grammar
from formnlu_core.assemble.readings import Candidate, Reading, says_nothing, without_prompt
from formnlu_core.forms import Key
from formnlu_core.geometry import Floats
from formnlu_core.normalise.names import split_first_named
from formnlu_core.ocr.alphabet import ALPHABET, CODES
from formnlu_core.ocr.decoding import best_path, likely_texts
from formnlu_core.ocr.lexicon import class_lexicon, name_lexicon
from formnlu_core.ocr.looks import ValueLine
from formnlu_core.ocr.scan import Scan
from formnlu_core.records import Value
from formnlu_core.wording import squash

Opinion = dict[Hashable, Candidate]
_Meanings = Sequence[tuple[Value | None, float]]

_AS_CAPITALS = np.eye(len(ALPHABET), dtype=np.float32)[[CODES[character.upper()] for character in ALPHABET]]
for _seen, _meant in ("OD", "DO", "UV", "VU"):  # which many hands make alike
    _AS_CAPITALS[[CODES[_seen], CODES[_seen.lower()]], CODES[_meant]] = 0.04
_SHORTEST_CUT = 10  # characters
_LINES_SEARCHED = 2  # any further lines of a value are taken at first sight


@dataclass(frozen=True, slots=True)
class _Trust:
    """How the recognisers' opinions are multiplied. A floor is the chance left for what one did not think of."""

    beam: int
    settled: float  # the support at which no further look is taken
    own_floor: float
    second_floor: float
    second_power: float
    slip: float  # the odds of a letter that both misread


_IN_PRINT, _IN_HANDWRITING = _Trust(10, 0.975, 1e-4, 2e-3, 0.6, 0.01), _Trust(24, 0.95, 3e-4, 5e-3, 0.6, 0.15)


@cache
def _confusions(grammar: Grammar) -> Floats:
    matrix = np.eye(len(ALPHABET), dtype=np.float32)
    for (seen, meant), share in grammar.lookalikes.items():
        matrix[CODES[seen], CODES[meant]] += share
    return matrix


def _worth_searching(lines: Sequence[ValueLine], grammar: Grammar) -> tuple[list[ValueLine], str]:
    """The part that holds the value, and the rest as first read, whose doubts would only crowd the search."""
    searched = list(lines[: _LINES_SEARCHED if grammar in (NAME, CLASS, ID_IN_NAME) else 1])
    text, end = "\n".join(line.text for line in searched), -1
    if grammar is NAME and (after := split_first_named(text)[1]):
        end = max(len(text) - len(after) + 4, _SHORTEST_CUT)
    elif grammar is PCT:
        end = _SHORTEST_CUT
    cut = re.compile(r"\s").search(text, end) if end > 0 else None
    rest = "".join(f"\n{line.text}" for line in lines[len(searched) :])
    if not cut:
        return searched, rest
    *whole, last = text[: cut.start()].split("\n")
    line = searched[len(whole)]
    return [*searched[: len(whole)], line.before(len(last)) if cut[0] == " " else line], text[cut.start() :] + rest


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
    if not by_hand:
        return {
            text: weight * lexicon.favour(text, " ")
            for text, weight in likely_texts(chances, beam, lexicon.favour).items()
        }
    texts, model = likely_texts(chances @ _AS_CAPITALS, beam, lexicon.favour), best_path(chances).text
    return {_recased(text, model): weight * lexicon.favour(text, " ") for text, weight in texts.items()}


def _meanings(reading: Reading, text: str) -> _Meanings:
    grammar = reading.grammar
    meanings = (grammar.meanings(text) or grammar.repair(text)) + ([] if reading.by_hand else grammar.rivals(text))
    return [(None, 1.0)] if not meanings and says_nothing(text) else meanings


def _opinion(lines: Sequence[Floats], rest: str, reading: Reading, key: Key, parsed: dict[str, _Meanings]) -> Opinion:
    """Many texts can spell one value, and their chances add up."""
    texts, grammar = {"": 1.0}, reading.grammar
    for chances in lines:
        endings = _texts(chances, grammar, reading.by_hand)
        joined = ((f"{start}\n{end}".strip(), a * b) for start, a in texts.items() for end, b in endings.items())
        texts = dict(sorted(joined, key=lambda entry: -entry[1])[: _IN_HANDWRITING.beam])
    total, opinion = sum(texts.values()) or 1.0, Opinion()
    for start, weight in texts.items():
        text, support = without_prompt(start + rest, key), weight / total
        meanings = parsed[text] if text in parsed else parsed.setdefault(text, _meanings(reading, text))
        for value, usual in meanings:
            same = squash(value) if isinstance(value, str) else value
            candidate = opinion.setdefault(same, Candidate(value, text, 0, 0))
            candidate.support += support / len(meanings)
            candidate.weight += support * usual / len(meanings)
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


def _add_mended(reading: Reading, slip: float) -> None:
    """A letter that neither recogniser saw is beyond the search, as the "ti" of a hasty "Corporation" is."""
    best = reading.best
    if best and isinstance(best.value, str) and reading.grammar in (NAME, CLASS):
        value, odds = (name_lexicon() if reading.grammar is NAME else class_lexicon()).mended(best.value, slip)
        if value != best.value:
            reading.candidates = [one for one in reading.candidates if squash(str(one.value)) != squash(value)]
            reading.candidates.append(Candidate(value, best.text, 0, best.weight * odds))


def read_pixels(reading: Reading, key: Key, pieces: Sequence[tuple[Scan, list[int]]]) -> None:
    """`pieces` has the detected pieces of each line of the value."""
    lines = [ValueLine.of(*line) for line in pieces]
    searched, rest = _worth_searching(lines, reading.grammar)
    trust = _IN_HANDWRITING if reading.by_hand else _IN_PRINT

    parsed: dict[str, _Meanings] = {}  # the looks give many of the same texts

    def opinion(looks: Iterable[Floats]) -> Opinion:
        return _opinion(list(looks), rest, reading, key, parsed)

    def is_settled(opinion: Opinion) -> bool:
        return any(one.support > trust.settled and one.weight > 0.01 for one in opinion.values())

    own = opinion(line.first_look for line in searched)
    if reading.by_hand or not is_settled(own):
        own = _averaged([own, *map(opinion, zip(*(line.other_looks() for line in searched), strict=True))])
    if is_settled(own):
        reading.candidates, reading.unexplained = list(own.values()), _unexplained(own, trust.own_floor)
    else:
        second = opinion(line.second_opinion() for line in searched)
        reading.candidates, reading.unexplained = _multiplied(own, second, trust)
    if reading.by_hand or not is_settled(own):
        _add_mended(reading, trust.slip)
    reading.text = reading.best.text if reading.best else "\n".join(line.text for line in lines)
