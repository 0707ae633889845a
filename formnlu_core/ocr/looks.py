"""Several looks at one line of a value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from formnlu_core.geometry import Box, Floats, enclosing
from formnlu_core.ocr.crops import surround
from formnlu_core.ocr.decoding import best_path
from formnlu_core.ocr.recognition import SECOND_HEIGHT, recognise, second_opinion
from formnlu_core.ocr.scan import Scan


@dataclass(frozen=True, slots=True)
class ValueLine:
    scan: Scan
    box: Box
    slope: float
    first_look: Floats

    @classmethod
    def of(cls, scan: Scan, pieces: Sequence[int]) -> "ValueLine":
        """Pieces of one line are read again as a whole."""
        box = enclosing(map(scan.box, pieces))
        if len(pieces) > 1:
            return cls(scan, box, 0, recognise([scan.crop(box, 0)], scan.device)[0])
        scan.read(pieces)
        return cls(scan, box, float(scan.lines.slopes[pieces[0]]), scan.chances[pieces[0]])

    @property
    def text(self) -> str:
        return best_path(self.first_look).text

    def before(self, character: int) -> "ValueLine":
        """Up to a space in its text."""
        step, area = int(best_path(self.first_look).steps[character]), surround(self.box)
        right = area.left + area.width * step / len(self.first_look) - 0.15 * self.box.height
        drop = self.slope * (right - self.box.right) / 2
        box = Box(self.box.left, self.box.top + drop, right, self.box.bottom + drop)
        return replace(self, box=box, first_look=self.first_look[:step])

    def other_looks(self) -> list[Floats]:
        """Cropped a little otherwise."""
        left, top, right, bottom = self.box
        spare = 0.08 * self.box.height
        wider = self.scan.crop(
            Box(left - 2 * spare, top - spare, right + 2 * spare, bottom + spare), self.slope, stretch=1.25
        )
        tighter = self.scan.crop(Box(left, top + spare / 2, right, bottom - spare / 2), self.slope, stretch=1.05)
        return recognise([wider, tighter], self.scan.device)

    def second_opinion(self) -> Floats:
        return second_opinion(self.scan.crop(self.box, self.slope, SECOND_HEIGHT), self.scan.device)
