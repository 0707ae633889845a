"""The two recognisers' passes at one line of a value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from formnlu_core.domain.geometry import Box, Floats, enclosing
from formnlu_core.reading.ocr.crops import surround
from formnlu_core.reading.ocr.decoding import BestPath, best_path
from formnlu_core.reading.ocr.recognition import read_closely, recognise
from formnlu_core.reading.ocr.scan import Scan

_CLEAR = 0.55  # low, since two steps can share one character's probability
_WIDER = 1.6


@dataclass(frozen=True)
class ValueLine:
    scan: Scan
    box: Box
    slope: float
    first_pass: Floats

    @classmethod
    def of(cls, scan: Scan, pieces: Sequence[int]) -> "ValueLine":
        """Pieces of one line are read again as a whole."""
        box = enclosing(map(scan.box, pieces))
        if len(pieces) > 1:
            return cls(scan, box, 0, recognise([scan.crop(box, 0)])[0])
        scan.read(pieces)
        return cls(scan, box, scan.slope(pieces[0]), scan.probabilities[pieces[0]])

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

    def before(self, character: int) -> "ValueLine":
        """Up to a space in its text."""
        step, area = int(self.path.steps[character]), surround(self.box)
        right = area.left + area.width * step / len(self.first_pass) - 0.15 * self.box.height
        drop = self.slope * (right - self.box.right) / 2
        box = Box(self.box.left, self.box.top + drop, right, self.box.bottom + drop)
        return replace(self, box=box, first_pass=self.first_pass[:step])

    def close_pass(self) -> Floats:
        return self.scan.close_pass(self.box, self.slope)

    def wide_passes(self) -> list[Floats]:
        """Both passes again, on the line drawn out, which gives each character of narrow print more steps."""
        picture = self.scan.crop(self.box, self.slope, _WIDER)
        return [recognise([picture])[0], read_closely(picture)]
