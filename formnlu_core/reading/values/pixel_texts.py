"""The texts that a value's lines on a scan may hold, each with its probability by every pass that was taken."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from formnlu_core.domain.geometry import Floats
from formnlu_core.models.alphabet import ALPHABET, BLANK, CODES
from formnlu_core.reading.ocr.decoding import AS_CAPITALS, best_path, likely_texts, text_probabilities
from formnlu_core.reading.ocr.fusion import ByPass, Trust
from formnlu_core.reading.ocr.lexicon import Lexicon, lexicon_of
from formnlu_core.reading.values.grammars import Grammar
from formnlu_core.reading.values.readings import Reading

_NO_LETTERS = np.array([not character.isalpha() for character in ALPHABET], np.float32)
_BEFORE_ENDING = re.compile(r"(?<=[A-Za-z]{3})(?=(?:LTD|Ltd|LIMITED|Limited|PTY|Pty)\b)")  # a fax can close the gap
_FIRST_BEAM = 4  # for the rivals that the first pass sees, and the close reader may rule out too surely
_FAINT = 1e-3  # the share of the likeliest text's weight below which another is not worth parsing


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    probabilities: ByPass
    odds: float  # of its words


@cache
def _confusions(grammar: Grammar) -> Floats:
    matrix = np.eye(len(ALPHABET), dtype=np.float32)
    for (seen, meant), share in grammar.lookalikes.items():
        matrix[CODES[seen], CODES[meant]] += share
    return matrix


def _softened(probabilities: Floats, power: float) -> Floats:
    raised = probabilities**power
    softened: Floats = raised / raised.sum(axis=1, keepdims=True)
    return softened


def _spaced_once(probabilities: Floats, seldom: float = 0.1) -> Floats:
    """Where a space is all but sure, or all but ruled out, it becomes so. Its variants would only crowd the beam."""
    spaced, space = probabilities.copy(), CODES[" "]
    gap = spaced[:, BLANK] + spaced[:, space]
    share = spaced[:, space] / (gap + 1e-9)
    spaced[:, space] = gap * np.where(share < seldom, 0, np.where(share > 1 - seldom, 1, share))
    spaced[:, BLANK] = gap - spaced[:, space]
    return spaced


def _recased(text: str, model: str) -> str:
    """A hand mixes its cases freely, so it gets capitals throughout or only at the start of each word."""
    if sum(map(str.isupper, model)) > sum(map(str.islower, model)):
        return text
    capitals = {word for word in model.split() if word.isupper()}
    return " ".join(w if w in capitals else w.lower() if w in ("AND", "OF") else w.title() for w in text.split(" "))


def _proposals(passes: Sequence[Floats], lexicon: Lexicon | None, trust: Trust) -> dict[str, float]:
    """The closest pass's search, and what that may have missed."""
    favour = (lambda text, character: lexicon.favour(text, character) ** trust.words_power) if lexicon else None
    if len(passes) == 1:
        return likely_texts(_spaced_once(passes[0]), trust.beam, favour, trust.least)
    unforced = best_path(passes[-1]).text
    if not lexicon and sum(map(str.isalpha, unforced)) < 2:  # in a bare figure, letters would only crowd the beam
        passes = [output * _NO_LETTERS for output in passes]
    found = likely_texts(_spaced_once(passes[-1]), trust.beam, favour, trust.least)
    respelled = lexicon.respellings(max(found, key=found.__getitem__).strip()) if lexicon else ()
    others = (
        unforced,
        *likely_texts(_spaced_once(passes[0], 0.1 if lexicon else 0.5), _FIRST_BEAM, least=0.02),
        *respelled,
    )
    return found | {text: min(found.values()) for text in others if text not in found}


def _of_line(passes: Sequence[Floats], reading: Reading, trust: Trust) -> list[Text]:
    lexicon = lexicon_of(reading.grammar.noun) if reading.grammar.is_words else None
    is_caseless = bool(lexicon and reading.by_hand)
    model = best_path(passes[-1]).text if is_caseless else ""
    confusions = AS_CAPITALS if is_caseless else _confusions(reading.grammar)
    passes = [_softened(output, trust.softness) @ confusions for output in passes]

    # The recognisers often differ on spaces, so those are left to the search.
    spacings: dict[str, dict[str, float]] = {}
    for text, weight in _proposals(passes, lexicon, trust).items():
        spacings.setdefault(text.replace(" ", ""), {}).setdefault(_BEFORE_ENDING.sub(" ", text), weight)
    return [
        Text(
            _recased(text, model) if is_caseless else text,
            probabilities * weight / (sum(spaced.values()) or 1),  # a long smear can leave every text no probability
            lexicon.odds(text) ** trust.words_power if lexicon else 1.0,
        )
        for spaced, probabilities in zip(spacings.values(), text_probabilities(list(spacings), passes).T, strict=True)
        for text, weight in spaced.items()
    ]


def likeliest_texts(lines: Sequence[Sequence[Floats]], reading: Reading, trust: Trust) -> list[Text]:
    """`lines` has the passes at each line: the first, and perhaps the close one. The likeliest text comes first."""

    def weight(text: Text) -> float:
        return trust.together(text.probabilities) * text.odds

    texts = [Text("", np.ones(len(lines[0])), 1.0)]
    for passes in lines:
        joined = (
            Text(f"{start.text}\n{end.text}".strip(), start.probabilities * end.probabilities, start.odds * end.odds)
            for end in _of_line(passes, reading, trust)
            for start in texts
        )
        texts = sorted(joined, key=weight, reverse=True)[: trust.beam]
    # A figure's likeliest texts may all be senseless, where any words at all can be a name.
    least = _FAINT * weight(texts[0]) if reading.grammar.is_words else 0
    return [text for text in texts if weight(text) >= least]
