"""Splits a line that has been read into words, each with its box and its chance of being right."""

import re
from typing import TYPE_CHECKING, NamedTuple

from formnlu_core.geometry import Box, Floats
from formnlu_core.layout.classes import LayoutClass
from formnlu_core.ocr.crops import surround
from formnlu_core.ocr.decoding import BestPath, best_path, likely_texts

if TYPE_CHECKING:
    from formnlu_core.ocr.scan import Scan

_SURE, _DOUBTED = 0.97, 0.92
_BEAM = 8
_HALF_CHARACTER = 0.25  # of a line's height


class Word(NamedTuple):
    text: str
    box: Box
    confidence: float


def _spans(text: str) -> list[re.Match[str]]:
    return list(re.finditer(r"\S+", text))


def _chances_of_words(chances: Floats, path: BestPath) -> list[float]:
    """A character's own peak understates it where two steps share it, so a doubtful word sums all its paths."""
    ends = [0, *((path.steps[1:] + path.steps[:-1] + 1) // 2).tolist(), len(chances)]
    found = []
    for span in _spans(path.text):
        chance = float(path.chances[slice(*span.span())].prod())
        if chance < _SURE:
            texts = likely_texts(chances[ends[span.start()] : ends[span.end()]], _BEAM)
            alike = sum(weight for text, weight in texts.items() if text.replace(" ", "").lower() == span[0].lower())
            chance = max(chance, alike)
        found.append(chance)
    return found


def _reconsidered(words: list[Word], chances: Floats) -> list[Word]:
    """Where the second recogniser agrees, a word is sure. Where not, the surer one wins, and stays in doubt."""
    second = best_path(chances)
    others = [span[0] for span in _spans(second.text)]
    same_line = "".join(others).lower() == "".join(word.text for word in words).lower()
    rivals = zip(others, _chances_of_words(chances, second), strict=True) if len(others) == len(words) else None
    settled = []
    for word, (rival, chance) in zip(words, rivals or [("", 0.0)] * len(words), strict=True):
        if same_line or word.text in others:
            word = word._replace(confidence=1 - (1 - word.confidence) / 20)
        elif rival and word.confidence < _SURE:
            word = Word(rival if chance > word.confidence + 0.2 else word.text, word.box, min(chance, word.confidence))
        settled.append(word)
    return settled


def words_of(scan: "Scan", line: int) -> list[Word]:
    box, path = scan.box(line), best_path(scan.chances[line])
    area, margin = surround(box), _HALF_CHARACTER * box.height
    places = (area.left + (path.steps + 0.5) * area.width / len(scan.chances[line])).tolist()
    # Paragraphs, and what the pointer has already read, give the row tables no values, so one look will do.
    is_prose = scan.lines.classes[line, LayoutClass.OTHER] > 0.5 and path.text.count(" ") > 6
    is_context = is_prose or line < scan.first_row_line
    spans = _spans(path.text)
    chances = (
        [float(path.chances[slice(*span.span())].min()) for span in spans]
        if is_context
        else _chances_of_words(scan.chances[line], path)
    )
    words = []
    for span, chance in zip(spans, chances, strict=True):
        left = places[span.start()] - margin if span.start() else box.left
        right = places[span.end() - 1] + margin if span.end() < len(path.text) else box.right
        words.append(Word(span[0], box._replace(left=left, right=max(right, left + 1)), chance))
    doubted = not is_context and min(chances, default=1) < _DOUBTED
    return _reconsidered(words, scan.close_look(line)) if doubted else words
