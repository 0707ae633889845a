"""Splits a line that has been read into words, each with its box and its chance of being right."""

import re
from typing import TYPE_CHECKING, NamedTuple

from formnlu_core.geometry import Box
from formnlu_core.ocr.crops import surround
from formnlu_core.ocr.decoding import best_path

if TYPE_CHECKING:
    from formnlu_core.ocr.scan import Scan

_SURE = 0.97
_HALF_CHARACTER = 0.25  # of a line's height


class Word(NamedTuple):
    text: str
    box: Box
    confidence: float


def _spans(text: str) -> list[re.Match[str]]:
    return list(re.finditer(r"\S+", text))


def words_of(scan: "Scan", line: int) -> list[Word]:
    """A doubtful figure is put to the second recogniser. If they agree it is sure, and if not the surer one wins."""
    box, path = scan.box(line), best_path(scan.chances[line])
    area, margin = surround(box), _HALF_CHARACTER * box.height
    places = (area.left + (path.steps + 0.5) * area.width / len(scan.chances[line])).tolist()
    words = []
    for span in _spans(path.text):
        left = places[span.start()] - margin if span.start() else box.left
        right = places[span.end() - 1] + margin if span.end() < len(path.text) else box.right
        sides = box._replace(left=left, right=max(right, left + 1))
        words.append(Word(span[0], sides, float(path.chances[slice(*span.span())].prod())))
    doubted = [i for i, word in enumerate(words) if word.confidence < _SURE and sum(map(str.isdigit, word.text)) > 1]
    if doubted and len(words) < 8:
        second = best_path(scan.second_opinion([line]))
        others = _spans(second.text)
        for i in doubted:
            word = words[i]
            if word.text in (other[0] for other in others) or second.text.replace(" ", "") == path.text.replace(
                " ", ""
            ):
                words[i] = word._replace(confidence=1 - (1 - word.confidence) / 20)
            elif len(others) == len(words):
                chance = float(second.chances[slice(*others[i].span())].prod())
                text = others[i][0] if chance > word.confidence + 0.2 else word.text
                words[i] = Word(text, word.box, min(chance, word.confidence))
    return words
