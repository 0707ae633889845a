"""Reads a value from a scan, under its grammar, and looks more closely where the first pass leaves doubt."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from formnlu_core.domain.forms import Key
from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.records import Value
from formnlu_core.domain.wording import squash
from formnlu_core.reading.ocr.fusion import IN_COARSE_PRINT, IN_HANDWRITING, IN_PRINT, ByPass
from formnlu_core.reading.ocr.lexicon import lexicon_of
from formnlu_core.reading.ocr.value_lines import Span, ValueLine
from formnlu_core.reading.values.confidence import is_well_formed
from formnlu_core.reading.values.grammars import Grammar
from formnlu_core.reading.values.pixel_texts import likeliest_texts
from formnlu_core.reading.values.readings import Candidate, Reading, says_nothing, without_prompt

# The support by the first pass at which a figure needs no closer one. An ID has its check digit too.
_SETTLED, _SETTLED_BY_HAND, _SETTLED_ID = 0.975, 0.95, 0.6
_RIVAL, _RIVAL_BY_HAND = 0.02, 0.3  # the probability of another letter, at which a known word is still read closely
_CHECKED = 0.1  # the share of all numbers that pass an ID's check
_CONTESTED = 0.01  # the support of a second reading at which print is read again
_SENSELESS = 0.02  # what a text that means nothing counts for, since it is most likely a misreading of one that does
_LONGEST_SEARCHED = 100  # characters. The odds of many more would overflow
_TINY = 1e-300


def _worth_searching(lines: Sequence[ValueLine], grammar: Grammar) -> tuple[list[ValueLine], str]:
    """The part that holds the value, and the rest as first read, whose doubts would only crowd the search."""
    searched = list(lines[: grammar.lines])
    text = "\n".join(line.text for line in searched)
    extent = grammar.extent(text)
    end = _LONGEST_SEARCHED if extent is None else extent
    end = min(end, _LONGEST_SEARCHED) if grammar.is_words else end
    cut = re.compile(r"\s").search(text, end)
    rest = "".join(f"\n{line.text}" for line in lines[len(searched) :])
    if not cut:
        return searched, rest
    *whole, last = text[: cut.start()].split("\n")
    line = searched[len(whole)]
    return [*searched[: len(whole)], line.part(0, len(last)) if cut[0] == " " else line], text[cut.start() :] + rest


def _meanings(reading: Reading, text: str) -> Sequence[tuple[Value | None, float]]:
    grammar = reading.grammar
    meanings = (grammar.meanings(text) or grammar.repair(text)) + ([] if reading.by_hand else grammar.rivals(text))
    return [(None, 1.0)] if not meanings and says_nothing(text) else meanings


def _identity(value: Value | None) -> Hashable:
    return squash(value) if isinstance(value, str) else value


def _weigh(reading: Reading, key: Key, lines: Sequence[Sequence[Floats]], rest: str) -> None:
    """Many texts can spell one value, and for each pass their probabilities add up."""
    in_print = IN_COARSE_PRINT if reading.is_coarse else IN_PRINT
    trust = IN_HANDWRITING if reading.by_hand and len(lines[0]) > 1 else in_print
    if reading.grammar.noun == "ID" and len(lines[0]) > 1:  # its check digit can pick out an unlikely reading
        trust = replace(trust, beam=2 * trust.beam)
    texts = likeliest_texts(lines, reading, trust)
    candidates: dict[Hashable, Candidate] = {}
    probabilities: dict[Hashable, ByPass] = {}
    senseless = np.zeros(len(lines[0]))
    for text in texts:
        whole = without_prompt(text.text + rest, key)
        if not (meanings := _meanings(reading, whole)):
            senseless += _SENSELESS * text.probabilities
        for value, usual in meanings:
            same = _identity(value)
            shares = text.probabilities / len(meanings)
            probabilities[same] = probabilities.get(same, 0) + shares
            candidate = candidates.setdefault(same, Candidate(value, whole, 0, 0))
            candidate.weight += float(shares[-1]) * usual * text.odds / texts[0].odds

    seen = np.sum([text.probabilities for text in texts], axis=0)
    supports, reading.unexplained = trust.combine(probabilities, seen, senseless)
    for same, candidate in candidates.items():
        candidate.support = supports[same]
        candidate.weight *= candidate.support / (float(probabilities[same][-1]) + _TINY)
    reading.candidates = list(candidates.values())
    reading.unexplained *= _CHECKED if reading.grammar.noun == "ID" and len(seen) == 1 else 1


def _is_settled(reading: Reading) -> bool:
    """Whether the first pass will do for a figure."""
    if not (best := reading.best):
        return False
    if reading.grammar.noun == "ID" and is_well_formed(reading):
        return best.support > _SETTLED_ID and reading.share > _SETTLED
    return best.support > (_SETTLED_BY_HAND if reading.by_hand else _SETTLED) and best.weight > 0.01


def _is_contested(reading: Reading) -> bool:
    return sum(candidate.support > _CONTESTED for candidate in reading.candidates) > 1


def _pool(reading: Reading, other: Reading) -> None:
    """Takes the mean of two views of one line. They share their pixels, so agreement is no further proof."""
    pooled: dict[Hashable, Candidate] = {}
    unexplained = 0.0
    for view in (reading, other):
        total = 2 * (sum(candidate.weight for candidate in view.candidates) + view.unexplained) + _TINY
        unexplained += view.unexplained / total
        for own in view.candidates:
            candidate = pooled.setdefault(_identity(own.value), Candidate(own.value, own.text, 0, 0))
            candidate.support += own.support / 2
            candidate.weight += own.weight / total
    reading.candidates, reading.unexplained = list(pooled.values()), unexplained


def _doubtful(line: ValueLine, reading: Reading) -> Span | None:
    """A misreading is seldom a known word, but the first pass can take a hand's rare word for another."""
    lexicon = lexicon_of(reading.grammar.noun)
    if reading.by_hand:
        return line.doubtful(lexicon.is_usual, _RIVAL_BY_HAND)
    return line.doubtful(lexicon.knows, _RIVAL)


def _read_closely(reading: Reading, key: Key, lines: Sequence[ValueLine], rest: str) -> None:
    spans = [(line, _doubtful(line, reading)) for line in lines]
    passes = [[line.first_pass, line.close_pass(span) if span else line.first_pass] for line, span in spans]
    _weigh(reading, key, passes, rest)
    if not reading.by_hand and _is_contested(reading):  # both recognisers can make one mistake in narrow or bold print
        passes = [line.second_view(span or (0, len(line.text))) for line, span in spans]
        _weigh(again := replace(reading), key, passes, rest)
        _pool(reading, again)


def read_pixels(reading: Reading, key: Key, lines: Sequence[ValueLine]) -> None:
    reading.line_pixels = lines[0].box.height * lines[0].scan.page.raster.scale
    searched, rest = _worth_searching(lines, reading.grammar)
    if not reading.grammar.is_words and all(line.is_clear for line in searched):
        _weigh(reading, key, [[line.first_pass] for line in searched], rest)
    if not _is_settled(reading):
        _read_closely(reading, key, searched, rest)
    reading.text = reading.best.text if reading.best else "\n".join(line.text for line in lines)
