"""The two recognisers' passes at one line of a value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz

from formnlu_core.domain.geometry import Box, Floats, enclosing
from formnlu_core.domain.wording import squash
from formnlu_core.reading.ocr.decoding import BestPath, best_path, rivalry
from formnlu_core.reading.ocr.line_areas import surround
from formnlu_core.reading.ocr.recognition import read_closely, recognise
from formnlu_core.reading.ocr.scan import Scan

_CLEAR = 0.55  # low, since two steps can share one character's probability
_HALF_SPACE = 0.15  # line heights
_USUAL_PITCH, _WIDEST = 0.66, 1.6  # line heights to a character, and how far a line may be drawn out
_THINNER = (255 * np.linspace(0, 1, 256) ** 0.6).astype(np.uint8)  # for each grey, a lighter one
_WORD = re.compile(r"\S+")

Span = tuple[int, int]  # of characters in a line's text, from one word's start to another's end


@dataclass(frozen=True)
class ValueLine:
    scan: Scan
    box: Box
    slope: float
    first_pass: Floats
    origin: float  # where the first step starts, in points across the page
    pitch: float  # points to a step

    @classmethod
    def of(cls, scan: Scan, pieces: Sequence[int]) -> "ValueLine":
        """Pieces of one line are read again as a whole."""
        box = enclosing(map(scan.box, pieces))
        if len(pieces) > 1:
            slope, output = 0.0, recognise([scan.crop(box, 0)])[0]
        else:
            scan.read(pieces)
            slope, output = scan.slope(pieces[0]), scan.probabilities[pieces[0]]
        return cls(scan, box, slope, output, surround(box).left, surround(box).width / len(output))

    @cached_property
    def path(self) -> BestPath:
        return best_path(self.first_pass)

    @property
    def text(self) -> str:
        return self.path.text

    @property
    def is_clear(self) -> bool:
        """Whether the first pass may settle its letters and digits."""
        characters = zip(self.text, self.path.probabilities.tolist(), strict=True)
        return all(probability > _CLEAR for character, probability in characters if character.isalnum())

    def doubtful(self, is_known: Callable[[str], bool], tolerance: float) -> Span | None:
        """All but the words at either end that are known, and whose letters have no rival above the tolerance."""
        words = list(_WORD.finditer(self.text))
        if not (words and (is_known(words[0][0]) or is_known(words[-1][0]))):
            return 0, len(self.text)
        rivals = rivalry(self.first_pass, self.path)
        unsure = [w for w in words if not is_known(w[0]) or rivals[max(w.start() - 1, 0) : w.end()].max() > tolerance]
        return (unsure[0].start(), unsure[-1].end()) if unsure else None

    def _steps(self, start: int, end: int) -> tuple[int, int]:
        """Those between the spaces around a span."""
        first = int(self.path.steps[start - 1]) + 1 if self.text[:start].strip() else 0
        return first, int(self.path.steps[end]) if self.text[end:].strip() else len(self.first_pass)

    def part(self, start: int, end: int) -> "ValueLine":
        """A span of its text, as a line."""
        (first, last), box = self._steps(start, end), self.box
        left, right, gap = box.left, box.right, _HALF_SPACE * box.height
        if first:
            left = self.origin + (first - 0.5) * self.pitch + gap
        if last < len(self.first_pass):
            right = self.origin + last * self.pitch - gap
        drop = self.slope * (left + right - box.left - box.right) / 2
        box = Box(left, box.top + drop, max(right, left + gap), box.bottom + drop)
        return replace(self, box=box, first_pass=self.first_pass[first:last], origin=self.origin + first * self.pitch)

    def _with(self, span: Span, output: Floats) -> Floats:
        first, last = self._steps(*span)
        return np.vstack([self.first_pass[:first], output, self.first_pass[last:]])

    def close_pass(self, span: Span) -> Floats:
        """The first pass, with the close reader's in place of the span's."""
        return self._with(span, self.scan.close_pass(self.part(*span).box, self.slope))

    def second_view(self, span: Span) -> list[Floats]:
        """Both passes again, with thinner strokes, and with narrow print drawn out to the usual width.

        That opens a bold 5. Print that is drawn out further gains letters, as where an N becomes NI.
        """
        stretch = min(max(_USUAL_PITCH * len(self.text.strip()) * self.box.height / self.box.width, 1), _WIDEST)
        picture = _THINNER[self.scan.crop(self.part(*span).box, self.slope, stretch)]
        return [self._with(span, output) for output in (recognise([picture])[0], read_closely(picture))]


def narrowed(lines: Sequence[ValueLine], text: str) -> dict[int, ValueLine]:
    """By their places, the lines that hold the text or what is likest it, each cut down to those words."""
    words = [(place, word) for place, line in enumerate(lines) for word in _WORD.finditer(line.text)]
    owners = [(place, word) for place, word in words for _ in squash(word[0])]
    found = fuzz.partial_ratio_alignment(squash(text), "".join(squash(word[0]) for _, word in words))
    spans: dict[int, Span] = {}
    for place, word in owners[found.dest_start : found.dest_end] if found else ():
        spans[place] = spans.get(place, word.span())[0], word.end()
    return {place: lines[place].part(*span) for place, span in spans.items()} or dict(enumerate(lines))
